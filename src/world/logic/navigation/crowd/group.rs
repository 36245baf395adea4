//! Forms a group of walkers that follows a joint plan, and releases the steps of that plan in order.

use super::walkers::Crowd;

use crate::map::BodyId;
use crate::world::logic::navigation::planning::{
    create_profile, find_navigate_command, get_distance_per_frame, list_avoided, list_stationary_movers, locate_movers,
};
use crate::world::query::cast_shape;
use crate::world::route::{GroupMember, plan_group};
use crate::world::state::{GroupSchedule, Obstacle, Route, RouteFollower, WalkState, YieldState};
use glam::{DVec3, Vec3Swizzles};
use std::sync::Arc;

/// A group has the walkers within this many radii of the first, and its plan covers this many radii of each route.
const GROUP_RANGE: f64 = 96.0;
const MAX_MEMBER_COUNT: usize = 64;

/// A walker that has been in one plan starts no other for this many reviews.
const REPLAN_DELAY_REVIEW_COUNT: u32 = 4;

/// A group disbands when a member has been blocked for this many reviews.
const MAX_BLOCKED_REVIEW_COUNT: u32 = 2;

/// It also disbands when a member is this many radii from the end of its step.
const MAX_DEVIATION: f64 = 2.0;

/// The position at `distance` along the rest of the route, or where that first jumps or ends; and whether it is the goal.
fn find_horizon(follower: &RouteFollower, position: DVec3, mut distance: f64) -> (DVec3, bool) {
    let (mut horizon, end_index) =
        (position, follower.route.waypoints.len() - usize::from(follower.route.ends_in_solid));
    for (index, start, end) in follower.iter_remaining_segments(position) {
        let length = start.xz().distance(end.xz());
        if index == end_index || follower.route.is_jump(index) || distance < 0.0 {
            return (horizon, false);
        }
        // The heights along a segment that is not level are not known.
        if length > distance && start.y == end.y {
            return (start.lerp(end, distance / length), false);
        }
        (horizon, distance) = (end, distance - length);
    }
    (horizon, true)
}

impl Crowd<'_, '_, '_, '_> {
    /// Whether the goal of `id` leaves no room to pass it on either side, as in a corridor.
    pub(super) fn has_narrow_goal(&self, id: BodyId) -> bool {
        let (view, Some(follower)) =
            (self.context.get_view(), self.find_walk(id).and_then(|walk| walk.follower.as_ref()))
        else {
            return false;
        };
        let [.., previous, end] = follower.route.waypoints[..] else { return false };
        let side = (end - previous).xz().normalize_or_zero().perp() * 2.0 * view.bodies.get(id).size.radius;
        let is_scenery = |obstacle| !matches!(obstacle, Obstacle::Solid(body) if view.bodies.get(body).is_mover());
        follower.goal.body.is_none()
            && [side, -side]
                .into_iter()
                .all(|side| cast_shape(view, id, end, side).is_some_and(|hit| is_scenery(hit.obstacle)))
    }

    fn has_fixed_goal(&self, id: BodyId) -> bool {
        self.walkers[&id].destination.1.is_none_or(|body| !self.context.state.bodies.get(body).is_mover())
    }

    /// Plans `id` and the walkers around it together. False if they keep to their own routes.
    pub(super) fn form_group(&mut self, id: BodyId) -> bool {
        let (walk, is_in_group) =
            (self.get_walk(id), |other| self.find_walk(other).is_some_and(WalkState::is_in_group));
        if walk.group_delay_review_count > 0
            || !self.has_fixed_goal(id)
            || self.list_blockers(id).into_iter().chain([id]).any(is_in_group)
        {
            return false;
        }
        let members = self.list_members(id);
        if members.is_empty() {
            return false;
        }
        let schedules = plan_group(self.context.get_view(), self.planner.graphs, &members);
        let moving_members = members.iter().zip(&schedules).filter(|(_, steps)| !steps.is_empty());
        let ids: Arc<[_]> = moving_members.map(|(member, _)| member.id).collect();
        // An earlier group may still refer to one that has left it.
        let other_schedules =
            self.walkers.values_mut().filter_map(|steering| steering.walk.as_mut()?.get_schedule_mut());
        for schedule in other_schedules {
            schedule.members = schedule.members.iter().copied().filter(|member| !ids.contains(member)).collect();
        }
        for (member, mut steps) in members.iter().zip(schedules) {
            let requester = ids.iter().copied().find(|&other| other != member.id).unwrap_or(id);
            let walk = self.get_walk_mut(member.id);
            walk.group_delay_review_count = REPLAN_DELAY_REVIEW_COUNT;
            if let Some(follower) = walk.follower.as_ref().filter(|_| !steps.is_empty()) {
                steps.reverse();
                let schedule = Some(GroupSchedule { members: ids.clone(), pending_steps: steps });
                let follower = follower.with_route(Route::from_waypoints(Vec::new()));
                walk.yielding = Some(Box::new(YieldState {
                    requester,
                    root: requester,
                    follower,
                    fixed_movers: Vec::new(),
                    schedule,
                }));
                walk.blocked_review_count = 0;
            }
        }
        ids.iter().for_each(|&member| self.release_steps(member));
        ids.contains(&id)
    }

