//! The linear motion of a disc, and its time of impact.

use super::{Aabb, TOLERANCE};
use glam::DVec2;

/// A disc moving in a straight line.
#[derive(Clone, Copy, Debug)]
pub struct Sweep {
    pub origin: DVec2,
    pub displacement: DVec2,
    pub radius: f64,
}

/// The first blocking contact of a sweep.
#[derive(Clone, Copy, Debug)]
pub struct SweepHit {
    /// The unobstructed fraction of the sweep, from 0 to 1.
    pub fraction: f64,
    /// Points out of the surface.
    pub normal: DVec2,
}

impl Sweep {
    pub fn new_stationary(position: DVec2, radius: f64) -> Self {
        Self { origin: position, displacement: DVec2::ZERO, radius }
    }

    pub fn get_position(&self, fraction: f64) -> DVec2 {
        self.origin + self.displacement * fraction
    }

    pub fn get_subsweep(&self, start_fraction: f64, end_fraction: f64) -> Self {
        Self {
            origin: self.get_position(start_fraction),
            displacement: self.displacement * (end_fraction - start_fraction),
            radius: self.radius,
        }
    }

    pub fn to_reversed(self) -> Self {
        Self { origin: self.origin + self.displacement, displacement: -self.displacement, radius: self.radius }
    }

    pub fn translate(&self, offset: DVec2) -> Self {
        Self { origin: self.origin + offset, ..*self }
    }

    pub fn get_aabb(&self) -> Aabb {
        Aabb::from_corners(self.origin, self.origin + self.displacement).expand_by_margin(self.radius)
    }
}

/// Whether `displacement` opposes `normal` by more than the rounding error of sliding along the surface.
pub fn is_moving_into(displacement: DVec2, normal: DVec2) -> bool {
    const RELATIVE_ERROR: f64 = 1e-11;
    displacement.dot(normal) < -RELATIVE_ERROR * (displacement.x.abs() + displacement.y.abs())
}

/// The direction of `separation`, or the opposite of `displacement` if `separation` is zero.
#[inline(always)]
pub fn compute_normal(separation: DVec2, displacement: DVec2) -> DVec2 {
    if separation.length_squared() > 0.0 { separation * separation.length_recip() } else { -displacement.normalize() }
}

/// The hit of a disc that initially touches or overlaps a shape at `separation`. Only approaching motion is blocked.
pub fn find_initial_hit(separation: DVec2, displacement: DVec2) -> Option<SweepHit> {
    let distance = separation.length();
    let normal = separation / distance;
    (distance > TOLERANCE * 1e-3 && is_moving_into(displacement, normal)).then_some(SweepHit { fraction: 0.0, normal })
}
