//! Runs a block's steps up to the next one that takes time.

use super::actions::{self, CounterUpdate};
use super::context::{ActionError, LogicContext};
use super::navigation::start_navigation;
use super::report::AssertionFailure;
use crate::map::BodyId;
use crate::parser::syntax::{BodyCommand, BodySelector, Command, Operation, StepIndex};
use crate::parser::{Error, Span};
use crate::world::state::{Bindings, BodyIds, LoopFrame, Task, Wait};
use smallvec::SmallVec;

/// True if the task waits, and false if it has ended.
pub fn run_task(context: &mut LogicContext, task: &mut Task, bindings: Bindings) -> Result<bool, Error> {
    let (map, frame, fps) = (context.get_map(), context.get_frame(), context.state.bodies.fps);
    // The `goto` and `walk` steps that took no time, as the body was there already.
    let mut skipped = SmallVec::<StepIndex, 4>::new();
    while task.step_index < task.end_index {
        let step = &map.steps[task.step_index as usize];
        let mut next_index = task.step_index + 1;
        let wait = match &step.operation {
            Operation::Move(_, time) | Operation::Wait(time) => match (time.to_frames(fps), bindings.self_body) {
                (0, _) => None,
                (frame_count, Some(id)) if step.requires_body() && !context.state.bodies.can_move(id) => {
                    Some(Wait::Paused(frame_count))
                }
                (frame_count, _) => Some(Wait::Until(frame + frame_count)),
            },
            Operation::WaitUntil(condition) => {
                (!context.get_evaluator(bindings).evaluate_condition(condition)).then_some(Wait::Retry(frame + 1))
            }
            // A loop of steps that are all over at once takes a frame a round, so that it can go on for ever.
            Operation::Navigate(_)
                if skipped.contains(&task.step_index) || context.state.tasks.running_body.is_none() =>
            {
                Some(Wait::Until(frame + 1))
            }
            Operation::Navigate(_) if start_navigation(context, task.step_index, bindings) => Some(Wait::Navigation),
            Operation::Navigate(_) => {
                skipped.push(task.step_index);
                None
            }
            Operation::Execute(command) => {
                run_command(context, command, bindings, step.span)
                    .map_err(|error| context.build_error(step.span, error))?;
                None
            }
            op => {
                next_index = find_jump_target(context, op, task, bindings).unwrap_or(next_index);
                None
            }
        };
        if let Some(wait) = wait {
            task.wait = wait;
            return Ok(true);
        }
        context.consume_step(step.span)?;
        task.step_index = next_index;
    }
    Ok(false)
}

/// Where a step of a `repeat` or `if` goes, unless it goes straight on.
fn find_jump_target(
    context: &mut LogicContext,
    op: &Operation,
    task: &mut Task,
    bindings: Bindings,
) -> Option<StepIndex> {
    match *op {
        Operation::LoopStart { iteration_count: 0, exit_index: after } => Some(after),
        Operation::LoopStart { iteration_count: times, .. } => {
            task.innermost_loop =
                Some(Box::new(LoopFrame { remaining_count: times, outer: task.innermost_loop.take() }));
            None
        }
        Operation::LoopEnd(first_index) => {
            let mut innermost = task.innermost_loop.take()?;
            innermost.remaining_count -= 1;
            let repeats = innermost.remaining_count > 0;
            task.innermost_loop = if repeats { Some(innermost) } else { innermost.outer };
            repeats.then_some(first_index)
        }
        Operation::If { ref condition, else_index: otherwise } => {
            let is_true = context.get_evaluator(bindings).evaluate_condition(condition);
            context.report.execution_counts.if_steps.record_outcome(task.step_index, is_true);
            (!is_true).then_some(otherwise)
        }
        Operation::Branch(target) => Some(target),
        _ => None,
    }
}

