//! Times each user-facing operation at two input sizes. Run `cargo bench`, or `cargo bench -- FILTER` for the
//! benchmarks whose description contains `FILTER`.

mod assertions;
mod dungeon;
mod game;
mod ldtk;
mod logs;
mod maps;
#[path = "../scenes.rs"]
mod scenes;
mod walks;

use mapsim::print::Json;
use mapsim::{Filter, Map, Reason, Sink, World};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

const RUN_COUNT: usize = 3;

fn measure_min_ms(mut operation: impl FnMut() -> Duration) -> f64 {
    (0..RUN_COUNT).map(|_| operation()).min().unwrap().as_secs_f64() * 1000.0
}

fn measure_duration(operation: impl FnOnce()) -> Duration {
    let start_time = Instant::now();
    operation();
    start_time.elapsed()
}

/// Runs `sim` with its output redirected to files. Exit code 1 reports a finding, so it is accepted.
fn run_sim(directory: &Path, args: &str) -> Duration {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sim"));
    command
        .args(args.split(' '))
        .current_dir(directory)
        .stdout(File::create(directory.join("out")).unwrap())
        .stderr(File::create(directory.join("err")).unwrap());
    measure_duration(|| {
        assert!(
            matches!(command.status().unwrap().code(), Some(0 | 1)),
            "{}",
            fs::read_to_string(directory.join("err")).unwrap()
        )
    })
}

/// The time of the last of `commands` in milliseconds. The earlier ones are untimed setup.
fn measure_commands(files: Vec<(impl AsRef<Path>, String)>, commands: &[&str]) -> f64 {
    let directory = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(directory.path().join(name), text).unwrap());
    let (measured_command, setup_commands) = commands.split_last().unwrap();
    setup_commands.iter().for_each(|args| _ = run_sim(directory.path(), args));
    measure_min_ms(|| run_sim(directory.path(), measured_command))
}

fn measure_map(map: String, command: &str) -> f64 {
    measure_commands(vec![("map.txt", map)], &[command])
}

fn measure_contacts(map: String) -> f64 {
    measure_map(map, "map.txt --events touch,release")
}

/// The time of `load` on the path of an LDtk project, beside which is `game.txt`.
fn measure_project(level_count: usize, load: fn(&Path)) -> f64 {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("project.ldtk");
    fs::write(&path, ldtk::generate_project(level_count)).unwrap();
    fs::write(directory.path().join("game.txt"), "levels project.ldtk").unwrap();
    measure_min_ms(|| measure_duration(|| load(&path)))
}

fn measure_test_suite(size: usize) -> f64 {
    let directory = tempfile::tempdir().unwrap();
    fs::create_dir(directory.path().join("maps")).unwrap();
    (0..size).for_each(|index| {
        fs::write(directory.path().join(format!("maps/{index}.txt")), include_str!("../../maps/automatic-door.txt"))
            .unwrap()
    });
    run_sim(directory.path(), "test --update");
    measure_min_ms(|| run_sim(directory.path(), "test"))
}

/// Compares two traces of about `line_count` lines, one with an extra trigger.
fn measure_diff(line_count: usize) -> f64 {
    let map = maps::generate_scene("field", 1000, (line_count / 1000) as u32);
    let files = vec![("b.txt", format!("{map}trigger extra (0 0 0) 300")), ("a.txt", map)];
    measure_commands(files, &["a.txt -o a.jsonl", "b.txt -o b.jsonl", "diff a.jsonl b.jsonl"])
}

fn measure_stepping(kind: &str, size: usize) -> f64 {
    let map = Map::parse(&maps::generate_scene(kind, size, 300)).unwrap();
    measure_min_ms(|| {
        measure_duration(|| {
            let mut world = World::new(&map).unwrap();
            (0..300).for_each(|_| _ = std::hint::black_box(world.step().unwrap()));
        })
    })
}

/// A baseline for the JSON printer, which writes the trace with `serde_json`'s derive.
struct SerdeSink(Vec<String>, io::BufWriter<io::Sink>);

#[derive(serde::Serialize)]
struct TraceRecord<'a> {
    frame: u64,
    event: &'a str,
    actor: Option<&'a str>,
    other: Option<&'a str>,
    pos: Option<[f64; 3]>,
}

