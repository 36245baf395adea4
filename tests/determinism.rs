//! Pins the trace of one complex scene by its hash. Set `SIM` to test another build against the same hash.

mod common;

use assert_cmd::prelude::*;
use common::{TestDirectory, get_project_path};
use std::fmt::Write;

/// Covers rooms, step-up, falling, sliding, impulses, routes, followers and rules. Generated with integer arithmetic
/// only.
fn generate_scene() -> String {
    let mut map = std::fs::read_to_string(get_project_path("maps/levels/manor.map")).unwrap();
    map += "frames 400 \n counter hits \n trigger aura (150 0 -100) 70 follows=player
        script player: repeat: walk portrait; jump; walk porch
        actor spark (400 200 100) 6 12 mass=1 bounce=0.9 velocity=(310 200 470) flags=BALL off
        every 0.3s: spawn spark
        on touch aura @BALL: add hits 1; push $2 (0 400 -300)
        on touch portrait @BALL: teleport $2 (0 300 600)
        on touch statue @BALL: wait 5f; remove $2\n";
    for index in 0..48 {
        let (x, z, velocity_x, velocity_z) =
            (-250 + index % 12 * 75, 60 + index / 12 * 180, index * 137 % 500 - 250, index * 211 % 500 - 250);
        let script = format!(
            "repeat: move ({velocity_x} 0 {velocity_z}) for {}f; goto a{} speed=170",
            20 + index,
            (index + 7) % 48
        );
        writeln!(map, "actor a{index} ({x} 24 {z}) {} 90 mass=2 drag=300\nscript a{index}: {script}", 8 + index % 9)
            .unwrap();
        writeln!(map, "area zone ({z} 0 {x}) ({} 0 {x}) ({z} 0 {})", z + 90, x + 70).unwrap();
    }
    map
}

#[test]
fn complex_scene_trace_matches_pinned_hash() {
    let directory = TestDirectory::with_files(&[("scene.txt", &generate_scene())]);
    let assertion = directory.create_command(&["scene.txt", "--events", "all"]).assert().success();
    let trace = &assertion.get_output().stdout;
    // 64-bit FNV-1a.
    let hash =
        trace.iter().fold(0xcbf29ce484222325u64, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100000001b3));
    assert_eq!((trace.len(), hash), (3_776_803, 8_052_294_378_551_746_252));
}
