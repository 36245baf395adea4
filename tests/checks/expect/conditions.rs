//! `expect always` and `all`.

use super::{assert_load_errors, assert_results};
use crate::WALK_MAP;
use crate::common::{TestDirectory, parse_jsonl};

const GUARDS: &str = "point post (0 0 0)
    actor guard (0 0 100) 5 \n actor guard (0 0 200) 5 \n actor guard (0 0 300) 5 \n actor guard (0 0 400) 5
    actor cat (900 0 0) 5 \n counter guard.health 3";

#[test]
fn always_reports_first_failing_frame() {
    assert_results(
        &format!("{WALK_MAP}counter score"),
        &[
            ("expect always player near gate 200", &[]),
            ("expect always not player touching gate", &["failed on frame 17", "player was at (0 0 170)"]),
            ("expect always player near gate 199", &["failed on frame 0"]),
            ("at 5f: add score 1; wait 1f; set score 0\nexpect always score == 0", &["frame 5", "score was 1"]),
            ("at 5f: add score 1; set score 0\nexpect always score == 0", &[]),
            ("at 90f: disable gate\nexpect always gate present", &["frame 90", "disabled"]),
            ("every 1s: signal tick\nfps 1\nexpect always gate present", &["incomplete"]),
        ],
    );
}

#[test]
fn always_follows_spawns_flags_and_recordings() {
    assert_results(
        GUARDS,
        &[
            ("at 9f: spawn guard (700 0 0)\nexpect always all guard near post 500", &["frame 9", "guard#5 was 700"]),
            ("at 9f: change cat flags=BAD\nexpect always not @BAD present", &["frame 9", "cat was at"]),
            ("at 9f: add guard#3.health -3\nexpect always all guard.health > 0", &["frame 9", "guard#3.health was 0"]),
        ],
    );
    let directory = TestDirectory::with_files(&[
        ("log.csv", "frame,actor,x,y,z\n0,cat,900,0,0\n5,cat,900,0,0\n10,cat,950,0,0\n"),
        ("a.txt", &format!("{GUARDS}\nreplay log.csv\nexpect always cat near post 925")),
    ]);
    crate::assert_contains_in_order(&directory.run_sim(&["a.txt"]).stderr, &["failed on frame 8"]);
}

#[test]
fn always_detects_bodies_that_others_move() {
    let crate_line = "actor crate (100 0 0) 10 mass=1\nexpect always crate near (100 0 0) 0.001";
    let platform = "script lift: wait 9f; move (600 0 0) for 1f";
    let guard = "actor guard (0 0 0) 5\nactor cat (0 0 200) 5\nexpect always guard sees cat";
    assert_results(
        "",
        &[
            (&format!("{crate_line}\nblock lift (50 0 -50) (85 0 50)\n{platform}"), &["on frame 10"]),
            (&format!("block lift (50 -9 -50) (150 0 50)\nground -9\n{platform}\n{crate_line}"), &["on frame 10"]),
            (&format!("{crate_line}\nactor ball (0 0 0) 10 mass=1 velocity=(600 0 0)"), &["crate was at"]),
            (
                &format!(
                    "actor lift (0 0 0) 5\n{platform}\ntrigger aura (0 0 0) 9 follows=lift\nexpect always aura near (0 0 0) 1"
                ),
                &["on frame 10"],
            ),
            (&format!("{guard}\nblock lift (-50 0 90) (-5 0 110)\n{platform}"), &["on frame 10"]),
            (&format!("{guard}\nsolid rock (0 0 100) 9 off\nat 10f: enable rock"), &["on frame 10"]),
        ],
    );
}

#[test]
fn all_requires_every_remaining_body_and_at_least_one() {
    assert_results(
        GUARDS,
        &[
            ("expect all guard near post 400 and all guard present and all guard.health == 3", &[]),
            ("expect all guard sees cat and all guard is guard and not all * is guard", &[]),
            ("expect all guard near post 399", &["guard#4 was 400"]),
            ("at 1f: remove guard#4\nexpect all guard near post 399", &[]),
            ("at 1f: disable guard#4\nexpect all guard near post 400", &["guard#4 was disabled"]),
            ("at 1f: remove guard\nexpect all guard near post 400", &["guard was removed"]),
            ("at 1f: remove guard\nexpect all guard.health == 3", &["guard was removed"]),
            ("at 1f: remove cat\nexpect all cat is cat", &["cat was removed"]),
            ("counter cat.lives 9\nexpect *.lives == 1", &["cat.lives was 9"]),
            ("expect all *.health == 3", &["cat has no counter `health`"]),
            ("trigger pen (0 0 0) 350\nexpect all guard touching pen", &["guard#4 was at"]),
            ("trigger pen (0 0 0) 450\nexpect all guard touching pen and all pen touching guard#2", &[]),
            ("when all guard.health == 0: stop\nevery 1f: add guard.health -1\nexpect guard.health == 0", &[]),
        ],
    );
}

#[test]
fn keywords_can_be_names() {
    assert_results(
        "actor all (0 0 0) 5\nactor always (90 0 0) 5\nactor call (0 0 90) 5\nactor snapshot (0 0 -90) 5
         counter all 1\ncounter always 2\ncounter all.hp 3",
        &[
            ("expect all present and all near always 90 and all == 1 and all.hp == 3", &[]),
            ("expect always present and call sees snapshot\nexpect always == 2", &[]),
            ("expect always always present and all all present\nexpect always all == 1", &[]),
            ("script all: expect always present", &[]),
        ],
    );
}

#[test]
fn misplaced_keyword_is_an_error() {
    assert_load_errors(
        GUARDS,
        &[
            ("counter score\nexpect all score > 0", "this counter is global"),
            ("expect all gaurd present", "did you mean `guard`"),
            ("expect always gaurd present", "did you mean `guard`"),
            ("script cat: expect always cat present", "`expect always` is a line of its own"),
        ],
    );
}

#[test]
fn explore_proves_claims_with_all_and_call() {
    let hall = "fence hall (0 0 0) (1200 0 0) (1200 0 300) (0 0 300) (0 0 0) height=900
        player (60 0 150) \n trigger exit (1100 0 150) 10 \n block door (900 0 0) (920 0 300)
        trigger lamp (300 0 60) 10 \n trigger lamp (600 0 240) 10 \n counter lamp.lit
        routine light: set $1.lit 1; if all lamp.lit == 1: call open
        routine open: disable door
        on touch lamp player: call light
        expect always player present
        expect can always touch player exit
        expect cannot touch player exit before touch player lamp#2
        expect cannot all lamp touching player
        expect cannot all lamp.lit == 1";
    let patrol = "actor bat (0 0 900) 5 \n actor bat (0 0 950) 5 \n script bat: repeat: move (9 0 0) for 1s
        player (0 0 0) \n expect cannot all bat near (0 0 0) 100";
    for (map, expected_verdicts) in [(hall, &["holds", "holds", "holds", "fails"][..]), (patrol, &["unknown"])] {
        let output = TestDirectory::with_files(&[("a.txt", map)]).run_sim(&["explore", "a.txt", "--format", "jsonl"]);
        let reports = parse_jsonl(&output.stdout);
        assert_eq!(Vec::from_iter(reports.iter().map(|report| &report["verdict"])), expected_verdicts, "{output:?}");
    }
}
