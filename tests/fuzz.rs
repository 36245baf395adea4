//! Seeded mutation fuzzing of each kind of input file. A mutated file must give a result or an error, never a panic, and
//! the same result when it is saved as UTF-16 with CRLF line endings.
//!
//! `FUZZ_CASES` and `FUZZ_SEED` override the case count and the seed of each test. `FUZZ_CORPUS` is a directory whose
//! files are mutated in place of those in `maps/`.

mod common;

use common::{TestDirectory, get_project_path};
use fastrand::Rng;
use mapsim::check::{Baseline, Coverage, EventOrder, Expectations, GameLog, Trace, diff, diff_log, lint};
use mapsim::{EventKinds, Filter, Map, Options, World, print::Json};
use regex_lite::Regex;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs, panic};
use walkdir::WalkDir;

const FRAME_COUNT: u64 = 40;

const NUMBERS: &str = "0 -0 1 -1 2 3 7 0.5 0.0001 1e-320 255 65536 999999 1000000000 -1000000000 2147483648 4294967295 \
    4294967296 9223372036854775807 -9223372036854775808 18446744073709551616 1e308 1e999 nan inf";
const FRAGMENTS: &[&str] = &[
    "\n", "\r", "\t", " ", "\0", "\"", "\"\"", "'", "\\", "#", "#0", "*", "**", "@", "/", ".", ",", ";", ":", "=", "-",
    "(", ")", "{", "}", "{}", "{self}", "[", "]", "[]", "<", ">", "null", "true", "none", "é", "İ", "😀", "\u{a0}",
    "\u{feff}",
];

const ASSERTIONS_MAP: &str = "trigger pad (0 0 20) 8
actor guard (50 0 10) 4 flags=npc
actor guard (50 0 -10) 4
counter guard.alert
player (0 0 0)
routine opening: goto pad; call alarm
routine alarm: add guard.alert 1; signal alarm
on release player pad if all guard near player 99: call alarm
script player: call opening; wait until all guard.alert > 0; goto (0 0 90)
expect touch player pad after 0f by 1s then signal alarm times 1 within 0.5s
expect no touch player guard after 2f
expect always all guard near pad 150 and not guard.alert > 2
snapshot order
";
const TEMPLATE_MAP: &str = "area zone (10 0 -9) (20 0 9)
block wall (30 0 -9) (34 40 9)
actor ghost (0 0 0) 4 off flags=npc
counter hits
on touch @npc zone: add hits 1
replay log.jsonl time=t unit=ms actor=id x=p.0 y=none z=p.1 scale=2 template=ghost box=4,6 tolerance=0.5 \
teleport_distance=50 event=event
";
const JSONL_LOG: &str = r#"{"t":100,"id":"a","p":[0,0]}
{"t":150,"id":"b","p":"(1.5, 2)"}
{"t":200,"id":"a","event":"touch","other":"zone"}
{"t":300,"id":"a","p":[16,1]}
{"t":300,"id":"a","event":"teleport","p":[90,1]}
{"t":410,"id":"b","p":[20,0]}
"#;
const WORLD: &str = r#"{"maps": [{"fileName": "lighthouse/levels/harbor.tmx", "x": -160, "y": 0}],
"patterns": [{"regexp": "r(\\d+)_(\\d+)\\.tmj", "multiplierX": 32, "multiplierY": 32, "offsetX": 0}]}"#;
const JSON_LEVEL: &str = r#"{"type": "map", "orientation": "orthogonal", "width": 2, "height": 2, "infinite": false,
"tilewidth": 16, "tileheight": 16, "tilesets": [{"firstgid": 1, "tilewidth": 16, "tileheight": 16, "tiles": [{"id": 0,
"objectgroup": {"objects": [{"id": 1, "x": 0, "y": 0, "width": 8, "height": 8}]}}]}], "layers": [
{"type": "tilelayer", "name": "Walls", "width": 2, "height": 2, "data": [1, 0, 0, 2]},
{"type": "group", "name": "All", "offsetx": 1, "layers": [{"type": "objectgroup", "name": "Things", "objects": [
{"id": 1, "name": "player", "point": true, "x": 24, "y": 8},
{"id": 2, "name": "pit", "x": 2, "y": 18, "rotation": 9, "polygon": [{"x": 0, "y": 0}, {"x": 9, "y": 0}, {"x": 4, "y": 9}]},
{"id": 3, "name": "coin", "gid": 1, "x": 4, "y": 30, "width": 8, "height": 8,
"properties": [{"name": "to", "type": "object", "value": 2}]}]}]}]}"#;
const GAME_MAP: &str = r#"levels lighthouse/levels/**/*.tmx solid=Walls
read objects as trigger inset=-2 flags=exit where class=door not locked
read each tile as solid where layer=Wa* id=1
for @exit where to_map="{first}r*": link {self} to tile {to_x} {to_y} in {to_map}
for @item: on touch player {self}: remove {self}
allow no-return-path,dead-end tower*
"#;
const FIXTURES: &[(&str, &str)] = &[
    ("assertions.txt", ASSERTIONS_MAP),
    ("template.txt", TEMPLATE_MAP),
    ("log.jsonl", JSONL_LOG),
    ("town.world", WORLD),
    ("r0_0.tmj", JSON_LEVEL),
    ("properties.txt", GAME_MAP),
    ("one-level.txt", "include levels/abbey.ldtk level=Garden depth=0 solid=wall\n"),
    ("world-levels.txt", "levels town.world\n"),
    ("ldtk-levels.txt", "levels levels/*.ldtk\nfor Stairs: link {self} to {destination}\n"),
];

