//! Classifies the free cells of a game's levels as reachable or not, for a picture.

use super::areas::AreaGrid;
use super::arrivals::check_arrivals;
use super::context::GameContext;
use super::reachability::check_reachability;
use super::summary::GameSummary;
use crate::check::lint::effect_analysis::EffectAnalysis;
use crate::check::lint::linter::Linter;
use crate::check::lint::site::FindingSubject;
use crate::map::Map;
use crate::parser::LevelId;
use crate::print::GroundMask;
use crate::world::World;
use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

fn get_area_key(position: DVec3) -> [u64; 3] {
    position.to_array().map(f64::to_bits)
}

/// One mask for each level whose reachability can be determined. It repeats the reachability check as if the game had
/// `report unreachable-area`, so that drawing a picture cannot change a finding.
pub fn survey_ground(map: &Map) -> Vec<GroundMask> {
    let Some(player) = map.player.filter(|_| !map.game.levels.is_empty()) else { return Vec::new() };
    let Ok(world) = World::new(map) else { return Vec::new() };
    let linter = Linter { map, world, effects: &EffectAnalysis::new(map), findings: Vec::new() };
    let context = GameContext { checks_areas: true, ..GameContext::new(&linter, player) };
    let (mut findings, mut summary) = (Vec::new(), GameSummary::from_map(map));
    check_reachability(&linter, &context, &check_arrivals(&context, &mut Vec::new()), &mut findings, &mut summary);
    let unreached_areas: FxHashSet<_> = (findings.iter())
        .filter_map(|finding| match finding.subject {
            FindingSubject::Region(_, position) => Some(get_area_key(position)),
            _ => None,
        })
        .collect();
    let create_mask = |level: LevelId| {
        let grid = AreaGrid::build(&context, level)?;
        let is_reachable: Vec<_> =
            grid.areas.iter().map(|area| !unreached_areas.contains(&get_area_key(area.position))).collect();
        let classify_cell = |column, row| grid.find_area(column, row).map(|index| is_reachable[index]);
        Some(GroundMask::from_cells(level, grid.origin, grid.cell_size, grid.cell_counts, classify_cell))
    };
    let (table, skipped_names) = (&map.game.table, summary.skipped_levels.values().flatten());
    let skipped_levels: FxHashSet<_> = skipped_names.filter_map(|name| table.find_level(name)).collect();
    let levels: Vec<_> = table.iter_ids().filter(|level| !skipped_levels.contains(level)).collect();
    levels.into_par_iter().filter_map(create_mask).collect()
}
