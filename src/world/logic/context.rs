//! What steps act on, and the limits on how much they may do in one frame.

use super::conditions::ConditionEvaluator;
use super::event_queue::EventQueue;
use super::matching::PatternIndex;
use super::report::RunReport;
use super::selection::SelectorResolver;
use crate::map::{BodyId, Frame, Map};
use crate::parser::{Error, EventKind, Span, SpannedError};
use crate::world::broad_phase::{Space, SpaceView};
use crate::world::frame_log::FrameLog;
use crate::world::state::{Bindings, WorldState};
use std::borrow::Cow;
use std::collections::BTreeSet;

const MAX_STEP_COUNT: usize = 10_000_000;

/// One step can test thousands of bodies, so tests have a limit of their own, as events do.
const MAX_TEST_COUNT: usize = 100_000_000;

/// When the limit of steps is this near, the lines being run are recorded for the message.
const RECORDED_STEP_COUNT: usize = 1000;

/// Why an action cannot be done. Its caller adds the location.
pub type ActionError = String;

pub struct LogicContext<'a, 'm> {
    pub state: &'a mut WorldState<'m>,
    pub space: &'a mut Space<'m>,
    pub log: &'a mut FrameLog,
    pub queue: &'a mut EventQueue,
    pub report: &'a mut RunReport,
    pub rule_patterns: &'a PatternIndex,
}

impl<'m> LogicContext<'_, 'm> {
    pub fn get_map(&self) -> &'m Map {
        self.state.bodies.map
    }

    pub fn get_frame(&self) -> Frame {
        self.state.bodies.frame
    }

    pub fn get_view(&self) -> SpaceView<'_> {
        SpaceView::new(&self.state.bodies, self.space)
    }

    pub fn get_resolver(&self, bindings: Bindings) -> SelectorResolver<'_> {
        SelectorResolver { state: self.state, log: self.log, bindings }
    }

    pub fn get_evaluator(&self, bindings: Bindings) -> ConditionEvaluator<'_> {
        ConditionEvaluator::new(self.state, self.space, self.log, bindings)
    }

    pub fn get_body_name(&self, id: BodyId) -> Cow<'m, str> {
        self.state.bodies.get_label(id).format_name(&self.get_map().names)
    }

    pub fn emit_event(&mut self, kind: EventKind, id: BodyId) {
        self.log.emit_body_event(kind, id, self.state.bodies.get_position(id));
    }

    pub fn build_error(&self, span: Span, error: ActionError) -> Error {
        self.get_map().create_error(SpannedError::new(span, error))
    }

    /// Counts the step at `span` against the frame's limits.
    #[inline]
    pub fn consume_step(&mut self, span: Span) -> Result<(), Error> {
        self.queue.step_count += 1;
        if self.queue.step_count + RECORDED_STEP_COUNT > MAX_STEP_COUNT {
            self.queue.last_steps.insert(span);
        }
        if self.queue.step_count <= MAX_STEP_COUNT {
            return self.validate_limits().map_err(|error| self.build_error(span, error));
        }
        let (lines, message) =
            (&self.queue.last_steps, "the steps that take no time are past the limit of 10 million in one frame");
        Err(self.build_loop_error(lines.first().copied().unwrap_or(span), message, lines))
    }

    #[inline]
    pub fn validate_limits(&self) -> Result<(), ActionError> {
        let excess = if self.log.exceeds_event_limit(self.state.bodies.count()) {
            "the events are past the limit of 10 million"
        } else if self.log.get_test_count() > MAX_TEST_COUNT {
            "the bodies and rules that steps have to test are past the limit of 100 million"
        } else {
            return Ok(());
        };
        Err(format!("{excess} in one frame (frame {})", self.get_frame()))
    }

    /// The error for a loop or a chain of rules that runs these `lines` without end.
    #[cold]
    pub fn build_loop_error(&self, span: Span, message: &str, lines: &BTreeSet<Span>) -> Error {
        const MAX_LINE_COUNT: usize = 100;
        let sources = &self.get_map().sources;
        let mut diagnostic = self
            .get_map()
            .create_diagnostic(SpannedError::new(span, format!("{message} (frame {})", self.get_frame())));
        diagnostic.help.extend(
            lines.iter().take(MAX_LINE_COUNT).filter_map(|&span| {
                Some(format!("it runs {}: {}", sources.get_location(span)?, sources.get_text(span)))
            }),
        );
        diagnostic.help.push("a `wait`, a condition or `once` would break the loop".into());
        diagnostic.into()
    }
}
