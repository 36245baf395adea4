//! Runs a script, and compares the run with the plan that it was written for.

use super::playback::ScriptRunner;
use crate::explore::goal::GoalStatus;
use crate::explore::limits::UnknownReason;
use crate::explore::model::GOAL_INDEX;
use crate::explore::search::{PlanStep, SearchState, StateSet, TransitionSystem};
use crate::map::BodyId;
use crate::parser::EventKind;
use crate::world::{Event, SuspendedRule, World};
use glam::{DVec2, Vec3Swizzles};
use std::ops::ControlFlow;

const MAX_HUNG_SECONDS: u32 = 5;

/// A script, and what a run of it gave.
pub struct Realization {
    pub steps: Vec<String>,
    pub frame_count: u64,
    /// Its location is the goal if that was met.
    pub end: SearchState,
    /// The bodies that the player came within a frame's move of. Recorded only from a restored state.
    pub nearby_bodies: Vec<BodyId>,
    /// A run of a rule that was in a `wait until` in the restored state has gone on.
    pub has_resumed_restored_run: bool,
    pub has_respawn: bool,
}

/// How a script treats the time of a `wait`, from the most readable way to the most exact.
#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    /// It never waits, and has only names and plain walks.
    Hurried,
    Planned,
    /// It touches each body at the point where that loses the least time.
    Shortest,
}

pub struct ScriptBuilder<'a, 'm> {
    pub system: &'a mut TransitionSystem<'m>,
    pub runner: ScriptRunner<'a>,
    pub start: &'a SearchState,
    /// Whether runs begin by restoring `start`, and not from the map's own start.
    pub is_restored: bool,
    pub plan: &'a [PlanStep],
    pub pace: Pace,
    pub targets: &'a StateSet,
}

/// How far a run followed the plan.
#[derive(Default)]
pub struct Divergence {
    /// The number of legs up to the last one after which the state was as planned.
    pub confirmed_count: usize,
    /// The player's position at the start of each leg that began.
    pub starts: Vec<DVec2>,
    /// Each observed trigger that was touched, with the index of the leg.
    pub touches: Vec<(usize, BodyId)>,
    /// For each step that began, the rules that were in a `wait` then, with their remaining frames.
    pub waits: Vec<Vec<(SuspendedRule, u64)>>,
}

impl ScriptBuilder<'_, '_> {
    /// The state before the step at `index`.
    pub fn get_state(&self, index: usize) -> &SearchState {
        index.checked_sub(1).map_or(self.start, |previous| &self.plan[previous].target)
    }

    /// The bodies that the player is in, over or against before the step at `index`.
    pub fn list_bodies(&self, index: usize) -> Vec<BodyId> {
        let model = &self.system.model;
        let state = model.find_player_state(self.get_state(index).location_index);
        state
            .iter()
            .flat_map(|state| model.iter_region_bodies(state.region_index).chain(state.pushed_solids.iter().copied()))
            .collect()
    }

