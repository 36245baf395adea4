//! The statements that have a block: scripts, routines and rules.

use super::block::parse_block;
use super::condition::parse_condition;
use super::error::{MapParser, ParseResult};
use super::event_pattern::parse_event_pattern;
use super::input::Input;
use super::keyword::parse_keyword;
use super::name::parse_identifier;
use super::number::parse_duration;
use super::selector::parse_selector;
use crate::parser::syntax::{Condition, Rule, RuleActivation, Statement};
use nom::Parser;
use nom::combinator::{cut, opt, success, verify};
use nom::error::context;
use nom::sequence::preceded;

/// `script WHO BLOCK`
pub fn parse_script(input: Input) -> ParseResult<Statement> {
    (parse_selector, parse_block).map(|(selector, block)| Statement::Script(selector, block)).parse(input)
}

/// `routine NAME BLOCK`
pub fn parse_routine(input: Input) -> ParseResult<Statement> {
    (context("a name", parse_identifier), parse_block).map(|(name, block)| Statement::Routine(name, block)).parse(input)
}

/// `on PATTERN [if CONDITION] [once] BLOCK`
pub fn parse_on_rule(input: Input) -> ParseResult<Statement> {
    let pattern = |input| parse_event_pattern(input, &["if", "once"]);
    parse_rule(input, pattern.map(RuleActivation::On), parse_guard)
}

/// `at TIME [if CONDITION] [once] BLOCK`
pub fn parse_at_rule(input: Input) -> ParseResult<Statement> {
    parse_rule(input, parse_duration.map(RuleActivation::At), parse_guard)
}

/// `every TIME [if CONDITION] [once] BLOCK`
pub fn parse_every_rule(input: Input) -> ParseResult<Statement> {
    let period = context("a time above 0", verify(parse_duration, |period| period.to_frames(1) > 0));
    parse_rule(input, period.map(RuleActivation::Every), parse_guard)
}

/// `when CONDITION [once] BLOCK`
pub fn parse_when_rule(input: Input) -> ParseResult<Statement> {
    parse_rule(input, success(RuleActivation::When), parse_condition.map(Some))
}

/// `[if CONDITION]`
fn parse_guard(input: Input) -> ParseResult<Option<Condition>> {
    opt(preceded(parse_keyword("if"), cut(parse_condition))).parse(input)
}

/// `activation [once] guard [once] BLOCK`
fn parse_rule<'a>(
    input: Input<'a>,
    activation: impl MapParser<'a, RuleActivation>,
    guard: impl MapParser<'a, Option<Condition>>,
) -> ParseResult<'a, Statement> {
    let once = || opt(parse_keyword("once"));
    let (header_end, (cue, leading_once, condition, trailing_once)) =
        (activation, once(), guard, once()).parse(input)?;
    let (rest, block) = parse_block(header_end)?;
    let once = leading_once.or(trailing_once).is_some();
    Ok((
        rest,
        Statement::Rule(
            Rule { activation: cue, condition, fires_once: once, block, span: header_end.get_statement_span() }.into(),
        ),
    ))
}
