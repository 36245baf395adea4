//! Scripts, rules and the event queue: one interpreter for all of them, and the actions that they take.

pub mod actions;
mod blocked_queue;
mod conditions;
mod context;
mod event_queue;
mod interpreter;
mod links;
mod matching;
mod navigation;
mod replay;
mod report;
mod rules;
mod scheduler;
mod selection;

pub use conditions::ConditionEvaluator;
pub use context::LogicContext;
pub use event_queue::EventQueue;
pub use interpreter::run_task;
pub use matching::{PatternIndex, index_rule_patterns, list_matching_patterns};
pub use navigation::{list_stationary_movers, locate_movers, steer_bodies};
pub use replay::{dispatch_events_and_recorded_jumps, steer_replayed_bodies};
pub use report::{AssertionFailure, ExecutionCounts, ObservedValue, RunReport, StuckWalk};

pub use rules::{dispatch_events, dispatch_events_before, fire_timed_rules};
pub use scheduler::{finish_moves, has_pending_work, run_due_tasks};
