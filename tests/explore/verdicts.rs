//! Short maps with the verdicts that they must give.

use crate::{assert_hall_verdicts, assert_long_hall_verdicts, assert_verdicts};

#[test]
fn gap_is_passable_from_player_width() {
    for (width, verdict) in [(63.99, "fails"), (64.01, "holds"), (70.0, "holds")] {
        assert_hall_verdicts(&format!(
            "block wall (500 0 {width}) (520 0 300)\nexpect can touch player exit # {verdict}"
        ));
    }
}

#[test]
fn trigger_is_avoidable_only_with_clearance() {
    for (radius, verdict) in [(85.9, "fails"), (86.1, "holds")] {
        assert_hall_verdicts(&format!(
            "trigger alarm (600 0 150) {radius}\nexpect cannot touch player exit before touch player alarm # {verdict}"
        ));
    }
}

#[test]
fn softlock_report_names_last_step_and_goal() {
    let reports = assert_hall_verdicts(
        "block gate (800 0 0) (820 0 300) off
         trigger lever (300 0 40) 10
         on touch player lever: enable gate
         expect can always touch player exit # fails",
    );
    assert_eq!(reports[0].witness.as_ref().unwrap().script, "script player:\n  walk lever\nend\n");
    assert_eq!(
        reports[0].reason.as_deref(),
        Some("after step 1, `walk lever`, `touch player exit` is permanently out of reach")
    );
}

#[test]
fn move_within_one_frame_passes_closing_door() {
    for (x, verdict) in [(497, "holds"), (480, "fails")] {
        assert_hall_verdicts(&format!(
            "area wire ({x} 0 0) (499 0 300)
             block door (500 0 0) (520 0 300) off
             on touch player wire: enable door
             expect can touch player exit # {verdict}"
        ));
    }
}

#[test]
fn timed_door_uses_distance_around_walls() {
    // The shortest path from the button to the door takes about 1.9 s, and the straight line 1.4 s.
    for (seconds, verdict) in [(1.7, "fails"), (2.1, "holds")] {
        assert_verdicts(&format!(
            "fence hall (0 0 0) (1200 0 0) (1200 0 600) (0 0 600) (0 0 0)
             block wall (500 0 0) (520 0 380)
             block jamb (900 0 100) (920 0 600)
             block door (900 0 0) (920 0 100)
             trigger button (130 0 50) 10
             trigger exit (1100 0 150) 10
             player (60 0 500)
             on touch player button: disable door; wait {seconds}s; enable door
             expect can touch player exit # {verdict}
             expect can always touch player exit # {verdict}"
        ));
    }
}

#[test]
fn timed_door_that_opens_once_is_softlock() {
    assert_hall_verdicts(
        "block door (500 0 0) (520 0 300)
         trigger button (200 0 40) 10
         on touch player button once: disable door; wait 3s; enable door
         expect can touch player exit # holds
         expect can always touch player exit # fails",
    );
}

#[test]
fn growing_counter_is_clamped_and_unbounded_counter_is_unknown() {
    let map = "counter presses
         block door (800 0 0) (820 0 300)
         trigger up (200 0 150) 10
         trigger down (400 0 150) 10
         on touch player up: add presses 1
         when presses == 3: disable door
         expect can touch player exit # holds";
    assert_hall_verdicts(&format!("{map}\nexpect can always touch player exit # holds"));
    let reports = assert_hall_verdicts(&format!(
        "{map}\non touch player down: add presses -1\nexpect can always touch player exit # unknown"
    ));
    assert_eq!(reports[1].reason.as_deref(), Some("the counter `presses` takes more than 4096 values"));
}

#[test]
fn fall_crosses_narrow_gap_and_not_wide_one() {
    for (far_x, verdict) in [(480, "holds"), (800, "fails")] {
        assert_verdicts(&format!(
            "ground 0
             fence hall (0 0 0) (1200 0 0) (1200 0 300) (0 0 300) (0 0 0) height=900
             block near (0 0 0) (400 300 300)
             block far ({far_x} 0 0) (1200 200 300)
             trigger exit (1100 200 150) 10
             player (60 300 150)
             expect can touch player exit # {verdict}"
        ));
    }
}

#[test]
fn jump_reaches_ledge_within_its_height() {
    for (height, verdict) in [(40, "fails"), (110, "holds")] {
        assert_hall_verdicts(&format!(
            "change player jump={height}
             block ledge (500 0 0) (700 100 300)
             expect can touch player exit # {verdict}
             expect can always touch player exit # {verdict}"
        ));
    }
}

