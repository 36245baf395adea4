//! The boundaries of the still colliders around a mover, packed for SIMD tests.
//!
//! They are in single precision, relative to the center of the mover's region, and padded by what that can lose.

use super::culling_slab::CullingSlab;
use crate::geometry::{Aabb, Edge, Footprint, Sweep, fast_min};
use crate::map::BodyId;
use crate::world::bits::iter_bits;
use crate::world::broad_phase::ColliderId;
use bytemuck::{Pod, Zeroable};
use glam::{BVec4A, DVec2, Vec2, Vec4};

/// What single precision can lose, as a fraction of the lengths involved.
pub const F32_ERROR: f32 = 1e-5;

/// Fills an unused lane: too far away to be hit, yet not so far that squares overflow.
const FAR_AWAY: Vec4 = Vec4::splat(1e18);

/// Four annuli around the boundaries of discs. A mover whose center is not in an annulus is clear of that boundary.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct CircleBatch {
    x: Vec4,
    z: Vec4,
    /// Negative for an obstacle, whose inside matters too.
    combined_radius: Vec4,
    colliders: [u32; 4],
}

impl CircleBatch {
    /// Their centers from `position`, and their outer and inner radii when `margin` is added to each side.
    #[inline(always)]
    fn get_annuli(&self, position: Vec2, margin: f32) -> [Vec4; 4] {
        let (outer, inner) = (
            self.combined_radius.abs() * (1.0 + F32_ERROR) + margin,
            self.combined_radius * (1.0 - F32_ERROR) - margin,
        );
        [self.x - position.x, self.z - position.y, outer, inner.max(Vec4::ZERO)]
    }
}

/// Four edges, each clipped to the part that matters.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SegmentBatch {
    x: Vec4,
    z: Vec4,
    direction_x: Vec4,
    direction_z: Vec4,
    half_length: Vec4,
    colliders: [u32; 4],
}

impl SegmentBatch {
    fn get_edge(&self, lane: usize) -> Edge {
        let center = Vec2::new(self.x[lane], self.z[lane]);
        let half = Vec2::new(self.direction_x[lane], self.direction_z[lane]) * self.half_length[lane];
        Edge::new((center - half).as_dvec2(), (center + half).as_dvec2())
    }
}

#[derive(Default)]
pub struct BoundaryBuilder {
    pub slab: CullingSlab,
    /// Whether any still body that does not block is in the region, with its boundary or not.
    pub has_non_blocking: bool,
    pub circle_count: usize,
    pub segment_count: usize,
    pub circles: Vec<CircleBatch>,
    pub segments: Vec<SegmentBatch>,
}

impl BoundaryBuilder {
    pub fn reset(&mut self, slab: CullingSlab) {
        (self.slab, self.has_non_blocking, self.circle_count, self.segment_count) = (slab, false, 0, 0);
        self.circles.clear();
        self.segments.clear();
    }

    /// Adds the part of a shape's boundary that can matter to a mover of this `radius` within `region`.
    #[inline]
    pub fn add_shape(&mut self, collider: ColliderId, shape: Footprint, is_blocking: bool, radius: f64, region: Aabb) {
        self.has_non_blocking |= !is_blocking;
        let Footprint::Disc { center, radius: disc_radius } = shape else {
            return shape.for_each_edge_within(region, |edge| self.add_segment(collider.pack(), edge, region));
        };
        let nearest = center.max(region.min).min(region.max) - center;
        let farthest = (center - region.min).max(region.max - center);
        let (offset, combined_radius) = (center - region.get_center(), disc_radius + radius);
        let is_relevant = is_blocking | (farthest.length_squared() >= disc_radius * disc_radius);
        if (nearest.length_squared() <= disc_radius * disc_radius)
            & is_relevant
            & self.slab.intersects_circle(offset, combined_radius)
        {
            self.add_circle(collider.pack(), offset, if is_blocking { -combined_radius } else { combined_radius });
        }
    }

    #[inline]
    fn add_circle(&mut self, collider: u32, center: DVec2, combined_radius: f64) {
        let (index, lane) = (self.circle_count / 4, self.circle_count % 4);
        self.circles.resize(index + 1, CircleBatch { x: FAR_AWAY, ..CircleBatch::zeroed() });
        let batch = &mut self.circles[index];
        (batch.x[lane], batch.z[lane]) = (center.x as f32, center.y as f32);
        (batch.combined_radius[lane], batch.colliders[lane]) = (combined_radius as f32, collider);
        self.circle_count += 1;
    }

    fn add_segment(&mut self, collider: u32, edge: &Edge, region: Aabb) {
        let Some((center, direction, half_length)) =
            edge.clip_to_circle(region.get_center(), 0.5 * region.get_size().length())
        else {
            return;
        };
        let (index, lane) = (self.segment_count / 4, self.segment_count % 4);
        self.segments.resize(index + 1, SegmentBatch { x: FAR_AWAY, ..SegmentBatch::zeroed() });
        let (batch, center, direction) =
            (&mut self.segments[index], (center - region.get_center()).as_vec2(), direction.as_vec2());
        (batch.x[lane], batch.z[lane], batch.colliders[lane]) = (center.x, center.y, collider);
        (batch.direction_x[lane], batch.direction_z[lane], batch.half_length[lane]) =
            (direction.x, direction.y, half_length as f32);
        self.segment_count += 1;
    }
}

