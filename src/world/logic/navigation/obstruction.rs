//! The movers that are on a route.

use crate::geometry::{SpatialQuery, Sweep, SweepHit};
use crate::map::BodyId;
use crate::world::broad_phase::{ColliderId, SpaceView};
use crate::world::motion::ShapeCaster;
use crate::world::state::RouteFollower;
use glam::{DVec2, DVec3, Vec3Swizzles};
use smallvec::SmallVec;

/// Where a route first hits a mover.
#[derive(Clone, Copy)]
pub struct Obstruction {
    pub body: BodyId,
    /// The index of the waypoint that ends the segment.
    pub end_index: usize,
    /// Along the route, from the walker.
    pub distance: f64,
    pub position: DVec3,
    pub normal: DVec2,
}

/// The movers that would block the level `displacement` of `id` from `start`, nearest first.
pub fn list_blocking_movers(
    view: SpaceView,
    id: BodyId,
    start: DVec3,
    displacement: DVec2,
) -> SmallVec<(BodyId, SweepHit), 4> {
    let (sweep, mut hits) =
        (Sweep { origin: start.xz(), displacement, radius: view.bodies.get(id).size.radius }, SmallVec::new());
    if view.bodies.is_unblockable(id) {
        return hits;
    }
    let mut candidates = Vec::new();
    let caster = ShapeCaster::new(view, id, &mut candidates, true);
    view.space.query_bodies(view.space.get_layer_mask(id), &SpatialQuery::from_sweep(&sweep), |other| {
        if view.bodies.get(other).is_mover()
            && view.is_collidable(id, other)
            && let Some((shape, None)) = caster.find_barrier(ColliderId::Body(other), start.y)
        {
            hits.extend(shape.find_hit(&sweep).map(|hit| (other, hit)));
        }
    });
    hits.sort_unstable_by(|a, b| a.1.fraction.total_cmp(&b.1.fraction).then(a.0.cmp(&b.0)));
    hits
}

/// The first mover that `is_obstacle` accepts on the next `max_distance` of the route. Jumps are not tested.
pub fn find_obstruction(
    view: SpaceView,
    id: BodyId,
    follower: &RouteFollower,
    max_distance: f64,
    is_obstacle: impl Fn(BodyId) -> bool,
) -> Option<Obstruction> {
    let mut distance = 0.0;
    for (end_index, start, end) in follower.iter_remaining_segments(view.bodies.get_position(id)) {
        let displacement = (end - start).xz().clamp_length_max(max_distance - distance);
        // The height at which a segment meets a mover is not known, so both of its ends' are tried.
        let heights = [start.y]
            .into_iter()
            .chain((end.y != start.y).then_some(end.y))
            .filter(|_| !follower.route.is_jump(end_index));
        for y in heights {
            let hits = list_blocking_movers(view, id, start.with_y(y), displacement);
            if let Some(&(body, SweepHit { fraction, normal })) = hits.iter().find(|hit| is_obstacle(hit.0)) {
                let position = start.with_y(y) + DVec3::new(displacement.x, 0.0, displacement.y) * fraction;
                return Some(Obstruction {
                    body,
                    end_index,
                    distance: distance + displacement.length() * fraction,
                    position,
                    normal,
                });
            }
        }
        distance += start.xz().distance(end.xz());
        if distance >= max_distance {
            break;
        }
    }
    None
}
