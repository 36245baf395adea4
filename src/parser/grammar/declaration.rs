//! The statements that declare a body or a point.

use super::attribute::{parse_attributes, parse_shared_attributes, peek_attribute};
use super::error::{MapParser, ParseResult};
use super::input::Input;
use super::name::{NameToken, parse_file_name, parse_name};
use super::number::{parse_height, parse_if_numeric, parse_number, parse_positive, parse_radius};
use super::position::{parse_position, peek_position};
use crate::parser::syntax::{BodyDeclaration, BodyRole, Identifier, PositionExpression, ShapeDeclaration, Statement};
use glam::DVec3;
use nom::Parser;
use nom::combinator::{cut, not};
use nom::error::context;
use nom::multi::{count, many0};
use nom::sequence::{preceded, terminated};

/// The height of a `solid`, `actor`, `block` or `fence` that does not specify one.
pub const DEFAULT_HEIGHT: f64 = 128.0;

/// `trigger NAME PLACE RADIUS [HEIGHT] {ATTRIBUTE}`
pub fn parse_trigger(input: Input) -> ParseResult<Statement> {
    parse_cylinder(input, BodyRole::Trigger, None)
}

/// `actor NAME PLACE RADIUS [HEIGHT] {ATTRIBUTE}`
pub fn parse_actor(input: Input) -> ParseResult<Statement> {
    parse_cylinder(input, BodyRole::Actor, Some(DEFAULT_HEIGHT))
}

/// `solid NAME PLACE RADIUS [HEIGHT] {ATTRIBUTE}`
pub fn parse_solid(input: Input) -> ParseResult<Statement> {
    parse_cylinder(input, BodyRole::Solid, Some(DEFAULT_HEIGHT))
}

fn parse_cylinder(input: Input, role: BodyRole, default_height: Option<f64>) -> ParseResult<Statement> {
    let shape = (parse_position, parse_radius, parse_if_numeric(parse_height)).map(|(place, radius, height)| {
        ShapeDeclaration::Cylinder { position: place, radius, height: height.or(default_height) }
    });
    parse_body(input, role, shape)
}

/// `area NAME PLACE PLACE {PLACE} {ATTRIBUTE}`
pub fn parse_area(input: Input) -> ParseResult<Statement> {
    parse_body(input, BodyRole::Trigger, parse_position_list.map(ShapeDeclaration::Polygon))
}

/// `block NAME PLACE PLACE {PLACE} {ATTRIBUTE}`
pub fn parse_solid_block(input: Input) -> ParseResult<Statement> {
    parse_body(input, BodyRole::Solid, parse_position_list.map(ShapeDeclaration::Polygon))
}

/// `fence NAME PLACE PLACE {PLACE} {ATTRIBUTE}`
pub fn parse_fence(input: Input) -> ParseResult<Statement> {
    parse_body(input, BodyRole::Solid, parse_position_list.map(ShapeDeclaration::Fence))
}

/// `obj NAME FILE PLACE [ANGLE] {ATTRIBUTE}`
pub fn parse_obj(input: Input) -> ParseResult<Statement> {
    let shape = (parse_file_name, terminated(parse_position, parse_optional_angle)).map(|(file, place)| {
        ShapeDeclaration::Model { position: place, file: file.intern_identifier(input), is_obj_file: true }
    });
    parse_body(input, BodyRole::Solid, shape)
}

/// `voxelMatrix NAME FILE PART PLACE SCALE {ATTRIBUTE}`
pub fn parse_voxel_matrix(input: Input) -> ParseResult<Statement> {
    let (part, scale) = (context("the name of a part", parse_name), context("a scale", parse_number));
    let shape = (parse_file_name, part, parse_position, scale).map(|(file, _, place, _)| ShapeDeclaration::Model {
        position: place,
        file: file.intern_identifier(input),
        is_obj_file: false,
    });
    parse_body(input, BodyRole::Solid, shape)
}

