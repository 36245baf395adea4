//! A segment with a radius: the convex primitive that the border of every shape is made of.

use crate::geometry::{Aabb, Bvh, SpatialQuery};
use glam::DVec2;
use rustc_hash::FxHashSet;

/// Coordinates that differ by no more than this are equal. It is far below the simulator's tolerance.
pub const EPSILON: f64 = 1e-8;

#[derive(Clone, Copy)]
pub struct Capsule {
    pub ends: [DVec2; 2],
    pub radius: f64,
    pub shape_index: usize,
    /// Whether the segment is an edge of a closed ring.
    pub is_ring_edge: bool,
    /// From the segment to its straight side with the greater z.
    offset: DVec2,
}

/// The z of the line through `ends` at `x`.
pub fn interpolate_z([start, end]: [DVec2; 2], x: f64) -> f64 {
    start.y + (end.y - start.y) * ((x - start.x) / (end.x - start.x))
}

impl Capsule {
    pub fn new(ends: [DVec2; 2], radius: f64, shape_index: usize, is_ring_edge: bool) -> Self {
        let offset = (ends[1] - ends[0]).normalize_or_zero().perp() * radius;
        Self { ends, radius, shape_index, is_ring_edge, offset: if offset.y < 0.0 { -offset } else { offset } }
    }

    pub fn get_x_range(&self) -> [f64; 2] {
        [self.ends[0].x.min(self.ends[1].x) - self.radius, self.ends[0].x.max(self.ends[1].x) + self.radius]
    }

    /// The greatest z at `x` if `sign` is 1, and the least if it is -1.
    pub fn compute_extreme_z(&self, x: f64, sign: f64) -> f64 {
        let side = self.ends.map(|end| end + self.offset * sign);
        if (side[0].x < x) != (side[1].x < x) {
            return interpolate_z(side, x);
        }
        let [left, right] = if (self.ends[0].x, sign * self.ends[0].y) < (self.ends[1].x, sign * self.ends[1].y) {
            self.ends
        } else {
            [self.ends[1], self.ends[0]]
        };
        let is_left = x <= side[0].x && left.x != right.x;
        let center = if is_left { left } else { right };
        let distance = (x - center.x).abs();
        // The square root would magnify a rounding error at the tip.
        let depth = if self.radius - distance <= EPSILON { 0.0 } else { self.radius - distance };
        center.y + sign * (depth * (self.radius + distance)).sqrt()
    }
}

#[derive(Clone, Copy)]
enum Curve {
    Segment([DVec2; 2]),
    Circle(DVec2, f64),
}

impl Curve {
    fn get_aabb(&self) -> Aabb {
        match *self {
            Self::Segment([start, end]) => Aabb::from_corners(start, end),
            Self::Circle(center, radius) => Aabb::from_circle(center, radius),
        }
    }

    fn append_intersections(self, other: Self, xs: &mut Vec<f64>) {
        let is_on_segment = |fraction: &f64| (0.0..=1.0).contains(fraction);
        match (self, other) {
            (Self::Segment([a, b]), Self::Segment([c, d])) => {
                let denominator = (b - a).perp_dot(d - c);
                let fractions = [(c - a).perp_dot(d - c) / denominator, (c - a).perp_dot(b - a) / denominator];
                xs.extend(fractions.iter().all(is_on_segment).then_some(a.x + (b.x - a.x) * fractions[0]));
            }
            (Self::Segment([start, end]), Self::Circle(center, radius))
            | (Self::Circle(center, radius), Self::Segment([start, end])) => {
                let (direction, length) = (end - start).normalize_and_length();
                let distance = direction.perp_dot(center - start).abs();
                if distance < radius - EPSILON {
                    let (middle, half) =
                        (direction.dot(center - start), ((radius - distance) * (radius + distance)).sqrt());
                    let fractions = [(middle - half) / length, (middle + half) / length];
                    xs.extend(
                        fractions
                            .into_iter()
                            .filter(is_on_segment)
                            .map(|fraction| start.x + (end.x - start.x) * fraction),
                    );
                }
            }
            (Self::Circle(a, radius), Self::Circle(b, other_radius)) => {
                let distance = a.distance(b);
                if distance < radius + other_radius && distance > (radius - other_radius).abs() {
                    let direction = (b - a) / distance;
                    let along =
                        (distance * distance + radius * radius - other_radius * other_radius) / (2.0 * distance);
                    let across = (radius * radius - along * along).max(0.0).sqrt();
                    xs.extend([-across, across].map(|across| a.x + direction.x * along + direction.y * across));
                }
            }
        }
    }
}

/// Every x at which the order of the capsules' borders along a line of constant x can change, unsorted.
pub fn list_critical_xs<E>(
    capsules: &[Capsule],
    mut validate_count: impl FnMut(usize) -> Result<(), E>,
) -> Result<Vec<f64>, E> {
    let (mut curves, mut circles, mut xs) = (Vec::new(), FxHashSet::default(), Vec::new());
    for capsule in capsules {
        for end in capsule.ends {
            if circles.insert([end.x, end.y, capsule.radius].map(f64::to_bits)) {
                curves.push(Curve::Circle(end, capsule.radius));
            }
        }
        if capsule.offset != DVec2::ZERO {
            curves.extend(
                [capsule.offset, -capsule.offset].map(|offset| Curve::Segment(capsule.ends.map(|end| end + offset))),
            );
        }
    }
    let index = Bvh::new(curves.iter().map(Curve::get_aabb).zip(0..));
    for (curve_index, curve) in curves.iter().enumerate() {
        let (aabb, old_count) = (curve.get_aabb(), xs.len());
        xs.extend([aabb.min.x, aabb.max.x]);
        index.for_each_match(&SpatialQuery::from_aabb(aabb), |other_index| {
            if other_index as usize > curve_index {
                curve.append_intersections(curves[other_index as usize], &mut xs);
            }
        });
        validate_count(xs.len() - old_count)?;
    }
    Ok(xs)
}
