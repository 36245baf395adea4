//! What one motion does to the player's region, height and contacts.

use super::abstraction::Model;
use super::frame::FrameProgress;
use super::moves::Motion;
use super::state::{Anchor, Flight, HeightKey};
use crate::explore::ground::{BorderPiece, GroundShape};
use crate::map::BodyId;
use crate::parser::EventKind;
use crate::world::{State, World};

/// A border shorter than this is a point at which others cross, and a move cannot be relied on to hit it.
const MIN_CERTAIN_BORDER_LENGTH: f64 = 0.01;

/// What the player meets on the far side of a portal.
struct PortalEntry {
    is_possible: bool,
    /// A move straight across some part of the border has this result.
    is_certain: bool,
    /// The player's height once it has climbed the steps there.
    y: f64,
    blockers: Vec<BodyId>,
}

impl Model<'_> {
    /// Moves the player in `world`, and records the changes of contact. `None` if the motion is impossible.
    pub(super) fn apply_motion(&mut self, world: &mut World, frame: &mut FrameProgress, motion: Motion) -> Option<()> {
        let (player, state) = (self.player, &mut frame.state);
        let mut y = state.y.get_y();
        if let Some(portal_index) = motion.get_portal() {
            state.flight.is_none_or(|flight| self.is_in_flight_range(flight, y, portal_index)).then_some(())?;
            let pieces = &self.partition.portals[portal_index].pieces;
            let length: f64 = pieces.iter().map(|piece| piece.segment[0].distance(piece.segment[1])).sum();
            frame.is_certain &= state.pushed_solids.is_empty() && length > MIN_CERTAIN_BORDER_LENGTH;
        }
        match motion {
            Motion::Cross(portal_index) | Motion::Climb(portal_index) => {
                let entry = self.test_entry(world, motion, portal_index, y);
                entry.is_possible.then_some(())?;
                frame.is_certain &= entry.is_certain;
                // A step keeps the velocity of a jump, which then rises by no more than its whole height.
                if let Some(flight) = state.flight.as_mut().filter(|flight| flight.is_rising && entry.y > y) {
                    (flight.origin, flight.takeoff_y) = (Anchor::Portal(portal_index), HeightKey::new(entry.y));
                }
                (state.region_index, y) = (self.partition.portals[portal_index].target, entry.y);
            }
            Motion::Push(portal_index) => {
                let (entry, count) = (self.test_entry(world, motion, portal_index, y), state.pushed_solids.len());
                frame.is_certain &= entry.is_certain;
                let is_new = |id: &BodyId| self.shapes.observed_bodies.contains(id) && !frame.contacts.contains(id);
                state.pushed_solids.extend(entry.blockers.into_iter().filter(is_new));
                (state.pushed_solids.len() > count).then_some(())?;
            }
            Motion::Release(id) => {
                state.pushed_solids.retain(|&other| other != id);
                frame.is_certain = false;
            }
            Motion::Retreat => state.pushed_solids.clear(),
            Motion::Shift => {}
            Motion::Jump => {
                let (origin, takeoff_y) = (Anchor::Region(state.region_index), state.y);
                state.flight = Some(Flight {
                    origin,
                    takeoff_y,
                    is_jump: true,
                    is_rising: true,
                    is_inherited: false,
                    ended_wait: None,
                });
                frame.is_certain = false;
                world.queue_body_event(EventKind::Jump, player);
            }
            Motion::Ascend => {
                let apex = state.flight?.takeoff_y.get_y() + self.map.get_attributes(player).jump_height;
                let next_y = self.shapes.heights.iter().copied().find(|&height| height > y)?;
                y = Some(next_y.min(apex).min(world.find_clearance(player).highest_y)).filter(|&next_y| next_y > y)?;
            }
            Motion::Descend => {
                y = self.shapes.heights.iter().copied().rfind(|&height| height < y)?;
                state.flight.as_mut()?.is_rising = false;
                state.pushed_solids.clear();
            }
        }
        // The floor is found from the height before the fall, so that a fall cannot pass it.
        let probe_point = self.get_point(state.region_index, y.max(state.y.get_y()));
        world.restore_position(player, probe_point, state.last_floor.get_y());
        let clearance = world.find_clearance(player);
        (state.y, state.last_floor) =
            (HeightKey::new(y.max(clearance.resting_y)), HeightKey::new(clearance.last_floor));
        world.restore_position(player, self.get_point(state.region_index, state.y.get_y()), clearance.last_floor);
        let mut contacts = [self.list_overlaps(world, state.region_index), state.pushed_solids.clone()].concat();
        contacts.sort_unstable();
        contacts.dedup();
        frame.changes.extend(frame.contacts.iter().filter(|id| !contacts.contains(id)).map(|&id| (id, false)));
        frame.changes.extend(contacts.iter().filter(|id| !frame.contacts.contains(id)).map(|&id| (id, true)));
        frame.contacts = contacts;
        // The player cannot choose which heights a fall passes within one frame.
        let is_observed = |change: &(BodyId, bool)| self.shapes.observed_bodies.contains(&change.0);
        frame.is_certain &= motion != Motion::Descend || !frame.changes.iter().any(is_observed);
        Some(())
    }

    /// The cosine between the direction of the one-way solid `shape` and its outward normal at `piece`.
    pub fn measure_oneway_alignment(&self, shape: &GroundShape, piece: &BorderPiece) -> Option<f64> {
        let direction = self.map.get_attributes(shape.get_body()?).oneway_direction?;
        Some(shape.compute_normal(piece.segment[0].midpoint(piece.segment[1])).dot(direction.normalize()))
    }

    /// What `motion` meets at height `y` on the far side of the portal at `portal_index`.
    fn test_entry(&self, world: &World, motion: Motion, portal_index: usize, y: f64) -> PortalEntry {
        const MAX_ALIGNMENT: f64 = 1.0 - 1e-12;
        let (portal, mut oneway_count) = (&self.partition.portals[portal_index], 0);
        let mut entry = PortalEntry { y, is_possible: true, is_certain: true, blockers: Vec::new() };
        for shape in self.iter_entered_shapes(portal.source, portal.target).map(|index| &self.shapes.shapes[index]) {
            let body = shape.get_body();
            let Some(collider) = shape.collider.filter(|_| body.is_none_or(|id| world.state(id) == State::Present))
            else {
                continue;
            };
            let entry_y =
                world.find_entry_height(self.player, collider, self.partition.regions[portal.target].point, y);
            if body.is_some_and(|id| self.is_oneway_at(id, y)) {
                // Some heading both enters and goes along the direction, unless that points straight out of the solid.
                // Any other heading meets it as a plain solid.
                let passes =
                    matches!(motion, Motion::Cross(_)) || matches!(motion, Motion::Climb(_)) && entry_y.is_none();
                let sign = if passes { 1.0 } else { -1.0 };
                let alignments = portal.pieces.iter().filter_map(|piece| self.measure_oneway_alignment(shape, piece));
                let best_alignment = alignments.map(|alignment| sign * alignment).fold(f64::INFINITY, f64::min);
                oneway_count += 1;
                entry.is_certain &= oneway_count == 1 && best_alignment < -0.1;
                entry.is_possible &= best_alignment < MAX_ALIGNMENT;
                if passes || best_alignment >= MAX_ALIGNMENT {
                    continue;
                }
            }
            match entry_y {
                Some(entry_y) => entry.y = entry.y.max(entry_y),
                None => {
                    entry.is_possible = false;
                    entry.blockers.extend(body);
                }
            }
        }
        entry
    }
}
