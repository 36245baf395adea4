//! Direct access to a world's state, so that a proof can put the world in any state and observe what the rules do.

use super::world::World;
use crate::map::BodyId;
use crate::parser::syntax::{Block, Operation, StepIndex};
use crate::parser::{Error, EventKind, Name};
use crate::world::broad_phase::ColliderId;
use crate::world::contact::{ContactEmitter, interpenetrate, overlaps_non_blocking, rests_on};
use crate::world::event::Event;
use crate::world::logic::{ConditionEvaluator, actions, dispatch_events, dispatch_events_before, run_task};
use crate::world::motion::{ShapeCaster, compute_support};
use crate::world::state::{Bindings, State, Task, Wait};
use glam::{DVec2, DVec3};

/// A run of a rule that is in a `wait` or a `wait until`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SuspendedRule {
    /// The `wait` step.
    pub step_index: StepIndex,
    pub end_index: StepIndex,
    /// `$1`, `$2`, and the body whose arrival from a teleport set the rule off.
    bodies: [Option<BodyId>; 3],
}

impl SuspendedRule {
    fn get_bindings(self) -> Bindings {
        let [first, second, arrived] = self.bodies;
        Bindings { self_body: None, first, second, arrived }
    }
}

/// The range of y in which a mover is free at its ground position.
#[derive(Clone, Copy)]
pub struct Clearance {
    pub resting_y: f64,
    pub highest_y: f64,
    /// The floor that the mover keeps outside every room.
    pub last_floor: f64,
}

