//! A* over a visibility graph. An edge is tested only when it has the lowest estimate.

use super::goal_region::{Approach, GoalRegion};
use super::limits::{HEURISTIC_WEIGHT, MAX_EDGE_COUNT, MAX_EXACT_EDGE_COUNT};
use super::margins::CLEARANCE;
use super::node_pool::{NodePool, NodeRecord};
use super::visibility_graph::{EdgeStatus, GraphStorage, START_NODE};
use super::walkability::{AgentPosition, WalkabilityTester};
use crate::geometry::TOLERANCE;

use crate::world::state::{Goal, Route, RouteJump};
use glam::{DVec2, DVec3, Vec3Swizzles};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A jump costs its length and this many radii, so that a route has no jump that gains nothing.
const JUMP_PENALTY: f64 = 4.0;

/// An edge to test. The fields are in the order of priority, so ties break the same way whatever the graph has cached.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct OpenEdge {
    /// A lower bound on the length of a route through this edge.
    estimate: u64,
    sequence_number: u32,
    from: u32,
    index: usize,
}

/// A route that goes to `node` and then straight for the goal.
struct CandidateRoute {
    length: f64,
    node: u32,
    approach: Approach,
}

pub struct AStarSearch<'a> {
    graph: &'a mut GraphStorage,
    pool: &'a mut NodePool,
    tester: WalkabilityTester<'a>,
    open_edges: BinaryHeap<Reverse<OpenEdge>>,
    sequence_number: u32,
    closed_nodes: Vec<u32>,
    heuristic_weight: f64,
}

impl<'a> AStarSearch<'a> {
    /// `start` is a result of [`WalkabilityTester::find_start`].
    pub fn new(
        storage: &'a mut GraphStorage,
        pool: &'a mut NodePool,
        tester: WalkabilityTester<'a>,
        start: AgentPosition,
    ) -> Self {
        storage.set_start(start);
        pool.search_id += 1;
        pool.visit_counts.resize(storage.set.waypoints.len(), (0, 0));
        let mut search = Self {
            graph: storage,
            pool,
            tester,
            open_edges: BinaryHeap::new(),
            sequence_number: 0,
            closed_nodes: Vec::new(),
            heuristic_weight: 1.0,
        };
        search.close_node(START_NODE, 0.0, START_NODE, None);
        search
    }

    /// If it does not reach the goal, the route is `None` unless `allows_partial`.
    pub fn find_route(mut self, goal: Goal, allows_partial: bool) -> Option<Route> {
        let (region, radius) = (GoalRegion::new(goal, &mut self.tester), self.tester.size.radius);
        let (mut best, mut next) = (None::<CandidateRoute>, Some(START_NODE));
        while let Some(node) = next {
            let (distance, waypoint) = (self.get_record(node).distance, self.graph.get_waypoint(node));
            let remaining = region.estimate_distance(waypoint.position);
            if region.may_approach_from(waypoint) {
                let approach = region.test_approach(&mut self.tester, self.graph.get_agent(node));
                let candidate = self.create_candidate(node, approach);
                if candidate.approach.has_arrived
                    && best.as_ref().is_none_or(|best| candidate.length < best.length - TOLERANCE)
                {
                    best = Some(candidate);
                }
            }
            // An approach ends a little way into a body, so no estimate quite matches it.
            let max_length = best.as_ref().map_or(f64::INFINITY, |best| best.length - 2.0 * CLEARANCE * radius);
            if distance + remaining * self.heuristic_weight >= max_length || self.exceeds_limit() {
                break;
            }
            let estimate_distance = |position| region.estimate_distance(position);
            self.expand_node(node, estimate_distance);
            if self.sequence_number > MAX_EXACT_EDGE_COUNT && self.heuristic_weight == 1.0 {
                self.heuristic_weight = HEURISTIC_WEIGHT;
                for Reverse(edge) in std::mem::take(&mut self.open_edges) {
                    self.open_edge(edge, estimate_distance);
                }
            }
            next = self.close_next_node(max_length);
        }
        if best.is_none() && self.exceeds_limit() {
            return allows_partial.then(|| region.create_limit_route(self.graph.get_agent(START_NODE).position));
        }
        let best = best.or_else(|| allows_partial.then(|| self.find_nearest_candidate(&region)))?;
        Some(region.complete_route(self.build_route(best.node), &best.approach))
    }

    /// The count includes edges that the graph knows to be blocked, so it does not depend on what is cached.
    fn exceeds_limit(&self) -> bool {
        self.sequence_number > MAX_EDGE_COUNT || self.graph.exceeds_limit
    }

    /// Visits every edge that leads to a new node, nearest first, and goes on from that node if `visit` returns true.
    pub fn traverse_edges(mut self, mut visit: impl FnMut(DVec3, DVec3) -> bool) {
        self.expand_node(START_NODE, |_| 0.0);
        while let Some(node) = self.close_next_node(f64::INFINITY).filter(|_| !self.exceeds_limit()) {
            let [from, to] = [self.get_record(node).parent, node].map(|node| self.graph.get_agent(node).position);
            if visit(from, to) {
                self.expand_node(node, |_| 0.0);
            }
        }
    }

