use crate::assert_contains_in_order;
use crate::common::{TestDirectory, parse_jsonl, parse_map};
use mapsim::check::lint;
use proptest::prelude::*;

const ROOM_MAP: &str = "room|wall -99 -99|wall 99 -99|wall 99 99|wall -99 99";
const ROCK_MAP: &str = "player (0 0 0)|solid rock (300 0 0) 20|trigger pad (0 0 300) 9";

/// The names of the findings for `map`, in which `|` represents a line break.
pub fn list_findings(map: &str) -> Vec<&'static str> {
    lint(&parse_map(&map.replace('|', "\n"))).unwrap().iter().map(|finding| finding.lint.name()).collect()
}

/// Asserts that `name` is the only finding for `map`, and that appending any one of `fixes` leaves no finding.
#[track_caller]
pub fn assert_only_finding(name: &str, map: &str, fixes: &[&str]) {
    assert_eq!(list_findings(map), [name], "{map}");
    fixes.iter().for_each(|fix| assert_eq!(list_findings(&format!("{map}{fix}")), [""; 0], "{map}{fix}"));
}

#[test]
fn invalid_start_positions_are_reported() {
    let fixes = [" off", " only=x|point p (0 0 0)|solid s (900 0 0) 1 flags=x", "|at 0f: teleport player (99 0 0)"];
    assert_only_finding("starts-in-solid", "solid rock (0 0 9) 9|player (0 0 0)", &fixes);
    assert_only_finding(
        "starts-in-solid",
        "actor a (0 0 9) 9|player (0 0 0)",
        &["|player (0 128 0)", "|player (0 0 50)"],
    );
    let pillar = format!("{ROOM_MAP}|room|floor 200|ceil 0|wall -9 -9|wall 9 -9|wall 0 9|player (0 0 0)");
    assert_only_finding("starts-in-solid", &pillar, &["|player (0 200 0)"]);
    assert_only_finding("starts-out-of-bounds", "bounds (1 0 1) (9 0 9)|player (0 0 0)", &["|player (1 0 1)"]);
    assert_only_finding(
        "starts-outside-rooms",
        &format!("{ROOM_MAP}|player (500 0 0)"),
        &["|ground 0", "|player (0 0 0)"],
    );
}

#[test]
fn arrivals_in_solids_are_reported() {
    let fixes = ["|at 1f: disable rock", "|at 1f: push rock (9 0 0)", "|at 1f: change player radius=1"];
    for step in ["teleport $1 (340 0 0)", "respawn player rock", "spawn player (300 0 0)"] {
        assert_only_finding("arrives-in-solid", &format!("{ROCK_MAP}|on touch player pad: {step}"), &fixes);
    }
    assert_only_finding(
        "arrives-in-solid",
        &format!("{ROCK_MAP}|on touch pad: teleport $2 (340 0 0)"),
        &["|actor ant (99 0 0) 1"],
    );
}

#[test]
fn rules_that_never_fire_are_reported() {
    let fixes = ["|at 1f: push rock (1 0 0)", "|routine r: wait 1f|at 1f: run r rock", "|change pad follows=player"];
    assert_only_finding("rule-never-fires", &format!("{ROCK_MAP}|on touch rock pad: stop"), &fixes);
    let filtered_map = format!("{ROCK_MAP} ignores=hero|change player flags=hero|on touch player pad: stop");
    assert_only_finding("rule-never-fires", &filtered_map, &["|at 1f: change player flags=ghost"]);
    assert_only_finding(
        "rule-never-fires",
        &format!("{ROCK_MAP} follows=player|on touch player pad: stop"),
        &["|at 1f: spawn player"],
    );
    assert_only_finding(
        "rule-never-fires",
        &format!("{ROCK_MAP}|on touch player player: stop"),
        &["|at 1f: spawn player"],
    );
    assert_only_finding("rule-never-fires", &format!("{ROCK_MAP}|trigger t pad 1 mass=1|on touch t pad: stop"), &[]);
    assert_only_finding(
        "rule-never-fires",
        &format!("{ROCK_MAP}|on bounds player: stop"),
        &["|bounds (-9 0 -9) (9 0 300)"],
    );
}

#[test]
fn unmatched_signals_and_flags_are_reported() {
    assert_only_finding("signal-never-sent", &format!("{ROCK_MAP}|on signal go rock: stop"), &["|at 1f: signal go *"]);
    let other_recipient_map = format!("{ROCK_MAP}|on signal go rock: stop|on signal go: stop|at 1f: signal go pad");
    assert_only_finding("signal-never-sent", &other_recipient_map, &["|on touch player: signal go $2"]);
    assert_only_finding(
        "signal-never-answered",
        &format!("{ROCK_MAP}|at 1f: signal go"),
        &["|on signal go: stop", "|expect signal go"],
    );
    assert_only_finding(
        "unknown-flag",
        &format!("{ROCK_MAP}|change rock ignores=ghost"),
        &["|at 1f: change player flags=ghost"],
    );
}

