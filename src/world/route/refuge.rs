//! Finds a refuge: the nearest position at which an agent is clear of other agents' paths.

use super::graph_cache::VisibilityGraphCache;
use super::navigation_profile::NavigationProfile;
use super::visibility_graph::START_NODE;
use super::walkability::{AgentPosition, WalkabilityTester};
use crate::geometry::{Edge, SpatialQuery, Sweep};
use crate::map::BodyId;
use crate::world::broad_phase::SpaceView;
use crate::world::contact::get_shared_heights;
use glam::{DVec2, DVec3, Vec2Swizzles, Vec3Swizzles};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const MAX_NODE_COUNT: usize = 2048;

/// From each node, refuges are sampled in this many directions and at these distances, in radii.
const DIRECTION_COUNT: u32 = 16;
const SAMPLE_DISTANCES: [f64; 6] = [1.0, 1.6, 2.3, 3.4, 5.0, 9.0];

/// The space to leave beside a lane, in radii.
const LANE_MARGIN: f64 = 0.1;

/// The path that an agent of `radius` is about to take.
pub struct Lane {
    pub segments: Vec<Edge>,
    pub radius: f64,
}

impl Lane {
    pub fn from_points(points: impl Iterator<Item = DVec3>, radius: f64) -> Self {
        let to_edge = |previous: &mut Option<DVec2>, point: DVec3| {
            Some(Edge::new(previous.replace(point.xz()).unwrap_or(point.xz()), point.xz()))
        };
        Self { segments: points.scan(None, to_edge).collect(), radius }
    }

    /// Whether an agent of `radius` at `point` is out of its way.
    pub fn is_clear(&self, point: DVec2, radius: f64) -> bool {
        !self.segments.iter().any(|edge| edge.overlaps(point, self.radius + radius * (1.0 + LANE_MARGIN)))
    }

    /// The distance from `point` to its center line.
    pub fn measure_distance(&self, point: DVec2) -> f64 {
        self.segments
            .iter()
            .map(|edge| edge.get_separation(point).length_squared())
            .fold(f64::INFINITY, f64::min)
            .sqrt()
    }
}

pub struct RefugeRequest<'a> {
    pub lanes: &'a [Lane],
    /// The cost, in radii, of a path through a mover that would have to yield in turn; infinite if it would not.
    pub get_mover_penalty: &'a dyn Fn(BodyId) -> f64,
}

/// The waypoints to a refuge, the start first. They include no jump or drop, so that the agent can come back.
pub fn find_refuge(
    view: SpaceView,
    graphs: &mut VisibilityGraphCache,
    id: BodyId,
    profile: NavigationProfile,
    request: &RefugeRequest,
) -> Option<Vec<DVec3>> {
    let graph = graphs.get_or_build(view, id, profile);
    let (mut tester, graph) = (WalkabilityTester::new(view, id, &graph.context), &mut graph.storage);
    let start = AgentPosition::from_body(view.bodies, id);
    tester.is_in_scene = tester.is_free_in_scene(start);
    graph.set_start(start);
    // Each entry is a cost's bits, a sequence number, a node and one of its edges.
    let mut queue = BinaryHeap::<Reverse<(u64, usize, u32, usize, bool)>>::new();
    let mut parents = FxHashMap::from_iter([(START_NODE, START_NODE)]);
    let (mut best, mut sequence_number) = (None::<(f64, u32, DVec3)>, 0);
    let mut next = Some((START_NODE, 0.0));
    while let Some((node, cost)) = next.take().filter(|_| parents.len() < MAX_NODE_COUNT) {
        let agent = graph.get_agent(node);
        let max_cost = best.map_or(f64::INFINITY, |best| best.0);
        let sample = sample_refuges(&mut tester, request, agent, graph.get_waypoint(node).normal, max_cost - cost);
        best = sample.map(|(extra_cost, position)| (cost + extra_cost, node, position)).or(best);
        let max_cost = best.map_or(f64::INFINITY, |best| best.0);
        // A refuge that is one sidestep away needs no search.
        if max_cost <= SAMPLE_DISTANCES[3] * tester.size.radius {
            break;
        }
        for index in graph.get_or_build_edges(&mut tester, node) {
            let edge = *graph.get_edge_mut(node, index);
            let length = graph.set.waypoints[edge.waypoint as usize].position.distance(agent.position.xz());
            sequence_number += 1;
            queue.extend(edge.jump_delay.is_none().then_some(Reverse((
                (cost + length).to_bits(),
                sequence_number,
                node,
                index,
                false,
            ))));
        }
        while let Some(Reverse((cost_bits, number, from, index, has_penalty))) =
            queue.pop().filter(|entry| f64::from_bits(entry.0.0) < max_cost)
        {
            let Some(to) = graph.follow_edge(&mut tester, from, index).filter(|to| !parents.contains_key(to)) else {
                continue;
            };
            let [start, end] = [from, to].map(|node| graph.get_agent(node).position);
            let penalty = if has_penalty { 0.0 } else { compute_penalty(&tester, request, start, end) };
            if penalty == 0.0 {
                parents.insert(to, from);
                next = Some((to, f64::from_bits(cost_bits)));
                break;
            }
            queue.push(Reverse(((f64::from_bits(cost_bits) + penalty).to_bits(), number, from, index, true)));
        }
    }
    let (_, last_node, refuge) = best?;
    let nodes = std::iter::successors(Some(last_node), |&node| (node != START_NODE).then(|| parents[&node]));
    let mut waypoints: Vec<_> = [refuge].into_iter().chain(nodes.map(|node| graph.get_agent(node).position)).collect();
    waypoints.reverse();
    Some(waypoints)
}

