//! Logs and baselines as games and editors write them, and template copies in conditions.

mod common;

use common::TestDirectory;

#[test]
fn all_ranges_over_copies_and_not_their_template() {
    let map = "area zone (90 0 -20) (110 0 70)\nactor ghost (0 0 0) 4 off flags=npc\nreplay log.csv template=ghost
        when all @npc touching zone: signal gathered\nexpect signal gathered at 2f";
    let log = "frame,actor,x,y,z\n0,a,100,0,0\n1,b,0,0,50\n2,b,100,0,50\n5,a,100,0,0\n5,b,100,0,50";
    let output = TestDirectory::with_files(&[("map.txt", map), ("log.csv", log)]).run_sim(&["map.txt"]);
    assert_eq!(output.exit_code, 0, "{}", output.stderr);
}

#[test]
fn invalid_time_in_a_skipped_first_row_is_an_error() {
    let trace = "{\"frame\":0,\"event\":\"start\",\"version\":1,\"fps\":60}\n{\"frame\":9,\"event\":\"end\"}";
    let directory = TestDirectory::with_files(&[("a", trace), ("b", "t,event,other\nn/a,load,\n2,touch,coin")]);
    let output = directory.run_sim(&["diff", "a", "b", "time=t"]);
    assert!(output.exit_code == 2 && output.stderr.contains("row 2: t is `n/a`"), "{output:?}");
}

#[test]
fn baseline_accepts_backslashes_and_any_line_ending() {
    let directory = TestDirectory::with_files(&[("maps/a.txt", "player (0 0 0)\non signal x: stop")]);
    for line_ending in ["\r\n", "\r"] {
        directory.write_file("known.tsv", ["# Known", "signal-never-sent\tmaps\\a.txt\tx", ""].join(line_ending));
        let output = directory.run_sim(&["check", "maps", "--baseline", "known.tsv"]);
        assert!(output.exit_code == 0 && output.stdout.contains("1 in the baseline"), "{output:?}");
    }
}

#[test]
fn check_on_a_template_name_is_reported_as_unable_to_fail() {
    let map = "trigger zone (100 0 0) 9\nactor ghost (0 0 0) 4 off\nreplay log.csv template=ghost\nexpect no touch ghost zone";
    let directory = TestDirectory::with_files(&[("map.txt", map), ("log.csv", "frame,actor,x,y,z\n0,a,100,0,0")]);
    let output = directory.run_sim(&["check", "map.txt"]);
    assert!(format!("{output:?}").contains("this check can never fail: a replay's template"), "{output:?}");
}
