//! The state of each `goto` and `walk` that is under way.

use crate::map::{BodyId, Frame, RoomId};
use crate::parser::syntax::StepIndex;
use glam::DVec3;
use std::sync::Arc;

/// Anywhere `within` a distance of `position` will do, and so will contact with `body`.
#[derive(Clone, Copy, PartialEq)]
pub struct Goal {
    pub position: DVec3,
    pub within: f64,
    pub body: Option<BodyId>,
}

/// What is in the way of a route.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Obstacle {
    /// A solid body.
    Solid(BodyId),
    /// A room's wall, or a step with no headroom.
    Room(RoomId),
    /// A body that `avoid=` selects.
    Avoided(BodyId),
    /// The bounds, or a bottomless drop.
    Edge,
    /// The search ended at the planning limit, so a route may exist.
    PlanningLimit,
}

/// How a route falls short of its goal.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RouteGap {
    /// From its end to the goal, on the ground.
    pub distance: f64,
    /// What is in the way at its end.
    pub obstacle: Option<Obstacle>,
}

/// The way to a goal, or to the reachable position nearest to it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Route {
    /// The positions to go through in straight lines, the start first.
    pub waypoints: Vec<DVec3>,
    /// The last waypoint is a little way into a solid, so that the walker touches it.
    pub ends_in_solid: bool,
    /// `None` if it reaches the goal.
    pub gap: Option<RouteGap>,
    /// In the order of `waypoints`.
    pub(crate) jumps: Vec<RouteJump>,
}

impl Route {
    pub(crate) fn from_waypoints(waypoints: Vec<DVec3>) -> Self {
        Self { waypoints, ends_in_solid: false, gap: None, jumps: Vec::new() }
    }

    /// Whether the segment that ends at `waypoints[end_index]` starts with a jump.
    pub fn is_jump(&self, end_index: usize) -> bool {
        self.jumps.iter().any(|jump| jump.end_index == end_index)
    }
}

/// A segment of a route that starts with a jump.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct RouteJump {
    /// The index of the waypoint that it ends at.
    pub end_index: usize,
    /// The frames between the takeoff and the first horizontal move.
    pub delay_frame_count: u16,
}

/// Bodies and their positions, in the order declared.
pub type PlacedBodies = Arc<[(BodyId, DVec3)]>;

/// A body to keep out of, and the clearance to leave around it.
#[derive(Clone, Copy, PartialEq)]
pub struct AvoidedBody {
    pub id: BodyId,
    pub position: DVec3,
    pub clearance: f64,
}

/// A route, what it was planned around, and how far along it the walker is.
#[derive(Clone)]
pub struct RouteFollower {
    pub route: Route,
    pub goal: Goal,
    pub layout_version: u64,
    pub stationary_movers: PlacedBodies,
    pub avoided: Arc<[AvoidedBody]>,
    /// While it is in a jump, the frames until its first horizontal move.
    pub jump_delay: Option<u16>,
    /// The waypoint that it is heading for, now and once this frame's move is made.
    pub next_index: usize,
    pub index_after_move: usize,
}

/// The lesser has the right of way: the earlier walk, then the player (`None`), then the body that is declared first.
pub type WalkPriority = (Frame, Option<BodyId>);

/// A walker that is clearing the way for another.
#[derive(Clone)]
pub struct YieldState {
    /// The walker that it blocked, which may be yielding too.
    pub requester: BodyId,
    /// The end of the chain of requesters, whose priority it inherits.
    pub root: BodyId,
    /// The path to its refuge.
    pub follower: RouteFollower,
    /// The movers that have not cleared that path, and that the next path must go around.
    pub fixed_movers: Vec<BodyId>,
    /// If set, it follows a joint plan and is in no chain of requesters. `follower` has the steps released so far.
    pub schedule: Option<GroupSchedule>,
}

/// One walker's part of a joint plan.
#[derive(Clone)]
pub struct GroupSchedule {
    pub members: Arc<[BodyId]>,
    /// The steps that have not been released, the next one last.
    pub pending_steps: Vec<ScheduledStep>,
}

#[derive(Clone)]
pub struct ScheduledStep {
    /// Where it ends.
    pub position: DVec3,

    /// The steps that must be taken before it, each as a walker and an index.
    pub dependencies: Vec<(BodyId, usize)>,
}

