//! The sources of an object's class and `collides` property, and their precedence.

use crate::common::{TestDirectory, parse_jsonl};
use crate::fixtures::*;
use mapsim::Map;
use serde_json::json;

const SQUARE: &str = r#"x="32" width="16" height="16""#;
const TILE_BOX: &str = r#"x="32" y="16" width="16" height="16""#;

fn format_collides(value: &str) -> String {
    format!(r#"<properties><property name="collides" value="{value}"/></properties>"#)
}

/// Whether the level `levels/a.tmx`, with `content`, stops a player that moves through (32..48, 8).
fn is_blocked(content: &str, other_files: Files) -> bool {
    let level = format_infinite_tmx(content);
    let map = "include levels/a.tmx\nplayer (0 0 8)\nscript player: move (600 0 0) for 9f";
    let events = parse_jsonl(&trace_to_jsonl(&load_map(map, &[&[("levels/a.tmx", &*level)], other_files].concat())));
    let last_move = events.iter().rfind(|event| event["event"] == "move").unwrap();
    last_move["pos"][0].as_f64().unwrap() < 32.0
}

fn format_project(usage: &str, collides: bool) -> String {
    let members = json!([{"name": "collides", "type": "bool", "value": collides}]);
    json!({"propertyTypes": [
        {"name": "Side", "type": "enum", "values": ["left"]},
        {"name": "Barrel", "type": "class", "useAs": ["property", usage], "members": members},
    ]})
    .to_string()
}

fn format_barrel(properties: &str) -> String {
    format_object_layer("o", &format!(r#"<object type="Barrel" {SQUARE}>{properties}</object>"#))
}

#[test]
fn collides_applies_to_objects_layers_and_groups() {
    let square = format!("<object {SQUARE}/>");
    for (value, expected) in [("true", true), ("1", true), ("Yes", true), ("false", false), ("0", false), ("", false)] {
        let property = format_collides(value);
        for content in [
            format_object_layer("o", &format!("<object {SQUARE}>{property}</object>")),
            format_object_layer("o", &format!("{property}{square}")),
            format!("<group>{property}{}</group>", format_object_layer("o", &square)),
            format_tile_layer("g", 3, &[0, 0, 1]).replace("<data", &format!("{property}<data")),
        ] {
            assert_eq!(is_blocked(&content, &[]), expected, "{content}");
        }
    }
    let level = format_tmx(&format_object_layer("o", &format_collides("top")));
    assert_load_error("include l.tmx", &[("l.tmx", &level)], &["`collides` is `top`"]);
}

#[test]
fn explicit_false_collides_overrides_tile_shapes() {
    let tileset = r#"<tileset firstgid="1"><tile id="0"><objectgroup><object width="16" height="16"/></objectgroup></tile></tileset>"#;
    for (value, expected) in [("", true), ("false", false)] {
        let object = format!(r#"<object gid="1" {TILE_BOX}>{}</object>"#, format_collides(value));
        assert_eq!(is_blocked(&format!("{tileset}{}", format_object_layer("o", &object)), &[]), expected);
    }
}

#[test]
fn tile_inherits_collides_from_its_collision_group() {
    for (tile_value, expected) in [("", true), ("false", false)] {
        let tile = format!("{}<objectgroup>{}</objectgroup>", format_collides(tile_value), format_collides("true"));
        let content = format!(
            r#"<tileset firstgid="1"><tile id="0">{tile}</tile></tileset>{}"#,
            format_tile_layer("g", 3, &[0, 0, 1])
        );
        assert_eq!(is_blocked(&content, &[]), expected);
    }
}

#[test]
fn class_attribute_precedes_type() {
    assert!(is_blocked(&format_object_layer("o", &format!(r#"<object class="wall" type="mat" {SQUARE}/>"#)), &[]));
    assert!(!is_blocked(&format_object_layer("o", &format!(r#"<object class="mat" type="wall" {SQUARE}/>"#)), &[]));
}

#[test]
fn instance_keeps_the_class_of_its_template_tile() {
    let tileset = r#"<tileset firstgid="1"><tile id="0" type="wall"/></tileset>"#;
    for (template_id, instance_id, expected) in [(1, 2, true), (2, 1, false)] {
        let template = format!(r#"<template>{tileset}<object gid="{template_id}"/></template>"#);
        let instance =
            format_object_layer("o", &format!(r#"<object template="t.tx" gid="{instance_id}" {TILE_BOX}/>"#));
        assert_eq!(is_blocked(&format!("{tileset}{instance}"), &[("levels/t.tx", &template)]), expected);
    }
}

#[test]
fn class_defaults_apply_only_to_their_usage() {
    let contents = [
        ("object", format_barrel("")),
        ("layer", format!(r#"<objectgroup class="Barrel"><object {SQUARE}/></objectgroup>"#)),
        (
            "tile",
            format!(
                r#"<tileset firstgid="1"><tile id="0" type="Barrel"/></tileset>{}"#,
                format_tile_layer("g", 3, &[0, 0, 1])
            ),
        ),
    ];
    for usage in ["object", "layer", "tile", "map"] {
        for (content_usage, content) in &contents {
            let project = format_project(usage, true);
            assert_eq!(is_blocked(content, &[("a.tiled-project", &project)]), usage == *content_usage, "{usage}");
        }
    }
}

#[test]
fn nearest_project_applies_and_explicit_value_overrides_it() {
    let [solid, passable] = [true, false].map(|collides| format_project("object", collides));
    assert!(!is_blocked(&format_barrel(&format_collides("false")), &[("a.tiled-project", &solid)]));
    assert!(!is_blocked(&format_barrel(""), &[("a.tiled-project", &solid), ("levels/b.tiled-project", &passable)]));
    let level = format_tmx(&format_barrel(""));
    let files = [("l.tmx", &*level), ("a.tiled-project", &solid), ("b.tiled-project", &passable)];
    assert_load_error("include l.tmx", &files, &["a.tiled-project", "b.tiled-project", "different defaults"]);
    assert_load_error("include l.tmx", &[files[0], ("a.tiled-project", "{,")], &["a.tiled-project:1", "JSON"]);
}

#[test]
fn object_types_file_gives_class_defaults() {
    for object_types in [
        r#"<objecttypes><objecttype name="Barrel"><property name="collides" default="true"/></objecttype></objecttypes>"#,
        r#"[{"name": "Barrel", "properties": [{"name": "collides", "value": true}]}]"#,
    ] {
        let files = [("a.tiled-project", r#"{"objectTypesFile": "types"}"#), ("types", object_types)];
        assert!(is_blocked(&format_barrel(""), &files));
        assert!(!is_blocked(&format_barrel(""), &files[..1]));
    }
}

#[test]
fn map_files_lists_every_file_read() {
    let level = format_tmx(&format!(
        r#"<tileset firstgid="1" source="s.tsx"/>{}"#,
        format_object_layer("o", r#"<object template="t.tx"/>"#)
    ));
    let files = [
        ("l.tmx", &*level),
        ("s.tsx", "<tileset/>"),
        ("t.tx", r#"<template><object type="Barrel"/></template>"#),
        ("a.tiled-project", r#"{"objectTypesFile": "types.xml"}"#),
        ("types.xml", "<objecttypes/>"),
    ];
    let directory = TestDirectory::with_files(&files);
    let map = Map::load(directory.get_path("l.tmx")).unwrap();
    let names: Vec<_> = map.files().map(|path| path.file_name().unwrap().to_str().unwrap()).collect();
    assert_eq!(names, ["l.tmx", "a.tiled-project", "types.xml", "s.tsx", "t.tx"]);
}

#[test]
fn repeated_include_may_not_change_solid_names() {
    let level = format_tmx(&format_tile_layer("Rock", 1, &[1]));
    let files = [("l.tmx", &*level), ("a.map", "")];
    for map in [
        "include l.tmx\ninclude l.tmx solid=Rock",
        "include l.tmx solid=lava\ninclude ./l.tmx solid=Rock",
        "include a.map\ninclude a.map solid=Rock",
    ] {
        assert_load_error(map, &files, &["test.map:2", "`solid=`"]);
    }
    let includes = "l.tmx solid=Rock,lava\ninclude l.tmx solid=lava,rock\ninclude l.tmx";
    assert_eq!(find_bodies_in_files(includes, &files, &[(8.0, 8.0)]), ["Rock"]);
}
