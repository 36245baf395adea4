//! Resumes the scripts and rules whose wait is over, and tells whether any is still to come.

use super::actions::{end_script, update_pause};
use super::blocked_queue::{BlockedQueue, can_resume_any};
use super::conditions::ConditionEvaluator;
use super::context::LogicContext;
use super::interpreter::run_task;
use super::navigation::review_navigation;
use super::rules::can_fire;
use crate::map::BodyId;
use crate::parser::Error;
use crate::parser::syntax::{Operation, Step, StepIndex};
use crate::world::broad_phase::Space;
use crate::world::frame_log::FrameLog;
use crate::world::prefetch::prefetch_bytes;
use crate::world::state::{Bindings, Task, TaskId, Wait, WorldState};
use glam::DVec3;

/// What this many scripts will read is prefetched before any of them runs.
const PREFETCH_BATCH_SIZE: usize = 32;

pub fn run_due_tasks(context: &mut LogicContext) -> Result<(), Error> {
    let (frame, state) = (context.get_frame(), &mut *context.state);
    state.tasks.next_move_frame = frame;
    for (id, block) in std::mem::take(&mut state.tasks.queued_scripts) {
        match block {
            Some(block) => {
                end_script(state, id);
                state.tasks.insert(state.get_script_id(id), Task::new(block, frame), Bindings::for_script(id));
            }
            None => _ = state.tasks.remove(state.get_script_id(id)),
        }
    }
    let mut scheduled = state.tasks.take_scheduled(frame);
    let mut blocked = BlockedQueue::new(state, &mut scheduled);
    for ids in scheduled.chunks(PREFETCH_BATCH_SIZE) {
        prefetch_scripts(context.state, ids);
        for &id in ids {
            resume_blocked_tasks(context, &mut blocked, Some(id))?;
            resume_if_due(context, id)?;
            blocked.record_run(context.state, id);
        }
    }
    resume_blocked_tasks(context, &mut blocked, None)
}

/// Those that run before `limit`.
#[inline]
fn resume_blocked_tasks(
    context: &mut LogicContext,
    blocked: &mut BlockedQueue,
    limit: Option<TaskId>,
) -> Result<(), Error> {
    while let Some(id) = blocked.pop_ready_task(context, limit) {
        resume_if_due(context, id)?;
        blocked.record_run(context.state, id);
    }
    Ok(())
}

fn prefetch_scripts(WorldState { bodies, tasks, .. }: &WorldState, ids: &[TaskId]) {
    let ids = ids.iter().filter_map(|id| id.get_body());
    for id in ids.clone() {
        tasks.prefetch_script(id);
        bodies.prefetch_body(id);
    }
    for id in ids {
        // A short loop's next step may be on either side.
        let index = tasks.get_script(id).map_or(0, |task| task.step_index as usize).saturating_sub(1);
        prefetch_bytes(bodies.map.steps.as_ptr().wrapping_add(index), 4 * size_of::<Step>());
        bodies.prefetch_mover(id);
    }
}

#[inline]
fn resume_if_due(context: &mut LogicContext, id: TaskId) -> Result<(), Error> {
    let (frame, tasks) = (context.get_frame(), &mut context.state.tasks);
    let is_due = tasks.get(id).and_then(|(task, _)| task.get_due_frame()).is_some_and(|due| due <= frame);
    let Some((mut task, bindings)) = is_due.then(|| tasks.remove(id)).flatten() else { return Ok(()) };
    task.step_index += StepIndex::from(matches!(task.wait, Wait::Until(_)));
    tasks.running_body = bindings.self_body;
    let is_waiting = run_task(context, &mut task, bindings)?;
    let WorldState { bodies, tasks, .. } = &mut *context.state;
    if tasks.running_body.take() != bindings.self_body {
        return Ok(());
    }
    if let Some(body) = bindings.self_body.filter(|&body| bodies.get(body).is_mover()) {
        let step = match bodies.map.steps.get(task.step_index as usize).map(|step| &step.operation) {
            Some(&Operation::Move(velocity, _)) if is_waiting => bodies.convert_velocity(velocity),
            _ => DVec3::ZERO,
        };
        bodies.set_step(body, step);
        if let Wait::Until(end) = task.wait
            && step != DVec3::ZERO
        {
            bodies.predict_step_duration(body, end - frame);
        }
    }
    if is_waiting {
        tasks.insert(id, task, bindings);
    }
    Ok(())
}

/// After the frame's moves, in which the `frozen` movers left the bounds.
pub fn finish_moves(context: &mut LogicContext, frozen: &[BodyId]) {
    context.state.tasks.next_move_frame = context.get_frame() + 1;
    review_navigation(context);
    frozen.iter().for_each(|&id| update_pause(context.state, id));
}

/// Whether a script or a timed rule would do something in a world where nothing else changes.
pub fn has_pending_work(state: &WorldState, space: &Space, log: &FrameLog) -> bool {
    let WorldState { bodies, tasks, .. } = state;
    let evaluator = ConditionEvaluator::new(state, space, log, Bindings::default());
    tasks.timed_count > 0
        || tasks.queued_scripts.iter().any(|(_, block)| block.is_some())
        || state.steering.keys().any(|&id| bodies.can_move(id) && bodies.get_mover(id).replay.is_none())
        || can_resume_any(state, space, log)
        || state.rules.timers.iter().any(|timer| can_fire(state, evaluator, timer.0.1))
}
