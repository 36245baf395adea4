//! Which events match a pattern, and an index so that an event is tested only against patterns that it could match.

use super::event_queue::EventQueue;
use crate::map::{BodyId, Map};
use crate::parser::syntax::{BodySelector, EventPattern, RuleActivation, SelectorKey};
use crate::parser::{EventKind, Name};
use crate::world::event::{Event, EventKinds};
use crate::world::state::WorldState;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The event's `$1` and `$2`, if it matches. `other` is its second body.
pub fn match_pattern(
    pattern: &EventPattern,
    event: &Event,
    other: Option<BodyId>,
    has_key: impl Fn(BodyId, SelectorKey) -> bool,
) -> Option<[Option<BodyId>; 2]> {
    let signal = pattern.signal.map(|signal| signal.name);
    if event.kind() != pattern.kind
        || signal.is_some() && event.name() != signal
        || event.contact().is_some_and(|contact| contact.echo)
    {
        return None;
    }
    let is_selected = |selector: Option<BodySelector>, id: Option<BodyId>| {
        selector.and_then(|selector| selector.get_key()).is_none_or(|key| id.is_some_and(|id| has_key(id, key)))
    };
    let are_selected = |&[first, second]: &[Option<BodyId>; 2]| {
        is_selected(pattern.first, first) && is_selected(pattern.second, second)
    };
    let swapped = pattern.kind.is_contact().then(|| [other, event.actor()]);
    Some([event.actor(), other]).filter(are_selected).or(swapped.filter(are_selected))
}

type PatternKey = (EventKind, Option<Name>, Option<SelectorKey>);

/// The indices of some patterns, each under the narrower of its selectors.
pub struct PatternIndex {
    kinds: EventKinds,
    indices: FxHashMap<PatternKey, SmallVec<u32, 4>>,
}

impl PatternIndex {
    pub fn new<'a>(map: &Map, patterns: impl Iterator<Item = (u32, &'a EventPattern)> + Clone) -> Self {
        let iter_keys = |pattern: &EventPattern| {
            pattern.first.into_iter().chain(pattern.second).filter_map(|selector| selector.get_key())
        };
        // `player` is one body, but no use as a key if every rule names it.
        let mut use_counts = FxHashMap::<SelectorKey, usize>::default();
        patterns
            .clone()
            .flat_map(|(_, pattern)| iter_keys(pattern))
            .for_each(|key| *use_counts.entry(key).or_default() += 1);
        let mut indices =
            FxHashMap::<PatternKey, SmallVec<_, 4>>::with_capacity_and_hasher(use_counts.len(), Default::default());
        for (index, pattern) in patterns.clone() {
            let key = iter_keys(pattern)
                .min_by_key(|key| (use_counts[key], map.symbol_table.get_selected_bodies(*key, &map.bodies).len()));
            indices.entry((pattern.kind, pattern.signal.map(|signal| signal.name), key)).or_default().push(index);
        }
        Self { kinds: patterns.map(|(_, pattern)| pattern.kind).collect(), indices }
    }

    pub fn has_kind(&self, kind: EventKind) -> bool {
        self.kinds.contains(kind)
    }

    /// In rising order, the patterns that may match an event whose bodies have these `keys`.
    pub fn list_candidates(&self, event: &Event, keys: impl Iterator<Item = SelectorKey>) -> SmallVec<u32, 8> {
        let (kind, mut indices) = (event.kind(), SmallVec::<u32, 8>::new());
        let signal = event.name().filter(|_| kind == EventKind::Signal);
        for key in keys.map(Some).chain(signal.map(|_| None)) {
            indices.extend(self.indices.get(&(kind, signal, key)).into_iter().flatten());
        }
        indices.sort_unstable();
        indices.dedup();
        indices
    }
}

pub fn index_rule_patterns(map: &Map) -> PatternIndex {
    PatternIndex::new(
        map,
        (0..).zip(&map.rules).filter_map(|(index, rule)| {
            if let RuleActivation::On(pattern) = &rule.activation { Some((index, pattern)) } else { None }
        }),
    )
}

/// The `patterns` that the frame's event at `event_index` matches, by the flags that its bodies had when it was emitted.
pub fn list_matching_patterns<'p>(
    state: &WorldState,
    queue: &EventQueue,
    event: &Event,
    event_index: usize,
    patterns: &PatternIndex,
    get_pattern: impl Fn(u32) -> &'p EventPattern,
) -> SmallVec<u32, 8> {
    if !patterns.has_kind(event.kind()) {
        return SmallVec::new();
    }
    let (WorldState { bodies, selectors, .. }, other) = (state, queue.get_other_body(event_index, event));
    let get_flags = |id| queue.get_flags_at(bodies, id, event_index);
    let has_key = |id, key| {
        if let SelectorKey::Flag(flag) = key {
            get_flags(id).contains(&flag)
        } else {
            selectors.has_key(bodies, id, key)
        }
    };
    let mut indices = patterns.list_candidates(
        event,
        event.actor().into_iter().chain(other).flat_map(|id| selectors.list_keys(bodies.get_label(id), get_flags(id))),
    );
    indices.retain(|&index| match_pattern(get_pattern(index), event, other, has_key).is_some());
    indices
}