/// Splits `bytes` into words, numbers and single other bytes.
fn split_tokens(bytes: &[u8]) -> Vec<&[u8]> {
    let is_word_byte = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    bytes.chunk_by(|left, right| is_word_byte(left) && is_word_byte(right)).collect()
}

/// Replaces a token with one of the same kind, which mostly keeps the syntax valid.
fn replace_token(rng: &mut Rng, bytes: &[u8], donor: &[u8]) -> Option<Vec<u8>> {
    let mut tokens = split_tokens(bytes);
    let index =
        rng.choice(Vec::from_iter((0..tokens.len()).filter(|&index| tokens[index][0].is_ascii_alphanumeric())))?;
    let mut words = split_tokens(if rng.bool() { donor } else { bytes });
    words.retain(|word| word[0].is_ascii_alphabetic());
    tokens[index] = match tokens[index][0].is_ascii_digit() {
        true => rng.choice(Vec::from_iter(NUMBERS.split(' ')))?.as_bytes(),
        false => rng.choice(words)?,
    };
    Some(tokens.concat())
}

/// Deletes or duplicates a run of `units`, or inserts a run of `donor_units`.
fn splice_units(rng: &mut Rng, mut units: Vec<&[u8]>, donor_units: Vec<&[u8]>) -> Vec<u8> {
    let choose_range = |rng: &mut Rng, length: usize| {
        let start = rng.usize(..=length);
        start..length.min(start + rng.usize(1..4))
    };
    let range = choose_range(rng, units.len());
    let inserted = match rng.u8(..3) {
        0 => Vec::new(),
        1 => units[range.clone()].repeat(2),
        _ => [&donor_units[choose_range(rng, donor_units.len())], &units[range.clone()]].concat(),
    };
    let mut result = units.drain(..range.start).collect::<Vec<_>>().concat();
    result.extend(inserted.concat());
    result.extend(units[range.len()..].concat());
    result
}

fn split_lines(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n').collect()
}

