//! The caches of the movement phase behind one interface, and their invalidation.

mod scheduling;
mod shortcuts;

use super::active_set::{ActiveSet, WORD_BITS, remove_bit};
use super::coincident_movers::CoincidentMovers;
use super::extrapolation::Extrapolator;
use super::move_cache::{MoveCache, MoveCacheState};
use super::move_range::{BoundingCircle, get_margin};
use super::neighbor_list_update::NeighborLists;
use crate::map::BodyId;
use crate::world::bits::iter_bits;
use crate::world::broad_phase::Space;
use crate::world::contact::VolatileContacts;
use crate::world::state::{Activity, BodyChange, BodySet};
use fixedbitset::FixedBitSet;
use glam::{DVec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

/// The default knows nothing, and learns it all from the state.
#[derive(Default)]
pub struct MoveCaches {
    is_initialized: bool,
    active: ActiveSet,
    /// Active movers whose moves would get nowhere, for as long as no neighbor moves or changes.
    blocked: FixedBitSet,
    coincident: CoincidentMovers,
    extrapolator: Extrapolator,
    lists: NeighborLists,
    /// For a mover, the idle movers that hold it or stand on it.
    watchers: FxHashMap<BodyId, Vec<BodyId>>,
    /// The idle movers whose contacts or support may have changed.
    unreviewed: Vec<BodyId>,
    /// The turns that this frame began with, in order, and how many have been run.
    expected_turns: Vec<BodyId>,
    turn_count: usize,
}

impl MoveCaches {
    pub fn begin_frame(&mut self, bodies: &mut BodySet, space: &mut Space) {
        if !self.is_initialized || space.is_exhaustive || bodies.changes.has_overflowed {
            self.reset(bodies);
        }
        self.apply_changes(bodies, space);
        self.extrapolator.fire_timers(bodies.frame);
        self.coincident.clear();
        self.expected_turns.clear();
        self.turn_count = 0;
        let mut word_index = 0;
        while let Some(index) = self.active.find_next_word(word_index) {
            let movers = self.get_due_movers(index);
            self.expected_turns.extend(iter_bits(movers).map(|bit| BodyId((WORD_BITS * index + bit) as u32)));
            word_index = index + 1;
        }
    }

    fn reset(&mut self, bodies: &mut BodySet) {
        *self = Self { is_initialized: true, ..Self::default() };
        bodies.changes.regions.clear();
        bodies.changes.has_overflowed = false;
        self.lists.reserve(
            bodies
                .iter_ids()
                .filter_map(|id| bodies.find_mover(id))
                .filter(|mover| mover.activity != Activity::Idle)
                .count(),
        );
        for id in bodies.iter_ids() {
            match bodies.find_mover(id).map(|mover| mover.activity) {
                Some(Activity::Idle) => self.unreviewed.push(id),
                Some(_) => self.activate(id),
                None => {}
            }
        }
    }

    /// Empties the bodies' change log.
    pub fn apply_changes(&mut self, bodies: &mut BodySet, space: &mut Space) {
        let mut changes = std::mem::take(&mut bodies.changes);
        for &(aabb, filter) in &changes.regions {
            let layer_mask = space.get_filter_layer_mask(filter);
            space.query_regions(layer_mask, aabb, |id| {
                self.invalidate_move_cache(id);
                self.lists.get_mut(id).expire();
            });
        }
        for (index, &(id, change)) in changes.bodies.iter().enumerate() {
            if let Some(&(later, _)) = changes.bodies.get(index + 16) {
                self.lists.prefetch_list(later);
                bodies.prefetch_mover(later);
            }
            self.apply_change(bodies, id, change);
        }
        changes.clear();
        bodies.changes = changes;
    }

    #[inline]
    fn apply_change(&mut self, bodies: &BodySet, id: BodyId, change: BodyChange) {
        let Some(mover) = bodies.find_mover(id) else { return };
        match change {
            BodyChange::StepDuration(frame_count) => {
                self.lists.get_mut(id).set_step_duration(bodies.frame, frame_count)
            }
            BodyChange::Step => {
                // One that is walking stays so with its new step.
                let (MoveCache { state, is_walking, .. }, step) = (self.lists.get(id).move_cache, mover.step.xz());
                self.activate(id);
                if is_walking && state != MoveCacheState::Invalid && !is_negligible(bodies, id, step) {
                    let length = step.length();
                    let mut cache = MoveCache::new(step, length, BoundingCircle::from_slide(step, length), true);
                    cache.state = state;
                    self.lists.get_mut(id).move_cache = cache;
                }
            }
            BodyChange::Motion => self.activate(id),
            BodyChange::Contacts | BodyChange::Structure => {
                self.invalidate_move_cache(id);
                self.lists.get_mut(id).volatile_contacts = VolatileContacts::UNKNOWN;
                self.unreviewed.push(id);
                if let BodyChange::Structure = change {
                    self.invalidate_list(id);
                    if !bodies.get(id).is_present() {
                        self.lists.release(id);
                        self.watchers.remove(&id);
                    }
                }
            }
        }
    }

    fn activate(&mut self, id: BodyId) {
        self.lists.allocate(id);
        self.invalidate_move_cache(id);
        self.active.insert(id);
    }

    #[inline]
    pub fn invalidate_move_cache(&mut self, id: BodyId) {
        self.extrapolator.stop(id);
        remove_bit(&mut self.blocked, id.index());
        self.lists.get_mut(id).move_cache.state = MoveCacheState::Invalid;
    }

    fn invalidate_list(&mut self, id: BodyId) {
        self.invalidate_move_cache(id);
        self.lists.get_mut(id).invalidate();
    }
}

/// Whether rounding could swallow the displacement, which would then not be a `move`.
fn is_negligible(bodies: &BodySet, id: BodyId, displacement: DVec2) -> bool {
    displacement.abs().cmplt(DVec2::splat(get_margin(bodies.get_ground_position(id)))).all()
}
