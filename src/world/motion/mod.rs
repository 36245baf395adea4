//! One move of one body: sweep, slide, step and fall. It returns a path and mutates nothing in the world.

mod character_controller;
mod collision_response;
mod movement;
mod path;
mod shape_cast;

pub use character_controller::{CharacterController, deflect};
pub use movement::{MoveRequest, MoveResult, compute_move, compute_support, slide_on_level};
pub use path::{Path, PathSegment, SurfaceHits};
pub use shape_cast::{ShapeCaster, get_first_chunk_fraction};
