//! Converts the times of a log to frames.

use crate::parser::MAX_NUMBER;

/// A time within this fraction of a frame is on that frame. It covers timestamps that are printed with six decimals.
const FRAME_ROUNDING: f64 = 1e-3;

/// The origin and the unit of the column that `time=` names.
#[derive(Clone, Copy)]
pub struct LogClock {
    pub start_time: f64,
    pub units_per_second: f64,
}

impl LogClock {
    /// The fractional frame of `time`. The error is a message.
    pub fn convert_to_frames(self, time: f64, fps: u32) -> Result<f64, String> {
        let frames = (time - self.start_time) * f64::from(fps) / self.units_per_second;
        match frames {
            ..=MAX_NUMBER if (frames - frames.round()).abs() < FRAME_ROUNDING => Ok(frames.round()),
            ..=MAX_NUMBER => Ok(frames),
            _ => Err(format!(
                "the time is {time:?}, past the limit of 10^9 frames after the first row's {:?}",
                self.start_time
            )),
        }
    }

    /// The frame during which `time` occurs. Clocks are often rounded to milliseconds, so a time up to 1 ms after the
    /// end of a frame belongs to it.
    pub fn find_frame(self, time: f64, fps: u32) -> Result<f64, String> {
        let clock_rounding = f64::min(f64::from(fps) / 1000.0, 0.5);
        Ok((self.convert_to_frames(time, fps)? - clock_rounding).ceil())
    }
}
