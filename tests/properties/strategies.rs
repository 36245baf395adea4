//! Proptest strategies for scenes. Positions are written `<x y z>` and wall vertices `<x z>`, so that `to_map_text` can
//! translate a whole scene.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

/// Every scene has at least this many actors (`a`), triggers (`t`) and solid cylinders (`s`).
const MIN_BODY_COUNT: usize = 3;

#[derive(Clone)]
pub struct Scene(pub String);

impl std::fmt::Debug for Scene {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "\n{}", self.to_map_text(0.0))
    }
}

impl Scene {
    pub fn to_map_text(&self, offset: f64) -> String {
        let format_part = |(index, part): (usize, &str)| {
            if index % 2 == 0 {
                return part.to_owned();
            }
            match part.split(' ').map(|token| token.parse().unwrap()).collect::<Vec<f64>>()[..] {
                [x, y, z] => format!("({} {y} {})", x + offset, z - offset),
                [x, z] => format!("{} {}", x + offset, z - offset),
                _ => unreachable!(),
            }
        };
        self.0.split(['<', '>']).enumerate().map(format_part).collect()
    }
}

/// Half of the values are multiples of 10, which makes exact ties and tangents common.
fn generate_number(max_magnitude: i32) -> impl Strategy<Value = f64> + Clone {
    prop_oneof![
        (-max_magnitude / 10..=max_magnitude / 10).prop_map(|value| f64::from(value * 10)),
        (-max_magnitude * 8..=max_magnitude * 8).prop_map(|value| f64::from(value) / 8.0)
    ]
}

fn generate_position() -> impl Strategy<Value = String> + Clone {
    (generate_number(200), select(&[0, 0, 0, 0, 10, 40, 150]), generate_number(200))
        .prop_map(|(x, y, z)| format!("<{x} {y} {z}>"))
}

fn generate_radius() -> impl Strategy<Value = f64> + Clone {
    select(&[0.5, 5.0, 10.0, 10.0, 20.0, 33.0, 60.0])
}

fn generate_vector() -> impl Strategy<Value = String> + Clone {
    (generate_number(600), select(&[0, 0, 0, 300, -120]), generate_number(600), select(&[1.0, 1.0, 1.0, 0.1, 30.0]))
        .prop_map(|(x, y, z, scale)| format!("({} {y} {})", x * scale, z * scale))
}

fn generate_filter() -> impl Strategy<Value = &'static str> + Clone {
    select(&["", "", "", "", "flags=A", "flags=B", "flags=A ignores=A", "ignores=B", "flags=A,B only=A"])
}

fn generate_physics() -> impl Strategy<Value = String> + Clone {
    let dynamic = (generate_vector(), select(&["", "mass=1", "mass=3 drag=400", "bounce=0.7", "mass=1 bounce=1"]));
    prop_oneof![3 => select(&["", "", "flying", "step=40", "mass=2 drag=900"]).prop_map(String::from), 1 => dynamic.prop_map(|(velocity, attributes)| format!("velocity={velocity} {attributes}"))]
}

fn generate_script() -> impl Strategy<Value = String> + Clone {
    let step = prop_oneof![
        5 => (generate_vector(), 1..25).prop_map(|(velocity, frame_count)| format!("move {velocity} for {frame_count}f")),
        2 => generate_position().prop_map(|position| format!("goto {position}")),
        1 => (0..MIN_BODY_COUNT).prop_map(|index| format!("goto a{index} speed=300")),
        1 => generate_position().prop_map(|position| format!("walk {position}")),
        2 => (1..12).prop_map(|frame_count| format!("wait {frame_count}f")),
        1 => Just("jump 50; wait 1f".to_owned()),
    ];
    (vec(step, 1..4), select(&["", "repeat: "])).prop_map(|(steps, repeat)| format!("{repeat}{}", steps.join("; ")))
}

fn generate_shape() -> impl Strategy<Value = String> {
    let vertices = prop_oneof![4 => 2..5usize, 1 => 9..14usize].prop_flat_map(|count| vec(generate_position(), count));
    (select(&["area", "block", "fence", "fence"]), vertices, select(&["", "", "height=12"])).prop_map(
        |(kind, positions, height)| {
            format!("{kind} shape <201 0 {}> {} {height}", positions.len(), positions.join(" "))
        },
    )
}

fn generate_room() -> impl Strategy<Value = String> {
    let (floors, spans) = (
        select(&[(0, 300), (20, 160), (-40, 200), (30, 0), (60, 30), (300, 0)]),
        select(&["", "", "0 0", "0 20", "140 300"]),
    );
    (generate_number(200), generate_number(200), 40..300, 40..300, floors, vec(spans, 4)).prop_map(
        |(x, z, width, depth, (floor, ceil), spans)| {
            let (max_x, max_z) = (x + f64::from(width), z + f64::from(depth));
            let walls = [(x, z), (x, max_z), (max_x, max_z), (max_x, z)]
                .into_iter()
                .zip(spans)
                .map(|((x, z), span)| format!("wall <{x} {z}> {span}\n"));
            format!("room\nfloor {floor}\nceil {ceil}\n{}", walls.collect::<String>())
        },
    )
}

