//! Timed doors, and the order of `wait` steps.

use crate::{assert_hall_verdicts, assert_long_hall_verdicts, assert_pit_verdicts, assert_verdicts};

#[test]
fn shorter_wait_ends_first() {
    assert_hall_verdicts(
        "counter a
         block door (800 0 0) (820 0 300)
         trigger button (300 0 150) 10
         on touch player button once: wait 2s; set a 1
         on touch player button once: wait 1s; if a == 1: disable door
         expect cannot touch player exit # holds",
    );
}

#[test]
fn longer_wait_ends_last() {
    assert_hall_verdicts(
        "block door (800 0 0) (820 0 300)
         trigger button (300 0 150) 10
         on touch player button once: wait 2s; disable door
         on touch player button once: disable door; wait 0.2s; enable door
         expect can always touch player exit # holds",
    );
}

/// A button offers the door's key for `duration`.
#[track_caller]
fn assert_timed_key_verdicts(duration: &str, expected: &str) {
    assert_verdicts(&format!(
        "fence hall (0 0 0) (1400 0 0) (1400 0 1000) (0 0 1000) (0 0 0)
         block jamb (1000 0 200) (1020 0 1000)
         block door (1000 0 0) (1020 0 200)
         trigger button (200 0 100) 16
         trigger key (600 0 800) 16 off
         trigger exit (1300 0 100) 16
         counter keys
         player (100 0 500)
         on touch player button: enable key; set keys 0; wait {duration}; disable key; set keys 0
         on touch player key: set keys 1
         on touch player door if keys == 1: disable door
         expect can touch player exit # {expected}
         expect can always touch player exit # {expected}"
    ));
}

#[test]
fn key_within_timer_is_reached() {
    assert_timed_key_verdicts("2.9s", "holds");
}

#[test]
fn key_beyond_timer_is_not_reached() {
    assert_timed_key_verdicts("2.5s", "fails");
}

#[test]
fn timer_starts_at_far_side_of_button() {
    assert_hall_verdicts(
        "block door (900 0 0) (920 0 300)
         trigger button (200 0 150) 16
         on touch player button: disable door; wait 1.31s; enable door
         expect can touch player exit # holds
         expect can always touch player exit # holds",
    );
}

#[test]
fn door_shuts_five_percent_too_early() {
    assert_hall_verdicts(
        "block door (900 0 0) (920 0 300)
         trigger button (200 0 150) 16
         on touch player button: disable door; wait 1.18s; enable door
         expect can touch player exit # fails",
    );
}

#[test]
fn repeated_toggles_keep_parity() {
    assert_hall_verdicts(
        "block door (900 0 0) (920 0 300)
         trigger button (200 0 150) 16
         on touch player button: toggle door; wait 1s; toggle door
         expect cannot touch player exit # holds",
    );
}

#[test]
fn timed_path_goes_around_shut_door() {
    assert_verdicts(
        "fence hall (0 0 0) (1200 0 0) (1200 0 900) (0 0 900) (0 0 0)
         block gate (500 0 0) (520 0 700)
         block jamb (900 0 100) (920 0 900)
         block door (900 0 0) (920 0 100)
         trigger button (300 0 80) 10
         trigger exit (1100 0 150) 10
         trigger lever (1100 0 600) 10
         player (60 0 500)
         on touch player lever: disable gate
         on touch player button: disable door; wait 2s; enable door
         expect can touch player exit # fails",
    );
}

#[test]
fn timed_path_goes_around_hazard() {
    assert_verdicts(
        "fence hall (0 0 0) (1200 0 0) (1200 0 900) (0 0 900) (0 0 0)
         area lava (500 0 0) (520 0 700)
         block jamb (900 0 100) (920 0 900)
         block door (900 0 0) (920 0 100)
         trigger button (300 0 80) 10
         trigger exit (1100 0 150) 10
         player (60 0 500)
         on touch player lava: stop
         on touch player button: disable door; wait 2.5s; enable door
         expect can touch player exit # fails",
    );
}

#[test]
fn time_is_kept_across_teleport() {
    assert_long_hall_verdicts(
        "block door (2700 0 0) (2720 0 300)
         block wall (1200 0 0) (1220 0 300)
         trigger button (200 0 150) 16
         trigger pad (900 0 150) 16
         trigger back (1400 0 150) 16
         on touch player back: teleport player (60 0 150)
         on touch player pad: teleport player (2000 0 150)
         on touch player button: disable door; wait 2.4s; enable door
         expect can touch player exit # fails",
    );
}

