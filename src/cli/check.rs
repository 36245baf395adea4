//! `sim check`: lints maps without running their scripts.

use super::args::{CheckArgs, FindingFormat};
use super::display::{format_count, quote_path};
use super::findings::{CheckedMap, write_annotations, write_jsonl, write_text};
use super::inputs::InputFiles;
use super::outcome::{CommandError, Outcome};
use super::output::{IgnoreBrokenPipe, Output, create_write_error, parse_output_path};
use super::parallel::map_parallel_ordered;
use super::stderr::report_error;
use mapsim::check::{
    Baseline, Finding, FindingsPicture, Found, Lint, PathError, Suite, SuiteFindings, check_map, list_referenced_files,
};
use mapsim::{Error, Map};
use rustc_hash::FxHashSet;
use std::io::{self, BufWriter, Write};
use std::path::Path;

const EXTENSIONS: &[&str] = &["txt", "map", "tmx", "tmj", "json", "ldtk"];

/// The effect of `--baseline`.
#[derive(Default)]
struct BaselineCounts {
    suppressed_count: usize,
    obsolete_count: usize,
}

pub fn run_check(args: &CheckArgs) -> Result<Outcome, CommandError> {
    let (stdin, paths): (Vec<_>, Vec<_>) = args.paths.iter().cloned().partition(|path| path == Path::new("-"));
    let mut inputs = InputFiles::default();
    inputs.includes_stdin = !stdin.is_empty();
    let stdin = stdin.into_iter().take(1).map(|path| Ok(Found { path, only_included: false }));
    let mut entries: Vec<_> = stdin.chain(Suite::list_entries(&paths, EXTENSIONS)).collect();
    // A report or a baseline in a searched directory is not a map.
    let is_output = |path: &Path| args.baseline.iter().any(|file| same_file::is_same_file(file, path).unwrap_or(false));
    entries.retain(|entry| {
        !entry.as_ref().is_ok_and(|map| map.only_included || is_output(&map.path) && !paths.contains(&map.path))
    });
    let format = args.get_format();
    let (mut maps, mut suite_findings) = (Vec::new(), SuiteFindings::default());
    map_parallel_ordered(
        &entries,
        |entry| check_entry(entry, format.is_picture()),
        |_, (map, mut findings)| {
            findings.retain(|finding| finding.lint == Lint::LoadError || !args.allow.contains(&finding.lint));
            suite_findings.add_map(&map.files, findings);
            maps.push(map);
            Ok(())
        },
    )?;
    let mut findings = suite_findings.into_findings();
    let is_load_error = |finding: &&Finding| finding.lint == Lint::LoadError;
    let error_count = findings.iter().flatten().filter(is_load_error).count();
    if args.output.is_some() || args.update {
        inputs.add_paths(maps.iter().flat_map(|map| &map.files));
        inputs.add_paths(maps.iter().filter(|map| !map.is_loaded).flat_map(|map| list_referenced_files(&map.path)));
    }
    let mut output_inputs = inputs.clone();
    output_inputs.add_paths(&args.baseline);
    let mut output = Output::open(args.output.as_deref().and_then(parse_output_path), &output_inputs)?;
    let counts = match &args.baseline {
        Some(path) => apply_baseline(path, args.update && error_count == 0, &inputs, &mut findings)?,
        None => BaselineCounts::default(),
    };
    let finding_count = findings.iter().map(Vec::len).sum::<usize>() - error_count;
    if format != FindingFormat::Text || args.output.is_some() {
        findings
            .iter()
            .flatten()
            .filter(is_load_error)
            .for_each(|finding| report_error(&finding.diagnostic.clone().into()));
    }
    let use_color = output.supports_color();
    let mut writer = BufWriter::new(IgnoreBrokenPipe(&mut output));
    let summary = format_summary(args, &maps, finding_count, &counts);
    match format {
        FindingFormat::Text => {
            let mut printed_levels = FxHashSet::default();
            for (map, findings) in maps.iter().zip(findings) {
                let mut new_levels = map.levels.iter().filter(|level| printed_levels.insert(level.to_string()));
                new_levels.try_for_each(|level| writeln!(writer, "{level}\n"))?;
                write_text(&mut writer, map, findings, use_color, args.output.is_none())?;
            }
            writeln!(writer, "{summary}")?;
        }
        FindingFormat::Jsonl => {
            maps.iter().zip(&findings).try_for_each(|(map, findings)| write_jsonl(&mut writer, map, findings))?
        }
        FindingFormat::Github => write_annotations(&mut writer, findings.iter().flatten(), &summary)?,
        FindingFormat::Html | FindingFormat::Svg => {
            let mut picture = FindingsPicture::default();
            maps.iter().zip(&findings).for_each(|(map, findings)| picture.add_findings(&map.spaces, findings));
            let text = if format == FindingFormat::Html {
                picture.render_html(&summary)
            } else {
                picture.render_svg(&summary)
            };
            writer.write_all(text.as_bytes())?;
        }
    }
    writer.flush()?;
    drop(writer);
    super::output::ignore_broken_pipe(output.finish(), ())?;
    Ok(Outcome::from_counts(error_count, finding_count))
}