    fn get_record(&self, node: u32) -> NodeRecord {
        self.pool.nodes[node as usize]
    }

    fn close_node(&mut self, node: u32, distance: f64, parent: u32, jump_delay: Option<u16>) {
        self.pool.nodes.resize(self.graph.nodes.len(), NodeRecord::default());
        self.pool.nodes[node as usize] = NodeRecord { search_id: self.pool.search_id, distance, parent, jump_delay };
        let waypoint = self.graph.nodes[node as usize].waypoint;
        self.pool.visit_counts[waypoint as usize] =
            (self.pool.search_id, self.get_visit_count(waypoint).saturating_add(1));
        self.closed_nodes.push(node);
    }

    /// Routes that differ only by rounding are tied, so that the tie breaks the same way wherever the level lies.
    fn quantize_length(&self, length: f64) -> u64 {
        (length / (CLEARANCE / 7.0 * self.tester.size.radius)) as u64
    }

    fn get_visit_count(&self, waypoint: u32) -> u8 {
        let (search_id, count) = self.pool.visit_counts[waypoint as usize];
        if search_id == self.pool.search_id { count } else { 0 }
    }

    fn is_closed(&self, node: u32) -> bool {
        self.pool.nodes.get(node as usize).is_some_and(|record| record.search_id == self.pool.search_id)
    }

    fn expand_node(&mut self, node: u32, estimate_distance: impl Fn(DVec2) -> f64 + Copy) {
        for index in self.graph.get_or_build_edges(&mut self.tester, node) {
            self.sequence_number += 1;
            let status = self.graph.get_edge_mut(node, index).status;
            if status != EdgeStatus::Blocked && !matches!(status, EdgeStatus::LeadsTo(to) if self.is_closed(to)) {
                let edge = OpenEdge { estimate: 0, sequence_number: self.sequence_number, from: node, index };
                self.open_edge(edge, estimate_distance);
            }
        }
    }

    fn open_edge(&mut self, edge: OpenEdge, estimate_distance: impl Fn(DVec2) -> f64) {
        let (distance, position) = self.measure_edge_end(edge.from, edge.index);
        let estimate = self.quantize_length(distance + estimate_distance(position) * self.heuristic_weight);
        self.open_edges.push(Reverse(OpenEdge { estimate, ..edge }));
    }

    /// The cost of the route that ends with an edge, and the position of its end.
    fn measure_edge_end(&mut self, from: u32, index: usize) -> (f64, DVec2) {
        let edge = *self.graph.get_edge_mut(from, index);
        let position = self.graph.set.waypoints[edge.waypoint as usize].position;
        let penalty = edge.jump_delay.map_or(0.0, |_| JUMP_PENALTY * self.tester.size.radius);
        (
            self.get_record(from).distance + self.graph.get_agent(from).position.xz().distance(position) + penalty,
            position,
        )
    }

    /// `None` once no open edge has an estimate below `max_length`.
    fn close_next_node(&mut self, max_length: f64) -> Option<u32> {
        let max_estimate = self.quantize_length(max_length);
        while let Some(Reverse(OpenEdge { from, index, .. })) =
            self.open_edges.pop().filter(|edge| edge.0.estimate < max_estimate)
        {
            let edge = *self.graph.get_edge_mut(from, index);
            if self.get_visit_count(edge.waypoint) >= self.graph.count_levels(&mut self.tester, edge) {
                continue;
            }
            if let Some(node) =
                self.graph.follow_edge(&mut self.tester, from, index).filter(|&node| !self.is_closed(node))
            {
                let (distance, jump_delay) =
                    (self.measure_edge_end(from, index).0, self.graph.get_edge_mut(from, index).jump_delay);
                self.close_node(node, distance, from, jump_delay);
                return Some(node);
            }
        }
        None
    }

    fn create_candidate(&self, node: u32, approach: Approach) -> CandidateRoute {
        let penalty = if approach.ends_in_jump { JUMP_PENALTY * self.tester.size.radius } else { 0.0 };
        CandidateRoute { length: self.get_record(node).distance + approach.length + penalty, node, approach }
    }

    /// Once every node is closed: the approach that ends nearest to the goal, and of those the shortest.
    fn find_nearest_candidate(&mut self, region: &GoalRegion) -> CandidateRoute {
        let get_origin = |index: usize| {
            let node = self.closed_nodes[index];
            self.graph.create_origin(node, self.pool.nodes[node as usize].distance)
        };
        let (index, approach) = region.find_nearest_approach(&mut self.tester, self.closed_nodes.len(), get_origin);
        self.create_candidate(self.closed_nodes[index], approach)
    }

    fn build_route(&self, last_node: u32) -> Route {
        let mut nodes: Vec<_> =
            std::iter::successors(Some(last_node), |&node| (node != START_NODE).then(|| self.get_record(node).parent))
                .collect();
        nodes.reverse();
        let find_jump = |(end_index, &node): (usize, &u32)| {
            Some(RouteJump { end_index, delay_frame_count: self.get_record(node).jump_delay? })
        };
        let waypoints = nodes.iter().map(|&node| self.graph.get_agent(node).position).collect();
        Route { jumps: nodes.iter().enumerate().filter_map(find_jump).collect(), ..Route::from_waypoints(waypoints) }
    }
}
