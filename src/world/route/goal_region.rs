//! Where a route may end, and the approach to it from the last node.

use super::goal_floor::find_goal_floor;
use super::margins::CLEARANCE;

use super::walkability::{AgentPosition, WalkabilityResult, WalkabilityTester};
use super::waypoints::Waypoint;
use crate::geometry::{Footprint, TOLERANCE, fast_max, fast_min};
use crate::map::BodyId;
use crate::world::motion::deflect;
use crate::world::state::{Goal, Obstacle, Route, RouteGap, RouteJump};
use glam::{DVec2, DVec3, Vec3Swizzles};
use smallvec::SmallVec;
use std::ops::RangeInclusive;

const MAX_SLIDE_COUNT: usize = 16;

/// Within this many radii of the goal, the approach may slide along obstacles.
const SLIDE_RANGE: f64 = 4.0;

/// In radii, the step along a blocker before an approach is tried again.
const SIDESTEP_LENGTH: f64 = 0.5;

/// With no route, this many of the nodes nearest to the goal get a full approach.
pub const NEAREST_NODE_COUNT: usize = 24;

/// A goal, for one agent.
pub struct GoalRegion<'a> {
    pub goal: Goal,
    shape: Option<Footprint<'a>>,
    agent_radius: f64,
    /// Its body is a mover.
    is_mover: bool,
    /// The values of the agent's y that are on the goal's floor.
    floor: RangeInclusive<f64>,
}

/// How near an agent gets by heading straight for a goal and sliding along obstacles.
#[derive(Default)]
pub struct Approach {
    pub segment_ends: SmallVec<AgentPosition, 2>,
    pub length: f64,
    pub has_arrived: bool,
    pub gap: f64,
    /// The latest obstacle that it hit, and the normal there.
    pub blocker: Option<(Obstacle, DVec2)>,
    pub ends_at_blocker: bool,
    /// It touches the goal by a vertical jump from its end.
    pub ends_in_jump: bool,
}

impl Approach {
    /// An arrival by a level segment that is known to be walkable.
    pub fn from_segment(from: AgentPosition, position: DVec3) -> Self {
        let length = from.position.distance(position);
        let segment_ends =
            (length > TOLERANCE / 4.0).then_some(AgentPosition { position, ..from }).into_iter().collect();
        Self { segment_ends, length, has_arrived: true, ..Self::default() }
    }
}

/// A node that a search has reached and expanded.
#[derive(Clone, Copy)]
pub struct ApproachOrigin {
    pub agent: AgentPosition,
    pub waypoint: Waypoint,
    /// An upper bound on the length of a segment that a shortest route could take from it.
    pub sight_distance: f64,
    /// From the start of the search.
    pub distance: f64,
}

impl<'a> GoalRegion<'a> {
    pub fn new(goal: Goal, tester: &mut WalkabilityTester<'a>) -> Self {
        let (size, bodies) = (tester.size, tester.view.bodies);
        // In a planar scene, a point that can be walked to has no other floor.
        let has_floor = tester.falls && (goal.within > 0.0 || goal.body.is_none() && !tester.is_in_scene);
        let floor =
            if has_floor { find_goal_floor(tester.view, tester.id, goal) } else { f64::NEG_INFINITY..=f64::INFINITY };
        let is_mover = goal.body.is_some_and(|id| bodies.get(id).is_mover());
        Self { goal, is_mover, shape: goal.body.map(|id| bodies.get_footprint(id)), agent_radius: size.radius, floor }
    }

    pub fn is_point(&self) -> bool {
        self.shape.is_none() && self.goal.within == 0.0
    }

    /// Whether an approach could arrive if its first segment, from `from`, is at most `sight_distance` long.
    #[inline]
    pub fn is_in_sight(&self, from: DVec2, sight_distance: f64) -> bool {
        self.estimate_distance(from) <= sight_distance + SLIDE_RANGE * self.agent_radius
    }

    /// Whether the last segment of a shortest route could start at `waypoint`.
    pub fn may_approach_from(&self, waypoint: Waypoint) -> bool {
        waypoint.is_tangent(self.find_nearest(waypoint.position).0 - waypoint.position, self.agent_radius)
            || self.estimate_distance(waypoint.position) < SLIDE_RANGE * self.agent_radius
    }

