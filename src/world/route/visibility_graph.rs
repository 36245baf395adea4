//! The waypoints of one profile, and the segments between them, which are tested lazily.

use super::goal_region::ApproachOrigin;

use super::navigation_profile::{NavigationProfile, compute_jump_range};
use super::node_pool::NodePool;
use super::obstacle_set::ObstacleSet;
use super::occlusion_culling::{WaypointIndex, append_visible};
use super::planar::PlanarGraph;
use super::scene::PlanarScene;
use super::walkability::{AgentPosition, NavigationContext, WalkabilityTester};
use super::waypoints::{Waypoint, WaypointSet, build_waypoints};
use crate::geometry::{Aabb, Bvh, SpatialQuery, TOLERANCE};
use crate::map::BodyId;
use crate::world::broad_phase::SpaceView;
use crate::world::state::AvoidedBody;
use glam::{DVec2, DVec3, Vec3Swizzles};
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::OnceLock;

/// The start of the latest search. Its edges are discarded when the start changes.
pub const START_NODE: u32 = 0;

pub struct VisibilityGraph {
    pub context: NavigationContext,
    pub storage: GraphStorage,
    pub pool: NodePool,
}

/// A waypoint at one height.
pub struct GraphNode {
    pub waypoint: u32,
    pub agent: AgentPosition,
    /// An upper bound on the length of a segment that a shortest route could take from it. It is set with its edges.
    pub sight_distance: f64,
    edges: Option<Range<usize>>,
}

