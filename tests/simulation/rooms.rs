use crate::common::{TestDirectory, get_last_position, list_events};

/// A square room from `x` to `x + 200`. `west_span` and `east_span` are the vertical spans of those two walls.
fn format_room(name: &str, x: i32, floor: i32, ceil: i32, west_span: &str, east_span: &str) -> String {
    let max_x = x + 200;
    format!(
        "room {name}\nfloor {floor}\nceil {ceil}\nwall {x} 0 {west_span}\nwall {x} 200\nwall {max_x} 200 {east_span}\nwall {max_x} 0\n"
    )
}

const PLAYER_MOVING_EAST: &str = "player (100 0 100) \n script player: move (600 0 0) for 1s";

#[test]
fn wall_blocks_at_player_radius_and_event_names_room() {
    let map = format_room("cell", 0, 0, 200, "", "") + PLAYER_MOVING_EAST;
    assert_eq!(list_events(&map, "wall")[0], "7 wall player cell");
    assert_eq!(get_last_position(&map, "player"), [168.0, 0.0, 100.0]);
}

#[test]
fn wall_blocks_if_span_is_above_step_height_and_reaches_body() {
    for (span, x) in [("0 32", 700.0), ("33 0", 168.0), ("128 200", 168.0), ("129 200", 700.0), ("50 50", 700.0)] {
        assert_eq!(
            get_last_position(&(format_room("cell", 0, 0, 200, "", span) + PLAYER_MOVING_EAST), "player")[0],
            x,
            "{span}"
        );
    }
    assert_eq!(
        get_last_position(
            &format!("usemtl null\n{}{PLAYER_MOVING_EAST}", format_room("cell", 0, 0, 200, "", "")),
            "player"
        )[0],
        700.0
    );
}

#[test]
fn raised_block_span_applies_to_previous_edge() {
    let format_map = |spans: [&str; 2]| {
        format!(
            "room\nfloor 200\nceil 0\nwall 300 0 {}\nwall 300 200 {}\nwall 400 200\nwall 400 0\n{PLAYER_MOVING_EAST}",
            spans[0], spans[1]
        )
    };
    assert_eq!(get_last_position(&format_map(["0 0", ""]), "player")[0], 268.0);
    assert_eq!(get_last_position(&format_map(["", "0 0"]), "player")[0], 368.0);
}

#[test]
fn one_move_climbs_multiple_steps() {
    let stairs: String = (0..4)
        .map(|index| format_room("stair", index * 200, index * 30, 900, "0 0", if index < 3 { "0 0" } else { "" }))
        .collect();
    assert_eq!(
        get_last_position(&(stairs + "player (100 0 100) \n script player: move (60000 0 0) for 1f"), "player"),
        [768.0, 90.0, 100.0]
    );
}

#[test]
fn tangent_floor_edge_gives_no_support() {
    let rooms = format_room("low", 0, 0, 200, "", "0 0") + &format_room("high", 200, 20, 200, "0 0", "");
    assert_eq!(
        get_last_position(&format!("{rooms}player (100 0 100) \n script player: goto (168 0 100)"), "player"),
        [168.0, 0.0, 100.0]
    );
    assert_eq!(
        get_last_position(&format!("{rooms}player (100 0 100) \n script player: goto (169 0 100)"), "player"),
        [169.0, 20.0, 100.0]
    );
}

#[test]
fn fall_emits_floor_event_and_jump_emits_ceiling_event() {
    let map = format_room("top", 0, 0, 150, "", "0 0")
        + &format_room("pit", 200, -100, 150, "-100 0", "")
        + "player (100 0 100) \n script player: jump 64; wait 1s; move (600 0 0) for 30f";
    let kinds: Vec<_> =
        list_events(&map, "floor ceiling").iter().map(|event| event.split_once(' ').unwrap().1.to_owned()).collect();
    assert_eq!(kinds, ["ceiling player top", "floor player top", "floor player pit"]);
}

#[test]
fn floor_outside_rooms_is_ground_or_last_floor() {
    let map = format_room("porch", 0, 40, 300, "", "0 0")
        + "player (100 40 100) \n script player: move (600 0 0) for 30f \n frames 90\n";
    assert_eq!(get_last_position(&map, "player")[1], 40.0);
    assert_eq!(get_last_position(&format!("{map}ground -10"), "player")[1], -10.0);
    assert!(get_last_position(&format!("{map}ground none"), "player")[1] < -1000.0);
    assert_eq!(list_events(&format!("{map}bounds rooms"), "bounds"), ["11 bounds player"]);
}

#[test]
fn player_below_floor_is_raised_to_floor() {
    assert_eq!(
        get_last_position(&(format_room("loft", 0, 300, 600, "", "") + "player (100 0 100)"), "player"),
        [100.0, 300.0, 100.0]
    );
}

#[test]
fn model_size_uses_only_vertices_of_faces() {
    let model = "v 30 10 40\nv 0 90 0\nv 900 900 900\nvn -1.#IND00 0 0\nv 0 50 1\nf 1/1/1 2 -1 # a face\n";
    let map = "obj null crate.obj (100 0 0)\nactor a (0 0 0) 1 step=0\nactor under (0 0 20) 1 10\nscript *: wait 0f\nscript a: goto crate\nscript under: goto (200 0 20)";
    let directory = TestDirectory::with_files(&[("crate.obj", model), ("map.txt", map)]);
    let trace = directory.run_sim(&["map.txt", "--events", "touch"]).stdout;
    assert!(
        trace.contains(r#""actor":"a","other":"crate","pos":[49.0,0.0,0.0]"#) && !trace.contains("under"),
        "{trace}"
    );
}

#[test]
fn model_statement_applies_in_any_order() {
    let map = "obj rock rock.obj (100 0 0) \n voxelMatrix tree t.qb oak (50 0 0) 5 \n player (0 0 0) \n script player: goto rock
               model rock.obj 18 100 \n model t.qb none";
    assert_eq!(get_last_position(map, "player"), [50.0, 0.0, 0.0]);
}

#[test]
fn classic_boxes_are_centered_on_position() {
    let map = "stretchedBox beam m (100 150 0) 10 21 99 \n box crate m (300 0 0) 50 \n player (0 0 0) \n script player: move (600 0 0) for 1s";
    assert_eq!(list_events(map, "touch"), ["22 touch player crate"]);
}

#[test]
fn blocked_body_is_raised_through_stacked_floors() {
    let format_room =
        |floor| format!("room \n floor {floor} \n ceil 0 \n wall -99 -99 0 0 \n wall -99 99 0 0 \n wall 99 0 0 0 \n");
    let map = format_room(30)
        + &format_room(60)
        + "actor a (0 0 0) 5 \n solid s (10 0 0) 5 999 \n script a: move (60 0 0) for 3f";
    assert_eq!(get_last_position(&map, "a"), [0.0, 60.0, 0.0]);
}
