//! The reader of LDtk projects.

use crate::common::parse_jsonl;
use crate::fixtures::{assert_load_error, find_bodies_in_files, load_map, trace_to_jsonl};
use crate::ldtk_fixtures::*;
use serde_json::{Value, json};

/// The result is the same for embedded and external levels.
#[track_caller]
fn find_bodies(project: &Value, options: &str, pixels: &[(f64, f64)]) -> Vec<String> {
    let [embedded, external] = [false, true].map(|is_external| {
        let files = format_files(project.clone(), is_external);
        find_bodies_in_files(&format!("p.ldtk {options}"), &borrow_files(&files), pixels)
    });
    assert_eq!(embedded, external);
    embedded
}

/// The events of `kind` as their actor or name, followed by their position if they have one.
fn list_events(project: &Value, lines: &str, kind: &str) -> Vec<String> {
    let map = load_map(lines, &[("p.ldtk", &project.to_string())]);
    let format_event = |event: &Value| {
        let name = event["name"].as_str().or(event["actor"].as_str()).unwrap();
        event
            .get("pos")
            .map_or(name.to_owned(), |pos| format!("{name} {} {}", pos[0].as_f64().unwrap(), pos[2].as_f64().unwrap()))
    };
    parse_jsonl(&trace_to_jsonl(&map)).iter().filter(|event| event["event"] == kind).map(format_event).collect()
}

#[test]
fn int_grid_is_solid_by_value_and_else_by_layer() {
    let project = create_project(&[create_level("A", [0, 0], "#~.", &[])]);
    let cells = [(5.0, 5.0), (15.0, 5.0), (25.0, 5.0)];
    assert_eq!(find_bodies(&project, "", &cells), ["Terrain", "", ""]);
    assert_eq!(find_bodies(&project, "solid=terrain", &cells), ["Terrain", "Terrain", ""]);
    assert_eq!(find_bodies(&project, "solid=Terrain,water", &cells), ["", "Terrain", ""]);
    assert_eq!(find_bodies(&project, "\nread each tile as trigger where id=2", &cells), ["Terrain", "water", ""]);
    assert_eq!(find_bodies(&project, "\nread tiles as nothing where class=wall", &cells), ["", "", ""]);
}

#[test]
fn pivots_offsets_and_grids_place_shapes() {
    let mut chest = create_entity("Chest", "c", [3, 3], &[]);
    (chest["__pivot"], chest["height"]) = (json!([0.5, 1]), json!(20));
    let mut level = create_level("A", [-100, 200], "#.... ..... ..... .....", &[chest]);
    level["layerInstances"][0]["__pxTotalOffsetX"] = json!(4);
    let terrain = &mut level["layerInstances"][1];
    (terrain["__gridSize"], terrain["__pxTotalOffsetY"]) = (json!(4), json!(2));
    let project = create_project(&[level]);
    let pixels = [(29.1, 10.1), (38.9, 29.9), (28.9, 20.0), (30.0, 30.1), (3.9, 5.9), (4.1, 5.0), (2.0, 1.9)];
    let expected = ["Chest", "Chest", "", "", "Terrain", "", ""];
    assert_eq!(find_bodies(&project, "level=A", &pixels), expected);
    assert_eq!(find_bodies(&project, "", &pixels.map(|(x, y)| (x - 100.0, y + 200.0))), expected);
}

#[test]
fn repeats_are_numbered_in_file_order_whatever_is_read() {
    let create_coin = |iid, column| create_entity("Coin", iid, [column, 0], &[]);
    let first = create_level("B", [20, 0], "..", &[create_coin("x", 1), create_coin("y", 0)]);
    let project = create_project(&[first, create_level("A", [0, 0], "..", &[create_coin("z", 0)])]);
    let cells = [(35.0, 5.0), (25.0, 5.0), (5.0, 5.0)];
    assert_eq!(find_bodies(&project, "", &cells), ["Coin#1", "Coin#2", "Coin#3"]);
    assert_eq!(find_bodies(&project, "\nread objects as nothing where id=y", &cells), ["Coin#1", "", "Coin#3"]);
    assert_eq!(find_bodies(&project, "\nread objects as nothing where level=A", &cells), ["Coin#1", "Coin#2", ""]);
}

#[test]
fn fields_of_each_type_are_properties() {
    let fields = [
        ("Count", "Int", json!(3)),
        ("ratio", "Float", json!(0.5)),
        ("open", "Bool", json!(false)),
        ("text", "String", json!("a; remove *")),
        ("color", "Color", json!("#FF0000")),
        ("icon", "Tile", json!({"tilesetUid": 1, "x": 0, "y": 8, "w": 8, "h": 8})),
        ("loot", "Array<LocalEnum.Item>", json!(["Bow", null, "Axe"])),
        ("path", "Array<Point>", json!([{"cx": 1, "cy": 0}, {"cx": 2, "cy": 1}])),
        ("unset", "String", Value::Null),
        ("blank", "String", json!("")),
        ("none", "Array<Int>", json!([])),
    ];
    let mut chest = create_entity("Chest", "c", [0, 1], &fields);
    chest["__tags"] = json!(["Heavy"]);
    let level = create_level("A", [100, 0], "... ...", &[create_entity("PlayerStart", "p", [0, 0], &[]), chest]);
    let project = create_project(&[level]);
    let run_line = |line: &str, kind| list_events(&project, &format!("include p.ldtk\n{line}"), kind);
    let list_signals =
        |tests: &str, name: &str| run_line(&format!("for @heavy where {tests}: at 1f: signal {name}"), "signal");
    assert_eq!(list_signals("count=3 ratio=0.5 open=false color=\"#FF*\" icon=0,8,8,8", "{text}"), ["a; remove *"]);
    assert_eq!(list_signals("not unset not blank not none loot=Axe", "{loot}-{LOOT}"), ["Bow-Bow", "Axe-Axe"]);
    assert_eq!(list_signals("loot=Sword", "x"), [""; 0]);
    assert_eq!(run_line("for Chest: at 1f: teleport player {path}", "teleport"), ["player 115 5", "player 125 15"]);
}

