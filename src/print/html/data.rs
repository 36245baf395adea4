//! Encodes levels, bodies and overlays as the JSON that `page/decode.js` reads. Change both files together.
//!
//! The page has no world coordinates: each position is a level's index and a position in that level.

use super::columns::{ColumnSet, quantize};
use super::level_data::{LevelIndex, encode_level, encode_link, encode_vertices};
use crate::map::Map;
use crate::parser::printable;
use crate::print::floors::FloorSet;
use crate::print::history::{BodyHistory, MIN_TOLERANCE, RunHistory};
use crate::print::overlay::{Overlay, OverlayItem};
use crate::print::palette::MOVER_COLOR_COUNT;
use crate::print::scene::{self, Scene};
use crate::world::State;
use glam::{DVec2, Vec3Swizzles};
use serde::Serialize;
use serde_json::{Value, json};
use std::io;

/// The data of one page. It may hold several maps.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PageData {
    /// `None` in a report of findings.
    pub run: Option<Value>,
    levels: Vec<Value>,
    links: Vec<Value>,
    body_names: Vec<String>,
    player_index: Option<usize>,
    items: Vec<Value>,
    initial_item_index: Option<usize>,
    ground_frame: u64,
    #[serde(skip)]
    pub columns: ColumnSet,
}

impl PageData {
    /// Adds the `scenes` of `map`, the bodies of `history`, and `overlay`. Returns the page's index of each level.
    pub fn add_map<'m>(
        &mut self,
        map: &'m Map,
        scenes: &[Scene],
        history: &RunHistory,
        overlay: &Overlay,
    ) -> LevelIndex<'m> {
        let (levels, first_body_index) = (LevelIndex::new(map, scenes, self.levels.len()), self.body_names.len());
        let find_body = |id| Some(first_body_index + history.find_body_index(id)?);
        for scene in scenes {
            let bodies = scene.body_indices.iter().map(|&index| &history.bodies[index]);
            let floors = FloorSet::detect_floors(map, scene.rooms.iter().map(|room| room.room), bodies);
            let ground = overlay.ground.iter().find(|mask| mask.level == scene.level);
            self.levels.push(encode_level(scene, &floors, ground, &mut self.columns));
        }
        for (body, is_labeled) in history.bodies.iter().zip(scene::select_labeled_bodies(&history.bodies)) {
            self.body_names.push(printable(&body.name).into_owned());
            self.columns.push("isLabeled", is_labeled.into());
            encode_body(body, &levels, &mut self.columns);
        }
        let links = map.game.links.iter().enumerate().filter_map(|(index, link)| {
            encode_link(map, link, overlay.faulty_links.contains(&index), &levels, find_body)
        });
        self.links.extend(links);
        self.player_index = self.player_index.or(map.player.and_then(find_body));
        (self.initial_item_index, self.ground_frame) = (overlay.initial_index, overlay.ground_frame.0);
        for item in &overlay.items {
            let mut data = encode_item(item);
            let location = item.position.and_then(|position| levels.localize_position(position));
            data["level"] = json!(item.level.and_then(|level| levels.find_index(level)));
            data["position"] = json!(location.map(|(_, position)| encode_vertices([position.xz()])));
            data["bodies"] = item.bodies.iter().filter_map(|&id| find_body(id)).collect();
            self.items.push(data);
        }
        levels
    }

    /// Adds the items of `overlay` without levels or positions, for a map that has no plan.
    pub fn add_items(&mut self, overlay: &Overlay) {
        self.items.extend(overlay.items.iter().map(encode_item));
    }

    /// The result has no `<`, so that no name can close the `script` element that contains it.
    pub fn format_json(&self) -> io::Result<String> {
        let mut data = serde_json::to_value(self)?;
        data["moverColorCount"] = json!(MOVER_COLOR_COUNT);
        data["quantizationStep"] = json!(MIN_TOLERANCE);
        data["columns"] = json!(self.columns.compress()?);
        Ok(data.to_string().replace('<', "\\u003c"))
    }
}

fn encode_item(item: &OverlayItem) -> Value {
    json!({
        "tag": item.tag,
        "message": printable(&item.message),
        "source": item.source,
        "details": Value::from_iter(item.details.iter().map(|line| printable(line))),
        "isError": item.is_error,
        "frame": item.frame.map(|frame| frame.0),
        "startFrame": item.start_frame.map(|frame| frame.0),
        "level": null,
        "position": null,
        "bodies": [],
    })
}

fn encode_body(body: &BodyHistory, levels: &LevelIndex, columns: &mut ColumnSet) {
    encode_keyframes(body, levels, columns);
    columns.push("appearanceCount", body.appearances.len() as i64);
    let mut frame = 0;
    for appearance in &body.appearances {
        columns.push_delta("appearanceFrame", &mut frame, appearance.frame.0 as i64);
        let state = match appearance.state {
            State::Present => 0,
            State::Disabled => 1,
            State::Removed => 2,
        };
        columns.push("appearanceState", state);
        columns.push_length("appearanceRadius", appearance.radius);
    }
    columns.push("isSolid", body.is_solid.into());
    columns.push("isMover", body.is_mover.into());
    columns.push("isSelected", body.is_selected.into());
    columns.push("hasInteraction", body.has_interaction.into());
    columns.push_length("bottomOffset", body.size.bottom_offset);
    columns.push_length("topOffset", body.size.top_offset);
    let direction = body.oneway_direction.unwrap_or(DVec2::ZERO);
    direction.to_array().into_iter().for_each(|component| columns.push_length("onewayDirection", component));
    encode_outline(body, columns);
}

fn encode_keyframes(body: &BodyHistory, levels: &LevelIndex, columns: &mut ColumnSet) {
    let (keyframes, step_multiplier) =
        (body.track.get_keyframes(), quantize(body.track.get_tolerance(), MIN_TOLERANCE));
    columns.push("stepMultiplier", step_multiplier);
    columns.push("keyframeCount", keyframes.len() as i64);
    let (mut frame, mut previous_level, mut previous_position) = (0, 0, [0; 3]);
    for keyframe in keyframes {
        let (level, position) = levels.localize_position(keyframe.position).unwrap_or_default();
        columns.push_delta("keyframeFrame", &mut frame, keyframe.frame.0 as i64);
        columns.push_delta("keyframeLevel", &mut previous_level, level as i64);
        columns.push("keyframeIsTeleport", keyframe.is_teleport.into());
        for (axis, column) in ["keyframeX", "keyframeY", "keyframeZ"].into_iter().enumerate() {
            let value = quantize(position[axis], step_multiplier as f64 * MIN_TOLERANCE);
            columns.push_delta(column, &mut previous_position[axis], value);
        }
    }
}

/// Vertices are relative to the body's position. With its byte count, the page can skip an outline until it is drawn.
fn encode_outline(body: &BodyHistory, columns: &mut ColumnSet) {
    let (start_offset, mut previous_vertex) = (columns.count_bytes("outline"), [0; 2]);
    for line in body.outline.iter().flat_map(|outline| scene::to_polylines(outline)) {
        columns.push("outline", line.is_closed.into());
        columns.push("outline", line.vertices.len() as i64);
        for vertex in line.vertices {
            for (previous, value) in previous_vertex.iter_mut().zip((vertex - body.outline_origin).to_array()) {
                columns.push_delta("outline", previous, quantize(value, MIN_TOLERANCE));
            }
        }
    }
    columns.push("outlineByteCount", (columns.count_bytes("outline") - start_offset) as i64);
}
