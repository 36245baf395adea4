//! Pushes solid movers out of a platform's way. Each goes by its character controller, so none enters a wall or a solid.

use crate::geometry::{SpatialQuery, Sweep, SweepHit, TOLERANCE, fast_max, fast_min};
use crate::map::BodyId;
use crate::world::broad_phase::{Space, SpaceView};
use crate::world::contact::{are_side_by_side, interpenetrate, rests_on};
use crate::world::motion::{CharacterController, Path, ShapeCaster, deflect};
use crate::world::state::{BodyChange, BodySet};
use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};

/// A mover does not yield if it is this far down a chain, or once a platform has made this many pushes in one frame.
const MAX_CHAIN_LENGTH: usize = 256;
const MAX_PUSH_COUNT: usize = 100_000;

/// How often one push turns along a wall, or one mover is pushed by another face of the same body.
const MAX_SLIDE_COUNT: usize = 4;

/// A mover is wedged if sliding gains less than this along the push: it would need ten times the pusher's speed.
const MIN_SLIDE_GAIN: f64 = 0.01;

/// The part of a move that is made before the mover's turn.
#[derive(Clone)]
pub struct ForcedMove {
    pub origin: DVec3,
    pub path: Path,
    /// A mover that stands on two platforms goes with the first.
    carrier: Option<BodyId>,
}

pub type ForcedMoves = FxHashMap<BodyId, ForcedMove>;

/// A mover before the latest [`Pusher::clear_path`].
struct SavedMover {
    position: DVec3,
    last_floor: f64,
    forced_move: Option<ForcedMove>,
}

pub struct Pusher<'a, 'm> {
    pub bodies: &'a mut BodySet<'m>,
    space: &'a mut Space<'m>,
    moves: ForcedMoves,
    saved: FxHashMap<BodyId, SavedMover>,
    /// The movers that are pushing, and those that have failed to yield.
    chain: Vec<BodyId>,
    wedged: FxHashSet<BodyId>,
    push_count: usize,
}

impl<'a, 'm> Pusher<'a, 'm> {
    pub fn new(bodies: &'a mut BodySet<'m>, space: &'a mut Space<'m>) -> Self {
        Self {
            bodies,
            space,
            moves: ForcedMoves::default(),
            saved: FxHashMap::default(),
            chain: Vec::new(),
            wedged: FxHashSet::default(),
            push_count: 0,
        }
    }