    /// For a goal that no node reaches directly: the index of the origin and the approach that end nearest to it, and of
    /// those the shortest. The first origin is a start.
    pub fn find_nearest_approach(
        &self,
        tester: &mut WalkabilityTester,
        origin_count: usize,
        get_origin: impl Fn(usize) -> ApproachOrigin,
    ) -> (usize, Approach) {
        let gap_tolerance = CLEARANCE * self.agent_radius;
        let get_position = |index: usize| get_origin(index).agent.position.xz();
        let estimates: Vec<_> = (0..origin_count).map(|index| self.estimate_distance(get_position(index))).collect();
        let nearest_index = (0..origin_count).min_by(|&a, &b| estimates[a].total_cmp(&estimates[b])).unwrap_or(0);
        let max_gap = self.find_nearest(get_position(nearest_index)).1 + SLIDE_RANGE * self.agent_radius;
        let is_candidate =
            |&index: &usize| index == 0 || estimates[index] - get_origin(index).sight_distance <= max_gap;
        let get_gap = |index: usize| {
            let origin = get_origin(index);
            let (has_arrived, gap) = match index {
                0 => (true, 0.0),
                _ if self.may_approach_from(origin.waypoint) => {
                    let approach = self.test_approach(tester, origin.agent);
                    (approach.has_arrived, approach.gap)
                }
                _ => (false, self.find_nearest(get_position(index)).1),
            };
            (if has_arrived { 0 } else { 1 + (gap / gap_tolerance * 7.0) as u64 }, index)
        };
        let mut gaps: Vec<_> = (0..origin_count).filter(is_candidate).map(get_gap).collect();
        gaps.sort_unstable();
        // The nodes around one corner all end at the same position, so the rest of the list is sampled too.
        let sample_interval = gaps.len().div_ceil(NEAREST_NODE_COUNT);
        let sampled =
            gaps.iter().enumerate().filter(|(rank, _)| *rank < NEAREST_NODE_COUNT || rank % sample_interval == 0);
        let is_better = |(new_index, new): &(usize, Approach), (old_index, old): &(usize, Approach)| match (
            new.has_arrived,
            old.has_arrived,
        ) {
            (false, false) if (new.gap - old.gap).abs() > gap_tolerance => new.gap < old.gap,
            (new, old) if new != old => new,
            _ => {
                get_origin(*new_index).distance + new.length < get_origin(*old_index).distance + old.length - TOLERANCE
            }
        };
        sampled
            .map(|(_, &(_, index))| {
                (index, self.test_approach_with_range(tester, get_origin(index).agent, f64::INFINITY))
            })
            .reduce(|old, new| if is_better(&new, &old) { new } else { old })
            .expect("the first origin is a start")
    }

    /// Appends `approach` to the route to its origin.
    pub fn complete_route(&self, mut route: Route, approach: &Approach) -> Route {
        let waypoints = &mut route.waypoints;
        waypoints.extend(approach.segment_ends.iter().map(|agent| agent.position));
        if approach.ends_in_jump {
            route.jumps.push(RouteJump { end_index: waypoints.len(), delay_frame_count: 0 });
            waypoints.extend(waypoints.last().copied());
        }
        // The route ends against the goal or the solid that blocks it, since a touch may be what opens that solid.
        if let (Some((Obstacle::Solid(_), normal)), Some(&end)) = (approach.blocker, waypoints.last())
            && approach.ends_at_blocker
        {
            waypoints.push(end - DVec3::new(normal.x, 0.0, normal.y) * (CLEARANCE * self.agent_radius));
            route.ends_in_solid = true;
        }
        let gap = RouteGap { distance: approach.gap, obstacle: approach.blocker.map(|(obstacle, _)| obstacle) };
        Route { gap: (!approach.has_arrived).then_some(gap), ..route }
    }

    /// The result of a search from `start` that exceeded the planning limit.
    pub fn create_limit_route(&self, start: DVec3) -> Route {
        let gap = RouteGap { distance: self.find_nearest(start.xz()).1, obstacle: Some(Obstacle::PlanningLimit) };
        Route { gap: Some(gap), ..Route::from_waypoints(vec![start]) }
    }

    /// A lower bound on the remaining distance.
    #[inline(always)]
    pub fn estimate_distance(&self, from: DVec2) -> f64 {
        let center_distance = from.distance(self.goal.position.xz());
        let body_distance = match self.shape {
            None => f64::INFINITY,
            Some(Footprint::Disc { radius, .. }) => center_distance - radius,
            Some(Footprint::Edge(edge)) => edge.get_separation(from).length(),
            Some(shape) => from.distance(from.clamp(shape.get_aabb().min, shape.get_aabb().max)),
        };
        fast_max(fast_min(center_distance - self.goal.within, body_distance - self.agent_radius), 0.0)
    }

    /// The nearest position in the region, ignoring heights and obstacles, and its distance.
    pub fn find_nearest(&self, from: DVec2) -> (DVec2, f64) {
        let (center, radius) = (self.goal.position.xz(), self.agent_radius);
        let gap = fast_max(from.distance(center) - self.goal.within, 0.0);
        match self.shape.map(|shape| shape.find_closest_point(from)) {
            Some(nearest)
                if from.distance(nearest) > radius * (1.0 - CLEARANCE / 2.0)
                    && (self.goal.within == 0.0 || from.distance(nearest) - radius < gap) =>
            {
                let gap = from.distance(nearest) - radius;
                (from + (nearest - from).normalize() * (gap + radius * CLEARANCE), fast_max(gap, 0.0))
            }
            _ if self.goal.within == 0.0 => (center, if self.shape.is_some() { 0.0 } else { gap }),
            _ => (from.move_towards(center, gap), gap),
        }
    }

