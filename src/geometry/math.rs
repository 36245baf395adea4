//! The contact tolerance and scalar functions.

/// Shapes within this distance of tangency are tangent, and tangent shapes do not overlap.
pub const TOLERANCE: f64 = 1e-6;

/// The squared distance below which two shapes that are tangent at `combined_radius` overlap.
pub fn get_overlap_threshold_squared(combined_radius: f64) -> f64 {
    let threshold = fast_max(combined_radius - TOLERANCE, combined_radius * 0.5);
    threshold * threshold
}

/// `f64::min` without its handling of NaN, which costs three instructions in the hottest loops.
pub fn fast_min(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// `f64::max` without its handling of NaN.
pub fn fast_max(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}
