//! What is near one mover, in one block of memory, since a frame reads thousands of these and little else.

use super::culling_slab::CullingSlab;
use super::move_cache::MoveCache;
use super::move_range::{BoundingCircle, count_moves_within, get_margin};
use super::packed_boundaries::{BoundaryBuilder, CircleBatch, F32_ERROR, PackedBoundaries, SegmentBatch};
use crate::geometry::{Aabb, fast_min};
use crate::map::{BodyId, Frame};
use crate::world::broad_phase::ColliderId;
use crate::world::contact::VolatileContacts;
use crate::world::prefetch::prefetch_bytes;
use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use glam::{DVec2, Vec2, Vec4};

/// A list of more movers than this is rebuilt, not searched, when another arrives.
const MAX_SEARCHED_MOVERS: usize = 64;

/// The least size of the block of a mover in a crowd. Blocks that never grow stay in the order of the turns.
const MIN_CROWD_BLOCK_SIZE: usize = 32;

/// Pads the last four areas.
const NO_AREA: u32 = u32::MAX;

#[derive(Default)]
pub struct NeighborListBuilder {
    /// All that the broad phase gave.
    pub candidates: Vec<ColliderId>,
    /// Of exactly the collidable things that are not movers.
    pub boundaries: BoundaryBuilder,
    /// Rooms and solid polygons, which matter to a mover that is well inside them too.
    pub areas: Vec<ColliderId>,
    /// Each with the sum of its radius and the owner's.
    pub movers: Vec<(BodyId, f32)>,
    /// Whether the owner collides with the others of its layer.
    pub may_have_movers: bool,
}

/// Four movers, some of which may have since gone.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct MoverBatch {
    pub ids: [u32; 4],
    /// Rounded up. An unused lane has NaN, which nothing is within.
    pub combined_radius: Vec4,
}

impl MoverBatch {
    const EMPTY: Self = Self { ids: [0; 4], combined_radius: Vec4::NAN };

    pub fn combine_radii(a: f64, b: f64) -> f32 {
        (a + b) as f32 * (1.0 + F32_ERROR)
    }
}

/// It fills two cache lines.
#[repr(align(64))]
pub struct NeighborList {
    pub move_cache: MoveCache,
    pub volatile_contacts: VolatileContacts,
    /// Bodies that are likely to be in range of its next move, and so worth prefetching.
    pub recent_obstacles: [BodyId; 2],
    /// The center of the region that it is valid for.
    origin: DVec2,
    /// How far from there the mover's center may go. Negative once the list is invalid.
    half_extents: Vec2,
    /// It has the still discs only along this part of the region.
    slab: CullingSlab,
    /// Covers the margin, and what single precision can lose in this region.
    pub tolerance: f32,
    /// Circles, segments, areas, movers, then capacity for more movers.
    block: Box<[Vec4]>,
    circle_batch_count: u32,
    segment_batch_count: u32,
    movers_offset: u32,
    mover_count: u32,
    /// The low bits of the frame on which its step is predicted to change.
    step_end_frame: u16,
    /// A list that has had many insertions has many movers that have gone, and is better rebuilt.
    remaining_insertions: u8,
    pub has_non_blocking: bool,
    /// Its mover is on the lists of all those whose regions intersect its own.
    pub is_announced: bool,
    /// For how many frames ahead the next one will be built.
    pub lookahead: u8,
}

/// How many of a block's elements one `T` takes.
const fn count_elements<T>() -> usize {
    size_of::<T>() / size_of::<Vec4>()
}

impl NeighborList {
    /// An invalid list.
    pub fn new(lookahead: u8) -> Self {
        Self {
            move_cache: MoveCache::default(),
            volatile_contacts: VolatileContacts::UNKNOWN,
            recent_obstacles: [BodyId(0); 2],
            origin: DVec2::ZERO,
            half_extents: Vec2::NEG_INFINITY,
            slab: CullingSlab::default(),
            tolerance: 0.0,
            block: Box::default(),
            circle_batch_count: 0,
            segment_batch_count: 0,
            movers_offset: 0,
            mover_count: 0,
            step_end_frame: 0,
            remaining_insertions: 0,
            has_non_blocking: true,
            is_announced: false,
            lookahead,
        }
    }

