//! End-to-end tests of `expect`, `sim test`, `sim diff` and `sim check`.

#[path = "../common/mod.rs"]
mod common;
mod diff;
mod diff_log;
mod expect;
mod findings;
mod game_findings;
mod game_fixtures;
mod game_init;
mod game_runs;
mod platforms;
mod reachability;
mod reports;
mod suite;

/// The player touches `gate` on frame 17, releases it on frame 24, and is at rest on frame 31.
const WALK_MAP: &str = "trigger gate (0 0 200) 3\nplayer (0 0 0)\nscript player: move (0 0 600) for 30f\n";

#[track_caller]
fn assert_contains_in_order(text: &str, expected_parts: &[&str]) {
    let mut remainder = text;
    for part in expected_parts {
        remainder =
            remainder.split_once(part).unwrap_or_else(|| panic!("`{part}` is missing or out of order in:\n{text}")).1;
    }
}
