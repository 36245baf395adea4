//! The state of a world between steps.

use super::world::World;
use crate::map::{BodyId, BodySize, Frame, InstanceName, Map, RoomId};
use crate::parser::syntax::{Condition, EventPattern, SelectorKey};
use crate::parser::{Name, Span, split_instance_number};
use crate::world::event::Event;
use crate::world::logic::{
    AssertionFailure, ConditionEvaluator, ObservedValue, PatternIndex, StuckWalk, list_matching_patterns,
};
use crate::world::state::{Bindings, BodySet, State};
use glam::DVec3;
use smallvec::SmallVec;
use std::borrow::Cow;

impl<'m> World<'m> {
    pub(super) fn get_body_set(&self) -> &BodySet<'m> {
        &self.simulation.state.bodies
    }

    /// The map that it runs.
    pub fn map(&self) -> &'m Map {
        self.get_body_set().map
    }

    /// The frame last run.
    pub fn frame(&self) -> Frame {
        self.get_body_set().frame
    }

    /// The frame on which the map's `frames` line ends a run, at this world's rate.
    pub fn last_frame(&self) -> Option<Frame> {
        self.map().get_frame_count(self.fps()).map(Frame)
    }

    /// Frames a second.
    pub fn fps(&self) -> u32 {
        self.get_body_set().fps
    }

    /// The events of the frame last run, in order.
    pub fn events(&self) -> &[Event] {
        &self.simulation.log.events
    }

    /// Whether a `stop` step has run.
    pub fn is_stopped(&self) -> bool {
        self.simulation.state.is_stopped
    }

    /// Every body so far, spawned and removed ones too.
    pub fn bodies(&self) -> impl Iterator<Item = BodyId> + use<> {
        self.get_body_set().iter_ids()
    }

    /// The body that traces call `name`: `coin` is the first coin, `coin#2` the second.
    pub fn find(&self, name: &str) -> Option<BodyId> {
        let (name, number) = split_instance_number(name);
        let name = self.map().names.find_name(name)?;
        self.simulation
            .state
            .selectors
            .iter_named(
                self.map(),
                number.map_or(SelectorKey::Name(name), |number| SelectorKey::Numbered(name, number)),
            )
            .next()
    }

    /// A body's name in traces.
    pub fn name(&self, body: BodyId) -> Cow<'m, str> {
        self.get_body_set().get_label(body).format_name(&self.map().names)
    }

    /// A room's name, if it has one.
    pub fn room_name(&self, room: RoomId) -> Option<&'m str> {
        self.map().get_room(room).name.map(|name| self.map().spell(name))
    }

    /// A cylinder's position, or a box's or polygon's mean corner at its base.
    pub fn position(&self, body: BodyId) -> DVec3 {
        self.get_body_set().get_position(body)
    }

    /// Whether a body is present, disabled or removed.
    pub fn state(&self, body: BodyId) -> State {
        self.get_body_set().get(body).state
    }

    /// Every contact that is open, as (mover, other body): in the movers' order, then as declared.
    pub fn touching(&self) -> impl Iterator<Item = (BodyId, BodyId)> {
        self.get_body_set()
            .iter_ids_in_turn_order()
            .flat_map(|id| self.simulation.state.contacts.get_contacts(id).iter().map(move |&other| (id, other)))
    }

    /// The value of one of the map's counters, or with an `owner`, of a body's own.
    pub fn counter(&self, owner: Option<BodyId>, name: &str) -> Option<i64> {
        self.simulation.state.counters.get(owner, self.map().names.find_name(name)?)
    }

    /// Every counter as (owner, name, value): the map's as declared, then each body's.
    pub fn counters(&self) -> impl Iterator<Item = (Option<BodyId>, Name, i64)> {
        self.simulation.state.counters.iter(self.map())
    }

    /// The frame on which the map's recordings end; 0 if it has none.
    pub(crate) fn get_last_replayed_frame(&self) -> Frame {
        self.simulation.state.get_last_replayed_frame()
    }

    /// The corners of the path of the event at `event_index`, if that is a `move` that was not straight.
    pub(crate) fn get_move_corners(&self, event_index: usize) -> impl Iterator<Item = DVec3> {
        let corners = &self.simulation.log.move_corners;
        let corners = &corners[corners.partition_point(|&(index, _)| index < event_index)..];
        corners.iter().take_while(move |&&(index, _)| index == event_index).map(|&(_, corner)| corner)
    }

    /// Itself, or the body that it was spawned from.
    pub(crate) fn get_declared_id(&self, body: BodyId) -> BodyId {
        self.get_body_set().get_declared_id(body)
    }

    /// The instance names of the bodies from `first_index` on.
    pub(crate) fn iter_instance_names(&self, first_index: usize) -> impl Iterator<Item = InstanceName> {
        let bodies = self.get_body_set();
        (first_index as u32..bodies.count() as u32).map(|index| bodies.get_label(BodyId(index)))
    }

    pub(crate) fn get_size(&self, body: BodyId) -> BodySize {
        self.get_body_set().get(body).size
    }

    pub(crate) fn is_mover(&self, body: BodyId) -> bool {
        self.get_body_set().get(body).is_mover()
    }

    /// `Err` has the operands of a condition that is false.
    pub(crate) fn check_condition(&self, condition: &Condition) -> Result<(), Vec<ObservedValue>> {
        let simulation = &self.simulation;
        ConditionEvaluator::new(&simulation.state, &simulation.space, &simulation.log, Bindings::default())
            .check_condition(condition)
    }

    /// The indices of the patterns that match the event at `event_index`.
    pub(crate) fn list_matching_patterns<'p>(
        &self,
        event_index: usize,
        patterns: &PatternIndex,
        get_pattern: impl Fn(u32) -> &'p EventPattern,
    ) -> SmallVec<u32, 8> {
        list_matching_patterns(
            &self.simulation.state,
            &self.simulation.queue,
            &self.events()[event_index],
            event_index,
            patterns,
            get_pattern,
        )
    }

    /// Whether any run of the `expect` step at `span` has been reached.
    pub(crate) fn has_reached(&self, span: Span) -> bool {
        self.simulation.report.reached_assertions.contains(&span)
    }

    pub(crate) fn get_execution_counts(&self) -> &crate::world::logic::ExecutionCounts {
        &self.simulation.report.execution_counts
    }

    /// Each body's latest `walk` that gave up.
    pub(crate) fn iter_stuck_walks(&self) -> impl Iterator<Item = &StuckWalk> {
        self.simulation.report.stuck_walks.values()
    }

    /// The first failure of each `expect` step.
    pub(crate) fn get_assertion_failures(&self) -> &[AssertionFailure] {
        &self.simulation.report.assertion_failures
    }
}
