//! Flat levels, which are planned without the character controller; and graphs that outlast a door.

use crate::common::{create_proptest_config, list_events, parse_map};
use glam::{DVec2, DVec3};
use mapsim::{Route, World};
use proptest::collection::vec;
use proptest::prelude::*;

/// A step far from everything else, which makes the level not flat.
const DISTANT_STEP: &str = "block step (90000 0 0) (90010 1 10)\n";

/// A kind of shape, its position, and its size.
type ShapeParameters = (u8, i32, i32, i32, i32);

fn generate_shapes(max_count: usize) -> impl Strategy<Value = Vec<ShapeParameters>> {
    vec((0..3u8, 5..55, -25..25, 1..14, -14..14), 1..max_count)
}

/// Coordinates are multiples of 10, and no shape is within 40 of x = 0 or x = 750.
fn format_shape(name: &str, (kind, x, z, width, depth): ShapeParameters) -> String {
    let ([x, z], [end_x, end_z]) = ([x * 10, z * 10], [(x + width) * 10, (z + depth) * 10]);
    match kind {
        0 => format!("solid {name} ({} 0 {z}) {}", x + width * 3, width * 3),
        1 => format!("fence {name} ({x} 0 {z}) ({end_x} 0 {end_z})"),
        _ => format!("block {name} ({x} 0 {z}) ({end_x} 500 {})", z + depth.abs() * 10 + 10),
    }
}

fn format_level(shapes: &[ShapeParameters]) -> String {
    let lines = shapes.iter().enumerate().map(|(index, &shape)| format_shape(&format!("s{index}"), shape) + "\n");
    lines.collect::<String>()
        + "fence edge (-50 0 -300) (800 0 -300) (800 0 300) (-50 0 300) (-50 0 -300)\nactor a (0 0 0) 13\n"
}

fn find_route(map: &str, goal: DVec2) -> Route {
    let map = parse_map(&format!("{map}script a: move (1 0 0) for 1f"));
    let world = World::new(&map).unwrap();
    world.find_route(world.find("a").unwrap(), DVec3::new(goal.x, 0.0, goal.y)).unwrap()
}

fn measure_route_length(route: &Route) -> f64 {
    route.waypoints.array_windows().map(|[start, end]| start.distance(*end)).sum()
}

proptest! {
    #![proptest_config(create_proptest_config(96))]

    #[test]
    fn flat_route_is_as_short_as_one_tested_by_controller(shapes in generate_shapes(40), goal in (0.0..750.0, -280.0..280.0)) {
        let (level, goal) = (format_level(&shapes), DVec2::from(goal));
        let [flat, expected] = ["", DISTANT_STEP].map(|step| find_route(&format!("{level}{step}"), goal));
        prop_assert_eq!(flat.gap.is_some(), expected.gap.is_some(), "{}goal {}", level, goal);
        if flat.gap.is_none() {
            prop_assert!((measure_route_length(&flat) / measure_route_length(&expected) - 1.0).abs() < 0.002, "{level}goal {goal}");
            let map = format!("{level}script a: walk ({} 0 {})", goal.x, goal.y);
            prop_assert_eq!(list_events(&map, "touch stuck"), [""; 0], "{}", map);
        }
    }

    #[test]
    fn graph_updated_for_doors_gives_same_events_as_new_graph(
        shapes in generate_shapes(20),
        toggles in vec((1..120u32, 0..20usize, any::<bool>()), 1..16),
        step in prop::sample::select(&["", DISTANT_STEP]),
    ) {
        let format_rule = |&(frame, index, is_enabled): &(u32, usize, bool)| {
            format!("at {frame}f: {} s{}\n", if is_enabled { "enable" } else { "disable" }, index % shapes.len().min(6))
        };
        let rules: String = toggles.iter().map(format_rule).collect();
        let text = format!("{}{step}{rules}script a: repeat: walk (750 0 0) speed=2000; walk (0 0 0) speed=2000", format_level(&shapes));
        let map = parse_map(&text);
        let mut world = World::new(&map).unwrap();
        let mut uncached = world.clone();
        for _ in 0..140 {
            uncached.drop_caches();
            prop_assert_eq!(world.step().unwrap(), uncached.step().unwrap(), "{}", text);
        }
    }
}

#[test]
fn walk_leaves_contact_with_corner_in_either_direction() {
    for angle in (0..18).map(|index| f64::from(index) * 5.0f64.to_radians()) {
        let start = -DVec2::from_angle(angle) * 10.0;
        for goal in ["(200 0 -20)", "(-20 0 200)", "(120 0 120)"] {
            let map = format!(
                "block b (0 0 0) (100 500 100) \n actor a ({} 0 {}) 10 \n script a: walk {goal}",
                start.x, start.y
            );
            assert_eq!(list_events(&map, "stuck"), [""; 0], "{map}");
        }
    }
}
