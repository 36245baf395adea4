//! Map to events: steps a map's bodies, scripts and rules frame by frame. It knows no file or output format.
//!
//! Each directory imports only from those before it: `state`, `broad_phase`, `motion`, `contact`, `query`, `route`,
//! `logic`, `cache`, `step`, and `api`, which is the public face of them all.

mod api;
mod bits;
mod broad_phase;
mod cache;
mod contact;
mod event;
mod frame_log;
mod logic;
mod motion;
mod prefetch;
mod query;
mod route;
mod state;
mod step;

pub use api::{Action, Change, ConditionWatch, Options, SuspendedRule, World};
pub use broad_phase::ColliderId;
pub use event::{Bump, Cause, Contact, Event, EventKinds};
pub use logic::{AssertionFailure, ObservedValue, PatternIndex, StuckWalk};
pub(crate) use prefetch::prefetch;
pub use query::CastHit;
pub use route::{PartialRoute, ReachabilityQuery};
pub use state::{Obstacle, Route, RouteGap, State, StateKey};
