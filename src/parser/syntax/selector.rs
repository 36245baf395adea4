//! Identifiers, body selectors and position expressions.

use crate::parser::interner::Name;
use crate::parser::span::Span;
use glam::DVec3;

/// An interned name and its span.
#[derive(Clone, Copy, Debug)]
pub struct Identifier {
    pub name: Name,
    pub span: Span,
}

/// A selector that does not depend on the bindings of `self`, `$1` and `$2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SelectorKey {
    Name(Name),
    /// `coin#2`
    Numbered(Name, u32),
    Glob(Name),
    Flag(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SelectorKind {
    Key(SelectorKey),
    /// `self`
    SelfBody,
    /// `$1`
    FirstBinding,
    /// `$2`
    SecondBinding,
}

/// An expression that selects bodies: WHO in the manual.
#[derive(Clone, Copy, Debug)]
pub struct BodySelector {
    pub kind: SelectorKind,
    pub span: Span,
}

impl BodySelector {
    pub fn get_key(&self) -> Option<SelectorKey> {
        if let SelectorKind::Key(tag) = self.kind { Some(tag) } else { None }
    }
}

/// An expression for a position: PLACE in the manual. Vertex numbers are already resolved to coordinates.
#[derive(Clone, Copy, Debug)]
pub enum PositionExpression {
    Coordinates(DVec3),
    /// A body, point or room.
    Named(BodySelector),
}
