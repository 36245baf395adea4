//! Turns a plan into a script. Each leg starts as a plain `walk`, and is made more exact until a run follows the plan.

use super::leg::{Leg, LegStyle};
use super::playback::ScriptRunner;
use super::steps::format_body;
use super::trial::{Pace, Realization, ScriptBuilder};
use crate::explore::limits::UnknownReason;
use crate::explore::model::{Motion, PlayerState, Prelude};
use crate::explore::search::{PlanStep, SearchState, StateSet, Transition, TransitionSystem};
use crate::map::BodyId;
use crate::world::SuspendedRule;
use glam::{DVec2, Vec3Swizzles};
use std::ops::Range;

/// A script whose run meets the goal or settles in `targets`, as `plan` does. `None` if none was found.
pub fn realize_plan(
    system: &mut TransitionSystem,
    runner: ScriptRunner,
    (start, is_restored): (&SearchState, bool),
    plan: &[PlanStep],
    targets: &StateSet,
) -> Result<Option<Realization>, UnknownReason> {
    let runner = ScriptRunner { continues_after_respawn: true, ..runner };
    let is_wait = |step: &PlanStep| {
        let transition = &system.transitions[step.transition_index];
        matches!(transition.player_move.prelude, Prelude::Expire(_)) && transition.summary.arrival.is_none()
    };
    let mut hurried_plan = plan.to_vec();
    hurried_plan.retain(|step| !is_wait(step));
    let has_waypoints = plan.iter().any(|step| step.waypoint.is_some());
    let attempts = [
        (hurried_plan.len() < plan.len()).then_some((&hurried_plan[..], Pace::Hurried)),
        Some((plan, Pace::Planned)),
        has_waypoints.then_some((plan, Pace::Shortest)),
    ];
    for (plan, pace) in attempts.into_iter().flatten() {
        let mut builder = ScriptBuilder { system, runner, start, is_restored, plan, pace, targets };
        if let Some(realization) = builder.build_script()? {
            return if is_restored { Ok(Some(realization)) } else { builder.finish_script(realization) };
        }
    }
    Ok(None)
}

impl ScriptBuilder<'_, '_> {
    /// The bodies that the player touches or stands in during the steps at `range`, and not those that it jumps over.
    fn list_planned_contacts(&self, range: &Range<usize>) -> Vec<BodyId> {
        let standing = (range.start..=range.end)
            .filter(|&index| self.system.model.is_stable(self.get_state(index).location_index));
        let touched = range.clone().filter_map(|index| self.get_transition(index).summary.touched_body);
        standing.flat_map(|index| self.list_bodies(index)).chain(touched).collect()
    }

    fn get_transition(&self, index: usize) -> &Transition {
        &self.system.transitions[self.plan[index].transition_index]
    }

    /// The waypoint of the step at `index`, unless the player has no time to go there.
    fn get_waypoint(&self, index: usize) -> Option<DVec2> {
        self.plan[index].waypoint.filter(|_| self.get_transition(index).player_move.prelude != Prelude::Retry)
    }

    fn split_plan(&self) -> Vec<Range<usize>> {
        let has_prelude = |index: usize| {
            let summary = &self.get_transition(index).summary;
            !summary.inputs.is_empty() || !summary.ended_waits.is_empty()
        };
        // The way to the point at which the player waits or sends an input is part of that leg.
        let has_rest_point =
            |index| self.get_waypoint(index).is_some() && self.get_transition(index).player_move.motions.is_empty();
        let (mut ranges, mut first) = (Vec::new(), 0);
        for last in 0..self.plan.len() {
            let transition = self.get_transition(last);
            let is_end = last + 1 == self.plan.len()
                || !transition.flips.is_empty()
                || transition.summary.affects_timing()
                || transition.player_move.motions.iter().any(|motion| matches!(motion, Motion::Push(_)))
                || has_prelude(last)
                || has_prelude(last + 1) && !has_rest_point(last + 1);
            if !is_end {
                continue;
            }
            // A `walk` to a body that the player holds would end at once, so leaving that is a leg of its own.
            if let Some(id) = transition.summary.touched_body.filter(|id| self.list_bodies(first).contains(id))
                && let Some(exit) = (first + 1..=last).find(|&index| !self.list_bodies(index).contains(&id))
            {
                ranges.push(first..exit);
                first = exit;
            }
            ranges.push(first..last + 1);
            first = last + 1;
        }
        ranges
    }

