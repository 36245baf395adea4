//! `sim test`: runs maps against their `expect` lines and their snapshots.

mod case;
mod junit;
mod printer;
mod report_files;

use super::args::TestArgs;
use super::display::{format_count, format_path};
use super::inputs::InputFiles;
use super::outcome::{CommandError, Outcome};
use super::output::IgnoreBrokenPipe;
use super::parallel::map_parallel_ordered;
use super::signals;
use case::{CaseResult, TestRunner, Verdict};
use mapsim::check::{Coverage, CoverageReport, Found, PathError, Snapshots, Suite, list_referenced_files};
use mapsim::{Error, Map};
use printer::VerdictPrinter;
use rayon::prelude::*;
use report_files::ReportFiles;
use std::io::Write;
use std::path::{Path, PathBuf};

const EXTENSIONS: &[&str] = &["txt", "map"];

type DiscoveryResult = Result<Found, PathError>;

pub fn run_tests(args: &TestArgs) -> Result<Outcome, CommandError> {
    signals::install_handler();
    let snapshots = Snapshots::new(&args.snapshots);
    let entries = Suite::list_entries(&args.list_paths(), EXTENSIONS);
    let mut inputs = InputFiles::default();
    inputs.add_paths(entries.iter().map(get_path));
    // A map that has a snapshot is a standalone test, even if another map includes it.
    let is_test = |map: &Found| snapshots.path(&map.path).exists() || map.is_test();
    let (tests, only_included): (Vec<_>, Vec<_>) =
        entries.into_par_iter().partition(|entry| entry.as_ref().ok().is_none_or(is_test));
    let map_paths: Vec<_> = tests.iter().flatten().map(|map| map.path.as_path()).collect();
    if args.update {
        // The first snapshot is written before the last map has run. A pipe can be read only once.
        let regular_files = map_paths.par_iter().filter(|path| path.is_file());
        inputs.add_paths(regular_files.flat_map(|path| list_input_files(path, &Map::load(path))).collect::<Vec<_>>());
        inputs.add_paths(snapshots.list_files().iter().filter(|path| is_link_to_sibling(path)));
    }

    let mut report_inputs = inputs.clone();
    report_inputs.add_paths(map_paths.iter().map(|path| snapshots.path(path)).chain(snapshots.list_files()));
    let report_files = ReportFiles::open(args, &report_inputs, EXTENSIONS)?;
    let mut printer = VerdictPrinter::new(IgnoreBrokenPipe::<Box<dyn Write>>(match report_files.uses_stdout() {
        true => Box::new(anstream::stderr()),
        false => Box::new(anstream::stdout()),
    }));

    let coverage = args.is_coverage_enabled().then(Coverage::default);
    let runner = TestRunner { args, snapshots: &snapshots, inputs: &inputs, coverage: coverage.as_ref() };
    let run_entry = |entry: &DiscoveryResult| match entry {
        Ok(Found { path, .. }) => {
            let map = Map::load(path);
            (list_input_files(path, &map), runner.run_map(path, map))
        }
        Err(PathError { path, error }) => (Vec::new(), vec![CaseResult::from_error(path, error.clone())]),
    };
    map_parallel_ordered(&tests, run_entry, |_, (input_files, map_cases)| {
        report_inputs.add_paths(input_files);
        Ok(map_cases.into_iter().try_for_each(|case| printer.add_case(case))?)
    })?;
    printer.finish()?;
    let VerdictPrinter { mut writer, cases, .. } = printer;
    if args.fps.is_empty() {
        for orphan in snapshots.orphans(map_paths) {
            writeln!(writer, "stale    {}: its map is gone; delete it", format_path(&orphan))?;
        }
    }
    let coverage = coverage.map(Coverage::into_report);
    if let Some(report) = &coverage {
        // One write, since standard output is flushed at each line.
        writer.write_all(format!("\n{report}\n").as_bytes())?;
    }
    let is_coverage_low = is_below_minimum(coverage.as_ref(), args.min_coverage);
    let coverage_note = if is_coverage_low == Ok(true) { "; the coverage is below `--min-coverage`" } else { "" };
    writeln!(writer, "\n{}{coverage_note}", format_total(&cases, only_included.len()))?;
    if let Some(file) = report_files.junit {
        file.write_report(&report_inputs, |output| junit::write_report(output, &cases))?;
    }
    if let Some((file, report)) = report_files.lcov.zip(coverage) {
        file.write_report(&report_inputs, |output| report.write_lcov(output))?;
    }
    if count_verdicts(&cases, Verdict::Skipped) == cases.len() {
        let message = "nothing was checked: `--fps` checks only `expect` lines and order snapshots, and no map has one";
        return Err(Error::new(message).into());
    }
    let failure_count = count_verdicts(&cases, Verdict::Failed) + usize::from(is_coverage_low?);
    Ok(Outcome::from_counts(count_verdicts(&cases, Verdict::Errored), failure_count))
}

fn is_below_minimum(coverage: Option<&CoverageReport>, min_percentage: Option<f64>) -> Result<bool, Error> {
    let Some((report, min_percentage)) = coverage.zip(min_percentage) else { return Ok(false) };
    let create_error = || Error::new("`--min-coverage` cannot be checked: there is nothing to cover");
    Ok(report.get_percentage().ok_or_else(create_error)? < min_percentage)
}

fn get_path(entry: &DiscoveryResult) -> &Path {
    match entry {
        Ok(Found { path, .. }) | Err(PathError { path, .. }) => path,
    }
}

/// `map` is the result of loading `path`.
fn list_input_files(path: &Path, map: &Result<Map, Error>) -> Vec<PathBuf> {
    map.as_ref().map_or_else(|_| list_referenced_files(path), |map| map.files().map(Path::to_owned).collect())
}

/// Writing to a snapshot that links to a sibling file would replace the snapshot of another map.
fn is_link_to_sibling(path: &Path) -> bool {
    let directory = path.parent().and_then(|parent| parent.canonicalize().ok());
    path.is_symlink() && path.canonicalize().is_ok_and(|target| target.parent() == directory.as_deref())
}

fn count_verdicts(cases: &[CaseResult], verdict: Verdict) -> usize {
    cases.iter().filter(|case| case.get_verdict() == verdict).count()
}

fn format_total(cases: &[CaseResult], only_included_count: usize) -> String {
    let [passed, updated, skipped, failed, errored] =
        [Verdict::Passed, Verdict::Updated, Verdict::Skipped, Verdict::Failed, Verdict::Errored]
            .map(|verdict| count_verdicts(cases, verdict));
    let mut total = format!("{} passed, {failed} failed", passed + updated);
    for (count, text) in [
        (errored, format!(", {errored} broken")),
        (skipped, format!(", {skipped} skipped")),
        (updated, format!("; {} written", format_count(updated, "snapshot"))),
        (only_included_count, format!("; {} only included", format_count(only_included_count, "file"))),
    ] {
        total.extend((count > 0).then_some(text));
    }
    total
}