impl Sink for SerdeSink {
    fn frame(&mut self, world: &World) -> io::Result<()> {
        for event in world.events() {
            let [actor, other] = [event.actor(), event.other()].map(|id| id.map(|id| self.0[id.index()].as_str()));
            let pos = event.pos().map(|pos| pos.to_array().map(|value| (value * 1e3).round() / 1e3));
            serde_json::to_writer(
                &mut self.1,
                &TraceRecord { frame: world.frame().0, event: event.kind().word(), actor, other, pos },
            )?;
            self.1.write_all(b"\n")?;
        }
        Ok(())
    }

    fn end(&mut self, _: &World, _: Reason) -> io::Result<()> {
        self.1.flush()
    }
}

/// The time spent in the printer only, on one thread.
fn measure_encoding<S: Sink>(size: usize, create_printer: impl Fn(&World) -> S) -> f64 {
    let map = Map::parse(&maps::generate_scene("field", size, 300)).unwrap();
    measure_min_ms(|| {
        let mut world = World::new(&map).unwrap();
        let mut printer = create_printer(&world);
        (0..300)
            .map(|_| world.step().map(drop).map(|()| measure_duration(|| printer.frame(&world).unwrap())).unwrap())
            .sum()
    })
}

/// The description, the smaller input size, and a function from size to milliseconds.
type Benchmark = (&'static str, usize, fn(usize) -> f64);

const BENCHMARKS: &[Benchmark] = &[
    ("Start-up: n triggers, one frame", 1, |size| {
        measure_map("trigger t (0 0 0) 5\n".repeat(size), "map.txt --frames 1")
    }),
    ("Loading n actors and n triggers", 10_000, |size| {
        measure_map(maps::generate_scene("field", size, 0), "map.txt --events end")
    }),
    ("Loading a Tiled town of n tiles", 100_000, |size| {
        measure_commands(vec![("town.tmx", maps::generate_town(size))], &["town.tmx"])
    }),
    ("LDtk: `include` of a project of n levels", 100, |size| {
        measure_project(size, |path| _ = Map::load(path).unwrap())
    }),
    ("LDtk: `levels` of that project", 100, |size| {
        measure_project(size, |path| _ = Map::load(path.with_file_name("game.txt")).unwrap())
    }),
    ("LDtk: that project as a `serde_json::Value`", 100, |size| measure_project(size, ldtk::parse_as_value)),
    ("Loading a recording of n rows", 100_000, |size| measure_commands(maps::generate_recording(size), &["map.txt"])),
    ("n `goto` patrols, 300 frames", 1000, |size| measure_contacts(maps::generate_patrols(size))),
    ("n coins, one rule", 1000, |size| measure_contacts(maps::generate_coins(size, false))),
    ("n coins, a rule for each", 1000, |size| measure_contacts(maps::generate_coins(size, true))),
    ("n spawns and removals", 100_000, |size| measure_map(maps::generate_spawns(size), "map.txt --events end")),
    ("n moving triggers, 300 frames", 1000, |size| measure_contacts(maps::generate_moving_triggers(size))),
    ("n moving triggers among n moving actors", 1000, |size| measure_contacts(maps::generate_passing_movers(size))),
    ("n lifts with riders, 300 frames", 1000, |size| measure_contacts(maps::generate_lifts(size))),
    ("n rooms with an actor each, 300 frames", 1000, |size| measure_contacts(maps::generate_rooms(size))),
    ("A polygon of n corners, 100 actors", 10_000, |size| measure_contacts(maps::generate_ring(size, "area"))),
    ("A fence of n corners, 100 actors", 10_000, |size| measure_contacts(maps::generate_ring(size, "fence"))),
    ("A Tiled town of 100 n tiles, n `goto`s", 1000, |size| {
        measure_commands(
            maps::generate_town_with_actors(100 * size, size, "goto", 300),
            &["map.txt --events touch,release"],
        )
    }),
    ("n actors in one spot, filtered apart", 1000, |size| measure_contacts(maps::generate_coincident_actors(size))),
    ("n movers at 100,000 units a second", 1000, |size| measure_contacts(maps::generate_fast_movers(size))),
    ("One `walk` across a town of n tiles", 10_000, |size| {
        measure_commands(maps::generate_town_with_actors(size, 1, "walk", 1), &["map.txt"])
    }),
    ("n `walk`s across a town of 4,096 tiles", 100, |size| {
        measure_commands(maps::generate_town_with_actors(4096, size, "walk", 1), &["map.txt"])
    }),
    ("n `walk` patrols that block one another", 10, |size| {
        measure_commands(walks::generate_patrols(size, true), &["map.txt --events stuck"])
    }),
    ("n `walk` patrols that ignore one another", 10, |size| {
        measure_commands(walks::generate_patrols(size, false), &["map.txt --events stuck"])
    }),
    ("n actors that `walk` after the player", 10, |size| {
        measure_commands(walks::generate_chasers(size), &["map.txt --events stuck"])
    }),
    ("A `walk` with no route among n cylinders", 1000, |size| measure_contacts(walks::generate_forest(size))),
    ("n `walk`s both ways through a tunnel", 4, |size| {
        measure_map(walks::generate_tunnel(size), "map.txt --events stuck")
    }),
    ("`walk` patrols while a door changes n times", 10, |size| {
        measure_commands(walks::generate_door_toggles(size), &["map.txt --events stuck"])
    }),
    ("`field` as `jsonl`, default events", 1000, |size| {
        measure_map(maps::generate_scene("field", size, 300), "map.txt")
    }),
    ("`field` as `json`", 1000, |size| measure_map(maps::generate_scene("field", size, 300), "map.txt --format json")),
    ("`field` as `text`", 1000, |size| measure_map(maps::generate_scene("field", size, 300), "map.txt --format text")),
    ("`field` as `svg`", 100, |size| measure_map(maps::generate_scene("field", size, 300), "map.txt --format svg")),
    ("`field` as `html`, 3,600 frames", 100, |size| {
        measure_map(maps::generate_scene("field", size, 3600), "map.txt --format html")
    }),
    ("Encoding `field`'s default events", 1000, |size| {
        measure_encoding(size, |_| Json::lines(io::sink(), Filter::default()))
    }),
    ("Encoding them with `serde_json`'s derive", 1000, |size| {
        measure_encoding(size, |world| {
            SerdeSink(world.bodies().map(|id| world.name(id).into()).collect(), io::BufWriter::new(io::sink()))
        })
    }),
    ("`sim test` on n small maps", 100, measure_test_suite),
    ("`sim check` on `crowd` with a player", 100, |size| {
        measure_map(maps::generate_scene("crowd", size, 1) + "player (0 0 0) radius=1", "check map.txt")
    }),
    ("`sim check` on a game of n levels", 120, |size| measure_commands(game::generate_game(size), &["check game.txt"])),
    ("A `walk` through two of n levels", 120, |size| measure_commands(game::generate_game(size), &["walk.map"])),
    ("`sim explore` on n switches", 4, |size| measure_map(dungeon::generate_dungeon(size), "explore map.txt")),
    ("`sim diff` on two traces of n lines", 1_000_000, measure_diff),
    ("Logs: loading n CSV rows with keys", 1_000_000, |size| {
        measure_commands(logs::generate_csv_log(size), &["map.txt"])
    }),
    ("Logs: loading n JSON Lines rows with keys", 1_000_000, |size| {
        measure_commands(logs::generate_jsonl_log(size), &["map.txt"])
    }),
    ("Logs: replaying n copies of a template", 10_000, |size| {
        measure_commands(logs::generate_template_log(size), &["map.txt --events end"])
    }),
    ("Logs: diff of n shifted events of n pairs", 100_000, |size| {
        measure_commands(logs::generate_contacts(size, size), &["diff a.jsonl b.jsonl"])
    }),
    ("Logs: diff of n repeats of one pair", 100_000, |size| {
        measure_commands(logs::generate_contacts(size, 1), &["diff a.jsonl b.jsonl"])
    }),
    ("Logs: diff of n repeats with a game's log", 100_000, |size| {
        measure_commands(logs::generate_contacts(size, 1), &["diff a.jsonl b.csv frame=tick --within 2f"])
    }),
    ("Library: 300 steps of `field`", 1000, |size| measure_stepping("field", size)),
    ("Library: 300 steps of `crowd`", 1000, |size| measure_stepping("crowd", size)),
];

fn main() {
    let filters: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with("--")).collect();
    println!("| What | n | Time | At 10 n | Growth |\n| --- | --- | --- | --- | --- |");
    for (description, size, measure) in BENCHMARKS
        .iter()
        .chain(assertions::BENCHMARKS)
        .filter(|benchmark| filters.is_empty() || filters.iter().any(|filter| benchmark.0.contains(filter)))
    {
        let (small_ms, large_ms) = (measure(*size), measure(10 * size));
        println!("| {description} | {size} | {small_ms:.1} ms | {large_ms:.1} ms | {:.1} |", large_ms / small_ms);
    }
}
