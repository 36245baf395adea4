//! Which rule can set off which, with `$1` and `$2` resolved.

use super::effects::{EffectCollector, Effects, EventKey, Variable, select_bodies};
use crate::explore::limits::{ResourceMeter, UnknownReason};
use crate::map::{BodyId, Map};
use crate::parser::EventKind;
use crate::parser::syntax::{BodySelector, EventPattern, RuleActivation, Step};
use crate::world::World;
use glam::Vec3Swizzles;
use rustc_hash::FxHashMap;

/// A rule with particular bindings, a goal with the bodies of one event, or a script.
pub struct RuleInstance {
    pub rule_index: Option<usize>,
    pub effects: Effects,
}

pub struct RuleGraph<'m> {
    pub map: &'m Map,
    pub player: BodyId,
    pub instances: Vec<RuleInstance>,
    /// The instances that each possible event can run.
    pub listeners: FxHashMap<EventKey, Vec<usize>>,
    /// The pattern of each `on` rule with the rule's index, and those of the goals.
    patterns: Vec<(Option<usize>, &'m EventPattern)>,
}

/// Whether a body other than the player can move without a step that names it.
pub fn is_autonomous(world: &World, id: BodyId) -> bool {
    let (map, body) = (world.map(), &world.map().bodies[id.index()]);
    let is_airborne = || body.is_solid() && world.find_clearance(id).resting_y != body.position.y;
    body.is_mover()
        && Some(id) != map.player
        && (body.attributes_id.implies_mover()
            || body.script.is_some_and(|block| map.get_block_steps(block).iter().any(Step::requires_body))
            || !world.is_in_bounds(body.position)
            || is_airborne())
}

impl<'m> RuleGraph<'m> {
    pub fn build(
        world: &World<'m>,
        player: BodyId,
        goals: impl Iterator<Item = &'m EventPattern>,
        meter: &ResourceMeter,
    ) -> Result<Self, UnknownReason> {
        let map = world.map();
        let mut graph =
            Self { map, player, instances: Vec::new(), listeners: FxHashMap::default(), patterns: Vec::new() };
        for (rule_index, rule) in map.rules.iter().enumerate() {
            let is_periodic = match &rule.activation {
                RuleActivation::On(pattern) => {
                    graph.patterns.push((Some(rule_index), pattern));
                    continue;
                }
                RuleActivation::When => false,
                RuleActivation::At(time) => time.to_frames(map.settings.fps) > 0,
                RuleActivation::Every(_) => true,
            };
            let mut collector = graph.collect_rule(Some(rule_index), [&[], &[]]);
            if is_periodic {
                collector.mark_unsupported(rule.span, "a rule that runs by the clock");
            }
            graph.instances.push(RuleInstance { rule_index: Some(rule_index), effects: collector.effects });
        }
        graph.patterns.extend(goals.map(|pattern| (None, pattern)));
        graph.add_scripts();
        graph.add_unsupported_sources(world);
        for other in graph.iter_collidable_bodies() {
            meter.validate_usage()?;
            for kind in [EventKind::Touch, EventKind::Release, EventKind::Collision] {
                graph.add_event(EventKey::from_contact(kind, player, other));
            }
        }
        for input in &map.inputs {
            graph.add_event(EventKey::from_input(input.name, player));
        }
        for kind in [EventKind::Jump, EventKind::Bounds] {
            graph.add_event(EventKey::from_actor(kind, player));
        }
        let mut index = 0;
        while let Some(instance) = graph.instances.get(index) {
            let events = instance.effects.events.clone();
            meter.record_allocation(size_of::<RuleInstance>() + 4 * size_of_val(&*events));
            meter.validate_usage()?;
            events.into_iter().for_each(|event| graph.add_event(event));
            index += 1;
        }
        Ok(graph)
    }

