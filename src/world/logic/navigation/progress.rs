//! Measures whether a walker is blocked, and whether its walk has timed out.

use crate::map::BodyId;
use crate::world::state::{ProgressTimer, WalkState, WorldState};
use glam::DVec3;

/// A walker that gains less than this fraction of its attempted distance is blocked.
const MIN_GAIN_FRACTION: f64 = 0.3;

const TIMEOUT_SECONDS: f64 = 10.0;

/// A walker that nothing holds up has, beyond the timeout, this many times the duration of its longest route.
const ROUTE_DURATION_FACTOR: f64 = 4.0;

impl WalkState {
    /// Ends the period since the last review. `destination` is where its PLACE is now.
    pub(super) fn review_progress(&mut self, state: &WorldState, id: BodyId, destination: DVec3) {
        let (position, radius) = (state.bodies.get_position(id), state.bodies.get(id).size.radius);
        let is_blocked = self.gained_distance < MIN_GAIN_FRACTION * self.attempted_distance;
        let was_held = self.iter_awaited().next().is_some();
        self.blocked_review_count = if is_blocked { self.blocked_review_count + 1 } else { 0 };
        (self.attempted_distance, self.gained_distance, self.has_replanned) = (0.0, 0.0, false);
        self.blockers.clear();
        self.timer.idle_review_count += 1;
        self.timer.held_review_count += u32::from(was_held);
        self.group_delay_review_count -= u32::from(self.group_delay_review_count > 0 && !self.is_in_group());
        let Some(follower) = self.follower.as_ref().filter(|_| self.yielding.is_none() || self.is_in_group()) else {
            return;
        };
        let height = follower.route.waypoints.last().map_or(0.0, |end| (end.y - position.y).abs());
        let remaining = follower.measure_remaining(position) + height;
        let is_chasing = !is_blocked && follower.goal.position != destination;
        if is_chasing || self.min_remaining_distance.is_none_or(|min| remaining < min - radius) {
            (self.min_remaining_distance, self.replan_count) = (Some(remaining), 0);
        }
        if is_chasing || self.timer.min_distance.is_none_or(|min| remaining < min - radius / 16.0) {
            self.timer = ProgressTimer { min_distance: Some(remaining), ..ProgressTimer::default() };
        }
        self.timer.max_distance = self.timer.max_distance.max(remaining);
    }
}

impl ProgressTimer {
    /// `is_held` if movers hold the walker up now. The longer timeout ends the walks that teleports or doors keep from
    /// their goal.
    pub(super) fn is_expired(&self, state: &WorldState, is_held: bool, distance_per_frame: f64) -> bool {
        let timeout = TIMEOUT_SECONDS * f64::from(state.bodies.fps);
        let [idle, held] = [self.idle_review_count, self.held_review_count]
            .map(|count| f64::from(count) * f64::from(state.get_review_interval()));
        let route_duration = if distance_per_frame > 0.0 { self.max_distance / distance_per_frame } else { 0.0 };
        is_held && idle.min(held) >= timeout
            || idle > timeout + ROUTE_DURATION_FACTOR * route_duration + f64::from(state.bodies.fps)
    }
}
