//! Reachability and path finding.
//!
//! A shortest route bends only at corners. So the search runs over rings of [`waypoints`] around corners, joined by
//! segments that the character controller has tested ([`walkability`]). A segment is tested only when the search needs
//! it, and the result is kept in a visibility graph that all agents of one [`NavigationProfile`] share. Where the level
//! is flat for the agent, [`scene`] finds the same segments without the controller.

mod fall;
mod flood_fill;
mod goal_floor;
mod goal_region;
mod graph_cache;
mod joint;
mod jump;
mod limits;
mod margins;
mod navigation_profile;
mod node_pool;
mod obstacle_set;
mod occlusion_culling;
mod planar;
mod planner;
mod reachability;
mod refuge;
mod scene;
mod search;
mod tour;
mod visibility_graph;
mod walkability;
mod waypoints;

pub use goal_floor::find_goal_floor;
pub use graph_cache::VisibilityGraphCache;
pub use joint::{GroupMember, plan_group};
pub use navigation_profile::NavigationProfile;
pub use planner::{can_walk_straight, find_local_route, find_route, find_route_from, measure_length};
pub use reachability::{PartialRoute, ReachabilityQuery};
pub use refuge::{Lane, RefugeRequest, find_refuge};
pub use tour::plan_tour;
