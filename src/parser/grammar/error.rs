//! The error type of every parser, and the "expected ..., found ..." message.

use super::input::Input;
use super::scanner::{get_next_word, is_at_line_end};
use crate::parser::diagnostic::SpannedError;
use crate::parser::span::Span;
use nom::error::{ContextError, ErrorKind, ParseError};
use nom::{IResult, Parser};

pub type ParseResult<'a, T> = IResult<Input<'a>, T, SyntaxError>;

/// A parser in a keyword table.
pub type ParseFn<T> = for<'a> fn(Input<'a>) -> ParseResult<'a, T>;

/// Shorthand for a nom parser of [`Input`] whose output is `T`.
pub trait MapParser<'a, T>: Parser<Input<'a>, Output = T, Error = SyntaxError> {}

impl<'a, T, P: Parser<Input<'a>, Output = T, Error = SyntaxError>> MapParser<'a, T> for P {}

/// `None` until a `context` describes the mismatch, so that backtracking does not allocate.
#[derive(Debug, Default)]
pub struct SyntaxError(Option<Box<SpannedError>>);

impl ParseError<Input<'_>> for SyntaxError {
    fn from_error_kind(_: Input, _: ErrorKind) -> Self {
        Self(None)
    }

    fn append(_: Input, _: ErrorKind, other: Self) -> Self {
        other
    }
}

impl ContextError<Input<'_>> for SyntaxError {
    #[cold]
    fn add_context(input: Input, expected: &'static str, other: Self) -> Self {
        Self(other.0.or_else(|| Some(describe_mismatch(input, expected, None).into())))
    }
}

/// A recoverable error with no message.
pub fn backtrack<'a, T>() -> ParseResult<'a, T> {
    Err(nom::Err::Error(SyntaxError(None)))
}

/// An unrecoverable error.
#[cold]
pub fn fail_at<'a, T>(span: Span, message: impl Into<String>, help: Option<String>) -> ParseResult<'a, T> {
    Err(create_failure(SpannedError::new(span, message).with_help(help)))
}

/// An unrecoverable error whose span is the next word of `input`.
#[cold]
pub fn fail_at_word<'a, T>(input: Input, message: impl Into<String>, help: Option<String>) -> ParseResult<'a, T> {
    fail_at(input.get_span(get_next_word(input.text)), message, help)
}

/// An unrecoverable "expected ..., found ..." error, for a description or a `help` that `context` cannot express.
#[cold]
pub fn fail_expecting<'a, T>(input: Input, expected: &str, help: Option<String>) -> ParseResult<'a, T> {
    Err(create_failure(describe_mismatch(input, expected, help)))
}

pub fn create_failure(error: SpannedError) -> nom::Err<SyntaxError> {
    nom::Err::Failure(SyntaxError(Some(error.into())))
}

/// Appends `error`, which occurred in the line that starts at `line`, to the program's errors.
#[cold]
pub fn record_error(line: Input, error: nom::Err<SyntaxError>) {
    let error = match error {
        nom::Err::Error(SyntaxError(Some(error))) | nom::Err::Failure(SyntaxError(Some(error))) => *error,
        _ => SpannedError::new(line.get_span(get_next_word(line.text)), "invalid syntax in this line"),
    };
    line.borrow_program().errors.push(error);
}

fn describe_mismatch(input: Input, expected: &str, help: Option<String>) -> SpannedError {
    const MAX_EXCERPT_LENGTH: usize = 60;
    let text = input.text;
    if is_at_line_end(text) {
        let message = format!("expected {expected}, found the end of the line");
        return SpannedError::new(input.get_span(&text[..0]), message).with_help(help);
    }
    let token = &text[..get_next_word(text).len().max(text.ceil_char_boundary(1))];
    validate_characters(input, token).err().unwrap_or_else(|| {
        let excerpt = &token[..token.floor_char_boundary(MAX_EXCERPT_LENGTH)];
        SpannedError::new(input.get_span(token), format!("expected {expected}, found `{excerpt}`"))
            .with_help(help.or_else(|| suggest_punctuation_fix(token).map(str::to_owned)))
    })
}

/// A hint for a `token` that uses the punctuation of another language, locale or editor.
fn suggest_punctuation_fix(token: &str) -> Option<&'static str> {
    let is_digit = |character: char| character.is_ascii_digit();
    let is_numeric = token.contains(is_digit) && !token.contains(char::is_alphabetic);
    if token.starts_with(',') || is_numeric && token.ends_with(',') {
        Some("separate numbers with spaces, not commas")
    } else if is_numeric && token.contains(',') {
        Some("a comma is neither a decimal point nor a separator: write 1.5, and put spaces between numbers")
    } else if token.starts_with(['\u{2212}', '\u{2013}', '\u{2014}']) {
        Some("this is a typographic dash; write a plain -")
    } else if token.contains(['\u{201c}', '\u{201d}']) {
        Some("these are typographic quotes; write plain \"")
    } else if token.starts_with("//") {
        Some("a comment starts with #")
    } else if token.contains('#') && token.starts_with(is_digit) {
        Some("put a space before the # of a comment")
    } else {
        None
    }
}

/// Rejects a `token` that contains a control character or U+FFFD, which replaces invalid UTF-8.
pub fn validate_characters(input: Input, token: &str) -> Result<(), SpannedError> {
    let (message, help) = match token.chars().find(|&character| character.is_control() || character == '\u{fffd}') {
        None => return Ok(()),
        Some('\u{fffd}') => ("this is not UTF-8 text".to_owned(), Some("save the file as UTF-8")),
        Some('\0') => ("found a NUL byte".to_owned(), Some("save the file as UTF-8, or UTF-16 with a byte-order mark")),
        Some(character) => (format!("found the control character U+{:04X}", u32::from(character)), None),
    };
    Err(SpannedError::new(input.get_span(token), message).with_help(help.map(str::to_owned)))
}
