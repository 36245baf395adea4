//! The candidates near a position. A query may find too many, never too few; the exact tests come later.

mod collider;
mod grid;
mod layers;
mod space;
mod view;

pub use collider::ColliderId;
pub use layers::LAYER_COUNT;
pub use space::Space;
pub use view::SpaceView;
