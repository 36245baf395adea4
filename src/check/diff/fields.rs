//! Parses one line of a JSON Lines trace or a text trace.

use crate::map::Frame;
use serde::Deserialize;
use std::borrow::Cow;
use std::collections::BTreeMap;

/// A string that is borrowed from the line unless it contains escapes.
#[derive(Default, Deserialize)]
pub struct BorrowedString<'a>(#[serde(borrow)] pub Cow<'a, str>);

#[derive(Default, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"), expecting = "an event: an object with `frame` and `event`")]
pub struct TraceFields<'a> {
    pub frame: u64,
    pub event: BorrowedString<'a>,
    pub actor: Option<BorrowedString<'a>>,
    pub other: Option<BorrowedString<'a>>,
    pub name: Option<BorrowedString<'a>>,
    pub cause: Option<BorrowedString<'a>>,
    pub room: Option<BorrowedString<'a>>,
    pub reason: Option<BorrowedString<'a>>,
    pub level: Option<BorrowedString<'a>>,
    pub pos: Option<[f64; 3]>,
    pub value: Option<i64>,
    pub version: Option<u32>,
    pub fps: Option<u32>,
    pub counters: Option<BTreeMap<String, i64>>,
    pub touching: Option<Vec<[BorrowedString<'a>; 2]>>,
    /// The first frame of the line's frame range. Only text traces have one.
    #[serde(skip)]
    pub run_start_frame: Option<Frame>,
}

/// A byte offset in the line, and an error message.
pub type FieldError = (usize, String);

impl<'a> TraceFields<'a> {
    pub fn from_json(line: &'a str) -> Result<Self, FieldError> {
        serde_json::from_str(line).map_err(|error| {
            let reason = error.to_string();
            let reason = reason.rsplit_once(" at line ").map_or(reason.as_str(), |(reason, _)| reason);
            let message = match line.trim_start() {
                line if line.starts_with("{\"frames\"") || !line.starts_with('{') => {
                    "this is not a line of a JSON Lines trace, such as `sim MAP --format jsonl` writes".to_owned()
                }
                _ if error.is_eof() => "the trace is cut: this line is incomplete".to_owned(),
                _ => format!("this line is malformed: {reason}"),
            };
            (error.column().saturating_sub(1), message)
        })
    }

    /// Parses a `line` in the format of [`Text`](crate::print::Text).
    pub fn from_text(line: &'a str) -> Result<Self, FieldError> {
        Self::parse_columns(line).ok_or_else(|| (0, "this is not a line of a text trace".to_owned()))
    }

    fn parse_columns(line: &'a str) -> Option<Self> {
        let (frames, remainder) = line.trim_start().split_once(' ')?;
        let (first_frame, last_frame) = frames.split_once('-').unwrap_or((frames, frames));
        let (event, mut remainder) = parse_token(remainder.trim_start())?;
        let (first_frame, frame) = (first_frame.parse().ok()?, last_frame.parse().ok()?);
        let mut fields = Self { frame, event, run_start_frame: Some(Frame(first_frame)), ..Self::default() };
        let mut counter = None;
        while let Some(column) = Some(remainder.trim_start()).filter(|column| !column.is_empty()) {
            if let Some(column) = column.strip_prefix('(') {
                let (numbers, suffix) = column.split_once(')')?;
                let numbers =
                    numbers.split(' ').map(|number| number.parse().ok().filter(|number: &f64| number.is_finite()));
                (fields.pos, remainder) = (Some(numbers.collect::<Option<Vec<_>>>()?.try_into().ok()?), suffix);
                continue;
            }
            let (key, suffix) = parse_token(column)?;
            let Some(suffix) = suffix.strip_prefix('=') else {
                remainder = suffix;
                match (&fields.actor, &fields.other) {
                    (None, _) => fields.actor = Some(key),
                    (_, None) => fields.other = Some(key),
                    _ if key.0 == "touching" => {
                        fields.touching = Some(vec![[fields.actor.take()?, fields.other.take()?]])
                    }
                    _ => return None,
                }
                continue;
            };
            let (value, suffix) = parse_token(suffix)?;
            remainder = suffix;
            match &*key.0 {
                "name" => fields.name = Some(value),
                "cause" => fields.cause = Some(value),
                "room" => fields.room = Some(value),
                "level" => fields.level = Some(value),
                "reason" => fields.reason = Some(value),
                "counter" => counter = Some(value.0.into_owned()),
                "value" => fields.value = Some(value.0.parse().ok()?),
                "version" => fields.version = Some(value.0.parse().ok()?),
                "fps" => fields.fps = Some(value.0.parse().ok()?),
                _ => {}
            }
        }
        fields.counters = counter.zip(fields.value).map(|counter| [counter].into());
        (first_frame <= frame).then_some(fields)
    }
}

/// Parses a bare or quoted token, and returns it with the remainder of `text`.
fn parse_token(text: &str) -> Option<(BorrowedString<'_>, &str)> {
    if text.starts_with('"') {
        let mut tokens = serde_json::Deserializer::from_str(text).into_iter();
        return Some((tokens.next()?.ok()?, &text[tokens.byte_offset()..]));
    }
    let (token, remainder) = text.split_at(text.find([' ', '\t', '=']).unwrap_or(text.len()));
    (!token.is_empty()).then_some((BorrowedString(token.into()), remainder))
}
