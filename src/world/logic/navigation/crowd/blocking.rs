//! What a blocked walker does about the movers ahead of it.

use super::walkers::{Crowd, MIN_REROUTE_REVIEW_COUNT};
use crate::map::BodyId;
use crate::world::logic::navigation::detour::find_detour;
use crate::world::logic::navigation::planning::{is_permanent_obstacle, locate_movers};
use glam::Vec3Swizzles;

/// A blocked walker that has had no progress for this many reviews forms a group.
const DEADLOCK_REVIEW_COUNT: u32 = 8;

impl Crowd<'_, '_, '_, '_> {
    pub(super) fn unblock(&mut self, id: BodyId) {
        let (blockers, is_heading_clear) = (self.list_blockers(id), self.is_heading_clear(id));
        let walk = self.get_walk_mut(id);
        walk.blockers.clone_from(&blockers);
        // It has been deflected from its route. If movers block it too, it deals with those on every other review.
        if blockers.is_empty() || !is_heading_clear && walk.blocked_review_count % 2 == 1 {
            walk.replan_count += u32::from(blockers.is_empty() && walk.yielding.is_none());
            (walk.yielding, walk.needs_replan) = (None, true);
            return;
        }
        let is_deadlocked = self.get_walk(id).timer.idle_review_count >= DEADLOCK_REVIEW_COUNT;
        let mut walkers = blockers.iter().copied().filter(|&other| self.find_walk(other).is_some()).peekable();
        if walkers.peek().is_some()
            && (is_deadlocked || walkers.chain([id]).any(|id| self.has_narrow_goal(id)))
            && self.form_group(id)
        {
            return;
        }
        self.pending.push(id);
        while let Some(id) = self.pending.pop() {
            self.clear_path(id);
        }
    }

    fn clear_path(&mut self, id: BodyId) {
        let blockers = self.list_blockers(id);
        self.get_walk_mut(id).blockers.clone_from(&blockers);
        for other in blockers {
            if self.get_walk(id).is_in_group() {
                return;
            }
            let is_blocked = self.get_walk(id).blocked_review_count > 0;
            if self.can_displace(id, other) {
                if self.is_clearing_path(other, id) || self.request_yield(other, id, Vec::new()) {
                    continue;
                }
                return self.backtrack(id, other);
            } else if is_blocked && self.get_walk(id).yielding.is_some() {
                return self.backtrack(id, other);
            } else if is_blocked {
                return self.bypass_mover(id, other);
            }
        }
    }

    fn can_displace(&self, id: BodyId, other: BodyId) -> bool {
        self.find_walk(other).is_some_and(|walk| !walk.is_jumping() && !walk.is_in_group())
            && self.get_priority(id) <= self.get_priority(other)
            && self.iter_requesters(id).all(|requester| requester != other)
    }

    /// Whether `other` is already leaving the path of `id`.
    fn is_clearing_path(&self, other: BodyId, id: BodyId) -> bool {
        let Some((_, direction)) = self.find_heading(other) else { return false };
        let is_receding = direction.dot((self.get_position(other) - self.get_position(id)).xz()) > 0.0;
        let get_speed = |id| self.context.state.bodies.get_attributes(id).speed;
        self.iter_requesters(other).any(|requester| requester == id)
            || is_receding && self.get_walk(other).blocked_review_count == 0 && get_speed(other) >= get_speed(id)
    }

    pub(super) fn take_detour(&mut self, id: BodyId) -> bool {
        let Some(follower) = &self.get_walk(id).follower else { return false };
        let Some(route) = find_detour(self.context, id, follower, 0.0, true) else { return false };
        self.get_walk_mut(id).follower = Some(follower.with_route(route));
        true
    }

    /// Goes around a mover that will not yield, if there is a way. The attempts back off exponentially.
    fn bypass_mover(&mut self, id: BodyId, other: BodyId) {
        let (context, review_count) = (self.context, self.get_walk(id).blocked_review_count);
        let (is_walker, is_overdue) = (self.find_walk(other).is_some(), review_count >= MIN_REROUTE_REVIEW_COUNT);
        if is_permanent_obstacle(context.state, other) {
            let walk = self.get_walk_mut(id);
            (walk.needs_replan, walk.replan_count) = (true, walk.replan_count + 1);
            return;
        }
        if !review_count.is_power_of_two() || is_walker && !is_overdue {
            return;
        }
        if !self.take_detour(id) && !is_walker && is_overdue {
            self.reroute_around_blockers(id);
        }
    }

    /// Takes any route that avoids the movers ahead, however long.
    fn reroute_around_blockers(&mut self, id: BodyId) {
        let context = self.context;
        let Some(follower) = &self.get_walk(id).follower else { return };
        let mut ids: Vec<_> =
            follower.stationary_movers.iter().map(|placed| placed.0).chain(self.list_blockers(id)).collect();
        ids.sort_unstable();
        ids.dedup();
        let (movers, goal, avoided) =
            (locate_movers(context.get_view(), id, ids.into_iter()), follower.goal, follower.avoided.clone());
        let follower = self.planner.plan_around(context, id, goal, movers, avoided);
        if follower.route.gap.is_none() {
            self.get_walk_mut(id).follower = Some(follower);
        }
    }
}
