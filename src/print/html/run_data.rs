//! Encodes the events and the counters of a run.

use super::columns::ColumnSet;
use super::level_data::LevelIndex;
use crate::parser::{EventKind, printable};
use crate::print::history::{LogEntry, LogPayload, RunHistory};
use crate::world::World;
use glam::DVec3;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

/// An event's `other` is usually a recent one of its actor, so it is encoded as an index into a move-to-front list of
/// this length.
const RECENT_LIST_LENGTH: usize = 16;

pub fn encode_run(world: &World, history: &RunHistory, levels: &LevelIndex, columns: &mut ColumnSet) -> Value {
    let annotations = encode_events(world, history, levels, columns);
    for series in &history.counters.series {
        columns.push("counterValueCount", series.values.len() as i64);
        let mut previous = 0;
        for &(frame, value) in &series.values {
            columns.push_delta("counterFrame", &mut previous, frame.0 as i64);
            columns.push("counterValue", value);
        }
    }
    let kinds =
        EventKind::all().map(|kind| json!({ "name": kind.word(), "isListed": history.filter.kinds().contains(kind) }));
    json!({
        "fps": world.fps(),
        "lastFrame": world.frame().0,
        "counterNames": Value::from_iter(history.counters.series.iter().map(|series| printable(&series.name))),
        "kinds": Value::from_iter(kinds),
        "annotations": Value::from_iter(annotations.into_iter().map(printable)),
        "eventCount": history.get_entries().len(),
        "recentListLength": RECENT_LIST_LENGTH,
    })
}

/// Returns the text at the end of the row of `entry`.
fn get_annotation<'m>(world: &World<'m>, entry: &LogEntry) -> &'m str {
    match entry.payload {
        LogPayload::None => "",
        LogPayload::Cause(cause) => cause.word(),
        LogPayload::Room(room) => world.room_name(room).unwrap_or_default(),
        LogPayload::Signal(name) | LogPayload::Counter(name, _) => world.map().spell(name),
    }
}

/// The level index and the position of `entry`, relative to those of its actor at the end of the frame. `None` if they
/// are equal.
fn find_event_offset(history: &RunHistory, levels: &LevelIndex, entry: &LogEntry) -> Option<(i64, DVec3)> {
    let position = (entry.offset != DVec3::ZERO).then(|| history.get_event_position(entry))??;
    let [event, actor] = [position, position - entry.offset].map(|position| levels.localize_position(position));
    let ((event_level, event_position), (actor_level, actor_position)) = event.zip(actor)?;
    Some((event_level as i64 - actor_level as i64, event_position - actor_position))
}

/// Returns the annotations, which `eventAnnotation` indexes. A body is encoded as its index plus 1, and no body as 0.
fn encode_events<'m>(
    world: &World<'m>,
    history: &RunHistory,
    levels: &LevelIndex,
    columns: &mut ColumnSet,
) -> Vec<&'m str> {
    let (mut annotations, mut annotation_indices) = (Vec::new(), FxHashMap::default());
    let mut recent_bodies = vec![Vec::new(); history.bodies.len() + 1];
    let (mut frame, mut previous_actor) = (0, 0);
    for entry in history.get_entries() {
        let [actor, other] = [entry.actor, entry.other].map(|body| body.map_or(0, |index| i64::from(index) + 1));
        columns.push_delta("eventFrame", &mut frame, entry.frame.0 as i64);
        columns.push("eventRepeatCount", entry.repeat_count as i64);
        columns.push("eventKind", entry.kind as i64);
        columns.push_delta("eventActor", &mut previous_actor, actor);
        let recent_bodies = &mut recent_bodies[actor as usize];
        let recent_index = recent_bodies.iter().position(|&recent_body| recent_body == other);
        columns.push("eventRecentIndex", recent_index.unwrap_or(RECENT_LIST_LENGTH) as i64);
        match recent_index {
            Some(recent_index) => recent_bodies[..=recent_index].rotate_right(1),
            None => {
                columns.push("eventOther", other);
                recent_bodies.insert(0, other);
                recent_bodies.truncate(RECENT_LIST_LENGTH);
            }
        }
        let annotation_index = annotation_indices.entry(get_annotation(world, entry)).or_insert_with_key(|&text| {
            annotations.push(text);
            annotations.len() - 1
        });
        columns.push("eventAnnotation", *annotation_index as i64);
        if let LogPayload::Counter(_, value) = entry.payload {
            columns.push("eventValue", value);
        }
        let (level_offset, offset) = find_event_offset(history, levels, entry).unwrap_or_default();
        columns.push("eventOffsetLevel", level_offset);
        columns.push_length("eventOffsetX", offset.x);
        columns.push_length("eventOffsetY", offset.y);
        columns.push_length("eventOffsetZ", offset.z);
    }
    annotations
}