/// `box NAME MODEL PLACE HALF_SIZE {ATTRIBUTE}`
pub fn parse_box(input: Input) -> ParseResult<Statement> {
    parse_box_body(input, parse_half_extent.map(DVec3::splat))
}

/// `stretchedBox NAME MODEL PLACE HALF_X HALF_Y HALF_Z {ATTRIBUTE}`
pub fn parse_stretched_box(input: Input) -> ParseResult<Statement> {
    parse_box_body(input, (parse_half_extent, parse_half_extent, parse_half_extent).map(DVec3::from))
}

fn parse_box_body<'a>(input: Input<'a>, half_extents: impl MapParser<'a, DVec3>) -> ParseResult<'a, Statement> {
    let shape = preceded(context("a model's name", parse_name), (parse_position, half_extents));
    parse_body(
        input,
        BodyRole::Solid,
        shape.map(|(place, half)| ShapeDeclaration::Box { center: place, half_extents: half }),
    )
}

/// `player PLACE [ANGLE] {ATTRIBUTE}`
pub fn parse_player(input: Input) -> ParseResult<Statement> {
    (terminated(parse_position, parse_optional_angle), parse_attributes)
        .map(|(position, attributes)| Statement::Player(position, attributes))
        .parse(input)
}

/// `point NAME PLACE`
pub fn parse_point(input: Input) -> ParseResult<Statement> {
    (context("a name", parse_name).map(|name| name.intern_numbered_identifier(input)), parse_position)
        .map(|((identifier, number), position)| Statement::Point(identifier, number, position))
        .parse(input)
}

/// `NAME shape {ATTRIBUTE}`
#[inline]
fn parse_body<'a>(
    input: Input<'a>,
    role: BodyRole,
    shape: impl MapParser<'a, ShapeDeclaration>,
) -> ParseResult<'a, Statement> {
    (context("a name", parse_name), shape, parse_shared_attributes)
        .map(|(name, form, attributes)| {
            let (word, number) = match name.is_keyword("null") {
                true => (intern_default_name(input, name, &form), None),
                false => name.intern_numbered_identifier(input),
            };
            Statement::Body(BodyDeclaration {
                identifier: word,
                instance_number: number,
                role,
                shape: form,
                attributes,
            })
        })
        .parse(input)
}

fn parse_half_extent(input: Input) -> ParseResult<f64> {
    context("a half-size above 0", parse_positive).parse(input)
}

fn parse_optional_angle(input: Input) -> ParseResult<Option<f64>> {
    parse_if_numeric(context("an angle", parse_number)).parse(input)
}

/// `PLACE PLACE {PLACE}`, up to the first attribute.
fn parse_position_list(input: Input) -> ParseResult<Vec<PositionExpression>> {
    let required = preceded(context("a position: this shape needs two or more", not(peek_attribute)), parse_position);
    let optional = preceded((peek_position, not(peek_attribute)), cut(parse_position));
    (count(required, 2), many0(optional)).map(|(first, more)| [first, more].concat()).parse(input)
}

/// The name of a body that is declared as `null`: the stem of its model file, or else the statement's keyword.
fn intern_default_name(input: Input, null: NameToken, shape: &ShapeDeclaration) -> Identifier {
    let names = &mut input.borrow_program().names;
    let file_stem = match shape {
        ShapeDeclaration::Model { file, .. } => get_file_stem(names.resolve_name(file.name)),
        _ => None,
    };
    let keyword = (input.state.find_statement_keyword)(input.state.statement_text.get());
    let text = file_stem.or(keyword).expect("a declaration starts with a statement keyword").to_owned();
    Identifier { name: names.intern_name(&text), span: input.get_span(null.lexeme) }
}

/// Treats both `/` and `\` as separators, so that the result does not depend on the platform.
fn get_file_stem(path: &str) -> Option<&str> {
    let file_name = path.rsplit(['/', '\\']).next()?;
    Some(file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem)).filter(|stem| !stem.is_empty())
}
