//! All that only skips work. It decides that work can be skipped, never its result, and can be dropped on any frame.
//!
//! [`MoveCaches`] is its whole interface, and the bodies' change log is the only way in which it is invalidated.

mod active_set;
mod coincident_movers;
mod culling_slab;
mod enclosing_room;
mod extrapolation;
mod move_cache;
mod move_caches;
mod move_range;
mod neighbor_list;
mod neighbor_list_update;
mod neighbor_query;
mod packed_boundaries;

pub use active_set::WORD_BITS;
pub use move_cache::{CandidateSource, MoveShortcut};
pub use move_caches::MoveCaches;
pub use move_range::BoundingCircle;
pub use neighbor_query::MoveCandidates;
