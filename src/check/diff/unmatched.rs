//! Discards, frame by frame, the entries that two traces have in common, and keeps the others.

use super::change::ComparedFormats;
use super::entry::{DiffEntry, DiffPayload, EntryKind};
use crate::map::Frame;
use fixedbitset::FixedBitSet;

#[derive(Default)]
pub struct UnmatchedEntries {
    /// For the old trace and the new one.
    pub entries: [Vec<DiffEntry>; 2],
    /// The old and the new entry at the first index where the order within a frame differs.
    pub reorderings: Vec<[DiffEntry; 2]>,
    /// The first frame whose lines differ. The runs of a text trace may differ on an earlier frame.
    pub first_frame: Option<Frame>,
    /// Once the entries of a key have differed, all its later ones are kept: an equal pair may be a coincidence.
    differing_keys: FixedBitSet,
}

impl UnmatchedEntries {
    /// Records whether the entries of `frame` differ, and whether their order does.
    pub fn compare_order(&mut self, frame: Frame, old: &[DiffEntry], new: &[DiffEntry], formats: ComparedFormats) {
        if old == new {
            return;
        }
        let is_mirrored = |old: &DiffEntry, new: &DiffEntry| {
            formats != ComparedFormats::TextTraces && old.key == new.key && old.is_swapped != new.is_swapped
        };
        let [mut old_events, mut new_events] =
            [old, new].map(|entries| entries.iter().filter(|entry| entry.kind != EntryKind::Run));
        let mismatch = loop {
            match (old_events.next(), new_events.next()) {
                (None, None) => return,
                (Some(old), Some(new)) if old == new || is_mirrored(old, new) => {}
                (old, new) => break old.zip(new),
            }
        };
        self.first_frame.get_or_insert(frame);
        let Some((&old_entry, &new_entry)) = mismatch.filter(|_| old.len() == new.len()) else { return };
        let hash_entry = |entry: &DiffEntry| match old_entry.key == new_entry.key {
            true => entry.hash_contents(),
            false => DiffPayload::None.update_hash(entry.key.to_index() as u64),
        };
        let hash_unordered = |entries: &[DiffEntry]| entries.iter().map(hash_entry).fold(0, u64::wrapping_add);
        if hash_unordered(old) == hash_unordered(new) {
            self.reorderings.push([old_entry, new_entry]);
        }
    }

    /// Adds the entries that were completed on one frame.
    pub fn add_entries(&mut self, old: &mut [DiffEntry], new: &mut [DiffEntry]) {
        if old != new {
            old.sort_by_key(|entry| entry.key);
            new.sort_by_key(|entry| entry.key);
            let mut remainders = [&*old, &*new];
            while let Some(key) = remainders.iter().filter_map(|entries| Some(entries.first()?.key)).min() {
                let [old_group, new_group] = remainders.each_mut().map(|entries| {
                    let count = entries.iter().take_while(|entry| entry.key == key).count();
                    entries.split_off(..count)
                });
                if old_group != new_group {
                    self.differing_keys.grow_and_insert(key.to_index());
                }
            }
        }
        for (kept, entries) in self.entries.iter_mut().zip([old, new]) {
            kept.extend(entries.iter().filter(|entry| self.differing_keys.contains(entry.key.to_index())));
        }
    }
}
