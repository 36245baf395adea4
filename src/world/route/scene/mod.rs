//! The geometry of a level that is flat for the agent: it has one floor, and every obstacle blocks at that height.
//!
//! There, a segment is walkable if it hits no edge or disc. So one scan of a grid gives the exact edges of a waypoint,
//! and no segment needs the character controller.

mod cone_scan;
mod grid;
mod obstacles;

pub use cone_scan::ConeScanner;
pub use obstacles::PlanarScene;
