//! Names and file names, quoted or unquoted.

use super::error::{MapParser, ParseResult, backtrack, create_failure, fail_at, validate_characters};
use super::input::Input;
use super::scanner::{count_plain_bytes, get_next_word, is_at_word, is_delimiter, is_line_break, is_space};
use super::tokens::parse_space;
use crate::parser::interner::split_instance_number;
use crate::parser::syntax::Identifier;
use nom::Parser;
use nom::bytes::complete::take_till;
use nom::character::complete::char;
use nom::error::context;
use nom::sequence::{delimited, terminated};

/// A name that has not been interned.
#[derive(Clone, Copy)]
pub struct NameToken<'a> {
    /// The source text, including the quotes if there are any.
    pub lexeme: &'a str,
}

impl<'a> NameToken<'a> {
    pub fn is_quoted(self) -> bool {
        self.lexeme.starts_with('"')
    }

    /// The text without the quotes.
    #[inline]
    pub fn get_text(self) -> &'a str {
        self.lexeme.strip_circumfix('"', '"').unwrap_or(self.lexeme)
    }

    /// Whether it is an unquoted `keyword`.
    #[inline]
    pub fn is_keyword(self, keyword: &str) -> bool {
        self.lexeme.eq_ignore_ascii_case(keyword)
    }

    pub fn intern_identifier(self, input: Input) -> Identifier {
        Identifier { name: input.intern_name(self.get_text()), span: input.get_span(self.lexeme) }
    }

    /// Interns the `coin` of `coin#2`, and returns it with the instance number.
    #[inline]
    pub fn intern_numbered_identifier(self, input: Input) -> (Identifier, Option<u32>) {
        let (text, number) = split_instance_number(self.get_text());
        (Identifier { name: input.intern_name(text), span: input.get_span(self.lexeme) }, number)
    }
}

/// `"TEXT"`, or else `unquoted`, which must be a prefix of `input`. Does not consume the spaces after the name.
#[inline(never)]
pub fn scan_name<'a>(input: Input<'a>, unquoted: &'a str) -> ParseResult<'a, NameToken<'a>> {
    let (rest, text) = if input.text.starts_with('"') {
        let contents = take_till(|character| character == '"' || is_line_break(character));
        delimited(char('"'), contents, char('"'))
            .map(|contents: Input<'a>| contents.text)
            .parse(input)
            .or_else(|_: nom::Err<()>| fail_at(input.get_span(&input.text[..1]), "this quote is never closed", None))?
    } else if unquoted.starts_with('\u{201c}') {
        return backtrack();
    } else {
        (input.with_text(&input.text[unquoted.len()..]), unquoted)
    };
    if text.is_empty() {
        return backtrack();
    }
    validate_characters(input, text).map_err(create_failure)?;
    Ok((rest, NameToken { lexeme: &input.text[..input.text.len() - rest.text.len()] }))
}

/// The first word of `text`, up to the first of `terminators`.
pub fn get_word_until<'a>(text: &'a str, terminators: &[char]) -> &'a str {
    text.split(|character| is_delimiter(character) || terminators.contains(&character)).next().unwrap_or(text)
}

/// A name that, if unquoted, also ends at any of `terminators`. Does not consume the spaces after the name.
pub fn scan_name_until<'a>(terminators: &'static [char]) -> impl MapParser<'a, NameToken<'a>> {
    move |input: Input<'a>| scan_name(input, get_word_until(input.text, terminators))
}

/// `"TEXT" | WORD`. Does not consume the spaces after the name.
#[inline]
pub fn scan_whole_name(input: Input) -> ParseResult<NameToken> {
    let (lexeme, rest) = input.text.split_at(count_plain_bytes(input.text));
    if lexeme.is_empty() || is_at_word(rest) {
        return scan_name(input, get_next_word(input.text));
    }
    Ok((input.with_text(rest), NameToken { lexeme }))
}

/// `"TEXT" | WORD`
#[inline]
pub fn parse_name(input: Input) -> ParseResult<NameToken> {
    scan_whole_name(input).map(|(rest, token)| (rest.skip_space(), token))
}

/// A name, interned.
pub fn parse_identifier(input: Input) -> ParseResult<Identifier> {
    parse_name.map(|token| token.intern_identifier(input)).parse(input)
}

/// Unlike a name, an unquoted file name may contain punctuation.
pub fn parse_file_name(input: Input) -> ParseResult<NameToken> {
    let (_, unquoted) = take_till(|character| is_space(character) || is_line_break(character)).parse(input)?;
    context("a file name", terminated(|input| scan_name(input, unquoted.text), parse_space)).parse(input)
}
