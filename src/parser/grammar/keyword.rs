//! Keywords and keyword tables. A keyword consists of ASCII letters, and matches in any letter case.

use super::error::{MapParser, ParseResult, SyntaxError, fail_expecting};
use super::input::Input;
use super::scanner::{get_next_word, is_at_word};
use crate::parser::message::suggest_similar_name;
use nom::{Mode, OutputMode, PResult, Parser};

/// The bit that distinguishes the two cases of an ASCII letter.
const CASE_BIT: u8 = b'a' ^ b'A';

/// Maps each keyword to a value, usually the parser of its arguments. Lookup is linear, so frequent keywords go first.
pub struct KeywordTable<T: 'static>(pub &'static [(&'static str, T)]);

impl<T> KeywordTable<T> {
    /// The row whose keyword is the first word of `text`.
    #[inline]
    pub fn find_row(&self, text: &str) -> Option<&'static (&'static str, T)> {
        let initial = text.bytes().next()? | CASE_BIT;
        self.0
            .iter()
            .find(|(keyword, _)| keyword.as_bytes()[0] | CASE_BIT == initial && starts_with_keyword(text, keyword))
    }

    pub fn has_keyword(&self, text: &str) -> bool {
        self.find_row(text).is_some()
    }

    pub fn list_keywords<'a>(&self) -> impl Iterator<Item = &'a str> {
        self.0.iter().map(|&(keyword, _)| keyword)
    }

    /// A "did you mean" hint for the first word of `text`.
    pub fn suggest_keyword(&self, text: &str) -> Option<String> {
        suggest_similar_name(get_next_word(text), self.list_keywords())
    }

    /// Any keyword of the table; the output is its value. A mismatch is a failure that quotes `expected`.
    #[inline]
    pub fn parse_keyword<'a>(&self, input: Input<'a>, expected: &str) -> ParseResult<'a, &'static T> {
        match self.find_row(input.text) {
            Some((keyword, value)) => Ok((skip_keyword(input, keyword), value)),
            None => fail_expecting(input, expected, self.suggest_keyword(input.text)),
        }
    }
}

#[inline]
pub fn starts_with_keyword(text: &str, keyword: &str) -> bool {
    text.len() >= keyword.len()
        && text.bytes().zip(keyword.bytes()).all(|(byte, letter)| (byte ^ letter) & !CASE_BIT == 0)
        && !is_at_word(&text[keyword.len()..])
}

/// Consumes `keyword`, which must be the first word of `input`.
#[inline]
pub fn skip_keyword<'a>(input: Input<'a>, keyword: &str) -> Input<'a> {
    input.with_text(&input.text[keyword.len()..]).skip_space()
}

pub fn parse_keyword<'a>(keyword: &'static str) -> impl MapParser<'a, ()> {
    KeywordParser(keyword)
}

/// A struct instead of a closure, whose `process` method nom does not inline. Inlining makes the keyword a constant.
struct KeywordParser(&'static str);

impl<'a> Parser<Input<'a>> for KeywordParser {
    type Output = ();
    type Error = SyntaxError;

    #[inline(always)]
    fn process<M: OutputMode>(&mut self, input: Input<'a>) -> PResult<M, Input<'a>, (), SyntaxError> {
        if starts_with_keyword(input.text, self.0) {
            Ok((skip_keyword(input, self.0), M::Output::bind(|| ())))
        } else {
            Err(nom::Err::Error(M::Error::bind(SyntaxError::default)))
        }
    }
}
