//! The canonical form of a state. Frames are relative to the current one, and counts that only rise are left out.

use super::body::{Activity, State};
use super::navigation::{
    GroupSchedule, ProgressTimer, RouteFollower, ScheduledStep, SteeringState, WalkState, YieldState,
};
use super::task_set::{Task, Wait};
use super::world_state::WorldState;
use crate::map::{BodyAttributes, BodyId, BodySize, Frame};
use crate::parser::syntax::{BodyCommand, Command, Operation, RuleActivation, TimeLiteral};
use glam::DVec3;
use std::hash::{Hash, Hasher};

/// Equal for two worlds of one map and frame rate whose futures are the same, whichever frames they are on.
///
/// It holds the whole state, not a digest, so unequal states never compare equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StateKey(Box<[u8]>);

/// Writes a [`StateKey`]. As a [`Hasher`] it keeps every byte that it is given.
#[derive(Default)]
pub struct KeyEncoder(Vec<u8>);

impl Hasher for KeyEncoder {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, &self.0)
    }
}

impl KeyEncoder {
    pub fn into_key(self) -> StateKey {
        StateKey(self.0.into())
    }

    pub fn encode(&mut self, value: impl Hash) {
        value.hash(self);
    }

    /// Adding zero turns -0.0 into 0.0.
    fn encode_numbers<const N: usize>(&mut self, numbers: [f64; N]) {
        self.encode(numbers.map(|number| (number + 0.0).to_bits()));
    }

    fn encode_vector(&mut self, vector: DVec3) {
        self.encode_numbers(vector.to_array());
    }

    /// Marks each item and the end, so that no two sequences have the same bytes.
    fn encode_each<T>(&mut self, items: impl IntoIterator<Item = T>, mut encode_item: impl FnMut(&mut Self, T)) {
        for item in items {
            self.encode(true);
            encode_item(self, item);
        }
        self.encode(false);
    }

    pub fn encode_state(&mut self, state: &WorldState) {
        let bodies = &state.bodies;
        self.encode_each(bodies.iter_ids(), |key, id| key.encode_body(state, id));
        self.encode_each(state.counters.iter(bodies.map), Self::encode);
        self.encode_each(state.tasks.list_waiting_rules(), |key, (task, bindings)| {
            key.encode_task(task, bodies.frame);
            key.encode(bindings);
        });
        self.encode((&state.tasks.queued_scripts, state.is_stopped));
        self.encode_rules(state);
        self.encode_lifecycle(state);
        self.encode_each(&state.steering, |key, (id, steering)| {
            key.encode(id);
            key.encode_steering(state, steering);
        });
        // Only the order of the walkers' priorities matters.
        let mut priorities: Vec<_> =
            state.steering.iter().filter_map(|(id, steering)| Some((steering.walk.as_ref()?.priority, id))).collect();
        priorities.sort_unstable();
        self.encode_each(priorities, |key, (_, id)| key.encode(id));
        // A recording is tied to frame numbers until the frame after its end.
        self.encode_each(&state.replay_cursors, |key, (id, cursor)| {
            key.encode((id, cursor.next_index, cursor.unswept.map(|step| (step.keyframe_index, step.action))));
            key.encode_each(cursor.unswept, |key, step| key.encode_vector(step.destination));
        });
        self.encode(
            (!bodies.map.replay.tracks.is_empty()).then(|| (state.get_last_replayed_frame() + 1) - bodies.frame),
        );
    }

