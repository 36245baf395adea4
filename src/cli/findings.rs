//! Writes findings as text, as JSON Lines, or as GitHub workflow commands.

use super::display::format_path;
use super::stderr::report_error;
use mapsim::check::{Finding, GameSummary, Lint};
use mapsim::{LevelSummary, Map, Severity, printable};
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// The maximum number of findings of one lint that the text format prints for one map.
const MAX_FINDINGS_PER_LINT: usize = 20;

/// The data retained after a map is checked.
#[derive(Default)]
pub struct CheckedMap {
    pub path: PathBuf,
    pub is_loaded: bool,
    pub levels: Vec<LevelSummary>,
    pub files: Vec<PathBuf>,
    pub game: Option<GameSummary>,
    /// Kept only for a picture.
    pub spaces: Vec<Map>,
}

fn format_suppression_hint(checked_map: &CheckedMap, Finding { lint, diagnostic }: &Finding) -> String {
    let (name, location) = (lint.name(), diagnostic.location.as_ref());
    if let Some(level) = location.and_then(|location| location.level.as_ref()) {
        let scope = level.body.as_ref().unwrap_or(&level.level);
        let is_plain = scope.chars().all(|character| character.is_alphanumeric() || "_-/#.".contains(character));
        let quote = if is_plain { "" } else { "\"" };
        return format!("add the line `allow {name} {quote}{scope}{quote}`");
    }
    // Tiled's files have no comments.
    let is_in_level =
        checked_map.levels.iter().any(|level| location.is_some_and(|location| level.file.starts_with(&location.file)));
    format!("{} {name}`", if is_in_level { "pass `--allow" } else { "end the line with `# allow" })
}

/// If `uses_stderr`, load errors go to standard error instead.
pub fn write_text(
    writer: &mut impl Write,
    checked_map: &CheckedMap,
    findings: Vec<Finding>,
    use_color: bool,
    uses_stderr: bool,
) -> io::Result<()> {
    let (map_path, mut counts) = (checked_map.path.as_path(), FxHashMap::<Lint, usize>::default());
    for finding in findings {
        let (count, hint) = (counts.entry(finding.lint).or_default(), format_suppression_hint(checked_map, &finding));
        *count += 1;
        if *count > MAX_FINDINGS_PER_LINT {
            continue;
        }
        let Finding { lint, mut diagnostic } = finding;
        diagnostic.message = format!("{} [{}]", diagnostic.message, lint.name());
        if lint == Lint::LoadError && uses_stderr {
            report_error(&diagnostic.into());
            continue;
        }
        let location = diagnostic.location.as_ref().filter(|location| location.level.is_none());
        if map_path != Path::new("-") && location.is_some_and(|location| Path::new(&location.file) != map_path) {
            diagnostic.help.push(format!("this is so as part of {}", format_path(map_path)));
        }
        if *count == 1 && ![Lint::LoadError, Lint::UnusedAllow].contains(&lint) {
            diagnostic.help.push(format!("if it is meant, {hint}"));
        }
        writeln!(writer, "{}\n", diagnostic.render(use_color))?;
    }
    for lint in Lint::ALL {
        if let Some(omitted_count @ 1..) = counts.get(lint).map(|count| count.saturating_sub(MAX_FINDINGS_PER_LINT)) {
            let (name, path) = (lint.name(), format_path(map_path));
            writeln!(writer, "and {omitted_count} more of {name} in {path}; `--format jsonl` lists all\n")?;
        }
    }
    Ok(())
}

/// The JSON Lines representation of a finding.
#[derive(Serialize)]
struct FindingRecord<'a> {
    name: &'a str,
    file: Option<&'a str>,
    line: Option<usize>,
    column: Option<usize>,
    message: &'a str,
    help: &'a [String],
    map: &'a str,
    #[serde(flatten)]
    level: Option<LevelRecord<'a>>,
}

/// The fields that a finding in a level of a game adds.
#[derive(Serialize)]
struct LevelRecord<'a> {
    level: &'a str,
    body: Option<&'a str>,
    id: Option<serde_json::Value>,
    pos: Option<[f64; 3]>,
}

pub fn write_jsonl(writer: &mut impl Write, checked_map: &CheckedMap, findings: &[Finding]) -> io::Result<()> {
    let map_path = checked_map.path.to_string_lossy();
    for Finding { lint, diagnostic } in findings {
        let location = diagnostic.location.as_ref();
        let record = FindingRecord {
            name: lint.name(),
            file: location.map(|location| location.file.as_str()),
            line: location.map(|location| location.line),
            column: location.map(|location| location.column),
            message: &diagnostic.message,
            help: &diagnostic.help,
            map: &map_path,
            level: location.and_then(|location| location.level.as_ref()).map(|level| LevelRecord {
                level: &level.level,
                body: level.body.as_deref(),
                id: level.id.map(Into::into).or(level.iid.as_deref().map(Into::into)),
                pos: level.position.map(|position| ((position * 1e3).round() / 1e3 + 0.0).to_array()),
            }),
        };
        serde_json::to_writer(&mut *writer, &record)?;
        writeln!(writer)?;
    }
    Ok(())
}

/// The runner ends a command at a line break and decodes `%`. It also takes `##[` anywhere in a line for a command.
fn escape_command_data<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    let escape_line = |line| printable(line).replace('%', "%25").replace("##[", "## [");
    lines.into_iter().map(escape_line).collect::<Vec<_>>().join("%0A")
}

pub fn write_annotations<'a>(
    writer: &mut impl Write,
    findings: impl Iterator<Item = &'a Finding>,
    summary: &str,
) -> io::Result<()> {
    for Finding { lint, diagnostic } in findings {
        write!(writer, "::{} ", if diagnostic.severity == Severity::Error { "error" } else { "warning" })?;
        if let Some(location) = &diagnostic.location {
            let file = escape_command_data([location.file.trim_prefix("./")]).replace(':', "%3A").replace(',', "%2C");
            write!(writer, "file={file},line={},col={},", location.line, location.column)?;
        }
        let lines = [&diagnostic.message].into_iter().chain(&diagnostic.help).map(String::as_str);
        writeln!(writer, "title={}::{}", lint.name(), escape_command_data(lines))?;
    }
    summary.lines().try_for_each(|line| writeln!(writer, "{}", line.replace("##[", "## [")))
}