    /// The declared bodies that the player can meet.
    pub fn iter_collidable_bodies(&self) -> impl Iterator<Item = BodyId> + use<'m> {
        let (map, player) = (self.map, self.player);
        (0..map.bodies.len() as u32)
            .map(BodyId)
            .filter(move |&id| id != player && World::declared_filters_accept(map, player, id))
    }

    /// `rule_index` is `None` for a goal.
    fn collect_rule<'a>(&self, rule_index: Option<usize>, [first, second]: [&'a [BodyId]; 2]) -> EffectCollector<'a>
    where
        'm: 'a,
    {
        let (map, player) = (self.map, self.player);
        let effects = Effects { is_global: rule_index.is_none(), ..Effects::default() };
        let mut collector = EffectCollector { map, player, bindings: [&[], first, second], effects };
        collector.effects.reads.extend(first.iter().chain(second).copied().map(Variable::Body));
        let Some(rule_index) = rule_index else { return collector };
        // A broken link fails the run, whatever a claim depends on.
        collector.effects.is_global |= map.game.errors_by_rule.contains_key(&(rule_index as u32));
        let rule = &map.rules[rule_index];
        if let Some(condition) = &rule.condition {
            collector.collect_condition(condition);
            collector.effects.precondition = collector.find_precondition(condition);
        }
        let timers = collector.collect_block(rule.block).then_some(Variable::Timers(rule_index));
        let effects = &mut collector.effects;
        for variable in timers.into_iter().chain(rule.fires_once.then_some(Variable::Spent(rule_index))) {
            effects.reads.push(variable);
            effects.writes.push(variable);
        }
        // A teleport or a removal of the player changes its contacts.
        for destination in &effects.destinations {
            let radius = map.bodies[player.index()].size.radius;
            let is_near = |id: &BodyId| {
                let aabb = map.bodies[id.index()].get_aabb().expand_by_margin(radius + 1.0);
                destination.xz().clamp(aabb.min, aabb.max) == destination.xz()
            };
            for id in self.iter_collidable_bodies().filter(is_near) {
                let kinds = [EventKind::Touch, EventKind::Release];
                effects.events.extend(kinds.map(|kind| EventKey::from_contact(kind, player, id)));
            }
        }
        collector
    }

    fn add_scripts(&mut self) {
        for (id, body) in (0..).map(BodyId).zip(&self.map.bodies) {
            let Some(block) = body.script else { continue };
            let (map, player, ids) = (self.map, self.player, [id]);
            let mut collector =
                EffectCollector { map, player, bindings: [&ids, &[], &[]], effects: Effects::default() };
            collector.mark_unsupported(body.span, "the script of another body");
            collector.collect_block(block);
            self.instances.push(RuleInstance { rule_index: None, effects: collector.effects });
        }
    }

    /// Adds an instance for each pattern that can match an event that the model does not generate.
    fn add_unsupported_sources(&mut self, world: &World) {
        use EventKind::{Ceiling, Floor, Move, Stuck, Wall};
        let map = self.map;
        let all_ids: Vec<_> = (0..map.bodies.len() as u32).map(BodyId).collect();
        let movers = all_ids.iter().filter(|&&id| id != self.player && map.bodies[id.index()].is_mover());
        let movers: Vec<_> = movers.map(|&id| (id, is_autonomous(world, id))).collect();
        for (rule_index, pattern) in self.patterns.clone() {
            let select =
                |selector: Option<BodySelector>| selector.map_or(&all_ids[..], |selector| select_bodies(map, selector));
            let [first, second] = [pattern.first, pattern.second].map(select);
            let can_match = |&(id, is_moving): &(BodyId, bool)| {
                let can_meet = |&other: &BodyId| {
                    let is_near = map.bodies[id.index()].get_aabb().intersects(map.bodies[other.index()].get_aabb());
                    other != id
                        && World::declared_filters_accept(map, id, other)
                        && (is_moving || other != self.player && is_near)
                };
                match pattern.kind {
                    EventKind::Signal => false,
                    kind if kind.is_contact() => [(first, second), (second, first)]
                        .iter()
                        .any(|(own, others)| own.binary_search(&id).is_ok() && others.iter().any(can_meet)),
                    _ => is_moving && first.binary_search(&id).is_ok(),
                }
            };
            let description = match pattern.kind {
                _ if movers.iter().any(can_match) => "an event of a mover other than the player",
                Move | Wall | Floor | Ceiling | Stuck => "this kind of event",
                _ => continue,
            };
            let mut collector = self.collect_rule(rule_index, [first, second]);
            collector.effects.unsupported = Some((pattern.span, description));
            self.instances.push(RuleInstance { rule_index, effects: collector.effects });
        }
    }

    fn add_event(&mut self, event: EventKey) {
        if self.listeners.contains_key(&event) {
            return;
        }
        let is_selected = |selector: Option<BodySelector>, id: Option<BodyId>| {
            selector.is_none_or(|selector| {
                id.is_some_and(|id| select_bodies(self.map, selector).binary_search(&id).is_ok())
            })
        };
        let mut listeners = Vec::new();
        for &(rule_index, pattern) in &self.patterns {
            if pattern.kind != event.kind || pattern.signal.is_some_and(|signal| Some(signal.name) != event.name) {
                continue;
            }
            let [actor, other] = event.bodies;
            let mut orders = [[actor, other]].into_iter().chain(event.kind.is_contact().then_some([other, actor]));
            if let Some([first, second]) =
                orders.find(|&[a, b]| is_selected(pattern.first, a) && is_selected(pattern.second, b))
            {
                let mut effects = self.collect_rule(rule_index, [first.as_slice(), second.as_slice()]).effects;
                let counter_name = event.name.filter(|_| event.kind == EventKind::Counter);
                effects.reads.splice(..0, counter_name.map(|name| Variable::Counter(actor, name)));
                // A contact or a signal is dropped if one of its bodies has changed since it was emitted.
                if !event.kind.is_contact() && event.kind != EventKind::Signal {
                    effects.event_read_count = counter_name.iter().count() + first.iter().chain(&second).count();
                }
                listeners.push(self.instances.len());
                self.instances.push(RuleInstance { rule_index, effects });
            }
        }
        self.listeners.insert(event, listeners);
    }
}
