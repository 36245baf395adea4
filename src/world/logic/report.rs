//! What a run has noted for its checks. None of it affects the run.

use crate::map::{BodyId, Frame};
use crate::parser::{Name, Span};
use crate::world::state::{Obstacle, State};
use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// An operand of a condition.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ObservedValue {
    Counter {
        owner: Option<BodyId>,
        name: Name,
        value: i64,
    },
    /// The body `id` has no counter called `name`.
    MissingCounter {
        id: BodyId,
        name: Name,
    },
    Body {
        id: BodyId,
        position: DVec3,
        state: State,
    },
    /// On the ground plane, from the PLACE that `near` names.
    Distance {
        id: BodyId,
        distance: f64,
    },
}

/// An `expect` step whose condition was false.
#[derive(Clone, Debug)]
pub struct AssertionFailure {
    pub span: Span,
    pub frame: Frame,
    pub values: Vec<ObservedValue>,
}

/// A `walk` that gave up.
#[derive(Clone, Copy, Debug)]
pub struct StuckWalk {
    pub actor: BodyId,
    pub frame: Frame,
    pub position: DVec3,
    /// How far it still was from arriving.
    pub gap: f64,
    pub obstacle: Option<Obstacle>,
    pub span: Span,
}

/// For each index, how many times a condition was true and false. It grows to the highest index recorded.
#[derive(Clone, Default)]
pub struct BranchCounts(Vec<[u64; 2]>);

impl BranchCounts {
    #[inline]
    pub fn record_outcome(&mut self, index: u32, is_true: bool) {
        if self.0.len() <= index as usize {
            self.0.resize(index as usize + 1, [0; 2]);
        }
        self.0[index as usize][usize::from(!is_true)] += 1;
    }

    /// The count of true outcomes, then that of false ones.
    pub fn get_counts(&self, index: usize) -> [u64; 2] {
        self.0.get(index).copied().unwrap_or_default()
    }
}

/// How many times each part of a map's logic has run.
#[derive(Clone, Default)]
pub struct ExecutionCounts {
    /// By rule index. True is a firing, and false an activation that the rule's `if` rejected.
    pub rules: BranchCounts,
    /// By the index of an `if` step.
    pub if_steps: BranchCounts,
    /// By the body of a link. An arrival in a link does not take it.
    pub links: FxHashMap<BodyId, u64>,
}

#[derive(Clone, Default)]
pub struct RunReport {
    pub execution_counts: ExecutionCounts,
    /// The first failure of each `expect` step.
    pub assertion_failures: Vec<AssertionFailure>,
    pub reached_assertions: FxHashSet<Span>,
    /// Each body's latest.
    pub stuck_walks: BTreeMap<BodyId, StuckWalk>,
}
