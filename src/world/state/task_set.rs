//! The scripts and rules that are partway through their steps, and when each resumes.

use crate::map::{BodyId, Frame};
use crate::parser::syntax::{Block, StepIndex};
use crate::world::prefetch::prefetch;
use rustc_hash::FxHashMap;

/// The bodies that `self`, `$1` and `$2` stand for in a running block.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub struct Bindings {
    pub self_body: Option<BodyId>,
    pub first: Option<BodyId>,
    pub second: Option<BodyId>,
    /// The body whose arrival from a teleport set the rule off, and which it therefore does not teleport.
    pub arrived: Option<BodyId>,
}

impl Bindings {
    pub fn for_script(id: BodyId) -> Self {
        Self { self_body: Some(id), ..Self::default() }
    }
}

/// Sorts in the order in which tasks run: scripts in their bodies' turn order, then waiting rules as they began.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskId(u64);

impl TaskId {
    const FIRST_RULE: u64 = 1 << 33;

    pub fn from_turn_order((is_later, id): (bool, BodyId)) -> Self {
        Self(u64::from(is_later) << 32 | u64::from(id.0))
    }

    /// `None` for a rule.
    pub fn get_body(self) -> Option<BodyId> {
        (self.0 < Self::FIRST_RULE).then_some(BodyId(self.0 as u32))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wait {
    /// The step is over when this frame begins.
    Until(Frame),
    /// A `move` with this many frames left, whose body cannot move.
    Paused(u64),
    /// The step is tried again on this frame.
    Retry(Frame),
    /// A `goto` or `walk` is under way.
    Navigation,
}

/// How far a script or rule has got. A large map has one for each mover, so it is small.
#[derive(Clone)]
pub struct Task {
    pub step_index: StepIndex,
    pub end_index: StepIndex,
    /// The innermost counted loop that it is in.
    pub innermost_loop: Option<Box<LoopFrame>>,
    pub wait: Wait,
}

#[derive(Clone, Hash)]
pub struct LoopFrame {
    pub remaining_count: u32,
    pub outer: Option<Box<LoopFrame>>,
}

impl Task {
    pub fn new(block: Block, frame: Frame) -> Self {
        Self { step_index: block.start, end_index: block.get_end(), innermost_loop: None, wait: Wait::Retry(frame) }
    }

    pub fn get_due_frame(&self) -> Option<Frame> {
        if let Wait::Until(frame) | Wait::Retry(frame) = self.wait { Some(frame) } else { None }
    }
}

#[derive(Clone, Default)]
pub struct TaskSet {
    /// By body.
    scripts: Vec<Option<Task>>,
    rules: FxHashMap<TaskId, (Task, Bindings)>,
    started_rule_count: u64,
    /// May list tasks that have since ended or been given another frame.
    schedule: FxHashMap<Frame, Vec<TaskId>>,
    /// How many tasks are in a [`Wait::Until`].
    pub timed_count: usize,
    /// Scripts that start next frame, in the order requested; `None` cancels those before it.
    pub queued_scripts: Vec<(BodyId, Option<Block>)>,
    /// The body whose script is running, until an action ends that script.
    pub running_body: Option<BodyId>,
    /// The first frame whose moves are still to come.
    pub next_move_frame: Frame,
}

impl TaskSet {
    pub fn queue_script(&mut self, id: BodyId, block: Option<Block>) {
        if block.is_some() || !self.queued_scripts.is_empty() {
            self.queued_scripts.push((id, block));
        }
    }

    pub fn get_script(&self, id: BodyId) -> Option<&Task> {
        self.scripts.get(id.index())?.as_ref()
    }

    pub fn get(&self, id: TaskId) -> Option<(&Task, Bindings)> {
        match id.get_body() {
            Some(body) => Some((self.get_script(body)?, Bindings::for_script(body))),
            None => self.rules.get(&id).map(|(task, bindings)| (task, *bindings)),
        }
    }

    #[inline]
    pub fn remove(&mut self, id: TaskId) -> Option<(Task, Bindings)> {
        let (task, bindings) = match id.get_body() {
            Some(body) => (self.scripts.get_mut(body.index())?.take()?, Bindings::for_script(body)),
            None => self.rules.remove(&id)?,
        };
        self.timed_count -= usize::from(matches!(task.wait, Wait::Until(_)));
        Some((task, bindings))
    }

    #[inline]
    pub fn insert(&mut self, id: TaskId, task: Task, bindings: Bindings) {
        self.timed_count += usize::from(matches!(task.wait, Wait::Until(_)));
        if let Some(frame) = task.get_due_frame() {
            self.schedule.entry(frame).or_default().push(id);
        }
        match id.get_body() {
            Some(body) => {
                if self.scripts.len() <= body.index() {
                    self.scripts.resize_with(body.index() + 1, || None);
                }
                self.scripts[body.index()] = Some(task);
            }
            None => _ = self.rules.insert(id, (task, bindings)),
        }
    }

    pub fn insert_rule(&mut self, task: Task, bindings: Bindings) {
        self.started_rule_count += 1;
        self.insert(TaskId(TaskId::FIRST_RULE + self.started_rule_count), task, bindings);
    }

    pub fn set_wait(&mut self, id: TaskId, wait: Wait) {
        if let Some((task, bindings)) = self.remove(id) {
            self.insert(id, Task { wait, ..task }, bindings);
        }
    }

    pub fn count_waiting_rules(&self) -> usize {
        self.rules.len()
    }

    /// In the order in which they run.
    pub fn list_waiting_rules(&self) -> Vec<&(Task, Bindings)> {
        let mut ids: Vec<_> = self.rules.keys().collect();
        ids.sort_unstable();
        ids.into_iter().map(|id| &self.rules[id]).collect()
    }

    pub fn get_scheduled(&self, frame: Frame) -> &[TaskId] {
        self.schedule.get(&frame).map_or(&[], Vec::as_slice)
    }

    /// In the order in which they run.
    pub fn take_scheduled(&mut self, frame: Frame) -> Vec<TaskId> {
        let mut ids = self.schedule.remove(&frame).unwrap_or_default();
        ids.sort_unstable();
        ids
    }

    /// When the frames up to `last_frame` are skipped, what was due on them is due on the next.
    pub fn postpone_past(&mut self, last_frame: Frame) {
        let overdue: Vec<_> =
            self.schedule.extract_if(|&frame, _| frame <= last_frame).flat_map(|(_, ids)| ids).collect();
        self.schedule.entry(last_frame + 1).or_default().extend(overdue);
    }

    #[inline(always)]
    pub fn prefetch_script(&self, id: BodyId) {
        prefetch(&self.scripts, id.index());
    }
}
