//! One-way solids, bounds, jumps, pads, plates and moving solids.

use crate::{assert_hall_verdicts, assert_pit_verdicts, assert_verdicts};

#[test]
fn oneway_solid_is_softlock() {
    assert_hall_verdicts(
        "block gate (500 0 0) (520 0 300) oneway=(1 0 0)
         block door (900 0 0) (920 0 300)
         trigger key (200 0 150) 16
         on touch player key: remove door
         expect can touch player exit # holds
         expect can always touch player exit # fails",
    );
}

#[test]
fn low_oneway_solid_is_climbed() {
    assert_hall_verdicts(
        "block gate (500 0 0) (520 10 300) oneway=(-1 0 0)
         expect can always touch player exit # holds",
    );
}

#[test]
fn oneway_solid_is_jumped_over() {
    assert_hall_verdicts(
        "change player jump=150
         block gate (500 0 0) (520 128 300) oneway=(-1 0 0)
         expect can touch player exit # holds
         expect can always touch player exit # holds",
    );
}

#[test]
fn oneway_solid_is_too_high_to_jump_over() {
    assert_hall_verdicts(
        "change player jump=60
         block gate (500 0 0) (520 128 300) oneway=(-1 0 0)
         expect cannot touch player exit # holds",
    );
}

#[test]
fn oneway_solid_is_entered_at_exposed_corner() {
    assert_hall_verdicts(
        "block jamb (500 0 0) (520 0 100)
         block jamb (500 0 200) (520 0 300)
         block gate (480 0 100) (540 0 200) oneway=(-1 0 0)
         expect can touch player exit # holds",
    );
}

#[test]
fn leaving_bounds_is_softlock() {
    assert_verdicts(
        "bounds (0 0 0) (1200 0 300)
         trigger exit (1100 0 150) 10
         player (60 0 150)
         expect can touch player exit # holds
         expect can always touch player exit # fails
         expect can bounds player # holds",
    );
}

#[test]
fn bounds_rule_returns_player() {
    assert_pit_verdicts(
        "bounds (-100 -300 -100) (1300 900 400)
         block far (600 -20 0) (1200 0 300)
         change player jump=64
         on bounds player: teleport player (60 0 150)
         expect can touch player exit # holds
         expect can always touch player exit # holds",
    );
}

#[test]
fn endless_fall_is_softlock() {
    assert_pit_verdicts(
        "block far (600 -20 0) (1200 0 300)
         change player jump=64
         expect can touch player exit # holds
         expect can always touch player exit # fails",
    );
}

#[test]
fn jump_crosses_gap_within_range() {
    assert_pit_verdicts(
        "block far (720 -20 0) (1200 0 300)
         change player jump=64
         expect can touch player exit # holds",
    );
}

#[test]
fn jump_does_not_cross_gap_beyond_range() {
    assert_pit_verdicts(
        "block far (790 -20 0) (1200 0 300)
         change player jump=64
         expect can touch player exit # fails",
    );
}

#[test]
fn jump_clears_low_trigger() {
    assert_hall_verdicts(
        "change player jump=80
         area lava (500 0 0) (560 5 300)
         on touch player lava: stop
         expect can touch player exit # holds
         expect can always touch player exit # holds
         expect cannot touch player exit before jump player # holds",
    );
}

#[test]
fn jump_reaches_trigger_within_height() {
    assert_hall_verdicts(
        "change player jump=80
         trigger coin (500 190 150) 10 10
         trigger star (700 220 150) 10 10
         expect can touch player coin # holds
         expect can always touch player coin # holds
         expect cannot touch player star # holds",
    );
}

#[test]
fn pads_work_in_both_directions() {
    assert_hall_verdicts(
        "block wall (600 0 0) (620 0 300)
         trigger a (300 0 150) 20
         trigger b (800 0 150) 20
         on touch player a: teleport player b
         on touch player b: teleport player a
         trigger key (1000 0 60) 10
         trigger altar (100 0 60) 10
         on touch player key: remove key
         on touch player altar if not key present: signal won
         expect can signal won # holds
         expect can always signal won # holds",
    );
}

#[test]
fn plates_are_pressed_together_only_if_adjacent() {
    assert_hall_verdicts(
        "trigger a (300 0 150) 20
         trigger b (380 0 150) 20
         trigger c (600 0 150) 20
         block door (900 0 0) (920 0 300)
         when player touching a and player touching b: disable door
         expect can touch player exit # holds
         expect can always touch player exit # holds
         expect cannot player touching a and player touching c # holds",
    );
}

#[test]
fn door_waits_for_clearance() {
    assert_hall_verdicts(
        "block door (600 0 0) (620 0 300)
         trigger plate (530 0 150) 30
         on touch player plate: disable door
         on release player plate: enable door
         expect can always touch player exit # holds",
    );
}

#[test]
fn witness_passes_moving_door() {
    assert_hall_verdicts(
        "block door (600 0 0) (620 0 300)
         trigger lever (300 0 60) 10
         routine open: move (0 0 300) for 1s
         on touch player lever once: run open door
         expect can touch player exit # holds",
    );
}

#[test]
fn witness_rides_lift() {
    assert_verdicts(
        "ground 0
         block lift (200 -10 -100) (400 0 100)
         block ledge (400 0 -100) (800 200 100)
         trigger exit (700 200 0) 10 50
         player (0 0 0)
         script lift: repeat: wait 2s; move (0 100 0) for 2s; wait 2s; move (0 -100 0) for 2s
         expect can touch player exit # holds",
    );
}
