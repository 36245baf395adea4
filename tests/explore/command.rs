//! `sim explore`, and claims in `sim test` and in a plain run.

use crate::common::{TestDirectory, parse_jsonl};

const LEVEL: &str =
    "trigger key (200 0 0) 16\ntrigger exit (0 0 200) 16\nplayer (0 0 0)\non touch player key: remove exit\n";

fn create_directory() -> TestDirectory {
    TestDirectory::with_files(&[
        ("level.txt", LEVEL),
        ("claims.txt", "include level.txt\nexpect can touch player exit\nexpect can always touch player exit\n"),
    ])
}

#[test]
fn jsonl_has_one_record_per_claim() {
    let output = create_directory().run_sim(&["explore", "claims.txt", "--format", "jsonl"]);
    let records = parse_jsonl(&output.stdout);
    assert_eq!((output.exit_code, records.len()), (1, 2));
    assert_eq!(records[0]["claim"], "expect can touch player exit");
    assert_eq!((&records[1]["file"], &records[1]["line"]), (&"claims.txt".into(), &3.into()));
    assert_eq!(
        (&records[1]["verdict"], &records[1]["script"]),
        (&"fails".into(), &"script player:\n  walk key\nend\n".into())
    );
}

#[test]
fn goal_flag_adds_two_claims_and_no_claim_is_invalid() {
    let directory = create_directory();
    assert_eq!(directory.run_sim(&["explore", "level.txt"]).exit_code, 2);
    assert_eq!(directory.run_sim(&["explore", "level.txt", "--goal", "touch player exot"]).exit_code, 2);
    let output = directory.run_sim_with_stdin(&["explore", "-", "--goal", "not exit present"], LEVEL);
    assert_eq!((output.exit_code, output.stdout.lines().last()), (0, Some("2 claims: 2 proved, 0 refuted, 0 unknown")));
}

#[test]
fn output_flag_writes_replay_and_keeps_inputs() {
    let directory = create_directory();
    assert_eq!(directory.run_sim(&["explore", "claims.txt", "-o", "run.html"]).exit_code, 1);
    assert!(directory.read_file("run.html").contains("<html"));
    assert_eq!(directory.run_sim(&["explore", "claims.txt", "-o", "level.txt"]).exit_code, 2);
    assert_eq!(directory.read_file("level.txt"), LEVEL);
}

#[test]
fn limits_give_unknown_with_reason() {
    for [flag, value] in [["--timeout", "1e-9"], ["--max-memory", "0.01kB"]] {
        let output = create_directory().run_sim(&["explore", "claims.txt", "--format", "jsonl", flag, value]);
        let record = &parse_jsonl(&output.stdout)[1];
        assert_eq!((output.exit_code, &record["verdict"]), (1, &"unknown".into()));
        assert!(record["reason"].as_str().unwrap().contains(flag));
    }
}

#[test]
fn test_command_judges_claims_and_plain_run_does_not() {
    let directory = create_directory();
    let output = directory.run_sim(&["test", "claims.txt", "--update"]);
    assert_eq!(output.exit_code, 1);
    assert!(
        output.stderr.contains("`expect can always touch player exit` fails") && output.stdout.contains("walk key")
    );
    let output = directory.run_sim(&["claims.txt"]);
    assert_eq!(output.exit_code, 0);
    assert!(output.stderr.contains("`sim explore`"));
}
