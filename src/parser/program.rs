//! The output of the parser.

use super::constants::MAX_ERROR_COUNT;
use super::diagnostic::SpannedError;
use super::interner::{Interner, Name};
use super::level_table::{LevelId, LevelTable};
use super::span::Span;
use super::syntax::{Statement, Step};

/// The names, steps and errors of all the files of a map.
#[derive(Debug, Default)]
pub struct Program {
    pub names: Interner,
    pub steps: Vec<Step>,
    pub errors: Vec<SpannedError>,
    /// The names that an invalid statement may have been intended to declare. A reference to one is not reported.
    pub suppressed_names: Vec<Name>,
    /// `None` in the first pass over a map, in which positions relative to a level are placeholders.
    pub levels: Option<LevelTable>,
    /// Whether a statement depends on `levels`, so that the map needs a second pass.
    pub needs_levels: bool,
    /// The level of the object that a `for` statement is being expanded for.
    pub default_level: Option<LevelId>,
}

impl Program {
    /// Whether there are more errors than one report shows.
    pub fn exceeds_error_limit(&self) -> bool {
        self.errors.len() > MAX_ERROR_COUNT
    }
}

/// The consumer of a file's statements.
pub trait StatementSink {
    /// The program to which the parser appends names, steps and errors.
    fn get_program(&mut self) -> &mut Program;

    /// Receives a valid statement.
    fn accept_statement(&mut self, statement: Statement, keyword_span: Span);
}

impl<F: FnMut(Statement)> StatementSink for (Program, F) {
    fn get_program(&mut self) -> &mut Program {
        &mut self.0
    }

    fn accept_statement(&mut self, statement: Statement, _: Span) {
        self.1(statement);
    }
}
