//! Finds triggers that the player cannot reach, and positions at which it can leave the level.

use super::effect_analysis::Effect;
use super::finding::Lint;
use super::leaks::report_leaks;
use super::linter::Linter;
use super::platforms::{PlatformItinerary, list_itineraries};
use super::teleports::{Destination, StartSet, Teleport, list_teleports};
use crate::check::stuck_walk::format_obstacle;
use crate::geometry::{Aabb, Bvh, TOLERANCE};
use crate::map::{BodyId, BodyRef, Bounds, Ground};
use crate::parser::syntax::{BodyCommand, BodyRole, Command};
use crate::parser::{SpannedError, format_count};
use crate::print::{format_distance, format_position};
use crate::world::{Obstacle, PartialRoute, ReachabilityQuery, World};
use glam::{DVec3, Vec3Swizzles};
use std::collections::BTreeMap;
use std::sync::Arc;

const ASSUMPTIONS_HELP: &str = "this assumes that the player only walks, falls and uses its `jump=`: no pushes or flight. A solid that \
    can move, be disabled or be removed is taken as open or as a step, and teleports and platforms are followed";

/// Each start position costs a search of the whole level. This many are always allowed.
const BASE_START_COUNT: usize = 64;
/// More start positions are allowed while their count times the body count is at most this.
const MAX_SEARCH_COST: usize = 1_000_000;

/// Every combination of up to this many optional steps is searched.
const MAX_COMBINED_STEP_COUNT: usize = 8;

const SCENARIO_HELP: &str =
    "to test a trigger in a run, write `script player: walk NAME` and `expect touch player NAME`";

pub fn check_reachability(linter: &mut Linter) {
    let (map, effects) = (linter.map, linter.effects);
    // `game` searches each level of a game by itself.
    if !map.game.levels.is_empty() {
        return;
    }
    let mut triggers: Vec<_> =
        effects.all_bodies.iter().copied().filter(|&id| is_stationary_trigger(linter, id)).collect();
    let Some(player) = map.player else {
        let help = "give the start with a `player (X Y Z)` line; in a Tiled level, an object named `start` does too";
        return report_not_checked(linter, &triggers, None, "the player has no start", help);
    };
    triggers.retain(|&id| {
        effects.may_have_effect(player, Effect::FilterChanged) || linter.world.filters_accept(player, id)
    });
    if map.get_attributes(player).is_flying {
        let help = "to check it on foot, declare the player without `flying`: `player (X Y Z)`";
        return report_not_checked(linter, &triggers, Some(player), "the player flies", help);
    }
    let Ok(world) = World::new(map) else { return };
    let mut search = ReachabilitySearch::new(linter, world, player, &triggers);
    let exit_positions = search.search_from_all_starts(linter);
    search.search_from_recording();
    let ReachabilitySearch { world, unreached, limit_reason, .. } = search;
    let can_change = can_player_change(linter, player);
    if !can_change {
        report_leaks(linter, &world, exit_positions, ASSUMPTIONS_HELP);
    }
    match can_change.then_some("a step can change the player's size, filters or flight").or(limit_reason) {
        Some(reason) => {
            report_not_checked(linter, &Vec::from_iter(unreached.into_keys()), Some(player), reason, SCENARIO_HELP);
        }
        None => {
            for (trigger, partial_route) in
                unreached.into_iter().filter_map(|(id, partial_route)| Some((id, partial_route?)))
            {
                report_unreachable(linter, &world, trigger, partial_route);
            }
        }
    }
}

pub fn is_stationary_trigger(linter: &Linter, id: BodyId) -> bool {
    let changes = [Effect::Moves, Effect::Displaced, Effect::Resized, Effect::FilterChanged, Effect::Spawned];
    !linter.map.bodies[id.index()].is_solid() && !linter.effects.may_have_any_effect(id, &changes)
}