/// What the timeouts of a walk are measured from.
#[derive(Clone, Copy, Default)]
pub struct ProgressTimer {
    /// The nearest that it has been to its goal, along its route.
    pub min_distance: Option<f64>,
    /// The longest that its route has been since then.
    pub max_distance: f64,
    /// The reviews since it, or a walker that it waits for, was nearer than ever to its goal.
    pub idle_review_count: u32,
    /// The reviews at which movers held it up, since it was itself nearer than ever.
    pub held_review_count: u32,
}

/// The bodies that a `walk each` has yet to visit.
#[derive(Clone, Hash)]
pub struct TourState {
    /// The current one is last.
    pub targets: Vec<BodyId>,
    pub is_ordered: bool,
}

#[derive(Clone, Default)]
pub struct WalkState {
    pub follower: Option<RouteFollower>,
    pub tour: Option<TourState>,
    pub priority: WalkPriority,
    pub yielding: Option<Box<YieldState>>,
    /// The consecutive reviews at which it was blocked, and the movers that blocked it at the latest.
    pub blocked_review_count: u32,
    pub blockers: Vec<BodyId>,
    /// The reviews until it may form a group again.
    pub group_delay_review_count: u32,
    pub timer: ProgressTimer,
    /// It has been displaced from its route.
    pub needs_replan: bool,
    /// It reached its goal in a jump, and arrives when it lands.
    pub has_reached_goal: bool,
    /// It has replanned for a change since the last review. Where things change all the time, once is enough.
    pub has_replanned: bool,
    /// The world's mutation count when it last looked at what it avoids.
    pub mutation_count: u64,
    /// Since the last review: how far it has tried to go, and how much of that it has gained.
    pub attempted_distance: f64,
    pub gained_distance: f64,
    /// The shortest remaining route so far, and the replans since that.
    pub min_remaining_distance: Option<f64>,
    pub replan_count: u32,
}

impl WalkState {
    /// The path that it is on: to its refuge, or else to its goal.
    pub fn get_active_follower(&self) -> Option<&RouteFollower> {
        self.yielding.as_ref().map(|yielding| &yielding.follower).or(self.follower.as_ref())
    }

    pub fn get_active_follower_mut(&mut self) -> Option<&mut RouteFollower> {
        self.yielding.as_mut().map(|yielding| &mut yielding.follower).or(self.follower.as_mut())
    }

    pub fn get_schedule(&self) -> Option<&GroupSchedule> {
        self.yielding.as_ref()?.schedule.as_ref()
    }

    pub fn get_schedule_mut(&mut self) -> Option<&mut GroupSchedule> {
        self.yielding.as_mut()?.schedule.as_mut()
    }

    pub fn is_in_group(&self) -> bool {
        self.get_schedule().is_some()
    }

    /// Whether no step of a joint plan is left to it, which is also so if it is in no group.
    pub fn has_finished_schedule(&self) -> bool {
        self.yielding.as_ref().is_none_or(|yielding| {
            let is_at_end = yielding.follower.next_index == yielding.follower.route.waypoints.len();
            yielding.schedule.as_ref().is_none_or(|schedule| schedule.pending_steps.is_empty() && is_at_end)
        })
    }

    pub fn is_jumping(&self) -> bool {
        self.follower.as_ref().is_some_and(|follower| follower.jump_delay.is_some())
    }

    /// The walkers and other movers that it waits for.
    pub fn iter_awaited(&self) -> impl Iterator<Item = BodyId> {
        let members = self.get_schedule().into_iter().flat_map(|schedule| schedule.members.iter().copied());
        self.blockers.iter().copied().chain(self.yielding.as_ref().map(|yielding| yielding.requester)).chain(members)
    }
}

/// The step is kept while the body is where it is expected, so that each frame's move has the same bits.
#[derive(Clone, Copy)]
pub struct SteeringTarget {
    pub position: DVec3,
    pub step: DVec3,
    pub distance_per_frame: f64,
    pub expected_position: DVec3,
}

/// The second over which a `goto`'s progress is measured.
#[derive(Clone, Copy)]
pub struct ProgressWindow {
    pub start: DVec3,
    pub direction: DVec3,
    pub frame_count: u32,
    pub attempted_distance: f64,
}

#[derive(Clone)]
pub struct SteeringState {
    /// The `goto` or `walk` step.
    pub step_index: StepIndex,
    /// Where its PLACE was when it last steered, and the body there.
    pub destination: (DVec3, Option<BodyId>),
    /// `None` while the body cannot move.
    pub target: Option<SteeringTarget>,
    pub window: Option<ProgressWindow>,
    pub walk: Option<Box<WalkState>>,
    pub is_stuck: bool,
}
