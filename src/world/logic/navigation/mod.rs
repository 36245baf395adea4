//! `goto` and `walk`.

mod crowd;
mod detour;
mod link_chain;
mod obstruction;
mod planning;
mod progress;
mod replanning;
mod route_following;
mod steering;
mod tour;

pub use planning::{list_stationary_movers, locate_movers};
pub use steering::{review_navigation, start_navigation, steer_bodies};
