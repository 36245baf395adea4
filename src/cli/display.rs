//! Formats paths and counts for messages.

use std::path::Path;

/// Formats `path` without terminal control characters or characters that are invalid in XML.
pub fn format_path(path: &Path) -> String {
    mapsim::printable(&path.display().to_string()).into_owned()
}

/// Formats `path` as one shell argument.
pub fn quote_path(path: &Path) -> String {
    let name = format_path(path);
    // Without the prefix, the path could be parsed as a flag or a subcommand.
    let name = if name.starts_with('-') || !name.contains(['.', '/']) { format!("./{name}") } else { name };
    shlex::try_quote(&name).expect("`printable` leaves no NUL byte").into_owned()
}

/// Formats `count` with `noun` in the singular or the plural: `1 map`, `2 maps`.
pub fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
