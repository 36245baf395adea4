//! The statements that describe a whole game.

use super::attribute::parse_attribute;
use super::directive::parse_solid_list;
use super::error::{ParseResult, fail_at, fail_at_word, fail_expecting};
use super::input::Input;
use super::keyword::{KeywordTable, parse_keyword, starts_with_keyword};
use super::name::{parse_file_name, scan_name_until};
use super::number::parse_number;
use super::position::{parse_level_suffix, parse_local_position};
use super::property_test::parse_where_clause;
use super::scanner::{get_consumed_text, is_at_word, skip_to_line_end};
use super::selector::{parse_optional_selector, parse_selector};
use super::tokens::{parse_key, parse_punctuation, parse_space, with_span};
use crate::parser::syntax::{
    AllowStatement, Attribute, ForStatement, GameStatement, LinkStatement, LinkTarget, ReadKind, ReadRule, ReadSubject,
    Statement,
};
use nom::Parser;
use nom::branch::alt;
use nom::combinator::{cut, value};
use nom::error::context;
use nom::multi::separated_list1;
use nom::sequence::{preceded, terminated};

static READ_KINDS: KeywordTable<ReadKind> = KeywordTable(&[
    ("solid", ReadKind::Solid),
    ("trigger", ReadKind::Trigger),
    ("point", ReadKind::Point),
    ("nothing", ReadKind::Nothing),
]);

/// These name a file or decide how levels are read, so a property's value must not reach them.
const NON_REPEATABLE_KEYWORDS: [&str; 8] =
    ["include", "replay", "levels", "read", "for", "obj", "model", "voxelMatrix"];

fn create_statement(statement: GameStatement) -> Statement {
    Statement::Game(statement.into())
}

/// `levels PATTERN [solid=LAYER {, LAYER}]`
pub fn parse_levels(input: Input) -> ParseResult<Statement> {
    (parse_file_name, parse_solid_list)
        .map(|(pattern, solid)| GameStatement::Levels { pattern: pattern.intern_identifier(input), solid })
        .map(create_statement)
        .parse(input)
}

/// `read (objects | tiles | each tile) as KIND {ATTRIBUTE} [where TEST {TEST}]`
pub fn parse_read(input: Input) -> ParseResult<Statement> {
    let subject = alt((
        value(ReadSubject::Objects, parse_keyword("objects")),
        value(ReadSubject::Tiles, parse_keyword("tiles")),
        value(ReadSubject::EachTile, (parse_keyword("each"), parse_keyword("tile"))),
    ));
    let (kind_input, subject) =
        terminated(context("`objects`, `tiles` or `each tile`", subject), context("`as`", parse_keyword("as")))
            .parse(input)?;
    let (mut rest, &kind) = READ_KINDS.parse_keyword(kind_input, "`solid`, `trigger`, `point` or `nothing`")?;
    if kind == ReadKind::Point && subject != ReadSubject::Objects {
        return fail_at_word(kind_input, "a tile cannot be a point; expected `solid`, `trigger` or `nothing`", None);
    }
    let (mut inset, mut attributes) = (0.0, Vec::new());
    while is_at_word(rest.text) && !starts_with_keyword(rest.text, "where") {
        if matches!(kind, ReadKind::Point | ReadKind::Nothing) {
            return fail_expecting(rest, "`where`", Some("only a solid or a trigger has attributes".into()));
        }
        if let Ok((value_input, ())) = parse_key("inset").parse(rest) {
            (rest, inset) = context("a distance in pixels", parse_number).parse(value_input)?;
        } else {
            let (remainder, (value, span)) = with_span(parse_attribute).parse(rest)?;
            attributes.push(Attribute { value, span });
            rest = remainder;
        }
    }
    let (rest, tests) = parse_where_clause(rest)?;
    Ok((rest, create_statement(GameStatement::Read(ReadRule { subject, kind, inset, attributes, tests }))))
}

/// `for WHO [where TEST {TEST}] : LINE`
pub fn parse_for(input: Input) -> ParseResult<Statement> {
    let (line, (selector, tests, ())) =
        (parse_selector, parse_where_clause, context("`where` or `:`", parse_punctuation::<':'>)).parse(input)?;
    let rest = line.with_text(skip_to_line_end(line.text));
    let template = get_consumed_text(line.text, rest.text);
    let template_span = input.get_span(template);
    match (input.state.find_statement_keyword)(template) {
        None => fail_expecting(line, "a statement such as `link`, `on` or `change`", None),
        Some(keyword) if NON_REPEATABLE_KEYWORDS.contains(&keyword) => {
            fail_at_word(line, format!("`for` cannot repeat `{keyword}`"), None)
        }
        Some(_) if template.ends_with(':') => {
            fail_at(template_span, "`for` repeats one line, so the steps must follow this colon", None)
        }
        Some(_) => {
            let statement = ForStatement { selector, tests, template: template.to_owned(), template_span };
            Ok((rest, create_statement(GameStatement::For(statement))))
        }
    }
}

/// `link WHO to (POSITION [in LEVEL] | WHO [where TEST {TEST}])`
pub fn parse_link(input: Input) -> ParseResult<Statement> {
    let target = alt((
        (parse_local_position, parse_level_suffix).map(|(position, level)| LinkTarget::Position(position, level)),
        (parse_selector, parse_where_clause).map(|(selector, tests)| LinkTarget::Object(selector, tests)),
    ));
    let (rest, (selector, target)) =
        (parse_selector, preceded(context("`to`", parse_keyword("to")), target)).parse(input)?;
    let statement = LinkStatement { selector, target, span: rest.get_statement_span() };
    Ok((rest, create_statement(GameStatement::Link(statement))))
}

/// `allow FINDING {, FINDING} [WHO | LEVEL]`
pub fn parse_allow(input: Input) -> ParseResult<Statement> {
    let finding = context("the name of a finding", terminated(scan_name_until(&[',']), parse_space))
        .map(|name| name.intern_identifier(input));
    let (rest, (findings, scope)) =
        (separated_list1(parse_punctuation::<','>, cut(finding)), parse_optional_selector(&[])).parse(input)?;
    let statement = AllowStatement { findings, scope, span: rest.get_statement_span() };
    Ok((rest, create_statement(GameStatement::Allow(statement))))
}

/// `report unreachable-area`
pub fn parse_report(input: Input) -> ParseResult<Statement> {
    context("`unreachable-area`", parse_keyword("unreachable-area"))
        .map(|()| create_statement(GameStatement::ReportUnreachableAreas))
        .parse(input)
}
