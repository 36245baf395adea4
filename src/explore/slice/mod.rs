//! Static analysis: the part of a map's state and rules on which a claim can depend.

mod dependencies;
mod effects;
mod graph;
mod relevance;

pub use dependencies::{Dependencies, FrameCauses};
pub use effects::{EventKey, Proximity, Variable, Zone, select_bodies};
pub use relevance::Slice;
