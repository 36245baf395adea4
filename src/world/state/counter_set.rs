//! The map's counters and each body's own.

use crate::map::{BodyId, Map};
use crate::parser::Name;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::collections::BTreeMap;

#[derive(Clone)]
pub struct CounterSet {
    global: FxHashMap<Name, i64>,
    by_body: BTreeMap<BodyId, SmallVec<(Name, i64), 2>>,
    /// How many counters the spawned bodies have, in all.
    pub spawned_count: usize,
}

impl CounterSet {
    pub fn new(map: &Map) -> Self {
        Self { global: map.counters.iter().copied().collect(), by_body: map.body_counters.clone(), spawned_count: 0 }
    }

    pub fn get(&self, owner: Option<BodyId>, name: Name) -> Option<i64> {
        match owner {
            None => self.global.get(&name).copied(),
            Some(id) => self.by_body.get(&id)?.iter().find(|counter| counter.0 == name).map(|counter| counter.1),
        }
    }

    pub fn get_mut(&mut self, owner: Option<BodyId>, name: Name) -> Option<&mut i64> {
        match owner {
            None => self.global.get_mut(&name),
            Some(id) => {
                self.by_body.get_mut(&id)?.iter_mut().find(|counter| counter.0 == name).map(|counter| &mut counter.1)
            }
        }
    }

    /// (owner, name, value): the map's as declared, then each body's.
    pub fn iter<'a>(&'a self, map: &'a Map) -> impl Iterator<Item = (Option<BodyId>, Name, i64)> + 'a {
        let global = map.counters.iter().map(|&(name, _)| (None, name, self.global[&name]));
        global.chain(
            self.by_body
                .iter()
                .flat_map(|(&id, counters)| counters.iter().map(move |&(name, value)| (Some(id), name, value))),
        )
    }

    /// Gives `id` the counters that the body `declared_id` starts with.
    pub fn reset_body(&mut self, map: &Map, id: BodyId, declared_id: BodyId) {
        self.by_body.extend(map.body_counters.get(&declared_id).map(|counters| (id, counters.clone())));
    }
}
