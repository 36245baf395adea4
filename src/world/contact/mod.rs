//! The narrow phase: a frame's paths and the previous contacts, into `touch`, `collision` and `release`.

mod blocking;
mod emitter;
mod frame_paths;
mod initial_contacts;
mod narrow_phase;
mod overlap;
mod reconciliation;
mod relative;
mod replay_collider;
mod sweep;
mod traced;
mod trajectories;
mod volatile;

pub use blocking::list_blocking_contacts;
pub use emitter::ContactEmitter;
pub use frame_paths::{FramePaths, MoveSummary, MoveView, Turn};
pub use initial_contacts::find_initial_contacts;
pub use narrow_phase::{ContactBuffers, find_contact_changes};
pub use overlap::{
    ContactTarget, TRACE_ROUNDING, are_side_by_side, get_shared_heights, interpenetrate, is_against,
    overlaps_non_blocking, rests_on,
};
pub use reconciliation::{is_contact_valid, reconcile_contacts, release_departed};
pub use relative::{RelativeContacts, RelativeMotion};
pub use sweep::{ContactInterval, PathView};
pub use traced::{find_recorded_surfaces, find_traced_changes};
pub use volatile::{VolatileContacts, is_volatile_contact};
