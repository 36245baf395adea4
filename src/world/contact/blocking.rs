//! A move's contacts with solids. They depend on where the other movers are at its turn, so they are found then.

use super::overlap::{ContactTarget, HeightInterval, are_side_by_side};
use super::sweep::{ContactInterval, PathView};
use crate::geometry::{Sweep, TOLERANCE, fast_max, fast_min};
use crate::map::BodyId;
use crate::world::broad_phase::ColliderId;
use crate::world::motion::Path;
use crate::world::state::{BodySet, ContactSet};
use glam::Vec3Swizzles;

/// Fills `intervals` with the solids that the mover `id`, now at the end of `path`, was turned by, stood on or still
/// pushes: each once, in the order declared.
#[inline(always)]
pub fn list_blocking_contacts(
    bodies: &BodySet,
    contacts: &ContactSet,
    id: BodyId,
    path: &Path,
    obstacles: &[ColliderId],
    intervals: &mut Vec<ContactInterval>,
) {
    intervals.clear();
    intervals
        .extend(path.blockers.iter().map(|&(other, distance)| ContactInterval::at_distance(other, distance, true)));
    if !path.is_level && !obstacles.is_empty() {
        append_supports(bodies, id, path, obstacles, intervals);
    }
    if bodies.has_any_oneway {
        append_oneway_overlaps(bodies, id, path, obstacles, intervals);
    }
    if bodies.has_any_mass() && !bodies.is_unblockable(id) {
        let pushed = contacts.get_contacts(id).iter().filter(|&&other| is_pushing(bodies, id, other));
        intervals.extend(pushed.map(|&other| ContactInterval::at_distance(other, path.length, true)));
    }
    if intervals.len() > 1 {
        merge_intervals(intervals);
    }
}

fn merge_intervals(intervals: &mut Vec<ContactInterval>) {
    intervals.sort_unstable_by_key(|interval| interval.other);
    intervals.dedup_by(|next, kept| {
        let is_same = next.other == kept.other;
        if is_same {
            (kept.first, kept.last) = (fast_min(kept.first, next.first), fast_max(kept.last, next.last));
            kept.persists |= next.persists;
        }
        is_same
    });
}

/// A mover is in contact with a solid that did not turn it only while on top of it.
#[inline(never)]
fn append_supports(
    bodies: &BodySet,
    id: BodyId,
    path: &Path,
    obstacles: &[ColliderId],
    intervals: &mut Vec<ContactInterval>,
) {
    let path = PathView { segments: &path.segments, length: path.length, end: bodies.get_position(id) };
    for other in obstacles.iter().filter_map(|collider| collider.get_body()) {
        let target = ContactTarget::new(bodies, id, other, bodies.get_position(other));
        let heights = HeightInterval { min: target.heights.max - 2.0 * TOLERANCE, ..target.heights };
        intervals.extend(path.sweep(&ContactTarget { heights, ..target }, |_| {}));
    }
}

/// A one-way solid that lets a mover in is met as a trigger is, whichever of the two moves.
#[inline(never)]
fn append_oneway_overlaps(
    bodies: &BodySet,
    id: BodyId,
    path: &Path,
    obstacles: &[ColliderId],
    intervals: &mut Vec<ContactInterval>,
) {
    let path = PathView { segments: &path.segments, length: path.length, end: bodies.get_position(id) };
    let is_oneway_pair =
        |&other: &BodyId| bodies.get(other).is_oneway || bodies.get(id).is_oneway && bodies.get(id).is_platform;
    for other in obstacles.iter().filter_map(|collider| collider.get_body()).filter(is_oneway_pair) {
        let target = ContactTarget::new(bodies, id, other, bodies.get_position(other));
        let heights =
            HeightInterval { min: target.heights.min + 2.0 * TOLERANCE, max: target.heights.max - 2.0 * TOLERANCE };
        intervals.extend(path.sweep(&ContactTarget { heights, ..target }, |_| {}));
    }
}

/// Whether a mover that gave `other` an impulse is still pushing it, though this move has not quite caught it up.
fn is_pushing(bodies: &BodySet, id: BodyId, other: BodyId) -> bool {
    if !bodies.has_mass(other) || !bodies.get(other).is_solid || !are_side_by_side(bodies, id, other) {
        return false;
    }
    let displacement = bodies.get_motion(id).xz();
    let keeps_up = bodies.get_attributes(other).drag > 0.0
        || bodies.get_velocity(other).xz().length() <= displacement.length() + TOLERANCE;
    let next_move = Sweep { origin: bodies.get_ground_position(id), displacement, radius: bodies.get(id).size.radius };
    keeps_up && bodies.get_footprint(other).find_hit(&next_move).is_some()
}
