//! Tests of two bodies where they stand.

use super::replay_collider::{create_box_sweep, find_penetration_tolerance};
use crate::geometry::{Footprint, Outline, Sweep, TOLERANCE, fast_max};
use crate::map::BodyId;
use crate::world::state::BodySet;
use glam::{DVec2, DVec3, Vec3Swizzles};

/// Above the error in the distance between two positions that a trace has rounded to three decimals.
pub const TRACE_ROUNDING: f64 = 0.002;

/// The values of a mover's y, ends included, at which it can be in contact with a body.
#[derive(Clone, Copy)]
pub struct HeightInterval {
    pub min: f64,
    pub max: f64,
}

impl HeightInterval {
    pub fn contains(self, y: f64) -> bool {
        self.min <= y && y <= self.max
    }
}

/// A body as one mover's narrow phase sees it.
#[derive(Clone, Copy)]
pub struct ContactTarget<'a> {
    pub other: BodyId,
    pub shape: Footprint<'a>,
    pub heights: HeightInterval,
    /// The mover's radius or, if it has an `outline`, the margin around that.
    pub radius: f64,
    pub outline: Option<(&'a Outline, DVec2)>,
    /// Whether `outline` is the axis-aligned box of a recording.
    pub is_box: bool,
}

impl<'a> ContactTarget<'a> {
    /// `other` as the mover `id` sees it, if `other` is at `position`. Level ends count as shared height.
    #[inline(always)]
    pub fn new(bodies: &'a BodySet, id: BodyId, other: BodyId, position: DVec3) -> Self {
        let (size, other_size) = (bodies.get(id).size, bodies.get(other).size);
        let heights = HeightInterval {
            min: position.y + other_size.bottom_offset - size.top_offset - TOLERANCE,
            max: position.y + other_size.top_offset - size.bottom_offset + TOLERANCE,
        };
        let outline = bodies.get_outline(id);
        let target = Self {
            other,
            shape: bodies.get_footprint_at(other, position.xz()),
            heights,
            radius: outline.map_or(size.radius, |_| 0.0),
            outline,
            is_box: false,
        };
        if bodies.map.replay.has_collider_options { target.with_replay_options(bodies, id) } else { target }
    }

    /// Applies the `box=` and `tolerance=` of a recording.
    #[cold]
    #[inline(never)]
    fn with_replay_options(mut self, bodies: &BodySet, id: BodyId) -> Self {
        self.is_box = bodies.get_track_options(id).box_size.is_some();
        let Some(tolerance) = find_penetration_tolerance(bodies, id, self.other) else { return self };
        let inset = tolerance + 2.0 * TOLERANCE;
        self.heights = match (self.heights.min + inset, self.heights.max - inset) {
            (min, max) if min <= max => HeightInterval { min, max },
            _ => HeightInterval { min: f64::INFINITY, max: f64::INFINITY },
        };
        let is_disc_pair = self.outline.is_none() && matches!(self.shape, Footprint::Disc { .. });
        let min_radius = if self.outline.is_some() || is_disc_pair { f64::NEG_INFINITY } else { TOLERANCE };
        Self { radius: fast_max(self.radius - tolerance, min_radius), ..self }
    }

    /// As if the mover were larger by `margin` on every side.
    pub fn with_margin(self, margin: f64) -> Self {
        let heights = HeightInterval { min: self.heights.min - margin, max: self.heights.max + margin };
        let min_radius = self.outline.map_or(self.radius * 0.5, |_| f64::NEG_INFINITY);
        Self { heights, radius: fast_max(self.radius + margin, min_radius), ..self }
    }

    #[inline(always)]
    pub fn overlaps(&self, position: DVec3) -> bool {
        self.heights.contains(position.y)
            && match self.outline {
                None => self.shape.overlaps(position.xz(), self.radius),
                Some((outline, _)) if self.is_box => {
                    create_box_sweep(outline, &Sweep::new_stationary(position.xz(), self.radius))
                        .overlaps_shape(self.shape)
                }
                Some((outline, origin)) => outline.overlaps_shape(position.xz() - origin, self.radius, self.shape),
            }
    }

