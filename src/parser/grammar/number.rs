//! Numbers, vectors and durations.
//!
//! Numbers dominate the time to parse a large map, so the call chain of [`parse_coordinates`] is `inline(always)`.

use super::error::{MapParser, ParseResult, SyntaxError, backtrack, fail_at, fail_expecting};
use super::input::Input;
use super::keyword::parse_keyword;
use super::scanner::is_at_word;
use super::tokens::{parse_punctuation, parse_space, peek_if, peek_word};
use crate::parser::constants::MAX_NUMBER;
use crate::parser::syntax::TimeLiteral;
use glam::DVec3;
use nom::Parser;
use nom::branch::alt;
use nom::combinator::{cut, not, opt, value, verify};
use nom::error::{ContextError, context};
use nom::sequence::{delimited, preceded, terminated};

/// Whether `text` starts like a number. The number may still be malformed.
#[inline]
pub fn is_at_number(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0'..=b'9', ..] | [b'-' | b'+' | b'.', b'0'..=b'9' | b'.', ..])
}

/// Appends the decimal digits at `bytes[start..]` to `mantissa`. Returns their end offset and the wrapped result.
#[inline(always)]
pub fn accumulate_digits(bytes: &[u8], start: usize, mut mantissa: i64) -> (usize, i64) {
    let mut end = start;
    while let Some(digit @ 0..=9) = bytes.get(end).map(|&byte| u64::from(byte).wrapping_sub(b'0'.into())) {
        mantissa = mantissa.wrapping_mul(10).wrapping_add(digit as i64);
        end += 1;
    }
    (end, mantissa)
}

/// The fast path for `-?DIGITS(.DIGITS)?`. The mantissa has at most 15 digits, so both operands of the division are
/// exact and the quotient is correctly rounded.
#[inline(always)]
fn scan_short_decimal(text: &str) -> Option<(&str, f64)> {
    const POWERS_OF_TEN: [f64; 8] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];
    let (bytes, is_negative) = (text.as_bytes(), text.starts_with('-'));
    let start = usize::from(is_negative);
    let (point, integer) = accumulate_digits(bytes, start, 0);
    if !(1..=8).contains(&(point - start)) {
        return None;
    }
    let (end, magnitude) = if bytes.get(point) == Some(&b'.') {
        let (end, mantissa) = accumulate_digits(bytes, point + 1, integer);
        (end, mantissa as f64 / POWERS_OF_TEN.get(end - point - 1)?)
    } else {
        (point, integer as f64)
    };
    let has_exponent = matches!(bytes.get(end), Some(b'e' | b'E'));
    (!has_exponent).then(|| (&text[end..], if is_negative { -magnitude } else { magnitude }))
}

#[inline(never)]
fn scan_general_float(input: Input) -> ParseResult<f64> {
    match fast_float2::parse_partial::<f64, _>(input.text) {
        Ok((number, length)) if number.abs() <= MAX_NUMBER => Ok((input.with_text(&input.text[length..]), number)),
        Ok((_, length)) if is_at_number(input.text) => {
            fail_at(input.get_span(&input.text[..length]), "this number is past the limit of ±1000000000 (10^9)", None)
        }
        _ => backtrack(),
    }
}

/// A floating-point literal, which a unit may follow.
#[inline]
fn scan_float(input: Input) -> ParseResult<f64> {
    match scan_short_decimal(input.text) {
        Some((rest, number)) => Ok((input.with_text(rest), number)),
        None => scan_general_float(input),
    }
}

/// A floating-point literal that is a whole word.
#[inline(always)]
pub fn parse_number(input: Input) -> ParseResult<f64> {
    if let Some((rest, number)) = scan_short_decimal(input.text)
        && !is_at_word(rest)
    {
        return Ok((input.with_text(rest).skip_space(), number));
    }
    parse_general_number(input)
}

#[cold]
#[inline(never)]
fn parse_general_number(input: Input) -> ParseResult<f64> {
    terminated(scan_general_float, (not(peek_word), parse_space)).parse(input)
}

