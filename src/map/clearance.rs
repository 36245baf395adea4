//! Finds positions at which the player overlaps no solid, in the map as it is declared.

use crate::geometry::{Aabb, Bvh, SpatialQuery};
use crate::map::level::to_world_position;
use crate::map::{BodyAttributes, BodyDefinition, BodyId, Map};
use crate::parser::LevelId;
use glam::{DVec2, DVec3, Vec3Swizzles};

/// A trigger is sampled at intervals of this fraction of the player's radius, or at this many positions on each axis.
const SAMPLE_SPACING: f64 = 1.0 / 3.0;
const MAX_SAMPLE_COUNT: f64 = 256.0;

const BISECTION_COUNT: usize = 16;

/// In cells.
const MAX_CELL_SEARCH_RADIUS: i32 = 64;

pub struct ClearanceQuery<'m> {
    map: &'m Map,
    radius: f64,
    solids: Bvh,
}

fn accepts_flags(attributes: &BodyAttributes, other: &BodyAttributes) -> bool {
    let has_any = |flags: &[_]| flags.iter().any(|flag| other.flags.contains(flag));
    (attributes.only_flags.is_empty() || has_any(&attributes.only_flags)) && !has_any(&attributes.ignored_flags)
}

impl<'m> ClearanceQuery<'m> {
    /// Considers the enabled solids that satisfy `is_permanent`, and that `player` can neither ignore nor step onto.
    pub fn new(map: &'m Map, player: BodyId, is_permanent: impl Fn(BodyId) -> bool) -> Self {
        let (player_body, player_attributes) = (&map.bodies[player.index()], map.get_attributes(player));
        let is_obstacle = |&(body, index): &(&BodyDefinition, u32)| {
            let (attributes, y) = (&map.attributes[body.attributes_id], body.position.y - player_body.position.y);
            body.is_solid()
                && !body.is_mover()
                && !attributes.is_disabled
                && attributes.oneway_direction.is_none()
                && y + body.size.top_offset > player_attributes.step_height.unwrap_or(0.0)
                && y + body.size.bottom_offset < player_body.size.top_offset
                && accepts_flags(attributes, player_attributes)
                && accepts_flags(player_attributes, attributes)
                && is_permanent(BodyId(index))
        };
        let solids = map.bodies.iter().zip(0..).filter(is_obstacle).map(|(body, index)| (body.get_aabb(), index));
        Self { map, radius: player_body.size.radius, solids: Bvh::new(solids) }
    }

    /// The first solid that the player would overlap at `position`.
    pub fn find_obstacle(&self, position: DVec3) -> Option<BodyId> {
        let (center, mut obstacle) = (position.xz(), None::<u32>);
        self.solids.for_each_match(&SpatialQuery::from_aabb(Aabb::from_circle(center, self.radius)), |index| {
            if obstacle.is_none_or(|first| index < first)
                && self.map.bodies[index as usize].get_footprint().overlaps(center, self.radius)
            {
                obstacle = Some(index);
            }
        });
        obstacle.map(BodyId)
    }

    pub fn is_free(&self, level: LevelId, position: DVec3) -> bool {
        !self.map.game.is_outside_level(level, position) && self.find_obstacle(position).is_none()
    }

    /// The free position in `trigger` that is nearest to its center.
    pub fn find_free_position(&self, level: LevelId, trigger: BodyId) -> Option<DVec3> {
        let body = &self.map.bodies[trigger.index()];
        let is_valid = |&position: &DVec3| {
            body.get_footprint().overlaps_or_touches(position.xz(), 0.0) && self.is_free(level, position)
        };
        if is_valid(&body.position) {
            return Some(body.position);
        }
        let aabb = body.get_aabb();
        let counts = (aabb.get_size() / (self.radius * SAMPLE_SPACING) / 2.0).ceil() * 2.0;
        let counts = counts.clamp(DVec2::splat(2.0), DVec2::splat(MAX_SAMPLE_COUNT));
        let indices = (0..=counts.y as u32).flat_map(|row| (0..=counts.x as u32).map(move |column| [column, row]));
        let get_sample = |index: [u32; 2]| aabb.min + aabb.get_size() * DVec2::from(index.map(f64::from)) / counts;
        let mut samples: Vec<_> =
            indices.map(|index| to_world_position(get_sample(index)).with_y(body.position.y)).collect();
        samples.sort_by(|a, b| a.distance_squared(body.position).total_cmp(&b.distance_squared(body.position)));
        let (mut free, mut blocked) = (samples.into_iter().find(is_valid)?, body.position);
        for _ in 0..BISECTION_COUNT {
            let middle = free.midpoint(blocked);
            *(if is_valid(&middle) { &mut free } else { &mut blocked }) = middle;
        }
        Some(free)
    }

    /// The center of the free cell of `level` that is nearest to `position`.
    pub fn find_nearest_free_cell(&self, level: LevelId, position: DVec3) -> Option<DVec3> {
        let game = &self.map.game;
        let (cell_size, origin) = (game.table.get_cell_size(level)?, game.table.get_origin(level));
        let bounds = game.levels.get(level.index()).and_then(|level| level.bounds);
        let inner =
            bounds.map_or(position.xz(), |bounds| position.xz().min(bounds.max - cell_size / 2.0).max(bounds.min));
        let first_cell = game.table.get_cell(level, to_world_position(inner))?;
        let mut nearest = None::<(f64, DVec3)>;
        for radius in 0..=MAX_CELL_SEARCH_RADIUS {
            if nearest
                .is_some_and(|(_, best)| best.xz().distance(inner) < f64::from(radius - 1) * cell_size.min_element())
            {
                break;
            }
            let offsets = (-radius..=radius).flat_map(|row| (-radius..=radius).map(move |column| [column, row]));
            for offset in offsets.filter(|offset| offset.iter().any(|index| index.abs() == radius)) {
                let center =
                    origin + to_world_position((first_cell + DVec2::from(offset.map(f64::from)) + 0.5) * cell_size);
                let distance = center.distance(position);
                if nearest.is_none_or(|(min_distance, _)| distance < min_distance) && self.is_free(level, center) {
                    nearest = Some((distance, center));
                }
            }
        }
        nearest.map(|(_, center)| center)
    }
}
