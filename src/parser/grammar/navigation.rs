//! The `goto` and `walk` steps, and their options.

use super::error::{MapParser, ParseFn, ParseResult, fail_at, fail_expecting};
use super::input::Input;
use super::keyword::{KeywordTable, parse_keyword};
use super::number::{parse_distance, parse_speed};
use super::position::parse_position;
use super::selector::{parse_selector, parse_selector_list};
use super::tokens::{parse_any_key, peek_word};
use crate::parser::syntax::{BodySelector, NavigateCommand, Operation, PositionExpression};
use NavigationOption::{ArrivalDistance, Avoid, Speed};
use nom::Parser;
use nom::branch::alt;
use nom::combinator::{cut, not};
use nom::multi::fold_many0;
use nom::sequence::preceded;

enum NavigationOption {
    Speed(f64),
    ArrivalDistance(f64),
    Avoid(Vec<BodySelector>),
}

struct OptionSyntax {
    is_walk_only: bool,
    parse_value: ParseFn<NavigationOption>,
}

static OPTIONS: KeywordTable<OptionSyntax> = KeywordTable(&[
    ("speed", OptionSyntax { is_walk_only: false, parse_value: |input| parse_speed.map(Speed).parse(input) }),
    (
        "within",
        OptionSyntax { is_walk_only: false, parse_value: |input| parse_distance.map(ArrivalDistance).parse(input) },
    ),
    ("avoid", OptionSyntax { is_walk_only: true, parse_value: |input| parse_selector_list.map(Avoid).parse(input) }),
]);

/// `goto PLACE {OPTION}`
pub fn parse_goto(input: Input) -> ParseResult<Operation> {
    parse_navigation(input, false)
}

/// `walk (PLACE | each WHO) {OPTION}`
pub fn parse_walk(input: Input) -> ParseResult<Operation> {
    parse_navigation(input, true)
}

fn parse_navigation(input: Input, is_walk: bool) -> ParseResult<Operation> {
    let options = |(destination, is_tour)| {
        let defaults = move || NavigateCommand {
            destination,
            speed: None,
            arrival_distance: 0.0,
            uses_route: is_walk,
            is_tour,
            avoided_selectors: Vec::new(),
        };
        fold_many0(preceded(peek_word, cut(move |input| parse_option(input, is_walk))), defaults, apply_option)
    };
    // Before an option or the end of the step, `each` is a name.
    let tour = preceded((parse_keyword("each"), peek_word, not(parse_any_key)), cut(parse_tour_selector(is_walk)));
    alt((
        tour.map(|selector| (PositionExpression::Named(selector), true)),
        parse_position.map(|position| (position, false)),
    ))
    .flat_map(options)
    .map(|command| Operation::Navigate(command.into()))
    .parse(input)
}

fn parse_tour_selector<'a>(is_walk: bool) -> impl MapParser<'a, BodySelector> {
    move |input: Input<'a>| match parse_selector(input)? {
        (_, selector) if !is_walk => fail_at(selector.span, "`goto` has one destination; `each` needs `walk`", None),
        parsed => Ok(parsed),
    }
}

fn apply_option(mut command: NavigateCommand, option: NavigationOption) -> NavigateCommand {
    match option {
        Speed(speed) => command.speed = Some(speed),
        ArrivalDistance(distance) => command.arrival_distance = distance,
        Avoid(selectors) => command.avoided_selectors.extend(selectors),
    }
    command
}

/// `KEY=VALUE`
fn parse_option(input: Input, is_walk: bool) -> ParseResult<NavigationOption> {
    let is_allowed = |syntax: &OptionSyntax| is_walk || !syntax.is_walk_only;
    let (rest, key) = parse_any_key(input).unwrap_or((input, ""));
    match OPTIONS.find_row(key) {
        Some((_, syntax)) if is_allowed(syntax) => (syntax.parse_value)(rest),
        Some((keyword, _)) => {
            fail_at(input.get_span(key), format!("`goto` moves in a straight line; `{keyword}=` needs `walk`"), None)
        }
        None => {
            let allowed = OPTIONS.0.iter().filter(|(_, syntax)| is_allowed(syntax));
            let keys = allowed.map(|(keyword, _)| format!("`{keyword}=`")).collect::<Vec<_>>().join(", ");
            fail_expecting(input, &format!("{keys} or the end of the step"), OPTIONS.suggest_keyword(key))
        }
    }
}
