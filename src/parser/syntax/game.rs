//! The statements that describe a whole game: `levels`, `read`, `for`, `link`, `allow` and `report`.

use super::attribute::Attribute;
use super::selector::{BodySelector, Identifier};
use crate::parser::span::Span;
use glam::{DVec2, DVec3};

/// A position relative to a level.
#[derive(Clone, Copy, Debug)]
pub enum LocalPosition {
    Coordinates(DVec3),
    /// `tile X Y`
    Tile(DVec2),
    /// `tile at X Y`
    TileAtPixel(DVec2),
}

#[derive(Clone, Debug, PartialEq)]
pub enum PatternPart {
    Literal(String),
    /// `*`, or `{word}` with its word in lower case.
    Wildcard(Option<String>),
}

/// TEST in the manual.
#[derive(Clone, Debug)]
pub struct PropertyTest {
    pub is_negated: bool,
    /// In lower case.
    pub key: Vec<PatternPart>,
    pub value: Option<Vec<PatternPart>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadSubject {
    Objects,
    Tiles,
    EachTile,
}

/// KIND in the manual.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadKind {
    Solid,
    Trigger,
    Point,
    Nothing,
}

#[derive(Clone, Debug)]
pub struct ReadRule {
    pub subject: ReadSubject,
    pub kind: ReadKind,
    pub inset: f64,
    pub attributes: Vec<Attribute>,
    pub tests: Vec<PropertyTest>,
}

#[derive(Clone, Debug)]
pub struct ForStatement {
    pub selector: BodySelector,
    pub tests: Vec<PropertyTest>,
    /// The text after the colon.
    pub template: String,
    pub template_span: Span,
}

#[derive(Clone, Debug)]
pub enum LinkTarget {
    /// With the name after `in`.
    Position(LocalPosition, Option<Identifier>),
    Object(BodySelector, Vec<PropertyTest>),
}

#[derive(Clone, Debug)]
pub struct LinkStatement {
    pub selector: BodySelector,
    pub target: LinkTarget,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct AllowStatement {
    pub findings: Vec<Identifier>,
    /// Bodies or levels.
    pub scope: Option<BodySelector>,
    pub span: Span,
}

/// What follows the file name of an `include` statement.
#[derive(Clone, Debug, Default)]
pub struct IncludeOptions {
    pub solid: Option<super::FlagList>,
    pub level: Option<Identifier>,
    pub world: Option<Identifier>,
    pub depth: Option<i64>,
    /// The file name. `None` for the root file, which no statement includes.
    pub span: Option<Span>,
}

#[derive(Clone, Debug)]
pub enum GameStatement {
    Levels { pattern: Identifier, solid: Option<super::FlagList> },
    Read(ReadRule),
    For(ForStatement),
    Link(LinkStatement),
    Allow(AllowStatement),
    ReportUnreachableAreas,
}