fn mutate_bytes(rng: &mut Rng, bytes: &[u8], donor: &[u8]) -> Vec<u8> {
    let (head, tail) = bytes.split_at(rng.usize(..=bytes.len()));
    match rng.u8(..16) {
        0..7 => replace_token(rng, bytes, donor).unwrap_or_default(),
        7..10 => splice_units(rng, split_lines(bytes), split_lines(donor)),
        10..12 => splice_units(rng, split_tokens(bytes), split_tokens(donor)),
        12..14 => [head, FRAGMENTS[rng.usize(..FRAGMENTS.len())].as_bytes(), tail].concat(),
        14 => [head, &[rng.u8(..)], tail.get(1..).unwrap_or_default()].concat(),
        _ => head.to_vec(),
    }
}

/// `None` if `bytes` is not UTF-8, or if converting it would change more than its encoding and line endings.
fn encode_for_windows(bytes: &[u8]) -> Option<Vec<u8>> {
    let text = str::from_utf8(bytes).ok().filter(|text| !text.contains(['\r', '\u{feff}']))?;
    Some(format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect())
}

/// Whether a `levels` glob in `bytes` could search outside the temporary directory.
fn has_external_glob(bytes: &[u8]) -> bool {
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?im)(^|\r)\W*levels[^\w*]*[/\\]|\.\..*\*"#).unwrap());
    bytes.contains(&b'*') && PATTERN.is_match(&String::from_utf8_lossy(bytes))
}

/// Loads, checks and runs the map at `path`, and returns its trace. The error is the message.
fn run_map(path: &Path) -> Result<Vec<u8>, String> {
    let map = Map::load_partial(path).map_err(|error| error.to_string())?;
    let findings = lint(&map).map_err(|error| error.to_string())?;
    findings.iter().for_each(|finding| assert_ne!(mapsim::Error::from(finding.diagnostic.clone()).to_string(), ""));
    let options = Options { events: EventKinds::ALL, ..Options::default() };
    let mut world = World::with_options(&map, options).map_err(|error| error.to_string())?;
    let (mut trace, coverage) = (Vec::new(), Coverage::default());
    let checks = (Expectations::new(&map), (EventOrder::default(), coverage.create_sink()));
    let sink = (Json::lines(&mut trace, Filter::new(EventKinds::ALL)), checks);
    mapsim::run(&mut world, Some(FRAME_COUNT), sink).map_err(|error| error.to_string())?;
    Ok(trace)
}

fn get_variable(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |value| value.parse().unwrap())
}

struct Corpus {
    directory: TestDirectory,
    paths: Vec<PathBuf>,
}

impl Corpus {
    /// Copies the sample files, and [`FIXTURES`], to a temporary directory.
    fn create_copy() -> Self {
        let directory = TestDirectory::with_files(FIXTURES);
        let list_files = |root: &Path| {
            let paths = WalkDir::new(root).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
            paths.filter(|path| path.is_file()).collect::<Vec<_>>()
        };
        let copy_files = |root: PathBuf, prefix: &str| {
            for path in list_files(&root) {
                let name = format!("{prefix}{}", path.strip_prefix(&root).unwrap().display());
                directory.write_file(&name, fs::read(path).unwrap());
            }
        };
        copy_files(get_project_path("maps"), "");
        let prefix =
            env::var_os("FUZZ_CORPUS").map(|root| copy_files(root.into(), "corpus/")).map_or("", |()| "corpus");
        Self { paths: list_files(&directory.get_path(prefix)), directory }
    }

    /// Each file with one of `extensions`, as both the file to mutate and the file to read.
    fn list_targets(&self, extensions: &[&str]) -> Vec<[PathBuf; 2]> {
        let has_extension = |path: &&PathBuf| extensions.iter().any(|name| path.extension() == Some(name.as_ref()));
        self.paths.iter().filter(has_extension).map(|path| [path.clone(), path.clone()]).collect()
    }

    fn get_targets(&self, names: &[[&str; 2]]) -> Vec<[PathBuf; 2]> {
        names.iter().map(|names| names.map(|name| self.directory.get_path(name))).collect()
    }
}

