//! Advances steady movers that have no other mover near, without collision tests.
//!
//! It works out on which frames a mover's straight line reaches a boundary. Until then it only adds, and on a frame that
//! crosses one trigger's boundary, only that trigger is tested.

use super::active_set::{WORD_BITS, get_word, remove_bit};
use super::move_range::{count_moves_within, get_margin};
use super::neighbor_list::NeighborList;
use crate::geometry::{Sweep, fast_min};
use crate::map::{BodyId, Bounds, Frame, MAX_BODY_COUNT};
use crate::world::broad_phase::SpaceView;
use fixedbitset::FixedBitSet;
use glam::DVec2;

/// A frame is known here by its last byte, so no extrapolation is longer than this.
const MAX_HORIZON: u8 = u8::MAX - 1;

/// The horizon is this factor times the frame count since the mover's previous extrapolation began, so one that keeps
/// turning looks only a little ahead.
const HORIZON_GROWTH_FACTOR: u8 = 16;

/// Adding this changes nothing, not even the sign of a zero.
const NO_DISPLACEMENT: DVec2 = DVec2::splat(-0.0);

/// A large map has several for each mover, so it is packed.
#[derive(Clone, Copy)]
struct ExtrapolationTimer {
    /// The mover's id, and under it the frame on which the extrapolation began. A later one makes the timer void.
    token: u32,
    /// The trigger whose boundary it crosses; the mover itself if the extrapolation ends.
    other: BodyId,
}

const _: () = assert!(MAX_BODY_COUNT < 1 << 24);

impl ExtrapolationTimer {
    const NONE: Self = Self { token: u32::MAX, other: BodyId(0) };

    fn get_mover(self) -> BodyId {
        BodyId(self.token >> 8)
    }
}

#[derive(Default)]
pub struct Extrapolator {
    movers: FixedBitSet,
    /// Those that cross a boundary on this frame.
    crossing_movers: FixedBitSet,
    /// By body, as far as the last that has been extrapolated.
    displacements: Vec<DVec2>,
    latest_timers: Vec<ExtrapolationTimer>,
    /// By the last byte of their frame.
    timers: Vec<Vec<ExtrapolationTimer>>,
    /// A buffer: after how many frames the mover crosses each boundary.
    crossings: Vec<(u8, BodyId)>,
}

impl Extrapolator {
    pub fn get_word(&self, index: usize) -> u64 {
        get_word(&self.movers, index)
    }

    pub fn get_crossing_word(&self, index: usize) -> u64 {
        get_word(&self.crossing_movers, index)
    }

    pub fn get_displacement(&self, id: BodyId) -> DVec2 {
        self.displacements.get(id.index()).copied().unwrap_or_default()
    }

    /// The body whose boundary the mover crosses on this frame.
    pub fn take_crossing(&mut self, id: BodyId) -> Option<BodyId> {
        remove_bit(&mut self.crossing_movers, id.index()).then(|| self.latest_timers[id.index()].other)
    }

    /// For a steady mover that has just moved, and whose `list` has no mover.
    #[inline(never)]
    pub fn start(&mut self, view: SpaceView, id: BodyId, list: &NeighborList) {
        let (position, frame) = (view.bodies.get_ground_position(id), view.bodies.frame);
        let sweep = Sweep {
            origin: position,
            displacement: list.move_cache.displacement,
            radius: view.bodies.get(id).size.radius,
        };
        let horizon = self.choose_horizon(id, frame);
        let horizon = list.count_remaining_steps(frame).map_or(horizon, |count| horizon.min(count - 1));
        let mut max_frame_count = fast_min(list.count_covered_moves(position), horizon.into());
        if let Bounds::Box { aabb: rect, .. } = view.space.bounds {
            let in_bounds = count_moves_within(
                position - rect.get_center(),
                sweep.displacement,
                rect.get_size() * 0.5 - get_margin(position),
            );
            max_frame_count = fast_min(in_bounds, max_frame_count);
        }
        let frame_count = list.get_boundaries().count_skippable_frames(
            &sweep,
            list.tolerance,
            max_frame_count as u8,
            &mut self.crossings,
        );
        if frame_count == 0 {
            return;
        }
        if self.displacements.len() <= id.index() {
            self.grow(id.index() + WORD_BITS);
        }
        let end = ExtrapolationTimer { token: id.0 << 8 | u32::from(frame.0 as u8), other: id };
        self.movers.insert(id.index());
        (self.displacements[id.index()], self.latest_timers[id.index()]) = (sweep.displacement, end);
        for (delay, other) in
            self.crossings.iter().copied().filter(|crossing| crossing.0 < frame_count).chain([(frame_count, id)])
        {
            self.timers[usize::from((frame.0 as u8).wrapping_add(delay + 1))].push(ExtrapolationTimer { other, ..end });
        }
    }

    fn choose_horizon(&self, id: BodyId, frame: Frame) -> u8 {
        let latest = self.latest_timers.get(id.index()).filter(|timer| timer.get_mover() == id);
        let elapsed = latest.map_or(u8::MAX, |timer| (frame.0 as u8).wrapping_sub(timer.token as u8));
        elapsed.saturating_mul(HORIZON_GROWTH_FACTOR).clamp(HORIZON_GROWTH_FACTOR, MAX_HORIZON)
    }

    #[cold]
    fn grow(&mut self, body_count: usize) {
        self.movers.grow(body_count);
        self.crossing_movers.grow(body_count);
        self.displacements.resize(body_count, NO_DISPLACEMENT);
        self.latest_timers.resize(body_count, ExtrapolationTimer::NONE);
        self.timers.resize(usize::from(u8::MAX) + 1, Vec::new());
    }

    #[inline]
    pub fn stop(&mut self, id: BodyId) {
        if remove_bit(&mut self.movers, id.index()) {
            self.crossing_movers.remove(id.index());
            self.displacements[id.index()] = NO_DISPLACEMENT;
        }
    }

    /// Ends the extrapolations that are over on `frame`, and marks the movers that cross a boundary.
    pub fn fire_timers(&mut self, frame: Frame) {
        let mut timers = self.timers.get_mut(usize::from(frame.0 as u8)).map(std::mem::take).unwrap_or_default();
        timers.retain(|timer| {
            self.movers.contains(timer.get_mover().index())
                & (self.latest_timers[timer.get_mover().index()].token == timer.token)
        });
        for timer in timers {
            let id = timer.get_mover();
            if timer.other == id {
                self.stop(id);
            } else {
                self.crossing_movers.insert(id.index());
                self.latest_timers[id.index()] = timer;
            }
        }
    }

    /// Moves the extrapolated `movers` of one word. The bodies between them must have no turn, or be extrapolated too.
    #[inline(always)]
    pub fn advance(&self, positions: &mut [DVec2], word_index: usize, movers: u64) {
        let start = WORD_BITS * word_index;
        let range = start + movers.trailing_zeros() as usize..start + movers.bit_width() as usize;
        let (positions, displacements) =
            (positions[range.clone()].as_chunks_mut::<4>(), self.displacements[range].as_chunks::<4>());
        let add = |positions: &mut [DVec2], displacements: &[DVec2]| {
            positions.iter_mut().zip(displacements).for_each(|(position, &displacement)| *position += displacement)
        };
        positions
            .0
            .iter_mut()
            .zip(displacements.0)
            .for_each(|(positions, displacements)| add(positions, displacements));
        add(positions.1, displacements.1);
    }
}
