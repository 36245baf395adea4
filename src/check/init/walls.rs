//! Finds the layers and classes that are walls, from their names and from where links arrive.

use super::arrival_counts::{ArrivalCounts, Arrivals};
use super::references::iter_references;
use super::syntax::{DraftSection, is_literal, quote_token};
use super::wall_properties::infer_wall_properties;
use crate::map::{Map, TileGrid, normalize_name};
use crate::parser::{LevelId, format_count};
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};

/// A game that has such a name in most levels uses its other layers only as pictures.
const COLLISION_STEM: &str = "colli";
const WALL_STEMS: [&str; 9] =
    [COLLISION_STEM, "wall", "solid", "obstacle", "block", "barrier", "impass", "unwalk", "nowalk"];

/// Layers that are drawn over the player. Arrivals avoid them too, but they do not block.
const OVERLAY_STEMS: [&str; 7] = ["over", "fore", "top", "above", "roof", "fringe", "shadow"];

/// A layer with any other name is a wall if no arrival is on it, although chance would put this many there.
const MIN_EXPECTED_ARRIVAL_COUNT: f64 = 5.0;

#[derive(Default)]
pub struct InferredWalls {
    /// Empty, or ` solid=...`.
    pub solid_option: String,
    pub comments: Vec<String>,
    pub sections: Vec<DraftSection>,
}

#[derive(Default)]
struct NameEvidence<'a> {
    spelling: &'a str,
    levels: BTreeSet<LevelId>,
    /// By tileset and id.
    tiles: BTreeMap<(&'a str, u32), ArrivalCounts>,
    object_arrival_count: usize,
    /// Whether the arrivals are objects, and not coordinates.
    are_named: bool,
}

impl NameEvidence<'_> {
    /// The tiles that arrivals do not avoid, such as a blank one that erases others.
    fn iter_open_tiles(&self) -> impl Iterator<Item = (&(&str, u32), &ArrivalCounts)> {
        self.tiles.iter().filter(|(_, counts)| {
            !self.are_named && counts.actual >= 3 && 2.0 * counts.actual as f64 >= counts.expected
        })
    }

    /// The arrivals that would be in a solid.
    fn count_blocked_arrivals(&self) -> usize {
        let open_count: usize = self.iter_open_tiles().map(|(_, counts)| counts.actual).sum();
        self.tiles.values().map(|counts| counts.actual).sum::<usize>() - open_count + self.object_arrival_count
    }
}

fn has_stem(name: &str, stems: &[&str]) -> bool {
    stems.iter().any(|stem| name.contains(stem))
}

/// The IntGrid layers whose values are judged one by one: those with a value that is named like a wall, and those
/// that are not so named themselves.
fn list_mixed_layers(survey: &Map) -> FxHashSet<&str> {
    let is_wall_name = |name: &str| has_stem(&normalize_name(name), &WALL_STEMS);
    let grids =
        survey.game.levels.iter().filter(|level| level.space_bounds.is_some()).flat_map(|level| &level.tile_grids);
    let is_mixed =
        |grid: &&TileGrid| !is_wall_name(&grid.layer) || grid.tiles.values().any(|tile| is_wall_name(&tile.class));
    grids.filter(is_mixed).map(|grid| grid.layer.as_str()).collect()
}

fn collect_evidence<'a>(survey: &'a Map, arrivals: &Arrivals) -> BTreeMap<String, NameEvidence<'a>> {
    let (mut names, mixed_layers) = (BTreeMap::<_, NameEvidence>::new(), list_mixed_layers(survey));
    let create_evidence =
        |spelling| NameEvidence { spelling, are_named: arrivals.are_named, ..NameEvidence::default() };
    arrivals.for_each_tile(survey, |level, grid, tile, counts| {
        let name =
            if mixed_layers.contains(&*grid.layer) && !tile.class.is_empty() { &tile.class } else { &grid.layer };
        let evidence = names.entry(normalize_name(name)).or_insert_with(|| create_evidence(name));
        evidence.levels.insert(level);
        evidence.tiles.entry((&tile.tileset, tile.id)).or_default().add_counts(counts);
    });
    // The game opens or moves something that a switch refers to.
    let targets = survey.game.objects.iter().flat_map(|object| iter_references(survey, object));
    let controlled_classes: FxHashSet<_> = targets.map(|(.., target)| &target.source.class).collect();
    for object in
        survey.game.objects.iter().filter(|object| object.source.rule_index.is_some() && object.body.is_some())
    {
        let arrival_count = arrivals.count_in_object(survey, object);
        let class = Some(&object.source.class).filter(|class| !controlled_classes.contains(class));
        for name in class.into_iter().chain([&object.source.layer]) {
            let evidence = names.entry(normalize_name(name)).or_insert_with(|| create_evidence(name));
            evidence.levels.insert(object.level);
            evidence.object_arrival_count += arrival_count;
        }
    }
    names.retain(|name, _| !name.is_empty() && is_literal(name));
    names
}

