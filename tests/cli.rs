//! End-to-end tests of `sim MAP`.

mod common;

use common::{TestDirectory, format_event, parse_jsonl};
use serde_json::Value;
use std::io::Read;
use std::process::Stdio;

const MAP: &str =
    "trigger coin (50 0 0) 9 flags=LOOT \n trigger coin (150 0 0) 9 \n actor a (0 0 0) 1 \n actor b (0 0 9) 1
                   fence f (200 0 -9) (200 0 9) \n script a: move (600 0 0) for 30f";

/// Produces output until the process is stopped or its pipe is closed.
const LONG_RUNNING_MAP: &str = "frames 1000000000 \n trigger t (0 0 0) 99 \n actor a (0 0 0) 1 \n script a: repeat: move (60 0 0) for 1f; move (-60 0 0) for 1f";

fn create_directory() -> TestDirectory {
    TestDirectory::with_files(&[("map.txt", MAP), ("long_run.txt", LONG_RUNNING_MAP)])
}

fn list_events(args: &[&str]) -> Vec<String> {
    parse_jsonl(&create_directory().run_sim(&[&["map.txt"], args].concat()).stdout).iter().map(format_event).collect()
}

#[test]
fn flags_set_frame_count_fps_event_kinds_and_bodies() {
    assert_eq!(list_events(&["--frames", "5", "--events", "touch"]), ["0 start", "5 touch a coin", "5 end"]);
    assert_eq!(list_events(&["--frames", "0"]), ["0 start", "0 end"]);
    assert_eq!(
        list_events(&["--fps", "10", "--frames", "1", "--events", "MOVE,touch"]),
        ["0 start", "1 move a", "1 touch a coin", "1 end"]
    );
    assert_eq!(
        list_events(&["--events", "touch", "--only", "coin#2", "--only", "f"]),
        ["0 start", "15 touch a coin#2", "20 touch a f", "31 end"]
    );
    assert_eq!(list_events(&["--events", "touch", "--only", "@LOOT"]), ["0 start", "5 touch a coin", "31 end"]);
    assert_eq!(list_events(&["--only", "b*"]), ["0 start", "31 end"]);
}

#[test]
fn usage_error_exits_with_code_2_and_no_output() {
    for (args, expected_message) in [
        (&["missing.txt"][..], "cannot read `missing.txt`"),
        (&["map.txt", "--only", "coni"], "did you mean `coin`?"),
        (&["map.txt", "--events", "tuch"], "touch"),
        (&["map.txt", "--fps", "0"], "--fps"),
        (&["map.txt", "-o", "no/such/directory.jsonl"], "cannot write"),
        (&["map.txt", "-o", "./map.txt"], "this run reads it"),
        (&[], "Examples:"),
    ] {
        let directory = create_directory();
        let output = directory.run_sim(args);
        assert!(
            output.exit_code == 2 && output.stdout.is_empty() && output.stderr.contains(expected_message),
            "{args:?}: {output:?}"
        );
        assert_eq!((directory.list_file_names().len(), directory.read_file("map.txt").as_str()), (2, MAP));
    }
}

#[test]
fn stdin_and_file_give_identical_traces() {
    assert_eq!(
        create_directory().run_sim_with_stdin(&["-"], MAP).stdout,
        create_directory().run_sim(&["map.txt"]).stdout
    );
}

#[test]
fn output_extension_selects_format() {
    let directory = create_directory();
    for name in ["out.jsonl", "OUT.JSON", "out.txt"] {
        assert_eq!(directory.run_sim(&["map.txt", "-o", name]).stdout, "");
    }
    let document: Value = serde_json::from_str(&directory.read_file("OUT.JSON")).unwrap();
    let frames = document["frames"].as_array().unwrap();
    assert!(
        frames.iter().all(|frame| frame["events"]
            .as_array()
            .unwrap()
            .iter()
            .all(|event| event["frame"] == frame["frame"]))
    );
    let events: Vec<_> = frames.iter().flat_map(|frame| frame["events"].as_array().unwrap().clone()).collect();
    assert_eq!(events, parse_jsonl(&directory.read_file("out.jsonl")));
    assert!(
        directory
            .read_file("out.txt")
            .contains("\n    20-30  collision  a                 f                 (199 0 0)\n")
    );
}

#[test]
fn text_has_color_only_when_enabled() {
    let directory = create_directory();
    let colored_output = directory
        .create_command(&["map.txt", "--format", "text"])
        .env("CLICOLOR_FORCE", "1")
        .env_remove("NO_COLOR")
        .output()
        .unwrap();
    assert!(
        colored_output.stdout.contains(&0x1b)
            && !directory.run_sim(&["map.txt", "--format", "text"]).stdout.contains('\u{1b}')
    );
}

#[test]
fn hints_are_written_to_stderr() {
    let static_output = create_directory().run_sim_with_stdin(&["-"], "trigger t (0 0 0) 1");
    assert!(
        static_output.exit_code == 0
            && static_output.stderr.contains("nothing in this map moves")
            && parse_jsonl(&static_output.stdout).len() == 2
    );
    let looping_output =
        create_directory().run_sim_with_stdin(&["-", "--fps", "1"], "player (0 0 0) \n script player: repeat: wait 1f");
    assert!(looping_output.exit_code == 0 && looping_output.stderr.contains("ten minutes"));
}

