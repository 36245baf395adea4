//! Counter references and integer operands.

use super::error::ParseResult;
use super::input::Input;
use super::name::{scan_name, scan_name_until};
use super::number::{is_at_number, parse_integer};
use super::scanner::is_at_word;
use super::selector::{scan_quoted_flag_prefix, scan_selector};
use super::tokens::{parse_space, peek_if};
use crate::parser::syntax::{CounterReference, Operand};
use nom::Parser;
use nom::branch::alt;
use nom::character::complete::char;
use nom::combinator::{cut, opt};
use nom::error::context;
use nom::sequence::{preceded, separated_pair, terminated};

/// The first characters of the comparison operators, which may follow a counter with no space.
pub const OPERATOR_CHARACTERS: &[char] = &['=', '<', '>', '!'];

/// `[WHO.]NAME`, such as `score`, `car.lap` or `"red car".lap`.
pub fn parse_counter(input: Input) -> ParseResult<CounterReference> {
    let name = |expected| context(expected, scan_name_until(OPERATOR_CHARACTERS));
    let (rest, first) = preceded(opt(scan_quoted_flag_prefix), name("a counter")).parse(input)?;
    let owner_lexeme =
        if first.is_quoted() { rest.text.starts_with('.').then_some(first.lexeme) } else { find_owner(first.lexeme) };
    let Some(owner_lexeme) = owner_lexeme else {
        return Ok((rest.skip_space(), CounterReference { owner: None, identifier: first.intern_identifier(input) }));
    };
    let owner = |input| scan_selector(input, |input| scan_name(input, owner_lexeme));
    terminated(separated_pair(owner, char('.'), name("a counter's name")), parse_space)
        .map(|(owner, name)| CounterReference { owner: Some(owner), identifier: name.intern_identifier(input) })
        .parse(input)
}

/// The part of `word` before the `.` that precedes a quote, or else before the last `.`.
fn find_owner(word: &str) -> Option<&str> {
    word.split_once(".\"").or_else(|| word.rsplit_once('.')).map(|(owner, _)| owner)
}

/// `COUNTER | INTEGER`
pub fn parse_operand(input: Input) -> ParseResult<Operand> {
    alt((
        preceded(peek_if(|text| is_at_word(text) && !is_at_number(text)), cut(parse_counter)).map(Operand::Counter),
        context("an integer or a counter", parse_integer).map(Operand::Literal),
    ))
    .parse(input)
}
