//! Collide-and-slide for a solid mover: along the ground, sliding and climbing, then up or down.

use super::collision_response::{CollisionResponse, Impact, bounce_off_ceiling, bounce_off_floor};
use super::path::Path;
use super::shape_cast::{BlockingHit, BlockingHits, ShapeCaster};
use crate::geometry::{TOLERANCE, fast_max, fast_min, is_moving_into};
use crate::world::broad_phase::ColliderId;
use crate::world::state::Support;
use glam::{DVec2, DVec3, Vec3Swizzles};
use smallvec::SmallVec;

/// Slides and bounces in one move; what is left of the move after that is lost.
const MAX_SLIDE_COUNT: u32 = 1024;

/// A slide shorter than this fraction of the motion is a head-on stop that rounding has tilted.
const MIN_SLIDE_FRACTION: f64 = 1e-7;

/// A move shorter than this is what rounding leaves when two motions cancel, and has no meaningful direction.
const MIN_MOVE_LENGTH: f64 = TOLERANCE / 100.0;

/// A slanting flight is divided into at most this many substeps.
const MAX_SUBSTEP_COUNT: f64 = 1024.0;

type Normals = SmallVec<DVec2, 4>;

pub struct CharacterController<'a> {
    pub caster: ShapeCaster<'a>,
    pub path: &'a mut Path,
    pub position: DVec3,
    /// Scripted motion and free velocity, for a whole frame.
    pub step: DVec3,
    pub velocity: DVec3,
    /// The fraction of the free velocity that drag leaves it over this frame.
    pub drag_fraction: DVec3,
    /// No bounce or impulse takes it farther than this.
    pub max_distance: f64,
    /// 0 if it does not fall.
    pub gravity: f64,
    pub support: Support,
}

/// The part of `motion` that goes into none of the surfaces: all of it, its slide along one of them, or nothing.
#[inline(always)]
pub fn deflect(motion: DVec2, normals: &[DVec2]) -> DVec2 {
    let project = |normal: DVec2| {
        Some(normal.perp() * normal.perp_dot(motion))
            .filter(|slide| slide.length_squared() > MIN_SLIDE_FRACTION * MIN_SLIDE_FRACTION * motion.length_squared())
    };
    let is_free = |motion: &DVec2| !normals.iter().any(|&normal| is_moving_into(*motion, normal));
    match *normals {
        [normal] if is_moving_into(motion, normal) => project(normal).unwrap_or_default(),
        _ if is_free(&motion) => motion,
        _ => normals
            .iter()
            .filter(|&&normal| motion.dot(normal) < 0.0)
            .filter_map(|&normal| project(normal))
            .find(is_free)
            .unwrap_or_default(),
    }
}

impl<'a> CharacterController<'a> {
    /// For a mover that stands still and has no velocity.
    #[inline(always)]
    pub fn new(caster: ShapeCaster<'a>, path: &'a mut Path, position: DVec3, last_floor: f64) -> Self {
        let (step, velocity, drag_fraction, support) =
            (DVec3::ZERO, DVec3::ZERO, DVec3::ONE, Support { last_floor, ..Support::default() });
        Self { caster, path, position, step, velocity, drag_fraction, max_distance: 0.0, gravity: 0.0, support }
    }

    /// Goes along the ground, climbing what it can, as far as the first thing that blocks.
    pub fn move_until_blocked(&mut self, displacement: DVec2) -> Option<BlockingHit> {
        self.step = DVec3::new(displacement.x, 0.0, displacement.y);
        self.slide::<false>(1.0, 1)
    }

    /// Goes along the ground, climbing and sliding.
    pub fn slide_by(&mut self, displacement: DVec2) {
        (self.step, self.max_distance) = (DVec3::new(displacement.x, 0.0, displacement.y), displacement.length());
        self.move_on_ground(1.0);
    }

    /// A whole frame's move, in which the scripted motion is these `segments`, of this total `length`.
    pub fn move_along_segments(&mut self, segments: &[DVec2], length: f64) {
        for segment in segments {
            let fraction = segment.length() / length;
            self.step = DVec3::new(segment.x, 0.0, segment.y) / fraction;
            self.move_on_ground(fraction);
        }
        self.move_vertically(1.0);
    }

    #[inline(always)]
    fn get_motion(&self) -> DVec3 {
        self.step + self.velocity * self.drag_fraction
    }

    /// A whole frame's move.
    pub fn move_for_frame(&mut self) {
        let motion = self.get_motion();
        if motion.y != 0.0 && self.gravity == 0.0 && motion.xz() != DVec2::ZERO {
            return self.fly();
        }
        self.move_on_ground(1.0);
        self.path.is_level = self.support.is_grounded()
            && motion.y == 0.0
            && !self.path.changes_height
            && self.caster.has_only_plain_obstacles(self.position.y);
        if !self.path.is_level {
            self.move_vertically(1.0);
        }
    }

