//! Converts between worlds and abstract states.

use super::range_cache::RangeCache;
use super::state::{Anchor, Flight, HeightKey, ModelLocation, PlayerState, Timer, VariableValue, WaitStatus};
use super::variables::{StateVariable, list_state_variables};
use crate::explore::goal::{GoalMonitor, GoalStatus};
use crate::explore::ground::{Partition, ShapeSet};
use crate::explore::interner::ValueTable;
use crate::explore::limits::{ResourceMeter, UnknownReason};
use crate::explore::slice::{Dependencies, EventKey, Slice, Variable};
use crate::geometry::{Edge, Footprint, TOLERANCE};
use crate::map::{BodyId, Map};
use crate::parser::EventKind;
use crate::parser::syntax::{Operation, StepIndex};
use crate::world::{ColliderId, State, SuspendedRule, World};
use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// The variables that a move involves.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct MoveDependencies {
    pub indices: Vec<usize>,
    /// The outcome depends on this many leading `indices`. The rest can only be negated.
    pub tested_count: usize,
}

pub struct Model<'m> {
    pub map: &'m Map,
    pub player: BodyId,
    pub meter: &'m ResourceMeter,
    pub shapes: ShapeSet<'m>,
    pub partition: Partition,
    pub variables: Vec<StateVariable>,
    /// The indices of the variables that hold timers.
    pub timer_indices: Vec<usize>,
    /// Those, and the indices of the variables that a `wait until` reads.
    always_tested: BTreeSet<usize>,
    pub locations: ValueTable<ModelLocation>,
    /// The distance that the player can cover in one frame.
    pub frame_distance: f64,
    /// Set once the inputs and resumed rules of one frame have had too many different results.
    pub(super) has_batch_overflow: bool,
    pub(super) slice: Slice<'m>,
    pub(super) monitor: GoalMonitor<'m>,
    pub(super) ranges: RangeCache,
    variable_indices: FxHashMap<Variable, usize>,
}

impl<'m> Model<'m> {
    /// `world` is on frame 0. `borders` are the edges of the map's `bounds` box.
    pub fn build(
        world: &World<'m>,
        player: BodyId,
        claim_index: usize,
        borders: &'m [Edge],
        meter: &'m ResourceMeter,
    ) -> Result<Self, UnknownReason> {
        let map = world.map();
        let slice = Slice::compute(world, player, &map.claims[claim_index], meter)?;
        let shapes = ShapeSet::collect(world, player, &slice, borders.iter().map(Footprint::Edge));
        let points = slice.iter_destinations().chain([world.position(player)]).map(|position| position.xz());
        let partition = Partition::build(&shapes, points, 4.0 * world.get_size(player).radius, meter)?;
        let variables = list_state_variables(world, player, &slice);
        let awaited: Vec<_> = slice.iter_effects().flat_map(|effects| &effects.awaited_reads).collect();
        let is_always_tested =
            |&index: &usize| variables[index].is_timer() || awaited.contains(&&variables[index].variable);
        let always_tested = (0..variables.len()).filter(is_always_tested).collect();
        let timer_indices = (0..variables.len()).filter(|&index| variables[index].is_timer()).collect();
        let mut locations = ValueTable::default();
        for location in [ModelLocation::Goal, ModelLocation::Excluded] {
            locations.intern_value(&location);
        }
        Ok(Self {
            map,
            player,
            meter,
            shapes,
            partition,
            variable_indices: variables.iter().enumerate().map(|(index, entry)| (entry.variable, index)).collect(),
            variables,
            timer_indices,
            always_tested,
            locations,
            frame_distance: map.get_attributes(player).speed / f64::from(world.fps()),
            has_batch_overflow: false,
            slice,
            monitor: GoalMonitor::new(map, claim_index),
            ranges: RangeCache::default(),
        })
    }

    /// Prevents the rules that cannot affect the claim from running in `world`.
    pub fn disable_irrelevant_rules(&self, world: &mut World) {
        let relevant_rules = self.slice.collect_relevant_rules();
        (0..self.map.rules.len())
            .filter(|index| !relevant_rules.contains(index))
            .for_each(|index| world.restore_spent_rule(index, true));
    }

    pub fn find_player_state(&self, location_index: usize) -> Option<&PlayerState> {
        if let ModelLocation::Active(state) = &self.locations.values[location_index] { Some(state) } else { None }
    }

