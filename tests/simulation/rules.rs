use crate::common::{get_error_message, get_last_position, list_events, trace_map};
use serde_json::json;

/// `a` crosses `t` between frames 2 and 4.
const CROSSING_MAP: &str =
    "counter n \n trigger t (25 0 0) 9 flags=T \n actor a (0 0 0) 1 \n script a: move (600 0 0) for 9f\n";

fn list_crossing_events(rules: &str, kinds: &str) -> Vec<String> {
    list_events(&format!("{CROSSING_MAP}{rules}"), kinds)
}

#[test]
fn pair_matches_in_either_order_and_binds_in_selector_order() {
    let rules = "on touch @T a: signal one $1 $2 \n on touch a t: signal two $1 $2 \n on touch t: signal three $1 $2 \n on touch * *: signal four $1";
    assert_eq!(
        list_crossing_events(rules, "signal"),
        ["2 signal t a one", "2 signal a t two", "2 signal t a three", "2 signal a four"]
    );
}

#[test]
fn events_are_dispatched_in_queue_order() {
    let rules =
        "at 1f: signal x; signal y \n on signal x: signal x2 \n on signal y: signal y2 \n on signal x2: add n 1";
    assert_eq!(
        list_crossing_events(rules, "signal counter"),
        ["1 signal x", "1 signal y", "1 signal x2", "1 signal y2", "1 counter n 1"]
    );
}

#[test]
fn mutual_contact_fires_rules_once() {
    let map = "counter touches \n counter pushes \n counter releases \n actor a (0 0 0) 5 \n actor b (10 0 0) 5
               script a: move (60 0 0) for 3f; move (-60 0 0) for 1f \n script b: move (-60 0 0) for 3f; move (60 0 0) for 1f
               on touch a b: add touches 1 \n on collision a b: add pushes 1 \n on release a b: add releases 1";
    assert_eq!(list_events(map, "touch").len(), 2);
    assert_eq!(trace_map(map).last().unwrap()["counters"], json!({"touches": 1, "pushes": 3, "releases": 1}));
}

#[test]
fn dropped_touch_drops_its_release() {
    let map = "counter n \n counter out \n trigger coin (0 0 0) 5 \n actor a (0 0 0) 1 \n actor b (3 0 0) 1
               on touch coin *: add n 1; remove $1 \n on release coin *: add out 1";
    assert_eq!(trace_map(map).last().unwrap()["counters"], json!({"n": 1, "out": 1}));
}

#[test]
fn collision_and_touch_of_new_contact_are_validated_together() {
    assert_eq!(
        list_crossing_events("on collision a t: remove t \n on touch a t: add n 1", "remove counter"),
        ["2 remove t", "2 counter n 1"]
    );
}

#[test]
fn contacts_after_teleport_on_same_move_are_dropped() {
    let map = "counter n \n trigger pad (20 0 0) 1 \n trigger coin (50 0 0) 1 \n actor a (0 0 0) 1 \n script a: move (6000 0 0) for 1f
               on touch a pad: teleport a (0 0 500) \n on touch a coin: add n 1";
    assert_eq!(list_events(map, "teleport counter"), ["1 teleport a"]);
}

#[test]
fn bidirectional_teleports_do_not_loop() {
    let pads = "trigger there (500 0 0) 9\n";
    for rules in [
        "on touch a t: teleport a there \n on touch a there: teleport a t",
        "when a touching t: teleport a there \n when a touching there: teleport a t",
        "on touch a t: signal out $1 \n on touch a there: signal back $1 \n on signal out: teleport $1 there \n on signal back: teleport $1 t",
    ] {
        assert_eq!(list_crossing_events(&format!("{pads}{rules}"), "teleport"), ["2 teleport a"]);
    }
}

