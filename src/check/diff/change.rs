//! Classifies paired and unpaired entries as changes.

use super::entry::{DiffEntry, DiffPayload, EntryKind};
use super::event_key::{LEVEL_INDEX, is_log_alias};
use super::matching::{NEW, OLD};
use super::tolerance::DiffTolerance;
use crate::map::Frame;
use crate::parser::Interner;

/// Above the error of a position that a trace has rounded to three decimals.
const POSITION_ROUNDING: f64 = 0.001;

/// The lists of a difference, in display order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ChangeKind {
    Appeared,
    Vanished,
    /// The frames differ.
    Moved,
    /// Only other fields differ.
    Changed,
    Reordered,
}

impl ChangeKind {
    pub fn get_heading(self) -> &'static str {
        ["appeared", "vanished", "moved", "changed", "reordered"][self as usize]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct TraceChange {
    pub kind: ChangeKind,
    /// The index of the old entry and of the new one. At least one is present.
    pub indices: [Option<usize>; 2],
}

/// What the two sides are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ComparedFormats {
    JsonTraces,
    /// A snapshot must match line for line, so the order of a contact's bodies is a field too.
    TextTraces,
    /// Only the fields that a row of the log has are compared.
    TraceAndLog,
}

#[derive(Debug)]
pub struct EntryComparator {
    pub keys: Interner,
    pub formats: ComparedFormats,
    pub tolerance: Option<DiffTolerance>,
    /// The time of `tolerance`, in frames.
    pub max_shift: u64,
}

impl EntryComparator {
    /// `partners` has, for each side, the index of each entry's partner.
    pub fn list_changes(&self, entries: &[Vec<DiffEntry>; 2], partners: &[Vec<Option<usize>>; 2]) -> Vec<TraceChange> {
        let old_changes = partners[OLD].iter().enumerate().filter_map(|(index, &partner)| {
            let kind = match partner {
                Some(partner) => self.classify_pair(&entries[OLD][index], &entries[NEW][partner])?,
                None => ChangeKind::Vanished,
            };
            Some(TraceChange { kind, indices: [Some(index), partner] })
        });
        let new_indices = (0..partners[NEW].len()).filter(|&index| partners[NEW][index].is_none());
        let additions =
            new_indices.map(|index| TraceChange { kind: ChangeKind::Appeared, indices: [None, Some(index)] });
        old_changes.chain(additions).collect()
    }

    fn classify_pair(&self, old: &DiffEntry, new: &DiffEntry) -> Option<ChangeKind> {
        let shift = old.first_frame.0.abs_diff(new.first_frame.0).max(old.last_frame.0.abs_diff(new.last_frame.0));
        if old.kind != EntryKind::FinalState && shift > self.max_shift {
            return Some(ChangeKind::Moved);
        }
        (self.has_field_change(old, new) || self.has_position_change(old, new)).then_some(ChangeKind::Changed)
    }

    /// Whether anything differs besides the frames and the coordinates of a position.
    pub fn has_field_change(&self, old: &DiffEntry, new: &DiffEntry) -> bool {
        if self.formats == ComparedFormats::TraceAndLog {
            let [old_level, new_level] = [old, new].map(|entry| entry.decode_details(&self.keys)[LEVEL_INDEX].take());
            // A log may name a level by its file.
            return old_level.zip(new_level).is_some_and(|(level, file_name)| {
                level != file_name && file_name.rsplit_once('.').is_none_or(|(stem, _)| stem != level)
            });
        }
        let has_payload_change = match (old.payload, new.payload) {
            (DiffPayload::Position(_), DiffPayload::Position(_)) => false,
            (DiffPayload::Position(_), DiffPayload::None) | (DiffPayload::None, DiffPayload::Position(_)) => {
                self.get_max_distance().is_some()
            }
            (old_payload, new_payload) => old_payload != new_payload,
        };
        has_payload_change
            || (old.key, old.details) != (new.key, new.details)
            || self.formats == ComparedFormats::TextTraces && old.is_swapped != new.is_swapped
    }

    /// `None` if positions are not compared.
    fn get_max_distance(&self) -> Option<f64> {
        let rounding = if self.formats == ComparedFormats::TraceAndLog { POSITION_ROUNDING } else { 0.0 };
        // The factor absorbs the rounding of a subtraction, so that a shift by exactly the distance is within it.
        self.tolerance
            .map_or(Some(0.0), |tolerance| tolerance.distance)
            .map(|distance| distance * (1.0 + 1e-9) + rounding)
    }

    pub fn has_position_change(&self, old: &DiffEntry, new: &DiffEntry) -> bool {
        let Some(max_distance) = self.get_max_distance() else { return false };
        let has_other_end = match (old.payload, new.payload) {
            (DiffPayload::Position(old), DiffPayload::Position(new)) => old.distance(new) > max_distance,
            _ => false,
        };
        // Paths can only be tested for equality, and only on the same frames.
        let has_other_path =
            max_distance == 0.0 && old.get_frames() == new.get_frames() && old.path_hash != new.path_hash;
        (has_other_end || has_other_path) && self.have_same_actor(old, new)
    }

    /// If not, the two positions are those of different bodies.
    fn have_same_actor(&self, old: &DiffEntry, new: &DiffEntry) -> bool {
        if self.formats != ComparedFormats::TraceAndLog {
            return old.is_swapped == new.is_swapped;
        }
        let [bodies, aliases] = [old, new].map(|entry| entry.decode_key(&self.keys).bodies);
        bodies.iter().flatten().zip(aliases).all(|(body, alias)| alias.is_none_or(|alias| is_log_alias(&alias, body)))
    }
}

/// The first frame on which the entries of a change are known to differ.
pub fn find_first_differing_frame(entries: [Option<&DiffEntry>; 2]) -> Option<Frame> {
    match entries.map(|entry| entry.map(DiffEntry::get_frames)) {
        [Some(old), Some(new)] if old == new => Some(old.1),
        [Some(old), Some(new)] if old.0 == new.0 => Some(old.1.min(new.1) + 1),
        ranges => ranges.into_iter().flatten().map(|(first_frame, _)| first_frame).min(),
    }
}
