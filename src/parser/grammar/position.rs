//! Position expressions (PLACE in the manual).

use super::error::{ParseResult, SyntaxError, backtrack, fail_at, fail_at_word};
use super::input::Input;
use super::keyword::{parse_keyword, starts_with_keyword};
use super::name::{parse_identifier, parse_name};
use super::number::{accumulate_digits, is_at_number, parse_integer, parse_number, parse_vector};
use super::scanner::{get_next_word, is_at_word};
use super::selector::parse_selector;
use super::tokens::peek_if;
use crate::parser::level_table::{LevelId, LevelTable, MISSING_LEVEL_MESSAGE};
use crate::parser::syntax::{Identifier, LocalPosition, PositionExpression};
use glam::{DVec2, DVec3};
use nom::Parser;
use nom::branch::alt;
use nom::character::complete::char;
use nom::combinator::{cut, opt, peek};
use nom::error::context;
use nom::sequence::preceded;

/// `(VERTEX_NUMBER | (X Y Z) | tile [at] X Y) [in LEVEL] | WHO`
#[inline]
pub fn parse_position(input: Input) -> ParseResult<PositionExpression> {
    match parse_local_position(input) {
        Ok((rest, LocalPosition::Coordinates(coordinates)))
            if !input.state.has_levels && !starts_with_keyword(rest.text, "in") =>
        {
            Ok((rest, PositionExpression::Coordinates(coordinates)))
        }
        Ok((rest, position)) => resolve_in_level(input, rest, position),
        Err(nom::Err::Error(_)) => parse_named_position(input),
        Err(error) => Err(error),
    }
}

/// `VERTEX_NUMBER | (X Y Z) | tile [at] X Y`
#[inline]
pub fn parse_local_position(input: Input) -> ParseResult<LocalPosition> {
    let vector = preceded(peek(char('(')), cut(parse_vector));
    alt((parse_vertex_reference.map(LocalPosition::Coordinates), vector.map(LocalPosition::Coordinates), parse_tile))
        .parse(input)
}

/// `tile [at] X Y`. In a map that has no level, `tile` is a name.
fn parse_tile(input: Input) -> ParseResult<LocalPosition> {
    let (numbers, ((), at)) = (parse_keyword("tile"), opt(parse_keyword("at"))).parse(input)?;
    let has_grid = |levels: &LevelTable| levels.get_cell_size(LevelId::default()).is_some();
    let is_generated = input.state.source.is_generated();
    if !input.borrow_program().levels.as_ref().is_none_or(has_grid) || !is_at_number(numbers.text) && !is_generated {
        return backtrack();
    }
    let coordinate = || context("a number", parse_number);
    let result = (coordinate(), coordinate()).map(DVec2::from).parse(numbers);
    let (rest, pair) = result.map_err(|error| if is_generated { cut_error(error) } else { error })?;
    input.borrow_program().needs_levels = true;
    Ok((rest, if at.is_some() { LocalPosition::TileAtPixel(pair) } else { LocalPosition::Tile(pair) }))
}

fn cut_error(error: nom::Err<SyntaxError>) -> nom::Err<SyntaxError> {
    if let nom::Err::Error(error) = error { nom::Err::Failure(error) } else { error }
}

/// `[in LEVEL]`. In a map that has no `levels` statement, `in` is a name.
pub fn parse_level_suffix(input: Input) -> ParseResult<Option<Identifier>> {
    let is_first_pass = input.borrow_program().levels.is_none();
    if !starts_with_keyword(input.text, "in") || !is_first_pass && !input.state.has_levels {
        return Ok((input, None));
    }
    input.borrow_program().needs_levels = true;
    preceded(parse_keyword("in"), cut(context("a level's name", parse_identifier))).map(Some).parse(input)
}

