//! Which turns to run. A word is [`WORD_BITS`] bodies, as bits.

use super::MoveCaches;
use crate::map::BodyId;
use crate::world::bits::iter_bits;
use crate::world::cache::active_set::{WORD_BITS, get_word};
use crate::world::contact::Turn;
use crate::world::state::BodySet;
use fixedbitset::FixedBitSet;
use glam::DVec2;

/// Each level of what a turn reads is prefetched this many turns before the next level.
const PREFETCH_DISTANCE: usize = 3;

impl MoveCaches {
    /// Includes every mover that is not idle. `None` if that is not known just now.
    pub fn iter_active(&self, bodies: &BodySet) -> Option<impl Iterator<Item = BodyId>> {
        let words = std::iter::successors(self.active.find_next_word(0), |index| self.active.find_next_word(index + 1));
        let active = words.flat_map(|index| {
            iter_bits(self.active.get_word(index)).map(move |bit| BodyId((WORD_BITS * index + bit) as u32))
        });
        (self.is_initialized && !bodies.changes.has_overflowed)
            .then(|| active.chain(bodies.changes.bodies.iter().map(|&(id, _)| id)))
    }

    /// False only if all the bodies in `ids` were idle in the latest movement phase.
    pub fn may_be_active(&self, ids: &FixedBitSet) -> bool {
        let mut words = std::iter::successors(self.find_next_word(0), |index| self.find_next_word(index + 1));
        !self.is_initialized || words.any(|index| self.active.get_word(index) & get_word(ids, index) != 0)
    }

    pub fn find_next_word(&self, start: usize) -> Option<usize> {
        self.active.find_next_word(start)
    }

    /// The movers of a word whose turns cannot be skipped.
    #[inline(always)]
    pub fn get_due_movers(&self, word_index: usize) -> u64 {
        self.active.get_word(word_index)
            & !self.extrapolator.get_word(word_index)
            & !get_word(&self.blocked, word_index)
    }

    /// Skips the turns of the extrapolated and blocked movers in `mask`. Appends those that cross a boundary, or with
    /// `records_all` every one.
    #[inline(always)]
    pub fn skip_turns(
        &mut self,
        bodies: &mut BodySet,
        word_index: usize,
        mask: u64,
        records_all: bool,
        turns: &mut Vec<Turn>,
    ) {
        let (extrapolated, blocked) =
            (self.extrapolator.get_word(word_index) & mask, get_word(&self.blocked, word_index) & mask);
        if extrapolated != 0 {
            self.extrapolator.advance(&mut bodies.ground_positions, word_index, extrapolated);
        }
        let recorded = if records_all {
            extrapolated | blocked
        } else {
            self.extrapolator.get_crossing_word(word_index) & extrapolated
        };
        for bit in iter_bits(recorded) {
            let id = BodyId((WORD_BITS * word_index + bit) as u32);
            turns.push(match self.extrapolator.take_crossing(id) {
                Some(other) => Turn::Crossing { id, other },
                None => {
                    let is_blocked = blocked >> bit & 1 == 1;
                    Turn::Unchanged { id, has_moved: !is_blocked, may_hold_movers: is_blocked }
                }
            });
        }
    }

    /// How far a turn that has just been [skipped](Self::skip_turns) took its mover.
    pub fn get_skipped_displacement(&self, id: BodyId) -> DVec2 {
        self.extrapolator.get_displacement(id)
    }

    /// Prefetches what the turns after that of `id` will read, each thing in time for what it leads to.
    #[inline(always)]
    pub fn prefetch_turns(&mut self, bodies: &BodySet, id: BodyId) {
        let later =
            self.expected_turns.get(self.turn_count..).and_then(<[_]>::first_chunk::<{ 4 * PREFETCH_DISTANCE }>);
        if let Some(later) = later.filter(|later| later[0] <= id) {
            bodies.prefetch_body(later[4 * PREFETCH_DISTANCE - 1]);
            bodies.prefetch_mover(later[3 * PREFETCH_DISTANCE - 1]);
            self.lists.prefetch_list(later[3 * PREFETCH_DISTANCE - 1]);
            let list = self.lists.get(later[2 * PREFETCH_DISTANCE - 1]);
            list.prefetch_block();
            list.recent_obstacles.iter().for_each(|&other| bodies.prefetch_body(other));
            bodies.prefetch_shape(self.lists.get(later[PREFETCH_DISTANCE - 1]).recent_obstacles[0]);
            self.turn_count += 1;
        }
    }

    /// For a mover that turned out to have no move of its own.
    pub fn record_idle(&mut self, bodies: &BodySet, id: BodyId) {
        self.active.remove(id);
        self.invalidate_move_cache(id);
        self.unreviewed.extend(bodies.hierarchy.collect_subtree(id));
        // Ending the script of a removed mover wakes it, which gives it a list again.
        if !bodies.get(id).is_present() {
            self.lists.release(id);
        }
    }

    /// Includes every idle mover that a neighbor may have left, in no set order.
    pub fn take_unreviewed(&mut self) -> Vec<BodyId> {
        std::mem::take(&mut self.unreviewed)
    }

    /// Has the idle `watcher` reviewed when the mover `id` next moves.
    pub fn add_watcher(&mut self, id: BodyId, watcher: BodyId) {
        let watchers = self.watchers.entry(id).or_default();
        if watchers.len() == watchers.capacity() {
            watchers.sort_unstable();
            watchers.dedup();
            watchers.reserve(watchers.len());
        }
        watchers.push(watcher);
    }
}
