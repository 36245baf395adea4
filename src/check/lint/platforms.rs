//! The positions at which each platform stops. The reachability search takes a platform as a way between them.

use super::effect_analysis::Effect;
use super::linter::Linter;
use super::placement::resolve_constant_position;
use crate::geometry::TOLERANCE;
use crate::map::{BodyId, Map};
use crate::parser::syntax::{AttributeValue, Block, BodyCommand, Command, Operation};
use glam::{DVec3, Vec3Swizzles};

/// Past this many, the stops of one platform are incomplete.
const MAX_STOP_COUNT: usize = 32;

pub struct PlatformItinerary {
    pub id: BodyId,
    /// The declared position first.
    pub stops: Vec<DVec3>,
    /// The start and end of each move.
    segments: Vec<[DVec3; 2]>,
    /// False if it can go somewhere that its steps alone do not give.
    pub is_complete: bool,
}

pub fn list_itineraries(linter: &Linter, player: BodyId) -> Vec<PlatformItinerary> {
    let (map, effects) = (linter.map, linter.effects);
    let is_platform = |&id: &BodyId| {
        id != player
            && map.bodies[id.index()].can_be_platform(map.get_attributes(id))
            && effects.may_have_any_effect(id, &[Effect::Moves, Effect::Displaced])
            && linter.world.filters_accept(player, id)
    };
    effects.all_bodies.iter().copied().filter(is_platform).map(|id| PlatformItinerary::new(linter, id)).collect()
}

impl PlatformItinerary {
    fn new(linter: &Linter, id: BodyId) -> Self {
        let (map, body, mut routines) = (linter.map, &linter.map.bodies[id.index()], Vec::new());
        let mut itinerary = Self {
            id,
            stops: vec![body.position],
            segments: Vec::new(),
            is_complete: map.get_attributes(id).velocity.is_none(),
        };
        for site in &linter.effects.command_sites {
            let Command::ForEachBody(command, selector) = site.command else { continue };
            if linter.effects.resolve_step_selector(*selector, site).binary_search(&id).is_err() {
                continue;
            }
            match command {
                BodyCommand::Run(routine) => routines.push(map.routines[&routine.name]),
                BodyCommand::Teleport(position) | BodyCommand::Respawn { position: Some(position), .. } => {
                    itinerary.add_stop(resolve_constant_position(linter.map, linter.effects, *position))
                }
                BodyCommand::Push(_) => itinerary.is_complete = false,
                BodyCommand::Change(attributes) => {
                    itinerary.is_complete &=
                        !attributes.iter().any(|attribute| matches!(attribute.value, AttributeValue::Velocity(_)))
                }
                _ => {}
            }
        }
        // A routine may start wherever the script or an earlier routine has stopped.
        for block in body.script.into_iter().chain(routines) {
            for start in itinerary.stops.clone() {
                itinerary.follow_block(linter, block, start);
            }
        }
        itinerary
    }

    fn add_stop(&mut self, stop: Option<DVec3>) {
        match stop {
            Some(stop) if self.stops.iter().any(|known| known.abs_diff_eq(stop, TOLERANCE)) => {}
            Some(stop) if self.stops.len() < MAX_STOP_COUNT => self.stops.push(stop),
            _ => self.is_complete = false,
        }
    }

    /// Takes each step once, in order. That gives every stop unless a loop or a branch has `move` steps that do not add up to zero.
    fn follow_block(&mut self, linter: &Linter, block: Block, start: DVec3) {
        let (fps, mut position, mut drift, mut has_branch) = (linter.map.settings.fps, start, DVec3::ZERO, false);
        for step in linter.map.get_block_steps(block) {
            let end = match &step.operation {
                Operation::Move(velocity, duration) => {
                    let displacement = velocity * duration.to_frames(fps) as f64 / f64::from(fps);
                    drift += displacement;
                    Some(position + displacement)
                }
                Operation::Navigate(command) => {
                    resolve_constant_position(linter.map, linter.effects, command.destination)
                }
                operation => {
                    has_branch |=
                        matches!(operation, Operation::LoopEnd(_) | Operation::Branch(_) | Operation::If { .. });
                    continue;
                }
            };
            self.add_stop(end);
            self.segments.extend(end.map(|end| [std::mem::replace(&mut position, end), end]));
        }
        self.is_complete &= !has_branch || drift.abs_diff_eq(DVec3::ZERO, TOLERANCE);
    }

    /// Whether a `rider` may touch `trigger` between two stops. It compares bounding boxes, so it errs towards true.
    pub fn may_carry_through(&self, map: &Map, rider: BodyId, trigger: BodyId) -> bool {
        let [platform, rider, trigger] = [self.id, rider, trigger].map(|id| &map.bodies[id.index()]);
        self.segments.iter().any(|&[start, end]| {
            let [start_aabb, end_aabb] =
                [start, end].map(|position| platform.get_aabb().translate((position - platform.position).xz()));
            let [min_y, max_y] = [start.y.min(end.y), start.y.max(end.y) + rider.size.get_height()]
                .map(|y| y + platform.size.top_offset - trigger.position.y);
            start_aabb.union(end_aabb).expand_by_margin(2.0 * rider.size.radius).intersects(trigger.get_aabb())
                && min_y <= trigger.size.top_offset
                && max_y >= trigger.size.bottom_offset
        })
    }
}
