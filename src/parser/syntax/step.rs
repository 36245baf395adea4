//! Steps and blocks.

use super::attribute::Attribute;
use super::condition::{Condition, CounterReference, Operand};
use super::selector::{BodySelector, Identifier, PositionExpression};
use super::time::TimeLiteral;
use crate::parser::span::Span;
use glam::DVec3;
use std::num::NonZero;

/// A command that is applied to each selected body.
#[derive(Clone, Debug)]
pub enum BodyCommand {
    Enable,
    Disable,
    Toggle,
    Remove,
    Respawn { position: Option<PositionExpression>, max_count: Option<u32> },
    Spawn(Option<PositionExpression>),
    Teleport(PositionExpression),
    Push(DVec3),
    Change(Vec<Attribute>),
    Run(Identifier),
}

/// A step that completes within the frame in which it starts.
#[derive(Clone, Debug)]
pub enum Command {
    ForEachBody(BodyCommand, BodySelector),
    Jump(f64),
    Add(CounterReference, Operand),
    Set(CounterReference, Operand),
    Signal { identifier: Identifier, recipient: Option<BodySelector>, argument: Option<BodySelector> },
    Expect(Condition),
    Stop,
}

/// A `goto` or a `walk`.
#[derive(Clone, Debug)]
pub struct NavigateCommand {
    pub destination: PositionExpression,
    pub speed: Option<f64>,
    pub arrival_distance: f64,
    /// True for `walk`, which follows a route.
    pub uses_route: bool,
    /// `walk each`: it visits every body that `destination` selects.
    pub is_tour: bool,
    pub avoided_selectors: Vec<BodySelector>,
}

/// An index into the program's list of steps.
pub type StepIndex = u32;

/// Blocks are flattened into jumps, so that a running script is a program counter and its loop counters.
#[derive(Clone, Debug)]
pub enum Operation {
    Move(DVec3, TimeLiteral),
    Navigate(Box<NavigateCommand>),
    Wait(TimeLiteral),
    WaitUntil(Box<Condition>),
    Execute(Box<Command>),
    /// Opens a counted loop.
    LoopStart {
        iteration_count: u32,
        exit_index: StepIndex,
    },
    /// Closes a counted loop.
    LoopEnd(StepIndex),
    If {
        condition: Box<Condition>,
        else_index: StepIndex,
    },
    Branch(StepIndex),
    /// A loaded map has none: each is replaced by the steps of its routine.
    Call(Identifier),
}

impl Operation {
    pub fn get_jump_target_mut(&mut self) -> Option<&mut StepIndex> {
        match self {
            Self::LoopStart { exit_index: target, .. }
            | Self::LoopEnd(target)
            | Self::If { else_index: target, .. }
            | Self::Branch(target) => Some(target),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Step {
    pub operation: Operation,
    pub span: Span,
}

impl Step {
    pub fn is_assertion(&self) -> bool {
        matches!(&self.operation, Operation::Execute(command) if matches!(**command, Command::Expect(_)))
    }

    /// Whether it moves `self`, and so is valid only where a body executes it.
    pub fn requires_body(&self) -> bool {
        match &self.operation {
            Operation::Move(..) | Operation::Navigate(_) => true,
            Operation::Execute(command) => matches!(**command, Command::Jump(_)),
            _ => false,
        }
    }
}

/// The steps of one script, routine or rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block {
    pub start: StepIndex,
    /// The exclusive end index plus one, so that `Option<Block>` has the size of `Block`.
    end_plus_one: NonZero<StepIndex>,
}

impl Block {
    pub fn new(start: StepIndex, end: StepIndex) -> Self {
        Self { start, end_plus_one: NonZero::<StepIndex>::MIN.saturating_add(end) }
    }

    pub fn get_end(self) -> StepIndex {
        self.end_plus_one.get() - 1
    }

    pub fn get_steps(self, steps: &[Step]) -> &[Step] {
        &steps[self.start as usize..self.get_end() as usize]
    }
}
