//! `sim explore`: proves or refutes the claims of maps.

use super::display::format_count;
use super::format::{Format, PrintJob};
use super::inputs::InputFiles;
use super::outcome::{CommandError, Outcome};
use super::output::{IgnoreBrokenPipe, Output, create_write_error, ignore_broken_pipe, parse_output_path};
use super::signals;
use super::stderr::{print_message, report_error};
use anstyle::AnsiColor;
use clap::{ValueEnum, ValueHint};
use indicatif::{ProgressBar, ProgressFinish};
use mapsim::explore::{ClaimReport, ClaimVerdict, Explorer, Limits, WitnessTracker};
use mapsim::{Error, EventKinds, Filter, Map, Options, World, printable};
use serde::Serialize;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(clap::Args)]
pub struct ExploreArgs {
    /// Maps with `expect can`, `expect cannot` or `expect can always` lines; - reads standard input
    #[arg(required = true, value_name = "MAP", value_hint = ValueHint::FilePath)]
    paths: Vec<PathBuf>,

    /// An event or condition, for which `can` and `can always` are claimed. May be repeated
    #[arg(long, value_name = "GOAL")]
    goal: Vec<String>,

    /// The time limit for each map
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = parse_timeout)]
    timeout: Duration,

    /// The memory limit, such as 500MB or 4GB
    #[arg(long, value_name = "SIZE", default_value = "2GB", value_parser = parse_memory_size)]
    max_memory: u64,

    /// How to write the verdicts
    #[arg(long, ignore_case = true, default_value = "text")]
    format: VerdictFormat,

    /// Also write the first witness of a failure, or else the first witness, as a replay page (.html) or a plan (.svg)
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum VerdictFormat {
    /// Human-readable, with scripts to paste
    Text,
    /// One JSON object per claim
    Jsonl,
}

#[derive(Serialize)]
struct ClaimRecord<'a> {
    claim: &'a str,
    file: Option<&'a str>,
    line: Option<usize>,
    verdict: &'a str,
    states: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    script: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
}

fn parse_timeout(text: &str) -> Result<Duration, &'static str> {
    let timeout = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    timeout.filter(|timeout| !timeout.is_zero()).ok_or("expected a number of seconds above 0")
}

fn parse_memory_size(text: &str) -> Result<u64, &'static str> {
    let lowercase = text.to_ascii_lowercase();
    let (number, unit) = lowercase.split_at(lowercase.find(char::is_alphabetic).unwrap_or(lowercase.len()));
    let units = [("k", 1e3), ("m", 1e6), ("g", 1e9)];
    let scale = units.iter().find(|(prefix, _)| *prefix == unit.trim_end_matches('b')).map(|(_, scale)| scale);
    let byte_count = number.trim().parse::<f64>().ok().zip(scale).map(|(number, scale)| (number * scale) as u64);
    byte_count.filter(|&count| count > 0).ok_or("expected a size with a unit, such as 500MB or 4GB")
}

pub fn run_explore(args: &ExploreArgs) -> Result<Outcome, CommandError> {
    let load_map =
        |path: &PathBuf| parse_output_path(path).map_or_else(|| Map::read("<stdin>", io::stdin()), Map::load);
    let maps: Vec<_> = args.paths.iter().map(load_map).collect();
    let mut inputs = InputFiles::default();
    inputs.includes_stdin = args.paths.iter().any(|path| parse_output_path(path).is_none());
    inputs.add_paths(args.paths.iter().map(PathBuf::as_path).chain(maps.iter().flatten().flat_map(Map::files)));
    inputs.validate_output(None)?;
    let replay_output = args.output.as_deref().map(|path| open_replay_output(path, &inputs)).transpose()?;

    let (mut writer, mut verdicts, mut invalid_count) = (IgnoreBrokenPipe(anstream::stdout()), Vec::new(), 0);
    // The map of the best witness so far, and its report.
    let mut replay: Option<(Map, ClaimReport)> = None;
    for map in &maps {
        let explorer = map.as_ref().map_err(Error::clone).and_then(|map| Explorer::new(map, &args.goal));
        let Ok(explorer) = explorer.inspect_err(report_error) else {
            invalid_count += 1;
            continue;
        };
        let explorer = explorer.with_softlock_survey(replay_output.is_some());
        for report in
            judge_with_progress(&explorer, Limits { timeout: args.timeout, max_memory_bytes: args.max_memory })
        {
            match args.format {
                VerdictFormat::Text => print_report(&mut writer, &report)?,
                VerdictFormat::Jsonl => print_record(&mut writer, &report)?,
            }
            verdicts.push(report.verdict);
            let is_failure = |report: &ClaimReport| report.verdict == ClaimVerdict::Fails;
            if let Some(witness) = &report.witness
                && replay_output.is_some()
                && replay.as_ref().is_none_or(|(_, best)| is_failure(&report) && !is_failure(best))
            {
                replay = Some((explorer.load_witness_map(witness)?, report));
            }
        }
    }
    let [holds, fails, unknown] = [ClaimVerdict::Holds, ClaimVerdict::Fails, ClaimVerdict::Unknown]
        .map(|expected| verdicts.iter().filter(|&&verdict| verdict == expected).count());
    if args.format == VerdictFormat::Text && !verdicts.is_empty() {
        writeln!(
            writer,
            "\n{}: {holds} proved, {fails} refuted, {unknown} unknown",
            format_count(verdicts.len(), "claim")
        )?;
    }
    match (replay_output, replay) {
        (Some(destination), Some((map, report))) => write_replay(&map, &report, destination)?,
        (Some(_), None) => print_message("hint: no claim has a witness, so `-o` wrote nothing"),
        (None, _) => {}
    }
    Ok(Outcome::from_counts(invalid_count, fails + unknown))
}

