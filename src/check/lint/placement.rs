//! Bodies whose start position or destination is clearly unintended.

use super::effect_analysis::{BodyList, Effect, EffectAnalysis, get_list_id};
use super::finding::Lint;
use super::levels::LevelBounds;
use super::linter::Linter;
use crate::map::{BodyId, Bounds, Ground, Map};
use crate::parser::SpannedError;
use crate::parser::syntax::{BodyCommand, Command, PositionExpression};
use crate::print::format_level_position;
use crate::world::State;
use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

/// The maximum number of distinct body variants tested at one step's destination.
const MAX_VARIANT_COUNT: usize = 64;

fn collect_replayed_bodies(linter: &Linter) -> FxHashSet<BodyId> {
    linter.map.replay.list_declared_bodies().collect()
}

/// The boundary of the play area that a position is outside of.
#[derive(Clone, Copy)]
enum Exterior {
    Bounds,
    /// Beyond the `edge` of a finite Tiled level.
    Level,
    Rooms,
}

impl Exterior {
    fn describe_location(self, map: &Map) -> &'static str {
        match self {
            Self::Bounds if map.settings.bounds == Bounds::Rooms => {
                "outside the bounds, since it is outside every room"
            }
            Self::Bounds => "outside the bounds",
            Self::Level => "outside the level",
            Self::Rooms => "outside every room",
        }
    }

    fn get_help(self) -> &'static str {
        match self {
            Self::Bounds => "its first move sends `bounds` and freezes it, unless that move ends inside",
            Self::Level => "a finite Tiled level ends at the fence `edge`; `change edge off` opens it",
            Self::Rooms => "if the map has an outdoors, give it a floor with a `ground` line",
        }
    }
}

/// The region in which movers are expected to be.
struct PlayArea {
    level_bounds: LevelBounds,
    is_indoors: bool,
}

impl PlayArea {
    fn from_linter(linter: &Linter) -> Self {
        let map = linter.map;
        let has_rooms = map.rooms.iter().any(|room| !room.is_raised_block());
        let is_indoors = has_rooms && !matches!(map.settings.ground, Ground::Height(_));
        Self { level_bounds: LevelBounds::from_linter(linter), is_indoors }
    }

    /// Returns `None` if `position` is inside the play area, or if body `id` does not move independently.
    fn find_exterior(&self, linter: &Linter, id: BodyId, position: DVec3) -> Option<Exterior> {
        let (body, world) = (&linter.map.bodies[id.index()], &linter.world);
        if !body.is_mover() || linter.map.get_attributes(id).leader.is_some() {
            None
        } else if !world.is_in_bounds(position) {
            Some(Exterior::Bounds)
        } else if body.is_solid() && self.level_bounds.excludes_position(world, id, position) {
            Some(Exterior::Level)
        } else {
            (self.is_indoors && body.is_solid() && !world.is_in_any_room(position)).then_some(Exterior::Rooms)
        }
    }
}

/// Describes what the solid cylinder `id` would overlap at `position`: a solid accepted by `is_obstacle`, a pillar, or
/// a room's wall. `latest_solid` is preferred, so that a pile is searched only once, and is then set to the solid found.
fn describe_obstacle(
    linter: &mut Linter,
    id: BodyId,
    position: DVec3,
    latest_solid: &mut Option<BodyId>,
    is_obstacle: impl Fn(&Linter, BodyId) -> bool,
) -> Option<String> {
    let map = linter.map;
    if linter.world.is_platform(id) {
        return None;
    }
    let is_accepted = |&other: &BodyId| other.index() < map.bodies.len() && is_obstacle(linter, other);
    let solid = latest_solid
        .filter(|other| is_accepted(other) && linter.world.would_penetrate(id, position, *other))
        .or_else(|| linter.world.list_penetrated_solids(id, position).into_iter().find(is_accepted));
    *latest_solid = solid.or(*latest_solid);
    let (description, span) = match solid {
        Some(other) => (format!("the solid {}", linter.format_name(other)), map.bodies[other.index()].span),
        None => {
            let room = map.get_room(
                linter
                    .world
                    .find_surrounding_pillar(id, position)
                    .or_else(|| linter.world.find_overlapping_wall(id, position))?,
            );
            let kind = if room.is_raised_block() { "the solid raised block" } else { "a wall of the room" };
            let name = room.name.map_or_else(String::new, |name| format!(" `{}`", map.spell(name)));
            (format!("{kind}{name}"), room.span)
        }
    };
    Some(format!("{description} (line {})", map.sources.get_location(span)?.line))
}