/// Whether a step may change the player so that it reaches more than it does as declared.
pub fn can_player_change(linter: &Linter, player: BodyId) -> bool {
    let (map, effects) = (linter.map, linter.effects);
    let can_fly = effects.command_sites.iter().any(|site| {
        let Command::ForEachBody(BodyCommand::Change(attributes), selector) = site.command else { return false };
        let (mut body_attributes, mut size) = (map.get_attributes(player).clone(), map.bodies[player.index()].size);
        attributes.iter().for_each(|attribute| body_attributes.apply_attribute(&mut size, &attribute.value));
        body_attributes.is_flying && effects.resolve_step_selector(*selector, site).binary_search(&player).is_ok()
    });
    can_fly || effects.may_have_any_effect(player, &[Effect::Resized, Effect::FilterChanged])
}

struct ReachabilitySearch<'m> {
    world: World<'m>,
    /// The latest query, whose graph the next one reuses. `None` once a body has been placed.
    query: Option<ReachabilityQuery<'m>>,
    player: BodyId,
    /// The solids that are not always at their declared positions, sorted by id.
    optional_solids: Arc<[BodyId]>,
    /// The triggers in an order that keeps the route from each to the next short.
    trigger_order: Vec<BodyId>,
    /// Each unreached trigger, with the player's closest approach to it.
    unreached: BTreeMap<BodyId, Option<PartialRoute>>,
    max_start_count: usize,
    /// The remaining number of searches with a mixed combination of optional steps.
    combination_budget: usize,
    /// The limit that truncated the search, in which case `unreached` is inconclusive.
    limit_reason: Option<&'static str>,
    /// The platforms that the player has not yet been found to board.
    unboarded: Vec<PlatformItinerary>,
}

impl<'m> ReachabilitySearch<'m> {
    fn new(linter: &Linter, world: World<'m>, player: BodyId, triggers: &[BodyId]) -> Self {
        let (map, effects) = (linter.map, linter.effects);
        let is_optional = |&id: &BodyId| {
            id.index() >= map.bodies.len()
                || map.bodies[id.index()].is_solid() && (!effects.is_constant(id) || map.get_attributes(id).is_disabled)
        };
        let bvh =
            Bvh::new(triggers.iter().map(|id| (Aabb::from_circle(map.bodies[id.index()].position.xz(), 0.0), id.0)));
        let unboarded = list_itineraries(linter, player);
        let max_start_count = BASE_START_COUNT.max(MAX_SEARCH_COST / map.bodies.len());
        Self {
            optional_solids: world.bodies().filter(is_optional).collect(),
            world,
            query: None,
            player,
            trigger_order: bvh.get_values().iter().copied().map(BodyId).collect(),
            unreached: triggers.iter().map(|&id| (id, None)).collect(),
            max_start_count,
            combination_budget: max_start_count.min(4 << MAX_COMBINED_STEP_COUNT),
            limit_reason: unboarded
                .iter()
                .any(|itinerary| !itinerary.is_complete)
                .then_some("the steps of a platform do not give all its stops"),
            unboarded,
        }
    }

    /// Searches from the player's start, and from each teleport whose source trigger is reached. Returns the positions
    /// at which the player can leave the rooms.
    fn search_from_all_starts(&mut self, linter: &Linter) -> Vec<DVec3> {
        let map = linter.map;
        let mut teleports = list_teleports(linter, self.player);
        teleports.insert(
            0,
            Teleport { destination: Destination::Position(self.world.position(self.player)), source_triggers: None },
        );
        let is_indoors = map.settings.bounds == Bounds::Rooms || !matches!(map.settings.ground, Ground::Height(_));
        let can_leak = is_indoors && map.rooms.iter().any(|room| !room.is_raised_block());
        let (mut start_set, mut exit_positions) = (StartSet::default(), Vec::new());
        loop {
            let is_possible = |teleport: &mut Teleport| {
                teleport.source_triggers.as_ref().is_none_or(|source_triggers| {
                    source_triggers.iter().any(|trigger| !self.unreached.contains_key(trigger))
                })
            };
            let (mut starts, searched_count) = (Vec::new(), start_set.positions.len());
            teleports
                .extract_if(.., is_possible)
                .for_each(|teleport| start_set.add_destination(map, &teleport.destination, &mut starts));
            if start_set.positions.len() > self.max_start_count {
                self.limit_reason = Some("the player can be teleported to too many positions to search from each");
                starts.truncate(self.max_start_count.saturating_sub(searched_count));
            }
            if starts.is_empty() {
                return exit_positions;
            }
            for start in starts {
                self.search_step_combinations(start);
                self.ride_platforms(start);
                if can_leak {
                    exit_positions.extend(
                        self.world
                            .query_reachability(self.player, start, self.optional_solids.clone(), true)
                            .list_room_exits(),
                    );
                }
            }
        }
    }

