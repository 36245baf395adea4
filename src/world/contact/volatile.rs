//! The few movers and solids that a mover holds. It must find them again on every move to keep them.

use crate::map::BodyId;
use crate::world::state::BodySet;

const CAPACITY: usize = 3;

#[inline]
pub fn is_volatile_contact(bodies: &BodySet, id: BodyId, other: BodyId) -> bool {
    bodies.get(other).is_mover() || !bodies.passes_through(id, other)
}

/// Knowing them saves reading the mover's other contacts. It is packed, as every moving body has one.
#[derive(Clone, Copy, Default)]
#[repr(Rust, packed(2))]
pub struct VolatileContacts {
    ids: [u32; CAPACITY],
    /// Past the capacity, only the count is known.
    count: u8,
}

impl VolatileContacts {
    pub const UNKNOWN: Self = Self { ids: [0; CAPACITY], count: u8::MAX };

    pub fn insert(&mut self, id: BodyId) {
        self.ids[usize::from(self.count).min(CAPACITY - 1)] = id.0;
        self.count = self.count.saturating_add(1);
    }

    pub fn get_count(&self) -> Option<usize> {
        (self.count != u8::MAX).then_some(self.count.into())
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Whether they are known to be exactly `others`.
    #[inline(always)]
    pub fn are_exactly(&self, others: impl Iterator<Item = BodyId>) -> bool {
        let all_lanes = (1 << self.count.min(4)) - 1;
        let find_lanes = |other: BodyId| {
            { self.ids }.iter().rev().fold(0, |lanes, &id| lanes << 1 | u32::from(id == other.0)) & all_lanes
        };
        others.map(find_lanes).fold(0, |seen, lanes| seen | lanes | u32::from(lanes == 0) << 4) == all_lanes
    }
}
