//! Durations, and their conversion to frames.

/// A duration. It is not rounded to frames, since one map can run at many frame rates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TimeLiteral {
    Frames(f64),
    Seconds(f64),
}

impl TimeLiteral {
    /// `factor` times this duration, rounded to the nearest frame. A nonzero product is at least one frame.
    pub fn multiply_to_frames(self, factor: u64, fps: u32) -> u64 {
        /// 0.35 s at 10 fps is a tie, although its floating-point product may be slightly below 3.5.
        const TIE_TOLERANCE: f64 = 1e-9;
        let exact_frames = match self {
            Self::Frames(frames) => frames * factor as f64,
            Self::Seconds(seconds) => seconds * factor as f64 * f64::from(fps),
        };
        ((exact_frames + 0.5 + TIE_TOLERANCE) as u64).max(u64::from(exact_frames > 0.0))
    }

    pub fn to_frames(self, fps: u32) -> u64 {
        self.multiply_to_frames(1, fps)
    }
}
