//! Tests of the properties of a level's objects and tiles (TEST in the manual).

use super::error::{ParseResult, fail_at, fail_expecting};
use super::input::Input;
use super::keyword::parse_keyword;
use super::name::{scan_name_until, scan_whole_name};
use super::tokens::{parse_space, peek_word};
use crate::parser::syntax::{PatternPart, PropertyTest};
use crate::parser::template::{split_placeholder, unescape_text};
use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::character::complete::char;
use nom::combinator::{cut, opt, value};
use nom::error::context;
use nom::multi::many0;
use nom::sequence::preceded;

/// `[where TEST {TEST}]`
pub fn parse_where_clause(input: Input) -> ParseResult<Vec<PropertyTest>> {
    let Ok((rest, ())) = parse_keyword("where").parse(input) else { return Ok((input, Vec::new())) };
    match many0(preceded(peek_word, cut(parse_test))).parse(rest)? {
        (rest, tests) if tests.is_empty() => fail_expecting(rest, "a test such as `class=door`", None),
        output => Ok(output),
    }
}

/// `[not] KEY[=PATTERN]`
fn parse_test(input: Input) -> ParseResult<PropertyTest> {
    let pattern = alt((value("", tag("\"\"")), scan_whole_name.map(|token| token.get_text())));
    let (rest, (negation, key, (), value, ())) = (
        opt(parse_keyword("not")),
        context("a property's name", scan_name_until(&['='])),
        parse_space,
        opt(preceded((char('='), parse_space), cut(context("a pattern, or \"\" for the empty value", pattern)))),
        parse_space,
    )
        .parse(input)?;
    if !key.is_quoted() && key.lexeme.ends_with(['!', '<', '>']) {
        let help = "a test is `KEY`, `KEY=PATTERN` or `not TEST`".to_owned();
        return fail_at(input.get_span(key.lexeme), "a test has no operator other than `=`", Some(help));
    }
    let (key, value) = (parse_pattern(&key.get_text().to_lowercase()), value.map(parse_pattern));
    Ok((rest, PropertyTest { is_negated: negation.is_some(), key, value }))
}

fn parse_pattern(mut text: &str) -> Vec<PatternPart> {
    let mut parts = Vec::new();
    while let Some(character) = text.chars().next() {
        if let Some((word, rest)) = split_placeholder(text) {
            parts.push(PatternPart::Wildcard(Some(word.to_lowercase())));
            text = rest;
            continue;
        }
        let literal = unescape_text(text.split_at(character.len_utf8()).0);
        match parts.last_mut() {
            _ if character == '*' => parts.push(PatternPart::Wildcard(None)),
            Some(PatternPart::Literal(previous)) => *previous += &literal,
            _ => parts.push(PatternPart::Literal(literal.into_owned())),
        }
        text = &text[character.len_utf8()..];
    }
    parts
}
