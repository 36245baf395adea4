//! The map language as a nom grammar, with one file per construct. `statement.rs` is the top level.
//!
//! Conventions:
//! - A `parse_` function starts at a token, and also consumes the spaces and the comment after its last token.
//! - A `peek_` function is a lookahead: it consumes nothing.
//! - `context` describes the expected token for the "expected ..., found ..." message. The innermost one is used.
//! - A keyword selects its parser from a table, and `cut` then disables backtracking.

mod attribute;
mod block;
mod claim;
mod condition;
mod counter;
mod declaration;
mod directive;
mod error;
mod event_pattern;
mod expectation;
mod game;
mod input;
mod keyword;
mod name;
mod navigation;
mod number;
mod position;
mod property_test;
mod replay;
mod room;
mod rule;
mod scanner;
mod selector;
mod statement;
mod step;
mod tokens;

pub use declaration::DEFAULT_HEIGHT;
pub use selector::RawSelectorKey;
pub use statement::{parse_source, parse_statements};