/// The cheapest refuge in a straight line from `agent` that costs less than `max_cost`, and its cost.
fn sample_refuges(
    tester: &mut WalkabilityTester,
    request: &RefugeRequest,
    agent: AgentPosition,
    normal: DVec2,
    mut max_cost: f64,
) -> Option<(f64, DVec3)> {
    let (radius, origin, mut best) = (tester.size.radius, agent.position.xz(), None);
    let is_clear = |point: &DVec2| request.lanes.iter().all(|lane| lane.is_clear(*point, radius));
    let rotation = DVec2::from(libm::sincos(std::f64::consts::TAU / f64::from(DIRECTION_COUNT))).yx();
    let lane_direction =
        request.lanes.iter().flat_map(|lane| &lane.segments).find_map(|edge| (edge.end - edge.start).try_normalize());
    // A ring's sides are half a rotation from its normals, and are parallel to the walls at its corner.
    let first_direction = (normal + rotation.rotate(normal)).try_normalize().or(lane_direction).unwrap_or(DVec2::X);
    let directions = std::iter::successors(Some(first_direction), |&direction| Some(rotation.rotate(direction)));
    let max_distance = max_cost;
    let find_clear_point = |direction: DVec2| {
        let distances = SAMPLE_DISTANCES
            .into_iter()
            .map(|distance| distance * radius)
            .take_while(|&distance| distance < max_distance);
        distances.map(|distance| (distance, origin + direction * distance)).find(|(_, point)| is_clear(point))
    };
    let mut points: Vec<_> = directions.take(DIRECTION_COUNT as usize).filter_map(find_clear_point).collect();
    points.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut has_wall_directions = normal != DVec2::ZERO;
    while let Some((distance, point)) = points.pop() {
        if distance >= max_cost {
            continue;
        }
        let result = tester.test_segment(agent, point);
        match result.blocker {
            // In a narrow corridor, only the directions along its walls are free.
            Some((_, wall_normal)) if !std::mem::replace(&mut has_wall_directions, true) => {
                points.extend([wall_normal.perp(), -wall_normal.perp()].into_iter().filter_map(find_clear_point));
            }
            Some(_) => {}
            None => {
                let cost = distance + compute_penalty(tester, request, agent.position, result.end.position);
                if cost < max_cost {
                    (max_cost, best) = (cost, Some((cost, result.end.position)));
                }
            }
        }
    }
    best
}

/// The cost of the movers on a segment. It is infinite for a drop that is higher than a step.
fn compute_penalty(tester: &WalkabilityTester, request: &RefugeRequest, start: DVec3, end: DVec3) -> f64 {
    let (view, id, radius) = (tester.view, tester.id, tester.size.radius);
    if tester.is_drop(start.y, end.y) {
        return f64::INFINITY;
    }
    let (sweep, mut penalty) = (Sweep { origin: start.xz(), displacement: (end - start).xz(), radius }, 0.0);
    view.query_colliders(id, &SpatialQuery::from_sweep(&sweep), |collider| {
        if let Some(other) = collider.get_body()
            && view.bodies.get(other).is_mover()
            && view.bodies.get(other).is_solid
            && !view.bodies.get(other).has_outline()
            && get_shared_heights(view.bodies, id, other).contains(start.y)
            && view.bodies.get_footprint(other).find_hit(&sweep).is_some()
        {
            // The penalties are whole numbers, so their sum does not depend on the order of the query.
            penalty += (request.get_mover_penalty)(other).round();
        }
    });
    penalty * radius
}