/// For each case, mutates the first file of one of `targets`, and calls `read` with the second.
fn fuzz_files(targets: &[[PathBuf; 2]], case_count: u64, read: impl Fn(&Path) -> Result<Vec<u8>, String>) {
    let originals: Vec<_> = targets.iter().map(|[path, _]| fs::read(path).unwrap()).collect();
    let (case_count, mut rng) = (get_variable("FUZZ_CASES", case_count), Rng::with_seed(get_variable("FUZZ_SEED", 7)));
    let (mut accepted_count, mut failure_count) = (0, 0);
    for case_index in 0..case_count {
        let [index, donor_index] = [(); 2].map(|()| rng.usize(..targets.len()));
        let ([mutated_path, root_path], original) = (&targets[index], &originals[index]);
        let bytes = (0..rng.u8(1..4))
            .fold(original.clone(), |bytes, _| mutate_bytes(&mut rng, &bytes, &originals[donor_index]));
        if has_external_glob(&bytes) {
            continue;
        }
        let read_bytes = |bytes: &[u8]| {
            fs::write(mutated_path, bytes).unwrap();
            read(root_path)
        };
        let outcome = panic::catch_unwind(panic::AssertUnwindSafe(|| {
            let result = read_bytes(&bytes);
            if let Some(windows_bytes) = encode_for_windows(&bytes).filter(|_| case_index % 4 == 0) {
                let windows_result = read_bytes(&windows_bytes);
                let errors = [result.as_ref().err(), windows_result.as_ref().err()];
                assert!(result.as_ref().ok() == windows_result.as_ref().ok(), "UTF-16 with CRLF differs: {errors:?}");
            }
            accepted_count += u64::from(result.is_ok());
        }));
        if outcome.is_err() {
            let saved_path = Path::new(env!("CARGO_TARGET_TMPDIR"))
                .join(format!("fuzz-{case_index}-{}", mutated_path.file_name().unwrap().display()));
            fs::write(&saved_path, &bytes).unwrap();
            eprintln!("case {case_index} failed on `{}`; see `{}`", root_path.display(), saved_path.display());
            failure_count += 1;
        }
        fs::write(mutated_path, original).unwrap();
    }
    println!("{case_count} cases, {accepted_count} accepted");
    assert_eq!(failure_count, 0);
    assert!((case_count / 50..case_count).contains(&accepted_count), "expected both accepted and rejected cases");
}

#[test]
fn mutated_maps_give_a_result_or_an_error() {
    let corpus = Corpus::create_copy();
    fuzz_files(&corpus.list_targets(&["txt", "map"]), 600, run_map);
}

#[test]
fn mutated_assertions_give_a_result_or_an_error() {
    let corpus = Corpus::create_copy();
    fuzz_files(&corpus.get_targets(&[["assertions.txt"; 2]]), 400, run_map);
}

#[test]
fn mutated_game_files_give_a_result_or_an_error() {
    let corpus = Corpus::create_copy();
    let names = ["properties.txt", "lighthouse/game.txt", "abbey.txt", "one-level.txt", "ldtk-levels.txt"];
    fuzz_files(&corpus.get_targets(&names.map(|name| [name; 2])), 300, run_map);
}

#[test]
fn mutated_tiled_levels_give_a_result_or_an_error() {
    let corpus = Corpus::create_copy();
    let mut targets = corpus.list_targets(&["tmx", "tmj"]);
    targets.extend(corpus.get_targets(&[["lighthouse/levels/harbor.tmx", "properties.txt"]]));
    fuzz_files(&targets, 300, run_map);
}

#[test]
fn mutated_ldtk_projects_give_a_result_or_an_error() {
    let corpus = Corpus::create_copy();
    let mut targets = corpus.list_targets(&["ldtk"]);
    targets.extend(corpus.get_targets(&[["levels/abbey.ldtk", "abbey.txt"], ["levels/abbey.ldtk", "ldtk-levels.txt"]]));
    fuzz_files(&targets, 200, run_map);
}

