//! Map discovery, exit codes, and the files that `sim test` writes.

use crate::common::TestDirectory;
use crate::{WALK_MAP, assert_contains_in_order};
use assert_cmd::prelude::*;

const FAILING_MAP: &str = "frames 90\nplayer (0 0 0)\ncounter gems\nexpect gems == 2";

#[test]
fn included_scenario_is_also_tested() {
    let directory = TestDirectory::with_files(&[
        ("maps/base.map", &format!("{WALK_MAP}expect no touch player gate")),
        ("maps/variant.map", "include base.map\nscript player: wait 1f"),
    ]);
    let output = directory.run_sim(&["test", "--update"]);
    assert_eq!(output.exit_code, 1);
    assert_contains_in_order(&output.stdout, &["FAILED   maps/base.map", "updated  maps/variant.map"]);
}

#[test]
fn path_without_maps_is_an_error_even_with_valid_paths() {
    let directory = TestDirectory::with_files(&[("a.map", WALK_MAP), ("data/package.json", r#"{"name":"game"}"#)]);
    for args in [&["check", "a.map", "data"][..], &["test", "--update", "a.map", "data"]] {
        let output = directory.run_sim(args);
        assert!(output.exit_code == 2 && output.stderr.contains("there are no maps"), "{output:?}");
    }
    assert_contains_in_order(&directory.run_sim(&["test", "a.map", "--fps", "30"]).stderr, &["nothing was checked"]);
}

#[test]
fn json_levels_are_checked_and_other_json_is_skipped() {
    let level = r#"{"type":"map","orientation":"orthogonal","width":4,"height":4,"tilewidth":8,"tileheight":8,"layers":
        [{"type":"objectgroup","name":"Items","objects":[{"id":1,"name":"gem","x":8,"y":8,"width":8,"height":8}]}]}"#;
    let directory =
        TestDirectory::with_files(&[("level.json", level), ("tiles.json", r#"{"type":"tileset","tilewidth":8}"#)]);
    assert_contains_in_order(&directory.run_sim(&["check", "."]).stdout, &["[not-checked]", "1 finding in 1 map\n"]);
    directory.write_file("malformed.json", format!("// edited\n{level}"));
    assert_contains_in_order(&directory.run_sim(&["check", "."]).stdout, &["1 finding in 1 map; 1 could not be read"]);
}

#[test]
fn update_does_not_record_failing_run() {
    let directory = TestDirectory::with_files(&[("maps/a.map", WALK_MAP)]);
    directory.run_sim(&["test", "--update"]);
    let expected = directory.read_file("snapshots/maps__a.map.snap");
    let looping_map = "fps 1\nplayer (0 0 0)\nscript player: repeat: wait 1s";
    for (map, message) in [
        (FAILING_MAP, "expect gems == 2"),
        (looping_map, "a `frames` line"),
        (&format!("{looping_map}\nexpect no stuck player"), "a `frames` line"),
    ] {
        directory.write_file("maps/a.map", map);
        let output = directory.run_sim(&["test", "--update"]);
        assert_eq!((output.exit_code, directory.read_file("snapshots/maps__a.map.snap")), (1, expected.clone()));
        assert_eq!(output.stderr.matches("error").count(), 1, "{}", output.stderr);
        assert_contains_in_order(&output.stderr, &[message]);
    }
}

#[test]
fn junit_has_every_map_with_file_line_and_time() {
    let directory = TestDirectory::with_files(&[("a.map", FAILING_MAP), ("b.map", "\nnonsense \u{1}")]);
    let output = directory.run_sim(&["test", "a.map", "b.map", "missing.map", "--junit", "-"]);
    let report = roxmltree::Document::parse(&output.stdout).unwrap();
    let cases = report.descendants().filter(|node| node.has_tag_name("testcase")).map(|case| {
        let attributes = ["file", "line", "time"].map(|name| case.attribute(name).unwrap());
        format!("{} {}", attributes.join(" "), case.first_element_child().unwrap().tag_name().name())
    });
    let expected = ["a.map 4 1.500 failure", "b.map 2 0.000 error", "missing.map 1 0.000 error"];
    assert_eq!(cases.collect::<Vec<_>>(), expected);
    assert_eq!(report.root_element().first_element_child().unwrap().attribute("time"), Some("1.500"));
    assert_contains_in_order(&output.stderr, &["FAILED   a.map"]);
}

#[test]
fn report_never_overwrites_input() {
    let directory = TestDirectory::with_files(&[
        ("a.map", "include level.map\nreplay path.csv"),
        ("broken.map", "include level.map\nreplay path.csv\nnonsense"),
        ("level.map", "player (0 0 0)"),
        ("path.csv", "frame,actor,x,y,z\n1,player,0,0,5"),
    ]);
    assert_eq!(directory.run_sim(&["test", "a.map", "--update"]).exit_code, 0);
    for input in ["level.map", "path.csv", "snapshots/a.map.snap"] {
        for map in ["a.map", "broken.map"] {
            let expected = directory.read_file(input);
            let output = directory.run_sim(&["test", map, "--junit", input]);
            assert_eq!((output.exit_code, directory.read_file(input)), (2, expected));
            assert_contains_in_order(&output.stderr, &["will not write over"]);
        }
    }
}

#[test]
fn closed_pipe_preserves_exit_code_and_report() {
    let directory = TestDirectory::with_files(&[("a.map", FAILING_MAP), ("b.map", "trigger gem (0 0 0) 1")]);
    directory.run_sim(&["a.map", "-o", "a.jsonl"]);
    directory.run_sim(&["b.map", "-o", "b.jsonl"]);
    for args in [&["test", "a.map", "--junit", "r.xml"][..], &["check", "b.map"], &["diff", "a.jsonl", "b.jsonl"]] {
        let (_, writer) = std::io::pipe().unwrap();
        directory.create_command(args).stdout(writer).assert().code(1);
    }
    assert_contains_in_order(&directory.read_file("r.xml"), &["<failure"]);
}

#[test]
fn snapshot_of_another_tool_is_not_stale() {
    let snapshot = "---\nsource: src/menu.rs\ninput_file: menus/main.ron\n---\nStart\n";
    let directory = TestDirectory::with_files(&[("maps/a.map", WALK_MAP), ("snapshots/menu.snap", snapshot)]);
    assert!(!directory.run_sim(&["test", "--update"]).stdout.contains("stale"));
}

#[cfg(target_os = "linux")]
#[test]
fn snapshot_of_non_utf8_map_name_is_not_stale() {
    use std::os::unix::ffi::OsStrExt;
    let directory = TestDirectory::with_files(&[("maps/a.map", WALK_MAP)]);
    std::fs::write(directory.get_path("maps").join(std::ffi::OsStr::from_bytes(b"caf\xe9.map")), WALK_MAP).unwrap();
    assert_contains_in_order(&directory.run_sim(&["test", "--update"]).stdout, &["2 snapshots written"]);
    assert!(!directory.run_sim(&["test", "maps/a.map"]).stdout.contains("stale"));
}

#[cfg(unix)]
#[test]
fn each_linked_directory_is_visited_once() {
    let directory = TestDirectory::with_files(&[("30/a.map", WALK_MAP)]);
    for index in 0..30 {
        directory.write_file(&format!("{index}/notes.md"), "");
        for link in ["left", "right"] {
            std::os::unix::fs::symlink(format!("../{}", index + 1), directory.get_path(&format!("{index}/{link}")))
                .unwrap();
        }
    }
    assert_contains_in_order(&directory.run_sim(&["check", "0"]).stdout, &["0 findings in 1 map\n"]);
}
