//! Which column of a log holds each field.

use crate::parser::syntax::LogOptions;

#[derive(Clone, Copy, PartialEq)]
pub enum LogField {
    /// The frame or, with `time=`, the time.
    Time,
    Actor,
    X,
    Y,
    Z,
    Event,
    Other,
    Level,
}

pub const FIELD_COUNT: usize = LogField::Level as usize + 1;
pub const AXIS_FIELDS: [LogField; 3] = [LogField::X, LogField::Y, LogField::Z];
pub const AXIS_NAMES: [&str; 3] = ["x", "y", "z"];

pub struct LogColumn {
    pub field: LogField,
    /// A column name, or a path such as `pos.x`.
    pub name: String,
    /// For the names `x`, `y` and `z`, the component of `pos` that is equivalent.
    pub alias: Option<String>,
    /// Whether a key names it.
    pub is_explicit: bool,
    pub is_required: bool,
}

impl LogColumn {
    /// `None` if `options` give the field a constant value.
    pub fn from_options(field: LogField, options: &LogOptions, is_required: bool) -> Option<Self> {
        let (explicit_name, default_name) = match field {
            LogField::Time => (options.time_column.as_ref().or(options.frame_column.as_ref()), "frame"),
            LogField::Actor if options.body.is_some() => return None,
            LogField::Actor => (options.actor_column.as_ref(), "actor"),
            LogField::X => (options.axis_columns[0].as_ref(), "x"),
            LogField::Y => (options.axis_columns[1].as_ref(), "y"),
            LogField::Z => (options.axis_columns[2].as_ref(), "z"),
            LogField::Event => (options.event_column.as_ref(), "event"),
            LogField::Other => (options.other_column.as_ref(), "other"),
            LogField::Level => (None, "level"),
        };
        let (name, is_explicit) = (explicit_name.map_or(default_name, String::as_str), explicit_name.is_some());
        let is_axis = AXIS_FIELDS.contains(&field);
        if is_axis && name.eq_ignore_ascii_case("none") {
            return None;
        }
        let alias = (is_axis && find_axis_index(name).is_some()).then(|| format!("pos.{name}"));
        Some(Self { field, name: name.to_owned(), alias, is_explicit, is_required: is_required || is_explicit })
    }
}

#[inline]
pub fn are_names_equal(left: &str, right: &str) -> bool {
    let is_ascii = || left.is_ascii() || right.is_ascii();
    left.len() == right.len()
        && (left == right
            || left.eq_ignore_ascii_case(right)
            || !is_ascii() && left.to_lowercase() == right.to_lowercase())
}

/// A quick test that is false only if `key` is neither `path` nor its parent, in any letter case.
#[inline]
pub fn may_match_path(key: &str, path: &str) -> bool {
    let first_bytes = key.bytes().zip(path.bytes()).next();
    first_bytes.is_none_or(|(left, right)| !left.is_ascii() || left.eq_ignore_ascii_case(&right))
}

/// The `x` of `pos.x`, if `parent` is `pos`.
#[inline]
pub fn strip_parent<'a>(path: &'a str, parent: &str) -> Option<&'a str> {
    let has_dot = path.as_bytes().get(parent.len()) == Some(&b'.');
    (has_dot && are_names_equal(&path[..parent.len()], parent)).then(|| &path[parent.len() + 1..])
}

fn find_axis_index(name: &str) -> Option<usize> {
    AXIS_NAMES.iter().position(|axis| axis.eq_ignore_ascii_case(name))
}

/// A path segment that is an index or an axis.
pub fn parse_component_index(segment: &str) -> Option<usize> {
    find_axis_index(segment).or_else(|| segment.parse().ok())
}
