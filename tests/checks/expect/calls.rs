//! `call`.

use super::{assert_load_errors, assert_results};
use crate::common::{TestDirectory, parse_jsonl, trace_map};

const SCENE: &str = "trigger gate (0 0 200) 3\nplayer (0 0 0)\ncounter n";

/// `level_count` routines, each of which calls the next `call_count` times. `r0` is the first.
fn format_call_chain(level_count: usize, call_count: usize, last_steps: &str) -> String {
    let format_routine = |index| format!("routine r{index}: {}\n", format!("call r{};", index + 1).repeat(call_count));
    (0..level_count - 1).map(format_routine).collect::<String>()
        + &format!("routine r{}:\n{last_steps}\nend", level_count - 1)
}

#[test]
fn call_matches_the_steps_written_in_place() {
    let branch = "if n < 2:\nadd n 1\nelse\nsignal full self\nend\nrepeat 2: move (0 0 600) for 4f";
    let format_map = |step: &str, empty_step: &str| {
        format!(
            "{SCENE}\nscript player:\n{step}\nrepeat 3:\n{empty_step}\nif n > 0:\n{step}\nend\nend\nrun tail self\nend
             routine tail:\n{step}\nsignal done\nend
             routine outer: call empty; call inner \n routine inner:\n{branch}\nend \n routine empty:\nend"
        )
    };
    let trace = trace_map(&format_map("call outer", "call empty"));
    assert_eq!(trace, trace_map(&format_map(branch, "")));
    assert!(trace.iter().any(|event| event["name"] == "done"));
}

#[test]
fn called_routine_has_the_bindings_and_assertions_of_its_caller() {
    assert_results(
        SCENE,
        &[
            (
                "routine take: remove $2\non touch player gate: call take\nscript player: goto gate\nexpect remove gate",
                &[],
            ),
            ("routine check: expect n == 1\nscript player: wait 2f; call check", &["failed on frame 3", "n was 0"]),
            ("routine check: expect n == 0\nscript player: wait until n == 1; call check", &["never reached"]),
            ("routine check: expect n == 1\nscript player: if n == 1: call check", &[]),
        ],
    );
}

#[test]
fn invalid_call_is_an_error() {
    assert_load_errors(
        SCENE,
        &[
            ("routine a: call a", "recursive: `a` calls `a`"),
            ("routine a: call b\nroutine b: if n > 0: call a", "recursive: `b` calls `a` calls `b`"),
            ("routine opening: stop\nat 1f: call openign", "did you mean `opening`"),
            ("routine go: goto gate\nat 1f: call go", "a rule has no body"),
            ("routine take: remove $1\nscript player: call take", "there is no `$1` here"),
            ("routine take: remove $1\non touch gate: call take; run take player", "there is no `$1` here"),
            ("routine a: if n > 0: bad step\nat 1f: call a", "found `bad`"),
            ("routine a:\nif n > 0: bad step\nend\nat 1f: call a", "found `bad`"),
        ],
    );
}

#[test]
fn call_growth_is_limited() {
    assert_results(SCENE, &[(&(format_call_chain(64, 1, "add n 1") + "\nat 1f: call r0\nexpect n == 1"), &[])]);
    assert_load_errors(
        SCENE,
        &[
            (&format_call_chain(60, 2, "add n 1"), "past the limit of 1 million"),
            (&format_call_chain(60, 2, ""), "past the limit of 1 million"),
            (&(format_call_chain(65, 1, "") + "\nat 1f: call r0"), "past the limit of 64 deep"),
            (&format_call_chain(20_000, 1, ""), "past the limit of 64 deep"),
        ],
    );
}

#[test]
fn lints_see_called_steps() {
    let list_findings = |lines: &str| {
        let directory = TestDirectory::with_files(&[("a.txt", &format!("{SCENE}\n{lines}"))]);
        let findings = parse_jsonl(&directory.run_sim(&["check", "a.txt", "--format", "jsonl"]).stdout);
        findings.iter().map(|finding| finding["name"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    let moving_solid =
        "solid cart (500 0 0) 9\nroutine roll: goto gate\nscript cart: call roll\non touch cart gate: stop";
    assert_eq!(list_findings(moving_solid), [""; 0]);
    assert_eq!(
        list_findings("routine ping: signal hi $1\non touch player: call ping\non signal hi player: stop"),
        [""; 0]
    );
    assert_eq!(list_findings("routine die: respawn $1 gate\non touch player gate: call die"), ["respawn-loop"]);
    let teleport = "solid rock (500 0 0) 50\nroutine hop: teleport self rock\nscript player: call hop; call hop";
    assert_eq!(list_findings(teleport), ["arrives-in-solid"]);
}
