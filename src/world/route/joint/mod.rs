//! Plans the moves of a group of agents together, for conflicts that yielding cannot resolve.
//!
//! [`search`] finds a sequence of moves of one agent at a time. [`schedule`] then keeps only the order of the steps that
//! come near each other, so that the agents move at once and at any speeds.

mod configuration;
mod lattice;
mod pushing;
mod schedule;
mod search;

pub use configuration::GroupMember;
pub use search::plan_group;
