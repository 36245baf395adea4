//! The steps of scripts, routines and rules. To add one, write its parser and add a row to [`STEPS`].

use super::attribute::parse_change_arguments;
use super::condition::parse_condition;
use super::counter::{parse_counter, parse_operand};
use super::error::{MapParser, ParseFn, ParseResult};
use super::event_pattern::parse_signal_name;
use super::expectation::parse_asserted_condition;
use super::input::Input;
use super::keyword::{KeywordTable, parse_keyword};
use super::name::parse_identifier;
use super::navigation::{parse_goto, parse_walk};
use super::number::{parse_count, parse_duration, parse_height, parse_if_numeric, parse_vector};
use super::position::{parse_position, peek_position};
use super::selector::{parse_optional_selector, parse_selector};
use super::tokens::{parse_any_key, parse_key};
use crate::parser::syntax::{BodyCommand, Command, Identifier, Operation, PositionExpression, StepIndex};
use nom::Parser;
use nom::branch::alt;
use nom::combinator::{cut, not, opt, peek, success};
use nom::error::context;
use nom::sequence::{preceded, separated_pair};

const DEFAULT_JUMP_HEIGHT: f64 = 64.0;

/// The placeholder for a jump target, which the block parser backpatches.
pub const UNRESOLVED_TARGET: StepIndex = 0;

/// Each step's keyword, and the parser of its arguments.
pub static STEPS: KeywordTable<ParseFn<Operation>> = KeywordTable(&[
    ("move", parse_move),
    ("repeat", parse_repeat_header),
    ("goto", parse_goto),
    ("walk", parse_walk),
    ("wait", parse_wait),
    ("enable", |input| parse_body_command(input, success(BodyCommand::Enable))),
    ("disable", |input| parse_body_command(input, success(BodyCommand::Disable))),
    ("toggle", |input| parse_body_command(input, success(BodyCommand::Toggle))),
    ("remove", |input| parse_body_command(input, success(BodyCommand::Remove))),
    ("spawn", |input| parse_body_command(input, parse_optional_position.map(BodyCommand::Spawn))),
    ("teleport", |input| parse_body_command(input, parse_position.map(BodyCommand::Teleport))),
    ("push", |input| parse_body_command(input, parse_vector.map(BodyCommand::Push))),
    ("respawn", parse_respawn),
    ("change", parse_change),
    ("jump", parse_jump),
    ("add", parse_add),
    ("set", parse_set),
    ("signal", parse_signal),
    ("expect", |input| parse_asserted_condition.map(Command::Expect).map(wrap_command).parse(input)),
    ("run", parse_run),
    ("call", |input| parse_routine_name.map(Operation::Call).parse(input)),
    ("stop", |input| Ok((input, wrap_command(Command::Stop)))),
    ("if", parse_if_header),
]);

/// A keyword of [`STEPS`] and its arguments. For `repeat` and `if`, this is the header without the block.
pub fn parse_operation(input: Input) -> ParseResult<Operation> {
    let (arguments, &parse_arguments) = STEPS.parse_keyword(input, "a step such as `move`, `goto` or `wait`")?;
    cut(parse_arguments).parse(arguments)
}

fn wrap_command(command: Command) -> Operation {
    Operation::Execute(command.into())
}

/// `move VECTOR for TIME`
fn parse_move(input: Input) -> ParseResult<Operation> {
    separated_pair(parse_vector, context("`for` and a time", parse_keyword("for")), parse_duration)
        .map(|(velocity, duration)| Operation::Move(velocity, duration))
        .parse(input)
}

/// `wait (until CONDITION | TIME)`
fn parse_wait(input: Input) -> ParseResult<Operation> {
    alt((
        preceded(parse_keyword("until"), cut(parse_condition)).map(|condition| Operation::WaitUntil(condition.into())),
        parse_duration.map(Operation::Wait),
    ))
    .parse(input)
}

/// `repeat [COUNT]`. An infinite loop compiles to a single unconditional jump.
fn parse_repeat_header(input: Input) -> ParseResult<Operation> {
    parse_if_numeric(parse_count)
        .map(|count| {
            count.map_or(Operation::Branch(UNRESOLVED_TARGET), |times| Operation::LoopStart {
                iteration_count: times,
                exit_index: UNRESOLVED_TARGET,
            })
        })
        .parse(input)
}

/// `if CONDITION`
fn parse_if_header(input: Input) -> ParseResult<Operation> {
    parse_condition
        .map(|condition| Operation::If { condition: condition.into(), else_index: UNRESOLVED_TARGET })
        .parse(input)
}

/// `WHO arguments`
fn parse_body_command<'a>(input: Input<'a>, arguments: impl MapParser<'a, BodyCommand>) -> ParseResult<'a, Operation> {
    (parse_selector, arguments)
        .map(|(selector, command)| wrap_command(Command::ForEachBody(command, selector)))
        .parse(input)
}

/// `[PLACE]`, before any `KEY=`.
fn parse_optional_position(input: Input) -> ParseResult<Option<PositionExpression>> {
    opt(preceded((peek_position, not(parse_any_key)), cut(parse_position))).parse(input)
}

/// `respawn WHO [PLACE] [max=COUNT]`
fn parse_respawn(input: Input) -> ParseResult<Operation> {
    let max_count = preceded(context("`max=` or the end of the step", parse_key("max")), parse_count);
    let arguments = (parse_optional_position, opt(preceded(peek(parse_any_key), cut(max_count))));
    parse_body_command(input, arguments.map(|(place, max)| BodyCommand::Respawn { position: place, max_count: max }))
}

/// `change WHO ATTRIBUTE {ATTRIBUTE}`
fn parse_change(input: Input) -> ParseResult<Operation> {
    parse_change_arguments
        .map(|(selector, attributes)| wrap_command(Command::ForEachBody(BodyCommand::Change(attributes), selector)))
        .parse(input)
}

/// `jump [HEIGHT]`
fn parse_jump(input: Input) -> ParseResult<Operation> {
    parse_if_numeric(parse_height)
        .map(|height| wrap_command(Command::Jump(height.unwrap_or(DEFAULT_JUMP_HEIGHT))))
        .parse(input)
}

/// `add COUNTER (COUNTER | INTEGER)`
fn parse_add(input: Input) -> ParseResult<Operation> {
    (parse_counter, parse_operand).map(|(counter, operand)| wrap_command(Command::Add(counter, operand))).parse(input)
}

/// `set COUNTER (COUNTER | INTEGER)`
fn parse_set(input: Input) -> ParseResult<Operation> {
    (parse_counter, parse_operand).map(|(counter, operand)| wrap_command(Command::Set(counter, operand))).parse(input)
}

/// `signal NAME [WHO [WHO]]`
fn parse_signal(input: Input) -> ParseResult<Operation> {
    (parse_signal_name, parse_optional_selector(&[]), parse_optional_selector(&[]))
        .map(|(word, to, with)| wrap_command(Command::Signal { identifier: word, recipient: to, argument: with }))
        .parse(input)
}

fn parse_routine_name(input: Input) -> ParseResult<Identifier> {
    context("a routine's name", parse_identifier).parse(input)
}

/// `run ROUTINE WHO`
fn parse_run(input: Input) -> ParseResult<Operation> {
    (parse_routine_name, parse_selector)
        .map(|(routine, selector)| wrap_command(Command::ForEachBody(BodyCommand::Run(routine), selector)))
        .parse(input)
}
