//! Positions that a game logged: the rows of each file, and the tracks that they become.

mod recording;
mod row_order;
mod row_reader;
mod track;

pub use recording::{ReplayLog, ReplayRow, TraceData, TraceEvent};
pub use row_order::{assign_trace_row_times, sort_log_rows};
pub use row_reader::read_recording;
pub use track::{BodyRef, Keyframe, KeyframeKind, RecordedEvent, Replay, ReplayTrack};
