//! Which floor a destination is on.

use crate::geometry::{SpatialQuery, Sweep, TOLERANCE, fast_max, fast_min};
use crate::map::{BodyId, Ground};
use crate::world::broad_phase::{ColliderId, SpaceView};
use crate::world::state::Goal;
use glam::Vec3Swizzles;
use smallvec::SmallVec;
use std::ops::RangeInclusive;

/// A surface or an agent this near to a height, as a fraction of the agent's height, is at that height.
const HEIGHT_TOLERANCE: f64 = 0.25;

/// The values of the y of the agent `id` at which it is on the floor of `goal`: the highest surface at or under the
/// goal's position, or else the lowest over it. If a solid fills that space, the range extends to the solid's top.
pub fn find_goal_floor(view: SpaceView, id: BodyId, goal: Goal) -> RangeInclusive<f64> {
    let (bodies, size, point) = (view.bodies, view.bodies.get(id).size, goal.position.xz());
    let any_floor = f64::NEG_INFINITY..=f64::INFINITY;
    if !bodies.obeys_gravity(id) || bodies.gravity <= 0.0 || !size.get_height().is_finite() {
        return any_floor;
    }
    // Each is a top, a bottom, and whether it covers the point itself.
    let (mut slabs, mut is_in_room) = (SmallVec::<(f64, f64, bool), 8>::new(), false);
    view.query_colliders(id, &SpatialQuery::from_sweep(&Sweep::new_stationary(point, size.radius)), |collider| {
        if !view.get_footprint(collider).overlaps(point, size.radius) {
            return;
        }
        let is_covering = view.get_footprint(collider).overlaps(point, 2.0 * TOLERANCE);
        match collider {
            ColliderId::Body(other) => {
                let body = bodies.get(other);
                if body.is_solid && Some(other) != goal.body && body.get_top_y().is_finite() {
                    slabs.push((body.get_top_y(), body.get_bottom_y(), is_covering));
                }
            }
            ColliderId::Room(room) => {
                let room = view.space.get_room(room);
                is_in_room |= !room.is_raised_block();
                slabs.push((room.floor_y, fast_min(room.floor_y, room.ceiling_y), is_covering));
            }
            ColliderId::Wall(_) => {}
        }
    });
    let ground_y = match bodies.map.settings.ground {
        _ if is_in_room => None,
        Ground::Height(y) => Some(y),
        Ground::LastFloor => view.space.rooms.is_empty().then(|| bodies.get_mover(id).support.last_floor),
        Ground::None => None,
    };
    let tolerance = HEIGHT_TOLERANCE * size.get_height() + TOLERANCE;
    let surfaces = slabs.iter().map(|&(top_y, ..)| top_y).chain(ground_y);
    let below = surfaces.clone().filter(|&y| y <= goal.position.y + size.bottom_offset + tolerance).reduce(fast_max);
    let above = surfaces
        .reduce(fast_min)
        .filter(|_| is_in_room || bodies.map.settings.ground != Ground::LastFloor || ground_y.is_some());
    let Some(floor_y) = below.or(above) else { return any_floor };
    slabs.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
    let step_height = bodies.get_step_height(id).unwrap_or(tolerance);
    let climb = |y: f64, &(top_y, bottom_y, is_covering): &(f64, f64, bool)| {
        let is_on_top = is_covering && bottom_y < y + size.get_height() - TOLERANCE || top_y <= y + step_height;
        if is_on_top { fast_max(y, top_y) } else { y }
    };
    let standing_y = slabs.iter().fold(floor_y, climb);
    // A goal in the lower part of a slab is on top of it, and not on the floor far under it.
    let is_in_slab = |&&(top_y, bottom_y, is_covering): &&(f64, f64, bool)| {
        is_covering && bottom_y > standing_y && (bottom_y..top_y).contains(&goal.position.y)
    };
    let (min_y, max_y) = slabs.iter().find(is_in_slab).map_or((floor_y, standing_y), |&(top_y, ..)| (top_y, top_y));
    min_y - size.bottom_offset - tolerance..=max_y - size.bottom_offset + tolerance
}
