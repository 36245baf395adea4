//! Reads a game's log, in CSV or JSON Lines, for both `replay` and `sim diff`.

mod clock;
mod column;
mod csv_reader;
mod json_object;
mod jsonl_reader;
mod proposal;
mod reader;
mod row;
mod value;

pub use clock::LogClock;
pub use column::{AXIS_FIELDS, LogField};
pub use reader::{LogReader, prefix_row_number};
pub use row::{LogRow, validate_position};
