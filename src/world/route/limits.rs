//! The planning limit, which bounds the time and memory of one search.

/// The edges that one search or flood fill may consider.
pub const MAX_EDGE_COUNT: u32 = 20_000_000;

/// The waypoints of one graph.
pub const MAX_WAYPOINT_COUNT: usize = 4_000_000;

/// After this many edges, a search accepts a route that is up to [`HEURISTIC_WEIGHT`] times the shortest. Where many
/// routes are nearly equal, proving one the shortest takes quadratic time.
pub const MAX_EXACT_EDGE_COUNT: u32 = 100_000;
pub const HEURISTIC_WEIGHT: f64 = 1.01;
