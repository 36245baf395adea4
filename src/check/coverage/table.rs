//! Sums the counts of many runs. A site is identified by its position in its file, which is the same in every map.

use super::site::{CoverageSite, SiteKind};
use crate::map::{Map, get_canonical_path};
use crate::parser::{Interner, Name, SourceFile};
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A file, or one line that a `for` statement in it has generated.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct SourceKey {
    file_index: usize,
    expansion: Option<Name>,
}

pub struct SiteTotal {
    pub kind: SiteKind,
    /// An index of [`CoverageTable::paths`].
    pub file_index: usize,
    pub line: usize,
    /// The byte offset in its source, and its ordinal there.
    pub order: (u32, u32),
    pub counts: [u64; 2],
    /// Its name or text, and the name of the map that this is from. `None` if it has always been fully exercised.
    pub label: Option<(String, Arc<str>)>,
}

#[derive(Default)]
pub struct CoverageTable {
    /// The canonical path of each file.
    pub paths: Vec<PathBuf>,
    pub totals: Vec<SiteTotal>,
    file_indices_by_path: FxHashMap<PathBuf, usize>,
    file_indices_by_name: FxHashMap<String, usize>,
    /// The line number and text of each generated line.
    expansions: Interner,
    total_indices: FxHashMap<(SourceKey, (u32, u32), SiteKind), usize>,
}

impl SiteTotal {
    pub fn has_branches(&self) -> bool {
        matches!(self.kind, SiteKind::ConditionalRule | SiteKind::IfStep)
    }

    fn is_fully_exercised(&self) -> bool {
        self.counts[0] > 0 && (self.counts[1] > 0 || !self.has_branches())
    }
}

impl CoverageTable {
    pub fn add_sites(&mut self, map: &Map, sites: impl Iterator<Item = CoverageSite>) {
        let map_name = Arc::<str>::from(map.sources.get_root_name().unwrap_or_default());
        let mut previous_source = None::<(&SourceFile, SourceKey)>;
        for site in sites {
            let source = map.sources.get_file_header(site.span);
            let source_key = match previous_source {
                Some((previous, key)) if std::ptr::eq(previous, source) => key,
                _ => previous_source.insert((source, self.intern_source(source, &site))).1,
            };
            let order = (source.get_offset(site.span), site.ordinal);
            let index = *self.total_indices.entry((source_key, order, site.kind)).or_insert_with(|| {
                let line = map.sources.find_file(site.span).map_or(1, |file| file.get_line_number(site.span));
                let (kind, file_index) = (site.kind, source_key.file_index);
                self.totals.push(SiteTotal { kind, file_index, line, order, counts: [0; 2], label: None });
                self.totals.len() - 1
            });
            let total = &mut self.totals[index];
            total.counts = [total.counts[0] + site.counts[0], total.counts[1] + site.counts[1]];
            // Maps can number one body differently. The least map name decides, whatever the order of the runs.
            if !total.is_fully_exercised() && total.label.as_ref().is_none_or(|label| map_name < label.1) {
                total.label = Some((site.format_label(map), Arc::clone(&map_name)));
            }
        }
    }

    /// `site` is in `source`.
    fn intern_source(&mut self, source: &SourceFile, site: &CoverageSite) -> SourceKey {
        let file_index = *self.file_indices_by_name.entry(source.name.clone()).or_insert_with(|| {
            let path = get_canonical_path(source.path.as_deref().unwrap_or(Path::new(&source.name)));
            *self.file_indices_by_path.entry(path).or_insert_with_key(|path| {
                self.paths.push(path.clone());
                self.paths.len() - 1
            })
        });
        let format_expansion = || format!("{} {}", source.get_line_number(site.span), source.text);
        let expansion = source.is_generated().then(|| self.expansions.intern_name(&format_expansion()));
        SourceKey { file_index, expansion }
    }
}
