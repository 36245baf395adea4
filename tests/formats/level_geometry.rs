//! Imported shapes have the geometry that Tiled renders.

use crate::common::TestDirectory;
use crate::fixtures::*;
use serde_json::json;

const DIAGONAL_FLIP: u32 = 1 << 29;

/// A level whose tile 1 is 16 by 16 and is solid in its left half.
fn format_tile_object_level(tileset_attributes: &str, tile_offset: &str, object_attributes: &str) -> String {
    let tile = r#"<tile id="0"><objectgroup offsetx="50"><object width="8" height="16"/></objectgroup></tile>"#;
    let tileset = format!(
        r#"<tileset firstgid="1" tilewidth="16" tileheight="16" {tileset_attributes}>{tile_offset}{tile}</tileset>"#
    );
    format_infinite_tmx(&(tileset + &format_object_layer("o", &format!("<object {object_attributes}/>"))))
}

fn format_json_level(layer: &serde_json::Value) -> String {
    json!({"infinite": true, "tilewidth": 16, "tileheight": 16, "tilesets": [{"firstgid": 1}], "layers": [layer]})
        .to_string()
}

fn format_polygon_object(points: &str) -> String {
    format!(r#"<object><polygon points="{points}"/></object>"#)
}

#[test]
fn polygons_are_filled_by_the_even_odd_rule() {
    let ring = format_polygon_object("0,0 90,0 90,90 0,90 0,0 30,30 60,30 60,60 30,60 30,30");
    assert_eq!(
        find_bodies(&format_infinite_tmx(&format_object_layer("o", &ring)), &[(45.0, 45.0), (15.0, 45.0)]),
        ["", "o"]
    );
    let star = format_polygon_object("50,0 80,90 0,35 100,35 20,90");
    assert_eq!(
        find_bodies(&format_infinite_tmx(&format_object_layer("o", &star)), &[(50.0, 50.0), (50.0, 20.0)]),
        ["", "o"]
    );
}

#[test]
fn lobes_of_a_crossed_polygon_do_not_cancel_overlapping_shapes() {
    let shapes = format_polygon_object("0,0 16,16 16,0 0,16") + r#"<object width="16" height="16"/>"#;
    let tileset =
        format!(r#"<tileset firstgid="1"><tile id="0">{}</tile></tileset>"#, format_object_layer("", &shapes));
    assert_eq!(
        find_bodies(&format_infinite_tmx(&(tileset + &format_tile_layer("g", 1, &[1]))), &[(2.0, 8.0), (14.0, 8.0)]),
        ["g", "g"]
    );
}

#[test]
fn zero_width_spike_of_a_polygon_remains() {
    let level =
        format_infinite_tmx(&format_object_layer("o", &format_polygon_object("0,0 10,0 10,5 40,5 10,5 10,10 0,10")));
    assert_eq!(find_bodies(&level, &[(30.0, 5.0), (30.0, 6.0)]), ["o", ""]);
}

#[test]
fn polygon_with_too_many_crossings_is_rejected() {
    let points: String = (0..4000).map(|index| format!("{},{} ", index % 2 * 1000, index * 1237 % 4001)).collect();
    let level = format_tmx(&format_object_layer("o", &format_polygon_object(&points)));
    assert_load_error("include l.tmx", &[("l.tmx", &level)], &["limit of 4 million pairs"]);
}

#[test]
fn check_reports_crossings_of_drawn_polygons_only() {
    for (points, expected) in [("0,0 16,0 0,16", false), ("0,0 16,16 16,0 0,16", true)] {
        let tileset = format!(
            r#"<tileset firstgid="1"><tile id="0">{}</tile></tileset>"#,
            format_object_layer("", &format_polygon_object(points))
        );
        let level = format_tmx(&(tileset + &format_tile_layer("Walls", 2, &[0, 1, 1, 2])));
        let output = TestDirectory::with_files(&[("l.tmx", &level)]).run_sim(&["check", "l.tmx"]);
        assert_eq!(format!("{output:?}").contains("polygon-crosses-itself"), expected, "{output:?}");
    }
}

#[test]
fn diagonal_flip_swaps_the_sides_of_a_tile_object() {
    let level =
        format_tile_object_level("", "", &format!(r#"gid="{}" y="64" width="64" height="8""#, DIAGONAL_FLIP | 1));
    assert_eq!(find_bodies(&level, &[(4.0, 1.0), (4.0, 31.0), (4.0, 33.0), (9.0, 1.0)]), ["o", "o", "", ""]);
}

#[test]
fn negative_size_mirrors_a_tile_object() {
    let level = format_tile_object_level("", "", r#"gid="1" x="16" y="16" width="-16" height="16""#);
    assert_eq!(find_bodies(&level, &[(4.0, 8.0), (12.0, 8.0)]), ["", "o"]);
}

#[test]
fn tile_offset_is_scaled_as_the_tile_is() {
    let (offset, object) = (r#"<tileoffset x="4"/>"#, r#"gid="1" y="16" width="48" height="16""#);
    let pixels = [(13.0, 8.0), (21.0, 8.0), (29.0, 8.0)];
    assert_eq!(find_bodies(&format_tile_object_level("", offset, object), &pixels), ["o", "o", "o"]);
    let level = format_tile_object_level(r#"fillmode="preserve-aspect-fit""#, offset, object);
    assert_eq!(find_bodies(&level, &pixels), ["", "o", ""]);
}

#[test]
fn isometric_tileset_grid_projects_collision_shapes() {
    // The rhombus is (20,20) (40,30) (20,40) (0,30) in an image of 40 by 40, whose bottom is at y = 16.
    let tileset = r#"<tileset firstgid="1" tilewidth="40" tileheight="40"><grid orientation="isometric" width="40" height="20"/>
        <tile id="0"><objectgroup><object width="20" height="20"/></objectgroup></tile></tileset>"#;
    let level = format_infinite_tmx(&format!("{tileset}{}", format_tile_layer("g", 1, &[1])));
    let pixels = [(20.0, -3.0), (39.0, 6.0), (20.0, 15.0), (1.0, 6.0), (2.0, 14.0), (20.0, -5.0)];
    assert_eq!(find_bodies(&level, &pixels), ["g", "g", "g", "g", "", ""]);
}

#[test]
fn layer_position_and_start_move_tiles() {
    let chunk = json!({"x": 2, "y": 3, "width": 1, "height": 1, "data": [1]});
    for layer in [
        json!({"type": "tilelayer", "name": "wall", "x": 1, "startx": 2, "starty": 3, "width": 1, "height": 1, "data": [1]}),
        json!({"type": "tilelayer", "name": "wall", "x": 1, "startx": 2, "starty": 3, "chunks": [chunk]}),
    ] {
        assert_eq!(find_bodies(&format_json_level(&layer), &[(56.0, 56.0), (40.0, 56.0)]), ["wall", ""]);
    }
}

#[test]
fn overlapping_chunks_are_rejected() {
    let chunks = [0, 1].map(|x| json!({"x": x, "y": 0, "width": 2, "height": 1, "data": [1, 0]}));
    let level = format_json_level(&json!({"type": "tilelayer", "chunks": chunks}));
    assert_load_error("include l.tmj", &[("l.tmj", &level)], &["chunks of this layer overlap"]);
}

#[test]
fn unused_shape_fields_do_not_hide_a_json_object() {
    let object =
        json!({"width": 20, "height": 20, "text": "", "point": 0, "gid": null, "polygon": [], "ellipse": true});
    let level = format_json_level(&json!({"type": "objectgroup", "name": "o", "objects": [object]}));
    assert_eq!(find_bodies(&level, &[(10.0, 10.0), (1.0, 1.0)]), ["o", ""]);
}

#[test]
fn null_numbers_are_rejected() {
    for key in ["x", "y", "width", "height", "rotation"] {
        let level = format_json_level(&json!({"type": "objectgroup", "objects": [{key: null}]}));
        assert_load_error("include l.tmj", &[("l.tmj", &level)], &[&format!("`{key}` is null")]);
    }
}

#[test]
fn empty_name_and_partial_size_do_not_override_a_template() {
    let level = format_infinite_tmx(&format_object_layer("o", r#"<object template="t.tx" name="" width="50"/>"#));
    let files = [("l.tmx", &*level), ("t.tx", r#"<template><object name="mat" width="9" height="9"/></template>"#)];
    assert_eq!(find_bodies_in_files("l.tmx", &files, &[(5.0, 5.0), (20.0, 5.0)]), ["mat", ""]);
}

#[test]
fn tile_outside_every_tileset_is_rejected() {
    for content in [format_tile_layer("g", 1, &[3]), format_object_layer("o", r#"<object gid="3"/>"#)] {
        let level = format_tmx(&content).replace(r#"firstgid="1""#, r#"firstgid="4""#);
        assert_load_error("include l.tmx", &[("l.tmx", &level)], &["tile 3 is in no tileset"]);
    }
    assert_load_error("include l.tmx", &[("l.tmx", &format_tmx("<tileset/>"))], &["`firstgid`"]);
}

#[test]
fn missing_image_size_is_rejected_only_if_geometry_requires_it() {
    let tileset = r#"<tileset firstgid="1" tilewidth="16" tileheight="64"><tile id="1"><image source="a.png"/></tile>
        <tile id="2"><image source="b.png"/><objectgroup><object width="4" height="4"/></objectgroup></tile></tileset>"#;
    let format_level = |content: &str| format_infinite_tmx(&format!("{tileset}{content}"));
    for (content, expected) in
        [(format_tile_layer("g", 1, &[3]), "tile 2"), (format_object_layer("wall", r#"<object gid="2"/>"#), "tile 1")]
    {
        assert_load_error("include l.tmx", &[("l.tmx", &format_level(&content))], &[expected, "no width and height"]);
    }
    for content in [
        format_tile_layer("wall", 1, &[2]),
        format_object_layer("wall", r#"<object gid="2" y="9" width="9" height="9"/>"#),
    ] {
        assert_eq!(find_bodies(&format_level(&content), &[(4.0, 4.0)]), ["wall"]);
    }
}
