//! Conservative bounds on where moves can go.

use crate::geometry::{TOLERANCE, fast_min};
use crate::world::motion::MoveRequest;
use glam::{DVec2, Vec3Swizzles};

/// A circle that a mover's center stays within for one move, relative to where the move starts.
#[derive(Clone, Copy, Default)]
pub struct BoundingCircle {
    pub center: DVec2,
    /// Rounded up.
    pub radius: f32,
}

impl BoundingCircle {
    /// However it slides, a move stays in the circle that has its displacement as a diameter.
    pub fn from_slide(displacement: DVec2, length: f64) -> Self {
        Self { center: displacement * 0.5, ..Self::from_length(length * 0.5) }
    }

    /// For a move that may bounce or bend.
    pub fn from_length(length: f64) -> Self {
        Self { center: DVec2::ZERO, radius: length as f32 * (1.0 + 2.0 * f32::EPSILON) }
    }

    pub fn from_request(request: &MoveRequest) -> Self {
        match request.velocity.xz() == DVec2::ZERO && request.segments.is_none() {
            true => Self::from_slide(request.displacement.xz(), request.step_length),
            false => Self::from_length(request.max_distance),
        }
    }
}

/// Well above the tolerance, and above what rounding adds up to during an extrapolation.
pub fn get_margin(position: DVec2) -> f64 {
    1000.0 * TOLERANCE + (position.x.abs() + position.y.abs()) * 1e-12
}

/// How many times `displacement` can be added to `position` before it is outside `half_extents` around zero.
pub fn count_moves_within(position: DVec2, displacement: DVec2, half_extents: DVec2) -> f64 {
    let counts = (half_extents - position * DVec2::ONE.copysign(displacement)) / displacement.abs();
    fast_min(counts.x, fast_min(counts.y, f64::INFINITY))
}
