//! Finds, in the order in which they run, the tasks whose `wait until` is over.

use super::conditions::ConditionEvaluator;
use super::context::LogicContext;
use crate::parser::syntax::{Condition, Operation};
use crate::world::broad_phase::Space;
use crate::world::frame_log::FrameLog;
use crate::world::state::{Bindings, TaskId, Wait, WaitCondition, WorldState};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Whether the condition has `self`, `$1` or `$2`.
fn has_bindings(condition: &Condition) -> bool {
    let mut has_bindings = false;
    condition.visit_predicates(&mut |predicate| {
        let mut selectors = predicate.get_subject().into_iter().chain(predicate.get_object());
        has_bindings |= selectors.any(|selector| selector.get_key().is_none());
    });
    has_bindings
}

/// The condition that a task waits for, if it is in a `wait until`.
fn find_wait<'m>(state: &WorldState<'m>, id: TaskId) -> Option<(WaitCondition, &'m Condition, Bindings)> {
    let (task, bindings) = state.tasks.get(id).filter(|(task, _)| matches!(task.wait, Wait::Retry(_)))?;
    let step = state.bodies.map.steps.get(task.step_index as usize).filter(|_| task.step_index < task.end_index)?;
    let Operation::WaitUntil(condition) = &step.operation else { return None };
    let bound_bodies = [bindings.self_body, bindings.first, bindings.second];
    let bound_bodies = if has_bindings(condition) { bound_bodies } else { [None; 3] };
    Some((WaitCondition { step_index: task.step_index, bound_bodies }, condition, bindings))
}

/// Whether a `wait until` has come true since it was tested.
pub fn can_resume_any(state: &WorldState, space: &Space, log: &FrameLog) -> bool {
    let is_true =
        |(_, condition, bindings)| ConditionEvaluator::new(state, space, log, bindings).evaluate_condition(condition);
    let scheduled = state.tasks.get_scheduled(state.bodies.frame + 1).iter().filter_map(|&id| find_wait(state, id));
    let blocked = state
        .blocked_tasks
        .iter_groups()
        .filter_map(|(key, ids)| ids.iter().filter_map(|&id| find_wait(state, id)).find(|wait| wait.0 == key));
    blocked.chain(scheduled).any(is_true)
}

/// One frame's pass over the blocked tasks.
pub struct BlockedQueue {
    /// The next task of each group that has not been tested since a task last ran.
    untested: BinaryHeap<Reverse<(TaskId, WaitCondition)>>,
    /// The groups whose condition is false until a task runs.
    false_conditions: Vec<WaitCondition>,
}

impl BlockedQueue {
    /// Takes from `scheduled` the tasks that are in a `wait until`.
    pub fn new(state: &mut WorldState, scheduled: &mut Vec<TaskId>) -> Self {
        scheduled.retain(|&id| find_wait(state, id).map(|(key, ..)| state.blocked_tasks.insert(key, id)).is_none());
        let first_tasks =
            state.blocked_tasks.iter_groups().filter_map(|(key, ids)| Some(Reverse((*ids.first()?, key))));
        Self { untested: first_tasks.collect(), false_conditions: Vec::new() }
    }

    /// The next task whose condition is true, if it runs before `limit`.
    #[inline]
    pub fn pop_ready_task(&mut self, context: &mut LogicContext, limit: Option<TaskId>) -> Option<TaskId> {
        while let Some(Reverse((id, key))) =
            self.untested.peek().copied().filter(|next| limit.is_none_or(|limit| next.0.0 < limit))
        {
            self.untested.pop();
            let wait = find_wait(context.state, id).filter(|wait| wait.0 == key);
            if wait
                .is_some_and(|(_, condition, bindings)| !context.get_evaluator(bindings).evaluate_condition(condition))
            {
                self.false_conditions.push(key);
                continue;
            }
            context.state.blocked_tasks.remove(key, id);
            self.untested.extend(context.state.blocked_tasks.find_next_task(key, id).map(|next| Reverse((next, key))));
            if wait.is_some() {
                return Some(id);
            }
        }
        None
    }

    /// After the task `id` has run, which may have made a condition true for the tasks after it.
    #[inline]
    pub fn record_run(&mut self, state: &WorldState, id: TaskId) {
        while let Some(key) = self.false_conditions.pop() {
            self.untested.extend(state.blocked_tasks.find_next_task(key, id).map(|next| Reverse((next, key))));
        }
    }
}
