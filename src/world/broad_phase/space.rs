//! One coordinate space: its rooms, its bounds and the broad phase of its bodies. It is derived from the state.

use super::collider::ColliderId;
use super::layers::{BroadPhase, FilterGroupId, SHARED_LAYER};
use crate::geometry::{Aabb, Footprint, PackedAabb, SpatialQuery, StaticIndex, StaticIndexBuilder, TOLERANCE};
use crate::map::{BodyId, Bounds, Map, Room, RoomId, Wall};
use crate::world::state::{BodyChange, BodySet, CollisionFilter};
use fixedbitset::FixedBitSet;
use glam::{DVec3, Vec3Swizzles};
use std::sync::Arc;

#[derive(Clone)]
pub struct Space<'m> {
    pub rooms: &'m [Room],
    pub walls: &'m [Wall],
    pub bounds: Bounds,
    /// Walls, then rooms.
    scenery: Arc<StaticIndex>,
    broad_phase: BroadPhase,
    /// By body.
    groups: Vec<FilterGroupId>,
    /// The layer of each group above. Every move reads it for each neighbor, so it is small enough to stay in the cache.
    layers: Vec<u8>,
    /// The bodies that are in a grid, not a BVH.
    dynamic_bodies: FixedBitSet,
    /// Every query visits everything, to test the broad phase against.
    pub is_exhaustive: bool,
}

impl<'m> Space<'m> {
    pub fn new(map: &'m Map, bodies: &BodySet, is_exhaustive: bool) -> Self {
        let (mut broad_phase, mut groups) = (BroadPhase::default(), Vec::with_capacity(bodies.count()));
        let (mut dynamic_bodies, mut previous) = (FixedBitSet::with_capacity(bodies.count()), None);
        for id in bodies.iter_ids() {
            let key = bodies.get_attributes_id(id).map(|attributes| (attributes, bodies.get(id).is_solid));
            let group = match previous {
                Some((previous_key, group)) if Some(previous_key) == key => group,
                _ => broad_phase.get_or_add_group(bodies.get_filter(id)),
            };
            previous = key.map(|key| (key, group));
            groups.push(group);
            dynamic_bodies.set(id.index(), bodies.get(id).is_mover());
        }
        let static_bodies = bodies.iter_ids().filter(|id| !dynamic_bodies.contains(id.index()));
        broad_phase.build_static_indices(static_bodies.map(|id| (id, groups[id.index()], bodies.get_footprint(id))));
        let (walls, mut scenery) =
            (map.walls.iter().map(|wall| Footprint::Edge(&wall.edge)), StaticIndexBuilder::default());
        for (shape, index) in walls.chain(map.rooms.iter().map(|room| Footprint::Outline(&room.outline))).zip(0..) {
            scenery.add_shape(shape, index);
        }
        Self {
            rooms: &map.rooms,
            walls: &map.walls,
            bounds: map.settings.bounds,
            scenery: Arc::new(scenery.build_index()),
            broad_phase,
            layers: groups.iter().map(|group| group.get_layer() as u8).collect(),
            groups,
            dynamic_bodies,
            is_exhaustive,
        }
    }

