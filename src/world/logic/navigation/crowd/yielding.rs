//! Sends walkers to refuges, and back to their routes.

use super::walkers::{Crowd, MIN_REROUTE_REVIEW_COUNT};
use crate::geometry::TOLERANCE;
use crate::map::BodyId;
use crate::world::logic::navigation::planning::{create_profile, is_stationary};
use crate::world::route::{Lane, RefugeRequest, find_refuge};
use crate::world::state::{Route, RouteFollower, YieldState};
use glam::Vec3Swizzles;

/// What a path through a walker costs, in radii: one that is on its way, and one that waits in a refuge.
const WALKER_PENALTY: f64 = 3.0;
const REFUGE_PENALTY: f64 = 12.0;

/// A walker that has failed to pass this many movers has no refuge.
const MAX_FIXED_MOVER_COUNT: usize = 8;

impl Crowd<'_, '_, '_, '_> {
    /// Whether the walker that `id` yields to has passed, or needs the way no longer.
    pub(super) fn can_resume(&self, id: BodyId) -> bool {
        let walk = self.get_walk(id);
        let (Some(yielding), root) = (&walk.yielding, self.get_root(id)) else { return false };
        let Some(root_walk) = self.find_walk(root).filter(|_| root == yielding.root) else { return true };
        let (position, lane) = (self.get_position(id).xz(), self.create_lane(root));
        let (lane_distance, root_distance) =
            (lane.measure_distance(position), self.get_position(root).xz().distance(position));
        let has_passed = root_distance <= lane_distance + TOLERANCE;
        let is_root_held =
            root_walk.blocked_review_count > 2 * MIN_REROUTE_REVIEW_COUNT && yielding.follower.is_finished();
        let is_clearing =
            !yielding.follower.is_finished() && (yielding.requester != root || root_walk.blocked_review_count > 0);
        let is_requester_waiting = self
            .find_walk(yielding.requester)
            .and_then(|walk| walk.yielding.as_ref())
            .is_some_and(|yielding| !yielding.follower.is_finished());
        has_passed && !is_clearing && !is_requester_waiting
            || is_root_held && root_walk.blocked_review_count.is_power_of_two()
    }

    pub(super) fn resume_route(&mut self, id: BodyId) {
        let walk = self.get_walk_mut(id);
        (walk.yielding, walk.blocked_review_count) = (None, 0);
        if !self.is_heading_clear(id)
            && let Some(previous) = self.get_walk_mut(id).follower.take()
        {
            self.get_walk_mut(id).follower =
                Some(self.planner.plan_route(self.context, id, previous.goal, Some(&previous)));
        }
    }

    /// Sends `id` to a refuge from `requester`, by a path around `fixed_movers`. False if it has none.
    pub(super) fn request_yield(&mut self, id: BodyId, requester: BodyId, fixed_movers: Vec<BodyId>) -> bool {
        // With no budget left, the conflict waits for the next review.
        let Some(search_budget) = self.search_budget.checked_sub(1) else { return true };
        self.search_budget = search_budget;
        let root = self.get_root(requester);
        let lanes: Vec<_> =
            [root].into_iter().chain((requester != root).then_some(requester)).map(|id| self.create_lane(id)).collect();
        let obstacles: Vec<_> =
            self.iter_requesters(requester).chain([requester]).chain(fixed_movers.iter().copied()).collect();
        let Some(follower) = self.find_refuge_path(id, &lanes, &obstacles) else { return false };
        let walk = self.get_walk_mut(id);
        (walk.yielding, walk.blocked_review_count) =
            (Some(Box::new(YieldState { requester, root, follower, fixed_movers, schedule: None })), 0);
        self.pending.push(id);
        true
    }

    /// The path goes around `obstacles` and stationary movers, and may go through other walkers.
    fn find_refuge_path(&mut self, id: BodyId, lanes: &[Lane], obstacles: &[BodyId]) -> Option<RouteFollower> {
        let (context, follower) = (self.context, self.walkers[&id].walk.as_ref()?.follower.as_ref()?);
        let get_mover_penalty = |other| match self.walkers.get(&other).and_then(|steering| steering.walk.as_ref()) {
            _ if obstacles.contains(&other) || is_stationary(context.state, other) => f64::INFINITY,
            Some(walk) if walk.yielding.as_ref().is_some_and(|yielding| yielding.follower.is_finished()) => {
                REFUGE_PENALTY
            }
            _ => WALKER_PENALTY,
        };
        let profile = create_profile(context.state, id, &follower.stationary_movers, &follower.avoided);
        let request = RefugeRequest { lanes, get_mover_penalty: &get_mover_penalty };
        let waypoints = find_refuge(context.get_view(), self.planner.graphs, id, profile, &request)?;
        Some(follower.with_route(Route::from_waypoints(waypoints)))
    }

    /// `other` cannot leave the path of `id`. So `id` takes another refuge, or passes the failure on to its requester.
    pub(super) fn backtrack(&mut self, mut id: BodyId, mut other: BodyId) {
        while let Some(yielding) = &self.get_walk(id).yielding {
            if yielding.schedule.is_some() {
                return;
            }
            let (requester, fixed_movers) = (yielding.requester, [&yielding.fixed_movers[..], &[other]].concat());
            if self.find_walk(requester).is_none() {
                return self.resume_route(id);
            }
            if fixed_movers.len() <= MAX_FIXED_MOVER_COUNT && self.request_yield(id, requester, fixed_movers) {
                return;
            }
            self.resume_route(id);
            (id, other) = (requester, id);
        }
        if self.get_walk(other).is_in_group() {
            return;
        }
        // It has no refuge from this walker, so it no longer serves another.
        if self.get_walk(other).yielding.is_some() {
            self.resume_route(other);
        }
        if self.take_detour(id) || self.form_group(id) || self.get_walk(other).is_in_group() {
            return;
        }
        let priorities = [id, other].map(|id| self.get_walk(id).priority);
        self.get_walk_mut(other).priority = priorities[0].min(priorities[1]);
        self.get_walk_mut(id).priority = priorities[0].max(priorities[1]);
        self.request_yield(id, other, Vec::new());
    }
}