fn run_command(
    context: &mut LogicContext,
    command: &Command,
    bindings: Bindings,
    span: Span,
) -> Result<(), ActionError> {
    match *command {
        Command::ForEachBody(ref command, selector) => return run_body_command(context, command, selector, bindings),
        Command::Jump(height) => bindings.self_body.into_iter().for_each(|id| actions::jump_body(context, id, height)),
        Command::Add(counter, amount) | Command::Set(counter, amount) => {
            let Some(amount) = context.get_resolver(bindings).iter_amounts(amount).next() else { return Ok(()) };
            let update =
                if let Command::Add(..) = command { CounterUpdate::Add(amount) } else { CounterUpdate::Set(amount) };
            for owner in list_optional_targets(context, counter.owner, bindings) {
                actions::update_counter(context, owner, counter.identifier.name, update)?;
            }
        }
        Command::Signal { identifier: word, recipient: to, argument: with } => {
            let attached = with.and_then(|selector| context.get_resolver(bindings).select_first_body(selector));
            for recipient in list_optional_targets(context, to, bindings) {
                actions::send_signal(context, word.name, recipient, attached);
            }
        }
        Command::Expect(ref condition) => {
            context.report.reached_assertions.insert(span);
            if let Err(values) = context.get_evaluator(bindings).check_condition(condition)
                && !context.report.assertion_failures.iter().any(|failure| failure.span == span)
            {
                context.report.assertion_failures.push(AssertionFailure { span, frame: context.get_frame(), values });
            }
        }
        Command::Stop => context.state.is_stopped = true,
    }
    Ok(())
}

/// Each selected body, or `None` once if there is no selector.
fn list_optional_targets(
    context: &mut LogicContext,
    selector: Option<BodySelector>,
    bindings: Bindings,
) -> SmallVec<Option<BodyId>, 4> {
    let targets: SmallVec<_, 4> = selector.map_or_else(
        || SmallVec::from([None]),
        |selector| context.get_resolver(bindings).select_bodies(selector).map(Some).collect(),
    );
    context.queue.record_step_targets(targets.len());
    targets
}

fn list_targets(context: &LogicContext, command: &BodyCommand, selector: BodySelector, bindings: Bindings) -> BodyIds {
    let (resolver, state) = (context.get_resolver(bindings), &*context.state);
    // A leader takes its followers along.
    let remove_followers = |ids: BodyIds| {
        ids.iter()
            .copied()
            .filter(|&id| !state.bodies.hierarchy.iter_ancestors(id).any(|leader| ids.binary_search(&leader).is_ok()))
            .collect()
    };
    match command {
        BodyCommand::Respawn { .. } => remove_followers(resolver.select_with_removed(selector)),
        BodyCommand::Toggle | BodyCommand::Teleport(_) => remove_followers(resolver.select_bodies(selector).collect()),
        BodyCommand::Enable => resolver.select_disabled(selector),
        BodyCommand::Disable => resolver.select_enabled(selector),
        BodyCommand::Spawn(_) => {
            let first_declared =
                selector.get_key().and_then(|key| state.selectors.iter_named(state.bodies.map, key).next());
            first_declared.or_else(|| resolver.select_first_body(selector)).into_iter().collect()
        }
        _ => resolver.select_bodies(selector).collect(),
    }
}

fn run_body_command(
    context: &mut LogicContext,
    command: &BodyCommand,
    selector: BodySelector,
    bindings: Bindings,
) -> Result<(), ActionError> {
    let targets = list_targets(context, command, selector, bindings);
    context.queue.record_step_targets(targets.len());
    let position = match *command {
        BodyCommand::Teleport(expression)
        | BodyCommand::Spawn(Some(expression))
        | BodyCommand::Respawn { position: Some(expression), .. } => {
            let Some((position, _)) = context.get_resolver(bindings).resolve_position(expression) else {
                return Ok(());
            };
            Some(position)
        }
        _ => None,
    };
    for id in targets {
        context.validate_limits()?;
        match *command {
            BodyCommand::Enable => actions::enable_body(context, id),
            BodyCommand::Disable => actions::disable_body(context, id),
            BodyCommand::Toggle => actions::toggle_body(context, id),
            BodyCommand::Remove => actions::remove_body(context, id),
            BodyCommand::Respawn { max_count: max, .. } => actions::respawn_body(context, id, position, max)?,
            BodyCommand::Spawn(_) => actions::spawn_body(context, id, position)?,
            BodyCommand::Teleport(_) if bindings.arrived == Some(id) => {}
            BodyCommand::Teleport(_) => {
                position.into_iter().for_each(|position| actions::teleport_body(context, id, position))
            }
            BodyCommand::Push(velocity) => actions::push_body(context, id, velocity),
            BodyCommand::Change(ref attributes) => {
                actions::change_attributes(context, id, attributes.iter().map(|attribute| &attribute.value))?
            }
            BodyCommand::Run(routine) => actions::run_routine(context, routine.name, id)?,
        }
    }
    Ok(())
}
