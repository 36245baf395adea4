//! What the rules remember from one frame to the next. A rule is known by its index in the map.

use crate::map::{BodyId, Frame, Map};
use crate::parser::syntax::RuleActivation;
use fixedbitset::FixedBitSet;
use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

#[derive(Clone)]
pub struct RuleState {
    /// The `once` rules that have run.
    pub spent: FixedBitSet,
    /// The next firing of each `at` and `every` rule: its frame, the rule, and which multiple of its time it is.
    pub timers: BinaryHeap<Reverse<(Frame, u32, u64)>>,
    /// Each `when` rule, and whether its condition was true when last evaluated.
    pub when_values: Vec<(u32, bool)>,
    /// The pairs whose `touch` ran no rule, so that their `release` runs none.
    pub muted_pairs: BTreeSet<(BodyId, BodyId)>,
}

impl RuleState {
    pub fn new(map: &Map, fps: u32) -> Self {
        let rules = (0..).zip(&map.rules);
        let timers = rules.clone().filter_map(|(index, rule)| match rule.activation {
            RuleActivation::At(time) | RuleActivation::Every(time) => {
                Some(Reverse((Frame(time.to_frames(fps)), index, 1)))
            }
            _ => None,
        });
        Self {
            spent: FixedBitSet::with_capacity(map.rules.len()),
            timers: timers.collect(),
            when_values: rules
                .filter(|(_, rule)| matches!(rule.activation, RuleActivation::When))
                .map(|(index, _)| (index, false))
                .collect(),
            muted_pairs: BTreeSet::new(),
        }
    }
}
