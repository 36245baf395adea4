//! Checks each example map against its `expect` lines and its snapshot, using the same files as `sim test`.

use mapsim::check::{Expectations, Snapshots, Suite};
use mapsim::{Filter, Map, World, print::Text};
use std::path::Path;

#[test]
fn example_maps_match_expectations_and_snapshots() {
    let project_root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let snapshots = Snapshots::new(project_root.join("snapshots"));
    let suite = Suite::find(&[project_root.join("maps")], &["txt", "map"]);
    assert!(suite.errors.is_empty() && !suite.maps.is_empty(), "{suite:?}");
    let paths: Vec<_> = suite.maps.iter().filter(|map| map.is_test()).map(|map| map.path.as_path()).collect();
    for &path in &paths {
        let map = Map::load(path).unwrap();
        let (mut trace, mut expectations) = (Vec::new(), Expectations::new(&map));
        let sinks = (Text::new(&mut trace, Filter::default(), false), &mut expectations);
        mapsim::run(&mut World::new(&map).unwrap(), None, sinks).unwrap();
        assert_eq!(expectations.failures(), []);

        let mut settings = insta::Settings::clone_current();
        settings.set_snapshot_path("../snapshots");
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.set_input_file(path);
        let name = snapshots.path(path).file_stem().unwrap().to_str().unwrap().to_owned();
        settings.bind(|| insta::assert_snapshot!(name, String::from_utf8(trace).unwrap()));
    }
    assert_eq!(snapshots.orphans(paths), [] as [&Path; 0]);
}
