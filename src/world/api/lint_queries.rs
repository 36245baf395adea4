//! What the lints ask of a world that is not running.

use super::world::World;
use crate::geometry::Edge;
use crate::map::{BodyId, Map, RoomId};
use crate::world::query;
use crate::world::route::ReachabilityQuery;
use crate::world::state::CollisionFilter;
use glam::DVec3;
use std::sync::Arc;

impl<'m> World<'m> {
    /// Equal for two bodies that can collide with the same bodies.
    pub(crate) fn get_collision_filter(&self, id: BodyId) -> CollisionFilter {
        self.get_body_set().get_filter(id)
    }

    /// Whether one of two bodies is solid, and their filters accept each other.
    pub(crate) fn filters_accept(&self, a: BodyId, b: BodyId) -> bool {
        self.simulation.space.filters_accept(a, b)
    }

    /// [`filters_accept`](Self::filters_accept) for two bodies as `map` declares them.
    pub(crate) fn declared_filters_accept(map: &Map, a: BodyId, b: BodyId) -> bool {
        let get_filter = |id: BodyId| {
            CollisionFilter::new(map.bodies[id.index()].is_solid(), map.get_attributes(id), &map.filter_flags)
        };
        get_filter(a).accepts(get_filter(b))
    }

    /// A platform passes through rooms and still solids, so no position of it is inside one.
    pub(crate) fn is_platform(&self, id: BodyId) -> bool {
        self.get_body_set().get(id).is_platform
    }

    pub(crate) fn is_in_bounds(&self, position: DVec3) -> bool {
        self.simulation.space.is_in_bounds(position)
    }

    pub(crate) fn is_in_any_room(&self, position: DVec3) -> bool {
        self.simulation.space.is_in_any_room(position)
    }

    pub(crate) fn find_nearest_room_edge(&self, position: DVec3) -> Option<(RoomId, usize, Edge)> {
        query::find_nearest_room_edge(&self.simulation.space, position)
    }

    pub(crate) fn list_penetrated_solids(&self, id: BodyId, position: DVec3) -> Vec<BodyId> {
        query::list_penetrated_solids(self.get_view(), id, position)
    }

    pub(crate) fn find_overlapping_wall(&self, id: BodyId, position: DVec3) -> Option<RoomId> {
        query::find_overlapping_wall(self.get_view(), id, position)
    }

    pub(crate) fn find_surrounding_pillar(&self, id: BodyId, position: DVec3) -> Option<RoomId> {
        query::find_surrounding_pillar(self.get_view(), id, position)
    }

    /// See [`ReachabilityQuery::new`].
    pub(crate) fn query_reachability(
        &self,
        id: BodyId,
        position: DVec3,
        ignored_solids: Arc<[BodyId]>,
        is_unbounded: bool,
    ) -> ReachabilityQuery<'m> {
        ReachabilityQuery::new(self.get_body_set(), id, position, ignored_solids, is_unbounded)
    }
}
