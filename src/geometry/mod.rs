//! Shapes on the ground plane, and overlap and sweep tests of a disc against them. Independent of maps and bodies.
//!
//! A `DVec2` is `(x, z)`. Only `+ - * /` and square roots are used, which round identically on every platform.

mod aabb;
mod box_sweep;
mod bvh;
mod disc;
mod edge;
mod edge_tree;
mod footprint;
mod math;
mod outline;
mod outline_sweep;
mod spatial_query;
mod static_index;
mod sweep;
mod winding;

pub use aabb::{Aabb, PackedAabb};
pub use box_sweep::BoxSweep;
pub use bvh::Bvh;
pub use edge::Edge;
pub use footprint::Footprint;
pub use math::{TOLERANCE, fast_max, fast_min};
pub use outline::Outline;
pub use spatial_query::SpatialQuery;
pub use static_index::{StaticIndex, StaticIndexBuilder};
pub use sweep::{Sweep, SweepHit, is_moving_into};

use math::get_overlap_threshold_squared;
use sweep::{compute_normal, find_initial_hit};
