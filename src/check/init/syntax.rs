//! Formats the lines of a game file. Text from levels stays one token, or stays in its comment.

use crate::parser::printable;

/// Statements, and the comment lines that give their evidence.
pub struct DraftSection {
    pub comments: Vec<String>,
    pub statements: Vec<String>,
}

impl DraftSection {
    pub fn new(comment: String, statement: String) -> Self {
        Self { comments: vec![comment], statements: vec![statement] }
    }

    pub fn format_all(sections: &[Self]) -> String {
        let format_section = |section: &Self| {
            let comments = section.comments.iter().map(|comment| format!("# {}", printable(comment)));
            comments.chain(section.statements.iter().cloned()).map(|line| line + "\n").collect::<String>()
        };
        sections.iter().map(format_section).collect::<Vec<_>>().join("\n")
    }
}

/// Whether `text` can be written in a pattern and mean itself.
pub fn is_literal(text: &str) -> bool {
    !text.contains(['"', '*', '{', '}', '\u{fffd}']) && !text.contains(char::is_control)
}

/// Quotes `text` unless it is one word.
pub fn quote_token(text: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || "_-./*{}".contains(character);
    let is_keyword = ["not", "where"].iter().any(|keyword| text.eq_ignore_ascii_case(keyword));
    if !text.is_empty() && text.chars().all(is_plain) && !is_keyword { text.to_owned() } else { format!("\"{text}\"") }
}
