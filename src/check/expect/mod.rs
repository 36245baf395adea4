//! Evaluates a map's `expect` lines and steps incrementally, as events are emitted.

mod event_matcher;
mod explain;
mod invariants;
mod overlay;
mod partial_matches;
mod required;

pub use explain::quote_source;

use crate::map::Map;
use crate::parser::syntax::{Assertion, EventPattern, SnapshotKind};
use crate::parser::{Diagnostic, EventKind, Span, SpannedError};
use crate::runner::{Reason, Sink};
use crate::world::{Event, PatternIndex, World};
use event_matcher::{EventMatcher, ObservedEvent};
use explain::FailureExplainer;
use invariants::InvariantMonitor;
use partial_matches::PartialMatches;
use std::io;
use std::ops::Range;

/// Evaluates a map's `expect` lines and steps against a run. It stores a bounded number of events for each line, never
/// the trace.
///
/// ```
/// use mapsim::{Map, World, check::Expectations};
///
/// let map = Map::parse("trigger exit (0 0 90) 9 \n player (0 0 0) \n expect touch player exit")?;
/// let mut expectations = Expectations::new(&map);
/// mapsim::run(&mut World::new(&map)?, None, &mut expectations)?;
/// assert_eq!(expectations.failures()[0].message, "`expect touch player exit` failed");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Expectations {
    /// One matcher for each expected event, in source order.
    matchers: Vec<EventMatcher>,
    /// For each `expect` line, its range in `matchers`.
    matcher_ranges: Vec<Range<usize>>,
    partial_matches: PartialMatches,
    /// Indexes the patterns of `matchers`, followed by those of `partial_matches`.
    pattern_index: PatternIndex,
    invariants: InvariantMonitor,
    failures: Vec<Diagnostic>,
    /// For each failure, its `expect` line or step.
    failure_spans: Vec<Span>,
}

impl Expectations {
    /// Creates the state for one run of `map`.
    pub fn new(map: &Map) -> Self {
        let (mut matchers, mut matcher_ranges, mut partial_matches) =
            (Vec::new(), Vec::new(), PartialMatches::default());
        for expectation in &map.expectations {
            let (first_index, mut predecessor_index) = (matchers.len(), None);
            for event in expectation.assertion.get_events() {
                let matcher = EventMatcher::new(event.clone(), predecessor_index);
                if matcher.get_required_count() > 0 {
                    predecessor_index = Some(matchers.len());
                    partial_matches.add_pattern(&event.pattern);
                }
                matchers.push(matcher);
            }
            matcher_ranges.push(first_index..matchers.len());
        }
        let patterns = matchers
            .iter()
            .map(|matcher| &matcher.expected.pattern)
            .chain(partial_matches.relaxed_patterns.iter().map(|partial_match| &partial_match.0));
        let pattern_index = PatternIndex::new(map, (0..).zip(patterns));
        Self {
            matchers,
            matcher_ranges,
            partial_matches,
            pattern_index,
            invariants: InvariantMonitor::new(map),
            failures: Vec::new(),
            failure_spans: Vec::new(),
        }
    }

    /// Returns the failed checks in source order, each with the observed result. Empty until the run has ended.
    pub fn failures(&self) -> &[Diagnostic] {
        &self.failures
    }

    fn get_pattern(&self, index: u32) -> &EventPattern {
        match (index as usize).checked_sub(self.matchers.len()) {
            Some(partial_match) => &self.partial_matches.relaxed_patterns[partial_match].0,
            None => &self.matchers[index as usize].expected.pattern,
        }
    }

    fn dispatch_event(&mut self, index: usize, observed: ObservedEvent, fps: u32) {
        match index.checked_sub(self.matchers.len()) {
            Some(partial_match) => self.partial_matches.relaxed_patterns[partial_match].1 = Some(observed),
            None => {
                let predecessor = self.matchers[index].predecessor_index;
                let completion =
                    predecessor.and_then(|predecessor_index| self.matchers[predecessor_index].last_completion);
                self.matchers[index].record_match(observed, completion, fps);
            }
        }
    }
}

