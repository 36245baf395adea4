//! The outcomes of one move for one combination of values of its dependencies.

use super::abstraction::Model;
use super::frame::{FrameActions, FrameSummary, MoveOutcome, MoveSource};
use super::moves::{Motion, PlayerMove, Prelude};
use super::state::{ModelLocation, PlayerState, VariableValue, WaitStatus};
use crate::explore::limits::UnknownReason;
use crate::world::World;

impl Model<'_> {
    /// `codes` are the values of the variables at `indices`, which are the move's dependencies. There is no outcome if
    /// the move is impossible, and there are several if the state does not determine which rules resume.
    pub fn evaluate_move(
        &mut self,
        world: &mut World,
        (state, player_move): (&PlayerState, &PlayerMove),
        (indices, codes): (&[usize], &[usize]),
    ) -> Result<Vec<MoveOutcome>, UnknownReason> {
        let iter_timers = |(&index, &code): (&usize, &usize)| self.variables[index].get_timers(code).iter().copied();
        let mut timers: Vec<_> = indices.iter().zip(codes).flat_map(iter_timers).collect();
        timers.sort_unstable();
        for portal_index in player_move.motions.iter().filter_map(|motion| motion.get_portal()) {
            for &timer in &timers {
                if !self.is_in_timer_range(timer, portal_index)? {
                    return Ok(Vec::new());
                }
            }
        }
        let source = &MoveSource { state, player_move, indices, codes, timers };
        let has_ready_timer = source.timers.iter().any(|timer| timer.status == WaitStatus::Ready);
        let candidates = match player_move.prelude {
            Prelude::LeaveInterval(index) => return Ok(self.list_interval_exits(source, index)),
            Prelude::Batch => return self.evaluate_batches(world, source),
            Prelude::Retry if has_ready_timer => return self.evaluate_batches(world, source),
            Prelude::None if !has_ready_timer => vec![FrameActions::default()],
            Prelude::Input(name) if !has_ready_timer => vec![FrameActions { inputs: vec![name], resumed: Vec::new() }],
            Prelude::Expire(index) if !has_ready_timer => (source.timers.iter())
                .filter(|timer| timer.is_timed() && self.find_timer_variable(timer.rule) == Some(index))
                .flat_map(|timer| timer.list_remaining_counts().iter().map(|&count| (timer.rule, count)))
                .map(|resumption| FrameActions { inputs: Vec::new(), resumed: vec![resumption] })
                .collect(),
            _ => Vec::new(),
        };
        let mut outcomes: Vec<_> =
            candidates.iter().filter_map(|actions| self.run_frame(world, source, actions)).collect();
        if let [outcome] = &mut outcomes[..]
            && outcome.is_certain
            && !matches!(player_move.motions[..], [] | [Motion::Shift | Motion::Retreat])
        {
            outcome.is_certain = self.can_move_freely(world, source);
        }
        Ok(outcomes)
    }

    fn list_interval_exits(&mut self, source: &MoveSource, index: usize) -> Vec<MoveOutcome> {
        let location_index = self.locations.intern_value(&ModelLocation::Active(source.state.clone()));
        let variable = &mut self.variables[index];
        let exits = variable.find_merged_value(source.codes[0]).map(|value| variable.domain.list_exits(value));
        let create_outcome = |value| {
            let code =
                variable.encode_value(VariableValue::Counter(value)).expect("a counter has a code for each exit");
            MoveOutcome { location_index, codes: vec![code], is_certain: false, summary: FrameSummary::default() }
        };
        exits.into_iter().flatten().map(create_outcome).collect()
    }

    /// `None` if the move is impossible.
    fn run_frame(&mut self, world: &mut World, source: &MoveSource, actions: &FrameActions) -> Option<MoveOutcome> {
        let result = self.begin_frame(world, source, actions).and_then(|mut frame| {
            let is_possible = self.apply_motions(world, source, &mut frame);
            is_possible.then(|| self.finish_frame(world, source, frame)).transpose()
        });
        result.unwrap_or_else(|error| Some(self.create_error_outcome(source, &error)))
    }

    /// Whether the `collision` events on the way to a border leave the state of `source` as it is.
    fn can_move_freely(&mut self, world: &mut World, source: &MoveSource) -> bool {
        if !self.iter_region_bodies(source.state.region_index).any(|id| self.has_collision_rule(id)) {
            return true;
        }
        let player_move = &PlayerMove { prelude: Prelude::None, motions: vec![Motion::Shift] };
        let shift = MoveSource { player_move, timers: source.timers.clone(), ..*source };
        self.run_frame(world, &shift, &FrameActions::default()).is_some_and(|outcome| {
            outcome.codes == source.codes && self.find_player_state(outcome.location_index) == Some(source.state)
        })
    }
}