pub struct PackedBoundaries<'a> {
    pub origin: DVec2,
    pub circles: &'a [CircleBatch],
    pub segments: &'a [SegmentBatch],
}

impl PackedBoundaries<'_> {
    /// Selects each collider whose boundary a mover of this `radius` could touch while it is within `margin` of `position`.
    #[inline(always)]
    pub fn select_nearby(&self, position: Vec2, margin: f32, radius: f64, mut select: impl FnMut([u32; 4], BVec4A)) {
        for batch in self.circles {
            let [x, z, outer, inner] = batch.get_annuli(position, margin);
            select(batch.colliders, (x * x + z * z).cmple(outer * outer) & (x * x + z * z).cmpge(inner * inner));
        }
        for batch in self.segments {
            let (x, z, max_distance) =
                (position.x - batch.x, position.y - batch.z, Vec4::splat(radius as f32 + margin));
            let along = (x * batch.direction_x + z * batch.direction_z).max(-batch.half_length).min(batch.half_length);
            let (x, z) = (x - along * batch.direction_x, z - along * batch.direction_z);
            select(batch.colliders, (x * x + z * z).cmple(max_distance * max_distance));
        }
    }

    /// How many times, up to `max_frame_count`, the sweep can be repeated and either keep `margin` from every boundary or
    /// cross the whole annulus of one disc that does not block. `crossings` gets those discs, each after so many frames.
    #[inline(always)]
    pub fn count_skippable_frames(
        &self,
        sweep: &Sweep,
        margin: f32,
        max_frame_count: u8,
        crossings: &mut Vec<(u8, BodyId)>,
    ) -> u8 {
        let (position, step) = ((sweep.origin - self.origin).as_vec2(), sweep.displacement.as_vec2());
        let mut frame_count = if self.segments.is_empty() {
            max_frame_count
        } else {
            self.count_frames_to_segment(sweep, margin, max_frame_count)
        };
        let (scale, mut used_frames) = (step.length_squared().recip(), [0u64; 4]);
        crossings.clear();
        for batch in self.circles {
            // These are all in frames.
            let [x, z, outer, inner] = batch.get_annuli(position, margin);
            let (ahead, across) = ((x * step.x + z * step.y) * scale, (x * step.y - z * step.x) * scale);
            let [outer, inner] = [outer, inner].map(|radius| radius * radius * scale - across * across);
            let (hits_outer, hits_inner) = (outer.cmpge(Vec4::ZERO), inner.cmpgt(Vec4::ZERO).bitmask());
            // Glam's own `sqrt` takes the lanes one at a time.
            let [outer, inner] = [outer, inner].map(|square| square.max(Vec4::ZERO).map(f32::sqrt));
            let (entries, exits) = ([ahead - outer, ahead - inner], [ahead + inner, ahead + outer]);
            let is_in_range = |[first, last]: [Vec4; 2]| {
                hits_outer & last.cmpge(Vec4::ZERO) & first.cmplt(Vec4::splat(frame_count.into()))
            };
            let lanes = is_in_range(entries).bitmask() | is_in_range(exits).bitmask() << 4;
            let [firsts, lasts]: [[f32; 8]; 2] = [0, 1].map(|end| bytemuck::cast([entries[end], exits[end]]));
            for lane in iter_bits(lanes.into()).map(|lane| lane % 8) {
                let delay = firsts[lane] as u8;
                let (used, bit) = (&mut used_frames[usize::from(delay / 64)], 1 << (delay % 64));
                let is_clean =
                    (firsts[lane] > 0.0) & (lasts[lane] < f32::from(delay) + 1.0) & (hits_inner >> (lane % 4) & 1 == 1);
                frame_count = if is_clean & (*used & bit == 0) { frame_count } else { frame_count.min(delay) };
                *used |= bit;
                crossings.push((delay, BodyId(batch.colliders[lane % 4])));
            }
        }
        frame_count
    }

    #[inline(never)]
    fn count_frames_to_segment(&self, sweep: &Sweep, margin: f32, max_frame_count: u8) -> u8 {
        let padded = Sweep {
            origin: sweep.origin - self.origin,
            displacement: sweep.displacement,
            radius: sweep.radius + f64::from(margin),
        };
        let edges = self
            .segments
            .iter()
            .flat_map(|batch| (0..4).filter(|&lane| batch.x[lane] != FAR_AWAY.x).map(|lane| batch.get_edge(lane)));
        edges.filter_map(|edge| edge.find_entry_fraction(&padded)).fold(max_frame_count.into(), fast_min) as u8
    }
}
