//! Applies contact changes and emits their events.

use super::sweep::{ContactChange, PathView};
use crate::map::BodyId;
use crate::parser::EventKind;
use crate::world::event::{Bump, Cause, Contact, Event};
use crate::world::frame_log::FrameLog;
use crate::world::motion::{PathSegment, SurfaceHits};
use crate::world::state::{BodySet, ContactSet};

pub struct ContactEmitter<'a> {
    pub bodies: &'a BodySet<'a>,
    pub contacts: &'a mut ContactSet,
    pub log: &'a mut FrameLog,
}

impl ContactEmitter<'_> {
    #[inline]
    pub fn emit_move(&mut self, id: BodyId) {
        if self.log.emits_moves {
            self.log.emit_body_event(EventKind::Move, id, self.bodies.get_position(id));
        }
    }

    /// A `move`, with the positions at which its path changes direction.
    #[inline]
    pub fn emit_move_along(&mut self, id: BodyId, path: PathView) {
        if self.log.emits_moves {
            let turns = |[a, b]: &&[PathSegment; 2]| {
                (a.displacement / a.length).distance_squared(b.displacement / b.length) > 1e-18
            };
            let corners =
                path.segments.array_windows().filter(turns).map(|[_, next]| (self.log.events.len(), next.from));
            self.log.move_corners.extend(corners);
            self.emit_move(id);
        }
    }

    #[inline]
    pub fn emit_surface_hits(&mut self, actor: BodyId, surfaces: SurfaceHits) {
        if !surfaces.is_empty() {
            let build_bump = |room| Bump { actor, pos: self.bodies.get_position(actor), room };
            self.log.events.extend(surfaces.wall.map(|room| Event::Wall(build_bump(Some(room)))));
            self.log.events.extend(surfaces.floor.map(|room| Event::Floor(build_bump(room))));
            self.log.events.extend(surfaces.ceiling.map(|room| Event::Ceiling(build_bump(Some(room)))));
        }
    }

    /// One for each body that it holds. `may_hold_movers` is false if it is known to hold none.
    #[inline]
    pub fn emit_collisions(&mut self, id: BodyId, may_hold_movers: bool) {
        if self.log.emits_collisions {
            for &other in self.contacts.get_contacts(id) {
                emit_collision(self.bodies, self.log, id, other, may_hold_movers && self.bodies.get(other).is_mover());
            }
        }
    }

    /// Emits the contact events of a move, and updates what the mover holds.
    #[inline]
    pub fn apply_changes(&mut self, id: BodyId, changes: &[ContactChange], toggled: &[BodyId]) {
        // Only a body that is entered and left, or the reverse, has more changes than toggles.
        let may_repeat = changes.len() > toggled.len();
        if self.log.emits_collisions {
            for &other in self.contacts.get_contacts(id) {
                if toggled.binary_search(&other).is_err()
                    && !(may_repeat && changes.iter().any(|change| change.other == other))
                {
                    emit_collision(self.bodies, self.log, id, other, self.bodies.get(other).is_mover());
                }
            }
        }
        for &ContactChange { is_touch, other, .. } in changes {
            if is_touch && self.log.emits_collisions {
                emit_collision(self.bodies, self.log, id, other, may_repeat || self.bodies.get(other).is_mover());
            }
            self.emit_change(id, other, is_touch, None);
        }
        self.contacts.toggle_contacts(id, toggled);
    }

    /// [`apply_changes`](Self::apply_changes) for the one change of a move.
    #[inline]
    pub fn apply_change(&mut self, id: BodyId, other: BodyId, is_touch: bool) {
        self.apply_changes(id, &[ContactChange { distance: 0.0, is_touch, other }], &[other]);
    }

    /// Begins a contact that `id` does not hold, or ends one that it does, without a move.
    pub fn toggle_contact(&mut self, id: BodyId, other: BodyId, cause: Cause) {
        self.emit_change(id, other, !self.contacts.has_contact(id, other), Some(cause));
        self.contacts.toggle_contacts(id, &[other]);
    }

    #[inline]
    fn emit_change(&mut self, actor: BodyId, other: BodyId, is_touch: bool, cause: Option<Cause>) {
        let contact = Contact {
            actor,
            other,
            pos: self.bodies.get_position(actor),
            cause,
            echo: self.contacts.has_contact(other, actor),
        };
        self.log.events.push(if is_touch { Event::Touch(contact) } else { Event::Release(contact) });
    }
}

/// Rules see one for each pair and frame. `may_repeat` if the pair can have another in this frame.
#[inline(always)]
fn emit_collision(bodies: &BodySet, log: &mut FrameLog, actor: BodyId, other: BodyId, may_repeat: bool) {
    let echo = may_repeat && !log.collided_pairs.insert((actor.min(other), actor.max(other)));
    log.events.push(Event::Collision(Contact { actor, other, pos: bodies.get_position(actor), cause: None, echo }));
}
