//! The single-line statements that configure a map: its settings, its other files and its initial values.

use super::attribute::parse_change_arguments;
use super::counter::parse_counter;
use super::error::{ParseResult, fail_at_word, fail_expecting};
use super::input::Input;
use super::keyword::parse_keyword;
use super::name::{parse_file_name, parse_identifier};
use super::number::{
    parse_count, parse_duration, parse_height, parse_if_numeric, parse_integer, parse_non_negative, parse_number,
    parse_positive,
};
use super::position::parse_position;
use super::scanner::get_next_word;
use super::selector::parse_flag_list;
use super::tokens::{parse_key, peek_if, peek_line_end};
use crate::parser::constants::MAX_FPS;
use crate::parser::syntax::{FlagList, IncludeOptions, Statement, TimeLiteral};
use nom::Parser;
use nom::branch::alt;
use nom::combinator::{cut, value, verify};
use nom::error::context;
use nom::sequence::preceded;

/// `model FILE (none | RADIUS HEIGHT)`
pub fn parse_model(input: Input) -> ParseResult<Statement> {
    let size = (context("a radius above 0, or `none`", parse_positive), parse_height);
    (parse_file_name, alt((value(None, parse_keyword("none")), size.map(Some))))
        .map(|(file, size)| Statement::Model(file.intern_identifier(input), size))
        .parse(input)
}

/// `bounds (rooms | PLACE PLACE)`
pub fn parse_bounds(input: Input) -> ParseResult<Statement> {
    alt((
        value(Statement::BoundsRooms, parse_keyword("rooms")),
        (parse_position, parse_position).map(|(corner, opposite_corner)| Statement::BoundsBox(corner, opposite_corner)),
    ))
    .parse(input)
}

/// `fps INTEGER`
pub fn parse_fps(input: Input) -> ParseResult<Statement> {
    let (rest, fps) =
        context("a frame rate (an integer above 0)", verify(parse_integer, |&fps| fps > 0)).parse(input)?;
    if fps > MAX_FPS.into() {
        return fail_at_word(input, format!("`fps` is {fps}, past the limit of {MAX_FPS} frames a second"), None);
    }
    Ok((rest, Statement::Fps(fps as u32)))
}

/// `frames (TIME | COUNT)`
pub fn parse_frames(input: Input) -> ParseResult<Statement> {
    let has_unit = peek_if(|text| get_next_word(text).ends_with(char::is_alphabetic));
    alt((preceded(has_unit, cut(parse_duration)), parse_count.map(|count| TimeLiteral::Frames(count.into()))))
        .map(Statement::Frames)
        .parse(input)
}

/// `gravity ACCELERATION`
pub fn parse_gravity(input: Input) -> ParseResult<Statement> {
    context("a gravity of 0 or more", parse_non_negative).map(Statement::Gravity).parse(input)
}

/// `ground (none | Y)`
pub fn parse_ground(input: Input) -> ParseResult<Statement> {
    context("a number for y, or `none`", alt((value(None, parse_keyword("none")), parse_number.map(Some))))
        .map(Statement::Ground)
        .parse(input)
}

/// `include FILE {solid=LAYER {, LAYER} | level=NAME | world=NAME | depth=INTEGER}`
pub fn parse_include(input: Input) -> ParseResult<Statement> {
    let (mut rest, file) = parse_file_name.map(|file| file.intern_identifier(input)).parse(input)?;
    let mut options = IncludeOptions { span: Some(file.span), ..IncludeOptions::default() };
    while peek_line_end(rest).is_err() {
        let parse_name_option = |key| preceded(parse_key(key), cut(context("a name", parse_identifier)));
        let (remainder, is_repeated) = alt((
            preceded(parse_key("solid"), parse_flag_list).map(|names| options.solid.replace(names).is_some()),
            parse_name_option("level").map(|name| options.level.replace(name).is_some()),
            parse_name_option("world").map(|name| options.world.replace(name).is_some()),
            preceded(parse_key("depth"), cut(context("an integer", parse_integer)))
                .map(|depth| options.depth.replace(depth).is_some()),
            |rest| fail_after_file_name(rest, "`solid=`, `level=`, `world=`, `depth=` or the end of the line"),
        ))
        .parse(rest)?;
        if is_repeated {
            return fail_at_word(rest, "this option is given twice", None);
        }
        rest = remainder;
    }
    Ok((rest, Statement::Include { file, options: options.into() }))
}

fn fail_after_file_name<'a, T>(rest: Input<'a>, expected: &'static str) -> ParseResult<'a, T> {
    fail_expecting(rest, expected, Some("a file name with spaces needs quotes".into()))
}

/// `[solid=LAYER {, LAYER}]`, after a file name.
pub fn parse_solid_list(input: Input) -> ParseResult<Option<FlagList>> {
    alt((preceded(parse_key("solid"), parse_flag_list).map(Some), value(None, peek_line_end), |rest| {
        fail_after_file_name(rest, "`solid=` or the end of the line")
    }))
    .parse(input)
}

/// `change WHO ATTRIBUTE {ATTRIBUTE}`
pub fn parse_initial_change(input: Input) -> ParseResult<Statement> {
    parse_change_arguments.map(|(selector, attributes)| Statement::Change(selector, attributes)).parse(input)
}

/// `counter COUNTER [INTEGER]`
pub fn parse_counter_declaration(input: Input) -> ParseResult<Statement> {
    (parse_counter, parse_if_numeric(context("an integer", parse_integer)))
        .map(|(counter, initial_value)| Statement::Counter(counter, initial_value.unwrap_or(0)))
        .parse(input)
}
