//! Writes single steps of a script.

use crate::explore::model::Model;
use crate::map::{BodyId, Map};
use crate::parser::Name;
use glam::DVec2;

fn quote_name(name: &str) -> String {
    let is_word = name.starts_with(char::is_alphabetic)
        && name.chars().all(|character| character.is_alphanumeric() || "_#/-".contains(character));
    let is_keyword = ["self", "each", "tile", "end"].iter().any(|keyword| name.eq_ignore_ascii_case(keyword));
    if is_word && !is_keyword { name.to_owned() } else { format!("\"{name}\"") }
}

/// A WHO that selects only the declared body `id`.
pub fn format_body(map: &Map, id: BodyId) -> String {
    let instance_name = map.bodies[id.index()].instance_name;
    let (name, number) = (instance_name.name, instance_name.number);
    match map.symbol_table.get_bodies_by_name(name).len() {
        1 => quote_name(map.spell(name)),
        _ => quote_name(&format!("{}#{number}", map.spell(name))),
    }
}

pub fn format_walk(map: &Map, destination: &str, avoided: &[BodyId]) -> String {
    let names: Vec<_> = avoided.iter().map(|&id| format_body(map, id)).collect();
    if names.is_empty() {
        format!("walk {destination}")
    } else {
        format!("walk {destination} avoid={}", names.join(","))
    }
}

pub fn format_input(map: &Map, name: Name) -> String {
    format!("signal {} player", quote_name(map.spell(name)))
}

/// In tenths of a second, rounded up, unless it `is_exact`.
pub fn format_wait(map: &Map, frame_count: u64, is_exact: bool) -> String {
    match is_exact {
        true => format!("wait {frame_count}f"),
        false => format!("wait {}s", (frame_count as f64 / f64::from(map.settings.fps) * 10.0).ceil() / 10.0),
    }
}

/// With the fewest decimals that keep `point` in its region.
pub fn format_point(model: &Model, point: DVec2, y: f64) -> String {
    let mut candidates = [1.0, 10.0, 1e3, 1e6].map(|scale| (point * scale).round() / scale).into_iter();
    let point = candidates.find(|&candidate| model.find_region(candidate) == model.find_region(point)).unwrap_or(point);
    format_position(model.map, point, y)
}

pub fn format_position(map: &Map, point: DVec2, y: f64) -> String {
    let (level, position) = map.localize_position(glam::DVec3::new(point.x, y, point.y));
    format!("({} {y} {})", position.x + 0.0, position.z + 0.0)
        + &level.map_or(String::new(), |level| format!(" in \"{level}\""))
}