fn format_area(vertices: &[(i32, i32)]) -> String {
    vertices.iter().fold("player (0 0 0)|area a".to_owned(), |line, (x, z)| format!("{line} ({x} 0 {z})"))
}

#[test]
fn polygons_may_touch_themselves_but_not_cross() {
    assert_only_finding("polygon-crosses-itself", "room|wall 0 0|wall 9 9|wall 9 0|wall 0 9", &[]);
    assert_only_finding("polygon-crosses-itself", &format_area(&[(0, 0), (5, 5), (9, 9), (9, 1), (5, 5), (1, 9)]), &[]);
    let polygon_with_hole = [(0, 0), (9, 0), (9, 9), (0, 9), (0, 0), (3, 3), (3, 6), (6, 6), (6, 3), (3, 3)];
    assert_eq!(list_findings(&format_area(&polygon_with_hole)), [""; 0]);
    assert_eq!(list_findings(&format_area(&[(0, 0), (9, 0), (9, 9), (5, 0), (0, 9), (0, 0)])), [""; 0]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 3000, ..Default::default() })]
    #[test]
    fn sweep_line_matches_brute_force(vertices in prop::collection::vec((0..7, 0..7), 4..8)) {
        let edges: Vec<_> = vertices.iter().copied().zip(vertices.iter().copied().cycle().skip(1)).collect();
        type Vertex = (i32, i32);
        let compute_orientation = |(start, end): (Vertex, Vertex), point: Vertex| (end.0 - start.0) * (point.1 - start.1) - (end.1 - start.1) * (point.0 - start.0);
        let multiply_orientations = |edge, other_edge: (Vertex, Vertex)| compute_orientation(edge, other_edge.0) * compute_orientation(edge, other_edge.1);
        let mut pairs = (0..edges.len()).flat_map(|i| (i + 2..edges.len() - usize::from(i == 0)).map(move |j| (i, j)));
        let min_sign = pairs.by_ref().map(|(i, j)| multiply_orientations(edges[i], edges[j]).max(multiply_orientations(edges[j], edges[i])).signum()).min();
        // The orientation test is inconclusive if edges only touch.
        if min_sign != Some(0) {
            prop_assert_eq!(!list_findings(&format_area(&vertices)).is_empty(), min_sign == Some(-1));
        }
    }
}

#[test]
fn finding_is_reported_once_with_location_and_can_be_allowed() {
    let level = "solid rock (0 0 9) 9\nplayer (0 0 0)";
    let directory = TestDirectory::with_files(&[
        ("a.txt", "include level.map"),
        ("b.txt", "include level.map"),
        ("level.map", level),
    ]);
    assert_contains_in_order(
        &directory.run_sim(&["check", "."]).stdout,
        &["[starts-in-solid]", "level.map:2:1", "1 finding in 2 maps"],
    );
    let output = directory.run_sim(&["check", "a.txt", "--format", "jsonl"]);
    let finding = &parse_jsonl(&output.stdout)[0];
    assert_eq!(
        (output.exit_code, finding["name"].as_str(), finding["line"].as_u64()),
        (1, Some("starts-in-solid"), Some(2))
    );
    assert_eq!(directory.run_sim(&["check", ".", "--allow", "unknown-flag,starts-in-solid"]).exit_code, 0);
    assert_eq!(directory.run_sim(&["check", ".", "--allow", "nonsense"]).exit_code, 2);
    assert_only_finding("starts-in-solid", level, &[" # allow starts-in-solid: it climbs out"]);
    assert_only_finding("starts-in-solid", &format!("{level} # allow unknown-flag"), &[]);
}

#[test]
fn unreachable_triggers_are_reported() {
    let enclosed_map = "fence cage (-99 0 -99) (99 0 -99) (99 0 99) (-99 0 99) (-99 0 -99)|player (0 0 0)|trigger pad (50 0 50) 9|trigger exit (300 0 0) 9";
    let fixes = [
        " only=X|solid s (900 0 0) 1 flags=X",
        " radius=240",
        "|change cage height=9",
        "|on touch player pad: disable cage",
        "|on touch player pad: teleport player (200 0 0)",
        "|on touch pad: teleport $2 exit",
        "|script exit: goto player",
    ];
    assert_only_finding("unreachable-trigger", enclosed_map, &fixes);
    assert_only_finding(
        "unreachable-trigger",
        &format!("{enclosed_map}|on touch player exit: teleport player (200 0 0)"),
        &[],
    );
    assert_only_finding(
        "unreachable-trigger",
        "player (0 0 0)|trigger high (300 140 0) 9 9",
        &["|block step (250 0 -9) (350 20 9)"],
    );
}

