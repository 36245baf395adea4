mod coverage;
mod snapshot_kinds;

use crate::common::{TestDirectory, get_project_path};
use crate::{WALK_MAP, assert_contains_in_order};

const SNAPSHOT_PATH: &str = "snapshots/maps__a.txt.snap";

fn create_directory_with_snapshots(files: &[(&str, &str)]) -> TestDirectory {
    let directory = TestDirectory::with_files(files);
    assert_eq!(directory.run_sim(&["test"]).exit_code, 1, "a missing snapshot fails");
    assert_eq!(directory.run_sim(&["test", "--update"]).exit_code, 0);
    directory
}

#[test]
fn examples_pass_without_findings() {
    let [maps, snapshots] = ["maps", "snapshots"].map(|name| get_project_path(name).display().to_string());
    for args in [&["test", &maps, "--snapshots", &snapshots][..], &["check", &maps]] {
        let output = TestDirectory::with_files(&[]).run_sim(args);
        assert_eq!(output.exit_code, 0, "{}{}", output.stdout, output.stderr);
    }
}

#[test]
fn changed_trace_is_reported_and_snapshot_is_kept() {
    let map = format!("{WALK_MAP}trigger \"a (b)=c\" (0 0 300) 1\ncounter n\nat 1f: add n 1; signal go");
    let directory = create_directory_with_snapshots(&[("maps/a.txt", &map)]);
    let reencoded_snapshot = format!("\u{feff}{}", directory.read_file(SNAPSHOT_PATH).replace('\n', "\r\n"));
    directory.write_file(SNAPSHOT_PATH, &reencoded_snapshot);
    assert_eq!(directory.run_sim(&["test", "./maps/../maps/a.txt"]).exit_code, 0);
    directory.write_file("maps/a.txt", map.replace("200", "250"));
    let output = directory.run_sim(&["test"]);
    assert_eq!((output.exit_code, directory.read_file(SNAPSHOT_PATH)), (1, reencoded_snapshot));
    assert_contains_in_order(
        &output.stdout,
        &["FAILED", "frame 17\n", "touch player gate: frame 17, now 22", "sim maps/a.txt -o run.html"],
    );
}

#[test]
fn corrupt_snapshot_fails_until_updated() {
    let directory = create_directory_with_snapshots(&[("maps/a.txt", WALK_MAP)]);
    let original_snapshot = directory.read_file(SNAPSHOT_PATH);
    directory.write_file(SNAPSHOT_PATH, original_snapshot.replace("fps=60\n", "fps=60\n<<<<<<< HEAD\n"));
    assert_contains_in_order(&directory.run_sim(&["test"]).stderr, &["a.txt.snap:6:1"]);
    directory.run_sim(&["test", "--update"]);
    assert_eq!(directory.read_file(SNAPSHOT_PATH), original_snapshot);
}

#[test]
fn snapshot_paths_are_unique_and_only_orphans_are_stale() {
    let names = ["maps/a/b.txt", "maps/c/b.txt", "maps/a__b.txt", "maps/a/b.MAP", "maps/a_/b.txt", "maps/a/_b.txt"];
    let directory = create_directory_with_snapshots(&names.map(|name| (name, WALK_MAP)));
    assert_eq!(std::fs::read_dir(directory.get_path("snapshots")).unwrap().count(), names.len());
    assert!(!directory.run_sim(&["test", "maps/c"]).stdout.contains("stale"));
    std::fs::remove_file(directory.get_path("maps/c/b.txt")).unwrap();
    assert_contains_in_order(&directory.run_sim(&["test", "--update"]).stdout, &["stale", "maps__c__b.txt.snap"]);
    assert!(directory.get_path("snapshots/maps__c__b.txt.snap").exists());
}

#[test]
fn continues_after_invalid_map_and_skips_include_only_files() {
    let directory = TestDirectory::with_files(&[
        ("maps/a.txt", "include parts\\level.map\nnonsense"),
        ("maps/b <&>.txt", &format!("{WALK_MAP}expect no touch gate")),
        ("maps/c.txt", WALK_MAP),
        ("maps/cycle.txt", "include cycle.txt"),
        ("maps/parts/level.map", "on touch player: stop"),
    ]);
    let output = directory.run_sim(&["test", "--update", "--junit", "out.xml"]);
    assert_eq!(output.exit_code, 2);
    let summary = "1 passed, 1 failed, 2 broken; 1 snapshot written; 1 file only included";
    assert_contains_in_order(
        &output.stdout,
        &["BROKEN   maps/a.txt", "FAILED", "sim 'maps/b <&>.txt' -o", "updated", "cycle.txt", summary],
    );
    let xml = directory.read_file("out.xml");
    let xml = roxmltree::Document::parse(&xml).unwrap();
    let cases = xml.descendants().filter(|node| node.has_tag_name("testcase"));
    let cases: Vec<_> = cases.map(|case| case.first_element_child().map(|element| element.tag_name().name())).collect();
    assert_eq!(cases, [Some("error"), Some("failure"), None, Some("error")]);
}

#[test]
fn fps_flag_checks_expectations_without_snapshots() {
    let directory = TestDirectory::with_files(&[("maps/a.txt", &format!("{WALK_MAP}expect touch gate at 17f"))]);
    assert_eq!(directory.run_sim(&["test", "--fps", "60"]).exit_code, 0);
    let output = directory.run_sim(&["test", "--fps", "30,60"]);
    assert_eq!((output.exit_code, directory.list_file_names()), (1, vec!["maps".to_owned()]));
    assert_contains_in_order(
        &output.stdout,
        &["FAILED   maps/a.txt at 30 fps", "--fps 30 -o run.html", "ok", "1 passed, 1 failed"],
    );
}

#[test]
fn finding_no_maps_is_an_error() {
    assert_eq!(TestDirectory::with_files(&[]).run_sim(&["test"]).exit_code, 2);
    assert_contains_in_order(
        &TestDirectory::with_files(&[("maps/notes.md", "")]).run_sim(&["test"]).stderr,
        &["there are no maps"],
    );
}