    fn create_leg(&self, range: &Range<usize>) -> Leg {
        let (model, last) = (&self.system.model, self.get_transition(range.end - 1));
        let find_player_state = |index| model.find_player_state(self.get_state(index).location_index);
        let get_height = |index| find_player_state(index).map_or(0.0, |state| state.y.get_y());
        let iter_motions = |index| {
            let is_airborne = find_player_state(index).is_some_and(|state| state.flight.is_some());
            self.get_transition(index).player_move.motions.iter().map(move |&motion| (motion, is_airborne))
        };
        let (first, ends_at_rest) = (find_player_state(range.start), last.player_move.motions.is_empty());
        let end = find_player_state(range.end)
            .filter(|_| last.summary.arrival.is_none())
            .or(find_player_state(range.end - 1));
        let waypoint = self.get_waypoint(range.end - 1).filter(|_| self.pace == Pace::Shortest || ends_at_rest);
        let durations =
            last.summary.ended_waits.iter().filter_map(|ended| model.find_wait_distance(ended.0.step_index));
        let is_lost = |state: &PlayerState| state.y.get_y() <= model.shapes.heights[0];
        let has_name = last.summary.touched_body.is_some() && waypoint.is_none();
        Leg {
            motions: range.clone().flat_map(iter_motions).collect(),
            heights: range.clone().flat_map(|index| iter_motions(index).map(move |_| get_height(index))).collect(),
            summary: last.summary.clone(),
            ends_at_rest,
            is_graze: matches!(last.player_move.motions[..], [Motion::Cross(entry), Motion::Cross(exit)]
                if model.partition.find_reverse_portal(entry) == exit),
            pushed_solids: first.map(|state| state.pushed_solids.clone()).unwrap_or_default(),
            start: first.map_or(DVec2::ZERO, |state| model.partition.regions[state.region_index].point),
            end: end.map_or((0, 0.0), |state| {
                (state.region_index, if is_lost(state) { first.unwrap_or(state) } else { state }.y.get_y())
            }),
            waypoint,
            is_untimed: self.system.is_settled(self.get_state(range.start)),
            wait_frame_count: (durations.fold(0.0, f64::max) / model.frame_distance).round().max(1.0) as u64,
            avoided: Vec::new(),
            style: if has_name { LegStyle::WalkToBody } else { LegStyle::WalkToPoint },
        }
    }

    fn build_script(&mut self) -> Result<Option<Realization>, UnknownReason> {
        let ranges = self.split_plan();
        let mut legs: Vec<_> = ranges.iter().map(|range| self.create_leg(range)).collect();
        if let Some(first) = legs.first_mut().filter(|_| !self.is_restored) {
            first.start = self.system.model.map.bodies[self.runner.player.index()].position.xz();
        }
        for index in 1..legs.len() {
            legs[index].start =
                legs[index - 1].summary.arrival.unwrap_or_else(|| legs[index - 1].estimate_end(&self.system.model));
        }
        let mut texts: Vec<_> = legs.iter().map(|leg| leg.format_steps(&self.system.model)).collect();
        // The legs before this one have been written with the position and the time that a run had at their start.
        let mut measured_count = 0;
        loop {
            let ends = texts.iter().scan(0, |count, text| {
                *count += text.0.len();
                Some(*count)
            });
            let checkpoints: Vec<_> = ends.zip(&ranges).map(|(step_count, range)| (step_count, range.end)).collect();
            let steps: Vec<_> = texts.iter().flat_map(|text| text.0.clone()).collect();
            let divergence = match self.play_steps(&steps, &checkpoints)? {
                Ok(realization) => return Ok(Some(realization)),
                Err(divergence) => divergence,
            };
            let suspects =
                divergence.confirmed_count.min(legs.len().saturating_sub(1))..divergence.starts.len().min(legs.len());
            let mut changed_index = None;
            for index in suspects.clone() {
                let leg = &mut legs[index];
                let planned = self.list_planned_contacts(&ranges[index]);
                let unplanned = divergence.touches.iter().find(|&&(leg_index, id)| {
                    leg_index == index && !planned.contains(&id) && !leg.avoided.contains(&id)
                });
                if index < measured_count && unplanned.is_none() {
                    continue;
                }
                leg.avoided.extend(unplanned.map(|touch| touch.1));
                leg.start = divergence.starts[index];
                let (steps, before_count) = &texts[index];
                if let Some(waits) = divergence.waits.get(checkpoints[index].0 - steps.len() + before_count) {
                    let find_wait = |ended: &(SuspendedRule, bool)| waits.iter().find(|wait| wait.0 == ended.0);
                    leg.wait_frame_count =
                        leg.summary.ended_waits.iter().filter_map(find_wait).map(|wait| wait.1).max().unwrap_or(0);
                }
                measured_count = index + 1;
                let text = leg.format_steps(&self.system.model);
                if std::mem::replace(&mut texts[index], text) != texts[index] {
                    changed_index = Some(index);
                    break;
                }
            }
            if changed_index.is_none() {
                let can_refine =
                    |&index: &usize| self.pace != Pace::Hurried && legs[index].style != LegStyle::Waypoints;
                let Some(index) = suspects.into_iter().find(can_refine) else {
                    return Ok(None);
                };
                legs[index].style =
                    if legs[index].style == LegStyle::WalkToBody { LegStyle::WalkToPoint } else { LegStyle::Waypoints };
                texts[index] = legs[index].format_steps(&self.system.model);
                measured_count = index;
            }
        }
    }

