//! Prints the verdicts. If several snapshots differ, the differences follow the verdicts, in two groups.

use super::case::{CaseResult, Verdict};
use crate::cli::stderr::{report_diagnostics, report_error};
use anstyle::AnsiColor;
use std::io::{self, Write};

/// Differences are grouped if at least this many snapshots differ.
const MIN_GROUPED_COUNT: usize = 2;

/// If more snapshots than this differ only in frames and positions, each gets one line.
const MAX_DETAILED_COUNT: usize = 3;

/// Receives the results in order, and prints each as soon as its format is known.
pub struct VerdictPrinter<W> {
    pub writer: W,
    pub cases: Vec<CaseResult>,
    printed_count: usize,
    changed_snapshot_count: usize,
}

impl<W: Write> VerdictPrinter<W> {
    pub fn new(writer: W) -> Self {
        Self { writer, cases: Vec::new(), printed_count: 0, changed_snapshot_count: 0 }
    }

    pub fn add_case(&mut self, case: CaseResult) -> io::Result<()> {
        self.changed_snapshot_count += usize::from(case.snapshot_change.is_some());
        self.cases.push(case);
        let is_format_known = self.changed_snapshot_count == 0 || self.is_grouped();
        if is_format_known { self.print_pending_cases() } else { Ok(()) }
    }

    /// Prints the remaining verdicts, and the groups.
    pub fn finish(&mut self) -> io::Result<()> {
        self.print_pending_cases()?;
        if !self.is_grouped() {
            return Ok(());
        }
        let changes = self.cases.iter().filter_map(|case| Some((case, case.snapshot_change.as_ref()?)));
        let (shifted, altered): (Vec<_>, Vec<_>) = changes.partition(|(_, change)| change.has_same_events);
        for (heading, is_detailed, group) in [
            ("only times and positions changed", shifted.len() <= MAX_DETAILED_COUNT, shifted),
            ("other events happened", true, altered),
        ] {
            if !group.is_empty() {
                writeln!(self.writer, "\n{heading} ({}):", group.len())?;
            }
            for (case, change) in &group {
                writeln!(self.writer, "  {}", case.name)?;
                if is_detailed {
                    print_notes(&mut self.writer, &case.notes[change.note_index..])?;
                }
            }
            if !is_detailed {
                writeln!(
                    self.writer,
                    "  `sim test MAP` shows how one differs; if that is meant, `--update` accepts it"
                )?;
            }
        }
        Ok(())
    }

    fn is_grouped(&self) -> bool {
        self.changed_snapshot_count >= MIN_GROUPED_COUNT
    }

    fn print_pending_cases(&mut self) -> io::Result<()> {
        let is_grouped = self.is_grouped();
        for case in &self.cases[std::mem::replace(&mut self.printed_count, self.cases.len())..] {
            print_verdict(&mut self.writer, case)?;
            let deferred_change = case.snapshot_change.as_ref().filter(|_| is_grouped);
            let note_count = deferred_change.map_or(case.notes.len(), |change| change.note_index);
            print_notes(&mut self.writer, &case.notes[..note_count])?;
        }
        Ok(())
    }
}

fn print_verdict(writer: &mut impl Write, case: &CaseResult) -> io::Result<()> {
    let (label, color) = match case.get_verdict() {
        Verdict::Passed => ("ok", AnsiColor::Green),
        Verdict::Updated => ("updated", AnsiColor::Yellow),
        Verdict::Skipped => ("skipped", AnsiColor::Yellow),
        Verdict::Failed => ("FAILED", AnsiColor::Red),
        Verdict::Errored => ("BROKEN", AnsiColor::Red),
    };
    let style = color.on_default().bold();
    writeln!(writer, "{style}{label:<8}{style:#} {}", case.name)?;
    case.error.iter().for_each(report_error);
    report_diagnostics(&case.diagnostics);
    Ok(())
}

fn print_notes(writer: &mut impl Write, notes: &[String]) -> io::Result<()> {
    notes.iter().flat_map(|note| note.lines()).try_for_each(|line| writeln!(writer, "         {line}"))
}
