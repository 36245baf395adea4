//! A file as a sequence of statements. To add one, write its parser and add a row to [`STATEMENTS`].
//!
//! An invalid statement is recorded and skipped, so that one pass reports every error.

use super::block::skip_invalid_line;
use super::error::{ParseFn, ParseResult, fail_at_word, fail_expecting, record_error};
use super::input::{Input, ParserState};
use super::keyword::{KeywordTable, skip_keyword, starts_with_keyword};
use super::name::parse_file_name;
use super::number::parse_coordinates;
use super::scanner::{get_consumed_text, skip_blank_lines, skip_to_line_end};
use super::step::STEPS;
use super::tokens::peek_line_end;
use super::{claim, declaration, directive, expectation, game, room, rule};
use crate::parser::program::{Program, StatementSink};
use crate::parser::source::SourceFile;
use crate::parser::syntax::Statement;
use StatementSyntax::{Ignored, NonDeclaring, Regular, Vertex};
use glam::DVec3;
use nom::Parser;
use nom::combinator::{cut, not, value};
use nom::error::context;
use nom::multi::many0_count;
use nom::sequence::{preceded, terminated};
use std::cell::{Cell, RefCell};

#[derive(Clone, Copy)]
enum StatementSyntax {
    /// The parser of the arguments. If it fails, the line's words are exempt from undefined-name errors, because the
    /// line may have been intended to declare one of them.
    Regular(ParseFn<Statement>),
    /// The same, with no exemption.
    NonDeclaring(ParseFn<Statement>),
    /// Appends to the file's vertex list, and produces no syntax node.
    Vertex,
    /// A rendering statement, whose arguments are discarded.
    Ignored,
}

static STATEMENTS: KeywordTable<StatementSyntax> = KeywordTable(&[
    ("v", Vertex),
    ("trigger", Regular(declaration::parse_trigger)),
    ("actor", Regular(declaration::parse_actor)),
    ("script", NonDeclaring(rule::parse_script)),
    ("solid", Regular(declaration::parse_solid)),
    ("fence", Regular(declaration::parse_fence)),
    ("wall", Regular(room::parse_wall)),
    ("area", Regular(declaration::parse_area)),
    ("block", Regular(declaration::parse_solid_block)),
    ("point", Regular(declaration::parse_point)),
    ("player", Regular(declaration::parse_player)),
    ("obj", Regular(declaration::parse_obj)),
    ("box", Regular(declaration::parse_box)),
    ("stretchedBox", Regular(declaration::parse_stretched_box)),
    ("voxelMatrix", Regular(declaration::parse_voxel_matrix)),
    ("room", Regular(room::parse_room)),
    ("floor", Regular(room::parse_floor)),
    ("ceil", Regular(room::parse_ceiling)),
    ("usemtl", Regular(room::parse_material)),
    ("model", Regular(directive::parse_model)),
    ("bounds", Regular(directive::parse_bounds)),
    ("fps", Regular(directive::parse_fps)),
    ("frames", Regular(directive::parse_frames)),
    ("gravity", Regular(directive::parse_gravity)),
    ("ground", Regular(directive::parse_ground)),
    ("include", Regular(directive::parse_include)),
    ("replay", Regular(super::replay::parse_replay)),
    ("change", NonDeclaring(directive::parse_initial_change)),
    ("counter", Regular(directive::parse_counter_declaration)),
    ("routine", Regular(rule::parse_routine)),
    ("on", NonDeclaring(rule::parse_on_rule)),
    ("at", Regular(rule::parse_at_rule)),
    ("every", Regular(rule::parse_every_rule)),
    ("when", NonDeclaring(rule::parse_when_rule)),
    ("expect", NonDeclaring(expectation::parse_expectation)),
    ("snapshot", NonDeclaring(expectation::parse_snapshot)),
    ("input", NonDeclaring(claim::parse_input)),
    ("levels", NonDeclaring(game::parse_levels)),
    ("read", NonDeclaring(game::parse_read)),
    ("for", NonDeclaring(game::parse_for)),
    ("link", NonDeclaring(game::parse_link)),
    ("allow", NonDeclaring(game::parse_allow)),
    ("report", NonDeclaring(game::parse_report)),
    ("mtllib", Ignored),
    ("pointlight", Ignored),
    ("ambientLightIntensity", Ignored),
    ("poster", Ignored),
    ("skybox", Ignored),
    ("BoxModel", Ignored),
    ("face", Ignored),
]);

