//! The `KEY=VALUE` arguments that describe a game's log, for `replay` and `sim diff`.

use crate::parser::constants::MAX_NUMBER;
use crate::parser::message::suggest_similar_name;
use glam::DVec2;

/// What a log is read for.
#[derive(Clone, Copy, PartialEq)]
pub enum LogPurpose {
    Replay,
    Diff,
}

/// `None` for a key that was not given.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LogOptions {
    pub frame_column: Option<String>,
    pub time_column: Option<String>,
    pub actor_column: Option<String>,
    /// For x, y and z. The value `none` stands for a coordinate of 0.
    pub axis_columns: [Option<String>; 3],
    pub event_column: Option<String>,
    pub other_column: Option<String>,
    pub time_units_per_second: Option<f64>,
    pub body: Option<String>,
    pub scale: Option<f64>,
    pub template: Option<String>,
    pub track: TrackOptions,
    pub touch_value: Option<String>,
    pub release_value: Option<String>,
}

/// The options that apply to each replayed body.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TrackOptions {
    pub teleport_distance: Option<f64>,
    pub box_size: Option<DVec2>,
    pub penetration_tolerance: Option<f64>,
}

const SHARED_KEYS: &[&str] = &["frame", "time", "unit", "actor", "body", "x", "y", "z", "scale", "event"];
const REPLAY_KEYS: &[&str] = &["teleport_distance", "template", "box", "tolerance"];
const DIFF_KEYS: &[&str] = &["other", "touch", "release"];

impl LogOptions {
    /// `key` may be in any letter case. The error is a message.
    pub fn set_key(&mut self, key: &str, value: &str, purpose: LogPurpose) -> Result<(), String> {
        let key = &*key.to_ascii_lowercase();
        validate_key(key, purpose)?;
        let create_error = |expected: &str| format!("`{key}=` is `{value:.40}`; expected {expected}");
        let parse_positive = || parse_magnitude(value).filter(|&number| number > 0.0);
        let require_positive = || parse_positive().ok_or_else(|| create_error("a number above 0, up to 10^9"));
        let is_repeated = match key {
            "unit" => {
                let units_per_second = match &*value.to_ascii_lowercase() {
                    "s" => 1.0,
                    "ms" => 1000.0,
                    _ => return Err(create_error("`s` or `ms`")),
                };
                self.time_units_per_second.replace(units_per_second).is_some()
            }
            "scale" => self.scale.replace(require_positive()?).is_some(),
            "teleport_distance" => self.track.teleport_distance.replace(require_positive()?).is_some(),
            "tolerance" => {
                let tolerance = parse_magnitude(value).ok_or_else(|| create_error("a number from 0 to 10^9"))?;
                self.track.penetration_tolerance.replace(tolerance).is_some()
            }
            "box" => {
                let size = parse_size(value).ok_or_else(|| create_error("WIDTH,DEPTH above 0, such as `16,24`"))?;
                self.track.box_size.replace(size).is_some()
            }
            _ if value.is_empty() => return Err(format!("`{key}=` has no value")),
            _ => self.get_text_option(key).replace(value.to_owned()).is_some(),
        };
        if is_repeated { Err(format!("`{key}=` is given twice")) } else { Ok(()) }
    }

    fn get_text_option(&mut self, key: &str) -> &mut Option<String> {
        match key {
            "frame" => &mut self.frame_column,
            "time" => &mut self.time_column,
            "actor" => &mut self.actor_column,
            "x" => &mut self.axis_columns[0],
            "y" => &mut self.axis_columns[1],
            "z" => &mut self.axis_columns[2],
            "event" => &mut self.event_column,
            "other" => &mut self.other_column,
            "body" => &mut self.body,
            "template" => &mut self.template,
            "touch" => &mut self.touch_value,
            "release" => &mut self.release_value,
            _ => unreachable!("`set_key` handles the other valid keys"),
        }
    }

    /// The values of the event column that mean `touch` and `release`.
    pub fn get_contact_values(&self) -> [&str; 2] {
        [self.touch_value.as_deref().unwrap_or("touch"), self.release_value.as_deref().unwrap_or("release")]
    }

    pub fn has_position_keys(&self) -> bool {
        self.scale.is_some() || self.axis_columns.iter().any(Option::is_some)
    }

    /// Rejects keys that contradict each other.
    pub fn validate_combination(&self) -> Result<(), &'static str> {
        let [touch_value, release_value] = self.get_contact_values();
        if self.frame_column.is_some() && self.time_column.is_some() {
            Err("`frame=` and `time=` cannot be combined")
        } else if self.actor_column.is_some() && self.body.is_some() {
            Err("`actor=` and `body=` cannot be combined")
        } else if self.time_units_per_second.is_some() && self.time_column.is_none() {
            Err("`unit=` requires `time=COLUMN`")
        } else if touch_value.eq_ignore_ascii_case(release_value) {
            Err("`touch=` and `release=` must have different values")
        } else {
            Ok(())
        }
    }
}

impl TrackOptions {
    /// Combines the options of two recordings of one body. `None` if a key has a different value in each.
    pub fn merge_options(self, other: Self) -> Option<Self> {
        let merge = |first: Self, second: Self| Self {
            teleport_distance: first.teleport_distance.or(second.teleport_distance),
            box_size: first.box_size.or(second.box_size),
            penetration_tolerance: first.penetration_tolerance.or(second.penetration_tolerance),
        };
        Some(merge(self, other)).filter(|&merged| merged == merge(other, self))
    }
}

fn validate_key(key: &str, purpose: LogPurpose) -> Result<(), String> {
    let (own_keys, foreign_keys, foreign_command) = match purpose {
        LogPurpose::Replay => (REPLAY_KEYS, DIFF_KEYS, "sim diff"),
        LogPurpose::Diff => (DIFF_KEYS, REPLAY_KEYS, "replay"),
    };
    let keys = [SHARED_KEYS, own_keys].concat();
    if keys.contains(&key) {
        Ok(())
    } else if foreign_keys.contains(&key) {
        Err(format!("`{key}=` applies only to `{foreign_command}`"))
    } else {
        let help = suggest_similar_name(key, keys.iter().copied())
            .unwrap_or_else(|| format!("the keys are `{}=`", keys.join("=`, `")));
        Err(format!("unknown key `{key:.40}`; {help}"))
    }
}

/// A number from 0 to the limit of a map's numbers.
pub fn parse_magnitude(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number| (0.0..=MAX_NUMBER).contains(number))
}

fn parse_size(text: &str) -> Option<DVec2> {
    let (width, depth) = text.split_once(',')?;
    Some(DVec2::new(parse_magnitude(width)?, parse_magnitude(depth)?)).filter(|size| size.min_element() > 0.0)
}
