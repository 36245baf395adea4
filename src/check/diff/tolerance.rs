//! How far an event may move without counting as a difference.

use crate::parser::Error;
use crate::parser::syntax::{TimeLiteral, parse_magnitude};
use std::str::FromStr;

/// The argument of `sim diff --within`, parsed from `TIME[,DISTANCE]`, such as `2f` or `50ms,0.5`. With no distance,
/// positions are not compared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DiffTolerance {
    time: TimeLiteral,
    pub(super) distance: Option<f64>,
}

impl FromStr for DiffTolerance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (time, distance) = text.split_once(',').map_or((text, None), |(time, distance)| (time, Some(distance)));
        let time = time.trim().to_ascii_lowercase();
        let number = time.trim_end_matches(char::is_alphabetic);
        let time = match (parse_magnitude(number), &time[number.len()..]) {
            (Some(frames), "f") => TimeLiteral::Frames(frames),
            (Some(seconds), "s") => TimeLiteral::Seconds(seconds),
            (Some(milliseconds), "ms") => TimeLiteral::Seconds(milliseconds / 1000.0),
            _ => return Err("expected a time with a unit, such as `2f`, `0.1s` or `50ms`".to_owned()),
        };
        let parse_distance = |text| parse_magnitude(text).ok_or("expected a distance of 0 or more after the comma");
        Ok(Self { time, distance: distance.map(parse_distance).transpose()? })
    }
}

impl DiffTolerance {
    /// The time in frames, rounded as in a map. `fps` is that of the first trace.
    pub(super) fn get_max_shift(self, fps: Option<u32>) -> Result<u64, Error> {
        Ok(match self.time {
            TimeLiteral::Frames(_) => self.time.to_frames(1),
            TimeLiteral::Seconds(_) => self.time.to_frames(require_fps(fps)?),
        })
    }
}

pub(super) fn require_fps(fps: Option<u32>) -> Result<u32, Error> {
    fps.filter(|&fps| fps > 0)
        .ok_or_else(|| Error::new("cannot convert seconds to frames: the trace's `start` event has no `fps`"))
}
