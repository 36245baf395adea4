//! A static bounding volume hierarchy. Unlike that of a grid, its cost is independent of the distribution of AABB
//! sizes.

use super::{Aabb, PackedAabb, SpatialQuery};
use glam::Vec4;
use smallvec::SmallVec;

const BRANCHING_FACTOR: usize = 8;

/// The minimum number of items per partition for which partitioning runs in parallel.
const MIN_PARALLEL_ITEM_COUNT: usize = 16_384;

/// The four packed components of eight child AABBs, laid out so that four children are tested at once.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct BvhNode([[Vec4; 2]; 4]);

/// AABBs, each with a caller-defined value.
#[derive(Debug, Default)]
pub struct Bvh {
    /// Leaf level first. Child `k` of node `n` is the node, or value, at index `8 n + k` of the level below.
    levels: Vec<Vec<BvhNode>>,
    values: Vec<u32>,
}

impl BvhNode {
    fn new(children: impl Iterator<Item = PackedAabb>) -> Self {
        let mut node = Self([[PackedAabb::EMPTY.0; 2]; 4]);
        for (child_index, child) in children.enumerate() {
            (0..4).for_each(|component| node.0[component][child_index / 4][child_index % 4] = child.0[component]);
        }
        node
    }

    fn get_bounds(&self) -> PackedAabb {
        PackedAabb(Vec4::from_array(self.0.map(|[low, high]| low.min(high).min_element())))
    }

    fn get_child_bounds(&self, child_index: usize) -> PackedAabb {
        PackedAabb(Vec4::from_array(self.0.map(|component| component[child_index / 4][child_index % 4])))
    }

    /// A mask with one bit set for each child that is within `limits`.
    #[inline(always)]
    fn get_overlap_mask(&self, limits: &[Vec4; 4]) -> u32 {
        let get_half_mask = |half_index: usize| {
            let test_component =
                |component_index: usize| self.0[component_index][half_index].cmple(limits[component_index]);
            (test_component(0) & test_component(1) & test_component(2) & test_component(3)).bitmask()
        };
        get_half_mask(0) | get_half_mask(1) << 4
    }
}

impl Bvh {
    pub fn new(items: impl Iterator<Item = (Aabb, u32)>) -> Self {
        Self::from_packed(&items.map(|(aabb, value)| (PackedAabb::new(aabb), value)).collect::<Vec<_>>())
    }

    pub fn from_packed(items: &[(PackedAabb, u32)]) -> Self {
        let get_center_key = |PackedAabb(bounds): PackedAabb| {
            [bounds.x - bounds.z, bounds.y - bounds.w]
                .map(|coordinate| convert_sortable_bits(coordinate.to_bits() as i32))
        };
        let mut order: Vec<_> = items.iter().zip(0..).map(|(item, index)| (get_center_key(item.0), index)).collect();
        partition_centers(&mut order);
        let create_leaf =
            |chunk: &[([i32; 2], u32)]| BvhNode::new(chunk.iter().map(|&(_, index)| items[index as usize].0));
        let mut levels: Vec<Vec<BvhNode>> = vec![order.chunks(BRANCHING_FACTOR).map(create_leaf).collect()];
        while let Some(child_level) = levels.last().filter(|level| level.len() > 1) {
            levels.push(
                child_level
                    .chunks(BRANCHING_FACTOR)
                    .map(|chunk| BvhNode::new(chunk.iter().map(BvhNode::get_bounds)))
                    .collect(),
            );
        }
        Self { levels, values: order.iter().map(|&(_, index)| items[index as usize].1).collect() }
    }

    /// All values, ordered so that those of nearby AABBs are adjacent.
    pub fn get_values(&self) -> &[u32] {
        &self.values
    }

    /// Visits the value of each AABB that `query` intersects, in storage order.
    #[inline]
    pub fn for_each_match(&self, query: &SpatialQuery, mut visit: impl FnMut(u32)) {
        if self.values.is_empty() {
            return;
        }
        let mut node_indices = SmallVec::new();
        let leaf_start = self.traverse_levels(query, &mut node_indices);
        node_indices[leaf_start..].iter().for_each(|&leaf_index| visit(self.values[leaf_index as usize]));
    }