    /// The nearest first.
    fn list_members(&mut self, id: BodyId) -> Vec<GroupMember> {
        let (context, center) = (self.context, self.get_position(id));
        let (view, range) = (context.get_view(), GROUP_RANGE * context.state.bodies.get(id).size.radius);
        let is_member = |&other: &BodyId| {
            self.get_position(other).distance(center) <= range
                && (other == id || view.is_collidable(id, other))
                && self.find_walk(other).is_some_and(|walk| !walk.is_jumping() && !walk.is_in_group())
                && view.bodies.get_mover(other).replay.is_none()
                && get_distance_per_frame(context.state, other) > 0.0
        };
        let mut ids: Vec<_> = self.walkers.keys().copied().filter(is_member).collect();
        ids.sort_by_cached_key(|&other| self.get_position(other).distance(center).to_bits());
        ids.truncate(MAX_MEMBER_COUNT);
        let (movers, mut members) = (list_stationary_movers(context.state, false), Vec::<GroupMember>::new());
        for id in ids {
            let Some(&RouteFollower { goal, ref avoided, .. }) = self.get_walk(id).follower.as_ref() else { continue };
            let (movers, avoided) = (locate_movers(view, id, movers.iter().copied()), avoided.clone());
            let profile = create_profile(context.state, id, &movers, &avoided);
            let follower = self.planner.plan_around(context, id, goal, movers, avoided);
            let (target, is_final) = find_horizon(&follower, self.get_position(id), range);
            let is_taken = members.iter().any(|other| {
                let combined_radius = view.bodies.get(id).size.radius + view.bodies.get(other.id).size.radius;
                other.is_final && other.target.is_some_and(|other| other.distance(target) < combined_radius)
            });
            let has_target = self.has_fixed_goal(id) && follower.route.gap.is_none() && !(is_taken && is_final);
            members.push(GroupMember {
                id,
                profile,
                target: has_target.then_some(target),
                is_final,
                has_narrow_goal: self.has_narrow_goal(id),
            });
        }
        members
    }

    /// Whether `id` has been blocked or displaced, or a body that it avoids has come into its way.
    fn is_plan_invalid(&self, id: BodyId) -> bool {
        let (context, walk, position) = (self.context, self.get_walk(id), self.get_position(id));
        let (Some(follower), Some(command)) = (walk.get_active_follower(), find_navigate_command(context.state, id))
        else {
            return true;
        };
        let max_distance = MAX_DEVIATION * context.state.bodies.get(id).size.radius;
        let waypoint = follower.route.waypoints.get(follower.next_index).or(follower.route.waypoints.last());
        walk.blocked_review_count >= MAX_BLOCKED_REVIEW_COUNT
            || waypoint.is_some_and(|waypoint| waypoint.xz().distance(position.xz()) > max_distance)
            || follower.conflicts_with_avoided(
                context,
                id,
                &list_avoided(context, id, command, follower.goal),
                get_distance_per_frame(context.state, id),
            )
    }

    /// Disbands the group of `id` if its plan no longer holds. Otherwise `id` leaves it after its last step, or goes on.
    pub(super) fn review_member(&mut self, id: BodyId) {
        let walk = self.get_walk(id);
        let Some(schedule) = walk.get_schedule() else { return };
        let is_paused =
            |member: &BodyId| self.walkers.contains_key(member) && !self.context.state.bodies.can_move(*member);

        if self.is_plan_invalid(id) || schedule.members.iter().any(is_paused) {
            for &member in schedule.members.clone().iter() {
                self.walkers
                    .get_mut(&member)
                    .and_then(|steering| steering.walk.as_mut())
                    .into_iter()
                    .for_each(|walk| walk.leave_group());
            }
        } else if walk.has_finished_schedule() {
            self.get_walk_mut(id).leave_group();
        } else {
            self.release_steps(id);
        }
    }

    /// Appends to the path of `id` the steps whose dependencies have been taken.
    fn release_steps(&mut self, id: BodyId) {
        let Some(schedule) = self.get_walk(id).get_schedule() else { return };
        let is_taken = |&(other, index): &(BodyId, usize)| {
            let yielding =
                self.find_walk(other).filter(|walk| walk.is_in_group()).and_then(|walk| walk.yielding.as_ref());
            !schedule.members.contains(&other) || yielding.is_none_or(|yielding| yielding.follower.next_index > index)
        };
        let count =
            schedule.pending_steps.iter().rev().take_while(|step| step.dependencies.iter().all(is_taken)).count();
        let Some(YieldState { follower, schedule: Some(schedule), .. }) = self.get_walk_mut(id).yielding.as_deref_mut()
        else {
            return;
        };
        let steps = schedule.pending_steps.drain(schedule.pending_steps.len() - count..).rev();
        follower.route.waypoints.extend(steps.map(|step| step.position));
    }
}

impl WalkState {
    fn leave_group(&mut self) {
        if self.is_in_group() {
            (self.yielding, self.needs_replan, self.blocked_review_count) = (None, true, 0);
        }
    }
}
