//! The parts of a world's state, together.

use super::blocked_tasks::BlockedTasks;
use super::body_set::BodySet;
use super::contact_set::ContactSet;
use super::counter_set::CounterSet;
use super::lifecycle::LifecycleState;
use super::navigation::SteeringState;
use super::replay_cursor::{ReplayCursor, begin_replay};
use super::rule_state::RuleState;
use super::selector_index::SelectorIndex;
use super::task_set::{TaskId, TaskSet};
use crate::map::{BodyId, Frame, Map};
use std::collections::BTreeMap;

/// A walker reviews its progress this many times a second. All do so on the same frames, to share a visibility graph.
const REVIEWS_PER_SECOND: u32 = 4;

#[derive(Clone)]
pub struct WorldState<'m> {
    pub bodies: BodySet<'m>,
    pub contacts: ContactSet,
    pub selectors: SelectorIndex,
    pub counters: CounterSet,
    pub lifecycle: LifecycleState,
    pub tasks: TaskSet,
    pub blocked_tasks: BlockedTasks,
    pub rules: RuleState,
    pub steering: BTreeMap<BodyId, SteeringState>,
    pub replay_cursors: BTreeMap<BodyId, ReplayCursor>,
    pub is_stopped: bool,
}

impl<'m> WorldState<'m> {
    /// The bodies as declared, with no contact yet.
    pub fn new(map: &'m Map, fps: u32) -> Self {
        let mut tasks = TaskSet::default();
        for (body, id) in map.bodies.iter().zip((0..).map(BodyId)).filter(|(body, _)| body.script.is_some()) {
            tasks.queue_script(id, body.script);
        }
        let mut bodies = BodySet::new(map, fps);
        let mut selectors = SelectorIndex::new(&bodies);
        let replay_cursors = begin_replay(&mut bodies, &mut selectors, &mut tasks);
        Self {
            bodies,
            contacts: ContactSet::default(),
            selectors,
            counters: CounterSet::new(map),
            lifecycle: LifecycleState::default(),
            tasks,
            blocked_tasks: BlockedTasks::default(),
            rules: RuleState::new(map, fps),
            steering: BTreeMap::new(),
            replay_cursors,
            is_stopped: false,
        }
    }

    pub fn get_script_id(&self, id: BodyId) -> TaskId {
        TaskId::from_turn_order(self.bodies.get_turn_order(id))
    }

    /// The frame on which the map's recordings end; 0 if it has none.
    pub fn get_last_replayed_frame(&self) -> Frame {
        let map = self.bodies.map;
        Frame(map.scale_time(map.replay.end_time, self.bodies.fps).ceil() as u64)
    }

    /// The frames between two reviews of a walker's progress.
    pub fn get_review_interval(&self) -> u32 {
        (self.bodies.fps / REVIEWS_PER_SECOND).max(1)
    }
}
