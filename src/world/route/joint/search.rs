//! Weighted A* over the configurations of a group. An action costs a few searches, so a node's actions are tried one
//! at a time.

use super::configuration::{Configuration, GroupContext, GroupGeometry, GroupMember};
use super::schedule::build_schedules;
use crate::geometry::TOLERANCE;
use crate::world::broad_phase::SpaceView;
use crate::world::route::graph_cache::VisibilityGraphCache;
use crate::world::route::planner::measure_length;
use crate::world::route::refuge::Lane;
use crate::world::route::walkability::AgentPosition;
use crate::world::state::ScheduledStep;
use glam::{DVec2, Vec3Swizzles};
use rustc_hash::FxHashSet;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The positions that one plan may expand.
const MAX_EXPANSION_COUNT: usize = 300_000;

const HEURISTIC_WEIGHT: f64 = 4.0;

/// In radii: what each action that a node has tried adds to its estimate.
const ACTION_PENALTY: f64 = 16.0;

/// In radii: what a member adds to the estimate if it is at its goal and closes the route of another.
const CLOSED_ROUTE_PENALTY: f64 = 10_000.0;

#[derive(Clone, Copy)]
enum GroupAction {
    Advance(usize),
    RetreatAndAdvance(usize),
}

struct SearchNode {
    configuration: Configuration,
    /// The sum of the lengths of the members' routes.
    remaining_length: f64,
    /// The members that are at their goals, and close the route of another.
    closing_count: usize,
    /// Those not yet tried, the next one last.
    actions: Vec<GroupAction>,
}

/// For each member, the steps to take. If no plan brings all to their targets, it is the one that leaves them nearest.
pub fn plan_group(
    view: SpaceView,
    graphs: &mut VisibilityGraphCache,
    members: &[GroupMember],
) -> Vec<Vec<ScheduledStep>> {
    let geometry = &GroupGeometry::new(view, members);
    let mut context = GroupContext { view, graphs, members, geometry, budget: MAX_EXPANSION_COUNT };
    let start = Configuration {
        agents: members.iter().map(|member| AgentPosition::from_body(view.bodies, member.id)).collect(),
        routes: vec![None; members.len()],
        is_released: members.iter().map(|member| member.target.is_none()).collect(),
        moves: Vec::new(),
        cost: 0.0,
    };
    let (radius, origin) = (geometry.get_radius(0), start.agents[0].position);
    let compute_key = |configuration: &Configuration| -> Vec<_> {
        let cells = configuration
            .agents
            .iter()
            .map(|agent| ((agent.position - origin) / radius).round().to_array().map(|coordinate| coordinate as i32));
        let is_finished = |member: usize| {
            configuration.routes[member].as_deref().is_none_or(|route| measure_length(route) <= TOLERANCE)
        };
        cells.zip((0..members.len()).map(is_finished)).collect()
    };
    let mut nodes = vec![context.create_node(start)];
    let (mut visited, mut best) = (FxHashSet::from_iter([compute_key(&nodes[0].configuration)]), 0);
    let mut queue = BinaryHeap::from([Reverse(((HEURISTIC_WEIGHT * nodes[0].remaining_length).to_bits(), 0))]);
    while nodes[best].remaining_length > 0.0
        && context.budget > 0
        && let Some(Reverse((estimate_bits, index))) = queue.pop()
    {
        let Some(action) = nodes[index].actions.pop() else { continue };
        queue.push(Reverse(((f64::from_bits(estimate_bits) + ACTION_PENALTY * radius).to_bits(), index)));
        let mut configuration = nodes[index].configuration.clone();
        match action {
            GroupAction::Advance(member) => context.advance_member(&mut configuration, member),
            GroupAction::RetreatAndAdvance(member) => context.retreat_and_advance(&mut configuration, member),
        }
        let node = context.create_node(configuration);
        if visited.insert(compute_key(&node.configuration)) {
            let penalty = node.closing_count as f64 * CLOSED_ROUTE_PENALTY * radius;
            let estimate = node.configuration.cost + HEURISTIC_WEIGHT * node.remaining_length + penalty;
            queue.push(Reverse((estimate.to_bits(), nodes.len())));
            let is_nearer =
                node.closing_count == 0 && node.remaining_length < nodes[best].remaining_length - 2.0 * radius;
            if is_nearer || node.remaining_length == 0.0 {
                best = nodes.len();
            }
            nodes.push(node);
        }
    }
    build_schedules(geometry, members, &nodes[best].configuration)
}

impl GroupContext<'_> {
    fn create_node(&mut self, mut configuration: Configuration) -> SearchNode {
        self.budget = self.budget.saturating_sub(self.members.len());
        let routes: Vec<_> =
            (0..self.members.len()).map(|member| self.get_or_find_route(&mut configuration, member)).collect();
        let mut unfinished: Vec<_> =
            (0..routes.len()).filter(|&member| measure_length(&routes[member]) > TOLERANCE).collect();
        let create_lane =
            |member: usize| Lane::from_points(routes[member].iter().copied(), self.geometry.get_radius(member));
        let lanes: Vec<_> = unfinished.iter().map(|&member| (member, create_lane(member))).collect();
        let last_direction = configuration
            .moves
            .last()
            .map_or(DVec2::ZERO, |last| (configuration.agents[last.member].position - last.path[0].position).xz());
        // First are those that go the same way as the last, so that they can follow it; and of those, the ones whose
        // targets are on the fewest routes, such as the deepest in a dead end.
        unfinished.sort_by_cached_key(|&member| {
            let (route, lane) = (&routes[member], create_lane(member));
            let (start, end) = (route[0].xz(), route[route.len() - 1].xz());
            let is_on_lane = |other: usize| {
                !lane.is_clear(configuration.agents[other].position.xz(), self.geometry.get_radius(other))
            };
            let covered_count = lanes
                .iter()
                .filter(|(other, other_lane)| *other != member && !other_lane.is_clear(end, lane.radius))
                .count();
            let blocker_count = (0..routes.len()).filter(|&other| is_on_lane(other)).count();
            Reverse((
                last_direction.dot(end - start) < 0.0,
                covered_count,
                blocker_count,
                measure_length(route).to_bits(),
            ))
        });
        let retreats = unfinished.iter().map(|&member| GroupAction::RetreatAndAdvance(member));
        let actions = retreats.chain(unfinished.iter().map(|&member| GroupAction::Advance(member))).collect();
        let remaining_length = unfinished.iter().map(|&member| measure_length(&routes[member])).sum();
        let closes_route = |&member: &usize| {
            let (position, radius) = (configuration.agents[member].position.xz(), self.geometry.get_radius(member));
            self.members[member].has_narrow_goal
                && !configuration.is_released[member]
                && !unfinished.contains(&member)
                && lanes.iter().any(|(_, lane)| !lane.is_clear(position, radius))
        };
        let closing_count = (0..routes.len()).filter(closes_route).count();
        SearchNode { configuration, remaining_length, closing_count, actions }
    }
}
