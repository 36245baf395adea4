//! A run passes only if its expectations were evaluated.

use crate::common::{get_error_message, parse_map};
use mapsim::check::Expectations;
use mapsim::{Options, World};

fn list_failures_at_fps(text: &str, fps: u32) -> Vec<String> {
    let map = parse_map(text);
    let mut expectations = Expectations::new(&map);
    let mut world = World::with_options(&map, Options { fps: fps.try_into().ok(), ..Options::default() }).unwrap();
    mapsim::run(&mut world, None, &mut expectations).unwrap();
    expectations.failures().iter().map(|failure| failure.message.clone()).collect()
}

fn list_failures(lines: &str) -> Vec<String> {
    list_failures_at_fps(&format!("player (0 0 0)\ntrigger pit (0 0 450) 9\ncounter n\n{lines}"), 60)
}

#[test]
fn unreached_expect_step_fails_in_script_or_at_rule() {
    for lines in [
        "script player: wait until n == 1; expect n == 1",
        "frames 5\nat 9f: expect n == 0",
        "at 1f: stop\nscript player: wait 2f; expect n == 0",
    ] {
        assert!(list_failures(lines)[0].ends_with("it was never reached"), "{lines}");
    }
}

#[test]
fn conditional_or_replaced_expect_step_may_be_unreached() {
    for lines in [
        "on touch player pit: expect n == 1",
        "routine unused: expect n == 1",
        "at 1f if n == 1: expect n == 1",
        "script player:\nif n == 0:\nwait 1f\nelse\nexpect n == 1\nend\nend",
        "script player: expect n == 1\nscript player: wait 1f",
    ] {
        assert_eq!(list_failures(lines), [""; 0], "{lines}");
    }
}

#[test]
fn truncated_run_fails_expectations() {
    assert!(list_failures("script player: repeat: wait 1s\nexpect no touch player pit")[0].contains("ten minutes"));
    assert!(
        list_failures("frames 5\nscript player: goto pit\nexpect no touch player pit by 2s")[0].contains("too early")
    );
    assert_eq!(list_failures("frames 5\nexpect no touch player pit by 2s"), [""; 0]);
}

#[test]
fn frames_statement_keeps_duration_at_other_fps() {
    for frames in ["60", "1s"] {
        let map = format!("frames {frames}\nplayer (0 0 0) velocity=(0 0 90)\nexpect player near (0 0 90) 0.001");
        assert_eq!(list_failures_at_fps(&map, 144), [""; 0]);
    }
}

#[test]
fn expectations_match_signal_carrying_removed_body() {
    assert_eq!(list_failures("at 1f: remove pit; signal got player pit\nexpect signal got player pit"), [""; 0]);
}

#[test]
fn expectation_that_cannot_fail_is_an_error() {
    let level = "player (0 0 0)\nat 1f: signal won\n";
    assert!(get_error_message(&format!("{level}expect no signal win")).contains("no step sends the signal `win`"));
    assert!(get_error_message(&format!("{level}expect signal won player times 0")).contains("with a recipient"));
}

#[test]
fn ambiguous_counter_names_are_rejected() {
    assert!(get_error_message("counter hp\non counter hp: stop").contains("when hp"));
    assert!(get_error_message("actor a (0 0 0) 1\ncounter a.hp\ncounter \"a.hp\"").contains("both"));
}
