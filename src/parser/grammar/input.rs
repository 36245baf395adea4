//! The input type of every parser: the remaining text, and a reference to the state of the file's parse.

use super::scanner::{get_consumed_text, skip_space};
use crate::parser::interner::Name;
use crate::parser::program::{Program, StatementSink};
use crate::parser::source::SourceFile;
use crate::parser::span::Span;
use crate::parser::syntax::SharedAttributes;
use crate::parser::template::unescape_text;
use glam::DVec3;
use nom::{Compare, CompareResult, Needed};
use std::cell::{Cell, RefCell, RefMut};
use std::str::{CharIndices, Chars};

/// The mutable state of one file's parse. Backtracking does not restore it.
pub struct ParserState<'a> {
    pub source: &'a SourceFile,
    /// Whether the levels of a `levels` statement are loaded.
    pub has_levels: bool,
    pub sink: RefCell<&'a mut dyn StatementSink>,
    /// The `v` statements so far.
    pub vertices: RefCell<Vec<DVec3>>,
    /// The text and the result of the last attribute list that was parsed for a declaration.
    pub attribute_cache: RefCell<(&'a str, SharedAttributes)>,
    /// The text from the keyword of the current statement onward.
    pub statement_text: Cell<&'a str>,
    /// The number of open blocks.
    pub block_depth: Cell<usize>,
    /// Returns the statement keyword at the start of a text. It is injected because statements contain blocks, whose
    /// parser therefore cannot import the statement table.
    pub find_statement_keyword: fn(&str) -> Option<&'static str>,
}

#[derive(Clone, Copy)]
pub struct Input<'a> {
    /// A slice of the source's text.
    pub text: &'a str,
    pub state: &'a ParserState<'a>,
}

impl<'a> Input<'a> {
    #[inline]
    pub fn with_text(self, text: &'a str) -> Self {
        Self { text, ..self }
    }

    #[inline]
    pub fn skip_space(self) -> Self {
        self.with_text(skip_space(self.text))
    }

    #[inline]
    pub fn borrow_program(self) -> RefMut<'a, Program> {
        RefMut::map(self.state.sink.borrow_mut(), |sink| sink.get_program())
    }

    #[inline]
    pub fn intern_name(self, text: &str) -> Name {
        if self.state.source.is_generated() {
            return self.borrow_program().names.intern_name(&unescape_text(text));
        }
        self.borrow_program().names.intern_name(text)
    }

    /// The span of `slice`, which must be a slice of the source's text.
    #[inline]
    pub fn get_span(self, slice: &str) -> Span {
        self.state.source.get_span(slice)
    }

    /// The span from this input to `rest`, without the trailing spaces and comment.
    pub fn get_span_to(self, rest: Self) -> Span {
        self.get_span(get_consumed_text(self.text, rest.text))
    }

    /// The span from the keyword of the current statement to this input.
    pub fn get_statement_span(self) -> Span {
        self.with_text(self.state.statement_text.get()).get_span_to(self)
    }
}

impl<'a> nom::Input for Input<'a> {
    type Item = char;
    type Iter = Chars<'a>;
    type IterIndices = CharIndices<'a>;

    fn input_len(&self) -> usize {
        self.text.len()
    }

    fn take(&self, index: usize) -> Self {
        self.with_text(&self.text[..index])
    }

    fn take_from(&self, index: usize) -> Self {
        self.with_text(&self.text[index..])
    }

    fn take_split(&self, index: usize) -> (Self, Self) {
        (self.take_from(index), self.take(index))
    }

    fn position<P: Fn(char) -> bool>(&self, predicate: P) -> Option<usize> {
        self.text.find(predicate)
    }

    fn iter_elements(&self) -> Chars<'a> {
        self.text.chars()
    }

    fn iter_indices(&self) -> CharIndices<'a> {
        self.text.char_indices()
    }

    fn slice_index(&self, count: usize) -> Result<usize, Needed> {
        self.text.slice_index(count)
    }
}

impl Compare<&str> for Input<'_> {
    fn compare(&self, tag: &str) -> CompareResult {
        self.text.compare(tag)
    }

    fn compare_no_case(&self, tag: &str) -> CompareResult {
        self.text.compare_no_case(tag)
    }
}