impl GraphNode {
    fn new(waypoint: u32, agent: AgentPosition) -> Self {
        Self { waypoint, agent, sight_distance: f64::INFINITY, edges: None }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum EdgeStatus {
    Untested,
    Blocked,
    LeadsTo(u32),
}

#[derive(Clone, Copy)]
pub struct GraphEdge {
    pub waypoint: u32,
    pub status: EdgeStatus,
    /// For a jump, the frames between its takeoff and its first horizontal move. It is set when the edge is tested.
    pub jump_delay: Option<u16>,
    /// It is known to be walkable in the planar scene.
    is_planar: bool,
}

#[derive(Clone, Default)]
struct WaypointNodes {
    nodes: SmallVec<u32, 2>,
    max_count: Option<u8>,
}

/// The part of a graph that grows.
#[derive(Default)]
pub struct GraphStorage {
    /// The first `target_count` waypoints are those that edges lead to. The rest are starts.
    pub set: WaypointSet,
    target_count: usize,
    /// The level has more waypoints than the planning limit, so the graph has none.
    pub exceeds_limit: bool,
    /// Of the targets, with their bounds.
    bvh: OnceLock<(Bvh, Option<Aabb>)>,
    pub nodes: Vec<GraphNode>,
    edges: Vec<GraphEdge>,
    /// Empty until the first node is expanded.
    by_waypoint: Vec<WaypointNodes>,
    start_edges: Vec<GraphEdge>,
    pub planar: PlanarGraph,
}

impl VisibilityGraph {
    /// With a `window`, it has only the waypoints in that.
    pub fn new(view: SpaceView, id: BodyId, profile: NavigationProfile, window: Option<Aabb>) -> Self {
        let obstacles = ObstacleSet::new(view, id, &profile, window);
        let set = build_waypoints(view, id, &profile, &obstacles, window);
        let scene =
            set.as_ref().and_then(|set| PlanarScene::new(view, id, &profile, &obstacles, &set.waypoints, window));
        let (exceeds_limit, set) = (set.is_none(), set.unwrap_or_default());
        let get_aabb = |avoided: &AvoidedBody| view.bodies.get_aabb(avoided.id).expand_by_margin(avoided.clearance);
        let avoided_bvh = Bvh::new(profile.avoided.iter().map(get_aabb).zip(0..));
        let mut storage =
            GraphStorage { exceeds_limit, target_count: set.waypoints.len(), set, ..GraphStorage::default() };
        storage.add_start_node(AgentPosition::from_body(view.bodies, id));
        let context = NavigationContext { profile, avoided_bvh, obstacles, scene };
        let mut graph = Self { context, storage, pool: NodePool::default() };
        (0..graph.context.obstacles.solids.len()).for_each(|index| graph.apply_solid_presence(index));
        graph
    }

    /// Makes it the graph of `profile`. If only impassable
    /// solids have come or gone, it keeps the edges of the nodes that are out of their sight.
    pub fn set_profile(&mut self, view: SpaceView, id: BodyId, profile: NavigationProfile) {
        if self.context.profile == profile {
            return;
        }
        let obstacles = ObstacleSet::new(view, id, &profile, None);
        let toggled = self.context.obstacles.list_toggled(&obstacles);
        let Some(toggled) = toggled.filter(|_| self.context.profile.differs_only_in_layout(&profile)) else {
            *self = Self::new(view, id, profile, None);
            return;
        };
        let radius = view.bodies.get(id).size.radius;
        let jump_range = profile.jump.map_or(0.0, |jump| compute_jump_range(jump, view.bodies.gravity, f64::INFINITY));
        let get_aabb = |&index: &usize| {
            view.bodies.get_aabb(obstacles.solids[index].id).expand_by_margin(2.0 * radius + jump_range)
        };
        let aabbs: Vec<_> = toggled.iter().map(get_aabb).collect();
        (self.context.profile, self.context.obstacles) = (profile, obstacles);
        toggled.into_iter().for_each(|index| self.apply_solid_presence(index));
        if !aabbs.is_empty() {
            self.storage.invalidate_edges(&aabbs);
        }
    }

    fn apply_solid_presence(&mut self, index: usize) {
        let is_enabled = self.context.obstacles.is_enabled[index];
        if !self.storage.exceeds_limit {
            self.storage.set.set_solid_enabled(index, is_enabled);
        }
        self.context.scene.iter_mut().for_each(|scene| scene.set_solid_enabled(index, is_enabled));
    }
}

impl GraphStorage {
    /// Adds a node that no edge leads to.
    pub fn add_start_node(&mut self, agent: AgentPosition) -> u32 {
        self.nodes.push(GraphNode::new(self.set.waypoints.len() as u32, agent));
        self.set.waypoints.push(Waypoint::new_unconstrained(agent.position.xz()));
        self.nodes.len() as u32 - 1
    }

    pub fn set_start(&mut self, agent: AgentPosition) {
        let start = &mut self.nodes[START_NODE as usize];
        if start.agent != agent {
            *start = GraphNode::new(start.waypoint, agent);
            self.set.waypoints[start.waypoint as usize].position = agent.position.xz();
            self.start_edges.clear();
        }
    }

    /// Discards what depends on the solids within `aabbs`.
    fn invalidate_edges(&mut self, aabbs: &[Aabb]) {
        let bvh = Bvh::new(aabbs.iter().copied().zip(0..));
        let is_affected = |position: DVec2, sight_distance: f64| {
            let mut is_affected = sight_distance.is_infinite();
            if !is_affected {
                bvh.for_each_match(&SpatialQuery::from_aabb(Aabb::from_circle(position, sight_distance)), |_| {
                    is_affected = true
                });
            }
            is_affected
        };
        self.planar.invalidate_edges(is_affected);
        let mut edges = Vec::with_capacity(self.edges.len());
        self.start_edges.clear();
        self.nodes[START_NODE as usize].edges = None;
        for node in &mut self.nodes {
            let range = node.edges.take().filter(|_| !is_affected(node.agent.position.xz(), node.sight_distance));
            node.sight_distance = if range.is_some() { node.sight_distance } else { f64::INFINITY };
            node.edges = range.map(|range| {
                edges.extend_from_slice(&self.edges[range.clone()]);
                edges.len() - range.len()..edges.len()
            });
        }
        self.edges = edges;
        self.by_waypoint.iter_mut().for_each(|nodes| nodes.max_count = None);
    }

    fn get_bvh(&self) -> &(Bvh, Option<Aabb>) {
        self.bvh.get_or_init(|| {
            let aabbs = self.set.waypoints[..self.target_count]
                .iter()
                .map(|waypoint| Aabb::from_circle(waypoint.position, 0.0));
            (Bvh::new(aabbs.clone().zip(0..)), aabbs.reduce(Aabb::union))
        })
    }

    /// `distance` is from the start of a search.
    pub fn create_origin(&self, node: u32, distance: f64) -> ApproachOrigin {
        let GraphNode { agent, sight_distance, .. } = self.nodes[node as usize];
        ApproachOrigin { agent, waypoint: self.get_waypoint(node), sight_distance, distance }
    }

    pub fn get_waypoint(&self, node: u32) -> Waypoint {
        self.set.waypoints[self.nodes[node as usize].waypoint as usize]
    }

    /// Visits at least the nodes that an edge has led to within `aabb`.
    pub fn for_each_node_within(&self, aabb: Aabb, mut visit: impl FnMut(u32)) {
        self.get_bvh().0.for_each_match(&SpatialQuery::from_aabb(aabb), |waypoint| {
            self.by_waypoint
                .get(waypoint as usize)
                .into_iter()
                .flat_map(|entry| &entry.nodes)
                .for_each(|&node| visit(node))
        });
    }

    pub fn get_agent(&self, node: u32) -> AgentPosition {
        self.nodes[node as usize].agent
    }

    pub fn get_edge_mut(&mut self, node: u32, index: usize) -> &mut GraphEdge {
        if node == START_NODE { &mut self.start_edges[index] } else { &mut self.edges[index] }
    }

    /// The indices of a node's edges.
    pub fn get_or_build_edges(&mut self, tester: &mut WalkabilityTester, node: u32) -> Range<usize> {
        let GraphNode { waypoint, agent, ref edges, .. } = self.nodes[node as usize];
        if let Some(edges) = edges {
            return edges.clone();
        }
        self.by_waypoint.resize_with(self.target_count, WaypointNodes::default);
        let (origin, mut visible) = (self.set.waypoints[waypoint as usize], Vec::new());
        let scene = tester.context.scene.as_ref().filter(|scene| match origin.normal {
            DVec2::ZERO => tester.is_free_in_scene(agent),
            _ => scene.contains_position(agent.position),
        });
        self.nodes[node as usize].sight_distance = if let Some(scene) = scene {
            let sight_distance = self.planar.scanner.scan_around(scene, &self.set, &origin);
            visible.clone_from(&self.planar.scanner.visible);
            sight_distance
        } else if let &(ref bvh, Some(aabb)) = self.get_bvh() {
            append_visible(&WaypointIndex { set: &self.set, bvh, aabb }, tester, &origin, agent, &mut visible)
        } else {
            f64::INFINITY
        };
        visible.sort_unstable();
        let walk_count = visible.len();
        if origin.normal == DVec2::ZERO {
            self.append_jump_targets(tester, agent, &mut visible);
        }
        let edges = if node == START_NODE { &mut self.start_edges } else { &mut self.edges };
        let range = edges.len()..edges.len() + visible.len();
        edges.extend(visible.into_iter().enumerate().map(|(index, waypoint)| GraphEdge {
            waypoint,
            status: EdgeStatus::Untested,
            jump_delay: (index >= walk_count).then_some(0),
            is_planar: scene.is_some(),
        }));
        self.nodes[node as usize].edges.insert(range).clone()
    }

    /// A jump ends at a waypoint that may be left in any direction.
    fn append_jump_targets(&self, tester: &WalkabilityTester, agent: AgentPosition, targets: &mut Vec<u32>) {
        let Some(jump) = tester.context.profile.jump else { return };
        let max_drop = agent.position.y + tester.size.bottom_offset - tester.context.obstacles.min_floor_y;
        let (range, first_index) = (compute_jump_range(jump, tester.view.bodies.gravity, max_drop), targets.len());
        self.get_bvh().0.for_each_match(
            &SpatialQuery::from_aabb(Aabb::from_circle(agent.position.xz(), range)),
            |index| {
                let Waypoint { position, normal, .. } = self.set.waypoints[index as usize];
                if normal == DVec2::ZERO && position.distance(agent.position.xz()) <= range {
                    targets.push(index);
                }
            },
        );
        targets[first_index..].sort_unstable();
    }

    /// At how many heights an agent can stand at the end of an edge.
    pub fn count_levels(
        &mut self,
        tester: &mut WalkabilityTester,
        GraphEdge { waypoint, is_planar, .. }: GraphEdge,
    ) -> u8 {
        if is_planar {
            return 1;
        }
        let position = self.set.waypoints[waypoint as usize].position;
        *self.by_waypoint[waypoint as usize]
            .max_count
            .get_or_insert_with(|| tester.list_levels(position).len().min(u8::MAX.into()) as u8)
    }

    /// The node that an edge leads to, if it can be walked.
    pub fn follow_edge(&mut self, tester: &mut WalkabilityTester, from: u32, index: usize) -> Option<u32> {
        let mut edge = *self.get_edge_mut(from, index);
        if edge.status == EdgeStatus::Untested {
            let (start, position) = (self.get_agent(from), self.set.waypoints[edge.waypoint as usize].position);
            let end = match &mut edge.jump_delay {
                Some(delay) => tester.test_jump(start, position).map(|jump| {
                    *delay = jump.delay_frame_count;
                    jump.end
                }),
                None if edge.is_planar => Some(start),
                None => Some(tester.test_segment(start, position))
                    .filter(|result| result.blocker.is_none())
                    .map(|result| result.end),
            };
            edge.status = end.map_or(EdgeStatus::Blocked, |end| {
                let agent = AgentPosition { position: DVec3::new(position.x, end.position.y, position.y), ..end };
                EdgeStatus::LeadsTo(self.get_or_add_node(edge.waypoint, agent))
            });
            *self.get_edge_mut(from, index) = edge;
        }
        if let EdgeStatus::LeadsTo(node) = edge.status { Some(node) } else { None }
    }

    fn get_or_add_node(&mut self, waypoint: u32, agent: AgentPosition) -> u32 {
        let is_same = |&node: &u32| (self.get_agent(node).position.y - agent.position.y).abs() <= TOLERANCE;
        self.by_waypoint[waypoint as usize].nodes.iter().copied().find(is_same).unwrap_or_else(|| {
            self.by_waypoint[waypoint as usize].nodes.push(self.nodes.len() as u32);
            self.nodes.push(GraphNode::new(waypoint, agent));
            self.nodes.len() as u32 - 1
        })
    }
}
