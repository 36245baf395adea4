//! Builds each moving body's list of what it could soon reach, so that most moves never query the broad phase.
//!
//! A list covers a region and is kept complete: a mover that takes a new region is inserted into the lists that it meets.

use super::culling_slab::CullingSlab;
use super::enclosing_room::{EnclosingRoom, get_collider_heights};
use super::extrapolation::Extrapolator;
use super::move_range::{BoundingCircle, get_margin};
use super::neighbor_list::{MoverBatch, NeighborList, NeighborListBuilder};
use crate::geometry::{Aabb, PackedAabb, SpatialQuery};
use crate::map::BodyId;
use crate::world::broad_phase::{LAYER_COUNT, Space, SpaceView};
use crate::world::motion::Path;
use crate::world::prefetch::prefetch;
use crate::world::state::BodySet;
use glam::DVec2;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// In frames.
const INITIAL_LOOKAHEAD: u8 = 16;
const MAX_LOOKAHEAD: u8 = 128;

/// A mover that will go straight for this many frames looks along that line alone.
const MIN_SLAB_FRAMES: u8 = 32;

/// Only one list at a time has more movers than this, so that a pile needs no memory for each pair.
const MAX_KEPT_MOVER_COUNT: usize = 256;

pub struct NeighborLists {
    /// By body. The list at index 0 is never valid, and is that of every body that has none of its own.
    list_indices: Vec<u32>,
    lists: Vec<NeighborList>,
    /// The indices of those whose movers have left the world.
    free_indices: Vec<u32>,
    /// How far ahead the latest mover of each layer found it best to look.
    layer_lookaheads: [u8; LAYER_COUNT],
    builder: NeighborListBuilder,
    /// For the movers whose lists leave out what is above or below one room.
    enclosing_rooms: FxHashMap<BodyId, EnclosingRoom>,
    /// The mover whose list was the latest to have too many movers to keep.
    oversized: Option<BodyId>,
}

impl Default for NeighborLists {
    fn default() -> Self {
        Self {
            list_indices: Vec::new(),
            lists: vec![NeighborList::new(0)],
            free_indices: Vec::new(),
            layer_lookaheads: [INITIAL_LOOKAHEAD; LAYER_COUNT],
            builder: NeighborListBuilder::default(),
            enclosing_rooms: FxHashMap::default(),
            oversized: None,
        }
    }
}

/// The lookahead for the list after this one. Movers are tested one by one on every frame, so they weigh more.
fn adapt_lookahead(lookahead: u8, builder: &NeighborListBuilder) -> u8 {
    let frame_count = u32::from(lookahead);
    match builder.boundaries.circle_count + builder.boundaries.segment_count + 3 * builder.movers.len() {
        0..=5 => frame_count * 2,
        6..=20 => frame_count + frame_count / 4 + 1,
        21..=36 => frame_count,
        37..=90 => frame_count * 3 / 4,
        _ => frame_count / 3,
    }
    .clamp(1, MAX_LOOKAHEAD.into()) as u8
}

impl NeighborLists {
    #[inline(always)]
    fn get_index(&self, id: BodyId) -> usize {
        self.list_indices.get(id.index()).map_or(0, |&index| index as usize)
    }

    #[inline(always)]
    pub fn get(&self, id: BodyId) -> &NeighborList {
        &self.lists[self.get_index(id)]
    }

    #[inline(always)]
    pub fn get_mut(&mut self, id: BodyId) -> &mut NeighborList {
        let index = self.get_index(id);
        &mut self.lists[index]
    }

    #[inline(always)]
    pub fn prefetch_list(&self, id: BodyId) {
        prefetch(&self.lists, self.get_index(id));
    }

    pub fn reserve(&mut self, list_count: usize) {
        self.lists.reserve(list_count);
    }

    pub fn has_own_list(&self, id: BodyId) -> bool {
        self.get_index(id) != 0
    }

