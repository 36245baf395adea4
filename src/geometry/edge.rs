//! A moving disc against a line segment, which blocks from both sides.

use super::{
    Aabb, Sweep, SweepHit, compute_normal, disc, fast_max, fast_min, find_initial_hit, get_overlap_threshold_squared,
};
use glam::DVec2;

/// A line segment on the ground plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    pub start: DVec2,
    pub end: DVec2,
    direction: DVec2,
    length: f64,
}

impl Edge {
    pub fn new(start: DVec2, end: DVec2) -> Self {
        let length = start.distance(end);
        Self { start, end, direction: if length > 0.0 { (end - start) / length } else { DVec2::X }, length }
    }

    pub fn get_aabb(&self) -> Aabb {
        Aabb::from_corners(self.start, self.end)
    }

    /// The vector from the closest point of the edge to `point`.
    #[inline]
    pub fn get_separation(&self, point: DVec2) -> DVec2 {
        let offset = point - self.start;
        let projection = offset.dot(self.direction);
        if projection <= 0.0 {
            offset
        } else if projection >= self.length {
            point - self.end
        } else {
            self.direction.perp() * self.direction.perp_dot(offset)
        }
    }

    /// The subsegment within `radius` of `center`, as its midpoint, direction and half length.
    #[inline]
    pub fn clip_to_circle(&self, center: DVec2, radius: f64) -> Option<(DVec2, DVec2, f64)> {
        let projection = (center - self.start).dot(self.direction);
        let (min_projection, max_projection) =
            (fast_max(projection - radius, 0.0), fast_min(projection + radius, self.length));
        let is_in_range =
            min_projection <= max_projection && self.direction.perp_dot(center - self.start).abs() <= radius;
        is_in_range.then(|| {
            (
                self.start + self.direction * (0.5 * (min_projection + max_projection)),
                self.direction,
                0.5 * (max_projection - min_projection),
            )
        })
    }

    pub fn overlaps(&self, point: DVec2, radius: f64) -> bool {
        self.get_separation(point).length_squared() < get_overlap_threshold_squared(radius)
    }

    /// The fraction of `displacement` at which a ray from `origin` intersects the edge.
    pub fn find_ray_intersection(&self, origin: DVec2, displacement: DVec2) -> Option<f64> {
        let offset = origin - self.start;
        let fraction = -self.direction.perp_dot(offset) / self.direction.perp_dot(displacement);
        let projection = (offset + displacement * fraction).dot(self.direction);
        ((0.0..=1.0).contains(&fraction) && (0.0..=self.length).contains(&projection)).then_some(fraction)
    }

    /// Whether `sweep` overlaps the edge at any fraction.
    #[inline(always)]
    fn overlaps_sweep(&self, sweep: &Sweep) -> bool {
        let Sweep { origin, displacement, radius } = *sweep;
        let threshold_squared = get_overlap_threshold_squared(radius);
        let start_distance = self.direction.perp_dot(origin - self.start);
        let end_distance = start_distance + self.direction.perp_dot(displacement);
        if start_distance * end_distance > 0.0
            && fast_min(start_distance * start_distance, end_distance * end_distance) >= threshold_squared
        {
            return false;
        }
        self.overlaps(origin + displacement, radius)
            || self.overlaps(origin, radius)
            || disc::compute_min_distance_squared(origin - self.start, displacement) < threshold_squared
            || disc::compute_min_distance_squared(origin - self.end, displacement) < threshold_squared
            || self.find_ray_intersection(origin, displacement).is_some()
    }

    /// The fraction, which may exceed 1, at which the disc first touches the edge; 0 if it touches initially.
    #[inline(always)]
    pub fn find_entry_fraction(&self, sweep: &Sweep) -> Option<f64> {
        let Sweep { origin, displacement, radius } = *sweep;
        let offset = origin - self.start;
        let signed_distance = self.direction.perp_dot(offset);
        let (mut projection, mut fraction) = (offset.dot(self.direction), 0.0);
        if signed_distance.abs() > radius {
            let approach_speed = -self.direction.perp_dot(displacement) * signed_distance.signum();
            if approach_speed <= 0.0 {
                return None;
            }
            fraction = (signed_distance.abs() - radius) / approach_speed;
            projection += displacement.dot(self.direction) * fraction;
        }
        if (0.0..=self.length).contains(&projection) {
            return Some(fraction);
        }
        let endpoint_offset = if projection < 0.0 { offset } else { origin - self.end };
        if endpoint_offset.length_squared() <= radius * radius {
            Some(0.0)
        } else {
            disc::find_entry_fraction(endpoint_offset, displacement, radius)
        }
    }

    #[inline(always)]
    pub fn find_hit(&self, sweep: &Sweep) -> Option<SweepHit> {
        if !self.overlaps_sweep(sweep) {
            return None;
        }
        let fraction = fast_min(self.find_entry_fraction(sweep).unwrap_or(0.0), 1.0);
        if fraction == 0.0 {
            return find_initial_hit(self.get_separation(sweep.origin), sweep.displacement);
        }
        Some(SweepHit {
            fraction,
            normal: compute_normal(self.get_separation(sweep.get_position(fraction)), sweep.displacement),
        })
    }

    pub fn find_overlap_interval(&self, sweep: &Sweep) -> Option<(f64, f64)> {
        self.overlaps_sweep(sweep).then(|| {
            let entry_fraction = fast_min(self.find_entry_fraction(sweep).unwrap_or(0.0), 1.0);
            (
                entry_fraction,
                fast_max(1.0 - self.find_entry_fraction(&sweep.to_reversed()).unwrap_or(0.0), entry_fraction),
            )
        })
    }
}