/// Converts `position`, whose text starts at `start` and ends at `suffix`, to world coordinates.
#[inline(never)]
fn resolve_in_level<'a>(
    start: Input<'a>,
    suffix: Input<'a>,
    position: LocalPosition,
) -> ParseResult<'a, PositionExpression> {
    let (rest, level_name) = parse_level_suffix(suffix)?;
    let (program, span) = (start.borrow_program(), start.get_span_to(rest));
    let Some(levels) = &program.levels else {
        // Placeholders differ, so that a shape made of them has a size.
        return Ok((rest, PositionExpression::Coordinates(DVec3::splat(span.start.into()))));
    };
    let level = match level_name.map(|level| (program.names.resolve_name(level.name), level.span)) {
        Some((name, span)) => match levels.find_level(name) {
            Some(level) => level,
            None => return fail_at(span, format!("no level is named `{name}`"), levels.suggest_level(name)),
        },
        None if levels.count_levels() < 2 => LevelId::default(),
        None => match program.default_level {
            Some(level) => level,
            None => return fail_at(span, MISSING_LEVEL_MESSAGE, None),
        },
    };
    match levels.resolve_position(position, level).filter(|&position| levels.is_in_range(level, position)) {
        Some(position) => Ok((rest, PositionExpression::Coordinates(position))),
        None => {
            let limit = levels.get_max_coordinate();
            fail_at(span, format!("this position is past the limit of ±{limit} pixels for this game's levels"), None)
        }
    }
}

/// Succeeds if the next token can start a position.
pub fn peek_position(input: Input) -> ParseResult<()> {
    peek_if(|text| text.starts_with('(') || is_at_word(text)).parse(input)
}

fn parse_named_position(input: Input) -> ParseResult<PositionExpression> {
    preceded(context("a position: a vertex number, (x y z) or a name", peek(parse_name)), parse_selector)
        .map(PositionExpression::Named)
        .parse(input)
}

/// A 1-based vertex number. A negative number counts back from the last vertex.
#[inline]
fn parse_vertex_reference(input: Input) -> ParseResult<DVec3> {
    // A line that `for` generates has no vertices, and a number in it is the value of a property.
    if input.state.source.is_generated() {
        return backtrack();
    }
    let (rest, number) = alt((parse_short_integer, parse_vertex_number)).parse(input)?;
    let vertices = input.state.vertices.borrow();
    let index = if number < 0 { vertices.len() as i64 + number } else { number - 1 };
    match usize::try_from(index).ok().and_then(|index| vertices.get(index)) {
        Some(&vertex) => Ok((rest, vertex)),
        None => fail_with_missing_vertex(input, number, vertices.len()),
    }
}

/// The fast path of [`parse_vertex_number`], for `-?DIGITS`.
#[inline]
fn parse_short_integer(input: Input) -> ParseResult<i64> {
    let is_negative = input.text.starts_with('-');
    let start = usize::from(is_negative);
    let (end, magnitude) = accumulate_digits(input.text.as_bytes(), start, 0);
    if !(1..=8).contains(&(end - start)) || is_at_word(&input.text[end..]) {
        return backtrack();
    }
    Ok((input.with_text(&input.text[end..]).skip_space(), if is_negative { -magnitude } else { magnitude }))
}

/// A word such as `2nd` starts like a number, but is a name.
#[inline(never)]
fn parse_vertex_number(input: Input) -> ParseResult<i64> {
    preceded(
        peek_if(|text| is_at_number(text) && !get_next_word(text).contains(char::is_alphabetic)),
        cut(context("a position: an integer vertex number, (x y z) or a name", parse_integer)),
    )
    .parse(input)
}

#[cold]
fn fail_with_missing_vertex(input: Input, number: i64, vertex_count: usize) -> ParseResult<DVec3> {
    let help = match vertex_count {
        0 => "no `v` line comes before this one; coordinates are written (x y z)".to_owned(),
        _ => format!("the `v` lines of this file so far are 1 to {vertex_count}, or -1 back to -{vertex_count}"),
    };
    fail_at_word(input, format!("there is no vertex {number}"), Some(help))
}
