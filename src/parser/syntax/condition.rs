//! Counter references and conditions.

use super::selector::{BodySelector, Identifier, PositionExpression};

/// A reference to a global counter (`score`) or a per-body counter (`$1.health`).
#[derive(Clone, Copy, Debug)]
pub struct CounterReference {
    pub owner: Option<BodySelector>,
    pub identifier: Identifier,
}

#[derive(Clone, Copy, Debug)]
pub enum Operand {
    Literal(i64),
    Counter(CounterReference),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ComparisonOperator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Debug)]
pub enum Condition {
    Compare(CounterReference, ComparisonOperator, Operand),
    Touching(BodySelector, BodySelector),
    Is(BodySelector, BodySelector),
    Sees(BodySelector, BodySelector),
    Present(BodySelector),
    In(BodySelector, Identifier),
    Near(BodySelector, PositionExpression, f64),
    /// `all WHO ...`: the predicate is true for every body of its [subject](Self::get_subject), and there is one.
    ForAll(Box<Condition>),
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

impl Condition {
    /// The selector that a leaf predicate starts with.
    pub fn get_subject(&self) -> Option<BodySelector> {
        match *self {
            Self::Compare(counter, ..) => counter.owner,
            Self::Touching(subject, _)
            | Self::Is(subject, _)
            | Self::Sees(subject, _)
            | Self::Present(subject)
            | Self::In(subject, _)
            | Self::Near(subject, ..) => Some(subject),
            Self::ForAll(_) | Self::Not(_) | Self::All(_) | Self::Any(_) => None,
        }
    }

    /// The selector that a leaf predicate relates its subject to.
    pub fn get_object(&self) -> Option<BodySelector> {
        match *self {
            Self::Compare(_, _, Operand::Counter(counter)) => counter.owner,
            Self::Touching(_, object)
            | Self::Is(_, object)
            | Self::Sees(_, object)
            | Self::Near(_, PositionExpression::Named(object), _) => Some(object),
            _ => None,
        }
    }

    /// Calls `visit` on each leaf predicate, below every `all`, `not`, `and` and `or`.
    pub fn visit_predicates<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        match self {
            Self::ForAll(inner) | Self::Not(inner) => inner.visit_predicates(visit),
            Self::All(operands) | Self::Any(operands) => {
                operands.iter().for_each(|operand| operand.visit_predicates(visit))
            }
            predicate => visit(predicate),
        }
    }
}