#[test]
fn room_leaks_are_reported() {
    let format_map_with_gap =
        |span| format!("player (0 0 0)|room|wall -99 -99 {span}|wall 99 -99|wall 99 99|wall -99 99");
    assert_only_finding(
        "leak",
        &format_map_with_gap("0 32"),
        &["|ground 0", "|change player step=9", "|fence f (-99 0 -98) (99 0 -98)"],
    );
    assert_only_finding(
        "leak",
        &(format_map_with_gap("140 300") + "|ground none|bounds rooms"),
        &["|change player height=150"],
    );
    assert_eq!(list_findings(&format_map_with_gap("0 33")), [""; 0]);
}

#[test]
fn arrival_positions_are_checked_like_start_positions() {
    let room_map = format!("{ROOM_MAP}|player (0 0 0)");
    for step in ["teleport", "respawn", "spawn"] {
        let bounded_map = format!("bounds (-50 0 -50) (50 0 50)|player (0 0 0)|at 1f: {step} player (70 0 0)");
        assert_only_finding("arrives-out-of-bounds", &bounded_map, &["|bounds (-90 0 -90) (90 0 90)"]);
        assert_only_finding(
            "arrives-outside-rooms",
            &format!("{room_map}|at 1f: {step} player (300 0 0)"),
            &["|ground 0"],
        );
        assert_only_finding("arrives-in-solid", &format!("{room_map}|at 1f: {step} player (90 0 0)"), &[]);
        assert_eq!(list_findings(&format!("{room_map}|at 1f: {step} player (67 0 0)")), [""; 0]);
    }
    assert_only_finding("starts-in-solid", &format!("{ROOM_MAP}|player (90 0 0)"), &["|player (67 0 0)"]);
}

#[test]
fn respawn_loops_are_reported() {
    let level = "player (0 0 0)|trigger pit (0 0 300) 40|trigger fire (0 0 600) 40";
    for rules in [
        "on touch player pit: respawn player (0 0 310)",
        "on touch pit: respawn $2 pit",
        "on collision pit player: respawn $2 $1",
        "on touch player pit: respawn player pit max=3",
        "on touch player pit: respawn player fire|on touch player fire: respawn player",
        "player (0 0 300)|on touch player pit: respawn player",
    ] {
        assert_only_finding("respawn-loop", &format!("{level}|{rules}"), &[]);
    }
    for rules in [
        "on touch player pit: respawn player",
        "on touch player pit: respawn player (0 0 372)",
        "on touch player pit: respawn player pit max=1",
        "on touch player pit once: respawn player pit",
        "on touch player pit: wait 1s; respawn player pit",
        "on touch player pit: disable pit; respawn player pit",
        "on touch player pit: respawn player pit; teleport player (0 0 0)",
        "on touch player pit: respawn player pit|on respawn player: teleport player (0 0 0)",
        "counter n|on touch player pit if n == 0: add n 1; respawn player pit",
        "actor bat (0 0 -99) 5|on touch bat pit: respawn bat|on touch player fire: respawn player pit",
    ] {
        assert_eq!(list_findings(&format!("{level}|{rules}")), [""; 0], "{rules}");
    }
}

#[test]
fn impossible_forbidden_event_is_reported() {
    for check in ["expect no touch rock pad", "expect touch rock pad times 0"] {
        assert_only_finding("rule-never-fires", &format!("{ROCK_MAP}|{check}"), &["|at 1f: push rock (1 0 0)"]);
    }
}

#[test]
fn negated_allow_comment_has_no_effect() {
    let map = "solid rock (0 0 9) 9|player (0 0 0)";
    assert_only_finding(
        "starts-in-solid",
        &format!("{map} # never allow starts-in-solid"),
        &["; allow starts-in-solid"],
    );
}

#[test]
fn signal_expected_by_any_scenario_counts_as_handled() {
    let level = "player (0 0 0)\nat 1f: signal done";
    let directory = TestDirectory::with_files(&[("level.map", level), ("a.map", "include level.map")]);
    assert_contains_in_order(&directory.run_sim(&["check", "."]).stdout, &["[signal-never-answered]"]);
    directory.write_file("b.map", "include level.map\nexpect signal done");
    assert_contains_in_order(&directory.run_sim(&["check", "."]).stdout, &["0 findings in 2 maps"]);
}
