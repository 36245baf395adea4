//! Finds where the player could cross between adjoining levels of an LDtk project that `levels` reads.

use super::ClearanceQuery;
use super::game::Game;
use super::level::to_world_position;
use crate::geometry::{Aabb, Bvh, SpatialQuery};
use crate::parser::LevelId;
use glam::{DVec2, DVec3};

/// By level, a world position just inside each opening in its border.
pub fn list_open_borders(game: &Game, clearance: &ClearanceQuery) -> Vec<Vec<DVec3>> {
    let rectangles = game.levels.iter().zip(0..).filter_map(|(level, index)| Some((level.space_bounds?.1, index)));
    let bvh = Bvh::new(rectangles);
    // `pixel` is in the coordinates of the level's space. A level that cannot be read may be open anywhere.
    let find_free_position = |id: LevelId, pixel: DVec2| {
        let position =
            game.table.get_origin(id) + to_world_position(pixel - game.levels[id.index()].space_bounds?.1.min);
        (game.is_unloaded(id) || clearance.is_free(id, position)).then_some(position)
    };
    let list_openings = |id: LevelId| {
        let (space, bounds) = game.levels[id.index()].space_bounds.filter(|_| !game.is_unloaded(id))?;
        let (half_cell, corners, mut openings) =
            (game.table.get_cell_size(id)?.x / 2.0, bounds.get_corners(), Vec::new());
        let mut neighbors = Vec::new();
        bvh.for_each_match(&SpatialQuery::from_aabb(bounds.expand_by_margin(half_cell)), |index| {
            let other = game.levels[index as usize].space_bounds.filter(|other| other.0 == space && index != id.0);
            neighbors.extend(other.map(|(_, bounds)| (LevelId(index), bounds)));
        });
        for (start, end) in
            (0..4).map(|index| (corners[index], corners[(index + 1) % 4])).filter(|_| !neighbors.is_empty())
        {
            let (step, mut was_open) = ((end - start).normalize_or_zero() * half_cell, false);
            for pixel in (1..(start.distance(end) / half_cell) as u32).map(|index| start + step * f64::from(index)) {
                let outside = pixel - step.perp();
                let is_free_in = |&(other, bounds): &(LevelId, Aabb)| {
                    bounds.contains(Aabb::from_circle(outside, 0.0)) && find_free_position(other, outside).is_some()
                };
                let opening = find_free_position(id, pixel + step.perp()).filter(|_| neighbors.iter().any(is_free_in));
                openings.extend(opening.filter(|_| !was_open));
                was_open = opening.is_some();
            }
        }
        Some(openings)
    };
    game.table.iter_ids().map(|id| list_openings(id).unwrap_or_default()).collect()
}
