//! Follows a route, one frame's distance at a time.

use crate::geometry::TOLERANCE;
use crate::world::route::measure_length;
use crate::world::state::{Route, RouteFollower};
use glam::{DVec2, DVec3, Vec3Swizzles};

/// How a walker moves in this frame.
pub enum SteeringCommand {
    /// Towards this position, and no farther.
    Approach(DVec3),
    /// By these displacements.
    Follow(Vec<DVec2>),
    /// Takes off, and moves by this displacement.
    Jump(DVec2),
    Wait,
    GiveUp,
}

impl RouteFollower {
    pub fn is_finished(&self) -> bool {
        self.next_index == self.route.waypoints.len()
    }

    /// A last step into a solid does not count as a segment.
    pub fn is_on_last_segment(&self) -> bool {
        self.next_index + 1 + usize::from(self.route.ends_in_solid) >= self.route.waypoints.len()
    }

    /// A follower of `route`, which was planned around the same obstacles.
    pub fn with_route(&self, route: Route) -> Self {
        let (stationary_movers, avoided) = (self.stationary_movers.clone(), self.avoided.clone());
        Self { route, stationary_movers, avoided, jump_delay: None, next_index: 0, index_after_move: 0, ..*self }
    }

    /// The segments that are left for a walker at `position`, each with the index of its end.
    pub fn iter_remaining_segments(&self, position: DVec3) -> impl Iterator<Item = (usize, DVec3, DVec3)> + Clone {
        let waypoints = &self.route.waypoints;
        (self.next_index..waypoints.len()).map(move |index| {
            (index, if index == self.next_index { position } else { waypoints[index - 1] }, waypoints[index])
        })
    }

    pub fn measure_remaining(&self, position: DVec3) -> f64 {
        let waypoints = &self.route.waypoints[self.next_index..];
        waypoints.first().map_or(0.0, |next| next.xz().distance(position.xz()))
            + measure_length(waypoints)
            + self.route.gap.map_or(0.0, |gap| gap.distance)
    }

    /// The waypoint that it has just reached, if it is still over or under it.
    fn find_reached_waypoint(&self, position: DVec3) -> Option<DVec3> {
        Some(self.route.waypoints[self.next_index.checked_sub(1)?])
            .filter(|last| last.xz().distance(position.xz()) <= TOLERANCE)
    }

    pub fn is_at_wrong_height(&self, position: DVec3) -> bool {
        self.find_reached_waypoint(position).is_some_and(|waypoint| (waypoint.y - position.y).abs() > TOLERANCE)
    }

    /// The horizontal move of one frame of a jump.
    pub fn plan_jump_move(&mut self, position: DVec3, distance_per_frame: f64) -> DVec2 {
        self.index_after_move = self.next_index;
        if let Some(delay @ 1..) = &mut self.jump_delay {
            *delay -= 1;
            return DVec2::ZERO;
        }
        (self.route.waypoints[self.next_index] - position).xz().clamp_length_max(distance_per_frame)
    }

    /// Covers `distance_per_frame`, around as many corners as that reaches; but it ends the move at a waypoint on another floor.
    pub fn plan_move(
        &mut self,
        position: DVec3,
        distance_per_frame: f64,
        is_airborne: bool,
        is_flying: bool,
    ) -> SteeringCommand {
        let (mut from, mut remaining, mut segments) = (position.xz(), distance_per_frame, Vec::new());
        // A jump starts exactly where it was tested.
        if self.route.is_jump(self.next_index) && self.find_reached_waypoint(position).is_none() {
            self.next_index -= 1;
        }
        self.index_after_move = self.next_index;
        if is_airborne && self.find_reached_waypoint(position).is_some_and(|waypoint| waypoint.y < position.y) {
            return SteeringCommand::Wait;
        }
        while let Some(&waypoint) = self.route.waypoints.get(self.index_after_move) {
            if let Some(jump_index) = self.route.jumps.iter().position(|jump| jump.end_index == self.index_after_move) {
                if !segments.is_empty() || is_airborne {
                    break;
                }
                self.next_index = self.index_after_move;
                self.jump_delay = Some(self.route.jumps.remove(jump_index).delay_frame_count);
                return SteeringCommand::Jump(self.plan_jump_move(position, distance_per_frame));
            }
            let (offset, length) = (waypoint.xz() - from, waypoint.xz().distance(from));
            let is_vertical = is_flying && length <= TOLERANCE && (waypoint.y - position.y).abs() > TOLERANCE;
            if length > remaining + TOLERANCE || is_vertical {
                if segments.is_empty() {
                    self.next_index = self.index_after_move;
                    return SteeringCommand::Approach(if is_vertical { waypoint } else { waypoint.with_y(position.y) });
                }
                segments.extend((!is_vertical && remaining > TOLERANCE).then(|| offset * (remaining / length)));
                break;
            }
            segments.extend((length > TOLERANCE / 10.0).then_some(offset));
            (from, remaining, self.index_after_move) = (waypoint.xz(), remaining - length, self.index_after_move + 1);
            // A floor that is under it already lifts it only once it moves.
            let is_lifted_by_move = segments.is_empty() && waypoint.y > position.y;
            if (waypoint.y - position.y).abs() > TOLERANCE && !is_flying && !is_lifted_by_move {
                break;
            }
        }
        if segments.is_empty() { SteeringCommand::Wait } else { SteeringCommand::Follow(segments) }
    }

    /// After a move that ended at `position`, which is `error` from where it was meant to.
    pub fn record_move(&mut self, position: DVec2, error: f64, radius: f64) {
        let is_exact_end = self.index_after_move == self.route.waypoints.len() && !self.route.ends_in_solid;
        if error <= if is_exact_end { TOLERANCE } else { radius / 16.0 } {
            self.next_index = self.index_after_move;
        }
        // It need not go back to a waypoint that it was deflected past.
        while error > TOLERANCE
            && self.jump_delay.is_none()
            && self.next_index + 1 < self.route.waypoints.len()
            && !self.route.is_jump(self.next_index)
            && self.route.waypoints[self.next_index].xz().distance(position) <= radius / 4.0
        {
            self.next_index += 1;
        }
    }
}
