//! What blocks a solid mover and what it stands on. Every move and every planned route asks here.

use crate::geometry::{Footprint, SpatialQuery, Sweep, SweepHit, TOLERANCE, fast_max, fast_min};
use crate::map::{BodyId, BodySize, Ground, RoomId};
use crate::world::broad_phase::{ColliderId, SpaceView};
use glam::{DVec2, DVec3, Vec3Swizzles};
use smallvec::SmallVec;

/// How far into a step headroom is tested: past the tolerance, and too little to see.
const STEP_PROBE_DEPTH: f64 = 100.0 * TOLERANCE;

#[derive(Clone, Copy, Debug)]
pub struct BlockingHit {
    pub collider: ColliderId,
    pub hit: SweepHit,
    /// Its top, if that is low enough to climb.
    pub step_top: Option<f64>,
}

pub type BlockingHits = SmallVec<BlockingHit, 4>;

/// What is under and over a mover.
#[derive(Clone, Copy, Debug)]
pub struct VerticalLimits {
    pub floor: Option<(f64, RoomId)>,
    pub ceiling: Option<(f64, RoomId)>,
    /// The highest top of a solid below, and the lowest underside of one above.
    pub solid_below: f64,
    pub solid_above: f64,
}

impl VerticalLimits {
    pub fn get_ceiling_y(&self) -> f64 {
        self.ceiling.map_or(f64::INFINITY, |(y, _)| y)
    }

    /// The height of the room's floor, or `last_floor` outside every room.
    pub fn get_room_floor_or(&self, last_floor: f64) -> f64 {
        self.floor.map_or(last_floor, |(y, _)| y)
    }
}

/// The fraction of a long move to query first: `distance`, unless that is so little that it would never add up.
pub fn get_first_chunk_fraction(distance: f64, length: f64) -> f64 {
    fast_max(distance / length, 1e-9)
}

#[inline(never)]
fn retain_earliest(hits: &mut BlockingHits, tolerance: f64) {
    let max_fraction = hits.iter().map(|blocking| blocking.hit.fraction).fold(f64::INFINITY, fast_min) + tolerance;
    hits.retain(|blocking| blocking.hit.fraction <= max_fraction);
    if hits.len() > 1 {
        hits.sort_unstable_by(|a, b| a.hit.fraction.total_cmp(&b.hit.fraction).then(a.collider.cmp(&b.collider)));
        hits.dedup_by_key(|blocking| blocking.collider);
    }
}

/// Answers queries on behalf of one mover.
pub struct ShapeCaster<'a> {
    pub view: SpaceView<'a>,
    pub id: BodyId,
    pub size: BodySize,
    /// How high it climbs rooms' floors and bodies, tolerance included.
    pub room_step_height: f64,
    pub body_step_height: f64,
    pub candidates: &'a mut Vec<ColliderId>,
    /// `candidates` has all that the queries can concern, so the broad phase is not needed.
    has_cached_candidates: bool,
}

impl<'a> ShapeCaster<'a> {
    #[inline(always)]
    pub fn new(
        view: SpaceView<'a>,
        id: BodyId,
        candidates: &'a mut Vec<ColliderId>,
        has_cached_candidates: bool,
    ) -> Self {
        let size = view.bodies.get(id).size;
        let (room_step_height, body_step_height) = match view.bodies.get_step_height(id) {
            Some(height) => (height + TOLERANCE, height + TOLERANCE),
            None => (size.get_height() * 0.25 + TOLERANCE, size.get_height() * (1.0 / 6.0) - TOLERANCE),
        };
        Self { view, id, size, room_step_height, body_step_height, candidates, has_cached_candidates }
    }

    /// Makes `candidates` hold all that the sweep could touch.
    #[inline]
    pub fn query_candidates(&mut self, sweep: &Sweep) {
        if !self.has_cached_candidates {
            self.candidates.clear();
            self.append_candidates(sweep);
        }
    }

    pub fn append_candidates(&mut self, sweep: &Sweep) {
        let query = SpatialQuery::from_sweep(&Sweep { radius: sweep.radius + 2.0 * STEP_PROBE_DEPTH, ..*sweep });
        self.view.query_colliders(self.id, &query, |collider| self.candidates.push(collider));
    }

    /// Whether a body's top at `top_y` is low enough to climb from `bottom_y`.
    #[inline(always)]
    fn is_low_enough(&self, top_y: f64, bottom_y: f64) -> bool {
        top_y - bottom_y <= self.body_step_height
    }

