//! `# allow NAME, NAME`: a comment that suppresses findings on its line.

use super::finding::Lint;
use crate::map::Map;
use crate::parser::Span;

/// Whether the comment on the line of `span` has a clause that starts with `allow` and lists the name of `lint`.
pub fn is_allowed(map: &Map, span: Span, lint: Lint) -> bool {
    let Some(source) = map.sources.find_file(span) else { return false };
    // JSON has no comments, and a whole level may be one line, too long to search for each finding.
    if source.text.trim_start().starts_with('{') {
        return false;
    }
    let remainder = source.text.get((span.start - source.get_span(&source.text).start) as usize..).unwrap_or_default();
    let line = &remainder[..memchr::memchr2(b'\n', b'\r', remainder.as_bytes()).unwrap_or(remainder.len())];
    let comment = find_comment(line).unwrap_or_default().to_ascii_lowercase();
    comment.match_indices("allow").any(|(offset, keyword)| {
        // `# do not allow leak` allows nothing.
        let starts_clause = !comment[..offset].trim_end().ends_with(char::is_alphanumeric);
        let tokens =
            comment[offset + keyword.len()..].split(|character: char| !character.is_alphanumeric() && character != '-');
        let mut listed_lints = tokens.filter(|&token| !token.is_empty() && token != "and").map_while(Lint::named);
        starts_clause && listed_lints.any(|allowed| allowed == lint)
    })
}

/// A `#` starts a comment only at the start of a token, and outside quotes.
fn find_comment(line: &str) -> Option<&str> {
    let mut is_in_quotes = false;
    let start = memchr::memchr2_iter(b'"', b'#', line.as_bytes()).find(|&offset| {
        let is_quote = line.as_bytes()[offset] == b'"';
        is_in_quotes ^= is_quote;
        !is_quote
            && !is_in_quotes
            && line[..offset].ends_with(|character: char| character.is_whitespace() || "():;\"".contains(character))
    });
    start.map(|offset| &line[offset..])
}
