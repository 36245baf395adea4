//! Claims about every play: their verdicts, their witnesses and the `explore` command.

mod command;
#[path = "../common/mod.rs"]
mod common;
mod frames;
mod postponed_stops;
mod quantifiers_and_calls;
mod random_dungeons;
mod random_plays;
mod random_races;
mod rule_state;
mod terrain;
mod timers;
mod verdicts;

use mapsim::explore::{ClaimReport, Explorer, Limits};

fn judge_claims(map: &str) -> Vec<ClaimReport> {
    let limits = Limits { timeout: std::time::Duration::from_secs(600), ..Limits::default() };
    Explorer::new(&common::parse_map(map), &[]).unwrap().judge_claims(limits, |_, _| {})
}

/// Each claim of `map` ends in a comment with its expected verdict.
#[track_caller]
fn assert_verdicts(map: &str) -> Vec<ClaimReport> {
    let claims = map.lines().filter(|line| line.trim_start().starts_with("expect can"));
    let expected: Vec<_> = claims.map(|line| line.rsplit_once("# ").unwrap().1).collect();
    let reports = judge_claims(map);
    assert_eq!(Vec::from_iter(reports.iter().map(|report| report.verdict.word())), expected, "{map}\n{reports:#?}");
    reports
}

/// A hall 300 wide, with the player at one end and the exit at the other.
fn format_hall(length: u32, lines: &str) -> String {
    let exit_x = length - 100;
    format!(
        "fence hall (0 0 0) ({length} 0 0) ({length} 0 300) (0 0 300) (0 0 0) height=900
         trigger exit ({exit_x} 0 150) 10
         player (60 0 150)
         {lines}"
    )
}

#[track_caller]
fn assert_hall_verdicts(lines: &str) -> Vec<ClaimReport> {
    assert_verdicts(&format_hall(1200, lines))
}

#[track_caller]
fn assert_long_hall_verdicts(lines: &str) -> Vec<ClaimReport> {
    assert_verdicts(&format_hall(3000, lines))
}

/// The hall of 1200, with no floor beyond 400.
#[track_caller]
fn assert_pit_verdicts(lines: &str) -> Vec<ClaimReport> {
    assert_verdicts(&format!(
        "ground none
         fence hall (0 -900 0) (1200 -900 0) (1200 -900 300) (0 -900 300) (0 -900 0) height=1800
         block near (0 -20 0) (400 0 300)
         trigger exit (1100 0 150) 10 50
         player (60 0 150)
         {lines}"
    ))
}