#[test]
fn references_lead_across_levels() {
    let targets = json!([create_reference("B", "g1"), create_reference("B", "g3")]);
    let lever = create_entity("Lever", "l", [0, 0], &[("opens", "Array<EntityRef>", targets)]);
    let gates = [1, 2, 3].map(|number| create_entity("Gate", &format!("g{number}"), [number - 1, 0], &[]));
    let project =
        create_project(&[create_level("A", [0, 0], ".", &[lever]), create_level("B", [10, 0], "...", &gates)]);
    let line = "for Lever: at 1f: disable {opens}";
    assert_eq!(list_events(&project, &format!("include p.ldtk\n{line}"), "disable"), ["Gate#1 15 5", "Gate#3 35 5"]);
    assert_eq!(list_events(&project, &format!("levels p.ldtk\n{line}"), "disable"), ["B/Gate#1 5 5", "B/Gate#3 25 5"]);
    let expected = ["`opens` refers to an entity of the level `B`, which this map does not read"];
    assert_load_error(&format!("include p.ldtk level=A\n{line}"), &[("p.ldtk", &project.to_string())], &expected);
}

#[test]
fn options_select_one_space_and_errors_list_the_choices() {
    let create_named_level = |name: &str, entity: &str, x: i32, depth: i32| {
        let mut level = create_level(name, [x, 0], ".", &[create_entity(entity, entity, [0, 0], &[])]);
        (level["worldDepth"], level["iid"]) = (json!(depth), json!(entity));
        level
    };
    let mut project = create_project(&[]);
    let levels =
        [create_named_level("A", "a", 0, 0), create_named_level("B", "b", 10, 0), create_named_level("C", "c", 0, -1)];
    let linear_levels = [create_named_level("A", "d", -1, 0), create_named_level("E", "e", -1, 0)];
    project["worlds"] = json!([
        {"identifier": "Land", "worldLayout": "GridVania", "levels": levels},
        {"identifier": "Dream", "worldLayout": "LinearVertical", "levels": linear_levels},
    ]);
    let cases = [
        ("world=Land depth=0", ["a", "b"]),
        ("depth=-1", ["c", ""]),
        ("level=B", ["b", ""]),
        ("level=A world=Dream", ["d", ""]),
        ("level=Land/A", ["a", ""]),
    ];
    for (options, expected) in cases {
        assert_eq!(find_bodies(&project, options, &[(0.5, 0.5), (15.0, 5.0)]), expected, "{options}");
    }
    let errors = [
        ("", "`world=Land depth=0`, `world=Land depth=-1`, `level=Dream/A`, `level=E`"),
        ("world=Dream", "has 2 separate spaces"),
        ("level=A", "are `level=Land/A`, `level=Dream/A`"),
        ("depth=7", "has no level with `depth=7`"),
        ("level=B level=C", "given twice"),
        ("level=B\ninclude p.ldtk level=C", "already included without `level=C`"),
    ];
    for (options, expected) in errors {
        assert_load_error(&format!("include p.ldtk {options}"), &[("p.ldtk", &project.to_string())], &[expected]);
    }
}

#[test]
fn bad_input_names_the_file_and_the_field() {
    let project = create_project(&[create_level("A", [0, 0], "#.", &[create_stairs("s", [1, 0], "A", "s")])]);
    let [things, terrain] = [0, 1].map(|index| format!("/levels/0/layerInstances/{index}"));
    let cases = [
        ("/jsonVersion".to_owned(), json!("0.9.3"), "the `jsonVersion` of this project is `0.9.3`"),
        (
            format!("{terrain}/intGridCsv"),
            json!([1]),
            "the length of the `intGridCsv` of layer `Terrain` is 1; expected 2",
        ),
        (format!("{terrain}/intGridCsv"), json!([1, -1]), "in the `intGridCsv` of layer `Terrain`"),
        (format!("{terrain}/__cWid"), json!(100_000_000), "past the limit of 64 million tiles"),
        (format!("{terrain}/__gridSize"), json!(0), "the `__gridSize` of layer `Terrain` is 0"),
        (format!("{terrain}/layerDefUid"), json!(9), "the `layerDefUid` of layer `Terrain` is 9"),
        (format!("{things}/entityInstances/0/width"), json!(1e12), "past the limit of ±10^9"),
        (
            format!("{things}/entityInstances/0/fieldInstances/0/__value/entityIid"),
            json!("x"),
            "field `to` of `Stairs`",
        ),
        ("/levels/0/layerInstances".to_owned(), Value::Null, "no `layerInstances`"),
    ];
    for (pointer, value, expected) in cases {
        let mut project = project.clone();
        *project.pointer_mut(&pointer).unwrap() = value;
        for statement in ["include p.ldtk", "levels p.ldtk"] {
            assert_load_error(statement, &[("p.ldtk", &format!("{project:#}"))], &["p.ldtk:", expected]);
        }
    }
    let files = format_files(project, true);
    let files = borrow_files(&files);
    assert_load_error("include p.ldtk", &files[1..], &["p.ldtk:", "A.ldtkl`, the `externalRelPath` of level `A`"]);
    assert_load_error("include p/A.ldtkl", &files, &["include PROJECT.ldtk level=NAME"]);
    assert_load_error("include p.ldtk", &[("p.ldtk", r#"{"jsonVersion": "0.5.0"}"#)], &["save it again"]);
}
