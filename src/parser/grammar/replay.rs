//! The `replay` statement.

use super::error::{ParseResult, fail_at, fail_expecting};
use super::input::Input;
use super::name::parse_file_name;
use super::scanner::is_at_line_end;
use super::tokens::{parse_punctuation, parse_space};
use crate::parser::syntax::{LogOptions, LogPurpose, Statement};
use nom::Parser;
use nom::bytes::complete::take_while1;
use nom::sequence::terminated;

/// `replay FILE {KEY=VALUE}`
pub fn parse_replay(input: Input) -> ParseResult<Statement> {
    let (keys, file) = parse_file_name(input)?;
    let (mut rest, mut options) = (keys, LogOptions::default());
    while !is_at_line_end(rest.text) {
        let (next, (key, value)) = parse_key_value(rest)?;
        if let Err(message) = options.set_key(key, value, LogPurpose::Replay) {
            return fail_at(rest.get_span_to(next), message, None);
        }
        rest = next;
    }
    match options.validate_combination() {
        Ok(()) => Ok((rest, Statement::Replay(file.intern_identifier(input), Box::new(options)))),
        Err(message) => fail_at(keys.get_span_to(rest), message, None),
    }
}

/// `KEY=VALUE`. Like a file name, a value may contain punctuation, and needs quotes only for spaces.
fn parse_key_value<'a>(input: Input<'a>) -> ParseResult<'a, (&'a str, &'a str)> {
    let key = take_while1(|character: char| character.is_ascii_alphabetic() || character == '_');
    let Ok((value, key)) = terminated(key, (parse_space, parse_punctuation::<'='>)).parse(input) else {
        let help = "a file name or a value with spaces needs quotes".to_owned();
        return fail_expecting(input, "`KEY=VALUE` or the end of the line", Some(help));
    };
    if is_at_line_end(value.text) {
        return Ok((value, (key.text, "")));
    }
    parse_file_name.map(|token| (key.text, token.get_text())).parse(value)
}
