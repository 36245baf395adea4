//! Computes and commits each mover's move, in turn order, and records the paths for the narrow phase.

mod indirect_moves;
mod recording;

pub use recording::MAX_PENETRATED_COUNT;

use super::pusher::ForcedMoves;
use crate::map::{BodyId, Bounds};
use crate::world::broad_phase::{Space, SpaceView};
use crate::world::cache::{BoundingCircle, CandidateSource, MoveCaches, MoveCandidates, MoveShortcut, WORD_BITS};
use crate::world::contact::{ContactInterval, FramePaths, Turn};
use crate::world::frame_log::FrameLog;
use crate::world::motion::{MoveRequest, MoveResult, Path, ShapeCaster, compute_move, compute_support, slide_on_level};
use crate::world::state::{Activity, BodySet, ContactSet};
use glam::{DVec2, DVec3, Vec3Swizzles};

/// What every move reuses.
#[derive(Default)]
pub struct MovementBuffers {
    candidates: MoveCandidates,
    path: Path,
    blocking_contacts: Vec<ContactInterval>,
}

pub struct MovementPhase<'a, 'm> {
    bodies: &'a mut BodySet<'m>,
    contacts: &'a ContactSet,
    space: &'a mut Space<'m>,
    caches: &'a mut MoveCaches,
    paths: &'a mut FramePaths,
    buffers: &'a mut MovementBuffers,
    emits_moves: bool,
    /// Whether a turn that changes no contact has events.
    records_all_turns: bool,
    records_trajectories: bool,
    forced_moves: ForcedMoves,
    frozen: Vec<BodyId>,
}

impl<'a, 'm> MovementPhase<'a, 'm> {
    pub fn new(
        bodies: &'a mut BodySet<'m>,
        contacts: &'a ContactSet,
        space: &'a mut Space<'m>,
        log: &FrameLog,
        caches: &'a mut MoveCaches,
        paths: &'a mut FramePaths,
        buffers: &'a mut MovementBuffers,
    ) -> Self {
        Self {
            records_trajectories: bodies.has_any_passable_mover,
            records_all_turns: log.emits_moves || log.emits_collisions || bodies.has_any_passable_mover,
            forced_moves: ForcedMoves::default(),
            bodies,
            contacts,
            space,
            caches,
            paths,
            buffers,
            emits_moves: log.emits_moves,
            frozen: Vec::new(),
        }
    }

    /// Returns the movers that left the bounds.
    pub fn run(mut self, forced_moves: ForcedMoves) -> Vec<BodyId> {
        self.forced_moves = forced_moves;
        self.paths.clear();
        self.caches.begin_frame(self.bodies, self.space);
        // The player goes first, and is left out of its word.
        let player = self.bodies.map.player.map(|id| (id.index() / WORD_BITS, 1 << (id.index() % WORD_BITS)));
        if let Some((word_index, bit)) = player {
            self.update_word(word_index, bit);
        }
        let mut next_index = 0;
        while let Some(word_index) = self.caches.find_next_word(next_index)
            && !self.paths.exceeds_limit()
            && self.paths.overcrowded_mover.is_none()
        {
            self.update_word(word_index, !player.filter(|player| player.0 == word_index).map_or(0, |player| player.1));
            next_index = word_index + 1;
        }
        self.bodies.bent_steps.clear();
        self.frozen
    }

    /// Runs the turns of the movers of one word that are in `mask`.
    #[inline(never)]
    fn update_word(&mut self, word_index: usize, mut mask: u64) {
        loop {
            // Each turn may wake a later mover, or invalidate what would have let it be skipped.
            let (due, turn_count) = (self.caches.get_due_movers(word_index) & mask, self.paths.turns.len());
            self.caches.skip_turns(
                self.bodies,
                word_index,
                mask & due.wrapping_sub(1),
                self.records_all_turns,
                &mut self.paths.turns,
            );
            if self.records_trajectories {
                self.record_skipped_trajectories(turn_count);
            }
            if due == 0 || self.paths.overcrowded_mover.is_some() {
                return;
            }
            let id = BodyId((word_index * WORD_BITS) as u32 + due.trailing_zeros());
            self.caches.prefetch_turns(self.bodies, id);
            self.update_mover(id);
            mask &= !1 << due.trailing_zeros();
        }
    }

    #[inline(never)]
    fn record_skipped_trajectories(&mut self, first_turn: usize) {
        for index in first_turn..self.paths.turns.len() {
            let id = self.paths.get_mover(self.paths.turns[index]);
            self.record_straight_trajectory(id, self.caches.get_skipped_displacement(id));
        }
    }

    fn record_straight_trajectory(&mut self, id: BodyId, displacement: DVec2) {
        self.paths.trajectories.record_straight(
            id,
            self.bodies.get_position(id),
            DVec3::new(displacement.x, 0.0, displacement.y),
        );
    }

    #[inline(always)]
    fn update_mover(&mut self, id: BodyId) {
        match self.caches.find_shortcut(self.bodies, self.space, id, &mut self.buffers.candidates) {
            MoveShortcut::Straight(displacement) => self.move_straight(id, displacement),
            MoveShortcut::Walking(step, length) => self.move_on_level(id, step, length),
            MoveShortcut::Full(source) => self.move_in_full(id, source),
        }
    }

