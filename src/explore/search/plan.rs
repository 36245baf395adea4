//! Removes the detours from a path through the model.

use super::reachability::{PlanStep, StateSet};
use super::system::{SearchState, Transition, TransitionKind, TransitionSystem};
use crate::explore::limits::UnknownReason;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Dropping one move takes time in proportion to the length of a plan.
const MAX_ACTION_COUNT: usize = 400;

/// A route prefers several moves that are easy to play to one that is not.
pub fn get_cost(transition: &Transition) -> Option<u32> {
    match transition.kind {
        TransitionKind::Played => None,
        _ if transition.is_last_resort() => Some(1000),
        TransitionKind::Certain => Some(1),
        _ => Some(4),
    }
}

/// The cheapest routes from one state, by transitions that change no variable.
pub struct RouteTree {
    /// The index and the cost of each location, in ascending order of cost.
    pub locations: Vec<(usize, u32)>,
    /// The index of the last transition on the route to each.
    arrivals: FxHashMap<usize, Option<usize>>,
}

impl RouteTree {
    /// It has the transitions that satisfy `is_allowed`, and ends at a location that satisfies `is_destination`.
    pub fn compute(
        system: &TransitionSystem,
        start: &SearchState,
        is_allowed: impl Fn(&Transition) -> bool,
        is_destination: impl Fn(usize) -> bool,
    ) -> Self {
        let mut tree = Self { locations: Vec::new(), arrivals: FxHashMap::default() };
        let mut queue = BinaryHeap::from([Reverse((0, start.location_index, None))]);
        while let Some(Reverse((cost, location_index, arrival))) = queue.pop() {
            if tree.arrivals.contains_key(&location_index) {
                continue;
            }
            tree.arrivals.insert(location_index, arrival);
            tree.locations.push((location_index, cost));
            if is_destination(location_index) {
                break;
            }
            for &index in system.get_outgoing(location_index) {
                let transition = &system.transitions[index];
                if transition.flips.is_empty()
                    && is_allowed(transition)
                    && !tree.arrivals.contains_key(&transition.target)
                    && transition.guard.eval_in(&start.valuation)
                {
                    queue.extend(
                        get_cost(transition).map(|added| Reverse((cost + added, transition.target, Some(index)))),
                    );
                }
            }
        }
        tree
    }

    /// The indices of the transitions to one of its locations.
    pub fn trace_route(&self, system: &TransitionSystem, location_index: usize) -> Vec<usize> {
        let get_previous = |&index: &usize| self.arrivals[&system.transitions[index].source];
        let mut route: Vec<_> = std::iter::successors(self.arrivals[&location_index], get_previous).collect();
        route.reverse();
        route
    }
}

/// Appends to `plan`, which ends in `state`, a step for each of the transitions at `route`.
pub fn append_route(system: &TransitionSystem, plan: &mut Vec<PlanStep>, mut state: SearchState, route: &[usize]) {
    for &transition_index in route {
        state = system.transitions[transition_index].get_successor(&state);
        plan.push(PlanStep { transition_index, target: state.clone(), waypoint: None });
    }
}

/// Appends to `plan` a route to the move of each transition in `actions` and that move, and then a route to `targets`.
fn complete_plan(
    system: &TransitionSystem,
    start: &SearchState,
    plan: &mut Vec<PlanStep>,
    actions: &[usize],
    targets: &StateSet,
) -> Option<()> {
    for action in actions.iter().map(|&index| Some(&system.transitions[index])).chain([None]) {
        let state = plan.last().map_or(start, |step| &step.target).clone();
        let is_target =
            |location_index| targets.0.get(&location_index).is_some_and(|set| set.eval_in(&state.valuation));
        let is_destination = |index| action.map_or_else(|| is_target(index), |action| action.source == index);
        let tree = RouteTree::compute(system, &state, |_| true, is_destination);
        let end = tree.locations.last().map(|location| location.0).filter(|&index| is_destination(index))?;
        let mut route = tree.trace_route(system, end);
        if let Some(action) = action {
            route.push(*system.get_outgoing(action.source).iter().find(|&&index| {
                let transition = &system.transitions[index];
                (&transition.player_move, &transition.summary.inputs) == (&action.player_move, &action.summary.inputs)
                    && !transition.flips.is_empty()
                    && transition.guard.eval_in(&state.valuation)
            })?);
        }
        append_route(system, plan, state, &route);
    }
    Some(())
}

/// Drops moves that change a variable, singly and in pairs that undo each other, while `plan` still ends in `targets`.
pub fn shorten_plan(
    system: &TransitionSystem,
    start: &SearchState,
    mut plan: Vec<PlanStep>,
    targets: &StateSet,
) -> Result<Vec<PlanStep>, UnknownReason> {
    let list_actions = |plan: &[PlanStep]| -> Vec<_> {
        let steps = plan.iter().map(|step| step.transition_index).enumerate();
        steps.filter(|&(_, index)| !system.transitions[index].flips.is_empty()).collect()
    };
    let try_actions = |prefix: &[PlanStep], actions: Vec<usize>| {
        let mut candidate = prefix.to_vec();
        complete_plan(system, start, &mut candidate, &actions, targets).map(|()| candidate)
    };
    plan = try_actions(&[], list_actions(&plan).iter().map(|action| action.1).collect()).unwrap_or(plan);
    while let old_count @ ..=MAX_ACTION_COUNT = list_actions(&plan).len() {
        let mut first = old_count;
        while first > 0 {
            system.model.meter.validate_usage()?;
            let actions = list_actions(&plan);
            first = first.min(actions.len()).saturating_sub(1);
            let Some(&(_, dropped)) = actions.get(first) else { break };
            let prefix = &plan[..first.checked_sub(1).map_or(0, |previous| actions[previous].0 + 1)];
            let is_inverse =
                |&second: &usize| system.transitions[actions[second].1].flips == system.transitions[dropped].flips;
            let shorter = [first].into_iter().chain((first + 1..actions.len()).filter(is_inverse)).find_map(|second| {
                try_actions(
                    prefix,
                    (first + 1..actions.len()).filter(|&index| index != second).map(|index| actions[index].1).collect(),
                )
            });
            plan = shorter.unwrap_or(plan);
        }
        if list_actions(&plan).len() == old_count {
            break;
        }
    }
    plan.truncate(
        plan.iter().position(|step| targets.contains_state(&step.target)).map_or(plan.len(), |index| index + 1),
    );
    Ok(plan)
}
