//! The order in which `walk each` visits its goals.
//!
//! A leg costs its straight length until it is part of a candidate tour, and its route's length from then on. The tour
//! is improved until all its legs are routes, so few of the pairs are ever searched.

use super::graph_cache::VisibilityGraphCache;
use super::navigation_profile::NavigationProfile;
use super::planner::{find_route_from, measure_length};
use crate::geometry::{Aabb, Bvh};
use crate::map::BodyId;
use crate::world::broad_phase::SpaceView;
use crate::world::state::Goal;
use glam::{DVec3, Vec3Swizzles};
use smallvec::SmallVec;

/// The moves that the local search may evaluate for one tour.
const MAX_MOVE_COUNT: usize = 100_000_000;

/// Up to this many stops, the first candidate is the nearest-neighbor tour. Beyond, it is the order of a BVH.
const MAX_GREEDY_STOP_COUNT: usize = 4096;

/// The most consecutive stops that one move relocates.
const MAX_RELOCATED_COUNT: usize = 3;

/// A leg with no route costs this many times the sum of the routes from the start.
const MISSING_ROUTE_FACTOR: f64 = 4.0;

/// Stop 0 is the start.
struct LegCosts {
    stops: Vec<DVec3>,
    /// By stop, the stops that a route has been searched to, and its cost.
    routes: Vec<SmallVec<(usize, f64), 4>>,
    /// Gains below this are rounding errors.
    min_gain: f64,
    move_count: usize,
}

/// The indices of `goals` in the order of visit. Those that have no route from the agent are last.
pub fn plan_tour(
    view: SpaceView,
    graphs: &mut VisibilityGraphCache,
    id: BodyId,
    goals: &[Goal],
    profile: &NavigationProfile,
) -> Vec<usize> {
    let start = view.bodies.get_position(id);
    let (mut stops, mut first_legs, mut reachable, mut unreachable) =
        (vec![start], SmallVec::new(), Vec::new(), Vec::new());
    for (index, &goal) in goals.iter().enumerate() {
        let route = find_route_from(view, graphs, id, start, goal, profile.clone());
        if route.gap.is_some() {
            unreachable.push(index);
            continue;
        }
        first_legs.push((stops.len(), measure_length(&route.waypoints)));
        stops.push(route.waypoints[route.waypoints.len() - 1 - usize::from(route.ends_in_solid)]);
        reachable.push(index);
    }
    let total_length: f64 = first_legs.iter().map(|&(_, length)| length).sum();
    let mut routes = vec![SmallVec::new(); stops.len()];
    routes[0] = first_legs;
    let mut costs = LegCosts { stops, routes, min_gain: 1e-9 * total_length, move_count: 0 };
    let mut order = costs.create_first_tour();
    while costs.move_count < MAX_MOVE_COUNT {
        while costs.move_count < MAX_MOVE_COUNT
            && (costs.reverse_sections(&mut order) | costs.relocate_sections(&mut order))
        {}
        let unknown: Vec<_> =
            order.array_windows().filter(|&&[from, to]| costs.find_route_cost(from, to).is_none()).collect();
        if unknown.is_empty() {
            break;
        }
        for &[from, to] in unknown {
            let goal = Goal { position: costs.stops[to], within: view.bodies.get(id).size.radius / 16.0, body: None };
            let route = find_route_from(view, graphs, id, costs.stops[from], goal, profile.clone());
            let cost = route
                .gap
                .map_or(measure_length(&route.waypoints) + goal.within, |_| MISSING_ROUTE_FACTOR * total_length);
            costs.routes[from].push((to, cost));
        }
    }
    order[1..].iter().map(|&stop| reachable[stop - 1]).chain(unreachable).collect()
}

impl LegCosts {
    fn find_route_cost(&self, from: usize, to: usize) -> Option<f64> {
        match from {
            0 => Some(self.routes[0][to - 1].1),
            _ => self.routes[from].iter().find(|route| route.0 == to).map(|route| route.1),
        }
    }

    /// The tour is open, so a leg to no stop costs nothing.
    fn get_cost(&self, from: usize, to: Option<&usize>) -> f64 {
        to.map_or(0.0, |&to| {
            self.find_route_cost(from, to).unwrap_or_else(|| self.stops[from].xz().distance(self.stops[to].xz()))
        })
    }

    fn create_first_tour(&self) -> Vec<usize> {
        let bvh = Bvh::new(self.stops.iter().map(|stop| Aabb::from_circle(stop.xz(), 0.0)).zip(0..).skip(1));
        let mut order: Vec<_> = [0].into_iter().chain(bvh.get_values().iter().map(|&stop| stop as usize)).collect();
        for index in (1..order.len()).filter(|_| self.stops.len() <= MAX_GREEDY_STOP_COUNT) {
            let get_key = |&other: &usize| (self.get_cost(order[index - 1], order.get(other)).to_bits(), order[other]);
            let nearest = (index..order.len()).min_by_key(get_key).unwrap_or(index);
            order.swap(index, nearest);
        }
        order
    }

    /// One pass of 2-opt, for costs that may differ by direction. Returns whether the tour changed.
    fn reverse_sections(&mut self, order: &mut [usize]) -> bool {
        let mut has_changed = false;
        for first in 1..order.len() {
            let mut inner_gain = 0.0;
            for last in (first + 1..order.len()).take(MAX_MOVE_COUNT.saturating_sub(self.move_count)) {
                self.move_count += 1;
                let get_cost = |from: usize, to: usize| self.get_cost(order[from], order.get(to));
                inner_gain += get_cost(last - 1, last) - get_cost(last, last - 1);
                let outer_gain = get_cost(first - 1, first) + get_cost(last, last + 1)
                    - get_cost(first - 1, last)
                    - get_cost(first, last + 1);
                if inner_gain + outer_gain > self.min_gain {
                    order[first..=last].reverse();
                    (inner_gain, has_changed) = (-inner_gain, true);
                }
            }
        }
        has_changed
    }

    /// One pass of Or-opt. Returns whether the tour changed.
    fn relocate_sections(&mut self, order: &mut [usize]) -> bool {
        let (mut has_changed, stop_count) = (false, order.len());
        for (first, count) in
            (1..stop_count).flat_map(|first| (1..=MAX_RELOCATED_COUNT).map(move |count| (first, count)))
        {
            let last = first + count - 1;
            if last >= stop_count || self.move_count >= MAX_MOVE_COUNT {
                continue;
            }
            self.move_count += stop_count;
            let get_cost = |from: usize, to: usize| self.get_cost(order[from], order.get(to));
            let removal_gain = get_cost(first - 1, first) + get_cost(last, last + 1) - get_cost(first - 1, last + 1);
            let is_gain = |&after: &usize| {
                removal_gain + get_cost(after, after + 1) - get_cost(after, first) - get_cost(last, after + 1)
                    > self.min_gain
            };
            match (0..first - 1).chain(last + 1..stop_count).find(is_gain) {
                Some(after) if after < first => order[after + 1..=last].rotate_right(count),
                Some(after) => order[first..=after].rotate_left(count),
                None => continue,
            }
            has_changed = true;
        }
        has_changed
    }
}
