//! Selects from a neighbor list the few colliders that one move could touch.

use super::move_range::BoundingCircle;
use super::neighbor_list::NeighborList;
use crate::map::BodyId;
use crate::world::bits::iter_bits;
use crate::world::broad_phase::{ColliderId, SpaceView};
use glam::{BVec4A, DVec4};

/// As many batches of four as a `u64` has bits for.
const MAX_BATCH_COUNT: usize = 16;

/// What one move could touch.
#[derive(Default)]
pub struct MoveCandidates {
    /// Rooms, their walls, and the bodies that can stop or carry the mover.
    pub obstacles: Vec<ColliderId>,
    pub non_blocking: Vec<BodyId>,
    /// The packed colliders that are being selected from.
    batches: [[u32; 4]; MAX_BATCH_COUNT],
}

impl MoveCandidates {
    pub fn iter_bodies(&self) -> impl Iterator<Item = BodyId> {
        self.obstacles.iter().filter_map(|collider| collider.get_body()).chain(self.non_blocking.iter().copied())
    }

    /// The tests only set bits, so that all of them together cost one unpredictable branch.
    #[inline(always)]
    pub(super) fn select(&mut self, view: SpaceView, id: BodyId, list: &NeighborList, range: BoundingCircle) {
        let (positions, mut selected, mut batch_count) = (view.bodies.ground_positions.as_slice(), 0, 0);
        let (center, (local_center, radius)) =
            (positions[id.index()] + range.center, list.localize_range(positions[id.index()], range));
        self.obstacles.clear();
        self.non_blocking.clear();
        let mut select = |batch: [u32; 4], lanes: BVec4A| {
            if batch_count == MAX_BATCH_COUNT {
                self.classify_full_batches(view, id, selected);
                (selected, batch_count) = (0, 0);
            }
            self.batches[batch_count % MAX_BATCH_COUNT] = batch;
            (selected, batch_count) = (selected | u64::from(lanes.bitmask()) << (4 * batch_count), batch_count + 1);
        };
        list.get_boundaries().select_nearby(local_center, radius, view.bodies.get(id).size.radius, &mut select);
        for batch in list.get_movers() {
            let [a, b, c, d] = batch.ids.map(|other| positions[other as usize]);
            let (x, z) = (
                (DVec4::new(a.x, b.x, c.x, d.x) - center.x).as_vec4(),
                (DVec4::new(a.y, b.y, c.y, d.y) - center.y).as_vec4(),
            );
            let max_distance = batch.combined_radius + radius;
            select(batch.ids, (x * x + z * z).cmple(max_distance * max_distance));
        }
        self.classify(view, id, selected);
    }

    #[cold]
    #[inline(never)]
    fn classify_full_batches(&mut self, view: SpaceView, id: BodyId, selected: u64) {
        self.classify(view, id, selected);
    }

    /// The edges of one outline come together, and count once.
    #[inline(always)]
    fn classify(&mut self, view: SpaceView, id: BodyId, selected: u64) {
        for collider in iter_bits(selected).map(|bit| ColliderId::unpack(self.batches.as_flattened()[bit % 64])) {
            match collider {
                ColliderId::Body(other) if !view.is_collidable(id, other) => {}
                ColliderId::Body(other) if view.bodies.passes_through(id, other) => {
                    if self.non_blocking.last() != Some(&other) {
                        self.non_blocking.push(other);
                    }
                }
                _ if self.obstacles.last() == Some(&collider) => {}
                _ => self.obstacles.push(collider),
            }
        }
    }

    /// Adds the rooms and solid polygons that the mover may be inside.
    pub(super) fn add_areas(&mut self, list: &NeighborList) {
        let selected_count = self.obstacles.len();
        for area in list.iter_areas() {
            if !self.obstacles[..selected_count].contains(&area) {
                self.obstacles.push(area);
            }
        }
    }
}