    pub fn get_room(&self, id: RoomId) -> &'m Room {
        &self.rooms[id.0 as usize]
    }

    pub fn get_layer(&self, id: BodyId) -> usize {
        self.layers[id.index()].into()
    }

    pub fn get_layer_mask(&self, id: BodyId) -> u64 {
        self.broad_phase.get_layer_mask(self.groups[id.index()])
    }

    pub fn get_filter_layer_mask(&mut self, filter: CollisionFilter) -> u64 {
        let group = self.broad_phase.get_or_add_group(filter);
        self.broad_phase.get_layer_mask(group)
    }

    pub fn get_solid_layer_mask(&self) -> u64 {
        self.broad_phase.solid_layers
    }

    pub fn get_full_layer_mask(&self) -> u64 {
        self.broad_phase.get_full_layer_mask()
    }

    #[inline(always)]
    pub fn filters_accept(&self, a: BodyId, b: BodyId) -> bool {
        match self.get_layer(b) {
            SHARED_LAYER => self.broad_phase.accepts(self.groups[a.index()], self.groups[b.index()]),
            layer => self.get_layer_mask(a) >> layer & 1 == 1,
        }
    }

    /// Maintains the grids that queries on behalf of `id` read. Without that, such queries scan the dynamic bodies.
    #[inline]
    pub fn prepare_queries(&mut self, bodies: &mut BodySet, id: BodyId) {
        let layer_mask = self.get_layer_mask(id) & !self.broad_phase.maintained_layers;
        if layer_mask != 0 {
            self.fill_grids(bodies, layer_mask);
        }
    }

    #[cold]
    fn fill_grids(&mut self, bodies: &mut BodySet, layer_mask: u64) {
        self.broad_phase.maintained_layers |= layer_mask;
        for id in self.iter_dynamic(layer_mask).collect::<Vec<_>>() {
            self.update_region(bodies, id);
            bodies.changes.bodies.push((id, BodyChange::Structure));
        }
    }

    fn iter_dynamic(&self, layer_mask: u64) -> impl Iterator<Item = BodyId> {
        self.dynamic_bodies
            .ones()
            .map(|index| BodyId(index as u32))
            .filter(move |&id| layer_mask >> self.get_layer(id) & 1 == 1)
    }

    /// Takes in a body that has been spawned or mutated. `has_moved` if its AABB is another.
    pub fn update_body(&mut self, bodies: &BodySet, id: BodyId, has_moved: bool) {
        let group = self.broad_phase.get_or_add_group(bodies.get_filter(id));
        let is_static = !has_moved && !bodies.get(id).is_mover() && self.groups.get(id.index()) == Some(&group);
        self.groups.resize(self.groups.len().max(id.index() + 1), group);
        self.groups[id.index()] = group;
        self.layers.resize(self.groups.len(), group.get_layer() as u8);
        self.layers[id.index()] = group.get_layer() as u8;
        if !is_static && !self.dynamic_bodies.contains(id.index()) {
            self.dynamic_bodies.grow_and_insert(id.index());
            self.broad_phase.remove_static(id);
        }
        if self.dynamic_bodies.contains(id.index()) {
            self.update_region(bodies, id);
        }
    }

    /// Sets a dynamic body's region to its AABB.
    pub fn update_region(&mut self, bodies: &BodySet, id: BodyId) {
        self.broad_phase
            .set_region(id, bodies.get(id).is_present().then(|| (bodies.get_aabb(id), self.groups[id.index()])));
    }

    /// Sets a mover's region, which it must stay within.
    pub fn set_region(&mut self, id: BodyId, region: Aabb) {
        self.broad_phase.set_region(id, Some((region, self.groups[id.index()])));
    }

    pub fn get_region(&self, id: BodyId) -> PackedAabb {
        self.broad_phase.get_region(id)
    }

    pub fn prefetch_region(&self, id: BodyId) {
        self.broad_phase.prefetch_region(id);
    }

    /// Visits, once each and in no set order, at least the bodies of these layers that the query finds.
    #[inline]
    pub fn query_bodies(&self, layer_mask: u64, query: &SpatialQuery, mut visit: impl FnMut(BodyId)) {
        if !self.is_exhaustive {
            self.broad_phase.query_static(layer_mask, query, &mut visit);
        }
        self.query_movers(layer_mask, query, visit);
    }

    /// Like [`query_bodies`](Self::query_bodies), but it may leave out the bodies that are not movers.
    #[inline]
    pub fn query_movers(&self, layer_mask: u64, query: &SpatialQuery, mut visit: impl FnMut(BodyId)) {
        if self.is_exhaustive {
            return (0..self.groups.len() as u32).map(BodyId).for_each(visit);
        }
        self.broad_phase.query_dynamic(layer_mask, query, &mut visit);
        let unmaintained = layer_mask & !self.broad_phase.maintained_layers;
        if unmaintained != 0 {
            self.iter_dynamic(unmaintained).for_each(visit);
        }
    }

    /// Visits the dynamic bodies of the maintained layers whose regions intersect `aabb`.
    pub fn query_regions(&self, layer_mask: u64, aabb: Aabb, mut visit: impl FnMut(BodyId)) {
        self.broad_phase.query_dynamic(layer_mask, &SpatialQuery::from_aabb(aabb), &mut visit);
    }

    /// Visits at least the walls and rooms that the query finds.
    #[inline]
    pub fn query_scenery(&self, query: &SpatialQuery, mut visit: impl FnMut(ColliderId)) {
        let wall_count = self.walls.len() as u32;
        let mut visit_index = |index: u32| {
            visit(
                index.checked_sub(wall_count).map_or(ColliderId::Wall(index), |index| ColliderId::Room(RoomId(index))),
            )
        };
        if self.is_exhaustive {
            (0..wall_count + self.rooms.len() as u32).for_each(visit_index)
        } else {
            self.scenery.for_each_match(query, &mut visit_index)
        }
    }

    #[inline]
    pub fn is_in_bounds(&self, position: DVec3) -> bool {
        match self.bounds {
            Bounds::Unbounded => true,
            Bounds::Box { aabb: rect, bottom_y: bottom, top_y: top } => {
                rect.expand_by_margin(TOLERANCE).contains(Aabb::from_circle(position.xz(), 0.0))
                    && (bottom - TOLERANCE..=top + TOLERANCE).contains(&position.y)
            }
            Bounds::Rooms => self.is_in_any_room(position),
        }
    }

    pub fn is_in_any_room(&self, position: DVec3) -> bool {
        let mut is_inside = false;
        self.for_each_room_at(position, |_, _| is_inside = true);
        is_inside
    }

    /// Visits the rooms whose ground or edge `position` is over.
    pub fn for_each_room_at(&self, position: DVec3, mut visit: impl FnMut(RoomId, &Room)) {
        self.query_scenery(&SpatialQuery::from_aabb(Aabb::from_circle(position.xz(), TOLERANCE)), |collider| {
            if let ColliderId::Room(id) = collider
                && self.get_room(id).outline.overlaps(position.xz(), 2.0 * TOLERANCE)
            {
                visit(id, self.get_room(id));
            }
        });
    }
}
