//! Shared test helpers, which run a map with the library, or run the `sim` binary in a temporary directory.
#![allow(dead_code, reason = "each test file uses a subset of the helpers")]

use mapsim::{EventKinds, Filter, Map, Options, World, print::Json};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The JSON Lines trace of `map`, with the event kinds in `options.events`.
pub fn run_to_jsonl(map: &Map, options: Options) -> String {
    let mut world = World::with_options(map, options).unwrap_or_else(|error| panic!("{error}"));
    let mut trace = Vec::new();
    mapsim::run(&mut world, None, Json::lines(&mut trace, Filter::new(options.events)))
        .unwrap_or_else(|error| panic!("{error}"));
    String::from_utf8(trace).unwrap()
}

pub fn parse_map(map: &str) -> Map {
    Map::parse(map).unwrap_or_else(|error| panic!("{error}\n{map}"))
}

pub fn parse_jsonl(jsonl: &str) -> Vec<Value> {
    jsonl.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// All events of `map`, including `move`.
pub fn trace_map(map: &str) -> Vec<Value> {
    parse_jsonl(&run_to_jsonl(&parse_map(map), Options { events: EventKinds::ALL, ..Options::default() }))
}

/// Formats `event` as `2 touch player box`: the frame, the kind, then each name, value or cause field that is present.
pub fn format_event(event: &Value) -> String {
    let fields =
        ["frame", "event", "actor", "other", "name", "value", "cause", "room"].iter().filter_map(|key| event.get(key));
    fields.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned)).collect::<Vec<_>>().join(" ")
}

/// The events whose kind is in the space-separated list `kinds`, formatted by [`format_event`].
pub fn list_events(map: &str, kinds: &str) -> Vec<String> {
    trace_map(map)
        .iter()
        .filter(|event| kinds.split(' ').any(|kind| event["event"] == kind))
        .map(format_event)
        .collect()
}

/// The position in the last event whose actor is `body`.
pub fn get_last_position(map: &str, body: &str) -> [f64; 3] {
    let last_event = trace_map(map).into_iter().rfind(|event| event["actor"] == body && event.get("pos").is_some());
    serde_json::from_value(last_event.unwrap_or_else(|| panic!("no event has a position for `{body}`"))["pos"].clone())
        .unwrap()
}

/// The message of the error from loading or running `map`.
pub fn get_error_message(map: &str) -> String {
    let run_map = |map: &Map| {
        mapsim::run(
            &mut World::new(map).map_err(|error| error.to_string())?,
            None,
            Json::lines(std::io::sink(), Filter::default()),
        )
        .map_err(|error| error.to_string())
    };
    Map::parse(map)
        .map_err(|error| error.to_string())
        .and_then(|map| run_map(&map))
        .expect_err("expected an error from the map")
}

/// A fixed seed, so that every run tests the same cases. `PROPTEST_CASES` overrides `case_count`.
pub fn create_proptest_config(case_count: u32) -> proptest::test_runner::Config {
    let case_count = std::env::var("PROPTEST_CASES").map_or(case_count, |case_count| case_count.parse().unwrap());
    proptest::test_runner::Config {
        cases: case_count,
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        ..Default::default()
    }
}

pub fn compute_distance_to_segment(point: glam::DVec2, [start, end]: [glam::DVec2; 2]) -> f64 {
    point.distance(start.lerp(end, ((point - start).dot(end - start) / (end - start).length_squared()).clamp(0.0, 1.0)))
}

/// Resolves `path` against the project's root directory.
pub fn get_project_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The binary under test: the path in the `SIM` environment variable, or else the one that Cargo built.
pub fn get_sim_path() -> PathBuf {
    let built_path = || assert_cmd::cargo::cargo_bin!("sim").to_owned();
    // Absolute, because commands run in a temporary directory.
    std::env::var_os("SIM").map_or_else(built_path, |path| std::path::absolute(path).unwrap())
}

/// A temporary working directory for `sim`.
pub struct TestDirectory(tempfile::TempDir);

#[derive(Debug)]
pub struct CommandOutput {
    pub exit_code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl TestDirectory {
    /// Each of `files` is a relative path and its contents.
    pub fn with_files(files: &[(&str, &str)]) -> Self {
        let directory = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| directory.write_file(name, text));
        directory
    }

    pub fn get_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write_file(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.get_path(name).parent().unwrap()).unwrap();
        std::fs::write(self.get_path(name), bytes).unwrap();
    }

    pub fn read_file(&self, name: &str) -> String {
        std::fs::read_to_string(self.get_path(name)).unwrap()
    }

    /// The sorted names of the top-level entries.
    pub fn list_file_names(&self) -> Vec<String> {
        let mut names: Vec<_> = std::fs::read_dir(self.0.path())
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    /// For tests that redirect or stream the standard I/O of the process, or set its environment.
    pub fn create_command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(get_sim_path());
        command.args(args).current_dir(self.0.path()).env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn run_sim(&self, args: &[&str]) -> CommandOutput {
        self.run_sim_with_stdin(args, "")
    }

    pub fn run_sim_with_stdin(&self, args: &[&str], stdin: &str) -> CommandOutput {
        let output = assert_cmd::Command::from_std(self.create_command(args)).write_stdin(stdin).output().unwrap();
        let decode_utf8 = |bytes| String::from_utf8(bytes).unwrap();
        CommandOutput {
            exit_code: output.status.code().unwrap(),
            stdout: decode_utf8(output.stdout),
            stderr: decode_utf8(output.stderr),
        }
    }
}
