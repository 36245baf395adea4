//! The positions to which steps may move the player. Each is a start position of the reachability search.

use super::effect_analysis::{BodyList, CommandSite, Effect, get_list_id};
use super::linter::Linter;
use super::placement::resolve_constant_position;
use crate::map::{BodyId, Map};
use crate::parser::Span;
use crate::parser::syntax::{BodyCommand, Command, EventPattern, PositionExpression, RuleActivation};
use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

pub enum Destination {
    Position(DVec3),
    /// The start position of any of these bodies.
    AnyOf(BodyList),
}

/// A step that may move the player to `destination`.
pub struct Teleport {
    pub destination: Destination,
    /// The triggers that fire the step, if nothing else can.
    pub source_triggers: Option<BodyList>,
}

/// The start positions that are already queued or searched.
#[derive(Default)]
pub struct StartSet {
    pub positions: FxHashSet<[u64; 3]>,
    seen_lists: FxHashSet<usize>,
}

impl StartSet {
    /// Inserts the positions of `destination`, and appends those not seen before to `new_positions`.
    pub fn add_destination(&mut self, map: &Map, destination: &Destination, new_positions: &mut Vec<DVec3>) {
        let mut add_position = |position: DVec3| {
            new_positions.extend(self.positions.insert(position.to_array().map(f64::to_bits)).then_some(position))
        };
        match destination {
            Destination::Position(position) => add_position(*position),
            Destination::AnyOf(bodies) if self.seen_lists.insert(get_list_id(bodies)) => {
                bodies.iter().for_each(|id| add_position(map.bodies[id.index()].position));
            }
            Destination::AnyOf(_) => {}
        }
    }
}

pub fn list_teleports(linter: &Linter, player: BodyId) -> Vec<Teleport> {
    let (map, effects) = (linter.map, linter.effects);
    let patterns = map.rules.iter().filter_map(|rule| {
        if let RuleActivation::On(pattern) = &rule.activation { Some((rule.block, pattern)) } else { None }
    });
    let pattern_by_step: FxHashMap<Span, &EventPattern> = patterns
        .flat_map(|(block, pattern)| map.get_block_steps(block).iter().map(move |step| (step.span, pattern)))
        .collect();
    let is_only_mover =
        effects.all_bodies.iter().all(|&id| id == player || !effects.may_have_effect(id, Effect::Moves));
    let mut teleports = Vec::new();
    for site in effects.command_sites.iter().filter(|site| !map.game.is_link_step(site.span)) {
        let Command::ForEachBody(
            BodyCommand::Teleport(destination) | BodyCommand::Respawn { position: Some(destination), .. },
            selector,
        ) = *site.command
        else {
            continue;
        };
        if effects.resolve_step_selector(selector, site).binary_search(&player).is_ok() {
            // A step that names the player moves it whichever body fires the rule; a step on `$1` moves only that body.
            let source_triggers = pattern_by_step.get(&site.span).and_then(|pattern| {
                find_source_triggers(linter, pattern, player, is_only_mover || selector.get_key().is_none())
            });
            teleports.push(Teleport { destination: resolve_destination(linter, destination, site), source_triggers });
        }
    }
    teleports
}

/// Returns the bodies that the player must contact for `pattern` to match, if that is the only way it can match.
fn find_source_triggers(
    linter: &Linter,
    pattern: &EventPattern,
    player: BodyId,
    requires_player: bool,
) -> Option<BodyList> {
    let [first, second] =
        [pattern.first, pattern.second].map(|selector| linter.effects.resolve_pattern_selector(selector));
    let (source_triggers, activators) =
        if first.binary_search(&player).is_ok() { (second, first) } else { (first, second) };
    (pattern.kind.is_contact() && (requires_player || *activators == [player])).then_some(source_triggers)
}

fn resolve_destination(linter: &Linter, expression: PositionExpression, site: &CommandSite) -> Destination {
    match (resolve_constant_position(linter.map, linter.effects, expression), expression) {
        (Some(position), _) | (None, PositionExpression::Coordinates(position)) => Destination::Position(position),
        (None, PositionExpression::Named(selector)) => {
            Destination::AnyOf(linter.effects.resolve_step_selector(selector, site))
        }
    }
}
