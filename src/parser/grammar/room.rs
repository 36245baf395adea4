//! The statements that describe a room.

use super::error::ParseResult;
use super::input::Input;
use super::name::{parse_file_name, parse_identifier};
use super::number::{parse_if_numeric, parse_number};
use super::tokens::peek_line_end;
use crate::parser::syntax::{RoomStatement, Statement};
use glam::DVec2;
use nom::Parser;
use nom::branch::alt;
use nom::combinator::value;
use nom::error::context;

/// `room [NAME]`
pub fn parse_room(input: Input) -> ParseResult<Statement> {
    alt((value(None, peek_line_end), context("a name", parse_identifier).map(|identifier| Some(identifier.name))))
        .map(|name| Statement::Room(RoomStatement::Room(name)))
        .parse(input)
}

/// `floor Y`
pub fn parse_floor(input: Input) -> ParseResult<Statement> {
    context("a number for y", parse_number).map(RoomStatement::Floor).map(Statement::Room).parse(input)
}

/// `ceil Y`
pub fn parse_ceiling(input: Input) -> ParseResult<Statement> {
    context("a number for y", parse_number).map(RoomStatement::Ceiling).map(Statement::Room).parse(input)
}

/// `wall X Z [BOTTOM TOP]`
pub fn parse_wall(input: Input) -> ParseResult<Statement> {
    let vertex = (context("a number for x", parse_number), context("a number for z", parse_number));
    let y_range = (context("the wall's bottom", parse_number), context("the wall's top", parse_number));
    (vertex.map(DVec2::from), parse_if_numeric(y_range))
        .map(|(vertex, y_range)| Statement::Room(RoomStatement::Wall(vertex, y_range)))
        .parse(input)
}

/// `usemtl (null | MATERIAL)`
pub fn parse_material(input: Input) -> ParseResult<Statement> {
    parse_file_name.map(|material| Statement::Room(RoomStatement::Material(!material.is_keyword("null")))).parse(input)
}
