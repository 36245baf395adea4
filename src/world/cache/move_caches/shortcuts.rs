//! What one turn can skip, and what its move shows about the next.

use super::MoveCaches;
use super::is_negligible;
use crate::map::{BodyId, Bounds};
use crate::world::broad_phase::{ColliderId, Space, SpaceView};
use crate::world::cache::active_set::remove_bit;
use crate::world::cache::coincident_movers::MIN_OBSTACLE_COUNT;
use crate::world::cache::move_cache::{CandidateSource, MoveCache, MoveCacheState, MoveShortcut};
use crate::world::cache::move_range::{BoundingCircle, get_margin};
use crate::world::cache::neighbor_query::MoveCandidates;
use crate::world::contact::{VolatileContacts, interpenetrate};
use crate::world::motion::{MoveRequest, Path, ShapeCaster};
use crate::world::state::BodySet;
use glam::{DVec2, DVec3, Vec3Swizzles};

/// A move longer than this many radii queries along its path, since an AABB around it could have half the world.
const MAX_CACHED_MOVE_RADII: f64 = 24.0;

impl MoveCaches {
    #[inline(always)]
    pub fn find_shortcut(
        &mut self,
        bodies: &mut BodySet,
        space: &mut Space,
        id: BodyId,
        candidates: &mut MoveCandidates,
    ) -> MoveShortcut {
        let is_blocked = |other: BodyId| self.blocked.contains(other.index());
        if !self.coincident.is_empty() && self.coincident.copy_candidates(bodies, id, is_blocked, candidates) {
            return MoveShortcut::Full(CandidateSource::CoincidentMover);
        }
        let cache = self.lists.get(id).move_cache;
        if cache.state == MoveCacheState::Invalid
            || !self.select_candidates(bodies, space, id, cache.displacement, cache.get_range(), candidates)
        {
            return MoveShortcut::Full(CandidateSource::BroadPhase);
        }
        // Rounding could take the center of a mover this thin into a polygon.
        let is_thin = || {
            self.lists.get(id).has_areas() && bodies.get(id).size.radius < get_margin(bodies.get_ground_position(id))
        };
        match cache.state {
            MoveCacheState::Steady if candidates.obstacles.is_empty() => MoveShortcut::Straight(cache.displacement),
            _ if cache.is_walking && !is_thin() => MoveShortcut::Walking(cache.displacement, cache.length),
            _ => MoveShortcut::Full(CandidateSource::NeighborList),
        }
    }

    /// Selects the movers and boundaries that a move could touch. False if it must query the broad phase itself.
    #[inline(always)]
    pub fn select_candidates(
        &mut self,
        bodies: &mut BodySet,
        space: &mut Space,
        id: BodyId,
        heading: DVec2,
        range: BoundingCircle,
        candidates: &mut MoveCandidates,
    ) -> bool {
        let list = self.lists.get(id);
        let (center, radius) = list.localize_range(bodies.get_ground_position(id), range);
        let is_covered = list.covers_range(center, radius) || self.rebuild_list(bodies, space, id, heading, range);
        if is_covered {
            candidates.select(SpaceView::new(bodies, space), id, self.lists.get(id), range);
        }
        is_covered
    }

    #[inline(never)]
    fn rebuild_list(
        &mut self,
        bodies: &mut BodySet,
        space: &mut Space,
        id: BodyId,
        heading: DVec2,
        range: BoundingCircle,
    ) -> bool {
        let is_cacheable = !space.is_exhaustive
            && !bodies.get(id).has_outline()
            && f64::from(range.radius) <= MAX_CACHED_MOVE_RADII * bodies.get(id).size.radius;
        if is_cacheable {
            self.lists.allocate(id);
            self.lists.rebuild(bodies, space, &mut self.extrapolator, id, heading, range);
        }
        is_cacheable
    }

    /// Whether the candidates from `source` had all that could affect a move, now that its `path` is known.
    #[inline]
    pub fn covers_path(&self, view: SpaceView, id: BodyId, source: CandidateSource, path: &Path) -> bool {
        match source {
            CandidateSource::BroadPhase => true,
            CandidateSource::NeighborList => self.lists.covers_heights(view, id, path),
            CandidateSource::CoincidentMover => path.is_fully_blocked(),
        }
    }

    /// Adds to the selected candidates the areas that the mover may be inside.
    #[inline]
    pub fn add_areas(&self, id: BodyId, candidates: &mut MoveCandidates) {
        if self.lists.get(id).has_areas() {
            candidates.add_areas(self.lists.get(id));
        }
    }

    /// Whether the mover's list leaves out a still body that it could be inside and does not block it.
    pub fn may_omit_non_blocking(&self, id: BodyId) -> bool {
        self.lists.get(id).has_non_blocking
    }

    #[inline(always)]
    pub fn get_volatile_contacts(&self, id: BodyId) -> VolatileContacts {
        self.lists.get(id).volatile_contacts
    }

    #[inline(always)]
    pub fn prefetch_volatile_contacts(&self, id: BodyId) {
        self.lists.prefetch_list(id);
    }

