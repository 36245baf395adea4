//! The order of one review.

use super::walkers::{Crowd, SteeringStates};
use crate::map::BodyId;
use crate::world::logic::context::LogicContext;
use crate::world::logic::navigation::planning::RoutePlanner;

/// The refuge searches of one review, for each blocked walker.
const MAX_SEARCH_COUNT: usize = 8;

/// Runs before the walkers steer, on the frames of a review.
pub fn review_walkers(context: &LogicContext, planner: &mut RoutePlanner, walkers: &mut SteeringStates) {
    let (state, mut held) = (&*context.state, Vec::new());
    for (&id, steering) in walkers.iter_mut() {
        if let Some(walk) = &mut steering.walk
            && state.bodies.can_move(id)
            && state.bodies.get_mover(id).replay.is_none()
        {
            let destination =
                steering.destination.1.map_or(steering.destination.0, |body| state.bodies.get_position(body));
            // A joint plan leads it off its route, and its progress is measured along that.
            if walk.is_in_group()
                && walk.attempted_distance > 0.0
                && let Some(follower) = walk.follower.take()
            {
                walk.follower =
                    Some(planner.plan_around(context, id, follower.goal, follower.stationary_movers, follower.avoided));
            }
            walk.review_progress(state, id, destination);
            held.extend(
                (walk.follower.is_some() && (walk.blocked_review_count > 0 || walk.yielding.is_some())).then_some(id),
            );
        }
    }
    let mut crowd = Crowd { context, planner, walkers, pending: Vec::new(), search_budget: 0 };
    for &id in &held {
        if crowd.get_walk(id).is_in_group() {
            crowd.review_member(id);
        } else if crowd.can_resume(id) {
            crowd.resume_route(id);
        }
    }
    held.sort_by_cached_key(|&id| (crowd.get_priority(id), crowd.iter_requesters(id).count()));
    crowd.search_budget = MAX_SEARCH_COUNT * held.len();
    for &id in &held {
        if crowd.get_walk(id).blocked_review_count > 0 && !crowd.get_walk(id).is_in_group() {
            crowd.unblock(id);
        }
    }
    held.iter().for_each(|&id| crowd.inherit_progress(id));
}

impl Crowd<'_, '_, '_, '_> {
    /// The progress of a walker that `id` waits for counts as its own.
    fn inherit_progress(&mut self, id: BodyId) {
        let awaited = self.get_walk(id).iter_awaited().chain([id, self.get_root(id)]);
        let idle_review_count = awaited.filter_map(|other| Some(self.find_walk(other)?.timer.idle_review_count)).min();
        self.get_walk_mut(id).timer.idle_review_count = idle_review_count.unwrap_or(0);
    }
}
