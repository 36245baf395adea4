use crate::CONTACT_KINDS;
use crate::common::{get_last_position, list_events, trace_map};

#[test]
fn contact_emits_one_touch_collision_per_blocked_move_and_one_release() {
    let map = "solid box (0 0 80) 32 \n player (0 0 0) \n script player: move (0 0 600) for 4f; wait 1f; move (0 0 -600) for 1f";
    assert_eq!(
        list_events(map, "collision touch release"),
        [
            "2 collision player box",
            "2 touch player box",
            "3 collision player box",
            "4 collision player box",
            "6 release player box"
        ]
    );
}

#[test]
fn one_move_reports_contacts_in_path_order() {
    let map = "trigger late (50 0 0) 1 \n trigger early (20 0 0) 1 \n trigger beyond (90 0 0) 1 \n fence end (70 0 -5) (70 0 5)
               actor a (0 0 0) 1 \n script a: move (60000000 0 0) for 1f";
    assert_eq!(
        list_events(map, CONTACT_KINDS),
        ["1 touch a early", "1 release a early", "1 touch a late", "1 release a late", "1 touch a end"]
    );
    assert_eq!(get_last_position(map, "a"), [69.0, 0.0, 0.0]);
}

#[test]
fn move_terminates_for_tiny_radius() {
    for radius in ["5e-324", "1e-300", "1e-12"] {
        let map = format!("actor a (0 0 0) {radius} \n script a: move (60000 0 0) for 1f; walk (0 0 9)");
        assert_eq!(get_last_position(&map, "a"), [0.0, 0.0, 9.0]);
    }
}

#[test]
fn ties_order_releases_first_then_by_declaration() {
    let map = "area b (12 0 -5) (30 0 5) \n area c (12 0 -9) (40 0 9) \n area held (-5 0 -5) (10 0 5)
               actor a (0 0 0) 1 \n script a: move (1200 0 0) for 1f";
    assert_eq!(
        list_events(map, CONTACT_KINDS),
        ["0 touch a held start", "1 release a held", "1 touch a b", "1 touch a c"]
    );
}

#[test]
fn horizontal_tangency_is_not_overlap_but_vertical_tangency_is_for_triggers() {
    let map = "trigger beside (20 0 50) 10 \n trigger overhead (0 128 50) 10 5 \n solid lid (0 128 50) 10
               actor a (0 0 0) 10 \n script a: move (0 0 6000) for 1f";
    assert_eq!(list_events(map, CONTACT_KINDS), ["1 touch a overhead", "1 release a overhead"]);
}

#[test]
fn reentering_concave_trigger_in_one_move_emits_release_and_touch() {
    let shape =
        "area u (0 0 0) (100 0 0) (100 0 50) (80 0 50) (80 0 10) (20 0 10) (20 0 50) (0 0 50) \n actor a (10 0 40) 1";
    assert_eq!(
        list_events(&format!("{shape} \n script a: move (4800 0 0) for 1f"), CONTACT_KINDS),
        ["0 touch a u start", "1 release a u", "1 touch a u"]
    );
    assert_eq!(
        list_events(&format!("{shape} \n script a: move (2400 0 0) for 2f"), CONTACT_KINDS),
        ["0 touch a u start", "1 release a u", "2 touch a u"]
    );
}

#[test]
fn triggers_use_actual_path_not_requested_path() {
    let map = "fence side (-10 0 10) (200 0 10) \n trigger asked (50 0 50) 5 \n trigger slid (60 0 5) 5
               actor a (0 0 0) 1 \n script a: move (6000 0 6000) for 1f";
    assert_eq!(list_events(map, CONTACT_KINDS), ["1 touch a side", "1 touch a slid", "1 release a slid"]);
    assert_eq!(get_last_position(map, "a"), [100.0, 0.0, 9.0]);
}

#[test]
fn sliding_is_not_blocked_by_internal_edges() {
    let tiles: String =
        (0..20).map(|index| format!("block tile ({} 0 -16) ({} 0 0)\n", index * 16, index * 16 + 16)).collect();
    assert_eq!(
        get_last_position(&format!("{tiles} actor a (8 0 5) 5 \n script a: move (60 0 -90) for 4s"), "a"),
        [248.0, 0.0, 5.0]
    );
}

#[test]
fn mover_rests_in_corner_of_any_angle_without_jitter() {
    for half_width in [5, 50, 200, 2000] {
        let map = format!(
            "fence v (-{half_width} 0 100) (0 0 0) ({half_width} 0 100) \n actor a (0.5 0 90) 2 \n script a: move (0 0 -600) for 9s"
        );
        let last_move = trace_map(&map).into_iter().rfind(|event| event["event"] == "move").unwrap();
        assert!(last_move["frame"].as_u64().unwrap() < 60, "{last_move}");
        assert_eq!(last_move["pos"][0], 0.0);
        assert_eq!(list_events(&map, CONTACT_KINDS).len(), 1);
    }
}