impl Sink for Expectations {
    fn frame(&mut self, world: &World) -> io::Result<()> {
        if self.matcher_ranges.is_empty() && world.map().steps.is_empty() {
            return Ok(());
        }
        self.invariants.check_frame(world);
        for (event_index, event) in world.events().iter().enumerate() {
            if !matches!(event, Event::Body { kind: EventKind::Stuck, .. })
                && (self.matcher_ranges.is_empty() || !self.pattern_index.has_kind(event.kind()))
            {
                continue;
            }
            let observed = ObservedEvent { frame: world.frame(), event: *event };
            if event.kind() == EventKind::Stuck {
                self.partial_matches.stuck_events.extend(event.actor().map(|actor| (actor, observed)));
            }
            let indices =
                world.list_matching_patterns(event_index, &self.pattern_index, |index| self.get_pattern(index));
            // In descending order, so that one event does not match both sides of a `then`.
            for index in indices.into_iter().rev() {
                self.dispatch_event(index as usize, observed, world.fps());
            }
        }
        Ok(())
    }

    fn end(&mut self, world: &World, reason: Reason) -> io::Result<()> {
        let (map, fps, explainer) = (
            world.map(),
            world.fps(),
            FailureExplainer { world, reason, partial_matches: &self.partial_matches, matchers: &self.matchers },
        );
        let mut failures = Vec::<(Span, Diagnostic)>::new();
        let mut add_failure = |line_span: Span, highlight_span: Span, suffix: String, help: Vec<String>| {
            let message = format!("`{}` failed{suffix}", quote_source(map, line_span));
            failures.push((
                line_span,
                Diagnostic { help, ..map.create_diagnostic(SpannedError::new(highlight_span, message)) },
            ));
        };
        for (expectation, matchers) in map.expectations.iter().zip(&self.matcher_ranges) {
            let (line_span, matchers) = (expectation.span, &self.matchers[matchers.clone()]);
            if let Assertion::AtEnd(condition) = &expectation.assertion
                && let Err(values) = world.check_condition(condition)
            {
                add_failure(line_span, line_span, String::new(), explainer.explain_final_state(&values));
            } else if let Some(matcher) = matchers.iter().find(|matcher| matcher.get_frame_window(fps).is_empty()) {
                let help = format!("at {fps} fps, no frame is{}", explain::format_window(matcher, fps));
                add_failure(line_span, line_span, ": its range of frames is empty".into(), vec![help]);
            } else if let Some(matcher) = matchers.iter().find(|matcher| !matcher.is_satisfied()) {
                let highlight_span = if matchers.len() > 1 { matcher.expected.pattern.span } else { line_span };
                add_failure(line_span, highlight_span, String::new(), explainer.explain_matcher(matcher));
            } else if reason == Reason::Frames
                && let Some(required_frame) =
                    matchers.iter().filter_map(|matcher| matcher.find_required_frame(fps)).max()
                && required_frame > world.frame()
                && !world.is_at_rest()
            {
                let help = format!(
                    "it needs the run to reach frame {required_frame}, and the run ended on frame {}; give more `frames`",
                    world.frame()
                );
                add_failure(line_span, line_span, ": the run ended too early to check it".into(), vec![help]);
            }
        }
        for failure in world.get_assertion_failures().iter().chain(&self.invariants.failures) {
            add_failure(
                failure.span,
                failure.span,
                format!(" on frame {}", failure.frame),
                explainer.describe_values(&failure.values, failure.frame),
            );
        }
        for span in required::list_required_assertions(map).into_iter().filter(|&span| !world.has_reached(span)) {
            add_failure(span, span, ": it was never reached".into(), explainer.explain_final_state(&[]));
        }
        let mut steps = map.steps.iter().filter(|step| step.is_assertion()).map(|step| step.span);
        if reason == Reason::Limit
            && let Some(span) = map.expectations.iter().map(|line_span| line_span.span).chain(steps.clone()).min()
        {
            let message =
                "the run had not come to rest after ten minutes of game time, so its `expect` checks are incomplete";
            let help = "give its length with a `frames` line, such as `frames 30s`, or with `--frames`";
            failures.push((
                Span { start: u32::MAX, ..span },
                map.create_diagnostic(SpannedError::new(span, message).with_help(help.to_owned())),
            ));
        }
        if let Some((SnapshotKind::None, span)) = map.settings.snapshot
            && failures.is_empty()
            && map.expectations.is_empty()
            && map.claims.is_empty()
            && !steps.any(|span| world.has_reached(span))
        {
            let message = "nothing was checked: the map has no snapshot, and the run reached no `expect` step";
            failures.push((span, map.create_diagnostic(SpannedError::new(span, message))));
        }
        failures.sort_by_key(|&(line_span, _)| line_span);
        (self.failure_spans, self.failures) = failures.into_iter().unzip();
        Ok(())
    }
}
