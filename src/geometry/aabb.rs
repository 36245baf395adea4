//! Axis-aligned bounding boxes, in exact and packed form.

use super::TOLERANCE;
use glam::{DVec2, DVec4, Vec4, Vec4Swizzles};

/// A bounding box aligned with the x and z axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    pub min: DVec2,
    pub max: DVec2,
}

impl Aabb {
    /// Contains no point, and is the identity of `union`.
    pub const EMPTY: Self = Self { min: DVec2::INFINITY, max: DVec2::NEG_INFINITY };

    #[inline]
    pub fn from_corners(a: DVec2, b: DVec2) -> Self {
        Self { min: a.min(b), max: a.max(b) }
    }

    #[inline]
    pub fn from_circle(center: DVec2, radius: f64) -> Self {
        Self { min: center - radius, max: center + radius }
    }

    #[inline]
    pub fn expand_by_margin(self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn contains(self, other: Self) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }

    #[inline]
    pub fn intersects(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    #[inline]
    pub fn translate(self, offset: DVec2) -> Self {
        Self { min: self.min + offset, max: self.max + offset }
    }

    #[inline]
    pub fn get_center(self) -> DVec2 {
        (self.min + self.max) * 0.5
    }

    #[inline]
    pub fn get_size(self) -> DVec2 {
        self.max - self.min
    }

    pub fn get_corners(self) -> [DVec2; 4] {
        [self.min, DVec2::new(self.max.x, self.min.y), self.max, DVec2::new(self.min.x, self.max.y)]
    }
}

/// An AABB rounded outward to `(min x, min z, -max x, -max z)`, so that one comparison tests for overlap.
#[derive(Clone, Copy, Debug)]
pub struct PackedAabb(pub(super) Vec4);

impl PackedAabb {
    pub const EMPTY: Self = Self(Vec4::INFINITY);

    #[inline]
    pub fn new(aabb: Aabb) -> Self {
        let bounds = DVec4::new(aabb.min.x, aabb.min.y, -aabb.max.x, -aabb.max.y).as_vec4();
        Self(bounds - (bounds.abs() * (2.0 * f32::EPSILON) + 4.0 * TOLERANCE as f32))
    }

    #[inline]
    pub fn intersects(self, other: Self) -> bool {
        self.0.cmple(-other.0.zwxy()).all()
    }

    #[inline]
    pub fn to_aabb(self) -> Aabb {
        Aabb { min: self.0.xy().as_dvec2(), max: -self.0.zw().as_dvec2() }
    }
}
