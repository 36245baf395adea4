//! Expands the LINE of a `for` statement for one object.
//!
//! A token that contains a value is written as one number or one quoted name. The characters that would be syntax even
//! inside quotes are replaced by Unicode noncharacters, which the parser restores once it has split the tokens.

use std::borrow::Cow;

/// The character at each index is written as [`FIRST_ESCAPE`] plus that index.
const ESCAPED_CHARACTERS: [char; 5] = ['"', '*', '{', '}', '\u{fffd}'];
const FIRST_ESCAPE: u32 = 0xfdd0;
/// Stands for no text, since `""` is not a name.
const EMPTY_ESCAPE: char = '\u{fddf}';

const MAX_VALUE_LENGTH: usize = 1024;

/// The replacement of one `{word}`.
#[derive(Clone)]
pub enum TemplateValue {
    /// It joins the text next to it.
    Text(String),
    /// The unique name of an object. It is a token by itself, so that `{self}.health` is a counter.
    Reference(String),
    /// In pixels. It is a PLACE.
    Position(glam::DVec2),
}

fn is_escape(character: char) -> bool {
    ('\u{fdd0}'..=EMPTY_ESCAPE).contains(&character)
}

fn escape_text(text: &str) -> String {
    let escape_character = |character: char| {
        let character = if is_escape(character) { '\u{fffd}' } else { character };
        let index = ESCAPED_CHARACTERS.iter().position(|&escaped| escaped == character);
        let plain = if character.is_control() { ' ' } else { character };
        index.and_then(|index| char::from_u32(FIRST_ESCAPE + index as u32)).unwrap_or(plain)
    };
    text.chars().take(MAX_VALUE_LENGTH).map(escape_character).collect()
}

pub fn unescape_text(text: &str) -> Cow<'_, str> {
    if !text.contains(is_escape) {
        return text.into();
    }
    let restore_character = |character: char| match is_escape(character) {
        true => ESCAPED_CHARACTERS.get((u32::from(character) - FIRST_ESCAPE) as usize).copied(),
        false => Some(character),
    };
    text.chars().filter_map(restore_character).collect()
}

/// Splits `{word}` off the start of `text`.
pub fn split_placeholder(text: &str) -> Option<(&str, &str)> {
    let (word, rest) = text.strip_prefix('{')?.split_once('}')?;
    (!word.is_empty() && !word.contains(['{', '"'])).then_some((word, rest))
}

/// One token of the expanded line.
#[derive(Default)]
struct TokenBuilder {
    text: String,
    has_value: bool,
    /// Whether a value has a character that an unquoted name cannot contain.
    needs_quotes: bool,
    is_glob: bool,
}

impl TokenBuilder {
    fn append_value(&mut self, value: &str) {
        self.has_value = true;
        self.needs_quotes |= !value.chars().all(|character| character.is_alphanumeric() || "_-/.".contains(character));
        self.text += &escape_text(value);
    }

    fn flush_token(&mut self, line: &mut String, is_quoted: bool) {
        let Self { text, has_value, needs_quotes, is_glob } = std::mem::take(self);
        let number = text.trim().trim_suffix('s').trim_suffix('f').trim_suffix('m');
        let is_number = number.parse::<f64>().is_ok_and(f64::is_finite);
        if !is_quoted && (!has_value || is_number || is_glob && !needs_quotes) {
            *line += text.trim();
        } else if text.is_empty() && has_value {
            line.extend(['"', EMPTY_ESCAPE, '"']);
        } else {
            *line += &format!("\"{text}\"");
        }
    }
}

/// Replaces each `{word}` of `template` by the result of `get_value`.
pub fn expand_template<E>(
    template: &str,
    mut get_value: impl FnMut(&str) -> Result<TemplateValue, E>,
) -> Result<String, E> {
    let (mut line, mut token, mut is_quoted, mut rest) = (String::new(), TokenBuilder::default(), false, template);
    while let Some(character) = rest.chars().next() {
        if let Some((word, remainder)) = split_placeholder(rest) {
            rest = remainder;
            match get_value(word)? {
                TemplateValue::Reference(name) if !is_quoted && token.text.is_empty() => {
                    line += &format!("\"{}\"", escape_text(&name));
                    if let Some(remainder) = rest.strip_prefix('.') {
                        line.push('.');
                        rest = remainder;
                    }
                }
                TemplateValue::Position(pixel) if !is_quoted && token.text.is_empty() => {
                    line += &format!("({} 0 {})", pixel.x, pixel.y);
                }
                TemplateValue::Position(pixel) => token.append_value(&format!("{},{}", pixel.x, pixel.y)),
                TemplateValue::Text(value) | TemplateValue::Reference(value) => token.append_value(&value),
            }
            continue;
        }
        rest = &rest[character.len_utf8()..];
        if character == '"' {
            token.flush_token(&mut line, is_quoted);
            is_quoted = !is_quoted;
        } else if !is_quoted
            && (character.is_whitespace()
                || "():;,=<>!".contains(character)
                || character == '@' && token.text.is_empty())
        {
            token.flush_token(&mut line, false);
            line.push(character);
        } else {
            token.is_glob |= character == '*';
            token.text.push(character);
        }
    }
    token.flush_token(&mut line, false);
    Ok(line)
}
