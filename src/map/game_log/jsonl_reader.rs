//! Logs in JSON Lines.

use super::column::{FIELD_COUNT, LogColumn};
use super::json_object::JsonObject;
use super::row::{LogRow, LogSchema, MAX_PREAMBLE_LINE_COUNT, RowValues, RowVisitor};
use crate::map::json_error::convert_json_error;
use crate::parser::{SourceFile, SpannedError};
use std::borrow::Cow;

/// Skips blank lines and comments.
fn iter_data_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let line_ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]);
    let lines = line_ends.map(move |end| text[std::mem::replace(&mut start, end + 1)..end].trim());
    lines.filter(|line| !line.is_empty() && !line.starts_with('#') && !line.starts_with("//"))
}

/// The first line of JSON in `text`, after the banner that an engine may print. An array of objects counts too, so
/// that it is rejected with a JSON error.
pub fn find_first_line(text: &str) -> Option<&str> {
    let mut lines = iter_data_lines(text).take(MAX_PREAMBLE_LINE_COUNT + 1).peekable();
    lines
        .next_if(|line| *line == "[" || line.trim_start_matches('[').starts_with('{'))
        .or_else(|| lines.find(|line| line.contains("{\"")).filter(|line| line.starts_with('{')))
}

/// Reads `source` from its `first_line` on.
pub fn read_rows(source: &SourceFile, first_line: &str, schema: &LogSchema, visit: RowVisitor) {
    let start = source.text.substr_range(first_line).expect("the line is in the file").start;
    let has_pos = has_pos_key(&source.text);
    for line in iter_data_lines(&source.text[start..]) {
        let span = source.get_span(line);
        let object = match line.starts_with('{') && line.ends_with('}') {
            true => serde_json::from_str(line).map_err(|error| convert_json_error(source, line, &error)),
            false => Err(SpannedError::new(span, "expected JSON Lines: one whole `{...}` object on each line")),
        };
        let result = object.and_then(|object: JsonObject| {
            let mut cells = [const { Cow::Borrowed("") }; FIELD_COUNT];
            for column in &schema.columns {
                cells[column.field as usize] =
                    find_cell(&object, column, has_pos).map_err(|message| SpannedError::new(span, message))?;
            }
            Ok(visit(Ok(&LogRow { span, schema, cells, values: RowValues::Json(&object) })))
        });
        if !result.unwrap_or_else(|error| visit(Err(error))) {
            break;
        }
    }
}

fn has_pos_key(text: &str) -> bool {
    let mut offsets = memchr::memmem::find_iter(text.as_bytes(), r#""pos""#);
    offsets.any(|offset| text[offset + r#""pos""#.len()..].trim_start().starts_with(':'))
}

/// In a log that `has_pos`, the fields `x`, `y` and `z` are something else, unless a key names them.
fn find_cell<'a>(object: &JsonObject<'a>, column: &LogColumn, has_pos: bool) -> Result<Cow<'a, str>, String> {
    match &column.alias {
        Some(alias) if has_pos && !column.is_explicit => object.find_text(alias),
        alias => match (object.find_text(&column.name)?, alias) {
            (text, Some(alias)) if text.is_empty() => object.find_text(alias),
            (text, _) => Ok(text),
        },
    }
}
