//! Adds the levels of a map's `levels` statements to the map, each as a space of its own.

use super::builder::MapBuilder;
use super::game::{GameLevel, SourceLevel};
use super::game_loading::{LevelsStatement, ListedLevel, MAX_LEVEL_COORDINATE, get_max_coordinate};
use super::level::{find_smallest_cell_size, to_world_position};
use super::level_import::{PlacedObject, list_unmatched_names};
use crate::parser::syntax::{FlagList, PositionExpression};
use crate::parser::{LevelFrame, LevelId, LevelInstance, LevelTable, SpannedError};
use glam::{DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::sync::Arc;

impl MapBuilder {
    pub(super) fn import_game(&mut self, statements: &[LevelsStatement]) -> Result<(), SpannedError> {
        let Some((first_pattern, _)) = statements.first() else { return Ok(()) };
        self.map.game.span = first_pattern.span;
        let resolve_names = |names: &FlagList| {
            Vec::from_iter(names.iter().map(|&name| self.program.names.resolve_name(name).to_owned()))
        };
        let solid_lists: Vec<_> = statements.iter().map(|(_, names)| names.as_ref().map(resolve_names)).collect();
        let solid_lists: Vec<_> =
            solid_lists.iter().map(|names| Some(Vec::from_iter(names.as_ref()?.iter().map(String::as_str)))).collect();
        let levels = self.load_levels(statements, &solid_lists)?;
        if levels.iter().all(|level| level.space.is_ok()) {
            let spaces = levels.iter().flat_map(|level| &level.space);
            let used_names: BTreeSet<_> = spaces.flat_map(|space| &space.used_names).cloned().collect();
            for ((pattern, _), names) in statements.iter().zip(&solid_lists) {
                list_unmatched_names(names.as_deref().unwrap_or_default(), &used_names, pattern.span)?;
            }
        }
        self.add_levels(levels)
    }

    fn add_levels(&mut self, mut levels: Vec<ListedLevel>) -> Result<(), SpannedError> {
        let iter_spaces = || levels.iter().flat_map(|level| &level.space);
        self.imports.cell_size = find_smallest_cell_size(iter_spaces().map(|space| space.cell_size));
        let frames =
            levels.iter().map(|ListedLevel { source_level: SourceLevel { names, .. }, space, .. }| LevelFrame {
                name: names[0].to_string(),
                file_name: names[1].to_string(),
                cell_size: space.as_ref().map_or(DVec2::ONE, |space| space.cell_size),
            });
        let aabbs = iter_spaces().flat_map(|space| &space.objects).map(|(object, _)| object.shape.get_aabb());
        let mut table = LevelTable::new(frames.collect(), aabbs.map(get_max_coordinate).fold(0.0, f64::max));
        let place_objects = |(index, level): (usize, &mut ListedLevel)| {
            let objects = level.space.as_mut().map(|space| std::mem::take(&mut space.objects)).unwrap_or_default();
            let origin = table.get_origin(LevelId(index as u32)).xz();
            let source_level = Arc::new(std::mem::take(&mut level.source_level));
            Vec::from_iter(
                objects.into_iter().map(|(object, _)| PlacedObject::new(object, source_level.clone(), origin)),
            )
        };
        let placed_objects: Vec<_> = levels.par_iter_mut().enumerate().map(place_objects).collect();
        let mut start = None;
        for ((ListedLevel { level, space, .. }, objects), id) in
            levels.into_iter().zip(placed_objects).zip(table.iter_ids())
        {
            let (origin, first_index) = (table.get_origin(id).xz(), self.map.game.objects.len());
            self.add_level_objects(objects, id, &format!("{}/", table.get_name(id)), true)?;
            let mut level = GameLevel { objects: first_index..self.map.game.objects.len(), ..level };
            match space {
                Ok(space) => {
                    start = start.or(space.start.map(|(position, span)| (to_world_position(position + origin), span)));
                    level.bounds = space.bounds.first().map(|bounds| bounds.translate(origin));
                    (level.span, level.tile_grids) = (Some(space.span), space.tile_grids);
                }
                Err(diagnostic) => self.map.game.load_errors.push((diagnostic, id, None)),
            }
            self.map.game.levels.push(level);
        }
        for object in &self.map.game.objects {
            let name = self.program.names.resolve_name(object.local_name).to_owned();
            let instance =
                LevelInstance { level: object.level, number: object.instance_name.number, is_body: !object.is_point };
            table.instances_by_name.entry(name).or_default().push(instance);
        }
        // With no start, the player is far from the objects of every level.
        let unused_position = DVec3::new(-1.0, 0.0, -1.0) * table.get_max_coordinate().min(2.0 * MAX_LEVEL_COORDINATE);
        let (position, span) = start.unwrap_or((unused_position, self.map.game.span));
        (self.map.game.lacks_start, self.program.levels) = (start.is_none(), Some(table));
        self.declare_player(PositionExpression::Coordinates(position), Vec::new(), span)
    }
}
