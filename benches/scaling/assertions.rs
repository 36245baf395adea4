//! The overhead of `expect always` and of `--coverage`. Each benchmark has a baseline without the feature.

use crate::maps::generate_scene;
use crate::{Benchmark, measure_commands, measure_contacts};

const FRAME_COUNT: u32 = 300;

/// The size of the level that every scenario of a suite includes.
const ROOM_COUNT: usize = 100;

/// Each names bodies that never move: in `field` all triggers, and in `idle` about a ninth of the actors.
const FIELD_INVARIANT: &str = "expect always all t* near (0 0 0) 1000000";
const IDLE_INVARIANT: &str = "expect always all a9* near (0 0 0) 1000000";

pub const BENCHMARKS: &[Benchmark] = &[
    ("`field`, without `expect always`", 1000, |size| measure_scene("field", size, "")),
    ("`field`, with `expect always`", 1000, |size| measure_scene("field", size, FIELD_INVARIANT)),
    ("`idle`, without `expect always`", 1000, |size| measure_scene("idle", size, "")),
    ("`idle`, with `expect always`", 1000, |size| measure_scene("idle", size, IDLE_INVARIANT)),
    ("`sim test` on n scenarios, without `--coverage`", 100, |size| measure_suite(size, "exact", "test .")),
    ("`sim test` on n scenarios, with `--coverage`", 100, |size| {
        measure_suite(size, "exact", "test . --coverage lcov")
    }),
    ("`sim test` on n scenarios with order snapshots", 100, |size| measure_suite(size, "order", "test .")),
];

fn measure_scene(kind: &str, size: usize, invariant: &str) -> f64 {
    measure_contacts(generate_scene(kind, size, FRAME_COUNT) + invariant)
}

/// A row of rooms, each with a key, a door and their rules. Each scenario walks through three rooms.
fn measure_suite(scenario_count: usize, snapshot_kind: &str, command: &str) -> f64 {
    let format_room = |index: usize| {
        let [key_x, door_x] = [100, 200].map(|offset| 300 * index + offset);
        format!(
            "trigger key{index} ({key_x} 0 0) 9\ntrigger door{index} ({door_x} 0 0) 9
             on touch player key{index}: add keys 1; remove $2
             on touch player door{index} if keys > 0: add keys -1\n"
        )
    };
    let level =
        format!("snapshot {snapshot_kind}\ncounter keys\n{}", String::from_iter((0..ROOM_COUNT).map(format_room)));
    let format_scenario = |index: usize| {
        let start_x = 300 * (index % ROOM_COUNT);
        (
            format!("{index}.txt"),
            format!("include level.map\nplayer ({start_x} 0 0)\nscript player: move (300 0 0) for 3s"),
        )
    };
    let files = (0..scenario_count).map(format_scenario).chain([("level.map".to_owned(), level)]).collect();
    measure_commands(files, &["test . --update", command])
}
