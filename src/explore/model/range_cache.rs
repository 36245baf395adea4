//! The distances between borders that have been computed.

use super::state::Anchor;
use crate::explore::ground::{DistanceField, Partition, measure_segment_distance};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct RangeCache {
    /// By the indices of two portals, and the bits of a distance.
    proximities: FxHashMap<(usize, usize, u64), bool>,
    /// By the indices of a shape and a portal.
    pub pass_counts: FxHashMap<(usize, usize), usize>,
    /// By anchor and frame count, with the result for each portal that has been tested.
    pub fields: FxHashMap<(Anchor, u64), (DistanceField, FxHashMap<usize, bool>)>,
}

impl RangeCache {
    pub fn are_portals_near(&mut self, partition: &Partition, indices: [usize; 2], distance: f64) -> bool {
        let [a, b] = indices.map(|index| &partition.portals[index]);
        a.aabb.expand_by_margin(distance + 1.0).intersects(b.aabb)
            && *self.proximities.entry((indices[0], indices[1], distance.to_bits())).or_insert_with(|| {
                a.pieces.iter().any(|own| {
                    b.pieces.iter().any(|other| measure_segment_distance(own.segment, other.segment) <= distance)
                })
            })
    }
}
