//! Event patterns, rules and expectations.

use super::condition::Condition;
use super::selector::{BodySelector, Identifier};
use super::step::Block;
use super::time::TimeLiteral;
use crate::parser::event_kind::EventKind;
use crate::parser::span::Span;

/// An event pattern in a rule or an `expect` statement.
#[derive(Clone, Debug)]
pub struct EventPattern {
    pub kind: EventKind,
    pub signal: Option<Identifier>,
    pub first: Option<BodySelector>,
    pub second: Option<BodySelector>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum RuleActivation {
    On(EventPattern),
    At(TimeLiteral),
    Every(TimeLiteral),
    /// The rule's condition changes from false to true.
    When,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub activation: RuleActivation,
    pub condition: Option<Condition>,
    pub fires_once: bool,
    pub block: Block,
    /// The span of the header.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum Deadline {
    At(TimeLiteral),
    By(TimeLiteral),
}

/// One event of an `expect` statement.
#[derive(Clone, Debug)]
pub struct ExpectedEvent {
    pub pattern: EventPattern,
    pub deadline: Option<Deadline>,
    /// `after TIME`: only later frames count.
    pub after_time: Option<TimeLiteral>,
    /// `within TIME`: the maximum delay after the event that `then` orders before this one.
    pub max_delay: Option<TimeLiteral>,
    pub expected_count: Option<u32>,
}

#[derive(Clone, Debug)]
pub enum Assertion {
    /// One event, or several joined by `then`.
    Events(Vec<ExpectedEvent>),
    /// `expect no`. The expected count is 0.
    Never(ExpectedEvent),
    AtEnd(Condition),
    /// The condition is true at the end of every frame.
    Always(Condition),
}

impl Assertion {
    pub fn get_events(&self) -> &[ExpectedEvent] {
        match self {
            Self::Events(events) => events,
            Self::Never(event) => std::slice::from_ref(event),
            Self::AtEnd(_) | Self::Always(_) => &[],
        }
    }

    /// The events that it asserts do not occur.
    pub fn list_forbidden_events(&self) -> impl Iterator<Item = &ExpectedEvent> {
        self.get_events().iter().filter(|event| event.expected_count == Some(0))
    }
}

/// An `expect` statement.
#[derive(Clone, Debug)]
pub struct Expectation {
    pub assertion: Assertion,
    pub span: Span,
}