pub fn infer_walls(survey: &Map) -> InferredWalls {
    let (game, arrivals) = (&survey.game, Arrivals::from_survey(survey));
    let (names, are_named) = (collect_evidence(survey, &arrivals), arrivals.are_named);
    let count_arrivals =
        |evidence: &NameEvidence| evidence.levels.iter().map(|&level| arrivals.count_in_level(level)).sum::<usize>();
    let collision_levels: BTreeSet<_> = names
        .iter()
        .filter(|(name, _)| name.contains(COLLISION_STEM))
        .flat_map(|(_, evidence)| &evidence.levels)
        .collect();
    let stems = if 2 * collision_levels.len() > game.levels.len() { &WALL_STEMS[..1] } else { &WALL_STEMS };
    // A few arrivals in walls are the bugs to be found. Many mean that it is no wall.
    let is_avoided = |evidence: &NameEvidence| 4 * evidence.count_blocked_arrivals() <= count_arrivals(evidence) + 4;
    let mut walls: Vec<_> =
        names.iter().filter(|(name, evidence)| has_stem(name, stems) && (are_named || is_avoided(evidence))).collect();
    let wall_names = walls.iter().map(|(name, _)| name.as_str()).collect();
    let property_sections = infer_wall_properties(survey, &arrivals, &wall_names);
    if walls.is_empty() && property_sections.is_empty() {
        walls.extend(names.iter().filter(|(name, evidence)| {
            !has_stem(name, &OVERLAY_STEMS)
                && 20.0 * evidence.tiles.values().map(|counts| counts.actual as f64).sum::<f64>()
                    <= count_expected(evidence)
                && count_expected(evidence) >= MIN_EXPECTED_ARRIVAL_COUNT
        }));
    }
    let mut result = InferredWalls { sections: property_sections, ..InferredWalls::default() };
    for (_, evidence) in &walls {
        let (name, levels) = (evidence.spelling, format_count(evidence.levels.len() as u64, "level"));
        let (blocked_count, arrival_count) = (evidence.count_blocked_arrivals(), count_arrivals(evidence));
        result.comments.push(match arrival_count {
            0 => format!("`{name}` is in {levels}, and is named like a wall."),
            _ => format!(
                "`{name}` is in {levels}, and {blocked_count} of the {arrival_count} links to those arrive in it."
            ),
        });
        for (&(tileset, id), counts) in evidence.iter_open_tiles().filter(|((tileset, _), _)| is_literal(tileset)) {
            let comment = format!(
                "{} links arrive on this tile, and chance would give {:.0}, so it is taken as open.",
                counts.actual, counts.expected
            );
            let statement = format!(
                "read tiles as nothing where layer={} tileset={} id={id}",
                quote_token(name),
                quote_token(tileset)
            );
            result.sections.push(DraftSection::new(comment, statement));
        }
    }
    if walls.is_empty() {
        result.comments.push(
            "No layer or class was found to be a wall. Tiles with collision shapes are; add `solid=A,B` for others."
                .to_owned(),
        );
    } else {
        let names: Vec<_> = walls.iter().map(|(_, evidence)| quote_token(evidence.spelling)).collect();
        result.solid_option = format!(" solid={}", names.join(","));
    }
    result
}

fn count_expected(evidence: &NameEvidence) -> f64 {
    evidence.tiles.values().map(|counts| counts.expected).sum()
}
