//! The totals of coverage, and their text form.

use super::site::SiteKind;
use super::table::{CoverageTable, SiteTotal};
use crate::map::{format_relative_path, get_canonical_path};
use crate::parser::printable;
use std::fmt;
use std::path::{Path, PathBuf};

/// The categories of the summary.
#[derive(Clone, Copy, PartialEq)]
enum ItemKind {
    Rule,
    Branch,
    Trigger,
    Link,
}

/// One thing that a run exercises or does not.
struct CoverageItem {
    kind: ItemKind,
    count: u64,
    /// The words before and after the site's label, if the item was not exercised.
    description: [&'static str; 2],
}

/// The result of [`Coverage`](super::Coverage). It displays as each item that no run exercised, with its file and
/// line, and then a summary.
pub struct CoverageReport {
    /// Canonical, by file index.
    pub(super) paths: Vec<PathBuf>,
    /// Sorted by path and line.
    pub(super) totals: Vec<SiteTotal>,
}

fn list_items(total: &SiteTotal) -> impl Iterator<Item = CoverageItem> {
    let [true_count, false_count] = total.counts;
    let site_item = match total.kind {
        SiteKind::Rule | SiteKind::ConditionalRule => Some((ItemKind::Rule, true_count, ["rule", "never ran"])),
        SiteKind::IfStep => None,
        SiteKind::Trigger => Some((ItemKind::Trigger, true_count, ["trigger", "was never touched"])),
        SiteKind::Link => Some((ItemKind::Link, true_count, ["link", "was never taken"])),
    };
    let branch_items = [(true_count, "was never true"), (false_count, "was never false")]
        .map(|(count, predicate)| (ItemKind::Branch, count, ["branch", predicate]));
    let items = site_item.into_iter().chain(branch_items.into_iter().filter(|_| total.has_branches()));
    items.map(|(kind, count, description)| CoverageItem { kind, count, description })
}

impl CoverageReport {
    pub(super) fn new(CoverageTable { paths, mut totals, .. }: CoverageTable) -> Self {
        let mut file_indices: Vec<_> = (0..paths.len()).collect();
        file_indices.sort_by_key(|&index| &paths[index]);
        let mut file_ranks = vec![0; paths.len()];
        file_indices.into_iter().enumerate().for_each(|(rank, index)| file_ranks[index] = rank);
        // The expansions of one `for` line can tie, so their counts and labels complete the order.
        let get_position = |total: &SiteTotal| (file_ranks[total.file_index], total.line, total.order, total.kind);
        totals.sort_by(|left, right| {
            let by_position = (get_position(left), left.counts).cmp(&(get_position(right), right.counts));
            by_position.then_with(|| left.label.cmp(&right.label))
        });
        Self { paths, totals }
    }

    /// The number of exercised items and of all items, among those whose kind `is_included`.
    fn count_items(&self, is_included: impl Fn(ItemKind) -> bool) -> (usize, usize) {
        let items = self.totals.iter().flat_map(list_items).filter(|item| is_included(item.kind));
        items.fold((0, 0), |(exercised_count, count), item| (exercised_count + usize::from(item.count > 0), count + 1))
    }

    /// The exercised share of all rules, branches, triggers and links, from 0 to 100. `None` if there are none.
    pub fn get_percentage(&self) -> Option<f64> {
        let (exercised_count, count) = self.count_items(|_| true);
        (count > 0).then(|| (100 * exercised_count) as f64 / count as f64)
    }
}

impl fmt::Display for CoverageReport {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (exercised_count, count) = self.count_items(|_| true);
        if count == 0 {
            return write!(formatter, "coverage: the maps have no rule, `if`, trigger or link");
        }
        if exercised_count < count {
            writeln!(formatter, "not exercised ({}):", count - exercised_count)?;
        }
        let working_directory = get_canonical_path(Path::new("."));
        for file_totals in self.totals.chunk_by(|left, right| left.file_index == right.file_index) {
            let path = format_relative_path(&self.paths[file_totals[0].file_index], &working_directory);
            let path = printable(&path);
            for total in file_totals {
                let label = total.label.as_ref().map_or("", |(label, _)| label);
                for CoverageItem { description: [noun, predicate], .. } in
                    list_items(total).filter(|item| item.count == 0)
                {
                    writeln!(formatter, "  {path}:{}: {noun} {} {predicate}", total.line, printable(label))?;
                }
            }
        }
        let categories = [
            (ItemKind::Rule, "rules"),
            (ItemKind::Branch, "branches"),
            (ItemKind::Trigger, "triggers"),
            (ItemKind::Link, "links"),
        ];
        let summaries = categories.into_iter().filter_map(|(category, name)| {
            let (exercised_count, count) = self.count_items(|kind| kind == category);
            (count > 0).then(|| format!("{name} {exercised_count}/{count}"))
        });
        // Rounded down, so that 100% means all.
        let permille = 1000 * exercised_count / count;
        write!(
            formatter,
            "coverage: {}.{}% ({})",
            permille / 10,
            permille % 10,
            summaries.collect::<Vec<_>>().join(", ")
        )
    }
}