#[test]
fn initially_overlapping_solids_may_separate_but_not_approach() {
    for obstacle in ["solid s (15 0 0) 10", "block s (5 0 -50) (100 0 50)", "block s (-5 0 -50) (100 0 50)"] {
        let format_map = |x| format!("{obstacle} \n actor a (0 0 0) 10 \n script a: move ({x} 0 0) for 5f");
        assert_eq!(get_last_position(&format_map(600), "a"), [0.0; 3], "{obstacle}");
        assert_eq!(get_last_position(&format_map(-600), "a"), [-50.0, 0.0, 0.0], "{obstacle}");
    }
}

#[test]
fn mover_leaving_concave_polygon_is_blocked_by_its_opposite_side() {
    let map = "block u (0 0 0) (100 0 0) (100 0 50) (80 0 50) (80 0 10) (20 0 10) (20 0 50) (0 0 50)
               actor a (18 0 30) 1 \n script a: move (60000 0 0) for 1f";
    assert_eq!(get_last_position(map, "a"), [79.0, 0.0, 30.0]);
}

#[test]
fn low_solid_is_touched_on_step_up_and_released_on_exit() {
    let format_map = |height| {
        format!(
            "solid s (50 0 0) 10 {height} \n trigger t (50 0 0) 1 \n actor a (0 0 0) 10 120 \n script a: move (6000 0 0) for 1f"
        )
    };
    assert_eq!(
        list_events(&format_map(19), "touch release floor")[..4],
        ["1 touch a s", "1 touch a t", "1 release a t", "1 release a s"]
    );
    assert_eq!(get_last_position(&format_map(19), "a"), [100.0, 0.0, 0.0]);
    assert_eq!(get_last_position(&format_map(20), "a"), [30.0, 0.0, 0.0]);
    assert_eq!(get_last_position(&(format_map(50) + "\n change a step=50"), "a"), [100.0, 0.0, 0.0]);
}

#[test]
fn step_up_requires_vertical_clearance() {
    let map = "block step (50 0 -50) (90 10 50) \n block lintel (50 132 -50) (90 200 50) \n actor a (0 0 0) 10 \n script a: move (600 0 0) for 20f";
    assert_eq!(list_events(map, "touch release floor"), ["5 touch a step"]);
    assert_eq!(get_last_position(map, "a"), [40.0, 0.0, 0.0]);
}

#[test]
fn unsupported_mover_falls_next_frame_and_lands_on_floors_and_solids() {
    let map = "ground 0 \n gravity 3600 \n solid box (0 0 0) 10 4 \n actor a (0 10 0) 5 \n actor b (100 10 0) 5";
    assert_eq!(list_events(map, "touch floor"), ["4 touch a box", "5 floor b"]);
    assert_eq!(list_events(map, "move")[0], "2 move a");
    assert_eq!(get_last_position(map, "a"), [0.0, 4.0, 0.0]);
}

#[test]
fn mover_falls_to_bottom_of_removed_support() {
    let map = "solid box (0 7 0) 10 50 \n actor a (0 57 0) 5 \n at 10f: remove box";
    assert_eq!(get_last_position(map, "a"), [0.0, 7.0, 0.0]);
    let map = "actor cart (0 0 0) 10 50 \n actor a (0 50 0) 5 \n script cart: wait 9f; move (600 0 0) for 9f";
    assert_eq!(get_last_position(map, "a"), [0.0; 3]);
}

#[test]
fn jump_height_is_independent_of_fps() {
    for fps in [10, 30, 60, 144] {
        let events = trace_map(&format!("fps {fps} \n actor a (0 0 0) 5 \n script a: jump 100; jump 500"));
        assert_eq!(events.iter().filter_map(|event| event["pos"][1].as_f64()).fold(0.0, f64::max), 100.0);
        assert_eq!(events.iter().filter(|event| event["event"] == "jump" || event["event"] == "floor").count(), 2);
    }
}

#[test]
fn flying_body_interpolates_y_along_move() {
    let map = "trigger midway (500 490 0) 5 20 \n trigger corner (1000 0 0) 5 20 \n actor bird (0 0 0) 5 10 flying \n script bird: move (60000 60000 0) for 1f";
    assert_eq!(list_events(map, CONTACT_KINDS), ["1 touch bird midway", "1 release bird midway"]);
    assert_eq!(get_last_position(map, "bird"), [1000.0, 1000.0, 0.0]);
    assert_eq!(
        get_last_position("actor bird (0 90 0) 5 flying \n script bird: goto (50 10 0)", "bird"),
        [50.0, 10.0, 0.0]
    );
}

#[test]
fn moving_trigger_passes_through_solids_and_ignores_triggers() {
    let map = "trigger scan (0 0 0) 5 \n solid s (50 0 0) 5 \n trigger t (70 0 0) 5 \n actor a (100 0 0) 5 \n script scan: move (6000 0 0) for 1f";
    assert_eq!(list_events(map, CONTACT_KINDS), ["1 touch scan s", "1 release scan s", "1 touch scan a"]);
}

