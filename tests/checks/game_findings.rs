//! `sim check` and `sim init` on whole games.

use crate::assert_contains_in_order;
use crate::common::{TestDirectory, parse_jsonl};
use crate::game_fixtures::{ROOM, create_game, format_door, format_level, format_object, list_findings};

#[test]
fn sound_game_needs_no_start_and_reports_coverage() {
    let output = create_game(&[], "").run_sim(&["check", "."]);
    assert_eq!(output.exit_code, 0, "{output:?}");
    assert_contains_in_order(&output.stdout, &["2 links in 2 levels", "3 triggers in 2 levels", "0 findings in 1 map"]);
}

#[test]
fn faulty_arrival_is_one_finding() {
    for (destination, expected) in [
        ("bb 2,2", "broken-link"),
        (" 2,2", "broken-link"),
        ("b 0,2", "arrives-in-solid"),
        ("b 7,2", "arrives-out-of-bounds"),
        ("a 6556,2", "arrives-out-of-bounds"),
        ("b.tmx 1,1", "arrives-on-link"),
        ("b one,2", "load-error"),
    ] {
        let directory = create_game(&[format_door(2, [3, 3], destination)], "");
        assert_eq!(list_findings(&directory), [format!("{expected} a/door#2")], "{destination}");
    }
}

#[test]
fn finding_has_level_object_and_position() {
    let output =
        create_game(&[format_door(2, [3, 3], "b 0,2")], "").run_sim(&["check", "game.txt", "--format", "jsonl"]);
    let finding = &parse_jsonl(&output.stdout)[0];
    let fields = ["file", "line", "level", "id", "pos"].map(|key| finding[key].to_string());
    assert_eq!(fields, ["\"a.tmx\"", "5", "\"a\"", "2", "[35.0,0.0,35.0]"]);
    assert_eq!(finding["help"][0], "the nearest free cell is tile 1 2");
}

#[test]
fn link_graph_findings() {
    let directory = create_game(&[format_door(2, [1, 3], "c 1,1")], "report unreachable-area");
    directory.write_file("c.tmx", format_level("####### #.#...# #######", &[format_object(1, "key", "", [4, 1], &[])]));
    directory.write_file("d.tmx", format_level(ROOM, &[]));
    let expected = ["dead-end a/door#2", "unreachable-area c", "unreachable-trigger c/key", "unreachable-level d"];
    assert_eq!(list_findings(&directory), expected);

    directory.write_file("c.tmx", format_level(ROOM, &[format_door(1, [5, 3], "d 2,2")]));
    directory.write_file("d.tmx", format_level(ROOM, &[format_door(1, [1, 1], "c 4,3")]));
    assert_eq!(list_findings(&directory), ["no-return-path a/door#2"]);

    let hall = ".................";
    directory
        .write_file("c.tmx", format_level(hall, &[format_door(1, [16, 0], "d 2,0"), format_door(2, [9, 0], "a 2,3")]));
    directory.write_file("d.tmx", format_level(hall, &[format_door(1, [1, 0], "c 1,0")]));
    directory
        .write_file("a.tmx", format_level(ROOM, &[format_door(1, [5, 1], "b 2,1"), format_door(2, [1, 3], "c 8,0")]));
    assert_eq!(list_findings(&directory), ["mismatched-return-link d/door"]);
}

#[test]
fn off_grid_needs_nine_in_ten_on_the_grid() {
    let crooked = format_object(2, "crate", "solid", [2, 3], &[]).replace("x=\"20\"", "x=\"21\"");
    assert_eq!(list_findings(&create_game(std::slice::from_ref(&crooked), "")), [""; 0]);
    let objects: Vec<_> = (3..10).map(|id| format_object(id, "post", "solid", [0, 0], &[])).chain([crooked]).collect();
    assert_eq!(list_findings(&create_game(&objects, "")), ["off-grid a/crate"]);
}

#[test]
fn allow_waives_by_body_flag_or_level() {
    let door = [format_door(2, [3, 3], "b 0,2")];
    for scope in ["", "a", "a.tmx", "a*", "a/*", "door", "a/door#2", "@door"] {
        assert_eq!(
            list_findings(&create_game(&door, &format!("allow dead-end, arrives-in-solid {scope}"))),
            [""; 0],
            "{scope}"
        );
    }
    let findings = list_findings(&create_game(&door, "allow arrives-in-solid b"));
    assert_eq!(findings, ["unused-allow -", "arrives-in-solid a/door#2"]);
    let output = create_game(&door, "allow dead-ends").run_sim(&["check", "game.txt"]);
    assert!(output.exit_code == 2 && output.stderr.contains("did you mean `dead-end`?"), "{output:?}");
}

#[test]
fn baseline_survives_edits_and_admits_no_new_finding() {
    let directory = create_game(&[format_door(2, [3, 3], "b 0,2")], "");
    let check = |extra: &[&str]| directory.run_sim(&[&["check", "game.txt", "--baseline"], extra].concat());
    assert_eq!(check(&["known.tsv"]).exit_code, 2);
    assert_eq!(check(&["known.tsv", "--update"]).exit_code, 0);
    assert!(directory.read_file("known.tsv").ends_with("\narrives-in-solid\ta\tdoor#2\n"));
    let objects = [format_door(3, [1, 3], "b 0,1"), format_door(1, [5, 1], "b 2,1"), format_door(2, [2, 3], "b 0,2")];
    directory.write_file("a.tmx", format_level(ROOM, &objects));
    let output = check(&["known.tsv"]);
    assert_contains_in_order(&output.stdout, &["`a/door#3`", "1 finding in 1 map; 1 in the baseline"]);
    directory.write_file("notes.md", "mine");
    for path in ["a.tmx", "game.txt", "notes.md"] {
        let text = directory.read_file(path);
        assert_eq!((check(&[path, "--update"]).exit_code, directory.read_file(path)), (2, text));
    }
}

