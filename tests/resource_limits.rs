//! Small inputs that demand much time or memory. Each must produce a result, or an error that names a limit.

mod common;

use common::{TestDirectory, get_error_message, parse_map};
use mapsim::Map;
use mapsim::check::{Lint, lint};

fn generate_lines(count: usize, format_line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| format_line(index) + "\n").collect()
}

fn has_finding(map: &str, expected: Lint) -> bool {
    lint(&parse_map(map)).unwrap().iter().any(|finding| finding.lint == expected)
}

#[test]
fn file_is_read_once_under_any_path_spelling() {
    let directory = TestDirectory::with_files(&[
        ("a.map", "point p (0 0 0)"),
        ("a.csv", "frame,actor,x,y,z\n1,player,5,0,0"),
        ("a.obj", "v 1 1 1\nf 1 1 1"),
    ]);
    for (line, file) in [("include _", "a.map"), ("replay _", "a.csv"), ("obj o _ (99 0 0)", "a.obj")] {
        let statements = generate_lines(5, |index| line.replace('_', &("./".repeat(index) + file)));
        directory.write_file("map.txt", format!("player (0 0 0)\n{statements}"));
        let map = Map::load(directory.get_path("map.txt")).unwrap();
        assert_eq!(map.files().filter(|path| path.ends_with(file)).count(), 1, "{line}");
    }
}

#[test]
fn unreachable_trigger_is_not_reported_above_start_position_limit() {
    let level = "player (0 0 0)\nbounds (-99 0 -99) (99999 0 99)\ntrigger prize (0 0 500) 9\n";
    let teleport_to_positions = |count| generate_lines(count, |index| format!("at 1f: teleport player ({index} 0 0)"));
    let teleport_to_selector = |count| {
        generate_lines(count, |index| format!("actor pad ({} 0 0) 1\nat 1f: teleport player pad", 99 + index * 9))
    };
    let actors = generate_lines(10_000, |index| format!("actor far ({} 0 -999) 1", index * 9));
    for generate_teleports in [&teleport_to_positions as &dyn Fn(usize) -> String, &teleport_to_selector] {
        assert!(has_finding(&format!("{level}{}", generate_teleports(3)), Lint::UnreachableTrigger));
        assert!(!has_finding(&format!("{level}{actors}{}", generate_teleports(200)), Lint::UnreachableTrigger));
    }
}

#[test]
fn routines_run_by_many_bodies_are_checked() {
    let actors = generate_lines(2000, |index| format!("actor a ({} 0 0) 1", index * 9))
        + "actor b (0 0 99) 1\ntrigger t (0 0 999) 1\n";
    for run_steps in ["run r_ a", "run r_ a; run r_ b"] {
        let routines = generate_lines(6000, |index| {
            format!("routine r_: wait 1f\nat 1f: {run_steps}").replace('_', &index.to_string())
        });
        assert!(has_finding(&format!("{actors}{routines}on touch t t: stop"), Lint::RuleNeverFires));
    }
}

#[test]
fn rendering_rejects_total_name_size_above_limit() {
    let long_name = "n".repeat(100_000);
    for declaration in
        [format!("trigger t{long_name} (0 0 0) 1"), format!("trigger t (0 0 0) 1\ncounter t.{long_name}")]
    {
        for format in ["svg", "html"] {
            let map = format!("{declaration}\nat 1f: repeat 400: spawn t*");
            let output = TestDirectory::with_files(&[]).run_sim_with_stdin(&["-", "--format", format], &map);
            assert!(output.exit_code == 2 && output.stderr.contains("30 MB of names"), "{:.300}", output.stderr);
        }
    }
}

#[test]
fn moving_inside_too_many_solids_fails_with_the_limit() {
    let map = "frames 3\nactor imp (0 0 0) 16 off\nat 1f: repeat 5002: spawn imp\nscript imp: move (100 0 0) for 1s";
    assert!(get_error_message(map).contains("`imp#2` moves inside other solids, and they are past the limit of 5000"));
}

#[test]
fn spawning_too_many_counters_fails_with_the_limit() {
    let counters = generate_lines(1000, |index| format!("counter t.c{index}"));
    let map = format!("trigger t (0 0 0) 1 off\n{counters}at 1f: repeat 10001: spawn t");
    assert!(get_error_message(&map).contains("past the limit of 10 million counters of spawned bodies"));
}
