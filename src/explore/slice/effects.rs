//! An upper bound on what one block of steps reads, writes and emits. The values come from the interpreter.

use crate::map::{BodyId, Map, RoomId};
use crate::parser::syntax::{
    Block, BodyCommand, BodySelector, Command, Condition, CounterReference, Operand, Operation, PositionExpression,
    SelectorKind,
};
use crate::parser::{EventKind, Name, Span};
use crate::world::State;
use glam::{DVec2, DVec3, Vec3Swizzles};

/// One part of a world's state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variable {
    /// Whether the body is present, disabled or removed.
    Body(BodyId),
    /// Whether the `once` rule at this index has run.
    Spent(usize),
    Counter(Option<BodyId>, Name),
    /// How often the body has respawned.
    RespawnCount(BodyId),
    /// The runs of the rule at this index that are in a `wait`.
    Timers(usize),
    /// The player's position, as `near` and `in` test it.
    Position,
}

/// An event without its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EventKey {
    pub kind: EventKind,
    pub name: Option<Name>,
    pub bodies: [Option<BodyId>; 2],
}

impl EventKey {
    pub fn from_contact(kind: EventKind, actor: BodyId, other: BodyId) -> Self {
        Self { kind, name: None, bodies: [Some(actor), Some(other)] }
    }

    pub fn from_actor(kind: EventKind, actor: BodyId) -> Self {
        Self { kind, name: None, bodies: [Some(actor), None] }
    }

    pub fn from_input(name: Name, player: BodyId) -> Self {
        Self { name: Some(name), ..Self::from_actor(EventKind::Signal, player) }
    }
}

/// Ground on which the player's center satisfies a `near` or `in` test.
#[derive(Clone, Copy, PartialEq)]
pub enum Zone {
    Disc(DVec2, f64),
    Room(RoomId),
}

/// A shape that the player can be in or against.
#[derive(Clone, Copy, PartialEq)]
pub enum Proximity {
    Body(BodyId),
    Zone(Zone),
}

#[derive(Default)]
pub struct Effects {
    pub reads: Vec<Variable>,
    /// This many leading `reads` decide only whether the event that runs it is emitted.
    pub event_read_count: usize,
    /// What its `wait until` steps read.
    pub awaited_reads: Vec<Variable>,
    /// Its condition is false unless the player is at one of these.
    pub precondition: Option<Vec<Proximity>>,
    /// The `max=` of each `respawn`.
    pub respawn_limits: Vec<u32>,
    pub writes: Vec<Variable>,
    /// The states that it can give to bodies.
    pub assigned_states: Vec<(BodyId, State)>,
    /// The bodies that it toggles, once for each `toggle`, and those whose state it sets in any other way.
    pub toggled_bodies: Vec<BodyId>,
    pub overwritten_bodies: Vec<BodyId>,
    /// Whether a run can execute only some of its steps in one frame, or one of them repeatedly.
    pub has_branch: bool,
    pub events: Vec<EventKey>,
    /// The bodies whose contact with the player it tests.
    pub tested_contacts: Vec<BodyId>,
    pub zones: Vec<Zone>,
    /// Where it can put the player.
    pub destinations: Vec<DVec3>,
    /// Whether it can affect any claim, whatever that reads.
    pub is_global: bool,
    /// The first construct that the model does not cover, and a description of it.
    pub unsupported: Option<(Span, &'static str)>,
}

pub fn select_bodies(map: &Map, selector: BodySelector) -> &[BodyId] {
    selector.get_key().map_or(&[], |key| map.symbol_table.get_selected_bodies(key, &map.bodies))
}

pub struct EffectCollector<'a> {
    pub map: &'a Map,
    pub player: BodyId,
    /// The bodies that `self`, `$1` and `$2` can be.
    pub bindings: [&'a [BodyId]; 3],
    pub effects: Effects,
}

impl<'a> EffectCollector<'a> {
    pub fn mark_unsupported(&mut self, span: Span, description: &'static str) {
        self.effects.unsupported.get_or_insert((span, description));
    }

    fn resolve_selector(&self, selector: BodySelector) -> &'a [BodyId] {
        match selector.kind {
            SelectorKind::Key(_) => select_bodies(self.map, selector),
            SelectorKind::SelfBody => self.bindings[0],
            SelectorKind::FirstBinding => self.bindings[1],
            SelectorKind::SecondBinding => self.bindings[2],
        }
    }

