//! Path finding in a [`PlanarScene`](super::scene::PlanarScene), whose edges need no test.

mod graph;
mod search;

pub use graph::PlanarGraph;
pub use search::PlanarSearch;