fn join_numbered_lines(lines: Vec<String>) -> String {
    lines.iter().enumerate().map(|(index, line)| line.replace('%', &index.to_string()) + "\n").collect()
}

/// A scene with every body kind, rooms, scripts and initial velocities.
pub fn generate_scene(frame_count: u32) -> impl Strategy<Value = Scene> {
    let actor = (
        generate_position(),
        generate_radius(),
        generate_filter(),
        generate_physics(),
        proptest::option::weighted(0.85, generate_script()),
    )
        .prop_map(|(position, radius, filter, physics, script)| {
            format!("actor a% {position} {radius} {filter} {physics}")
                + &script.map_or(String::new(), |steps| format!("\nscript a%: {steps}"))
        });
    let motion = prop_oneof![4 => Just(String::new()), 1 => generate_script().prop_map(|steps| format!("\nscript t%: {steps}")), 1 => (0..MIN_BODY_COUNT).prop_map(|index| format!("follows=a{index}"))];
    let trigger = (generate_position(), generate_radius(), select(&["", "", "30"]), generate_filter(), motion)
        .prop_map(|(position, radius, height, filter, motion)| {
            format!("trigger t% {position} {} {height} {filter} {motion}", radius * 2.0)
        });
    let solid = (generate_position(), generate_radius(), select(&[128, 128, 10, 40]), generate_filter())
        .prop_map(|(position, radius, height, filter)| format!("solid s% {position} {radius} {height} {filter}"));
    let directive = select(&["", "", "ground 0", "ground none", "bounds <-400 0 -400> <400 0 400>"]);
    (
        vec(actor, MIN_BODY_COUNT..9),
        vec(trigger, MIN_BODY_COUNT..12),
        vec(solid, MIN_BODY_COUNT..8),
        vec(generate_shape(), 0..3),
        vec(generate_room(), 0..3),
        directive,
    )
        .prop_map(move |(actors, triggers, solids, shapes, rooms, directive)| {
            Scene(format!(
                "frames {frame_count}\n{directive}\n{}",
                [actors, triggers, solids, shapes, rooms].map(join_numbered_lines).concat()
            ))
        })
}

/// Slow movers on long straight paths in a large world. This exercises neighbor lists, extrapolation and the steering
/// cache, and the rules invalidate them.
pub fn generate_long_move_scene() -> impl Strategy<Value = Scene> {
    let generate_distant_position =
        || (generate_number(900), generate_number(900)).prop_map(|(x, z)| format!("<{x} 0 {z}>"));
    let step = prop_oneof![
        3 => (generate_number(300), generate_number(300), 30..270).prop_map(|(x, z, frame_count)| format!("move ({x} 0 {z}) for {frame_count}f; move ({} 0 {}) for 1s", -x, -z)),
        2 => (generate_distant_position(), select(&["", "speed=130", "within=90"])).prop_map(|(position, options)| format!("goto {position} {options}")),
        1 => select(&["goto home", "goto t0", "jump 50; wait 1f"]).prop_map(String::from),
    ];
    let actor = (
        generate_distant_position(),
        generate_radius(),
        select(&["", "flags=A ignores=A", "flags=A ignores=A"]),
        vec(step, 1..3),
    )
        .prop_map(|(position, radius, filter, steps)| {
            format!("actor a% {position} {radius} {filter}\nscript a%: repeat: {}", steps.join("; "))
        });
    let trigger = (generate_distant_position(), generate_radius(), select(&[1.0, 2.0, 9.0]), select(&["", "", "40"]))
        .prop_map(|(position, radius, scale, height)| format!("trigger t% {position} {} {height}", radius * scale));
    let solid = (generate_distant_position(), generate_radius())
        .prop_map(|(position, radius)| format!("solid s% {position} {radius}"));
    let selector = (select(&["a", "a", "t"]), 0..MIN_BODY_COUNT).prop_map(|(kind, index)| format!("{kind}{index}"));
    let rule = (select(&["at", "every"]), 30..250, generate_action(selector))
        .prop_map(|(keyword, frame_count, step)| format!("{keyword} {frame_count}f: {step}"));
    let declarations = (
        vec(actor, MIN_BODY_COUNT..7),
        vec(trigger, MIN_BODY_COUNT..60),
        vec(solid, MIN_BODY_COUNT..8),
        vec(generate_shape(), 0..3),
        vec(generate_room(), 0..3),
    );
    (declarations, vec(rule, 0..5), select(&["", "", "fps 25", "bounds <-990 0 -990> <990 0 990>"])).prop_map(
        |((actors, triggers, solids, shapes, rooms), rules, directive)| {
            let lines = [actors, triggers, solids, shapes, rooms, rules].map(join_numbered_lines).concat();
            Scene(format!("frames 300\n{directive}\npoint home <7 0 7>\nroutine wander: goto home\n{lines}"))
        },
    )
}

