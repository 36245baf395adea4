//! Turns the frame's paths into contacts and events, in turn order, and then reviews the movers that had no turn.

use crate::map::BodyId;
use crate::parser::EventKind;
use crate::world::broad_phase::{Space, SpaceView};
use crate::world::cache::MoveCaches;
use crate::world::contact::{
    ContactBuffers, ContactEmitter, ContactInterval, FramePaths, MoveSummary, MoveView, RelativeContacts,
    RelativeMotion, Turn, find_contact_changes, find_traced_changes, overlaps_non_blocking, release_departed,
};
use crate::world::frame_log::{FrameLog, MAX_EVENT_COUNT};
use crate::world::motion::{ShapeCaster, compute_support};
use crate::world::state::{Activity, BodySet, ContactSet};
use glam::DVec3;

/// What a turn reads is prefetched this many turns ahead.
const PREFETCH_DISTANCE: usize = 8;

/// What the contact phase reuses from frame to frame.
#[derive(Default)]
pub struct ContactPhaseBuffers {
    changes: ContactBuffers,
    relative: RelativeContacts,
}

pub fn run_contact_phase(
    bodies: &BodySet,
    space: &Space,
    contacts: &mut ContactSet,
    log: &mut FrameLog,
    caches: &mut MoveCaches,
    paths: &FramePaths,
    buffers: &mut ContactPhaseBuffers,
) {
    let (view, first_index) = (SpaceView::new(bodies, space), log.events.len());
    buffers.relative.find_all(view, &paths.trajectories, MAX_EVENT_COUNT);
    if buffers.relative.count() > MAX_EVENT_COUNT || paths.exceeds_limit() {
        return log.record_overflow();
    }
    let relative = RelativeMotion { trajectories: &paths.trajectories, contacts: &buffers.relative };
    let mut phase = ContactPhase {
        view,
        emitter: ContactEmitter { bodies, contacts, log },
        caches,
        relative,
        buffers: &mut buffers.changes,
    };
    for (index, &turn) in paths.turns.iter().enumerate() {
        if phase.emitter.log.exceeds_event_limit(bodies.count()) {
            return;
        }
        if let Some(&later) = paths.turns.get(index + PREFETCH_DISTANCE) {
            phase.prefetch_turn(paths, later);
        }
        let id = paths.get_mover(turn);
        match turn {
            Turn::Swept(index) => phase.emit_swept_move(&paths.get_move(index, bodies.get_position(id))),
            _ if !relative.contacts.get_contacts(id).is_empty() => phase.emit_interrupted_move(id, turn),
            Turn::Unchanged { has_moved, may_hold_movers, .. } => {
                if has_moved {
                    phase.emitter.emit_move(id);
                }
                phase.emitter.emit_collisions(id, may_hold_movers);
            }
            Turn::Crossing { other, .. } => phase.emit_crossing(id, other),
        }
    }
    buffers.relative.assign_echoes(&mut log.events[first_index..]);
}

struct ContactPhase<'a> {
    view: SpaceView<'a>,
    emitter: ContactEmitter<'a>,
    caches: &'a mut MoveCaches,
    relative: RelativeMotion<'a>,
    buffers: &'a mut ContactBuffers,
}

