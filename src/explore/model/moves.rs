//! What the player can attempt in one frame, and the variables that this can involve.

use super::abstraction::{Model, MoveDependencies};
use super::state::PlayerState;
use crate::explore::slice::{EventKey, FrameCauses, Proximity, Variable};
use crate::map::BodyId;
use crate::parser::{EventKind, Name};

/// What happens in a frame before the player moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Prelude {
    None,
    Input(Name),
    /// A timed `wait` of the variable at this index ends.
    Expire(usize),
    /// The `wait until` steps are tried, of which one is ready.
    Retry,
    /// Any number of these.
    Batch,
    /// The counter at this index turns out to have left the interval that its value stands for. It takes no frame.
    LeaveInterval(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Motion {
    /// Goes through the portal at this index.
    Cross(usize),
    /// The same, but onto a low one-way solid and not into it.
    Climb(usize),
    /// Moves against the solids behind the portal at this index.
    Push(usize),
    /// Ends the contact with one pushed solid.
    Release(BodyId),
    /// Ends the contacts with all pushed solids.
    Retreat,
    /// Moves without a change of contacts, which repeats their `collision` events.
    Shift,
    Jump,
    Ascend,
    Descend,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlayerMove {
    pub prelude: Prelude,
    /// In path order. Rules run after the last.
    pub motions: Vec<Motion>,
}

impl Motion {
    pub fn get_crossed_portal(self) -> Option<usize> {
        if let Self::Cross(index) | Self::Climb(index) = self { Some(index) } else { None }
    }

    pub fn get_portal(self) -> Option<usize> {
        if let Self::Push(index) = self { Some(index) } else { self.get_crossed_portal() }
    }
}

impl PlayerMove {
    /// Whether it happens if the player does nothing.
    pub fn is_passive(&self) -> bool {
        matches!(
            (self.prelude, &self.motions[..]),
            (Prelude::Expire(_) | Prelude::Retry, []) | (Prelude::None, [Motion::Descend])
        )
    }

    pub fn find_last_portal(&self) -> Option<usize> {
        self.motions.iter().rev().find_map(|motion| motion.get_portal())
    }
}

impl Model<'_> {
    /// The indices of the shapes that contain the region at `inside` and not the one at `outside`.
    pub fn iter_entered_shapes(&self, outside: usize, inside: usize) -> impl Iterator<Item = usize> {
        let [outer, inner] = [outside, inside].map(|index| &self.partition.regions[index].shape_indices);
        inner.iter().copied().filter(|index| !outer.contains(index))
    }

    /// The indices of the shapes whose border `motion` meets.
    pub(super) fn list_met_shapes(&self, motion: Motion) -> Vec<usize> {
        let Some(portal) = motion.get_portal().map(|index| &self.partition.portals[index]) else { return Vec::new() };
        let left =
            self.iter_entered_shapes(portal.target, portal.source).filter(|_| motion.get_crossed_portal().is_some());
        self.iter_entered_shapes(portal.source, portal.target).chain(left).collect()
    }

    pub(super) fn list_portal_motions(&self, region_index: usize) -> Vec<Motion> {
        let portal_indices = &self.partition.regions[region_index].portal_indices;
        let mut motions: Vec<_> = portal_indices.iter().copied().map(Motion::Cross).collect();
        for &index in portal_indices {
            let entered = self.iter_entered_shapes(region_index, self.partition.portals[index].target);
            let (mut can_push, mut can_climb) = (false, false);
            for shape in entered.map(|index| &self.shapes.shapes[index]) {
                let Some(id) = shape.get_body() else { continue };
                can_push |= shape.is_observed && self.map.bodies[id.index()].is_solid();
                can_climb |= shape.is_climbable && self.map.get_attributes(id).oneway_direction.is_some();
            }
            motions.extend(can_push.then_some(Motion::Push(index)));
            motions.extend(can_climb.then_some(Motion::Climb(index)));
        }
        let enters_barrier = |index: usize| {
            let mut entered = self.iter_entered_shapes(region_index, self.partition.portals[index].target);
            entered.any(|index| self.shapes.shapes[index].is_barrier)
        };
        motions.retain(|motion| !motion.get_crossed_portal().is_some_and(enters_barrier));
        motions
    }

    /// Whether the player can still hold, or just have released, all its pushed solids at the portal of `motion`.
    pub(super) fn is_near_pushed_solids(&self, state: &PlayerState, motion: Motion) -> bool {
        let is_near = |&id: &BodyId| {
            let pieces = motion.get_portal().map_or(&[][..], |index| &self.partition.portals[index].pieces);
            let mut shapes = self.shapes.shapes.iter().filter(|shape| shape.get_body() == Some(id));
            shapes.any(|shape| {
                pieces.iter().any(|piece| shape.intersects_segment(piece.segment, 2.0 * self.frame_distance + 1.0))
            })
        };
        state.pushed_solids.iter().all(is_near)
    }

    /// The moves that do one thing.
    pub fn list_simple_moves(&self, state: &PlayerState) -> Vec<PlayerMove> {
        let inputs = self.map.inputs.iter().map(|input| Prelude::Input(input.name));
        let preludes = inputs
            .chain(self.timer_indices.iter().copied().map(Prelude::Expire))
            .chain(self.timer_indices.first().map(|_| Prelude::Retry));
        let motions = self.list_first_motions(state).into_iter();
        (motions.map(|motion| PlayerMove { prelude: Prelude::None, motions: vec![motion] }))
            .chain(preludes.map(|prelude| PlayerMove { prelude, motions: Vec::new() }))
            .collect()
    }

    /// The motions with which a move can begin.
    pub(super) fn list_first_motions(&self, state: &PlayerState) -> Vec<Motion> {
        if state.is_frozen {
            return Vec::new();
        }
        let mut motions = self.list_portal_motions(state.region_index);
        motions.retain(|&motion| self.is_near_pushed_solids(state, motion));
        if !state.pushed_solids.is_empty() {
            motions.push(Motion::Retreat);
        }
        if state.pushed_solids.len() > 1 {
            motions.extend(state.pushed_solids.iter().copied().map(Motion::Release));
        }
        if self
            .iter_region_bodies(state.region_index)
            .chain(state.pushed_solids.iter().copied())
            .any(|id| self.has_collision_rule(id))
        {
            motions.push(Motion::Shift);
        }
        match state.flight {
            Some(flight) => {
                motions.extend(flight.is_rising.then_some(Motion::Ascend).into_iter().chain([Motion::Descend]))
            }
            None => motions.extend((self.map.get_attributes(self.player).jump_height > 0.0).then_some(Motion::Jump)),
        }
        motions
    }

    /// The variables that `player_move` can read or write.
    pub fn list_move_dependencies(&self, state: &PlayerState, player_move: &PlayerMove) -> MoveDependencies {
        if let Prelude::LeaveInterval(index) = player_move.prelude {
            return MoveDependencies { indices: vec![index], tested_count: 1 };
        }
        self.convert_dependencies(&self.slice.list_dependencies(&self.list_frame_causes(state, player_move)))
    }

    /// The variables that can be involved if the player comes near `bodies` and sends any input.
    pub fn list_play_dependencies(&self, bodies: &[BodyId]) -> MoveDependencies {
        let mut causes = self.list_contact_causes(bodies, bodies, Prelude::Batch);
        causes.changed.push(Variable::Position);
        causes
            .move_events
            .extend([EventKind::Jump, EventKind::Bounds].map(|kind| EventKey::from_actor(kind, self.player)));
        self.convert_dependencies(&self.slice.list_dependencies(&causes))
    }

    pub(super) fn list_frame_causes(&self, state: &PlayerState, player_move: &PlayerMove) -> FrameCauses {
        let mut near: Vec<_> =
            self.iter_region_bodies(state.region_index).chain(state.pushed_solids.iter().copied()).collect();
        let mut shape_indices = self.partition.regions[state.region_index].shape_indices.clone();
        // A change of height can begin a contact with any body that the player is over or under.
        let mut is_level = state.flight.is_none() && !player_move.motions.contains(&Motion::Jump);
        let (mut entered, mut has_zone) = (Vec::new(), false);
        for &motion in &player_move.motions {
            let Some(portal) = motion.get_portal().map(|index| &self.partition.portals[index]) else { continue };
            let target_shapes = &self.partition.regions[portal.target].shape_indices;
            let entered_shapes = self.iter_entered_shapes(portal.source, portal.target);
            entered.extend(entered_shapes.filter_map(|index| self.shapes.shapes[index].get_body()));
            has_zone |= self.list_met_shapes(motion).iter().any(|&index| self.shapes.shapes[index].collider.is_none());
            is_level &= !target_shapes.iter().any(|&index| self.shapes.shapes[index].is_climbable);
            shape_indices.extend(target_shapes);
        }
        near.extend(&entered);
        let mut causes = self.list_contact_causes(&near, if is_level { &entered } else { &near }, player_move.prelude);
        if has_zone || !is_level {
            causes.changed.push(Variable::Position);
            causes.move_events.push(EventKey::from_actor(EventKind::Bounds, self.player));
        }
        if player_move.motions.contains(&Motion::Jump) {
            causes.move_events.push(EventKey::from_actor(EventKind::Jump, self.player));
        }
        let zones = shape_indices.into_iter().filter_map(|index| self.shapes.shapes[index].zone).map(Proximity::Zone);
        causes.proximities = Some(near.into_iter().map(Proximity::Body).chain(zones).collect());
        causes
    }

    /// For a move after `prelude` that can begin a contact with `touched`, and can end or continue one with `near`.
    fn list_contact_causes(&self, near: &[BodyId], touched: &[BodyId], prelude: Prelude) -> FrameCauses {
        let create_contact = |kind, id| EventKey::from_contact(kind, self.player, id);
        let mut move_events: Vec<_> = touched.iter().map(|&id| create_contact(EventKind::Touch, id)).collect();
        for &id in near {
            move_events.extend([EventKind::Release, EventKind::Collision].map(|kind| create_contact(kind, id)));
            move_events.push(EventKey::from_actor(EventKind::Enable, id));
        }
        let is_sent = |name: &Name| [Prelude::Batch, Prelude::Input(*name)].contains(&prelude);
        let is_resumed = |index: &&usize| [Prelude::Batch, Prelude::Retry, Prelude::Expire(**index)].contains(&prelude);
        let input_names = self.map.inputs.iter().map(|input| input.name).filter(is_sent);
        FrameCauses {
            move_events,
            input_events: input_names.map(|name| EventKey::from_input(name, self.player)).collect(),
            resumed_rules: self
                .timer_indices
                .iter()
                .filter(is_resumed)
                .map(|&index| self.get_timer_rule(index))
                .collect(),
            changed: near.iter().copied().map(Variable::Body).collect(),
            proximities: None,
        }
    }
}
