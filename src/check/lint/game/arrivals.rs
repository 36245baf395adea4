//! Links that cannot fire, that name nothing, or that put the player where it cannot be.

use super::context::{GameContext, create_link_finding};
use crate::check::lint::finding::Lint;
use crate::check::lint::site::{PendingFinding, describe_object, format_tile};
use crate::map::{Link, LinkFault, Map};
use crate::parser::LevelId;
use glam::{DVec3, Vec3Swizzles};

/// Where a link leaves the player.
#[derive(Clone, Copy)]
pub struct CheckedArrival {
    pub level: LevelId,
    /// If the arrival is not sound, the nearest free cell, so that one mistake does not make its level unreachable.
    pub position: DVec3,
    pub is_sound: bool,
}

pub fn check_link_definitions(map: &Map, findings: &mut Vec<PendingFinding>) {
    for link in &map.game.links {
        if let Err(LinkFault::Broken(reason, help)) = &link.arrival {
            findings.push(create_link_finding(map, link, Lint::BrokenLink, reason, help.clone()));
        } else if map.game.objects[link.object_index].is_point {
            let help = "give it a width and a height, or grow it with `read objects as trigger inset=-N where ...`";
            let predicate = "is a link with no area, so the player can never touch it";
            findings.push(create_link_finding(map, link, Lint::RuleNeverFires, predicate, Some(help.to_owned())));
        }
    }
}

/// Returns the arrival of each link that has one.
pub fn check_arrivals(context: &GameContext, findings: &mut Vec<PendingFinding>) -> Vec<Option<CheckedArrival>> {
    context.map.game.links.iter().map(|link| check_arrival(context, link, findings)).collect()
}

pub fn describe_destination(map: &Map, level: LevelId, position: DVec3) -> String {
    format!("{} in `{}`", format_tile(map, level, position), map.game.table.get_name(level))
}

fn check_arrival(context: &GameContext, link: &Link, findings: &mut Vec<PendingFinding>) -> Option<CheckedArrival> {
    let (map, game, arrival, level) =
        (context.map, &context.map.game, link.arrival.as_ref().ok()?, link.destination_level?);
    let position = arrival.position;
    let mut report = |lint, detail: String, help| {
        let predicate = format!("leads to {}, {detail}", describe_destination(map, level, position));
        findings.push(create_link_finding(map, link, lint, &predicate, help));
    };
    let (lint, detail) = if game.is_outside_level(level, position) {
        let size = game.levels[level.index()].bounds.zip(game.table.get_cell_size(level));
        let size = size.map(|(bounds, cell_size)| bounds.get_size() / cell_size);
        let size = size.map_or(String::new(), |size| format!(", which is {} by {} tiles", size.x, size.y));
        (Lint::ArrivesOutOfBounds, format!("outside that level{size}"))
    } else if let Some(solid) = context.clearance.find_obstacle(position) {
        (
            Lint::ArrivesInSolid,
            format!("inside the solid `{}`", map.bodies[solid.index()].instance_name.format_name(&map.names)),
        )
    } else {
        if let Some(other) = find_enclosing_link(context, link, level, position).filter(|_| !arrival.is_named) {
            let help = "a game that sets off a link on arrival would send the player on at once".to_owned();
            report(Lint::ArrivesOnLink, format!("inside the link {}", describe_object(map, other)), Some(help));
        }
        return Some(CheckedArrival { level, position, is_sound: true });
    };
    let free_cell = context.clearance.find_nearest_free_cell(level, position);
    report(lint, detail, free_cell.map(|cell| format!("the nearest free cell is {}", format_tile(map, level, cell))));
    free_cell.map(|position| CheckedArrival { level, position, is_sound: false })
}

/// The object of a link other than `link` that contains `position`.
fn find_enclosing_link(context: &GameContext, link: &Link, level: LevelId, position: DVec3) -> Option<usize> {
    let (map, game) = (context.map, &context.map.game);
    let ids = game.link_bodies_by_level.get(&level)?;
    let links = ids.iter().map(|id| (id, &game.links[game.links_by_body[id]]));
    let radius = 2.0 * crate::geometry::TOLERANCE;
    let mut enclosing = links.filter(|(id, _)| map.bodies[id.index()].get_footprint().overlaps(position.xz(), radius));
    enclosing.find(|(_, other)| other.object_index != link.object_index).map(|(_, other)| other.object_index)
}
