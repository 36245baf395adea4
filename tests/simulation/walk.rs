mod arrival;
mod completeness;
mod crowds;
mod flat_levels;
mod jumps;
mod tours;

use crate::common::{get_last_position, list_events, trace_map};
use glam::{DVec2, DVec3, Vec3Swizzles};
use proptest::collection::vec;
use proptest::prelude::*;

fn list_events_without_frames(map: &str, kinds: &str) -> Vec<String> {
    list_events(map, kinds).iter().map(|event| event.split_once(' ').unwrap().1.to_owned()).collect()
}

/// The length of the path of actor `a` in the xz plane, starting at the origin.
fn measure_path_length(map: &str) -> f64 {
    let moves = trace_map(map).into_iter().filter(|event| event["event"] == "move" && event["actor"] == "a");
    let positions = moves.map(|event| DVec3::from_array(serde_json::from_value(event["pos"].clone()).unwrap()).xz());
    positions
        .fold((DVec2::ZERO, 0.0), |(previous, length), position| (position, length + previous.distance(position)))
        .1
}

const ACTOR: &str = "actor a (0 0 0) 10\n";

/// Walls on three sides of the origin and, at x = 100, a fourth with a doorway from z = -20 to 20.
const ENCLOSURE: &str = "fence cell (100 0 20) (100 0 100) (-100 0 100) (-100 0 -100) (100 0 -100) (100 0 -20)\n";

#[test]
fn walk_takes_shortest_route_at_full_speed_without_contact() {
    let map = format!("{ACTOR}solid s (200 0 0) 90 \n script a: walk (400 0 0) speed=600; signal there");
    let shortest_length = 2.0 * 30000f64.sqrt() + 100.0 * std::f64::consts::FRAC_PI_3;
    assert!(measure_path_length(&map) < shortest_length * 1.005);
    assert_eq!(list_events(&map, "touch stuck signal"), ["47 signal there"]);
    assert_eq!(get_last_position(&map, "a"), [400.0, 0.0, 0.0]);
}

#[test]
fn route_is_independent_of_speed_and_fps() {
    for statement in ["fps 1", "fps 500", "change a speed=900000"] {
        let map = format!("{ACTOR}{ENCLOSURE}{statement} \n script a: walk (-200 0 0)");
        assert_eq!(
            (get_last_position(&map, "a"), list_events(&map, "touch stuck")),
            ([-200.0, 0.0, 0.0], vec![]),
            "{statement}"
        );
    }
}

#[test]
fn touching_target_trigger_is_arrival_even_if_center_is_unreachable() {
    let map = format!(
        "{ACTOR}{ENCLOSURE}trigger t (-140 0 70) 45 \n block plug (95 0 -30) (105 0 30) \n script a: walk t; signal there"
    );
    assert_eq!(list_events_without_frames(&map, "touch stuck signal"), ["touch a t", "signal there"]);
}

#[test]
fn contact_with_target_solid_is_arrival() {
    assert_eq!(
        list_events_without_frames(
            &format!("{ACTOR}{ENCLOSURE}solid chest (-200 0 0) 20 \n script a: walk chest; signal there"),
            "touch stuck signal"
        ),
        ["touch a chest", "signal there"]
    );
}

#[test]
fn walk_does_not_enter_avoided_bodies() {
    let map = format!(
        "{ACTOR}area lava (50 0 -80) (150 0 60) \n trigger spikes (100 0 100) 45 flags=TRAP \n script a: walk (200 0 0)"
    );
    assert_eq!(list_events_without_frames(&map, "touch"), ["touch a lava"]);
    assert_eq!(list_events_without_frames(&format!("{map} avoid=lava,@TRAP"), "touch stuck"), [""; 0]);
    assert_eq!(get_last_position(&format!("{map} avoid=lava"), "a"), [200.0, 0.0, 0.0]);
}

#[test]
fn walk_without_route_is_stuck_at_nearest_position() {
    let map = format!("{ACTOR}{ENCLOSURE}block door (95 0 -20) (105 0 20) \n script a: walk (-300 0 60)");
    assert_eq!(list_events_without_frames(&map, "touch stuck"), ["touch a cell", "stuck a"]);
    assert_eq!(get_last_position(&map, "a"), [-90.0, 0.0, 60.0]);
}

