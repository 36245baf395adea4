//! What can happen within one frame, before any rule runs.

use crate::{assert_hall_verdicts, assert_verdicts};

#[test]
fn inputs_in_one_frame_skip_counter_value() {
    assert_hall_verdicts(
        "counter n
         input use
         block door (800 0 0) (820 0 300)
         on signal use player: add n 1
         when n == 3: disable door
         expect can touch player exit # holds
         expect can always touch player exit # fails",
    );
}

#[test]
fn inputs_in_one_frame_do_not_skip_threshold() {
    assert_hall_verdicts(
        "counter n
         input use
         block door (800 0 0) (820 0 300)
         on signal use player: add n 1
         when n >= 30: disable door
         expect can always touch player exit # holds
         expect cannot touch player exit before n >= 30 # holds
         expect cannot touch player exit before signal use # holds",
    );
}

#[test]
fn second_input_is_answered_before_events_of_first() {
    assert_hall_verdicts(
        "counter armed
         input arm
         input fire
         block door (800 0 0) (820 0 300)
         on signal arm player: set armed 1; signal disarm
         on signal disarm: set armed 0
         on signal fire player if armed == 1: disable door
         expect cannot touch player exit # fails",
    );
}

#[test]
fn relayed_inputs_keep_proof() {
    assert_hall_verdicts(
        "counter n
         input use
         trigger lever (300 0 150) 20
         block door (800 0 0) (820 0 300)
         block vault (1000 0 0) (1020 0 300)
         on signal use player if player touching lever: signal pulled
         on signal pulled: toggle door; add n 1
         when n >= 5 and n < 0: disable vault
         expect cannot touch player exit # holds
         expect can always touch player vault # holds",
    );
}

#[test]
fn input_after_stop_is_answered_in_same_frame() {
    assert_hall_verdicts(
        "input quit
         input open
         counter over
         block door (800 0 0) (820 0 300)
         on signal quit player: set over 1; stop
         on signal open player if over == 1: disable door
         expect can disable door # holds
         expect cannot touch player exit # holds",
    );
}

#[test]
fn waits_that_end_together_precede_when_rule() {
    assert_hall_verdicts(
        "counter a
         block door (800 0 0) (820 0 300)
         trigger button (300 0 150) 10
         on touch player button once: wait 1s; set a 1
         on touch player button once: wait 1s; if a == 1: disable door
         when a == 1: set a 0
         expect cannot touch player exit # fails",
    );
}

#[test]
fn door_opened_by_wait_admits_move_of_that_frame() {
    assert_hall_verdicts(
        "block door (800 0 0) (820 0 300)
         trigger button (300 0 150) 10
         on touch player button once: wait 1s; disable door
         when not door present: enable door
         expect can touch player exit # holds",
    );
}

#[test]
fn slide_along_wall_can_touch_trigger_twice() {
    assert_hall_verdicts(
        "counter n
         trigger button (200 0 60) 10
         block door (800 0 0) (820 0 300)
         on touch player button: add n 1
         when n == 3: disable door
         expect can always touch player exit # unknown",
    );
}

#[test]
fn fall_passes_two_triggers_in_one_frame() {
    assert_verdicts(
        "ground 0
         fence hall (0 0 0) (1200 0 0) (1200 0 300) (0 0 300) (0 0 0) height=2000
         block ledge (0 0 0) (400 1000 300)
         area upper (400 301 0) (1200 302 300)
         area lower (400 299 0) (1200 300 300)
         player (60 1000 150)
         on touch player upper: disable lower
         expect cannot touch player lower # fails",
    );
}

#[test]
fn graze_releases_trigger_before_stop() {
    assert_hall_verdicts(
        "on touch player exit: stop
         area wire (600 0 0) (610 0 300)
         expect can always touch player exit # holds
         expect cannot touch player exit before release player wire # holds
         expect cannot release player exit # fails",
    );
}
