//! Motion and events of replayed bodies.

use crate::common::{parse_jsonl, parse_map};
use crate::fixtures::*;
use proptest::prelude::*;

fn format_csv(rows: &str) -> String {
    format!("frame,actor,x,y,z\n{}", rows.replace(' ', "\n"))
}

fn load_with_recording(map: &str, recording: &str) -> mapsim::Map {
    load_map(&format!("{map}\nreplay log"), &[("log", recording)])
}

#[test]
fn position_is_interpolated_between_rows_and_frame_0_sets_start() {
    let map = load_with_recording("actor a (900 0 0) 1\nground -50", &format_csv("0,a,0,0,0 2,a,10,4,0 3,a,10,4,7"));
    let moves = parse_jsonl(&trace_to_jsonl(&map)).into_iter().filter(|event| event["event"] == "move");
    let moves: Vec<_> = moves.map(|event| format!("{} {}", event["frame"], event["pos"])).collect();
    assert_eq!(moves, ["1 [5.0,2.0,0.0]", "2 [10.0,4.0,0.0]", "3 [10.0,4.0,7.0]"]);
}

#[test]
fn solids_do_not_block_replayed_body() {
    let map = load_with_recording("actor a (0 0 0) 1\nblock wall (25 0 -9) (45 0 9)", &format_csv("10,a,100,0,0"));
    assert_eq!(list_contacts(&map), ["3 touch a wall", "5 release a wall"]);
}

#[test]
fn recording_overrides_script_moves_and_velocity() {
    let map = "actor a (0 0 0) 1 velocity=(0 0 600)\nscript a: move (600 0 0) for 1s\ntrigger t (20 0 0) 1";
    assert_eq!(list_contacts(&load_with_recording(map, &format_csv("2,a,20,0,0"))), ["2 touch a t"]);
}

#[test]
fn followers_move_with_leader_at_frame_0() {
    let map = "actor a (0 0 0) 1\ntrigger eye (10 0 0) 1 follows=a\nsolid post (110 0 0) 1";
    assert_eq!(list_contacts(&load_with_recording(map, &format_csv("0,a,100,0,0"))), ["0 touch eye post start"]);
}

#[test]
fn frame_0_translates_the_outline_of_a_block() {
    let map = "block lift (-5 0 -5) (5 0 5)\ntrigger t (104 0 0) 1\ntrigger origin (0 0 0) 1";
    assert_eq!(list_contacts(&load_with_recording(map, &format_csv("0,lift,100,0,0"))), ["0 touch lift t start"]);
}

#[test]
fn name_selects_one_body_as_in_trace() {
    let map = "actor a (0 0 0) 1\nactor a (0 0 50) 1\ntrigger t (20 0 25) 30";
    assert_eq!(
        list_contacts(&load_with_recording(map, &format_csv("0,a,-99,0,0 0,a#2,-99,0,50 1,a#2,20,0,50"))),
        ["1 touch a#2 t"]
    );
}

#[test]
fn multiple_recordings_are_merged() {
    let map = "actor a (0 0 0) 1\ntrigger t (20 0 0) 1\nreplay late.csv\nreplay early.csv";
    let map = load_map(map, &[("late.csv", &format_csv("9,a,30,0,0")), ("early.csv", &format_csv("2,a,20,0,0"))]);
    assert_eq!(list_contacts(&map), ["2 touch a t", "4 release a t"]);
}

#[test]
fn non_replayable_body_is_rejected() {
    let map = "player (0 0 0)\nblock door (0 0 90) (9 0 99)\ntrigger eye player 9 follows=player\nreplay log";
    let assert_rejected =
        |row, expected_parts: &[&str]| assert_load_error(map, &[("log", &format_csv(row))], expected_parts);
    assert_rejected("1,plyer,0,0,0", &["log:2:1", "row 2", "no body is named `plyer`", "did you mean `player`"]);

    assert_rejected("1,eye,0,0,0", &["`eye` cannot be replayed", "follower"]);
    assert_rejected("1,player,0,0,0 1,player,0,0,1", &["row 3", "two places on frame 1", "row 2"]);
}

#[test]
fn full_trace_replays_waits_teleports_followers_and_spawns() {
    let map = "player (0 0 0)
        trigger eye player 40 follows=player
        trigger pad (0 0 100) 9
        trigger goal (500 0 100) 9
        block door (900 0 0) (910 0 9)
        actor bee (0 0 -900) 1 off
        counter n
        script bee: move (60 0 0) for 3f
        script player: wait 9f; move (0 0 600) for 6f; wait 9f; move (0 0 600) for 20f
        on touch player pad: teleport player (500 0 0); disable door; add n 1; spawn bee";
    let trace = trace_to_jsonl(&parse_map(map));
    assert!(trace.contains("goal"));
    assert_eq!(trace_to_jsonl(&load_with_recording(map, &trace)), trace);
}

