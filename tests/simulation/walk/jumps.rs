//! Routes that use `jump=`.

use super::list_events_without_frames;
use crate::common::{TestDirectory, get_last_position, list_events};

const KINDS: &str = "jump stuck";

#[test]
fn walk_jumps_onto_ledge_only_if_it_is_low_enough() {
    for fps in [20, 60, 500] {
        for (top, expected) in [(100, "jump player"), (200, "stuck player")] {
            let map = format!(
                "fps {fps} \n ground 0 \n block ledge (400 0 -200) (800 {top} 200) \n player (0 0 0) jump=100 \n script player: walk (600 {top} 0)"
            );
            assert_eq!(list_events_without_frames(&map, KINDS), [expected], "{map}");
        }
    }
}

#[test]
fn jump_range_depends_on_walk_speed() {
    let level = "ground none \n block near (0 -50 0) (400 0 9000) \n block far (650 -50 500) (700 0 550) \n player (100 0 150) jump=64";
    let map = format!("{level} \n script player: walk (675 0 525)");
    assert_eq!(list_events_without_frames(&map, KINDS), ["jump player"]);
    assert_eq!(get_last_position(&map, "player"), [675.0, 0.0, 525.0]);
    assert_eq!(list_events_without_frames(&format!("{map} speed=200"), KINDS), ["stuck player"]);
}

#[test]
fn walk_jumps_over_avoided_trigger_only_if_it_is_low() {
    for (top, expected) in [(8, "jump player"), (300, "stuck player")] {
        let map = format!(
            "fence f (0 0 0) (1000 0 0) (1000 0 300) (0 0 300) (0 0 0) height=400 \n area lava (460 0 0) (540 {top} 300)
            player (100 0 150) jump=64 \n script player: walk (900 0 150) avoid=lava"
        );
        assert_eq!(list_events_without_frames(&map, "jump stuck touch"), [expected]);
    }
}

#[test]
fn walk_jumps_to_touch_trigger_overhead() {
    let map =
        "player (0 0 0) height=60 jump=100 \n trigger coin (200 140 0) 10 10 \n script player: walk coin; signal done";
    assert_eq!(
        list_events_without_frames(map, "jump stuck touch signal"),
        ["jump player", "touch player coin", "signal done"]
    );
}

#[test]
fn route_has_no_needless_jump() {
    let map = "block crate (200 0 -20) (240 50 20) \n player (0 0 0) jump=100 \n script player: walk (600 0 0)";
    assert_eq!(list_events(map, KINDS), [""; 0]);
}

#[test]
fn choice_of_link_depends_on_walk_speed() {
    let format_level = |objects: &str| {
        let size = r#"width="40" height="3" tilewidth="32" tileheight="32""#;
        format!(r#"<map orientation="orthogonal" {size}><objectgroup>{objects}</objectgroup></map>"#)
    };
    let format_door =
        |id: u32, x: u32| format!(r#"<object id="{id}" type="door" x="{x}" y="32" width="32" height="32"/>"#);
    let map = "levels *.tmx \n for @door: link {self} to tile 1 1 in b \n area lava (100 0 0) in a (200 10 96) in a
        player tile 10 1 in a speed=20 jump=100 \n script player: walk tile 5 1 in b speed=600 avoid=lava
        expect jump player times 1 \n expect player in b";
    let (first_level, second_level) = (format_level(&(format_door(1, 0) + &format_door(2, 1200))), format_level(""));
    let directory = TestDirectory::with_files(&[("a.tmx", &first_level), ("b.tmx", &second_level), ("walk.map", map)]);
    let output = directory.run_sim(&["walk.map"]);
    assert_eq!(output.exit_code, 0, "{}", output.stderr);
}