    /// Appends the matching nodes to `node_indices` breadth first, so that memory latencies overlap. Returns the index
    /// of the first leaf.
    fn traverse_levels(&self, query: &SpatialQuery, node_indices: &mut SmallVec<u32, 64>) -> usize {
        let (limits, mut level_start) = (query.limits.to_array().map(Vec4::splat), 0);
        node_indices.push(0);
        for (height, level) in self.levels.iter().enumerate().rev() {
            let parents = level_start..node_indices.len();
            level_start = parents.end;
            for index in parents {
                let (parent, node) = (node_indices[index], &level[node_indices[index] as usize]);
                if height == 0 {
                    prefetch_index::prefetch_index(&self.values, parent as usize * BRANCHING_FACTOR);
                }
                let mut child_mask = node.get_overlap_mask(&limits);
                while child_mask != 0 {
                    let child_index = child_mask.trailing_zeros();
                    if query.sweep.is_none() || query.intersects_sweep_line(node.get_child_bounds(child_index as usize))
                    {
                        node_indices.push(parent * BRANCHING_FACTOR as u32 + child_index);
                    }
                    child_mask &= child_mask - 1;
                }
            }
        }
        level_start
    }
}

/// Converts float bits to an integer with the same ordering, which compares faster. It is its own inverse.
fn convert_sortable_bits(bits: i32) -> i32 {
    bits ^ ((bits >> 31) as u32 >> 1) as i32
}

/// Reorders `centers` so that every aligned chunk of 8, 64, 512... items is spatially compact.
fn partition_centers(centers: &mut [([i32; 2], u32)]) {
    if centers.len() <= BRANCHING_FACTOR {
        return;
    }
    let sample = centers
        .iter()
        .step_by(centers.len().div_ceil(16))
        .map(|(center, _)| center.map(|coordinate| f32::from_bits(convert_sortable_bits(coordinate) as u32)).into());
    let (min, max) = sample
        .fold((glam::Vec2::MAX, glam::Vec2::MIN), |(min, max), coordinate| (min.min(coordinate), max.max(coordinate)));
    let axis = usize::from(max.y - min.y > max.x - min.x);
    let split_index = centers.len().next_power_of_two() / 2;
    centers.select_nth_unstable_by_key(split_index, |center| center.0[axis % 2]);
    let (lower_half, upper_half) = centers.split_at_mut(split_index);
    if split_index < MIN_PARALLEL_ITEM_COUNT {
        (partition_centers(lower_half), partition_centers(upper_half))
    } else {
        rayon::join(|| partition_centers(lower_half), || partition_centers(upper_half))
    };
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::{Edge, Sweep};
    use glam::DVec2;
    use proptest::prelude::*;

    fn generate_point() -> impl Strategy<Value = DVec2> {
        (-500.0..500.0, -500.0..500.0).prop_map(|(x, z)| DVec2::new(x, z))
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn query_visits_each_overlapped_edge_exactly_once(
            endpoints in prop::collection::vec((generate_point(), generate_point(), 0.001..1.0), 0..200),
            (origin, displacement, radius) in (generate_point(), generate_point(), 0.1..50.0),
        ) {
            let edges: Vec<_> = endpoints.iter().map(|&(a, b, scale)| Edge::new(a, a + b * scale * scale)).collect();
            let sweep = Sweep { origin, displacement, radius };
            let mut visit_counts = vec![0; edges.len()];
            Bvh::new(edges.iter().map(Edge::get_aabb).zip(0..)).for_each_match(&SpatialQuery::from_sweep(&sweep), |index| visit_counts[index as usize] += 1);
            for (edge, visit_counts) in edges.iter().zip(visit_counts) {
                prop_assert!(visit_counts == 1 || visit_counts == 0 && edge.find_overlap_interval(&sweep).is_none());
            }
        }
    }
}
