//! A file of known findings, which lets a project with old findings fail only on new ones.

use super::lint::{Finding, Lint};
use crate::map::{format_relative_path, get_canonical_path};
use crate::parser::{Error, create_read_error, decode_text, printable};
use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

const HEADER: &str = "# Findings that `sim check --baseline` suppresses: kind, level or file, and object or line.";

/// Identifies each finding by its kind, level and object, and not by its line. It displays as the text of its file: a
/// sorted line for each finding.
#[derive(Debug)]
pub struct Baseline {
    /// Files are named relative to it.
    directory: PathBuf,
    counts_by_key: BTreeMap<String, usize>,
}

/// A line of the file. A `scope` that is edited on Windows may have backslashes between its directories.
fn format_key(lint_name: &str, scope: &str, object: &str) -> String {
    format!("{lint_name}\t{}\t{object}", scope.replace('\\', "/")).trim().to_owned()
}

impl Baseline {
    /// An empty baseline that is to be saved at `path`.
    pub fn new(path: &Path) -> Self {
        let directory = get_canonical_path(&Path::new(".").join(path.parent().unwrap_or(Path::new(""))));
        Self { directory, counts_by_key: BTreeMap::new() }
    }

    /// Reads the baseline at `path`.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let text = std::fs::read(path).map(decode_text).map_err(|cause| create_read_error(path.display(), cause))?;
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let mut baseline = Self::new(path);
        for (line, number) in
            text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty() && !line.starts_with('#'))
        {
            let Some((name, fields)) = line.split_once('\t').filter(|(name, _)| Lint::named(name).is_some()) else {
                let cause =
                    format!("line {number} does not start with a finding's name and a tab, so this is not a baseline");
                return Err(create_read_error(path.display(), cause));
            };
            let (scope, object) = fields.split_once('\t').unwrap_or((fields, ""));
            *baseline.counts_by_key.entry(format_key(name, scope, object)).or_default() += 1;
        }
        Ok(baseline)
    }

    fn create_key(&self, finding: &Finding) -> String {
        let (scope, object) = match &finding.diagnostic.location {
            Some(location) if let Some(level) = &location.level => (level.level.clone(), level.key.as_str()),
            Some(location) => {
                let path = format_relative_path(&get_canonical_path(Path::new(&location.file)), &self.directory);
                (path, location.get_highlighted_text())
            }
            None => (String::new(), finding.diagnostic.message.as_str()),
        };
        let [scope, object] = [&scope, object].map(|field| printable(field).replace('\t', " "));
        format_key(finding.lint.name(), &scope, &object)
    }

    /// Adds `finding`, unless it is a `load-error`.
    pub fn insert_finding(&mut self, finding: &Finding) {
        if finding.lint != Lint::LoadError {
            *self.counts_by_key.entry(self.create_key(finding)).or_default() += 1;
        }
    }

    /// Removes one entry for `finding`, and returns whether there was one.
    pub fn remove_finding(&mut self, finding: &Finding) -> bool {
        let key = self.create_key(finding);
        let count = self.counts_by_key.get_mut(&key).filter(|count| **count > 0 && finding.lint != Lint::LoadError);
        count.map(|count| *count -= 1).is_some()
    }

    /// The number of entries.
    pub fn count_entries(&self) -> usize {
        self.counts_by_key.values().sum()
    }
}

impl fmt::Display for Baseline {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "{HEADER}")?;
        let mut lines = self.counts_by_key.iter().flat_map(|(key, &count)| std::iter::repeat_n(key, count));
        lines.try_for_each(|line| writeln!(formatter, "{line}"))
    }
}
