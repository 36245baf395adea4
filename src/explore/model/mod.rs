//! A finite abstraction of every play. Each real play is a path in it, and the transitions that it calls certain are
//! possible from every real state that their source stands for. The effects of rules come from the interpreter.

mod abstraction;
mod batch;
mod counter_domain;
mod evaluation;
mod frame;
mod motion;
mod moves;
mod range;
mod range_cache;
mod sequences;
mod state;
mod variables;

pub use abstraction::{Model, MoveDependencies};
pub use frame::{FrameSummary, MoveOutcome};
pub use moves::{Motion, PlayerMove, Prelude};
pub use state::{EXCLUDED_INDEX, GOAL_INDEX, ModelLocation, PlayerState, Timer, WaitStatus};
