//! Read-only overlap tests, shape casts and ray casts, for actions, lints, routes and the library.

mod casts;
mod placement;

pub use casts::{CastHit, cast_ray, cast_shape, get_obstacle, has_line_of_sight, list_overlapping_bodies};
pub use placement::{
    find_nearest_height, find_nearest_room_edge, find_overlapping_wall, find_surrounding_pillar,
    has_clearance_for_size, list_penetrated_solids, would_penetrate,
};
