//! The limits of the map language, and the version of the trace format.

/// The maximum absolute value of a number in a map.
pub const MAX_NUMBER: f64 = 1e9;

/// The maximum frame rate. Ten minutes of game time at this rate still simulate in seconds.
pub const MAX_FPS: u32 = 100_000;

/// The maximum nesting depth of blocks and of includes, and the maximum length of a chain of followers.
pub const MAX_NESTING_DEPTH: usize = 64;

/// The maximum number of errors in one report.
pub const MAX_ERROR_COUNT: usize = 20;

/// The `version` of the `start` event. It is incremented when a trace of an earlier release would be read differently.
pub const TRACE_VERSION: u32 = 1;
