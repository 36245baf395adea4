//! Map generators, each of which stresses one part of the engine. Body density is independent of `count`.

use crate::scenes::Scene;
use fastrand::Rng;
use std::f64::consts::TAU;

pub type Files = Vec<(&'static str, String)>;

fn generate_lines(count: usize, format_line: impl FnMut(usize) -> String) -> String {
    (0..count).map(format_line).map(|line| line + "\n").collect()
}

/// Samples positions uniformly in a square of area `count * area_per_position`.
fn create_position_sampler(count: usize, area_per_position: f64, seed: u64) -> impl FnMut() -> String {
    let (mut rng, side_length) = (Rng::with_seed(seed), (count as f64 * area_per_position).sqrt());
    move || format!("({:.2} 0 {:.2})", rng.f64() * side_length, rng.f64() * side_length)
}

fn generate_triggers(count: usize) -> String {
    let mut sample_position = create_position_sampler(count, 90_000.0, 1);
    generate_lines(count, |_| format!("trigger t {} 100", sample_position()))
}

fn format_velocity(angle: usize, speed: f64) -> String {
    format!("({:.2} 0 {:.2})", (angle as f64).cos() * speed, (angle as f64).sin() * speed)
}

const NPC_FILTER: &str = "flags=NPC ignores=NPC";

pub fn generate_patrols(count: usize) -> String {
    let mut sample_position = create_position_sampler(count, 90_000.0, 2);
    generate_triggers(count)
        + "frames 300\n"
        + &generate_lines(count, |index| {
            format!(
                "point p{index} {}\nactor a{index} p{index} 16 {NPC_FILTER}\nscript a{index}: repeat: goto {}; goto p{index}",
                sample_position(),
                sample_position()
            )
        })
}

/// A player collects `count` coins in a row, handled by one rule per coin or by one shared rule.
pub fn generate_coins(count: usize, has_rule_per_coin: bool) -> String {
    let coins = generate_lines(count, |index| format!("trigger coin{index} ({} 0 0) 10 flags=COIN", 100 + index * 100));
    let rules = match has_rule_per_coin {
        true => generate_lines(count, |index| format!("on touch player coin{index}: add score 1; remove coin{index}")),
        false => "on touch player @COIN: add score 1; remove $2".into(),
    };
    format!(
        "counter score\nplayer (0 0 0)\nframes {0}\nscript player: move (500 0 0) for {0}f\n{coins}{rules}",
        count * 12
    )
}

pub fn generate_moving_triggers(count: usize) -> String {
    let mut sample_position = create_position_sampler(count, 90_000.0, 3);
    let format_pair = |index| {
        format!(
            "actor a {} 16\ntrigger t{index} {} 100\nscript t{index}: move {} for 300f",
            sample_position(),
            sample_position(),
            format_velocity(index, 300.0)
        )
    };
    generate_lines(count, format_pair)
}

pub fn generate_passing_movers(count: usize) -> String {
    let mut sample_position = create_position_sampler(count, 90_000.0, 9);
    let format_pair = |index| {
        let [actor_velocity, trigger_velocity] = [index, index + count].map(|angle| format_velocity(angle, 300.0));
        format!(
            "actor a {} 16 {NPC_FILTER} velocity={actor_velocity}\ntrigger t {} 100 velocity={trigger_velocity}",
            sample_position(),
            sample_position()
        )
    };
    generate_lines(count, format_pair) + "frames 300\n"
}

/// A square grid of lifts that go up and sideways and back, each with one rider.
pub fn generate_lifts(count: usize) -> String {
    let format_lift = |index: usize| {
        let (x, z) = (index % count.isqrt() * 300, index / count.isqrt() * 300);
        format!("block lift ({x} -10 {z}) ({} 0 {})\nactor rider ({} 0 {}) 16", x + 100, z + 100, x + 50, z + 50)
    };
    generate_lines(count, format_lift)
        + "frames 300\nscript lift: repeat: move (60 120 0) for 1s; move (-60 -120 0) for 1s\n"
}

/// A square grid of connected rooms with different floor heights, and one moving actor in each.
pub fn generate_rooms(count: usize) -> String {
    let side_length = count.isqrt();
    let format_room = |index: usize| {
        let (x, z, floor) = (index % side_length * 400, index / side_length * 400, index % 3 * 10);
        let walls = generate_lines(4, |wall_index| {
            format!("wall {} {} 0 20", x + wall_index / 2 * 400, z + wall_index.div_ceil(2) % 2 * 400)
        });
        format!(
            "room\nfloor {floor}\nceil 300\n{walls}actor a{index} ({} {floor} {}) 16\nscript a{index}: move {} for 300f",
            x + 200,
            z + 200,
            format_velocity(index, 300.0)
        )
    };
    generate_lines(side_length * side_length, format_room)
}

/// A zigzag ring of `count` vertices, with 100 actors that cross it or slide along it.
pub fn generate_ring(count: usize, keyword: &str) -> String {
    let radius = count as f64 * 2.0;
    let format_position = |revolutions: f64, radius: f64| {
        format!("({:.3} 0 {:.3})", (revolutions * TAU).cos() * radius, (revolutions * TAU).sin() * radius)
    };
    let vertices: Vec<_> =
        (0..count).map(|index| format_position(index as f64 / count as f64, radius + (index % 2) as f64)).collect();
    let format_actor = |index| {
        format!(
            "actor a{index} {} 16\nscript a{index}: goto {}",
            format_position(index as f64 / 100.0, radius - 100.0),
            format_position(index as f64 / 100.0 + 0.1, radius * 2.0)
        )
    };
    format!("frames 600\n{keyword} ring {}\n{}", vertices.join(" "), generate_lines(100, format_actor))
}

pub fn generate_coincident_actors(count: usize) -> String {
    let format_pair = |index| {
        format!(
            "actor a{index} (0 0 0) 16 {NPC_FILTER}\ntrigger t (0 0 0) 50 only=PLAYER\nscript a{index}: repeat: move {} for 9f; move {} for 9f",
            format_velocity(index, 60.0),
            format_velocity(index, -60.0)
        )
    };
    generate_lines(count, format_pair) + "frames 300"
}

pub fn generate_fast_movers(count: usize) -> String {
    let mut sample_position = create_position_sampler(count, 90_000.0, 4);
    let format_bullet = |index| {
        format!(
            "actor a{index} {} 2 {NPC_FILTER}\nscript a{index}: repeat: move {} for 1f; move {} for 1f",
            sample_position(),
            format_velocity(index, 1e5),
            format_velocity(index, -1e5)
        )
    };
    generate_triggers(count) + "frames 30\n" + &generate_lines(count, format_bullet)
}

/// Spawns and removes 100 bodies on each of `count / 100` frames.
pub fn generate_spawns(count: usize) -> String {
    let shot = "actor shot (0 0 0) 2 flags=SHOT ignores=SHOT velocity=(600 0 0) off\ntrigger wall (40 0 0) 5\n";
    format!("frames {}\n{shot}every 1f: repeat 100: spawn shot\non touch wall shot: remove $2", count / 100)
}

/// A Tiled level of about `count` tiles: a grid of rectangular buildings, at least two tiles apart.
pub fn generate_town(count: usize) -> String {
    let (side_length, mut rng) = (count.isqrt(), Rng::with_seed(5));
    let sizes: Vec<_> = (0..count / 16 + side_length).map(|_| (rng.usize(2..7), rng.usize(2..7))).collect();
    let is_solid = |x: usize, z: usize| {
        let (width, depth) = sizes[z / 8 * (side_length / 8 + 1) + x / 8];
        (2..2 + width).contains(&(x % 8)) && (2..2 + depth).contains(&(z % 8))
    };
    let tiles: Vec<_> = (0..side_length * side_length)
        .map(|index| if is_solid(index % side_length, index / side_length) { "1" } else { "0" })
        .collect();
    let size = format!(r#"width="{side_length}" height="{side_length}""#);
    let tileset = r#"<tileset firstgid="1" name="t" tilewidth="32" tileheight="32"/>"#;
    format!(
        r#"<map orientation="orthogonal" {size} tilewidth="32" tileheight="32">{tileset}<layer name="walls" {size}><data encoding="csv">{}</data></layer></map>"#,
        tiles.join(",")
    )
}

/// `actor_count` actors in a [`generate_town`] level of `tile_count` tiles. Each runs `step` (`walk` or `goto`) to a
/// random street intersection.
pub fn generate_town_with_actors(tile_count: usize, actor_count: usize, step: &str, frames: u32) -> Files {
    let (block_count, mut rng) = (tile_count.isqrt() / 8, Rng::with_seed(6));
    let mut sample_intersection =
        || format!("({} 0 {})", rng.usize(..block_count) * 256 + 32, rng.usize(..block_count) * 256 + 32);
    let format_actor = |index| {
        format!(
            "actor a{index} {} 12 speed=128 {NPC_FILTER}\nscript a{index}: {step} {}",
            sample_intersection(),
            sample_intersection()
        )
    };
    vec![
        ("map.txt", format!("include town.tmx\nframes {frames}\n{}", generate_lines(actor_count, format_actor))),
        ("town.tmx", generate_town(tile_count)),
    ]
}

pub fn generate_recording(row_count: usize) -> Files {
    let format_row =
        |index: usize| format!("{},a{},{},0,{}", index / 100, index % 100, index / 100 % 700, index % 100 * 30);
    let map = generate_triggers(100)
        + &generate_lines(100, |index| format!("actor a{index} (0 0 0) 10 {NPC_FILTER}"))
        + "replay log.csv\nframes 1";
    vec![("map.txt", map), ("log.csv", format!("frame,actor,x,y,z\n{}", generate_lines(row_count, format_row)))]
}

pub fn generate_scene(kind: &str, count: usize, frames: u32) -> String {
    Scene { frames, ..Scene::new(kind, count, 1) }.to_map_text()
}