    fn encode_body(&mut self, state: &WorldState, id: BodyId) {
        let (bodies, body) = (&state.bodies, state.bodies.get(id));
        self.encode((
            bodies.get_declared_id(id),
            body.state as u8,
            bodies.hierarchy.get_leader(id),
            state.contacts.get_contacts(id),
        ));
        self.encode_vector(bodies.get_position(id));
        let attributes = bodies.get_attributes(id);
        let is_changed =
            body.size != bodies.get_declaration(id).size || attributes != bodies.get_declared_attributes(id);
        self.encode_each(is_changed.then_some(attributes), |key, attributes| {
            key.encode_attributes(body.size, attributes)
        });
        self.encode_each(bodies.find_mover(id), |key, mover| {
            let support = mover.support;
            key.encode([
                mover.activity != Activity::Idle,
                mover.is_frozen,
                support.is_standing,
                support.is_on_solid,
                support.needs_vertical_move,
            ]);
            key.encode_numbers([support.last_floor]);
            key.encode_vector(mover.step);
            key.encode_vector(bodies.get_velocity(id));
        });
        self.encode_each(state.tasks.get_script(id), |key, task| key.encode_task(task, bodies.frame));
    }

    fn encode_attributes(&mut self, size: BodySize, attributes: &BodyAttributes) {
        let &BodyAttributes {
            ref flags,
            ref only_flags,
            ref ignored_flags,
            speed,
            step_height,
            velocity,
            bounce,
            mass,
            drag,
            is_flying,
            is_kinematic,
            oneway_direction,
            jump_height,
            leader,
            is_disabled,
        } = attributes;
        self.encode((flags, only_flags, ignored_flags, is_flying, leader, is_disabled));
        self.encode_numbers([
            size.radius,
            size.bottom_offset,
            size.top_offset,
            speed,
            bounce,
            drag,
            step_height.unwrap_or(-1.0),
            mass.unwrap_or(-1.0),
        ]);
        self.encode_each(velocity, Self::encode_vector);
        self.encode((
            is_kinematic,
            jump_height.to_bits(),
            oneway_direction.map(|direction| direction.to_array().map(f64::to_bits)),
        ));
    }

    fn encode_task(&mut self, task: &Task, frame: Frame) {
        let wait = match task.wait {
            Wait::Until(end) => (0u8, end - frame),
            Wait::Paused(frame_count) => (1, frame_count),
            Wait::Retry(next) => (2, (next - frame).max(1)),
            Wait::Navigation => (3, 0),
        };
        self.encode((task.step_index, task.end_index, &task.innermost_loop, wait));
    }

    fn encode_rules(&mut self, state: &WorldState) {
        let (rules, bodies) = (&state.rules, &state.bodies);
        self.encode((&rules.spent, &rules.when_values, &rules.muted_pairs));
        let mut timers: Vec<_> = rules.timers.iter().map(|timer| timer.0).collect();
        timers.sort_unstable_by_key(|&(frame, index, _)| (index, frame));
        self.encode_each(timers, |key, (frame, index, multiple)| {
            // A period that is no whole number of frames rounds differently from one multiple to the next.
            let period = match bodies.map.rules[index as usize].activation {
                RuleActivation::Every(TimeLiteral::Seconds(seconds)) => seconds * f64::from(bodies.fps),
                RuleActivation::Every(TimeLiteral::Frames(frame_count)) => frame_count,
                _ => 0.0,
            };
            const PHASE_STEPS: u64 = 1 << 20;
            let phase = ((period * multiple as f64).fract() * PHASE_STEPS as f64).round() as u64 % PHASE_STEPS;
            key.encode((index, frame - bodies.frame, phase));
        });
    }

    fn encode_lifecycle(&mut self, state: &WorldState) {
        let (lifecycle, bodies) = (&state.lifecycle, &state.bodies);
        // A count matters only up to the highest `max=`.
        let limits = bodies.map.steps.iter().filter_map(|step| match &step.operation {
            Operation::Execute(command) => {
                if let Command::ForEachBody(BodyCommand::Respawn { max_count: max, .. }, _) = **command {
                    max
                } else {
                    None
                }
            }
            _ => None,
        });
        let limit = if lifecycle.respawn_counts.is_empty() { 0 } else { limits.max().unwrap_or(0) };
        let counts = lifecycle.respawn_counts.iter().map(|(id, &count)| (id, count.min(limit)));
        self.encode_each(counts.filter(|&(_, count)| count > 0), Self::encode);
        self.encode(&lifecycle.pending_enables);
        let changes = lifecycle
            .pending_changes
            .iter()
            .filter(|&(&id, settings)| !settings.is_empty() && bodies.get(id).state != State::Removed);
        self.encode_each(changes, |key, (id, settings)| key.encode((id, format!("{settings:?}"))));
    }

