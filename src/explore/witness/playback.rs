//! Runs the map with a script for the player.

use crate::explore::goal::{GoalMonitor, GoalStatus, MapSource};
use crate::explore::limits::{ResourceMeter, UnknownReason};
use crate::map::BodyId;
use crate::parser::EventKind;
use crate::parser::syntax::{Block, StepIndex};
use crate::world::World;
use rustc_hash::FxHashMap;
use std::ops::ControlFlow;

/// A step that touches one body more often than this is in a loop, such as a `walk` that a teleport keeps sending back.
const MAX_TOUCH_COUNT: usize = 8;
const MAX_RESTART_COUNT: usize = 100;
const MAX_STEP_SECONDS: u64 = 3600;

/// The block that a user can add to the map.
pub fn format_script(steps: &[String]) -> String {
    format!("script player:\n{}end\n", String::from_iter(steps.iter().map(|step| format!("  {step}\n"))))
}

#[derive(Clone, Copy)]
pub struct ScriptRunner<'a> {
    pub source: MapSource<'a>,
    pub claim_index: usize,
    pub player: BodyId,
    pub meter: &'a ResourceMeter,
    /// After a `respawn` the script goes on with its next step, as a player could. In a plain run it restarts.
    pub continues_after_respawn: bool,
}

pub struct PlaybackResult {
    /// `Pending` also if the player got stuck, the script looped, or the run had an error.
    pub status: GoalStatus,
    /// The number of steps that had begun.
    pub step_count: usize,
    pub frame_count: u64,
}

impl ScriptRunner<'_> {
    /// Runs `steps` until the goal is met or excluded, the player is stuck, or `observe_frame` breaks. That is called
    /// after each frame with the number of steps that are over. On frame 0 it may change the world.
    pub fn play_script(
        self,
        steps: &[String],
        mut observe_frame: impl FnMut(&mut World, usize) -> ControlFlow<()>,
    ) -> Result<PlaybackResult, UnknownReason> {
        let mut result = PlaybackResult { status: GoalStatus::Pending, step_count: 0, frame_count: 0 };
        let Ok(map) = self.source.load_instrumented(&format_script(steps)) else { return Ok(result) };
        let monitor = GoalMonitor::new(&map, self.claim_index);
        let Ok(mut world) = monitor.create_world() else { return Ok(result) };
        let first_index = map.bodies[self.player.index()].script.map_or(0, |block| block.start);
        let (mut finished_count, mut step_start, mut touch_counts) = (0, world.frame(), FxHashMap::default());
        let mut restart_count = 0;
        loop {
            if world.frame().0 > 0 && world.has_body_event(&[EventKind::Respawn], self.player) {
                restart_count += 1;
                touch_counts.clear();
                if self.continues_after_respawn {
                    let [start, end] = [steps.len().min(finished_count + 1), steps.len()]
                        .map(|count| first_index + count as StepIndex);
                    world.restore_script(self.player, Block::new(start, end));
                }
            }
            let count = world
                .find_script_step(self.player)
                .map_or(steps.len(), |index| index.saturating_sub(first_index) as usize);
            if count != finished_count {
                step_start = world.frame();
                touch_counts.clear();
            }
            for event in world
                .events()
                .iter()
                .filter(|event| event.kind() == EventKind::Touch && event.actor() == Some(self.player))
            {
                *touch_counts.entry(event.other()).or_insert(0) += 1;
            }
            let is_looping = touch_counts.values().any(|&touch_count| touch_count > MAX_TOUCH_COUNT)
                || world.frame() - step_start > MAX_STEP_SECONDS * u64::from(world.fps());
            let is_valid = !is_looping
                && restart_count <= MAX_RESTART_COUNT
                && !world.has_body_event(&[EventKind::Stuck], self.player);
            if world.frame().0 > 0 {
                // A step that takes no time begins in the same frame as the next.
                result.step_count = (finished_count + 1).max(count).max(result.step_count).min(steps.len());
            }
            (finished_count, result.frame_count) = (count, world.frame().0);
            let flow = if is_valid { observe_frame(&mut world, count) } else { ControlFlow::Break(()) };
            result.status = monitor.get_status(&world);
            if flow.is_break() || result.status != GoalStatus::Pending || world.step().is_err() {
                return Ok(result);
            }
            if world.frame().0 % 64 == 0 {
                self.meter.validate_usage()?;
            }
        }
    }
}