    /// The collider's shape, if it is in the way of the mover at height `y`; and its top, if that is a step.
    #[inline(always)]
    pub fn find_barrier(&self, collider: ColliderId, y: f64) -> Option<(Footprint<'a>, Option<f64>)> {
        let (bodies, bottom_y, top_y) = (self.view.bodies, y + self.size.bottom_offset, y + self.size.top_offset);
        match collider {
            ColliderId::Body(id) => {
                let body = bodies.get(id);
                if !body.is_blocking
                    || body.get_top_y() <= bottom_y + TOLERANCE
                    || body.get_bottom_y() >= top_y - TOLERANCE
                {
                    return None;
                }
                let is_step =
                    self.is_low_enough(body.get_top_y(), bottom_y) && (body.is_platform || !bodies.tries_to_move(id));
                Some((bodies.get_footprint(id), is_step.then(|| body.get_top_y())))
            }
            ColliderId::Wall(index) => {
                let wall = &self.view.space.walls[index as usize];
                (wall.top_y > bottom_y + self.room_step_height && wall.bottom_y <= top_y + TOLERANCE)
                    .then_some((Footprint::Edge(&wall.edge), None))
            }
            ColliderId::Room(id) => {
                let room = self.view.space.get_room(id);
                (room.floor_y > bottom_y + TOLERANCE && room.floor_y <= bottom_y + self.room_step_height)
                    .then_some((Footprint::Outline(&room.outline), Some(room.floor_y)))
            }
        }
    }

    fn find_oneway(&self, collider: ColliderId) -> Option<BodyId> {
        collider.get_body().filter(|&id| self.view.bodies.get(id).is_oneway)
    }

    /// Whether the collider blocks the mover at `position`, is neither a step nor one-way, and overlaps it.
    pub fn is_penetrating(&self, collider: ColliderId, position: DVec3) -> bool {
        self.find_oneway(collider).is_none()
            && self
                .find_barrier(collider, position.y)
                .is_some_and(|(shape, step_top)| step_top.is_none() && shape.overlaps(position.xz(), self.size.radius))
    }

    /// Whether a body is only in the way of the mover at height `y`: it is no step, support, ceiling, platform or
    /// one-way solid, and has no mass.
    #[inline(always)]
    pub fn is_plain_obstacle(&self, id: BodyId, y: f64) -> bool {
        let (body, bottom_y, top_y) = (
            self.view.bodies.get(id),
            y + self.size.bottom_offset + 2.0 * TOLERANCE,
            y + self.size.top_offset - 2.0 * TOLERANCE,
        );
        !self.is_low_enough(body.get_top_y(), bottom_y)
            & (body.get_top_y() > bottom_y)
            & (body.get_bottom_y() < top_y)
            & !(body.is_platform | body.is_oneway)
            && !self.view.bodies.has_mass(id)
    }

    /// Whether every candidate is known, and is a wall or a [plain obstacle](Self::is_plain_obstacle).
    #[inline(always)]
    pub fn has_only_plain_obstacles(&self, y: f64) -> bool {
        let mut is_plain = self.has_cached_candidates;
        for &collider in self.candidates.iter() {
            is_plain &= match collider {
                ColliderId::Body(id) => self.is_plain_obstacle(id, y),
                ColliderId::Wall(_) => true,
                ColliderId::Room(_) => false,
            };
        }
        is_plain
    }

    /// What first stops a level move, earliest first: more than one if they are hit together. `PLAIN` skips the tests
    /// that cannot fail when it [has only plain obstacles](Self::has_only_plain_obstacles) and is inside none.
    #[inline(always)]
    pub fn cast<const PLAIN: bool>(&mut self, from: DVec3, displacement: DVec2, length: f64, hits: &mut BlockingHits) {
        let sweep = Sweep { origin: from.xz(), displacement, radius: self.size.radius };
        hits.clear();
        if PLAIN || self.has_cached_candidates {
            self.append_hits::<PLAIN>(&sweep, from.y, hits)
        } else {
            self.cast_in_chunks(&sweep, from.y, length, hits)
        }
        if hits.len() > 1 {
            retain_earliest(hits, TOLERANCE / length);
        }
    }

    /// Queries ever longer chunks of a move, and no farther than the first that has a hit.
    #[inline(never)]
    fn cast_in_chunks(&mut self, sweep: &Sweep, y: f64, length: f64, hits: &mut BlockingHits) {
        let (mut start, mut chunk) = (0.0, get_first_chunk_fraction(32.0 * sweep.radius, length));
        while start < 1.0 && hits.iter().all(|blocking| blocking.hit.fraction + TOLERANCE / length >= start) {
            let end = fast_min(start + chunk, 1.0);
            self.query_candidates(&sweep.get_subsweep(start, end));
            self.append_hits::<false>(sweep, y, hits);
            (start, chunk) = (end, chunk * 4.0);
        }
    }

    #[inline(always)]
    fn append_hits<const PLAIN: bool>(&self, sweep: &Sweep, y: f64, hits: &mut BlockingHits) {
        for &collider in self.candidates.iter() {
            let barrier = match collider {
                ColliderId::Body(id) if PLAIN => Some((self.view.bodies.get_footprint(id), None)),
                _ => self.find_barrier(collider, y),
            };
            let Some((shape, step_top)) = barrier else { continue };
            let Some(hit) = (if PLAIN { shape.find_hit_from_outside(sweep) } else { shape.find_hit(sweep) }) else {
                continue;
            };
            // A floor that is under the mover already lifts it when the move is over, and a one-way solid can always be left.
            let is_passable = || {
                let oneway = self.find_oneway(collider);
                oneway.is_some_and(|id| self.view.bodies.admits(id, sweep.displacement))
                    || (oneway.is_some() || matches!(collider, ColliderId::Room(_)))
                        && shape.overlaps(sweep.origin, sweep.radius)
            };
            if PLAIN || !is_passable() {
                hits.push(BlockingHit { collider, hit, step_top });
            }
        }
    }

