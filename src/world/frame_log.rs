//! The events of the current frame, and the count of the work that it has taken.

use super::event::{Event, EventKinds};
use crate::map::BodyId;
use crate::parser::EventKind;
use glam::DVec3;
use rustc_hash::FxHashSet;
use std::cell::Cell;

/// In one frame, beyond four for each body.
pub const MAX_EVENT_COUNT: usize = 10_000_000;

#[derive(Clone)]
pub struct FrameLog {
    pub events: Vec<Event>,
    /// The corners of the `move` events, each with its event's index.
    pub move_corners: Vec<(usize, DVec3)>,
    /// `move` and `collision` come on every frame, so they are emitted only if something reads them.
    pub emits_moves: bool,
    pub emits_collisions: bool,
    /// The pairs that have had a `collision`, among those that can have two.
    pub collided_pairs: FxHashSet<(BodyId, BodyId)>,
    /// The bodies and rules that steps have had to test. It counts results, never broad-phase candidates, so that it
    /// is the same with and without the caches.
    test_count: Cell<usize>,
    has_overflowed: bool,
}

impl FrameLog {
    pub fn new(enabled_events: EventKinds) -> Self {
        Self {
            events: vec![Event::Start],
            move_corners: Vec::new(),
            emits_moves: enabled_events.contains(EventKind::Move),
            emits_collisions: enabled_events.contains(EventKind::Collision),
            collided_pairs: FxHashSet::default(),
            test_count: Cell::new(0),
            has_overflowed: false,
        }
    }

    pub fn clear(&mut self) {
        // Frame 0 of a large map has many times the events of a later one.
        if self.events.first() == Some(&Event::Start) {
            self.events = Vec::new();
        }
        self.events.clear();
        self.move_corners.clear();
        self.collided_pairs.clear();
        self.test_count.set(0);
    }

    pub fn emit_body_event(&mut self, kind: EventKind, actor: BodyId, pos: DVec3) {
        self.events.push(Event::Body { kind, actor, pos });
    }

    /// If so, the frame is left unfinished and the world fails.
    pub fn exceeds_event_limit(&self, body_count: usize) -> bool {
        self.has_overflowed || self.events.len() > MAX_EVENT_COUNT + 4 * body_count
    }

    /// For a frame that is known to exceed the limit before its events are emitted.
    pub fn record_overflow(&mut self) {
        self.has_overflowed = true;
    }

    pub fn record_tests(&self, count: usize) {
        self.test_count.set(self.test_count.get() + count);
    }

    pub fn get_test_count(&self) -> usize {
        self.test_count.get()
    }
}
