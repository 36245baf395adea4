//! A map simulator and event tracer: the library behind the `sim` command.
//!
//! Text becomes a [`Map`], a map becomes a [`World`], and stepping a world yields [`Event`]s. The map's own rules answer
//! them, and so can a program, with [`Action`]s:
//!
//! ```
//! use mapsim::{Action, Event, Map, World};
//!
//! let map = Map::parse(
//!     "counter score
//!      trigger coin (100 0 0) 10
//!      trigger coin (200 0 0) 10
//!      player (0 0 0)
//!      script player: goto (300 0 0)
//!      on remove coin: add score 10",
//! )?;
//! let mut world = World::new(&map)?;
//! while !world.is_at_rest() {
//!     for event in world.step()?.to_vec() {
//!         if let Event::Touch(contact) = event {
//!             world.apply(Action::Remove(contact.other))?;
//!         }
//!     }
//! }
//! assert_eq!(world.counter(None, "score"), Some(20));
//! # Ok::<(), mapsim::Error>(())
//! ```
//!
//! [`run`] steps a world to its end and hands each frame to a [`Sink`], such as one of the [printers](mod@print):
//!
//! ```
//! use mapsim::{Filter, Map, World, print::Json};
//!
//! let map = Map::parse("solid box (0 0 80) 32 \n player (0 0 0) \n script player: move (0 0 600) for 4f")?;
//! let mut trace = Vec::new();
//! mapsim::run(&mut World::new(&map)?, Some(8), Json::lines(&mut trace, Filter::default()))?;
//! let touch = r#"{"frame":2,"event":"touch","actor":"player","other":"box","pos":[0.0,0.0,16.0]}"#;
//! assert!(String::from_utf8(trace)?.contains(touch));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod check;
pub mod explore;
mod geometry;
mod map;
mod parser;
pub mod print;
mod runner;
mod world;

pub use glam::DVec3;
pub use map::{BodyId, Frame, LayerKind, LayerSummary, LevelSummary, Map, RoomId, Tally};
pub use parser::{Diagnostic, Error, EventKind, Location, MAX_FPS, Name, Severity, printable};
pub use runner::{Filter, Reason, RunError, Sink, run};
pub use world::{
    Action, Bump, CastHit, Cause, Change, Contact, Event, EventKinds, Obstacle, Options, Route, RouteGap, State,
    StateKey, World,
};