#[inline]
pub fn parse_positive(input: Input) -> ParseResult<f64> {
    verify(parse_number, |&number| number > 0.0).parse(input)
}

pub fn parse_non_negative(input: Input) -> ParseResult<f64> {
    verify(parse_number, |&number| number >= 0.0).parse(input)
}

/// A number with no fractional part, such as `3`, `3.0` or `3e2`.
pub fn parse_integer(input: Input) -> ParseResult<i64> {
    verify(parse_number, |&number| number as i64 as f64 == number).map(|number| number as i64).parse(input)
}

pub fn parse_count(input: Input) -> ParseResult<u32> {
    context("a count (an integer, 0 or more)", parse_integer.map_opt(|count| count.try_into().ok())).parse(input)
}

#[inline]
pub fn parse_radius(input: Input) -> ParseResult<f64> {
    context("a radius above 0", parse_positive).parse(input)
}

pub fn parse_height(input: Input) -> ParseResult<f64> {
    context("a height above 0", parse_positive).parse(input)
}

pub fn parse_speed(input: Input) -> ParseResult<f64> {
    context("a speed above 0", parse_positive).parse(input)
}

pub fn parse_distance(input: Input) -> ParseResult<f64> {
    context("a distance, 0 or more", parse_non_negative).parse(input)
}

/// An optional numeric argument: `parser` must succeed if the input starts like a number.
#[inline]
pub fn parse_if_numeric<'a, T>(parser: impl MapParser<'a, T>) -> impl MapParser<'a, Option<T>> {
    opt(preceded(peek_if(is_at_number), cut(parser)))
}

/// `X Y Z`
#[inline(always)]
pub fn parse_coordinates(input: Input) -> ParseResult<DVec3> {
    let (input, x) = parse_coordinate(input, "a number for x")?;
    let (input, y) = parse_coordinate(input, "a number for y")?;
    let (input, z) = parse_coordinate(input, "a number for z")?;
    Ok((input, DVec3::new(x, y, z)))
}

/// `context(expected, parse_number)` as a direct call, which can be inlined. Most of a large map is coordinates.
#[inline(always)]
fn parse_coordinate<'a>(input: Input<'a>, expected: &'static str) -> ParseResult<'a, f64> {
    parse_number(input).map_err(|error| error.map(|error| SyntaxError::add_context(input, expected, error)))
}

/// `(X Y Z)`
pub fn parse_vector(input: Input) -> ParseResult<DVec3> {
    delimited(
        context("a vector such as (600 0 0)", parse_punctuation::<'('>),
        parse_coordinates,
        context("`)`", parse_punctuation::<')'>),
    )
    .parse(input)
}

/// `NUMBER(f | s | ms)`
pub fn parse_duration(input: Input) -> ParseResult<TimeLiteral> {
    const EXPECTED: &str = "a time such as 4f, 1.5s or 250ms";
    let non_negative = verify(cut(context(EXPECTED, scan_float)), |&number| number >= 0.0);
    let (unit, number) = context("a time of 0 or more", non_negative).parse(input)?;
    alt((
        value(TimeLiteral::Frames(number), parse_keyword("f")),
        value(TimeLiteral::Seconds(number), parse_keyword("s")),
        value(TimeLiteral::Seconds(number / 1000.0), parse_keyword("ms")),
    ))
    .parse(unit)
    .or_else(|_| {
        let help = (!is_at_word(unit.text)).then(|| format!("add a unit, with no space: {number}f or {number}s"));
        fail_expecting(input, EXPECTED, help)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn short_decimal_matches_standard_library(literal in r"-?[0-9]{1,8}(\.[0-9]{0,7})?", suffix in "[ f)é]?") {
            let text = format!("{literal}{suffix}");
            let actual = scan_short_decimal(&text).map(|(rest, number)| (rest, number.to_bits()));
            prop_assert_eq!(actual, Some((suffix.as_str(), literal.parse::<f64>()?.to_bits())));
        }
    }
}