    /// Whether the player can stay in a location indefinitely: it stands, is frozen, falls without end, or has been removed.
    pub fn is_stable(&self, location_index: usize) -> bool {
        match &self.locations.values[location_index] {
            ModelLocation::Active(state) => state.flight.is_none() || state.y.get_y() <= self.shapes.heights[0],
            location => *location == ModelLocation::Removed,
        }
    }

    pub fn iter_region_bodies(&self, region_index: usize) -> impl Iterator<Item = BodyId> {
        self.partition.regions[region_index]
            .shape_indices
            .iter()
            .filter_map(|&index| self.shapes.shapes[index].get_body())
    }

    /// Whether a rule or a goal can detect a change of height in the region at `region_index`.
    pub(super) fn has_observed_shape(&self, region_index: usize) -> bool {
        self.partition.regions[region_index].shape_indices.iter().any(|&index| self.shapes.shapes[index].is_observed)
    }

    pub fn has_collision_rule(&self, id: BodyId) -> bool {
        self.slice.is_observed(&EventKey::from_contact(EventKind::Collision, self.player, id))
    }

    /// `None` if `point` is in an impassable shape, or within a rounding error of a border.
    pub fn find_region(&self, point: DVec2) -> Option<usize> {
        let region_index = self.partition.cells[self.partition.find_cell(point)?].region_index;
        let mut shape_indices = Vec::new();
        self.shapes.for_each_shape_near([point; 2], 0.0, |index, shape| {
            shape_indices.extend(shape.footprint.overlaps(point, shape.radius).then_some(index))
        });
        shape_indices.sort_unstable();
        (shape_indices == self.partition.regions[region_index].shape_indices).then_some(region_index)
    }

    /// Whether `id` is a one-way solid that shares some height with the player at `y`.
    pub(super) fn is_oneway_at(&self, id: BodyId, y: f64) -> bool {
        let (body, size) = (&self.map.bodies[id.index()], self.map.bodies[self.player.index()].size);
        self.map.get_attributes(id).oneway_direction.is_some()
            && body.position.y + body.size.top_offset > y + size.bottom_offset + TOLERANCE
            && body.position.y + body.size.bottom_offset < y + size.top_offset - TOLERANCE
    }

    /// The contacts that follow from the player's position in `world`, which is in the region at `region_index`.
    pub(super) fn list_overlaps(&self, world: &World, region_index: usize) -> Vec<BodyId> {
        let y = world.position(self.player).y;
        let is_overlap = |&id: &BodyId| {
            world.state(id) == State::Present && (world.is_in_or_on(self.player, id) || self.is_oneway_at(id, y))
        };
        self.iter_region_bodies(region_index).filter(is_overlap).collect()
    }

    pub(super) fn get_point(&self, region_index: usize, y: f64) -> DVec3 {
        let point = self.partition.regions[region_index].point;
        DVec3::new(point.x, y, point.y)
    }

    /// Puts `world` in a state, apart from its timers. Only the variables at `indices` are written.
    pub fn restore_state(&self, world: &mut World, state: &PlayerState, indices: &[usize], codes: &[usize]) {
        world.clear_transient_state(self.player);
        world.restore_body_state(self.player, State::Present);
        indices.iter().zip(codes).for_each(|(&index, &code)| self.variables[index].write_code(world, code));
        world.restore_position(
            self.player,
            self.get_point(state.region_index, state.y.get_y()),
            state.last_floor.get_y(),
        );
        world.restore_frozen(self.player, state.is_frozen);
        state.pending_solids.iter().for_each(|&id| world.restore_pending_enable(id));
        let mut contacts = [self.list_overlaps(world, state.region_index), state.pushed_solids.clone()].concat();
        contacts.sort_unstable();
        contacts.dedup();
        world.restore_contacts(self.player, &contacts);
        world.restore_when_values();
    }

    /// The index of the variable that holds the timers of `rule`, if it is relevant.
    pub(super) fn find_timer_variable(&self, rule: SuspendedRule) -> Option<usize> {
        self.timer_indices.iter().copied().find(|&index| {
            let block = self.map.rules[self.get_timer_rule(index)].block;
            (block.start..block.get_end()).contains(&rule.step_index)
        })
    }

    /// The index of the rule whose timers the variable at `index` holds.
    pub(super) fn get_timer_rule(&self, index: usize) -> usize {
        let Variable::Timers(rule_index) = self.variables[index].variable else {
            unreachable!("variable {index} holds no timers")
        };
        rule_index
    }

