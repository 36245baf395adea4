//! A read-only view of a space and its bodies: pair filtering and candidate queries.

use super::collider::ColliderId;
use super::space::Space;
use crate::geometry::{Footprint, SpatialQuery};
use crate::map::BodyId;
use crate::world::prefetch::prefetch;
use crate::world::state::BodySet;
use smallvec::SmallVec;

#[derive(Clone, Copy)]
pub struct SpaceView<'a> {
    pub bodies: &'a BodySet<'a>,
    pub space: &'a Space<'a>,
}

impl<'a> SpaceView<'a> {
    pub fn new(bodies: &'a BodySet<'a>, space: &'a Space<'a>) -> Self {
        Self { bodies, space }
    }

    /// Whether their filters and the follower hierarchy allow it. Presence is another matter.
    #[inline(always)]
    pub fn can_collide(self, a: BodyId, b: BodyId) -> bool {
        a != b && self.space.filters_accept(a, b) && (self.bodies.hierarchy.is_empty() || !self.are_in_one_chain(a, b))
    }

    #[inline(never)]
    fn are_in_one_chain(self, a: BodyId, b: BodyId) -> bool {
        self.bodies.hierarchy.is_following(a, b) || self.bodies.hierarchy.is_following(b, a)
    }

    /// Whether `other` is present and `id` can collide with it.
    #[inline(always)]
    pub fn is_collidable(self, id: BodyId, other: BodyId) -> bool {
        self.bodies.get(other).is_present() && self.can_collide(id, other)
    }

    #[inline(always)]
    pub fn get_footprint(self, collider: ColliderId) -> Footprint<'a> {
        match collider {
            ColliderId::Body(id) => self.bodies.get_footprint(id),
            ColliderId::Wall(index) => Footprint::Edge(&self.space.walls[index as usize].edge),
            ColliderId::Room(id) => Footprint::Outline(&self.space.get_room(id).outline),
        }
    }

    /// Visits, once each and in no set order, at least what the query finds and `id` can collide with.
    pub fn query_colliders(self, id: BodyId, query: &SpatialQuery, mut visit: impl FnMut(ColliderId)) {
        self.query_candidates(id, self.space.get_layer_mask(id), query, |collider| {
            if collider.get_body().is_none_or(|other| self.is_collidable(id, other)) {
                visit(collider);
            }
        });
    }

    /// Like [`query_colliders`](Self::query_colliders), with some bodies that are not collidable.
    #[inline]
    fn query_candidates(self, id: BodyId, layer_mask: u64, query: &SpatialQuery, mut visit: impl FnMut(ColliderId)) {
        self.space.query_bodies(layer_mask, query, |other| visit(ColliderId::Body(other)));
        if self.bodies.get(id).is_solid {
            self.space.query_scenery(query, visit);
        }
    }

    /// Appends the candidates and prefetches them all before any is read, so that the cache misses overlap.
    #[inline]
    pub fn collect_candidates(
        self,
        id: BodyId,
        layer_mask: u64,
        query: &SpatialQuery,
        candidates: &mut Vec<ColliderId>,
    ) {
        self.query_candidates(id, layer_mask, query, |collider| {
            match collider {
                ColliderId::Body(id) => self.bodies.prefetch_body(id),
                ColliderId::Wall(index) => prefetch(self.space.walls, index as usize),
                ColliderId::Room(id) => prefetch(self.space.rooms, id.0 as usize),
            }
            candidates.push(collider);
        });
    }

    /// The layers of the bodies that `id` could be in contact with, over or under, while neither of the two moves.
    pub fn get_resting_layer_mask(self, id: BodyId) -> u64 {
        let beside = if self.bodies.is_beside_all_solids(id) { self.space.get_solid_layer_mask() } else { 0 };
        self.space.get_layer_mask(id) & !beside
    }

    /// [Collects](Self::collect_candidates) the scenery around `id`, and the bodies of its resting layers.
    #[inline]
    pub fn collect_resting_candidates(self, id: BodyId, candidates: &mut Vec<ColliderId>) {
        self.collect_candidates(
            id,
            self.get_resting_layer_mask(id),
            &SpatialQuery::from_aabb(self.bodies.get_aabb(id)),
            candidates,
        );
    }

    pub fn retain_collidable(self, id: BodyId, candidates: &mut Vec<ColliderId>) {
        candidates.retain(|collider| collider.get_body().is_none_or(|other| self.is_collidable(id, other)));
    }

    /// Includes each collidable body that `id` overlaps or is tangent to. The list does not depend on the broad phase.
    pub fn list_neighbors(self, id: BodyId) -> SmallVec<BodyId, 8> {
        self.list_neighbors_in_layers(id, self.space.get_layer_mask(id))
    }

    /// The [neighbors](Self::list_neighbors) in the [resting layers](Self::get_resting_layer_mask).
    pub fn list_resting_neighbors(self, id: BodyId) -> SmallVec<BodyId, 8> {
        self.list_neighbors_in_layers(id, self.get_resting_layer_mask(id))
    }

    fn list_neighbors_in_layers(self, id: BodyId, layer_mask: u64) -> SmallVec<BodyId, 8> {
        let (aabb, mut neighbors) = (self.bodies.get_aabb(id), SmallVec::new());
        let query = SpatialQuery::from_aabb(aabb);
        self.space.query_bodies(layer_mask, &query, |other| {
            let is_near = || match self.bodies.get_footprint(other) {
                Footprint::Edge(edge) => query.intersects_capsule(edge, 0.0),
                _ => true,
            };
            if layer_mask >> self.space.get_layer(other) & 1 == 1
                && self.is_collidable(id, other)
                && aabb.intersects(self.bodies.get_aabb(other))
                && is_near()
            {
                neighbors.push(other);
            }
        });
        neighbors
    }
}
