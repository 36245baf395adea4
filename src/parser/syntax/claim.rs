//! Claims about every possible play.

use super::condition::Condition;
use super::rule::EventPattern;
use crate::parser::span::Span;

#[derive(Clone, Debug)]
pub enum ClaimGoal {
    Event(EventPattern),
    /// It is met when a `when` rule on this condition would run.
    Condition(Condition),
}

#[derive(Clone, Debug)]
pub enum ClaimKind {
    Can,
    /// With the goal after `before`.
    Cannot(Option<ClaimGoal>),
    CanAlways,
}

/// `expect can`, `expect cannot` or `expect can always`.
#[derive(Clone, Debug)]
pub struct Claim {
    pub kind: ClaimKind,
    pub goal: ClaimGoal,
    pub span: Span,
}

impl Claim {
    pub fn iter_goals(&self) -> impl Iterator<Item = &ClaimGoal> {
        let earlier_goal = if let ClaimKind::Cannot(goal) = &self.kind { goal.as_ref() } else { None };
        [&self.goal].into_iter().chain(earlier_goal)
    }

    pub fn iter_goals_mut(&mut self) -> impl Iterator<Item = &mut ClaimGoal> {
        let earlier_goal = if let ClaimKind::Cannot(goal) = &mut self.kind { goal.as_mut() } else { None };
        [&mut self.goal].into_iter().chain(earlier_goal)
    }
}