#[test]
fn teleport_saves_enough_time() {
    assert_long_hall_verdicts(
        "block door (2700 0 0) (2720 0 300)
         block wall (1200 0 0) (1220 0 300)
         trigger button (200 0 150) 16
         trigger pad (900 0 150) 16
         trigger back (1400 0 150) 16
         on touch player back: teleport player (60 0 150)
         on touch player pad: teleport player (2000 0 150)
         on touch player button: disable door; wait 2.7s; enable door
         expect can touch player exit # holds
         expect can always touch player exit # holds",
    );
}

#[test]
fn second_wait_counts_from_end_of_first() {
    assert_long_hall_verdicts(
        "block first (500 0 0) (520 0 300)
         block second (1500 0 0) (1520 0 300) off
         trigger button (200 0 150) 16
         on touch player button once: wait 3s; disable first; wait 1.5s; enable second
         expect can touch player exit # fails",
    );
}

#[test]
fn witness_waits_at_door() {
    assert_long_hall_verdicts(
        "block first (500 0 0) (520 0 300)
         block second (1500 0 0) (1520 0 300) off
         trigger button (200 0 150) 16
         on touch player button once: wait 3s; disable first; wait 2.12s; enable second
         expect can touch player exit # holds
         expect can always touch player exit # fails",
    );
}

#[test]
fn two_timers_overlap() {
    assert_long_hall_verdicts(
        "block first (1200 0 0) (1220 0 300)
         block second (1800 0 0) (1820 0 300)
         trigger a (200 0 80) 16
         trigger b (700 0 220) 16
         on touch player a: disable first; wait 2.5s; enable first
         on touch player b: disable second; wait 2.5s; enable second
         expect can touch player exit # holds
         expect can always touch player exit # fails
         expect cannot touch player exit before touch player a # holds",
    );
}

#[test]
fn input_is_sent_from_nearest_point() {
    assert_hall_verdicts(
        "input use
         block door (900 0 0) (920 0 300)
         trigger lever (200 0 150) 30
         on signal use player if player touching lever: disable door; wait 1.3s; enable door
         expect can touch player exit # holds
         expect can always touch player exit # holds",
    );
}

#[test]
fn input_from_nearest_point_is_too_far() {
    assert_hall_verdicts(
        "input use
         block door (900 0 0) (920 0 300)
         trigger lever (200 0 150) 30
         on signal use player if player touching lever: disable door; wait 1.12s; enable door
         expect can touch player exit # fails",
    );
}

#[test]
fn wait_that_starts_another_comes_to_rest() {
    assert_hall_verdicts(
        "block door (900 0 0) (920 0 300)
         trigger button (200 0 150) 16
         on touch player button: wait 0.5s; signal open
         on signal open: disable door; wait 1s; enable door
         expect can always touch player exit # holds",
    );
}

#[test]
fn solid_button_starts_timer() {
    assert_hall_verdicts(
        "block door (900 0 0) (920 0 300)
         solid button (200 0 150) 16
         on touch player button: disable door; wait 1.35s; enable door
         expect can always touch player exit # holds",
    );
}

#[test]
fn timer_starts_on_release() {
    assert_hall_verdicts(
        "block door (900 0 0) (920 0 300)
         trigger plate (200 0 150) 16
         on touch player plate: disable door
         on release player plate: wait 1.1s; enable door
         expect can touch player exit # fails",
    );
}

#[test]
fn door_opens_on_touch_and_shuts_again() {
    assert_hall_verdicts(
        "block door (600 0 0) (620 0 300)
         on touch player door: disable door; wait 1s; enable door
         expect can always touch player exit # holds",
    );
}

#[test]
fn timer_from_frame_zero_counts_from_start_position() {
    assert_hall_verdicts(
        "block door (900 0 0) (920 0 300) off
         at 0f: wait 1.5s; enable door
         expect can touch player exit # fails",
    );
}

#[test]
fn bridge_is_removed_before_it_is_crossed() {
    assert_pit_verdicts(
        "block bridge (400 -20 0) (800 0 300)
         block far (800 -20 0) (1200 0 300)
         on touch player bridge: wait 0.3s; remove bridge
         expect can touch player exit # fails",
    );
}
