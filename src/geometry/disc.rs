//! A point swept against a circle. `offset` is the point minus the center; `combined_radius` is the sum of both radii.

use super::{SweepHit, compute_normal, fast_max, fast_min, find_initial_hit, get_overlap_threshold_squared};
use glam::DVec2;
use std::hint::select_unpredictable;

/// The minimum squared distance from the center during the sweep.
#[inline]
pub fn compute_min_distance_squared(offset: DVec2, displacement: DVec2) -> f64 {
    let (approach, length_squared) = (-offset.dot(displacement), displacement.length_squared());
    let cross_product = offset.perp_dot(displacement);
    let forward_distance_squared = select_unpredictable(
        approach >= length_squared,
        (offset + displacement).length_squared(),
        cross_product * cross_product / length_squared,
    );
    select_unpredictable(approach <= 0.0, offset.length_squared(), forward_distance_squared)
}

/// The parameters at which the infinite line enters and exits the circle, in multiples of `displacement`.
#[inline]
fn find_roots(offset: DVec2, displacement: DVec2, combined_radius: f64) -> Option<(f64, f64)> {
    let (length_squared, cross_product) = (displacement.length_squared(), offset.perp_dot(displacement));
    let discriminant = length_squared * combined_radius * combined_radius - cross_product * cross_product;
    (discriminant > 0.0).then(|| {
        let (approach, discriminant_root) = (-offset.dot(displacement), discriminant.sqrt());
        ((approach - discriminant_root) / length_squared, (approach + discriminant_root) / length_squared)
    })
}

/// The fraction, which may exceed 1, at which a point that starts outside enters the circle.
#[inline]
pub fn find_entry_fraction(offset: DVec2, displacement: DVec2, combined_radius: f64) -> Option<f64> {
    if offset.dot(displacement) >= 0.0 {
        None
    } else {
        find_roots(offset, displacement, combined_radius).map(|(entry_fraction, _)| fast_max(entry_fraction, 0.0))
    }
}

#[inline(always)]
pub fn find_hit(offset: DVec2, displacement: DVec2, combined_radius: f64) -> Option<SweepHit> {
    if offset.dot(displacement) >= 0.0
        || compute_min_distance_squared(offset, displacement) >= get_overlap_threshold_squared(combined_radius)
    {
        return None;
    }
    if offset.length_squared() <= combined_radius * combined_radius {
        return find_initial_hit(offset, displacement);
    }
    let fraction = fast_min(find_entry_fraction(offset, displacement, combined_radius)?, 1.0);
    Some(SweepHit { fraction, normal: compute_normal(offset + displacement * fraction, displacement) })
}

#[inline]
pub fn find_overlap_interval(offset: DVec2, displacement: DVec2, combined_radius: f64) -> Option<(f64, f64)> {
    (compute_min_distance_squared(offset, displacement) < get_overlap_threshold_squared(combined_radius)).then(|| {
        let (entry_fraction, exit_fraction) = find_roots(offset, displacement, combined_radius).unwrap_or((0.0, 1.0));
        (fast_max(entry_fraction, 0.0), fast_min(exit_fraction, 1.0))
    })
}
