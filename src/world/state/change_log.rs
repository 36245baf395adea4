//! What has changed since the caches last looked. It is the only way in which they are invalidated.

use super::collision_filter::CollisionFilter;
use crate::geometry::Aabb;
use crate::map::BodyId;

/// Past this many regions, rebuilding the caches costs less than reading the log.
const MAX_REGION_COUNT: usize = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub enum BodyChange {
    /// Its scripted step is another.
    Step,
    /// Its step is expected to last this many frames. It only tells how far to look ahead.
    StepDuration(u16),
    /// Its velocity, support or path is another.
    Motion,
    /// A contact began or ended without a move.
    Contacts,
    /// Anything else: its presence, position, size, attributes, leader or followers.
    Structure,
}

#[derive(Clone, Debug, Default)]
pub struct ChangeLog {
    pub bodies: Vec<(BodyId, BodyChange)>,
    /// Where a body with this filter has appeared or disappeared.
    pub regions: Vec<(Aabb, CollisionFilter)>,
    /// Entries have been discarded, so everything must be taken as changed.
    pub has_overflowed: bool,
}

impl ChangeLog {
    pub fn record_region(&mut self, aabb: Aabb, filter: CollisionFilter) {
        if self.regions.len() == MAX_REGION_COUNT {
            self.clear();
            self.has_overflowed = true;
        }
        if self.regions.last() != Some(&(aabb, filter)) {
            self.regions.push((aabb, filter));
        }
    }

    pub fn clear(&mut self) {
        self.bodies.clear();
        self.regions.clear();
        self.has_overflowed = false;
    }
}
