//! Decides which entry of one side corresponds to which of the other.

use super::alignment::{IndexPair, pair_greedily, pair_with_least_shift, pair_within_shift};
use super::entry::DiffEntry;
use super::event_key::DiffKey;
use crate::parser::{EventKind, Interner, Name};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::borrow::Cow;
use std::cmp::Reverse;

pub const OLD: usize = 0;
pub const NEW: usize = 1;

/// The indices of the old and the new entries that may be paired with each other, in order of frame.
pub type CandidateGroup = [Vec<usize>; 2];

pub struct EntryMatcher<'a> {
    entries: [&'a [DiffEntry]; 2],
    /// A shift of at most this many frames is no difference.
    max_shift: u64,
    /// For each side, the index of each entry's partner.
    pub partners: [Vec<Option<usize>>; 2],
}

impl<'a> EntryMatcher<'a> {
    pub fn new(entries: &'a [Vec<DiffEntry>; 2], max_shift: u64) -> Self {
        let partners = entries.each_ref().map(|entries| vec![None; entries.len()]);
        Self { entries: entries.each_ref().map(Vec::as_slice), max_shift, partners }
    }

    /// Pairs two traces, whose entries are sorted by key and then by frame.
    pub fn pair_traces(&mut self, keys: &Interner) {
        let mut starts = [0, 0];
        while let Some(key) =
            [OLD, NEW].iter().filter_map(|&side| Some(self.entries[side].get(starts[side])?.key)).min()
        {
            let group = [OLD, NEW].map(|side| {
                let start = starts[side];
                starts[side] += self.entries[side][start..].iter().take_while(|entry| entry.key == key).count();
                (start..starts[side]).collect()
            });
            self.pair_groups(&[group], &[]);
        }
        // A signal or a counter may name a body in only one of the traces.
        for pattern_side in [OLD, NEW] {
            let list_patterns = |key: DiffKey| match key.kind {
                EventKind::Signal | EventKind::Counter => key.list_patterns(|body| [Cow::from(body)].into()),
                _ => Vec::new(),
            };
            let groups =
                self.group_by_pattern(pattern_side, 0..self.entries[1 - pattern_side].len(), keys, list_patterns);
            self.pair_groups(&groups, &[]);
        }
    }

    /// One group for each key of `pattern_side`, the most specific first. It has those `candidates` of the other side for
    /// which `list_patterns` lists that key.
    pub fn group_by_pattern(
        &self,
        pattern_side: usize,
        candidates: std::ops::Range<usize>,
        keys: &Interner,
        list_patterns: impl Fn(DiffKey) -> Vec<String>,
    ) -> Vec<CandidateGroup> {
        let decode_key = |key| DiffKey::decode(keys.resolve_name(key), false);
        let mut groups = FxHashMap::<Name, CandidateGroup>::default();
        for index in (0..self.entries[pattern_side].len()).filter(|&index| self.partners[pattern_side][index].is_none())
        {
            groups.entry(self.entries[pattern_side][index].key).or_default()[pattern_side].push(index);
        }
        let (side, mut patterns_by_key) = (1 - pattern_side, FxHashMap::<Name, SmallVec<Name, 2>>::default());
        for index in candidates.filter(|&index| self.partners[side][index].is_none()) {
            let patterns = patterns_by_key.entry(self.entries[side][index].key).or_insert_with_key(|&key| {
                let mut patterns = list_patterns(decode_key(key));
                patterns.sort_unstable();
                patterns.dedup();
                patterns.iter().filter_map(|pattern| keys.find_name(pattern)).collect()
            });
            patterns.iter().for_each(|pattern| _ = groups.get_mut(pattern).map(|group| group[side].push(index)));
        }
        let mut groups: Vec<_> = groups.into_iter().filter(|(_, group)| !group[side].is_empty()).collect();
        for (_, group) in &mut groups {
            group[side].sort_by_key(|&index| self.entries[side][index].first_frame);
        }
        groups.sort_by_cached_key(|&(key, _)| (Reverse(decode_key(key).compute_specificity()), key));
        groups.into_iter().map(|(_, group)| group).collect()
    }

