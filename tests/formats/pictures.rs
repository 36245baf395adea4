//! The findings picture of LDtk projects and Tiled worlds.

use crate::common::TestDirectory;
use crate::fixtures::{format_object_layer, format_tile_layer, format_tmx};
use crate::ldtk_fixtures::*;
use serde_json::{Value, json};

/// A level whose entity `Chest` is behind a wall.
fn create_sealed_level(name: &str, position: [i32; 2], depth: u32) -> Value {
    let entities = [
        create_entity("Player", &format!("player-{name}"), [0, 0], &[]),
        create_entity("Chest", &format!("chest-{name}"), [2, 0], &[]),
    ];
    let mut level = create_level(name, position, ".#.", &entities);
    level["worldDepth"] = json!(depth);
    level
}

/// The plan index and the body count of each finding of the page for `file`. Each must have a position.
#[track_caller]
fn list_page_findings(directory: &TestDirectory, file: &str) -> Vec<(u64, usize)> {
    let page = directory.run_sim(&["check", file, "--format", "html"]).stdout;
    let items_text = page.split_once("\"items\":").unwrap().1;
    let items = serde_json::Deserializer::from_str(items_text).into_iter::<Vec<Value>>().next().unwrap().unwrap();
    assert!(items.iter().all(|item| !item["position"].is_null()), "{items:?}");
    items.iter().map(|item| (item["level"].as_u64().unwrap(), item["bodies"].as_array().unwrap().len())).collect()
}

fn render_svg(directory: &TestDirectory, file: &str) -> String {
    directory.run_sim(&["check", file, "--format", "svg"]).stdout
}

#[test]
fn each_space_of_a_project_has_a_plan_with_its_own_findings() {
    let levels = [create_sealed_level("A", [100, 200], 0), create_sealed_level("B", [0, 0], 1)];
    for is_external in [false, true] {
        let directory = TestDirectory::with_files(&borrow_files(&format_files(create_project(&levels), is_external)));
        assert_eq!(list_page_findings(&directory, "p.ldtk"), [(0, 1), (1, 1)]);
        let svg = render_svg(&directory, "p.ldtk");
        let expected_parts = ["p.ldtk depth=0", "chest-A", "p.ldtk depth=1", "chest-B"];
        assert!(expected_parts.map(|part| svg.rfind(part).expect(part)).is_sorted(), "{svg}");
        directory.write_file("game.txt", "include p.ldtk depth=0");
        assert_eq!(list_page_findings(&directory, "game.txt"), [(0, 1)]);
    }
}

#[test]
fn finding_in_an_included_world_is_drawn_as_in_an_included_level() {
    let objects =
        r#"<object id="1" name="start" x="8" y="8"/><object id="2" name="chest" x="48" width="8" height="8"/>"#;
    let level =
        format_tmx(&(format_tile_layer("Walls", 4, &[0, 1, 0, 0].repeat(4)) + &format_object_layer("o", objects)));
    let world = r#"{"type": "world", "maps": [{"fileName": "a.tmx", "x": 640, "y": 320}]}"#;
    let directory = TestDirectory::with_files(&[("a.tmx", &level), ("w.world", world)]);
    let list_circles = |file: &str| {
        directory.write_file("game.txt", format!("include {file}"));
        assert_eq!(list_page_findings(&directory, "game.txt"), [(0, 1)]);
        let svg = render_svg(&directory, "game.txt");
        Vec::from_iter(svg.split("<circle").skip(1).map(|rest| rest.split('>').next().unwrap().to_owned()))
    };
    let expected_circles = list_circles("a.tmx");
    assert!(!expected_circles.is_empty());
    assert_eq!(list_circles("w.world"), expected_circles);
}
