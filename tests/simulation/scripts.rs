use crate::common::{format_event, get_last_position, list_events, trace_map};

const ACTOR: &str = "actor a (0 0 0) 1\n";

#[test]
fn durations_round_to_nearest_frame_and_at_least_one() {
    for (duration, expected_frame_count) in
        [("4f", 4), ("1.5s", 75), ("250ms", 13), ("1ms", 1), ("0f", 0), ("0.35S", 18)]
    {
        assert_eq!(
            list_events(&format!("fps 50\n{ACTOR}script a: move (1 0 0) for {duration}"), "move").len(),
            expected_frame_count,
            "{duration}"
        );
    }
}

#[test]
fn nested_block_header_consumes_rest_of_line() {
    let inline = format!(
        "{ACTOR}script a: move (60 0 0) for 1f; repeat 3: move (0 0 60) for 1f; repeat 2: move (60 0 0) for 1f"
    );
    let multiline = format!(
        "{ACTOR}script a:\n move (60 0 0) for 1f\n repeat 3:\n move (0 0 60) for 1f\n repeat 2: move (60 0 0) for 1f\n end\n repeat 0: stop\nend"
    );
    assert_eq!(get_last_position(&inline, "a"), [7.0, 0.0, 3.0]);
    assert_eq!(trace_map(&inline), trace_map(&multiline));
}

#[test]
fn goto_never_overshoots_and_next_step_starts_next_frame() {
    let map =
        format!("{ACTOR}script a: goto (25 99 0) speed=600; goto (25 0 0); signal there; goto (25 0 50) within=20");
    assert_eq!(list_events(&map, "signal"), ["4 signal there"]);
    assert_eq!(get_last_position(&map, "a"), [25.0, 0.0, 30.0]);
}

#[test]
fn goto_tracks_moving_solid_and_ends_on_contact() {
    let map = format!(
        "{ACTOR}actor b (100 0 0) 9 \n script b: move (60 0 0) for 9s \n script a: goto b speed=660; signal caught"
    );
    assert_eq!(list_events(&map, "touch signal"), ["9 touch a b", "10 signal caught"]);
}

#[test]
fn goto_is_stuck_after_one_second_of_insufficient_progress() {
    let map = format!("{ACTOR}fence f (101 0 -500) (101 0 500) \n script a: goto (200 0 0); signal next");
    assert_eq!(list_events(&map, "stuck signal"), ["120 stuck a", "121 signal next"]);
}

#[test]
fn loop_of_zero_length_gotos_advances_frames() {
    assert_eq!(
        format_event(trace_map(&format!("frames 9\n{ACTOR}script a: repeat: goto (0 0 0)")).last().unwrap()),
        "9 end"
    );
}

#[test]
fn later_script_or_player_overrides_earlier() {
    let map =
        "player (0 0 0) \n script player: move (60 0 0) for 5f \n player (0 0 100) \n script p*: move (0 0 60) for 1f";
    assert_eq!(get_last_position(map, "player"), [0.0, 0.0, 101.0]);
}

#[test]
fn disabled_body_resumes_remaining_move() {
    let map = format!("{ACTOR}script a: move (60 0 0) for 4f \n at 3f: disable a \n at 10f: enable a");
    assert_eq!(list_events(&map, "move"), ["1 move a", "2 move a", "10 move a", "11 move a"]);
}

#[test]
fn wait_until_true_condition_takes_no_frames() {
    let map = format!(
        "{ACTOR}counter n \n script a: wait until n == 0; signal one; wait until n > 0; signal two \n at 5f: add n 1"
    );
    assert_eq!(list_events(&map, "signal"), ["1 signal one", "6 signal two"]);
}

#[test]
fn run_ends_on_rest_frame_count_stop_or_limit() {
    for (statements, frame, reason) in [
        ("script a: wait 5f", 6, "rest"),
        ("script a: wait until not a present", 1, "rest"),
        ("frames 1000000000", 1_000_000_000, "frames"),
        ("frames 50 \n at 7f: stop", 7, "stop"),
        ("fps 2 \n script a: repeat: wait 1f", 1200, "limit"),
    ] {
        let end_event = trace_map(&format!("{ACTOR}{statements}")).pop().unwrap();
        assert_eq!(
            (end_event["frame"].as_u64().unwrap(), end_event["reason"].as_str().unwrap()),
            (frame, reason),
            "{statements}"
        );
    }
}

#[test]
fn long_goto_responds_to_state_changes() {
    let list_arrival_events = |rule| {
        let map = "actor a (0 0 0) 5 speed=600 \n script a: goto (2000 0 0); signal there \n on signal there: stop";
        list_events(&format!("{map} \n {rule}"), "signal stuck")
    };
    assert_eq!(list_arrival_events(""), ["201 signal there"]);
    assert_eq!(list_arrival_events("at 31f: change a speed=1200"), ["116 signal there"]);
    assert_eq!(list_arrival_events("at 31f: teleport a (1900 0 0)"), ["41 signal there"]);
    assert_eq!(list_arrival_events("at 31f: disable a; wait 10f; enable a"), ["211 signal there"]);
    assert_eq!(list_arrival_events("fence wall (305 0 -99) (305 0 99)"), ["120 stuck a", "121 signal there"]);
}
