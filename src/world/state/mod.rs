//! All that decides the future of a world, as plain data. It holds no index or cache handle, so a copy is complete.

mod ballistics;
mod blocked_tasks;
mod body;
mod body_set;
mod change_log;
mod collision_filter;
mod contact_set;
mod counter_set;
mod follower_hierarchy;
mod key;
mod lifecycle;
mod navigation;
mod replay_cursor;
mod rule_state;
mod selector_index;
mod task_set;
mod world_state;

pub use ballistics::{compute_apex, compute_launch_speed};
pub use blocked_tasks::WaitCondition;
pub use body::{Activity, ReplaySource, State, Support};
pub use body_set::{BodyIds, BodySet};
pub use change_log::BodyChange;
pub use collision_filter::CollisionFilter;
pub use contact_set::ContactSet;
pub use key::{KeyEncoder, StateKey};
pub use navigation::{
    AvoidedBody, Goal, GroupSchedule, Obstacle, PlacedBodies, ProgressTimer, ProgressWindow, Route, RouteFollower,
    RouteGap, RouteJump, ScheduledStep, SteeringState, SteeringTarget, TourState, WalkPriority, WalkState, YieldState,
};
pub use replay_cursor::{ReplayCursor, UnsweptStep};
pub use selector_index::SelectorMembers;
pub use task_set::{Bindings, LoopFrame, Task, TaskId, Wait};
pub use world_state::WorldState;
