//! When each rule runs: on an event, on a frame, or when its condition turns true.

use super::actions::{change_attributes, enable_body};
use super::conditions::ConditionEvaluator;
use super::context::LogicContext;
use super::event_queue::Firing;
use super::interpreter::run_task;
use super::links::validate_level_ranges;
use super::matching::match_pattern;
use crate::map::{BodyId, Frame};
use crate::parser::Error;
use crate::parser::syntax::{Condition, RuleActivation};
use crate::world::state::{Bindings, Task, WorldState};
use smallvec::SmallVec;
use std::cmp::Reverse;

const MAX_CHAIN_LENGTH: u32 = 100;
const MAX_WAITING_RULES: usize = 1_000_000;

/// Whether a rule is not spent, and its condition is true.
pub fn can_fire(state: &WorldState, evaluator: ConditionEvaluator, rule_index: u32) -> bool {
    !state.rules.spent.contains(rule_index as usize)
        && state.bodies.map.rules[rule_index as usize]
            .condition
            .as_ref()
            .is_none_or(|condition| evaluator.evaluate_condition(condition))
}

fn can_fire_unbound(context: &LogicContext, rule_index: u32) -> bool {
    can_fire(context.state, context.get_evaluator(Bindings::default()), rule_index)
}

/// Fires an `on`, `at` or `every` rule whose event or time has come, if it [can fire](can_fire).
fn activate_rule(
    context: &mut LogicContext,
    rule_index: u32,
    bindings: Bindings,
    event_index: Option<usize>,
) -> Result<(), Error> {
    if can_fire(context.state, context.get_evaluator(bindings), rule_index) {
        let parent = event_index.and_then(|index| context.queue.find_source_firing(index));
        return fire_rule(context, rule_index, bindings, parent);
    }
    if !context.state.rules.spent.contains(rule_index as usize) {
        context.report.execution_counts.rules.record_outcome(rule_index, false);
    }
    Ok(())
}

fn record_firing(context: &mut LogicContext, rule_index: u32, bindings: Bindings) {
    let (map, counts) = (context.get_map(), &mut context.report.execution_counts);
    counts.rules.record_outcome(rule_index, true);
    if map.game.link_step_spans.contains(&map.rules[rule_index as usize].span)
        && let Some(link) = bindings.second.filter(|_| bindings.arrived != bindings.first)
    {
        *counts.links.entry(link).or_default() += 1;
    }
}

/// `parent` is the firing that set it off.
fn fire_rule(
    context: &mut LogicContext,
    rule_index: u32,
    bindings: Bindings,
    parent: Option<u32>,
) -> Result<(), Error> {
    let rule = &context.get_map().rules[rule_index as usize];
    context.state.rules.spent.set(rule_index as usize, rule.fires_once);
    if let Some(error) =
        context.get_map().game.errors_by_rule.get(&rule_index).filter(|_| bindings.arrived != bindings.first)
    {
        return Err(context.get_map().create_error(error.clone()));
    }
    context.consume_step(rule.span)?;
    record_firing(context, rule_index, bindings);
    begin_firing(context, rule_index, parent, bindings.arrived)?;
    let mut task = Task::new(rule.block, context.get_frame());
    if run_task(context, &mut task, bindings)? {
        if context.state.tasks.count_waiting_rules() >= MAX_WAITING_RULES {
            return Err(
                context.build_error(rule.span, "the rules that are waiting are past the limit of 1 million".into())
            );
        }
        context.state.tasks.insert_rule(task, bindings);
    }
    if let Some(firing) = context.queue.firings.last_mut() {
        firing.events.end = context.log.events.len();
    }
    Ok(())
}

fn begin_firing(
    context: &mut LogicContext,
    rule_index: u32,
    parent: Option<u32>,
    arrived: Option<BodyId>,
) -> Result<(), Error> {
    let (rules, event_count, firings) =
        (&context.get_map().rules, context.log.events.len(), &mut context.queue.firings);
    let depth = parent.map_or(1, |parent| firings[parent as usize].depth + 1);
    firings.push(Firing { rule_index, parent, depth, arrived, events: event_count..event_count });
    if depth <= MAX_CHAIN_LENGTH {
        return Ok(());
    }
    let chain = std::iter::successors(firings.last(), |firing| firing.parent.map(|parent| &firings[parent as usize]));
    let lines = chain.map(|firing| rules[firing.rule_index as usize].span).collect();
    let message = format!("a chain of rules, each set off by the one before, is past the limit of {MAX_CHAIN_LENGTH}");
    Err(context.build_loop_error(rules[rule_index as usize].span, &message, &lines))
}

pub fn fire_timed_rules(context: &mut LogicContext) -> Result<(), Error> {
    validate_level_ranges(context)?;
    while let Some(&Reverse((frame, rule_index, multiple))) =
        context.state.rules.timers.peek().filter(|next| next.0.0 <= context.get_frame())
    {
        context.state.rules.timers.pop();
        let rule = &context.get_map().rules[rule_index as usize];
        context.consume_step(rule.span)?;
        activate_rule(context, rule_index, Bindings::default(), None)?;
        if let RuleActivation::Every(time) = rule.activation
            && !context.state.rules.spent.contains(rule_index as usize)
        {
            let next_frame = frame.max(Frame(time.multiply_to_frames(multiple + 1, context.state.bodies.fps)));
            context.state.rules.timers.push(Reverse((next_frame, rule_index, multiple + 1)));
        }
    }
    Ok(())
}