#[test]
fn steps_are_climbed() {
    assert_hall_verdicts(
        "block step (400 0 0) (800 20 300)
         block step (500 0 0) (700 40 300)
         expect can always touch player exit # holds
         expect cannot touch player exit before touch player step#2 # holds",
    );
}

#[test]
fn oneway_solid_blocks_opposite_direction() {
    assert_hall_verdicts("block gate (500 0 0) (520 0 300) oneway=(-1 0 0)\nexpect cannot touch player exit # holds");
}

#[test]
fn near_and_in_conditions_partition_ground() {
    assert_verdicts(
        "room hall\nwall 0 0\nwall 0 300\nwall 400 300 0 0\nwall 400 0
         room vault\nwall 400 0 0 0\nwall 400 300\nwall 900 300\nwall 900 0
         point altar (800 0 150)
         player (60 0 150)
         expect cannot player near altar 50 before player in vault # holds
         expect can player near altar 50 # holds
         expect can always player in vault # holds",
    );
}

#[test]
fn irrelevant_mover_keeps_proof_and_relevant_one_is_named() {
    let bat = "trigger bat (600 0 40) 10\nscript bat: repeat: goto (600 0 260); goto (600 0 40)\nexpect can touch player exit # holds";
    assert_hall_verdicts(&format!("{bat}\nexpect can always touch player exit # holds"));
    let reports = assert_hall_verdicts(&format!(
        "{bat}\non touch player bat: stop\nexpect can always touch player exit # unknown"
    ));
    assert!(reports[1].reason.as_ref().unwrap().contains("`touch player bat`"));
}

#[test]
fn removed_player_is_stuck_and_stopped_play_is_not() {
    for (step, verdict) in
        [("remove player", "fails"), ("stop", "holds"), ("wait 1s; stop", "holds"), ("respawn player", "holds")]
    {
        assert_hall_verdicts(&format!(
            "trigger pit (600 0 40) 10\non touch player pit: {step}\nexpect can always touch player exit # {verdict}"
        ));
    }
}

#[test]
fn forty_relevant_switches_are_searched_symbolically() {
    let mut map = "fence hall (0 0 0) (9000 0 0) (9000 0 300) (0 0 300) (0 0 0)\nplayer (60 0 150)\ntrigger exit (8900 0 150) 10\n".to_owned();
    for index in 0..40 {
        let x = 200 + index * 200;
        map += &format!("trigger switch{index} ({x} 0 40) 5\nblock crate{index} ({x} 0 280) ({} 0 300)\n", x + 20);
        map += &format!("on touch player switch{index}: toggle crate{index}\n");
    }
    let reports = assert_verdicts(&(map + "expect can always touch player exit # holds"));
    assert!(reports[0].state_count > 1 << 40);
}

#[test]
fn witness_collects_thirty_of_forty_coins() {
    let coins = String::from_iter((0..40).map(|index| format!("trigger coin ({} 0 150) 1\n", 150 + index * 68)));
    let reports = assert_long_hall_verdicts(&format!(
        "{coins}counter coins
         on touch player coin: add coins 1; remove $2
         expect can coins >= 30 # holds"
    ));
    assert!(reports[0].witness.as_ref().unwrap().script.lines().count() <= 32);
}

#[test]
fn input_depends_only_on_levers_in_reach() {
    let mut lines = "input use\nblock wall (2800 0 0) (2820 0 300)\n".to_owned();
    for index in 0..24 {
        let x = 200 + index * 100;
        lines += &format!("trigger lever{index} ({x} 0 80) 8\nblock crate{index} ({x} 0 290) ({} 0 300)\n", x + 10);
        lines += &format!("on signal use player if player touching lever{index}: disable crate{index}\n");
    }
    assert_long_hall_verdicts(&(lines + "expect cannot touch player exit # holds"));
}

#[test]
fn claims_follow_links_between_levels() {
    assert_verdicts(concat!(
        "include \"",
        env!("CARGO_MANIFEST_DIR"),
        "/maps/lighthouse/game.txt\"
         expect can fuel >= 1 # holds
         expect can always touch player tower/lamp # holds
         expect cannot player in cellar before player in tavern # holds
         expect cannot player in tower before player in tavern # fails"
    ));
}
