//! A* over a [`PlanarGraph`].

use super::graph::{NodeKey, PlanarEdge, PlanarGraph};
use crate::geometry::TOLERANCE;
use crate::world::route::goal_region::{Approach, ApproachOrigin, GoalRegion};
use crate::world::route::limits::{HEURISTIC_WEIGHT, MAX_EDGE_COUNT, MAX_EXACT_EDGE_COUNT};
use crate::world::route::margins::CLEARANCE;
use crate::world::route::scene::PlanarScene;
use crate::world::route::walkability::{AgentPosition, WalkabilityTester};
use crate::world::route::waypoints::{Waypoint, WaypointSet};
use crate::world::state::{Goal, Route};
use glam::{DVec2, DVec3, Vec3Swizzles};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The parent of the nodes that the start has an edge to.
const START: u32 = u32::MAX;

/// The next vertex of a ring bypasses the heap if it adds at most this many radii to the estimate. It is reopened if a
/// shorter route to it is found.
const RING_LOOKAHEAD: f64 = 2.0;

pub struct PlanarSearch<'a> {
    graph: &'a mut PlanarGraph,
    scene: &'a PlanarScene,
    waypoints: &'a WaypointSet,
    tester: WalkabilityTester<'a>,
    start: AgentPosition,
    region: GoalRegion<'a>,
    /// Each entry has the bits of an `f32` estimate over those of a [`NodeKey`], so that ties break the same way
    /// whatever the graph has cached and wherever the level lies.
    open_nodes: BinaryHeap<Reverse<u64>>,
    heuristic_weight: f64,
    /// The shortest route so far: its length, its last node and the approach from that.
    best: Option<(f64, u32, Approach)>,
}

impl<'a> PlanarSearch<'a> {
    /// `start` is a result of [`WalkabilityTester::find_start`], and is in `scene`.
    pub fn new(
        graph: &'a mut PlanarGraph,
        scene: &'a PlanarScene,
        waypoints: &'a WaypointSet,
        mut tester: WalkabilityTester<'a>,
        start: AgentPosition,
        goal: Goal,
    ) -> Self {
        graph.search_id += 1;

        let (region, open_nodes) = (GoalRegion::new(goal, &mut tester), BinaryHeap::with_capacity(64));
        Self { graph, scene, waypoints, tester, start, region, open_nodes, heuristic_weight: 1.0, best: None }
    }

    /// If it does not reach the goal, the route is `None` unless `allows_partial`.
    pub fn find_route(mut self, allows_partial: bool) -> Option<Route> {
        self.try_approach(START, self.start, 0.0);
        if self.region.estimate_distance(self.start.position.xz()) < self.get_max_length() {
            self.expand_start();
        }
        let mut cost = 0;
        while let Some(Reverse(entry)) = self.open_nodes.pop()
            && f64::from(f32::from_bits((entry >> 32) as u32)) < self.get_max_length()
        {
            let max_estimate =
                f64::from(f32::from_bits((entry >> 32) as u32)) + RING_LOOKAHEAD * self.scene.agent_radius;
            let mut next = Some(self.graph.get_node_index(NodeKey(entry as u32)));
            while let Some(node) = next.filter(|&node| std::mem::take(&mut self.graph.nodes[node as usize].is_open)) {
                next = self.expand_node(node, max_estimate);
                cost += self.graph.nodes[node as usize].scan_cost;
            }
            if cost > MAX_EXACT_EDGE_COUNT && self.heuristic_weight == 1.0 {
                self.heuristic_weight = HEURISTIC_WEIGHT;
                for Reverse(entry) in std::mem::take(&mut self.open_nodes) {
                    self.push_node(self.graph.get_node_index(NodeKey(entry as u32)));
                }
            }
            if cost > MAX_EDGE_COUNT {
                break;
            }
        }
        let (last_node, approach) = match self.best.take() {
            Some((_, node, approach)) => (node, approach),
            None if !allows_partial => return None,
            None if cost > MAX_EDGE_COUNT => return Some(self.region.create_limit_route(self.start.position)),
            None => self.find_nearest_approach(),
        };
        let nodes = std::iter::successors(Some(last_node), |&node| Some(self.graph.nodes.get(node as usize)?.parent));
        let mut waypoints = Vec::with_capacity(nodes.clone().count() + 1);
        waypoints.extend(nodes.map(|node| self.get_agent(node).position));
        waypoints.reverse();
        Some(self.region.complete_route(Route::from_waypoints(waypoints), &approach))
    }

    /// An approach ends a little way into a body, so no estimate quite matches it.
    fn get_max_length(&self) -> f64 {
        self.best.as_ref().map_or(f64::INFINITY, |best| best.0 - 2.0 * CLEARANCE * self.scene.agent_radius)
    }

    fn get_agent(&self, node: u32) -> AgentPosition {
        let DVec2 { x, y: z } =
            self.graph.nodes.get(node as usize).map_or(self.start.position.xz(), |node| node.position);
        AgentPosition { position: DVec3::new(x, self.start.position.y, z), ..self.start }
    }

