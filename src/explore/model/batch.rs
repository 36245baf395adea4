//! Any number of inputs and resumed rules in one frame.
//!
//! That differs from one in each frame, because the events that they emit are answered later, and `when` rules are
//! checked only at the end. Sequences are extended one action at a time, until each leaves the frame in a state that
//! a shorter one has. Nothing that follows can tell those two apart, so the search is exhaustive.

use super::abstraction::Model;
use super::frame::{FrameActions, FrameProgress, MoveOutcome, MoveSource};
use super::moves::Prelude;
use super::state::{Timer, VariableValue, WaitStatus};
use crate::explore::goal::GoalStatus;
use crate::explore::limits::UnknownReason;
use crate::explore::slice::EventKey;
use crate::map::BodyId;
use crate::parser::{Error, EventKind};
use crate::world::World;
use rustc_hash::FxHashSet;
use std::cell::OnceCell;
use std::collections::VecDeque;

/// The limit on the sequences of actions that are run for one move.
const MAX_BATCH_COUNT: usize = 1000;

/// The limit on the length of a sequence whose events are compared one by one.
const MAX_QUEUED_ACTION_COUNT: usize = 12;

/// Up to this many actions, the event queue is compared as it is.
const MAX_EXACT_ACTION_COUNT: usize = 2;

const OVERFLOW_REASON: &str =
    "several inputs or ends of a `wait` within one frame have too many different results to list";

/// The state of a world partway through a frame, apart from its event queue.
#[derive(PartialEq, Eq, Hash)]
struct FrameSnapshot {
    values: Vec<VariableValue>,
    player: (VariableValue, [u64; 3], Vec<BodyId>),
    pending_solids: Vec<BodyId>,
    /// Those of earlier frames, and those of this one.
    timers: [Vec<Timer>; 2],
    status: GoalStatus,
    is_stopped: bool,
    is_relocated: bool,
}

/// An event that a rule can match, whether it has a `cause`, and whether it can have gone stale: by a departure, and by
/// a teleport.
type QueuedEvent = (EventKey, [bool; 3]);

/// Decides the rest of a frame: a snapshot and the event queue. If the rules for its last events are independent of the
/// rest, a snapshot from after those rules stands for these events.
type BatchKey = (FrameSnapshot, Vec<QueuedEvent>, Option<FrameSnapshot>);

struct BatchSearch<'a, 'm> {
    model: &'a mut Model<'m>,
    source: &'a MoveSource<'a>,
    /// For the resumed rules, and for the inputs.
    independences: [OnceCell<bool>; 2],
    remaining_count: usize,
    outcomes: Vec<MoveOutcome>,
}

impl Model<'_> {
    /// The outcomes of the move of `source` after each sequence of the actions that its prelude allows.
    pub(super) fn evaluate_batches(
        &mut self,
        world: &mut World,
        source: &MoveSource,
    ) -> Result<Vec<MoveOutcome>, UnknownReason> {
        self.meter.validate_usage()?;
        let remaining_count = if self.has_batch_overflow { 0 } else { MAX_BATCH_COUNT };
        let mut search = BatchSearch {
            model: self,
            source,
            independences: Default::default(),
            remaining_count,
            outcomes: Vec::new(),
        };
        let result = search.search_resumptions(world);
        let BatchSearch { mut outcomes, remaining_count, .. } = search;
        if let Err(error) = result {
            outcomes.push(self.create_error_outcome(source, &error));
        } else if remaining_count == 0 {
            // No claim can hold by exhaustion any more, so later moves need not spend the time.
            self.has_batch_overflow = true;
            outcomes.push(self.create_unmodeled_outcome(source, OVERFLOW_REASON.into()));
        }
        let is_deterministic =
            (outcomes.array_windows()).all(|[a, b]| (a.location_index, &a.codes) == (b.location_index, &b.codes));
        outcomes.iter_mut().for_each(|outcome| outcome.is_certain &= is_deterministic);
        Ok(outcomes)
    }

    fn take_snapshot(&self, world: &World, source: &MoveSource, frame: &FrameProgress) -> FrameSnapshot {
        let position = world.position(self.player).to_array().map(f64::to_bits);
        FrameSnapshot {
            values: source.indices.iter().map(|&index| self.variables[index].read_value(world)).collect(),
            player: (world.state(self.player).into(), position, world.get_contacts(self.player).to_vec()),
            pending_solids: world.iter_pending_enables().collect(),
            timers: [frame.timers.clone(), self.list_started_timers(world, frame)],
            status: self.monitor.get_status(world),
            is_stopped: world.is_stopped(),
            is_relocated: self.has_relocated_player(world),
        }
    }

    /// The events at `indices` that a relevant rule or a goal can match.
    fn list_queued_events(&self, world: &World, indices: impl Iterator<Item = usize>) -> Vec<QueuedEvent> {
        let events = world.events();
        let convert_event = |index: usize| {
            let (event, other) = (&events[index], world.get_other_body(index));
            let key = EventKey { kind: event.kind(), name: event.name(), bodies: [event.actor(), other] };
            let has_later_event = |kinds: &[EventKind]| {
                (events[index + 1..].iter())
                    .any(|later| kinds.contains(&later.kind()) && key.bodies.contains(&later.actor()))
            };
            self.slice.is_observed(&key).then(|| {
                let has_cause = event.contact().is_some_and(|contact| contact.cause.is_some());
                let has_departed = has_later_event(&[EventKind::Remove, EventKind::Disable, EventKind::Respawn]);
                (key, [has_cause, has_departed, has_later_event(&[EventKind::Teleport])])
            })
        };
        indices.filter_map(convert_event).collect()
    }
}

