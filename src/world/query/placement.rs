//! Whether a body would fit at a position, or at another size.

use crate::geometry::{Edge, Footprint, SpatialQuery, Sweep, TOLERANCE};
use crate::map::{BodyId, BodySize, RoomId};
use crate::world::broad_phase::{ColliderId, Space, SpaceView};
use crate::world::motion::ShapeCaster;
use crate::world::state::ReplaySource;
use glam::{DVec3, Vec3Swizzles};

/// Whether the solid cylinder `id` would be inside the solid `other` if it stood at `position`.
pub fn would_penetrate(view: SpaceView, id: BodyId, position: DVec3, other: BodyId) -> bool {
    let mut unused = Vec::new();
    let caster = ShapeCaster::new(view, id, &mut unused, true);
    view.bodies.get(id).is_solid
        && !view.bodies.get(other).is_oneway
        && view.is_collidable(id, other)
        && caster
            .find_barrier(ColliderId::Body(other), position.y)
            .is_some_and(|(shape, _)| shape.overlaps(position.xz(), caster.size.radius))
}

/// The solids that the solid cylinder `id` would be inside if it stood at `position`, in the order declared.
pub fn list_penetrated_solids(view: SpaceView, id: BodyId, position: DVec3) -> Vec<BodyId> {
    let mut candidates = Vec::new();
    let mut caster = ShapeCaster::new(view, id, &mut candidates, false);
    caster.query_candidates(&Sweep::new_stationary(position.xz(), caster.size.radius));
    let mut solids: Vec<_> = caster.candidates.iter().filter_map(|collider| collider.get_body()).collect();
    solids.retain(|&other| would_penetrate(view, id, position, other));
    solids.sort_unstable();
    solids
}

/// The first room with a wall that the solid cylinder `id` would overlap if it stood at `position`.
pub fn find_overlapping_wall(view: SpaceView, id: BodyId, position: DVec3) -> Option<RoomId> {
    let mut candidates = Vec::new();
    let mut caster = ShapeCaster::new(view, id, &mut candidates, false);
    // A body that is placed under a room's floor is lifted onto it.
    let y = caster
        .find_vertical_limits(position)
        .floor
        .map_or(position.y, |(floor_y, _)| position.y.max(floor_y - caster.size.bottom_offset));
    let rooms = caster.candidates.iter().filter_map(|&collider| match collider {
        ColliderId::Wall(index) if caster.is_penetrating(collider, position.with_y(y)) => {
            Some(view.space.walls[index as usize].room)
        }
        _ => None,
    });
    rooms.min()
}

/// A raised block whose walls would shut in the solid cylinder `id` if it stood at `position`.
pub fn find_surrounding_pillar(view: SpaceView, id: BodyId, position: DVec3) -> Option<RoomId> {
    let (map, size) = (view.bodies.map, view.bodies.get(id).size);
    let step_height = ShapeCaster::new(view, id, &mut Vec::new(), true).room_step_height;
    let (mut blocks, mut lowest_floor) = (Vec::new(), None::<f64>);
    view.space.for_each_room_at(position, |id, room| match room.is_raised_block() {
        true => blocks.push(id),
        false => lowest_floor = Some(lowest_floor.map_or(room.floor_y, |floor| floor.min(room.floor_y))),
    });
    // A body that is placed under a room's floor is lifted onto it.
    let bottom_y = lowest_floor.into_iter().fold(position.y + size.bottom_offset, f64::max);
    let is_closed = |&room: &RoomId| {
        let (walls, edges) = (
            map.get_room_walls(room),
            map.get_room(room).outline.get_edges().iter().filter(|edge| edge.start != edge.end),
        );
        walls.iter().all(|wall| wall.top_y > bottom_y + step_height && wall.bottom_y < bottom_y + size.get_height())
            && walls.len() == edges.count()
    };
    blocks.into_iter().filter(is_closed).min()
}

/// The edge of a room that is nearest to a position in one, and its index in that room.
pub fn find_nearest_room_edge(space: &Space, position: DVec3) -> Option<(RoomId, usize, Edge)> {
    let mut edges = Vec::new();
    space.for_each_room_at(position, |id, room| {
        edges.extend(room.outline.get_edges().iter().enumerate().map(|(index, &edge)| (id, index, edge)))
    });
    edges
        .into_iter()
        .min_by_key(|&(id, index, edge)| (edge.get_separation(position.xz()).length().to_bits(), id, index))
}

/// The y nearest to `requested_y` that a mover could rise or sink to where it is.
pub fn find_nearest_height(view: SpaceView, id: BodyId, requested_y: f64) -> f64 {
    if view.bodies.is_unblockable(id) {
        return requested_y;
    }
    let (position, mut candidates) = (view.bodies.get_position(id), Vec::new());
    let mut caster = ShapeCaster::new(view, id, &mut candidates, false);
    let limits = caster.find_vertical_limits(position);
    requested_y
        .min(caster.get_highest_y(&limits, position.y))
        .max(caster.get_resting_y(&limits, view.bodies.get_mover(id).support.last_floor))
}

/// False if a body of this `size` would be inside something that it is not inside now. A solid mover minds walls,
/// ceilings and solids; a still solid minds only solid movers.
pub fn has_clearance_for_size(view: SpaceView, id: BodyId, size: BodySize) -> bool {
    let body = view.bodies.get(id);
    if !body.is_present()
        || !body.is_solid
        || view.bodies.find_mover(id).is_some_and(|mover| mover.replay == Some(ReplaySource::Log))
    {
        return true;
    }
    let current = list_penetrated_at_size(view, id, body.size);
    list_penetrated_at_size(view, id, size).iter().all(|collider| current.contains(collider))
}

fn list_penetrated_at_size(view: SpaceView, id: BodyId, size: BodySize) -> Vec<ColliderId> {
    let (bodies, mut colliders, mut unused) = (view.bodies, Vec::new(), Vec::new());
    view.query_colliders(id, &SpatialQuery::from_aabb(bodies.get_aabb(id).expand_by_margin(size.radius)), |collider| {
        colliders.push(collider)
    });
    let mut caster = ShapeCaster::new(view, id, &mut unused, true);
    caster.size = size;
    let position = bodies.get_position(id);
    let (bottom_y, top_y) = (position.y + size.bottom_offset, position.y + size.top_offset);
    let shape = if bodies.get(id).has_outline() {
        bodies.get_footprint(id)
    } else {
        Footprint::Disc { center: position.xz(), radius: size.radius }
    };
    colliders.retain(|&collider| match (collider, bodies.get(id).is_mover() && !bodies.get(id).is_platform) {
        (ColliderId::Body(other_id), false) => {
            let other = bodies.get(other_id);
            other.is_mover()
                && other.is_solid
                && !other.is_platform
                && other.get_top_y() > bottom_y + TOLERANCE
                && other.get_bottom_y() < top_y - TOLERANCE
                && shape.overlaps(bodies.get_ground_position(other_id), other.size.radius)
        }
        (_, false) => false,
        (ColliderId::Room(room), true) => {
            let room = view.space.get_room(room);
            room.ceiling_y > bottom_y + caster.room_step_height
                && room.ceiling_y < top_y - TOLERANCE
                && room.outline.overlaps(position.xz(), size.radius)
        }
        (_, true) => caster.is_penetrating(collider, position),
    });
    colliders
}