#[test]
fn walk_replans_when_door_opens_or_closes() {
    let map = format!(
        "{ACTOR}{ENCLOSURE}block door (95 0 -20) (105 0 20) \n script a: walk (300 0 0) \n on touch a door: disable door"
    );
    assert_eq!((list_events_without_frames(&map, "stuck"), get_last_position(&map, "a")), (vec![], [300.0, 0.0, 0.0]));
    let map = format!("{ACTOR}block gate (200 0 -90) (210 0 90) off \n script a: walk (300 0 0) \n at 5f: enable gate");
    assert_eq!(
        (list_events_without_frames(&map, "touch stuck"), get_last_position(&map, "a")),
        (vec![], [300.0, 0.0, 0.0])
    );
}

#[test]
fn walk_routes_around_stationary_actors() {
    assert_eq!(
        list_events_without_frames(&format!("{ACTOR}actor b (100 0 0) 30 \n script a: walk (300 0 0)"), "touch stuck"),
        [""; 0]
    );
    let map = format!("{ACTOR}actor b (300 0 0) 10 \n script a: walk (300 0 0) \n script b: walk (0 0 0)");
    assert_eq!((get_last_position(&map, "a"), get_last_position(&map, "b")), ([300.0, 0.0, 0.0], [0.0; 3]));
}

#[test]
fn walk_reaches_moving_target() {
    let map = format!(
        "{ACTOR}{ENCLOSURE}actor b (-200 0 0) 10 \n script b: move (0 0 -100) for 9s \n script a: walk b; signal caught"
    );
    assert_eq!(list_events_without_frames(&map, "stuck signal"), ["signal caught"]);
}

#[test]
fn walk_reaches_target_of_nearly_equal_speed() {
    let map = format!("{ACTOR}actor b (200 0 0) 10 \n script b: move (400 0 0) for 20s \n script a: walk b");
    assert_eq!(list_events(&map, "touch"), list_events(&map.replace("walk", "goto"), "touch"));
}

#[test]
fn walkers_yield_at_doorway() {
    let door = "bounds (-100 0 -300) (600 0 300) \n fence f (200 0 20) (200 0 400) \n fence f (200 0 -20) (200 0 -400)";
    for [start_a, goal_a, start_b, goal_b] in
        [["0 0 100", "500 0 100", "0 0 -100", "500 0 -100"], ["0 0 0", "500 0 0", "400 0 0", "0 0 -100"]]
    {
        let map = format!(
            "{door} \n actor a ({start_a}) 16 \n actor b ({start_b}) 16 \n script a: walk ({goal_a}); signal a \n script b: walk ({goal_b}); signal b"
        );
        let mut outcomes = list_events_without_frames(&map, "stuck signal");
        outcomes.sort();
        assert_eq!(outcomes, ["signal a", "signal b"], "{start_b}");
    }
}

#[test]
fn one_of_two_walkers_with_same_goal_arrives() {
    let map = format!("{ACTOR}actor b (400 0 0) 10 \n script *: walk (200 0 200)");
    assert_eq!(
        (list_events_without_frames(&map, "stuck"), get_last_position(&map, "a")),
        (vec!["stuck b".to_owned()], [200.0, 0.0, 200.0])
    );
}

#[test]
fn walk_replans_when_stationary_actor_is_enabled_or_removed() {
    let gap = "fence f (-3000 0 300) (-50 0 300) \n fence f (50 0 300) (3000 0 300) \n actor guard (0 0 300) 45";
    assert!(measure_path_length(&format!("{ACTOR}{gap} \n at 5f: remove guard \n script a: walk (0 0 600)")) < 700.0);
    assert_eq!(
        list_events_without_frames(
            &format!("{ACTOR}actor b (0 0 200) 30 off \n at 10f: enable b \n script a: walk (0 0 800)"),
            "touch"
        ),
        [""; 0]
    );
}

#[test]
fn walk_avoids_newly_enabled_and_moving_bodies() {
    for hazard in
        ["trigger b (100 0 0) 20 off \n at 2f: enable b", "trigger b (200 0 10) 80 \n script b: move (0 0 -30) for 3s"]
    {
        let map = format!("{ACTOR}{hazard} \n script a: walk (400 0 0) avoid=b");
        assert_eq!(
            (list_events_without_frames(&map, "touch stuck"), get_last_position(&map, "a")),
            (vec![], [400.0, 0.0, 0.0]),
            "{hazard}"
        );
    }
}

#[test]
fn walk_resolves_initial_overlap() {
    for solid in
        ["solid b (19 0 0) 10", "actor b (5 0 0) 10", "block b (9 0 -50) (60 0 50)", "block b (-5 0 -50) (60 0 50)"]
    {
        assert_eq!(
            get_last_position(&format!("{ACTOR}{solid} \n script a: walk (300 0 0)"), "a"),
            [300.0, 0.0, 0.0],
            "{solid}"
        );
    }
}