    /// Visits, in order, the fraction intervals in which the mover overlaps it on the ground.
    #[inline(always)]
    pub fn for_each_overlap_interval(&self, sweep: &Sweep, mut visit: impl FnMut(f64, f64)) {
        match self.outline {
            None => self.shape.for_each_overlap_interval(sweep, visit),
            Some((outline, _)) if self.is_box => {
                create_box_sweep(outline, sweep).for_each_overlap_interval(self.shape, &mut visit)
            }
            Some((outline, origin)) => {
                outline.for_each_shape_overlap(&sweep.translate(-origin), self.shape, &mut visit)
            }
        }
    }
}

#[inline(always)]
fn get_target<'a>(bodies: &'a BodySet, id: BodyId, other: BodyId) -> ContactTarget<'a> {
    ContactTarget::new(bodies, id, other, bodies.get_position(other))
}

pub fn get_shared_heights(bodies: &BodySet, id: BodyId, other: BodyId) -> HeightInterval {
    get_target(bodies, id, other).heights
}

pub fn overlaps_with_margin(bodies: &BodySet, id: BodyId, other: BodyId, margin: f64) -> bool {
    get_target(bodies, id, other).with_margin(margin).overlaps(bodies.get_position(id))
}

/// Whether a mover overlaps a body that does not block it.
#[inline(always)]
pub fn overlaps_non_blocking(bodies: &BodySet, id: BodyId, other: BodyId) -> bool {
    bodies.passes_through(id, other) && get_target(bodies, id, other).overlaps(bodies.get_position(id))
}

/// Whether a solid mover stands on top of a solid.
pub fn rests_on(bodies: &BodySet, id: BodyId, other: BodyId) -> bool {
    let body = bodies.get(id);
    !bodies.is_unblockable(id)
        && bodies.get(other).is_blocking
        && (body.get_bottom_y() - bodies.get(other).get_top_y()).abs() <= TOLERANCE
        && bodies.get_footprint(other).overlaps(bodies.get_ground_position(id), body.size.radius)
}

/// Whether their heights overlap by more than the tolerance.
pub fn are_side_by_side(bodies: &BodySet, a: BodyId, b: BodyId) -> bool {
    let (a, b) = (bodies.get(a), bodies.get(b));
    b.get_top_y() > a.get_bottom_y() + TOLERANCE && b.get_bottom_y() < a.get_top_y() - TOLERANCE
}

/// Whether a mover is against, on or under a solid. Side by side, tangent is contact; stacked, it is not.
pub fn is_against(bodies: &BodySet, id: BodyId, other: BodyId) -> bool {
    let (target, position) = (get_target(bodies, id, other), bodies.get_position(id));
    match are_side_by_side(bodies, id, other) {
        true => target.with_margin(2.0 * TOLERANCE).overlaps(position),
        false => target.overlaps(position),
    }
}

/// Whether a solid mover is inside a one-way solid.
pub fn is_inside_oneway(bodies: &BodySet, id: BodyId, other: BodyId) -> bool {
    bodies.get(other).is_oneway && !bodies.is_unblockable(id) && interpenetrate(bodies, id, other)
}

/// Whether two solids, the first a cylinder, are inside each other.
pub fn interpenetrate(bodies: &BodySet, cylinder: BodyId, other: BodyId) -> bool {
    let is_rounded = bodies.is_traced(cylinder) || bodies.is_traced(other);
    bodies.get(cylinder).is_solid
        && bodies.get(other).is_solid
        && are_side_by_side(bodies, cylinder, other)
        && overlaps_with_margin(bodies, cylinder, other, if is_rounded { -TRACE_ROUNDING } else { 0.0 })
}