impl BatchSearch<'_, '_> {
    fn pop_actions(&mut self, queue: &mut VecDeque<FrameActions>) -> Option<FrameActions> {
        let actions = queue.pop_front().filter(|_| self.remaining_count > 0)?;
        self.remaining_count -= 1;
        Some(actions)
    }

    /// The events from `chain_index` on were emitted by the actions that the search is extending.
    fn create_key(
        &mut self,
        world: &mut World,
        (actions, frame): (&FrameActions, &FrameProgress),
        chain_index: usize,
        is_for_inputs: bool,
    ) -> Result<BatchKey, Error> {
        let (model, source) = (&*self.model, self.source);
        let action_count = if is_for_inputs { actions.inputs.len() } else { actions.resumed.len() };
        let is_independent = action_count > MAX_EXACT_ACTION_COUNT
            && *self.independences[usize::from(is_for_inputs)].get_or_init(|| {
                let causes = model.list_frame_causes(source.state, source.player_move);
                model.slice.are_chains_independent(&causes, is_for_inputs)
            });
        let end_index = if is_independent { chain_index } else { world.events().len() };
        let snapshot = model.take_snapshot(world, source, frame);
        let events = model.list_queued_events(world, actions.inputs.len()..end_index);
        if !is_independent && action_count > MAX_QUEUED_ACTION_COUNT && events.len() > action_count / 2 {
            self.remaining_count = 0;
        }
        if is_independent {
            world.dispatch_events_before(usize::MAX)?;
        }
        Ok((snapshot, events, is_independent.then(|| model.take_snapshot(world, source, frame))))
    }

    fn search_resumptions(&mut self, world: &mut World) -> Result<(), Error> {
        let (mut queue, mut keys) = (VecDeque::from([FrameActions::default()]), FxHashSet::default());
        if self.source.timers.is_empty() {
            return self.search_inputs(world, &FrameActions::default());
        }
        while let Some(actions) = self.pop_actions(&mut queue) {
            let frame = self.model.begin_frame(world, self.source, &actions)?;
            let has_ended = |timer: &Timer| actions.resumed.iter().any(|&(rule, _)| rule == timer.rule);
            let can_resume = |timer: &&Timer| match timer.is_timed() {
                true if self.source.player_move.prelude == Prelude::Retry => false,
                true => {
                    !has_ended(timer)
                        || self.source.timers.iter().any(|old| old.rule == timer.rule && old.has_simultaneous_runs)
                }
                false => true,
            };
            let resumable: Vec<_> = frame.timers.iter().filter(can_resume).copied().collect();
            if !keys.insert((self.create_key(world, (&actions, &frame), 0, false)?, resumable.clone())) {
                continue;
            }
            for timer in resumable {
                queue.extend(timer.list_remaining_counts().iter().map(|&count| FrameActions {
                    resumed: [&actions.resumed[..], &[(timer.rule, count)]].concat(),
                    inputs: Vec::new(),
                }));
            }
            if frame.timers.iter().all(|timer| timer.status != WaitStatus::Ready) {
                self.search_inputs(world, &actions)?;
            }
        }
        Ok(())
    }

    /// Adds the outcomes of the rules that `prefix` resumes, with each sequence of inputs.
    fn search_inputs(&mut self, world: &mut World, prefix: &FrameActions) -> Result<(), Error> {
        let source = self.source;
        let inputs = if source.player_move.prelude == Prelude::Batch { &self.model.map.inputs[..] } else { &[] };
        let (mut queue, mut keys) = (VecDeque::from([prefix.clone()]), FxHashSet::default());
        while let Some(actions) = self.pop_actions(&mut queue) {
            let mut frame = self.model.begin_frame(world, source, &actions)?;
            if !self.model.apply_motions(world, source, &mut frame) {
                break;
            }
            let chain_index = world.events().len();
            world.dispatch_events_before(actions.inputs.len())?;
            if !inputs.is_empty() && !keys.insert(self.create_key(world, (&actions, &frame), chain_index, true)?) {
                continue;
            }
            if self.model.monitor.get_status(world) != GoalStatus::Met {
                queue.extend(inputs.iter().map(|input| FrameActions {
                    inputs: [&actions.inputs[..], &[input.name]].concat(),
                    resumed: actions.resumed.clone(),
                }));
            }
            self.outcomes.push(self.model.finish_frame(world, source, frame)?);
        }
        Ok(())
    }
}
