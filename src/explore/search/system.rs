//! The transitions of a model, learned as states are reached. Each move is evaluated once for each combination of
//! values of the few variables that it depends on.

use super::encoding::{BitLayout, flip_bits};
use crate::explore::limits::UnknownReason;
use crate::explore::model::{
    FrameSummary, Model, ModelLocation, Motion, MoveDependencies, MoveOutcome, PlayerMove, PlayerState, Prelude, Timer,
    WaitStatus,
};
use crate::world::World;
use biodivine_lib_bdd::{Bdd, BddValuation, BddVariable};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// After this many new combinations, a set is projected onto the dependencies, which makes the rest cheaper to find.
const PROJECTION_THRESHOLD: usize = 16;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct SearchState {
    pub location_index: usize,
    pub valuation: BddValuation,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum TransitionKind {
    /// A simple move that is possible from every real state that its source stands for.
    Certain,
    /// Any other simple move.
    Possible,
    /// Several things in one frame.
    Compound,
    /// A sequence of moves that has been played in a run.
    Played,
}

/// From each valuation in `guard`, to that valuation with `flips` negated.
pub struct Transition {
    pub source: usize,
    pub target: usize,
    pub guard: Bdd,
    pub flips: Vec<BddVariable>,
    pub kind: TransitionKind,
    pub player_move: PlayerMove,
    pub summary: FrameSummary,
}

/// The moves of one location that have the same dependencies.
struct MoveGroup {
    dependencies: MoveDependencies,
    moves: Vec<PlayerMove>,
    /// The valuations for which the moves have been evaluated.
    evaluated: Bdd,
}

#[derive(Default)]
struct LocationNode {
    /// The simple moves and the compound ones, once they have been listed.
    groups: [Option<Vec<MoveGroup>>; 2],
    outgoing: Vec<usize>,
    incoming: Vec<usize>,
}

pub struct TransitionSystem<'m> {
    pub model: Model<'m>,
    pub layout: BitLayout,
    pub transitions: Vec<Transition>,
    nodes: Vec<LocationNode>,
    /// The indices of the transitions, by source, target and flips.
    indices_by_effect: FxHashMap<(usize, usize, Vec<BddVariable>), Vec<usize>>,
    /// The world in which moves are evaluated.
    world: World<'m>,
}

impl Transition {
    /// Whether a script can hardly follow it: it is compound, or it restarts the script.
    pub fn is_last_resort(&self) -> bool {
        self.kind == TransitionKind::Compound || self.summary.is_respawn
    }

    /// Whether it needs no input and no motion but that of gravity.
    pub fn is_idle(&self) -> bool {
        self.summary.inputs.is_empty()
            && self.player_move.motions.iter().all(|motion| matches!(motion, Motion::Ascend | Motion::Descend))
    }

    /// The valuations from which it leads into `set`.
    pub fn compute_preimage(&self, set: &Bdd) -> Bdd {
        self.apply_guard(&flip_bits(set.clone(), &self.flips))
    }

    pub fn apply_guard(&self, set: &Bdd) -> Bdd {
        if self.guard.is_true() { set.clone() } else { set.and(&self.guard) }
    }

    pub fn get_successor(&self, state: &SearchState) -> SearchState {
        SearchState { location_index: self.target, valuation: self.flip_valuation(&state.valuation) }
    }

    pub fn flip_valuation(&self, valuation: &BddValuation) -> BddValuation {
        let mut flipped = valuation.clone();
        self.flips.iter().for_each(|&bit| flipped.flip_value(bit));
        flipped
    }
}

impl<'m> TransitionSystem<'m> {
    pub fn new(model: Model<'m>, mut world: World<'m>) -> Result<Self, UnknownReason> {
        model.disable_irrelevant_rules(&mut world);
        let layout = BitLayout::new(&model)?;
        Ok(Self {
            model,
            layout,
            transitions: Vec::new(),
            nodes: Vec::new(),
            indices_by_effect: FxHashMap::default(),
            world,
        })
    }

