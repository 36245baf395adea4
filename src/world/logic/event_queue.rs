//! The frame's events as a queue for rules: which have gone stale, what caused each, and how many steps have run.

use crate::map::BodyId;
use crate::parser::syntax::FlagList;
use crate::parser::{EventKind, Span};
use crate::world::event::{Cause, Event};
use crate::world::state::{BodySet, WorldState};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::ops::Range;

/// One run of a rule.
#[derive(Clone)]
pub struct Firing {
    pub rule_index: u32,
    /// The firing that set it off, as an index into the frame's.
    pub parent: Option<u32>,
    pub depth: u32,
    pub arrived: Option<BodyId>,
    /// The indices of the events that it emitted.
    pub events: Range<usize>,
}

/// How many events had been emitted when a body last left the world or was teleported.
#[derive(Clone, Copy, Default)]
struct MutationIndices {
    departure: usize,
    teleport: Option<usize>,
}

#[derive(Clone, Default)]
pub struct EventQueue {
    /// The next event to dispatch.
    pub next_index: usize,
    pub firings: Vec<Firing>,
    mutations: FxHashMap<BodyId, MutationIndices>,
    /// The removed bodies that travel with signals, by event index: rules get them, traces do not.
    unnamed_bodies: FxHashMap<usize, BodyId>,
    /// Each change of a body's flags: how many events had been emitted, and the flags until then.
    former_flags: FxHashMap<BodyId, Vec<(usize, FlagList)>>,
    /// Whether a new contact's `collision` was live, which its `touch` at this index shares.
    shared_liveness: Option<(usize, bool)>,
    /// The body of the latest `teleport` event that has been dispatched.
    arriving_body: Option<BodyId>,
    /// The events that the unswept steps of replayed bodies caused.
    replayed_arrivals: Vec<(BodyId, Range<usize>)>,
    pub step_count: usize,
    /// The lines that ran just before the limit of steps, for its message.
    pub last_steps: BTreeSet<Span>,
}

impl EventQueue {
    pub fn clear(&mut self) {
        (self.next_index, self.step_count, self.shared_liveness, self.arriving_body) = (0, 0, None, None);
        self.firings.clear();
        self.mutations.clear();
        self.unnamed_bodies.clear();
        self.former_flags.clear();
        self.replayed_arrivals.clear();
        self.last_steps.clear();
    }

    pub fn record_mutation(&mut self, id: BodyId, action: EventKind, event_count: usize) {
        match action {
            EventKind::Teleport => self.mutations.entry(id).or_default().teleport = Some(event_count),
            EventKind::Remove | EventKind::Disable | EventKind::Respawn => {
                self.mutations.entry(id).or_default().departure = event_count
            }
            _ => {}
        }
    }

    pub fn record_replayed_arrival(&mut self, id: BodyId, events: Range<usize>) {
        self.replayed_arrivals.push((id, events));
    }

    pub fn record_unnamed_body(&mut self, event_index: usize, id: BodyId) {
        self.unnamed_bodies.insert(event_index, id);
    }

    pub fn record_former_flags(&mut self, id: BodyId, event_count: usize, flags: FlagList) {
        self.former_flags.entry(id).or_default().push((event_count, flags));
    }

    /// The flags that a body had when the event at `event_index` was emitted.
    pub fn get_flags_at<'a>(&'a self, bodies: &'a BodySet, id: BodyId, event_index: usize) -> &'a FlagList {
        let changes = self.former_flags.get(&id).map_or(&[][..], Vec::as_slice);
        changes
            .get(changes.partition_point(|&(event_count, _)| event_count <= event_index))
            .map_or(&bodies.get_attributes(id).flags, |(_, flags)| flags)
    }

    /// An event's second body, removed or not.
    pub fn get_other_body(&self, event_index: usize, event: &Event) -> Option<BodyId> {
        event.other().or_else(|| self.unnamed_bodies.get(&event_index).copied())
    }

    /// A step counts once for each body that it acts on.
    pub fn record_step_targets(&mut self, body_count: usize) {
        self.step_count += body_count.saturating_sub(1);
    }

    /// The bodies that have been teleported in this frame.
    pub fn iter_teleported(&self) -> impl Iterator<Item = BodyId> {
        self.mutations.iter().filter(|(_, indices)| indices.teleport.is_some()).map(|(&id, _)| id)
    }

    /// The index of the firing that emitted an event.
    pub fn find_source_firing(&self, event_index: usize) -> Option<u32> {
        let index = self.firings.partition_point(|firing| firing.events.start <= event_index).checked_sub(1)?;
        self.firings[index].events.contains(&event_index).then_some(index as u32)
    }

    /// Whether rules are to see the event at `index`, given all that has happened since it was emitted.
    pub fn is_live(&mut self, state: &mut WorldState, events: &[Event], index: usize) -> bool {
        let (event, get_indices) = (&events[index], |id| self.mutations.get(&id).copied().unwrap_or_default());
        let Some(contact) = event.contact() else {
            return !matches!(*event, Event::Signal { actor: Some(id), .. } if get_indices(id).departure > index);
        };
        let (a, b) = (contact.actor.min(contact.other), contact.actor.max(contact.other));
        if let Event::Release(_) = event {
            return !contact.echo && !state.rules.muted_pairs.remove(&(a, b));
        }
        let is_stale = |indices: MutationIndices| {
            indices.departure > index || indices.teleport > Some(index) && !state.contacts.are_in_contact(a, b)
        };
        let is_live = match self.shared_liveness {
            Some((shared_index, is_live)) if shared_index == index => is_live,
            _ => self.mutations.is_empty() || !is_stale(get_indices(a)) && !is_stale(get_indices(b)),
        };
        match (event, events.get(index + 1)) {
            (Event::Collision(_), Some(Event::Touch(next)))
                if (next.actor, next.other, next.cause) == (contact.actor, contact.other, None) =>
            {
                self.shared_liveness = Some((index + 1, is_live));
            }
            (Event::Touch(_), _) if !is_live && !contact.echo => _ = state.rules.muted_pairs.insert((a, b)),
            _ => {}
        }
        is_live && !contact.echo
    }

    /// The body whose arrival from a teleport caused the event at `index`, directly or through rules.
    pub fn find_arrived_body(&mut self, bodies: &BodySet, event: &Event, index: usize) -> Option<BodyId> {
        match *event {
            Event::Body { kind: EventKind::Teleport, actor, .. } => {
                // Its followers' events come straight after a leader's.
                self.arriving_body =
                    self.arriving_body.filter(|&leader| bodies.hierarchy.is_following(actor, leader)).or(Some(actor));
                self.arriving_body
            }
            Event::Touch(contact) if contact.cause == Some(Cause::Action(EventKind::Teleport)) => self
                .replayed_arrivals
                .iter()
                .find(|(_, events)| events.contains(&index))
                .map(|&(id, _)| id)
                .or(self.arriving_body),
            _ => self.find_source_firing(index).and_then(|firing| self.firings[firing as usize].arrived),
        }
    }
}