#[test]
fn stuck_walk_and_failed_expectation_report_remaining_distance() {
    let map = "fence cage (-50 0 -50) (50 0 -50) (50 0 50) (-50 0 50) (-50 0 -50) \n trigger exit (200 0 0) 10 \n player (0 0 0)
               script player: walk exit \n expect touch player exit";
    let output = create_directory().run_sim_with_stdin(&["-"], map);
    assert_eq!(
        (output.exit_code, output.stderr.matches("at (18 0 0), 140 short, with `cage` in the way").count()),
        (1, 2),
        "{}",
        output.stderr
    );
}

#[test]
fn failed_run_keeps_existing_output_and_leaves_no_temporary_file() {
    let directory = TestDirectory::with_files(&[
        ("map.txt", &format!("{LONG_RUNNING_MAP}\n at 9000f: signal x \n on signal x: signal x")),
        ("out.jsonl", "old"),
    ]);
    assert_eq!(directory.run_sim(&["map.txt", "-o", "out.jsonl"]).exit_code, 2);
    assert_eq!((directory.read_file("out.jsonl").as_str(), directory.list_file_names().len()), ("old", 2));
}

#[test]
fn closed_pipe_ends_run_without_error() {
    for format in ["jsonl", "json"] {
        let directory = create_directory();
        let mut child = directory
            .create_command(&["long_run.txt", "--format", format])
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
    }
}

#[test]
fn completions_include_flags() {
    assert!(create_directory().run_sim(&["completions", "bash"]).stdout.contains("--frames"));
}

#[cfg(target_os = "linux")]
mod linux {
    use super::*;
    use assert_cmd::prelude::*;
    use std::os::unix::fs::{FileTypeExt, PermissionsExt};
    use std::process::Command;

    #[test]
    fn full_disk_is_an_error() {
        for map in ["map.txt", "long_run.txt"] {
            let output = create_directory().run_sim(&[map, "-o", "/dev/full"]);
            assert!(output.exit_code == 2 && output.stderr.contains("cannot write"), "{output:?}");
        }
    }

    #[test]
    fn devices_pipes_and_symlinks_are_written_not_replaced() {
        let directory = create_directory();
        let trace = directory.run_sim(&["map.txt"]).stdout;
        assert_eq!(directory.run_sim(&["map.txt", "-o", "/dev/null"]).exit_code, 0);

        Command::new("mkfifo").arg(directory.get_path("pipe")).assert().success();
        let mut child = directory.create_command(&["map.txt", "-o", "pipe"]).spawn().unwrap();
        assert_eq!(directory.read_file("pipe"), trace);
        assert!(
            child.wait().unwrap().success() && directory.get_path("pipe").metadata().unwrap().file_type().is_fifo()
        );

        directory.write_file("real", "old");
        std::os::unix::fs::symlink("real", directory.get_path("link")).unwrap();
        directory.run_sim(&["map.txt", "-o", "link"]);
        assert!(directory.get_path("link").is_symlink() && directory.read_file("real") == trace);
    }

    #[test]
    fn new_file_has_default_permissions() {
        let directory = create_directory();
        directory.run_sim(&["map.txt", "-o", "out.jsonl"]);
        let get_mode = |name| directory.get_path(name).metadata().unwrap().permissions().mode();
        assert_eq!(get_mode("out.jsonl"), get_mode("map.txt"));
    }

    #[test]
    fn dangling_symlink_target_is_written() {
        let directory = create_directory();
        std::os::unix::fs::symlink("target.jsonl", directory.get_path("link")).unwrap();
        directory.run_sim(&["map.txt", "-o", "link"]);
        assert!(directory.get_path("link").is_symlink());
        assert_eq!(directory.read_file("target.jsonl"), directory.run_sim(&["map.txt"]).stdout);
    }

    #[test]
    fn read_only_file_is_not_replaced() {
        let directory = TestDirectory::with_files(&[("map.txt", MAP), ("out.jsonl", "old")]);
        std::fs::set_permissions(directory.get_path("out.jsonl"), PermissionsExt::from_mode(0o444)).unwrap();
        assert_eq!(directory.run_sim(&["map.txt", "-o", "out.jsonl"]).exit_code, 2);
        assert_eq!(directory.read_file("out.jsonl"), "old");
    }

    #[test]
    fn stdin_and_hard_links_to_input_are_not_replaced() {
        let directory = create_directory();
        std::fs::hard_link(directory.get_path("map.txt"), directory.get_path("alias.txt")).unwrap();
        for args in [["-", "-o", "map.txt"], ["map.txt", "-o", "alias.txt"]] {
            let stdin = std::fs::File::open(directory.get_path("map.txt")).unwrap();
            directory.create_command(&args).stdin(stdin).assert().code(2);
            assert_eq!(directory.read_file(args[2]), MAP);
        }
    }

    #[test]
    fn signal_sets_exit_code_and_leaves_no_file() {
        for (disposition, signals, expected_code) in [
            ("--default-signal", "HUP", 129),
            ("--default-signal", "INT", 130),
            ("--default-signal", "TERM", 143),
            ("--ignore-signal=HUP,INT", "HUP INT TERM", 143),
        ] {
            let directory = create_directory();
            let mut child = Command::new("env")
                .arg(disposition)
                .arg(common::get_sim_path())
                .args(["long_run.txt", "--events", "touch", "-o", "out.jsonl"])
                .current_dir(directory.get_path("."))
                .spawn()
                .unwrap();
            while directory.list_file_names().len() == 2 {
                std::thread::yield_now();
            }
            let script = format!("for signal in {signals}; do kill -$signal {}; done", child.id());
            Command::new("sh").args(["-c", &script]).assert().success();
            assert_eq!(child.wait().unwrap().code(), Some(expected_code));
            assert_eq!(directory.list_file_names(), ["long_run.txt", "map.txt"]);
        }
    }
}
