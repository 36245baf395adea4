//! Divides a level into floors, at each height where a surface has room to walk beneath it.

use super::history::BodyHistory;
use crate::geometry::{Aabb, Bvh, Footprint, SpatialQuery, TOLERANCE};
use crate::map::{BodySize, Ground, Map, Room};
use crate::parser::DEFAULT_HEIGHT;
use glam::{DVec2, Vec3Swizzles};
use std::collections::BTreeSet;

/// Only this many surfaces, the largest, are considered.
const MAX_SURFACE_COUNT: usize = 2000;
/// The limit on the positions at which one surface is tested against others.
const MAX_SAMPLE_COUNT: usize = 16;

/// The floor of a room, or the top of a solid or of a raised block.
struct Surface<'a> {
    footprint: Footprint<'a>,
    /// Equal to `top_y` for the floor of a room.
    bottom_y: f64,
    top_y: f64,
    /// `None` unless it is the floor of a room.
    ceiling_y: Option<f64>,
}

#[derive(Default)]
pub struct FloorSet {
    /// The height at which each floor begins, ascending. Empty if no surface is over another.
    pub heights: Vec<f64>,
    /// The free height that the player needs.
    pub headroom: f64,
}

impl<'a> Surface<'a> {
    fn from_room(room: &'a Room) -> Self {
        Self {
            footprint: Footprint::Outline(&room.outline),
            bottom_y: room.floor_y.min(room.ceiling_y),
            top_y: room.floor_y,
            ceiling_y: (!room.is_raised_block()).then_some(room.ceiling_y),
        }
    }

    fn from_body(body: &'a BodyHistory) -> Option<Self> {
        let position = body.track.get_keyframes()[0].position;
        (body.is_solid && !body.is_mover && body.size.top_offset.is_finite()).then(|| Self {
            footprint: body.get_footprint(position.xz(), body.size.radius),
            bottom_y: position.y + body.size.bottom_offset,
            top_y: position.y + body.size.top_offset,
            ceiling_y: None,
        })
    }
}

impl FloorSet {
    pub fn detect_floors<'a>(
        map: &Map,
        rooms: impl Iterator<Item = &'a Room>,
        bodies: impl Iterator<Item = &'a BodyHistory> + Clone,
    ) -> Self {
        let player_size = map.player.map_or(BodySize::new(0.0, None), |id| map.bodies[id.index()].size);
        let mut surfaces: Vec<_> =
            rooms.map(Surface::from_room).chain(bodies.clone().filter_map(Surface::from_body)).collect();
        let start_heights = bodies.filter(|body| body.is_mover).map(|body| body.track.get_keyframes()[0].position.y);
        let start_y = start_heights.reduce(f64::min).unwrap_or(0.0);
        let ground_y = match map.settings.ground {
            Ground::Height(y) => y,
            _ => surfaces.iter().map(|surface| surface.bottom_y).fold(start_y, f64::min),
        };
        let get_size = |surface: &Surface| surface.footprint.get_aabb().get_size();
        surfaces.retain(|surface| get_size(surface).min_element() >= 2.0 * player_size.radius);
        surfaces.sort_by(|a, b| get_size(b).element_product().total_cmp(&get_size(a).element_product()));
        surfaces.truncate(MAX_SURFACE_COUNT);
        surfaces.sort_by(|a, b| a.top_y.total_cmp(&b.top_y));

        let mut floors = Self { heights: Vec::new(), headroom: player_size.get_height().min(DEFAULT_HEIGHT) };
        let lowest_y = surfaces.first().map_or(ground_y, |surface| surface.top_y.min(ground_y));
        for index in floors.find_upper_surfaces(&surfaces, ground_y) {
            floors.heights.extend(floors.heights.is_empty().then_some(lowest_y));
            if surfaces[index].top_y >= floors.heights[floors.heights.len() - 1] + floors.headroom {
                floors.heights.push(surfaces[index].top_y);
            }
        }
        floors
    }

    /// The indices of the `surfaces`, which are sorted by `top_y`, that have headroom beneath them somewhere.
    fn find_upper_surfaces(&self, surfaces: &[Surface], ground_y: f64) -> BTreeSet<usize> {
        let bvh = Bvh::new(surfaces.iter().map(|surface| surface.footprint.get_aabb()).zip(0..));
        let list_candidates = |aabb: Aabb| {
            let mut indices = Vec::new();
            bvh.for_each_match(&SpatialQuery::from_aabb(aabb), |index| indices.push(index as usize));
            indices.sort_unstable();
            indices
        };
        let mut upper_indices = BTreeSet::new();
        for (index, upper) in surfaces.iter().enumerate() {
            let aabb = upper.footprint.get_aabb();
            let find_overlap_center = |other_index: usize| {
                let other = surfaces[other_index].footprint.get_aabb();
                let (min, max) = (aabb.min.max(other.min), aabb.max.min(other.max));
                ((max - min).min_element() > TOLERANCE).then(|| min.midpoint(max))
            };
            let has_headroom = |&sample: &DVec2| {
                let contains_sample = |&other: &usize| surfaces[other].footprint.overlaps(sample, 2.0 * TOLERANCE);
                let mut lower_indices = list_candidates(Aabb::from_circle(sample, 0.0)).into_iter();
                let lower = lower_indices.rfind(|other| *other < index && contains_sample(other));
                contains_sample(&index) && self.is_over(upper, lower.map(|other| &surfaces[other]), ground_y)
            };
            let overlap_centers = list_candidates(aabb).into_iter().filter_map(find_overlap_center);
            if overlap_centers.take(MAX_SAMPLE_COUNT).any(|sample| has_headroom(&sample)) {
                upper_indices.insert(index);
            }
        }
        upper_indices
    }

    /// Whether the player fits under `upper`. `lower` is the highest surface beneath it, or `None` for the ground.
    fn is_over(&self, upper: &Surface, lower: Option<&Surface>, ground_y: f64) -> bool {
        // A room that is within the height range of another room is a part of that room.
        let is_separate = upper.ceiling_y.is_none()
            || lower.and_then(|lower| lower.ceiling_y).is_some_and(|ceiling_y| ceiling_y <= upper.top_y);
        is_separate && upper.bottom_y - lower.map_or(ground_y, |lower| lower.top_y) >= self.headroom
    }
}
