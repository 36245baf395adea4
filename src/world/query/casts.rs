//! What is at a position, and what a moving body or a ray would hit.

use crate::geometry::{Aabb, Footprint, SpatialQuery, Sweep, TOLERANCE, fast_max, fast_min};
use crate::map::BodyId;
use crate::world::broad_phase::{ColliderId, SpaceView};
use crate::world::motion::{CharacterController, Path, ShapeCaster};
use crate::world::state::Obstacle;
use glam::{DVec2, DVec3, Vec3Swizzles};

/// Where a cast was stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CastHit {
    /// What stopped it.
    pub obstacle: Obstacle,
    /// Where the body's position, or the ray's end, then is.
    pub position: DVec3,
}

pub fn get_obstacle(view: SpaceView, collider: ColliderId) -> Obstacle {
    match collider {
        ColliderId::Body(id) => Obstacle::Solid(id),
        ColliderId::Wall(index) => Obstacle::Room(view.space.walls[index as usize].room),
        ColliderId::Room(id) => Obstacle::Room(id),
    }
}

/// The present bodies that overlap a level disc, in the order declared.
pub fn list_overlapping_bodies(SpaceView { bodies, space }: SpaceView, center: DVec3, radius: f64) -> Vec<BodyId> {
    // The overlap tests need a radius above their tolerance.
    let (mut ids, radius) = (Vec::new(), fast_max(radius, 2.0 * TOLERANCE));
    space.query_bodies(
        space.get_full_layer_mask(),
        &SpatialQuery::from_aabb(Aabb::from_circle(center.xz(), radius)),
        |id| {
            let body = bodies.get(id);
            let is_at_height = (body.get_bottom_y() - TOLERANCE..=body.get_top_y() + TOLERANCE).contains(&center.y);
            if body.is_present() && is_at_height && bodies.get_footprint(id).overlaps(center.xz(), radius) {
                ids.push(id);
            }
        },
    );
    ids.sort_unstable();
    ids
}

/// What would first block the cylinder `id` if it went along the ground from `from`, climbing the steps that it can.
pub fn cast_shape(view: SpaceView, id: BodyId, from: DVec3, displacement: DVec2) -> Option<CastHit> {
    let (mut candidates, mut path) = (Vec::new(), Path::default());
    let caster = ShapeCaster::new(view, id, &mut candidates, false);
    let last_floor = from.y + caster.size.bottom_offset;
    let mut controller = CharacterController::new(caster, &mut path, from, last_floor);
    let blocking = controller.move_until_blocked(displacement)?;
    Some(CastHit { obstacle: get_obstacle(view, blocking.collider), position: controller.position })
}

/// The first wall, raised block or solid for which `blocks` is true that the line from `from` to `to` crosses.
pub fn cast_ray(view: SpaceView, from: DVec3, to: DVec3, blocks: impl Fn(BodyId) -> bool) -> Option<CastHit> {
    let SpaceView { bodies, space } = view;
    // A ray has no width, but the overlap tests need a radius above their tolerance.
    let ray = Sweep { origin: from.xz(), displacement: (to - from).xz(), radius: 4.0 * TOLERANCE };
    let mut first: Option<(f64, ColliderId)> = None;
    let mut test = |collider: ColliderId| {
        let (bottom_y, top_y) = match collider {
            ColliderId::Body(id) if bodies.get(id).is_solid && bodies.get(id).is_present() && blocks(id) => {
                (bodies.get(id).get_bottom_y(), bodies.get(id).get_top_y())
            }
            ColliderId::Wall(index) => (space.walls[index as usize].bottom_y, space.walls[index as usize].top_y),
            ColliderId::Room(id) if space.get_room(id).is_raised_block() => {
                (space.get_room(id).ceiling_y, space.get_room(id).floor_y)
            }
            _ => return,
        };
        if let Some(fraction) = find_ray_entry(&ray, (from.y, to.y), view.get_footprint(collider), (bottom_y, top_y)) {
            first = first.filter(|&first| first < (fraction, collider)).or(Some((fraction, collider)));
        }
    };
    space.query_bodies(space.get_full_layer_mask(), &SpatialQuery::from_sweep(&ray), |id| test(ColliderId::Body(id)));
    space.query_scenery(&SpatialQuery::from_sweep(&ray), &mut test);
    first.map(|(fraction, collider)| CastHit {
        obstacle: get_obstacle(view, collider),
        position: from.lerp(to, fraction),
    })
}

/// Whether the line between the middles of two bodies crosses nothing that would block `viewer`, other than a mover
/// that is a cylinder.
pub fn has_line_of_sight(view: SpaceView, viewer: BodyId, target: BodyId) -> bool {
    let bodies = view.bodies;
    let get_middle_y =
        |id| Some(bodies.get(id).get_bottom_y().midpoint(bodies.get(id).get_top_y())).filter(|y| y.is_finite());
    // A body of endless height has no middle, so the line to it is level.
    let (viewer_y, target_y) = (get_middle_y(viewer), get_middle_y(target));
    let from = bodies.get_position(viewer).with_y(viewer_y.or(target_y).unwrap_or(bodies.get(viewer).y));
    let to = bodies.get_position(target).with_y(target_y.unwrap_or(from.y));
    let is_occluder = |id| {
        let (body, direction) = (bodies.get(id), (to - from).xz());
        id != target
            && view.can_collide(viewer, id)
            && (body.has_outline() || !body.is_mover())
            && body.is_blocking
            && !bodies.admits(id, direction)
    };
    cast_ray(view, from, to, is_occluder).is_none()
}

/// The fraction at which a ray, whose ends are at `heights`, enters the prism of `shape` between `span`'s heights.
fn find_ray_entry(ray: &Sweep, heights: (f64, f64), shape: Footprint, span: (f64, f64)) -> Option<f64> {
    let (bottom_y, top_y, rise) = (span.0 + TOLERANCE, span.1 - TOLERANCE, heights.1 - heights.0);
    let (start, end) = match rise {
        _ if bottom_y > top_y => return None,
        0.0 => (bottom_y..=top_y).contains(&heights.0).then_some((0.0, 1.0))?,
        _ => {
            let (a, b) = ((bottom_y - heights.0) / rise, (top_y - heights.0) / rise);
            Some((fast_max(fast_min(a, b), 0.0), fast_min(fast_max(a, b), 1.0))).filter(|(start, end)| start <= end)?
        }
    };
    let clipped = ray.get_subsweep(start, end);
    let entry = match clipped.displacement {
        DVec2::ZERO => shape.overlaps(clipped.origin, clipped.radius).then_some(0.0),
        _ => shape.find_overlap_interval(&clipped).map(|(first, _)| first),
    };
    entry.map(|entry| start + entry * (end - start))
}
