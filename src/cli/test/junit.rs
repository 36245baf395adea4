//! Writes the results as JUnit XML. Durations are in game time, so that the output is deterministic.

use super::case::{CaseResult, Verdict};
use crate::cli::display::format_path;
use mapsim::printable;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use std::io::{self, Write};

const SUITE_NAME: &str = "sim test";

pub fn write_report(writer: &mut impl Write, cases: &[CaseResult]) -> io::Result<()> {
    let (mut report, mut suite) = (Report::new(SUITE_NAME), TestSuite::new(SUITE_NAME));
    let total_time = cases.iter().map(|case| case.game_time).sum();
    suite.set_time(total_time).add_test_cases(cases.iter().map(create_test_case));
    report.set_time(total_time).add_test_suite(suite);
    writer.write_all(report.to_string().map_err(io::Error::other)?.as_bytes())
}

fn create_test_case(case: &CaseResult) -> TestCase {
    let mut diagnostics = case.error.iter().flat_map(|error| &error.diagnostics).chain(&case.diagnostics);
    let (file, line) = match diagnostics.find_map(|diagnostic| diagnostic.location.as_ref()) {
        Some(location) => (printable(&location.file).into_owned(), location.line),
        None => (format_path(&case.path), 1),
    };
    let mut test_case = TestCase::new(&case.name, create_status(case));
    test_case.set_classname("sim").set_time(case.game_time);
    test_case.extra.extend([("file".into(), file.into()), ("line".into(), line.to_string().into())]);
    test_case
}

fn create_status(case: &CaseResult) -> TestCaseStatus {
    let first_error = case.error.as_ref().and_then(|error| error.diagnostics.first());
    let (mut status, kind, message) = match (first_error, &case.failure) {
        (Some(error), _) => (TestCaseStatus::non_success(NonSuccessKind::Error), "broken", &error.message),
        (None, Some(failure)) => (TestCaseStatus::non_success(NonSuccessKind::Failure), "failed", failure),
        (None, None) if case.get_verdict() == Verdict::Skipped => return TestCaseStatus::skipped(),
        (None, None) => return TestCaseStatus::success(),
    };
    let diagnostics = case.diagnostics.iter().map(|diagnostic| diagnostic.render(false));
    let parts = case.error.iter().map(ToString::to_string).chain(diagnostics).chain(case.notes.iter().cloned());
    let description = parts.collect::<Vec<_>>().join("\n").split('\n').map(printable).collect::<Vec<_>>().join("\n");
    status.set_type(kind).set_message(printable(message).into_owned()).set_description(description);
    status
}
