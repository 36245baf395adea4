//! Which floor a walk arrives on, and that every walk ends.

use super::{ACTOR, list_events_without_frames};
use crate::common::{get_last_position, list_events};

const DECK: &str = "ground 0 \n block deck (400 140 -200) (800 160 200)\n";

#[test]
fn position_under_destination_is_not_arrival() {
    for walk in ["walk (600 160 0)", "walk (600 160 0) within=300", "walk target within=300"] {
        for start in ["0 0 0", "600 0 0"] {
            let map = format!("{DECK}actor target (600 160 50) 10 \n actor a ({start}) 10 \n script a: {walk}");
            assert_eq!(list_events_without_frames(&map, "stuck"), ["stuck a"], "{map}");
        }
    }
}

#[test]
fn walk_with_arrival_distance_climbs_to_destination_floor() {
    let stairs: String = (0..4)
        .map(|index| format!("block stair (800 0 -100) ({} {} 100)\n", 1120 - index * 80, 40 + index * 40))
        .collect();
    let map = format!("{DECK}{stairs}player (0 0 0) step=40 \n script player: walk (600 160 0) within=80");
    let [x, y, z] = get_last_position(&map, "player");
    assert!(y == 160.0 && (x - 600.0).hypot(z) <= 80.01, "({x} {y} {z})");
}

#[test]
fn destination_in_mid_air_means_floor_under_it() {
    let map = format!("{ACTOR}script a: walk (200 500 0)");
    assert_eq!((list_events(&map, "stuck"), get_last_position(&map, "a")), (vec![], [200.0, 0.0, 0.0]));
}

#[test]
fn walk_to_fixed_position_always_ends() {
    for map in [
        "block curb (100 0 -50) (200 16 50) \n actor a (0 0 0) 10 128 flying \n script a: walk (150 0 0)",
        "ground 0 \n actor a (0 50 0) 10 flying \n script a: walk (150 -90 0)",
        "actor a (0 0 0) 10 \n trigger pad (200 0 0) 20 \n on touch a pad: teleport a (0 0 0) \n script a: walk (400 0 0)",
        "actor a (0 0 0) 10 \n every 1f: teleport a (0 0 0) \n script a: walk (400 0 0)",
    ] {
        assert_eq!(list_events_without_frames(&format!("frames 3000 \n {map}"), "stuck"), ["stuck a"], "{map}");
    }
}

#[test]
fn walk_reaches_recessed_door_from_every_direction() {
    let level = "block wall (980 0 0) (1020 0 330) \n block wall (980 0 470) (1020 0 800) \n block door (985 0 330) (1015 0 470)";
    for (x, z) in [700, 800, 950].into_iter().flat_map(|x| (0..40).map(move |index| (x, 469 + index * index / 8))) {
        let map = format!(
            "{level} \n bounds (0 0 0) (1500 0 800) \n player ({x} 0 {z}) radius=24 \n script player: walk door"
        );
        assert_eq!(list_events(&map, "stuck"), [""; 0], "{map}");
    }
}
