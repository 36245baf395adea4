//! The actions. Each takes effect at once, emits its event, and then the contacts that it causes.

mod attributes;
mod body_mutation;
mod control;
mod lifecycle;
mod messages;
mod relocation;
mod replay_cursors;
mod script_control;

pub use attributes::change_attributes;
pub use body_mutation::{convert_to_mover, set_state, shift_subtree, update_contacts};
pub use control::{jump_body, push_body, run_routine, steer_body};
pub use lifecycle::{disable_body, enable_body, remove_body, toggle_body};
pub use messages::{CounterUpdate, send_signal, update_counter};
pub use relocation::{activate_copy, repeat_jump, respawn_body, spawn_body, teleport_body};
pub use replay_cursors::{count_frames_until, get_keyframes};
pub use script_control::{end_script, update_pause};
