//! A breadth-first search over real `walk`, `signal` and `wait` steps, for maps that the model does not cover. It can
//! find a witness, and proves nothing if it does not.

use super::playback::ScriptRunner;
use super::steps::{format_body, format_input, format_walk};
use crate::explore::goal::{GoalMonitor, GoalStatus, iter_goal_patterns};
use crate::explore::interner::ValueTable;
use crate::explore::limits::UnknownReason;
use crate::explore::slice::select_bodies;
use crate::map::{BodyId, Map};
use crate::parser::EventKind;
use crate::parser::syntax::{Condition, EventPattern, PositionExpression, RuleActivation};
use crate::world::{Action, World};
use rustc_hash::FxHashSet;
use std::collections::VecDeque;
use std::ops::ControlFlow;

const MAX_DESTINATION_COUNT: usize = 48;
const MAX_ATTEMPT_COUNT: usize = 3000;
const MAX_STEP_SECONDS: u64 = 120;
const WAIT_STEPS: [&str; 3] = ["wait 0.5s", "wait 2s", "wait 8s"];

/// The steps to try: walks to the bodies that goals and rules name, with and without avoiding the others.
fn list_candidate_steps(map: &Map, runner: ScriptRunner) -> Vec<String> {
    let list_bodies = |pattern: &EventPattern| -> Vec<_> {
        pattern
            .first
            .into_iter()
            .chain(pattern.second)
            .flat_map(|selector| select_bodies(map, selector))
            .copied()
            .collect()
    };
    let goals: Vec<_> = iter_goal_patterns(&map.claims[runner.claim_index]).map(list_bodies).collect();
    let mut bodies = goals[0].clone();
    for rule in &map.rules {
        if let RuleActivation::On(pattern) = &rule.activation {
            bodies.extend(list_bodies(pattern));
        }
        rule.condition.iter().for_each(|condition| {
            condition.visit_predicates(&mut |predicate| match *predicate {
                Condition::Touching(a, b)
                | Condition::Sees(a, b)
                | Condition::Near(a, PositionExpression::Named(b), _) => {
                    bodies.extend([a, b].into_iter().flat_map(|selector| select_bodies(map, selector)));
                }
                _ => {}
            })
        });
    }
    let is_pushable = |id: &BodyId| map.bodies[id.index()].is_solid() && map.bodies[id.index()].is_mover();
    bodies.extend((0..map.bodies.len() as u32).map(BodyId).filter(is_pushable));
    let mut destinations = ValueTable::default();
    bodies.iter().filter(|&&id| id != runner.player).for_each(|id| _ = destinations.intern_value(id));
    destinations.values.truncate(MAX_DESTINATION_COUNT);
    let mut steps = ValueTable::default();
    for &id in &destinations.values {
        for avoided in [&[][..], goals.get(1).map_or(&[], Vec::as_slice), &destinations.values] {
            let is_avoidable = |&other: &BodyId| other != id && other != runner.player && !is_pushable(&other);
            steps.intern_value(&format_walk(
                map,
                &format_body(map, id),
                &Vec::from_iter(avoided.iter().copied().filter(is_avoidable)),
            ));
        }
    }
    steps.values.extend(map.inputs.iter().map(|input| format_input(map, input.name)));
    steps.values.extend(WAIT_STEPS.map(String::from));
    steps.values
}

/// Runs the routine `name` to its end. `None` if the player gets stuck, or it takes too long.
fn run_routine(world: &mut World, monitor: &GoalMonitor, player: BodyId, name: &str) -> Option<GoalStatus> {
    world.apply(Action::Run(name, player)).ok()?;
    for _ in 0..MAX_STEP_SECONDS * u64::from(world.fps()) {
        world.step().ok()?;
        let status = monitor.get_status(world);
        if status == GoalStatus::Pending && world.has_body_event(&[EventKind::Stuck], player) {
            return None;
        }
        if status != GoalStatus::Pending || world.find_script_step(player).is_none() {
            return Some(status);
        }
    }
    None
}

/// The steps of a script that meets the goal, and the number of frames that it takes.
pub fn search_scripts(map: &Map, runner: ScriptRunner) -> Result<Option<(Vec<String>, u64)>, UnknownReason> {
    let steps = list_candidate_steps(map, runner);
    let routines = steps.iter().enumerate().map(|(index, step)| format!("routine \"witness step {index}\": {step}\n"));
    let Ok(map) = runner.source.load_instrumented(&format!("script player:\nend\n{}", String::from_iter(routines)))
    else {
        return Ok(None);
    };
    let monitor = GoalMonitor::new(&map, runner.claim_index);
    let Ok(start) = monitor.create_world() else { return Ok(None) };
    match monitor.get_status(&start) {
        GoalStatus::Met => return Ok(Some((Vec::new(), 0))),
        GoalStatus::Excluded => return Ok(None),
        GoalStatus::Pending => {}
    }
    let (mut queue, mut visited, mut attempt_count) =
        (VecDeque::from([(start, Vec::<usize>::new())]), FxHashSet::default(), 0);
    while let Some((parent, path)) = queue.pop_front().filter(|_| attempt_count < MAX_ATTEMPT_COUNT) {
        for index in 0..steps.len() {
            runner.meter.validate_usage()?;
            attempt_count += 1;
            let (mut world, path) = (parent.clone(), [&path[..], &[index]].concat());
            match run_routine(&mut world, &monitor, runner.player, &format!("witness step {index}")) {
                Some(GoalStatus::Met) => {
                    let script = path.iter().flat_map(|&index| {
                        [steps[index].clone()]
                            .into_iter()
                            .chain(steps[index].starts_with("signal").then(|| "wait 1f".into()))
                    });
                    let (script, last_frame) = (Vec::from_iter(script), world.frame() + u64::from(world.fps()));
                    let result = runner.play_script(&script, |world, _| {
                        if world.frame() > last_frame { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
                    })?;
                    if result.status == GoalStatus::Met {
                        return Ok(Some((script[..result.step_count].to_vec(), result.frame_count)));
                    }
                }
                Some(GoalStatus::Pending) => {
                    // The positions of other movers are left out, so a `wait` is told apart only by its step.
                    let states: Vec<_> = world.bodies().map(|id| world.state(id) as u8).collect();
                    let spent: Vec<_> = (0..map.rules.len()).map(|index| world.is_rule_spent(index)).collect();
                    let cell = (world.position(runner.player) / (2.0 * world.get_size(runner.player).radius))
                        .floor()
                        .to_array()
                        .map(f64::to_bits);
                    let wait_index = steps[index].starts_with("wait").then_some(index);
                    let has_waiting_rule = !world.list_suspended_rules().is_empty();
                    if visited.insert((
                        states,
                        spent,
                        Vec::from_iter(world.counters()),
                        cell,
                        wait_index,
                        has_waiting_rule,
                    )) {
                        runner.meter.record_allocation(256 * (map.bodies.len() + 16));
                        world.drop_caches();
                        queue.push_back((world, path));
                    }
                }
                _ => {}
            }
        }
    }
    Ok(None)
}
