//! One frame of a play: its events are queued in a world, and the interpreter runs the rules.

use super::abstraction::Model;
use super::moves::{Motion, PlayerMove, Prelude};
use super::state::{Anchor, Flight, HeightKey, ModelLocation, PlayerState, Timer, VariableValue, WaitStatus};
use crate::explore::limits::UnknownReason;
use crate::map::BodyId;
use crate::parser::{Error, EventKind, Name};
use crate::world::{State, SuspendedRule, World};
use glam::{DVec2, Vec3Swizzles};

/// A move, and the state that it starts from.
pub struct MoveSource<'a> {
    pub state: &'a PlayerState,
    pub player_move: &'a PlayerMove,
    /// The indices of the move's dependencies, and their codes.
    pub indices: &'a [usize],
    pub codes: &'a [usize],
    /// In ascending order.
    pub timers: Vec<Timer>,
}

/// What happens in a frame before the player moves, in order.
#[derive(Clone, Default)]
pub struct FrameActions {
    pub inputs: Vec<Name>,
    /// Each run whose `wait` ends or is tried, with the `run_count` that this leaves.
    pub resumed: Vec<(SuspendedRule, u8)>,
}

/// What happened in a frame, apart from its effect on the state.
#[derive(Clone, Default, PartialEq)]
pub struct FrameSummary {
    pub inputs: Vec<Name>,
    /// Each `wait` that ended, and whether other runs are still in it.
    pub ended_waits: Vec<(SuspendedRule, bool)>,
    pub started_waits: Vec<SuspendedRule>,
    /// Where a rule teleported or respawned the player.
    pub arrival: Option<DVec2>,
    /// The player was respawned, which restarts its script.
    pub is_respawn: bool,
    /// The last observed body that the move touched.
    pub touched_body: Option<BodyId>,
}

impl FrameSummary {
    /// Whether a `wait` began or ended, or the player was relocated.
    pub fn affects_timing(&self) -> bool {
        !self.has_same_timing(&Self::default())
    }

    pub fn has_same_timing(&self, other: &Self) -> bool {
        (&self.ended_waits, &self.started_waits, self.arrival)
            == (&other.ended_waits, &other.started_waits, other.arrival)
    }
}

pub struct MoveOutcome {
    pub location_index: usize,
    /// Of the move's dependencies.
    pub codes: Vec<usize>,
    /// The move is possible from every real state that its source stands for.
    pub is_certain: bool,
    pub summary: FrameSummary,
}

/// A frame in progress.
pub struct FrameProgress {
    pub state: PlayerState,
    pub contacts: Vec<BodyId>,
    /// Each contact that began (true) or ended, in path order.
    pub changes: Vec<(BodyId, bool)>,
    pub is_certain: bool,
    /// The timers of earlier frames that are still pending.
    pub timers: Vec<Timer>,
    pub summary: FrameSummary,
    /// For each resumed run that has reached another `wait`, the status of the one that ended.
    previous_statuses: Vec<WaitStatus>,
    is_relocated_before_move: bool,
}

