//! Walkers that block one another.

use super::list_events_without_frames;
use crate::common::{create_proptest_config, get_last_position, list_events, parse_map};
use mapsim::World;
use mapsim::check::stuck_walks;
use proptest::prelude::*;

/// Two halls, joined by a passage from x = -`half_length` to `half_length` that fits one walker.
fn format_halls(half_length: i32) -> String {
    let half = |sign: i32| {
        [(half_length, -20), (half_length, -300), (900, -300), (900, 300), (half_length, 300), (half_length, 20)]
            .map(|(x, z)| format!("({} 0 {})", sign * x, sign * z))
            .join(" ")
    };
    format!("frames 20000 \n fence halls {} {} ({half_length} 0 -20)\n", half(1), half(-1))
}

fn format_walker(name: &str, (start_x, start_z): (i32, i32), (goal_x, goal_z): (i32, i32)) -> String {
    format!(
        "actor {name} ({start_x} 0 {start_z}) 16 speed=150 \n script {name}: walk ({goal_x} 0 {goal_z}); signal done\n"
    )
}

fn format_groups(half_length: i32, counts: [i32; 2]) -> String {
    let walkers = [1, -1].into_iter().zip(counts).flat_map(|(sign, count)| {
        (0..count).map(move |index| {
            let (column, z) = (index / 5, index % 5 * 100 - 200);
            format_walker(
                &format!("w{}x{index}", sign + 1),
                (-sign * (half_length + 80 + column * 60), z),
                (sign * (800 - column * 100), z),
            )
        })
    });
    format_halls(half_length) + &walkers.collect::<String>()
}

/// A corridor that is closed at both ends and fits one walker, with a recess at `recess_x`. Each group goes to the far
/// end, and has a walker for each of its speeds.
fn format_corridor(width: i32, recess_x: i32, recess_size: (i32, i32), groups: [&[i32]; 2]) -> String {
    let (end_x, end_z, mut map) = (recess_x + recess_size.0, width + recess_size.1, "frames 20000\n".to_owned());
    let corners = [
        (0, 0),
        (1200, 0),
        (1200, width),
        (end_x, width),
        (end_x, end_z),
        (recess_x, end_z),
        (recess_x, width),
        (0, width),
        (0, 0),
    ];
    map += &format!("fence walls {}\n", corners.map(|(x, z)| format!("({x} 0 {z})")).join(" "));
    for (sign, speeds) in [1, -1].into_iter().zip(groups) {
        for (index, speed) in (0..).zip(speeds) {
            let [start_x, goal_x] =
                [-540 + 45 * index, 615 - 45 * (speeds.len() as i32 - index)].map(|x| 600 + sign * x);
            let walker = format_walker(&format!("w{}x{index}", sign + 1), (start_x, width / 2), (goal_x, width / 2));
            map += &walker.replace("speed=150", &format!("speed={speed}"));
        }
    }
    map
}

fn generate_speeds() -> impl Strategy<Value = Vec<i32>> {
    prop::collection::vec(prop::sample::select(&[150, 150, 400]), 1..4)
}

proptest! {
    #![proptest_config(create_proptest_config(16))]

    #[test]
    fn all_walkers_pass_door_or_tunnel(half_length in prop::sample::select(&[10, 200]), counts in [1..13, 0..13]) {
        let map = format_groups(half_length, counts);
        prop_assert_eq!(list_events_without_frames(&map, "stuck signal"), vec!["signal done"; (counts[0] + counts[1]) as usize], "{}", map);
    }

    #[test]
    fn groups_pass_in_closed_corridor_at_bay_or_side_passage(
        width in prop::sample::select(&[36, 48, 56]),
        recess_x in 400..750,
        recess_size in (prop::sample::select(&[36, 60]), prop::sample::select(&[40, 400])),
        groups in [generate_speeds(), generate_speeds()],
    ) {
        let map = format_corridor(width, recess_x, recess_size, [&groups[0], &groups[1]]);
        prop_assert_eq!(list_events_without_frames(&map, "stuck signal"), vec!["signal done"; groups.concat().len()], "{}", map);
    }
}

#[test]
fn walkers_that_cannot_pass_are_stuck() {
    let map = format_corridor(40, 600, (36, 4), [&[150], &[150]]);
    assert_eq!(list_events(&map, "stuck").len(), 2);
}

#[test]
fn group_goes_on_when_a_member_is_removed() {
    let map = format_corridor(40, 600, (40, 400), [&[150; 2], &[150; 2]]) + "at 4s: remove w2x1";
    assert_eq!(list_events_without_frames(&map, "stuck signal"), ["signal done"; 3]);
}

#[test]
fn walkers_pass_at_bay_wherever_they_meet() {
    for bay_x in [200, 577, 900] {
        let (end_x, walkers) =
            (bay_x + 36, format_walker("a", (1140, 20), (30, 20)) + &format_walker("b", (60, 20), (1170, 20)));
        let map = format!(
            "{walkers}fence f (0 0 0) (1200 0 0) (1200 0 40) ({end_x} 0 40) ({end_x} 0 100) ({bay_x} 0 100) ({bay_x} 0 40) (0 0 40) (0 0 0)"
        );
        assert_eq!(list_events_without_frames(&map, "stuck signal"), ["signal done"; 2], "{bay_x}");
    }
}

#[test]
fn walker_waits_for_mover_only_while_it_has_a_script() {
    let level = format!("{}actor guard (0 0 0) 16 \n{}", format_halls(10), format_walker("a", (-100, 0), (400, 200)));
    let map = format!("{level}script guard: wait 8s; goto (300 0 0)");
    assert_eq!((list_events(&map, "stuck"), get_last_position(&map, "a")), (vec![], [400.0, 0.0, 200.0]));
    for (script, expected_frames) in [("wait 2s", 120..150), ("wait 100s", 600..700)] {
        let map = parse_map(&format!("{level}script guard: {script}"));
        let mut world = World::new(&map).unwrap();
        while stuck_walks(&world).next().is_none() {
            world.step().unwrap();
        }
        let message = stuck_walks(&world).next().unwrap().message;
        assert!(expected_frames.contains(&world.frame().0) && message.contains("`guard` in the way"), "{message}");
    }
}

#[test]
fn crowd_does_not_depend_on_caches() {
    for text in [format_groups(10, [5, 5]), format_corridor(40, 600, (40, 400), [&[150; 2], &[400; 2]])] {
        let map = parse_map(&text);
        let mut world = World::new(&map).unwrap();
        let mut uncached = world.clone();
        for _ in 0..600 {
            uncached.drop_caches();
            assert_eq!(world.step().unwrap(), uncached.step().unwrap());
            assert_eq!(world.compute_state_key(), uncached.compute_state_key());
        }
    }
}