    /// Gives a mover a list of its own, if it has none.
    #[inline]
    pub fn allocate(&mut self, id: BodyId) {
        if !self.has_own_list(id) {
            self.list_indices.resize(self.list_indices.len().max(id.index() + 1), 0);
            self.list_indices[id.index()] = self.free_indices.pop().unwrap_or_else(|| {
                self.lists.push(NeighborList::new(0));
                self.lists.len() as u32 - 1
            });
        }
    }

    /// For a mover that has left the world. Its list must be invalid.
    pub fn release(&mut self, id: BodyId) {
        if self.has_own_list(id) {
            self.free_indices.push(std::mem::take(&mut self.list_indices[id.index()]));
        }
    }

    /// Builds the list of a mover whose next move has this `heading` and `range`.
    #[inline(never)]
    pub fn rebuild(
        &mut self,
        bodies: &BodySet,
        space: &mut Space,
        extrapolator: &mut Extrapolator,
        id: BodyId,
        heading: DVec2,
        range: BoundingCircle,
    ) {
        let (index, layer, radius) = (self.get_index(id), space.get_layer(id), bodies.get(id).size.radius);
        let list = &mut self.lists[index];
        if list.lookahead == 0 {
            list.lookahead = self.layer_lookaheads[layer];
        }
        let (region, slab) = choose_region(bodies, id, list, heading, range);
        let was_enclosed = !self.enclosing_rooms.is_empty() && self.enclosing_rooms.remove(&id).is_some();
        // Those whose regions intersect its last one have it on their lists already.
        let previous_region = if list.is_announced && !was_enclosed { space.get_region(id) } else { PackedAabb::EMPTY };
        space.set_region(id, region);
        let view = SpaceView::new(bodies, space);
        self.builder.candidates.clear();
        view.collect_candidates(
            id,
            space.get_layer_mask(id),
            &SpatialQuery::from_aabb(region),
            &mut self.builder.candidates,
        );
        if let Some(room) = EnclosingRoom::find(view, id, &self.builder.candidates) {
            self.cull_other_heights(view, id, room);
        }
        self.builder.boundaries.reset(slab);
        classify_candidates(view, id, region, &mut self.builder);
        if self.builder.movers.len() > MAX_KEPT_MOVER_COUNT
            && let Some(previous) = self.oversized.replace(id)
        {
            extrapolator.stop(previous);
            self.get_mut(previous).discard_block();
        }
        let list = &mut self.lists[index];
        list.fill(region, radius, &self.builder);
        list.lookahead = adapt_lookahead(list.lookahead, &self.builder);
        self.layer_lookaheads[layer] = list.lookahead;
        let mut movers = std::mem::take(&mut self.builder.movers);
        movers.retain(|&(other, _)| !previous_region.intersects(space.get_region(other)));
        self.insert_into_lists(extrapolator, id, &movers);
        self.builder.movers = movers;
    }

    /// Removes the candidates that are wholly above or below `room`, and cannot come nearer without being announced.
    #[inline(never)]
    fn cull_other_heights(&mut self, view: SpaceView, id: BodyId, room: EnclosingRoom) {
        let mut candidates = std::mem::take(&mut self.builder.candidates);
        candidates.retain(|&collider| match collider.get_body().filter(|&other| self.get(other).is_announced) {
            Some(other) => {
                self.enclosing_rooms.get(&other).is_none_or(|other| room.intersects_heights(other.heights.clone()))
            }
            None => room.intersects_heights(get_collider_heights(view, collider)),
        });
        self.builder.candidates = candidates;
        self.enclosing_rooms.insert(id, room);
    }

    /// Whether the mover's list has all that is at the heights of `path`.
    #[inline]
    pub fn covers_heights(&self, view: SpaceView, id: BodyId, path: &Path) -> bool {
        self.enclosing_rooms.is_empty()
            || self.enclosing_rooms.get(&id).is_none_or(|room| {
                room.contains(view, view.bodies.get_position(id))
                    && path.segments.iter().all(|segment| room.contains(view, segment.from + segment.displacement))
            })
    }

