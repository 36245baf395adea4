//! `walk`: decides when to plan a route, and when to give up.

use super::detour::{find_detour, find_stationary_obstruction};
use super::planning::{RoutePlanner, is_permanent_obstacle, list_avoided};
use super::route_following::SteeringCommand;
use crate::map::BodyId;
use crate::parser::Span;
use crate::parser::syntax::NavigateCommand;
use crate::world::logic::context::LogicContext;
use crate::world::logic::report::StuckWalk;
use crate::world::state::{Goal, Obstacle, RouteFollower, RouteGap, WalkState, WorldState};
use glam::Vec3Swizzles;

/// It is stuck after this many replans with no gain in between.
const MAX_REPLAN_COUNT: u32 = 16;

/// One walker's decisions for one frame.
pub struct Walker<'a> {
    pub id: BodyId,
    pub command: &'a NavigateCommand,
    pub span: Span,
    pub goal: Goal,
    pub distance_per_frame: f64,
    pub walk: &'a mut WalkState,
}

impl Walker<'_> {
    #[inline]
    pub fn steer(&mut self, context: &mut LogicContext, planner: &mut RoutePlanner) -> SteeringCommand {
        let (bodies, id) = (&context.state.bodies, self.id);
        let (position, is_airborne) = (bodies.get_position(id), bodies.get_mover(id).support.needs_vertical_move);
        let is_review = bodies.frame.0.is_multiple_of(context.state.get_review_interval().into());
        if is_review
            && self.walk.timer.is_expired(
                context.state,
                self.walk.iter_awaited().next().is_some(),
                self.distance_per_frame,
            )
        {
            self.report_stuck(context, None);
            return SteeringCommand::GiveUp;
        }
        match &mut self.walk.follower {
            Some(follower) if follower.jump_delay.is_some() => {
                return SteeringCommand::Follow(vec![follower.plan_jump_move(position, self.distance_per_frame)]);
            }
            Some(_) => {}
            None => self.walk.yielding = None,
        }
        if self.walk.yielding.is_none() && !self.update_route(context, planner, is_review, is_airborne) {
            return SteeringCommand::GiveUp;
        }
        let is_flying = context.state.bodies.get_attributes(id).is_flying;
        self.walk.get_active_follower_mut().map_or(SteeringCommand::Wait, |follower| {
            follower.plan_move(position, self.distance_per_frame, is_airborne, is_flying)
        })
    }

    /// False if it gives up.
    #[inline]
    fn update_route(
        &mut self,
        context: &mut LogicContext,
        planner: &mut RoutePlanner,
        is_review: bool,
        is_airborne: bool,
    ) -> bool {
        if is_airborne && self.walk.follower.is_some() {
            return true;
        }
        let bodies = &context.state.bodies;
        let is_stale = self.is_route_stale(context, is_review) | std::mem::take(&mut self.walk.needs_replan);
        let is_off_route = |follower: &RouteFollower| {
            follower.is_finished()
                || follower.is_at_wrong_height(bodies.get_position(self.id)) && bodies.obeys_gravity(self.id)
        };
        let is_lost = !is_stale && self.walk.follower.as_ref().is_some_and(is_off_route);
        let needs_route = is_stale || is_lost || self.walk.follower.is_none();
        if needs_route && !self.replan(context, planner, is_lost) {
            return false;
        }
        if (needs_route || is_review) && self.walk.blocked_review_count == 0 {
            self.bypass_stationary_mover(context, planner);
        }
        true
    }

    /// Goes around a mover that has stopped on the next part of the route.
    fn bypass_stationary_mover(&mut self, context: &LogicContext, planner: &mut RoutePlanner) {
        let Some(follower) = &mut self.walk.follower else { return };
        let Some(obstruction) = find_stationary_obstruction(context, self.id, follower, self.distance_per_frame) else {
            return;
        };
        if is_permanent_obstacle(context.state, obstruction.body) {
            *follower = planner.plan_route(context, self.id, self.goal, Some(follower));
        } else if let Some(route) = find_detour(context, self.id, follower, obstruction.distance, false) {
            *follower = follower.with_route(route);
        }
    }

    /// Whether the world has changed under the route. What changes all the time is tested only on a review.
    fn is_route_stale(&mut self, context: &LogicContext, is_review: bool) -> bool {
        let (bodies, walk, goal) = (&context.state.bodies, &mut *self.walk, self.goal);
        let has_mutations = !walk.has_replanned
            && std::mem::replace(&mut walk.mutation_count, bodies.mutation_count) != bodies.mutation_count;
        let Some(follower) = &walk.follower else { return false };
        let is_partial = follower.route.gap.is_some();
        let have_obstacles_changed = follower.layout_version != bodies.layout_version && !walk.has_replanned
            || (is_review || has_mutations)
                && !self.command.avoided_selectors.is_empty()
                && follower.conflicts_with_avoided(
                    context,
                    self.id,
                    &list_avoided(context, self.id, self.command, goal),
                    self.distance_per_frame,
                );
        walk.has_replanned |= have_obstacles_changed && !is_review;
        have_obstacles_changed
            || follower.goal.body != goal.body
            || follower.goal != goal && (is_review || !is_partial && follower.is_on_last_segment())
            || is_review
                && is_partial
                && follower.stationary_movers.iter().any(|&(id, position)| bodies.get_position(id) != position)
    }

    /// False if it gives up.
    fn replan(&mut self, context: &mut LogicContext, planner: &mut RoutePlanner, is_lost: bool) -> bool {
        let (id, goal, previous) = (self.id, self.goal, self.walk.follower.take());
        self.walk.replan_count += u32::from(is_lost && previous.as_ref().is_some_and(|previous| previous.goal == goal));
        let follower = planner.plan_route(context, id, goal, previous.as_ref());
        if follower.route.gap.is_some_and(|gap| gap.obstacle == Some(Obstacle::PlanningLimit)) {
            self.report_stuck(context, follower.route.gap);
            return false;
        }
        let bodies = &context.state.bodies;
        let finished = previous
            .filter(|previous| is_lost && previous.is_finished() && previous.layout_version == bodies.layout_version);
        let previous_gap = finished.and_then(|previous| previous.route.gap);
        let is_no_nearer = previous_gap
            .zip(follower.route.gap)
            .is_some_and(|(previous, new)| new.distance > previous.distance - bodies.get(id).size.radius / 16.0);
        if is_no_nearer || self.walk.replan_count > MAX_REPLAN_COUNT {
            self.report_stuck(context, previous_gap);
            return false;
        }
        self.walk.follower = Some(follower);
        true
    }

    fn report_stuck(&self, context: &mut LogicContext, gap: Option<RouteGap>) {
        let (WorldState { bodies, contacts, .. }, actor) = (&*context.state, self.id);
        let mut touched_solids =
            contacts.get_contacts(actor).iter().copied().filter(|&other| bodies.get(other).is_solid);
        let obstacle = self.walk.iter_awaited().next().or_else(|| touched_solids.next()).map(Obstacle::Solid);
        let pos = bodies.get_position(actor);
        let RouteGap { distance, obstacle } =
            gap.unwrap_or(RouteGap { distance: pos.xz().distance(self.goal.position.xz()), obstacle });
        context.report.stuck_walks.insert(
            actor,
            StuckWalk { actor, frame: bodies.frame, position: pos, gap: distance, obstacle, span: self.span },
        );
    }
}
