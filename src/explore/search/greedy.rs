//! A short best-first search over single states. It often finds a goal long before an exhaustive search would.

use super::plan::{RouteTree, append_route};
use super::reachability::{PlanStep, StateSet};
use super::system::{SearchState, TransitionSystem};
use crate::explore::limits::UnknownReason;
use rustc_hash::FxHashSet;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const MAX_EXPANSION_COUNT: usize = 300;

/// Learns the simple transitions of all locations that `state` leads to with no change of a variable.
fn learn_neutral_transitions(system: &mut TransitionSystem, state: &SearchState) -> Result<(), UnknownReason> {
    let set = state.valuation.mk_bdd();
    let (mut stack, mut visited) = (vec![state.location_index], FxHashSet::from_iter([state.location_index]));
    while let Some(location_index) = stack.pop() {
        system.learn_transitions(location_index, &set, false)?;
        let transitions = system.get_outgoing(location_index).iter().map(|&index| &system.transitions[index]);
        let neutral =
            transitions.filter(|transition| transition.flips.is_empty() && transition.guard.eval_in(&state.valuation));
        stack.extend(neutral.map(|transition| transition.target).filter(|&target| visited.insert(target)));
    }
    Ok(())
}

/// A plan from `start` into `targets`. It goes on from the state in which the player can reach the most locations, and
/// first tries the moves from the locations that were found last. `None` proves nothing.
pub fn find_greedy_plan(
    system: &mut TransitionSystem,
    start: &SearchState,
    targets: &StateSet,
) -> Result<Option<Vec<PlanStep>>, UnknownReason> {
    // Each expanded state, with the indices of the transitions to it.
    let mut nodes = Vec::<(SearchState, Vec<usize>)>::new();
    let (mut queue, mut visited) = (BinaryHeap::new(), FxHashSet::from_iter([start.valuation.clone()]));
    let (mut state, mut path) = (start.clone(), Vec::new());
    while nodes.len() < MAX_EXPANSION_COUNT {
        learn_neutral_transitions(system, &state)?;
        let is_target = |index| targets.0.get(&index).is_some_and(|set| set.eval_in(&state.valuation));
        let tree = RouteTree::compute(system, &state, |transition| !transition.is_last_resort(), is_target);
        if let Some(&(end, _)) = tree.locations.last().filter(|location| is_target(location.0)) {
            let mut plan = Vec::new();
            append_route(system, &mut plan, start.clone(), &[path, tree.trace_route(system, end)].concat());
            return Ok(Some(plan));
        }
        for &(source, _) in &tree.locations {
            for &index in system.get_outgoing(source) {
                let transition = &system.transitions[index];
                if !transition.flips.is_empty()
                    && !transition.is_last_resort()
                    && transition.guard.eval_in(&state.valuation)
                {
                    let priority = (tree.locations.len(), nodes.len(), source, Reverse(transition.target));
                    queue.push((priority, [tree.trace_route(system, source), vec![index]].concat()));
                }
            }
        }
        nodes.push((state, path));
        (state, path) = loop {
            let Some(((_, node_index, ..), route)) = queue.pop() else { return Ok(None) };
            let (parent, parent_path) = &nodes[node_index];
            let successor = system.transitions[route[route.len() - 1]].get_successor(parent);
            if visited.insert(successor.valuation.clone()) {
                break (successor, [&parent_path[..], &route].concat());
            }
        };
    }
    Ok(None)
}