    fn encode_steering(&mut self, state: &WorldState, steering: &SteeringState) {
        let &SteeringState { step_index, destination, target, window, ref walk, is_stuck } = steering;
        self.encode((step_index, destination.1, is_stuck));
        self.encode_vector(destination.0);
        self.encode_each(target, |key, target| {
            [target.position, target.step, target.expected_position]
                .into_iter()
                .for_each(|vector| key.encode_vector(vector));
            key.encode_numbers([target.distance_per_frame]);
        });
        self.encode_each(window, |key, window| {
            key.encode_vector(window.start);
            key.encode_vector(window.direction);
            key.encode_numbers([window.frame_count.into(), window.attempted_distance]);
        });
        self.encode_each(walk, |key, walk| key.encode_walk(state, walk));
    }

    fn encode_walk(&mut self, state: &WorldState, walk: &WalkState) {
        let &WalkState {
            ref follower,
            ref tour,
            priority: _,
            ref yielding,
            blocked_review_count,
            ref blockers,
            group_delay_review_count,
            timer: ProgressTimer { min_distance, max_distance, idle_review_count, held_review_count },
            needs_replan,
            has_reached_goal,
            has_replanned,
            mutation_count,
            attempted_distance,
            gained_distance,
            min_remaining_distance,
            replan_count,
        } = walk;
        let review_phase = state.bodies.frame.0 % u64::from(state.get_review_interval());
        self.encode((review_phase, has_replanned, mutation_count == state.bodies.mutation_count, replan_count));
        self.encode((tour, blockers, needs_replan, has_reached_goal));
        self.encode([blocked_review_count, group_delay_review_count, idle_review_count, held_review_count]);
        self.encode_numbers([attempted_distance, gained_distance, max_distance]);
        self.encode_numbers([min_remaining_distance, min_distance].map(|distance| distance.unwrap_or(-1.0)));
        self.encode_each(follower, |key, follower| key.encode_follower(state, follower));
        self.encode_each(
            yielding.as_deref(),
            |key, YieldState { requester, root, follower, fixed_movers, schedule }| {
                key.encode((requester, root, fixed_movers));
                key.encode_each(schedule, Self::encode_schedule);
                key.encode_follower(state, follower);
            },
        );
    }

    fn encode_schedule(&mut self, GroupSchedule { members, pending_steps }: &GroupSchedule) {
        self.encode(members);

        self.encode_each(pending_steps, |key, ScheduledStep { position, dependencies }| {
            key.encode_vector(*position);

            key.encode(dependencies);
        });
    }

    fn encode_follower(&mut self, state: &WorldState, follower: &RouteFollower) {
        let &RouteFollower {
            ref route,
            goal,
            layout_version,
            ref stationary_movers,
            ref avoided,
            jump_delay,
            next_index,
            index_after_move,
        } = follower;
        self.encode((layout_version == state.bodies.layout_version, jump_delay, next_index, index_after_move));
        self.encode((goal.body, route.ends_in_solid, &route.jumps));
        self.encode_each(route.waypoints.iter().copied().chain([goal.position]), Self::encode_vector);
        self.encode_each(route.gap, |key, gap| key.encode((gap.distance.to_bits(), gap.obstacle)));
        let avoided = avoided.iter().map(|body| (body.id, body.position, body.clearance));
        self.encode_each(
            stationary_movers.iter().map(|&(id, position)| (id, position, -1.0)).chain(avoided),
            |key, (id, position, clearance)| {
                key.encode((id, f64::to_bits(clearance)));
                key.encode_vector(position);
            },
        );
    }
}
