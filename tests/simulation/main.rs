//! Short maps and their expected events.

mod blocked_tasks;
#[path = "../common/mod.rs"]
mod common;
mod errors;
mod kinematics;
mod library;
mod motion;
mod queries;
mod rooms;
mod rules;
mod scripts;
mod syntax;
mod velocity;
mod verdicts;
mod walk;

const CONTACT_KINDS: &str = "touch release";