#[test]
fn signal_is_dropped_for_absent_recipient_but_may_carry_removed_body() {
    assert_eq!(
        list_crossing_events("at 1f: signal hit t; signal hit t \n on signal hit t: add n 1; disable t", "counter"),
        ["1 counter n 1"]
    );
    assert_eq!(
        list_crossing_events("at 1f: remove a; signal hit t a \n on signal hit t a: add n 1", "signal counter"),
        ["1 signal t hit", "1 counter n 1"]
    );
}

#[test]
fn enabling_solid_is_deferred_while_it_overlaps_mover() {
    let door = "block door (15 0 -9) (35 0 9) off \n at 3f: enable door\n";
    assert_eq!(list_crossing_events(door, "enable"), ["4 enable door"]);
    assert_eq!(list_crossing_events(&format!("{door}at 4f: disable door"), "enable disable"), [""; 0]);
    assert_eq!(list_crossing_events(&format!("{door}at 4f: toggle door"), "enable disable"), [""; 0]);
}

#[test]
fn change_updates_only_affected_contacts() {
    let map = "trigger near (0 0 0) 5 flags=X \n trigger far (50 0 0) 5 \n actor a (0 0 0) 1
               at 1f: change a speed=5 \n at 2f: change a radius=60 ignores=X \n at 3f: change a radius=60";
    assert_eq!(
        list_events(map, "change touch release")[1..],
        ["1 change a", "2 change a", "2 release a near change", "2 touch a far change"]
    );
}

#[test]
fn spawn_numbers_copies_and_runs_their_scripts() {
    let map =
        "actor shot (0 0 0) 1 off \n counter shot.hp 3 \n trigger goal (20 0 0) 1 \n script shot: move (600 0 0) for 2f
               at 1f: spawn shot \n at 9f: spawn shot (0 0 0) \n on touch goal shot: add $2.hp -1; remove $2";
    assert_eq!(
        list_events(map, "spawn counter"),
        ["1 spawn shot#2", "3 counter shot#2 hp 2", "9 spawn shot#3", "11 counter shot#3 hp 2"]
    );
    assert_eq!(trace_map(map).last().unwrap()["counters"], json!({"shot.hp": 3, "shot#2.hp": 2, "shot#3.hp": 2}));
}

#[test]
fn respawn_resets_body_up_to_max_count() {
    let rules = "counter a.hp 5 \n on touch a t: add a.hp -1; change a radius=2; respawn a max=2";
    assert_eq!(
        list_crossing_events(rules, "respawn counter"),
        ["2 counter a hp 4", "2 respawn a", "4 counter a hp 4", "4 respawn a", "6 counter a hp 4"]
    );
}

#[test]
fn only_respawn_restores_removed_body() {
    assert_eq!(
        list_crossing_events(
            "at 1f: remove t; enable t; teleport t (0 0 0); toggle t \n at 3f: respawn @T",
            "remove enable teleport respawn touch"
        ),
        ["1 remove t", "3 respawn t", "3 touch a t respawn"]
    );
}

#[test]
fn run_replaces_script_from_next_frame() {
    let map = format!("{CROSSING_MAP}routine back: move (0 0 60) for 2f \n at 2f: run back a");
    assert_eq!(get_last_position(&map, "a"), [20.0, 0.0, 2.0]);
}

#[test]
fn waiting_rule_keeps_bindings_per_firing() {
    let map = "trigger coin (0 0 0) 5 \n trigger coin (20 0 0) 5 \n actor a (0 0 0) 1 \n script a: goto coin#2 \n on touch a coin: wait 10f; remove $2";
    assert_eq!(list_events(map, "remove"), ["10 remove coin", "12 remove coin#2"]);
}

#[test]
fn every_interval_is_independent_of_fps() {
    for fps in [1, 7, 60, 144] {
        let end_event =
            trace_map(&format!("fps {fps} \n frames {} \n counter n \n every 300ms: add n 1", fps * 30)).pop().unwrap();
        assert!((100..=101).contains(&end_event["counters"]["n"].as_i64().unwrap()), "{end_event}");
    }
}

