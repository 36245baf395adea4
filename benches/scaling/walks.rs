//! Maps that measure `walk` and reachability.

use crate::maps::generate_town;
use fastrand::Rng;

type Files = Vec<(&'static str, String)>;

const TILE_COUNT: usize = 16_384;

/// `count` distinct street intersections of a [`generate_town`] level of [`TILE_COUNT`] tiles, which has 256.
fn sample_intersections(count: usize) -> Vec<String> {
    let mut indices: Vec<_> = (0..256).collect();
    Rng::with_seed(7).shuffle(&mut indices);
    indices[..count].iter().map(|index| format!("({} 0 {})", index % 16 * 256 + 32, index / 16 * 256 + 32)).collect()
}

fn create_town_files(lines: String) -> Files {
    vec![("map.txt", format!("include town.tmx\nframes 1800\n{lines}")), ("town.tmx", generate_town(TILE_COUNT))]
}

/// `count` actors that patrol a town. Unless `is_blocking`, they pass through one another.
pub fn generate_patrols(count: usize, is_blocking: bool) -> Files {
    let filter = if is_blocking { "" } else { "flags=NPC ignores=NPC" };
    let format_actor = |(index, [start, goal]): (usize, &[String; 2])| {
        format!("actor a{index} {start} 12 speed=128 {filter}\nscript a{index}: repeat: walk {goal}; walk {start}\n")
    };
    create_town_files(sample_intersections(2 * count).as_chunks().0.iter().enumerate().map(format_actor).collect())
}

/// `count` actors that follow a player who patrols a town.
pub fn generate_chasers(count: usize) -> Files {
    let positions = sample_intersections(count + 2);
    let [start, goal, chasers @ ..] = &positions[..] else { unreachable!("there are `count` + 2 positions") };
    let actors: String = chasers.iter().map(|position| format!("actor a {position} 12 speed=128\n")).collect();
    let scripts = format!("script player: repeat: walk {goal}; walk {start}\nscript a: repeat: walk player; wait 0.5s");
    create_town_files(format!("player {start} speed=64\n{actors}{scripts}"))
}

/// One walk among `count` cylinders, to a goal that a fence encloses.
pub fn generate_forest(count: usize) -> String {
    let (side_count, mut rng) = (count.isqrt(), Rng::with_seed(8));
    let format_tree = |index: usize| {
        let [x, z] = [index % side_count, index / side_count].map(|cell| cell * 128 + rng.usize(32..96));
        format!("solid tree ({x} 0 {z}) {}\n", rng.usize(8..25))
    };
    let (trees, x) = ((0..count).map(format_tree).collect::<String>(), side_count * 128 + 200);
    let fence = format!("fence pen ({x} 0 0) ({0} 0 0) ({0} 0 200) ({x} 0 200) ({x} 0 0)", x + 200);
    format!("{trees}{fence}\nplayer (-100 0 0) radius=12 speed=5000\nscript player: walk ({} 0 100)", x + 100)
}

/// Two groups of `count` / 2 walkers that go opposite ways through a tunnel that fits one.
pub fn generate_tunnel(count: usize) -> String {
    let corners = [(200, -20), (200, -400), (1200, -400), (1200, 400), (200, 400), (200, 20)];
    let format_hall = |sign: i32| corners.map(|(x, z)| format!("({} 0 {})", sign * x, sign * z)).join(" ");
    let format_walker = |index: i32| {
        let (sign, column, z) = (index % 2 * 2 - 1, index / 14, index / 2 % 7 * 100 - 300);
        let [start_x, goal_x] = [-280 - column * 60, 1100 - column * 100].map(|x| sign * x);
        format!("actor a{index} ({start_x} 0 {z}) 16 speed=150\nscript a{index}: walk ({goal_x} 0 {z})\n")
    };
    let walkers: String = (0..count as i32).map(format_walker).collect();
    format!("fence halls {} {} (200 0 -20)\n{walkers}", format_hall(1), format_hall(-1))
}

/// Ten actors that patrol a town in which a door opens or shuts `count` times.
pub fn generate_door_toggles(count: usize) -> Files {
    let mut files = generate_patrols(10, false);
    let wait = format!("wait {}f", 1800 / count);
    files[0].1 +=
        &format!("block door (1100 0 1024) (1110 0 1088)\nat 1f: repeat: disable door; {wait}; enable door; {wait}");
    files
}
