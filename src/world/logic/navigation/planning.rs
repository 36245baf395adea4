//! Requests routes around the movers and the avoided bodies of this frame.

use super::obstruction::{Obstruction, find_obstruction};
use crate::geometry::Sweep;
use crate::map::BodyId;
use crate::parser::syntax::{NavigateCommand, Operation};
use crate::world::broad_phase::SpaceView;
use crate::world::logic::context::LogicContext;
use crate::world::logic::links::iter_avoided_links;
use crate::world::route::{NavigationProfile, VisibilityGraphCache, find_route};
use crate::world::state::{
    AvoidedBody, Bindings, Goal, Obstacle, PlacedBodies, Route, RouteFollower, RouteGap, WorldState,
};
use glam::{DVec3, Vec3Swizzles};
use std::sync::Arc;

/// An avoided body that moves is ignored until it is on this many seconds of the route.
const AVOIDANCE_HORIZON_SECONDS: f64 = 3.0;

/// Of the movers on a route, this many are tested for being the one that closes every route.
const MAX_SUSPECT_COUNT: usize = 16;

/// The body at a `walk`'s destination, if the walker can touch it.
pub fn find_body_to_touch(view: SpaceView, id: BodyId, body: Option<BodyId>) -> Option<BodyId> {
    body.filter(|&body| view.is_collidable(id, body))
}

pub fn create_goal(
    view: SpaceView,
    id: BodyId,
    command: &NavigateCommand,
    destination: (DVec3, Option<BodyId>),
) -> Goal {
    Goal {
        position: destination.0,
        within: command.arrival_distance,
        body: find_body_to_touch(view, id, destination.1),
    }
}

pub fn get_distance_per_frame(state: &WorldState, id: BodyId) -> f64 {
    let speed = find_navigate_command(state, id).and_then(|command| command.speed);
    speed.unwrap_or_else(|| state.bodies.get_attributes(id).speed) / f64::from(state.bodies.fps)
}

pub fn create_profile(
    state: &WorldState,
    id: BodyId,
    movers: &PlacedBodies,
    avoided: &Arc<[AvoidedBody]>,
) -> NavigationProfile {
    NavigationProfile::new(&state.bodies, id).with_speed(get_distance_per_frame(state, id)).with_obstacles(
        &state.bodies,
        movers.clone(),
        avoided.clone(),
    )
}

/// `ids` are sorted.
pub fn locate_movers(view: SpaceView, id: BodyId, ids: impl Iterator<Item = BodyId>) -> PlacedBodies {
    ids.filter(|&other| other != id && view.space.filters_accept(id, other))
        .map(|other| (other, view.bodies.get_position(other)))
        .collect()
}

/// The `goto` or `walk` that a body's script is on.
pub fn find_navigate_command<'m>(state: &WorldState<'m>, id: BodyId) -> Option<&'m NavigateCommand> {
    let step = state.bodies.map.steps.get(state.tasks.get_script(id)?.step_index as usize)?;
    if let Operation::Navigate(command) = &step.operation { Some(command) } else { None }
}

/// What moves is given as much clearance as it can cover before the next review.
pub fn list_avoided(context: &LogicContext, id: BodyId, command: &NavigateCommand, goal: Goal) -> Arc<[AvoidedBody]> {
    let (bodies, resolver) = (&context.state.bodies, context.get_resolver(Bindings::for_script(id)));
    let mut ids: Vec<_> =
        command.avoided_selectors.iter().flat_map(|&selector| resolver.select_present(selector)).collect();
    ids.extend(iter_avoided_links(context, id));
    ids.retain(|&other| Some(other) != goal.body && other != id && !bodies.hierarchy.is_following(other, id));
    ids.sort_unstable();
    ids.dedup();
    let frame_count = f64::from(context.state.get_review_interval() + 1);
    let get_speed = |id| bodies.get_motion(bodies.hierarchy.get_root(id)).xz().length();
    ids.into_iter()
        .map(|id| AvoidedBody { id, position: bodies.get_position(id), clearance: get_speed(id) * frame_count })
        .collect()
}

impl AvoidedBody {
    fn is_moving(&self) -> bool {
        self.clearance > 0.0
    }
}