    fn is_reached(&self, tester: &WalkabilityTester, WalkabilityResult { end, blocker }: WalkabilityResult) -> bool {
        let is_on_level = self.floor.contains(&end.position.y);
        // Standing under a trigger is not reaching it.
        let is_near = (self.shape.is_none() || self.goal.within > 0.0)
            && end.position.xz().distance(self.goal.position.xz()) <= self.goal.within + TOLERANCE / 2.0;
        let is_in_contact = |(id, shape): (BodyId, Footprint)| {
            blocker.is_some_and(|(obstacle, _)| obstacle == Obstacle::Solid(id))
                || tester.shares_height(id, end.position.y) && shape.overlaps(end.position.xz(), self.agent_radius)
        };
        is_on_level && is_near || self.goal.body.zip(self.shape).is_some_and(is_in_contact)
    }

    pub fn test_approach(&self, tester: &mut WalkabilityTester, from: AgentPosition) -> Approach {
        self.test_approach_with_range(tester, from, SLIDE_RANGE * self.agent_radius)
    }

    /// A goal in a recess, such as a door in its frame, is hidden by the corner beside it. A slide can stall there, so an
    /// approach that ends just short of a body that does not move tries again from each side.
    fn test_approach_with_range(
        &self,
        tester: &mut WalkabilityTester,
        from: AgentPosition,
        slide_range: f64,
    ) -> Approach {
        let approach = self.slide_to_goal(tester, from, slide_range);
        let is_near = approach.gap < self.agent_radius && self.shape.is_some() && !self.is_mover;
        let Some((_, normal)) = approach.blocker.filter(|_| is_near && !approach.has_arrived) else { return approach };
        let end = approach.segment_ends.last().copied().unwrap_or(from);
        let retry_from_side = |side: f64| {
            let sidestep = tester.test_segment(end, end.position.xz() + normal.perp() * side * self.agent_radius).end;
            let rest = Some(self.slide_to_goal(tester, sidestep, slide_range)).filter(|rest| rest.has_arrived)?;
            let segment_ends =
                approach.segment_ends.iter().chain([&sidestep]).chain(&rest.segment_ends).copied().collect();
            // It costs a whole radius, so that a route around the corner is preferred.
            let length = approach.length + self.agent_radius + rest.length;
            Some(Approach { segment_ends, length, ..rest })
        };
        [SIDESTEP_LENGTH, -SIDESTEP_LENGTH].into_iter().find_map(retry_from_side).unwrap_or(approach)
    }

    /// The agent slides only while it is within `slide_range` of the goal.
    fn slide_to_goal(&self, tester: &mut WalkabilityTester, mut from: AgentPosition, slide_range: f64) -> Approach {
        let has_arrived = self.is_reached(tester, WalkabilityResult { end: from, blocker: None })
            && self.goal.body.is_none_or(|id| !tester.view.bodies.get(id).is_solid);
        let mut approach = Approach { has_arrived, ..Approach::default() };
        let mut normals = SmallVec::<DVec2, 4>::new();
        for slide_count in 0.. {
            let (position, target);
            (position, (target, approach.gap)) = (from.position.xz(), self.find_nearest(from.position.xz()));
            // In range on another floor, it goes on, since stairs may lead to the goal's.
            let is_on_other_floor =
                self.goal.within > 0.0 && approach.gap <= TOLERANCE && !self.floor.contains(&from.position.y);
            let target = if is_on_other_floor { self.goal.position.xz() } else { target };
            let displacement = deflect(target - position, &normals);
            if approach.has_arrived
                || slide_count > MAX_SLIDE_COUNT
                || slide_count > 0 && approach.gap > slide_range
                || displacement.length() < TOLERANCE / 4.0
            {
                break;
            }
            let result = tester.test_segment(from, if normals.is_empty() { target } else { position + displacement });
            let distance = result.end.position.xz().distance(position);
            if distance > TOLERANCE / 4.0 {
                normals.clear();
                approach.segment_ends.push(result.end);
                (from, approach.length) = (result.end, approach.length + distance);
            }
            approach.ends_at_blocker = result.blocker.is_some();
            normals.extend(result.blocker.map(|(_, normal)| normal));
            (approach.has_arrived, approach.blocker) =
                (self.is_reached(tester, result), result.blocker.or(approach.blocker));
        }
        if !approach.has_arrived && self.goal.body.is_some_and(|body| tester.can_touch_by_jump(from, body)) {
            (approach.has_arrived, approach.ends_in_jump, approach.ends_at_blocker) = (true, true, false);
        }
        approach
    }
}
