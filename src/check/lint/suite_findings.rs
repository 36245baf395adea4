//! Merges the findings of maps that include the same files.

use super::finding::{Finding, Lint};
use crate::map::get_canonical_path;
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::{Path, PathBuf};

/// These lints report that a line has no counterpart, so one scenario that supplies the counterpart disproves them.
const UNANIMOUS_LINTS: [Lint; 5] =
    [Lint::SignalNeverAnswered, Lint::SignalNeverSent, Lint::RuleNeverFires, Lint::UnknownFlag, Lint::UnusedAllow];

/// The canonical file, the line and the column.
type SourcePosition = (PathBuf, usize, usize);

/// The findings of several maps, such as a level's scenarios.
///
/// A finding in a shared file is reported once. A signal, rule or flag in a shared file is reported as unused only if
/// it is unused in every map that includes the file.
#[derive(Debug, Default)]
pub struct SuiteFindings {
    findings_by_map: Vec<Vec<(Finding, Option<SourcePosition>)>>,
    map_count_by_file: FxHashMap<PathBuf, usize>,
    map_count_by_finding: FxHashMap<(Lint, SourcePosition), usize>,
}

impl SuiteFindings {
    /// Adds the `findings` of one map, whose [`Map::files`](crate::Map::files) are `files`.
    pub fn add_map(&mut self, files: &[PathBuf], findings: Vec<Finding>) {
        // A location has only the displayed name of its file.
        let canonical: FxHashMap<_, _> =
            files.iter().map(|file| (file.display().to_string(), get_canonical_path(file))).collect();
        for file in canonical.values().collect::<FxHashSet<_>>() {
            *self.map_count_by_file.entry(file.clone()).or_default() += 1;
        }
        let get_position = |finding: &Finding| {
            let location = finding.diagnostic.location.as_ref()?;
            let file = canonical.get(&location.file).map_or(Path::new(&location.file), PathBuf::as_path);
            Some((file.to_owned(), location.line, location.column))
        };
        let unanimous = findings.iter().filter(|finding| UNANIMOUS_LINTS.contains(&finding.lint));
        for key in
            unanimous.filter_map(|finding| Some((finding.lint, get_position(finding)?))).collect::<FxHashSet<_>>()
        {
            *self.map_count_by_finding.entry(key).or_default() += 1;
        }
        let positions: Vec<_> = findings.iter().map(get_position).collect();
        self.findings_by_map.push(findings.into_iter().zip(positions).collect());
    }

    /// Returns the findings to report for each map, in insertion order.
    pub fn into_findings(self) -> Vec<Vec<Finding>> {
        let mut seen = FxHashSet::default();
        let mut keep_finding = |(finding, position): (Finding, Option<SourcePosition>)| {
            let is_disproved = position.as_ref().is_some_and(|position| {
                let finding_count = self.map_count_by_finding.get(&(finding.lint, position.clone()));
                finding_count
                    .zip(self.map_count_by_file.get(&position.0))
                    .is_some_and(|(finding_count, map_count)| finding_count < map_count)
            });
            let key = (finding.lint, position, finding.diagnostic.message.clone());
            (!is_disproved && seen.insert(key)).then_some(finding)
        };
        self.findings_by_map
            .into_iter()
            .map(|findings| findings.into_iter().filter_map(&mut keep_finding).collect())
            .collect()
    }
}
