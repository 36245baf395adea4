//! `walk` against a brute-force flood fill that moves a body with the character controller.

use crate::common::{create_proptest_config, get_last_position, list_events, parse_map};
use glam::{DVec3, Vec3Swizzles};
use mapsim::{Action, World};
use proptest::collection::vec;
use proptest::prelude::*;
use std::collections::{BTreeSet, VecDeque};
use std::fmt::Write;

const CELL_SIZE: i32 = 120;
const CELLS_PER_SIDE: i32 = 3;
const LATTICE_SPACING: f64 = 20.0;

/// A substep is shorter than any gap that the player can drop into.
const SUBSTEP_COUNT: u32 = 7;

/// A grid of rooms, each with a floor and a bit mask of walls, and blocks as `(x, z, width, depth, top)` in tens.
fn format_level(rooms: &[(i32, u8)], blocks: &[(i32, i32, i32, i32, i32)]) -> String {
    let mut level = "ground none\n".to_owned();
    for (index, &(floor, wall_mask)) in (0..).zip(rooms) {
        let (x, z) = (index % CELLS_PER_SIDE * CELL_SIZE, index / CELLS_PER_SIDE * CELL_SIZE);
        writeln!(level, "room\nfloor {}\nceil 900", floor * 24).unwrap();
        for (bit, (dx, dz)) in [(0, 0), (0, 1), (1, 1), (1, 0)].into_iter().enumerate() {
            let span = if wall_mask >> bit & 1 == 1 { "" } else { " 0 0" };
            writeln!(level, "wall {} {}{span}", x + dx * CELL_SIZE, z + dz * CELL_SIZE).unwrap();
        }
    }
    for &(x, z, width, depth, top) in blocks {
        writeln!(level, "block b ({} 0 {}) ({} {} {})", x * 10, z * 10, (x + width) * 10, top * 24, (z + depth) * 10)
            .unwrap();
    }
    level
}

/// The world after the player has moved by `displacement` in `substep_count` parts, and landed after each. `None` if it
/// is blocked or never lands.
fn move_player<'m>(world: &World<'m>, displacement: DVec3, substep_count: u32) -> Option<World<'m>> {
    let (mut next, player) = (world.clone(), world.find("player").unwrap());
    for _ in 0..substep_count {
        next.apply(Action::Steer(player, displacement / f64::from(substep_count) * f64::from(world.fps()))).unwrap();
        next.step().unwrap();
        next.apply(Action::Steer(player, DVec3::ZERO)).unwrap();
        (0..100).find(|_| next.step().is_ok() && next.is_at_rest())?;
    }
    (next.position(player).xz().distance((world.position(player) + displacement).xz()) < 1e-6).then_some(next)
}

/// The lattice positions other than its start that the player reaches by moving one spacing at a time, nearest first.
fn flood_fill(map: &str) -> Vec<DVec3> {
    let map = parse_map(map);
    let start = World::new(&map).unwrap();
    let player = start.find("player").unwrap();
    let locate_player = |world: &World| world.position(player).to_array().map(|value| value.round() as i64);
    let (mut visited, mut positions) = (BTreeSet::from([locate_player(&start)]), Vec::new());
    let mut queue = VecDeque::from([start]);
    while let Some(world) = queue.pop_front() {
        for displacement in
            [DVec3::X, DVec3::Z, DVec3::NEG_X, DVec3::NEG_Z].map(|direction| direction * LATTICE_SPACING)
        {
            let target = (world.position(player) + displacement).xz();
            if target.min_element() < 0.0 || target.max_element() > f64::from(CELLS_PER_SIDE * CELL_SIZE) {
                continue;
            }
            let next = move_player(&world, displacement, 1).filter(|next| !visited.contains(&locate_player(next)));
            // A route takes a drop as instant, so it does not run across a gap as one long move does.
            let next = next.and_then(|next| match next.position(player).y > 0.0 {
                true => move_player(&world, displacement, SUBSTEP_COUNT),
                false => Some(next),
            });
            if let Some(next) = next.filter(|next| visited.insert(locate_player(next))) {
                positions.push(next.position(player));
                queue.push_back(next);
            }
        }
    }
    positions
}

#[test]
fn walk_goes_on_where_a_higher_floor_is_under_the_walker() {
    let rooms = [(0, 0), (0, 0), (3, 0), (0, 0), (0, 0), (2, 1), (0, 0), (0, 0), (0, 1)];
    let map =
        format_level(&rooms, &[]) + "player (50 0 50) radius=23 height=100 step=25 \n script player: walk (350 0 350)";
    assert_eq!(get_last_position(&map, "player"), [350.0, 0.0, 350.0]);
}

proptest! {
    #![proptest_config(create_proptest_config(48))]

    /// No gap is within the margin of a route, since coordinates are multiples of 10 and no radius is near one.
    #[test]
    fn walk_arrives_wherever_flood_fill_does(
        rooms in vec((0..4, (0..16u8, 0..16u8).prop_map(|(a, b)| a & b)), 9),
        blocks in vec((12..34, 0..34, 2..12, 2..12, 1..6), 0..4),
        radius in prop::sample::select(&[13, 23, 33]),
    ) {
        let player = format!("player (50 {} 50) radius={radius} height=100 step=25\n", rooms[0].0 * 24);
        let level = format_level(&rooms, &blocks) + &player;
        // With no wall there, a body can overlap a higher room. Such a position means that room's floor.
        let get_cell = |coordinate: f64| coordinate as i32 / CELL_SIZE;
        let is_on_floor = |goal: &DVec3| f64::from(rooms[(get_cell(goal.z) * CELLS_PER_SIDE + get_cell(goal.x)) as usize].0 * 24) <= goal.y;
        let mut heights = BTreeSet::new();
        for goal in flood_fill(&level).into_iter().rev().filter(is_on_floor).filter(|goal| heights.insert(goal.y as i64)) {
            let map = format!("{level}script player: walk ({} {} {})", goal.x, goal.y, goal.z);
            prop_assert_eq!(list_events(&map, "stuck"), [""; 0], "{}", map);
            // At the foot of a step, the height depends on the direction of approach.
            let error = DVec3::from_array(get_last_position(&map, "player")) - goal;
            prop_assert!(error.xz().length() < 0.01 && error.y.abs() <= 25.0, "{map}");
        }
    }
}
