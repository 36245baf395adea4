//! Every file format and encoding of a level gives the same trace.

use crate::common::TestDirectory;
use crate::fixtures::*;
use base64::prelude::*;
use flate2::Compression;
use flate2::read::{GzEncoder, ZlibEncoder};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::json;
use std::io::Read;

pub fn encode_tile_ids(ids: &[u32], compression: &str) -> String {
    let uncompressed: Vec<_> = ids.iter().flat_map(|id| id.to_le_bytes()).collect();
    let mut bytes = Vec::new();
    match compression {
        "zlib" => _ = ZlibEncoder::new(&uncompressed[..], Compression::fast()).read_to_end(&mut bytes).unwrap(),
        "gzip" => _ = GzEncoder::new(&uncompressed[..], Compression::fast()).read_to_end(&mut bytes).unwrap(),
        "zstd" => bytes = compress_to_vec(&uncompressed[..], CompressionLevel::Fastest),
        _ => bytes = uncompressed,
    }
    BASE64_STANDARD.encode(bytes)
}

fn format_tmj(tilesets: serde_json::Value, layers: serde_json::Value) -> String {
    json!({"type": "map", "width": 4, "height": 4, "tilewidth": 16, "tileheight": 16, "tilesets": tilesets, "layers": layers})
        .to_string()
}

