//! Levels that join at their edges: Tiled worlds, and the joining that LDtk projects share with them.

use crate::common::TestDirectory;
use crate::fixtures::*;
use crate::ldtk_fixtures::{create_level, create_project};
use proptest::prelude::*;

const WORLD: &str =
    r#"{"maps": [{"fileName": "r0_0.tmx", "x": -64, "y": 0}, {"fileName": "r1_0.tmx", "x": 0, "y": 0}]}"#;
const PATTERN_WORLD: &str =
    r#"{"patterns": [{"regexp": "r(\\d+)_(\\d+)\\.tmx", "multiplierX": 64, "multiplierY": 64, "offsetX": -64}]}"#;

/// Its top row is a wall, and it has a coin with the id 7.
fn format_room() -> String {
    let coin = format_object_layer("Things", r#"<object id="7" name="coin" x="16" y="48" width="16" height="16"/>"#);
    format_tmx(&(format_tile_layer("Walls", 4, &[[1; 4], [0; 4], [0; 4], [0; 4]].concat()) + &coin))
}

#[test]
fn mover_crosses_a_border_along_one_wall() {
    let room = format_room();
    for world in [WORLD, PATTERN_WORLD] {
        let files = [("w.world", world), ("r0_0.tmx", &room), ("r1_0.tmx", &room)];
        let map = load_map("include w.world\nplayer (-50 0 23)\nscript player: move (120 0 -30) for 1s", &files);
        let contacts: Vec<_> =
            list_contacts(&map).iter().map(|contact| contact.split_once(' ').unwrap().1.to_owned()).collect();
        assert_eq!(contacts[..2], ["touch player Walls", "touch player edge"]);
        assert_eq!(
            find_bodies_in_files("w.world level=r1_0.tmx", &files, &[(20.0, 50.0), (-40.0, 50.0)]),
            ["coin", ""]
        );
        assert_eq!(find_bodies_in_files("w.world", &files, &[(20.0, 50.0), (-40.0, 50.0)]), ["coin#1", "coin#7"]);
    }
}

#[test]
fn inset_applies_to_the_joined_cells() {
    let room = format_room();
    let files = [("w.world", WORLD), ("r0_0.tmx", &room), ("r1_0.tmx", &room)];
    let pixels = [(0.5, 8.0), (-0.5, 8.0), (0.5, 15.0)];
    assert_eq!(find_bodies_in_files("w.world\nread tiles as trigger inset=2", &files, &pixels), ["Walls", "Walls", ""]);
}

#[test]
fn invalid_world_is_an_error() {
    let room = format_room();
    let cases = [
        (WORLD, "", "r1_0.tmx`, the `fileName` of this map"),
        (WORLD, "level=r2", "`level=r0_0`, `level=r1_0`"),
        (WORLD, "depth=1", "needs no `world=` or `depth=`"),
        ("{}", "", "this world has no level"),
        (r#"{"maps": [{"x": 0}]}"#, "", "missing field `fileName`"),
        (r#"{"patterns": [{"regexp": "r(.*)"}]}"#, "", "expected 2, for x and y"),
    ];
    for (world, options, expected) in cases {
        assert_load_error(
            &format!("include w.world {options}"),
            &[("w.world", world), ("r0_0.tmx", &room)],
            &[expected],
        );
    }
    assert_load_error("include r.tmx level=r", &[("r.tmx", &room)], &["this file is one Tiled level"]);
}

#[test]
fn start_outside_the_union_is_out_of_bounds() {
    let project = create_project(&[create_level("A", [0, 0], ".. ..", &[]), create_level("B", [20, 20], ".. ..", &[])]);
    let directory =
        TestDirectory::with_files(&[("p.ldtk", &project.to_string()), ("m.txt", "include p.ldtk\nplayer tile 3 0")]);
    assert!(directory.run_sim(&["check", "m.txt"]).stdout.contains("[starts-out-of-bounds]"));
}

#[test]
fn init_includes_a_world_that_has_no_links() {
    let room = format_room();
    let directory = TestDirectory::with_files(&[("w.world", WORLD), ("r0_0.tmx", &room), ("r1_0.tmx", &room)]);
    assert!(directory.run_sim(&["init"]).stdout.contains("\ninclude w.world solid=Walls\n"));
}

proptest! {
    #![proptest_config(create_proptest_config(40))]

    #[test]
    fn edge_is_the_outline_of_the_union(rectangles in prop::collection::vec((0..5, 0..5, 1..4usize, 1..4usize), 1..6)) {
        let create_rectangle = |(index, &(x, y, width, height)): (usize, &(i32, i32, usize, usize))| {
            create_level(&format!("L{index}"), [x * 10, y * 10], &vec![".".repeat(width); height].join(" "), &[])
        };
        let project = create_project(&rectangles.iter().enumerate().map(create_rectangle).collect::<Vec<_>>());
        let is_inside = |column: i32, row: i32| rectangles.iter().any(|&(x, y, width, height)| {
            (x..x + width as i32).contains(&column) && (y..y + height as i32).contains(&row)
        });
        // Next to the middle of the left and the top side of each cell.
        let sides = (0..8).flat_map(|x| (0..8).flat_map(move |y| [(x, y, 1, 0), (x, y, 0, 1)]));
        let (pixels, expected): (Vec<_>, Vec<_>) = sides
            .map(|(x, y, dx, dy)| {
                let pixel = (f64::from(x * 10 + dy * 5) + 0.001, f64::from(y * 10 + dx * 5) + 0.001);
                (pixel, if is_inside(x, y) == is_inside(x - dx, y - dy) { "" } else { "edge" })
            })
            .unzip();
        prop_assert_eq!(find_bodies_in_files("p.ldtk", &[("p.ldtk", &project.to_string())], &pixels), expected);
    }
}