    /// Whether a mover that has reached a step at `position` fits on top of it.
    pub fn has_headroom(&mut self, position: DVec3, normal: DVec2, step_top: f64) -> bool {
        let inside = position.xz() - normal * STEP_PROBE_DEPTH;
        let raised = DVec3::new(inside.x, step_top - self.size.bottom_offset, inside.y);
        raised.y + self.size.top_offset <= self.find_vertical_limits(raised).get_ceiling_y() + TOLERANCE
            && !self.candidates.iter().any(|&collider| {
                self.is_penetrating(collider, raised) && self.find_barrier(collider, position.y).is_none()
            })
    }

    #[inline]
    pub fn find_vertical_limits(&mut self, position: DVec3) -> VerticalLimits {
        let (point, radius, bottom_y, top_y) =
            (position.xz(), self.size.radius, position.y + self.size.bottom_offset, position.y + self.size.top_offset);
        self.query_candidates(&Sweep::new_stationary(point, radius));
        let mut limits =
            VerticalLimits { floor: None, ceiling: None, solid_below: f64::NEG_INFINITY, solid_above: f64::INFINITY };
        let mut lowest_floor = None;
        let keep_lower =
            |best: Option<(f64, RoomId)>, new: (f64, RoomId)| Some(best.filter(|&best| best < new).unwrap_or(new));
        for &collider in self.candidates.iter() {
            match collider {
                ColliderId::Body(id) => {
                    let body = self.view.bodies.get(id);
                    let (is_below, is_above) =
                        (body.get_top_y() <= bottom_y + TOLERANCE, body.get_bottom_y() >= top_y - TOLERANCE);
                    if body.is_blocking
                        && (is_below || is_above)
                        && self.view.bodies.get_footprint(id).overlaps(point, radius)
                    {
                        match is_below {
                            true => limits.solid_below = fast_max(limits.solid_below, body.get_top_y()),
                            false => limits.solid_above = fast_min(limits.solid_above, body.get_bottom_y()),
                        }
                    }
                }
                ColliderId::Room(id) => {
                    let room = self.view.space.get_room(id);
                    if !room.outline.overlaps(point, radius) {
                        continue;
                    }
                    if room.floor_y <= bottom_y + self.room_step_height {
                        limits.floor = keep_lower(limits.floor.map(|(y, id)| (-y, id)), (-room.floor_y, id))
                            .map(|(y, id)| (-y, id));
                    } else if !room.is_raised_block() {
                        lowest_floor = keep_lower(lowest_floor, (room.floor_y, id));
                    }
                    if room.ceiling_y > bottom_y + self.room_step_height {
                        limits.ceiling = keep_lower(limits.ceiling, (room.ceiling_y, id));
                    }
                }
                ColliderId::Wall(_) => {}
            }
        }
        limits.floor = limits.floor.or(lowest_floor);
        limits
    }

    /// The height of the floor, in a room or not. A flying body keeps no floor of its own.
    #[inline]
    pub fn get_floor_y(&self, limits: &VerticalLimits, last_floor: f64) -> f64 {
        let bodies = self.view.bodies;
        match (limits.floor, bodies.map.settings.ground) {
            (Some((y, _)), _) | (None, Ground::Height(y)) => y,
            (None, Ground::LastFloor) if !bodies.get_attributes(self.id).is_flying => last_floor,
            (None, _) => f64::NEG_INFINITY,
        }
    }

    /// The mover's y when it rests on the floor or on the highest solid under it.
    #[inline]
    pub fn get_resting_y(&self, limits: &VerticalLimits, last_floor: f64) -> f64 {
        fast_max(self.get_floor_y(limits, last_floor), limits.solid_below) - self.size.bottom_offset
    }

    /// The mover's y when it is against the ceiling or the lowest solid over it, but no less than `y`.
    pub fn get_highest_y(&self, limits: &VerticalLimits, y: f64) -> f64 {
        fast_max(fast_min(limits.get_ceiling_y(), limits.solid_above) - self.size.top_offset, y)
    }

    /// Among the latest candidates, the solids that are tangent to the mover's bottom, or else to its top.
    pub fn iter_stacked_solids(&self, position: DVec3, is_below: bool) -> impl Iterator<Item = BodyId> {
        self.candidates.iter().filter_map(|collider| collider.get_body()).filter(move |&id| {
            let body = self.view.bodies.get(id);
            let gap = if is_below {
                position.y + self.size.bottom_offset - body.get_top_y()
            } else {
                body.get_bottom_y() - position.y - self.size.top_offset
            };
            body.is_blocking
                && gap.abs() <= TOLERANCE
                && self.view.bodies.get_footprint(id).overlaps(position.xz(), self.size.radius)
        })
    }
}