#[test]
fn stationary_mover_releases_only_bodies_that_move_away() {
    let map = "actor a (0 0 0) 10 \n actor b (20 0 0) 10 \n script a: move (600 0 600) for 1f \n script b: wait 5f; move (60 0 0) for 1f";
    assert_eq!(list_events(map, CONTACT_KINDS), ["1 touch a b", "6 release a b left"]);
}

#[test]
fn support_that_moves_to_tangency_is_released() {
    let map = "ground 0 \n actor a (0 11 0) 10 10 \n actor b (0 0 0) 10 10 \n script b: wait 9f; move (600 0 0) for 3f";
    assert_eq!(list_events(map, "release"), ["11 release a b left"]);
}

#[test]
fn player_moves_first_regardless_of_declaration_order() {
    let map = "actor a (30 0 0) 5 \n player (0 0 0) radius=5 \n script a: move (-900 0 0) for 1f \n script player: move (900 0 0) for 1f";
    assert_eq!(list_events(map, "move touch"), ["1 move player", "1 move a", "1 touch a player"]);
}

#[test]
fn pair_collides_only_if_both_filters_accept() {
    let map = "trigger all (10 0 0) 1 \n trigger heroes (20 0 0) 1 only=HERO \n trigger ghosts (30 0 0) 1 only=GHOST
               solid shy (40 0 0) 1 ignores=HERO \n solid mist (50 0 0) 1 flags=MIST
               actor a (0 0 0) 1 flags=HERO ignores=MIST \n script a: move (6000 0 0) for 1f";
    assert_eq!(list_events(map, "touch"), ["1 touch a all", "1 touch a heroes"]);
}

#[test]
fn follower_is_swept_after_leader_and_shares_its_actions() {
    let map = "trigger aura (0 0 30) 25 follows=a \n actor a (0 0 0) 10 \n solid s (50 0 40) 5
               script a: move (6000 0 0) for 1f; teleport a (50 0 0); wait 1f; disable a";
    assert_eq!(
        list_events(map, "touch release teleport disable"),
        [
            "1 touch aura s",
            "1 release aura s",
            "2 teleport a",
            "2 teleport aura",
            "2 touch aura s teleport",
            "3 disable a",
            "3 disable aura",
            "3 release aura s disable"
        ]
    );
}

#[test]
fn out_of_bounds_mover_is_frozen_until_teleported() {
    let map = "bounds (-50 0 -50) (50 0 50) \n actor a (0 0 0) 1 \n script a: move (600 0 0) for 8f \n at 20f: teleport a (0 0 0)";
    assert_eq!(list_events(map, "bounds"), ["6 bounds a"]);
    assert_eq!(get_last_position(map, "a"), [20.0, 0.0, 0.0]);
}

#[test]
fn mover_touches_support_at_start_or_teleport() {
    let map = "block table (-9 0 -9) (9 30 9)\nactor a (0 30 0) 5\nactor b (99 0 0) 1\nat 2f: teleport b (8 30 8)";
    assert_eq!(list_events(map, "touch"), ["0 touch a table start", "2 touch b table teleport"]);
}

#[test]
fn reentering_trigger_after_bounce_emits_release_and_touch() {
    let map =
        "trigger t (0 0 0) 9\nfence f (40 0 -9) (40 0 9)\nactor a (0 0 0) 1 bounce=1 velocity=(4680 0 0)\nframes 1";
    assert_eq!(list_events(map, "touch release"), ["0 touch a t start", "1 release a t", "1 touch a f", "1 touch a t"]);
}

#[test]
fn respawn_releases_and_recreates_contacts() {
    let map = "trigger t (0 0 0) 9\nplayer (0 0 0)\nat 1f: respawn player";
    assert_eq!(
        list_events(map, "touch release"),
        ["0 touch player t start", "1 release player t respawn", "1 touch player t respawn"]
    );
}

#[test]
fn body_converted_to_mover_by_run_touches_overlapping_trigger() {
    let map = "solid s (0 0 0) 1\ntrigger t (0 0 0) 9\nroutine idle: wait 1f\nat 2f: run idle s";
    assert_eq!(list_events(map, "touch"), ["2 touch s t change"]);
}

#[test]
fn growth_is_deferred_until_clearance() {
    let mover = "actor a (0 0 0) 5 20\nscript a: move (600 0 0) for 9f\n";
    assert_eq!(
        list_events(&format!("{mover}block slab (-9 30 -9) (30 40 9)\nat 1f: change a height=50"), "change"),
        ["4 change a"]
    );
    assert_eq!(
        list_events(&format!("{mover}solid s (-20 0 0) 1\nat 1f: change s radius=40"), "change"),
        ["3 change s"]
    );
}
