//! The command-line arguments and their help text.

use super::diff::DiffArgs;
use super::explore::ExploreArgs;
use super::format::Format;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, Subcommand, ValueEnum, ValueHint};
use mapsim::check::Lint;
use mapsim::{EventKind, EventKinds};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  sim maps/six-frames.txt                      Trace a map until it comes to rest
  sim level.txt --frames 600 -o trace.jsonl    Ten seconds of it, into a file
  sim level.txt --events touch,release --only player
  sim level.txt | jq -r 'select(.event == \"touch\") | .other'
  printf 'trigger t (0 0 90) 9\\nplayer (0 0 0)\\nscript player: goto t' | sim -
  sim check maps                               Find defects without running scripts
  sim init . && sim check game.txt             Check a whole game and the links between its levels
  sim test --update                            Run maps/ and write its snapshots

Exit codes: 0 success; 1 a finding, a failed test or a difference; 2 invalid input or usage.";

/// Simulates a game level and traces every touch, collision and release.
#[derive(Parser)]
#[command(name = "sim", version, after_help = EXAMPLES, max_term_width = 110)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true, arg_required_else_help = true)]
pub struct Args {
    #[command(subcommand)]
    pub command: Option<CliCommand>,
    #[command(flatten)]
    pub trace: TraceArgs,
}

#[derive(Subcommand)]
pub enum CliCommand {
    /// Find defects in maps without running their scripts
    Check(CheckArgs),
    /// Write a game file for a directory of Tiled levels or LDtk projects, for `sim check`
    Init(InitArgs),
    /// Run maps against their `expect` lines and their snapshots
    Test(TestArgs),
    /// Prove that a level can be finished, cannot be skipped and has no softlock
    Explore(ExploreArgs),
    /// Explain how a trace differs from another, or from a game's own log of events
    Diff(DiffArgs),
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(clap::Args)]
pub struct TraceArgs {
    /// The map to run; - reads standard input
    #[arg(required = true, value_hint = ValueHint::FilePath)]
    pub map: Option<PathBuf>,

    /// How many frames to run [default: the map's `frames`, or until rest]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=1_000_000_000))]
    pub frames: Option<u64>,

    /// Frames per second [default: the map's `fps`, or 60]
    #[arg(long, value_name = "N", value_parser = create_fps_parser())]
    pub fps: Option<NonZeroU32>,

    /// The kinds of event to show [default: all but move]
    #[arg(long, value_name = "KIND,...", value_delimiter = ',', ignore_case = true, value_parser = create_event_kind_parser())]
    pub events: Vec<EventKinds>,

    /// Show only events that name these bodies: a name, a glob or a @FLAG. May be repeated
    #[arg(long, value_name = "WHO")]
    pub only: Vec<String>,

    /// Write to a file atomically
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub output: Option<PathBuf>,

    /// [default: from the extension of -o; text on a terminal; otherwise jsonl]
    #[arg(long, ignore_case = true)]
    pub format: Option<Format>,
}

#[derive(clap::Args)]
pub struct CheckArgs {
    /// Maps, or directories to search for .txt, .map, .tmx, .tmj, .ldtk and Tiled .json files; - reads standard input
    #[arg(required = true, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,

    /// Findings not to report. The comment `# allow NAME` does this for one line
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', ignore_case = true, value_parser = create_lint_parser())]
    pub allow: Vec<Lint>,

    /// How to write the findings [default: from the extension of -o; otherwise text]
    #[arg(long, ignore_case = true)]
    pub format: Option<FindingFormat>,

    /// Write the findings to a file atomically
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub output: Option<PathBuf>,

    /// Suppress the findings that this file lists
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub baseline: Option<PathBuf>,

    /// Write the current findings to the baseline
    #[arg(long, requires = "baseline")]
    pub update: bool,
}