    /// Makes `realization` succeed in a plain run, in which a `respawn` restarts the script, and shortens it.
    fn finish_script(&mut self, realization: Realization) -> Result<Option<Realization>, UnknownReason> {
        self.runner.continues_after_respawn = false;
        if !realization.has_respawn {
            return self.remove_needless_steps(realization).map(Some);
        }
        // The same steps must serve before and after each `respawn`, so a part of them may succeed where all do not.
        const MAX_ATTEMPT_COUNT: usize = 200;
        let count = realization.steps.len();
        let gaps = (0..=count).flat_map(|length| {
            (0..=count - length).take(if length == 0 { 1 } else { count }).map(move |start| start..start + length)
        });
        for gap in gaps.take(MAX_ATTEMPT_COUNT) {
            let steps = [&realization.steps[..gap.start], &realization.steps[gap.end..]].concat();
            if let Ok(realization) = self.play_steps(&steps, &[])? {
                return self.remove_needless_steps(realization).map(Some);
            }
        }
        Ok(None)
    }

    /// Drops each step that names no body or a body on the way, if the script succeeds without it.
    fn remove_needless_steps(&mut self, mut realization: Realization) -> Result<Realization, UnknownReason> {
        /// Each attempt is a whole run.
        const MAX_ATTEMPT_COUNT: usize = 24;
        /// The limit on the steps of all attempts together, so that a long script gets fewer attempts.
        const MAX_TOTAL_STEP_COUNT: usize = 2400;
        let attempt_count = MAX_ATTEMPT_COUNT.min(MAX_TOTAL_STEP_COUNT / realization.steps.len().max(1));
        let transitions: Vec<_> =
            self.plan.iter().map(|step| &self.system.transitions[step.transition_index]).collect();
        let is_on_the_way = |&[entry, exit]: &[&Transition; 2]| {
            let get_region = |index| self.system.model.find_player_state(index).map(|state| state.region_index);
            entry
                .summary
                .touched_body
                .filter(|_| entry.summary.arrival.is_none() && get_region(entry.source) != get_region(exit.target))
        };
        let passed_names: Vec<_> = transitions
            .array_windows()
            .filter_map(is_on_the_way)
            .map(|id| format_body(self.system.model.map, id))
            .collect();
        let is_candidate = |step: &str| {
            step.starts_with("wait")
                || step.contains('(')
                || passed_names.iter().any(|name| step.strip_prefix("walk ") == Some(name))
        };
        let indices: Vec<_> =
            (0..realization.steps.len()).filter(|&index| is_candidate(&realization.steps[index])).collect();
        for index in indices.into_iter().rev().take(attempt_count) {
            if index < realization.steps.len() {
                let steps = [&realization.steps[..index], &realization.steps[index + 1..]].concat();
                realization = self.play_steps(&steps, &[])?.unwrap_or(realization);
            }
        }
        Ok(realization)
    }
}
