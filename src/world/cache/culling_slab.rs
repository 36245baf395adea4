//! A slab along a mover's heading. An AABB around a long diagonal move has many things that the move passes far from.

use glam::{DVec2, Vec2};

/// It runs through the center of a region, from which positions are measured. The default is infinitely wide.
#[derive(Clone, Copy, Default)]
pub struct CullingSlab {
    /// Scaled so that a position on the slab's edge has a dot product of 1.
    normal: Vec2,
}

impl CullingSlab {
    /// One that extends `half_width` to each side of `position`.
    pub fn new(position: DVec2, heading: DVec2, half_width: f64) -> Self {
        let normal = heading.perp().normalize_or_zero();
        Self { normal: (normal / (position.dot(normal).abs() + half_width)).as_vec2() }
    }

    /// At least the fraction of its half-width that `distance` can take up.
    fn get_fraction(self, distance: f32) -> f32 {
        distance * self.normal.abs().element_sum()
    }

    pub fn contains_circle(self, center: Vec2, radius: f32) -> bool {
        center.dot(self.normal).abs() + self.get_fraction(radius) <= 1.0
    }

    /// How many times `displacement` can be added to `center` while it contains the circle. NaN is for ever.
    pub fn count_moves_within(self, center: Vec2, displacement: Vec2, radius: f32) -> f32 {
        let drift = displacement.dot(self.normal);
        (1.0 - self.get_fraction(radius) - center.dot(self.normal) * 1f32.copysign(drift)) / drift.abs()
    }

    pub fn intersects_circle(self, center: DVec2, radius: f64) -> bool {
        let normal = self.normal.as_dvec2();
        let excess = center.dot(normal).abs() - 1.0;
        excess * excess.abs() <= radius * radius * normal.length_squared()
    }
}