    /// `checkpoints` has, for each leg, the number of steps and of plan steps up to its end.
    pub fn play_steps(
        &mut self,
        steps: &[String],
        checkpoints: &[(usize, usize)],
    ) -> Result<Result<Realization, Divergence>, UnknownReason> {
        let (mut divergence, mut end, mut nearby_bodies) = (Divergence::default(), None, Vec::new());
        let (runner, mut previous_position) = (self.runner, None);
        let (mut has_respawn, mut has_resumed_restored_run, mut hung_frame_count) = (false, false, 0);
        // A run takes more frames than its plan, and so has more `collision` events.
        let counts_frames = (0..self.plan.len())
            .flat_map(|index| self.list_bodies(index))
            .any(|id| self.system.model.has_collision_rule(id));
        let follows_plan = !counts_frames && self.pace != Pace::Hurried;
        let restored_timers = if self.is_restored { self.system.list_timers(self.start) } else { Vec::new() };
        let result = runner.play_script(steps, |world, finished_count| {
            if world.frame().0 == 0 && self.is_restored {
                self.restore_start(world);
            }
            let (model, position) = (&self.system.model, world.position(runner.player).xz());
            if self.is_restored {
                let segment = [previous_position.replace(position).unwrap_or(position), position];
                model.shapes.for_each_shape_near(segment, model.frame_distance, |_, shape| {
                    nearby_bodies.extend(shape.get_body())
                });
            }
            has_respawn |= world.frame().0 > 0 && world.has_body_event(&[EventKind::Respawn], runner.player);
            // A condition that is true between two frames, or for a resumed rule, lets a run go on.
            has_resumed_restored_run |= restored_timers.iter().any(|timer| {
                let run_count = world.list_suspended_rules().iter().filter(|run| run.0 == timer.rule).count();
                run_count < timer.run_count.into() || world.evaluate_wait_condition(timer.rule) == Some(true)
            });
            // A `goto` never ends for a player that is frozen or falls without end.
            let is_lost = world.is_frozen(runner.player) || world.position(runner.player).y < model.shapes.heights[0];
            let is_hung = is_lost && finished_count < steps.len() && !model.has_running_timers(world);
            hung_frame_count = if is_hung { hung_frame_count + 1 } else { 0 };
            if hung_frame_count > MAX_HUNG_SECONDS * world.fps() {
                return ControlFlow::Break(());
            }
            if divergence.waits.len() <= finished_count {
                divergence.waits.resize(finished_count + 1, world.list_suspended_rules());
            }
            if divergence.starts.is_empty() {
                divergence.starts.push(position);
            }
            for event in world.events() {
                if let Event::Touch(contact) = event
                    && contact.actor == runner.player
                    && model.shapes.observed_bodies.contains(&contact.other)
                {
                    divergence.touches.push((divergence.starts.len() - 1, contact.other));
                }
            }
            while let Some(&(_, plan_index)) = checkpoints
                .get(divergence.starts.len() - 1)
                .filter(|&&(count, _)| count <= finished_count && count < steps.len())
            {
                let expected = self.get_state(plan_index).clone();
                if self.system.is_settled(&expected) {
                    let is_settled = !self.system.model.has_running_timers(world);
                    let actual = is_settled.then(|| self.system.read_state(world).ok()).flatten();
                    if follows_plan && actual.is_none_or(|actual| actual.valuation != expected.valuation) {
                        return ControlFlow::Break(());
                    }
                    divergence.confirmed_count = divergence.starts.len();
                }
                divergence.starts.push(position);
            }
            if finished_count == steps.len() && !self.system.model.has_running_timers(world) {
                end = self
                    .system
                    .read_state(world)
                    .ok()
                    .filter(|state| self.system.is_settled(state) && !world.is_rising(runner.player));
            }

            if end.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        let (end, step_count) = match result.status {
            GoalStatus::Met => {
                (Some(SearchState { location_index: GOAL_INDEX, ..self.start.clone() }), result.step_count)
            }
            GoalStatus::Excluded => (None, 0),
            GoalStatus::Pending => (end, steps.len()),
        };
        let is_target = |end: &SearchState| {
            if end.location_index == GOAL_INDEX {
                self.targets.0.contains_key(&GOAL_INDEX)
            } else {
                self.targets.contains_state(end)
            }
        };
        let Some(end) = end.filter(is_target) else { return Ok(Err(divergence)) };
        nearby_bodies.sort_unstable();
        nearby_bodies.dedup();
        Ok(Ok(Realization {
            steps: steps[..step_count].to_vec(),
            frame_count: result.frame_count,
            end,
            nearby_bodies,
            has_resumed_restored_run,
            has_respawn,
        }))
    }

    fn restore_start(&self, world: &mut World) {
        let (model, indices) = (&self.system.model, self.system.list_variable_indices());
        if let Some(state) = model.find_player_state(self.start.location_index) {
            model.restore_state(
                world,
                state,
                &indices,
                &self.system.layout.decode_codes(&self.start.valuation, &indices),
            );
            for timer in self.system.list_timers(self.start) {
                (0..timer.run_count).for_each(|_| world.restore_suspended_rule(timer.rule));
            }
            world.restore_support(model.player);
        }
    }
}
