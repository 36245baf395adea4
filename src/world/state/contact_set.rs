//! The open contacts: for each mover, the bodies that it holds.

use crate::map::BodyId;
use crate::world::prefetch::prefetch;
use smallvec::SmallVec;
use std::collections::BTreeSet;

#[derive(Clone)]
pub struct ContactSet {
    /// By body, as far as the last that has held any. The list at index 0 is always empty.
    list_indices: Vec<u32>,
    /// Each sorted by id.
    lists: Vec<SmallVec<BodyId, 6>>,
    /// (held, holder), kept from the first time that it is needed.
    reverse_contacts: Option<BTreeSet<(BodyId, BodyId)>>,
}

impl Default for ContactSet {
    fn default() -> Self {
        Self { list_indices: Vec::new(), lists: vec![SmallVec::new()], reverse_contacts: None }
    }
}

impl ContactSet {
    fn get_list_index(&self, id: BodyId) -> usize {
        self.list_indices.get(id.index()).map_or(0, |&index| index as usize)
    }

    /// The bodies that `id` holds, in the order declared.
    pub fn get_contacts(&self, id: BodyId) -> &[BodyId] {
        &self.lists[self.get_list_index(id)]
    }

    pub fn has_contact(&self, id: BodyId, other: BodyId) -> bool {
        self.get_contacts(id).binary_search(&other).is_ok()
    }

    /// Whether either holds the other.
    pub fn are_in_contact(&self, a: BodyId, b: BodyId) -> bool {
        self.has_contact(a, b) || self.has_contact(b, a)
    }

    fn iter_possible_holders(&self) -> impl Iterator<Item = BodyId> + use<> {
        (0..self.list_indices.len() as u32).map(BodyId)
    }

    /// From now on [`iter_holders`](Self::iter_holders) needs no scan. A map that never asks pays nothing.
    pub fn build_reverse_index(&mut self) {
        if self.reverse_contacts.is_none() {
            let pairs =
                self.iter_possible_holders().flat_map(|id| self.get_contacts(id).iter().map(move |&other| (other, id)));
            self.reverse_contacts = Some(pairs.collect());
        }
    }

    /// The movers that hold `id`, in the order declared.
    pub fn iter_holders(&self, id: BodyId) -> impl Iterator<Item = BodyId> {
        let indexed =
            self.reverse_contacts.iter().flat_map(move |pairs| pairs.range((id, BodyId(0))..=(id, BodyId(u32::MAX))));
        let scanned = self
            .reverse_contacts
            .is_none()
            .then(|| self.iter_possible_holders().filter(move |&holder| self.has_contact(holder, id)));
        indexed.map(|&(_, holder)| holder).chain(scanned.into_iter().flatten())
    }

    /// Every (holder, held) pair that `id` is in.
    pub fn iter_pairs(&self, id: BodyId) -> impl Iterator<Item = (BodyId, BodyId)> {
        self.get_contacts(id)
            .iter()
            .map(move |&other| (id, other))
            .chain(self.iter_holders(id).map(move |holder| (holder, id)))
    }

    /// Adds each of `others` that `id` does not hold, and removes each that it does. They must be sorted.
    #[inline]
    pub fn toggle_contacts(&mut self, id: BodyId, others: &[BodyId]) {
        /// Up to this many are inserted one by one; more are merged.
        const MAX_INSERTION_COUNT: usize = 8;
        if let Some(pairs) = &mut self.reverse_contacts {
            for &other in others {
                _ = pairs.remove(&(other, id)) || pairs.insert((other, id));
            }
        }
        let index = match self.get_list_index(id) {
            0 => self.allocate_list(id),
            index => index,
        };
        let contacts = &mut self.lists[index];
        if others.len() <= MAX_INSERTION_COUNT {
            for &other in others {
                match contacts.binary_search(&other) {
                    Ok(index) => _ = contacts.remove(index),
                    Err(index) => contacts.insert(index, other),
                }
            }
        } else {
            let added: Vec<_> = others.iter().filter(|other| contacts.binary_search(other).is_err()).copied().collect();
            contacts.retain(|contact| others.binary_search(contact).is_err());
            contacts.extend(added);
            contacts.sort();
        }
    }

    fn allocate_list(&mut self, id: BodyId) -> usize {
        self.list_indices.resize(self.list_indices.len().max(id.index() + 1), 0);
        self.list_indices[id.index()] = self.lists.len() as u32;
        self.lists.push(SmallVec::new());
        self.lists.len() - 1
    }

    #[inline(always)]
    pub fn prefetch_contacts(&self, id: BodyId) {
        prefetch(&self.lists, self.get_list_index(id));
    }
}
