//! Relative motion, platforms, one-way solids and lines of sight.

use crate::CONTACT_KINDS;
use crate::common::{get_last_position, list_events};

const NO_EVENTS: [&str; 0] = [];

#[test]
fn movers_that_keep_their_distance_never_meet() {
    let map = "actor a (0 0 0) 5 velocity=(6000 0 0) \n trigger t (20 0 0) 5 velocity=(6000 0 0) \n frames 5";
    assert_eq!(list_events(map, CONTACT_KINDS), NO_EVENTS);
}

#[test]
fn movers_that_cross_within_a_frame_meet_once() {
    let map = "actor a (-50 0 0) 5 velocity=(6000 0 0) \n trigger t (0 0 -50) 5 velocity=(0 0 6000) \n frames 2
counter hits \n on touch a t: add hits 1 \n on release a t: add hits 10";
    assert_eq!(
        list_events(map, "touch release counter"),
        ["1 touch a t", "1 release a t", "1 touch t a", "1 release t a", "1 counter hits 1", "1 counter hits 11"]
    );
}

#[test]
fn moving_area_meets_a_block_that_it_overlaps_and_not_one_that_it_slides_along() {
    let map = "area wave (0 0 0) (10 0 10) velocity=(600 0 0) \n block crossed (25 0 0) (45 9 10) \n block tangent (0 0 10) (99 9 20) \n frames 9";
    assert_eq!(list_events(map, CONTACT_KINDS), ["2 touch wave crossed", "5 release wave crossed"]);
}

#[test]
fn ride_is_one_contact_in_every_direction() {
    for velocity in ["600 0 0", "0 600 0", "0 -6000 0", "-900 300 60", "30000 -900 0"] {
        let map =
            format!("block lift (-20 -9 -20) (20 0 20) \n actor a (0 0 0) 5 \n script lift: move ({velocity}) for 1s");
        assert_eq!(list_events(&map, CONTACT_KINDS), ["0 touch a lift start"], "{velocity}");
        assert_eq!(
            format!("{:?}", get_last_position(&map, "a")),
            format!("{:?}", velocity.split(' ').map(|part| part.parse().unwrap()).collect::<Vec<f64>>())
        );
    }
}

#[test]
fn carried_stack_meets_triggers_and_a_wall_leaves_it_behind() {
    let map = "ground -50 \n block ferry (-20 -9 -20) (20 0 20) \n actor crate (0 0 0) 9 10 \n actor a (0 10 0) 5
trigger coin (50 15 0) 1 1 \n fence wall (109 -50 -50) (109 -50 50) \n script ferry: move (300 0 0) for 1s";
    assert!(list_events(map, "touch").contains(&"9 touch a coin".to_owned()));
    assert_eq!(get_last_position(map, "crate"), [100.0, -50.0, 0.0]);
}

#[test]
fn platform_pushes_a_row_to_a_wall_and_waits() {
    let map = "block ram (-9 0 -30) (0 99 30) \n actor a (20 0 0) 5 \n actor b (40 0 0) 5 \n fence wall (100 0 -99) (100 0 99)
script ram: goto (500 0 0) \n frames 200";
    assert_eq!(["ram", "a", "b"].map(|body| get_last_position(map, body)[0]), [75.5, 85.0, 95.0]);
    assert_eq!(list_events(map, "touch release stuck"), ["2 touch ram a", "4 touch a b", "10 touch b wall"]);
    assert!(list_events(map, "collision").contains(&"200 collision ram a".to_owned()));
}

#[test]
fn pushed_mover_slides_along_a_slanting_wall() {
    let map = "block ram (-9 0 -200) (0 99 200) \n actor a (20 0 0) 5 \n fence wall (30 0 -30) (230 0 170) \n script ram: move (600 0 0) for 15f";
    assert_eq!(get_last_position(map, "a"), [155.0, 0.0, 102.071]);
}

#[test]
fn lift_waits_for_a_mover_under_it_or_under_a_ceiling() {
    let format_map = |lift_y, actor_y, speed| {
        format!("ground 0 \n solid lift (0 {lift_y} 0) 50 10 flying kinematic \n actor a (0 {actor_y} 0) 5 30 \n block roof (-9 200 -9) (9 209 9)
script lift: move (0 {speed} 0) for 1s")
    };
    assert_eq!(get_last_position(&format_map(100, 0, -420), "lift")[1], 30.0);
    assert_eq!(get_last_position(&format_map(0, 10, 420), "lift")[1], 160.0);
}

#[test]
fn block_whose_script_has_no_movement_is_not_a_mover() {
    assert_eq!(
        list_events(
            "block door (0 0 0) (9 9 9) \n trigger t (0 0 0) 5 \n script door: wait 2f; disable self",
            CONTACT_KINDS
        ),
        NO_EVENTS
    );
}

#[test]
fn oneway_solid_is_passed_forward_left_from_inside_and_blocks_backward() {
    let format_map = |start, steps| {
        format!("block gate (50 0 -99) (70 99 99) oneway=(1 0 0) \n actor a ({start} 0 0) 5 \n script a: {steps}")
    };
    let there_and_back = format_map(0, "move (600 0 0) for 10f; move (-600 0 0) for 10f");
    assert_eq!(list_events(&there_and_back, CONTACT_KINDS), ["5 touch a gate", "8 release a gate", "13 touch a gate"]);
    assert_eq!(get_last_position(&there_and_back, "a")[0], 75.0);
    assert_eq!(
        list_events(&format_map(60, "move (-600 0 0) for 5f"), CONTACT_KINDS),
        ["0 touch a gate start", "2 release a gate"]
    );
}

#[test]
fn walk_goes_through_a_oneway_gate_and_around_it_on_the_way_back() {
    let map = "fence gate (50 0 -99) (50 0 99) oneway=(1 0 0) \n actor a (0 0 0) 5 \n script a: walk (100 0 0); signal there; walk (0 0 0)";
    assert_eq!(
        list_events(map, "touch release stuck signal"),
        ["6 touch a gate", "7 release a gate", "13 signal there"]
    );
    assert_eq!(get_last_position(map, "a"), [0.0, 0.0, 0.0]);
}

#[test]
fn sight_is_blocked_by_what_would_block_the_viewer() {
    for (obstacle, is_seen) in [
        ("block b (40 0 -9) (60 99 9)", false),
        ("block b (40 0 -9) (60 9 9)", true),
        ("actor b (50 0 0) 9", true),
        ("solid b (50 0 0) 9", false),
        ("solid b (50 0 0) 9 flags=GLASS", true),
        ("block b (40 0 -9) (60 99 9) velocity=(1 0 0)", false),
        ("room \n floor 0 \n ceil 99 \n wall 50 -9 \n wall 50 9 \n wall 60 0", false),
    ] {
        let map = format!(
            "actor a (0 0 0) 5 40 ignores=GLASS \n actor c (100 0 0) 5 40 \n {obstacle} \n frames 1 \n when a sees c: signal seen"
        );
        assert_eq!(list_events(&map, "signal").len(), usize::from(is_seen), "{obstacle}");
    }
}