/// Skips a mover that frame 0 moves or removes, since it does not start at its declared position.
pub fn check_starts(linter: &mut Linter) {
    let (map, replayed_bodies, play_area) =
        (linter.map, collect_replayed_bodies(linter), PlayArea::from_linter(linter));
    let mut latest_solid = None;
    for (body, id) in map.bodies.iter().zip((0..).map(BodyId)) {
        let world = &linter.world;
        let is_as_declared = world.state(id) == State::Present && world.position(id) == body.position;
        if !body.is_mover()
            || !is_as_declared
            || map.attributes[body.attributes_id].leader.is_some()
            || replayed_bodies.contains(&id)
            || map.game.lacks_start && map.player == Some(id)
        {
            continue;
        }
        let create_error = |linter: &Linter, location: &str| {
            SpannedError::new(
                body.span,
                format!(
                    "{} starts {location}, at {}",
                    linter.format_name(id),
                    format_level_position(map, body.position)
                ),
            )
        };
        if let Some(exterior) = play_area.find_exterior(linter, id, body.position) {
            let lint = if let Exterior::Rooms = exterior { Lint::StartsOutsideRooms } else { Lint::StartsOutOfBounds };
            linter.report_finding(
                lint,
                create_error(linter, exterior.describe_location(map)).with_help(exterior.get_help().to_owned()),
            );
            continue;
        }
        // Of two overlapping movers, the one declared later is reported.
        let is_obstacle = |_: &Linter, other: BodyId| {
            !replayed_bodies.contains(&other) && (other < id || !map.bodies[other.index()].is_mover())
        };
        if let Some(obstacle) = body
            .is_solid()
            .then(|| describe_obstacle(linter, id, body.position, &mut latest_solid, is_obstacle))
            .flatten()
        {
            linter.report_finding(Lint::StartsInSolid, create_error(linter, &format!("inside {obstacle}")));
        }
    }
}

