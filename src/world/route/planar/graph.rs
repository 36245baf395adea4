//! The directed visibility graph of a flat level. A node is a waypoint and a direction along its ring, so every path
//! is taut. Nodes and edges are created when a search first needs them.

use crate::world::route::scene::{ConeScanner, PlanarScene};

use crate::world::route::waypoints::{Waypoint, WaypointSet};
use glam::DVec2;
use std::ops::Range;

/// Twice the index of a waypoint, plus 1 for the clockwise direction. Unlike the index of a node, it does not depend on
/// earlier searches.
#[derive(Clone, Copy)]
pub struct NodeKey(pub u32);

impl NodeKey {
    /// For an agent that arrives at `waypoint` by `offset`.
    pub fn from_arrival(index: u32, waypoint: &Waypoint, offset: DVec2) -> Self {
        Self(2 * index + u32::from(waypoint.normal.perp_dot(offset) < 0.0))
    }

    pub fn to_reversed(self) -> Self {
        Self(self.0 ^ 1)
    }

    pub fn get_waypoint(self, waypoints: &WaypointSet) -> &Waypoint {
        &waypoints.waypoints[self.0 as usize / 2]
    }
}

pub struct PlanarNode {
    pub position: DVec2,
    pub key: NodeKey,
    pub edges: Range<u32>,
    /// An upper bound on the length of a segment from it. It is set with its edges.
    pub sight_distance: f32,
    /// The work of its scan, which counts against the planning limit; 0 until it is scanned.
    pub scan_cost: u32,
    /// The rest is how the search with this number reached it.
    pub search_id: u32,
    pub is_open: bool,
    pub parent: u32,
    pub distance: f64,
}

#[derive(Clone, Copy)]
pub struct PlanarEdge {
    pub node: u32,
    pub length: f32,
}

#[derive(Default)]
pub struct PlanarGraph {
    pub(super) nodes: Vec<PlanarNode>,
    pub(super) edges: Vec<PlanarEdge>,
    /// By key, 1 plus the index of the node; 0 if there is none.
    node_numbers: Vec<u32>,
    pub(super) search_id: u32,
    pub scanner: ConeScanner,
}

impl PlanarGraph {
    pub(super) fn get_node_index(&self, key: NodeKey) -> u32 {
        self.node_numbers[key.0 as usize] - 1
    }

    pub(super) fn get_or_add_node(&mut self, waypoints: &WaypointSet, key: NodeKey) -> u32 {
        if self.node_numbers.is_empty() {
            self.node_numbers = vec![0; 2 * waypoints.waypoints.len()];
        }
        if self.node_numbers[key.0 as usize] == 0 {
            self.nodes.push(PlanarNode {
                position: key.get_waypoint(waypoints).position,
                key,
                edges: 0..0,
                sight_distance: 0.0,
                scan_cost: 0,
                search_id: 0,
                is_open: false,
                parent: 0,
                distance: 0.0,
            });
            self.node_numbers[key.0 as usize] = self.nodes.len() as u32;
        }
        self.get_node_index(key)
    }

    #[inline(never)]
    pub(super) fn build_edges(&mut self, scene: &PlanarScene, waypoints: &WaypointSet, node: u32) {
        let (key, first_edge) = (self.nodes[node as usize].key, self.edges.len() as u32);
        let origin = key.get_waypoint(waypoints);
        let direction = if key.0 & 1 == 0 { origin.normal.perp() } else { -origin.normal.perp() };
        let sight_distance = self.scanner.scan_along(scene, waypoints, origin, direction);
        for position in 0..self.scanner.visible.len() {
            let index = self.scanner.visible[position];
            let target = &waypoints.waypoints[index as usize];
            let offset = target.position - origin.position;
            let node = self.get_or_add_node(waypoints, NodeKey::from_arrival(index, target, offset));
            self.edges.push(PlanarEdge { node, length: offset.length() as f32 });
        }
        let node = &mut self.nodes[node as usize];
        node.edges = first_edge..self.edges.len() as u32;
        node.sight_distance = (sight_distance as f32).next_up();
        node.scan_cost = node.edges.len() as u32 + self.scanner.column_count.div_ceil(8);
    }

    /// Discards the edges of the nodes whose position and sight distance `is_affected` accepts.
    pub fn invalidate_edges(&mut self, is_affected: impl Fn(DVec2, f64) -> bool) {
        let mut edges = Vec::with_capacity(self.edges.len());
        for node in &mut self.nodes {
            let first_edge = edges.len() as u32;
            match node.scan_cost == 0 || is_affected(node.position, node.sight_distance.into()) {
                true => node.scan_cost = 0,
                false => edges.extend_from_slice(&self.edges[node.edges.start as usize..node.edges.end as usize]),
            }
            node.edges = first_edge..edges.len() as u32;
        }
        self.edges = edges;
    }
}
