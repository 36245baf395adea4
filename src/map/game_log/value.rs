//! Numbers and vectors, as engines and spreadsheets format them.

use super::column::AXIS_NAMES;
use smallvec::SmallVec;
use std::cell::Cell;

pub const OPENING_BRACKETS: [char; 4] = ['(', '[', '{', '<'];
pub const CLOSING_BRACKETS: [char; 4] = [')', ']', '}', '>'];

/// Parses the numbers of one file, which must agree on their decimal separator.
#[derive(Default)]
pub struct NumberParser {
    /// Spreadsheets use semicolons in locales whose decimal separator is a comma.
    has_semicolon_delimiter: bool,
    /// The first separator encountered. A file that has both uses one of them as a thousands separator.
    decimal_separator: Cell<Option<u8>>,
}

impl NumberParser {
    pub fn for_delimiter(delimiter: u8) -> Self {
        Self { has_semicolon_delimiter: delimiter == b';', ..Self::default() }
    }

    /// The error continues the sentence "x is `text`, ...".
    pub fn parse_number(&self, text: &str) -> Result<f64, &'static str> {
        let (number, separator) = match fast_float2::parse(text) {
            Ok(number) if self.decimal_separator.get() == Some(b'.') || !text.contains('.') => return Ok(number),
            Ok(number) => (number, b'.'),
            Err(_) if text.contains(OPENING_BRACKETS) => {
                return Err("which is not a number; a key can name a component of a vector, as in `x=position.x`");
            }
            Err(_) => (fast_float2::parse(text.replace(',', ".")).map_err(|_| "which is not a number")?, b','),
        };
        match self.decimal_separator.get() {
            Some(earlier) if earlier != separator => {
                Err("but an earlier number has the other decimal mark; use one, and none for thousands")
            }
            None if !self.has_semicolon_delimiter && may_have_thousands_comma(text) => {
                Err("whose comma may mark decimals or thousands; write it with a point alone")
            }
            _ => {
                self.decimal_separator.set(Some(separator));
                Ok(number)
            }
        }
    }
}

fn may_have_thousands_comma(text: &str) -> bool {
    let parts = text.trim_start_matches(['-', '+']).split_once(',');
    parts.is_some_and(|(head, tail)| (1..=3).contains(&head.len()) && !head.starts_with('0') && tail.len() == 3)
}

/// The two or three components of `(1.5, 2.0)`, `Vec3(1, 2, 3)`, `[1,2]`, `<1; 2>`, `{X:1 Y:2}` or `1 2 3`.
pub fn split_vector(text: &str) -> Option<SmallVec<&str, 3>> {
    let contents = match text.split_once(OPENING_BRACKETS) {
        Some((type_name, rest)) if type_name.chars().all(char::is_alphanumeric) => {
            rest.strip_suffix(CLOSING_BRACKETS)?
        }
        _ => text,
    };
    // Beside any other separator, a bare comma is a decimal comma.
    let separator = [";", ", ", " ", ","].into_iter().find(|&separator| contents.trim().contains(separator))?;
    let mut components = SmallVec::new();
    for (index, component) in contents.trim().split(separator).map(str::trim).enumerate() {
        let axis = AXIS_NAMES.get(index)?;
        let number = match component.split_once([':', '=']) {
            Some((label, number)) => label.eq_ignore_ascii_case(axis).then(|| number.trim_start())?,
            None => component,
        };
        let is_numeric = number.starts_with(|character: char| character.is_ascii_digit() || "+-.".contains(character));
        components.push(is_numeric.then_some(number)?);
    }
    Some(components)
}

/// The component at `index` of the vector `text`, which is the value of `column_name`. Empty if there is none.
pub fn get_component<'a>(text: &'a str, index: usize, column_name: &str) -> Result<&'a str, String> {
    match split_vector(text) {
        Some(components) => Ok(components.get(index).copied().unwrap_or_default()),
        None if text.is_empty() => Ok(""),
        None => Err(format!("{column_name} is `{text:.40}`; expected two or three numbers, such as `(1.5, 2.0)`")),
    }
}
