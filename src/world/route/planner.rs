//! The route of one agent from where it is, walking or flying.

use super::graph_cache::VisibilityGraphCache;
use super::navigation_profile::NavigationProfile;
use super::planar::PlanarSearch;
use super::search::AStarSearch;
use super::visibility_graph::VisibilityGraph;
use super::walkability::{AgentPosition, WalkabilityTester};
use crate::geometry::{Aabb, TOLERANCE};
use crate::map::BodyId;
use crate::world::broad_phase::SpaceView;
use crate::world::query::find_nearest_height;
use crate::world::state::{Goal, Route, RouteGap};
use glam::{DVec3, Vec3Swizzles};

/// On the ground plane.
pub fn measure_length(waypoints: &[DVec3]) -> f64 {
    waypoints.windows(2).map(|pair| pair[0].xz().distance(pair[1].xz())).sum()
}

/// The route from where the agent is.
pub fn find_route(
    view: SpaceView,
    graphs: &mut VisibilityGraphCache,
    id: BodyId,
    goal: Goal,
    profile: NavigationProfile,
) -> Route {
    find_route_from(view, graphs, id, view.bodies.get_position(id), goal, profile)
}

/// A level or walked route to the goal that bends only within `window`. Its cost does not depend on the search of the whole level.
pub fn find_local_route(
    view: SpaceView,
    id: BodyId,
    goal: Goal,
    profile: NavigationProfile,
    window: Aabb,
) -> Option<Route> {
    let mut graph = VisibilityGraph::new(view, id, profile, Some(window));
    search_graph(&mut graph, view, id, AgentPosition::from_body(view.bodies, id), goal, false)
}

fn search_graph(
    graph: &mut VisibilityGraph,
    view: SpaceView,
    id: BodyId,
    from: AgentPosition,
    goal: Goal,
    allows_partial: bool,
) -> Option<Route> {
    let VisibilityGraph { context, storage, pool } = graph;
    let mut tester = WalkabilityTester::new(view, id, context);
    let start = tester.find_start(from);
    match context.scene.as_ref().filter(|_| tester.is_in_scene) {
        Some(scene) => {
            PlanarSearch::new(&mut storage.planar, scene, &storage.set, tester, start, goal).find_route(allows_partial)
        }
        None => AStarSearch::new(storage, pool, tester, start).find_route(goal, allows_partial),
    }
}

/// Whether the agent can go in a straight line from where it is to `waypoint`, and ends at its height.
pub fn can_walk_straight(
    view: SpaceView,
    graphs: &mut VisibilityGraphCache,
    id: BodyId,
    waypoint: DVec3,
    profile: NavigationProfile,
) -> bool {
    let mut tester = WalkabilityTester::new(view, id, &graphs.get_or_build(view, id, profile).context);
    let result = tester.test_segment(AgentPosition::from_body(view.bodies, id), waypoint.xz());
    result.blocker.is_none() && (result.end.position.y - waypoint.y).abs() <= TOLERANCE
}

/// A flying agent goes level, at its own height or the goal's, whichever is shorter; or failing both, along the floors.
pub fn find_route_from(
    view: SpaceView,
    graphs: &mut VisibilityGraphCache,
    id: BodyId,
    start: DVec3,
    goal: Goal,
    profile: NavigationProfile,
) -> Route {
    let (last_floor, is_flying) =
        (view.bodies.get_mover(id).support.last_floor, view.bodies.get_attributes(id).is_flying);
    let ends_at_goal_height = is_flying && (goal.body.is_none() || goal.within > 0.0);
    let mut search = |position, profile| {
        let graph = graphs.get_or_build(view, id, profile);
        let mut route = search_graph(graph, view, id, AgentPosition { position, last_floor }, goal, true)
            .expect("a partial route is allowed");
        if let (true, None, Some(&position)) =
            (ends_at_goal_height && goal.body.is_none(), route.gap, route.waypoints.last())
        {
            let (min_y, max_y) = WalkabilityTester::new(view, id, &graph.context)
                .find_vertical_range(AgentPosition { position, last_floor });
            let is_blocked = (goal.position.y - goal.position.y.min(max_y).max(min_y)).abs() > goal.within + TOLERANCE;
            route.gap = (is_blocked && !graph.context.profile.is_unblockable)
                .then_some(RouteGap { distance: 0.0, obstacle: None });
        }
        route
    };
    if !is_flying {
        return search(start, profile);
    }

    let goal_y = Some(find_nearest_height(view, id, goal.position.y)).filter(|&y| y != start.y);
    let mut routes = Vec::new();
    for y in [start.y].into_iter().chain(goal_y) {
        let (bottom_y, mut level_profile) = (y + view.bodies.get(id).size.bottom_offset, profile.clone());
        (level_profile.plane_y, level_profile.platform_y) = (profile.plane_y.map(|_| bottom_y), Some(bottom_y));
        routes.push(search(start.with_y(y), level_profile));
    }
    if routes.iter().all(|route| route.gap.is_some()) && !profile.is_unblockable {
        let mut floor_profile = profile;
        floor_profile.falls = true;
        routes.push(search(start, floor_profile));
    }
    let get_cost = |route: &Route| (route.gap.map(|gap| gap.distance), measure_length(&route.waypoints));
    let mut route = routes
        .into_iter()
        .reduce(|a, b| if get_cost(&b) < get_cost(&a) { b } else { a })
        .expect("its own height was searched");
    // It descends where a walker would have dropped, and ends at the goal's height.
    let end = route
        .waypoints
        .last()
        .filter(|_| ends_at_goal_height && route.gap.is_none())
        .map(|end| end.with_y(goal.position.y));
    route.waypoints = route.waypoints.iter().flat_map(|&waypoint| [waypoint; 2]).chain(end).collect();
    route
}
