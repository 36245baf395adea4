//! Event patterns, which `on` rules and `expect` statements share.

use super::error::{ParseFn, ParseResult, backtrack, fail_at, fail_at_word, fail_expecting};
use super::input::Input;
use super::keyword::KeywordTable;
use super::name::parse_identifier;
use super::selector::{EXPECTED_SELECTOR, parse_optional_selector};
use super::tokens::{peek_if, with_span};
use crate::parser::event_kind::{EVENT_KEYWORDS, EventKind};
use crate::parser::syntax::{EventPattern, Identifier};
use nom::Parser;
use nom::branch::alt;
use nom::combinator::{cond, value};
use nom::error::context;

pub static EVENTS: KeywordTable<EventKind> = KeywordTable(EVENT_KEYWORDS);

pub fn peek_event_kind(input: Input) -> ParseResult<()> {
    peek_if(|text| EVENTS.has_keyword(text)).parse(input)
}

pub fn parse_signal_name(input: Input) -> ParseResult<Identifier> {
    context("the signal's name", parse_identifier).parse(input)
}

/// The kind of an event that has a body.
fn parse_event_kind(input: Input) -> ParseResult<EventKind> {
    let (rest, &kind) = EVENTS.parse_keyword(input, "an event such as `touch`, `release` or `signal`")?;
    if matches!(kind, EventKind::Start | EventKind::End) {
        let help = (kind == EventKind::Start).then(|| "`at 0f:` runs at the start".to_owned());
        return fail_at_word(input, format!("`{}` events have no body, so no pattern matches them", kind.word()), help);
    }
    Ok((rest, kind))
}

/// `CONTACT_EVENT WHO [WHO] | signal NAME [WHO [WHO]] | EVENT WHO`, up to any of `reserved_keywords`.
pub fn parse_event_pattern<'a>(
    input: Input<'a>,
    reserved_keywords: &'static [&'static str],
) -> ParseResult<'a, EventPattern> {
    parse_event_pattern_until(input, reserved_keywords, |_| backtrack())
}

/// [`parse_event_pattern`], which also ends where `peek_end` succeeds.
pub fn parse_event_pattern_until<'a>(
    input: Input<'a>,
    reserved_keywords: &'static [&'static str],
    peek_end: ParseFn<()>,
) -> ParseResult<'a, EventPattern> {
    let (rest, kind) = parse_event_kind(input)?;
    let is_signal = kind == EventKind::Signal;
    let selector = || alt((value(None, peek_end), parse_optional_selector(reserved_keywords)));
    let (rest, (signal, first)) = (cond(is_signal, parse_signal_name), selector()).parse(rest)?;
    if first.is_none() && !is_signal {
        return fail_expecting(rest, EXPECTED_SELECTOR, Some("`*` matches any body".into()));
    }
    let (rest, (second, second_span)) = with_span(selector()).parse(rest)?;
    if second.is_some() && !is_signal && !kind.is_contact() {
        return fail_at(second_span, format!("a `{}` event has only one body", kind.word()), None);
    }
    Ok((rest, EventPattern { kind, signal, first, second, span: input.get_span_to(rest) }))
}