fn open_replay_output<'a>(path: &'a Path, inputs: &InputFiles) -> Result<(&'a Path, Format, Output), Error> {
    inputs.validate_output(Some(path))?;
    let format = path.extension().and_then(|extension| Format::from_str(extension.to_str()?, true).ok());
    let format = format.filter(|format| matches!(format, Format::Html | Format::Svg));
    let format =
        format.ok_or_else(|| Error::new("`-o` takes a .html or .svg file; the verdicts go to standard output"))?;
    signals::install_handler();
    Ok((path, format, Output::open(Some(path), inputs)?))
}

fn write_replay(
    map: &Map,
    report: &ClaimReport,
    (path, format, mut output): (&Path, Format, Output),
) -> Result<(), CommandError> {
    let options = Options { events: format.get_required_events(EventKinds::default()), ..Options::default() };
    let (frames, observer) =
        (report.witness.as_ref().map(|witness| witness.frame_count), &mut WitnessTracker::new(report));
    let job = PrintJob { map, frames, filter: Filter::default(), output: &mut output, observer };
    format.print_run(job, || World::with_options(map, options))?;
    Ok(ignore_broken_pipe(output.finish(), ()).map_err(|cause| create_write_error(path, cause))?)
}

/// Shows a spinner on standard error during a long search, if that is a terminal.
fn judge_with_progress(explorer: &Explorer, limits: Limits) -> Vec<ClaimReport> {
    let mut spinner = None;
    explorer.judge_claims(limits, |claim, state_count| {
        let spinner = spinner.get_or_insert_with(|| ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear));
        spinner.set_message(format!("{}: {state_count} states", printable(claim)));
    })
}

fn print_record(writer: &mut impl Write, report: &ClaimReport) -> io::Result<()> {
    let record = ClaimRecord {
        claim: &report.claim,
        file: report.location.as_ref().map(|location| &*location.file),
        line: report.location.as_ref().map(|location| location.line),
        verdict: report.verdict.word(),
        states: report.state_count,
        script: report.witness.as_ref().map(|witness| &*witness.script),
        reason: report.reason.as_deref(),
    };
    writeln!(writer, "{}", serde_json::to_string(&record)?)
}

/// The reason and the witness of `report`, as lines that are safe for a terminal.
pub fn list_evidence_lines(report: &ClaimReport) -> Vec<String> {
    let reason =
        report.reason.iter().map(|reason| format!("{reason}{}", if report.witness.is_some() { ":" } else { "" }));
    let script = report.witness.iter().flat_map(|witness| witness.script.lines()).map(String::from);
    reason.chain(script).map(|line| printable(&line).into_owned()).collect()
}

fn print_report(writer: &mut impl Write, report: &ClaimReport) -> io::Result<()> {
    let color = match report.verdict {
        ClaimVerdict::Holds => AnsiColor::Green,
        ClaimVerdict::Fails => AnsiColor::Red,
        ClaimVerdict::Unknown => AnsiColor::Yellow,
    };
    let (style, verdict) = (color.on_default().bold(), report.verdict.word());
    let location =
        report.location.as_ref().map(|location| format!("{}:{}: ", printable(&location.file), location.line));
    writeln!(writer, "{style}{verdict:<8}{style:#} {}{}", location.unwrap_or_default(), printable(&report.claim))?;
    list_evidence_lines(report).iter().try_for_each(|line| writeln!(writer, "         {line}"))
}