    fn try_approach(&mut self, node: u32, agent: AgentPosition, distance: f64) {
        let goal = self.region.goal.position;
        let approach = match self.region.is_point() {
            false => self.region.test_approach(&mut self.tester, agent),
            true if self.scene.is_segment_clear(agent.position.xz(), goal.xz()) => {
                Approach::from_segment(agent, goal.with_y(agent.position.y))
            }
            true => return,
        };
        let length = distance + approach.length;
        if approach.has_arrived && self.best.as_ref().is_none_or(|best| length < best.0 - TOLERANCE) {
            self.best = Some((length, node, approach));
        }
    }

    fn expand_start(&mut self) {
        let origin = self.start.position.xz();
        self.graph.scanner.scan_around(self.scene, self.waypoints, &Waypoint::new_unconstrained(origin));
        for position in 0..self.graph.scanner.visible.len() {
            let index = self.graph.scanner.visible[position];
            let waypoint = &self.waypoints.waypoints[index as usize];
            let (offset, length) = (waypoint.position - origin, waypoint.position.distance(origin));
            let key = NodeKey::from_arrival(index, waypoint, offset);
            // A start that is inside a ring may have to leave it by a vertex that is behind it.
            for key in [key].into_iter().chain((length < self.scene.agent_radius).then_some(key.to_reversed())) {
                let node = self.graph.get_or_add_node(self.waypoints, key);
                if self.relax_node(node, START, length) {
                    self.push_node(node);
                }
            }
        }
    }

    /// Returns the next vertex of its ring, if that is open with an estimate below `max_estimate`.
    #[inline(always)]
    fn expand_node(&mut self, index: u32, max_estimate: f64) -> Option<u32> {
        if self.graph.nodes[index as usize].scan_cost == 0 {
            self.graph.build_edges(self.scene, self.waypoints, index);
        }
        let node = &self.graph.nodes[index as usize];
        let (distance, edges, mut next) = (node.distance, node.edges.clone(), None);
        if self.region.is_in_sight(node.position, node.sight_distance.into())
            && self.region.may_approach_from(*node.key.get_waypoint(self.waypoints))
        {
            self.try_approach(index, self.get_agent(index), distance);
        }
        for edge_index in edges {
            let PlanarEdge { node, length } = self.graph.edges[edge_index as usize];
            if !self.relax_node(node, index, distance + f64::from(length)) {
                continue;
            }
            match next.is_none()
                && f64::from(length) < self.scene.agent_radius
                && self.estimate_length(node) < max_estimate
            {
                true => next = Some(node),
                false => self.push_node(node),
            }
        }
        next
    }

    /// Returns whether it opens the node. A weighted search reopens none, since that could repeat without bound.
    #[inline(always)]
    fn relax_node(&mut self, index: u32, parent: u32, distance: f64) -> bool {
        let (node, search_id) = (&mut self.graph.nodes[index as usize], self.graph.search_id);
        let is_shorter =
            node.search_id != search_id || distance < node.distance && (node.is_open || self.heuristic_weight == 1.0);
        if is_shorter {
            (node.search_id, node.is_open, node.parent, node.distance) = (search_id, true, parent, distance);
        }
        is_shorter
    }

    #[inline(always)]
    fn estimate_length(&self, index: u32) -> f64 {
        let node = &self.graph.nodes[index as usize];
        node.distance + self.region.estimate_distance(node.position) * self.heuristic_weight
    }

    #[inline(always)]
    fn push_node(&mut self, index: u32) {
        let (estimate, key) = (self.estimate_length(index) as f32, self.graph.nodes[index as usize].key);
        self.open_nodes.push(Reverse(u64::from(estimate.to_bits()) << 32 | u64::from(key.0)));
    }

    /// Once every reachable node is expanded: the node and the approach that end nearest to the goal.
    fn find_nearest_approach(&mut self) -> (u32, Approach) {
        let nodes = &self.graph.nodes;
        let mut indices: Vec<_> =
            (0..nodes.len() as u32).filter(|&index| nodes[index as usize].search_id == self.graph.search_id).collect();
        indices.sort_unstable_by_key(|&index| nodes[index as usize].key.0);
        let create_origin = |&index: &u32| {
            let node = &nodes[index as usize];
            ApproachOrigin {
                agent: self.get_agent(index),
                waypoint: *node.key.get_waypoint(self.waypoints),
                sight_distance: node.sight_distance.into(),
                distance: node.distance,
            }
        };
        let waypoint = Waypoint::new_unconstrained(self.start.position.xz());
        let start = ApproachOrigin { agent: self.start, waypoint, sight_distance: f64::INFINITY, distance: 0.0 };
        let origins: Vec<_> = [start].into_iter().chain(indices.iter().map(create_origin)).collect();
        let (index, approach) =
            self.region.find_nearest_approach(&mut self.tester, origins.len(), |index| origins[index]);
        (index.checked_sub(1).map_or(START, |index| indices[index]), approach)
    }
}