    pub fn compute_tolerance(region: Aabb) -> f64 {
        get_margin(region.get_center()) + f64::from(F32_ERROR) * region.get_size().element_sum()
    }

    pub fn fill(
        &mut self,
        region: Aabb,
        radius: f64,
        NeighborListBuilder { boundaries, areas, movers, may_have_movers, .. }: &NeighborListBuilder,
    ) {
        (self.origin, self.tolerance) = (region.get_center(), Self::compute_tolerance(region) as f32);
        (self.half_extents, self.slab) = ((region.get_size() * 0.5 - radius).as_vec2(), boundaries.slab);
        (self.has_non_blocking, self.is_announced) = (boundaries.has_non_blocking, true);
        (self.circle_batch_count, self.segment_batch_count) =
            (boundaries.circles.len() as u32, boundaries.segments.len() as u32);
        let areas_offset = self.get_areas_offset();
        (self.movers_offset, self.mover_count) = ((areas_offset + areas.len().div_ceil(4)) as u32, 0);
        self.remaining_insertions = if movers.len() > MAX_SEARCHED_MOVERS { 0 } else { movers.len() as u8 / 2 + 8 };
        let mover_capacity = if movers.is_empty() { 0 } else { movers.len() + usize::from(self.remaining_insertions) };
        let size = self.movers_offset as usize + mover_capacity.div_ceil(4) * count_elements::<MoverBatch>();
        if self.block.len() < size {
            self.block = vec![Vec4::ZERO; size.max(if *may_have_movers { MIN_CROWD_BLOCK_SIZE } else { 0 })].into();
        }
        let (circles, segments) =
            self.block[..areas_offset].split_at_mut(boundaries.circles.len() * count_elements::<CircleBatch>());
        circles.copy_from_slice(cast_slice(&boundaries.circles));
        segments.copy_from_slice(cast_slice(&boundaries.segments));
        for (element, areas) in self.block[areas_offset..].iter_mut().zip(areas.chunks(4)) {
            let words: [u32; 4] = std::array::from_fn(|lane| areas.get(lane).map_or(NO_AREA, |area| area.pack()));
            *element = bytemuck::cast(words);
        }
        movers.iter().for_each(|&(id, combined_radius)| self.append_mover(id, combined_radius));
    }

    fn get_areas_offset(&self) -> usize {
        self.circle_batch_count as usize * count_elements::<CircleBatch>()
            + self.segment_batch_count as usize * count_elements::<SegmentBatch>()
    }