    #[inline(always)]
    fn move_straight(&mut self, id: BodyId, displacement: DVec2) {
        if self.buffers.candidates.non_blocking.is_empty()
            && self.caches.get_volatile_contacts(id).is_empty()
            && !matches!(self.space.bounds, Bounds::Box { .. })
        {
            self.bodies.ground_positions[id.index()] += displacement;
            if self.caches.has_movers_nearby(id) {
                self.record_displacement(id);
            }
            if self.records_trajectories {
                self.record_straight_trajectory(id, displacement);
            }
            if self.records_all_turns {
                self.paths.turns.push(Turn::Unchanged { id, has_moved: true, may_hold_movers: false });
            }
        } else {
            let (from, displacement) = (self.bodies.get_position(id), DVec3::new(displacement.x, 0.0, displacement.y));
            self.buffers.path.clear();
            self.buffers.path.push_segment(from, displacement, displacement.xz().length());
            if !self.commit_move(id, from + displacement, true) {
                return;
            }
        }
        self.caches.record_straight_move(SpaceView::new(self.bodies, self.space), id);
    }

    #[inline(never)]
    fn move_on_level(&mut self, id: BodyId, step: DVec2, length: f64) {
        let from = self.bodies.get_position(id);
        let caster =
            ShapeCaster::new(SpaceView::new(self.bodies, self.space), id, &mut self.buffers.candidates.obstacles, true);
        if !caster.has_only_plain_obstacles(from.y) {
            return self.move_in_full(id, CandidateSource::NeighborList);
        }
        self.buffers.path.clear();
        let to = slide_on_level(caster, from, step, length, &mut self.buffers.path);
        if self.commit_move(id, to, true) {
            self.record_repeating_move(id);
        }
    }

    #[inline(always)]
    fn record_repeating_move(&mut self, id: BodyId) {
        let MovementBuffers { candidates, path, blocking_contacts } = &mut *self.buffers;
        self.caches.record_repeating_move(
            SpaceView::new(self.bodies, self.space),
            id,
            path,
            !blocking_contacts.is_empty(),
            candidates,
        );
    }

    #[inline(never)]
    fn move_in_full(&mut self, id: BodyId, mut source: CandidateSource) {
        if !self.bodies.replay_paths.is_empty()
            && let Some(positions) = self.bodies.replay_paths.remove(&id)
        {
            return self.move_along_recording(id, &positions);
        }
        if !self.forced_moves.is_empty()
            && let Some(forced_move) = self.forced_moves.remove(&id)
        {
            return self.finish_forced_move(id, forced_move);
        }
        if (!self.bodies.tries_to_move(id) || self.bodies.hierarchy.get_leader(id).is_some()) && self.try_to_idle(id) {
            return;
        }
        let segments = self.bodies.take_bent_step(id);
        let (from, request) = (self.bodies.get_position(id), MoveRequest::new(self.bodies, id, segments.as_deref()));
        let MovementBuffers { candidates, path, .. } = &mut *self.buffers;
        let (heading, range) = (request.displacement.xz(), BoundingCircle::from_request(&request));
        if source == CandidateSource::BroadPhase
            && self.caches.select_candidates(self.bodies, self.space, id, heading, range, candidates)
        {
            source = CandidateSource::NeighborList;
        }
        if source == CandidateSource::NeighborList {
            self.caches.add_areas(id, candidates);
        }
        let view = SpaceView::new(self.bodies, self.space);
        let result = loop {
            path.clear();
            let caster = ShapeCaster::new(view, id, &mut candidates.obstacles, source != CandidateSource::BroadPhase);
            let result = compute_move(caster, &request, path);
            if self.caches.covers_path(view, id, source, path) {
                break result;
            }
            source = CandidateSource::BroadPhase;
        };
        let has_candidates = source != CandidateSource::BroadPhase;
        self.apply_result(id, &result);
        let is_in_bounds = self.commit_move(id, result.position, has_candidates);
        let has_followers = self.bodies.hierarchy.has_followers(id);
        let repeats = is_in_bounds
            && source == CandidateSource::NeighborList
            && !has_followers
            && request.displacement.y == 0.0
            && request.segments.is_none()
            && result.velocity == request.velocity;
        self.caches.record_full_move(
            SpaceView::new(self.bodies, self.space),
            id,
            repeats.then_some(&request),
            &self.buffers.path,
        );
        if repeats {
            self.record_repeating_move(id);
        }
        if has_followers {
            self.move_followers(id, from);
        }
    }

    #[inline(always)]
    fn apply_result(&mut self, id: BodyId, result: &MoveResult) {
        let mover = self.bodies.get_mover_mut(id);
        (mover.support, mover.activity) = (result.support, Activity::Moving);
        self.bodies.store_velocity(id, result.velocity);
        if !self.buffers.path.velocity_updates.is_empty() {
            for &(other, velocity) in &self.buffers.path.velocity_updates {
                self.bodies.set_velocity(other, DVec3::new(velocity.x, self.bodies.get_velocity(other).y, velocity.y));
            }
            self.caches.apply_changes(self.bodies, self.space);
        }
    }

    /// For a mover that has no move of its own to make. False if it turns out to have lost its support.
    #[cold]
    fn try_to_idle(&mut self, id: BodyId) -> bool {
        if self.bodies.get_mover(id).support.is_on_solid && self.bodies.can_move(id) && !self.bodies.is_unblockable(id)
        {
            let mut caster = ShapeCaster::new(
                SpaceView::new(self.bodies, self.space),
                id,
                &mut self.buffers.candidates.obstacles,
                false,
            );
            self.bodies.get_mover_mut(id).support = compute_support(&mut caster, false);
            if self.bodies.tries_to_move(id) {
                return false;
            }
        }
        self.bodies.get_mover_mut(id).activity = Activity::Idle;
        self.caches.record_idle(self.bodies, id);
        true
    }
}