#[test]
fn unreadable_level_causes_no_other_finding() {
    let directory = create_game(&[format_door(2, [3, 3], "a 0,0")], "");
    directory.write_file("b.tmx", "<map");
    assert_eq!(list_findings(&directory), ["load-error b", "arrives-in-solid a/door#2"]);
    for format in ["text", "jsonl", "github", "html", "svg"] {
        let output = directory.run_sim(&["check", "game.txt", "--format", format]);
        assert!(output.exit_code == 2 && (output.stdout + &output.stderr).contains("load-error"), "{format}");
    }
    assert_eq!(directory.run_sim(&["game.txt"]).exit_code, 2);
}

#[test]
fn property_value_stays_one_name() {
    for value in ["b&quot;; stop #", "*", "@door", "{self}", "../b", "x&#10;::error::y %0A ##[error]", "&lt;script&gt;"]
    {
        let door = format_object(2, "gate", "gate", [3, 3], &[("Map", value)]);
        let directory = create_game(&[door], "for @gate: link {self} to {MAP}/coin");
        assert_eq!(list_findings(&directory), ["broken-link a/gate"], "{value}");
        let annotations = directory.run_sim(&["check", "game.txt", "--format", "github"]).stdout;
        assert!(annotations.starts_with("::warning file=a.tmx,line=5,col=1,title=broken-link::"), "{annotations}");
        assert!(
            !annotations.contains("\n::") && !annotations.contains("##[") && !annotations.contains(" %0A"),
            "{annotations}"
        );
        directory.run_sim(&["check", "game.txt", "-o", "report.html"]);
        let page = directory.read_file("report.html");
        assert!(page.contains("\"broken-link\"") && page.matches("<script").count() == 2);
    }
}

#[test]
fn invalid_game_statements_are_errors() {
    for (lines, expected) in [
        ("levels none/*.tmx", "no Tiled level or LDtk project matches"),
        ("levels *.tmx solid=Wals", "did you mean `Walls`?"),
        ("player tile 1 1", "needs `in LEVEL`"),
        ("player (1 0 1) in bb", "no level is named `bb`"),
        ("for @dor: change {self} off", "did you mean `door`?"),
        ("for @door: include {to}", "`for` cannot repeat `include`"),
        ("for coin: counter {self}.value {worth}", "add the test `where worth`"),
        ("script player: walk coin", "the player has no start"),
        ("read tiles as point", "a tile cannot be a point"),
    ] {
        let output = create_game(&[], lines).run_sim(&["game.txt"]);
        assert!(output.exit_code == 2 && output.stderr.contains(expected), "{lines}: {output:?}");
    }
}

#[test]
fn patterns_and_worlds_name_levels() {
    let level = format_level(ROOM, &[]);
    let directory = TestDirectory::with_files(&[
        ("maps/top.tmx", &level),
        ("maps/east/deep.tmx", &level),
        ("maps/package.json", "{}"),
        ("maps/all.world", r#"{"maps":[{"fileName":"east/deep.tmx"},{"fileName":"top.tmx"}]}"#),
    ]);
    for pattern in ["maps/**/*", "maps/**.tmx", "maps/all.world"] {
        directory.write_file("game.txt", format!("levels {pattern}\nplayer tile 1 1 in top"));
        assert_eq!(list_findings(&directory), ["unreachable-level east/deep"], "{pattern}");
    }
}

#[test]
fn way_over_a_platform_is_not_checked() {
    let ledge = "solid ledge tile 4 3 in a 8 30\ntrigger top (45 31 35) in a 3 5\n";
    let lift = "solid lift tile 3 3 in a 4 1 kinematic\nscript lift: move (0 29 0) for 1s\n";
    assert_eq!(list_findings(&create_game(&[], ledge)), ["unreachable-trigger -"]);
    assert_eq!(list_findings(&create_game(&[], &format!("{ledge}{lift}"))), ["not-checked a"]);
    assert_eq!(list_findings(&create_game(&[], lift)), [""; 0]);
}

#[test]
fn room_with_a_teleporter_is_no_dead_end() {
    for (lines, expected) in
        [("", &["dead-end a/door"][..]), ("on touch player pad: teleport player tile 2 2 in a", &[])]
    {
        let directory = create_game(&[], &format!("player tile 1 1 in a\n{lines}"));
        directory.write_file("b.tmx", format_level(ROOM, &[format_object(1, "pad", "", [5, 3], &[])]));
        assert_eq!(list_findings(&directory), expected);
    }
}

#[test]
fn unreachable_way_back_is_one_finding() {
    let directory = create_game(&[], "player tile 1 1 in a");
    let doors = [format_door(1, [0, 1], "a 4,1"), format_door(2, [5, 3], "b 3,3")];
    directory.write_file("b.tmx", format_level(ROOM, &doors));
    assert_eq!(list_findings(&directory), ["unreachable-trigger b/door#1"]);
}
