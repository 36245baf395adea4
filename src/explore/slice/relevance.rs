//! The rules and variables that can affect one claim.

use super::effects::{Effects, EventKey, Variable};
use super::graph::{RuleGraph, is_autonomous};
use crate::explore::goal::iter_goal_patterns;
use crate::explore::interner::ValueTable;
use crate::explore::limits::{ResourceMeter, UnknownReason};
use crate::map::{BodyId, Map};
use crate::parser::syntax::{Claim, RuleActivation};
use crate::parser::{EventKind, Span};
use crate::world::World;
use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Slice<'m> {
    pub(super) graph: RuleGraph<'m>,
    /// By instance.
    pub(super) is_relevant: Vec<bool>,
    /// The variables that can affect the claim, constant ones included.
    pub variables: ValueTable<Variable>,
    /// The relevant instances of `when` rules that read each variable.
    pub(super) watchers: FxHashMap<Variable, Vec<usize>>,
}

fn format_unsupported(map: &Map, span: Span, description: &str) -> UnknownReason {
    let location = map.sources.get_location(span).map(|location| format!(" at {location}")).unwrap_or_default();
    format!("proofs do not cover {description}: `{}`{location}", map.sources.get_text(span).trim())
}

impl<'m> Slice<'m> {
    /// The error describes a construct that can affect `claim` and that the model does not cover.
    pub fn compute(
        world: &World<'m>,
        player: BodyId,
        claim: &'m Claim,
        meter: &ResourceMeter,
    ) -> Result<Self, UnknownReason> {
        let graph = RuleGraph::build(world, player, iter_goal_patterns(claim), meter)?;
        let is_relevant = vec![false; graph.instances.len()];
        let mut slice = Self { graph, is_relevant, variables: ValueTable::default(), watchers: FxHashMap::default() };
        let map = world.map();
        for id in slice.graph.iter_collidable_bodies().filter(|id| map.bodies[id.index()].is_solid()) {
            slice.variables.intern_value(&Variable::Body(id));
        }
        while slice.add_relevant_instances() {
            meter.validate_usage()?;
        }
        slice.validate_support(world)?;
        for (index, instance) in slice.graph.instances.iter().enumerate().filter(|&(index, _)| slice.is_relevant[index])
        {
            if instance
                .rule_index
                .is_some_and(|rule_index| matches!(map.rules[rule_index].activation, RuleActivation::When))
            {
                instance
                    .effects
                    .reads
                    .iter()
                    .for_each(|&variable| slice.watchers.entry(variable).or_default().push(index));
            }
        }
        Ok(slice)
    }

    /// Returns whether it added any.
    fn add_relevant_instances(&mut self) -> bool {
        let mut has_added = false;
        for index in 0..self.is_relevant.len() {
            let effects = &self.graph.instances[index].effects;
            if !self.is_relevant[index]
                && (effects.is_global
                    || effects.writes.iter().any(|variable| self.variables.find_index(variable).is_some())
                    || effects.events.iter().any(|event| self.is_observed(event)))
            {
                (self.is_relevant[index], has_added) = (true, true);
                effects.reads.iter().for_each(|variable| _ = self.variables.intern_value(variable));
            }
        }
        has_added
    }

    fn validate_support(&self, world: &World) -> Result<(), UnknownReason> {
        let (map, player) = (self.graph.map, self.graph.player);
        let reject_body =
            |id: BodyId, description| Err(format_unsupported(map, map.bodies[id.index()].span, description));
        let attributes = map.get_attributes(player);
        if attributes.is_flying || map.settings.gravity <= 0.0 || attributes.implies_mover() {
            return reject_body(player, "a player that flies, has no gravity, or has a velocity or a mass");
        }
        if !map.replay.tracks.is_empty() {
            return Err("proofs do not cover recordings".into());
        }
        if let Some((span, description)) = self.iter_effects().find_map(|effects| effects.unsupported) {
            return Err(format_unsupported(map, span, description));
        }
        let written: FxHashSet<_> = self.iter_effects().flat_map(|effects| &effects.writes).collect();
        for (id, body) in (0..).map(BodyId).zip(&map.bodies) {
            let is_relevant = self.variables.find_index(&Variable::Body(id)).is_some();
            if map.get_attributes(id).bounce > 0.0 && (id == player || is_relevant && body.is_solid()) {
                return reject_body(id, "a body with `bounce=`");
            }
            if (is_relevant || body.is_solid()) && is_autonomous(world, id) {
                return reject_body(id, "a body other than the player that moves");
            }
            // An actor delays the enabling of a solid that it is in, and falls if its support is disabled.
            let is_adjacent_door = |variable: &&Variable| {
                let Variable::Body(other) = **variable else { return false };
                let door = &map.bodies[other.index()];
                other != id && other != player && door.is_solid() && door.get_aabb().intersects(body.get_aabb())
            };
            if id != player && body.is_mover() && body.is_solid() && written.iter().any(is_adjacent_door) {
                return reject_body(id, "an actor that stands in or on a solid that rules change");
            }
        }
        Ok(())
    }

    /// Those of the relevant instances.
    pub fn iter_effects(&self) -> impl Iterator<Item = &Effects> {
        self.graph.instances.iter().zip(&self.is_relevant).filter(|pair| *pair.1).map(|(instance, _)| &instance.effects)
    }

    pub fn collect_relevant_rules(&self) -> FxHashSet<usize> {
        self.graph
            .instances
            .iter()
            .zip(&self.is_relevant)
            .filter(|pair| *pair.1)
            .filter_map(|pair| pair.0.rule_index)
            .collect()
    }

    pub fn iter_collidable_bodies(&self) -> impl Iterator<Item = BodyId> {
        self.graph.iter_collidable_bodies()
    }

    pub fn iter_destinations(&self) -> impl Iterator<Item = DVec3> {
        self.iter_effects().flat_map(|effects| effects.destinations.iter().copied())
    }

    pub(super) fn iter_listeners(&self, event: &EventKey) -> impl Iterator<Item = usize> {
        self.graph.listeners.get(event).into_iter().flatten().copied().filter(|&index| self.is_relevant[index])
    }

    pub fn is_observed(&self, event: &EventKey) -> bool {
        self.iter_listeners(event).next().is_some()
    }

    /// Whether a relevant rule or a goal matches an event between the player and the body `id`.
    pub fn is_contact_observed(&self, id: BodyId) -> bool {
        [EventKind::Touch, EventKind::Release, EventKind::Collision]
            .iter()
            .any(|&kind| self.is_observed(&EventKey::from_contact(kind, self.graph.player, id)))
    }
}
