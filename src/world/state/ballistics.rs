//! Vertical speeds that reach the same height at every frame rate. A frame moves first and then adds gravity.

use crate::geometry::{fast_max, fast_min};

/// The upward speed that peaks at exactly `height`.
pub fn compute_launch_speed(height: f64, gravity: f64) -> f64 {
    let frame_count = fast_max(libm::ceil(((1.0 + 8.0 * height / gravity).sqrt() - 1.0) / 2.0), 1.0);
    height / frame_count + gravity * (frame_count - 1.0) / 2.0
}

/// The inverse of [`compute_launch_speed`].
pub fn compute_apex(speed: f64, gravity: f64) -> f64 {
    let frame_count = libm::ceil(speed / gravity);
    frame_count * (speed - gravity * (frame_count - 1.0) / 2.0)
}

/// The vertical speed after `added` is added to `speed`. If it is upward, it peaks where continuous motion would.
pub fn add_vertical_speed(speed: f64, added: f64, gravity: f64) -> f64 {
    let continuous = added
        + if speed > 0.0 {
            (2.0 * gravity * compute_apex(speed, gravity)).sqrt()
        } else {
            -fast_max(speed * (speed + gravity), 0.0).sqrt()
        };
    if continuous > 0.0 {
        compute_launch_speed(continuous * continuous / (2.0 * gravity), gravity)
    } else {
        fast_min(speed + added, 0.0)
    }
}
