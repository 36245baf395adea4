//! Commits a move, and records what the narrow phase needs of it.

use super::{MovementBuffers, MovementPhase};
use crate::geometry::Sweep;
use crate::map::BodyId;
use crate::parser::EventKind;
use crate::world::broad_phase::{ColliderId, SpaceView};
use crate::world::cache::MoveCandidates;
use crate::world::contact::{
    ContactTarget, MoveSummary, PathView, TRACE_ROUNDING, Turn, VolatileContacts, find_recorded_surfaces,
    interpenetrate, is_volatile_contact, list_blocking_contacts,
};
use crate::world::motion::{Path, ShapeCaster};
use crate::world::state::{BodySet, ContactSet};
use glam::{DVec3, Vec3Swizzles};

/// A move with more candidates than this keeps only those that it touches, so that a frame's memory follows its contacts.
const MAX_UNTESTED_CANDIDATE_COUNT: usize = 32;

#[cold]
fn retain_touched(bodies: &BodySet, id: BodyId, path: &Path, candidates: &mut Vec<BodyId>) {
    let path = PathView { segments: &path.segments, length: path.length, end: bodies.get_position(id) };
    candidates.retain(|&other| {
        path.sweep(&ContactTarget::new(bodies, id, other, bodies.get_position(other)), |_| {}).is_some()
    });
}

/// A move is tested against each solid that it is inside, so the work of a pile grows with the square of this.
pub const MAX_PENETRATED_COUNT: usize = 5000;

#[cold]
fn exceeds_penetration_limit(bodies: &BodySet, id: BodyId, obstacles: &[ColliderId]) -> bool {
    let mut solids =
        obstacles.iter().filter_map(|collider| collider.get_body()).filter(|&other| interpenetrate(bodies, id, other));
    !bodies.is_unblockable(id) && solids.nth(MAX_PENETRATED_COUNT).is_some()
}

#[cold]
fn holds_volatile_contact(bodies: &BodySet, contacts: &ContactSet, id: BodyId) -> bool {
    contacts.get_contacts(id).iter().any(|&other| is_volatile_contact(bodies, id, other))
}

impl MovementPhase<'_, '_> {
    /// Puts a mover at the end of its own move. False if that is outside the bounds, which freezes it.
    #[inline(always)]
    pub(super) fn commit_move(&mut self, id: BodyId, to: DVec3, has_candidates: bool) -> bool {
        let is_in_bounds = self.space.is_in_bounds(to);
        let has_left_bounds = !is_in_bounds && !self.bodies.get_mover(id).is_frozen;
        self.record_move(id, to, has_candidates, has_left_bounds);
        if has_left_bounds {
            self.freeze(id);
        }
        is_in_bounds
    }

    #[inline(always)]
    pub(super) fn record_displacement(&mut self, id: BodyId) {
        self.bodies.get_mover_mut(id).last_move_frame = self.bodies.frame;
        self.caches.record_displacement(id, &self.buffers.candidates);
    }

    #[cold]
    fn freeze(&mut self, id: BodyId) {
        self.bodies.get_mover_mut(id).is_frozen = true;
        self.bodies.wake(id);
        self.frozen.push(id);
    }

