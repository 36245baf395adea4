//! Reachability analysis of `sim check`, and its findings when the analysis is inconclusive.

use crate::assert_contains_in_order;
use crate::common::TestDirectory;
use crate::findings::{assert_only_finding, list_findings};

const START: &str = r#"<object id="1" name="start" x="40" y="40"><point/></object>"#;

/// A level of 320 by 320 with one layer of `objects`.
fn create_level(objects: &str) -> String {
    format!(
        r#"<map orientation="orthogonal" width="10" height="10" tilewidth="32" tileheight="32">
           <tileset firstgid="1" name="art" tilewidth="32" tileheight="32" tilecount="1" columns="1"/>
           <objectgroup name="Items">{objects}</objectgroup></map>"#
    )
}

#[test]
fn unknown_reachability_is_reported_as_not_checked() {
    assert_only_finding("not-checked", "trigger gem (0 0 90) 5", &["|player (0 0 0)", " # allow not-checked"]);
    assert_only_finding("not-checked", "trigger gem (0 0 90) 5|player (0 0 0) flying", &[" # allow not-checked"]);
    for change in ["flying", "height=400"] {
        let map = format!("player (0 0 0)|at 1f: change player {change}|trigger gem (0 300 90) 5 5");
        assert_only_finding("not-checked", &map, &[]);
        assert_eq!(list_findings(&map.replace("300", "0")), [""; 0]);
    }
    assert_eq!(list_findings("solid rock (0 0 90) 5"), [""; 0]);
}

#[test]
fn trigger_crossed_while_falling_is_reachable() {
    let ledge = "ground none|block deck (-80 -10 -80) (80 0 80)|player (0 0 0)";
    assert_eq!(list_findings(&format!("{ledge}|area void (-500 -410 -500) (500 -400 500)")), [""; 0]);
    assert_only_finding("unreachable-trigger", &format!("{ledge}|area void (5000 -410 0) (5100 -400 100)"), &[]);
    assert_eq!(list_findings(&format!("{ledge}|trigger under_deck (0 -200 0) 9 9")), [""; 0]);
    let gem = format!("{ledge}|trigger gem (850 -200 0) 9 9");
    assert_only_finding("unreachable-trigger", &gem, &["|block island (250 -210 -50) (900 -200 50)"]);
    assert_only_finding("unreachable-trigger", &format!("{gem}|block island (500 -210 -50) (900 -200 50)"), &[]);
    let fence = "fence rail (-70 0 -70) (70 0 -70) (70 0 70) (-70 0 70) (-70 0 -70)";
    assert_only_finding(
        "unreachable-trigger",
        &format!("{ledge}|{fence}|area void (-500 -410 -500) (500 -400 500)"),
        &[],
    );
}

#[test]
fn removable_door_and_removable_step_are_independent() {
    let corridor = "ground 0|bounds (0 0 0) (900 0 90)|player (50 0 45)|block gate (150 0 0) (160 300 90)\
        |block deck (500 0 0) (900 40 90)|trigger gem (800 40 45) 9 9|at 1f: remove gate";
    let step = "|block crate (400 0 0) (500 20 90)|on touch player gem: remove crate";
    assert_only_finding("unreachable-trigger", corridor, &[step]);
}

#[test]
fn recorded_positions_are_reachable() {
    let map = "bounds (0 0 0) (900 0 90)\nplayer (50 0 45)\nfence gate (300 0 0) (300 0 90)\ntrigger gem (800 0 45) 9
               replay path.csv";
    for (last_x, expected) in [(200, "[unreachable-trigger]"), (400, "0 findings")] {
        let recording = format!("frame,actor,x,y,z\n30,player,{last_x},0,45");
        let directory = TestDirectory::with_files(&[("a.map", map), ("path.csv", &recording)]);
        assert_contains_in_order(&directory.run_sim(&["check", "a.map"]).stdout, &[expected]);
    }
}

#[test]
fn covered_trigger_finding_names_covering_solid() {
    let rectangle = r#"x="160" y="32" width="32" height="32""#;
    let objects = format!(
        r#"{START}<object id="2" name="crate" type="wall" {rectangle}/><object id="3" name="gem" {rectangle}/>"#
    );
    let output = TestDirectory::with_files(&[("a.tmx", &create_level(&objects))]).run_sim(&["check", "a.tmx"]);
    assert_contains_in_order(&output.stdout, &["cannot reach `gem`", "with `crate` in the way [unreachable-trigger]"]);
}

#[test]
fn finite_level_is_bounded_by_its_edge() {
    let objects = format!(r#"{START}<object id="2" name="gem" x="99" y="99" width="9" height="9"/>"#);
    let directory = TestDirectory::with_files(&[("a.tmx", &create_level(&objects))]);
    let check_map =
        |lines: &str| directory.run_sim_with_stdin(&["check", "-"], &format!("include a.tmx\n{lines}")).stdout;
    assert_contains_in_order(
        &check_map("at 1f: teleport player (500 0 40)"),
        &["[arrives-out-of-bounds]", "1 finding "],
    );
    assert_contains_in_order(&check_map("player (500 0 40)"), &["[starts-out-of-bounds]"]);
    assert_contains_in_order(&check_map("at 1f: teleport player (200 0 40)"), &["0 findings"]);
    assert_contains_in_order(&check_map("at 1f: disable edge; teleport player (500 0 40)"), &["0 findings"]);
}

#[test]
fn level_without_bodies_is_reported_as_not_checked() {
    let decorative_level = create_level(r#"<object id="1" gid="1" x="64" y="64" width="32" height="32"/>"#);
    let directory = TestDirectory::with_files(&[("scenery.tmx", &decorative_level), ("empty.tmx", &create_level(""))]);
    let output = directory.run_sim(&["check", "scenery.tmx"]);
    assert_contains_in_order(
        &output.stdout,
        &["[not-checked]", r#"include "scenery.tmx" solid="Items""#, "--allow not-checked"],
    );
    assert_eq!((output.exit_code, directory.run_sim(&["check", "empty.tmx"]).exit_code), (1, 0));
}
