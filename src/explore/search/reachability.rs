//! Forward and backward fixed points over sets of states.

use super::encoding::flip_bits;
use super::system::{SearchState, Transition, TransitionKind, TransitionSystem};
use crate::explore::limits::UnknownReason;
use crate::explore::model::WaitStatus;
use biodivine_lib_bdd::{Bdd, BddNode};
use glam::DVec2;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// For each location index, a nonempty set of valuations.
#[derive(Clone, Default)]
pub struct StateSet(pub BTreeMap<usize, Bdd>);

impl StateSet {
    pub fn from_state(state: &SearchState) -> Self {
        Self([(state.location_index, state.valuation.mk_bdd())].into())
    }

    pub fn insert_all(&mut self, other: &Self) {
        other.0.iter().for_each(|(&index, set)| self.insert_set(index, set));
    }

    pub fn contains_state(&self, state: &SearchState) -> bool {
        self.0.get(&state.location_index).is_some_and(|set| set.eval_in(&state.valuation))
    }

    pub fn insert_set(&mut self, location_index: usize, set: &Bdd) {
        if !set.is_false() {
            self.0.entry(location_index).and_modify(|old| *old = old.or(set)).or_insert_with(|| set.clone());
        }
    }

    /// The valuations of `set` that it does not have at a location.
    pub fn list_missing(&self, location_index: usize, set: Bdd) -> Bdd {
        self.0.get(&location_index).map_or_else(|| set.clone(), |old| set.and_not(old))
    }

    /// Its states that are not in `other`.
    pub fn subtract_set(&self, other: &Self) -> Self {
        self.map_sets(|location_index, set| Some(other.list_missing(location_index, set.clone())))
    }

    /// Its states in which nothing changes unless the player acts, and the play goes on.
    pub fn select_settled(&self, system: &TransitionSystem) -> Self {
        let running = system.select_timer_valuations(|timer| timer.status != WaitStatus::Blocked);
        self.map_sets(|index, set| system.model.is_stable(index).then(|| set.and_not(&running)))
    }

    /// Its settled states, and those in which the model ends.
    pub fn select_resting(&self, system: &TransitionSystem) -> Self {
        let mut resting =
            self.map_sets(|index, set| system.model.find_player_state(index).is_none().then(|| set.clone()));
        resting.insert_all(&self.select_settled(system));
        resting
    }

    pub fn map_sets(&self, mut convert: impl FnMut(usize, &Bdd) -> Option<Bdd>) -> Self {
        Self(
            self.0
                .iter()
                .filter_map(|(&index, set)| Some((index, convert(index, set).filter(|set| !set.is_false())?)))
                .collect(),
        )
    }
}

/// The number of nodes from which a diagram counts as large.
const LARGE_NODE_COUNT: usize = 300;

/// When a location is expanded, the earliest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    BreadthFirst(usize),
    Revisit(Reverse<usize>),
    FirstVisit(usize),
}

/// The states that have not been expanded, by location.
///
/// Locations are taken breadth first at the start, which gives short plans. But the states within some number of moves
/// have a far larger diagram than all that are reachable in one part of a level. So once a diagram is large, the search
/// saturates: it completes the locations that it has visited, the latest first, before it visits another.
#[derive(Default)]
struct Frontier {
    sets: StateSet,
    /// Location indices.
    queue: BTreeSet<(Priority, usize)>,
    /// For each location index, the value of `push_count` when it was first added.
    ranks: FxHashMap<usize, usize>,
    push_count: usize,
    is_saturating: bool,
}

impl Frontier {
    fn push_all(&mut self, sets: &StateSet) {
        sets.0.iter().for_each(|(&index, set)| self.push_set(index, set));
    }

    fn push_set(&mut self, location_index: usize, set: &Bdd) {
        self.push_count += 1;
        let rank = *self.ranks.entry(location_index).or_insert(self.push_count);
        if !self.sets.0.contains_key(&location_index) {
            let priority = match self.is_saturating {
                false => Priority::BreadthFirst(self.push_count),
                true if rank == self.push_count => Priority::FirstVisit(rank),
                true => Priority::Revisit(Reverse(rank)),
            };
            self.queue.insert((priority, location_index));
        }
        self.sets.insert_set(location_index, set);
    }

    fn pop_set(&mut self) -> Option<(usize, Bdd)> {
        let (location_index, set) = self.sets.0.remove_entry(&self.queue.pop_first()?.1)?;
        self.is_saturating |= set.size() > LARGE_NODE_COUNT;
        Some((location_index, set))
    }
}

#[derive(Clone)]
pub struct PlanStep {
    pub transition_index: usize,
    pub target: SearchState,
    /// The point of its portal, or else of its region's border, at which it loses the least time.
    pub waypoint: Option<DVec2>,
}

/// Some states, and the transition by which they were first reached.
struct Discovery {
    location_index: usize,
    set: Bdd,
    transition_index: Option<usize>,
}

pub struct ForwardSearch {
    pub reached: StateSet,
    frontier: Frontier,
    /// Compound moves and respawns are tried once the others give nothing new, so that a plan has them only if it must.
    includes_compound_moves: bool,
    history: Vec<Discovery>,
}

