//! Invalid levels and their error messages.

use crate::encodings::encode_tile_ids;
use crate::fixtures::*;
use proptest::prelude::*;

#[track_caller]
fn assert_rejected(level: &str, expected_parts: &[&str]) {
    assert_load_error("include l.tmx", &[("l.tmx", level)], expected_parts);
}

#[test]
fn non_orthogonal_levels_are_rejected() {
    for orientation in ["isometric", "staggered", "hexagonal"] {
        assert_rejected(
            &format_tmx("").replace("orthogonal", orientation),
            &[orientation, "only orthogonal", "l.tmx:1:6"],
        );
    }
    assert_rejected(r#"{"width":1,"orientation":"isometric"}"#, &["isometric", "l.tmx:1:26"]);
}

#[test]
fn non_level_files_are_rejected() {
    assert_rejected("", &["not a Tiled map"]);
    assert_rejected("<tileset/>", &["not a Tiled map", "tileset"]);
    assert_rejected(r#"{"name": "package"}"#, &["format is not supported"]);
    assert_rejected(r#"{"width": 320, "height": 240, "layers": []}"#, &["format is not supported"]);
    assert_rejected(r#"{"type": "map"}"#, &["needs a `tilewidth`"]);
    assert_rejected("<map>\n<a></b></map>", &["well-formed XML", "l.tmx:2:4"]);
    assert_rejected("{\n\"é\": [1,]}", &["well-formed JSON", "l.tmx:2:"]);
}

#[test]
fn invalid_numbers_and_tile_data_are_reported() {
    for invalid_number in ["NaN", "1e10", "1,5"] {
        assert_rejected(
            &format_tmx(&format_object_layer("o", &format!(r#"<object x="{invalid_number}"/>"#))),
            &["`x`", "10^9"],
        );
    }
    assert_rejected(
        &format_tmx(&format_object_layer("o", r#"<object x="1e9" width="1e9" height="1"/>"#)),
        &["limit of ±10^9"],
    );
    let format_level = |data: &str| format_tmx(&format!(r#"<layer name="g"><data {data}</data></layer>"#));
    assert_rejected(&format_level(r#"encoding="csv">1,2"#), &["layer `g`", "2 tiles", "16"]);
    assert_rejected(&format_level(r#"encoding="csv">1,x"#), &["`x` is not a tile id"]);
    assert_rejected(&format_level(r#"encoding="base64">!"#), &["not base64"]);
    assert_rejected(&format_level(r#"encoding="base64" compression="zlib">AAAA"#), &["zlib"]);
    assert_rejected(&format_level(r#"encoding="base64" compression="lzma">AAAA"#), &["`lzma`"]);
}

#[test]
fn missing_tileset_is_an_error_only_if_used() {
    let format_level = |id| {
        format_tmx(&format!(r#"<tileset firstgid="5" source="gone.tsx"/>{}"#, format_tile_layer("wall", 1, &[id])))
    };
    assert_eq!(find_bodies(&format_level(4), &[(8.0, 8.0)]), ["wall"]);
    assert_rejected(&format_level(5), &["cannot read tileset `gone.tsx`"]);
    assert_rejected(
        &format_tmx(&format_object_layer("o", r#"<object template="/dev/zero"/>"#)),
        &["template", "regular file"],
    );
}

#[test]
fn solid_option_requires_level_and_suggests_similar_name() {
    assert_load_error("include a.map solid=x", &[("a.map", "player (0 0 0)")], &["`solid=` is for Tiled levels"]);
    let level = format_tmx(&format_tile_layer("Water", 1, &[1]));
    assert_load_error("include l.tmx solid=watre", &[("l.tmx", &level)], &["test.map:1", "did you mean `Water`"]);
}

#[test]
fn small_files_with_large_expansion_exceed_limits() {
    for compression in ["zlib", "gzip", "zstd"] {
        let data = encode_tile_ids(&[0; 100_000], compression);
        let layer = format!(r#"<layer><data encoding="base64" compression="{compression}">{data}</data></layer>"#);
        assert_rejected(&format_tmx(&layer), &["limit of 16 tiles"]);
    }
    assert_rejected(
        &format_tmx(r#"<layer width="1000000000" height="1000000000"><data/></layer>"#),
        &["limit of 64 million tiles"],
    );
    assert_rejected(r#"<!DOCTYPE map [<!ENTITY a "aa">]><map class="&a;"/>"#, &["entities"]);
    assert_rejected(&format_tmx(&("<group>".repeat(20_000) + &"</group>".repeat(20_000))), &["limit of 64 deep"]);
    let groups = r#"{"type":"group","layers":["#.repeat(500) + &"]}".repeat(500);
    assert_rejected(
        &format!(r#"{{"tilewidth":1,"tileheight":1,"infinite":true,"layers":[{groups}]}}"#),
        &["limit of 64 deep"],
    );
}

#[test]
fn repeated_shape_counts_toward_limit_per_instance() {
    let points: String = (0..10_000).map(|index| format!("{index},{} ", index % 2)).collect();
    let template = format!(r#"<template><object><polyline points="{points}"/></object></template>"#);
    let instance = r#"<object template="t.tx"/>"#;
    let tileset =
        format!(r#"<tileset firstgid="1"><tile id="0">{}</tile></tileset>"#, format_object_layer("", instance));
    for level in [format_object_layer("o", &instance.repeat(1001)), tileset + &format_tile_layer("g", 1, &[1; 1001])] {
        assert_load_error(
            "include l.tmx",
            &[("l.tmx", &format_tmx(&level)), ("t.tx", &template)],
            &["limit of 10 million corners"],
        );
    }
}

#[test]
fn template_and_tileset_cycles_are_rejected() {
    let level = format_tmx(&format_object_layer("o", r#"<object template="a.tx"/>"#));
    let tileset = r#"<tileset><tile id="0"><objectgroup><object template="./a.tx"/></objectgroup></tile></tileset>"#;
    for template in [r#"<object template="a.tx"/>"#, r#"<tileset firstgid="1" source="b.tsx"/><object gid="1"/>"#] {
        let files = [("l.tmx", &*level), ("a.tx", &format!("<template>{template}</template>")), ("b.tsx", tileset)];
        assert_load_error("include l.tmx", &files, &["template cycle"]);
    }
}

proptest! {
    #![proptest_config(create_proptest_config(200))]

    #[test]
    fn corrupt_level_loads_or_reports_error_location(offset in any::<prop::sample::Index>(), removed_length in 0..9usize, replacement in "[-0-9e.\"<>/é{,]{0,3}") {
        let mut level = include_str!("../../maps/levels/orchard.tmx").to_owned();
        let offset = offset.index(level.len() - removed_length);
        level.replace_range(offset..offset + removed_length, &replacement);
        match try_load_map("include l.tmx", &[("l.tmx", &level)]) {
            Ok(map) => prop_assert!(!trace_to_jsonl(&map).contains("null")),
            Err(error) => prop_assert!(error.contains("l.tmx:"), "{}", error),
        }
    }
}
