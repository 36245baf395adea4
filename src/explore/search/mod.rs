//! Symbolic search of a model: locations are enumerated, and the variables' codes are binary decision diagrams.

mod clock;
mod encoding;
mod greedy;
mod plan;
mod reachability;
mod site;
mod system;
mod timing;

pub use greedy::find_greedy_plan;
pub use plan::shorten_plan;
pub use reachability::{ForwardSearch, PlanStep, StateSet, extend_backward};
pub use system::{SearchState, Transition, TransitionKind, TransitionSystem};
pub use timing::find_timed_plan;
