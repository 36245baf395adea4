//! The actions of the search: an agent advances along its route, and those on that make way for it, recursively.

use super::configuration::{Configuration, GroupContext, GroupMember};
use super::lattice::{EscapeRequest, STEP_LENGTH, find_escape};
use crate::geometry::TOLERANCE;
use crate::world::route::planner::{find_route_from, measure_length};
use crate::world::route::refuge::Lane;
use crate::world::route::walkability::AgentPosition;
use crate::world::state::Goal;
use glam::{DVec3, Vec3Swizzles};
use std::rc::Rc;

/// An agent tries this many ways out, each around the members that blocked the ones before.
const MAX_ESCAPE_COUNT: usize = 3;

/// In radii: how far an agent first retreats from its blocker, the factor between attempts, and their number.
const MIN_RETREAT_DISTANCE: f64 = 2.0;
const RETREAT_GROWTH_FACTOR: f64 = 1.5;
const MAX_RETREAT_COUNT: usize = 10;

/// What the search for a route counts against the budget.
const ROUTE_COST: usize = 16;

impl GroupContext<'_> {
    /// The waypoints from the position of `member` to its target, whoever is in the way; none if it is released.
    pub fn get_or_find_route(&mut self, configuration: &mut Configuration, member: usize) -> Rc<[DVec3]> {
        let (GroupMember { id, profile, target, .. }, start) =
            (&self.members[member], configuration.agents[member].position);
        let Some(position) = target.filter(|_| !configuration.is_released[member]) else { return Rc::default() };
        let find_route = || {
            self.budget = self.budget.saturating_sub(ROUTE_COST);
            let goal = Goal { position, within: 0.0, body: None };
            find_route_from(self.view, self.graphs, *id, start, goal, profile.clone()).waypoints.into()
        };
        configuration.routes[member].get_or_insert_with(find_route).clone()
    }

    /// Divides a route into steps, as far as it can be walked with no jump.
    fn subdivide_route(&mut self, member: usize, start: AgentPosition, route: &[DVec3]) -> Vec<AgentPosition> {
        let (step_length, mut path) = (STEP_LENGTH * self.geometry.get_radius(member), vec![start]);
        let (mut tester, mut agent) = (self.create_tester(member, start), start);
        for waypoint in route {
            while agent.position.xz().distance(waypoint.xz()) > TOLERANCE / 4.0 {
                let result = tester.test_segment(agent, agent.position.xz().move_towards(waypoint.xz(), step_length));
                if result.blocker.is_some() {
                    return path;
                }
                agent = *path.push_mut(result.end);
            }
        }
        path
    }

    /// Moves `member` to its target, or up to the first member that cannot make way.
    pub fn advance_member(&mut self, configuration: &mut Configuration, member: usize) {
        let route = self.get_or_find_route(configuration, member);
        let mut path = self.subdivide_route(member, configuration.agents[member], &route);
        let mut lanes = vec![Lane::from_points(route.iter().copied(), self.geometry.get_radius(member))];
        match self.clear_path(configuration, member, &path, &mut lanes, &mut Vec::new()) {
            Some((_, index)) => path.truncate(index + 1),
            None => configuration.is_released[member] |= !self.members[member].is_final,
        }
        configuration.apply_move(member, path);
    }

    /// Moves `member` back until the first member on its route has room to make way, and then advances it.
    pub fn retreat_and_advance(&mut self, configuration: &mut Configuration, member: usize) {
        let (route, radius) = (self.get_or_find_route(configuration, member), self.geometry.get_radius(member));
        let path = self.subdivide_route(member, configuration.agents[member], &route);
        let Some((blocker, index)) = self.geometry.find_blocker(&configuration.agents, member, &path) else { return };
        let center = configuration.agents[blocker].position;
        let max_length = measure_length(&route) - path[index].position.distance(path[0].position) - radius;
        let distances = std::iter::successors(Some(MIN_RETREAT_DISTANCE * radius), |distance| {
            Some(distance * RETREAT_GROWTH_FACTOR)
        });
        for distance in distances.take(MAX_RETREAT_COUNT) {
            let (mut attempt, lane) = (configuration.clone(), Lane::from_points([center].into_iter(), distance));
            if lane.is_clear(path[0].position.xz(), radius) {
                continue;
            }
            if !self.make_way(&mut attempt, member, &mut vec![lane], &mut vec![blocker]) {
                return;
            }
            self.advance_member(&mut attempt, member);
            if measure_length(&self.get_or_find_route(&mut attempt, member)) < max_length.max(TOLERANCE) {
                return *configuration = attempt;
            }
        }
    }

    /// Moves the other members off the `path` of `member`, which is the last of `lanes`. Returns the first that remains
    /// on it, and the index of the step that hits that.
    fn clear_path(
        &mut self,
        configuration: &mut Configuration,
        member: usize,
        path: &[AgentPosition],
        lanes: &mut Vec<Lane>,
        fixed_members: &mut Vec<usize>,
    ) -> Option<(usize, usize)> {
        fixed_members.push(member);
        // Members can push each other back onto the path.
        let mut attempt_count = 2 * self.members.len();
        let remaining_blocker = loop {
            let blocker = self.geometry.find_blocker(&configuration.agents, member, path);
            match blocker.filter(|(other, _)| attempt_count > 0 && !fixed_members.contains(other)) {
                Some((other, _)) if self.make_way(configuration, other, lanes, fixed_members) => attempt_count -= 1,
                _ => break blocker,
            }
        };
        fixed_members.pop();
        remaining_blocker
    }

    /// Moves `member` out of the last of `lanes`. If it returns false, `configuration` is unchanged.
    fn make_way(
        &mut self,
        configuration: &mut Configuration,
        member: usize,
        lanes: &mut Vec<Lane>,
        fixed_members: &mut Vec<usize>,
    ) -> bool {
        let mut avoided_members = fixed_members.clone();
        for _ in 0..MAX_ESCAPE_COUNT {
            let request =
                EscapeRequest { member, agents: &configuration.agents, lanes, fixed_members: &avoided_members };
            let Some(path) = find_escape(self, &request) else { return false };
            let mut attempt = configuration.clone();
            lanes.push(Lane::from_points(path.iter().map(|agent| agent.position), self.geometry.get_radius(member)));
            let blocker = self.clear_path(&mut attempt, member, &path, lanes, fixed_members);
            lanes.pop();
            let Some((blocker, _)) = blocker else {
                attempt.apply_move(member, path);
                *configuration = attempt;
                return true;
            };
            avoided_members.push(blocker);
        }
        false
    }
}
