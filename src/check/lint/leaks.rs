//! Positions at which the player can walk out of the rooms.

use super::finding::Lint;
use super::linter::Linter;
use crate::geometry::Edge;
use crate::map::RoomId;
use crate::parser::SpannedError;
use crate::print::{format_distance, format_position};
use crate::world::World;
use glam::{DVec2, DVec3};
use rustc_hash::FxHashSet;

/// Reports one finding for each room edge in `exit_positions`.
pub fn report_leaks(linter: &mut Linter, world: &World, exit_positions: Vec<DVec3>, help: &str) {
    let (map, mut seen_edges) = (linter.map, FxHashSet::default());
    for position in exit_positions {
        let Some((id, edge_index, edge)) = world.find_nearest_room_edge(position) else { continue };
        if seen_edges.insert((id, edge_index)) {
            let room = map.get_room(id);
            let name = room.name.map_or_else(|| "this room".to_owned(), |name| format!("`{}`", map.spell(name)));
            let format_corner =
                |position: DVec2| format!("{} {}", format_distance(position.x), format_distance(position.y));
            let (start, end, wall) =
                (format_corner(edge.start), format_corner(edge.end), describe_wall(linter, id, edge));
            let position = position.with_y(room.floor_y);
            let message = format!(
                "the player can walk out of the level at {}: from corner {start} to {end}, {name} has {wall}",
                format_position(position)
            );
            linter.report_finding(Lint::Leak, SpannedError::new(room.span, message).with_help(help.to_owned()));
        }
    }
}

fn describe_wall(linter: &Linter, room: RoomId, edge: Edge) -> String {
    match linter.map.get_room_walls(room).iter().find(|wall| wall.edge == edge) {
        Some(wall) => {
            format!("a wall only from y = {} to {}", format_distance(wall.bottom_y), format_distance(wall.top_y))
        }
        None => "no wall".to_owned(),
    }
}