impl CheckArgs {
    pub fn get_format(&self) -> FindingFormat {
        let extension = self.output.as_ref().and_then(|path| path.extension()?.to_str());
        self.format.or_else(|| FindingFormat::from_str(extension?, true).ok()).unwrap_or(FindingFormat::Text)
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum FindingFormat {
    /// Human-readable, with source lines
    Text,
    /// One JSON object per line
    Jsonl,
    /// GitHub Actions workflow annotations
    Github,
    /// A page with the findings drawn on a game's levels
    Html,
    /// The same as one picture
    Svg,
}

impl FindingFormat {
    pub fn is_picture(self) -> bool {
        matches!(self, Self::Html | Self::Svg)
    }
}

#[derive(clap::Args)]
pub struct InitArgs {
    /// The directory to search for levels
    #[arg(default_value = ".", value_hint = ValueHint::DirPath)]
    pub directory: PathBuf,

    /// The game file, which must not exist; - is standard output
    #[arg(short, long, value_name = "FILE", default_value = "game.txt", value_hint = ValueHint::FilePath)]
    pub output: PathBuf,
}

#[derive(clap::Args)]
pub struct TestArgs {
    /// Maps, or directories to search for .txt and .map files [default: maps]
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,

    /// Write the snapshots that are missing or differ, except of runs that fail
    #[arg(long)]
    pub update: bool,

    /// The snapshot directory
    #[arg(long, value_name = "DIR", default_value = "snapshots", value_hint = ValueHint::DirPath)]
    pub snapshots: PathBuf,

    /// Also write the results as JUnit XML; - is standard output
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub junit: Option<PathBuf>,

    /// Check only the `expect` lines and order snapshots, at each of these frame rates
    #[arg(long, value_name = "N,...", value_delimiter = ',', value_parser = create_fps_parser(), conflicts_with = "update")]
    pub fps: Vec<NonZeroU32>,

    /// List the rules, `if` branches, triggers and links that no test exercised. FILE gets LCOV; - is standard output
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    coverage: Option<Option<PathBuf>>,

    /// Exit with 1 if the coverage is below this. Implies --coverage
    #[arg(long, value_name = "PERCENT", value_parser = parse_percentage)]
    pub min_coverage: Option<f64>,
}

impl TestArgs {
    /// In `--coverage maps`, the directory is a PATH, since it cannot be the FILE.
    pub fn list_paths(&self) -> Vec<PathBuf> {
        let directory = self.coverage.iter().flatten().filter(|path| path.is_dir());
        let paths: Vec<_> = directory.chain(&self.paths).cloned().collect();
        if paths.is_empty() { vec!["maps".into()] } else { paths }
    }

    pub fn get_lcov_path(&self) -> Option<&Path> {
        self.coverage.as_ref()?.as_deref().filter(|path| !path.is_dir())
    }

    pub fn is_coverage_enabled(&self) -> bool {
        self.coverage.is_some() || self.min_coverage.is_some()
    }
}

fn parse_percentage(text: &str) -> Result<f64, &'static str> {
    let percentage = text.trim_suffix('%').parse().ok();
    percentage.filter(|percentage| (0.0..=100.0).contains(percentage)).ok_or("expected a number from 0 to 100")
}

fn create_lint_parser() -> impl TypedValueParser<Value = Lint> {
    let names = PossibleValuesParser::new(Lint::ALL.iter().map(|lint| lint.name()));
    names.try_map(|name| Lint::named(&name).ok_or("unknown finding name"))
}

pub fn create_fps_parser() -> impl TypedValueParser<Value = NonZeroU32> {
    clap::value_parser!(u32).range(1..=i64::from(mapsim::MAX_FPS)).try_map(NonZeroU32::try_from)
}

fn create_event_kind_parser() -> impl TypedValueParser<Value = EventKinds> {
    let names = PossibleValuesParser::new(["all"].into_iter().chain(EventKind::all().map(EventKind::word)));
    names.map(|name| EventKind::named(&name).map_or(EventKinds::ALL, |kind| [kind].into_iter().collect()))
}
