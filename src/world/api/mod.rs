//! [`World`]: the simulation as programs and checks see it.

mod accessors;
mod action;
mod condition_watch;
mod lint_queries;
mod probe;
mod spatial_queries;
mod world;

pub use action::{Action, Change};
pub use condition_watch::ConditionWatch;
pub use probe::SuspendedRule;
pub use world::{Options, World};