impl RouteFollower {
    /// Whether the route must be planned again for the bodies that are `avoided` now.
    pub fn conflicts_with_avoided(
        &self,
        context: &LogicContext,
        id: BodyId,
        avoided: &[AvoidedBody],
        distance_per_frame: f64,
    ) -> bool {
        if self.avoided.iter().any(AvoidedBody::is_moving) {
            return *self.avoided != *avoided;
        }
        let horizon = AVOIDANCE_HORIZON_SECONDS * distance_per_frame * f64::from(context.state.bodies.fps);
        !self.avoided.iter().eq(avoided.iter().filter(|body| !body.is_moving()))
            || self.crosses_moving_body(context, id, avoided, horizon)
    }

    fn crosses_moving_body(
        &self,
        context: &LogicContext,
        id: BodyId,
        avoided: &[AvoidedBody],
        mut horizon: f64,
    ) -> bool {
        let bodies = &context.state.bodies;
        for (_, start, end) in self.iter_remaining_segments(bodies.get_position(id)) {
            let (displacement, mut has_overlap) = ((end - start).xz().clamp_length_max(horizon), false);
            for body in avoided.iter().filter(|body| body.is_moving()) {
                let sweep =
                    Sweep { origin: start.xz(), displacement, radius: bodies.get(id).size.radius + body.clearance };
                bodies.get_footprint(body.id).for_each_overlap_interval(&sweep, |_, _| has_overlap = true);
            }
            horizon -= start.xz().distance(end.xz());
            if has_overlap || horizon <= 0.0 {
                return has_overlap;
            }
        }
        false
    }
}

/// Plans the routes of one frame. A graph has only the obstacles that seldom change, so that walkers share it for long.
pub struct RoutePlanner<'a> {
    pub graphs: &'a mut VisibilityGraphCache,
    /// The stationary movers and the permanent ones among them, as of the frame's first route.
    movers: Option<[Vec<BodyId>; 2]>,
}

impl<'a> RoutePlanner<'a> {
    pub fn new(graphs: &'a mut VisibilityGraphCache) -> Self {
        Self { graphs, movers: None }
    }

    /// The movers that the graph of walker `id` has. Unless `is_permanent_only`, those include the stationary ones that
    /// may be floors.
    pub fn list_obstacles(&mut self, context: &LogicContext, id: BodyId, is_permanent_only: bool) -> PlacedBodies {
        let (state, bottom_y) = (&*context.state, context.state.bodies.get(id).get_bottom_y());
        let [stationary, permanent] = self
            .movers
            .get_or_insert_with(|| [false, true].map(|is_permanent| list_stationary_movers(state, is_permanent)));
        let may_be_floor = |other: BodyId| {
            let (body, attributes) = (state.bodies.get(other), state.bodies.get_attributes(id));
            let step_height = attributes.step_height.unwrap_or(state.bodies.get(id).size.get_height() / 4.0);
            body.has_outline() || body.get_top_y() <= bottom_y + step_height
        };
        let is_obstacle =
            |&other: &BodyId| !is_permanent_only && may_be_floor(other) || permanent.binary_search(&other).is_ok();
        locate_movers(context.get_view(), id, stationary.iter().copied().filter(is_obstacle))
    }

    /// `previous` is the route that this one replaces.
    pub fn plan_route(
        &mut self,
        context: &LogicContext,
        id: BodyId,
        goal: Goal,
        previous: Option<&RouteFollower>,
    ) -> RouteFollower {
        let command = find_navigate_command(context.state, id);
        let avoided = command.map(|command| list_avoided(context, id, command, goal)).unwrap_or_default();
        let stationary_avoided = avoided.iter().copied().filter(|body| !body.is_moving()).collect();
        let follower = self.plan_among_movers(context, id, goal, stationary_avoided);
        // A walker on a detour keeps to it, or it would turn back whenever the body is beyond the horizon.
        let horizon = match previous.is_some_and(|previous| previous.avoided.iter().any(AvoidedBody::is_moving)) {
            true => f64::MAX,
            false => {
                AVOIDANCE_HORIZON_SECONDS
                    * get_distance_per_frame(context.state, id)
                    * f64::from(context.state.bodies.fps)
            }
        };
        if follower.avoided.len() < avoided.len() && follower.crosses_moving_body(context, id, &avoided, horizon) {
            return self.plan_among_movers(context, id, goal, avoided);
        }
        follower
    }