#[test]
fn displacement_from_rule_teleport_is_not_swept() {
    let map = "actor a (0 0 0) 1\ntrigger pad (10 0 0) 2\ntrigger pit (50 0 0) 2\ntrigger exit (90 0 0) 2\non touch a pad: teleport a exit";
    let recording = format_csv("1,a,9,0,0 2,a,10,0,0 3,a,90,0,0");
    assert_eq!(
        list_contacts(&load_with_recording(map, &recording)),
        ["1 touch a pad", "3 release a pad teleport", "3 touch a exit teleport"]
    );
}

#[test]
fn recording_advances_while_body_is_disabled_or_out_of_bounds() {
    let map = "actor a (0 0 0) 1\ntrigger t (25 0 0) 2\ntrigger t (85 0 0) 2\n";
    let expected = ["9 touch a t#2", "9 release a t#2"];
    assert_eq!(
        list_contacts(&load_with_recording(
            &format!("{map}change a off\nat 5f: enable a"),
            &format_csv("10,a,100,0,0")
        )),
        expected
    );
    assert_eq!(
        list_contacts(&load_with_recording(&format!("{map}bounds (-9 0 -9) (40 0 9)"), &format_csv("10,a,100,0,0")))
            [2..],
        expected
    );
}

#[test]
fn trace_keeps_duration_and_repeats_only_tangent_solid_contacts() {
    let format_level = |x: f64| format!("actor a (0 0 0) 1\nfence f ({x} 0 -9) ({x} 0 9)\n");
    let trace = trace_to_jsonl(&parse_map(&(format_level(26.0004) + "script a: move (600 0 0) for 5f")));
    assert_eq!(list_contacts(&load_with_recording(&format_level(26.0004), &trace)), ["3 touch a f"]);
    assert_eq!(list_contacts(&load_with_recording(&(format_level(26.0004) + "fps 120"), &trace)), ["6 touch a f"]);
    assert_eq!(list_contacts(&load_with_recording(&format_level(27.0), &trace)), [""; 0]);
    assert_eq!(list_contacts(&load_with_recording(&format_level(15.0), &trace)), ["2 touch a f", "2 release a f"]);
}

#[test]
fn no_recording_row_is_dropped() {
    let map = "actor a (0 0 0) 1\ntrigger t (20 0 0) 1";
    let json = r#"{"frame":1,"actor":"a","pos":[0,0,0],"event":"move"}
        {"frame":"2","actor":"a","pos":["20",0,0],"event":"dash"}"#;
    assert_eq!(list_contacts(&load_with_recording(map, json)), ["2 touch a t"]);
    let csv = "note,frame,actor,x,y,\"z\",\"a\nb\"\n#,1,a,20,0,0,\"\n,1,a,0,0,0\n\"c\nd\",2,a,20,0,0";
    assert_eq!(list_contacts(&load_with_recording(map, csv)), ["2 touch a t"]);
    for last_cell in ["", "\"x\""] {
        let recording = format!("frame,actor,x,y,z,note\n1,a,0,0,0,\"open\n2,a,20,0,0,{last_cell}");
        assert_load_error(&format!("{map}\nreplay log"), &[("log", &recording)], &["log:2", "quote"]);
    }
}

proptest! {
    #![proptest_config(create_proptest_config(48))]

    #[test]
    fn replayed_moves_reproduce_trigger_events(
        triggers in prop::collection::vec((-200..200, -200..200, 5..60), 1..12),
        segments in prop::collection::vec((-30..30, -30..30, 1..9, 0..4), 1..6),
    ) {
        let level: String = triggers.iter().map(|(x, z, radius)| format!("trigger t ({x} 0 {z}) {radius}.3\n")).collect();
        let level = level + "player (0 0 0)\n";
        let steps = segments.iter().map(|(x, z, move_frames, wait_frames)| format!("move ({} 0 {}) for {move_frames}f; wait {wait_frames}f", x * 60 + 30, z * 60));
        let scripted_map = parse_map(&format!("{level}script player: {}", steps.collect::<Vec<_>>().join("; ")));
        prop_assert_eq!(list_contacts(&load_with_recording(&level, &trace_to_jsonl(&scripted_map))), list_contacts(&scripted_map));
    }
}
