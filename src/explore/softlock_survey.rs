//! What the player can no longer reach in a softlock, for a picture.

use super::limits::UnknownReason;
use super::model::{Model, ModelLocation};
use super::report::SoftlockSurvey;
use super::search::{ForwardSearch, SearchState, StateSet, TransitionSystem};
use crate::geometry::Aabb;
use crate::map::{BodyId, to_world_position};
use crate::print::GroundMask;
use glam::DVec2;
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};

/// The number of cells along the longer side of a level. Several levels share that many cells, down to the minimum.
const MAX_RESOLUTION: f64 = 400.0;
const MIN_RESOLUTION: f64 = 48.0;

/// `reached` has every state of every play, and `end` is the softlock. The model allows every move that a play can
/// make, so what it does not reach from `end` is proved unreachable. What it does reach is not proved reachable, and
/// is not classified.
pub fn survey_softlock(
    system: &mut TransitionSystem,
    reached: &StateSet,
    end: &SearchState,
) -> Result<SoftlockSurvey, UnknownReason> {
    let mut search = ForwardSearch::new(end);
    search.run(system, &StateSet::default(), &mut |_| {})?;
    let model = &system.model;
    for &index in search.reached.0.keys() {
        if let ModelLocation::Unmodeled(reason) = &model.locations.values[index] {
            return Err(reason.clone());
        }
    }
    let [all_regions, remaining_regions] = [reached, &search.reached].map(|states| {
        let player_states = states.0.keys().filter_map(|&index| model.find_player_state(index));
        player_states.map(|state| state.region_index).collect::<FxHashSet<_>>()
    });
    let [all_triggers, remaining_triggers] = [&all_regions, &remaining_regions].map(|regions| {
        let bodies = regions.iter().flat_map(|&index| model.iter_region_bodies(index));
        bodies.filter(|id| !model.map.bodies[id.index()].is_solid()).collect::<BTreeSet<BodyId>>()
    });
    let classify_point = |point: DVec2| {
        let region_index = model.partition.cells[model.partition.find_cell(point)?].region_index;
        (all_regions.contains(&region_index) && !remaining_regions.contains(&region_index)).then_some(false)
    };
    Ok(SoftlockSurvey {
        ground: rasterize_levels(model, classify_point),
        lost_triggers: all_triggers.difference(&remaining_triggers).copied().collect(),
    })
}

fn rasterize_levels(model: &Model, classify_point: impl Fn(DVec2) -> Option<bool>) -> Vec<GroundMask> {
    let mut aabbs = BTreeMap::new();
    for aabb in model.shapes.shapes.iter().map(|shape| shape.get_aabb()) {
        let level = model.map.game.table.locate_position(to_world_position(aabb.get_center()));
        aabbs.entry(level).and_modify(|union: &mut Aabb| *union = union.union(aabb)).or_insert(aabb);
    }
    let resolution = (MAX_RESOLUTION / (aabbs.len() as f64).sqrt()).max(MIN_RESOLUTION);
    let rasterize_level = |(level, aabb): (_, Aabb)| {
        let cell_size = DVec2::splat(aabb.get_size().max_element() / resolution);
        let cell_counts = (aabb.get_size() / cell_size).ceil().to_array().map(|count| count as u32);
        GroundMask::from_cells(level, aabb.min, cell_size, cell_counts, |column, row| {
            classify_point(aabb.min + (DVec2::new(column.into(), row.into()) + 0.5) * cell_size)
        })
    };
    aabbs.into_iter().map(rasterize_level).filter(|mask| !mask.spans.is_empty()).collect()
}
