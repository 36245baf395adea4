//! The region that a spatial index is queried for.

use super::{Aabb, Edge, PackedAabb, Sweep, TOLERANCE};
use glam::{Vec4, Vec4Swizzles};

/// A query for everything in an AABB or, for a long diagonal sweep, only for what lies along the sweep.
#[derive(Clone, Copy, Debug)]
pub struct SpatialQuery {
    pub sweep: Option<Sweep>,
    /// `(max x, max z, -min x, -min z)`, rounded outward.
    pub(super) limits: Vec4,
}

impl SpatialQuery {
    #[inline]
    pub fn from_aabb(aabb: Aabb) -> Self {
        Self { sweep: None, limits: -PackedAabb::new(aabb).0.zwxy() }
    }

    #[inline]
    pub fn from_sweep(sweep: &Sweep) -> Self {
        let is_long_diagonal = sweep.displacement.abs().min_element() > 8.0 * sweep.radius;
        Self { sweep: is_long_diagonal.then_some(*sweep), ..Self::from_aabb(sweep.get_aabb()) }
    }

    #[inline]
    pub fn get_aabb(&self) -> Aabb {
        PackedAabb(-self.limits.zwxy()).to_aabb()
    }

    #[inline]
    pub fn intersects(&self, packed: PackedAabb) -> bool {
        self.intersects_aabb(packed) && self.intersects_sweep_line(packed)
    }

    /// False only if `packed` is disjoint from the AABB of the query.
    #[inline(always)]
    pub fn intersects_aabb(&self, packed: PackedAabb) -> bool {
        packed.0.cmple(self.limits).all()
    }

    /// False only if nothing within `radius` of `axis` is in the query.
    pub fn intersects_capsule(&self, axis: &Edge, radius: f64) -> bool {
        let radius = radius + 4.0 * TOLERANCE;
        if let Some(sweep) = self.sweep {
            return axis.find_overlap_interval(&Sweep { radius: sweep.radius + radius, ..sweep }).is_some();
        }
        let aabb = self.get_aabb();
        !aabb.get_size().is_finite() || axis.overlaps(aabb.get_center(), 0.5 * aabb.get_size().length() + radius)
    }

    /// False only if the line of the sweep does not intersect `packed`.
    #[inline]
    pub fn intersects_sweep_line(&self, packed: PackedAabb) -> bool {
        self.sweep.is_none_or(|sweep| {
            let (aabb, normal) =
                (packed.to_aabb().expand_by_margin(sweep.radius + 4.0 * TOLERANCE), sweep.displacement.perp());
            let center_offset = aabb.get_center() - sweep.origin;
            center_offset.dot(normal).abs() <= (aabb.get_size() * 0.5 + center_offset.abs() * 1e-12).dot(normal.abs())
        })
    }
}