#[test]
fn all_tile_encodings_give_identical_walls() {
    let ids = [0, 1 << 31 | 1, 2, 0];
    let format_xml_level =
        |data: &str| format_tmx(&format!(r#"<layer name="wall" width="2" height="2">{data}</layer>"#));
    let format_json_level = |data, compression| {
        format_tmj(
            json!([{"firstgid": 1}]),
            json!([{"type": "tilelayer", "name": "wall", "width": 2, "height": 2, "data": data, "compression": compression}]),
        )
    };
    let mut levels = vec![
        format_xml_level("<data encoding=\"csv\">\r\n0,2147483649,<!-- row -->\r\n2,0\r\n</data>"),
        format_xml_level(r#"<data><tile/><tile gid="-2147483647"/><tile gid="2"/><tile gid="0"/></data>"#),
        format_json_level(json!(ids), ""),
    ];
    for compression in ["", "zlib", "gzip", "zstd"] {
        let data = encode_tile_ids(&ids, compression);
        levels.push(format_xml_level(&format!(
            "<data encoding=\"base64\" compression=\"{compression}\">\n {data}\n</data>"
        )));
        levels.push(format_json_level(json!(data), compression));
    }
    for level in levels {
        assert_eq!(
            find_bodies(&level, &[(8.0, 8.0), (24.0, 8.0), (8.0, 24.0), (24.0, 24.0)]),
            ["", "wall", "wall", ""],
            "{level}"
        );
    }
}

#[test]
fn tmx_and_json_levels_give_identical_traces() {
    let xml = format_tmx(
        r#"<tileset firstgid="1" tilewidth="16" tileheight="16">
          <tile id="0"><objectgroup><object><polygon points="0,16 16,0 16,16"/></object></objectgroup></tile></tileset>
        <group offsetx="0.1"><layer name="slope"><data encoding="csv"><chunk x="3" y="1" width="1" height="1">1</chunk></data></layer></group>
        <objectgroup name="o" offsety="1">
          <object id="1" type="start" x="8.3" y="24.7"><point/></object>
          <object id="2" name="pool" x="20" y="14" width="14" height="8" rotation="33.3"><ellipse/></object>
          <object id="3" name="pool" x="36" y="14" width="2" height="20"/>
          <object id="4" class="wall" x="40" y="6"><polyline points="0,0 20,1.5"/></object>
        </objectgroup>"#,
    );
    let to_json_points = |points: &[(f64, f64)]| Vec::from_iter(points.iter().map(|(x, y)| json!({"x": x, "y": y})));
    let shape = json!({"objects": [{"polygon": to_json_points(&[(0.0, 16.0), (16.0, 0.0), (16.0, 16.0)])}]});
    let chunks = json!([{"x": 3, "y": 1, "width": 1, "height": 1, "data": [1]}]);
    let json = format_tmj(
        json!([{"firstgid": 1, "tilewidth": 16, "tileheight": 16, "tiles": [{"id": 0, "objectgroup": shape}]}]),
        json!([
            {"type": "group", "offsetx": 0.1, "layers": [{"type": "tilelayer", "name": "slope", "chunks": chunks}]},
            {"type": "objectgroup", "name": "o", "offsety": 1, "objects": [
                {"id": 1, "name": "", "type": "start", "x": 8.3, "y": 24.7, "point": true},
                {"id": 2, "name": "pool", "x": 20, "y": 14, "width": 14, "height": 8, "rotation": 33.3, "ellipse": true},
                {"id": 3, "name": "pool", "x": 36, "y": 14, "width": 2, "height": 20, "ellipse": false},
                {"id": 4, "class": "wall", "x": 40, "y": 6, "polyline": to_json_points(&[(0.0, 0.0), (20.0, 1.5)])},
            ]},
        ]),
    );
    let script = "script player: move (64 0 0) for 1s; move (0 0 -64) for 1s";
    let [xml, json] = [xml, json].map(|level| trace_to_jsonl(&load_scenario(&level, script)));
    assert_eq!(xml, json);
    assert!(["pool#2", "pool#3", "slope", "wall"].iter().all(|name| xml.contains(name)), "{xml}");
}

#[test]
fn legacy_and_current_json_tilesets_are_read() {
    let shape = json!({"objects": [{"width": 16, "height": 16}]});
    let legacy_tileset = json!({"tiles": {"1": {"objectgroup": shape}}, "tileproperties": {"0": {"collides": true}}});
    let current_tileset = json!({"type": "tileset", "tiles": [{"id": 0, "properties": [{"name": "collides", "value": true}]}, {"id": 1, "objectgroup": shape}]});
    let level =
        format_tmx(&format!(r#"<tileset firstgid="3" source="set.tsj"/>{}"#, format_tile_layer("g", 3, &[3, 4, 5])));
    for tileset in [legacy_tileset, current_tileset] {
        let files = [("l.tmx", &*level), ("set.tsj", &tileset.to_string())];
        assert_eq!(find_bodies_in_files("l.tmx", &files, &[(8.0, 8.0), (24.0, 8.0), (40.0, 8.0)]), ["g", "g", ""]);
    }
}

#[test]
fn xml_is_decoded_with_declared_encoding() {
    let level =
        format_tmx(&format_object_layer("o", r#"<object name="start"/><object name="château" width="9" height="9"/>"#));
    for (encoding, expected_code, expected) in [("ISO-8859-1", 0, "château"), ("EBCDIC", 2, "`EBCDIC`")] {
        let text = format!("<?xml version='1.0' encoding='{encoding}'?>{level}");
        let directory = TestDirectory::with_files(&[]);
        directory.write_file("l.tmx", Vec::from_iter(text.chars().map(|character| character as u8)));
        let output = directory.run_sim(&["l.tmx"]);
        assert!(output.exit_code == expected_code && format!("{output:?}").contains(expected), "{output:?}");
    }
}

#[test]
fn level_file_encoding_does_not_affect_loading() {
    let level = format_tmx(&format_object_layer(
        "o",
        r#"<object name="start" x="8" y="8"/><object name="café" width="9" height="9"/>"#,
    ));
    let level = format!("<?xml version=\"1.0\"?>\r\n<!DOCTYPE map SYSTEM \"map.dtd\">\r\n{level}");
    let directory = TestDirectory::with_files(&[("my levels/A.TMX", &format!("\u{feff}{level}"))]);
    directory
        .write_file("wide.tmx", Vec::from_iter(format!("\u{feff}{level}").encode_utf16().flat_map(u16::to_le_bytes)));
    for output in [
        directory.run_sim(&["my levels/A.TMX"]),
        directory.run_sim(&["wide.tmx"]),
        directory.run_sim_with_stdin(&["-"], &level),
    ] {
        assert!(output.exit_code == 0 && output.stdout.contains(r#""other":"café""#), "{output:?}");
    }
}
