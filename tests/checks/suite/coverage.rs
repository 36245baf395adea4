//! `--coverage` and `--min-coverage`.

use crate::assert_contains_in_order;
use crate::common::TestDirectory;
use crate::game_fixtures::create_game;

const LEVEL: &str = "trigger key (200 0 0) 9
trigger door (0 0 200) 9
trigger lava (-200 0 0) 9
counter keys
on touch player key once: add keys 1
on touch player door if keys > 0: call open
on touch player lava: respawn player
routine open: if keys > 5: signal rich
player (0 0 0)
snapshot none
expect player present
";

fn create_suite() -> TestDirectory {
    TestDirectory::with_files(&[
        ("level.map", LEVEL),
        ("maps/key.txt", "include ../level.map\nscript player: goto key; goto door"),
        ("maps/nested/locked.txt", "# Offsets differ.\ninclude ../../level.map\nscript player: goto door"),
    ])
}

#[test]
fn coverage_is_merged_across_maps() {
    let directory = create_suite();
    let output = directory.run_sim(&["test", "--coverage", "out.info"]);
    assert_eq!(output.exit_code, 0);
    let expected_report = "not exercised (3):
  level.map:3: trigger `lava` at (-200 0 0) was never touched
  level.map:7: rule `on touch player lava` never ran
  level.map:8: branch `if keys > 5` was never true
coverage: 70.0% (rules 2/3, branches 3/4, triggers 2/3)";
    assert_contains_in_order(&output.stdout, &[expected_report]);
    let path = directory.get_path("level.map").canonicalize().unwrap();
    let records = "BRDA:6,0,0,1 BRDA:6,0,1,1 BRDA:8,0,0,0 BRDA:8,0,1,1 BRF:4 BRH:3 \
                   DA:1,1 DA:2,2 DA:3,0 DA:5,1 DA:6,2 DA:7,0 DA:8,1 LF:7 LH:5 end_of_record ";
    assert_eq!(directory.read_file("out.info"), format!("TN:\nSF:{}\n{}", path.display(), records.replace(' ', "\n")));
    assert_eq!(directory.run_sim(&["test", "--coverage", "-"]).stdout, directory.read_file("out.info"));
    let output = directory.run_sim(&["test", "--coverage", "maps/nested"]);
    assert_contains_in_order(&output.stdout, &["level.map:6: branch", "was never true", "1 passed"]);
}

#[test]
fn min_coverage_sets_the_exit_code() {
    let directory = create_suite();
    for (percentage, expected_exit_code) in [("70", 0), ("70%", 0), ("70.1", 1), ("101", 2), ("NaN", 2)] {
        assert_eq!(directory.run_sim(&["test", "--min-coverage", percentage]).exit_code, expected_exit_code);
    }
    directory.write_file("empty.txt", "player (0 0 0)\nsnapshot none\nexpect player present");
    assert_eq!(directory.run_sim(&["test", "empty.txt", "--min-coverage", "50"]).exit_code, 2);
}

#[test]
fn spent_rule_takes_no_branch_and_copy_counts_for_its_original() {
    let map = "trigger coin (0 0 0) 9 off\nplayer (0 0 0)\nsnapshot none\nexpect touch coin times 2
        at 1f: spawn coin; spawn coin\non touch coin if player present once: signal got";
    let output = TestDirectory::with_files(&[("maps/a.txt", map)]).run_sim(&["test", "--coverage"]);
    assert_contains_in_order(&output.stdout, &["not exercised (1)", "never false", "triggers 1/1", "1 passed"]);
}

#[test]
fn links_and_generated_rules_are_counted_for_each_object() {
    let directory = create_game(&[], "for @door: on touch player {self}: signal used\n");
    let scenario =
        "include ../game.txt\nplayer tile 2 1 in a\nscript player: walk b/coin\nsnapshot none\nexpect player in b";
    ["maps/a.txt", "maps/b.txt"].iter().for_each(|name| directory.write_file(name, scenario));
    assert_contains_in_order(
        &directory.run_sim(&["test", "--coverage"]).stdout,
        &["b.tmx:4: link `b/door`", "game.txt:3: rule", "b/door", "(rules 1/2, triggers 1/1, links 1/2)"],
    );
}

#[test]
fn arrival_in_a_link_does_not_take_it() {
    let map = "trigger a (200 0 0) 40\ntrigger b (900 0 0) 40\nlink a to b\nlink b to a\nplayer (0 0 0)
        script player: move (600 0 0) for 14f\nsnapshot none\nexpect touch player b";
    let output = TestDirectory::with_files(&[("maps/a.txt", map)]).run_sim(&["test", "--coverage"]);
    assert_contains_in_order(&output.stdout, &["maps/a.txt:4: link `b`", "(links 1/2)", "1 passed"]);
}

#[test]
fn coverage_file_replaces_no_input() {
    let directory = create_suite();
    directory.write_file("other.txt", LEVEL);
    directory.write_file("maps/key.txt", "include ../level.inc");
    directory.write_file("level.inc", LEVEL);
    for name in ["level.map", "level.inc", "maps/key.txt", "other.txt"] {
        let original_text = directory.read_file(name);
        let exit_code = directory.run_sim(&["test", "--coverage", name]).exit_code;
        assert_eq!((exit_code, directory.read_file(name)), (2, original_text), "{name}");
    }
    for [junit_path, lcov_path] in [["-", "-"], ["out", "./out"]] {
        let output = directory.run_sim(&["test", "--junit", junit_path, "--coverage", lcov_path]);
        assert_contains_in_order(&output.stderr, &["both write to"]);
    }
    for _ in 0..2 {
        assert_eq!(directory.run_sim(&["test", "--coverage", "coverage.txt"]).exit_code, 0);
    }
}
