//! Bodies with the same filter share a layer, so a query never looks at bodies that it cannot collide with. In each
//! layer, the static bodies are in a BVH and the dynamic ones are in a grid.

use super::grid::Grid;
use crate::geometry::{Aabb, Footprint, PackedAabb, SpatialQuery, StaticIndex, StaticIndexBuilder};
use crate::map::BodyId;
use crate::world::bits::iter_bits;
use crate::world::prefetch::prefetch;
use crate::world::state::CollisionFilter;
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use std::sync::Arc;

pub const LAYER_COUNT: usize = 64;

/// The layer of every filter group that has none of its own.
pub const SHARED_LAYER: usize = LAYER_COUNT - 1;

/// The bodies that have one [`CollisionFilter`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FilterGroupId(u32);

impl FilterGroupId {
    pub fn get_layer(self) -> usize {
        (self.0 as usize).min(SHARED_LAYER)
    }
}

#[derive(Clone, Default)]
struct BroadPhaseLayer {
    static_index: Arc<StaticIndex>,
    grid: Grid,
}

#[derive(Clone, Default)]
pub struct BroadPhase {
    /// Each group's filter, and a bit for each layer that has bodies it accepts.
    groups: Vec<(CollisionFilter, u64)>,
    group_ids: FxHashMap<CollisionFilter, FilterGroupId>,
    layers: Vec<BroadPhaseLayer>,
    /// A bit for each layer whose grid is maintained. One that no mover queries is not.
    pub maintained_layers: u64,
    /// A bit for each layer that has only solids.
    pub solid_layers: u64,
    /// For each body in a grid, its layer and an AABB that it is within.
    grid_layers: Vec<Option<u8>>,
    regions: Vec<PackedAabb>,
    /// The bodies whose entries in a BVH no longer count.
    removed_from_bvh: FixedBitSet,
}

impl BroadPhase {
    pub fn get_or_add_group(&mut self, filter: CollisionFilter) -> FilterGroupId {
        if let Some(&group) = self.group_ids.get(&filter) {
            return group;
        }
        let group = FilterGroupId(self.groups.len() as u32);
        self.group_ids.insert(filter, group);
        self.groups.push((filter, 0));
        self.layers.resize_with(group.get_layer() + 1, BroadPhaseLayer::default);
        self.solid_layers |= u64::from(filter.is_solid && group.get_layer() < SHARED_LAYER) << group.get_layer();
        let mut layer_mask = 0;
        for (layer, (other_filter, other_mask)) in self.groups.iter_mut().take(LAYER_COUNT).enumerate() {
            let accepts = filter.accepts(*other_filter);
            layer_mask |= u64::from(accepts || layer == SHARED_LAYER) << layer;
            *other_mask |= u64::from(accepts) << group.get_layer();
        }
        self.groups[group.0 as usize].1 = layer_mask;
        group
    }

    /// A bit for each layer that has bodies which `group` accepts.
    pub fn get_layer_mask(&self, group: FilterGroupId) -> u64 {
        self.groups[group.0 as usize].1
    }

    /// A bit for each layer.
    pub fn get_full_layer_mask(&self) -> u64 {
        !u64::MAX.unbounded_shl(self.layers.len() as u32)
    }

    pub fn accepts(&self, a: FilterGroupId, b: FilterGroupId) -> bool {
        self.groups[a.0 as usize].0.accepts(self.groups[b.0 as usize].0)
    }

    pub fn build_static_indices<'a>(&mut self, bodies: impl Iterator<Item = (BodyId, FilterGroupId, Footprint<'a>)>) {
        let mut builders = vec![StaticIndexBuilder::default(); self.layers.len()];
        bodies.for_each(|(id, group, shape)| builders[group.get_layer()].add_shape(shape, id.0));
        self.layers
            .iter_mut()
            .zip(builders)
            .for_each(|(layer, builder)| layer.static_index = Arc::new(builder.build_index()));
    }

    pub fn remove_static(&mut self, id: BodyId) {
        self.removed_from_bvh.grow_and_insert(id.index());
    }

    /// The latest region of a dynamic body whose layer is maintained.
    pub fn get_region(&self, id: BodyId) -> PackedAabb {
        self.regions.get(id.index()).copied().unwrap_or(PackedAabb::EMPTY)
    }

    pub fn prefetch_region(&self, id: BodyId) {
        prefetch(&self.regions, id.index());
    }

    /// `None` takes the body out of its grid.
    pub fn set_region(&mut self, id: BodyId, region: Option<(Aabb, FilterGroupId)>) {
        if let Some(layer) = self.grid_layers.get_mut(id.index()).and_then(Option::take) {
            self.layers[usize::from(layer)].grid.remove(id, self.regions[id.index()]);
        }
        if let Some((aabb, group)) = region.filter(|(_, group)| self.maintained_layers >> group.get_layer() & 1 == 1) {
            if self.regions.len() <= id.index() {
                self.regions.resize(id.index() + 1, PackedAabb::EMPTY);
                self.grid_layers.resize(id.index() + 1, None);
            }
            (self.grid_layers[id.index()], self.regions[id.index()]) =
                (Some(group.get_layer() as u8), PackedAabb::new(aabb));
            self.layers[group.get_layer()].grid.insert(id, self.regions[id.index()]);
        }
    }

    /// Finds static bodies even while they are not present.
    #[inline]
    pub fn query_static(&self, layer_mask: u64, query: &SpatialQuery, visit: &mut impl FnMut(BodyId)) {
        for layer in iter_bits(layer_mask) {
            self.layers[layer].static_index.for_each_match(query, |id| {
                if !self.removed_from_bvh.contains(id as usize) {
                    visit(BodyId(id));
                }
            });
        }
    }

    #[inline]
    pub fn query_dynamic(&self, layer_mask: u64, query: &SpatialQuery, visit: &mut impl FnMut(BodyId)) {
        iter_bits(layer_mask).for_each(|layer| self.layers[layer].grid.query(query, visit));
    }
}
