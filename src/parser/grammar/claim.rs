//! Claims about every possible play, and the inputs that a play may send.

use super::condition::{parse_condition, peek_comparison};
use super::error::ParseResult;
use super::event_pattern::{parse_event_pattern, parse_signal_name, peek_event_kind};
use super::input::Input;
use super::keyword::parse_keyword;
use crate::parser::syntax::{Claim, ClaimGoal, ClaimKind, Statement};
use nom::Parser;
use nom::branch::alt;
use nom::combinator::{cut, not, opt};
use nom::sequence::preceded;

/// `can [always] GOAL | cannot GOAL [before GOAL]`, after `expect`.
pub fn parse_claim(input: Input) -> ParseResult<Statement> {
    let can = (opt(parse_keyword("always")), parse_goal)
        .map(|(always, goal)| (always.map_or(ClaimKind::Can, |_| ClaimKind::CanAlways), goal));
    let cannot = (parse_goal, opt(preceded(parse_keyword("before"), cut(parse_goal))))
        .map(|(goal, earlier_goal)| (ClaimKind::Cannot(earlier_goal), goal));
    // A body may be named `can`, as in `expect can present`, so only a valid goal makes this a claim.
    let (rest, (kind, goal)) =
        alt((preceded(parse_keyword("can"), can), preceded(parse_keyword("cannot"), cannot))).parse(input)?;
    Ok((rest, Statement::Claim(Claim { kind, goal, span: rest.get_statement_span() }.into())))
}

/// `EVENT | CONDITION`
fn parse_goal(input: Input) -> ParseResult<ClaimGoal> {
    let event = preceded((not(peek_comparison), peek_event_kind), cut(|input| parse_event_pattern(input, &["before"])));
    alt((event.map(ClaimGoal::Event), parse_condition.map(ClaimGoal::Condition))).parse(input)
}

/// `input SIGNAL`
pub fn parse_input(input: Input) -> ParseResult<Statement> {
    parse_signal_name.map(Statement::Input).parse(input)
}