    pub fn get_view(&self) -> SpaceView<'_> {
        SpaceView::new(self.bodies, self.space)
    }

    /// Gives each displaced mover a turn, in which to report its path.
    pub fn into_moves(self) -> ForcedMoves {
        for &id in self.moves.keys() {
            self.bodies.changes.record_region(self.bodies.get_aabb(id), self.bodies.get_filter(id));
            self.bodies.wake(id);
        }
        self.moves
    }

    pub fn begin_platform(&mut self, id: BodyId) -> &mut ForcedMove {
        self.push_count = 0;
        self.get_or_begin_move(id)
    }

    fn get_or_begin_move(&mut self, id: BodyId) -> &mut ForcedMove {
        self.moves.entry(id).or_insert_with(|| {
            self.bodies.changes.record_region(self.bodies.get_aabb(id), self.bodies.get_filter(id));
            self.bodies.changes.bodies.push((id, BodyChange::Structure));
            ForcedMove { origin: self.bodies.get_position(id), path: Path::default(), carrier: None }
        })
    }

    pub fn set_position(&mut self, id: BodyId, position: DVec3) -> &mut ForcedMove {
        self.bodies.set_position(id, position);
        self.space.update_region(self.bodies, id);
        self.get_or_begin_move(id)
    }

    pub fn record_blockers(&mut self, id: BodyId, others: &[BodyId]) {
        let path = &mut self.get_or_begin_move(id).path;
        path.blockers.extend(others.iter().map(|&other| (other, path.length)));
    }

    /// False if another platform has carried `rider` in this frame.
    pub fn assign_carrier(&mut self, rider: BodyId, platform: BodyId) -> bool {
        *self.get_or_begin_move(rider).carrier.get_or_insert(platform) == platform
    }

    /// Runs `motion` on the mover's controller, and appends the result to its forced move.
    pub fn move_body<T>(&mut self, id: BodyId, motion: impl FnOnce(&mut CharacterController) -> T) -> T {
        let (position, last_floor) = (self.bodies.get_position(id), self.bodies.get_mover(id).support.last_floor);
        self.saved.entry(id).or_insert_with(|| SavedMover {
            position,
            last_floor,
            forced_move: self.moves.get(&id).cloned(),
        });
        let (mut path, mut candidates) = (std::mem::take(&mut self.get_or_begin_move(id).path), Vec::new());
        let mut controller = CharacterController::new(
            ShapeCaster::new(self.get_view(), id, &mut candidates, false),
            &mut path,
            position,
            last_floor,
        );
        let result = motion(&mut controller);
        let (position, last_floor) = (controller.position, controller.support.last_floor);
        path.velocity_updates.clear();
        self.bodies.get_mover_mut(id).support.last_floor = last_floor;
        self.set_position(id, position).path = path;
        result
    }

    pub fn undo_pushes(&mut self) {
        for (id, SavedMover { position, last_floor, forced_move }) in std::mem::take(&mut self.saved) {
            self.bodies.get_mover_mut(id).support.last_floor = last_floor;
            self.set_position(id, position);
            match forced_move {
                Some(forced_move) => self.moves.insert(id, forced_move),
                None => self.moves.remove(&id),
            };
        }
    }

    /// The solid cylinders that move, near the ground path of `id`, in the order declared.
    pub fn list_movers_near(&self, id: BodyId, displacement: DVec2) -> Vec<BodyId> {
        let (view, aabb, mut movers) = (self.get_view(), self.bodies.get_aabb(id), Vec::new());
        let swept = aabb.union(aabb.translate(displacement));
        view.space.query_movers(view.space.get_layer_mask(id), &SpatialQuery::from_aabb(swept), |other| {
            if view.bodies.get(other).is_mover()
                && !view.bodies.is_unblockable(other)
                && view.is_collidable(id, other)
                && swept.intersects(view.bodies.get_aabb(other))
            {
                movers.push(other);
            }
        });
        movers.sort_unstable();
        movers
    }

    /// Pushes movers out of the way of a platform's `displacement`, and returns the fraction of it that is then free.
    /// Appends to `met` those that it pushes or waits for, but not those that it only lifts.
    pub fn clear_path(&mut self, id: BodyId, displacement: DVec3, met: &mut Vec<BodyId>) -> f64 {
        let (ground, mut fraction) = (displacement.xz(), 1.0);
        self.saved.clear();
        self.wedged.clear();
        if ground != DVec2::ZERO {
            met.extend(self.push_on_ground(id, ground));
            let hits = self
                .list_movers_near(id, ground)
                .into_iter()
                .filter_map(|other| self.find_hit(id, other, self.bodies.get_ground_position(other), -ground));
            fraction = hits.map(|hit| hit.fraction).fold(1.0, fast_min);
        }
        if displacement.y != 0.0 {
            let mut pushed = Vec::new();
            let free_fraction =
                self.push_vertically(id, ground * fraction, displacement.y, &mut pushed) / displacement.y.abs();
            met.extend(pushed.into_iter().filter(|_| displacement.y < 0.0 || free_fraction < 1.0));
            fraction = fast_min(fraction, free_fraction);
        }
        fraction
    }

    /// Where the mover `other`, going by `displacement` from `origin` relative to `pusher`, would hit it.
    fn find_hit(&self, pusher: BodyId, other: BodyId, origin: DVec2, displacement: DVec2) -> Option<SweepHit> {
        let (bodies, sweep) =
            (&*self.bodies, Sweep { origin, displacement, radius: self.bodies.get(other).size.radius });
        // What starts inside a platform is not pushed by it.
        let is_free = !are_side_by_side(bodies, pusher, other)
            || bodies.admits(pusher, displacement)
            || bodies.admits(other, -displacement)
            || interpenetrate(bodies, other, pusher);
        bodies.get_footprint(pusher).find_hit(&sweep).filter(|_| !is_free)
    }

    /// Pushes each mover that `pusher` would hit, along the normal of that hit. Returns them.
    fn push_on_ground(&mut self, pusher: BodyId, displacement: DVec2) -> Vec<BodyId> {
        let mut movers = self.list_movers_near(pusher, displacement);
        movers.retain(|&other| {
            let (origin, mut is_hit) = (self.bodies.get_ground_position(other), false);
            for _ in 0..MAX_SLIDE_COUNT {
                let relative = self.bodies.get_ground_position(other) - origin - displacement;
                let Some(hit) = self.find_hit(pusher, other, origin, relative) else { break };
                is_hit = true;
                if !self.displace(
                    other,
                    hit.normal,
                    fast_max(-relative.dot(hit.normal) * (1.0 - hit.fraction), TOLERANCE),
                ) {
                    break;
                }
            }
            is_hit
        });
        movers
    }

    fn try_begin_push(&mut self, id: BodyId) -> bool {
        self.push_count += 1;
        let can_yield = self.bodies.can_move(id)
            && self.push_count <= MAX_PUSH_COUNT
            && self.chain.len() < MAX_CHAIN_LENGTH
            && !self.wedged.contains(&id)
            && !self.chain.contains(&id);
        self.chain.extend(can_yield.then_some(id));
        can_yield
    }

    /// Moves `id` until it has gained `distance` along `direction`, sliding along walls. False if it cannot.
    fn displace(&mut self, id: BodyId, direction: DVec2, mut distance: f64) -> bool {
        if !self.try_begin_push(id) {
            return false;
        }
        let (mut normals, mut has_yielded) = (Vec::new(), false);
        for _ in 0..MAX_SLIDE_COUNT {
            let (slide, from) = (deflect(direction, &normals), self.bodies.get_ground_position(id));
            if slide.dot(direction) < MIN_SLIDE_GAIN {
                break;
            }
            let displacement = slide * (distance / slide.dot(direction));
            let pushed = self.push_on_ground(id, displacement);
            let blocking = self.move_body(id, |controller| controller.move_until_blocked(displacement));
            self.record_blockers(id, &pushed);
            let Some(blocking) = blocking else {
                has_yielded = true;
                break;
            };
            let progress = self.bodies.get_ground_position(id) - from;
            distance -= progress.dot(direction);
            if progress.length() > TOLERANCE {
                normals.clear();
            }
            normals.push(blocking.hit.normal);
        }
        self.chain.pop();
        self.wedged.extend((!has_yielded).then_some(id));
        has_yielded
    }

    /// Raises or lowers the movers that `pusher` would hit if it went by `offset` on the ground and then by `rise`.
    /// Returns how far it is then free to go, and appends them to `pushed`.
    fn push_vertically(&mut self, pusher: BodyId, offset: DVec2, rise: f64, pushed: &mut Vec<BodyId>) -> f64 {
        let mut free_distance = rise.abs();
        for other in self.list_movers_near(pusher, offset) {
            let (bodies, body) = (&*self.bodies, self.bodies.get(other));
            let gap = if rise > 0.0 {
                body.get_bottom_y() - bodies.get(pusher).get_top_y()
            } else {
                bodies.get(pusher).get_bottom_y() - body.get_top_y()
            };
            let is_in_line =
                bodies.get_footprint(pusher).overlaps(bodies.get_ground_position(other) - offset, body.size.radius)
                    || rests_on(bodies, other, pusher);
            if is_in_line && (-TOLERANCE..rise.abs() - TOLERANCE / 2.0).contains(&gap) {
                let distance = rise.abs() - gap;
                let moved = self.displace_vertically(other, distance.copysign(rise));
                if moved < distance - TOLERANCE / 2.0 {
                    free_distance = fast_min(free_distance, fast_max(gap + moved, 0.0));
                }
                pushed.push(other);
            }
        }
        free_distance
    }

    /// Returns how far of `rise` the mover went.
    fn displace_vertically(&mut self, id: BodyId, rise: f64) -> f64 {
        if !self.try_begin_push(id) {
            return 0.0;
        }
        self.push_vertically(id, DVec2::ZERO, rise, &mut Vec::new());
        self.chain.pop();
        self.move_body(id, |controller| {
            let (y, limits) = (controller.position.y, controller.caster.find_vertical_limits(controller.position));
            let lowest_y = fast_min(controller.caster.get_resting_y(&limits, controller.support.last_floor), y);
            controller.move_to_height((y + rise).clamp(lowest_y, controller.caster.get_highest_y(&limits, y)));
            (controller.position.y - y).abs()
        })
    }
}
