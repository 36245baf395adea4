//! `expect`, as a statement and as a step, and `snapshot`.

use super::claim::parse_claim;
use super::condition::{parse_condition, parse_condition_prefix, peek_comparison};
use super::error::{ParseResult, fail_at, fail_at_word};
use super::event_pattern::{parse_event_pattern_until, peek_event_kind};
use super::input::Input;
use super::keyword::{KeywordTable, parse_keyword};
use super::number::{is_at_number, parse_count, parse_duration};
use super::tokens::{peek_if, with_span};
use crate::parser::span::Span;
use crate::parser::syntax::{
    Assertion, Condition, Deadline, Expectation, ExpectedEvent, SnapshotKind, Statement, TimeLiteral,
};
use nom::Parser;
use nom::branch::alt;
use nom::combinator::{cut, not, opt, peek, value};
use nom::multi::separated_list1;
use nom::sequence::preceded;

static SNAPSHOT_KINDS: KeywordTable<SnapshotKind> =
    KeywordTable(&[("exact", SnapshotKind::Exact), ("order", SnapshotKind::Order), ("none", SnapshotKind::None)]);

/// A clause after the pattern of an expected event.
#[derive(Clone, Copy)]
enum EventQualifier {
    Deadline(Deadline),
    After(TimeLiteral),
    Within(TimeLiteral),
    Times(u32),
}

/// `snapshot (exact | order | none)`
pub fn parse_snapshot(input: Input) -> ParseResult<Statement> {
    let (rest, &kind) = SNAPSHOT_KINDS.parse_keyword(input, "`exact`, `order` or `none`")?;
    Ok((rest, Statement::Snapshot(kind)))
}

/// `expect (no EVENT | EVENT {then EVENT} | [always] CONDITION)`
pub fn parse_expectation(input: Input) -> ParseResult<Statement> {
    if let Ok((rest, claim)) = parse_claim(input) {
        return Ok((rest, claim));
    }
    let event_assertion = alt((
        preceded(parse_keyword("no"), cut(parse_forbidden_event)).map(Assertion::Never),
        preceded(peek_event_kind, parse_event_sequence).map(Assertion::Events),
    ));
    let (rest, assertion) = alt((
        // A counter may have the name of an event, as in `expect jump > 2`.
        preceded(not(peek_comparison), event_assertion),
        preceded(parse_condition_prefix("always"), cut(parse_condition)).map(Assertion::Always),
        parse_condition.map(Assertion::AtEnd),
    ))
    .parse(input)?;
    Ok((rest, Statement::Expect(Expectation { assertion, span: rest.get_statement_span() }.into())))
}

/// The argument of an `expect` step, which must be a condition.
pub fn parse_asserted_condition(input: Input) -> ParseResult<Condition> {
    let subject = if (not(peek_comparison), alt((peek_event_kind, parse_keyword("no")))).parse(input).is_ok() {
        "an `expect` for an event"
    } else if parse_condition_prefix("always").parse(input).is_ok() {
        "`expect always`"
    } else {
        return parse_condition(input);
    };
    let help = "move it out of the block; as a step, `expect` takes a condition such as `player touching exit`";
    fail_at_word(input, format!("{subject} is a line of its own"), Some(help.into()))
}

fn parse_forbidden_event(input: Input) -> ParseResult<ExpectedEvent> {
    match with_span(parse_expected_event).parse(input)? {
        (_, (event, span)) if event.expected_count.is_some() => fail_at(span, "`expect no` takes no `times`", None),
        (_, (event, span)) if event.max_delay.is_some() => fail_with_misplaced_delay(span),
        (rest, (event, _)) => Ok((rest, ExpectedEvent { expected_count: Some(0), ..event })),
    }
}

/// `EVENT {then EVENT}`
fn parse_event_sequence(input: Input) -> ParseResult<Vec<ExpectedEvent>> {
    let (rest, events) = separated_list1(parse_keyword("then"), cut(with_span(parse_expected_event))).parse(input)?;
    let mut has_predecessor = false;
    for (event, span) in &events {
        let is_required = event.expected_count != Some(0);
        if event.max_delay.is_some() && !(has_predecessor && is_required) {
            return fail_with_misplaced_delay(*span);
        }
        has_predecessor |= is_required;
    }
    Ok((rest, events.into_iter().map(|(event, _)| event).collect()))
}

fn fail_with_misplaced_delay<'a, T>(span: Span) -> ParseResult<'a, T> {
    let help = "write `expect EVENT then EVENT within TIME`; for a time from the start of the run, use `by`";
    fail_at(span, "`within` limits the delay between two events that must both occur", Some(help.into()))
}

/// `PATTERN {QUALIFIER}`, with each kind of qualifier at most once.
fn parse_expected_event(input: Input) -> ParseResult<ExpectedEvent> {
    let (mut rest, pattern) = parse_event_pattern_until(input, &["at", "by", "times", "then"], peek_time_qualifier)?;
    let mut event = ExpectedEvent { pattern, deadline: None, after_time: None, max_delay: None, expected_count: None };
    while let (next, Some(qualifier)) = opt(parse_qualifier).parse(rest)? {
        let repeated_keyword = match qualifier {
            EventQualifier::Deadline(deadline) => event.deadline.replace(deadline).map(|_| "`at` or `by`"),
            EventQualifier::After(time) => event.after_time.replace(time).map(|_| "`after`"),
            EventQualifier::Within(time) => event.max_delay.replace(time).map(|_| "`within`"),
            EventQualifier::Times(count) => event.expected_count.replace(count).map(|_| "`times`"),
        };
        if let Some(keyword) = repeated_keyword {
            return fail_at(rest.get_span_to(next), format!("an event takes only one {keyword}"), None);
        }
        rest = next;
    }
    match find_window_error(&event) {
        Some(message) => fail_at(input.get_span_to(rest), message, None),
        None => Ok((rest, event)),
    }
}

/// Times in different units can be compared only at a frame rate, so the run does that.
fn find_window_error(event: &ExpectedEvent) -> Option<&'static str> {
    use TimeLiteral::{Frames, Seconds};
    match (event.after_time?, event.deadline?) {
        (_, Deadline::At(_)) => Some("`at` names one frame, so it takes no `after`"),
        (Frames(start), Deadline::By(Frames(end))) | (Seconds(start), Deadline::By(Seconds(end))) => {
            (start >= end).then_some("no frame is in this range: the `after` time must be less than the `by` time")
        }
        _ => None,
    }
}

/// `after` and `within` are keywords only before a number, so that they can be the names of bodies.
fn peek_time_qualifier(input: Input) -> ParseResult<()> {
    value((), peek((alt((parse_keyword("after"), parse_keyword("within"))), peek_if(is_at_number)))).parse(input)
}

/// `(at | by | after | within) TIME | times COUNT`
fn parse_qualifier(input: Input) -> ParseResult<EventQualifier> {
    let time = |keyword| preceded(parse_keyword(keyword), cut(parse_duration));
    alt((
        time("at").map(Deadline::At).map(EventQualifier::Deadline),
        time("by").map(Deadline::By).map(EventQualifier::Deadline),
        time("after").map(EventQualifier::After),
        time("within").map(EventQualifier::Within),
        preceded(parse_keyword("times"), cut(parse_count)).map(EventQualifier::Times),
    ))
    .parse(input)
}
