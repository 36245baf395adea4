//! Partitions the ground into regions in which the player overlaps a constant set of shapes.

mod capsule;
mod distance;
mod partition;
mod path;
mod shapes;

pub use distance::{BorderSamples, DistanceField, measure_segment_distance};
pub use partition::{BorderPiece, Partition};
pub use path::find_region_path;
pub use shapes::{GroundShape, ShapeSet};
