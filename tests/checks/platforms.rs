use crate::common::TestDirectory;

const LEVEL: &str = "ground 0\nplayer (0 0 0)\nblock lift (100 0 -50) (200 10 50)\nblock vault (200 0 -50) (400 500 50)
trigger gem (300 500 0) 9 9\ntrigger coin (150 250 0) 9 9\n";

fn check_map(lines: &str) -> String {
    let output = TestDirectory::with_files(&[("map.txt", &format!("{LEVEL}{lines}"))]).run_sim(&["check", "map.txt"]);
    output.stdout + &output.stderr
}

#[test]
fn lift_serves_its_stops_and_its_shaft() {
    for lines in [
        "script lift: repeat: move (0 490 0) for 1s; move (0 -490 0) for 1s",
        "routine up: goto (150 490 0)\non touch player lift: run up lift",
    ] {
        assert!(check_map(lines).contains("0 findings"), "{lines}");
    }
}

#[test]
fn lift_that_stops_short_leaves_the_top_unreachable() {
    let report = check_map("script lift: goto (150 300 0)");
    assert!(report.contains("cannot reach `gem`") && !report.contains("cannot reach `coin`"), "{report}");
}

#[test]
fn lift_with_unknown_stops_is_not_checked() {
    assert!(check_map("change lift velocity=(0 9 0)").contains("[not-checked]"));
}
