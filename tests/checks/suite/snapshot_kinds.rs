//! `snapshot order`, `snapshot none`, and the grouping of differences.

use super::{SNAPSHOT_PATH, create_directory_with_snapshots};
use crate::common::{TestDirectory, create_proptest_config, parse_map};
use crate::{WALK_MAP, assert_contains_in_order};
use mapsim::World;
use mapsim::check::{EventOrder, Snapshots};
use proptest::prelude::*;

const ORDER_MAP: &str = "snapshot order
    trigger key (200 0 0) 9 \n trigger \"odd (door)=1\" (300 0 0) 9 \n actor guard (900 0 0) 9 \n player (0 0 0)
    counter keys \n on touch player key: add keys 1; signal got player key
    script player: goto guard \n script guard: goto player";

#[test]
fn order_snapshot_ignores_times_positions_and_frame_rate() {
    let directory = create_directory_with_snapshots(&[("maps/a.txt", ORDER_MAP)]);
    let snapshot = insta::Snapshot::from_file(&directory.get_path(SNAPSHOT_PATH)).unwrap();
    assert_contains_in_order(
        &snapshot.as_text().unwrap().to_string(),
        &["counter name=keys value=1\n", "touch player key\nsignal player key name=got\n", "touch player guard"],
    );
    let stored_text = directory.read_file(SNAPSHOT_PATH);
    directory.write_file("maps/a.txt", ORDER_MAP.replace("player (0 0 0)", "player (6 0 0)"));
    assert_contains_in_order(&directory.run_sim(&["test", "--fps", "24,60,144"]).stdout, &["3 passed, 0 failed\n"]);
    directory.write_file(SNAPSHOT_PATH, format!("\u{feff}{}", stored_text.replace('\n', " \r\n")));
    assert_eq!(directory.run_sim(&["test"]).exit_code, 0);
}

#[test]
fn order_snapshot_reports_other_events_and_other_order() {
    let map = format!("{WALK_MAP}snapshot order\ntrigger key (0 0 100) 3\ncounter n\non touch key: add n 1");
    let directory = create_directory_with_snapshots(&[("maps/a.txt", &map)]);
    for (old_text, new_text, expected_parts) in [
        ("0 100", "0 240", &["reordered (1):", "`touch player gate` now comes before `touch player key`"][..]),
        ("n 1", "n 2", &["appeared (1):", "counter name=n value=2", "vanished (1):", "counter name=n value=1"]),
        ("for 30f", "for 30f; goto gate", &["touch player gate: 1 time, now 2"]),
        ("snapshot order", "snapshot exact", &["is not of the map's `snapshot` kind"]),
    ] {
        directory.write_file("maps/a.txt", map.replace(old_text, new_text));
        let output = directory.run_sim(&["test"]);
        assert_eq!(output.exit_code, 1);
        assert_contains_in_order(&output.stdout, expected_parts);
    }
    directory.write_file("maps/a.txt", map.replace("n 1", "n 2"));
    assert_eq!(directory.run_sim(&["test", "--fps", "30"]).exit_code, 1);
    directory.write_file(SNAPSHOT_PATH, directory.read_file(SNAPSHOT_PATH) + "<<<<<<< HEAD\n");
    assert_contains_in_order(&directory.run_sim(&["test"]).stderr, &["not an event of an order snapshot"]);
}

/// Each step, and its subjects as bits.
const STEPS: [(&str, u8); 8] = [
    ("signal s a", 1),
    ("signal s b", 2),
    ("signal s a b", 3),
    ("signal s c b", 6),
    ("add a.n 1", 1),
    ("add n 1", 8),
    ("add a 1", 16),
    ("signal s", 0),
];