/// Runs the rules for the frame's events, and the `when` rules, until they emit no more.
pub fn dispatch_events(context: &mut LogicContext) -> Result<(), Error> {
    let mut parent = None;
    loop {
        drain_queue(context)?;
        let (event_count, firing_count) = (context.log.events.len(), context.queue.firings.len());
        retry_pending_actions(context);
        drain_queue(context)?;
        fire_when_rules(context, parent)?;
        let new_firing_count = context.queue.firings.len();
        if (event_count, firing_count) == (context.log.events.len(), new_firing_count) {
            return Ok(());
        }
        // Whatever turns true on the next round was set off by this one.
        parent = (new_firing_count > firing_count).then(|| new_firing_count as u32 - 1).or(parent);
    }
}

/// Enables and changes the waiting solids that now have clearance.
fn retry_pending_actions(context: &mut LogicContext) {
    for id in context.state.lifecycle.pending_enables.clone() {
        enable_body(context, id);
    }
    for (id, settings) in std::mem::take(&mut context.state.lifecycle.pending_changes) {
        // They were valid when they began to wait. A leader that no longer is cancels the change.
        _ = change_attributes(context, id, settings.iter());
    }
}

fn fire_when_rules(context: &mut LogicContext, parent: Option<u32>) -> Result<(), Error> {
    let mut turned_true = Vec::new();
    for index in 0..context.state.rules.when_values.len() {
        let is_true = can_fire_unbound(context, context.state.rules.when_values[index].0);
        turned_true.extend(
            (!std::mem::replace(&mut context.state.rules.when_values[index].1, is_true) && is_true).then_some(index),
        );
    }
    for index in turned_true {
        // An earlier one may have turned it false again.
        let rule_index = context.state.rules.when_values[index].0;
        context.state.rules.when_values[index].1 = can_fire_unbound(context, rule_index);
        if context.state.rules.when_values[index].1 {
            fire_rule(
                context,
                rule_index,
                Bindings { arrived: find_tested_arrival(context, rule_index), ..Bindings::default() },
                parent,
            )?;
            drain_queue(context)?;
        }
    }
    Ok(())
}

/// A body that was teleported in this frame, and whose position or contacts a `when` rule tests.
fn find_tested_arrival(context: &LogicContext, rule_index: u32) -> Option<BodyId> {
    let mut selectors = Vec::new();
    context.get_map().rules[rule_index as usize].condition.as_ref()?.visit_predicates(&mut |test| match *test {
        Condition::Touching(a, b) | Condition::Sees(a, b) => selectors.extend([a, b]),
        Condition::In(selector, _) | Condition::Near(selector, ..) => selectors.push(selector),
        _ => {}
    });
    let resolver = context.get_resolver(Bindings::default());
    context
        .queue
        .iter_teleported()
        .filter(|&id| selectors.iter().any(|&selector| resolver.is_selected(selector, id)))
        .min()
}

fn drain_queue(context: &mut LogicContext) -> Result<(), Error> {
    dispatch_events_before(context, usize::MAX)
}

/// Runs the `on` rules for the queued events whose index is below `end_index`.
#[inline]
pub fn dispatch_events_before(context: &mut LogicContext, end_index: usize) -> Result<(), Error> {
    let rules = &context.get_map().rules;
    if rules.is_empty() {
        return Ok(());
    }
    while let Some(&event) =
        context.log.events.get(context.queue.next_index).filter(|_| context.queue.next_index < end_index)
    {
        let index = context.queue.next_index;
        context.queue.next_index += 1;
        let arrived = context.queue.find_arrived_body(&context.state.bodies, &event, index);
        if !context.queue.is_live(context.state, &context.log.events, index)
            || !context.rule_patterns.has_kind(event.kind())
        {
            continue;
        }
        // An event is matched before any rule runs for it, so one rule's `change` does not hide it from the next.
        let (WorldState { bodies, selectors, .. }, other) =
            (&*context.state, context.queue.get_other_body(index, &event));
        let keys = event.actor().into_iter().chain(other).flat_map(|id| selectors.list_current_keys(bodies, id));
        let matches = context.rule_patterns.list_candidates(&event, keys).into_iter().filter_map(|rule_index| {
            let RuleActivation::On(pattern) = &rules[rule_index as usize].activation else { return None };
            Some((rule_index, match_pattern(pattern, &event, other, |id, key| selectors.has_key(bodies, id, key))?))
        });
        for (rule_index, [first, second]) in matches.collect::<SmallVec<_, 4>>() {
            let bindings = Bindings { self_body: None, first, second, arrived };
            context.log.record_tests(1);
            context.validate_limits().map_err(|error| context.build_error(rules[rule_index as usize].span, error))?;
            activate_rule(context, rule_index, bindings, Some(index))?;
        }
    }
    Ok(())
}