    /// Solids see a slanting flight as stairs too fine to hide one; triggers see the slope.
    fn fly(&mut self) {
        let (motion, size) = (self.get_motion(), self.caster.size);
        let substep_count = fast_min(
            4.0 * fast_min(motion.xz().length() / size.radius, motion.y.abs() / size.get_height()),
            MAX_SUBSTEP_COUNT,
        ) as u32
            + 1;
        for _ in 0..substep_count {
            let (from, segment_count, length) = (self.position, self.path.segments.len(), self.path.length);
            let was_deflected = std::mem::take(&mut self.path.is_deflected);
            self.move_on_ground(1.0 / f64::from(substep_count));
            self.move_vertically(1.0 / f64::from(substep_count));
            if !self.path.is_deflected {
                self.path.segments.truncate(segment_count);
                self.path.length = length;
                self.path.push_segment(from, self.position - from, from.distance(self.position));
            }
            self.path.is_deflected |= was_deflected;
        }
    }

    #[inline(always)]
    fn advance(&mut self, displacement: DVec2, length: f64) {
        self.path.push_segment(self.position, DVec3::new(displacement.x, 0.0, displacement.y), length);
        (self.position.x, self.position.z) = (self.position.x + displacement.x, self.position.z + displacement.y);
    }

    pub fn move_to_height(&mut self, y: f64) {
        self.path.push_segment(self.position, DVec3::new(0.0, y - self.position.y, 0.0), (y - self.position.y).abs());
        self.position.y = y;
    }

    #[inline(never)]
    fn move_on_ground(&mut self, fraction: f64) {
        self.slide::<false>(fraction, MAX_SLIDE_COUNT);
    }

    /// The ground move of a mover with no velocity, among plain obstacles that it is not inside.
    #[inline(always)]
    pub fn slide_among_plain_obstacles(&mut self) {
        self.slide::<true>(1.0, MAX_SLIDE_COUNT);
    }

    /// Each round slides the requested motion, not the last slide, so a corner brings it to rest. `PLAIN` skips the
    /// tests for climbs and impulses, when there can be none. Returns the hit that used up `max_slide_count`.
    #[inline(always)]
    fn slide<const PLAIN: bool>(&mut self, mut remaining: f64, max_slide_count: u32) -> Option<BlockingHit> {
        // The surfaces that the mover is against, and those of them that do not yield.
        let (mut hits, mut normals, mut firm_normals) = (BlockingHits::new(), Normals::new(), Normals::new());
        let (mut motion, mut slide_count) = (self.get_motion().xz(), 0);
        let mut displacement = motion * remaining;
        while slide_count < max_slide_count {
            let mut length = displacement.length();
            if length < MIN_MOVE_LENGTH {
                return None;
            }
            let max_length = self.max_distance * remaining;
            if slide_count > 0 && length > max_length {
                (displacement, length) = (displacement * (max_length / length), max_length);
            }
            self.caster.cast::<PLAIN>(self.position, displacement, length, &mut hits);
            let Some(fraction) = hits.first().map(|blocking| blocking.hit.fraction) else {
                self.advance(displacement, length);
                return None;
            };
            self.path.is_deflected = true;
            if fraction > 0.0 {
                self.advance(displacement * fraction, length * fraction);
                remaining *= 1.0 - fraction;
                if length * fraction > TOLERANCE {
                    normals.clear();
                    firm_normals.clear();
                }
            }
            if !PLAIN && hits.iter().any(|blocking| blocking.step_top.is_some()) && self.climb(&mut hits) {
                normals.clear();
            } else {
                slide_count += 1;
                for blocking in &hits {
                    self.record_blocker(blocking.collider);
                    normals.push(blocking.hit.normal);
                }
                if !PLAIN && self.can_change_velocity(&hits) {
                    self.exchange_velocity(&hits, &mut normals, &mut firm_normals);
                    motion = self.get_motion().xz();
                }
            }
            displacement = deflect(motion * remaining, &normals);
        }
        hits.first().copied()
    }

    fn can_change_velocity(&self, hits: &BlockingHits) -> bool {
        self.velocity != DVec3::ZERO
            || hits
                .iter()
                .filter_map(|blocking| blocking.collider.get_body())
                .any(|id| self.caster.view.bodies.has_mass(id))
    }

