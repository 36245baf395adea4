use crate::common::{TestDirectory, get_error_message};

const BODIES: &str = "actor guard (0 0 0) 9 flags=FOE\nblock door (0 0 0) (9 0 9)\ncounter score\n";

#[test]
fn each_error_reports_location_and_cause() {
    for (line, column, expected_message) in [
        ("triger t (0 0 0) 5", 1, "did you mean `trigger`?"),
        ("trigger t (0 0 0)", 18, "expected a radius above 0, found the end of the line"),
        ("trigger t (0 0 0) 0", 19, "a radius above 0"),
        ("trigger t (0 0 0) 1,5", 19, "write 1.5"),
        ("trigger t (0, 0, 0) 5", 12, "not commas"),
        ("trigger t (0 NaN 0) 5", 14, "found `NaN`"),
        ("trigger t (0 0 2e9) 5", 16, "10^9"),
        ("trigger t (0 0 \u{2212}1) 5", 16, "plain -"),
        ("trigger t (0 0 0) 5 6 7", 23, "found `7`"),
        ("trigger t (0 0 0) 5 flag=A", 21, "did you mean `flags`?"),
        ("trigger t 1 5", 11, "no vertex 1"),
        ("trigger t t 5", 11, "depends on itself"),
        ("trigger \"t (0 0 0) 5", 9, "never closed"),
        ("trigger t\u{1b}[2J (0 0 0) 5", 9, "U+001B"),
        ("trigger t (0 0 0) 5 follows=t", 9, "follows itself"),
        ("solid s (0 0 0) 5 follows=guard", 19, "only a trigger"),
        ("solid guard#1 (0 0 0) 5", 7, "both be `guard#1`"),
        ("obj crate crate.obj (0 0 0)", 11, "model crate.obj RADIUS HEIGHT"),
        ("wall 0 0", 1, "in no room"),
        ("include nowhere.txt", 9, "cannot read `nowhere.txt`"),
        ("include .", 9, "not a regular file"),
        ("script gaurd: wait 1f", 8, "did you mean `guard`?"),
        ("script guard: wait 5", 20, "add a unit"),
        ("script guard:", 13, "no `end`"),
        ("script guard: remove $1", 22, "no `$1` here"),
        ("script door: walk (1 0 0)", 14, "cannot `walk`"),
        ("change door mass=1", 13, "no mass"),
        ("at 1f: goto door", 8, "no body of its own"),
        ("at 1f: remove @FEO", 15, "did you mean `FOE`?"),
        ("at 1f: remove coin*", 15, "matches `coin*`"),
        ("at 1f: add scor 1", 12, "did you mean `score`?"),
        ("at 1f: run patrol guard", 12, "no routine is named `patrol`"),
        ("at 1f if guard in hall: stop", 19, "no room is named `hall`"),
        ("on bounds guard: remove $2", 25, "no `$2` here"),
        ("on tuch guard: stop", 4, "did you mean `touch`?"),
        ("every 0s: stop", 7, "above 0"),
        ("when score = 1: stop", 12, "=="),
    ] {
        let message = get_error_message(&format!("{BODIES}{line}"));
        assert!(
            message.contains(&format!("<text>:4:{column}\n")) && message.contains(expected_message),
            "{line}\n{message}"
        );
        assert_eq!(message.matches("error:").count(), 1, "{line}\n{message}");
        assert!(message.contains('^') && !message.contains('\u{1b}'));
    }
}

#[test]
fn up_to_twenty_errors_are_reported_together() {
    let message = get_error_message(
        "trigger a (0 0 0) x\nscript nobody:\n  wiat 1f\n  wait 1\nend\nsolid b 7 1\nat 1f: remove a",
    );
    assert_eq!(message.matches("error:").count(), 5, "{message}");
    let message = get_error_message(&"nonsense\n".repeat(50));
    assert!(message.matches("error:").count() == 20 && message.contains("more errors"));
}

#[test]
fn empty_map_is_an_error() {
    for map in ["", "# only a comment\n", "v 0 0 0\nfps 30"] {
        assert!(get_error_message(map).contains("nothing in it"));
    }
}

#[test]
fn invalid_utf8_is_an_error_outside_comments() {
    let directory = TestDirectory::with_files(&[]);
    directory.write_file("map.txt", b"player (0 0 0)\rtrigger caf\xe9 (0 0 0) 5");
    let output = directory.run_sim(&["map.txt"]);
    assert!(
        output.exit_code == 2 && output.stderr.contains("map.txt:2:9") && output.stderr.contains("UTF-8"),
        "{output:?}"
    );
}

#[test]
fn action_unsupported_by_bound_body_fails_at_run_time() {
    let message = get_error_message(&format!(
        "{BODIES}change guard velocity=(0 0 60)\nchange door height=200\non touch guard *: change $2 radius=3\nat 0f: teleport guard (5 0 -20)"
    ));
    assert!(message.contains("<text>:6:19") && message.contains("`door` cannot do this"), "{message}");
}

#[test]
fn limit_errors_name_the_limit() {
    let flags: String = (0..65).map(|index| format!("trigger t (0 0 0) 1 only=F{index}\n")).collect();
    assert!(get_error_message(&flags).contains("64 distinct flags"));
    assert!(get_error_message(&format!("counter n\nat 1f: {}stop", "repeat 1: ".repeat(64))).contains("64 deep"));
    assert!(get_error_message(&format!("counter n\nat 1f:\n{}", "repeat:\n".repeat(100_000))).contains("64 deep"));
    assert!(get_error_message("player (0 0 0)\nfps 100001").contains("100000 frames a second"));
    let chain: String = (1..66).map(|index| format!("trigger t{index} (0 0 0) 1 follows=t{}\n", index - 1)).collect();
    assert!(get_error_message(&format!("actor t0 (0 0 0) 1\n{chain}")).contains("followers is past the limit of 64"));
    assert!(
        get_error_message("counter n\nat 1f: signal a\non signal a: repeat: wait 1f; signal a")
            .contains("waiting are past the limit")
    );
    assert!(get_error_message("counter n 1\nat 1f: repeat 99: add n n").contains("limit of a counter"));

    let directory = TestDirectory::with_files(&[
        ("a.txt", "include b.txt"),
        ("b.txt", "include ./a.txt"),
        ("huge.txt", "include sparse.txt"),
    ]);
    assert!(directory.run_sim(&["a.txt"]).stderr.contains("include cycle"));
    (0..70).for_each(|index| directory.write_file(&format!("{index}.txt"), format!("include {}.txt", index + 1)));
    assert!(directory.run_sim(&["0.txt"]).stderr.contains("64 deep"));
    std::fs::File::create(directory.get_path("sparse.txt")).unwrap().set_len(1 << 30).unwrap();
    assert!(directory.run_sim(&["huge.txt"]).stderr.contains("1 GiB"));
}
