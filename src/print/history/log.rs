//! The event log, with each run of identical `collision`, `wall` or `move` events merged into one entry.

use crate::map::{Frame, RoomId};
use crate::parser::{EventKind, Name};
use crate::world::{Cause, Event};
use glam::DVec3;
use rustc_hash::FxHashMap;

/// The fields of an event other than its bodies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LogPayload {
    None,
    Cause(Cause),
    Room(RoomId),
    Signal(Name),
    Counter(Name, i64),
}

impl LogPayload {
    pub fn from_event(event: &Event) -> Self {
        match *event {
            Event::Counter { name, value, .. } => Self::Counter(name, value),
            Event::Signal { name, .. } => Self::Signal(name),
            _ => (event.contact().and_then(|contact| contact.cause).map(Self::Cause))
                .or(event.bump().and_then(|bump| bump.room).map(Self::Room))
                .unwrap_or(Self::None),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct LogEntry {
    pub frame: Frame,
    /// The number of following frames that repeat the event.
    pub repeat_count: u64,
    pub kind: EventKind,
    /// `actor` and `other` are indices into `RunHistory::bodies`.
    pub actor: Option<u32>,
    pub other: Option<u32>,
    pub payload: LogPayload,
    /// The event's position relative to the actor's position at the end of the frame. Usually zero, but a teleport may
    /// have followed.
    pub offset: DVec3,
}

/// Events on consecutive frames are merged if this key is equal.
type LogRunKey = (EventKind, Option<u32>, Option<u32>, Option<RoomId>);

#[derive(Default)]
pub struct EventLog {
    pub entries: Vec<LogEntry>,
    /// The indices of the entries that extend to the previous frame, and to the current frame.
    previous_runs: FxHashMap<LogRunKey, usize>,
    current_runs: FxHashMap<LogRunKey, usize>,
}

impl EventLog {
    pub fn begin_frame(&mut self) {
        std::mem::swap(&mut self.previous_runs, &mut self.current_runs);
        self.current_runs.clear();
    }

    pub fn add_entry(&mut self, entry: LogEntry) {
        if matches!(entry.kind, EventKind::Collision | EventKind::Wall | EventKind::Move) {
            let room = if let LogPayload::Room(room) = entry.payload { Some(room) } else { None };
            let run_key = (entry.kind, entry.actor, entry.other, room);
            let run_index = self.previous_runs.get(&run_key).copied();
            self.current_runs.insert(run_key, run_index.unwrap_or(self.entries.len()));
            if let Some(run_index) = run_index {
                self.entries[run_index].repeat_count = entry.frame - self.entries[run_index].frame;
                return;
            }
        }
        self.entries.push(entry);
    }
}