    /// `normals` ends with those of the `hits`.
    #[inline(never)]
    fn exchange_velocity(&mut self, hits: &BlockingHits, normals: &mut Normals, firm_normals: &mut Normals) {
        let mut impact = Impact {
            bodies: self.caster.view.bodies,
            id: self.caster.id,
            step: self.step,
            velocity: &mut self.velocity,
            velocity_updates: &mut self.path.velocity_updates,
        };
        let mut has_bounced = false;
        for &BlockingHit { collider, hit, .. } in hits {
            let response = impact.resolve(collider, hit.normal);
            has_bounced |= response == CollisionResponse::Bounced;
            firm_normals.extend((response == CollisionResponse::Absorbed).then_some(hit.normal));
        }
        if has_bounced {
            // It has a new heading, on which the earlier surfaces are hit afresh.
            normals.drain(..normals.len() - hits.len());
            firm_normals.clear();
        } else {
            let deflected = deflect(self.velocity.xz(), firm_normals);
            (self.velocity.x, self.velocity.z) = (deflected.x, deflected.y);
        }
    }

    /// Onto the highest of the steps just hit, if nothing else was hit and there is headroom.
    #[inline(never)]
    fn climb(&mut self, hits: &mut BlockingHits) -> bool {
        if hits.iter().any(|blocking| blocking.step_top.is_none()) {
            hits.retain(|blocking| blocking.step_top.is_none());
            return false;
        }
        let steps = hits.iter().filter_map(|&blocking| Some((blocking.step_top?, blocking)));
        let Some((top, blocking)) = steps.reduce(|a, b| if b.0 > a.0 { b } else { a }) else { return false };
        let y = top - self.caster.size.bottom_offset;
        let fits = y > self.position.y && self.caster.has_headroom(self.position, blocking.hit.normal, top);
        if fits {
            self.move_to_height(y);
            if let ColliderId::Room(_) = blocking.collider {
                self.support.last_floor = top;
            }
        }
        fits
    }

    #[inline(always)]
    fn record_blocker(&mut self, collider: ColliderId) {
        match collider {
            ColliderId::Body(id) => self.path.blockers.push((id, self.path.length)),
            ColliderId::Wall(index) => {
                _ = self.path.surfaces.wall.get_or_insert(self.caster.view.space.walls[index as usize].room)
            }
            ColliderId::Room(room) => _ = self.path.surfaces.wall.get_or_insert(room),
        }
    }

    /// The highest `bounce=` among the mover and the solids under it, or else over it.
    fn get_vertical_restitution(&self, is_below: bool) -> f64 {
        let bodies = self.caster.iter_stacked_solids(self.position, is_below).chain([self.caster.id]);
        bodies.map(|id| self.caster.view.bodies.get_attributes(id).bounce).fold(0.0, fast_max)
    }

    #[inline(never)]
    fn move_vertically(&mut self, fraction: f64) {
        let rise = self.get_motion().y * fraction;
        let limits = self.caster.find_vertical_limits(self.position);
        let floor_y = self.caster.get_floor_y(&limits, self.support.last_floor);
        let resting_y = self.caster.get_resting_y(&limits, self.support.last_floor);
        let (drop, target_y) = (self.position.y - resting_y, self.position.y + rise);
        self.support.last_floor = limits.get_room_floor_or(self.support.last_floor);
        self.support.is_standing = target_y < resting_y || rise <= 0.0 && target_y <= resting_y + TOLERANCE;
        self.support.is_on_solid = self.support.is_standing && limits.solid_below >= floor_y - TOLERANCE;
        if self.support.is_standing {
            if rise == 0.0 && drop.abs() <= TOLERANCE {
                return;
            }
            self.path.is_deflected = true;
            self.move_to_height(resting_y);
            if rise < 0.0 && floor_y >= limits.solid_below && (self.gravity > 0.0 || drop > TOLERANCE) {
                self.path.surfaces.floor.get_or_insert(limits.floor.map(|(_, room)| room));
            }
            return self.land(fast_max(drop, 0.0));
        }
        let highest_y = self.caster.get_highest_y(&limits, self.position.y);
        if target_y <= highest_y + TOLERANCE {
            return self.move_to_height(target_y);
        }
        self.path.is_deflected = true;
        let rise = highest_y - self.position.y;
        self.move_to_height(highest_y);
        if limits.get_ceiling_y() <= limits.solid_above {
            self.path.surfaces.ceiling = self.path.surfaces.ceiling.or(limits.ceiling.map(|(_, room)| room));
        }
        self.path
            .blockers
            .extend(self.caster.iter_stacked_solids(self.position, false).map(|id| (id, self.path.length)));
        if self.velocity.y > 0.0 {
            self.velocity.y =
                bounce_off_ceiling(self.velocity.y, rise, self.get_vertical_restitution(false), self.gravity);
        }
    }

    fn land(&mut self, drop: f64) {
        if self.velocity.y >= 0.0 {
            return;
        }
        let restitution = self.get_vertical_restitution(true);
        if self.gravity == 0.0 {
            self.velocity.y = -self.velocity.y * restitution;
        } else {
            let speed = bounce_off_floor(self.velocity.y, drop, restitution, self.gravity);
            (self.support.is_standing, self.velocity.y) = (speed.is_none(), speed.unwrap_or(0.0));
        }
    }
}