fn format_order_snapshot(step_indices: &[usize]) -> Vec<u8> {
    let steps: Vec<_> = step_indices.iter().map(|&index| STEPS[index].0).collect();
    let map = parse_map(&format!(
        "solid a (0 0 0) 1\nsolid b (9 0 0) 1\nsolid c (0 0 9) 1\ncounter n\ncounter a\ncounter a.n\nat 1f: {}",
        steps.join("; ")
    ));
    let (mut order, mut bytes) = (EventOrder::default(), Vec::new());
    mapsim::run(&mut World::new(&map).unwrap(), None, &mut order).unwrap();
    Snapshots::new("snapshots").write_order("a.txt".as_ref(), &order, &mut bytes).unwrap();
    bytes
}

proptest! {
    #![proptest_config(create_proptest_config(300))]
    #[test]
    fn order_snapshot_changes_only_if_swapped_events_share_a_subject(
        mut steps in prop::collection::vec(0..STEPS.len(), 2..14),
        index: prop::sample::Index,
    ) {
        let (original, index) = (format_order_snapshot(&steps), index.index(steps.len() - 1));
        prop_assert_eq!(original.iter().filter(|&&byte| byte == b'\n').count(), 5 + steps.len());
        let is_equivalent = steps[index] == steps[index + 1] || STEPS[steps[index]].1 & STEPS[steps[index + 1]].1 == 0;
        steps.swap(index, index + 1);
        prop_assert_eq!(format_order_snapshot(&steps) == original, is_equivalent);
    }
}

#[test]
fn snapshot_none_requires_a_checked_expectation() {
    for (lines, expected_exit_code, expected_message) in [
        ("expect touch gate", 0, ""),
        ("on touch gate: expect gate present", 0, ""),
        ("expect no touch gate", 1, "failed"),
        ("on touch gate if not gate present: expect gate present", 1, "nothing was checked"),
        ("", 2, "no snapshot and no `expect`"),
    ] {
        let directory = TestDirectory::with_files(&[("maps/a.txt", &format!("{WALK_MAP}snapshot none\n{lines}"))]);
        let output = directory.run_sim(&["test", "--update"]);
        assert_eq!((output.exit_code, directory.list_file_names()), (expected_exit_code, vec!["maps".to_owned()]));
        assert_contains_in_order(&output.stderr, &[expected_message]);
    }
}

#[test]
fn unused_snapshot_is_stale() {
    let directory = create_directory_with_snapshots(&[("maps/a.txt", WALK_MAP)]);
    directory.write_file("maps/a.txt", format!("{WALK_MAP}snapshot none\nexpect touch gate"));
    assert_contains_in_order(&directory.run_sim(&["test"]).stdout, &["ok", "maps__a.txt.snap is stale", "1 passed"]);
}

#[test]
fn differences_are_grouped() {
    let level = format!("{WALK_MAP}counter n\non touch gate: add n 1\n");
    let names = ["maps/a.txt", "maps/b.txt", "maps/c.txt", "maps/d.txt", "maps/e.txt", "maps/f.txt"];
    let files: Vec<_> = names.iter().map(|&name| (name, "include ../level.map")).collect();
    let directory = create_directory_with_snapshots(&[&files[..], &[("level.map", &level)]].concat());
    directory.write_file("level.map", level.replace("200", "220"));
    directory.write_file("maps/b.txt", "include ../level.map\ntrigger coin (0 0 90) 1");
    directory.write_file("maps/d.txt", "include ../level.map\ncounter n 5");
    let output = directory.run_sim(&["test", "--junit", "out.xml"]);
    assert_eq!(output.exit_code, 1);
    assert_contains_in_order(
        &output.stdout,
        &[
            "FAILED   maps/f.txt",
            "only times and positions changed (4):\n  maps/a.txt\n  maps/c.txt\n  maps/e.txt\n  maps/f.txt\n",
            "other events happened (2):\n  maps/b.txt\n",
            "touch player coin",
            "  maps/d.txt\n",
            "value 1, now 6",
            "0 passed, 6 failed",
        ],
    );
    assert_eq!(directory.read_file("out.xml").matches("first difference").count(), names.len());
}
