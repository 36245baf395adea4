//! `sim check` and `sim init` on LDtk projects.

use crate::common::{TestDirectory, parse_jsonl};
use crate::ldtk_fixtures::*;
use serde_json::{Value, json};

const GAME: &str = "levels p.ldtk\nfor Stairs: link {self} to {to}";

fn create_directory(levels: &[Value], is_external: bool) -> TestDirectory {
    TestDirectory::with_files(&borrow_files(&format_files(create_project(levels), is_external)))
}

/// The exit code, and each finding as its name, its level and its id.
fn list_findings(directory: &TestDirectory, file: &str) -> (i32, Vec<String>) {
    let output = directory.run_sim(&["check", file, "--format", "jsonl"]);
    let format_finding = |finding: &Value| {
        ["name", "level", "id"].iter().filter_map(|key| finding[key].as_str()).collect::<Vec<_>>().join(" ")
    };
    (output.exit_code, parse_jsonl(&output.stdout).iter().map(format_finding).collect())
}

/// `A` is open to `B`, which has a sealed chest, and stairs to `C`.
fn create_levels() -> [Value; 3] {
    let entities = [create_stairs("down", [1, 1], "C", "up"), create_entity("Chest", "sealed", [3, 1], &[])];
    [
        create_level("A", [0, 0], "### #.. ###", &[create_entity("Player", "p", [1, 1], &[])]),
        create_level("B", [30, 0], "##### ..#.# #####", &entities),
        create_level("C", [0, 30], "#### #..# ####", &[create_stairs("up", [1, 1], "B", "down")]),
    ]
}

#[test]
fn finding_names_the_level_the_entity_and_its_line() {
    for (is_external, file) in [(false, "p.ldtk"), (true, "p/B.ldtkl")] {
        let directory = create_directory(&create_levels(), is_external);
        directory.write_file("game.txt", GAME);
        directory.write_file("world.txt", GAME.replace("levels", "include"));
        for map in ["game.txt", "world.txt"] {
            assert_eq!(list_findings(&directory, map), (1, vec!["unreachable-trigger B sealed".to_owned()]));
            let finding = parse_jsonl(&directory.run_sim(&["check", map, "--format", "jsonl"]).stdout).remove(0);
            assert_eq!((&finding["file"], &finding["pos"]), (&json!(file), &json!([35.0, 0.0, 15.0])));
            assert!(finding["message"].as_str().unwrap().contains("Chest` (entity sealed, tile 3 1"), "{finding}");
            let line_index = finding["line"].as_u64().unwrap() as usize - 1;
            assert!(directory.read_file(file).lines().nth(line_index).unwrap().contains("\"Chest\""));
            directory.write_file("allowed.txt", format!("include {map}\nallow unreachable-trigger B"));
            assert_eq!(list_findings(&directory, "allowed.txt"), (0, Vec::new()));
        }
    }
}

#[test]
fn level_that_adjoins_only_by_a_wall_is_unreachable() {
    let directory = create_directory(&create_levels(), false);
    directory.write_file("game.txt", "levels p.ldtk\nread objects as nothing where not class=Player");
    assert_eq!(list_findings(&directory, "game.txt").1, ["unreachable-level C"]);
}

#[test]
fn check_of_a_project_covers_each_depth() {
    let mut levels = create_levels();
    levels[2] = create_level(
        "C",
        [0, 0],
        ".#.",
        &[create_entity("Player", "q", [0, 0], &[]), create_entity("Key", "up", [2, 0], &[])],
    );
    levels[2]["worldDepth"] = json!(1);
    let directory = create_directory(&levels, true);
    directory.write_file("p/backups/id_2026-01-02_03-04-05/p.ldtk", "{");
    for path in ["p.ldtk", "."] {
        assert_eq!(list_findings(&directory, path).1, ["unreachable-trigger B sealed", "unreachable-trigger C up"]);
    }
    directory.write_file("depth.txt", "include p.ldtk depth=0\nfor Stairs: link {self} to {to}");
    assert_eq!(list_findings(&directory, "depth.txt").1, ["unreachable-trigger B sealed"]);
}

#[test]
fn unreadable_level_leaves_the_rest_checked() {
    let mut levels = create_levels().to_vec();
    levels.push(create_level("D", [100, 0], ".", &[]));
    for is_external in [false, true] {
        levels[2]["layerInstances"][1]["intGridCsv"] = json!([0]);
        let directory = create_directory(&levels, is_external);
        directory.write_file("game.txt", GAME);
        let expected = ["load-error C", "unreachable-level D"].map(str::to_owned);
        assert_eq!(list_findings(&directory, "game.txt"), (2, expected.into()));
    }
}

#[test]
fn several_projects_qualify_their_levels() {
    let directory = create_directory(&create_levels(), false);
    directory.write_file("q.ldtk", directory.read_file("p.ldtk"));
    directory.write_file("game.txt", GAME.replace("p.ldtk", "*.ldtk"));
    assert_eq!(
        list_findings(&directory, "game.txt").1,
        ["unreachable-trigger p/B sealed", "unreachable-trigger q/B sealed"]
    );
}

#[test]
fn init_includes_one_space_and_lists_several() {
    let mut levels = create_levels();
    for (depth, statement) in [(0, "\ninclude p.ldtk solid=wall\n"), (1, "\nlevels p.ldtk solid=wall\n")] {
        levels[2]["worldDepth"] = json!(depth);
        let directory = create_directory(&levels, false);
        assert_eq!(directory.run_sim(&["init"]).exit_code, 0);
        assert!(directory.read_file("game.txt").contains(statement), "{}", directory.read_file("game.txt"));
        assert_eq!(list_findings(&directory, "game.txt").1, ["unreachable-trigger B sealed"]);
    }
}
