//! A JSON object whose values are parsed on demand, and the paths into it.

use super::column::{are_names_equal, may_match_path, parse_component_index, strip_parent};
use super::value::get_component;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use smallvec::SmallVec;
use std::borrow::Cow;
use std::fmt;

/// Values that are nested deeper than this are not listed as columns.
const MAX_LISTED_DEPTH: usize = 8;

/// Borrowed from the file if it has no escape sequences.
#[derive(serde::Deserialize)]
struct JsonString<'a>(#[serde(borrow)] Cow<'a, str>);

pub struct JsonObject<'a>(SmallVec<(Cow<'a, str>, &'a RawValue), 8>);

struct ObjectVisitor;

impl<'de> Visitor<'de> for ObjectVisitor {
    type Value = JsonObject<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut entries = SmallVec::new();
        while let Some((JsonString(key), value)) = map.next_entry()? {
            entries.push((key, value));
        }
        Ok(JsonObject(entries))
    }
}

impl<'de> Deserialize<'de> for JsonObject<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(ObjectVisitor)
    }
}

impl<'a> JsonObject<'a> {
    /// The top-level value whose key is exactly `key`, unless it is `null`.
    pub fn get_field(&self, key: &str) -> Option<&'a RawValue> {
        self.0.iter().find(|(name, value)| name == key && value.get() != "null").map(|&(_, value)| value)
    }

    /// The text of the value at `path`, which is empty if there is none. A key may itself contain a dot.
    pub fn find_text(&self, path: &str) -> Result<Cow<'a, str>, String> {
        let mut result = Cow::Borrowed("");
        for &(ref key, value) in self.0.iter().filter(|(key, _)| may_match_path(key, path)) {
            let text = match strip_parent(path, key) {
                Some(suffix) => find_nested_text(value, key, suffix)?,
                None if are_names_equal(key, path) => get_text(value),
                None => continue,
            };
            if result.is_empty() {
                result = text;
            } else if !text.is_empty() {
                return Err(format!("the row has more than one `{key}`"));
            }
        }
        Ok(result)
    }

    /// Visits the path and the text of each scalar value.
    pub fn for_each_scalar(&self, visit: &mut dyn FnMut(&str, &str)) {
        self.0.iter().for_each(|(key, value)| visit_scalars(key, value, MAX_LISTED_DEPTH, visit));
    }
}

fn parse_value<'a, T: Deserialize<'a>>(value: &'a RawValue) -> Option<T> {
    serde_json::from_str(value.get()).ok()
}

/// A string's contents, nothing for `null`, and the JSON text of any other value.
fn get_text(value: &RawValue) -> Cow<'_, str> {
    match value.get().strip_circumfix('"', '"') {
        Some(text) if text.contains('\\') => parse_value(value).map_or(text.into(), |JsonString(text)| text),
        Some(text) => text.into(),
        None if value.get() == "null" => "".into(),
        None => value.get().into(),
    }
}

/// The text at `path` inside `value`, whose key is `key`. A string may contain a formatted vector.
fn find_nested_text<'a>(value: &'a RawValue, key: &str, path: &str) -> Result<Cow<'a, str>, String> {
    if value.get().starts_with('{') {
        return parse_value::<JsonObject>(value).map_or(Ok("".into()), |object| object.find_text(path));
    }
    let (segment, suffix) = path.split_once('.').unwrap_or((path, ""));
    let Some(index) = parse_component_index(segment) else { return Ok("".into()) };
    let Some(elements) = value.get().strip_circumfix('[', ']') else {
        return match get_text(value) {
            Cow::Borrowed(text) => get_component(text, index, key).map(Cow::Borrowed),
            Cow::Owned(text) => get_component(&text, index, key).map(|component| component.to_owned().into()),
        };
    };
    // An array of numbers, which most rows have, needs no parser.
    if suffix.is_empty()
        && let Some(number) = find_number_element(elements, index)
    {
        return Ok(number.trim_ascii().into());
    }
    match parse_value::<Vec<&RawValue>>(value).unwrap_or_default().get(index) {
        None => Ok("".into()),
        Some(element) if suffix.is_empty() => Ok(get_text(element)),
        Some(element) => find_nested_text(element, key, suffix),
    }
}

/// The element at `index` of the comma-separated `elements`, which is empty if there is none. `None` if it or an
/// earlier one is not a number.
fn find_number_element(elements: &str, mut index: usize) -> Option<&str> {
    let mut start = 0;
    for (offset, byte) in elements.bytes().enumerate() {
        match byte {
            b',' if index == 0 => return Some(&elements[start..offset]),
            b',' => (start, index) = (offset + 1, index - 1),
            b' ' | b'+'..=b'9' | b'e' => {}
            _ => return None,
        }
    }
    Some(if index == 0 { &elements[start..] } else { "" })
}

fn visit_scalars(path: &str, value: &RawValue, remaining_depth: usize, visit: &mut dyn FnMut(&str, &str)) {
    let children: Vec<(Cow<str>, &RawValue)> = match value.get().as_bytes()[0] {
        b'{' | b'[' if remaining_depth == 0 => return,
        b'{' => parse_value::<JsonObject>(value).into_iter().flat_map(|object| object.0).collect(),
        b'[' => {
            let elements = parse_value::<Vec<&RawValue>>(value).into_iter().flatten().enumerate();
            elements.map(|(index, element)| (index.to_string().into(), element)).collect()
        }
        _ => return visit(path, &get_text(value)),
    };
    for (key, child) in children {
        visit_scalars(&format!("{path}.{key}"), child, remaining_depth - 1, visit);
    }
}