    /// A recording includes positions that the player reaches by mechanics absent from the map, such as a key to a
    /// gate. Each unreached trigger is therefore searched from the nearest recorded position.
    fn search_from_recording(&mut self) {
        let map = self.world.map();
        let Some(track_index) = map.replay.find_track(BodyRef::Declared(self.player)) else { return };
        let positions = map.replay.tracks[track_index].keyframes.iter().map(|keyframe| keyframe.position);
        let mut search_count = 0;
        for trigger in self.trigger_order.clone() {
            if !self.unreached.contains_key(&trigger) {
                continue;
            }
            if search_count == BASE_START_COUNT {
                self.limit_reason = Some("too many triggers would need a search from the player's recording");
                return;
            }
            search_count += 1;
            let get_distance = |position: &DVec3| position.distance_squared(map.bodies[trigger.index()].position);
            if let Some(start) =
                positions.clone().min_by(|left, right| get_distance(left).total_cmp(&get_distance(right)))
            {
                self.search_step_combinations(start);
            }
        }
    }

    /// An optional solid that is too high to stand on can only block, so it is always treated as absent. A lower one
    /// may be a step or a bridge, and is tested both absent and present.
    fn search_step_combinations(&mut self, start: DVec3) {
        self.search_triggers(start, &[]);
        if self.unreached.is_empty() {
            return;
        }
        let steps = self.list_optional_steps(start);
        if steps.is_empty() {
            return;
        }
        self.search_triggers(start, &steps);
        let combination_count = (1usize << steps.len().min(MAX_COMBINED_STEP_COUNT)) - 2;
        if steps.len() > MAX_COMBINED_STEP_COUNT || combination_count > self.combination_budget {
            self.limit_reason =
                Some("too many solids that steps can move or remove may be stood on to try each combination");
            return;
        }
        self.combination_budget -= combination_count;
        for mask in 1..=combination_count {
            let present = steps.iter().enumerate().filter(|(index, _)| mask >> index & 1 == 1);
            self.search_triggers(start, &present.map(|(_, &id)| id).collect::<Vec<_>>());
        }
    }

    /// Searches from every stop of each platform that the player can board from `start`, and so on from there.
    fn ride_platforms(&mut self, start: DVec3) {
        let (map, player) = (self.world.map(), self.player);
        while !self.unreached.is_empty()
            && let Some(index) = (0..self.unboarded.len()).find(|&index| self.can_board(start, index))
        {
            let itinerary = self.unboarded.swap_remove(index);
            self.unreached.retain(|&trigger, _| !itinerary.may_carry_through(map, player, trigger));
            let (all_optional, offset) = (
                self.optional_solids.clone(),
                map.bodies[itinerary.id.index()].size.top_offset - map.bodies[player.index()].size.bottom_offset,
            );
            self.optional_solids = self.list_absent_solids(&[itinerary.id]);
            for &stop in &itinerary.stops {
                self.place_body(itinerary.id, stop);
                self.search_step_combinations(stop + DVec3::Y * offset);
                self.ride_platforms(stop + DVec3::Y * offset);
            }
            self.optional_solids = all_optional;
            self.place_body(itinerary.id, itinerary.stops[0]);
        }
    }

    /// Whether the player can walk from `start` to a stop of the platform at `index`, at which its top is low enough.
    fn can_board(&mut self, start: DVec3, index: usize) -> bool {
        let (id, stops, mut can_board) = (self.unboarded[index].id, self.unboarded[index].stops.clone(), false);
        for &stop in &stops {
            if can_board || self.combination_budget == 0 {
                break;
            }
            self.combination_budget -= 1;
            self.place_body(id, stop);
            let mut query = self.start_query(start, &[id]);
            can_board = query.may_stand_on(id) && query.find_partial_route(id).is_none();
        }
        self.place_body(id, stops[0]);
        if self.combination_budget == 0 {
            self.limit_reason = Some("there are too many platforms to search from each stop");
        }
        can_board
    }