    #[inline(always)]
    pub fn get_boundaries(&self) -> PackedBoundaries<'_> {
        let (circles, segments) = self.block[..self.get_areas_offset()]
            .split_at(self.circle_batch_count as usize * count_elements::<CircleBatch>());
        let segments = &segments[..self.segment_batch_count as usize * count_elements::<SegmentBatch>()];
        PackedBoundaries { origin: self.origin, circles: cast_slice(circles), segments: cast_slice(segments) }
    }

    pub fn has_areas(&self) -> bool {
        self.get_areas_offset() != self.movers_offset as usize
    }

    pub fn iter_areas(&self) -> impl Iterator<Item = ColliderId> {
        let words: &[u32] = cast_slice(&self.block[self.get_areas_offset()..self.movers_offset as usize]);
        words.iter().filter(|&&area| area != NO_AREA).map(|&area| ColliderId::unpack(area))
    }

    pub fn has_movers(&self) -> bool {
        self.mover_count != 0
    }

    #[inline(always)]
    pub fn get_movers(&self) -> &[MoverBatch] {
        cast_slice(&self.block[self.get_mover_range()])
    }

    fn get_mover_range(&self) -> std::ops::Range<usize> {
        let start = self.movers_offset as usize;
        start..start + self.mover_count.div_ceil(4) as usize * count_elements::<MoverBatch>()
    }

    /// The center of a move's range from the origin, and its radius with the tolerance.
    pub fn localize_range(&self, position: DVec2, range: BoundingCircle) -> (Vec2, f32) {
        ((position + range.center - self.origin).as_vec2(), range.radius + self.tolerance)
    }

    /// Whether it has all that a move of this [local](Self::localize_range) range could touch.
    pub fn covers_range(&self, center: Vec2, radius: f32) -> bool {
        self.is_range_in_region(center, radius) & self.slab.contains_circle(center, radius)
    }

    pub fn is_range_in_region(&self, center: Vec2, radius: f32) -> bool {
        (center.x.abs() + radius <= self.half_extents.x) & (center.y.abs() + radius <= self.half_extents.y)
    }

    /// How many more of the cached moves, from `position`, it [covers](Self::covers_range).
    pub fn count_covered_moves(&self, position: DVec2) -> f64 {
        let (range, displacement) = (self.move_cache.get_range(), self.move_cache.displacement);
        let (center, radius) = (position + range.center - self.origin, range.radius + self.tolerance);
        let within_region = count_moves_within(center, displacement, (self.half_extents - radius).as_dvec2());
        fast_min(self.slab.count_moves_within(center.as_vec2(), displacement.as_vec2(), radius).into(), within_region)
    }

    pub fn set_step_duration(&mut self, frame: Frame, frame_count: u16) {
        self.step_end_frame = (frame.0 as u16).wrapping_add(frame_count);
    }

    /// The moves until its step is predicted to change: with this `frame`'s, and up to 255.
    pub fn count_remaining_steps(&self, frame: Frame) -> Option<u8> {
        let count = self.step_end_frame.wrapping_sub(frame.0 as u16) as i16;
        (count > 0).then(|| count.min(u8::MAX.into()) as u8)
    }

    /// Prefetches as much as most blocks have, or as those among walls do.
    #[inline(always)]
    pub fn prefetch_block(&self) {
        prefetch_bytes(self.block.as_ptr(), 320 + 16);
        if self.segment_batch_count > 2 {
            prefetch_bytes(self.block.as_ptr().wrapping_byte_add(384), 384);
        }
    }

    pub fn is_valid(&self) -> bool {
        self.half_extents.x >= 0.0
    }

    /// For a change of what is around its mover.
    pub fn expire(&mut self) {
        self.half_extents = Vec2::NEG_INFINITY;
    }

    /// For a change of its mover.
    pub fn invalidate(&mut self) {
        self.expire();
        self.is_announced = false;
    }

    /// Expires it, and frees its memory.
    pub fn discard_block(&mut self) {
        self.expire();
        self.block = Box::default();
        (self.circle_batch_count, self.segment_batch_count, self.movers_offset, self.mover_count) = (0, 0, 0, 0);
    }

    #[inline]
    fn append_mover(&mut self, id: BodyId, combined_radius: f32) {
        let lane = self.mover_count as usize % 4;
        self.mover_count += 1;
        let end = self.get_mover_range().end;
        if self.block.len() < end {
            self.block = self.block.iter().copied().chain([Vec4::ZERO; count_elements::<MoverBatch>()]).collect();
        }
        let batch: &mut MoverBatch = &mut cast_slice_mut(&mut self.block[end - count_elements::<MoverBatch>()..end])[0];
        if lane == 0 {
            *batch = MoverBatch::EMPTY;
        }
        (batch.ids[lane], batch.combined_radius[lane]) = (id.0, combined_radius);
    }

    /// Makes sure that a mover is on it, at its present size.
    #[inline]
    pub fn insert_neighbor(&mut self, id: BodyId, combined_radius: f32) {
        if self.remaining_insertions == 0 {
            return self.expire();
        }
        let range = self.get_mover_range();
        let batches: &mut [MoverBatch] = cast_slice_mut(&mut self.block[range]);
        let batch_index =
            batches.iter().position(|batch| batch.ids.iter().fold(false, |has_id, &known| has_id | (known == id.0)));
        let index =
            batch_index.and_then(|index| Some(4 * index + batches[index].ids.iter().position(|&known| known == id.0)?));
        match index.filter(|&index| index < self.mover_count as usize) {
            Some(index) => batches[index / 4].combined_radius[index % 4] = combined_radius,
            None => {
                self.remaining_insertions -= 1;
                self.append_mover(id, combined_radius);
            }
        }
    }
}
