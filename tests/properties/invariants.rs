//! `expect always` skips frames in which its condition cannot have changed. It must miss no change.

use crate::common::{create_proptest_config, parse_map};
use crate::strategies::{Scene, add_kinematic_bodies, generate_long_move_scene, generate_scene_with_rules};
use mapsim::check::Expectations;
use mapsim::{Map, Reason, Sink, World};
use proptest::prelude::*;
use proptest::sample::select;

fn generate_predicate() -> impl Strategy<Value = String> {
    let selector = || select(&["a0", "a1", "a2", "t1", "t2", "s0", "s1", "s2", "a*", "s*", "t*"]);
    let relation = prop_oneof![
        Just("present".to_owned()),
        (select(&["touching", "sees"]), selector()).prop_map(|(keyword, object)| format!("{keyword} {object}")),
        (prop_oneof![selector(), Just("(0 0 0)")], 50..400)
            .prop_map(|(target, distance)| format!("near {target} {distance}")),
    ];
    (select(&["", "all "]), selector(), relation)
        .prop_map(|(quantifier, subject, relation)| format!("{quantifier}{subject} {relation}"))
}

fn has_failure(expectations: &mut Expectations, world: &World) -> bool {
    expectations.end(world, Reason::Stop).unwrap();
    !expectations.failures().is_empty()
}

/// Evaluates the `expect always` of `map` on the current frame of `world`, with a new monitor, which skips nothing.
fn is_false_now(map: &Map, world: &World) -> bool {
    let mut expectations = Expectations::new(map);
    expectations.frame(world).unwrap();
    has_failure(&mut expectations, world)
}

fn check_monitor(scene: &Scene, condition: &str) -> Result<(), TestCaseError> {
    let map = parse_map(&format!("{}\nexpect always {condition}", scene.to_map_text(0.0)));
    let (mut world, mut monitor) = (World::new(&map).unwrap(), Expectations::new(&map));
    for _ in 0..map.frames().unwrap() {
        monitor.frame(&world).unwrap();
        let is_false = is_false_now(&map, &world);
        prop_assert_eq!(has_failure(&mut monitor, &world), is_false, "`{}` on frame {}", condition, world.frame());
        if is_false {
            monitor = Expectations::new(&map);
        }
        world.step().unwrap();
    }
    Ok(())
}

proptest! {
    #![proptest_config(create_proptest_config(100))]
    #[test]
    fn always_detects_every_change(
        scene in prop_oneof![4 => add_kinematic_bodies(generate_scene_with_rules(40)), 1 => generate_long_move_scene()],
        predicate in generate_predicate(),
    ) {
        check_monitor(&scene, &predicate)?;
        check_monitor(&scene, &format!("not {predicate}"))?;
    }
}