#[test]
fn when_fires_on_each_rising_edge() {
    let rules =
        "when a touching t or a near (70 0 0) 5: add n 1 \n when n >= 1 once: signal first \n at 0f: signal zero";
    assert_eq!(
        list_crossing_events(rules, "counter signal"),
        ["0 signal zero", "2 counter n 1", "2 signal first", "7 counter n 2"]
    );
}

#[test]
fn operator_precedence_is_not_and_or() {
    let room = "room hall \n floor 0 \n ceil 200 \n wall -50 -50 \n wall -50 50 \n wall 500 50 \n wall 500 -50\n";
    for (condition, expected) in [
        ("n==0 or n == 1 and n == 2", true),
        ("not n == 0 and n == 1", false),
        ("not not a present", true),
        ("t is @T and not a is @T", true),
        ("a in hall and n <= n", true),
        ("t touching a", false),
    ] {
        let rules = format!("{room}at 0f:\n if {condition}:\n signal yes\n else\n signal no\n end\nend");
        assert_eq!(
            list_crossing_events(&rules, "signal"),
            [if expected { "0 signal yes" } else { "0 signal no" }],
            "{condition}"
        );
    }
}

#[test]
fn infinite_chain_or_loop_error_lists_source_lines() {
    let chain_error = get_error_message(
        "counter n \n at 1f: signal ping \n on signal ping: signal pong \n on signal pong: signal ping",
    );
    assert!(
        ["limit of 100", ":3:2: on signal ping", ":4:2: on signal pong"].iter().all(|part| chain_error.contains(part)),
        "{chain_error}"
    );
    let oscillation_error = get_error_message("counter n \n when n == 0: set n 1 \n when n == 1: set n 0");
    assert!(oscillation_error.contains("limit of 100") && oscillation_error.contains(":3:2"), "{oscillation_error}");
    let loop_error = get_error_message("counter n \n at 1f:\n repeat:\n set n 0\n end\n end");
    assert!(loop_error.contains("10 million") && loop_error.contains(":4:2: set n 0"), "{loop_error}");
}

#[test]
fn chain_of_exactly_100_rules_is_allowed() {
    let format_map = |length| {
        format!("counter n \n at 1f: signal next \n on signal next if n < {}: add n 1; signal next", length - 1)
    };
    assert_eq!(trace_map(&format_map(100)).last().unwrap()["counters"]["n"], 99);
    assert!(get_error_message(&format_map(101)).contains("limit of 100"));
}

#[test]
fn repeated_change_statements_preserve_per_body_attributes() {
    let format_actor = |index| {
        format!(
            "actor a{index} (0 0 {index}00) 5 speed={}\nscript a{index}: goto (600 0 {index}00); signal there self\n",
            index * 600
        )
    };
    let changes: String = (1..9).map(|index| format!("change a* step={index}\n")).collect();
    let map = (1..4).map(format_actor).collect::<String>() + &changes + "on signal there *: wait 1f";
    assert_eq!(list_events(&map, "signal"), ["21 signal a3 there", "31 signal a2 there", "61 signal a1 there"]);
}

#[test]
fn follower_touches_former_root_leader_after_reparenting() {
    let map = "frames 9 \n actor a (0 0 0) 5 velocity=(60 0 0) \n actor b (0 0 900) 5 velocity=(60 0 0)
        trigger t (0 0 300) 1 follows=a \n trigger u (0 0 0) 50 follows=t \n at 4f: change t follows=b";
    assert_eq!(list_events(map, "touch release"), ["4 touch a u change", "4 touch u a change"]);
}

#[test]
fn moving_trigger_that_becomes_follower_moves_only_with_leader() {
    let map = "frames 6 \n actor lead (0 0 900) 5 velocity=(60 0 0) \n trigger t (0 0 0) 50 velocity=(60 0 0)
        at 5f: change t follows=lead";
    assert_eq!(crate::common::get_last_position(map, "t"), [6.0, 0.0, 0.0]);
}
