//! Times `sim`, Rapier and Box2D, each as a separate process that reads a scene and writes its trace to a file.
//!
//! From this directory, run `cargo bench`, or select scenes with `cargo bench -- crowd:10000 field:1000:SEED`.

mod box2d;
mod engine;
mod rapier;
#[path = "../../scenes.rs"]
mod scenes;

use scenes::Scene;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;
use wait4::Wait4;

const RUN_COUNT: usize = 5;
const DEFAULT_SCENES: &str = "field:1000 field:10000 field:100000 mixed:1000 mixed:10000 mixed:100000 \
    crowd:1000 crowd:10000 crowd:100000 idle:1000 idle:10000 idle:100000";

fn main() {
    let args: Vec<String> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    let read_scene = |path: &str| serde_json::from_slice::<Scene>(&fs::read(path).unwrap()).unwrap();
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["rapier", scene] => engine::run_scene::<rapier::Rapier>(&read_scene(scene)),
        ["box2d", scene] => engine::run_scene::<box2d::Box2d>(&read_scene(scene)),
        ["measure", trace_path, program, ref args @ ..] => measure_process(trace_path, program, args),
        [] => compare_engines(DEFAULT_SCENES.split_whitespace()),
        ref scenes => compare_engines(scenes.iter().copied()),
    }
}

/// Prints the wall time of `program` in seconds and its peak memory in megabytes. This runs in a small separate
/// process, because a child's peak memory includes its parent's.
fn measure_process(trace_path: &str, program: &str, args: &[&str]) {
    let (trace_file, start_time) = (File::create(trace_path).unwrap(), Instant::now());
    let usage = Command::new(program).args(args).stdout(trace_file).spawn().and_then(|child| child.wait4()).unwrap();
    assert!(usage.status.success());
    println!("[{},{}]", start_time.elapsed().as_secs_f64(), usage.rusage.maxrss as f64 / 1e6);
}

fn compare_engines<'a>(scenes: impl Iterator<Item = &'a str>) {
    let (root, current_executable) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."), std::env::current_exe().unwrap());
    let mut build = Command::new(env!("CARGO"));
    build.args(["build", "--release", "--target-dir", "target"]).current_dir(&root).env_remove("CFLAGS");
    assert!(build.status().unwrap().success());
    let (sim_path, current_executable) =
        (root.join("target/release/sim").display().to_string(), current_executable.to_str().unwrap());
    println!(
        "| Scene | n | Rapier | Box2D | `sim` | Times faster | Peak MB: Rapier, Box2D, `sim` | Touches, of Rapier's |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- | --- |");
    for spec in scenes {
        let parts: Vec<_> = spec.split(':').chain(["1"]).collect();
        let (scene, directory) =
            (Scene::new(parts[0], parts[1].parse().unwrap(), parts[2].parse().unwrap()), tempfile::tempdir().unwrap());
        fs::write(directory.path().join("scene.json"), serde_json::to_vec(&scene).unwrap()).unwrap();
        fs::write(directory.path().join("scene.txt"), scene.to_map_text()).unwrap();
        let commands: [&[&str]; 3] = [
            &["rapier", current_executable, "rapier", "scene.json"],
            &["box2d", current_executable, "box2d", "scene.json"],
            &["sim", &sim_path, "scene.txt", "--events", "touch,release"],
        ];
        let measure_command = |command: &[&str]| -> [f64; 2] {
            let output = Command::new(current_executable)
                .arg("measure")
                .args(command)
                .current_dir(&directory)
                .stderr(Stdio::inherit())
                .output();
            serde_json::from_slice(&output.unwrap().stdout).unwrap()
        };
        let runs: Vec<_> = (0..RUN_COUNT).map(|_| commands.map(measure_command)).collect();
        let [[rapier_seconds, rapier_mb], [box2d_seconds, box2d_mb], [sim_seconds, sim_mb]] =
            [0, 1, 2].map(|program| {
                let mut runs: Vec<_> = runs.iter().map(|run| run[program]).collect();
                runs.sort_by(|left, right| left[0].total_cmp(&right[0]));
                runs[RUN_COUNT / 2]
            });
        let count_touches = |trace_path: &str| {
            fs::read_to_string(directory.path().join(trace_path)).unwrap().matches(r#""touch""#).count() as f64
        };
        let (speedup, touch_percentage) =
            (rapier_seconds.min(box2d_seconds) / sim_seconds, 100.0 * count_touches("sim") / count_touches("rapier"));
        print!(
            "| `{}` | {} | {rapier_seconds:.3} s | {box2d_seconds:.3} s | {sim_seconds:.3} s | **{speedup:.1}** ",
            parts[0], parts[1]
        );
        println!("| {rapier_mb:.0}, {box2d_mb:.0}, {sim_mb:.0} | {touch_percentage:.1}% |");
    }
}