    /// Lists the optional solids that the player may be able to stand on, sorted by id.
    fn list_optional_steps(&mut self, start: DVec3) -> Vec<BodyId> {
        let bodies = &self.world.map().bodies;
        let is_declared_solid = |id: &BodyId| bodies.get(id.index()).is_some_and(|body| body.role == BodyRole::Solid);
        let mut steps: Vec<_> = self.optional_solids.iter().copied().filter(is_declared_solid).collect();
        steps.retain(|&id| self.world.filters_accept(self.player, id));
        if !steps.is_empty() {
            let query = self.start_query(start, &steps);
            steps.retain(|&id| query.may_stand_on(id));
            self.query = Some(query);
        }
        steps
    }

    fn place_body(&mut self, id: BodyId, position: DVec3) {
        self.world.place_body(id, position);
        self.query = None;
    }

    /// Takes the latest query, or else creates one. The optional solids that are not in `present` are absent.
    fn start_query(&mut self, start: DVec3, present: &[BodyId]) -> ReachabilityQuery<'m> {
        let absent = self.list_absent_solids(present);
        let Some(mut query) = self.query.take() else {
            return self.world.query_reachability(self.player, start, absent, false);
        };
        query.restart_search(start, absent);
        query
    }

    fn list_absent_solids(&self, present: &[BodyId]) -> Arc<[BodyId]> {
        self.optional_solids.iter().copied().filter(|id| present.binary_search(id).is_err()).collect()
    }

    /// Updates `unreached`, treating the optional solids that are not in `present` as absent.
    fn search_triggers(&mut self, start: DVec3, present: &[BodyId]) {
        if self.unreached.is_empty() {
            return;
        }
        let mut query = self.start_query(start, present);
        for trigger in &self.trigger_order {
            let Some(&closest_approach) = self.unreached.get(trigger) else { continue };
            let partial_route = query.find_partial_route(*trigger);
            if partial_route.is_some_and(|route| route.obstacle == Some(Obstacle::PlanningLimit)) {
                self.limit_reason = Some("the search exceeded the planning limit");
            }
            match partial_route {
                Some(route) => self
                    .unreached
                    .insert(*trigger, closest_approach.filter(|previous| previous.gap <= route.gap).or(Some(route))),
                None => self.unreached.remove(trigger),
            };
        }
        self.query = Some(query);
    }
}

/// `position` is the formatted end of `partial_route`.
pub fn describe_closest_approach(world: &World, partial_route: PartialRoute, position: &str) -> String {
    let obstacle = format_obstacle(world, partial_route.obstacle);
    match partial_route {
        PartialRoute { gap, .. } if gap > TOLERANCE => {
            format!("within {} of it, at {position}{obstacle}", format_distance(gap))
        }
        PartialRoute { is_level: true, .. } => format!("only to its boundary, at {position}{obstacle}"),
        _ => format!("only under or over it, at {position}"),
    }
}

fn report_unreachable(linter: &mut Linter, world: &World, trigger: BodyId, partial_route: PartialRoute) {
    let closest_approach = describe_closest_approach(world, partial_route, &format_position(partial_route.position));
    let message = format!("the player cannot reach {}: it gets {closest_approach}", linter.format_name(trigger));
    let error = SpannedError::new(linter.map.bodies[trigger.index()].span, message);
    linter.report_finding(Lint::UnreachableTrigger, error.with_help(ASSUMPTIONS_HELP.to_owned()));
}

/// Reports one finding for all `triggers`, on the line of `player` or else of the first trigger.
fn report_not_checked(linter: &mut Linter, triggers: &[BodyId], player: Option<BodyId>, reason: &str, help: &str) {
    let Some(&first) = triggers.first() else { return };
    let suffix = match triggers.len() as u64 - 1 {
        0 => String::new(),
        count => format!(" and {}", format_count(count, "other trigger")),
    };
    let message = format!("the reachability of {}{suffix} was not checked: {reason}", linter.format_name(first));
    let span = linter.map.bodies[player.unwrap_or(first).index()].span;
    linter.report_finding(Lint::NotChecked, SpannedError::new(span, message).with_help(help.to_owned()));
}
