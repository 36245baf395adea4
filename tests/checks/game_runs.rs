//! Scenarios in whole games: links, `read`, `for`, and positions in levels.

use crate::common::TestDirectory;
use crate::game_fixtures::{ROOM, create_game, format_door, format_level, format_object, run_scenario};

const START: &str = "player tile 1 1 in a\n";

#[test]
fn walk_uses_the_needed_link_and_avoids_others() {
    let directory = create_game(&[format_door(2, [3, 1], "a 1,3")], START);
    let lines =
        "script player: walk coin; walk tile at 11 39 in a\nexpect player in a and player near (15 0 35) in a 0.01";
    let expected = ["touch a/door#1 a", "teleport b", "touch b/coin b", "touch b/door b", "teleport a"];
    assert_eq!(run_scenario(&directory, lines, "touch,teleport,stuck"), expected);
}

#[test]
fn arrival_sets_off_no_link_until_the_player_comes_back() {
    let directory = create_game(&[], &format!("{START}link a/door to b/door"));
    let events = run_scenario(&directory, "script player: walk a/door; wait 1s; expect player in b", "touch,teleport");
    assert_eq!(events, ["touch a/door a", "teleport b", "touch b/door b"]);
    let events = run_scenario(&directory, "script player: walk a/door; walk tile 2 3 in a", "teleport,stuck");
    assert_eq!(events, ["teleport b", "teleport a"]);
}

#[test]
fn walk_is_stuck_if_only_a_link_is_in_the_way_or_no_link_leads_there() {
    let directory = create_game(&[], "");
    directory.write_file("c.tmx", format_level("####### #.....# #######", &[format_door(1, [3, 1], "a 1,1")]));
    let lines = "player tile 1 1 in c\nscript player: walk tile 5 1 in c";
    assert_eq!(run_scenario(&directory, lines, "teleport,stuck"), ["stuck c"]);
    let lines = "player tile 1 1 in a\nscript player: walk tile 5 1 in c";
    assert_eq!(run_scenario(&directory, lines, "teleport,stuck"), ["stuck a"]);
}

#[test]
fn broken_link_fails_the_run_only_if_touched() {
    let directory = create_game(&[format_door(2, [1, 3], "nowhere 1,1")], START);
    assert_eq!(run_scenario(&directory, "script player: walk coin", "teleport"), ["teleport b"]);
    directory.write_file("scenario.map", "include game.txt\nscript player: walk a/door#2");
    let output = directory.run_sim(&["scenario.map"]);
    assert!(output.exit_code == 2 && output.stderr.contains("`nowhere`, which does not exist"), "{output:?}");
}

#[test]
fn doors_pair_by_properties_and_arrive_at_a_free_position() {
    let gate = |id, cell, code| format_object(id, "gate", "gate", cell, &[("code", code)]);
    let directory =
        create_game(&[gate(2, [1, 3], "*")], "for @gate where code=\"{c}\": link {self} to @gate where code={c}");
    let half_in_wall = gate(4, [5, 1], "*").replace("x=\"50\"", "x=\"55\"");
    directory.write_file("b.tmx", format_level(ROOM, &[gate(3, [1, 3], "other"), half_in_wall]));
    let lines = "player tile 1 1 in a\nscript player: walk a/gate\nexpect player near (56.25 0 15) in b 0.01";
    assert_eq!(run_scenario(&directory, lines, "teleport"), ["teleport b"]);
}

#[test]
fn levels_do_not_meet_and_names_select_in_all() {
    let directory = create_game(&[format_object(2, "coin", "", [5, 3], &[])], "player tile 5 3 in a");
    assert_eq!(
        run_scenario(&directory, "at 1f: remove coin", "touch,remove"),
        ["touch a/coin a", "remove a", "remove b"]
    );
    assert_eq!(run_scenario(&directory, "at 1f: remove b/c*", "remove"), ["remove b"]);
    directory.write_file("scenario.map", "include game.txt\ntrigger shot tile 1 1 in a 1 velocity=(3000 0 0)");
    let output = directory.run_sim(&["scenario.map"]);
    assert!(output.exit_code == 2 && output.stderr.contains("`shot` is past the limit"), "{output:?}");
}

#[test]
fn read_and_for_apply_to_an_included_level() {
    let reference = r#"<property name="Opens" type="object" value="2"/></properties>"#;
    let objects = [
        format_object(1, "lever", "", [1, 0], &[]).replace("</properties>", reference),
        format_object(2, "gate", "", [5, 0], &[("locked", "")]),
    ];
    let directory = TestDirectory::with_files(&[("pond.tmx", &format_level("..~~...", &objects))]);
    let run_lines = |lines: &str| {
        let game = "for * where opens: on touch player {self}: disable {opens}\ninclude pond.tmx\nplayer tile 0 0\n";
        directory.write_file("game.txt", format!("{game}read objects as solid where lock*=\"\"\n{lines}"));
        run_scenario(&directory, "script player: goto tile 6 0", "touch,disable")
    };
    assert_eq!(run_lines(""), ["touch lever", "disable", "touch Walls"]);
    assert_eq!(run_lines("read tiles as trigger where depth=2"), ["touch lever", "disable", "touch Walls"]);
    let lines =
        "read each tile as trigger where tileset=stone id=1\nread objects as nothing where name=lever not opens";
    assert_eq!(run_lines(lines), ["touch lever", "disable", "touch water#1", "touch water#2"]);
    let lines =
        "read tiles as nothing\nread objects as trigger inset=5 where id=2\nread objects as solid inset=-1 where id=2";
    assert_eq!(run_lines(lines), ["touch lever", "disable"]);
}

#[test]
fn inset_moves_each_side() {
    let directory =
        TestDirectory::with_files(&[("a.tmx", &format_level(".....", &[format_object(1, "box", "", [3, 0], &[])]))]);
    for (inset, x) in [(2, 28.25), (-2, 24.25)] {
        directory.write_file("game.txt", format!("levels a.tmx\nread objects as solid inset={inset}\nplayer tile 0 0"));
        let lines = format!("script player: goto box\nexpect player near ({x} 0 5) 0.01");
        assert_eq!(run_scenario(&directory, &lines, "touch"), ["touch a/box a"]);
    }
}

#[test]
fn trace_of_a_game_replays() {
    let directory = create_game(&[], START);
    let expected = run_scenario(&directory, "script player: walk coin", "touch");
    directory.run_sim(&["scenario.map", "--events", "all", "-o", "run.jsonl"]);
    assert_eq!(run_scenario(&directory, "replay run.jsonl", "touch"), expected);
}

#[test]
fn game_keywords_are_names_in_a_plain_map() {
    let map = "point tile (0 0 90)\ntrigger t tile 5 10\ntrigger link (0 0 40) 1\nplayer (0 0 0)\nlink link to tile\n\
        script player: walk link\nexpect teleport player then touch player t";
    assert_eq!(TestDirectory::with_files(&[]).run_sim_with_stdin(&["-"], map).exit_code, 0);
}