#[test]
fn position_below_trigger_or_in_concavity_is_not_arrival() {
    assert_eq!(
        list_events_without_frames(&format!("{ACTOR}trigger t (0 300 0) 20 20 \n script a: walk t"), "touch stuck"),
        ["stuck a"]
    );
    let concave_area = "area t (-50 0 -50) (50 0 -50) (50 0 50) (-50 0 50) (-50 0 40) (50 0 40) (50 0 -40) (-50 0 -40)";
    assert_eq!(
        list_events_without_frames(&format!("{ACTOR}{concave_area} \n script a: walk t"), "touch stuck"),
        ["touch a t"]
    );
}

#[test]
fn flying_body_routes_over_low_wall_and_under_lintel() {
    let low_wall_map =
        "actor a (0 0 0) 10 flying \n fence f (100 0 -3000) (100 0 3000) height=50 \n script a: walk (300 200 0)";
    assert_eq!(
        (measure_path_length(low_wall_map).round(), get_last_position(low_wall_map, "a")),
        (300.0, [300.0, 200.0, 0.0])
    );
    let level = std::fs::read_to_string(crate::common::get_project_path("maps/levels/manor.map")).unwrap();
    let map = format!("{level}player (1300 250 350) flying \n script player: walk (150 0 -150)");
    assert_eq!(get_last_position(&map, "player"), [150.0, 0.0, -150.0]);
}

#[test]
fn route_ascends_stairs_and_descends_by_falling() {
    let level = std::fs::read_to_string(crate::common::get_project_path("maps/levels/manor.map")).unwrap();
    let ascent_map = format!("{level}player (850 24 100) \n script player: walk (1300 120 350)");
    assert_eq!(
        (list_events_without_frames(&ascent_map, "stuck wall"), get_last_position(&ascent_map, "player")),
        (vec![], [1300.0, 120.0, 350.0])
    );
    let descent_map = format!("{level}player (1300 120 350) \n script player: walk (850 24 100)");
    assert_eq!(
        (list_events_without_frames(&descent_map, "stuck floor"), get_last_position(&descent_map, "player")),
        (vec!["floor player hall".to_owned()], [850.0, 24.0, 100.0])
    );
}

#[test]
fn route_avoids_drop_without_exit() {
    let format_room = |floor, x: i32, z: i32, max_x: i32, max_z: i32| {
        let span = if floor < 0 { "-99 0" } else { "0 0" };
        format!(
            "room\nfloor {floor}\nceil 300\nwall {x} {z} {span}\nwall {x} {max_z} {span}\nwall {max_x} {max_z} {span}\nwall {max_x} {z} {span}\n"
        )
    };
    let level = [
        format_room(0, -50, -50, 50, 300),
        format_room(-99, 50, -50, 250, 200),
        format_room(0, 50, 200, 250, 300),
        format_room(0, 250, -50, 350, 300),
    ]
    .concat();
    let map = format!("{level}{ACTOR}ground none \n script a: walk (300 0 0)");
    assert_eq!(
        (list_events_without_frames(&map, "stuck floor"), get_last_position(&map, "a")),
        (vec![], [300.0, 0.0, 0.0])
    );
}

#[test]
fn goal_height_selects_between_stacked_floors() {
    let level = "ground 0 \n block bridge (100 190 -50) (400 200 50)\n";
    let steps: String =
        (1..10).map(|index| format!("block step (400 0 -50) ({} {} 50)\n", 895 - index * 45, index * 20)).collect();
    for y in [0.0, 200.0] {
        assert_eq!(
            get_last_position(&format!("{level}{steps}{ACTOR}script a: walk (200 {y} 0)"), "a"),
            [200.0, y, 0.0]
        );
    }
}

const GRID_SIZE: usize = 12;

/// The minimum step count from cell 0 to `goal_index` on a 4-connected grid, by breadth-first search.
fn find_grid_distance(solid: &[bool], goal_index: usize) -> Option<usize> {
    let (mut distances, mut queue) = (vec![None; solid.len()], std::collections::VecDeque::from([(0, 0)]));
    while let Some((cell, distance)) = queue.pop_front() {
        if !solid[cell] && distances[cell].is_none() {
            distances[cell] = Some(distance);
            let (x, z) = (cell % GRID_SIZE, cell / GRID_SIZE);
            let neighbors = [
                (x > 0, cell.wrapping_sub(1)),
                (x + 1 < GRID_SIZE, cell + 1),
                (z > 0, cell.wrapping_sub(GRID_SIZE)),
                (z + 1 < GRID_SIZE, cell + GRID_SIZE),
            ];
            queue
                .extend(neighbors.into_iter().filter(|neighbor| neighbor.0).map(|neighbor| (neighbor.1, distance + 1)));
        }
    }
    distances[goal_index]
}

