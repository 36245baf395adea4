//! Invariants of relative motion and of platforms.

use crate::common::{compute_distance_to_segment, create_proptest_config, parse_map};
use glam::{DVec2, Vec3Swizzles};
use mapsim::{Event, World};
use proptest::collection::vec;
use proptest::prelude::*;

const FPS: u32 = 2;
const FINE_SAMPLE_COUNT: u32 = 1000;

type Point = (f64, f64);

/// The frame, the two names in order, and whether it is a `touch`, for each change of a meeting.
type Meetings = Vec<(u64, [String; 2], bool)>;

fn list_meetings(lines: &[String], fps: u32) -> Meetings {
    let map = parse_map(&format!("fps {fps}\ngravity 0\n{}", lines.join("\n")));
    let (mut world, mut meetings) = (World::new(&map).unwrap(), Meetings::new());
    for _ in 0..=3 * fps {
        for event in world.events() {
            if let Event::Touch(contact) | Event::Release(contact) = event
                && !contact.echo
            {
                let mut names = [contact.actor, contact.other].map(|id| world.name(id).into_owned());
                names.sort();
                meetings.push((
                    world.frame().0.div_ceil(u64::from(fps / FPS)),
                    names,
                    matches!(event, Event::Touch(_)),
                ));
            }
        }
        world.step().unwrap();
    }
    meetings.sort_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));
    meetings
}

/// Actors that ignore one another, triggers and areas. All of them move, and turn after each second.
fn generate_passing_bodies() -> impl Strategy<Value = Vec<String>> {
    let generate_point = || (-100.0..100.0, -100.0..100.0f64);
    let body = (0..3u8, generate_point(), 5.0..40.0, vec(generate_point(), 3));
    vec(body, 2..7).prop_map(|bodies| {
        let format_body = |(index, (kind, (x, z), size, velocities)): (usize, (u8, Point, f64, Vec<Point>))| {
            let declaration = match kind {
                0 => format!("actor b{index} ({x} 0 {z}) {size} flags=A ignores=A"),
                1 => format!("trigger b{index} ({x} 0 {z}) {size}"),
                _ => format!("area b{index} ({x} 0 {z}) ({} 0 {z}) ({x} 0 {})", x + size, z + size),
            };
            let steps: Vec<_> =
                velocities.iter().map(|(x, z)| format!("move ({} 0 {}) for 1s", 2.0 * x, 2.0 * z)).collect();
            format!("{declaration}\nscript b{index}: {}", steps.join("; "))
        };
        bodies.into_iter().enumerate().map(format_body).collect()
    })
}

proptest! {
    #![proptest_config(create_proptest_config(48))]

    #[test]
    fn meetings_are_independent_of_declaration_order_and_frame_rate(mut lines in generate_passing_bodies()) {
        let expected = list_meetings(&lines, FPS);
        prop_assert_eq!(&list_meetings(&lines, FPS * FINE_SAMPLE_COUNT), &expected);
        lines.reverse();
        prop_assert_eq!(&list_meetings(&lines, FPS), &expected);
    }

    /// A box and a cylinder move, at any speed, among actors in a fenced yard.
    #[test]
    fn platforms_never_crush(
        actors in vec((4.0..20.0, -200.0..200.0, -200.0..200.0), 16),
        moves in vec((-1.0..1.0, -1.0..1.0, -1.0..1.0, 2.0..4.5f64), 6),
    ) {
        let corners = [(-130.0, -130.0), (130.0, -130.0), (160.0, 130.0), (-130.0, 130.0), (-130.0, -130.0)].map(DVec2::from);
        let mut text = "ground 0\nblock box (-220 0 -60) (-180 60 60)\nsolid drum (0 70 0) 40 60 flying kinematic\nfence yard".to_owned();
        corners.iter().for_each(|corner| text += &format!(" ({} 0 {})", corner.x, corner.y));
        text += " height=9999";
        for (index, (radius, x, z)) in actors.iter().enumerate() {
            text += &format!("\nactor a{index} ({} 0 {}) {radius} 50", index as i32 % 4 * 50 - 75, index as i32 / 4 * 50 - 75);
            text += &format!("\nscript a{index}: repeat: move ({x} 0 {z}) for 9f; wait 9f; jump 30");
        }
        for (name, moves) in ["box", "drum"].into_iter().zip(moves.chunks(3)) {
            let format_step = |&(x, y, z, exponent): &(f64, f64, f64, f64)| format!("goto ({} {} {}) speed={}", x * 150.0, y * 60.0, z * 150.0, 10f64.powf(exponent));
            text += &format!("\nscript {name}: repeat: {}", moves.iter().map(format_step).collect::<Vec<_>>().join("; "));
        }
        let map = parse_map(&text);
        let mut world = World::new(&map).unwrap();
        for _ in 0..90 {
            world.step().unwrap();
            let get_position = |name: &str| world.position(world.find(name).unwrap());
            for (index, &(radius, ..)) in actors.iter().enumerate() {
                let position = get_position(&format!("a{index}"));
                let (box_offset, drum_offset) = (position - get_position("box"), position - get_position("drum"));
                let box_distance = (box_offset.xz().abs() - DVec2::new(20.0, 60.0)).max(DVec2::ZERO).length();
                for (distance, y) in [(box_distance, box_offset.y), (drum_offset.xz().length() - 40.0, drum_offset.y)] {
                    prop_assert!(distance > radius - 1e-5 || !(-50.0 + 1e-5..60.0 - 1e-5).contains(&y), "a{index} on frame {}\n{text}", world.frame());
                }
                let is_inside_yard = |&wall: &[DVec2; 2]| {
                    compute_distance_to_segment(position.xz(), wall) > radius - 1e-5 && (wall[1] - wall[0]).perp_dot(position.xz() - wall[0]) > 0.0
                };
                prop_assert!(position.y > -1e-5 && corners.array_windows().all(is_inside_yard), "a{index} on frame {}\n{text}", world.frame());
            }
        }
    }
}
