//! Resolves the conflicts between walkers.
//!
//! A blocked walker makes those of lower priority yield: each goes to a refuge beside its route, and makes others yield
//! in turn with the priority that it inherits. That is cheap, and enough where there is room. Where a walker has no
//! refuge, makes no progress or would close a corridor by arriving, the walkers around it follow a joint plan.

mod blocking;
mod group;
mod review;
mod walkers;
mod yielding;

pub use review::review_walkers;
