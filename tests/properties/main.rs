//! Invariants of every map, tested on seeded random maps. Set `PROPTEST_CASES=20000` to test more cases.

#[path = "../common/mod.rs"]
mod common;
mod dense_scenes;
mod invariants;
mod kinematics;
mod round_trip;
mod state;
mod strategies;

use common::{
    compute_distance_to_segment, create_proptest_config, format_event, list_events, parse_jsonl, parse_map,
    run_to_jsonl,
};
use glam::{DVec2, Vec3Swizzles};
use mapsim::{Event, EventKind, EventKinds, Options, World};
use proptest::collection::vec;
use proptest::prelude::*;
use std::collections::BTreeSet;
use strategies::{add_kinematic_bodies, generate_long_move_scene, generate_scene, generate_scene_with_rules};

fn create_all_events_options() -> Options {
    Options { events: EventKinds::ALL, ..Options::default() }
}

#[test]
fn overlapping_movers_match_exhaustive_trace() {
    let format_actor = |index: i32| {
        format!(
            "actor a ({} 0 {}) 9 velocity=({} 0 {})\n",
            index % 7,
            index % 11,
            index * 37 % 400 - 200,
            index * 91 % 400 - 200
        )
    };
    check_matches_exhaustive_trace(
        &((0..100).map(format_actor).collect::<String>() + "trigger t (0 0 0) 30 \n frames 40"),
    )
    .unwrap();
}

/// Asserts that touch and release alternate, that a removed body occurs only in the releases caused by its removal, and
/// that `World::touching` lists exactly the open contacts.
fn check_contacts(text: &str) -> Result<(), TestCaseError> {
    let map = parse_map(text);
    let mut world = World::with_options(&map, create_all_events_options()).unwrap();
    let (mut open_contacts, mut removed_bodies) = (BTreeSet::new(), BTreeSet::new());
    for _ in 0..=map.frames().unwrap() {
        for event in world.events() {
            match *event {
                Event::Touch(contact) => {
                    prop_assert!(open_contacts.insert((contact.actor, contact.other)), "{event:?}")
                }
                Event::Release(contact) => {
                    prop_assert!(open_contacts.remove(&(contact.actor, contact.other)), "{event:?}")
                }
                Event::Body { kind: EventKind::Respawn, actor, .. } => _ = removed_bodies.remove(&actor),
                _ => {}
            }
            let references_removed_body =
                event.actor().into_iter().chain(event.other()).any(|id| removed_bodies.contains(&id));
            let is_removal_release =
                matches!(event, Event::Release(contact) if contact.cause.is_some_and(|cause| cause.word() == "remove"));
            prop_assert!(!references_removed_body || is_removal_release, "frame {}: {event:?}", world.frame());
            prop_assert!(event.pos().is_none_or(|position| position.is_finite()));
            removed_bodies.extend(event.actor().filter(|_| event.kind() == EventKind::Remove));
        }
        prop_assert_eq!(&world.touching().collect::<BTreeSet<_>>(), &open_contacts);
        prop_assert!(
            open_contacts
                .iter()
                .all(|&(actor, other)| [actor, other].map(|id| world.state(id)) == [mapsim::State::Present; 2])
        );
        world.step().unwrap();
    }
    Ok(())
}

