//! An index of shapes that do not move, each in the structure that suits it.

use super::edge_tree::EdgeTree;
use super::{Bvh, Edge, Footprint, PackedAabb, SpatialQuery};

#[derive(Clone, Default)]
pub struct StaticIndexBuilder {
    aabbs: Vec<(PackedAabb, u32)>,
    diagonals: Vec<(Edge, u32)>,
}

impl StaticIndexBuilder {
    #[inline]
    pub fn add_shape(&mut self, shape: Footprint, value: u32) {
        match shape {
            Footprint::Edge(edge) if EdgeTree::is_long_diagonal(edge) => self.diagonals.push((*edge, value)),
            _ => self.aabbs.push((PackedAabb::new(shape.get_aabb()), value)),
        }
    }

    pub fn build_index(self) -> StaticIndex {
        StaticIndex { bvh: Bvh::from_packed(&self.aabbs), diagonals: EdgeTree::new(self.diagonals) }
    }
}

#[derive(Default)]
pub struct StaticIndex {
    bvh: Bvh,
    diagonals: EdgeTree,
}

impl StaticIndex {
    /// Visits, once each, the value of at least each shape that has a point in `query`.
    #[inline]
    pub fn for_each_match(&self, query: &SpatialQuery, mut visit: impl FnMut(u32)) {
        self.bvh.for_each_match(query, &mut visit);
        self.diagonals.for_each_match(query, visit);
    }
}
