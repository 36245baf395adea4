//! The sequences of motions that fit in one frame, and so happen before any rule runs.

use super::abstraction::Model;
use super::moves::{Motion, PlayerMove, Prelude};
use super::state::PlayerState;
use crate::explore::slice::{EventKey, Variable};
use crate::parser::EventKind;

/// The limit on the sequences of borders that are within one frame's distance of each other, for one location.
const MAX_SEQUENCE_COUNT: usize = 5000;

impl Model<'_> {
    /// The moves that do several things before any rule runs. `None` if there are too many.
    pub fn list_compound_moves(&mut self, state: &PlayerState) -> Option<Vec<PlayerMove>> {
        let mut sequences: Vec<_> = self.list_first_motions(state).into_iter().map(|motion| vec![motion]).collect();
        let mut index = 0;
        while index < sequences.len() {
            let extensions = self.list_extensions(state, &sequences[index]);
            sequences.extend(extensions);
            if sequences.len() > MAX_SEQUENCE_COUNT {
                return None;
            }
            index += 1;
        }
        sequences.retain(|motions| motions.iter().any(|&motion| self.is_motion_observed(motion)));
        let has_actions = !self.map.inputs.is_empty() || !self.timer_indices.is_empty();
        let prelude = if has_actions { Prelude::Batch } else { Prelude::None };
        sequences.push(Vec::new());
        sequences.retain(|motions| has_actions || motions.len() > 1);
        let counters = (0..self.variables.len()).filter(|&index| self.variables[index].domain.has_gaps());
        let exits = counters.map(|index| PlayerMove { prelude: Prelude::LeaveInterval(index), motions: Vec::new() });
        Some(sequences.into_iter().map(|motions| PlayerMove { prelude, motions }).chain(exits).collect())
    }

    /// Whether it can matter that `motion` has its frame in common with other things.
    fn is_motion_observed(&self, motion: Motion) -> bool {
        let is_observed = |index: usize| {
            let shape = &self.shapes.shapes[index];
            // A resumed rule can open a door for just the move of its frame.
            let is_door = |id| !self.timer_indices.is_empty() && self.is_state_variable(Variable::Body(id));
            shape.is_observed || shape.get_body().is_some_and(is_door)
        };
        match motion {
            Motion::Jump => self.slice.is_observed(&EventKey::from_actor(EventKind::Jump, self.player)),
            _ => motion.get_portal().is_none() || self.list_met_shapes(motion).into_iter().any(is_observed),
        }
    }

    /// `motions`, followed by each motion that can come next within the same frame.
    fn list_extensions(&mut self, state: &PlayerState, motions: &[Motion]) -> Vec<Vec<Motion>> {
        let last_crossing = motions.iter().rev().find_map(|motion| motion.get_crossed_portal());
        let region_index = last_crossing.map_or(state.region_index, |index| self.partition.portals[index].target);
        let candidates = match motions[motions.len() - 1] {
            Motion::Shift => Vec::new(),
            Motion::Jump if !self.is_motion_observed(Motion::Jump) => Vec::new(),
            vertical @ (Motion::Ascend | Motion::Descend) => {
                let count = motions.iter().filter(|&&motion| motion == vertical).count();
                let can_go_on =
                    self.has_observed_shape(region_index) && count < self.count_frame_heights(state, vertical);
                Vec::from_iter(can_go_on.then_some(vertical))
            }
            _ => {
                let mut candidates = self.list_portal_motions(region_index);
                candidates.retain(|&next| self.can_follow(motions, next) && self.is_near_pushed_solids(state, next));
                // The vertical move comes after the one on the ground.
                let is_rising = motions[0] == Motion::Jump || state.flight.is_some_and(|flight| flight.is_rising);
                candidates.extend(is_rising.then_some(Motion::Ascend));
                candidates.extend(state.flight.map(|_| Motion::Descend));
                candidates
            }
        };
        candidates.into_iter().map(|next| [motions, &[next]].concat()).collect()
    }

    /// Whether one frame's move can reach the portal of `next` after `motions`.
    fn can_follow(&mut self, motions: &[Motion], next: Motion) -> bool {
        let portal_index = next.get_portal().expect("`next` meets a portal");
        let mut earlier_portals = motions.iter().filter_map(|motion| motion.get_portal());
        if !earlier_portals
            .all(|index| self.ranges.are_portals_near(&self.partition, [index, portal_index], self.frame_distance))
        {
            return false;
        }
        // A move has one contact with a solid, however often it hits that.
        if matches!(next, Motion::Push(_)) && motions.contains(&next) {
            return false;
        }
        let met_shapes: Vec<_> = motions.iter().flat_map(|&motion| self.list_met_shapes(motion)).collect();
        self.list_met_shapes(next).into_iter().all(|shape_index| {
            // A move can enter and leave a shape, which matters only if that is observed.
            match met_shapes.iter().filter(|&&met| met == shape_index).count() {
                0 => true,
                _ if !self.shapes.shapes[shape_index].is_observed => false,
                1 => true,
                count => count < 2 * self.count_passes(shape_index, portal_index),
            }
        })
    }
}
