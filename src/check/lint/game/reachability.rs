//! The levels, triggers and areas that the player cannot reach from its start or from any arrival.

use super::arrivals::CheckedArrival;
use super::context::GameContext;
use super::level_search::{LevelSearch, LevelSearchResult};
use super::summary::GameSummary;
use crate::check::lint::finding::Lint;
use crate::check::lint::linter::Linter;
use crate::check::lint::platforms::list_itineraries;
use crate::check::lint::reachability::{can_player_change, describe_closest_approach, is_stationary_trigger};
use crate::check::lint::site::{FindingSubject, PendingFinding, describe_object, format_tile};
use crate::check::lint::teleports::{StartSet, list_teleports};
use crate::map::{BodyId, BodyRef, FileLoader, Map, list_open_borders};
use crate::parser::syntax::BodyRole;
use crate::parser::{LevelId, SpannedError, format_count};
use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

/// Which links can be reached from which arrivals. Links are indices of the game's.
#[derive(Default)]
pub struct LinkReachability {
    /// For each link, the index in `links_by_region` of its arrival, if that was searched.
    pub region_by_link: Vec<Option<usize>>,
    pub links_by_region: Vec<Vec<usize>>,
    /// The levels that a level which cannot be read may have a link to.
    pub uncertain_levels: FxHashSet<LevelId>,
    /// The levels that the player may leave by something other than a link: an open border, or a trigger that teleports.
    pub levels_with_other_exits: FxHashSet<LevelId>,
    /// The links that have the finding `unreachable-trigger`.
    pub unreached_links: FxHashSet<usize>,
}

/// The ways into one level.
#[derive(Clone, Default)]
struct LevelEntrances {
    /// Each with the link that arrives there, if one does.
    starts: Vec<(DVec3, Option<usize>)>,
    /// Whether the player starts there, or comes from another level.
    is_entered: bool,
    has_other_exit: bool,
}

fn list_entrances(linter: &Linter, context: &GameContext, arrivals: &[Option<CheckedArrival>]) -> Vec<LevelEntrances> {
    let (map, game) = (context.map, &context.map.game);
    let mut positions = Vec::from_iter((!game.lacks_start).then(|| map.bodies[context.player.index()].position));
    let (mut start_set, mut entrances) = (StartSet::default(), vec![LevelEntrances::default(); game.levels.len()]);
    for (entrances, openings) in entrances.iter_mut().zip(list_open_borders(game, &context.clearance)) {
        entrances.has_other_exit = !openings.is_empty();
        positions.extend(openings);
    }
    for teleport in list_teleports(linter, context.player) {
        start_set.add_destination(map, &teleport.destination, &mut positions);
        for body in
            teleport.source_triggers.iter().flat_map(|ids| ids.iter()).filter_map(|id| map.bodies.get(id.index()))
        {
            entrances[game.table.locate_position(body.position).index()].has_other_exit = true;
        }
    }
    if let Some(track_index) = map.replay.find_track(BodyRef::Declared(context.player)) {
        positions.extend(map.replay.tracks[track_index].keyframes.first().map(|keyframe| keyframe.position));
    }
    for position in positions {
        let level = game.table.locate_position(position);
        let start = match context.clearance.is_free(level, position) {
            true => Some(position),
            false => context.clearance.find_nearest_free_cell(level, position),
        };
        entrances[level.index()].starts.extend(start.map(|start| (start, None)));
        entrances[level.index()].is_entered = true;
    }
    for (link_index, (link, arrival)) in game.links.iter().zip(arrivals).enumerate() {
        let Some(level) = link.destination_level else { continue };
        entrances[level.index()].is_entered |= level != game.objects[link.object_index].level;
        entrances[level.index()].starts.extend(arrival.map(|arrival| (arrival.position, Some(link_index))));
    }
    entrances
}

/// The levels that a level which cannot be read mentions, or that have a link to one.
fn list_uncertain_levels(map: &Map) -> FxHashSet<LevelId> {
    let game = &map.game;
    let into_unloaded =
        game.links.iter().filter(|link| link.destination_level.is_some_and(|level| game.is_unloaded(level)));
    let mut levels: FxHashSet<_> = into_unloaded.map(|link| game.objects[link.object_index].level).collect();
    let failed_levels: FxHashSet<_> = game.load_errors.iter().map(|&(_, level, _)| level).collect();
    for level in failed_levels {
        let failed_level = &game.levels[level.index()];
        let read_text = || FileLoader::default().read_regular_file(&failed_level.path).unwrap_or_default();
        let text = failed_level.field_text.clone().unwrap_or_else(read_text);
        let is_mentioned =
            |&id: &LevelId| game.table.get_name(id).rsplit('/').next().is_some_and(|name| text.contains(name));
        levels.extend(game.table.iter_ids().filter(is_mentioned).chain([level]));
    }
    levels
}

