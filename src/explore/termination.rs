//! Proves that a player who does nothing ends up at rest, at the goal or at a `stop`.

use super::limits::UnknownReason;
use super::model::EXCLUDED_INDEX;
use super::search::{StateSet, Transition, TransitionSystem, extend_backward};
use biodivine_lib_bdd::Bdd;
use std::collections::BTreeSet;

/// `winning` are the states of `reached` that are proved to have a way to the goal.
pub fn validate_termination(
    system: &TransitionSystem,
    reached: &StateSet,
    winning: &StateSet,
) -> Result<(), UnknownReason> {
    if has_wait_cycle(system) {
        return Err("rules can keep starting a `wait`, so a play may never come to rest".into());
    }
    if can_postpone_stop(system, reached, winning)? {
        return Err("the player may be able to postpone a `stop` forever, with no proved way to the goal".into());
    }
    let mut ends = reached.select_resting(system);
    extend_backward(system, reached, &mut ends, |transition| transition.player_move.is_passive())?;
    match reached.subtract_set(&ends).0.is_empty() {
        true => Ok(()),
        false => Err("the player can fall and be teleported without end".into()),
    }
}

/// Whether the end of a `wait` can lead to its own beginning, with no action of the player.
fn has_wait_cycle(system: &TransitionSystem) -> bool {
    let is_idle = |transition: &&Transition| transition.is_idle() && transition.player_move.motions.is_empty();
    let mut summaries: Vec<_> =
        system.transitions.iter().filter(is_idle).map(|transition| &transition.summary).collect();
    summaries.sort_by_key(|summary| summary.ended_waits.len());
    // Each beginning is attributed to one `wait` that ended in its frame, if possible to one that is known to cause it.
    let mut edges = BTreeSet::new();
    for summary in summaries {
        for &started in summary.started_waits.iter().filter(|&&rule| system.model.is_repeatable(rule)) {
            let mut causes = summary.ended_waits.iter().map(|ended| (ended.0, started));
            if !causes.clone().any(|edge| edges.contains(&edge)) {
                edges.extend(causes.next());
            }
        }
    }
    loop {
        let (count, sources) = (edges.len(), BTreeSet::from_iter(edges.iter().map(|edge| edge.0)));
        edges.retain(|edge| sources.contains(&edge.1));
        if edges.len() == count {
            return count > 0;
        }
    }
}

/// Whether a play might avoid `stop` forever, and never leave the states in which waiting can lead to one.
///
/// From any other state, waiting leads to the goal or to a settled state. The model's ways to the goal prove nothing
/// here, since they may need more time than a `wait` allows.
fn can_postpone_stop(system: &TransitionSystem, reached: &StateSet, winning: &StateSet) -> Result<bool, UnknownReason> {
    let stopped = reached.map_sets(|index, set| (index == EXCLUDED_INDEX).then(|| set.clone()));
    if stopped.0.is_empty() {
        return Ok(false);
    }
    let mut states = stopped.clone();
    let unproved = reached.subtract_set(winning).subtract_set(&reached.select_settled(system));
    extend_backward(system, &unproved, &mut states, Transition::is_idle)?;
    states = states.subtract_set(&stopped);

    // The greatest subset in which a path can satisfy each fairness condition infinitely often.
    let timed_rules =
        BTreeSet::from_iter(system.iter_known_timers().filter(|timer| timer.is_timed()).map(|timer| timer.rule));
    let no_valuations = system.layout.bits.mk_false();
    while !states.0.is_empty() {
        // A play that never settles keeps ending a `wait` or being teleported, and each of its flights ends.
        let mut fair = select_fair_states(system, &states, &no_valuations, |transition| {
            !transition.summary.ended_waits.is_empty() || transition.summary.arrival.is_some()
        })?;
        fair = select_fair_states(system, &fair, &no_valuations, |transition| !continues_flight(system, transition))?;
        for &rule in &timed_rules {
            let not_waiting = system.select_timer_valuations(|timer| timer.rule == rule).not();
            fair = select_fair_states(system, &fair, &not_waiting, |transition| {
                transition.summary.ended_waits.iter().any(|ended| ended.0 == rule)
            })?;
        }
        if states.subtract_set(&fair).0.is_empty() {
            return Ok(true);
        }
        states = fair;
    }
    Ok(false)
}

/// The subset of `states` with a path within `states` to one of `fair_valuations`, or through a transition that
/// satisfies `is_fair`.
fn select_fair_states(
    system: &TransitionSystem,
    states: &StateSet,
    fair_valuations: &Bdd,
    is_fair: impl Fn(&Transition) -> bool,
) -> Result<StateSet, UnknownReason> {
    let mut fair = states.map_sets(|_, set| Some(set.and(fair_valuations)));
    for transition in system.transitions.iter().filter(|transition| is_fair(transition)) {
        if let (Some(sources), Some(targets)) = (states.0.get(&transition.source), states.0.get(&transition.target)) {
            system.model.meter.validate_usage()?;
            fair.insert_set(transition.source, &transition.compute_preimage(targets).and(sources));
        }
    }
    extend_backward(system, states, &mut fair, |_| true)?;
    Ok(fair)
}

/// Whether the player is in the same fall or jump before and after `transition`.
fn continues_flight(system: &TransitionSystem, transition: &Transition) -> bool {
    let [old, new] = [transition.source, transition.target]
        .map(|index| system.model.find_player_state(index)?.flight.map(|flight| (flight.origin, flight.takeoff_y)));
    !system.model.is_stable(transition.source) && transition.summary.arrival.is_none() && old == new
}
