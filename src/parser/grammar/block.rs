//! Blocks of steps, inline or terminated by `end`. They are compiled to a flat list with jumps while they are parsed.

use super::error::{ParseResult, fail_at, record_error};
use super::input::Input;
use super::keyword::parse_keyword;
use super::scanner::{get_consumed_text, is_at_line_end, skip_blank_lines, skip_to_line_end};
use super::step::{STEPS, UNRESOLVED_TARGET, parse_operation};
use super::tokens::{parse_punctuation, peek_line_end, with_span};
use crate::parser::constants::MAX_NESTING_DEPTH;
use crate::parser::diagnostic::SpannedError;
use crate::parser::span::Span;
use crate::parser::syntax::{Block, Operation, Step, StepIndex};
use nom::Parser;
use nom::branch::alt;
use nom::combinator::{cut, not, opt, value, verify};
use nom::error::context;
use nom::multi::separated_list1;

/// The keyword that ended a list of steps.
#[derive(Clone, Copy, PartialEq)]
enum Terminator {
    End,
    Else,
}

/// The top-level block of a statement, from its `:`.
pub fn parse_block(input: Input) -> ParseResult<Block> {
    let start = get_next_index(input);
    let (rest, _) = parse_block_body(input, false)?;
    Ok((rest, Block::new(start, get_next_index(input))))
}

/// `: STEP_LINE`, or `:` at the end of a line and then `{STEP_LINE} (end | else)`.
fn parse_block_body(input: Input, allows_else: bool) -> ParseResult<Terminator> {
    let (rest, ()) = context("`:`", parse_punctuation::<':'>).parse(input)?;
    let colon = &input.text[..1];
    if input.state.block_depth.get() >= MAX_NESTING_DEPTH {
        return fail_at(
            input.get_span(colon),
            format!("blocks are nested past the limit of {MAX_NESTING_DEPTH} deep"),
            None,
        );
    }
    if is_at_line_end(rest.text) {
        Ok(parse_multiline_body(rest, colon, allows_else))
    } else {
        run_nested(rest, || value(Terminator::End, parse_step_line).parse(rest))
    }
}

/// Calls `parse` with the block depth incremented.
fn run_nested<T>(input: Input, parse: impl FnOnce() -> T) -> T {
    input.state.block_depth.update(|depth| depth + 1);
    let output = parse();
    input.state.block_depth.update(|depth| depth - 1);
    output
}

/// `{STEP_LINE} (end | else)`. It records each error and resumes at the next line. A missing `end` is reported at
/// `header`.
fn parse_multiline_body<'a>(mut input: Input<'a>, header: &str, allows_else: bool) -> (Input<'a>, Terminator) {
    run_nested(input, || {
        while !input.borrow_program().exceeds_error_limit() {
            let line = input.with_text(skip_blank_lines(input.text));
            let allowed = |&terminator: &Terminator| allows_else || terminator == Terminator::End;
            if let Ok(terminated_body) = verify(parse_terminator, allowed).parse(line) {
                return terminated_body;
            }
            if line.text.is_empty() || !STEPS.has_keyword(line.text) && is_at_statement(line) {
                let help = "a block that starts on the line after its `:` runs to `end`".to_owned();
                let error = SpannedError::new(input.get_span(header), "this block has no `end`").with_help(help);
                input.borrow_program().errors.push(error);
                break;
            }
            input = parse_step_line(line).map(|(rest, ())| rest).unwrap_or_else(|error| {
                record_error(line, error);
                skip_invalid_line(line)
            });
        }
        (input, Terminator::End)
    })
}

/// `end | else [:]`
fn parse_terminator(input: Input) -> ParseResult<Terminator> {
    alt((
        value(Terminator::End, parse_keyword("end")),
        value(Terminator::Else, (parse_keyword("else"), opt(parse_punctuation::<':'>))),
    ))
    .parse(input)
}

/// `STEP {; STEP} [;]`, up to the end of the line.
fn parse_step_line(input: Input) -> ParseResult<()> {
    let steps = separated_list1((parse_punctuation::<';'>, not(peek_line_end)), cut(parse_step));
    let line_end = context("`;` or the end of the line", (opt(parse_punctuation::<';'>), peek_line_end));
    value((), (steps, line_end)).parse(input)
}

/// One step, with its block if it has one. It is appended to the program.
fn parse_step(input: Input) -> ParseResult<()> {
    let (rest, (op, span)) = with_span(parse_operation).parse(input)?;
    match op {
        Operation::LoopStart { .. } => {
            let header_index = emit_step(rest, op, span);
            let (rest, ()) = parse_loop_body(rest, Operation::LoopEnd, span)?;
            patch_jump(rest, header_index);
            Ok((rest, ()))
        }
        Operation::Branch(_) => parse_loop_body(rest, Operation::Branch, span),
        Operation::If { .. } => parse_branches(rest, emit_step(rest, op, span), span),
        _ => {
            emit_step(rest, op, span);
            Ok((rest, ()))
        }
    }
}

/// The block of a `repeat`. `backward_jump` creates the step that closes the loop from the index of its first step.
fn parse_loop_body(input: Input, backward_jump: fn(StepIndex) -> Operation, header_span: Span) -> ParseResult<()> {
    let (rest, block) = parse_block(input)?;
    emit_step(rest, backward_jump(block.start), header_span);
    Ok((rest, ()))
}

/// The block of the `if` at `header_index`, and its optional `else` block.
fn parse_branches(input: Input, header_index: usize, header_span: Span) -> ParseResult<()> {
    let (mut rest, terminator) = parse_block_body(input, true)?;
    let mut pending_jump = header_index;
    if terminator == Terminator::Else {
        pending_jump = emit_step(rest, Operation::Branch(UNRESOLVED_TARGET), header_span);
        patch_jump(rest, header_index);
        (rest, _) = parse_multiline_body(rest, &input.text[..1], false);
    }
    patch_jump(rest, pending_jump);
    Ok((rest, ()))
}

/// Error recovery: skips `line`. If it looks like a block header, also parses the block, so that the block's steps
/// and its `end` cause no further errors.
#[cold]
pub fn skip_invalid_line(line: Input) -> Input {
    let mut rest = line.with_text(skip_to_line_end(line.text));
    let header = get_consumed_text(line.text, rest.text);
    let next_line = line.with_text(skip_blank_lines(rest.text));
    let depth = line.state.block_depth.get();
    let precedes_steps =
        depth == 0 && !STEPS.has_keyword(line.text) && STEPS.has_keyword(next_line.text) && !is_at_statement(next_line);
    if depth < MAX_NESTING_DEPTH && (header.ends_with(':') || precedes_steps) {
        let mut terminator = Terminator::Else;
        while terminator == Terminator::Else {
            (rest, terminator) = parse_multiline_body(rest, header, true);
        }
    }
    rest.with_text(skip_to_line_end(rest.text))
}

fn is_at_statement(input: Input) -> bool {
    (input.state.find_statement_keyword)(input.text).is_some()
}

fn get_next_index(input: Input) -> StepIndex {
    input.borrow_program().steps.len() as StepIndex
}

/// Appends a step to the program, and returns its index.
fn emit_step(input: Input, op: Operation, span: Span) -> usize {
    let steps = &mut input.borrow_program().steps;
    steps.push(Step { operation: op, span });
    steps.len() - 1
}

/// Sets the target of the jump at `jump_index` to the index of the next step that will be emitted.
fn patch_jump(input: Input, jump_index: usize) {
    let next_index = get_next_index(input);
    if let Some(target) = input.borrow_program().steps[jump_index].operation.get_jump_target_mut() {
        *target = next_index;
    }
}
