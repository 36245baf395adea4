//! Replaying a map's own trace on it gives the same touches and releases.

use crate::common::{TestDirectory, create_proptest_config, format_event, get_project_path, parse_jsonl, run_to_jsonl};
use crate::create_all_events_options;
use crate::strategies::{generate_scene, generate_scene_with_rules};
use mapsim::check::Expectations;
use mapsim::{Map, World};
use proptest::prelude::*;
use std::path::Path;

fn list_contacts(trace: &str) -> Vec<String> {
    parse_jsonl(trace)
        .iter()
        .filter(|event| event["event"] == "touch" || event["event"] == "release")
        .map(format_event)
        .collect()
}

/// Returns the map with its own trace replayed on it.
fn check_round_trip(path: &Path) -> Result<Map, TestCaseError> {
    let trace = run_to_jsonl(&Map::load(path).unwrap(), create_all_events_options());
    prop_assume!(trace.contains(r#""event":"move""#));
    let scenario = format!("include \"{}\"\nreplay trace.jsonl", path.display());
    let directory = TestDirectory::with_files(&[("trace.jsonl", &trace), ("replay.txt", &scenario)]);
    let map = Map::load(directory.get_path("replay.txt")).map_err(|error| TestCaseError::fail(error.to_string()))?;
    let (expected, actual) = (list_contacts(&trace), list_contacts(&run_to_jsonl(&map, create_all_events_options())));
    let index = expected.iter().zip(&actual).take_while(|(expected, actual)| expected == actual).count();
    prop_assert_eq!(expected.get(index), actual.get(index), "{}", path.display());
    Ok(map)
}

fn check_text(text: &str) -> Result<(), TestCaseError> {
    check_round_trip(&TestDirectory::with_files(&[("map.txt", text)]).get_path("map.txt")).map(drop)
}

#[test]
fn sample_maps_pass_expectations_when_replayed() {
    let paths = std::fs::read_dir(get_project_path("maps")).unwrap().map(|entry| entry.unwrap().path());
    let is_scripted = |path: &Path| path.is_file() && !std::fs::read_to_string(path).unwrap().contains("\nreplay ");
    for path in paths.filter(|path| is_scripted(path)) {
        let map = check_round_trip(&path).unwrap();
        let mut expectations = Expectations::new(&map);
        mapsim::run(&mut World::new(&map).unwrap(), None, &mut expectations).unwrap();
        assert_eq!(expectations.failures(), [], "{}", path.display());
    }
}

proptest! {
    #![proptest_config(create_proptest_config(96))]

    #[test]
    fn random_scenes_round_trip(scene in generate_scene(60)) {
        check_text(&scene.to_map_text(0.0))?;
    }

    #[test]
    fn random_games_round_trip(scene in generate_scene_with_rules(60)) {
        check_text(&scene.to_map_text(0.0))?;
    }

    #[test]
    fn kinematic_scenes_round_trip(scene in crate::strategies::add_kinematic_bodies(generate_scene(60))) {
        check_text(&scene.to_map_text(0.0))?;
    }
}