fn find_skip_reason(
    linter: &Linter,
    player: BodyId,
    entrances: &[LevelEntrances],
) -> Option<(&'static str, &'static str)> {
    if linter.map.get_attributes(player).is_flying {
        Some(("the player flies", "to check it on foot, declare the player without `flying`"))
    } else if can_player_change(linter, player) {
        Some(("a step can change the player's size, filters or flight", "check a file that has no such step"))
    } else {
        let help = "add a `link` line, or a start such as `player tile 1 1 in LEVEL`";
        let is_empty =
            entrances.iter().all(|entrances| entrances.starts.is_empty()) && !linter.map.game.has_unloaded_level();
        is_empty.then_some(("the player has no start, and no link arrives anywhere", help))
    }
}

fn create_search(linter: &Linter, context: &GameContext, level: LevelId, entrances: &LevelEntrances) -> LevelSearch {
    let (map, starts) = (context.map, entrances.starts.iter().map(|&(position, _)| position).collect());
    let mut search = LevelSearch { level, starts, solids: Vec::new(), links: Vec::new(), triggers: Vec::new() };
    for &id in context.bodies[level.index()].iter().filter(|&&id| linter.world.filters_accept(context.player, id)) {
        if map.bodies[id.index()].is_solid() && linter.effects.is_constant(id) && !map.get_attributes(id).is_disabled {
            search.solids.push(id);
        }
        if map.game.links_by_body.contains_key(&id) {
            search.links.push(id);
        } else if is_stationary_trigger(linter, id) {
            search.triggers.push(id);
        }
    }
    search
}

/// The levels in which a solid that the player could stand on may move, appear or disappear.
fn list_platform_levels(linter: &Linter, context: &GameContext) -> FxHashSet<LevelId> {
    let (map, player) = (context.map, context.player);
    let has_top = |id: BodyId| map.bodies[id.index()].size.top_offset.is_finite();
    let is_optional_step = |&&id: &&BodyId| {
        map.bodies[id.index()].role == BodyRole::Solid
            && has_top(id)
            && (!linter.effects.is_constant(id) || map.get_attributes(id).is_disabled)
            && linter.world.filters_accept(player, id)
    };
    let steps = context.bodies.iter().flatten().filter(is_optional_step).map(|id| map.bodies[id.index()].position);
    let platforms = list_itineraries(linter, player).into_iter().filter(|itinerary| has_top(itinerary.id));
    let positions = steps.chain(platforms.flat_map(|itinerary| itinerary.stops));
    positions.map(|position| map.game.table.locate_position(position)).collect()
}

fn create_level_finding(map: &Map, lint: Lint, subject: FindingSubject, message: String, help: &str) -> PendingFinding {
    let span = subject.get_level(map).and_then(|level| map.game.levels[level.index()].span).unwrap_or(map.game.span);
    PendingFinding::new(lint, subject, SpannedError::new(span, message).with_help(help.to_owned()))
}

