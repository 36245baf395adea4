//! Formats the observed result of a failed expectation.

use super::event_matcher::{EventMatcher, ObservedEvent, get_delay};
use super::partial_matches::PartialMatches;
use crate::map::{BodyId, Frame, Map};
use crate::parser::syntax::{Deadline, EventPattern};
use crate::parser::{Span, format_count};
use crate::print::{format_counter_name, format_level_position};
use crate::runner::Reason;
use crate::world::{ObservedValue, State, World};

/// The maximum number of bodies described for one selector.
const MAX_BODY_COUNT: usize = 2;

/// Returns the source text at `span`, truncated to `MAX_QUOTE_LENGTH` bytes.
pub fn quote_source(map: &Map, span: Span) -> String {
    const MAX_QUOTE_LENGTH: usize = 200;
    let text = map.sources.get_text(span).trim();
    if text.len() > MAX_QUOTE_LENGTH {
        format!("{}...", &text[..text.floor_char_boundary(MAX_QUOTE_LENGTH)])
    } else {
        text.to_owned()
    }
}

/// Formats the frames that count for `matcher`, as ` after frame 3 and by frame 9`.
pub fn format_window(matcher: &EventMatcher, fps: u32) -> String {
    let after = matcher.expected.after_time.map(|time| format!(" after frame {}", time.to_frames(fps)));
    let deadline = matcher.expected.deadline.map(|deadline| match deadline {
        Deadline::At(time) => format!(" on frame {}", time.to_frames(fps)),
        Deadline::By(time) => format!(" by frame {}", time.to_frames(fps)),
    });
    after.into_iter().chain(deadline).collect::<Vec<_>>().join(" and")
}

/// Explains failures from the final state of a run.
pub struct FailureExplainer<'a> {
    pub world: &'a World<'a>,
    pub reason: Reason,
    pub partial_matches: &'a PartialMatches,
    pub matchers: &'a [EventMatcher],
}

