//! Where a body could walk to, by one flood fill over the graph that `walk` uses.

use super::fall::ReachableSet;
use super::flood_fill::FloodFill;
use super::goal_region::GoalRegion;
use super::navigation_profile::NavigationProfile;
use super::search::AStarSearch;
use super::visibility_graph::VisibilityGraph;
use super::walkability::{AgentPosition, WalkabilityTester};
use crate::map::BodyId;
use crate::world::broad_phase::{Space, SpaceView};
use crate::world::contact::get_shared_heights;
use crate::world::motion::{ShapeCaster, compute_support};
use crate::world::state::{BodySet, Goal, Obstacle, State};
use glam::DVec3;
use std::sync::Arc;

/// Searches for routes from one position, in a copy of the world in which every body is enabled.
pub struct ReachabilityQuery<'m> {
    bodies: BodySet<'m>,
    space: Space<'m>,
    id: BodyId,

    flood: FloodFill,
    graph: VisibilityGraph,
    /// Computed when the flood fill first ends without reaching a trigger.
    reachable: Option<ReachableSet>,
}

/// How near a body can get to something that it cannot reach.
#[derive(Clone, Copy)]
pub struct PartialRoute {
    pub position: DVec3,
    pub gap: f64,
    pub obstacle: Option<Obstacle>,
    /// Whether the body at `pos` is within the trigger's range of y.
    pub is_level: bool,
}

fn create_trigger_goal(view: SpaceView, trigger: BodyId) -> Goal {
    Goal { position: view.bodies.get_position(trigger), within: 0.0, body: Some(trigger) }
}

/// Puts the mover `id` at `position`, and returns its profile there.
fn place_agent(
    bodies: &mut BodySet,
    space: &mut Space,
    id: BodyId,
    position: DVec3,
    ignored_solids: Arc<[BodyId]>,
) -> NavigationProfile {
    bodies.set_position(id, position);
    let bottom_y = bodies.get(id).get_bottom_y();
    bodies.get_mover_mut(id).support.last_floor = bottom_y;
    space.prepare_queries(bodies, id);
    bodies.get_mover_mut(id).support =
        compute_support(&mut ShapeCaster::new(SpaceView::new(bodies, space), id, &mut Vec::new(), false), true);
    let is_stationary = |&other: &BodyId| {
        other != id
            && bodies.get(other).is_mover()
            && bodies.get(other).is_solid
            && ignored_solids.binary_search(&other).is_err()
    };
    let mut profile = NavigationProfile::new(bodies, id);
    profile.stationary_movers =
        bodies.iter_ids().filter(is_stationary).map(|other| (other, bodies.get_position(other))).collect();
    profile.ignored_solids = ignored_solids;
    profile
}

impl<'m> ReachabilityQuery<'m> {
    /// The mover `id` starts at `position`, and walks even if the map replays it. The sorted `ignored_solids` do not block
    /// it; nor, if `is_unbounded`, does the edge of the world.
    pub fn new(
        bodies: &BodySet<'m>,
        id: BodyId,
        position: DVec3,
        ignored_solids: Arc<[BodyId]>,
        is_unbounded: bool,
    ) -> Self {
        let mut bodies = bodies.clone();
        bodies.iter_ids().for_each(|other| bodies.get_mut(other).state = State::Present);
        bodies.replace_replay_box_with_disc(id);
        bodies.get_mover_mut(id).replay = None;
        let mut space = Space::new(bodies.map, &bodies, false);
        let mut profile = place_agent(&mut bodies, &mut space, id, position, ignored_solids);
        profile.is_unbounded = is_unbounded;
        let (view, mut flood) = (SpaceView::new(&bodies, &space), FloodFill::default());
        let mut graph = VisibilityGraph::new(view, id, profile, None);
        flood.add_start(&mut graph, view, id, AgentPosition::from_body(&bodies, id));
        Self { bodies, space, id, flood, graph, reachable: None }
    }