/// `None` if reachability cannot be determined for any level.
pub fn check_reachability(
    linter: &Linter,
    context: &GameContext,
    arrivals: &[Option<CheckedArrival>],
    findings: &mut Vec<PendingFinding>,
    summary: &mut GameSummary,
) -> Option<LinkReachability> {
    let (map, game, entrances) = (context.map, &context.map.game, list_entrances(linter, context, arrivals));
    if let Some((reason, help)) = find_skip_reason(linter, context.player, &entrances) {
        let message = format!("reachability was not checked in any level: {reason}");
        findings.push(create_level_finding(map, Lint::NotChecked, FindingSubject::Statement, message, help));
        game.table.iter_ids().filter(|&id| !game.is_unloaded(id)).for_each(|id| summary.skip_level(map, id, reason));
        return None;
    }
    let (region_by_link, uncertain_levels) = (vec![None; game.links.len()], list_uncertain_levels(map));
    let mut reachability = LinkReachability { region_by_link, uncertain_levels, ..LinkReachability::default() };
    let (mut searches, platform_levels) = (Vec::new(), list_platform_levels(linter, context));
    for level in game.table.iter_ids().filter(|&level| !game.is_unloaded(level)) {
        let (entrances, is_uncertain) = (&entrances[level.index()], reachability.uncertain_levels.contains(&level));
        reachability.levels_with_other_exits.extend(entrances.has_other_exit.then_some(level));
        if entrances.is_entered && !entrances.starts.is_empty() {
            searches.push(create_search(linter, context, level, entrances));
        }
        if is_uncertain {
            summary.skip_level(map, level, "a link that cannot be read may lead there");
        } else if !entrances.is_entered {
            let message = format!("no link from another level leads to `{}`", game.table.get_name(level));
            let help = "the player does not start there either, so its triggers were not checked";
            findings.push(create_level_finding(
                map,
                Lint::UnreachableLevel,
                FindingSubject::Level(level),
                message,
                help,
            ));
            summary.skip_level(map, level, "nothing leads there");
        } else if entrances.starts.is_empty() {
            summary.skip_level(map, level, "every link that leads there is broken");
        }
    }
    let results: Vec<_> = searches.par_iter().with_max_len(1).map(|search| search.run_search(context)).collect();
    for (search, result) in searches.iter().zip(results) {
        let level = search.level;
        // The search leaves platforms out, so it is conclusive only if it reaches everything without them.
        let is_conclusive = |result: &LevelSearchResult| {
            !platform_levels.contains(&level)
                || result.unreached.is_empty()
                    && result.unreached_areas.is_empty()
                    && result.links_by_region.iter().all(|links| links.len() == search.links.len())
        };
        let reason = "the way may lead over a solid that a step can move, enable or remove";
        match result.and_then(|result| Some(result).filter(is_conclusive).ok_or(reason)) {
            Ok(result) => {
                reachability.add_level(map, &entrances[level.index()], &result);
                if !reachability.uncertain_levels.contains(&level) {
                    summary.searched_level_count += 1;
                    summary.trigger_count += search.links.len() + search.triggers.len();
                    report_unreached(linter, level, result, findings);
                }
            }
            Err(reason) => {
                let message = format!("reachability was not checked in `{}`: {reason}", game.table.get_name(level));
                let help = "to test a trigger in a run, write `script player: walk NAME`";
                findings.push(create_level_finding(map, Lint::NotChecked, FindingSubject::Level(level), message, help));
                summary.skip_level(map, level, reason);
            }
        }
    }
    Some(reachability)
}

impl LinkReachability {
    fn add_level(&mut self, map: &Map, entrances: &LevelEntrances, result: &LevelSearchResult) {
        for (&(_, link_index), region_index) in entrances.starts.iter().zip(&result.region_indices) {
            if let Some(link_index) = link_index {
                self.region_by_link[link_index] = Some(self.links_by_region.len() + region_index);
            }
        }
        self.unreached_links.extend(result.unreached.iter().filter_map(|(id, _)| map.game.links_by_body.get(id)));
        let get_indices = |ids: &Vec<BodyId>| ids.iter().map(|id| map.game.links_by_body[id]).collect();
        self.links_by_region.extend(result.links_by_region.iter().map(get_indices));
    }
}

fn report_unreached(linter: &Linter, level: LevelId, result: LevelSearchResult, findings: &mut Vec<PendingFinding>) {
    let map = linter.map;
    for (id, route) in result.unreached {
        let object_index = map.game.objects_by_body.get(&id).copied();
        let name = object_index.map_or_else(|| linter.format_name(id), |index| describe_object(map, index));
        let approach = describe_closest_approach(&linter.world, route, &format_tile(map, level, route.position));
        let error = SpannedError::new(
            map.bodies[id.index()].span,
            format!("the player cannot reach {name}: it gets {approach}"),
        );
        let help = "if it is not meant to be touched, read it as something else: `read objects as point where TEST`";
        let subject = object_index.map_or(FindingSubject::Statement, FindingSubject::Object);
        let is_link = map.game.links_by_body.contains_key(&id);
        findings.push(PendingFinding::new(
            Lint::UnreachableTrigger,
            subject,
            error.with_help((!is_link).then(|| help.to_owned())),
        ));
    }
    for area in result.unreached_areas {
        let (size, tile) = (format_count(area.cell_count as u64, "free cell"), format_tile(map, level, area.position));
        let message = format!("the player cannot reach {size} at {tile} in `{}`", map.game.table.get_name(level));
        let (subject, help) = (FindingSubject::Region(level, area.position), "open a way to it, or make it solid");
        findings.push(create_level_finding(map, Lint::UnreachableArea, subject, message, help));
    }
}
