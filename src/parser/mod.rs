//! The parser: converts a map's text to a syntax tree with source spans, and spans to diagnostics. It opens no file
//! and resolves no name.

mod constants;
mod diagnostic;
mod event_kind;
mod grammar;
mod interner;
mod level_table;
mod message;
mod program;
mod source;
mod span;
pub mod syntax;
mod template;

pub use constants::{MAX_ERROR_COUNT, MAX_FPS, MAX_NESTING_DEPTH, MAX_NUMBER, TRACE_VERSION};
pub use diagnostic::{Diagnostic, Error, LevelLocation, Location, Severity, SpannedError, create_read_error};
pub use event_kind::EventKind;
pub use grammar::{DEFAULT_HEIGHT, RawSelectorKey, parse_source, parse_statements};
pub use interner::{Interner, Name, split_instance_number};
pub use level_table::{LevelFrame, LevelId, LevelInstance, LevelTable, MISSING_LEVEL_MESSAGE};
pub use message::{format_count, printable, suggest_similar_name};
pub use program::{Program, StatementSink};
pub use source::{SourceFile, SourceMap, decode_text};
pub use span::Span;
pub use template::{TemplateValue, expand_template, unescape_text};
