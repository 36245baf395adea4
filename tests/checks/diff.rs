use crate::common::{CommandOutput, TestDirectory};
use crate::{WALK_MAP, assert_contains_in_order};

fn trace_map(map: &str) -> String {
    TestDirectory::with_files(&[]).run_sim_with_stdin(&["-"], map).stdout
}

fn run_diff(old_trace: &str, new_trace: impl AsRef<[u8]>) -> CommandOutput {
    let directory = TestDirectory::with_files(&[("old", old_trace)]);
    directory.write_file("new", new_trace);
    directory.run_sim(&["diff", "old", "new"])
}

#[test]
fn reports_added_removed_and_moved_events() {
    let old_trace = trace_map(&format!("{WALK_MAP}at 2f: signal old"));
    let output = run_diff(&old_trace, trace_map(&format!("{}at 3f: signal new", WALK_MAP.replace("200", "250"))));
    assert_eq!(output.exit_code, 1);
    let moved_lines = ["collision player gate: frames 17-23, now 22-28", "release player gate: frame 24, now 29"];
    assert_contains_in_order(
        &output.stdout,
        &["frame 2\n", "appeared", "signal new", "vanished", "signal old", moved_lines[0], moved_lines[1]],
    );
    assert_contains_in_order(&output.stdout, &["moved", "touch player gate: frame 17, now 22"]);
}

#[test]
fn detects_change_of_only_position_value_or_order() {
    let old_trace = trace_map(&format!("{WALK_MAP}counter n\nat 2f: signal a; signal b; add n 1"));
    let reordered_trace = old_trace.replace("\"a\"", "\"c\"").replace("\"b\"", "\"a\"").replace("\"c\"", "\"b\"");
    for (new_trace, expected) in [
        (old_trace.replace("190.0", "190.5"), ["frame 19\n", "frames 17-23, by another path"]),
        (old_trace.replace("\"n\":1", "\"n\":2"), ["frame 31\n", "counter n at the end: 1, now 2"]),
        (reordered_trace, ["frame 2\n", "signal b now comes before signal a"]),
    ] {
        assert_contains_in_order(&run_diff(&old_trace, new_trace).stdout, &expected);
    }
}

#[test]
fn long_diff_is_truncated_with_count() {
    let output = run_diff(&trace_map(WALK_MAP), trace_map(&format!("{WALK_MAP}at 1f: repeat 500: signal x")));
    assert_contains_in_order(&output.stdout, &["appeared (500)", "and 490 more"]);
}

#[test]
fn encoding_and_whitespace_do_not_affect_diff() {
    let old_trace = trace_map(WALK_MAP);
    let utf16: Vec<_> = format!("\u{feff}{old_trace}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{feff}{old_trace}\n"),
        old_trace.replace('\n', "\r\n"),
        old_trace.replace('\n', "\r"),
        old_trace.replace(':', ": "),
    ];
    for new_trace in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        let output = run_diff(&old_trace, new_trace);
        assert_eq!((output.exit_code, output.stdout + &output.stderr), (0, String::new()));
    }
}

#[test]
fn truncated_or_malformed_trace_is_rejected_with_line_number() {
    let old_trace = trace_map(WALK_MAP);
    for (new_trace, expected) in [
        (old_trace.lines().take(3).collect::<Vec<_>>().join("\n"), ["cut", "new:3:"]),
        (old_trace[..70].to_owned(), ["cut", "new:2:"]),
        (old_trace.split_once('\n').unwrap().1.to_owned(), ["`start`", "new:1:"]),
        (old_trace.replace("\"frame\":18", "\"frame\":1"), ["frame 1 comes after frame 17", "new:4:"]),
        (old_trace.replace("\"frame\":18", "\"frame\":x"), ["malformed", "new:4:"]),
        (old_trace.repeat(2), ["after the trace's `end`", "new:12:"]),
        (String::new(), ["empty", "new:1:"]),
    ] {
        let output = run_diff(&old_trace, new_trace);
        assert_eq!((output.exit_code, output.stdout.as_str()), (2, ""));
        assert_contains_in_order(&output.stderr, &expected);
    }
}

#[test]
fn missing_position_is_reported() {
    let without_position = trace_map(WALK_MAP).replace("\"pos\":", "\"unknown\":");
    assert_contains_in_order(
        &run_diff(&trace_map(WALK_MAP), &without_position).stdout,
        &["touch player gate: frame 17; the place", "now missing"],
    );
    assert_contains_in_order(
        &run_diff(&without_position, trace_map(WALK_MAP)).stdout,
        &["touch player gate", "was missing before"],
    );
}