    /// Inserts a mover that has no list, and has just moved, into the lists whose regions it is now in.
    pub fn announce_position(&mut self, view: SpaceView, extrapolator: &mut Extrapolator, id: BodyId) {
        let (radius, mut others) = (view.bodies.get(id).size.radius, SmallVec::<_, 16>::new());
        view.space.query_regions(view.space.get_layer_mask(id), view.bodies.get_aabb(id), |other| {
            others.extend(
                (other != id).then(|| (other, MoverBatch::combine_radii(radius, view.bodies.get(other).size.radius))),
            );
        });
        self.insert_into_lists(extrapolator, id, &others);
    }

    #[inline]
    fn insert_into_lists(&mut self, extrapolator: &mut Extrapolator, id: BodyId, others: &[(BodyId, f32)]) {
        others.iter().for_each(|&(other, _)| self.get(other).prefetch_block());
        for &(other, combined_radius) in others {
            if self.get(other).is_valid() {
                extrapolator.stop(other);
                self.get_mut(other).insert_neighbor(id, combined_radius);
            }
        }
    }
}

#[inline]
fn classify_candidates(view: SpaceView, id: BodyId, region: Aabb, builder: &mut NeighborListBuilder) {
    let (bodies, NeighborListBuilder { candidates, boundaries, areas, movers, may_have_movers }) =
        (view.bodies, builder);
    let radius = bodies.get(id).size.radius;
    *may_have_movers = view.space.filters_accept(id, id);
    areas.clear();
    movers.clear();
    for &collider in candidates.iter() {
        match collider.get_body() {
            Some(other) if !view.is_collidable(id, other) => {}
            Some(other) if bodies.get(other).is_mover() => {
                view.space.prefetch_region(other);
                movers.push((other, MoverBatch::combine_radii(radius, bodies.get(other).size.radius)));
            }
            other => {
                let (shape, is_blocking) =
                    (view.get_footprint(collider), other.is_none_or(|other| !bodies.passes_through(id, other)));
                boundaries.add_shape(collider, shape, is_blocking, radius, region);
                if is_blocking && shape.is_polygon() && !bodies.is_unblockable(id) {
                    areas.push(collider);
                }
            }
        }
    }
}

/// All that the mover would cover if it kept its heading, with clearance at the sides for sliding.
#[inline]
fn choose_region(
    bodies: &BodySet,
    id: BodyId,
    list: &NeighborList,
    heading: DVec2,
    range: BoundingCircle,
) -> (Aabb, CullingSlab) {
    let (position, range_radius) = (bodies.get_ground_position(id), f64::from(range.radius));
    let required =
        Aabb::from_circle(position + range.center, bodies.get(id).size.radius + range_radius + get_margin(position));
    // One list serves for the whole of a scripted step, and for the way back.
    let whole_step_lengths = MIN_SLAB_FRAMES..=list.lookahead.saturating_mul(2).min(u8::MAX - 1);
    let step_count = list.count_remaining_steps(bodies.frame).filter(|_| !list.has_movers());
    let ahead =
        heading * f64::from(step_count.filter(|count| whole_step_lengths.contains(count)).unwrap_or(list.lookahead));
    let clearance = f64::from(if list.has_movers() { 6 } else { 2 }.min(list.lookahead)) * range_radius;
    let region =
        required.expand_by_margin(clearance).union(Aabb { min: required.min + ahead, max: required.max + ahead });
    let (tolerance, (local_center, local_radius)) =
        (NeighborList::compute_tolerance(region), list.localize_range(position, range));
    let is_straight = step_count.is_some_and(|count| count.min(list.lookahead) >= MIN_SLAB_FRAMES)
        && !list.is_range_in_region(local_center, local_radius);
    let slab = is_straight
        .then(|| CullingSlab::new(position - region.get_center(), heading, 3.0 * (range_radius + tolerance)));
    (region.expand_by_margin(2.0 * tolerance), slab.unwrap_or_default())
}