impl Model<'_> {
    pub(super) fn has_relocated_player(&self, world: &World) -> bool {
        world.has_body_event(&[EventKind::Teleport, EventKind::Respawn], self.player)
    }

    /// Puts `world` in the state of `source`, queues the inputs of `actions`, and resumes its rules.
    pub(super) fn begin_frame(
        &self,
        world: &mut World,
        source: &MoveSource,
        actions: &FrameActions,
    ) -> Result<FrameProgress, Error> {
        self.restore_state(world, source.state, source.indices, source.codes);
        actions.inputs.iter().for_each(|&name| world.queue_signal(name, self.player));
        let (mut timers, mut previous_statuses) = (source.timers.clone(), Vec::new());
        let mut summary = FrameSummary { inputs: actions.inputs.clone(), ..FrameSummary::default() };
        for &(rule, remaining_count) in &actions.resumed {
            let timer = timers.iter_mut().find(|timer| timer.rule == rule).expect("a resumed rule has a timer");
            if world.evaluate_wait_condition(rule) == Some(false) {
                timer.status = WaitStatus::Blocked;
                continue;
            }
            world.resume_rule(rule)?;
            previous_statuses.resize(world.list_suspended_rules().len(), timer.status);
            timer.run_count = remaining_count;
            timer.has_simultaneous_runs &= remaining_count > 1;
            summary.ended_waits.push((rule, remaining_count > 0));
        }
        timers.retain(|timer| timer.run_count > 0);
        let (contacts, mut state) = (world.get_contacts(self.player).to_vec(), source.state.clone());
        state.pushed_solids.retain(|id| contacts.contains(id));
        let is_certain = !source.timers.iter().any(|timer| timer.is_timed())
            && (state.flight.is_none() || source.player_move.motions == [Motion::Descend]);
        Ok(FrameProgress {
            state,
            contacts,
            changes: Vec::new(),
            is_certain,
            timers,
            summary,
            previous_statuses,
            is_relocated_before_move: self.has_relocated_player(world),
        })
    }

    /// Moves the player, and queues the events of that. False if the move is impossible.
    pub(super) fn apply_motions(&mut self, world: &mut World, source: &MoveSource, frame: &mut FrameProgress) -> bool {
        let (player, motions, contacts) = (self.player, &source.player_move.motions, frame.contacts.clone());
        if motions.is_empty() {
            return true;
        }
        if frame.is_relocated_before_move
            || world.state(player) != State::Present
            || !motions.iter().all(|&motion| self.apply_motion(world, frame, motion).is_some())
        {
            return false;
        }
        let changed: Vec<_> =
            contacts.into_iter().filter(|&id| frame.changes.iter().any(|change| change.0 == id)).collect();
        world.restore_contacts(player, &changed);
        world.queue_collisions(player);
        world.restore_contacts(player, &changed);
        for (index, &(id, is_touch)) in frame.changes.iter().enumerate() {
            let is_repeated = frame.changes[..index].contains(&(id, true));
            world.queue_contact_change(player, id, is_touch, is_repeated);
        }
        if !world.is_in_bounds(world.position(player)) {
            world.restore_frozen(player, true);
            world.queue_body_event(EventKind::Bounds, player);
        }
        true
    }

    /// The timers for the runs that have reached a `wait` in this frame, in ascending order.
    pub(super) fn list_started_timers(&self, world: &World, frame: &FrameProgress) -> Vec<Timer> {
        let mut timers = Vec::new();
        for (index, (rule, frame_count)) in world.list_suspended_rules().into_iter().enumerate() {
            let status = match frame.previous_statuses.get(index) {
                Some(&WaitStatus::Timed { anchor, frame_count: earlier_count }) => {
                    WaitStatus::Timed { anchor, frame_count: earlier_count + frame_count }
                }
                _ => WaitStatus::Timed { anchor: None, frame_count },
            };
            if let Some(timer) = self.create_timer(world, rule, status) {
                timer.merge_into(&mut timers, true);
            }
        }
        timers
    }

    /// Runs the rules, and reads the new state.
    pub(super) fn finish_frame(
        &mut self,
        world: &mut World,
        source: &MoveSource,
        mut frame: FrameProgress,
    ) -> Result<MoveOutcome, Error> {
        world.dispatch_queued_events()?;
        let (position, last_portal) = (world.position(self.player), source.player_move.find_last_portal());
        let (mut region_index, mut flight) = (Some(frame.state.region_index), frame.state.flight);
        let last_border = last_portal.map(|index| self.partition.find_undirected_portal(index));
        let mut origin = Some(last_border.map_or(Anchor::Region(frame.state.region_index), Anchor::Portal));
        if self.has_relocated_player(world) {
            frame.summary.arrival = Some(position.xz());
            frame.summary.is_respawn = world.has_body_event(&[EventKind::Respawn], self.player);
            region_index = self.find_region(position.xz());
            origin = region_index.map(Anchor::Region);
            // A teleport keeps the velocity of a jump, which then rises by no more than its whole height.
            flight = flight.zip(origin).map(|(Flight { is_rising, .. }, origin)| Flight {
                origin,
                takeoff_y: HeightKey::new(position.y),
                is_jump: is_rising,
                is_rising,
                is_inherited: true,
                ended_wait: None,
            });
        }
        for timer in self.list_started_timers(world, &frame) {
            frame.summary.started_waits.push(timer.rule);
            timer.merge_into(&mut frame.timers, false);
        }
        for timer in &mut frame.timers {
            match &mut timer.status {
                WaitStatus::Timed { anchor, .. } => {
                    *anchor = anchor.filter(|_| frame.summary.arrival.is_none()).or(origin)
                }
                status => *status = WaitStatus::from_condition(world.evaluate_wait_condition(timer.rule) == Some(true)),
            }
        }
        let touches = frame.changes.iter().filter(|change| change.1).map(|change| change.0);
        frame.summary.touched_body = touches.rev().find(|id| self.shapes.observed_bodies.contains(id));

        let is_batch = source.player_move.prelude == Prelude::Batch;
        if let Some(index) = region_index.filter(|_| is_batch && frame.is_relocated_before_move)
            && self.can_change_contacts(index, position.xz(), flight.is_some())
        {
            let reason = "proofs do not cover a teleport after a `wait` to within one frame's move of a border";
            return Ok(self.create_unmodeled_outcome(source, reason.into()));
        }
        for (&index, &code) in source.indices.iter().zip(source.codes) {
            let variable = &self.variables[index];
            if let Some(old) = variable.find_merged_value(code)
                && let VariableValue::Counter(new) = variable.read_value(world)
            {
                frame.is_certain &= old == new;
                if !variable.domain.covers_change(old, new) {
                    let reason = "a counter that is compared with a very large number can take many steps in one frame";
                    return Ok(self.create_unmodeled_outcome(source, reason.into()));
                }
            }
        }
        let mut location = self.read_location(world, (region_index, origin), flight, &frame.timers);
        // A floor that goes at the end of a `wait` drops the player within the range of that.
        if let ModelLocation::Active(PlayerState { flight: Some(new_flight), .. }) = &mut location
            && flight.is_none()
            && frame.summary.arrival.is_none()
        {
            let has_ended = |timer: &&Timer| frame.summary.ended_waits.iter().any(|ended| ended.0 == timer.rule);
            new_flight.ended_wait = source.timers.iter().filter(has_ended).find_map(|timer| match timer.status {
                WaitStatus::Timed { anchor, frame_count } => Some((anchor?, frame_count + 1)),
                _ => None,
            });
        }
        let codes = match location {
            ModelLocation::Active(_) | ModelLocation::Removed => self.read_codes(world, source.indices, &frame.timers),
            _ => Ok(source.codes.to_vec()),
        };
        let FrameProgress { is_certain, summary, .. } = frame;
        Ok(match codes {
            Ok(codes) => {
                MoveOutcome { location_index: self.locations.intern_value(&location), codes, is_certain, summary }
            }
            Err(reason) => self.create_unmodeled_outcome(source, reason),
        })
    }

    pub(super) fn create_unmodeled_outcome(&mut self, source: &MoveSource, reason: UnknownReason) -> MoveOutcome {
        let location_index = self.locations.intern_value(&ModelLocation::Unmodeled(reason));
        MoveOutcome {
            location_index,
            codes: source.codes.to_vec(),
            is_certain: false,
            summary: FrameSummary::default(),
        }
    }

    pub(super) fn create_error_outcome(&mut self, source: &MoveSource, error: &Error) -> MoveOutcome {
        self.create_unmodeled_outcome(source, format!("a play ends in an error: {}", error.diagnostics[0].message))
    }
}