impl World<'_> {
    /// Discards the events, the waiting tasks and the contacts of the mover `id`, and undoes a `stop`.
    pub(crate) fn clear_transient_state(&mut self, id: BodyId) {
        let simulation = &mut self.simulation;
        simulation.log.clear();
        simulation.queue.clear();
        let state = &mut simulation.state;
        let queued_scripts = std::mem::take(&mut state.tasks.queued_scripts);
        (state.tasks, state.blocked_tasks, state.lifecycle, state.is_stopped) = Default::default();
        state.tasks.queued_scripts.extend(queued_scripts.into_iter().find(|&(body, _)| body == id));
        state.rules.muted_pairs.clear();
        state.bodies.changes.clear();
        let contacts = state.contacts.get_contacts(id).to_vec();
        state.contacts.toggle_contacts(id, &contacts);
    }

    /// Like every `restore_` method, it emits no event.
    pub(crate) fn restore_body_state(&mut self, id: BodyId, state: State) {
        if self.state(id) != state {
            let context = &mut self.simulation.get_context();
            actions::set_state(context, id, state);
        }
    }

    pub(crate) fn restore_counter(&mut self, owner: Option<BodyId>, name: Name, value: i64) {
        if let Some(counter) = self.simulation.state.counters.get_mut(owner, name) {
            *counter = value;
        }
    }

    pub(crate) fn restore_spent_rule(&mut self, rule_index: usize, is_spent: bool) {
        self.simulation.state.rules.spent.set(rule_index, is_spent);
    }

    pub(crate) fn restore_respawn_count(&mut self, id: BodyId, count: u32) {
        self.simulation.state.lifecycle.respawn_counts.insert(id, count);
    }

    pub(crate) fn restore_frozen(&mut self, id: BodyId, is_frozen: bool) {
        self.simulation.state.bodies.get_mover_mut(id).is_frozen = is_frozen;
    }

    /// `rule` must be in a `wait until`.
    pub(crate) fn restore_suspended_rule(&mut self, rule: SuspendedRule) {
        let task = Task::new(Block::new(rule.step_index, rule.end_index), self.frame() + 1);
        self.simulation.state.tasks.insert_rule(task, rule.get_bindings());
    }

    /// Makes `block` the script of `id` from the next frame.
    pub(crate) fn restore_script(&mut self, id: BodyId, block: Block) {
        let queued_scripts = &mut self.simulation.state.tasks.queued_scripts;
        queued_scripts.retain(|&(body, _)| body != id);
        queued_scripts.push((id, Some(block)));
    }

    pub(crate) fn restore_pending_enable(&mut self, id: BodyId) {
        self.restore_body_state(id, State::Disabled);
        self.simulation.state.lifecycle.pending_enables.insert(id);
    }

    /// `others` must be sorted, and the mover `id` must hold none of them.
    pub(crate) fn restore_contacts(&mut self, id: BodyId, others: &[BodyId]) {
        self.simulation.state.contacts.toggle_contacts(id, others);
    }

    pub(crate) fn restore_position(&mut self, id: BodyId, position: DVec3, last_floor: f64) {
        let bodies = &mut self.simulation.state.bodies;
        bodies.set_position(id, position);
        bodies.get_mover_mut(id).support.last_floor = last_floor;
        self.simulation.space.update_body(bodies, id, true);
    }

    /// Computes what the mover `id` stands on, after which a restored world can be stepped.
    pub(crate) fn restore_support(&mut self, id: BodyId) {
        self.drop_caches();
        let support = compute_support(&mut ShapeCaster::new(self.get_view(), id, &mut Vec::new(), false), false);
        self.simulation.state.bodies.get_mover_mut(id).support = support;
    }

    /// Records the current value of each `when` rule's condition, as it is between frames.
    pub(crate) fn restore_when_values(&mut self) {
        for index in 0..self.simulation.state.rules.when_values.len() {
            let rule_index = self.simulation.state.rules.when_values[index].0 as usize;
            let context = self.simulation.get_context();
            let mut conditions = context.get_map().rules[rule_index].condition.iter();
            context.state.rules.when_values[index].1 = !context.state.rules.spent.contains(rule_index)
                && conditions.all(|condition| context.get_evaluator(Bindings::default()).evaluate_condition(condition));
        }
    }

    pub(crate) fn get_counter(&self, owner: Option<BodyId>, name: Name) -> Option<i64> {
        self.simulation.state.counters.get(owner, name)
    }

    pub(crate) fn get_respawn_count(&self, id: BodyId) -> u32 {
        self.simulation.state.lifecycle.respawn_counts.get(&id).copied().unwrap_or(0)
    }

    /// Whether the mover `id` has left the bounds.
    pub(crate) fn is_frozen(&self, id: BodyId) -> bool {
        self.get_body_set().get_mover(id).is_frozen
    }

    pub(crate) fn is_rule_spent(&self, rule_index: usize) -> bool {
        self.simulation.state.rules.spent.contains(rule_index)
    }

    pub(crate) fn iter_pending_enables(&self) -> impl Iterator<Item = BodyId> {
        self.simulation.state.lifecycle.pending_enables.iter().copied()
    }

    /// Whether an open contact's `touch` ran no rule.
    pub(crate) fn has_muted_contact(&self) -> bool {
        !self.simulation.state.rules.muted_pairs.is_empty()
    }

    /// Whether the frame has an event of one of `kinds` whose actor is `id`.
    pub(crate) fn has_body_event(&self, kinds: &[EventKind], id: BodyId) -> bool {
        self.events().iter().any(|event| kinds.contains(&event.kind()) && event.actor() == Some(id))
    }

    /// The second body of the event at `event_index`, removed or not.
    pub(crate) fn get_other_body(&self, event_index: usize) -> Option<BodyId> {
        self.simulation.queue.get_other_body(event_index, &self.events()[event_index])
    }

    pub(crate) fn get_contacts(&self, id: BodyId) -> &[BodyId] {
        self.simulation.state.contacts.get_contacts(id)
    }

    /// Each with the number of frames until it resumes.
    pub(crate) fn list_suspended_rules(&self) -> Vec<(SuspendedRule, u64)> {
        let convert_task = |&(ref task, Bindings { first, second, arrived, .. }): &(Task, Bindings)| {
            let (step_index, end_index) = (task.step_index, task.end_index);
            let frame_count = task.get_due_frame().map_or(0, |frame| (frame - self.frame()).max(1));
            (SuspendedRule { step_index, end_index, bodies: [first, second, arrived] }, frame_count)
        };
        self.simulation.state.tasks.list_waiting_rules().into_iter().map(convert_task).collect()
    }

    /// The first step of the script of `id` that is not over by the next frame. `None` once all are.
    pub(crate) fn find_script_step(&self, id: BodyId) -> Option<StepIndex> {
        let tasks = &self.simulation.state.tasks;
        if let Some(&(_, block)) = tasks.queued_scripts.iter().rfind(|&&(body, _)| body == id) {
            return block.map(|block| block.start);
        }
        let task = tasks.get_script(id)?;
        let step_index = task.step_index + StepIndex::from(task.wait == Wait::Until(self.frame() + 1));
        (step_index < task.end_index).then_some(step_index)
    }

    /// Whether the condition of the `wait until` of `rule` is true. `None` if it is in a timed `wait`.
    pub(crate) fn evaluate_wait_condition(&self, rule: SuspendedRule) -> Option<bool> {
        let Operation::WaitUntil(condition) = &self.map().steps[rule.step_index as usize].operation else {
            return None;
        };
        let simulation = &self.simulation;
        let evaluator =
            ConditionEvaluator::new(&simulation.state, &simulation.space, &simulation.log, rule.get_bindings());
        Some(evaluator.evaluate_condition(condition))
    }

    /// Runs the steps after the `wait` of `rule`, which must not be in a `repeat`.
    pub(crate) fn resume_rule(&mut self, rule: SuspendedRule) -> Result<(), Error> {
        let mut task = Task::new(Block::new(rule.step_index + 1, rule.end_index), self.frame());
        if run_task(&mut self.simulation.get_context(), &mut task, rule.get_bindings())? {
            self.simulation.state.tasks.insert_rule(task, rule.get_bindings());
        }
        Ok(())
    }

    /// Like every `queue_` method, it leaves the event for [`dispatch_queued_events`](Self::dispatch_queued_events).
    pub(crate) fn queue_signal(&mut self, name: Name, recipient: BodyId) {
        actions::send_signal(&mut self.simulation.get_context(), name, Some(recipient), None);
    }

    /// An event that has only an actor.
    pub(crate) fn queue_body_event(&mut self, kind: EventKind, id: BodyId) {
        self.simulation.get_context().emit_event(kind, id);
    }

    fn get_emitter(&mut self) -> ContactEmitter<'_> {
        let (state, log) = (&mut self.simulation.state, &mut self.simulation.log);
        ContactEmitter { bodies: &state.bodies, contacts: &mut state.contacts, log }
    }

    /// A `collision` for each contact of `id`.
    pub(crate) fn queue_collisions(&mut self, id: BodyId) {
        self.get_emitter().emit_collisions(id, false);
    }

    /// The events with which a move of `id` begins or ends its contact with `other`. `is_repeated` if the move has
    /// touched `other` before, so that rules see no second `collision`.
    pub(crate) fn queue_contact_change(&mut self, id: BodyId, other: BodyId, is_touch: bool, is_repeated: bool) {
        let mut retained = self.get_contacts(id).to_vec();
        retained.retain(|&contact| contact != other);
        let first_index = self.simulation.log.events.len();
        // The other contacts are hidden, so that they get no second `collision` in this move.
        self.restore_contacts(id, &retained);
        self.get_emitter().apply_change(id, other, is_touch);
        self.restore_contacts(id, &retained);
        if let Event::Collision(contact) = &mut self.simulation.log.events[first_index] {
            contact.echo |= is_repeated;
        }
    }

    pub(crate) fn dispatch_queued_events(&mut self) -> Result<(), Error> {
        dispatch_events(&mut self.simulation.get_context())
    }

    /// Runs the `on` rules for the events whose index is below `end_index`, and no `when` rule.
    pub(crate) fn dispatch_events_before(&mut self, end_index: usize) -> Result<(), Error> {
        dispatch_events_before(&mut self.simulation.get_context(), end_index)
    }

    /// Whether the mover `id` overlaps the trigger `other`, or stands on the solid `other`.
    pub(crate) fn is_in_or_on(&self, id: BodyId, other: BodyId) -> bool {
        overlaps_non_blocking(self.get_body_set(), id, other) || rests_on(self.get_body_set(), id, other)
    }

    pub(crate) fn is_inside_solid(&self, id: BodyId, other: BodyId) -> bool {
        interpenetrate(self.get_body_set(), id, other)
    }

    pub(crate) fn is_rising(&self, id: BodyId) -> bool {
        self.get_body_set().get_velocity(id).y > 0.0
    }

    pub(crate) fn get_last_floor(&self, id: BodyId) -> f64 {
        self.get_body_set().get_mover(id).support.last_floor
    }

    /// How high the mover `id` climbs the floors of rooms, and bodies.
    pub(crate) fn get_step_heights(&self, id: BodyId) -> [f64; 2] {
        let mut candidates = Vec::new();
        let caster = ShapeCaster::new(self.get_view(), id, &mut candidates, false);
        [caster.room_step_height, caster.body_step_height]
    }

    /// The y at which the mover `id`, at height `y`, enters `collider` at `point`. `None` if it is blocked.
    pub(crate) fn find_entry_height(&self, id: BodyId, collider: ColliderId, point: DVec2, y: f64) -> Option<f64> {
        let mut candidates = Vec::new();
        let mut caster = ShapeCaster::new(self.get_view(), id, &mut candidates, false);
        let Some((_, step_top)) = caster.find_barrier(collider, y) else { return Some(y) };
        let top = step_top.filter(|&top| caster.has_headroom(DVec3::new(point.x, y, point.y), DVec2::ZERO, top))?;
        Some(top - caster.size.bottom_offset)
    }

    pub(crate) fn find_clearance(&self, id: BodyId) -> Clearance {
        let (mut candidates, position, last_floor) = (Vec::new(), self.position(id), self.get_last_floor(id));
        let mut caster = ShapeCaster::new(self.get_view(), id, &mut candidates, false);
        let limits = caster.find_vertical_limits(position);
        Clearance {
            resting_y: caster.get_resting_y(&limits, last_floor),
            highest_y: caster.get_highest_y(&limits, position.y),
            last_floor: limits.get_room_floor_or(last_floor),
        }
    }
}
