//! Spaces, punctuation, `key=` prefixes, lookaheads and spans.

use super::error::{MapParser, ParseResult, backtrack};
use super::input::Input;
use super::scanner::{is_at_line_end, is_at_word};
use crate::parser::span::Span;
use nom::Parser;
use nom::character::complete::{alpha1, char};
use nom::combinator::{value, verify};
use nom::sequence::terminated;

/// Optional spaces, and an optional comment.
#[inline]
pub fn parse_space(input: Input) -> ParseResult<()> {
    Ok((input.skip_space(), ()))
}

#[inline]
pub fn parse_punctuation<const SYMBOL: char>(input: Input) -> ParseResult<()> {
    match input.text.strip_prefix(SYMBOL) {
        Some(rest) => parse_space(input.with_text(rest)),
        None => backtrack(),
    }
}

/// `KEY =`, where the spaces are optional. The output is the key.
pub fn parse_any_key<'a>(input: Input<'a>) -> ParseResult<'a, &'a str> {
    terminated(alpha1, (parse_space, char('='), parse_space)).map(|key: Input<'a>| key.text).parse(input)
}

/// `expected =`, in any letter case.
pub fn parse_key<'a>(expected: &'static str) -> impl MapParser<'a, ()> {
    value((), verify(parse_any_key, move |key: &str| key.eq_ignore_ascii_case(expected)))
}

/// A lookahead that succeeds if `predicate` is true for the remaining text.
#[inline]
pub fn peek_if<'a>(predicate: impl Fn(&'a str) -> bool) -> impl MapParser<'a, ()> {
    move |input: Input<'a>| if predicate(input.text) { Ok((input, ())) } else { backtrack() }
}

#[inline]
pub fn peek_word(input: Input) -> ParseResult<()> {
    peek_if(is_at_word).parse(input)
}

#[inline]
pub fn peek_line_end(input: Input) -> ParseResult<()> {
    peek_if(is_at_line_end).parse(input)
}

/// Pairs the output of `parser` with the span that it consumed.
pub fn with_span<'a, T>(mut parser: impl MapParser<'a, T>) -> impl MapParser<'a, (T, Span)> {
    move |input: Input<'a>| parser.parse(input).map(|(rest, output)| (rest, (output, input.get_span_to(rest))))
}