impl ForwardSearch {
    pub fn new(start: &SearchState) -> Self {
        let (location_index, set) = (start.location_index, start.valuation.mk_bdd());
        let reached = StateSet::from_state(start);
        let history = vec![Discovery { location_index, set, transition_index: None }];
        let mut frontier = Frontier::default();
        frontier.push_all(&reached);
        Self { frontier, reached, includes_compound_moves: false, history }
    }

    /// Expands states until one in `targets` has been reached, or all have been. `report_progress` is called often.
    pub fn run(
        &mut self,
        system: &mut TransitionSystem,
        targets: &StateSet,
        report_progress: &mut dyn FnMut(&Self),
    ) -> Result<(), UnknownReason> {
        self.run_while(system, targets, report_progress, |_| true)
    }

    /// Whether its diagrams have become large.
    pub fn is_large(&self) -> bool {
        self.frontier.is_saturating
    }

    /// As [`run`](Self::run), but only while `should_continue` is true.
    pub fn run_while(
        &mut self,
        system: &mut TransitionSystem,
        targets: &StateSet,
        report_progress: &mut dyn FnMut(&Self),
        should_continue: impl Fn(&Self) -> bool,
    ) -> Result<(), UnknownReason> {
        let mut is_found = self.find_first_state(targets).is_some();
        while !is_found && should_continue(self) {
            let Some((source, set)) = self.frontier.pop_set() else {
                if std::mem::replace(&mut self.includes_compound_moves, true) {
                    break;
                }
                self.frontier.push_all(&self.reached);
                continue;
            };
            system.learn_transitions(source, &set, false)?;
            if self.includes_compound_moves {
                system.learn_transitions(source, &set, true)?;
            }
            let includes_all = self.includes_compound_moves;
            let is_included = |&&index: &&usize| {
                let transition = &system.transitions[index];
                transition.kind != TransitionKind::Played && (includes_all || !transition.is_last_resort())
            };
            for &index in system.get_outgoing(source).iter().filter(is_included) {
                system.model.meter.validate_usage()?;
                let transition = &system.transitions[index];
                let new = self
                    .reached
                    .list_missing(transition.target, flip_bits(transition.apply_guard(&set), &transition.flips));
                if !new.is_false() {
                    // Besides the history, the reached set and the frontier can each grow by as much.
                    system
                        .model
                        .meter
                        .record_allocation(2 * (new.size() * size_of::<BddNode>() + size_of::<Discovery>()));
                    is_found |= targets.0.get(&transition.target).is_some_and(|target| !target.and(&new).is_false());
                    self.reached.insert_set(transition.target, &new);
                    self.frontier.push_set(transition.target, &new);
                    self.history.push(Discovery {
                        location_index: transition.target,
                        set: new,
                        transition_index: Some(index),
                    });
                }
            }
            report_progress(self);
        }
        Ok(())
    }

    /// It saturates at `u64::MAX`.
    pub fn count_states(&self) -> u64 {
        self.reached.0.values().map(Bdd::cardinality).sum::<f64>() as u64
    }

    /// One of the states in `targets` that were reached first.
    pub fn find_first_state(&self, targets: &StateSet) -> Option<SearchState> {
        self.history.iter().find_map(|&Discovery { location_index, ref set, .. }| {
            Some(SearchState { location_index, valuation: targets.0.get(&location_index)?.and(set).first_valuation()? })
        })
    }

    /// The steps from the start to `end`, which must have been reached.
    pub fn trace_plan(&self, system: &TransitionSystem, end: SearchState) -> Vec<PlanStep> {
        let (mut plan, mut target) = (Vec::new(), end);
        // A state's predecessor was discovered before it.
        for discovery in self.history.iter().rev() {
            if let Some(transition_index) = discovery.transition_index
                && discovery.location_index == target.location_index
                && discovery.set.eval_in(&target.valuation)
            {
                let transition = &system.transitions[transition_index];
                let source = SearchState {
                    location_index: transition.source,
                    valuation: transition.flip_valuation(&target.valuation),
                };
                plan.push(PlanStep {
                    transition_index,
                    target: std::mem::replace(&mut target, source),
                    waypoint: None,
                });
            }
        }
        plan.reverse();
        plan
    }
}

/// Adds to `set` the states of `reached` from which transitions that satisfy `is_allowed` lead into it.
pub fn extend_backward(
    system: &TransitionSystem,
    reached: &StateSet,
    set: &mut StateSet,
    is_allowed: impl Fn(&Transition) -> bool,
) -> Result<(), UnknownReason> {
    let (mut frontier, mut remaining) = (Frontier::default(), reached.subtract_set(set));
    frontier.push_all(set);
    while let Some((target, added)) = frontier.pop_set() {
        for transition in system
            .get_incoming(target)
            .iter()
            .map(|&index| &system.transitions[index])
            .filter(|transition| is_allowed(transition))
        {
            system.model.meter.validate_usage()?;
            let Some(candidates) = remaining.0.get_mut(&transition.source).filter(|candidates| !candidates.is_false())
            else {
                continue;
            };
            let new = transition.compute_preimage(&added).and(candidates);
            if !new.is_false() {
                *candidates = candidates.and_not(&new);
                frontier.push_set(transition.source, &new);
            }
        }
    }
    *set = reached.subtract_set(&remaining);
    Ok(())
}
