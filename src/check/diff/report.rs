//! The text form of a difference: the first changes of each kind, with those that share a shift on one line.

use super::change::{ChangeKind, TraceChange};
use super::change_text::format_change;
use super::difference::{ChangeSet, Difference};
use super::entry::{DiffPayload, EntryKind};
use crate::map::Frame;
use crate::parser::{format_count, printable};
use crate::print::format_position;
use glam::DVec3;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::fmt;

/// The maximum number of changes listed for each kind.
const MAX_EXAMPLE_COUNT: usize = 10;

/// From this many changes with the same shift on, only the first is listed.
const MIN_SHIFT_GROUP_SIZE: usize = 5;

/// Traces have three decimals.
const POSITION_STEPS_PER_UNIT: f64 = 1000.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum EventShift {
    Frames(i128),
    /// In multiples of the resolution of a trace.
    Position([i64; 3]),
}

/// A change, and the later ones that have the same shift.
struct ChangeGroup {
    first_index: usize,
    count: usize,
    last_frame: Frame,
    shift: Option<EventShift>,
}

impl fmt::Display for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "first difference: frame {}", self.first_frame())?;
        let mut sections = self.changes.list.chunk_by(|a, b| a.kind == b.kind);
        sections.try_for_each(|section| write_section(&self.changes, section, formatter))
    }
}

fn write_section(changes: &ChangeSet, section: &[TraceChange], formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
    write!(formatter, "\n{} ({}):", section[0].kind.get_heading(), section.len())?;
    let mut groups = group_by_shift(changes, section);
    // Single events are more informative than runs.
    let is_run = |group: &ChangeGroup| changes.get_listed_entry(&section[group.first_index]).kind == EntryKind::Run;
    groups.sort_by_key(|group| (Reverse(group.count), is_run(group)));
    groups.truncate(MAX_EXAMPLE_COUNT);
    groups.sort_by_key(|group| group.first_index);
    for group in &groups {
        let change = &section[group.first_index];
        let line = format_change(change.kind, changes.get_entries(change), &changes.comparator);
        write!(formatter, "\n  {}", printable(&line))?;
        if let Some(shift) = group.shift {
            let (count, frame) = (group.count - 1, group.last_frame);
            write!(formatter, "\n    and {count} more events, up to frame {frame}, are also {}", format_shift(shift))?;
        }
    }
    match section.len() - groups.iter().map(|group| group.count).sum::<usize>() {
        0 => Ok(()),
        omitted_count => write!(formatter, "\n  and {omitted_count} more"),
    }
}

fn group_by_shift(changes: &ChangeSet, section: &[TraceChange]) -> Vec<ChangeGroup> {
    let shifts: Vec<_> = section.iter().map(|change| find_shift(changes, change)).collect();
    let mut counts = FxHashMap::<EventShift, usize>::default();
    shifts.iter().flatten().for_each(|&shift| *counts.entry(shift).or_default() += 1);
    let (mut groups, mut group_indices) = (Vec::new(), FxHashMap::default());
    for (index, (change, shift)) in section.iter().zip(shifts).enumerate() {
        let shift = shift.filter(|shift| counts[shift] >= MIN_SHIFT_GROUP_SIZE);
        let group_index = shift.map_or(groups.len(), |shift| *group_indices.entry(shift).or_insert(groups.len()));
        if group_index == groups.len() {
            groups.push(ChangeGroup { first_index: index, count: 0, last_frame: Frame(0), shift });
        }
        let group: &mut ChangeGroup = &mut groups[group_index];
        group.count += 1;
        group.last_frame = group.last_frame.max(changes.get_listed_entry(change).last_frame);
    }
    groups
}

/// `None` unless a shift is all that the line of `change` would report.
fn find_shift(changes: &ChangeSet, change: &TraceChange) -> Option<EventShift> {
    let [Some(old), Some(new)] = changes.get_entries(change) else { return None };
    let subtract = |new: Frame, old: Frame| i128::from(new.0) - i128::from(old.0);
    let frame_shift = subtract(new.first_frame, old.first_frame);
    match (change.kind, old.payload, new.payload) {
        _ if changes.comparator.has_field_change(old, new) => None,
        (ChangeKind::Moved, ..) if frame_shift == subtract(new.last_frame, old.last_frame) => {
            Some(EventShift::Frames(frame_shift))
        }
        (ChangeKind::Changed, DiffPayload::Position(old), DiffPayload::Position(new)) => {
            let offset = ((new - old) * POSITION_STEPS_PER_UNIT).round().to_array().map(|steps| steps as i64);
            (offset != [0; 3]).then_some(EventShift::Position(offset))
        }
        _ => None,
    }
}

fn format_shift(shift: EventShift) -> String {
    match shift {
        EventShift::Frames(frames) => {
            let direction = if frames > 0 { "later" } else { "earlier" };
            format!("{} {direction}", format_count(frames.unsigned_abs() as u64, "frame"))
        }
        EventShift::Position(offset) => {
            let offset = DVec3::from(offset.map(|steps| steps as f64)) / POSITION_STEPS_PER_UNIT;
            format!("offset by {}", format_position(offset))
        }
    }
}