/// Parses `source` into a new program, and calls `on_statement` with each valid statement. Includes are not followed.
pub fn parse_source(source: &SourceFile, on_statement: impl FnMut(Statement)) -> Program {
    let mut sink = (Program::default(), on_statement);
    parse_statements(source, &mut sink);
    sink.0
}

/// Passes each valid statement of `source` to `sink`, and appends the errors to the sink's program.
pub fn parse_statements(source: &SourceFile, sink: &mut dyn StatementSink) {
    let has_levels = sink.get_program().levels.as_ref().is_some_and(|levels| levels.count_levels() > 0);
    let state = ParserState {
        source,
        has_levels,
        sink: RefCell::new(sink),
        vertices: RefCell::default(),
        attribute_cache: RefCell::default(),
        statement_text: Cell::default(),
        block_depth: Cell::default(),
        find_statement_keyword: |text| STATEMENTS.find_row(text).map(|&(keyword, _)| keyword),
    };
    let mut line = Input { text: skip_blank_lines(&source.text), state: &state };
    while !line.text.is_empty() && !line.borrow_program().exceeds_error_limit() {
        let rest = parse_statement(line).map(|(rest, ())| rest).unwrap_or_else(|error| {
            record_error(line, error);
            suppress_cascading_errors(line);
            skip_invalid_line(line)
        });
        line.text = skip_blank_lines(rest.text);
    }
}

/// A keyword of [`STATEMENTS`] and its arguments, up to the end of the line.
#[inline]
fn parse_statement(input: Input) -> ParseResult<()> {
    let Some(&(keyword, syntax)) = STATEMENTS.find_row(input.text) else {
        return fail_with_unknown_keyword(input);
    };
    let (state, arguments) = (input.state, skip_keyword(input, keyword));
    let line_end = context("the end of the line", peek_line_end);
    match syntax {
        Regular(parse_arguments) | NonDeclaring(parse_arguments) => {
            state.statement_text.set(input.text);
            let keyword_span = input.get_span(&input.text[..keyword.len()]);
            terminated(parse_arguments, line_end)
                .map(|statement| state.sink.borrow_mut().accept_statement(statement, keyword_span))
                .parse(arguments)
        }
        Vertex => terminated(parse_coordinates, line_end)
            .map(|vertex| state.vertices.borrow_mut().push(vertex))
            .parse(arguments),
        Ignored => value((), many0_count(preceded(not(peek_line_end), cut(parse_file_name)))).parse(arguments),
    }
}

#[cold]
fn fail_with_unknown_keyword(input: Input) -> ParseResult<()> {
    if let Some((step, _)) = STEPS.find_row(input.text) {
        fail_at_word(input, format!("`{step}` is a step, so it belongs in a script, routine or rule"), None)
    } else if starts_with_keyword(input.text, "end") {
        let help = "steps on the header's own line make up the whole block, which then has no `end`";
        fail_at_word(input, "this `end` closes no block", Some(help.into()))
    } else {
        fail_expecting(input, "a keyword such as `v`, `trigger` or `script`", STATEMENTS.suggest_keyword(input.text))
    }
}

/// Prevents errors in the valid statements that refer to a vertex or a name that the invalid `line` would declare.
#[cold]
fn suppress_cascading_errors(line: Input) {
    const MAX_WORD_COUNT: usize = 64;
    match STATEMENTS.find_row(line.text) {
        Some((_, Vertex)) => line.state.vertices.borrow_mut().push(DVec3::ZERO),
        Some((_, NonDeclaring(_))) => {}
        _ => {
            let text = get_consumed_text(line.text, skip_to_line_end(line.text));
            let words = text.split(|character: char| character.is_whitespace() || "(:=,.".contains(character));
            let first_quoted = text.split('"').nth(1);
            for word in words.take(MAX_WORD_COUNT).chain(first_quoted) {
                let name = line.intern_name(word);
                line.borrow_program().suppressed_names.push(name);
            }
        }
    }
}
