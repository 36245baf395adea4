//! Conversion of Tiled objects to solids, triggers, points and the player.

use crate::fixtures::*;

fn format_object_level(content: &str) -> String {
    format_infinite_tmx(&format_object_layer("Things", content))
}

#[test]
fn area_is_trigger_unless_class_or_layer_is_solid() {
    let format_area =
        |attributes: &str| format!(r#"<object name="it" {attributes} x="20" y="-10" width="10" height="20"/>"#);
    let lines = "player (0 0 0)\nscript player: move (600 0 0) for 5f";
    assert_eq!(
        list_contacts(&load_scenario(&format_object_level(&format_area("")), lines)),
        ["2 touch player it", "4 release player it"]
    );
    for level in [
        format_object_level(&format_area(r#"type="Wall""#)),
        format_object_level(&format_area(r#"class="solid""#)),
        format_infinite_tmx(&format_object_layer("Collisions", &format_area(""))),
    ] {
        assert_eq!(get_final_position(&level, lines), [14.0, 0.0]);
    }
}

#[test]
fn rotation_is_clockwise_about_object_position() {
    let format_rotated_level = |degrees: i32| {
        format_object_level(&format!(r#"<object name="r" width="40" height="10" rotation="{degrees}"/>"#))
    };
    let pixels = [(30.0, 5.0), (-5.0, 30.0), (5.0, -30.0), (18.0, 24.0)];
    assert_eq!(find_bodies(&format_rotated_level(90), &pixels), ["", "r", "", ""]);
    assert_eq!(find_bodies(&format_rotated_level(-90), &pixels), ["", "", "r", ""]);
    assert_eq!(find_bodies(&format_rotated_level(405), &pixels), ["", "", "", "r"]);
}

#[test]
fn ellipses_capsules_and_concave_polygons_keep_their_shapes() {
    let format_rounded_level =
        |tag: &str| format_object_level(&format!(r#"<object name="o" width="100" height="20"><{tag}/></object>"#));
    let pixels = [(1.0, 1.0), (12.0, 1.0), (50.0, 0.1), (99.9, 10.0)];
    assert_eq!(find_bodies(&format_rounded_level("ellipse"), &pixels), ["", "", "o", "o"]);
    assert_eq!(find_bodies(&format_rounded_level("capsule"), &pixels), ["", "o", "o", "o"]);
    let concave_level =
        format_object_level(r#"<object name="v" x="100"><polygon points="0,0 0,20 20,20 20,0 10,15"/></object>"#);
    assert_eq!(find_bodies(&concave_level, &[(110.0, 5.0), (110.0, 18.0)]), ["", "v"]);
}

#[test]
fn circle_becomes_movable_cylinder() {
    let level = format_object_level(r#"<object name="ball" x="40" y="-10" width="20" height="20"><ellipse/></object>"#);
    let map = load_scenario(&level, "player (0 0 0)\nscript ball: move (-600 0 0) for 4f");
    assert_eq!(list_contacts(&map), ["4 touch ball player"]);
}

#[test]
fn solid_polyline_is_fence_and_other_polyline_is_point() {
    let format_polyline_level = |class: &str| {
        format_object_level(&format!(
            r#"<object name="l" type="{class}" x="30"><polyline points="0,-9 0,9"/></object>"#
        ))
    };
    let lines = "player (0 0 0)\nscript player: move (600 0 0) for 5f";
    assert_eq!(get_final_position(&format_polyline_level("collision-line"), lines), [24.0, 0.0]);
    assert_eq!(
        get_final_position(&format_object_level(r#"<object type="wall" x="30" y="-9" height="18"/>"#), lines),
        [24.0, 0.0]
    );
    assert_eq!(
        get_final_position(&format_polyline_level("patrol"), "player (0 0 0)\nscript player: goto l"),
        [30.0, -9.0]
    );
}

#[test]
fn zero_area_objects_are_points_even_in_solid_layer() {
    let shapes =
        ["", "<point/>", "<ellipse/>", r#"<polygon points=""/>"#, r#"<polygon points="0,0 0,0 0,0"/>"#, "<polyline/>"];
    for shape in shapes {
        let level = format_infinite_tmx(&format_object_layer(
            "walls",
            &format!(r#"<object name="p" x="7" y="9">{shape}</object>"#),
        ));
        assert_eq!(get_final_position(&level, "player (0 0 0)\nscript player: goto p"), [7.0, 9.0], "{shape}");
    }
}

#[test]
fn tile_and_text_objects_are_ignored_unless_tile_is_solid() {
    let tileset = r#"<tileset firstgid="1" tilewidth="16" tileheight="16"><tile id="1" type="wall"/>
        <tile id="2"><objectgroup><object width="8" height="8"/></objectgroup></tile></tileset>"#;
    let format_level = |gid: u32| {
        format_infinite_tmx(&format!(
            "{tileset}{}",
            format_object_layer("o", &format!(r#"<object gid="{gid}" y="32" width="32" height="32"/>"#))
        ))
    };
    let pixels = [(15.0, 15.0), (17.0, 15.0), (15.0, 40.0)];
    assert_eq!(find_bodies(&format_level(1), &pixels), ["", "", ""]);
    assert_eq!(find_bodies(&format_level(2), &pixels), ["wall", "wall", ""]);
    assert_eq!(find_bodies(&format_level(3), &pixels), ["o", "", ""]);
    assert_eq!(find_bodies(&format_level(3 | 1 << 31), &pixels), ["", "o", ""]);
    assert_eq!(
        find_bodies(&format_level(2).replace("<tileset", r#"<tileset objectalignment="topleft""#), &pixels),
        ["", "", "wall"]
    );
    assert_eq!(
        find_bodies(&format_object_level(r#"<object width="40" height="40"><text>Hi</text></object>"#), &pixels),
        ["", "", ""]
    );
}

#[test]
fn template_supplies_missing_attributes() {
    let level = format_object_level(
        r#"<object template="parts\pad.tx" x="100"/><object template="parts/pad.tx" name="wide" width="50" height="10"/>
        <object template="parts/rock.tj" x="200" y="16"/>"#,
    );
    let files = [
        ("level.tmx", &*level),
        ("parts/pad.tx", r#"<template><object name="pad" width="10" height="10"/></template>"#),
        (
            "parts/rock.tj",
            r#"{"type":"template","tileset":{"firstgid":5,"source":"rock.tsx"},"object":{"gid":5,"name":"rock"}}"#,
        ),
        (
            "parts/rock.tsx",
            r#"<tileset tilewidth="16" tileheight="16"><tile id="0"><objectgroup><object template="pad.tx"/></objectgroup></tile></tileset>"#,
        ),
    ];
    let pixels = [(105.0, 5.0), (115.0, 5.0), (45.0, 5.0), (205.0, 5.0), (215.0, 5.0)];
    assert_eq!(find_bodies_in_files("level.tmx", &files, &pixels), ["pad", "", "wide", "rock", ""]);
}

#[test]
fn start_object_creates_player_scaled_to_tile_size() {
    let starts = [
        r#"name="Player" x="32" y="32""#,
        r#"type="start" x="24" y="24" width="16" height="16""#,
        r#"class="player-start" gid="1" x="24" y="40""#,
    ];
    for start in starts {
        let level = format_tmx(&format_object_layer("o", &format!("<object {start}/>")));
        assert_eq!(get_final_position(&level, "script player: goto (500 0 32)\nframes 15"), [48.0, 32.0]);
        assert_eq!(get_final_position(&level, "script player: goto (500 0 32)"), [58.0, 32.0]);
    }
}

#[test]
fn player_statement_overrides_start_and_inherits_defaults_in_any_order() {
    let level = format_tmx(&format_object_layer("o", r#"<object name="start" x="50" y="50"/>"#));
    let run_scenario = |lines: &str| {
        list_contacts(&load_map(&format!("{lines}\nscript player: goto (500 0 9)"), &[("l.tmx", &level)]))
    };
    assert_eq!(run_scenario("include l.tmx\nplayer (9 0 9)"), ["46 touch player edge"]);
    assert_eq!(run_scenario("player (9 0 9)\ninclude l.tmx"), ["46 touch player edge"]);
    assert_eq!(run_scenario("player (9 0 9) radius=2 speed=600\ninclude l.tmx"), ["6 touch player edge"]);
}

#[test]
fn summary_lists_imported_and_skipped_layers() {
    let objects = r#"<object name="start" x="8" y="8.5"/><object width="4" height="4"/>"#;
    let level = format_tmx(
        &[
            format_tile_layer("Ground", 1, &[1]),
            format_tile_layer("Rock", 1, &[1]),
            format_object_layer("Things", objects),
        ]
        .concat(),
    );
    let summary = load_map("include l.tmx solid=rock,lava", &[("l.tmx", &level)]).levels()[0].to_string();
    let expected = r#"l.tmx: read 2 solids, 1 trigger, 1 point; the player starts at (8 0 8.5)
  tile layer "Rock": 1 solid, 0 triggers, 0 points
  object layer "Things": 0 solids, 1 trigger, 1 point
  passed over: tile layer "Ground"
  to make a layer solid, name it in a map: `include FILE solid=A,B`
  `solid=` names `lava`, which is no layer or class"#;
    assert!(summary.ends_with(expected), "{summary}");
}
