//! A resumable flood fill over a visibility graph. It expands each node once, however many goals it is asked for, and
//! only as far as those goals need. Edges are followed forwards only.

use super::goal_region::{Approach, ApproachOrigin, GoalRegion, NEAREST_NODE_COUNT};
use super::limits::MAX_EDGE_COUNT;
use super::visibility_graph::{GraphStorage, VisibilityGraph};
use super::walkability::{AgentPosition, NavigationContext, WalkabilityTester};
use crate::geometry::Aabb;
use crate::map::BodyId;
use crate::world::broad_phase::SpaceView;
use crate::world::state::Goal;
use fixedbitset::FixedBitSet;
use glam::Vec3Swizzles;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The reached nodes within each of these distances of a goal, in radii, are tried before the fill is resumed.
const NEIGHBORHOOD_RADII: [f64; 2] = [12.0, 48.0];

#[derive(Default)]
pub struct FloodFill {
    /// Each start as it was given, which may be in mid-air, and each reached node.
    pub positions: Vec<AgentPosition>,
    nodes: Vec<u32>,
    reached_nodes: FixedBitSet,
    /// By waypoint, at how many heights it is reached.
    visit_counts: Vec<u8>,
    /// Reached, and not yet expanded.
    frontier: Vec<u32>,
    edge_count: usize,
    /// A start is not in the planar scene, or is inside an obstacle.
    pub has_start_off_scene: bool,
}

impl FloodFill {
    pub fn add_start(&mut self, graph: &mut VisibilityGraph, view: SpaceView, id: BodyId, start: AgentPosition) {
        let mut tester = WalkabilityTester::new(view, id, &graph.context);
        let node = graph.storage.add_start_node(tester.find_start(start));
        self.has_start_off_scene |= !tester.is_in_scene;
        self.visit_counts.resize(graph.storage.set.waypoints.len(), 0);
        self.positions.push(start);
        self.add_node(&graph.storage, node);
    }

    /// A tester of segments from the reached nodes.
    pub fn create_tester<'a>(
        &self,
        view: SpaceView<'a>,
        id: BodyId,
        context: &'a NavigationContext,
    ) -> WalkabilityTester<'a> {
        let mut tester = WalkabilityTester::new(view, id, context);
        tester.is_in_scene = !self.has_start_off_scene;
        tester
    }

    pub fn exceeds_limit(&self, graph: &GraphStorage) -> bool {
        self.edge_count > MAX_EDGE_COUNT as usize || graph.exceeds_limit
    }

    fn add_node(&mut self, graph: &GraphStorage, node: u32) {
        let visit_count = &mut self.visit_counts[graph.nodes[node as usize].waypoint as usize];
        *visit_count = visit_count.saturating_add(1);
        self.reached_nodes.grow_and_insert(node as usize);
        self.positions.push(graph.get_agent(node));
        self.nodes.push(node);
        self.frontier.push(node);
    }

    fn expand_node(&mut self, graph: &mut GraphStorage, tester: &mut WalkabilityTester, from: u32) {
        if self.exceeds_limit(graph) {
            return;
        }
        for index in graph.get_or_build_edges(tester, from) {
            self.edge_count += 1;
            let edge = *graph.get_edge_mut(from, index);
            if self.visit_counts[edge.waypoint as usize] < graph.count_levels(tester, edge)
                && let Some(node) = graph.follow_edge(tester, from, index)
                && !self.reached_nodes.contains(node as usize)
            {
                self.add_node(graph, node);
            }
        }
    }

    pub fn complete(&mut self, graph: &mut VisibilityGraph, view: SpaceView, id: BodyId) {
        let mut tester = WalkabilityTester::new(view, id, &graph.context);
        while let Some(node) = self.frontier.pop() {
            self.expand_node(&mut graph.storage, &mut tester, node);
        }
    }

    /// Resumes the fill, nearest to `goal` first, until a node reaches it. If this returns false the fill is complete,
    /// and only [`find_nearest_approach`](Self::find_nearest_approach) can still find a node that reaches it.
    pub fn advance_to(&mut self, graph: &mut VisibilityGraph, view: SpaceView, id: BodyId, goal: Goal) -> bool {
        let (mut tester, graph) = (self.create_tester(view, id, &graph.context), &mut graph.storage);
        let region = GoalRegion::new(goal, &mut tester);
        // The bits of a number that is not negative sort as it does.
        let get_key = |graph: &GraphStorage, node: u32| {
            (region.estimate_distance(graph.get_agent(node).position.xz()).to_bits(), node)
        };
        let reaches_goal = |graph: &GraphStorage, tester: &mut WalkabilityTester, node: u32| {
            region.test_approach(tester, graph.get_agent(node)).has_arrived
        };
        if reaches_goal(graph, &mut tester, self.nodes[0]) {
            return true;
        }
        for radius_count in NEIGHBORHOOD_RADII {
            let mut nearby = Vec::new();
            graph.for_each_node_within(
                Aabb::from_circle(goal.position.xz(), radius_count * tester.size.radius),
                |node| {
                    if self.reached_nodes.contains(node as usize) && region.may_approach_from(graph.get_waypoint(node))
                    {
                        nearby.push(get_key(graph, node));
                    }
                },
            );
            nearby.sort_unstable();
            if nearby.iter().take(2 * NEAREST_NODE_COUNT).any(|&(_, node)| reaches_goal(graph, &mut tester, node)) {
                return true;
            }
        }
        let mut queue: BinaryHeap<_> = self.frontier.drain(..).map(|node| Reverse(get_key(graph, node))).collect();
        while let Some(Reverse((_, node))) = queue.pop() {
            self.expand_node(graph, &mut tester, node);
            let is_reached = self.frontier.iter().any(|&node| {
                region.may_approach_from(graph.get_waypoint(node)) && reaches_goal(graph, &mut tester, node)
            });
            if is_reached {
                self.frontier.extend(queue.into_iter().map(|Reverse((_, node))| node));
                return true;
            }
            queue.extend(self.frontier.drain(..).map(|node| Reverse(get_key(graph, node))));
        }
        false
    }

    /// Whether an approach from a reached node that has the goal in sight arrives. The fill is complete.
    pub fn has_direct_approach(
        &self,
        graph: &GraphStorage,
        region: &GoalRegion,
        tester: &mut WalkabilityTester,
    ) -> bool {
        self.nodes.iter().any(|&node| {
            let ApproachOrigin { agent, waypoint, sight_distance, .. } = graph.create_origin(node, 0.0);
            region.is_in_sight(waypoint.position, sight_distance)
                && region.may_approach_from(waypoint)
                && region.test_approach(tester, agent).has_arrived
        })
    }

    /// The approach that ends nearest to the goal from any reached node, and that node.
    pub fn find_nearest_approach(
        &self,
        graph: &GraphStorage,
        region: &GoalRegion,
        tester: &mut WalkabilityTester,
    ) -> (AgentPosition, Approach) {
        let get_origin = |index: usize| graph.create_origin(self.nodes[index], 0.0);
        let (index, approach) = region.find_nearest_approach(tester, self.nodes.len(), get_origin);
        (graph.get_agent(self.nodes[index]), approach)
    }
}
