mod calls;
mod conditions;
mod windows;

use crate::common::{TestDirectory, parse_map};
use crate::{WALK_MAP, assert_contains_in_order};
use mapsim::World;
use mapsim::check::Expectations;

/// The rendered failures of a run of `text`, or an empty string if it passes.
fn render_failures(text: &str) -> String {
    let map = parse_map(text);
    let mut expectations = Expectations::new(&map);
    mapsim::run(&mut World::new(&map).unwrap(), None, &mut expectations).unwrap();
    expectations.failures().iter().map(|failure| failure.render(false)).collect()
}

/// Each of `cases` is the lines to append to `scene`, and the parts of their failure; none if they must pass.
#[track_caller]
fn assert_results(scene: &str, cases: &[(&str, &[&str])]) {
    for (lines, expected_parts) in cases {
        let failures = render_failures(&format!("{scene}\n{lines}"));
        assert_eq!(failures.is_empty(), expected_parts.is_empty(), "{lines}\n{failures}");
        assert_contains_in_order(&failures, expected_parts);
    }
}

/// Each of `cases` is the lines to append to `scene`, and a part of their load error.
#[track_caller]
fn assert_load_errors(scene: &str, cases: &[(&str, &str)]) {
    for (lines, expected_message) in cases {
        let error = mapsim::Map::parse(&format!("{scene}\n{lines}")).expect_err(lines);
        assert_contains_in_order(&error.to_string(), &[expected_message]);
    }
}

const SCENE: &str = "trigger far (900 0 0) 1\ncounter score\non touch player gate: add score 5; signal ding player\n";

#[test]
fn passing_expectations_print_nothing() {
    let lines = [
        "touch gate player",
        "touch gate at 17f times 1",
        "touch player gate by 0.5s",
        "touch player far times 0",
        "move player times 30",
        "touch gate then signal ding player then release gate",
        "no touch player far",
        "no touch player gate by 16f",
        "no touch player gate at 18f",
        "score == 5 and player near (0 0 300) 1",
    ];
    let map = format!("{WALK_MAP}{SCENE}at 20f: expect player touching gate\nexpect {}", lines.join("\nexpect "));
    let output = TestDirectory::with_files(&[]).run_sim_with_stdin(&["-", "--events", "wall", "--only", "far"], &map);
    assert_eq!((output.exit_code, output.stderr.as_str()), (0, ""));
}

#[test]
fn failed_expectation_reports_location_and_actual_result() {
    for (line, expected_message) in [
        ("expect touch player far", "the last one like it was frame 17: touch player gate"),
        ("expect touch player far", "player was at (0 0 300)"),
        ("expect touch player gate at 18f", "the nearest was frame 17"),
        ("expect touch player gate by 16f", "the nearest was frame 17"),
        ("expect touch player gate times 2", "it happened 1 time, not 2"),
        ("expect collision player gate times 1", "it happened 7 times, not 1"),
        ("expect release gate then touch gate", "it came too early: frame 17"),
        ("expect touch gate then touch gate", "no `touch gate` came after frame 17"),
        ("expect no release gate", "frame 24: release player gate"),
        ("expect no touch gate by 17f", "frame 17: touch player gate"),
        ("expect score > 5", "score was 5"),
        ("at 3f: expect score == 5", "score was 0"),
    ] {
        let directory = TestDirectory::with_files(&[("a.txt", &format!("{WALK_MAP}{SCENE}{line}"))]);
        let output = directory.run_sim(&["a.txt", "-o", "a.jsonl"]);
        assert_eq!(output.exit_code, 1, "{line}");
        assert_contains_in_order(&output.stderr, &["a.txt:7:", line, expected_message]);
        assert_contains_in_order(&directory.read_file("a.jsonl"), &["\"start\"", "\"end\""]);
    }
}

#[test]
fn mutual_contact_counts_once_and_dropped_events_count() {
    let map = "actor a (0 0 0) 5 velocity=(0 0 600)\nactor b (0 0 100) 5 velocity=(0 0 -600)\nexpect touch a b times 1
        trigger coin (500 0 50) 1\nactor c (497 0 0) 2.5 velocity=(0 0 600)\nactor d (503 0 0) 2.5 velocity=(0 0 600)
        counter n\non touch coin: remove coin; add n 1\nexpect touch coin times 2\nexpect n == 1\nframes 20";
    let output = TestDirectory::with_files(&[]).run_sim_with_stdin(&["-"], map);
    assert_eq!((output.exit_code, output.stderr.as_str()), (0, ""));
}

#[test]
fn included_expectation_is_checked() {
    let output =
        TestDirectory::with_files(&[("a.txt", "include b.map"), ("b.map", &format!("{WALK_MAP}expect no touch gate"))])
            .run_sim(&["a.txt"]);
    assert_eq!(output.exit_code, 1);
    assert_contains_in_order(&output.stderr, &["b.map:4:1"]);
}
