//! Runs one map and computes its verdict.

use crate::cli::args::TestArgs;
use crate::cli::display::{format_path, quote_path};
use crate::cli::explore::list_evidence_lines;
use crate::cli::inputs::InputFiles;
use crate::cli::output::{Output, create_write_error};
use mapsim::check::{
    Comparison, Coverage, EventOrder, Expectations, Recording, SnapshotKind, Snapshots, has_expectations,
};
use mapsim::explore::{ClaimVerdict, Explorer, Limits, has_claims};
use mapsim::{Diagnostic, Error, EventKinds, Map, Options, Reason, RunError, Severity, Sink, World};
use std::fmt::Display;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

const LIMIT_MESSAGE: &str =
    "the run reached the ten-minute limit without coming to rest; give its length with a `frames` line";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Verdict {
    #[default]
    Passed,
    /// The run passed, and its snapshot was written.
    Updated,
    /// The map ran under `--fps`, and has no `expect` and no order snapshot.
    Skipped,
    Failed,
    /// The map could not be loaded or run, or its snapshot could not be written.
    Errored,
}

/// How a run differs from its snapshot.
pub struct SnapshotChange {
    /// The index in [`CaseResult::notes`] of the lists of events.
    pub note_index: usize,
    /// Whether only frames and positions differ.
    pub has_same_events: bool,
}

/// The result of one run of one map.
#[derive(Default)]
pub struct CaseResult {
    pub name: String,
    pub path: PathBuf,
    pub error: Option<Error>,
    /// The failed checks, and the errors of a damaged snapshot.
    pub diagnostics: Vec<Diagnostic>,
    /// A one-line summary of the failure.
    pub failure: Option<String>,
    /// The lines printed below the verdict.
    pub notes: Vec<String>,
    pub snapshot_change: Option<SnapshotChange>,
    pub game_time: Duration,
    /// The verdict if there is no `error` and no `failure`.
    success_verdict: Verdict,
    has_unproved_claim: bool,
}

pub struct TestRunner<'a> {
    pub args: &'a TestArgs,
    pub snapshots: &'a Snapshots,
    /// The files that no snapshot may replace.
    pub inputs: &'a InputFiles,
    pub coverage: Option<&'a Coverage>,
}

impl TestRunner<'_> {
    /// Returns one result for each `--fps` value or, without `--fps`, one result.
    /// `map` is the result of loading `path`.
    pub fn run_map(&self, path: &Path, map: Result<Map, Error>) -> Vec<CaseResult> {
        match map {
            Err(error) => vec![CaseResult::from_error(path, error)],
            Ok(map) if self.args.fps.is_empty() => vec![self.run_case(path, &map, None)],
            Ok(map) => self.args.fps.iter().map(|&fps| self.run_case(path, &map, Some(fps))).collect(),
        }
    }

    fn run_case(&self, path: &Path, map: &Map, fps: Option<NonZeroU32>) -> CaseResult {
        let format_fps =
            |prefix: &str, suffix: &str| fps.map_or_else(String::new, |fps| format!("{prefix}{fps}{suffix}"));
        let mut case = CaseResult {
            name: format_path(path) + &format_fps(" at ", " fps"),
            path: path.to_owned(),
            ..CaseResult::default()
        };
        case.error = self.check_map(&mut case, map, fps).err();
        match case.get_verdict() {
            Verdict::Failed if case.has_unproved_claim => {
                case.notes.push(format!("to see a witness: sim explore {} -o run.html", quote_path(path)));
            }
            Verdict::Failed => {
                case.notes.push(format!(
                    "to see the run: sim {}{} -o run.html",
                    quote_path(path),
                    format_fps(" --fps ", "")
                ));
            }
            Verdict::Skipped => case.notes.push("it has no `expect`, and `--fps` compares only order snapshots".into()),
            _ => {}
        }
        case
    }

    fn check_map(&self, case: &mut CaseResult, map: &Map, fps: Option<NonZeroU32>) -> Result<(), Error> {
        let (kind, path, snapshots) = (map.get_snapshot_kind(), &case.path.clone(), self.snapshots);
        let mut recording = (kind == SnapshotKind::Exact && fps.is_none()).then(Recording::default);
        let mut order = (kind == SnapshotKind::Order).then(EventOrder::default);
        let events = if recording.is_some() { EventKinds::default() } else { EventKinds::from_iter([]) };
        let snapshot_sinks = (recording.as_mut().map(Recording::sink), order.as_mut());
        let sinks = (snapshot_sinks, self.coverage.map(Coverage::create_sink));
        case.run_simulation(map, Options { fps, events, ..Options::default() }, sinks)?;
        if fps.is_none() {
            case.judge_claims(map)?;
        }
        if let Some(recording) = &mut recording {
            let comparison = snapshots.compare(path, recording);
            self.judge_comparison(case, kind, comparison, |output| snapshots.write(path, recording, output))?;
            if let Some(change) = &mut case.snapshot_change {
                change.has_same_events = snapshots.has_same_events(path, recording)?;
            }
        } else if let Some(order) = &order {
            let comparison = snapshots.compare_order(path, order);
            self.judge_comparison(case, kind, comparison, |output| snapshots.write_order(path, order, output))?;
        } else if fps.is_some() && !has_expectations(map) {
            case.success_verdict = Verdict::Skipped;
        } else if fps.is_none() && snapshots.path(path).exists() {
            let name = format_path(&snapshots.path(path));
            case.notes.push(format!("{name} is stale, since the map has `snapshot none`; delete it"));
        }
        Ok(())
    }

    /// Fails `case` or, with `--update`, calls `write_snapshot`, unless the run matches its snapshot of this `kind`.
    fn judge_comparison(
        &self,
        case: &mut CaseResult,
        kind: SnapshotKind,
        comparison: Comparison<impl Display>,
        write_snapshot: impl FnOnce(&mut Output) -> io::Result<()>,
    ) -> Result<(), Error> {
        if let Comparison::Same = comparison {
            return Ok(());
        }
        let (path, run_failed) = (self.snapshots.path(&case.path), case.failure.is_some());
        if self.args.update && !run_failed {
            case.success_verdict = Verdict::Updated;
            let to_error = |cause| create_write_error(&path, cause);
            fs::create_dir_all(&self.args.snapshots).map_err(to_error)?;
            let mut output = Output::open(Some(&path), self.inputs)?;
            return write_snapshot(&mut output).and_then(|()| output.finish()).map_err(to_error);
        }
        let name = format_path(&path);
        let (failure, difference, help) = match comparison {
            Comparison::Differs(difference) => {
                case.snapshot_change =
                    Some(SnapshotChange { note_index: case.notes.len() + 1, has_same_events: false });
                (format!("the run differs from {name}"), Some(difference), "if that is meant, `--update` accepts it")
            }
            Comparison::Damaged(_) if self.snapshots.read_kind(&case.path).is_some_and(|stored| stored != kind) => (
                format!("the snapshot {name} is not of the map's `snapshot` kind"),
                None,
                "`--update` writes it afresh",
            ),
            Comparison::Damaged(error) => {
                case.diagnostics.extend(error.diagnostics);
                (format!("the snapshot {name} is damaged"), None, "`--update` writes it afresh")
            }
            _ => (format!("the snapshot {name} is missing"), None, "`--update` writes it"),
        };
        let help = match (run_failed, self.args.fps.is_empty()) {
            (true, _) => "`--update` does not record a run that fails",
            (false, false) => "`--update`, without `--fps`, records the run at the map's own rate",
            (false, true) => help,
        };
        case.notes.push(failure.clone());
        case.notes.extend(difference.map(|difference| difference.to_string()));
        case.notes.push(help.to_owned());
        case.failure.get_or_insert(failure);
        Ok(())
    }
}

