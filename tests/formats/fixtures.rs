//! Builds small Tiled levels, and loads maps that reference other files.

use crate::common::{TestDirectory, format_event, parse_jsonl, run_to_jsonl};
use mapsim::{EventKinds, Map, Options};
use proptest::test_runner::{Config, RngSeed};

pub type Files<'a> = &'a [(&'a str, &'a str)];

/// A level of 4 by 4 tiles of 16 pixels. A tileset in `content` with `firstgid="1"` replaces the default empty tileset.
pub fn format_tmx(content: &str) -> String {
    format!(
        r#"<map orientation="orthogonal" width="4" height="4" tilewidth="16" tileheight="16"><tileset firstgid="1"/>{content}</map>"#
    )
}

/// An infinite level, which has no `edge` body.
pub fn format_infinite_tmx(content: &str) -> String {
    format_tmx(content).replace("<map", r#"<map infinite="1""#)
}

pub fn format_object_layer(layer: &str, objects: &str) -> String {
    format!(r#"<objectgroup name="{layer}">{objects}</objectgroup>"#)
}

pub fn format_tile_layer(name: &str, width: usize, ids: &[u32]) -> String {
    let (height, csv) = (ids.len() / width, ids.iter().map(u32::to_string).collect::<Vec<_>>().join(","));
    format!(r#"<layer name="{name}" width="{width}" height="{height}"><data encoding="csv">{csv}</data></layer>"#)
}

pub fn try_load_map(map: &str, files: Files) -> Result<Map, String> {
    let directory = TestDirectory::with_files(files);
    directory.write_file("test.map", map);
    let directory_prefix = directory.get_path("").display().to_string();
    Map::load(directory.get_path("test.map")).map_err(|error| error.to_string().replace(&directory_prefix, ""))
}

pub fn load_map(map: &str, files: Files) -> Map {
    try_load_map(map, files).unwrap_or_else(|error| panic!("{error}"))
}

pub fn trace_to_jsonl(map: &Map) -> String {
    run_to_jsonl(map, Options { events: EventKinds::ALL, ..Options::default() })
}

/// The touch and release events of `map`, formatted by [`format_event`].
pub fn list_contacts(map: &Map) -> Vec<String> {
    let events = parse_jsonl(&trace_to_jsonl(map));
    events.iter().filter(|event| event["event"] == "touch" || event["event"] == "release").map(format_event).collect()
}

pub fn load_scenario(level: &str, lines: &str) -> Map {
    load_map(&format!("include level.tmx\n{lines}"), &[("level.tmx", level)])
}

/// For each of `pixels`, the names of the bodies that overlap it, joined by `+`. `include` is the argument of the map's
/// `include` statement.
pub fn find_bodies_in_files(include: &str, files: Files, pixels: &[(f64, f64)]) -> Vec<String> {
    // A replayed probe overlaps both solids and triggers. The filter keeps probes from touching each other.
    let probes =
        pixels.iter().enumerate().map(|(index, (x, z))| format!("actor p{index} ({x} 0 {z}) 0.01 flags=p ignores=p\n"));
    let rows: String = pixels.iter().enumerate().map(|(index, (x, z))| format!("1,p{index},{x},1,{z}\n")).collect();
    let map = format!("include {include}\nreplay probes.csv\n{}", probes.collect::<String>());
    let recording = format!("frame,actor,x,y,z\n{rows}");
    let events = parse_jsonl(&trace_to_jsonl(&load_map(&map, &[files, &[("probes.csv", &recording)]].concat())));
    let touching = events.last().unwrap()["touching"].as_array().unwrap();
    let list_touched_names = |index| {
        touching.iter().filter(move |pair| pair[0] == format!("p{index}")).map(|pair| pair[1].as_str().unwrap())
    };
    (0..pixels.len()).map(|index| list_touched_names(index).collect::<Vec<_>>().join("+")).collect()
}

pub fn find_bodies(level: &str, pixels: &[(f64, f64)]) -> Vec<String> {
    find_bodies_in_files("level.tmx", &[("level.tmx", level)], pixels)
}

/// The player's final x and z after running `lines` on `level`.
pub fn get_final_position(level: &str, lines: &str) -> [f64; 2] {
    let events = parse_jsonl(&trace_to_jsonl(&load_scenario(level, lines)));
    let last_event =
        events.iter().rfind(|event| event["actor"] == "player").expect("no event has the player as its actor");
    [0, 2].map(|axis| last_event["pos"][axis].as_f64().unwrap())
}

#[track_caller]
pub fn assert_load_error(map: &str, files: Files, expected_parts: &[&str]) {
    let Err(error) = try_load_map(map, files) else {
        panic!("the map loaded; expected an error containing {expected_parts:?}")
    };
    assert!(expected_parts.iter().all(|part| error.contains(part)), "expected all of {expected_parts:?} in:\n{error}");
}

pub fn create_proptest_config(case_count: u32) -> Config {
    Config { cases: case_count, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() }
}
