//! Formats text for XML and HTML.

use crate::parser::printable;
use std::path::Path;

/// Escapes `text` for element content or a quoted attribute. Characters invalid in XML 1.0 become U+FFFD.
pub fn escape_markup(text: &str) -> String {
    html_escape::encode_quoted_attribute(&printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")).into_owned()
}

/// Returns the last component of `path`, so that the output does not depend on the map's directory.
pub fn get_file_name(path: &str) -> String {
    printable(Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or(path)).into_owned()
}

/// Ends `name` with a left-to-right mark if it has right-to-left text, so that it does not reorder what follows it.
pub fn isolate_name(name: &str) -> String {
    // The blocks whose default bidirectional class is R or AL, and the right-to-left mark.
    let is_right_to_left = |character| {
        matches!(character, '\u{590}'..='\u{8ff}' | '\u{200f}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{feff}')
            || matches!(character, '\u{10800}'..='\u{10fff}' | '\u{1e800}'..='\u{1efff}')
    };
    format!("{name}{}", if name.contains(is_right_to_left) { "\u{200e}" } else { "" })
}

/// [`isolate_name`] for each word of `text`. Text in double quotes is one word.
pub fn isolate_words(text: &str) -> String {
    let mut is_quoted = false;
    let words = text.split(|character| {
        is_quoted ^= character == '"';
        character == ' ' && !is_quoted
    });
    words.map(isolate_name).collect::<Vec<_>>().join(" ")
}

/// Formats `number` and `noun` as `1 frame` or `3,600 frames`.
pub fn format_quantity(number: u64, noun: &str) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{} {noun}{}", groups.join(","), if number == 1 { "" } else { "s" })
}

/// Formats the duration of the run as `3,600 frames at 60 fps (60 s)`.
pub fn format_duration(world: &crate::world::World) -> String {
    let (frame_count, fps) = (world.frame().0, world.fps());
    let seconds = super::number::format_short((frame_count as f64 / f64::from(fps) * 100.0).round() / 100.0);
    format!("{} at {fps} fps ({seconds} s)", format_quantity(frame_count, "frame"))
}
