//! The position of one body on every frame, stored as keyframes with linear interpolation.

use crate::map::Frame;
use glam::DVec3;

/// A keyframe of a track. A frame may have several; the last is the position at the end of the frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PositionKeyframe {
    pub frame: Frame,
    pub position: DVec3,
    /// Whether the position was set directly, with no movement from the previous keyframe.
    pub is_teleport: bool,
}

#[derive(Debug)]
pub struct KeyframeTrack {
    keyframes: Vec<PositionKeyframe>,
    /// The maximum error, per axis, between an interpolated position and the recorded one.
    tolerance: f64,
    /// The minimum and maximum velocities from the second-to-last keyframe that keep every later position within
    /// `tolerance`. A new position within these bounds replaces the last keyframe (swinging door compression).
    velocity_bounds: Option<(DVec3, DVec3)>,
}

impl KeyframeTrack {
    pub fn new(tolerance: f64) -> Self {
        Self { keyframes: Vec::new(), tolerance, velocity_bounds: None }
    }

    pub fn get_keyframes(&self) -> &[PositionKeyframe] {
        &self.keyframes
    }

    pub fn get_tolerance(&self) -> f64 {
        self.tolerance
    }

    pub fn get_last_position(&self) -> Option<DVec3> {
        self.keyframes.last().map(|keyframe| keyframe.position)
    }

    /// Records a move to `position` during `frame`.
    pub fn record_move(&mut self, frame: Frame, position: DVec3) {
        self.hold_position_until(Frame(frame.0.saturating_sub(1)));
        self.push_keyframe(PositionKeyframe { frame, position, is_teleport: false });
    }

    /// Records a teleport to `position`, unless it equals the last position.
    pub fn record_position(&mut self, frame: Frame, position: DVec3) {
        if self.get_last_position() != Some(position) {
            self.hold_position_until(frame);
            self.push_keyframe(PositionKeyframe { frame, position, is_teleport: true });
        }
    }

    /// Removes the keyframes that are redundant at a larger `tolerance`.
    pub fn simplify(&mut self, tolerance: f64) {
        if tolerance > self.tolerance {
            std::mem::replace(self, Self::new(tolerance))
                .keyframes
                .into_iter()
                .for_each(|keyframe| self.push_keyframe(keyframe));
        }
    }

    /// Returns the position at the end of `frame`. The track must not be empty.
    pub fn sample_position(&self, frame: Frame) -> DVec3 {
        let next_index = self.keyframes.partition_point(|keyframe| keyframe.frame <= frame).max(1);
        let start = self.keyframes[next_index - 1];
        let frame = frame.max(start.frame);
        let interpolate_offset = |end: &PositionKeyframe| {
            (end.position - start.position) * ((frame - start.frame) as f64 / (end.frame - start.frame) as f64)
        };
        start.position
            + self
                .keyframes
                .get(next_index)
                .filter(|end| end.frame > start.frame)
                .map_or(DVec3::ZERO, interpolate_offset)
    }

    fn hold_position_until(&mut self, frame: Frame) {
        if let Some(last) = self.keyframes.last().filter(|last| last.frame < frame) {
            self.push_keyframe(PositionKeyframe { frame, position: last.position, is_teleport: false });
        }
    }

    fn push_keyframe(&mut self, keyframe: PositionKeyframe) {
        let tolerance = self.tolerance;
        let compute_velocities = |anchor: PositionKeyframe| {
            let frame_count = (keyframe.frame - anchor.frame) as f64;
            let velocity = (keyframe.position - anchor.position) / frame_count;
            (velocity, velocity - tolerance / frame_count, velocity + tolerance / frame_count)
        };
        let is_continuous =
            !keyframe.is_teleport && self.keyframes.last().is_some_and(|last| last.frame < keyframe.frame);
        if let (true, Some((min_velocity, max_velocity)), [.., anchor, last]) =
            (is_continuous, self.velocity_bounds, &mut self.keyframes[..])
        {
            let (velocity, low, high) = compute_velocities(*anchor);
            if (min_velocity.cmple(velocity) & velocity.cmple(max_velocity)).all() {
                (*last, self.velocity_bounds) = (keyframe, Some((min_velocity.max(low), max_velocity.min(high))));
                return;
            }
        }
        self.velocity_bounds = self
            .keyframes
            .last()
            .filter(|_| is_continuous)
            .map(|&last| compute_velocities(last))
            .map(|(_, low, high)| (low, high));
        self.keyframes.push(keyframe);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn build_track(tolerance: f64, position_at: impl Fn(f64) -> DVec3) -> KeyframeTrack {
        let mut track = KeyframeTrack::new(tolerance);
        track.record_position(Frame(0), position_at(0.0));
        (1..=100).for_each(|frame| track.record_move(Frame(frame), position_at(frame as f64)));
        track
    }

    #[test]
    fn linear_motion_has_two_keyframes() {
        assert_eq!(build_track(0.001, |frame| DVec3::new(0.1, 0.0, -7.3) * frame).get_keyframes().len(), 2);
    }

    #[test]
    fn simplified_curve_is_within_sum_of_tolerances() {
        let curve = |frame: f64| DVec3::new(frame, 0.0, frame * frame / 50.0);
        let mut track = build_track(0.125, curve);
        let original_count = track.get_keyframes().len();
        track.simplify(1.0);
        assert!(track.get_keyframes().len() < original_count / 2);
        assert!((0..=100).all(|frame| track.sample_position(Frame(frame)).abs_diff_eq(curve(frame as f64), 1.125)));
    }

    #[test]
    fn position_is_constant_until_move_or_teleport() {
        let mut track = KeyframeTrack::new(0.001);
        track.record_position(Frame(0), DVec3::ZERO);
        track.record_move(Frame(10), DVec3::X);
        track.record_position(Frame(20), DVec3::Z);
        let positions = [9, 10, 19, 20, 99].map(|frame| track.sample_position(Frame(frame)));
        assert_eq!(positions, [DVec3::ZERO, DVec3::X, DVec3::X, DVec3::Z, DVec3::Z]);
    }
}