    fn read_bodies(&mut self, selector: BodySelector) -> &'a [BodyId] {
        let ids = self.resolve_selector(selector);
        self.effects.reads.extend(ids.iter().copied().map(Variable::Body));
        ids
    }

    /// `[None]` if there is no selector.
    fn read_optional_bodies(&mut self, selector: Option<BodySelector>) -> Vec<Option<BodyId>> {
        selector.map_or_else(|| vec![None], |selector| self.read_bodies(selector).iter().copied().map(Some).collect())
    }

    fn read_counter(&mut self, counter: CounterReference) {
        let owners = self.read_optional_bodies(counter.owner);
        self.effects.reads.extend(owners.into_iter().map(|owner| Variable::Counter(owner, counter.identifier.name)));
    }

    fn read_operand(&mut self, operand: Operand) {
        if let Operand::Counter(counter) = operand {
            self.read_counter(counter);
        }
    }

    /// The positions that `expression` can have, and whether it can be the player's, which is not among them.
    fn read_positions(&mut self, expression: PositionExpression) -> (Vec<DVec3>, bool) {
        let selector = match expression {
            PositionExpression::Coordinates(position) => return (vec![position], false),
            PositionExpression::Named(selector) => selector,
        };
        let ids = self.read_bodies(selector);
        let point = selector.get_key().and_then(|key| self.map.named_positions.get(&key)).filter(|_| ids.is_empty());
        let positions = ids.iter().filter(|&&id| id != self.player).map(|id| self.map.bodies[id.index()].position);
        (positions.chain(point.copied()).collect(), ids.contains(&self.player))
    }

    pub fn collect_condition(&mut self, condition: &Condition) {
        condition.visit_predicates(&mut |predicate| match *predicate {
            Condition::Compare(counter, _, operand) => {
                self.read_counter(counter);
                self.read_operand(operand);
            }
            Condition::Touching(a, b) => {
                let span = a.span;
                let (a, b) = (self.read_bodies(a), self.read_bodies(b));
                for (own, others) in [(a, b), (b, a)] {
                    self.effects.tested_contacts.extend(others.iter().filter(|_| own.contains(&self.player)));
                    let is_other_mover = |id: &BodyId| *id != self.player && self.map.bodies[id.index()].is_mover();
                    if own.iter().any(is_other_mover) && others != [self.player] {
                        self.mark_unsupported(span, "the contacts of a mover other than the player");
                    }
                }
                // Any relocation of the player can change its contacts.
                self.effects.reads.push(Variable::Body(self.player));
            }
            Condition::Is(a, b) => _ = (self.read_bodies(a), self.read_bodies(b)),
            Condition::Sees(selector, _) => self.mark_unsupported(selector.span, "a `sees` test"),
            Condition::Present(selector) => _ = self.read_bodies(selector),
            Condition::In(selector, identifier) => {
                if self.read_bodies(selector).contains(&self.player) {
                    let rooms = (0..).zip(&self.map.rooms).filter(|(_, room)| room.name == Some(identifier.name));
                    self.effects.zones.extend(rooms.map(|(index, _)| Zone::Room(RoomId(index))));
                    self.effects.reads.push(Variable::Position);
                }
            }
            Condition::Near(selector, expression, distance) => {
                let (subjects, is_player_subject) = self.read_positions(PositionExpression::Named(selector));
                let (targets, is_player_target) = self.read_positions(expression);
                let centers =
                    targets.iter().filter(|_| is_player_subject).chain(subjects.iter().filter(|_| is_player_target));
                self.effects.zones.extend(centers.map(|center| Zone::Disc(center.xz(), distance)));
                self.effects.reads.push(Variable::Position);
            }
            Condition::ForAll(_) | Condition::Not(_) | Condition::All(_) | Condition::Any(_) => {}
        });
    }

    /// The shapes of which the player must be at one for `condition` to be true, if there are such.
    pub fn find_precondition(&self, condition: &Condition) -> Option<Vec<Proximity>> {
        let is_player = |selector| self.resolve_selector(selector) == [self.player];
        match *condition {
            Condition::All(ref parts) => return parts.iter().find_map(|part| self.find_precondition(part)),
            Condition::Touching(a, b) if is_player(a) || is_player(b) => {}
            Condition::Near(selector, expression, _) if is_player(selector) => {
                if let PositionExpression::Named(target) = expression
                    && self.resolve_selector(target).contains(&self.player)
                {
                    return None;
                }
            }
            _ => return None,
        }
        let mut collector = Self { effects: Effects::default(), ..*self };
        collector.collect_condition(condition);
        let Effects { tested_contacts, zones, .. } = collector.effects;
        Some(tested_contacts.into_iter().map(Proximity::Body).chain(zones.into_iter().map(Proximity::Zone)).collect())
    }

    /// Returns whether the block has a `wait` or a `wait until`.
    pub fn collect_block(&mut self, block: Block) -> bool {
        let (mut wait_span, mut has_loop) = (None, false);
        for (step_index, step) in (block.start..).zip(self.map.get_block_steps(block)) {
            self.effects.has_branch |= !matches!(step.operation, Operation::Execute(_));
            match &step.operation {
                Operation::Move(..) | Operation::Navigate(_) | Operation::LoopEnd(_) | Operation::Call(_) => {}
                Operation::Wait(_) => wait_span = Some(step.span),
                Operation::WaitUntil(condition) => {
                    let first_index = self.effects.reads.len();
                    self.collect_condition(condition);
                    self.effects.awaited_reads.extend(&self.effects.reads[first_index..]);
                    wait_span = Some(step.span);
                }
                Operation::LoopStart { .. } => has_loop = true,
                Operation::Branch(target) => has_loop |= *target <= step_index,
                Operation::If { condition, .. } => self.collect_condition(condition),
                Operation::Execute(command) => self.collect_command(command, step.span),
            }
        }
        if let Some(span) = wait_span.filter(|_| has_loop) {
            self.mark_unsupported(span, "a `wait` in a rule with a `repeat`");
        }
        wait_span.is_some()
    }

    fn collect_command(&mut self, command: &Command, span: Span) {
        match *command {
            Command::ForEachBody(ref command, selector) => {
                self.resolve_selector(selector).iter().for_each(|&id| self.collect_body_command(command, id, span));
            }
            Command::Add(counter, operand) | Command::Set(counter, operand) => {
                self.read_operand(operand);
                for owner in self.read_optional_bodies(counter.owner) {
                    let name = counter.identifier.name;
                    self.effects.writes.push(Variable::Counter(owner, name));
                    self.effects.events.push(EventKey {
                        kind: EventKind::Counter,
                        name: Some(name),
                        bodies: [owner, None],
                    });
                }
            }
            Command::Signal { identifier, recipient, argument } => {
                let mut arguments = self.read_optional_bodies(argument);
                arguments.extend(arguments.is_empty().then_some(None));
                for recipient in self.read_optional_bodies(recipient) {
                    let (kind, name) = (EventKind::Signal, Some(identifier.name));
                    self.effects.events.extend(arguments.iter().map(|&other| EventKey {
                        kind,
                        name,
                        bodies: [recipient, other],
                    }));
                }
            }
            Command::Stop => self.effects.is_global = true,
            Command::Jump(_) | Command::Expect(_) => {}
        }
    }

    fn collect_body_command(&mut self, command: &BodyCommand, id: BodyId, span: Span) {
        let is_player = id == self.player;
        let (states, kinds): (&[State], &[EventKind]) = match *command {
            BodyCommand::Enable => (&[State::Present], &[EventKind::Enable]),
            BodyCommand::Disable => (&[State::Disabled], &[EventKind::Disable]),
            BodyCommand::Toggle => (&[State::Present, State::Disabled], &[EventKind::Enable, EventKind::Disable]),
            BodyCommand::Remove => (&[State::Removed], &[EventKind::Remove]),
            BodyCommand::Teleport(expression) if is_player => {
                self.collect_destination(expression, span);
                (&[], &[EventKind::Teleport])
            }
            BodyCommand::Respawn { position, max_count } if is_player || position.is_none() => {
                self.effects.respawn_limits.extend(max_count);
                self.effects.reads.extend(max_count.map(|_| Variable::RespawnCount(id)));
                self.effects.writes.push(Variable::RespawnCount(id));
                if is_player {
                    let declared = PositionExpression::Coordinates(self.map.bodies[id.index()].position);
                    self.collect_destination(position.unwrap_or(declared), span);
                }
                let counters = self.map.body_counters.get(&id).into_iter().flatten();
                self.effects.writes.extend(counters.map(|&(name, _)| Variable::Counter(Some(id), name)));
                (&[State::Present], &[EventKind::Respawn])
            }
            BodyCommand::Teleport(_)
            | BodyCommand::Respawn { .. }
            | BodyCommand::Spawn(_)
            | BodyCommand::Push(_)
            | BodyCommand::Change(_)
            | BodyCommand::Run(_) => {
                // A trigger that only the player can meet matters only through its own events and the tests of it.
                let is_placement = matches!(command, BodyCommand::Teleport(_) | BodyCommand::Respawn { .. });
                let mut movers = self.map.bodies.iter().zip(0..).filter(|(body, _)| body.is_mover());
                self.effects.is_global |= !is_placement
                    || self.map.bodies[id.index()].is_solid()
                    || movers.any(|(_, index)| BodyId(index) != self.player);
                let kinds = [EventKind::Touch, EventKind::Collision];
                self.effects.events.extend(kinds.map(|kind| EventKey::from_contact(kind, self.player, id)));
                self.effects.writes.push(Variable::RespawnCount(id));
                self.mark_unsupported(span, "a step that moves, adds or changes a body");
                (&[], &[EventKind::Teleport, EventKind::Respawn])
            }
        };
        let effects = &mut self.effects;
        effects.is_global |= is_player;
        if let BodyCommand::Toggle = command {
            effects.toggled_bodies.push(id)
        } else {
            effects.overwritten_bodies.push(id)
        }
        effects.writes.push(Variable::Body(id));
        effects.assigned_states.extend(states.iter().map(|&state| (id, state)));
        effects.events.extend(kinds.iter().map(|&kind| EventKey::from_actor(kind, id)));
        if !is_player {
            effects.events.extend(
                [EventKind::Touch, EventKind::Release].map(|kind| EventKey::from_contact(kind, self.player, id)),
            );
        }
    }

    fn collect_destination(&mut self, expression: PositionExpression, span: Span) {
        let (positions, is_player_position) = self.read_positions(expression);
        if is_player_position {
            self.mark_unsupported(span, "a destination that is the player's own position");
        }
        self.effects.writes.push(Variable::Position);
        self.effects.destinations.extend(positions);
    }
}
