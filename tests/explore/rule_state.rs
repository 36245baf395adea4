//! `wait until`, `respawn` and counters.

use crate::{assert_hall_verdicts, assert_long_hall_verdicts};

#[test]
fn wait_until_shuts_door_on_release() {
    assert_hall_verdicts(
        "block door (900 0 0) (920 0 300)
         trigger plate (200 0 150) 16
         on touch player plate: disable door; wait until not player touching plate; enable door
         expect can touch player exit # fails
         expect can always disable door # holds",
    );
}

#[test]
fn wait_until_holds_any_number_of_runs() {
    assert_hall_verdicts(
        "counter keys
         block door (900 0 0) (920 0 300)
         trigger button (200 0 150) 16
         trigger key (500 0 150) 16
         on touch player key: add keys 1; remove key
         on touch player button: wait until keys >= 1; disable door
         expect can always touch player exit # holds
         expect cannot touch player exit before touch player key # holds
         expect cannot touch player exit before touch player button # holds
         expect cannot disable door # fails",
    );
}

#[test]
fn wait_until_leads_into_softlock() {
    assert_hall_verdicts(
        "block door (900 0 0) (920 0 300) off
         trigger wire (200 0 150) 16
         point statue (600 0 150)
         on touch player wire once: wait until player near statue 200; enable door
         expect can touch player exit # holds
         expect can always touch player exit # fails",
    );
}

#[test]
fn wait_until_begins_on_frame_zero() {
    assert_hall_verdicts(
        "counter n
         block door (900 0 0) (920 0 300)
         trigger coin (200 0 150) 16
         trigger coin (500 0 150) 16
         on touch player coin: add n 1; remove $2
         at 0f: wait until n == 2; disable door; wait 1s; enable door
         expect can touch player exit # holds
         expect can always touch player exit # fails",
    );
}

#[test]
fn respawn_limit_lets_player_through() {
    assert_hall_verdicts(
        "area acid (500 0 0) (520 0 300)
         on touch player acid: respawn player max=2
         expect can touch player exit # holds
         expect can always touch player exit # holds
         expect cannot touch player exit before respawn player # holds",
    );
}

#[test]
fn respawn_limit_bounds_counter() {
    assert_hall_verdicts(
        "counter keys
         trigger key (200 0 150) 16
         trigger shrine (400 0 150) 16
         block door (900 0 0) (920 0 300)
         on touch player key: add keys 1; remove key
         on touch player shrine if not key present: respawn key max=2
         on touch player door if keys >= 3: remove door
         expect can always touch player exit # holds
         expect cannot keys >= 4 # holds
         expect can keys == 3 # holds",
    );
}

#[test]
fn witness_avoids_respawn() {
    assert_long_hall_verdicts(
        "trigger key (2500 0 150) 16
         trigger pit (2600 0 150) 16
         trigger altar (200 0 150) 16
         on touch player pit: respawn player
         on touch player key: remove key
         on touch player altar if not key present: signal won
         expect can signal won # holds
         expect can always signal won # holds",
    );
}

#[test]
fn witness_goes_on_after_respawn() {
    assert_hall_verdicts(
        "block wall (600 0 0) (620 0 300)
         trigger pit (300 0 150) 16
         on touch player pit: respawn player (700 0 150)
         expect can touch player exit # holds
         expect can always touch player exit # holds",
    );
}

#[test]
fn respawn_leads_into_softlock() {
    assert_hall_verdicts(
        "block wall (600 0 0) (620 0 300) off
         trigger pit (300 0 150) 16
         on touch player pit once: enable wall; respawn player
         expect can always touch player exit # fails",
    );
}

#[test]
fn counter_interval_is_merged() {
    assert_hall_verdicts(
        "counter n
         trigger lever (300 0 150) 16
         block door (900 0 0) (920 0 300)
         block wall (1000 0 0) (1020 0 300)
         on touch player lever: add n 1
         on touch player door if n >= 1000000: remove door
         expect cannot touch player exit # holds
         expect cannot touch player wall before touch player lever # holds
         expect can always touch player door # holds",
    );
}

#[test]
fn counter_of_collisions_reaches_threshold() {
    assert_hall_verdicts(
        "counter n
         trigger plate (300 0 150) 30
         block door (900 0 0) (920 0 300)
         on collision player plate: add n 1
         when n >= 100: disable door
         expect can touch player exit # holds
         expect can always touch player exit # holds",
    );
}

#[test]
fn bounded_counter_grows_and_shrinks() {
    assert_hall_verdicts(
        "counter n
         trigger up (300 0 150) 16
         trigger down (500 0 150) 16
         block door (900 0 0) (920 0 300)
         on touch player up if n < 9: add n 3
         on touch player down if n > 1: add n -2
         on touch player door if n == 5: remove door
         expect can always touch player exit # holds
         expect can n == 11 # holds
         expect cannot n == 12 # holds",
    );
}

#[test]
fn body_counters_remove_their_bodies() {
    assert_hall_verdicts(
        "solid target (300 0 150) 20
         solid target (500 0 150) 20
         counter target.health 2
         block door (900 0 0) (920 0 300)
         on touch player target: add $2.health -1; if $2.health <= 0: remove $2
         when not target present: disable door
         expect can touch player exit # holds
         expect can always touch player exit # holds",
    );
}

#[test]
fn teleport_of_unobserved_trigger_keeps_proof() {
    assert_hall_verdicts(
        "trigger spark (300 0 60) 5 off
         trigger lever (300 0 150) 10
         on touch player lever: teleport spark (400 0 60)
         expect can always touch player exit # holds",
    );
}

#[test]
fn wait_until_is_followed_by_timed_wait() {
    assert_hall_verdicts(
        "block door (900 0 0) (920 0 300)
         trigger plate (200 0 150) 16
         on touch player plate: disable door; wait until not player touching plate; wait 1.4s; enable door
         expect can always touch player exit # holds",
    );
}