pub fn check_arrivals(linter: &mut Linter) {
    let (map, effects, replayed_bodies) = (linter.map, linter.effects, collect_replayed_bodies(linter));
    let play_area = PlayArea::from_linter(linter);
    let mut variants_by_list = FxHashMap::<(usize, bool), Vec<BodyId>>::default();
    for site in effects.command_sites.iter().filter(|site| !map.game.is_link_step(site.span)) {
        let Command::ForEachBody(body_command, selector) = site.command else { continue };
        let (keyword, destination) = match *body_command {
            BodyCommand::Teleport(destination) => ("teleport", Some(destination)),
            BodyCommand::Respawn { position, .. } => ("respawn", position),
            BodyCommand::Spawn(position) => ("spawn", position),
            _ => continue,
        };
        let destination = match destination.map(|destination| resolve_constant_position(map, effects, destination)) {
            Some(None) => continue,
            destination => destination.flatten(),
        };
        // A name selects all of its bodies, but `$1` may be bound to only one of its candidates.
        let (bodies, selects_all) = (
            effects.resolve_step_selector(*selector, site),
            selector.get_key().is_some() && !effects.is_dynamic_selector(*selector),
        );
        let candidates = match (body_command, destination) {
            (BodyCommand::Spawn(_), _) if selects_all => &bodies[..bodies.len().min(1)],
            (_, Some(_)) => variants_by_list
                .entry((get_list_id(&bodies), selects_all))
                .or_insert_with(|| list_distinct_bodies(linter, &bodies, selects_all)),
            (_, None) => &bodies,
        };
        if candidates.len() > MAX_VARIANT_COUNT && !selects_all {
            continue;
        }
        let mut check_arrival = |&id: &BodyId| {
            let body = &map.bodies[id.index()];
            // A return to the start position is covered by `check_starts`.
            let is_new_position =
                destination.is_some() || body.is_mover() && map.attributes[body.attributes_id].is_disabled;
            if !is_new_position || body.outline.is_some() || replayed_bodies.contains(&id) {
                return None;
            }
            let position = destination.unwrap_or(body.position);
            let (lint, location, help) = match play_area.find_exterior(linter, id, position) {
                Some(exterior) => {
                    let is_outdoors = matches!(exterior, Exterior::Rooms);
                    let lint = if is_outdoors { Lint::ArrivesOutsideRooms } else { Lint::ArrivesOutOfBounds };
                    (lint, exterior.describe_location(map).to_owned(), Some(exterior.get_help().to_owned()))
                }
                None if !body.is_solid()
                    || effects.may_have_any_effect(id, &[Effect::Resized, Effect::FilterChanged]) =>
                {
                    return None;
                }
                None => (
                    Lint::ArrivesInSolid,
                    format!("inside {}", describe_obstacle(linter, id, position, &mut None, is_permanent_solid)?),
                    None,
                ),
            };
            let message = format!(
                "this `{keyword}` puts {} {location}, at {}",
                linter.format_name(id),
                format_level_position(map, position)
            );
            Some((lint, SpannedError::new(site.span, message).with_help(help)))
        };
        let mut findings = candidates.iter().take(MAX_VARIANT_COUNT).map(&mut check_arrival);
        let finding = match selects_all {
            true => findings.find_map(|finding| finding),
            false => findings.collect::<Option<Vec<_>>>().and_then(|results| results.into_iter().next()),
        };
        linter.findings.extend(finding);
    }
}

/// Lists one body for each combination of size and filter. Unless `selects_all`, lists only solid movers, since they
/// are the bodies that fire rules.
fn list_distinct_bodies(linter: &Linter, bodies: &BodyList, selects_all: bool) -> Vec<BodyId> {
    let mut seen_variants = FxHashSet::default();
    let is_solid_mover =
        |id: BodyId| linter.effects.may_have_effect(id, Effect::Moves) && linter.map.bodies[id.index()].is_solid();
    let is_new = |&id: &BodyId| {
        let (size, may_change) = (
            linter.world.get_size(id),
            linter.effects.may_have_any_effect(id, &[Effect::Resized, Effect::FilterChanged]),
        );
        seen_variants.insert((
            [size.radius, size.bottom_offset, size.top_offset].map(f64::to_bits),
            linter.world.get_collision_filter(id),
            may_change,
            linter.map.bodies[id.index()].is_mover(),
        ))
    };
    bodies.iter().copied().filter(|&id| selects_all || is_solid_mover(id)).filter(is_new).collect()
}

fn is_permanent_solid(linter: &Linter, id: BodyId) -> bool {
    linter.effects.is_constant(id)
}

/// Returns the position of `expression`, if it is constant.
pub fn resolve_constant_position(map: &Map, effects: &EffectAnalysis, expression: PositionExpression) -> Option<DVec3> {
    let selector = match expression {
        PositionExpression::Coordinates(position) => return Some(position),
        PositionExpression::Named(selector) => selector,
    };
    let (key, bodies) = (
        selector.get_key().filter(|_| !effects.is_dynamic_selector(selector))?,
        effects.resolve_pattern_selector(Some(selector)),
    );
    let Some(&first_id) = bodies.first() else { return map.named_positions.get(&key).copied() };
    // With several matches, the position is that of the first present body.
    let is_always_present =
        !effects.may_have_effect(first_id, Effect::Deactivated) && !map.get_attributes(first_id).is_disabled;
    let is_unique = bodies.len() == 1 && !effects.may_have_effect(first_id, Effect::Spawned);
    let is_stationary =
        !effects.may_have_any_effect(first_id, &[Effect::Moves, Effect::Displaced, Effect::FilterChanged]);
    (is_stationary && (is_always_present || is_unique)).then(|| map.bodies[first_id.index()].position)
}
