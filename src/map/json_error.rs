//! Converts a JSON parser error to an error with a source span.

use crate::parser::{SourceFile, SpannedError};
use serde::Deserialize;

/// `text` is a slice of `source`.
pub fn parse_json<'a, T: Deserialize<'a>>(source: &SourceFile, text: &'a str) -> Result<T, SpannedError> {
    serde_json::from_str(text).map_err(|error| convert_json_error(source, text, &error))
}

/// `text` is the slice of `source` that was parsed.
pub fn convert_json_error(source: &SourceFile, text: &str, error: &serde_json::Error) -> SpannedError {
    let line = text.split('\n').nth(error.line().saturating_sub(1)).unwrap_or(text);
    let column = line.floor_char_boundary(error.column().saturating_sub(1));
    let cause = error.to_string().replace(&format!(" at line {} column {}", error.line(), error.column()), "");
    let cause = &cause[..cause.floor_char_boundary(200)];
    let description = if error.is_data() { "this JSON is not as expected" } else { "this is not well-formed JSON" };
    SpannedError::new(source.get_span(&line[column..column]), format!("{description}: {cause}"))
}