    /// How far the player can travel during the step at `step_index`, if that is a timed `wait`.
    pub fn find_wait_distance(&self, step_index: StepIndex) -> Option<f64> {
        let Operation::Wait(time) = self.map.steps[step_index as usize].operation else { return None };
        Some(time.to_frames(self.map.settings.fps) as f64 * self.frame_distance)
    }

    /// The least such distance of the relevant rules.
    pub fn compute_min_wait_distance(&self) -> f64 {
        let blocks = self.timer_indices.iter().map(|&index| self.map.rules[self.get_timer_rule(index)].block);
        let distances =
            blocks.flat_map(|block| block.start..block.get_end()).filter_map(|index| self.find_wait_distance(index));
        distances.fold(f64::INFINITY, f64::min)
    }

    /// Whether `rule` belongs to a rule that can run again.
    pub fn is_repeatable(&self, rule: SuspendedRule) -> bool {
        self.find_timer_variable(rule).is_some_and(|index| !self.map.rules[self.get_timer_rule(index)].fires_once)
    }

    /// Whether a relevant rule in `world` will resume although the player does nothing.
    pub fn has_running_timers(&self, world: &World) -> bool {
        world.list_suspended_rules().iter().any(|&(rule, _)| {
            self.find_timer_variable(rule).is_some() && world.evaluate_wait_condition(rule) != Some(false)
        })
    }

    /// A timer for one run of `rule` in `world`. `None` if that is not relevant.
    pub(super) fn create_timer(&self, world: &World, rule: SuspendedRule, timed: WaitStatus) -> Option<Timer> {
        let status = world.evaluate_wait_condition(rule).map_or(timed, WaitStatus::from_condition);
        self.find_timer_variable(rule).map(|_| Timer { rule, status, run_count: 1, has_simultaneous_runs: false })
    }

    /// Whether the player in `world` overlaps a room's wall at its height, as after a fall onto a low one.
    fn is_inside_wall(&self, world: &World, region_index: usize) -> bool {
        let position = world.position(self.player);
        let colliders = self.partition.regions[region_index]
            .shape_indices
            .iter()
            .filter_map(|&index| self.shapes.shapes[index].collider);
        colliders
            .filter(|collider| matches!(collider, ColliderId::Wall(_)))
            .any(|wall| world.find_entry_height(self.player, wall, position.xz(), position.y).is_none())
    }

    /// The location that the frame last run has left `world` in. `flight` is the fall or jump that was under way.
    pub(super) fn read_location(
        &self,
        world: &World,
        (region_index, anchor): (Option<usize>, Option<Anchor>),
        flight: Option<Flight>,
        timers: &[Timer],
    ) -> ModelLocation {
        let (player, position) = (self.player, world.position(self.player));
        let reject = |description: &str| {
            ModelLocation::Unmodeled(format!(
                "proofs do not cover {description}, which can happen near ({:.0} {:.0} {:.0})",
                position.x, position.y, position.z
            ))
        };
        match (self.monitor.get_status(world), world.state(player)) {
            (GoalStatus::Met, _) => return ModelLocation::Goal,
            (GoalStatus::Excluded, _) => return ModelLocation::Excluded,
            (_, State::Present) => {}
            (_, State::Removed) if timers.iter().all(|timer| timer.status == WaitStatus::Blocked) => {
                return ModelLocation::Removed;
            }
            _ => return reject("a player that is disabled, or removed while a rule waits"),
        }
        let is_frozen = world.is_frozen(player);
        let is_penetrated = |id| {
            world.state(id) == State::Present && !self.is_oneway_at(id, position.y) && world.is_inside_solid(player, id)
        };
        let Some(region_index) = region_index.or_else(|| self.find_region(position.xz())).filter(|&index| {
            is_frozen || !self.iter_region_bodies(index).any(is_penetrated) && !self.is_inside_wall(world, index)
        }) else {
            return reject("a player that is inside a solid or a wall");
        };
        if !is_frozen && !world.is_in_bounds(position) {
            return reject("a player that is placed outside the `bounds`");
        }
        if world.has_muted_contact() {
            return reject("a contact that stays open although its `touch` ran no rule");
        }
        let (clearance, lowest_y) = (world.find_clearance(player), self.shapes.heights[0]);
        let is_standing =
            (position.y - clearance.resting_y).abs() <= TOLERANCE && !flight.is_some_and(|flight| flight.is_rising);
        let y = match is_frozen {
            true if self.has_observed_shape(region_index) => self.shapes.round_height(position.y),
            true => lowest_y,
            false if is_standing => clearance.resting_y,
            false => position.y.max(lowest_y),
        };
        let new_flight = Flight {
            origin: anchor.filter(|_| y > lowest_y).unwrap_or(Anchor::Region(region_index)),
            takeoff_y: HeightKey::new(y),
            is_jump: false,
            is_rising: false,
            is_inherited: false,
            ended_wait: None,
        };
        let is_pushed = |&id: &BodyId| {
            self.map.bodies[id.index()].is_solid()
                && self.shapes.observed_bodies.contains(&id)
                && !self.list_overlaps(world, region_index).contains(&id)
        };
        ModelLocation::Active(PlayerState {
            region_index,
            y: HeightKey::new(y),
            last_floor: HeightKey::new(if is_frozen { lowest_y } else { clearance.last_floor }),
            is_frozen,
            flight: (!is_standing && !is_frozen).then(|| flight.filter(|_| y > lowest_y).unwrap_or(new_flight)),
            pushed_solids: world.get_contacts(player).iter().copied().filter(is_pushed).collect(),
            pending_solids: world
                .iter_pending_enables()
                .filter(|&id| self.is_state_variable(Variable::Body(id)))
                .collect(),
        })
    }