impl FailureExplainer<'_> {
    /// Explains why `matcher` is not satisfied.
    pub fn explain_matcher(&self, matcher: &EventMatcher) -> Vec<String> {
        let (pattern, fps) = (&matcher.expected.pattern, self.world.fps());
        let (window_text, pattern_text) = (format_window(matcher, fps), quote_source(self.world.map(), pattern.span));
        if matcher.has_expected_count() {
            if let Some((pair, max_delay)) = matcher.late_pair.zip(matcher.expected.max_delay) {
                let delay = format_count(get_delay(&pair), "frame");
                let summary =
                    format!("the shortest delay was {delay}, and `within` allows {}", max_delay.to_frames(fps));
                return [summary].into_iter().chain(pair.map(|observed| self.format_event(observed))).collect();
            }
            let predecessor = matcher
                .predecessor_index
                .and_then(|predecessor_index| self.matchers[predecessor_index].first_completion);
            let early_message = matcher
                .out_of_order_event
                .map(|early_event| format!("it came too early: {}", self.format_event(early_event)));
            let quantifier = if matcher.get_required_count() > 1 { "not every" } else { "no" };
            let summary = predecessor.map(|predecessor| {
                format!("{quantifier} `{pattern_text}`{window_text} came after {}", self.format_event(predecessor))
            });
            return summary.into_iter().chain(early_message).collect();
        }
        let mut lines = vec![match (matcher.match_count, matcher.get_required_count()) {
            (0, _) => format!("there was no `{pattern_text}`{window_text}"),
            (count, 0) => format!("it happened {}{window_text}", format_count(count, "time")),
            (count, required_count) => {
                format!("it happened {}{window_text}, not {required_count}", format_count(count, "time"))
            }
        }];
        lines.extend(matcher.examples.iter().map(|&observed| self.format_event(observed)));
        match matcher.match_count - matcher.examples.len() as u64 {
            0 => {}
            omitted_count => lines.push(format!("and {omitted_count} more")),
        }
        if matcher.match_count < matcher.get_required_count() {
            match matcher.nearest_event {
                Some(nearest_event) => lines.push(format!("the nearest was {}", self.format_event(nearest_event))),
                None => lines.extend(self.explain_missing_event(pattern, matcher.match_count == 0)),
            }
        }
        lines
    }

    /// Describes the final state of the bodies in a `pattern` that matched too few events.
    fn explain_missing_event(&self, pattern: &EventPattern, has_no_match: bool) -> Vec<String> {
        let (world, map) = (self.world, self.world.map());
        let similar_events = self.partial_matches.find_similar_events(pattern).filter(|_| has_no_match);
        let mut lines: Vec<_> = similar_events
            .map(|observed| format!("the last one like it was {}", self.format_event(observed)))
            .collect();
        lines.dedup();
        let selector_keys = pattern.first.iter().chain(&pattern.second).filter_map(|selector| selector.get_key());
        let bodies = selector_keys
            .flat_map(|key| map.symbol_table.get_selected_bodies(key, &map.bodies).iter().take(MAX_BODY_COUNT));
        let values = bodies.map(|&id| ObservedValue::Body { id, position: world.position(id), state: world.state(id) });
        lines.extend(self.explain_final_state(&values.collect::<Vec<_>>()));
        lines
    }

    /// Describes `values` on the last frame, and the reason that the run ended.
    pub fn explain_final_state(&self, values: &[ObservedValue]) -> Vec<String> {
        let reason_text = match self.reason {
            Reason::Frames => "the last one asked for",
            Reason::Rest => "with everything at rest",
            Reason::Stop => "at a `stop`",
            Reason::Limit => "cut short after ten minutes of game time",
        };
        let mut lines = self.describe_values(values, self.world.frame());
        lines.push(format!("the run ended on frame {}, {reason_text}", self.world.frame()));
        lines
    }

    /// Describes `values`, which were observed on `frame`.
    pub fn describe_values(&self, values: &[ObservedValue], frame: Frame) -> Vec<String> {
        let mut lines = Vec::new();
        for &observed_value in values {
            let stuck = if let ObservedValue::Body { id, .. } = observed_value {
                self.describe_stuck_body(id, frame)
            } else {
                None
            };
            for line in [self.describe_value(observed_value)].into_iter().chain(stuck) {
                if !lines.contains(&line) {
                    lines.push(line);
                }
            }
        }
        lines
    }

    fn describe_value(&self, observed_value: ObservedValue) -> String {
        match observed_value {
            ObservedValue::Counter { owner, name, value } => {
                format!("{} was {value}", format_counter_name(self.world, owner, name))
            }
            ObservedValue::MissingCounter { id, name } => {
                format!("{} has no counter `{}`", self.world.name(id), self.world.map().spell(name))
            }
            ObservedValue::Body { id, position, state } => {
                let state = match state {
                    State::Present => "",
                    State::Disabled => "disabled, ",
                    State::Removed => "removed, ",
                };
                format!("{} was {state}at {}", self.world.name(id), format_level_position(self.world.map(), position))
            }
            ObservedValue::Distance { id, distance } => {
                format!("{} was {} from that place", self.world.name(id), crate::print::format_distance(distance))
            }
        }
    }

    /// Describes the last `stuck` event of body `id`, if it occurred on or before `frame`.
    fn describe_stuck_body(&self, id: BodyId, frame: Frame) -> Option<String> {
        let stuck = self.partial_matches.stuck_events.get(&id).filter(|stuck| stuck.frame <= frame)?;
        if let Some(walk) = self.world.iter_stuck_walks().find(|walk| (walk.actor, walk.frame) == (id, stuck.frame)) {
            return Some(crate::check::stuck_walk::describe_stuck_walk(self.world, walk));
        }
        Some(format!(
            "{} got stuck on frame {} at {}",
            self.world.name(id),
            stuck.frame,
            format_level_position(self.world.map(), stuck.event.pos()?)
        ))
    }

    /// Formats an event as `frame 2: touch player box at (0 0 16)`.
    fn format_event(&self, ObservedEvent { frame, event, .. }: ObservedEvent) -> String {
        let mut tokens = vec![event.kind().word().into()];
        tokens.extend(event.name().map(|name| self.world.map().spell(name).into()));
        tokens.extend(event.actor().into_iter().chain(event.other()).map(|id| self.world.name(id)));
        tokens.extend(
            event.pos().map(|position| format!("at {}", format_level_position(self.world.map(), position)).into()),
        );
        format!("frame {frame}: {}", tokens.join(" "))
    }
}
