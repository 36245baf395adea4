//! Draws the movers of a plan, and their paths.

use super::canvas::{SvgCanvas, format_point};
use super::labels::Label;
use super::legend::LegendEntry;
use super::plan::{MAX_DETAILED_BODY_COUNT, PlanRenderer};
use crate::print::history::{BodyHistory, PositionKeyframe};
use crate::print::palette::MOVER_COLOR_COUNT;
use crate::print::scene::Polyline;
use glam::Vec3Swizzles;

/// The distance between arrows along a path, in pixels.
const ARROW_SPACING: f64 = 170.0;
const MAX_ARROW_COUNT: usize = 40;

/// Returns their labels.
pub fn draw_movers(renderer: &mut PlanRenderer) -> Vec<Label> {
    let mut movers: Vec<_> = renderer.iter_bodies().filter(|body| body.is_mover).enumerate().collect();
    // A trigger that follows a body must not occlude that body's path.
    movers.sort_by_key(|(_, body)| body.is_solid);
    let is_thin = movers.iter().filter(|(_, body)| body.is_selected).count() > MAX_DETAILED_BODY_COUNT;
    let draw = |(index, body)| draw_mover(renderer, body, format!("mover{}", index % MOVER_COLOR_COUNT), is_thin);
    movers.into_iter().filter_map(draw).collect()
}

/// Draws `body` at its first and last positions in the level, and its path between them.
fn draw_mover(renderer: &mut PlanRenderer, body: &BodyHistory, color: String, is_thin: bool) -> Option<Label> {
    let (scene, keyframes) = (renderer.scene, body.track.get_keyframes());
    let visits: Vec<_> = keyframes
        .split(|keyframe| !scene.contains_position(keyframe.position))
        .filter(|visit| !visit.is_empty())
        .collect();
    let (first, last) = (visits.first()?.first()?.position.xz(), visits.last()?.last()?.position.xz());
    let has_path = body.is_selected && visits.iter().copied().flatten().any(|keyframe| keyframe.position.xz() != first);
    let mut start = None;
    if has_path {
        renderer.legend.add_entry(LegendEntry::Disc("start mover0"), "start");
        renderer.legend.add_entry(LegendEntry::Line("path mover0"), "path");
        let (classes, title) = ([(); 2].map(|()| format!("start {color}")), format!("{}: start", body.name));
        start = Some(renderer.draw_shape(body, classes, first, body.appearances[0].radius, &title));
        draw_trajectory(renderer, &body.name, &visits, &color, is_thin);
    }
    renderer.legend.add_entry(LegendEntry::Disc("body mover0"), if has_path { "end" } else { "mover" });
    let solidity_class = if body.is_solid { "" } else { " non-solid" };
    let classes =
        [format!("body {color}{solidity_class}{}", renderer.register_absent_class(body)), format!("path {color}")];
    let title = if has_path { format!("{}: end", body.name) } else { body.name.clone() };
    let end = renderer.draw_shape(body, classes, last, body.get_last_appearance().radius, &title);
    renderer.draw_oneway_arrow(body, last);
    let text = scene.strip_level_prefix(&body.name).to_owned();
    Some(Label { text, class: color, anchor: start.unwrap_or(end), is_minor: is_thin })
}

/// Each of `visits` is a sequence of keyframes during which the body does not leave the level.
fn draw_trajectory(
    renderer: &mut PlanRenderer,
    name: &str,
    visits: &[&[PositionKeyframe]],
    color: &str,
    is_thin: bool,
) {
    // Vertices closer than this are visually indistinguishable.
    let min_vertex_distance = if is_thin { 3.0 } else { 0.3 } / renderer.canvas.scale;
    let create_polyline = |vertices| Polyline { vertices, is_closed: false };
    let simplify_section = |section: &[PositionKeyframe]| {
        let mut vertices: Vec<_> = section.iter().map(|keyframe| keyframe.position.xz()).collect();
        let end = vertices.pop();
        vertices.dedup_by(|next, previous| next.distance(*previous) < min_vertex_distance);
        vertices.extend(end);
        create_polyline(vertices)
    };
    let sections = visits.iter().flat_map(|keyframes| keyframes.chunk_by(|_, next| !next.is_teleport));
    let sections: Vec<_> = sections.filter(|section| section.len() > 1).map(simplify_section).collect();
    let teleports = visits.iter().flat_map(|keyframes| keyframes.windows(2)).filter(|pair| pair[1].is_teleport);
    let teleports: Vec<_> =
        teleports.map(|pair| create_polyline(vec![pair[0].position.xz(), pair[1].position.xz()])).collect();
    let width_class = if is_thin { " thin" } else { "" };
    if !teleports.is_empty() {
        renderer.legend.add_entry(LegendEntry::Line("teleport mover0"), "teleport, respawn");
        renderer.draw_polylines(&format!("teleport {color}{width_class}"), &teleports, name);
    }
    renderer.draw_polylines(&format!("path {color}{width_class}"), &sections, name);
    if !is_thin {
        let arrows = sections.iter().flat_map(|section| format_arrowheads(&renderer.canvas, section));
        let arrows: String = arrows.take(MAX_ARROW_COUNT).collect();
        renderer.canvas.draw_path(&format!("path {color}"), &arrows, "");
    }
}

/// Returns the path data of arrowheads evenly spaced along `section`.
fn format_arrowheads(canvas: &SvgCanvas, section: &Polyline) -> Vec<String> {
    let vertices: Vec<_> = section.vertices.iter().map(|&vertex| canvas.project(vertex)).collect();
    let length: f64 = vertices.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
    let spacing = length / (length / ARROW_SPACING).ceil();
    let (mut arrows, mut next_arrow_distance) = (Vec::new(), spacing * 0.55);
    for pair in vertices.windows(2).filter(|_| length > 30.0) {
        let (direction, distance) = (pair[1] - pair[0]).normalize_and_length();
        while next_arrow_distance < distance && arrows.len() < MAX_ARROW_COUNT {
            let tip = pair[0] + direction * next_arrow_distance;
            let format_wing_point =
                |lateral_offset: f64| format_point(tip - direction * 6.0 + direction.perp() * lateral_offset);
            arrows.push(format!("M{} {} {}", format_wing_point(4.0), format_point(tip), format_wing_point(-4.0)));
            next_arrow_distance += spacing;
        }
        next_arrow_distance -= distance;
    }
    arrows
}
