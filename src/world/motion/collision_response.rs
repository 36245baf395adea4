//! What hits and time do to free velocity: restitution, impulses and drag.

use crate::geometry::{TOLERANCE, fast_max, fast_min, is_moving_into};
use crate::map::BodyId;
use crate::world::broad_phase::ColliderId;
use crate::world::state::{BodySet, compute_apex, compute_launch_speed};
use glam::{DVec2, DVec3, Vec3Swizzles};

/// Even a perfect ball loses some speed at each bounce on a floor, so that it comes to rest.
const MAX_FLOOR_RESTITUTION: f64 = 0.95;

/// Slower than this, in units a frame, is what rounding leaves of a stop.
const MIN_SPEED: f64 = TOLERANCE * 1e-3;

#[derive(Clone, Copy, PartialEq)]
pub enum CollisionResponse {
    /// The surface removes the velocity that goes into it.
    Absorbed,
    /// The body that was hit took an impulse.
    Yielded,
    Bounced,
}

/// A hit on the ground plane by the mover `id`, whose scripted `step` and free `velocity` these are.
pub struct Impact<'a> {
    pub bodies: &'a BodySet<'a>,
    pub id: BodyId,
    pub step: DVec3,
    pub velocity: &'a mut DVec3,
    pub velocity_updates: &'a mut Vec<(BodyId, DVec2)>,
}

impl Impact<'_> {
    pub fn resolve(&mut self, collider: ColliderId, normal: DVec2) -> CollisionResponse {
        let (bodies, attributes) = (self.bodies, self.bodies.get_attributes(self.id));
        let mut restitution = attributes.bounce;
        if let ColliderId::Body(other) = collider {
            let other_attributes = bodies.get_attributes(other);
            restitution = fast_max(restitution, other_attributes.bounce);
            if let Some(other_mass) =
                other_attributes.mass.filter(|_| bodies.can_move(other) && bodies.get_mover(other).replay.is_none())
            {
                let recoil = attributes.mass.map_or(0.0, |mass| other_mass / (mass + other_mass));
                return self.apply_impulse(other, normal, restitution, recoil);
            }
        }
        if restitution == 0.0 || !is_moving_into(self.velocity.xz(), normal) {
            return CollisionResponse::Absorbed;
        }
        self.add_ground_velocity(normal * -(1.0 + restitution) * self.velocity.xz().dot(normal));
        CollisionResponse::Bounced
    }

    /// `recoil` is the hitter's fraction of the change in their closing speed: 0 if it counts as infinitely heavy.
    fn apply_impulse(&mut self, other: BodyId, normal: DVec2, restitution: f64, recoil: f64) -> CollisionResponse {
        let earlier_update = self.velocity_updates.iter().rfind(|update| update.0 == other);
        let mut other_velocity = earlier_update.map_or(self.bodies.get_velocity(other).xz(), |update| update.1);
        let compute_change =
            |hitter: DVec2, target: DVec2| normal * fast_max((target - hitter).dot(normal), 0.0) * (1.0 + restitution);
        let exchanged = if recoil > 0.0 && is_moving_into(self.velocity.xz(), normal) {
            compute_change(self.velocity.xz(), other_velocity)
        } else {
            DVec2::ZERO
        };
        self.add_ground_velocity(exchanged * recoil);
        other_velocity -= exchanged * (1.0 - recoil);
        if recoil == 0.0 || is_moving_into(self.step.xz(), normal) {
            let unstoppable = if recoil == 0.0 { self.step + *self.velocity } else { self.step };
            other_velocity -= compute_change(unstoppable.xz(), other_velocity);
        }
        self.velocity_updates.push((other, other_velocity));
        if exchanged != DVec2::ZERO && restitution > 0.0 {
            CollisionResponse::Bounced
        } else {
            CollisionResponse::Yielded
        }
    }

    fn add_ground_velocity(&mut self, added: DVec2) {
        let sum = self.velocity.xz() + added;
        let sum = if sum.length_squared() < MIN_SPEED * MIN_SPEED { DVec2::ZERO } else { sum };
        (self.velocity.x, self.velocity.z) = (sum.x, sum.y);
    }
}

/// The vertical speed of a mover that has risen by `rise`, at the upward `speed`, to a ceiling or a solid.
pub fn bounce_off_ceiling(speed: f64, rise: f64, restitution: f64, gravity: f64) -> f64 {
    if gravity == 0.0 || restitution == 0.0 {
        return -speed * restitution;
    }
    // Working from the height that it would have reached adds no energy.
    let height = restitution * restitution * fast_max(compute_apex(speed, gravity) - rise, 0.0);
    0.5 * gravity - (0.25 * gravity * gravity + 2.0 * gravity * height).sqrt()
}

/// The vertical speed of a mover that has come down `drop`, at the negative `speed`, under a `gravity` above 0.
/// `None` if it comes to rest.
pub fn bounce_off_floor(speed: f64, drop: f64, restitution: f64, gravity: f64) -> Option<f64> {
    // Working from the height that it fell from keeps whole frames of gravity from adding energy.
    let restitution = fast_min(restitution, MAX_FLOOR_RESTITUTION);
    let height = restitution * restitution * (drop + speed * (speed + gravity) / (2.0 * gravity));
    (height > gravity).then(|| compute_launch_speed(height, gravity) + gravity)
}

/// Deceleration in units a frame squared, and the axes that it acts on.
#[derive(Clone, Copy)]
pub struct Drag {
    rate: f64,
    axes: DVec3,
}

impl Drag {
    /// `drag` is in units a second squared. It does not slow a fall.
    pub fn new(drag: f64, fps: u32, gravity: f64) -> Self {
        let rate = if drag == 0.0 { 0.0 } else { drag / (f64::from(fps) * f64::from(fps)) };
        Self { rate, axes: DVec3::new(1.0, f64::from(gravity == 0.0), 1.0) }
    }

    /// The mean speed over the frame as a fraction of the first, so that distances are the same at any frame rate.
    pub fn compute_mean_fraction(self, velocity: DVec3) -> DVec3 {
        if self.rate == 0.0 {
            return DVec3::ONE;
        }
        let speed = (velocity * self.axes).length();
        DVec3::ONE - self.axes * if speed > self.rate { 0.5 * self.rate / speed } else { 1.0 - 0.5 * speed / self.rate }
    }

    pub fn decelerate(self, velocity: DVec3) -> DVec3 {
        if self.rate == 0.0 {
            return velocity;
        }
        let speed = (velocity * self.axes).length();
        velocity - velocity * self.axes * if speed > self.rate + MIN_SPEED { self.rate / speed } else { 1.0 }
    }
}
