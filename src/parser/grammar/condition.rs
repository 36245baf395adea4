//! Conditions: predicates combined by `not`, `and` and `or`, in decreasing order of precedence.

use super::counter::{OPERATOR_CHARACTERS, parse_counter, parse_operand};
use super::error::{MapParser, ParseResult, backtrack, fail_at, fail_expecting};
use super::event_pattern::EVENTS;
use super::input::Input;
use super::keyword::{KeywordTable, parse_keyword, skip_keyword};
use super::name::parse_identifier;
use super::number::parse_distance;
use super::position::parse_position;
use super::selector::parse_selector;
use super::tokens::{parse_space, peek_word};
use crate::parser::syntax::{BodySelector, ComparisonOperator, Condition};
use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::combinator::{cut, value};
use nom::error::context;
use nom::multi::{many0_count, separated_list1};
use nom::sequence::{preceded, terminated};

/// Parses the arguments of a relation, given its subject.
type RelationParser = for<'a> fn(Input<'a>, BodySelector) -> ParseResult<'a, Condition>;

static RELATIONS: KeywordTable<RelationParser> = KeywordTable(&[
    ("touching", |input, subject| parse_selector.map(|other| Condition::Touching(subject, other)).parse(input)),
    ("is", |input, subject| parse_selector.map(|other| Condition::Is(subject, other)).parse(input)),
    ("sees", |input, subject| parse_selector.map(|other| Condition::Sees(subject, other)).parse(input)),
    ("present", |input, subject| Ok((input, Condition::Present(subject)))),
    ("in", |input, subject| {
        context("a room's name", parse_identifier).map(|room| Condition::In(subject, room)).parse(input)
    }),
    ("near", |input, subject| {
        (parse_position, parse_distance)
            .map(|(target, distance)| Condition::Near(subject, target, distance))
            .parse(input)
    }),
]);

/// `CONJUNCTION {or CONJUNCTION}`
pub fn parse_condition(input: Input) -> ParseResult<Condition> {
    separated_list1(parse_keyword("or"), cut(parse_conjunction))
        .map(|operands| combine_operands(operands, Condition::Any))
        .parse(input)
}

/// `NEGATION {and NEGATION}`
fn parse_conjunction(input: Input) -> ParseResult<Condition> {
    separated_list1(parse_keyword("and"), cut(parse_negation))
        .map(|operands| combine_operands(operands, Condition::All))
        .parse(input)
}

/// Applies `operator`, unless there is only one operand.
fn combine_operands(operands: Vec<Condition>, operator: fn(Vec<Condition>) -> Condition) -> Condition {
    <[Condition; 1]>::try_from(operands).map_or_else(operator, |[operand]| operand)
}

/// `{not} [all] PREDICATE`
fn parse_negation(input: Input) -> ParseResult<Condition> {
    (many0_count(parse_keyword("not")), alt((parse_universal_predicate, parse_predicate)))
        .map(|(not_count, predicate)| if not_count % 2 == 1 { Condition::Not(predicate.into()) } else { predicate })
        .parse(input)
}

/// `keyword` before a condition, unless it is the name of the body or counter that a predicate starts with.
pub fn parse_condition_prefix<'a>(keyword: &'static str) -> impl MapParser<'a, ()> {
    move |input: Input<'a>| match parse_keyword(keyword).parse(input)? {
        _ if peek_comparison(input).is_ok() || parse_relation(input).is_ok() => backtrack(),
        prefix => Ok(prefix),
    }
}

/// `all PREDICATE`
fn parse_universal_predicate(input: Input) -> ParseResult<Condition> {
    let (rest, predicate) = preceded(parse_condition_prefix("all"), cut(parse_predicate)).parse(input)?;
    if predicate.get_subject().is_none() {
        let help = "a body's counter is written `WHO.NAME`, as in `all guard.health > 0`".to_owned();
        return fail_at(input.get_span_to(rest), "`all` needs bodies, and this counter is global", Some(help));
    }
    Ok((rest, Condition::ForAll(predicate.into())))
}

/// `COMPARISON | RELATION`
fn parse_predicate(input: Input) -> ParseResult<Condition> {
    alt((preceded(peek_comparison, cut(parse_comparison)), preceded(peek_word, cut(parse_relation)), |input: Input| {
        let help = "conditions have no brackets: `not` binds first, then `and`, then `or`";
        fail_expecting(input, "a condition", input.text.starts_with('(').then(|| help.to_owned()))
    }))
    .parse(input)
}

/// Succeeds at a counter that is followed by an operator. Its errors are all recoverable.
pub fn peek_comparison(input: Input) -> ParseResult<()> {
    match parse_counter(input) {
        Ok((rest, _)) if rest.text.starts_with(OPERATOR_CHARACTERS) => Ok((input, ())),
        _ => backtrack(),
    }
}

/// `COUNTER OPERATOR (COUNTER | INTEGER)`
fn parse_comparison(input: Input) -> ParseResult<Condition> {
    let operator = alt((
        value(ComparisonOperator::Equal, tag("==")),
        value(ComparisonOperator::NotEqual, tag("!=")),
        value(ComparisonOperator::LessOrEqual, tag("<=")),
        value(ComparisonOperator::GreaterOrEqual, tag(">=")),
        value(ComparisonOperator::Less, tag("<")),
        value(ComparisonOperator::Greater, tag(">")),
    ));
    (parse_counter, context("one of == != < <= > >=", terminated(operator, parse_space)), parse_operand)
        .map(|(counter, operator, operand)| Condition::Compare(counter, operator, operand))
        .parse(input)
}

/// `WHO`, then a keyword of [`RELATIONS`] and its arguments.
fn parse_relation(input: Input) -> ParseResult<Condition> {
    let (rest, subject) = parse_selector(input)?;
    let Some((keyword, parse_arguments)) = RELATIONS.find_row(rest.text) else {
        let keywords = RELATIONS.list_keywords().collect::<Vec<_>>().join("`, `");
        let help = RELATIONS.suggest_keyword(rest.text).or_else(|| EVENTS.suggest_keyword(input.text));
        return fail_expecting(rest, &format!("a comparison or one of `{keywords}`"), help);
    };
    parse_arguments(skip_keyword(rest, keyword), subject)
}
