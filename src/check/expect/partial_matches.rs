//! Events that partially match an expected event, kept to explain its absence.

use super::event_matcher::ObservedEvent;
use crate::map::BodyId;
use crate::parser::syntax::{BodySelector, EventPattern, SelectorKey};
use crate::parser::{EventKind, Name};
use rustc_hash::FxHashMap;

/// The events that may explain why an expected event did not occur.
#[derive(Default)]
pub struct PartialMatches {
    /// Each expected pattern with one selector removed, and the most recent event that matches it.
    pub relaxed_patterns: Vec<(EventPattern, Option<ObservedEvent>)>,
    index_by_key: FxHashMap<(EventKind, Option<Name>, Option<SelectorKey>), usize>,
    /// Each body's most recent `stuck` event.
    pub stuck_events: FxHashMap<BodyId, ObservedEvent>,
}

impl PartialMatches {
    fn relax_pattern(pattern: &EventPattern) -> impl Iterator<Item = EventPattern> {
        let retained_selectors = match (pattern.signal, pattern.first, pattern.second) {
            (Some(_), Some(_), _) => vec![None],
            (None, Some(first), Some(second)) => vec![Some(first), Some(second)],
            _ => Vec::new(),
        };
        retained_selectors.into_iter().map(|first| EventPattern { first, second: None, ..pattern.clone() })
    }

    fn get_key(relaxed: &EventPattern) -> (EventKind, Option<Name>, Option<SelectorKey>) {
        (
            relaxed.kind,
            relaxed.signal.map(|identifier| identifier.name),
            relaxed.first.as_ref().and_then(BodySelector::get_key),
        )
    }

    pub fn add_pattern(&mut self, pattern: &EventPattern) {
        for relaxed in Self::relax_pattern(pattern) {
            self.index_by_key.entry(Self::get_key(&relaxed)).or_insert_with(|| {
                self.relaxed_patterns.push((relaxed, None));
                self.relaxed_patterns.len() - 1
            });
        }
    }

    /// Returns the most recent event that matches each relaxed form of `pattern`.
    pub fn find_similar_events<'a>(&'a self, pattern: &'a EventPattern) -> impl Iterator<Item = ObservedEvent> + 'a {
        Self::relax_pattern(pattern)
            .filter_map(|relaxed| self.relaxed_patterns[*self.index_by_key.get(&Self::get_key(&relaxed))?].1)
    }
}
