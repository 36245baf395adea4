//! Text for messages: sanitizing, pluralization and spelling suggestions.

use std::borrow::Cow;

/// Replaces with U+FFFD each character of `text` that a terminal would interpret or that XML forbids: control
/// characters other than tab, bidirectional formatting characters, U+FFFE and U+FFFF.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |character: char| {
        character.is_control() && character != '\t'
            || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if text.contains(is_unsafe) { text.replace(is_unsafe, "\u{fffd}").into() } else { text.into() }
}

/// Formats `count` with `noun` in the singular or the plural: `1 event`, `2 events`.
pub fn format_count(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A "did you mean" hint, if the edit distance from `word` to one of `candidates` is at most a third of its length,
/// or 1.
pub fn suggest_similar_name<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    /// Bounds the cost of the edit distance, which is the product of the two lengths.
    const MAX_WORD_LENGTH: usize = 100;
    let word = (word.len() <= MAX_WORD_LENGTH).then(|| word.to_lowercase())?;
    let max_distance = (word.chars().count() / 3).max(1);
    let (distance, closest) = candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= 2 * max_distance)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .min()?;
    (distance <= max_distance).then(|| format!("did you mean `{closest}`?"))
}