proptest! {
    #![proptest_config(crate::common::create_proptest_config(64))]

    /// At the largest `radius`, the corridors have a clearance of exactly `radius / 32` on each side.
    #[test]
    fn maze_walk_arrives_iff_flood_fill_reaches_goal(
        mut solid in vec(prop::bool::weighted(0.33), GRID_SIZE * GRID_SIZE),
        goal_index in 1..GRID_SIZE * GRID_SIZE,
        radius in prop::sample::select(&[3.0, 12.0, 16.0]),
        angle in prop_oneof![Just(0.0), 0.0..6.0],
    ) {
        (solid[0], solid[goal_index]) = (false, false);
        let to_world_position = |x: f64, z: f64| DVec2::from_angle(angle).rotate(DVec2::new(x, z) * 33.0);
        let format_square = |x: f64, z: f64, side_length: f64| [(0.0, 0.0), (side_length, 0.0), (side_length, side_length), (0.0, side_length), (0.0, 0.0)].map(|(dx, dz)| to_world_position(x + dx - 0.5, z + dz - 0.5)).map(|position| format!("({} 0 {})", position.x, position.y));
        let tiles = (0..solid.len()).filter(|&index| solid[index]).map(|index| format!("block tile {}\n", format_square((index % GRID_SIZE) as f64, (index / GRID_SIZE) as f64, 1.0)[..4].join(" ")));
        let goal = to_world_position((goal_index % GRID_SIZE) as f64, (goal_index / GRID_SIZE) as f64);
        let map = format!("{}fence edge {}\nactor a (0 0 0) {radius}\nscript a: walk ({} 0 {})", tiles.collect::<String>(), format_square(0.0, 0.0, GRID_SIZE as f64).join(" "), goal.x, goal.y);
        match find_grid_distance(&solid, goal_index) {
            Some(step_count) => {
                prop_assert_eq!(list_events(&map, "stuck touch"), [""; 0], "{}", map);
                prop_assert!(DVec3::from_array(get_last_position(&map, "a")).xz().distance(goal) < 0.01 && measure_path_length(&map) <= step_count as f64 * 33.0 * 1.01, "{map}");
            }
            None => prop_assert_eq!(list_events(&map, "stuck").len(), 1, "{}", map),
        }
    }

    /// The reference is Dijkstra's algorithm over all pairs of points sampled around each disc, with an independent
    /// visibility test.
    #[test]
    fn route_among_discs_is_within_two_percent_of_brute_force(discs in vec((60.0..540.0, -200.0..200.0, 1.0..48.0f64), 1..14)) {
        let discs: Vec<_> = discs.into_iter().map(|(x, z, radius)| (DVec2::new(x, z), radius)).collect();
        let clearance = 10.0 * (1.0 + 1.0 / 32.0);
        let samples = discs.iter().flat_map(|&(center, radius)| (0..24).map(move |index| center + DVec2::from_angle(f64::from(index) / 24.0 * std::f64::consts::TAU) * (radius + clearance) * 1.009));
        let mut unvisited: Vec<_> = [(DVec2::ZERO, 0.0), (DVec2::X * 600.0, f64::INFINITY)].into_iter().chain(samples.map(|position| (position, f64::INFINITY))).collect();
        let is_segment_clear = |start: DVec2, end: DVec2| discs.iter().all(|&(center, radius)| crate::common::compute_distance_to_segment(center, [start, end]) >= radius + clearance);
        let shortest_length = loop {
            let (position, length) = unvisited.swap_remove((0..unvisited.len()).min_by(|&left, &right| unvisited[left].1.total_cmp(&unvisited[right].1)).unwrap());
            if position == DVec2::X * 600.0 {
                break length;
            }
            unvisited.iter_mut().filter(|other| length + position.distance(other.0) < other.1 && is_segment_clear(position, other.0)).for_each(|other| other.1 = length + position.distance(other.0));
        };
        let map = discs.iter().map(|(position, radius)| format!("solid s ({} 0 {}) {radius}\n", position.x, position.y)).collect::<String>() + ACTOR + "script a: walk (600 0 0)";
        prop_assert!(get_last_position(&map, "a") == [600.0, 0.0, 0.0] && measure_path_length(&map) <= shortest_length * 1.02, "path length {}, shortest {shortest_length}\n{map}", measure_path_length(&map));
    }
}