    pub fn plan_around(
        &mut self,
        context: &LogicContext,
        id: BodyId,
        goal: Goal,
        stationary_movers: PlacedBodies,
        avoided: Arc<[AvoidedBody]>,
    ) -> RouteFollower {
        let profile = create_profile(context.state, id, &stationary_movers, &avoided);
        RouteFollower {
            route: find_route(context.get_view(), self.graphs, id, goal, profile),
            goal,
            layout_version: context.state.bodies.layout_version,
            stationary_movers,
            avoided,
            jump_delay: None,
            next_index: 0,
            index_after_move: 0,
        }
    }

    /// If only movers close the way, the route goes through those that may yet move, or else up to one that will not.
    fn plan_among_movers(
        &mut self,
        context: &LogicContext,
        id: BodyId,
        goal: Goal,
        avoided: Arc<[AvoidedBody]>,
    ) -> RouteFollower {
        let movers = self.list_obstacles(context, id, false);
        let follower = self.plan_around(context, id, goal, movers, avoided.clone());
        if follower.route.gap.is_none_or(|gap| gap.obstacle == Some(Obstacle::PlanningLimit))
            || follower.stationary_movers.is_empty()
        {
            return follower;
        }
        let (view, permanent) = (context.get_view(), self.list_obstacles(context, id, true));
        let (mut suspects, mut open_route) = (Vec::new(), None::<(Route, Obstruction)>);
        for _ in 0..=MAX_SUSPECT_COUNT {
            let candidate =
                self.plan_around(context, id, goal, locate_movers(view, id, suspects.iter().copied()), avoided.clone());
            if candidate.route.gap.is_some() {
                let Some((route, obstruction)) = open_route else { break };
                return follower.with_route(truncate_route(route, obstruction, goal, view.bodies.get(id).size.radius));
            }
            let is_suspect = |other| {
                Some(other) != goal.body
                    && !suspects.contains(&other)
                    && permanent.binary_search_by_key(&other, |placed| placed.0).is_ok()
            };
            let Some(obstruction) = find_obstruction(view, id, &candidate, f64::MAX, is_suspect) else {
                return candidate;
            };
            suspects.insert(suspects.partition_point(|&other| other < obstruction.body), obstruction.body);
            open_route = Some((candidate.route, obstruction));
        }
        follower
    }
}

/// The part of `route` before `obstruction`, and a step into that so that the walker touches it.
fn truncate_route(mut route: Route, obstruction: Obstruction, goal: Goal, radius: f64) -> Route {
    let Obstruction { body, end_index, position, normal, .. } = obstruction;
    route.waypoints.truncate(end_index);
    route.jumps.retain(|jump| jump.end_index < end_index);
    route.waypoints.extend([position, position - DVec3::new(normal.x, 0.0, normal.y) * (radius / 256.0)]);
    let gap = RouteGap { distance: position.xz().distance(goal.position.xz()), obstacle: Some(Obstacle::Solid(body)) };
    Route { ends_in_solid: true, gap: Some(gap), ..route }
}

/// Whether a mover stands still, and is on no `goto` or `walk`.
pub fn is_stationary(state: &WorldState, id: BodyId) -> bool {
    let is_at_rest = |id| {
        !state.bodies.get(id).is_mover()
            || !state.bodies.tries_to_move(id) && find_navigate_command(state, id).is_none()
    };
    is_at_rest(id) && is_at_rest(state.bodies.hierarchy.get_root(id))
}

/// Whether a mover stands still, and has no script or recording left that could move it.
pub fn is_permanent_obstacle(state: &WorldState, id: BodyId) -> bool {
    let root = state.bodies.hierarchy.get_root(id);
    let is_replayed = state.bodies.find_mover(root).is_some_and(|mover| mover.replay.is_some())
        && state.bodies.frame < state.get_last_replayed_frame();
    is_stationary(state, id) && !is_replayed && [id, root].iter().all(|&id| state.tasks.get_script(id).is_none())
}

/// The solid movers that stand still or, if `is_permanent`, that will not move again.
pub fn list_stationary_movers(state: &WorldState, is_permanent: bool) -> Vec<BodyId> {
    let bodies = &state.bodies;
    bodies
        .iter_ids()
        .filter(|&id| bodies.get(id).is_mover() && bodies.get(id).is_solid && bodies.get(id).is_present())
        .filter(|&id| if is_permanent { is_permanent_obstacle(state, id) } else { is_stationary(state, id) })
        .collect()
}