fn generate_action(selector: impl Strategy<Value = String> + Clone + 'static) -> impl Strategy<Value = String> {
    let changes = select(&["radius=40", "radius=4", "height=9", "flags=A", "flags=B ignores=A", "only=B", "speed=90"]);
    prop_oneof![
        5 => (select(&["remove", "disable", "enable", "enable", "toggle", "respawn"]), selector.clone()).prop_map(|(command, selector)| format!("{command} {selector}")),
        3 => (select(&["teleport", "teleport", "respawn", "spawn"]), selector.clone(), generate_position()).prop_map(|(command, selector, position)| format!("{command} {selector} {position}")),
        2 => (selector, changes).prop_map(|(selector, change)| format!("change {selector} {change}")),
        1 => (select(&["a0", "s0", "s1"]), generate_vector()).prop_map(|(selector, impulse)| format!("push {selector} {impulse}")),
        2 => select(&["t1 follows=a0", "t1 follows=a1", "t2 follows=t1", "t2 follows=a2"]).prop_map(|selector| format!("change {selector}")),
        1 => select(&["run wander s2", "run wander a1", "signal ping a* t0", "wait 3f"]).prop_map(String::from),
    ]
}

/// A scene with rules that mutate its bodies. A counter limits each `on` rule to four firings, so that rule chains
/// terminate.
pub fn generate_scene_with_rules(frame_count: u32) -> impl Strategy<Value = Scene> {
    let generate_cylinder_selector = || prop_oneof![4 => (select(&["a", "t", "s"]), 0..MIN_BODY_COUNT).prop_map(|(kind, index)| format!("{kind}{index}")), 1 => select(&["a*", "t*"]).prop_map(String::from)];
    let selector = prop_oneof![Just("$1".to_owned()), generate_cylinder_selector()];
    let event_rule = (
        select(&["touch a*", "touch t* *", "release a*", "collision a*", "teleport a*", "remove t*", "signal ping *"]),
        vec(generate_action(selector), 1..3),
    )
        .prop_map(|(event, steps)| format!("counter n%\non {event} if n% != 4: add n% 1; {}", steps.join("; ")));
    let timer_rule = (select(&["at", "every"]), 1..20, vec(generate_action(generate_cylinder_selector()), 1..3))
        .prop_map(|(keyword, frame_count, steps)| format!("{keyword} {frame_count}f: {}", steps.join("; ")));
    let door_rule = select(&["", "every 7f: toggle door"]);
    (generate_scene(frame_count), vec(prop_oneof![event_rule, timer_rule], 1..9), generate_script(), door_rule)
        .prop_map(|(Scene(scene), rules, routine_steps, door_rule)| {
            Scene(format!(
                "{scene}block door <-20 0 -90> <20 0 90>\n{door_rule}\nroutine wander: {routine_steps}\n{}",
                join_numbered_lines(rules)
            ))
        })
}

/// `scenes` with moving areas, platforms and one-way solids added.
pub fn add_kinematic_bodies(scenes: impl Strategy<Value = Scene>) -> impl Strategy<Value = Scene> {
    let step = prop_oneof![
        (generate_vector(), 1..25).prop_map(|(velocity, frame_count)| format!("move {velocity} for {frame_count}f")),
        generate_position().prop_map(|position| format!("goto {position}")),
    ];
    let declaration = prop_oneof![
        (select(&["block", "block", "area", "fence"]), generate_position(), generate_position(), select(&[8, 60]))
            .prop_map(|(kind, a, b, height)| format!("{kind} k% {a} <201 0 201> {b} height={height}")),
        (generate_position(), generate_radius(), select(&["10 flying kinematic", "90 flying kinematic", "90"]))
            .prop_map(|(position, radius, attributes)| format!("solid k% {position} {radius} {attributes}")),
    ];
    let body =
        (declaration, select(&["", "", "oneway=(1 0 1)"]), vec(step, 0..3)).prop_map(|(declaration, oneway, steps)| {
            let oneway = if declaration.starts_with("area") { "" } else { oneway };
            format!("{declaration} {oneway}")
                + &if steps.is_empty() {
                    String::new()
                } else {
                    format!("\nscript k%: repeat: {}; wait 2f", steps.join("; "))
                }
        });
    (scenes, vec(body, 1..5)).prop_map(|(Scene(scene), bodies)| Scene(scene + &join_numbered_lines(bodies)))
}