fn check_matches_exhaustive_trace(text: &str) -> Result<(), TestCaseError> {
    let map = parse_map(text);
    let (indexed, exhaustive) = (
        run_to_jsonl(&map, create_all_events_options()),
        run_to_jsonl(&map, Options { exhaustive: true, ..create_all_events_options() }),
    );
    let difference =
        indexed.lines().zip(exhaustive.lines()).find(|(indexed_line, exhaustive_line)| indexed_line != exhaustive_line);
    prop_assert!(indexed == exhaustive, "{difference:?}");
    // Disabling `move` and `collision` events enables the fast paths.
    let reduced_kinds =
        EventKind::all().filter(|kind| ![EventKind::Move, EventKind::Collision].contains(kind)).collect();
    let expected =
        indexed.lines().filter(|line| !line.contains(r#""event":"move""#) && !line.contains(r#""event":"collision""#));
    let actual = run_to_jsonl(&map, Options { events: reduced_kinds, ..Options::default() });
    prop_assert!(actual.lines().eq(expected));
    Ok(())
}

proptest! {
    #![proptest_config(create_proptest_config(96))]

    #[test]
    fn touch_and_release_alternate(scene in generate_scene(60)) {
        check_contacts(&scene.to_map_text(0.0))?;
    }

    #[test]
    fn touch_and_release_alternate_with_rules(scene in generate_scene_with_rules(60)) {
        check_contacts(&scene.to_map_text(0.0))?;
    }

    #[test]
    fn broad_phase_matches_exhaustive_trace(scene in generate_scene(90)) {
        check_matches_exhaustive_trace(&scene.to_map_text(0.0))?;
    }

    #[test]
    fn broad_phase_matches_exhaustive_trace_with_rules(scene in generate_scene_with_rules(60)) {
        check_matches_exhaustive_trace(&scene.to_map_text(0.0))?;
    }

    #[test]
    fn kinematic_scene_alternates_and_matches_exhaustive_trace(scene in add_kinematic_bodies(generate_scene_with_rules(60))) {
        check_contacts(&scene.to_map_text(0.0))?;
        check_matches_exhaustive_trace(&scene.to_map_text(0.0))?;
    }

    #[test]
    fn long_linear_moves_match_exhaustive_trace(scene in generate_long_move_scene()) {
        check_matches_exhaustive_trace(&scene.to_map_text(0.0))?;
    }

    /// Bounces off circles, and the search for the nearest reachable position, amplify rounding errors, so this test
    /// disables `bounce` and replaces `walk` with `goto`.
    #[test]
    fn translation_by_one_million_preserves_events(scene in generate_scene(30)) {
        let load_map = |offset| parse_map(&(scene.to_map_text(offset).replace("walk", "goto") + "change a* bounce=0"));
        let list_translated_events = |offset| parse_jsonl(&run_to_jsonl(&load_map(offset), Options::default())).iter().map(format_event).collect::<Vec<_>>();
        let (original, translated) = (list_translated_events(0.0), list_translated_events(1e6));
        prop_assert!(original == translated, "{:?}", original.iter().zip(&translated).find(|(left, right)| left != right));
    }

    /// Actors start without overlap on a grid in a star-shaped room, with fences and solid cylinders between them.
    #[test]
    fn solids_never_penetrate_or_tunnel(
        vertex_distances in vec(420.0..700.0, 7..12),
        actors in vec((2.0..24.0, -1.0..1.0, -1.0..1.0, 2.0..5.5f64, 1..20, any::<bool>()), 25),
        obstacles in vec((0.0..6.3f64, 1.0..40.0f64, any::<bool>()), 16),
    ) {
        let get_vertex = |index: usize| DVec2::from_angle((index % vertex_distances.len()) as f64 / vertex_distances.len() as f64 * std::f64::consts::TAU) * vertex_distances[index % vertex_distances.len()];
        let mut walls: Vec<[DVec2; 2]> = (0..vertex_distances.len()).map(|index| [get_vertex(index), get_vertex(index + 1)]).collect();
        let (room, mut discs) = (walls.clone(), Vec::new());
        let mut text = format!("room\nfloor 0\nceil 200\n{}", room.iter().map(|[position, _]| format!("wall {} {}\n", position.x, position.y)).collect::<String>());
        for (index, &(radius, x, z, exponent, frame_count, is_dynamic)) in actors.iter().enumerate() {
            let (position, velocity) = (DVec2::new((index % 5) as f64, (index / 5) as f64) * 100.0 - 200.0, DVec2::new(x, z) * 10f64.powf(exponent));
            text += &format!("actor a{index} ({} 0 {}) {radius} ", position.x, position.y);
            text += &match is_dynamic {
                true => format!("mass=1 bounce=0.8 velocity=({} 0 {})\n", velocity.x, velocity.y),
                false => format!("\nscript a{index}: repeat: move ({0} 0 {1}) for {frame_count}f; move ({1} 0 {2}) for 5f\n", velocity.x, velocity.y, -velocity.x),
            };
            discs.push((format!("a{index}"), radius));
        }
        for (index, &(angle, size, is_circle)) in obstacles.iter().enumerate() {
            let position = DVec2::new((index % 4) as f64, (index / 4) as f64) * 100.0 - 150.0;
            if is_circle {
                text += &format!("solid s{index} ({} 0 {}) {size}\n", position.x, position.y);
                discs.push((format!("s{index}"), size));
            } else {
                let [start, end]: [DVec2; 2] = [1.0f64, -1.0].map(|sign| position + DVec2::from_angle(angle) * size * sign);
                text += &format!("fence f ({} 0 {}) ({} 0 {})\n", start.x, start.y, end.x, end.y);
                walls.push([start, end]);
            }
        }
        let map = parse_map(&text);
        let mut world = World::new(&map).unwrap();
        for _ in 0..30 {
            world.step().unwrap();
            let discs: Vec<_> = discs.iter().map(|(name, radius)| (world.position(world.find(name).unwrap()).xz(), *radius)).collect();
            for (index, &(position, radius)) in discs.iter().enumerate().take(actors.len()) {
                prop_assert!(discs[index + 1..].iter().all(|&(other, other_radius)| position.distance(other) >= radius + other_radius - 2e-6), "a{index}\n{text}");
                prop_assert!(walls.iter().all(|&wall| compute_distance_to_segment(position, wall) >= radius - 2e-6), "a{index}\n{text}");
                let facing_wall = room.iter().find(|[start, end]| start.perp_dot(position) >= 0.0 && position.perp_dot(*end) >= 0.0).unwrap();
                prop_assert!((facing_wall[1] - facing_wall[0]).perp_dot(position - facing_wall[0]) > 0.0, "a{index} is outside\n{text}");
            }
        }
    }

    #[test]
    fn convex_trigger_contact_order_is_independent_of_fps(
        triggers in vec((0.0..1000.0, -60.0..60.0, 0.5..80.0, any::<bool>()), 1..20),
    ) {
        let format_trigger = |&(x, z, size, is_circle): &(f64, f64, f64, bool)| match is_circle {
            true => format!("trigger t ({x} 0 {z}) {size}\n"),
            false => format!("area t ({x} 0 {z}) ({} 0 {})\n", x + size, z + size),
        };
        let level = triggers.iter().map(format_trigger).collect::<String>() + "actor a (-200 0 0) 5\nscript a: move (1400 0 0) for 1s\n";
        let list_contact_order = |fps| {
            let events = list_events(&format!("{level}fps {fps}"), "touch release");
            events.iter().map(|event| event.split_once(' ').unwrap().1.to_owned()).collect::<Vec<_>>()
        };
        prop_assert_eq!(list_contact_order(1), list_contact_order(144));
        prop_assert_eq!(list_contact_order(7), list_contact_order(144));
    }
}
