//! The tasks that are in a `wait until`, grouped by condition, so that a false condition costs one test for them all.

use super::task_set::TaskId;
use crate::map::BodyId;
use crate::parser::syntax::StepIndex;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Excluded, Unbounded};

/// Equal for tasks whose conditions always have the same value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct WaitCondition {
    pub step_index: StepIndex,
    /// What `self`, `$1` and `$2` stand for, if the condition has any of them.
    pub bound_bodies: [Option<BodyId>; 3],
}

/// A group may list tasks that have since ended, and is never empty.
#[derive(Clone, Default)]
pub struct BlockedTasks(BTreeMap<WaitCondition, BTreeSet<TaskId>>);

impl BlockedTasks {
    pub fn insert(&mut self, condition: WaitCondition, id: TaskId) {
        self.0.entry(condition).or_default().insert(id);
    }

    pub fn remove(&mut self, condition: WaitCondition, id: TaskId) {
        if self.0.get_mut(&condition).is_some_and(|ids| ids.remove(&id) && ids.is_empty()) {
            self.0.remove(&condition);
        }
    }

    pub fn iter_groups(&self) -> impl Iterator<Item = (WaitCondition, &BTreeSet<TaskId>)> {
        self.0.iter().map(|(&condition, ids)| (condition, ids))
    }

    /// The group's first task that runs later than `id`.
    pub fn find_next_task(&self, condition: WaitCondition, id: TaskId) -> Option<TaskId> {
        self.0.get(&condition)?.range((Excluded(id), Unbounded)).next().copied()
    }
}
