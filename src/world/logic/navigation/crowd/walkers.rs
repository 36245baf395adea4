//! The walkers of one review, and what can be read of them.

use crate::geometry::TOLERANCE;
use crate::map::BodyId;
use crate::world::logic::context::LogicContext;
use crate::world::logic::navigation::obstruction::list_blocking_movers;
use crate::world::logic::navigation::planning::{RoutePlanner, create_profile};
use crate::world::route::{Lane, can_walk_straight};
use crate::world::state::{SteeringState, WalkPriority, WalkState};
use glam::{DVec2, DVec3, Vec3Swizzles};
use std::collections::BTreeMap;

/// A refuge is clear of this many segments of a route.
const MAX_LANE_SEGMENT_COUNT: usize = 64;

/// A mover blocks a walker if it is within this many radii ahead.
const BLOCKER_DISTANCE: f64 = 0.5;

/// After this many blocked reviews, a walker looks for a way around a walker, or for another route around a mover.
pub const MIN_REROUTE_REVIEW_COUNT: u32 = 4;

pub type SteeringStates = BTreeMap<BodyId, SteeringState>;

pub struct Crowd<'a, 'c, 'm, 'g> {
    pub context: &'a LogicContext<'c, 'm>,
    pub planner: &'a mut RoutePlanner<'g>,
    pub walkers: &'a mut SteeringStates,
    /// The walkers whose path must be cleared in this review, the next one last.
    pub pending: Vec<BodyId>,
    pub search_budget: usize,
}

impl Crowd<'_, '_, '_, '_> {
    /// `None` unless `id` is following a route.
    pub(super) fn find_walk(&self, id: BodyId) -> Option<&WalkState> {
        self.walkers
            .get(&id)?
            .walk
            .as_deref()
            .filter(|walk| walk.follower.is_some() && self.context.state.bodies.can_move(id))
    }

    pub(super) fn get_walk(&self, id: BodyId) -> &WalkState {
        self.walkers[&id].walk.as_deref().expect("`id` is a walker")
    }

    pub(super) fn get_walk_mut(&mut self, id: BodyId) -> &mut WalkState {
        self.walkers.get_mut(&id).and_then(|steering| steering.walk.as_deref_mut()).expect("`id` is a walker")
    }

    pub(super) fn get_position(&self, id: BodyId) -> DVec3 {
        self.context.state.bodies.get_position(id)
    }

    /// The walkers that `id` yields to, directly or not, nearest first.
    pub(super) fn iter_requesters(&self, id: BodyId) -> impl Iterator<Item = BodyId> {
        let find_requester =
            |&id: &BodyId| Some(self.find_walk(id).filter(|walk| !walk.is_in_group())?.yielding.as_ref()?.requester);
        std::iter::successors(find_requester(&id), find_requester).take(self.walkers.len())
    }

    pub(super) fn get_root(&self, id: BodyId) -> BodyId {
        self.iter_requesters(id).last().unwrap_or(id)
    }

    pub(super) fn get_priority(&self, id: BodyId) -> WalkPriority {
        self.find_walk(self.get_root(id)).unwrap_or_else(|| self.get_walk(id)).priority
    }

    pub(super) fn create_lane(&self, id: BodyId) -> Lane {
        let position = self.get_position(id);
        let follower = self.find_walk(id).and_then(WalkState::get_active_follower);
        let remaining = follower.into_iter().flat_map(|follower| follower.iter_remaining_segments(position));
        let points = [position].into_iter().chain(remaining.take(MAX_LANE_SEGMENT_COUNT).map(|(_, _, end)| end));
        Lane::from_points(points, self.context.state.bodies.get(id).size.radius)
    }

    /// The next waypoint that is not over or under it, and the direction to that.
    pub(super) fn find_heading(&self, id: BodyId) -> Option<(DVec3, DVec2)> {
        let position = self.get_position(id);
        let mut segments = self.find_walk(id)?.get_active_follower()?.iter_remaining_segments(position);
        let (_, _, waypoint) = segments.find(|(_, _, end)| end.xz().distance(position.xz()) > TOLERANCE)?;
        Some((waypoint, (waypoint - position).xz().normalize()))
    }

    pub(super) fn is_heading_clear(&mut self, id: BodyId) -> bool {
        let (Some((waypoint, _)), Some(follower)) = (self.find_heading(id), &self.get_walk(id).follower) else {
            return false;
        };
        let profile = create_profile(self.context.state, id, &follower.stationary_movers, &follower.avoided);
        can_walk_straight(self.context.get_view(), self.planner.graphs, id, waypoint, profile)
    }

    /// The movers just ahead of `id`, each as the leader that decides its motion.
    pub(super) fn list_blockers(&self, id: BodyId) -> Vec<BodyId> {
        let (view, Some((_, direction))) = (self.context.get_view(), self.find_heading(id)) else { return Vec::new() };
        let displacement = direction * (BLOCKER_DISTANCE * view.bodies.get(id).size.radius);
        // A mover at its side blocks it if it has to slide along a wall.
        let mut blockers = [DVec2::X, DVec2::new(0.2, 1.0), DVec2::new(0.2, -1.0)]
            .into_iter()
            .map(|rotation| list_blocking_movers(view, id, self.get_position(id), rotation.rotate(displacement)));
        let is_blocked = self.get_walk(id).blocked_review_count > 0;
        let hits = blockers.find(|hits| !hits.is_empty() || !is_blocked).unwrap_or_default();
        hits.iter().map(|hit| view.bodies.hierarchy.get_root(hit.0)).collect()
    }
}