    /// The codes of the variables at `indices`. `timers` are the pending ones, in ascending order.
    pub(super) fn read_codes(
        &mut self,
        world: &World,
        indices: &[usize],
        timers: &[Timer],
    ) -> Result<Vec<usize>, UnknownReason> {
        let read_code = |&index: &usize| {
            let mut value = self.variables[index].read_value(world);
            if let VariableValue::Timers(own_timers) = &mut value {
                own_timers.extend(timers.iter().filter(|timer| self.find_timer_variable(timer.rule) == Some(index)));
            }
            let entry = &mut self.variables[index];
            entry.encode_value(value).ok_or_else(|| entry.format_overflow(self.map))
        };
        indices.iter().map(read_code).collect()
    }

    /// The location index and the codes of a world that has been run. Its timers are anchored at its present position.
    pub fn read_state(&mut self, world: &World) -> Result<(usize, Vec<usize>), UnknownReason> {
        let (anchor, mut timers) = (self.find_region(world.position(self.player).xz()).map(Anchor::Region), Vec::new());
        for (rule, frame_count) in world.list_suspended_rules() {
            if let Some(timer) = self.create_timer(world, rule, WaitStatus::Timed { anchor, frame_count }) {
                timer.merge_into(&mut timers, true);
            }
        }
        let location = self.read_location(world, (None, None), None, &timers);
        Ok((
            self.locations.intern_value(&location),
            self.read_codes(world, &Vec::from_iter(0..self.variables.len()), &timers)?,
        ))
    }

    pub(super) fn is_state_variable(&self, variable: Variable) -> bool {
        self.variable_indices.contains_key(&variable)
    }

    pub(super) fn convert_dependencies(&self, dependencies: &Dependencies) -> MoveDependencies {
        let find_index = |variable| self.variable_indices.get(variable).copied();
        let mut tested = self.always_tested.clone();
        tested.extend(dependencies.read.iter().filter_map(find_index));
        let (toggled, overwritten): (BTreeSet<_>, BTreeSet<_>) =
            dependencies.written.iter().filter_map(find_index).partition(|&index| self.variables[index].is_toggle);
        tested.extend(overwritten);
        MoveDependencies {
            indices: tested.iter().chain(toggled.difference(&tested)).copied().collect(),
            tested_count: tested.len(),
        }
    }

    /// Sets of indices of [toggle](StateVariable::is_toggle) variables. Every change of those is a sum of these sets.
    /// Each comes with the index of the variable that it is most related to.
    pub fn list_toggle_masks(&self) -> Vec<(usize, BTreeSet<usize>)> {
        let mut masks = Vec::new();
        for effects in self.slice.iter_effects() {
            let indices =
                effects.toggled_bodies.iter().filter_map(|&id| self.variable_indices.get(&Variable::Body(id)).copied());
            let indices = indices.filter(|&index| self.variables[index].is_toggle);
            if effects.has_branch {
                masks.extend(indices.map(|index| (index, [index].into())));
                continue;
            }
            let mask = indices.fold(BTreeSet::new(), |mask, index| &mask ^ &[index].into());
            let spent = effects.writes.iter().find(|variable| matches!(variable, Variable::Spent(_)));
            let related =
                spent.and_then(|variable| self.variable_indices.get(variable)).or(mask.iter().nth(mask.len() / 2));
            masks.extend(related.copied().map(|index| (index, mask)));
        }
        masks
    }
}
