//! The rows of one recording file.

use super::{Keyframe, KeyframeKind};
use crate::map::game_log::LogClock;
use crate::parser::syntax::LogOptions;
use crate::parser::{EventKind, Span, SpannedError};
use glam::DVec3;
use rustc_hash::FxHashMap;
use std::ffi::OsString;

/// The position of one actor at one time, in the file's frames or, with `time=`, its unit.
#[derive(Clone, Copy)]
pub struct ReplayRow {
    pub keyframe: Keyframe,
    pub span: Span,
}

/// An event of a trace, with unresolved names.
pub struct TraceEvent {
    pub row: ReplayRow,
    pub kind: EventKind,
    pub other: Option<String>,
    pub cause: Option<String>,
    pub room: Option<String>,
}

/// The data that a trace has in addition to positions.
#[derive(Default)]
pub struct TraceData {
    pub fps: Option<f64>,
    pub end_frame: f64,
    /// By actor.
    pub events: FxHashMap<String, Vec<TraceEvent>>,
}

/// One file's rows, not yet matched with bodies.
#[derive(Default)]
pub struct ReplayLog {
    /// Identifies the file regardless of how it is referenced.
    pub canonical_path: OsString,
    /// The file name in the `replay` statement.
    pub statement_span: Span,
    pub options: LogOptions,
    pub clock: Option<LogClock>,
    pub rows_by_actor: FxHashMap<String, Vec<ReplayRow>>,
    /// Whether the file has `move` events. A run also emits them for followers, which are not replayed.
    pub has_move_events: bool,
    pub trace: Option<TraceData>,
    /// The errors of invalid rows.
    pub errors: Vec<SpannedError>,
}

impl ReplayLog {
    pub fn add_row(&mut self, actor: &str, row: ReplayRow) {
        match self.rows_by_actor.get_mut(actor) {
            Some(rows) => rows.push(row),
            None => _ = self.rows_by_actor.insert(actor.to_owned(), vec![row]),
        }
    }

    /// Converts the times of `time=` to frames at `fps`, which is known only once the whole map is read.
    pub fn convert_times(&mut self, fps: u32) -> Result<(), SpannedError> {
        let Some(clock) = self.clock else { return Ok(()) };
        let convert_row = |row: &mut ReplayRow| {
            let frames = clock.convert_to_frames(row.keyframe.time, fps);
            frames.map(|frames| row.keyframe.time = frames).err().map(|message| SpannedError::new(row.span, message))
        };
        let errors = self.rows_by_actor.values_mut().flatten().filter_map(convert_row);
        errors.min_by_key(|error| error.span).map_or(Ok(()), Err)
    }
}

impl ReplayRow {
    pub fn new(time: f64, position: DVec3, span: Span) -> Self {
        Self { keyframe: Keyframe { time, position, kind: KeyframeKind::Sweep }, span }
    }
}
