//! Body attributes. To add one, add a row to [`ATTRIBUTES`].

use super::error::{ParseFn, ParseResult, fail_at, fail_expecting};
use super::input::Input;
use super::keyword::{KeywordTable, parse_keyword};
use super::number::{
    parse_height, parse_non_negative, parse_number, parse_positive, parse_radius, parse_speed, parse_vector,
};
use super::scanner::{get_next_word, is_at_line_end};
use super::selector::{parse_flag_list, parse_selector};
use super::tokens::{parse_any_key, peek_if, peek_word, with_span};
use crate::parser::syntax::{Attribute, AttributeValue, BodySelector, SelectorKey, SharedAttributes};
use AttributeSyntax::{NoValue, OptionalValue, Value};
use glam::{DVec2, Vec3Swizzles};
use nom::branch::alt;
use nom::combinator::{cut, peek, value, verify};
use nom::error::context;
use nom::multi::many0;
use nom::sequence::preceded;
use nom::{Offset, Parser};
use std::mem::discriminant;

enum AttributeSyntax {
    /// `KEY=VALUE`, with the parser of the value.
    Value(ParseFn<AttributeValue>),
    /// `KEY`
    NoValue(AttributeValue),
    /// `KEY[=VALUE]`, with the default and the parser of the value.
    OptionalValue(AttributeValue, ParseFn<AttributeValue>),
}

static ATTRIBUTES: KeywordTable<AttributeSyntax> = KeywordTable(&[
    ("flags", Value(|input| parse_flag_list.map(AttributeValue::Flags).parse(input))),
    ("ignores", Value(|input| parse_flag_list.map(AttributeValue::Ignores).parse(input))),
    ("only", Value(|input| parse_flag_list.map(AttributeValue::Only).parse(input))),
    ("radius", Value(|input| parse_radius.map(AttributeValue::Radius).parse(input))),
    ("height", Value(|input| parse_height.map(AttributeValue::Height).parse(input))),
    ("speed", Value(|input| parse_speed.map(AttributeValue::Speed).parse(input))),
    ("step", Value(|input| parse_magnitude.map(AttributeValue::Step).parse(input))),
    ("velocity", Value(|input| parse_vector.map(AttributeValue::Velocity).parse(input))),
    ("bounce", Value(|input| parse_restitution.map(AttributeValue::Bounce).parse(input))),
    ("mass", Value(|input| parse_mass.map(AttributeValue::Mass).parse(input))),
    ("drag", Value(|input| parse_magnitude.map(AttributeValue::Drag).parse(input))),
    (
        "flying",
        OptionalValue(AttributeValue::Flying(true), |input| parse_boolean.map(AttributeValue::Flying).parse(input)),
    ),
    ("kinematic", NoValue(AttributeValue::Kinematic)),
    ("oneway", Value(|input| parse_ground_direction.map(AttributeValue::OneWay).parse(input))),
    ("jump", Value(|input| parse_magnitude.map(AttributeValue::Jump).parse(input))),
    ("follows", Value(|input| parse_leader.map(AttributeValue::Follows).parse(input))),
    ("off", NoValue(AttributeValue::Off)),
]);

fn parse_magnitude(input: Input) -> ParseResult<f64> {
    context("a number, 0 or more", parse_non_negative).parse(input)
}

fn parse_restitution(input: Input) -> ParseResult<f64> {
    context("a bounce from 0 to 1", verify(parse_number, |bounce| (0.0..=1.0).contains(bounce))).parse(input)
}

fn parse_ground_direction(input: Input) -> ParseResult<DVec2> {
    let (rest, (vector, span)) = with_span(parse_vector).parse(input)?;
    if vector.xz() == DVec2::ZERO {
        return fail_at(span, "`oneway=` needs a direction on the ground, but x and z are both 0", None);
    }
    Ok((rest, vector.xz()))
}

fn parse_mass(input: Input) -> ParseResult<f64> {
    context("a mass above 0", parse_positive).parse(input)
}

fn parse_boolean(input: Input) -> ParseResult<bool> {
    context("`true` or `false`", alt((value(true, parse_keyword("true")), value(false, parse_keyword("false")))))
        .parse(input)
}

fn parse_leader(input: Input) -> ParseResult<SelectorKey> {
    context("a body's name", parse_selector.map_opt(|selector| selector.get_key())).parse(input)
}

/// `KEY=VALUE | KEY`
pub fn parse_attribute(input: Input) -> ParseResult<AttributeValue> {
    let word = get_next_word(input.text);
    let (rest, key, has_value) = match parse_any_key(input) {
        Ok((rest, key)) => (rest, key, true),
        Err(_) => (input.with_text(&input.text[word.len()..]).skip_space(), word, false),
    };
    let Some((keyword, syntax)) = ATTRIBUTES.find_row(key) else {
        return fail_expecting(input, "an attribute or the end of the line", ATTRIBUTES.suggest_keyword(key));
    };
    match (syntax, has_value) {
        (Value(parse_value) | OptionalValue(_, parse_value), true) => parse_value(rest),
        (NoValue(default) | OptionalValue(default, _), false) => Ok((rest, default.clone())),
        (Value(_), false) => fail_at(input.get_span(key), format!("`{keyword}` needs `=` and a value"), None),
        (NoValue(_), true) => fail_at(input.get_span(key), format!("`{keyword}` takes no value"), None),
    }
}

/// Succeeds at any `KEY=`, and at an attribute that needs no value.
pub fn peek_attribute(input: Input) -> ParseResult<()> {
    let bare_key = peek_if(|text| matches!(ATTRIBUTES.find_row(text), Some((_, NoValue(_) | OptionalValue(..)))));
    alt((value((), peek(parse_any_key)), bare_key)).parse(input)
}

/// `{ATTRIBUTE}`, with each key at most once.
pub fn parse_attributes(input: Input) -> ParseResult<Vec<Attribute>> {
    let mut seen_keys = Vec::new();
    let unique_attribute = |input| {
        let (rest, (value, span)) = with_span(parse_attribute).parse(input)?;
        if seen_keys.contains(&discriminant(&value)) {
            return fail_at(span, "this attribute is given twice", None);
        }
        seen_keys.push(discriminant(&value));
        Ok((rest, Attribute { value, span }))
    };
    many0(preceded(peek_word, cut(unique_attribute))).parse(input)
}

/// [`parse_attributes`], memoized: consecutive declarations with identical attribute text share one list.
#[inline]
pub fn parse_shared_attributes(input: Input) -> ParseResult<SharedAttributes> {
    if is_at_line_end(input.text) {
        return Ok((input, SharedAttributes::default()));
    }
    let (cached_text, cached_attributes) = &mut *input.state.attribute_cache.borrow_mut();
    if let Some(rest) = input.text.strip_prefix(*cached_text).filter(|rest| is_at_line_end(rest)) {
        return Ok((input.with_text(rest), cached_attributes.with_span_offset(cached_text.offset(input.text) as u32)));
    }
    let (rest, attributes) = parse_attributes(input)?;
    (*cached_text, *cached_attributes) = (&input.text[..input.text.len() - rest.text.len()], attributes.into());
    Ok((rest, cached_attributes.clone()))
}

/// `WHO ATTRIBUTE {ATTRIBUTE}`: the arguments of `change`, which is both a statement and a step.
pub fn parse_change_arguments(input: Input) -> ParseResult<(BodySelector, Vec<Attribute>)> {
    (parse_selector, preceded(context("an attribute such as `speed=200`", peek_word), parse_attributes)).parse(input)
}