fn check_entry(entry: &Result<Found, PathError>, keeps_map: bool) -> (CheckedMap, Vec<Finding>) {
    let path = entry.as_ref().map_or_else(|entry| &entry.path, |entry| &entry.path);
    let mut checked_map = CheckedMap { path: path.clone(), ..CheckedMap::default() };
    let maps = match entry {
        Err(entry) => vec![Err(entry.error.clone())],
        Ok(_) if path == Path::new("-") => vec![Map::read("<stdin>", io::stdin())],
        Ok(_) => Map::load_each_space(path),
    };
    let (mut findings, mut seen_files) = (Vec::new(), FxHashSet::default());
    for map in maps {
        match map.and_then(|map| Ok((check_map(&map)?, map))) {
            Ok((report, map)) => {
                checked_map.levels.extend_from_slice(map.levels());
                checked_map
                    .files
                    .extend(map.files().map(Path::to_owned).filter(|file| seen_files.insert(file.clone())));
                (checked_map.game, checked_map.is_loaded) = (report.game, true);
                checked_map.spaces.extend(keeps_map.then_some(map));
                findings.extend(report.findings);
            }
            Err(Error { mut diagnostics, more }) => {
                let note = format!("there are more errors; only the first {} are shown", diagnostics.len());
                diagnostics.last_mut().into_iter().filter(|_| more).for_each(|last| last.help.push(note.clone()));
                findings
                    .extend(diagnostics.into_iter().map(|diagnostic| Finding { lint: Lint::LoadError, diagnostic }));
            }
        }
    }
    (checked_map, findings)
}

/// Removes the `findings` that the baseline at `path` has. If `is_update`, first writes all of them to it.
fn apply_baseline(
    path: &Path,
    is_update: bool,
    inputs: &InputFiles,
    findings: &mut [Vec<Finding>],
) -> Result<BaselineCounts, Error> {
    let mut baseline = match is_update {
        true => write_baseline(path, inputs, findings)?,
        false => Baseline::load(path).map_err(|mut error| {
            error.diagnostics[0]
                .help
                .extend((!path.exists()).then(|| "`--update` creates it, once every file can be read".to_owned()));
            error
        })?,
    };
    let entry_count = baseline.count_entries();
    findings.iter_mut().for_each(|findings| findings.retain(|finding| !baseline.remove_finding(finding)));
    Ok(BaselineCounts {
        suppressed_count: entry_count - baseline.count_entries(),
        obsolete_count: baseline.count_entries(),
    })
}

fn write_baseline(path: &Path, inputs: &InputFiles, findings: &[Vec<Finding>]) -> Result<Baseline, Error> {
    let mut output = Output::open(Some(path), inputs)?;
    // Any other existing file would be lost.
    path.is_file().then(|| Baseline::load(path)).transpose()?;
    let mut baseline = Baseline::new(path);
    findings.iter().flatten().for_each(|finding| baseline.insert_finding(finding));
    let result = output.write_all(baseline.to_string().as_bytes()).and_then(|()| output.finish());
    result.map(|()| baseline).map_err(|cause| create_write_error(path, cause))
}

fn format_summary(args: &CheckArgs, maps: &[CheckedMap], finding_count: usize, counts: &BaselineCounts) -> String {
    let mut lines: Vec<_> = maps.iter().filter_map(|map| map.game.as_ref().map(ToString::to_string)).collect();
    lines.dedup();
    let is_level = |map: &&CheckedMap| {
        map.levels.first().is_some_and(|level| level.file.starts_with(&*map.path.to_string_lossy()))
    };
    // A project may have links between the levels of one space.
    let count_linkable_levels =
        |map: &CheckedMap| if map.path.extension().is_some_and(|extension| extension == "ldtk") { 2 } else { 1 };
    if let Some(directory) = args.paths.iter().find(|path| path.is_dir())
        && lines.is_empty()
        && maps.iter().filter(is_level).map(count_linkable_levels).sum::<usize>() > 1
    {
        let command = format!("sim init {}", quote_path(directory));
        lines.push(format!("not checked: the links between these levels; `{command}` writes a game file for that"));
    }
    let loaded_count = maps.iter().filter(|map| map.is_loaded).count();
    let mut total = format!("{} in {}", format_count(finding_count, "finding"), format_count(loaded_count, "map"));
    let details = [
        (maps.len() - loaded_count, "could not be read"),
        (counts.suppressed_count, "in the baseline"),
        (counts.obsolete_count, "of the baseline no longer found"),
    ];
    total.extend(details.iter().filter(|(count, _)| *count > 0).map(|(count, text)| format!("; {count} {text}")));
    lines.push(total);
    lines.join("\n")
}
