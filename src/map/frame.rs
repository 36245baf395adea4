//! Game time.

use std::fmt;
use std::ops::{Add, Sub};

/// A frame number. Frame 0 positions the bodies, and frame 1 is the first in which they move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Frame(pub u64);

impl Add<u64> for Frame {
    type Output = Self;

    fn add(self, frame_count: u64) -> Self {
        Self(self.0.saturating_add(frame_count))
    }
}

impl Sub for Frame {
    type Output = u64;

    /// The frame count from `earlier` to `self`, saturating at 0.
    fn sub(self, earlier: Self) -> u64 {
        self.0.saturating_sub(earlier.0)
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
