//! Guesses, from the names of a log's columns, the keys that would read it.

use super::column::{AXIS_FIELDS, AXIS_NAMES, LogField, are_names_equal};
use super::value::split_vector;

/// The limit on the columns that a message lists, and on the cost of guessing.
const MAX_COLUMN_COUNT: usize = 60;

/// The words of each list are in order of preference.
const FRAME_WORDS: &[&str] = &["frame", "tick", "step", "f"];
const TIME_WORDS: &[&str] = &["time", "elapsed", "clock", "msec", "milli", "second", "ms", "ts", "t"];
const ACTOR_WORDS: &[&str] = &["actor", "who", "entity", "name", "node", "object", "body", "agent", "player", "id"];
const EVENT_WORDS: &[&str] = &["event", "kind", "type", "action", "signal", "callback", "message"];
const OTHER_WORDS: &[&str] = &["other", "target", "trigger", "area", "zone", "collider", "with", "what"];
const POSITION_WORDS: &[&str] = &["pos", "translation", "location", "origin"];

/// The column names or JSON paths of a log, in order of appearance.
#[derive(Default)]
pub struct ColumnList(Vec<String>);

impl ColumnList {
    /// If `text` is a vector, its components take the place of the column `name`.
    pub fn add_column(&mut self, name: &str, text: &str) {
        let component_count = split_vector(text).filter(|_| text.contains([' ', '(', '['])).map(|vector| vector.len());
        let existing_index = self.0.iter().position(|existing| existing == name);
        let get_component_path = |axis: &str| format!("{name}.{axis}");
        if name.is_empty() || self.0.contains(&get_component_path("x")) {
            return;
        }
        let range = existing_index.map_or(self.0.len()..self.0.len(), |index| index..index + 1);
        match component_count {
            Some(count) => _ = self.0.splice(range, AXIS_NAMES[..count].iter().copied().map(get_component_path)),
            None => _ = self.0.splice(range, [name.to_owned()]),
        }
        self.0.truncate(MAX_COLUMN_COUNT);
    }

    pub fn format_names(&self) -> String {
        self.0.iter().map(|name| format!("`{name:.60}`")).collect::<Vec<_>>().join(", ")
    }

    pub fn has_number(&self) -> bool {
        self.0.iter().any(|name| name.parse::<f64>().is_ok())
    }

    /// The keys for the `missing_fields`, with a placeholder in capitals where no column is likely.
    pub fn propose_keys(&self, missing_fields: &[LogField]) -> String {
        let mut keys = Vec::new();
        if missing_fields.contains(&LogField::Time) {
            keys.push(self.propose_time_keys());
        }
        if missing_fields.contains(&LogField::Actor) {
            keys.push(self.find_by_words(ACTOR_WORDS).map_or("body=NAME".into(), |name| format_key("actor", name)));
        }
        if AXIS_FIELDS.iter().any(|field| missing_fields.contains(field)) {
            let columns = self.find_axis_columns().unwrap_or_else(|| ["COLUMN"; 3].map(str::to_owned));
            let overrides = AXIS_NAMES.into_iter().zip(&columns).filter(|(axis, name)| !are_names_equal(axis, name));
            keys.extend(overrides.map(|(axis, name)| format_key(axis, name)));
        }
        for (field, key, words) in [(LogField::Event, "event", EVENT_WORDS), (LogField::Other, "other", OTHER_WORDS)] {
            if missing_fields.contains(&field) {
                keys.push(format_key(key, self.find_by_words(words).unwrap_or("COLUMN")));
            }
        }
        keys.join(" ")
    }

    fn propose_time_keys(&self) -> String {
        let is_in_ms = |name: &str| {
            let name = name.to_lowercase();
            name.trim_end_matches([')', ']']).ends_with("ms") || name.contains("msec") || name.contains("milli")
        };
        // Godot's `ticks_msec` is a time.
        match self.find_by_words(FRAME_WORDS).filter(|name| !is_in_ms(name)) {
            Some(name) => format_key("frame", name),
            None => match self.find_by_words(TIME_WORDS) {
                Some(name) => format_key("time", name) + if is_in_ms(name) { " unit=ms" } else { "" },
                None => format_key("frame", "COLUMN"),
            },
        }
    }

    /// The first column whose last path segment is one of `words` or, failing that, contains a long one.
    fn find_by_words(&self, words: &[&str]) -> Option<&str> {
        let find_column = |is_match: fn(&str, &str) -> bool| {
            let get_segment = |name: &str| name.rsplit('.').next().unwrap_or(name).to_lowercase();
            words.iter().find_map(|word| self.0.iter().find(|name| is_match(&get_segment(name), word)))
        };
        find_column(|segment, word| segment == word)
            .or_else(|| find_column(|segment, word| word.len() > 3 && segment.contains(word)))
            .map(String::as_str)
    }

    /// The values for `x=`, `y=` and `z=`: columns whose names differ only in the axis. A 2D position is on the ground.
    fn find_axis_columns(&self) -> Option<[String; 3]> {
        let candidates = self.0.iter().flat_map(|name| {
            name.match_indices(['x', 'X', '0']).filter_map(move |(offset, axis)| {
                let find_sibling = |axis: &str| {
                    let sibling = [&name[..offset], axis, &name[offset + 1..]].concat();
                    self.0.iter().find(|other| are_names_equal(other, &sibling)).cloned()
                };
                match if axis == "0" { ["1", "2"] } else { ["y", "z"] }.map(find_sibling) {
                    [Some(y), Some(z)] => Some([name.clone(), y, z]),
                    [y, z] => Some([name.clone(), "none".to_owned(), y.or(z)?]),
                }
            })
        });
        let is_position = |name: &str| name.len() == 1 || POSITION_WORDS.iter().any(|word| name.contains(word));
        candidates.min_by_key(|[name, ..]| !is_position(&name.to_lowercase()))
    }
}

fn format_key(key: &str, value: &str) -> String {
    if value.contains(char::is_whitespace) { format!("{key}=\"{value}\"") } else { format!("{key}={value}") }
}
