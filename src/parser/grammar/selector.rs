//! Body selectors (WHO in the manual) and flag lists.

use super::error::{MapParser, ParseResult, fail_at};
use super::input::Input;
use super::keyword::starts_with_keyword;
use super::name::{NameToken, scan_name_until, scan_whole_name};
use super::tokens::{parse_punctuation, parse_space, peek_if, peek_word};
use crate::parser::interner::{Name, split_instance_number};
use crate::parser::syntax::{BodySelector, FlagList, SelectorKey, SelectorKind};
use nom::Parser;
use nom::branch::alt;
use nom::character::complete::char;
use nom::combinator::{cut, not, opt, peek};
use nom::error::context;
use nom::multi::separated_list1;
use nom::sequence::{preceded, terminated};

pub const EXPECTED_SELECTOR: &str = "a body's name, a glob or a @FLAG";

/// A selector key whose text has not been interned.
#[derive(Clone, Copy, Debug)]
pub enum RawSelectorKey<'a> {
    Name(&'a str, Option<u32>),
    Glob(&'a str),
    Flag(&'a str),
}

impl<'a> RawSelectorKey<'a> {
    /// Classifies `text`. If `is_quoted`, `*` and `@` are literal characters.
    pub fn new(text: &'a str, is_quoted: bool) -> Self {
        match text.strip_prefix('@') {
            Some(flag) if !is_quoted => Self::Flag(flag),
            _ if !is_quoted && text.contains('*') => Self::Glob(text),
            _ => {
                let (name, number) = split_instance_number(text);
                Self::Name(name, number)
            }
        }
    }
}

fn classify_selector(token: NameToken, input: Input) -> SelectorKind {
    match token.lexeme {
        "$1" => SelectorKind::FirstBinding,
        "$2" => SelectorKind::SecondBinding,
        _ if token.is_keyword("self") => SelectorKind::SelfBody,
        _ => {
            let key = match RawSelectorKey::new(token.get_text(), token.is_quoted()) {
                RawSelectorKey::Name(name, None) => SelectorKey::Name(input.intern_name(name)),
                RawSelectorKey::Name(name, Some(number)) => SelectorKey::Numbered(input.intern_name(name), number),
                RawSelectorKey::Glob(glob) => SelectorKey::Glob(input.intern_name(glob)),
                RawSelectorKey::Flag(flag) => SelectorKey::Flag(input.intern_name(flag)),
            };
            SelectorKind::Key(if input.state.has_levels { qualify_key(key, input).unwrap_or(key) } else { key })
        }
    }
}

/// Rewrites a `key` that omits the level of its bodies, or that includes the level's extension.
#[inline(never)]
fn qualify_key(key: SelectorKey, input: Input) -> Option<SelectorKey> {
    let program = &mut *input.borrow_program();
    let (SelectorKey::Name(name) | SelectorKey::Numbered(name, _) | SelectorKey::Glob(name)) = key else { return None };
    let (levels, text) = (program.levels.as_ref()?, program.names.resolve_name(name));
    let (level, local_name) = match (levels.split_qualified_name(text), key) {
        (Some(qualified), _) => qualified,
        (None, SelectorKey::Numbered(_, number)) => {
            let mut instances = levels.instances_by_name.get(text)?.iter().filter(|instance| instance.number == number);
            (instances.next().filter(|_| instances.next().is_none())?.level, text)
        }
        // A glob with no `/` is matched against names without their levels.
        (None, _) => {
            let has_body = levels.instances_by_name.get(text)?.iter().any(|instance| instance.is_body);
            return has_body.then_some(SelectorKey::Glob(name));
        }
    };
    let qualified_name = format!("{}/{local_name}", levels.get_name(level));
    let name = program.names.intern_name(&qualified_name);
    Some(match key {
        SelectorKey::Numbered(_, number) => SelectorKey::Numbered(name, number),
        SelectorKey::Glob(_) => SelectorKey::Glob(name),
        _ => SelectorKey::Name(name),
    })
}

/// The `@` of `@"FLAG"`.
pub fn scan_quoted_flag_prefix(input: Input) -> ParseResult<char> {
    terminated(char('@'), peek(char('"'))).parse(input)
}

/// A selector whose unprefixed form is one token of `name`. Does not consume the spaces after the selector.
pub fn scan_selector<'a>(input: Input<'a>, name: impl MapParser<'a, NameToken<'a>>) -> ParseResult<'a, BodySelector> {
    let (rest, pick) = alt((
        preceded(scan_quoted_flag_prefix, cut(context(EXPECTED_SELECTOR, scan_whole_name)))
            .map(|flag| SelectorKind::Key(SelectorKey::Flag(input.intern_name(flag.get_text())))),
        context(EXPECTED_SELECTOR, name).map(|token| classify_selector(token, input)),
    ))
    .parse(input)?;
    Ok((rest, BodySelector { kind: pick, span: input.get_span(&input.text[..input.text.len() - rest.text.len()]) }))
}

/// `NAME | NAME#N | GLOB | @FLAG | self | $1 | $2`
pub fn parse_selector(input: Input) -> ParseResult<BodySelector> {
    terminated(|input| scan_selector(input, scan_whole_name), parse_space).parse(input)
}

/// `[WHO]`, which is absent if the next word is one of `reserved_keywords`.
pub fn parse_optional_selector<'a>(
    reserved_keywords: &'static [&'static str],
) -> impl MapParser<'a, Option<BodySelector>> {
    let reserved = peek_if(|text| reserved_keywords.iter().any(|keyword| starts_with_keyword(text, keyword)));
    opt(preceded((peek_word, not(reserved)), cut(parse_selector)))
}

/// `WHO {, WHO}`
pub fn parse_selector_list(input: Input) -> ParseResult<Vec<BodySelector>> {
    let selector = terminated(|input| scan_selector(input, scan_name_until(&[','])), parse_space);
    separated_list1(parse_punctuation::<','>, cut(selector)).parse(input)
}

/// `FLAG {, FLAG}`
pub fn parse_flag_list(input: Input) -> ParseResult<FlagList> {
    separated_list1(parse_punctuation::<','>, cut(parse_flag)).map(FlagList::from_iter).parse(input)
}

fn parse_flag(input: Input) -> ParseResult<Name> {
    let (rest, flag) = context("a name", terminated(scan_name_until(&[',']), parse_space)).parse(input)?;
    if !flag.is_quoted() && (flag.lexeme.starts_with('@') || flag.lexeme.contains('=')) {
        return fail_at(input.get_span(flag.lexeme), "expected a plain name here, with no `@` or `=`", None);
    }
    Ok((rest, input.intern_name(flag.get_text())))
}