    /// The entries of `optional_groups` are paired only within `max_shift`.
    ///
    /// Entries within `max_shift` are paired before the rest, so that one missing and one extra event do not displace all
    /// those between them. For a `max_shift` of 0, the total shift is still least.
    pub fn pair_groups(&mut self, groups: &[CandidateGroup], optional_groups: &[CandidateGroup]) {
        let max_shift = self.max_shift;
        self.run_pass(groups, |_, frames| pair_if_uniformly_shifted(frames, max_shift));
        if max_shift == 0 {
            self.run_pass(groups, |entries, _| pair_identical_entries(entries));
        }
        self.run_pass(groups, |_, frames| pair_within_shift(frames, max_shift));
        self.run_pass(optional_groups, |_, frames| pair_within_shift(frames, max_shift));
        self.run_pass(groups, |_, frames| pair_with_least_shift(frames));
    }

    /// Calls `find_pairs` with the unpaired entries of each group, and their frames.
    fn run_pass(
        &mut self,
        groups: &[CandidateGroup],
        find_pairs: impl Fn([Vec<&DiffEntry>; 2], [&[u64]; 2]) -> Vec<IndexPair>,
    ) {
        for group in groups {
            let indices: CandidateGroup = [OLD, NEW].map(|side| {
                group[side].iter().copied().filter(|&index| self.partners[side][index].is_none()).collect()
            });
            if indices.iter().any(Vec::is_empty) {
                continue;
            }
            let entries: [Vec<_>; 2] =
                [OLD, NEW].map(|side| indices[side].iter().map(|&index| &self.entries[side][index]).collect());
            let frames: [Vec<_>; 2] =
                entries.each_ref().map(|entries| entries.iter().map(|entry| entry.first_frame.0).collect());
            for pair in find_pairs(entries, frames.each_ref().map(Vec::as_slice)) {
                let [old_index, new_index] = [OLD, NEW].map(|side| indices[side][pair[side]]);
                (self.partners[OLD][old_index], self.partners[NEW][new_index]) = (Some(new_index), Some(old_index));
            }
        }
    }
}

/// The pairs of the least total shift, if there are several and all have the same shift, above `max_shift`. A periodic
/// event that is shifted by its period then does not appear to be partly unchanged.
fn pair_if_uniformly_shifted([old, new]: [&[u64]; 2], max_shift: u64) -> Vec<IndexPair> {
    let pairs = pair_with_least_shift([old, new]);
    let get_frames = |&[old_index, new_index]: &IndexPair| (old[old_index], new[new_index]);
    let get_shift = |(old, new): (u64, u64)| i128::from(new) - i128::from(old);
    let mut shifts = pairs.iter().map(get_frames).map(get_shift);
    let is_uniform =
        shifts.next().is_some_and(|first| first.abs() > max_shift.into() && shifts.all(|shift| shift == first));
    if is_uniform && pairs.len() > 1 { pairs } else { Vec::new() }
}

/// Among several events of one key in one frame, such as a counter's, this finds the ones that did not change.
fn pair_identical_entries(entries: [Vec<&DiffEntry>; 2]) -> Vec<IndexPair> {
    let sorted = entries.map(|entries| {
        let sort_keys = entries.iter().map(|entry| (entry.first_frame, entry.last_frame, entry.hash_contents()));
        let mut sorted: Vec<_> = sort_keys.zip(0..).collect();
        sorted.sort();
        sorted
    });
    let pairs = pair_greedily([&sorted[OLD], &sorted[NEW]], |old, new| old.0 == new.0);
    pairs.into_iter().map(|[old, new]| [sorted[OLD][old].1, sorted[NEW][new].1]).collect()
}
