//! Detects the frames in which a set of conditions cannot have changed, in a time that does not depend on the number
//! of bodies that they select.

use super::world::World;
use crate::map::BodyId;
use crate::parser::syntax::{Condition, Operand, SelectorKey};
use crate::parser::{EventKind, Name};
use crate::world::event::Event;
use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

/// What a set of conditions reads. Positions change by moves, and all else by something that emits an event.
#[derive(Default)]
pub struct ConditionWatch {
    /// Each selector, and whether the positions of its bodies are read.
    selectors: FxHashMap<SelectorKey, bool>,
    counters: FxHashSet<Name>,
    reads_contacts: bool,
    /// A `sees` predicate depends on every solid.
    reads_occluders: bool,
    /// The bodies of `selectors`, and their leaders.
    named_bodies: FixedBitSet,
    /// The bodies whose moves can change a condition.
    positioned_bodies: FixedBitSet,
    /// Whether a recording moves one of `positioned_bodies`. It can do so with neither a turn nor an event.
    has_replayed_body: bool,
    /// As of the previous frame. `None` before the first.
    mutation_count: Option<u64>,
}

impl ConditionWatch {
    pub fn add_condition(&mut self, condition: &Condition) {
        condition.visit_predicates(&mut |predicate| {
            let reads_position = matches!(predicate, Condition::In(..) | Condition::Near(..) | Condition::Sees(..));
            let selectors = predicate.get_subject().into_iter().chain(predicate.get_object());
            for key in selectors.filter_map(|selector| selector.get_key()) {
                *self.selectors.entry(key).or_default() |= reads_position;
            }
            self.reads_contacts |= matches!(predicate, Condition::Touching(..));
            self.reads_occluders |= matches!(predicate, Condition::Sees(..));
            if let Condition::Compare(counter, _, operand) = predicate {
                self.counters.insert(counter.identifier.name);
                if let Operand::Counter(other) = operand {
                    self.counters.insert(other.identifier.name);
                }
            }
        });
    }

    /// False only if every condition has the value that it had after the previous frame. Call it after every frame.
    pub fn detect_change(&mut self, world: &World) -> bool {
        let mutation_count = world.get_body_set().mutation_count;
        let previous_count = self.mutation_count.replace(mutation_count);
        let has_mutation = previous_count != Some(mutation_count);
        if previous_count.is_none() || world.events().iter().any(|event| self.may_change_selection(world, event)) {
            self.select_bodies(world);
            return true;
        }
        self.has_replayed_body
            || self.reads_occluders && has_mutation
            || world.simulation.may_have_moved(&self.positioned_bodies)
            || world.events().iter().any(|event| self.may_change_value(event))
    }

    fn is_named(&self, id: BodyId) -> bool {
        self.named_bodies.contains(id.index())
    }

    fn may_change_selection(&self, world: &World, event: &Event) -> bool {
        let &Event::Body { kind: EventKind::Spawn | EventKind::Respawn | EventKind::Change, actor, .. } = event else {
            return false;
        };
        let (bodies, selectors) = (world.get_body_set(), &world.simulation.state.selectors);
        self.is_named(actor)
            || self.reads_occluders && bodies.get(actor).has_outline()
            || selectors.list_current_keys(bodies, actor).iter().any(|key| self.selectors.contains_key(key))
    }

    fn may_change_value(&self, event: &Event) -> bool {
        match *event {
            Event::Touch(contact) | Event::Release(contact) => {
                self.reads_contacts && self.is_named(contact.actor) && self.is_named(contact.other)
            }
            Event::Body { kind, actor, .. } => kind != EventKind::Move && self.is_named(actor),
            Event::Counter { name, actor, .. } => {
                self.counters.contains(&name) && actor.is_none_or(|id| self.is_named(id))
            }
            _ => false,
        }
    }

    fn select_bodies(&mut self, world: &World) {
        let (bodies, selectors) = (world.get_body_set(), &world.simulation.state.selectors);
        self.named_bodies = FixedBitSet::with_capacity(bodies.count());
        self.positioned_bodies = FixedBitSet::with_capacity(bodies.count());
        for (&key, &reads_position) in &self.selectors {
            let members = selectors.list_all(bodies, key).into_iter();
            // A follower moves in its leader's turn.
            for id in members.flat_map(|id| bodies.hierarchy.iter_ancestors(id).chain([id])) {
                self.named_bodies.insert(id.index());
                if reads_position {
                    self.positioned_bodies.insert(id.index());
                }
            }
        }
        if self.reads_occluders {
            let occluders = bodies.iter_ids().filter(|&id| bodies.get(id).is_solid && bodies.get(id).has_outline());
            occluders.for_each(|id| self.positioned_bodies.insert(id.index()));
        }
        let mut replayed_bodies = world.simulation.state.replay_cursors.keys();
        self.has_replayed_body = replayed_bodies.any(|id| self.positioned_bodies.contains(id.index()));
    }
}