    /// Makes it a query from `position` with other `ignored_solids`. It keeps what is still valid of its graph.
    pub fn restart_search(&mut self, position: DVec3, ignored_solids: Arc<[BodyId]>) {
        let mut profile = place_agent(&mut self.bodies, &mut self.space, self.id, position, ignored_solids);
        profile.is_unbounded = self.graph.context.profile.is_unbounded;
        let view = SpaceView::new(&self.bodies, &self.space);
        self.graph.set_profile(view, self.id, profile);
        (self.flood, self.reachable) = (FloodFill::default(), None);
        self.flood.add_start(&mut self.graph, view, self.id, AgentPosition::from_body(&self.bodies, self.id));
    }

    /// Whether it can touch the trigger. In a flat level that is known without the closest approach, which costs more.
    pub fn can_reach(&mut self, trigger: BodyId) -> bool {
        if self.flood.has_start_off_scene {
            return self.find_partial_route(trigger).is_none();
        }
        let (view, id, graph, flood) =
            (SpaceView::new(&self.bodies, &self.space), self.id, &mut self.graph, &mut self.flood);
        let goal = create_trigger_goal(view, trigger);
        if flood.advance_to(graph, view, id, goal) {
            return true;
        }
        let reachable = self.reachable.get_or_insert_with(|| ReachableSet::new(graph, view, id, flood));
        let mut tester = flood.create_tester(view, id, &graph.context);
        flood.has_direct_approach(&graph.storage, &GoalRegion::new(goal, &mut tester), &mut tester)
            || reachable.can_fall_through(graph, view, id, trigger)
    }

    /// Whether the flood fill has ended at the planning limit, so that what it has not reached may be reachable.
    pub fn exceeds_limit(&self) -> bool {
        self.flood.exceeds_limit(&self.graph.storage)
    }

    /// `None` if it can touch the trigger, on foot, in a jump or in a fall. If the obstacle is
    /// [`Obstacle::PlanningLimit`], that is not known.
    pub fn find_partial_route(&mut self, trigger: BodyId) -> Option<PartialRoute> {
        let (view, id, graph, flood) =
            (SpaceView::new(&self.bodies, &self.space), self.id, &mut self.graph, &mut self.flood);
        let goal = create_trigger_goal(view, trigger);
        if flood.advance_to(graph, view, id, goal) {
            return None;
        }
        let reachable = self.reachable.get_or_insert_with(|| ReachableSet::new(graph, view, id, flood));
        let mut tester = flood.create_tester(view, id, &graph.context);
        let (from, approach) =
            flood.find_nearest_approach(&graph.storage, &GoalRegion::new(goal, &mut tester), &mut tester);
        if approach.has_arrived || reachable.can_fall_through(graph, view, id, trigger) {
            return None;
        }
        let position = approach.segment_ends.last().unwrap_or(&from).position;
        let obstacle = match flood.exceeds_limit(&graph.storage) {
            true => Some(Obstacle::PlanningLimit),
            false => approach.blocker.map(|(obstacle, _)| obstacle),
        };
        let is_level = get_shared_heights(view.bodies, id, trigger).contains(position.y);
        Some(PartialRoute { position, gap: approach.gap, obstacle, is_level })
    }

    /// Whether the top of `solid` is low enough that steps or drops may lead onto it.
    pub fn may_stand_on(&self, solid: BodyId) -> bool {
        self.bodies.get(solid).get_top_y() <= self.graph.context.obstacles.max_top_y
    }

    /// The positions at which it can walk from inside the rooms to outside them all, nearest first.
    pub fn list_room_exits(&mut self) -> Vec<DVec3> {
        let (space, mut exits) = (&self.space, Vec::new());
        if space.is_in_any_room(self.bodies.get_position(self.id)) {
            let VisibilityGraph { context, storage, pool } = &mut self.graph;
            let mut tester = WalkabilityTester::new(SpaceView::new(&self.bodies, space), self.id, context);
            let start = tester.find_start(AgentPosition::from_body(&self.bodies, self.id));
            AStarSearch::new(storage, pool, tester, start).traverse_edges(|mut inside, mut outside| {
                if space.is_in_any_room(outside) {
                    return true;
                }
                outside.y = inside.y;
                for _ in 0..f64::MANTISSA_DIGITS {
                    let middle = (inside + outside) * 0.5;
                    *(if space.is_in_any_room(middle) { &mut inside } else { &mut outside }) = middle;
                }
                exits.push(inside);
                false
            });
        }
        exits
    }
}