    #[inline(always)]
    pub(super) fn record_move(&mut self, id: BodyId, to: DVec3, has_candidates: bool, has_left_bounds: bool) {
        let mut has_moved = self.bodies.get_position(id) != to;
        self.bodies.set_position(id, to);
        // Cached candidates have only the still bodies whose boundaries are near. That is enough for a level move.
        let has_only_nearby_boundaries = has_candidates && !self.buffers.path.changes_height;
        if !has_only_nearby_boundaries {
            has_moved |= self.complete_candidates(id, has_candidates);
        }
        if has_moved {
            self.record_displacement(id);
        }
        let MovementBuffers { candidates, path, blocking_contacts } = &mut *self.buffers;
        if self.records_trajectories {
            self.paths.trajectories.record(id, &path.segments);
        }
        if candidates.obstacles.len() > MAX_PENETRATED_COUNT
            && exceeds_penetration_limit(self.bodies, id, &candidates.obstacles)
        {
            self.paths.overcrowded_mover.get_or_insert(id);
        }
        list_blocking_contacts(self.bodies, self.contacts, id, path, &candidates.obstacles, blocking_contacts);
        let is_eventless = has_only_nearby_boundaries
            & !has_left_bounds
            & path.surfaces.is_empty()
            & candidates.non_blocking.is_empty()
            & (!self.emits_moves | (path.segments.len() < 2));
        // Without this, a large world's first frame would record the path of every mover.
        if self.caches.get_volatile_contacts(id).get_count().is_none()
            && !holds_volatile_contact(self.bodies, self.contacts, id)
        {
            self.caches.set_volatile_contacts(id, VolatileContacts::default());
        }
        if is_eventless
            && blocking_contacts.iter().all(|contact| contact.persists)
            && self.caches.get_volatile_contacts(id).are_exactly(blocking_contacts.iter().map(|contact| contact.other))
        {
            if self.records_all_turns {
                self.paths.turns.push(Turn::Unchanged {
                    id,
                    has_moved,
                    may_hold_movers: !blocking_contacts.is_empty(),
                });
            }
        } else {
            if candidates.non_blocking.len() > MAX_UNTESTED_CANDIDATE_COUNT && !self.bodies.is_traced(id) {
                retain_touched(self.bodies, id, path, &mut candidates.non_blocking);
            }
            let summary = MoveSummary { id, has_moved, has_left_bounds, has_only_nearby_boundaries };
            self.paths.push_move(
                summary,
                path,
                blocking_contacts,
                candidates.non_blocking.iter().map(|&other| (other, self.bodies.get_position(other))),
            );
        }
    }

    /// Makes the candidates all that is along the path. Returns whether a replayed trace has a `move` for the mover, which
    /// may be shorter than its rounding.
    #[inline(never)]
    fn complete_candidates(&mut self, id: BodyId, has_candidates: bool) -> bool {
        if !has_candidates {
            self.caches.record_uncached_move(self.bodies, self.space, id);
            if self.records_trajectories {
                let Path { ref segments, length, .. } = self.buffers.path;
                self.space.set_region(
                    id,
                    PathView { segments, length, end: self.bodies.get_position(id) }
                        .sweep_aabb(self.bodies.get_aabb(id)),
                );
            }
        } else if !self.caches.may_omit_non_blocking(id) {
            return false;
        }
        let (view, MovementBuffers { candidates, path, .. }) =
            (SpaceView::new(self.bodies, self.space), &mut *self.buffers);
        let (MoveCandidates { obstacles, non_blocking, .. }, is_traced) = (candidates, self.bodies.is_traced(id));
        let radius = self.bodies.get(id).size.radius + if is_traced { TRACE_ROUNDING } else { 0.0 };
        let mut caster = ShapeCaster::new(view, id, obstacles, false);
        caster.query_candidates(&Sweep::new_stationary(self.bodies.get_ground_position(id), radius));
        path.segments.iter().for_each(|segment| {
            caster.append_candidates(&Sweep {
                origin: segment.from.xz(),
                displacement: segment.displacement.xz(),
                radius,
            })
        });
        if is_traced {
            obstacles.extend(self.contacts.get_contacts(id).iter().map(|&other| ColliderId::Body(other)));
        }
        obstacles.sort_unstable();
        obstacles.dedup();
        if self.bodies.get(id).is_platform {
            // It has no contact with what it ignores: rooms, still solids and other platforms.
            let can_meet = |other| {
                let body = self.bodies.get(other);
                !body.is_blocking || body.is_mover() && !body.is_platform
            };
            obstacles.retain(|collider| collider.get_body().is_some_and(can_meet));
        }
        let passed = obstacles
            .extract_if(.., |collider| collider.get_body().is_some_and(|other| self.bodies.passes_through(id, other)));
        non_blocking.clear();
        non_blocking.extend(passed.filter_map(|collider| collider.get_body()));
        if is_traced {
            path.surfaces = find_recorded_surfaces(ShapeCaster::new(view, id, obstacles, true), path);
        }
        is_traced && self.bodies.get_recorded_events(id).iter().any(|event| event.kind == EventKind::Move)
    }
}
