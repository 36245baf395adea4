//! Among rooms that are stacked, the one whose floor and ceiling shut a mover off from the others.

use crate::geometry::TOLERANCE;
use crate::map::{BodyId, RoomId};
use crate::world::broad_phase::{ColliderId, SpaceView};
use crate::world::motion::ShapeCaster;
use glam::{DVec3, Vec3Swizzles};
use std::ops::RangeInclusive;

/// With fewer rooms than this around a mover, there is little to leave out.
const MIN_ROOM_COUNT: usize = 6;

/// Above the tolerance, and above the depth to which a step is probed.
const MARGIN: f64 = 1000.0 * TOLERANCE;

pub struct EnclosingRoom {
    room: RoomId,
    /// The mover's y must be in this range, and its center over the room.
    allowed_y: RangeInclusive<f64>,
    /// While that is so, nothing wholly outside these heights can affect its move.
    pub heights: RangeInclusive<f64>,
}

impl EnclosingRoom {
    pub fn find(view: SpaceView, id: BodyId, candidates: &[ColliderId]) -> Option<Self> {
        let rooms = candidates
            .iter()
            .filter_map(|collider| if let ColliderId::Room(room) = *collider { Some(room) } else { None });
        if view.space.rooms.len() < MIN_ROOM_COUNT
            || rooms.clone().count() < MIN_ROOM_COUNT
            || view.bodies.is_unblockable(id)
        {
            return None;
        }
        let ShapeCaster { size, room_step_height, body_step_height, .. } =
            ShapeCaster::new(view, id, &mut Vec::new(), true);
        let step_height = room_step_height.max(body_step_height) + MARGIN;
        let create_enclosure = |id| {
            let room = view.space.get_room(id);
            let max_y = room.ceiling_y - size.top_offset.max(size.bottom_offset + step_height);
            let allowed_y = room.floor_y - size.bottom_offset - 0.5 * TOLERANCE..=max_y + TOLERANCE;
            Self { room: id, allowed_y, heights: room.floor_y - MARGIN..=room.ceiling_y + step_height }
        };
        rooms
            .filter(|_| size.radius > MARGIN)
            .map(create_enclosure)
            .find(|enclosure| enclosure.contains(view, view.bodies.get_position(id)))
    }

    pub fn contains(&self, view: SpaceView, position: DVec3) -> bool {
        self.allowed_y.contains(&position.y) && view.space.get_room(self.room).outline.contains(position.xz())
    }

    pub fn intersects_heights(&self, heights: RangeInclusive<f64>) -> bool {
        heights.start() <= self.heights.end() && heights.end() >= self.heights.start()
    }
}

/// The heights that a collider has now.
pub fn get_collider_heights(view: SpaceView, collider: ColliderId) -> RangeInclusive<f64> {
    match collider {
        ColliderId::Body(id) => view.bodies.get(id).get_bottom_y()..=view.bodies.get(id).get_top_y(),
        ColliderId::Wall(index) => view.space.walls[index as usize].bottom_y..=view.space.walls[index as usize].top_y,
        ColliderId::Room(id) => {
            let room = view.space.get_room(id);
            room.floor_y.min(room.ceiling_y)..=room.floor_y.max(room.ceiling_y)
        }
    }
}