impl CaseResult {
    pub fn from_error(path: &Path, error: Error) -> Self {
        Self { name: format_path(path), path: path.to_owned(), error: Some(error), ..Self::default() }
    }

    pub fn get_verdict(&self) -> Verdict {
        match self {
            Self { error: Some(_), .. } => Verdict::Errored,
            Self { failure: Some(_), .. } => Verdict::Failed,
            _ => self.success_verdict,
        }
    }

    /// Adds a diagnostic for each claim that does not hold.
    fn judge_claims(&mut self, map: &Map) -> Result<(), Error> {
        if !has_claims(map) {
            return Ok(());
        }
        let reports = Explorer::new(map, &[])?.judge_claims(Limits::default(), |_, _| {});
        for report in reports.into_iter().filter(|report| report.verdict != ClaimVerdict::Holds) {
            let outcome = if report.verdict == ClaimVerdict::Fails { "fails" } else { "was not proved" };
            let message = format!("`{}` {outcome}", report.claim);
            self.failure.get_or_insert_with(|| message.clone());
            self.has_unproved_claim = true;
            self.notes.extend(list_evidence_lines(&report).into_iter().filter(|_| report.witness.is_some()));
            let help = report.reason.into_iter().filter(|_| report.witness.is_none()).collect();
            self.diagnostics.push(Diagnostic { severity: Severity::Error, message, location: report.location, help });
        }
        Ok(())
    }

    fn run_simulation(&mut self, map: &Map, options: Options, sink: impl Sink) -> Result<(), Error> {
        let (mut world, mut expectations) = (World::with_options(map, options)?, Expectations::new(map));
        let result = mapsim::run(&mut world, None, (&mut expectations, sink));
        self.game_time = Duration::from_secs(world.frame().0) / world.fps();
        let reason = result.map_err(|error| match error {
            RunError::Map(error) => error,
            RunError::Sink(cause) => Error::new(format!("cannot write a temporary file: {cause}")),
        })?;
        self.diagnostics = expectations.failures().to_vec();
        if reason == Reason::Limit && self.diagnostics.is_empty() {
            self.diagnostics = Error::new(LIMIT_MESSAGE).diagnostics;
        }
        self.failure = self.diagnostics.first().map(|diagnostic| diagnostic.message.clone());
        Ok(())
    }
}
