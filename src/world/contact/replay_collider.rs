//! The effects of a recording's `box=` and `tolerance=` on the narrow phase.

use crate::geometry::{BoxSweep, Outline, Sweep, TOLERANCE};
use crate::map::BodyId;
use crate::world::state::BodySet;

/// The depth to which the pair may penetrate without contact, if one has a tolerance and the other is solid.
pub fn find_penetration_tolerance(bodies: &BodySet, id: BodyId, other: BodyId) -> Option<f64> {
    let get_tolerance =
        |(id, other)| bodies.get_track_options(id).penetration_tolerance.filter(|_| bodies.get(other).is_solid);
    [(id, other), (other, id)].into_iter().filter_map(get_tolerance).reduce(f64::max)
}

/// `sweep` is of the center of the box `outline`, and has the margin as its radius.
pub fn create_box_sweep(outline: &Outline, sweep: &Sweep) -> BoxSweep {
    let half_extents = outline.get_aabb().get_size() * 0.5;
    let min_depth = f64::min(-sweep.radius, half_extents.min_element() - TOLERANCE);
    BoxSweep { origin: sweep.origin, displacement: sweep.displacement, half_extents, min_depth }
}