    pub fn read_state(&mut self, world: &World) -> Result<SearchState, UnknownReason> {
        let (location_index, codes) = self.model.read_state(world)?;
        Ok(SearchState { location_index, valuation: self.layout.encode_valuation(&codes)? })
    }

    pub fn list_variable_indices(&self) -> Vec<usize> {
        (0..self.model.variables.len()).collect()
    }

    /// The valuations that have a timer which satisfies `is_selected`.
    pub fn select_timer_valuations(&self, is_selected: impl Fn(&Timer) -> bool) -> Bdd {
        let mut set = self.layout.bits.mk_false();
        for &index in &self.model.timer_indices {
            let variable = &self.model.variables[index];
            for code in (0..variable.count_codes()).filter(|&code| variable.get_timers(code).iter().any(&is_selected)) {
                set = set.or(&self.layout.create_guard(&[index], &[code]));
            }
        }
        set
    }

    /// The timers of all values that have a code.
    pub fn iter_known_timers(&self) -> impl Iterator<Item = &Timer> {
        let variables = self.model.timer_indices.iter().map(|&index| &self.model.variables[index]);
        variables.flat_map(|variable| (0..variable.count_codes()).flat_map(|code| variable.get_timers(code)))
    }

    pub fn list_timers(&self, state: &SearchState) -> Vec<Timer> {
        let indices = &self.model.timer_indices;
        let codes = indices.iter().zip(self.layout.decode_codes(&state.valuation, indices));
        codes.flat_map(|(&index, code)| self.model.variables[index].get_timers(code)).copied().collect()
    }

    /// Whether nothing changes in `state` unless the player acts.
    pub fn is_settled(&self, state: &SearchState) -> bool {
        self.model.is_stable(state.location_index)
            && self.list_timers(state).iter().all(|timer| timer.status == WaitStatus::Blocked)
    }

    /// The indices of the transitions from a location.
    pub fn get_outgoing(&self, location_index: usize) -> &[usize] {
        self.nodes.get(location_index).map_or(&[], |node| &node.outgoing)
    }

    pub fn get_incoming(&self, location_index: usize) -> &[usize] {
        self.nodes.get(location_index).map_or(&[], |node| &node.incoming)
    }

    /// Merges it with one that differs only in its guard. A compound move that adds no new effect is dropped.
    pub fn add_transition(&mut self, new: Transition) {
        self.nodes.resize_with(self.model.locations.values.len(), LocationNode::default);
        let similar = self.indices_by_effect.entry((new.source, new.target, new.flips.clone())).or_default();
        let is_covered_by = |&index: &usize| {
            let old = &self.transitions[index];
            let has_same_timing =
                || old.player_move.motions == new.player_move.motions && old.summary.has_same_timing(&new.summary);
            old.kind != TransitionKind::Played
                && (old.is_idle() || !new.is_idle())
                && old.summary.arrival.is_some() == new.summary.arrival.is_some()
                && (self.model.timer_indices.is_empty() || has_same_timing())
                && new.guard.and_not(&old.guard).is_false()
        };
        if new.kind == TransitionKind::Compound && similar.iter().any(is_covered_by) {
            return;
        }
        let is_equivalent = |&&index: &&usize| {
            let old = &self.transitions[index];
            (old.kind, &old.player_move, &old.summary) == (new.kind, &new.player_move, &new.summary)
        };
        match similar.iter().find(is_equivalent) {
            Some(&index) => self.transitions[index].guard = self.transitions[index].guard.or(&new.guard),
            None => {
                self.model.meter.record_allocation(4 * size_of::<Transition>());
                similar.push(self.transitions.len());
                self.nodes[new.source].outgoing.push(self.transitions.len());
                self.nodes[new.target].incoming.push(self.transitions.len());
                self.transitions.push(new);
            }
        }
    }

