//! The bounds of the levels that a map includes, and the lint for a level that produced no body to check.

use super::finding::Lint;
use super::linter::Linter;
use crate::geometry::Aabb;
use crate::map::{BodyId, LayerSummary, Tally};
use crate::parser::SpannedError;
use crate::world::World;
use glam::{DVec3, Vec3Swizzles};

/// The `edge` fence of each included space. It is empty if a level is infinite, or if a fence can be disabled.
pub struct LevelBounds(Vec<BodyId>);

impl LevelBounds {
    pub fn from_linter(linter: &Linter) -> Self {
        let map = linter.map;
        let is_closed = |&edge: &BodyId| linter.effects.is_constant(edge) && !map.get_attributes(edge).is_disabled;
        let edges = map.game.included_spaces.iter().map(|space| {
            let index = map.bodies.iter().rposition(|body| body.span == space.span && !space.bounds.is_empty())?;
            Some(BodyId(index as u32)).filter(is_closed)
        });
        Self(edges.collect::<Option<_>>().unwrap_or_default())
    }

    /// Whether `position` is outside every level, and body `id` cannot pass through their fences.
    pub fn excludes_position(&self, world: &World, id: BodyId, position: DVec3) -> bool {
        let (game, point) = (&world.map().game, Aabb::from_circle(position.xz(), 0.0));
        let mut rectangles = game.included_spaces.iter().flat_map(|space| &space.bounds);
        !self.0.is_empty()
            && self.0.iter().all(|&edge| world.filters_accept(id, edge))
            && !rectangles.any(|rectangle| rectangle.contains(point))
            || game.is_outside_level(game.table.locate_position(position), position)
    }
}

pub fn check_levels(linter: &mut Linter) {
    let map = linter.map;
    for (level, space) in map.levels.iter().zip(&map.game.included_spaces) {
        let has_bodies = |layer: &LayerSummary| layer.gave.solids + layer.gave.triggers > 0;
        let layer_with_points =
            level.layers.iter().find(|layer| layer.gave != Tally::default()).map(|layer| &layer.name);
        let layer = space.first_content_layer.as_ref().or(layer_with_points);
        let Some(layer) = layer.filter(|_| !level.layers.iter().any(has_bodies)) else { continue };
        let message = "nothing in this level was checked: it has objects or tiles, but gives no trigger and no solid";
        let include = format!("include {} solid=\"{layer}\"", space.include_arguments);
        let help = format!("name its solid layers or classes in a map, such as `{include}`");
        linter.report_finding(Lint::NotChecked, SpannedError::new(space.span, message).with_help(help));
    }
}
