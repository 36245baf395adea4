//! When two movers meet, each may report the contact. The second report is an echo, not another event.

use super::entry::DiffEntry;
use crate::map::Frame;
use crate::parser::{EventKind, Interner};
use rustc_hash::FxHashMap;

/// Each array is indexed by whether the bodies are swapped.
#[derive(Default)]
struct PairState {
    is_held: [bool; 2],
    frame: Frame,
    /// For `release` and `touch`, the events of `frame` that have had no echo yet.
    unechoed_counts: [[u32; 2]; 2],
}

/// Removes the echoes from `entries`, which are `touch` and `release` events in order of frame, and returns them.
pub fn extract_echoes(entries: &mut Vec<DiffEntry>, keys: &Interner) -> Vec<DiffEntry> {
    // Without releases, it is unknown whether a contact is still open on a later frame.
    let has_releases = entries.iter().any(|entry| entry.decode_key(keys).kind == EventKind::Release);
    let mut states = FxHashMap::<_, PairState>::default();
    let is_echo = |entry: &mut DiffEntry| {
        let key = DiffEntry { is_swapped: false, ..*entry }.decode_key(keys);
        let (is_touch, state) = (key.kind == EventKind::Touch, states.entry(key.bodies).or_default());
        if std::mem::replace(&mut state.frame, entry.first_frame) != entry.first_frame {
            state.unechoed_counts = Default::default();
        }
        let (own, mirrored) = (usize::from(entry.is_swapped), usize::from(!entry.is_swapped));
        let counts = &mut state.unechoed_counts[usize::from(is_touch)];
        // A body joins a contact that the other holds, or leaves one that the other keeps.
        let is_shared = has_releases && state.is_held[mirrored] && state.is_held[own] != is_touch;
        let is_echo = is_shared || counts[mirrored] > 0;
        counts[mirrored] = counts[mirrored].saturating_sub(1);
        counts[own] += u32::from(!is_echo);
        (state.is_held[own], state.is_held[mirrored]) = (is_touch, state.is_held[mirrored] && is_echo);
        is_echo
    };
    entries.extract_if(.., is_echo).collect()
}
