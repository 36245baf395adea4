//! Encodes the static geometry of levels, and the links between them.

use super::columns::ColumnSet;
use crate::map::{BodyId, Link, Map};
use crate::parser::{LevelId, LevelTable, printable};
use crate::print::floors::FloorSet;
use crate::print::overlay::GroundMask;
use crate::print::scene::{self, Polyline, Scene, SceneRoom, WallKind};
use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

/// The page's index of each level of one map that is drawn.
pub struct LevelIndex<'m> {
    table: &'m LevelTable,
    indices: FxHashMap<LevelId, usize>,
}

impl<'m> LevelIndex<'m> {
    pub fn new(map: &'m Map, scenes: &[Scene], first_index: usize) -> Self {
        Self { table: &map.game.table, indices: scenes.iter().map(|scene| scene.level).zip(first_index..).collect() }
    }

    pub fn find_index(&self, level: LevelId) -> Option<usize> {
        self.indices.get(&level).copied()
    }

    /// Splits a world position into the index of its level and the position in that level.
    pub fn localize_position(&self, position: DVec3) -> Option<(usize, DVec3)> {
        let level = self.table.locate_position(position);
        Some((self.find_index(level)?, position - self.table.get_origin(level)))
    }
}

fn round_to_thousandths(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0 + 0.0
}

/// Flattens `vertices` to x, z, x, z...
pub fn encode_vertices(vertices: impl IntoIterator<Item = DVec2>) -> Vec<f64> {
    vertices.into_iter().flat_map(|vertex| vertex.to_array().map(round_to_thousandths)).collect()
}

fn encode_polylines(lines: &[Polyline], origin: DVec2) -> Value {
    let encode_line = |line: &Polyline| {
        let vertices = encode_vertices(line.vertices.iter().map(|&vertex| vertex - origin));
        json!({ "vertices": vertices, "isClosed": line.is_closed })
    };
    lines.iter().map(encode_line).collect()
}

fn encode_room(scene: &Scene, &SceneRoom { id, room, shade }: &SceneRoom) -> Value {
    let walls =
        WallKind::ALL.map(|kind| (kind.to_str(), encode_polylines(&scene.list_walls([id], kind), scene.origin)));
    json!({
        "name": scene.get_room_name(room).map(printable),
        "bottomY": round_to_thousandths(room.floor_y.min(room.ceiling_y)),
        "topY": round_to_thousandths(room.floor_y),
        "shade": shade,
        "outline": encode_polylines(&scene::to_polylines(&room.outline), scene.origin),
        "walls": Value::from_iter(walls),
    })
}

fn encode_ground(mask: &GroundMask, origin: DVec2, columns: &mut ColumnSet) -> Value {
    let (start_offset, mut row) = (columns.count_bytes("ground"), 0);
    for span in &mask.spans {
        columns.push_delta("ground", &mut row, span.row.into());
        for value in [span.column, span.cell_count, span.is_reachable.into()] {
            columns.push("ground", value.into());
        }
    }
    json!({
        "origin": encode_vertices([mask.origin - origin]),
        "cellSize": mask.cell_size.to_array(),
        "byteCount": columns.count_bytes("ground") - start_offset,
    })
}

pub fn encode_level(scene: &Scene, floors: &FloorSet, ground: Option<&GroundMask>, columns: &mut ColumnSet) -> Value {
    let encode_point = |(name, position): &(String, DVec3)| {
        let (y, position) = (round_to_thousandths(position.y), encode_vertices([position.xz() - scene.origin]));
        json!({ "name": printable(name), "position": position, "y": y })
    };
    json!({
        "name": scene.get_name(),
        "extent": encode_vertices([scene.extent.min, scene.extent.max].map(|corner| corner - scene.origin)),
        "floorHeights": Value::from_iter(floors.heights.iter().copied().map(round_to_thousandths)),
        "headroom": floors.headroom,
        "rooms": Value::from_iter(scene.rooms.iter().map(|room| encode_room(scene, room))),
        "bounds": encode_polylines(&scene.bounds, scene.origin),
        "isBoundedByRooms": scene.is_bounded_by_rooms(),
        "points": Value::from_iter(scene.points.iter().map(encode_point)),
        "groundGrid": ground.map(|mask| encode_ground(mask, scene.origin, columns)),
    })
}

/// `None` if the level of `link` is not drawn. `find_body` returns the page's index of a body.
pub fn encode_link(
    map: &Map,
    link: &Link,
    is_faulty: bool,
    levels: &LevelIndex,
    find_body: impl Fn(BodyId) -> Option<usize>,
) -> Option<Value> {
    let object = &map.game.objects[link.object_index];
    let arrival = link.arrival.as_ref().ok().zip(link.destination_level);
    let arrival = arrival.map(|(arrival, level)| (arrival.position - map.game.table.get_origin(level)).xz());
    Some(json!({
        "level": levels.find_index(object.level)?,
        "body": object.body.and_then(find_body),
        "destination": link.destination_level.and_then(|level| levels.find_index(level)),
        "arrival": arrival.map(|position| encode_vertices([position])),
        "isFaulty": is_faulty,
    }))
}
