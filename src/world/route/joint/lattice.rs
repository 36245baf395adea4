//! Finds an agent's way out of other agents' paths, by Dijkstra's algorithm over short steps in eight directions.
//!
//! A step slides along what it hits, so it enters a gap however little room that has to spare.

use super::configuration::{GroupContext, GroupGeometry};
use crate::geometry::TOLERANCE;
use crate::world::motion::deflect;
use crate::world::route::refuge::Lane;
use crate::world::route::walkability::{AgentPosition, WalkabilityTester};
use glam::{DVec2, Vec3Swizzles};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// In radii. One position is expanded in each cell.
pub const STEP_LENGTH: f64 = 1.0;
const CELL_SIZE: f64 = 0.6;

const MAX_SLIDE_COUNT: usize = 3;
const MAX_EXPANSION_COUNT: usize = 4096;

/// In radii: the cost of a step into a member that must then make way, and of an end that is in an outer lane.
const MEMBER_PENALTY: f64 = 2.0;
const OUTER_LANE_PENALTY: f64 = 12.0;

pub struct EscapeRequest<'a> {
    pub member: usize,
    /// By member.
    pub agents: &'a [AgentPosition],
    /// The end must be clear of the last. The others are outer lanes, which it should be clear of.
    pub lanes: &'a [Lane],
    /// The members that the path must go around.
    pub fixed_members: &'a [usize],
}

struct LatticeSearch<'a> {
    request: &'a EscapeRequest<'a>,
    geometry: &'a GroupGeometry,
    tester: WalkabilityTester<'a>,
    /// Each position, with the index of the one before it.
    nodes: Vec<(AgentPosition, usize)>,
    /// The members that a step from the current position could hit.
    neighbors: Vec<usize>,
}

/// The positions on the way, the agent's first. They include no drop, so that it can come back.
pub fn find_escape(context: &mut GroupContext, request: &EscapeRequest) -> Option<Vec<AgentPosition>> {
    let (start, geometry, max_count) =
        (request.agents[request.member], context.geometry, context.budget.min(MAX_EXPANSION_COUNT));
    let tester = context.create_tester(request.member, start);
    let mut search = LatticeSearch { request, geometry, tester, nodes: vec![(start, 0)], neighbors: Vec::new() };
    let mut expanded_cells = FxHashSet::default();
    let path = search.find_end(&mut expanded_cells, max_count).map(|end| {
        let indices = std::iter::successors(Some(end), |&index| (index > 0).then(|| search.nodes[index].1));
        let mut path: Vec<_> = indices.map(|index| search.nodes[index].0).collect();
        path.reverse();
        path
    });
    context.budget -= expanded_cells.len();
    path
}

impl LatticeSearch<'_> {
    fn find_end(&mut self, expanded_cells: &mut FxHashSet<[i32; 3]>, max_count: usize) -> Option<usize> {
        let (radius, start) = (self.tester.size.radius, self.nodes[0].0.position);
        let (lane, outer_lanes) = self.request.lanes.split_last()?;
        let locate_cell = |agent: AgentPosition| {
            ((agent.position - start) / (CELL_SIZE * radius)).round().to_array().map(|coordinate| coordinate as i32)
        };
        let directions =
            (0..9).filter_map(|index| DVec2::new(f64::from(index % 3 - 1), f64::from(index / 3 - 1)).try_normalize());
        let (mut queue, mut best) = (BinaryHeap::from([Reverse((0, 0))]), None::<(f64, usize)>);
        while let Some(Reverse((cost_bits, node))) = queue.pop()
            && let cost = f64::from_bits(cost_bits)
            && best.is_none_or(|best| cost + STEP_LENGTH * radius < best.0)
            && expanded_cells.len() < max_count
        {
            if !expanded_cells.insert(locate_cell(self.nodes[node].0)) {
                continue;
            }
            self.collect_neighbors(self.nodes[node].0);
            for direction in directions.clone() {
                let Some((step_cost, end)) = self.take_step(node, direction * STEP_LENGTH * radius) else { continue };
                let (end_cost, agent) = (cost + step_cost, self.nodes[end].0);
                if best.is_none_or(|best| end_cost < best.0) && lane.is_clear(agent.position.xz(), radius) {
                    let is_in_outer_lane = outer_lanes.iter().any(|lane| !lane.is_clear(agent.position.xz(), radius));
                    let total = end_cost + if is_in_outer_lane { OUTER_LANE_PENALTY * radius } else { 0.0 };
                    best = best.filter(|best| best.0 <= total).or(Some((total, end)));
                }
                if !expanded_cells.contains(&locate_cell(agent)) {
                    queue.push(Reverse((end_cost.to_bits(), end)));
                }
            }
        }
        best.map(|(_, end)| end)
    }

    fn collect_neighbors(&mut self, agent: AgentPosition) {
        let (agents, range) = (self.request.agents, (STEP_LENGTH + 1.5) * self.tester.size.radius);
        let is_near = |&other: &usize| {
            agents[other].position.xz().distance(agent.position.xz()) < range + self.geometry.get_radius(other)
        };
        self.neighbors.clear();
        self.neighbors.extend((0..agents.len()).filter(is_near));
    }

    /// Adds a node for each straight part of a step from `node`. Returns the step's cost and its last node.
    fn take_step(&mut self, mut node: usize, mut motion: DVec2) -> Option<(f64, usize)> {
        let (EscapeRequest { member, agents, fixed_members, .. }, radius) = (self.request, self.tester.size.radius);
        let (mut normals, mut cost) = (SmallVec::<DVec2, 4>::new(), 0.0);
        for _ in 0..=MAX_SLIDE_COUNT {
            let (start, displacement) = (self.nodes[node].0, deflect(motion, &normals));
            if displacement.length() < radius / 64.0 {
                break;
            }
            let find_hit = |&other: &usize| {
                self.geometry.find_hit(*member, start.position, displacement, other, agents[other].position)
            };
            let fixed_hits = self.neighbors.iter().filter(|other| fixed_members.contains(other)).filter_map(find_hit);
            let fixed_hit = fixed_hits.min_by(|a, b| a.fraction.total_cmp(&b.fraction));
            let result = self
                .tester
                .test_segment(start, start.position.xz() + displacement * fixed_hit.map_or(1.0, |hit| hit.fraction));
            if self.tester.is_drop(start.position.y, result.end.position.y) {
                return None;
            }
            let length = result.end.position.xz().distance(start.position.xz());
            let fraction = length / displacement.length();
            if length > TOLERANCE {
                let hit_count = self
                    .neighbors
                    .iter()
                    .filter_map(find_hit)
                    .filter(|hit| hit.fraction < fraction - TOLERANCE)
                    .count();
                cost += length + hit_count as f64 * MEMBER_PENALTY * radius;
                self.nodes.push((result.end, node));
                (node, motion) = (self.nodes.len() - 1, motion * (1.0 - fraction));
                normals.clear();
            }
            let Some(normal) = result.blocker.map(|blocker| blocker.1).or(fixed_hit.map(|hit| hit.normal)) else {
                break;
            };
            normals.push(normal);
        }
        (cost > 0.0).then_some((cost, node))
    }
}
