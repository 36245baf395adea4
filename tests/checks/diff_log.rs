//! `sim diff` on a trace and a game's log, and the pairing that it shares with a diff of two traces.

use crate::assert_contains_in_order;
use crate::common::{CommandOutput, TestDirectory, parse_jsonl};
use serde_json::json;

/// Each of the comma-separated `events` is `FRAME KIND ACTOR OTHER`, optionally followed by more JSON fields. An absent
/// body is `-`.
fn format_trace(events: &str) -> String {
    let format_line = |event: &str| {
        let words: Vec<_> = event.split(' ').collect();
        let bodies = ["actor", "other"].iter().zip(&words[2..4]).filter(|(_, name)| **name != "-");
        let fields = bodies
            .map(|(key, name)| format!(r#""{key}":"{name}""#))
            .chain(words[4..].iter().map(|field| field.to_string()));
        format!("{{\"frame\":{},\"event\":\"{}\",{}}}\n", words[0], words[1], fields.collect::<Vec<_>>().join(","))
    };
    let lines: String = events.split(", ").map(format_line).collect();
    format!("{{\"frame\":0,\"event\":\"start\",\"version\":1,\"fps\":60}}\n{lines}{{\"frame\":9999,\"event\":\"end\"}}")
}

fn run_diff(events: &str, second_file: &str, args: &str) -> CommandOutput {
    let directory = TestDirectory::with_files(&[("a", &format_trace(events)), ("b", second_file)]);
    directory.run_sim(&["diff", "a", "b"].into_iter().chain(args.split_whitespace()).collect::<Vec<_>>())
}

/// Each difference as `LIST EXPECTED_FRAME ACTUAL_FRAME`.
fn list_differences(events: &str, second_file: &str, args: &str) -> Vec<String> {
    let output = run_diff(events, second_file, &format!("{args} --format jsonl"));
    assert_eq!(output.exit_code, i32::from(!output.stdout.is_empty()), "{}", output.stderr);
    let format_line = |line: &serde_json::Value| {
        format!("{} {} {}", line["difference"].as_str().unwrap(), line["expected"]["frame"], line["actual"]["frame"])
    };
    parse_jsonl(&output.stdout).iter().map(format_line).collect()
}

fn format_visits(frames: impl IntoIterator<Item = u32>) -> String {
    frames.into_iter().map(|frame| format!("{frame} touch p t")).collect::<Vec<_>>().join(", ")
}

fn format_log(rows: &str) -> String {
    format!("frame,event,actor,other\n{}", rows.replace(", ", "\n").replace(' ', ","))
}

#[test]
fn missed_visit_is_not_blamed_on_another() {
    let (expected, actual) = (format_visits([10, 50, 90]), format_visits([11, 91]));
    for (second_file, keys) in [(format_trace(&actual), ""), (format_log(&actual), "event=event")] {
        assert_eq!(list_differences(&expected, &second_file, keys), ["vanished 50 null", "moved 10 11", "moved 90 91"]);
        assert_eq!(list_differences(&expected, &second_file, &format!("{keys} --within 17ms")), ["vanished 50 null"]);
    }
    let log = format_log(&format_visits([51, 91, 500]));
    assert_eq!(list_differences(&expected, &log, "event=event --within 1f"), ["moved 10 500"]);
    assert_eq!(
        list_differences(&format_visits([10, 11]), &format_trace(&format_visits([11, 12])), "--within 1f"),
        [""; 0]
    );
}

#[test]
fn within_compares_positions_only_with_a_distance() {
    let (expected, actual) = (r#"5 touch p t "pos":[0.1,0,0]"#, format_trace(r#"7 touch p t "pos":[0.4,0,0]"#));
    for (tolerance, differences) in [("2f", ""), ("2f,0.3", ""), ("2f,0.29", "changed 5 7"), ("1f,9", "moved 5 7")] {
        assert_eq!(list_differences(expected, &actual, &format!("--within {tolerance}")).join(""), differences);
    }
    for tolerance in ["2", "2f,", "1h", "2f,-1"] {
        assert_eq!(run_diff(expected, &actual, &format!("--within {tolerance}")).exit_code, 2);
    }
}

#[test]
fn pair_matches_in_either_order() {
    let actual = format_trace(r#"5 touch t p "pos":[9,0,0]"#);
    assert_eq!(list_differences(r#"5 touch p t "pos":[0,0,0]"#, &actual, ""), [""; 0]);
    let actual = format_trace("5 touch u p, 5 touch t p");
    assert_eq!(list_differences("5 touch p t, 5 touch p u", &actual, ""), ["reordered 5 5"]);
}

#[test]
fn snapshot_reports_a_common_shift_once_and_swapped_bodies() {
    let map =
        "player (0 0 0)\ntrigger a (90 0 0) 5\ntrigger b (200 0 0) 5\nscript player: wait 1f; move (600 0 0) for 30f";
    let directory = TestDirectory::with_files(&[("maps/m.txt", map)]);
    directory.run_sim(&["test", "--update"]);
    directory.write_file("maps/m.txt", map.replace("1f", "4f"));
    assert_contains_in_order(&directory.run_sim(&["test"]).stdout, &["moved (7)", "6 more events", "3 frames later"]);
    directory.write_file("maps/m.txt", map);
    let snapshot = directory.read_file("snapshots/maps__m.txt.snap");
    directory.write_file("snapshots/maps__m.txt.snap", snapshot.replacen("player            a ", "a player ", 1));
    assert_contains_in_order(&directory.run_sim(&["test"]).stdout, &["changed (1)", "actor a, now player"]);
}

#[test]
fn differing_or_one_sided_field_is_a_change() {
    for (expected, actual, description) in [
        (r#"5 touch p t "cause":"spawn""#, "5 touch p t", "the cause spawn is now missing"),
        ("5 wall p -", r#"5 wall p - "room":"hall""#, "the room hall was missing before"),
        (r#"5 touch p t "level":"town""#, r#"5 touch p t "level":"cave""#, "level town, now cave"),
        (r#"5 signal p - "name":"s""#, r#"5 signal - - "name":"s""#, "the actor p is now missing"),
        (r#"5 signal p - "name":"s""#, r#"5 signal p t "name":"s""#, "the other t was missing before"),
    ] {
        assert_eq!(list_differences(expected, &format_trace(actual), ""), ["changed 5 5"]);
        assert_contains_in_order(&run_diff(expected, &format_trace(actual), "").stdout, &[description]);
    }
}

#[test]
fn common_shift_is_reported_once_and_json_is_uncut() {
    let expected = format_visits((1..=40).map(|index| index * 10));
    let actual = format_trace(&format_visits((1..=40).map(|index| index * 10 + if index > 2 { 10 } else { 0 })));
    let report = "first difference: frame 30\nmoved (38):\n  touch p t: frame 30, now 40
    and 37 more events, up to frame 400, are also 10 frames later\n";
    assert_eq!(run_diff(&expected, &actual, "").stdout, report);
    assert_eq!(list_differences(&expected, &actual, "").len(), 38);

    let format_events = |z| (1..7).map(|x| format!(r#"{x} jump p - "pos":[{x},0,{z}]"#)).collect::<Vec<_>>().join(", ");
    let output = run_diff(&format_events(0), &format_trace(&format_events(6)), "");
    assert_contains_in_order(
        &output.stdout,
        &["changed (6)", "5 more events, up to frame 6, are also offset by (0 0 6)"],
    );
}

#[test]
fn json_has_the_fields_of_each_event() {
    let actual = format_trace(r#"5 counter - - "name":"n" "value":2"#);
    let output = run_diff(r#"3 collision z a "pos":[1,0,0], 4 collision z a "pos":[2,0,0]"#, &actual, "--format jsonl");
    let run =
        json!({"frame": 3, "last_frame": 4, "event": "collision", "actor": "z", "other": "a", "pos": [2.0, 0.0, 0.0]});
    let counter = json!({"frame": 5, "event": "counter", "name": "n", "value": 2});
    let expected = [
        json!({"difference": "appeared", "expected": null, "actual": counter}),
        json!({"difference": "vanished", "expected": run, "actual": null}),
    ];
    assert_eq!(parse_jsonl(&output.stdout), expected);
}

#[test]
fn log_is_compared_only_on_its_kinds_and_fields() {
    let events = r#"6 touch p coin#2 "pos":[1,0,2] "cause":"spawn", 7 collision p coin#2, 12 release p coin#2"#;
    for (log, keys) in [
        (
            "tick;kind;a;b\n12;out;p;coin#2\n3;jump;p;\n6;IN;coin;p",
            "frame=tick event=kind actor=a other=b touch=in release=out",
        ),
        ("frame,event,other,x,y,z\n6,touch,coin,9,9,9", "body=p"),
        ("frame,event,other\n7,touch,coin", "body=p --within 1f,2"),
        ("frame,event,actor,x,y\n6,touch,p,0.5,1", "scale=2 y=none z=y"),
        (
            "{\"t\":5000,\"pos\":[0,0,0]}\n{\"t\":5101,\"e\":{\"k\":\"touch\",\"with\":\"coin\"}}",
            "time=t unit=ms event=e.k other=e.with",
        ),
    ] {
        assert_eq!(list_differences(events, log, keys), [""; 0], "{log}");
    }
    let moved_log = r#"{"frame":6,"event":"touch","actor":"p","other":"coin","pos":[1,0,3]}"#;
    assert_eq!(list_differences(events, moved_log, "event=event"), ["changed 6 6"]);
    assert_contains_in_order(
        &run_diff(events, &format_log("6 touch p coin"), "release=exti").stderr,
        &["release=exti", "not compared"],
    );
}

#[test]
fn numbered_name_matches_only_its_body() {
    let events = "5 touch p town/coin, 5 touch p town/coin#2, 9 touch guard door";
    let list_log_differences = |rows| list_differences(events, &format_log(rows), "event=event");
    assert_eq!(list_log_differences("5 touch p coin, 5 touch p coin#1, 9 touch guard door"), [""; 0]);
    assert_eq!(
        list_log_differences("5 touch p coin#2, 5 touch p coin#2, 9 touch guard door"),
        ["appeared null 5", "vanished 5 null"]
    );
    assert_eq!(list_differences(events, "frame,event,other\n9,touch,door", "body=guard"), [""; 0]);
}

#[test]
fn contact_of_two_movers_may_be_logged_by_either_or_both() {
    let events = "5 touch a b, 7 touch b a, 9 release a b, 9 release b a";
    for rows in [
        events,
        "5 touch b a, 9 release a b",
        "5 touch a b, 5 touch b a, 9 release b a, 9 release a b",
        "5 touch a b, 7 touch b a",
    ] {
        assert_eq!(list_differences(events, &format_log(rows), "event=event"), [""; 0], "{rows}");
    }
    assert_eq!(
        list_differences(events, &format_log("5 touch a b, 5 touch a b, 9 release a b"), "event=event"),
        ["appeared null 5"]
    );
}

#[test]
fn unusable_log_is_rejected_with_cause() {
    let log = format_log("5 enter p t, 6 leave p t");
    for (log, keys, expected) in [
        (&*log, "event=event", &["no row whose event is `touch` or `release`", "`enter`, `leave`"][..]),
        (&log, "", &["at least one key"]),
        (&log, "touch=enter other=area", &["no `area` column", "`frame`, `event`"]),
        (&log, "touch=enter scale=2", &["no `x` column"]),
        (&log, "box=1,1", &["only to `replay`"]),
        (&log, "enter", &["KEY=VALUE"]),
        ("tick,kind,who,zone\n5,touch,p,t", "touch=touch", &["`frame=tick actor=who event=kind other=zone`"]),
        (&format_log("5 touch p t, soon touch p t"), "event=event", &["row 3", "`soon`"]),
        ("", "event=event", &["empty"]),
    ] {
        let output = run_diff("5 touch p t", log, keys);
        assert_eq!((output.exit_code, output.stdout.as_str()), (2, ""), "{keys}");
        assert_contains_in_order(&output.stderr, expected);
    }
}