    fn create_groups(&mut self, source: usize, state: &PlayerState, is_compound: bool) -> Vec<MoveGroup> {
        let moves =
            if is_compound { self.model.list_compound_moves(state) } else { Some(self.model.list_simple_moves(state)) };
        let Some(moves) = moves else {
            let point = self.model.partition.regions[state.region_index].point;
            let reason = format!(
                "too many borders are within one frame's move of each other around ({:.0} {:.0} {:.0})",
                point.x,
                state.y.get_y(),
                point.y
            );
            let target = self.model.locations.intern_value(&ModelLocation::Unmodeled(reason));
            self.add_summary(source, target, self.layout.bits.mk_true(), Vec::new(), TransitionKind::Compound);
            return Vec::new();
        };
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for player_move in moves {
            self.model.meter.record_allocation(2 * size_of::<PlayerMove>());
            groups.entry(self.model.list_move_dependencies(state, &player_move)).or_default().push(player_move);
        }
        groups
            .into_iter()
            .map(|(dependencies, moves)| MoveGroup { dependencies, moves, evaluated: self.layout.bits.mk_false() })
            .collect()
    }

    /// Adds a transition that stands for no single move.
    pub fn add_summary(
        &mut self,
        source: usize,
        target: usize,
        guard: Bdd,
        flips: Vec<BddVariable>,
        kind: TransitionKind,
    ) {
        let player_move = PlayerMove { prelude: Prelude::None, motions: Vec::new() };
        self.add_transition(Transition {
            source,
            target,
            guard,
            flips,
            kind,
            player_move,
            summary: FrameSummary::default(),
        });
    }

    /// Completes the simple transitions, or the compound ones, of the location `source` for the valuations in `set`.
    pub fn learn_transitions(&mut self, source: usize, set: &Bdd, is_compound: bool) -> Result<(), UnknownReason> {
        let Some(state) = self.model.find_player_state(source).cloned() else { return Ok(()) };
        self.nodes.resize_with(self.model.locations.values.len(), LocationNode::default);
        let groups = self.nodes[source].groups[usize::from(is_compound)].take();
        let mut groups = groups.unwrap_or_else(|| self.create_groups(source, &state, is_compound));
        for group in groups.iter_mut().filter(|group| !group.evaluated.is_true()) {
            let (indices, tested) =
                (&group.dependencies.indices, &group.dependencies.indices[..group.dependencies.tested_count]);
            let (mut remaining, mut count) = (set.and_not(&group.evaluated), 0);
            while let Some(valuation) = remaining.first_valuation() {
                self.model.meter.validate_usage()?;
                let mut codes = self.layout.decode_codes(&valuation, tested);
                codes.resize(indices.len(), 0);
                let combination = self.layout.create_guard(tested, &codes);
                // Each move comes after its prefixes, and is impossible if one of them is.
                let mut impossible = FxHashSet::<&[Motion]>::default();
                for player_move in &group.moves {
                    let motions = &player_move.motions[..];
                    if (1..motions.len()).any(|length| impossible.contains(&motions[..length])) {
                        continue;
                    }
                    let outcomes =
                        self.model.evaluate_move(&mut self.world, (&state, player_move), (indices, &codes))?;
                    impossible.extend(outcomes.is_empty().then_some(motions));
                    for outcome in outcomes {
                        let MoveOutcome { location_index: target, codes: new_codes, is_certain, summary } = outcome;
                        let flips = self.layout.list_flips(indices, &codes, &new_codes)?;
                        let kind = match (is_compound, is_certain) {
                            (true, _) => TransitionKind::Compound,
                            (false, true) => TransitionKind::Certain,
                            (false, false) => TransitionKind::Possible,
                        };
                        if target != source || !flips.is_empty() || summary.affects_timing() {
                            let (guard, player_move) = (combination.clone(), player_move.clone());
                            self.add_transition(Transition {
                                source,
                                target,
                                guard,
                                flips,
                                kind,
                                player_move,
                                summary,
                            });
                        }
                    }
                }
                (group.evaluated, remaining, count) =
                    (group.evaluated.or(&combination), remaining.and_not(&combination), count + 1);
                if count == PROJECTION_THRESHOLD {
                    remaining = self.layout.project_set(&remaining, tested);
                }
            }
        }
        self.nodes[source].groups[usize::from(is_compound)] = Some(groups);
        Ok(())
    }
}