#[test]
fn mutated_worlds_give_a_result_or_an_error() {
    let corpus = Corpus::create_copy();
    let names = [["town.world"; 2], ["town.world", "world-levels.txt"], ["r0_0.tmj", "town.world"]];
    fuzz_files(&corpus.get_targets(&names), 200, run_map);
}

#[test]
fn mutated_recordings_give_a_result_or_an_error() {
    let corpus = Corpus::create_copy();
    let directory = &corpus.directory;
    directory.write_file("trace.jsonl", run_map(&directory.get_path("six-frames.txt")).unwrap());
    directory.write_file("trace.txt", "include six-frames.txt\nreplay trace.jsonl");
    let names = [
        ["recordings/vault-game.csv", "vault-playtest.txt"],
        ["recordings/orchard-playtest.csv", "orchard-playtest.txt"],
        ["log.jsonl", "template.txt"],
        ["trace.jsonl", "trace.txt"],
        ["template.txt"; 2],
    ];
    fuzz_files(&corpus.get_targets(&names), 500, run_map);
}

#[test]
fn mutated_diff_inputs_give_a_result_or_an_error() {
    let corpus = Corpus::create_copy();
    let directory = &corpus.directory;
    let trace = run_map(&directory.get_path("template.txt")).unwrap();
    directory.write_file("trace.jsonl", &trace);
    directory
        .write_file("log.keys", "2f,0.5 time=t unit=ms actor=id other=other touch=touch x=p.0 y=none z=p.1 scale=2");
    directory
        .write_file("log.csv", "frame;actor;event;other\n6;a;touch;zone\n11;zone;RELEASE;\"a\"\n15;b;touch;wall#1\n");
    directory.write_file("csv.keys", "50ms frame=frame release=release");
    let compare_files = |path: &Path| -> Result<_, Box<dyn std::error::Error>> {
        let (expected, actual) = (Trace::json_lines("expected", &trace[..])?, fs::File::open(path)?);
        let keys_name = match path.file_name().unwrap().to_str().unwrap() {
            "trace.jsonl" => return Ok(diff(expected, Trace::json_lines("actual", actual)?)?),
            "log.csv" => "csv.keys",
            _ => "log.keys",
        };
        let keys = encoding_rs::UTF_8.decode(&fs::read(directory.get_path(keys_name))?).0.into_owned();
        let mut keys = keys.split_whitespace();
        let tolerance = keys.next().map(str::parse).transpose()?;
        Ok(diff_log(expected, &GameLog::read("actual", actual, keys)?, tolerance)?.difference)
    };
    let names =
        [["trace.jsonl"; 2], ["log.csv"; 2], ["log.jsonl"; 2], ["log.keys", "log.jsonl"], ["csv.keys", "log.csv"]];
    fuzz_files(&corpus.get_targets(&names), 500, |path| {
        let mut report = Vec::new();
        if let Some(difference) = compare_files(path).map_err(|error| error.to_string())? {
            report.extend(difference.to_string().bytes());
            difference.write_json_lines(&mut report).unwrap();
        }
        Ok(report)
    });
}

#[test]
fn mutated_baselines_give_a_result_or_an_error() {
    let directory =
        TestDirectory::with_files(&[("known.tsv", "# Header\ndead-end\tcave\tdoor 2\nleak\ta.map\troom\n")]);
    let path = directory.get_path("known.tsv");
    fuzz_files(&[[path.clone(), path]], 300, |path| {
        let text = Baseline::load(path).map_err(|error| error.to_string())?.to_string();
        fs::write(path, &text).unwrap();
        assert_eq!(Baseline::load(path).unwrap().to_string(), text);
        Ok(text.into_bytes())
    });
}
