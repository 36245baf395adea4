//! What a mover means to do in a frame, and where that takes it.

use super::character_controller::CharacterController;
use super::collision_response::Drag;
use super::path::Path;
use super::shape_cast::ShapeCaster;
use crate::geometry::TOLERANCE;
use crate::map::BodyId;
use crate::world::state::{BodySet, Support};
use glam::{DVec2, DVec3, Vec3Swizzles};

/// A move before anything is in its way.
pub struct MoveRequest<'a> {
    step: DVec3,
    /// The straight parts of the scripted motion, if it has bends.
    pub segments: Option<&'a [DVec2]>,
    /// The length of the scripted motion on the ground.
    pub step_length: f64,
    pub velocity: DVec3,
    drag: Drag,
    drag_fraction: DVec3,
    /// The step and the velocity together.
    pub displacement: DVec3,
    /// How far on the ground they can take it.
    pub max_distance: f64,
    /// 0 if it does not fall.
    gravity: f64,
}

impl<'a> MoveRequest<'a> {
    #[inline]
    pub fn new(bodies: &BodySet, id: BodyId, segments: Option<&'a [DVec2]>) -> Self {
        let (step, velocity) = (bodies.get_effective_step(id), bodies.get_velocity(id));
        let gravity = if bodies.obeys_gravity(id) { bodies.gravity } else { 0.0 };
        let drag = Drag::new(bodies.get_attributes(id).drag, bodies.fps, gravity);
        let drag_fraction = drag.compute_mean_fraction(velocity);
        let step_length =
            segments.map_or(step.xz().length(), |segments| segments.iter().map(|segment| segment.length()).sum());
        let max_distance = step_length + velocity.xz().length();
        Self {
            step,
            segments,
            step_length,
            velocity,
            drag,
            drag_fraction,
            displacement: step + velocity * drag_fraction,
            max_distance,
            gravity,
        }
    }
}

/// The mover's state after a move.
pub struct MoveResult {
    pub position: DVec3,
    pub velocity: DVec3,
    pub support: Support,
}

/// Appends the move to `path`.
#[inline]
pub fn compute_move(caster: ShapeCaster, request: &MoveRequest, path: &mut Path) -> MoveResult {
    let (bodies, id) = (caster.view.bodies, caster.id);
    let (from, support) = (bodies.get_position(id), bodies.get_mover(id).support);
    let &MoveRequest { step, velocity, drag, drag_fraction, max_distance, gravity, .. } = request;
    if bodies.is_unblockable(id) {
        let later = request.segments.into_iter().flatten().skip(1).map(|segment| DVec3::new(segment.x, 0.0, segment.y));
        let position = std::iter::once(request.displacement).chain(later).fold(from, |from, displacement| {
            path.push_segment(from, displacement, displacement.length());
            from + displacement
        });
        return MoveResult { position, velocity: drag.decelerate(velocity), support };
    }
    let mut controller = CharacterController {
        caster,
        path,
        position: from,
        step,
        velocity,
        drag_fraction,
        max_distance,
        gravity,
        support,
    };
    match request.segments {
        Some(segments) => controller.move_along_segments(segments, request.step_length),
        None => controller.move_for_frame(),
    }
    let CharacterController { position, velocity, mut support, .. } = controller;
    support.needs_vertical_move = !support.is_standing && gravity > 0.0;
    let velocity = if support.needs_vertical_move { velocity - DVec3::Y * gravity } else { velocity };
    MoveResult { position, velocity: drag.decelerate(velocity), support }
}

/// The part of [`compute_move`] that is left for a grounded mover with no velocity, which has only plain obstacles and is
/// inside none. Returns where it ends.
#[inline(always)]
pub fn slide_on_level(caster: ShapeCaster, from: DVec3, step: DVec2, step_length: f64, path: &mut Path) -> DVec3 {
    path.is_level = true;
    let mut controller = CharacterController {
        step: DVec3::new(step.x, 0.0, step.y),
        max_distance: step_length,
        ..CharacterController::new(caster, path, from, 0.0)
    };
    controller.slide_among_plain_obstacles();
    controller.position
}

/// What a solid mover that is not moving stands on. `is_placed` if it was just put there, which gives it a new floor of
/// its own.
pub fn compute_support(caster: &mut ShapeCaster, is_placed: bool) -> Support {
    let (bodies, id) = (caster.view.bodies, caster.id);
    let position = bodies.get_position(id);
    let limits = caster.find_vertical_limits(position);
    let lowest_bottom =
        caster.iter_stacked_solids(position, true).map(|solid| bodies.get(solid).get_bottom_y()).reduce(f64::min);
    let last_floor = match is_placed {
        true => lowest_bottom.into_iter().fold(bodies.get(id).get_bottom_y(), f64::min),
        false => bodies.get_mover(id).support.last_floor,
    };
    let height = position.y - caster.get_resting_y(&limits, last_floor);
    let falls = bodies.gravity > 0.0 && bodies.obeys_gravity(id);
    Support {
        last_floor: limits.get_room_floor_or(last_floor),
        is_standing: height <= TOLERANCE && bodies.get_velocity(id).y <= 0.0,
        is_on_solid: lowest_bottom.is_some(),
        needs_vertical_move: height < -TOLERANCE || height > TOLERANCE && falls,
    }
}