impl ContactPhase<'_> {
    #[inline]
    fn prefetch_turn(&self, paths: &FramePaths, turn: Turn) {
        let id = paths.get_mover(turn);
        self.emitter.contacts.prefetch_contacts(id);
        self.view.bodies.prefetch_body(id);
        match turn {
            Turn::Crossing { other, .. } => self.view.bodies.prefetch_body(other),
            Turn::Swept(index) => {
                self.caches.prefetch_volatile_contacts(id);
                let MoveView { candidates, blocking_contacts, .. } = paths.get_move(index, DVec3::ZERO);
                self.view.bodies.prefetch_body(candidates.first().map_or(id, |candidate| candidate.0));
                self.emitter.contacts.prefetch_contacts(blocking_contacts.last().map_or(id, |contact| contact.other));
            }
            Turn::Unchanged { .. } => {}
        }
    }

    #[inline]
    fn emit_crossing(&mut self, id: BodyId, other: BodyId) {
        self.emitter.emit_move(id);
        match overlaps_non_blocking(self.view.bodies, id, other) {
            is_touch if is_touch == self.emitter.contacts.has_contact(id, other) => {
                self.emitter.emit_collisions(id, false)
            }
            is_touch => self.emitter.apply_change(id, other, is_touch),
        }
    }

    fn emit_swept_move(&mut self, record: &MoveView) {
        let (id, bodies, emitter) = (record.summary.id, self.view.bodies, &mut self.emitter);
        if record.summary.has_moved {
            emitter.emit_move_along(id, record.path);
        }
        emitter.emit_surface_hits(id, record.surfaces);
        let held = emitter.contacts.get_contacts(id);
        if bodies.is_traced(id) {
            find_traced_changes(self.view, record, self.relative, held, self.buffers);
        } else {
            let volatile = find_contact_changes(
                bodies,
                record,
                self.relative,
                held,
                self.caches.get_volatile_contacts(id),
                self.buffers,
            );
            self.caches.set_volatile_contacts(id, volatile);
        }
        emitter.apply_changes(id, &self.buffers.changes, &self.buffers.toggled);
        if record.summary.has_left_bounds {
            emitter.log.emit_body_event(EventKind::Bounds, id, record.path.end);
        }
    }

    /// For a `turn` that was taken as uneventful, before another mover crossed its path.
    #[inline(never)]
    fn emit_interrupted_move(&mut self, id: BodyId, turn: Turn) {
        let (bodies, path) = (self.view.bodies, self.relative.trajectories.get_path(self.view.bodies, id));
        let (has_moved, crossed) = match turn {
            Turn::Crossing { other, .. } => (true, Some((other, bodies.get_position(other)))),
            _ => (matches!(turn, Turn::Unchanged { has_moved: true, .. }), None),
        };
        let blocking =
            self.emitter.contacts.get_contacts(id).iter().filter(|&&other| !bodies.passes_through(id, other));
        let blocking_contacts: Vec<_> = blocking.map(|&other| ContactInterval::at_distance(other, 0.0, true)).collect();
        let summary = MoveSummary { id, has_moved, has_left_bounds: false, has_only_nearby_boundaries: true };
        self.caches.invalidate_move_cache(id);
        self.emit_swept_move(&MoveView {
            summary,
            surfaces: Default::default(),
            path,
            blocking_contacts: &blocking_contacts,
            candidates: crossed.as_slice(),
        });
    }
}

/// Each mover that had no turn releases what has left it, and starts to fall if its support has.
pub fn review_idle_movers(
    bodies: &mut BodySet,
    space: &Space,
    contacts: &mut ContactSet,
    log: &mut FrameLog,
    caches: &mut MoveCaches,
) {
    let (mut movers, mut candidates) = (caches.take_unreviewed(), Vec::new());
    let had_turn =
        |id| bodies.find_mover(bodies.hierarchy.get_root(id)).is_some_and(|root| root.activity == Activity::Moving);
    movers.retain(|&id| bodies.get(id).is_present() && !had_turn(id));
    movers.sort_unstable_by_key(|&id| bodies.get_turn_order(id));
    movers.dedup();
    for id in movers {
        release_departed(bodies, contacts, log, id);
        contacts
            .get_contacts(id)
            .iter()
            .filter(|&&other| bodies.get(other).is_mover())
            .for_each(|&other| caches.add_watcher(other, id));
        if bodies.get_mover(id).support.is_on_solid {
            let mut caster = ShapeCaster::new(SpaceView::new(bodies, space), id, &mut candidates, false);
            let support = compute_support(&mut caster, false);
            caster
                .iter_stacked_solids(bodies.get_position(id), true)
                .filter(|&other| bodies.get(other).is_mover())
                .for_each(|other| caches.add_watcher(other, id));
            bodies.get_mover_mut(id).support = support;
            if bodies.tries_to_move(id) {
                bodies.wake(id);
            }
        }
    }
}
