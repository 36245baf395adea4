//! Recording formats that games and spreadsheets write.

use crate::fixtures::*;

const MAP: &str = "player (9 0 9)\ntrigger t (50 0 0) 4\nreplay log";

#[track_caller]
fn assert_rejected(recording: &str, expected_parts: &[&str]) {
    assert_load_error(MAP, &[("log", recording)], expected_parts);
}

#[test]
fn all_recording_formats_give_identical_traces() {
    let canonical = "frame,actor,x,y,z\n0,player,0,0,0\n4,player,100.5,0,0\n";
    let expected = trace_to_jsonl(&load_map(MAP, &[("log", canonical)]));
    assert!(expected.contains("release"));
    let recordings = [
        &format!("\u{feff}{}", canonical.replace('\n', "\r\n")),
        &canonical.replace('\n', "\r"),
        &canonical.replace('\n', "\n\n,,,,\n"),
        &canonical.replace(',', "\t"),
        &canonical.replace(',', ";"),
        &canonical.replace(',', ";").replace('.', ","),
        &canonical.replace(',', " ,\u{a0}"),
        &canonical.replace('\n', ",\n"),
        &canonical.repeat(2),
        &format!("[build 7]\n# {canonical}"),
        &format!("sep=,\nPlaytest 4, level \"x\"\n{canonical}# the end"),
        "Z,Note,Actor,X,FRAME,y\n0,\"a, b\nc\",\"player\",1.005e2,4.0,0\n0,,player,0,0,0",
        "{\"frame\":4,\"actor\":\"player\",\"pos\":[100.5,0,0],\"hp\":3}\r\n\r\n{\"pos\":{\"x\":0,\"y\":0,\"z\":0},\"actor\":\"pl\\u0061yer\",\"frame\":0}",
        r#"{"frame":0,"event":"born","actor":"player","pos":[0,0,0]}
           {"frame":1,"event":"saved"}
           {"frame":4,"event":"tick","actor":"player","pos":[100.5,0,0]}"#,
        r#"// thinned out
           {"frame":0,"event":"move","actor":"player","pos":[0,0,0]}
           {"frame":4,"event":"move","actor":"player","pos":[100.5,0,0]}"#,
    ];
    for recording in recordings {
        assert_eq!(trace_to_jsonl(&load_map(MAP, &[("log", recording)])), expected, "{recording}");
    }
}

#[test]
fn invalid_header_is_reported() {
    assert_rejected("frame,actor,x,y\n", &["log:1:1", "no `z` column"]);
    assert_rejected("frames,actor,x,y,z\n", &["no `frame` column", "`frames`"]);
    assert_rejected("frame,actor,x,y,z,X\n", &["more than one `x`"]);
    assert_rejected("1,player,0,0,0\n", &["no `frame` column"]);
}

#[test]
fn invalid_row_is_reported_with_cause() {
    let rows = [
        ("1,player,east,0,0", "x is `east`"),
        ("1,player,0,NaN,0", "y is NaN"),
        ("1,player,0,0,1e10", "10^9"),
        ("-1,player,0,0,0", "whole number"),
        ("1.5,player,0,0,0", "whole number"),
        ("1,player,0,0", "no value for `z`"),
        ("1,,0,0,0", "no value for `actor`"),
        ("1,player,0,5,0,0", "6 cells"),
        ("1,player,\"1,234\",0,0", "decimals or thousands"),
    ];
    for (row, cause) in rows {
        assert_rejected(&format!("frame,actor,x,y,z\r\n\r\n0,player,0,0,0\r\n{row}\r\n"), &["log:4:1", "row 4", cause]);
    }
    assert_rejected("frame;actor;x;y;z\n1;player;1,5;0;1.234", &["row 2", "other decimal mark"]);
}

#[test]
fn invalid_json_line_is_reported_with_cause() {
    let lines = [
        (r#"{"frame":1,"actor":"player"}"#, "no `pos`"),
        (r#"{"frame":1,"actor":"player","pos":[1,2]}"#, "[x, y, z]"),
        (r#"{"frame":1,"act"#, "one whole"),
    ];
    for (line, cause) in lines {
        assert_rejected(
            &format!("{{\"frame\":0,\"actor\":\"player\",\"pos\":[0,0,0]}}\n{line}"),
            &["log:2:", "row 2", cause],
        );
    }
}

#[test]
fn recording_without_positions_is_an_error() {
    assert_rejected("", &["no rows"]);
    assert_rejected("frame,actor,x,y,z\n", &["no rows"]);
    let start = r#"{"frame":0,"event":"start","version":1,"fps":60}"#;
    assert_rejected(&format!("{start}\n{}", r#"{"frame":1,"event":"end"}"#), &["no rows", "--events all"]);
    assert_rejected(start, &["truncated"]);
    assert_rejected(&start.replace(":1,", ":2,"), &["version 2"]);
    assert_load_error(MAP, &[], &["test.map:3:8", "cannot read `log`"]);
}
