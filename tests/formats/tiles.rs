//! Solidity and geometry of tiles.

use crate::fixtures::*;
use proptest::prelude::*;

const FLIP_X: u32 = 1 << 31;
const FLIP_Y: u32 = 1 << 30;
const FLIP_DIAGONAL: u32 = 1 << 29;

/// By global id: tile 1 has no collision data, 2 has `collides=true`, 3 is solid in its top right quadrant, 4 in its
/// top half, and 5 has `collides=false`.
const TILESET: &str = r#"<tileset firstgid="1" tilewidth="16" tileheight="16"><image source="absent.png"/>
    <tile id="1"><properties><property name="collides" type="bool" value="true"/></properties></tile>
    <tile id="2"><objectgroup><object x="8" width="8" height="8"/></objectgroup></tile>
    <tile id="3"><objectgroup><object width="16" height="8"/></objectgroup></tile>
    <tile id="4"><properties><property name="collides" type="bool" value="false"/></properties></tile>
  </tileset>"#;

#[test]
fn layer_is_solid_by_case_insensitive_name_even_if_hidden() {
    for name in
        ["Collision", "collisions", "collision-line", "WALL", "Walls", "solid", "solids", "obstacle", "Obstacles"]
    {
        let level = format_tmx(&format_tile_layer(name, 2, &[0, 7]).replace("<layer", r#"<layer visible="0""#));
        assert_eq!(find_bodies(&level, &[(8.0, 8.0), (24.0, 8.0)]), ["", name]);
    }
    assert_eq!(find_bodies(&format_tmx(&format_tile_layer("Ground", 1, &[7])), &[(8.0, 8.0)]), [""]);
}

#[test]
fn solid_option_replaces_default_names_and_keeps_colliding_tiles() {
    let layers = [
        format_tile_layer("Walls", 1, &[1]),
        format_tile_layer("Deep Water", 2, &[0, 1]),
        format_tile_layer("Trees", 3, &[0, 0, 2]),
    ];
    let level = format_tmx(&format!("{TILESET}{}", layers.concat()));
    let pixels = [(8.0, 8.0), (24.0, 8.0), (40.0, 8.0)];
    assert_eq!(
        find_bodies_in_files(r#"l.tmx solid="deep water",lava"#, &[("l.tmx", &level)], &pixels),
        ["", "Deep Water", "Trees"]
    );
}

#[test]
fn tiles_collide_by_property_or_by_shape() {
    let level = format_tmx(&format!("{TILESET}{}", format_tile_layer("Ground", 4, &[1, 2, 3, 5])));
    let pixels = [(8.0, 8.0), (24.0, 8.0), (36.0, 4.0), (44.0, 4.0), (56.0, 8.0)];
    assert_eq!(find_bodies(&level, &pixels), ["", "Ground", "", "Ground", ""]);
}

#[test]
fn flips_transform_shape_with_diagonal_applied_first() {
    let quadrants = [(4.0, 4.0), (12.0, 4.0), (4.0, 12.0), (12.0, 12.0)];
    let cases = [
        (0, 1),
        (FLIP_X, 0),
        (FLIP_Y, 3),
        (FLIP_X | FLIP_Y, 2),
        (FLIP_DIAGONAL, 2),
        (FLIP_DIAGONAL | FLIP_X, 3),
        (FLIP_DIAGONAL | FLIP_Y, 0),
        (1 << 28, 1),
    ];
    for (flips, quadrant) in cases {
        let mut expected = [""; 4];
        expected[quadrant] = "g";
        assert_eq!(
            find_bodies(&format_tmx(&format!("{TILESET}{}", format_tile_layer("g", 1, &[3 | flips]))), &quadrants),
            expected,
            "{flips:x}"
        );
    }
}

#[test]
fn large_tile_is_anchored_bottom_left_unless_scaled_to_grid() {
    let format_level = |attributes: &str, offset: &str| {
        let tile = r#"<tile id="0"><objectgroup><object width="8" height="8"/></objectgroup></tile>"#;
        let tileset =
            format!(r#"<tileset firstgid="1" tilewidth="32" tileheight="32" {attributes}>{offset}{tile}</tileset>"#);
        format_tmx(&(tileset + &format_tile_layer("g", 1, &[0, 1])))
    };
    let pixels = [(6.0, 6.0), (2.0, 18.0), (26.0, 6.0), (6.0, 22.0)];
    assert_eq!(find_bodies(&format_level("", ""), &pixels), ["g", "", "", ""]);
    assert_eq!(find_bodies(&format_level(r#"tilerendersize="grid""#, ""), &pixels), ["", "g", "", ""]);
    assert_eq!(find_bodies(&format_level("", r#"<tileoffset x="20" y="0"/>"#), &pixels), ["", "", "g", ""]);
}

#[test]
fn group_offsets_accumulate_and_layers_inherit_solidity() {
    let inner_layer = format_tile_layer("rock", 1, &[1]).replace("<layer", r#"<layer offsety="8.5""#);
    let level = format_infinite_tmx(&format!(
        r#"<group name="Walls" offsetx="100"><group offsetx="20">{inner_layer}</group></group>"#
    ));
    assert_eq!(find_bodies(&level, &[(8.0, 8.0), (121.0, 8.0), (121.0, 9.0), (135.0, 24.0)]), ["", "", "rock", "rock"]);
}

#[test]
fn sliding_along_tiles_and_across_chunks_is_one_contact() {
    let format_chunk = |x: i32| format!(r#"<chunk x="{x}" y="-1" width="2" height="1">1,2</chunk>"#);
    let level = format_infinite_tmx(&format!(
        r#"<layer name="wall"><data encoding="csv">{}</data></layer>"#,
        [-2, 0, 2].map(format_chunk).concat()
    ));
    let lines = "player (-24 0 6)\nscript player: move (60 0 -60) for 80f";
    assert_eq!(list_contacts(&load_scenario(&level, lines)), ["1 touch player wall"]);
    assert_eq!(get_final_position(&level, lines), [56.0, 6.0]);
}

#[test]
fn adjacent_shapes_have_no_internal_edges() {
    // With internal edges between the tiles, the shortest depenetration from the center would be parallel to the wall.
    let level = format_infinite_tmx(&format!(
        "{TILESET}{}",
        format_tile_layer("g", 3, &[4 | FLIP_Y, 4 | FLIP_Y, 4 | FLIP_Y, 4, 4, 4])
    ));
    assert_eq!(get_final_position(&level, "player (17 0 20)\nscript player: move (0 0 60) for 30f"), [17.0, 50.0]);
}

#[test]
fn finite_level_has_edge_fence_and_infinite_level_does_not() {
    let lines = "player (32 5000 32)\nscript player: move (600 0 0) for 10f";
    assert_eq!(list_contacts(&load_scenario(&format_tmx(""), lines)), ["3 touch player edge"]);
    assert_eq!(get_final_position(&format_infinite_tmx(""), lines), [132.0, 32.0]);
}

proptest! {
    #![proptest_config(create_proptest_config(24))]

    #[test]
    fn merged_outline_covers_same_area_as_tiles(cells in prop::collection::vec((0..6u32, any::<bool>(), any::<bool>()), 25)) {
        let ids: Vec<_> = cells.iter().map(|&(id, x, y)| id | (u32::from(x) * FLIP_X) | (u32::from(y) * FLIP_Y)).collect();
        let quadrants = (0..100).map(|index| (index % 10, index / 10));
        let pixels: Vec<_> = quadrants.clone().map(|(x, y)| (x as f64 * 8.0 + 4.0, y as f64 * 8.0 + 4.0)).collect();
        let expected: Vec<_> = quadrants.map(|(x, y)| {
            let (id, flip_x, flip_y) = cells[y / 2 * 5 + x / 2];
            let (is_right, is_top) = ((x % 2 == 1) != flip_x, (y % 2 == 0) != flip_y);
            if id == 2 || id == 3 && is_right && is_top || id == 4 && is_top { "g" } else { "" }
        }).collect();
        prop_assert_eq!(find_bodies(&format_infinite_tmx(&format!("{TILESET}{}", format_tile_layer("g", 5, &ids))), &pixels), expected);
    }
}