    #[inline]
    pub fn set_volatile_contacts(&mut self, id: BodyId, contacts: VolatileContacts) {
        if self.lists.has_own_list(id) {
            self.lists.get_mut(id).volatile_contacts = contacts;
        }
    }

    pub fn has_movers_nearby(&self, id: BodyId) -> bool {
        self.lists.get(id).has_movers()
    }

    /// After a move that changed the mover's position.
    #[inline(always)]
    pub fn record_displacement(&mut self, id: BodyId, candidates: &MoveCandidates) {
        if !self.watchers.is_empty() {
            self.unreviewed.extend(self.watchers.remove(&id).into_iter().flatten());
        }
        candidates.iter_bodies().for_each(|other| _ = remove_bit(&mut self.blocked, other.index()));
    }

    /// After a move for which the broad phase was queried.
    pub fn record_uncached_move(&mut self, bodies: &BodySet, space: &mut Space, id: BodyId) {
        self.invalidate_list(id);
        self.lists.get_mut(id).volatile_contacts = VolatileContacts::UNKNOWN;
        space.update_region(bodies, id);
        self.lists.announce_position(SpaceView::new(bodies, space), &mut self.extrapolator, id);
    }

    /// After a move that was computed in full. `repeated` is its request, if its next one will be the same.
    #[inline]
    pub fn record_full_move(&mut self, view: SpaceView, id: BodyId, repeated: Option<&MoveRequest>, path: &Path) {
        let bodies = view.bodies;
        let cache = repeated.map(|request| {
            // From a new height, another floor may be in reach.
            let is_walking = request.velocity == DVec3::ZERO
                && request.step_length > 0.0
                && bodies.obeys_gravity(id)
                && bodies.get_mover(id).support.is_grounded()
                && !path.changes_height
                && !self.is_inside_area(bodies, id);
            MoveCache::new(
                request.displacement.xz(),
                request.step_length,
                BoundingCircle::from_request(request),
                is_walking,
            )
        });
        self.lists.get_mut(id).move_cache = cache.unwrap_or_default();
    }

    /// After a move that the mover will try again. `has_blocking_contacts` if it was against or on a solid.
    #[inline(always)]
    pub fn record_repeating_move(
        &mut self,
        view: SpaceView,
        id: BodyId,
        path: &Path,
        has_blocking_contacts: bool,
        candidates: &mut MoveCandidates,
    ) {
        let list = self.lists.get_mut(id);
        list.move_cache.state =
            if list.move_cache.is_walking { MoveCacheState::Obstructed } else { MoveCacheState::Invalid };
        let get_body = |collider: Option<&ColliderId>| collider.and_then(|collider| collider.get_body()).unwrap_or(id);
        let last_obstacle = get_body(candidates.obstacles.last());
        list.recent_obstacles =
            [get_body(candidates.obstacles.first()), candidates.non_blocking.first().copied().unwrap_or(last_obstacle)];
        if !has_blocking_contacts && !path.is_deflected {
            self.mark_steady(view, id);
        } else if path.is_fully_blocked() {
            self.mark_blocked(view, id, candidates);
        }
    }

    #[inline(never)]
    fn mark_steady(&mut self, view: SpaceView, id: BodyId) {
        let (bodies, cache) = (view.bodies, self.lists.get(id).move_cache);
        let can_leave_rooms = !bodies.get(id).is_solid && view.space.bounds == Bounds::Rooms;
        if !(is_negligible(bodies, id, cache.displacement)
            || can_leave_rooms
            || !cache.is_walking && self.is_inside_area(bodies, id))
        {
            self.lists.get_mut(id).move_cache.state = MoveCacheState::Steady;
            self.record_straight_move(view, id);
        }
    }

    /// After a steady mover's move. The player moves out of the order of ids, so it is never extrapolated.
    #[inline(always)]
    pub fn record_straight_move(&mut self, view: SpaceView, id: BodyId) {
        let list = self.lists.get(id);
        if !list.has_movers() && Some(id) != view.bodies.map.player {
            self.extrapolator.start(view, id, list);
        }
    }

    /// A move that gets nowhere depends only on what the mover is touching, unless a neighbor may be a step or be pushed.
    #[inline(never)]
    fn mark_blocked(&mut self, view: SpaceView, id: BodyId, candidates: &mut MoveCandidates) {
        let (bodies, mut unused) = (view.bodies, Vec::new());
        let caster = ShapeCaster::new(view, id, &mut unused, true);
        let is_constant = |other| {
            !bodies.get(other).is_mover()
                || caster.is_plain_obstacle(other, bodies.get(id).y) && !bodies.passes_through(id, other)
        };
        if bodies.get_velocity(id) == DVec3::ZERO && candidates.iter_bodies().all(is_constant) {
            self.blocked.grow_and_insert(id.index());
            if candidates.obstacles.len() >= MIN_OBSTACLE_COUNT {
                self.add_areas(id, candidates);
                self.coincident.insert(bodies, id, candidates);
            }
        }
    }

    fn is_inside_area(&self, bodies: &BodySet, id: BodyId) -> bool {
        let list = self.lists.get(id);
        list.has_areas()
            && list.iter_areas().filter_map(ColliderId::get_body).any(|other| interpenetrate(bodies, id, other))
    }
}
