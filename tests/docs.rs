//! Checks the manual: its maps run, its console sessions print the lines shown, and its links resolve.

mod common;

use common::{TestDirectory, get_project_path, get_sim_path};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use walkdir::WalkDir;

fn list_files(directory: &str, extension: &str) -> Vec<PathBuf> {
    let paths = WalkDir::new(get_project_path(directory))
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    paths
        .filter(|path| {
            path.is_file() && (extension.is_empty() || path.extension().is_some_and(|actual| actual == extension))
        })
        .collect()
}

fn read_pages() -> impl Iterator<Item = (PathBuf, String)> {
    list_files("docs", "md")
        .into_iter()
        .chain([get_project_path("README.md")])
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap().replace("\r\n", "\n")))
}

/// A `map` block is a complete map, run in `maps/`; `map FILE` is saved as `FILE` first. A `text` block is a fragment.
/// In a `console` block, each `$` command must print the lines that follow it, in order; extra lines are allowed.
#[test]
fn maps_run_and_console_sessions_match() {
    let mut block_count = 0;
    for (page, text) in read_pages() {
        let directory = TestDirectory::with_files(&[]);
        for path in list_files("maps", "") {
            directory.write_file(
                path.strip_prefix(get_project_path("")).unwrap().to_str().unwrap(),
                fs::read(&path).unwrap(),
            );
        }
        for block in text.split("```").skip(1).step_by(2) {
            let (info_string, body) = block.split_once('\n').unwrap();
            match info_string.split_once(' ').unwrap_or((info_string, "maps/example.txt")) {
                ("map", file) => {
                    directory.write_file(file, body);
                    let output = directory.run_sim(&[file]);
                    assert_eq!(
                        output.exit_code,
                        i32::from(body.contains("# fails")),
                        "{}\n{body}{}",
                        page.display(),
                        output.stderr
                    );
                }
                ("console", _) => body
                    .strip_prefix("$ ")
                    .unwrap()
                    .split("\n$ ")
                    .for_each(|session| check_session(&directory, &page, session)),
                ("", _) => panic!("{} has a code block without an info string:\n{body}", page.display()),
                _ => continue,
            }
            block_count += 1;
        }
    }
    assert!(block_count > 15);
}

/// The first external program that `command` requires and that cannot be started.
fn find_missing_program(command: &str) -> Option<&'static str> {
    let is_installed = |program: &str| Command::new(program).arg("--version").output().is_ok();
    let mut required_programs = ["sh"].into_iter().chain(command.contains("jq ").then_some("jq"));
    required_programs.find(|program| !is_installed(program))
}

fn check_session(directory: &TestDirectory, page: &Path, session: &str) {
    let (command, expected) = session.split_once('\n').unwrap_or((session, ""));
    if let Some(program) = find_missing_program(command) {
        // Plain `cargo test` must pass with only Rust installed.
        let is_required = std::env::var_os("SIM_TEST_REQUIRE_TOOLS").is_some();
        assert!(!is_required, "{}: `{command}` requires `{program}`, which is not installed", page.display());
        eprintln!("{}: skipped `{command}`, because `{program}` is not installed", page.display());
        return;
    }
    let script = format!("sim() {{ \"$SIM\" \"$@\"; }}; exec 2>&1; {command}");
    let mut shell = Command::new("sh");
    shell
        .args(["-c", &script])
        .env("SIM", get_sim_path())
        .env_remove("CLICOLOR_FORCE")
        .current_dir(directory.get_path(""));
    let output = shell.output().unwrap();
    let actual_text = String::from_utf8(output.stdout).unwrap();
    // The shell exits with 127 if a program is not found, which a session without expected lines would not detect.
    assert_ne!(output.status.code(), Some(127), "{}: `{command}`\n{actual_text}", page.display());
    let mut lines = actual_text.lines();
    for expected_line in expected.lines() {
        assert!(
            lines.any(|actual_line| actual_line == expected_line),
            "{}: `{command}` did not print the expected line\n{expected_line}\nActual output:\n{actual_text}",
            page.display()
        );
    }
}

#[test]
fn relative_links_resolve() {
    for (page, text) in read_pages() {
        let targets = text.split("](").skip(1).map(|remainder| remainder.split([')', '#']).next().unwrap());
        for target in targets.filter(|target| !target.is_empty() && !target.contains("://")) {
            assert!(page.with_file_name(target).exists(), "{}: {target}", page.display());
        }
    }
}
