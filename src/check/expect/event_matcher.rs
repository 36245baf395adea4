//! Counts the matches of one expected event of an `expect` line.

use crate::map::Frame;
use crate::parser::syntax::{Deadline, ExpectedEvent};
use crate::world::Event;
use smallvec::SmallVec;
use std::ops::RangeInclusive;

/// The maximum number of matching events kept for the failure message.
const MAX_EXAMPLE_COUNT: usize = 5;

/// An event with its frame.
#[derive(Clone, Copy)]
pub struct ObservedEvent {
    pub frame: Frame,
    pub event: Event,
}

pub struct EventMatcher {
    pub expected: ExpectedEvent,
    /// The index of the matcher that `then` orders before this one.
    pub predecessor_index: Option<usize>,
    /// The number of matches inside the frame window. `examples` has the first of them.
    pub match_count: u64,
    pub examples: SmallVec<ObservedEvent, 1>,
    /// The match outside the frame window that is nearest to it.
    pub nearest_event: Option<ObservedEvent>,
    /// The most recent match inside the frame window that occurred before the predecessor was complete.
    pub out_of_order_event: Option<ObservedEvent>,
    /// The first and the most recent match that completed the sequence up to this event. The most recent is the best
    /// choice for a `within` on the next event.
    pub first_completion: Option<ObservedEvent>,
    pub last_completion: Option<ObservedEvent>,
    /// Of the matches that were too late for `within`, the one with the least delay, after its predecessor.
    pub late_pair: Option<[ObservedEvent; 2]>,
    /// With `times`, the predecessor's last completion before the first match.
    initial_predecessor: Option<ObservedEvent>,
}

/// The number of frames from the first event to the second.
pub fn get_delay([earlier, later]: &[ObservedEvent; 2]) -> u64 {
    later.frame - earlier.frame
}

impl EventMatcher {
    pub fn new(expected: ExpectedEvent, predecessor_index: Option<usize>) -> Self {
        Self {
            expected,
            predecessor_index,
            match_count: 0,
            examples: SmallVec::new(),
            nearest_event: None,
            out_of_order_event: None,
            first_completion: None,
            last_completion: None,
            late_pair: None,
            initial_predecessor: None,
        }
    }

    pub fn get_required_count(&self) -> u64 {
        self.expected.expected_count.map_or(1, u64::from)
    }

    /// Returns the frames that satisfy `after` and the deadline.
    pub fn get_frame_window(&self, fps: u32) -> RangeInclusive<Frame> {
        let first_frame = Frame(self.expected.after_time.map_or(0, |time| time.to_frames(fps) + 1));
        match self.expected.deadline {
            Some(Deadline::At(time)) => Frame(time.to_frames(fps))..=Frame(time.to_frames(fps)),
            Some(Deadline::By(time)) => first_frame..=Frame(time.to_frames(fps)),
            None => first_frame..=Frame(u64::MAX),
        }
    }

    /// Records a matching event. `predecessor` is the predecessor's last completion before `observed`.
    pub fn record_match(&mut self, observed: ObservedEvent, predecessor: Option<ObservedEvent>, fps: u32) {
        let frame_window = self.get_frame_window(fps);
        if !frame_window.contains(&observed.frame) {
            let get_frame_distance = |ObservedEvent { frame, .. }| {
                frame_window.start().0.saturating_sub(frame.0).max(frame.0.saturating_sub(frame_window.end().0))
            };
            self.nearest_event = self
                .nearest_event
                .filter(|&nearest_event| get_frame_distance(nearest_event) <= get_frame_distance(observed))
                .or(Some(observed));
            return;
        }
        self.match_count += 1;
        if self.examples.len() < MAX_EXAMPLE_COUNT {
            self.examples.push(observed);
        }
        if self.predecessor_index.is_some() && predecessor.is_none() {
            self.out_of_order_event = Some(observed);
        }
        if self.match_count == 1 {
            self.initial_predecessor = predecessor;
        }
        match self.expected.expected_count {
            None => self.complete_sequence(observed, predecessor, fps),
            Some(count) if u64::from(count) == self.match_count => {
                self.complete_sequence(observed, self.initial_predecessor, fps)
            }
            Some(_) => {}
        }
    }

    /// Records `observed` as a completion, if it follows `predecessor` as `then` and `within` require.
    fn complete_sequence(&mut self, observed: ObservedEvent, predecessor: Option<ObservedEvent>, fps: u32) {
        match (predecessor.map(|predecessor| [predecessor, observed]), self.expected.max_delay) {
            (None, _) if self.predecessor_index.is_some() => {}
            (Some(pair), Some(max_delay)) if get_delay(&pair) > max_delay.to_frames(fps) => {
                self.late_pair = self.late_pair.into_iter().chain([pair]).min_by_key(get_delay);
            }
            _ => {
                self.first_completion.get_or_insert(observed);
                self.last_completion = Some(observed);
            }
        }
    }

    /// The frame that a run must reach to check an expected count: the deadline, or else the first that counts.
    pub fn find_required_frame(&self, fps: u32) -> Option<Frame> {
        let frame_window = self.expected.expected_count.map(|_| self.get_frame_window(fps))?;
        Some(*if self.expected.deadline.is_some() { frame_window.end() } else { frame_window.start() })
    }

    pub fn has_expected_count(&self) -> bool {
        self.expected
            .expected_count
            .map_or(self.match_count > 0, |expected_count| self.match_count == u64::from(expected_count))
    }

    pub fn is_satisfied(&self) -> bool {
        self.has_expected_count() && (self.get_required_count() == 0 || self.last_completion.is_some())
    }
}
