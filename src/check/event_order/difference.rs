//! Describes how two event orders differ.

use super::EventOrder;
use crate::parser::{Name, format_count, printable};
use std::collections::BTreeSet;
use std::fmt;

/// The maximum number of entries shown under each heading.
const MAX_EXAMPLE_COUNT: usize = 10;

/// The difference between two [`EventOrder`]s. It displays as the events that appeared, vanished or were reordered.
/// Long lists are truncated.
#[derive(Clone, Debug)]
pub struct OrderDifference {
    /// Each heading that has entries, with those.
    sections: Vec<(&'static str, Vec<String>)>,
}

impl EventOrder {
    /// Returns how `new` differs from this order, or `None` if they are equivalent.
    pub fn find_difference(&self, new: &Self) -> Option<OrderDifference> {
        let mut sections = vec![
            ("appeared", new.list_extra_events(self, |new_count, old_count| [old_count, new_count])),
            ("vanished", self.list_extra_events(new, |old_count, new_count| [old_count, new_count])),
            ("reordered", self.list_inversions(new)),
        ];
        sections.retain(|(_, entries)| !entries.is_empty());
        (!sections.is_empty()).then_some(OrderDifference { sections })
    }

    fn count_occurrences(&self, text: &str) -> u64 {
        self.lines.find_name(text).map_or(0, |line| self.line_records[line.to_index()].occurrence_count)
    }

    /// The events that occur more often than in `other`. `order_counts` returns the old count, then the new one.
    fn list_extra_events(&self, other: &Self, order_counts: fn(u64, u64) -> [u64; 2]) -> Vec<String> {
        let describe_record = |record: &super::LineRecord| {
            let text = self.lines.resolve_name(record.line);
            let (count, other_count) = (record.occurrence_count, other.count_occurrences(text));
            let [old_count, new_count] = order_counts(count, other_count);
            (count > other_count).then(|| match count {
                1 => text.to_owned(),
                _ => format!("{text}: {}, now {new_count}", format_count(old_count, "time")),
            })
        };
        self.line_records.iter().filter_map(describe_record).collect()
    }

    /// For each line, whether it occurs as often in `other`.
    fn list_equal_counts(&self, other: &Self) -> Vec<bool> {
        let get_other_count = |line| other.count_occurrences(self.lines.resolve_name(line));
        self.line_records.iter().map(|record| record.occurrence_count == get_other_count(record.line)).collect()
    }

    /// The events in `sequence` whose line `is_included`.
    fn iter_texts<'a>(&'a self, sequence: &'a [Name], is_included: &'a [bool]) -> impl Iterator<Item = &'a str> {
        sequence.iter().filter(|line| is_included[line.to_index()]).map(|&line| self.lines.resolve_name(line))
    }

    /// For each subject, the first change of order among the events that neither appeared nor vanished.
    fn list_inversions(&self, new: &Self) -> Vec<String> {
        let (old_equal_counts, new_equal_counts) = (self.list_equal_counts(new), new.list_equal_counts(self));
        let find_inversion = |(subject, old_sequence): &(Name, Vec<Name>)| {
            let new_subject = new.subjects.find_name(self.subjects.resolve_name(*subject))?;
            let new_texts = new.iter_texts(&new.sequences[new_subject.to_index()].1, &new_equal_counts);
            let mut pairs = self.iter_texts(old_sequence, &old_equal_counts).zip(new_texts);
            let (old_text, new_text) = pairs.find(|(old_text, new_text)| old_text != new_text)?;
            Some(format!("`{new_text}` now comes before `{old_text}`"))
        };
        self.sequences.iter().filter_map(find_inversion).collect::<BTreeSet<_>>().into_iter().collect()
    }
}

impl fmt::Display for OrderDifference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (heading, entries)) in self.sections.iter().enumerate() {
            write!(formatter, "{}{heading} ({}):", if index == 0 { "" } else { "\n" }, entries.len())?;
            entries
                .iter()
                .take(MAX_EXAMPLE_COUNT)
                .try_for_each(|entry| write!(formatter, "\n  {}", printable(entry)))?;
            if entries.len() > MAX_EXAMPLE_COUNT {
                write!(formatter, "\n  and {} more", entries.len() - MAX_EXAMPLE_COUNT)?;
            }
        }
        Ok(())
    }
}
