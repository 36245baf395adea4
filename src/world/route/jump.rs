//! Tests a jump by running the character controller for each of its frames, as `walk` then does.

use super::margins::CLEARANCE;
use super::navigation_profile::JumpProfile;
use super::walkability::{AgentPosition, WalkabilityTester};
use crate::geometry::{SpatialQuery, Sweep, TOLERANCE, fast_max, fast_min};
use crate::map::BodyId;
use crate::world::motion::{CharacterController, ShapeCaster};
use crate::world::state::compute_launch_speed;
use glam::{DVec2, DVec3, Vec3Swizzles};

/// The horizontal move of a jump starts at one of these fractions of its rise, so that it can clear a near ledge.
const DELAY_FRACTIONS: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];

const MAX_FRAME_COUNT: u16 = u16::MAX;

pub struct TestedJump {
    pub end: AgentPosition,
    pub delay_frame_count: u16,
}

enum JumpFailure {
    /// A later start of the horizontal move may clear the obstacle.
    BlockedWhileRising,
    Failed,
}

impl WalkabilityTester<'_> {
    /// A jump from `from` that heads for `to` at full speed, and walks the remainder if it lands short.
    pub fn test_jump(&mut self, from: AgentPosition, to: DVec2) -> Option<TestedJump> {
        let (jump, gravity) = (self.context.profile.jump?, self.view.bodies.gravity);
        let rise_frame_count = libm::ceil(compute_launch_speed(jump.height, gravity) / gravity);
        for fraction in DELAY_FRACTIONS {
            let delay_frame_count = (fraction * rise_frame_count) as u16;
            match self.simulate_jump(jump, from, to, delay_frame_count) {
                Ok((landing, _)) => {
                    let result = self.test_segment(landing, to);
                    return result.blocker.is_none().then_some(TestedJump { end: result.end, delay_frame_count });
                }
                Err(JumpFailure::BlockedWhileRising) => {}
                Err(JumpFailure::Failed) => break,
            }
        }
        None
    }

    /// Whether a vertical jump from `from` touches `trigger`, which is over it.
    pub fn can_touch_by_jump(&mut self, from: AgentPosition, trigger: BodyId) -> bool {
        let Some(jump) = self.context.profile.jump else { return false };
        let (body, point, top_offset) = (self.view.bodies.get(trigger), from.position.xz(), self.size.top_offset);
        let is_in_reach = |y: f64| body.get_bottom_y() < y + top_offset - 2.0 * TOLERANCE;
        !body.is_solid
            && !is_in_reach(from.position.y)
            && is_in_reach(from.position.y + jump.height)
            && self.view.bodies.get_footprint(trigger).overlaps(point, self.size.radius)
            && self.simulate_jump(jump, from, point, 0).is_ok_and(|(_, peak_y)| is_in_reach(peak_y))
    }

    /// Returns the landing, and the highest y.
    fn simulate_jump(
        &mut self,
        jump: JumpProfile,
        mut agent: AgentPosition,
        to: DVec2,
        delay_frame_count: u16,
    ) -> Result<(AgentPosition, f64), JumpFailure> {
        let (gravity, radius) = (self.view.bodies.gravity, self.size.radius);
        let (mut velocity, mut peak_y) = (DVec3::Y * compute_launch_speed(jump.height, gravity), agent.position.y);
        for frame_index in 0..MAX_FRAME_COUNT {
            let origin = agent.position;
            let max_distance = if frame_index < delay_frame_count { 0.0 } else { jump.distance_per_frame };
            let displacement = (to - origin.xz()).clamp_length_max(max_distance);
            let sweep = Sweep { origin: origin.xz(), displacement, radius: radius * (1.0 + CLEARANCE / 2.0) };
            self.query_candidates(&sweep);
            self.path.clear();
            let caster = ShapeCaster::new(self.view, self.id, &mut self.candidates, true);
            let mut controller = CharacterController {
                step: DVec3::new(displacement.x, 0.0, displacement.y),
                velocity,
                max_distance,
                gravity,
                ..CharacterController::new(caster, &mut self.path, origin, agent.last_floor)
            };
            controller.move_for_frame();
            let CharacterController { position, support, velocity: end_velocity, .. } = controller;
            if position.xz().distance(origin.xz() + displacement) > TOLERANCE
                || self.touches_avoided(&sweep, origin.y, position.y)
            {
                return Err(if velocity.y > 0.0 { JumpFailure::BlockedWhileRising } else { JumpFailure::Failed });
            }
            let is_in_bounds = self.context.profile.is_unbounded || self.view.space.is_in_bounds(position);
            if !is_in_bounds || position.y + self.size.bottom_offset < self.context.obstacles.min_floor_y - TOLERANCE {
                break;
            }
            (agent, peak_y) =
                (AgentPosition { position, last_floor: support.last_floor }, fast_max(peak_y, position.y));
            if support.is_standing {
                return Ok((agent, peak_y));
            }
            velocity = end_velocity - DVec3::Y * gravity;
        }
        Err(JumpFailure::Failed)
    }

    /// Whether `sweep` overlaps an avoided body at any height from `start_y` to `end_y`.
    fn touches_avoided(&self, sweep: &Sweep, start_y: f64, end_y: f64) -> bool {
        let bottom_y = fast_min(start_y, end_y) + self.size.bottom_offset;
        let (top_y, mut has_overlap) = (fast_max(start_y, end_y) + self.size.top_offset, false);
        self.context.avoided_bvh.for_each_match(&SpatialQuery::from_sweep(sweep), |index| {
            let avoided = self.context.profile.avoided[index as usize];
            let (body, shape) = (self.view.bodies.get(avoided.id), self.view.bodies.get_footprint(avoided.id));
            if body.get_bottom_y() <= top_y + TOLERANCE && body.get_top_y() >= bottom_y - TOLERANCE {
                let sweep = Sweep { radius: sweep.radius + avoided.clearance, ..*sweep };
                shape.for_each_overlap_interval(&sweep, |_, _| has_overlap = true);
            }
        });
        has_overlap
    }
}
