//! Slices and preconditions of `all` conditions, and of the steps that `call` inlines.

use crate::assert_hall_verdicts;

/// A door before the exit, two coins before the door, and a lever.
#[track_caller]
fn assert_coin_verdicts(lines: &str) {
    assert_hall_verdicts(&format!(
        "block door (900 0 0) (920 0 300)
         trigger coin (300 0 60) 10
         trigger coin (500 0 240) 10
         trigger lever (700 0 60) 10
         counter coin.taken
         {lines}"
    ));
}

#[test]
fn all_reads_counter_of_each_body() {
    assert_coin_verdicts(
        "on touch player coin: set $2.taken 1
         when all coin.taken == 1: disable door
         expect can always touch player exit # holds
         expect cannot touch player exit before touch player coin#1 # holds
         expect cannot touch player exit before touch player coin#2 # holds
         expect cannot all coin.taken == 1 # fails",
    );
}

#[test]
fn all_skips_removed_body() {
    assert_coin_verdicts(
        "on touch player coin#1: set $2.taken 1
         on touch player lever: remove coin#2
         when all coin.taken == 1: disable door
         expect can always touch player exit # holds
         expect cannot touch player exit before touch player lever # holds",
    );
}

#[test]
fn all_is_false_once_every_body_is_removed() {
    assert_coin_verdicts(
        "on touch player coin: remove $2
         on touch player lever if all coin present: disable door
         expect can touch player exit # holds
         expect can always touch player exit # fails
         expect cannot not all coin present before touch player coin#1 # holds
         expect cannot not all coin present before touch player coin#2 # holds",
    );
}

#[test]
fn all_includes_disabled_body() {
    assert_coin_verdicts(
        "on touch player coin#1: set $2.taken 1
         on touch player lever: toggle coin#2
         when all coin.taken == 1: disable door
         expect cannot touch player exit # holds
         expect can not all coin present # holds
         expect cannot not all coin present before touch player lever # holds",
    );
}

#[test]
fn all_fails_for_body_without_counter() {
    assert_hall_verdicts(
        "trigger coin (300 0 60) 10
         trigger coin (500 0 240) 10
         counter coin#1.taken
         expect cannot all coin.taken == 0 # holds",
    );
}

#[test]
fn all_tests_contacts_and_distances_of_remaining_bodies() {
    for test in ["all coin touching player", "all coin near player 50"] {
        assert_coin_verdicts(&format!(
            "input use
             on touch player lever: remove coin#2
             on signal use player if {test}: disable door
             expect can always touch player exit # holds
             expect cannot touch player exit before touch player lever # holds"
        ));
    }
}

#[test]
fn wait_until_all_resumes_after_removal() {
    assert_coin_verdicts(
        "on touch player coin#1 once: set $2.taken 1; wait until all coin.taken == 1; disable door
         on touch player lever: remove coin#2
         expect can always touch player exit # holds
         expect cannot touch player exit before touch player lever # holds",
    );
}

#[test]
fn nested_call_has_bindings_of_caller() {
    assert_coin_verdicts(
        "routine open: if all coin.taken == 1: disable door
         routine take: set $2.taken 1; call open
         on touch player coin: call take
         expect can always touch player exit # holds
         expect cannot touch player exit before touch player coin#2 # holds",
    );
}

#[test]
fn each_call_has_its_own_wait() {
    assert_coin_verdicts(
        "routine pause: wait 0.5s
         on touch player coin#1 once: call pause; remove lever
         on touch player lever once: call pause; disable door
         expect can touch player exit # holds
         expect cannot touch player exit before touch player lever # holds
         expect can always touch player exit # fails",
    );
}

#[test]
fn called_toggles_cancel_and_called_loop_is_unknown() {
    assert_coin_verdicts(
        "routine flip: toggle door
         on touch player lever: call flip; call flip
         expect cannot touch player exit # holds",
    );
    assert_coin_verdicts(
        "routine pause: wait 1s
         on touch player lever once: repeat: call pause; enable door
         expect cannot touch player exit # unknown",
    );
}
