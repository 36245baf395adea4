//! Proves claims about every possible play of a map: that a goal can be met, cannot be, or can always still be.
//!
//! ```
//! use mapsim::explore::{ClaimVerdict, Explorer, Limits};
//!
//! let map = mapsim::Map::parse(
//!     "trigger key (200 0 0) 16
//!      trigger exit (0 0 200) 16
//!      player (0 0 0)
//!      on touch player key: remove exit
//!      expect can always touch player exit",
//! )?;
//! let reports = Explorer::new(&map, &[])?.judge_claims(Limits::default(), |_, _| {});
//! assert_eq!(reports[0].verdict, ClaimVerdict::Fails);
//! assert_eq!(reports[0].witness.as_ref().unwrap().script, "script player:\n  walk key\nend\n");
//! # Ok::<(), mapsim::Error>(())
//! ```

mod explorer;
mod goal;
mod ground;
mod interner;
mod limits;
mod model;
mod prover;
mod report;
mod search;
mod slice;
mod softlock_survey;
mod termination;
mod witness;
mod witness_tracker;

pub use explorer::{Explorer, has_claims};
pub use limits::Limits;
pub use report::{ClaimReport, ClaimVerdict, Witness};
pub use witness_tracker::WitnessTracker;
