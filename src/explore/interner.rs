//! Assigns consecutive indices to distinct values.

use rustc_hash::FxHashMap;
use std::hash::Hash;

pub struct ValueTable<T> {
    pub values: Vec<T>,
    indices: FxHashMap<T, usize>,
}

impl<T> Default for ValueTable<T> {
    fn default() -> Self {
        Self { values: Vec::new(), indices: FxHashMap::default() }
    }
}

impl<T: Clone + Eq + Hash> ValueTable<T> {
    pub fn intern_value(&mut self, value: &T) -> usize {
        self.find_index(value).unwrap_or_else(|| {
            self.indices.insert(value.clone(), self.values.len());
            self.values.push(value.clone());
            self.values.len() - 1
        })
    }

    pub fn find_index(&self, value: &T) -> Option<usize> {
        self.indices.get(value).copied()
    }
}
