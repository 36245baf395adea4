//! Diagnostics: messages with a source location, rendered in the style of a compiler.

use super::message::printable;
use super::span::Span;
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use std::fmt;
use std::ops::Range;

/// An error whose span has not been resolved to a [`Location`].
#[derive(Clone, Debug, PartialEq)]
pub struct SpannedError {
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
}

impl SpannedError {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), help: None }
    }

    pub fn with_help(self, help: impl Into<Option<String>>) -> Self {
        Self { help: help.into(), ..self }
    }
}

/// A position in a file, with an excerpt of its line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The file's path, as the user wrote it.
    pub file: String,
    /// The 1-based line number.
    pub line: usize,
    /// The 1-based column, in characters.
    pub column: usize,
    /// The level and object that a finding in a game is about.
    pub level: Option<Box<LevelLocation>>,
    excerpt: String,
    /// A byte range of `excerpt`.
    highlight: Range<usize>,
}

/// A level of a game, and optionally an object or a position in it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LevelLocation {
    /// The level's name.
    pub level: String,
    /// The object's name in traces, such as `town/door`.
    pub body: Option<String>,
    /// The object's id in Tiled.
    pub id: Option<u32>,
    /// The entity's `iid` in LDtk.
    pub iid: Option<String>,
    /// In the level's own pixels.
    pub position: Option<glam::DVec3>,
    /// Identifies the object or region within its level, whatever else in the level changes.
    pub key: String,
}

/// No position is NaN.
impl Eq for LevelLocation {}

impl Location {
    pub(crate) fn get_highlighted_text(&self) -> &str {
        &self.excerpt[self.highlight.clone()]
    }

    /// `highlight` is a byte range of the line's `text`.
    pub(crate) fn new(file: &str, line: usize, text: &str, highlight: Range<usize>) -> Self {
        /// The limit, in bytes, on the highlight and on the context at each side. A line can be a gigabyte long.
        const MAX_PART_LENGTH: usize = 400;
        let end = text.floor_char_boundary(highlight.end.min(highlight.start + MAX_PART_LENGTH));
        let before = &text[..highlight.start];
        let column = before.chars().count() + 1;
        let before = printable(&before[before.floor_char_boundary(before.len().saturating_sub(MAX_PART_LENGTH))..]);
        let middle = printable(&text[highlight.start..end]);
        let after = printable(&text[end..text.floor_char_boundary(end + MAX_PART_LENGTH)]);
        let highlight = before.len()..before.len() + middle.len();
        Self { file: file.to_owned(), line, column, level: None, excerpt: [before, middle, after].concat(), highlight }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}", printable(&self.file), self.line, self.column)
    }
}

/// Whether a diagnostic is an error or a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// Invalid input, or a failed check.
    Error,
    /// Valid input that is almost certainly unintended.
    Warning,
}

/// One message for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Whether it is an error or a warning.
    pub severity: Severity,
    /// The description of the defect.
    pub message: String,
    /// The source location, if there is one.
    pub location: Option<Location>,
    /// Suggested fixes, or the values that were observed.
    pub help: Vec<String>,
}

impl Diagnostic {
    /// Renders the message with its source line and a caret, with ANSI colors if `colored`.
    pub fn render(&self, colored: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut group = Group::with_title(level.primary_title(printable(&self.message)));
        if let Some(location) = &self.location {
            let annotation = AnnotationKind::Primary.span(location.highlight.clone());
            let snippet = Snippet::source(&location.excerpt).line_start(location.line).annotation(annotation);
            // A snippet computes its own column, which is wrong if the excerpt omits the start of the line.
            group = match location.excerpt[..location.highlight.start].chars().count() + 1 == location.column {
                true => group.element(snippet.path(printable(&location.file))),
                false => group
                    .element(Origin::path(printable(&location.file)).line(location.line).char_column(location.column))
                    .element(snippet),
            };
        }
        let group = group.elements(self.help.iter().map(|help| Level::HELP.message(printable(help))));
        if colored { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

/// A failure to load or run a map: one or more diagnostics.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// At most 20, in source order.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether further diagnostics were omitted.
    pub more: bool,
}

impl Error {
    /// Creates an error with no source location.
    pub fn new(message: impl Into<String>) -> Self {
        Diagnostic { severity: Severity::Error, message: message.into(), location: None, help: Vec::new() }.into()
    }

    /// Renders every diagnostic, with ANSI colors if `colored`.
    pub fn render(&self, colored: bool) -> String {
        let mut parts: Vec<_> = self.diagnostics.iter().map(|diagnostic| diagnostic.render(colored)).collect();
        if self.more {
            parts.push(format!("there are more errors; only the first {} are shown", self.diagnostics.len()));
        }
        parts.join("\n\n")
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostics: vec![diagnostic], more: false }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.render(false))
    }
}

impl std::error::Error for Error {}

/// The error for a file or stream called `name` that cannot be read.
pub fn create_read_error(name: impl fmt::Display, cause: impl fmt::Display) -> Error {
    Error::new(format!("cannot read `{name}`: {cause}"))
}
