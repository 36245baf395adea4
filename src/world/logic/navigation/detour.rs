//! Local repairs of a route around the movers that its graph does not have.

use super::obstruction::{Obstruction, find_obstruction};
use super::planning::{create_profile, is_stationary, locate_movers};
use crate::geometry::{Aabb, SpatialQuery, TOLERANCE};
use crate::map::BodyId;
use crate::world::logic::context::LogicContext;
use crate::world::route::find_local_route;
use crate::world::state::{Goal, Route, RouteFollower, RouteJump};
use glam::{DVec3, Vec3Swizzles};

/// A walker looks ahead by the distance of this many reviews, and this many radii.
const LOOKAHEAD_REVIEW_COUNT: f64 = 2.0;
const LOOKAHEAD_RADII: f64 = 4.0;

/// A detour stays within this many radii of the bounding box of its ends.
const WINDOW_MARGIN: f64 = 8.0;

/// It rejoins the route at the first free one of this many positions past the obstruction, which are this many radii apart.
const MAX_REJOIN_COUNT: usize = 32;
const REJOIN_INTERVAL: f64 = 3.0;

/// The first mover that stands still on the next part of the route, and that the route was not planned around.
pub fn find_stationary_obstruction(
    context: &LogicContext,
    id: BodyId,
    follower: &RouteFollower,
    distance_per_frame: f64,
) -> Option<Obstruction> {
    let (state, movers) = (&*context.state, &follower.stationary_movers);
    let distance = LOOKAHEAD_REVIEW_COUNT * f64::from(state.get_review_interval()) * distance_per_frame
        + LOOKAHEAD_RADII * state.bodies.get(id).size.radius;
    let is_known = |other| {
        movers
            .binary_search_by_key(&other, |placed| placed.0)
            .is_ok_and(|index| movers[index].1 == state.bodies.get_position(other))
    };
    find_obstruction(context.get_view(), id, follower, distance, |other| {
        Some(other) != follower.goal.body && is_stationary(state, other) && !is_known(other)
    })
}

/// The route with a detour around the movers at `distance` along it: those that stand still or, if `is_crowded`, all.
pub fn find_detour(
    context: &LogicContext,
    id: BodyId,
    follower: &RouteFollower,
    distance: f64,
    is_crowded: bool,
) -> Option<Route> {
    let (view, route) = (context.get_view(), &follower.route);
    let (position, radius) = (view.bodies.get_position(id), view.bodies.get(id).size.radius);
    let list_movers = |aabb: Aabb| {
        let mut ids = Vec::new();
        view.space.query_bodies(view.space.get_layer_mask(id), &SpatialQuery::from_aabb(aabb), |other| {
            let body = view.bodies.get(other);
            let is_obstacle = body.is_mover()
                && body.is_solid
                && view.is_collidable(id, other)
                && aabb.intersects(view.bodies.get_aabb(other));
            ids.extend((is_obstacle && (is_crowded || is_stationary(context.state, other))).then_some(other));
        });
        ids.sort_unstable();
        ids
    };
    let is_free = |&(_, point): &(usize, DVec3)| list_movers(Aabb::from_circle(point.xz(), radius)).is_empty();
    let rejoin =
        sample_route(follower, position, distance + REJOIN_INTERVAL * radius, REJOIN_INTERVAL * radius).find(is_free);
    let goal = rejoin.map_or(follower.goal, |(_, position)| Goal { position, within: 0.0, body: None });
    let window = Aabb::from_corners(position.xz(), goal.position.xz()).expand_by_margin(WINDOW_MARGIN * radius);
    let profile =
        create_profile(context.state, id, &locate_movers(view, id, list_movers(window).into_iter()), &follower.avoided);
    let mut detour = find_local_route(view, id, goal, profile, window)?;
    let Some((end_index, _)) = rejoin else { return Some(detour) };
    let shift_jump = |&jump: &RouteJump| {
        Some(RouteJump { end_index: jump.end_index.checked_sub(end_index)? + detour.waypoints.len(), ..jump })
    };
    let jumps: Vec<_> = route.jumps.iter().filter_map(shift_jump).collect();
    detour.jumps.extend(jumps);
    detour.waypoints.extend_from_slice(&route.waypoints[end_index..]);
    Some(Route { gap: route.gap, ends_in_solid: route.ends_in_solid, ..detour })
}

/// Positions on the rest of the route, from `distance` along it, each with the index of the next waypoint. A segment that
/// is not level has only its end, since the heights along it are not known.
fn sample_route(
    follower: &RouteFollower,
    position: DVec3,
    mut distance: f64,
    interval: f64,
) -> impl Iterator<Item = (usize, DVec3)> {
    let segments = follower.iter_remaining_segments(position).flat_map(move |(end_index, start, end)| {
        let (first, length) = (distance, start.xz().distance(end.xz()));
        let count = if first < length { ((length - first) / interval) as usize + 1 } else { 0 };
        distance += count as f64 * interval - length;
        let is_level = (start.y - end.y).abs() <= TOLERANCE && !follower.route.is_jump(end_index);
        (0..count).map(move |index| match is_level {
            true => (end_index, start.lerp(end, (first + index as f64 * interval) / length)),
            false => (end_index + 1, end),
        })
    });
    segments.take(MAX_REJOIN_COUNT)
}
