//! How each mover is about to move: its scripted step and its free velocity.

use super::BodySet;
use crate::map::BodyId;
use crate::world::state::ballistics::add_vertical_speed;
use crate::world::state::body::Activity;
use crate::world::state::change_log::BodyChange;
use glam::{DVec2, DVec3};

impl BodySet<'_> {
    pub fn can_move(&self, id: BodyId) -> bool {
        self.get(id).is_present() && self.find_mover(id).is_some_and(|mover| !mover.is_frozen)
    }

    /// The part of its scripted step that it can act on.
    pub fn get_effective_step(&self, id: BodyId) -> DVec3 {
        let step = self.get_mover(id).step;
        if step.y != 0.0 && self.obeys_gravity(id) { step.with_y(0.0) } else { step }
    }

    /// Whether it moves or falls on its next turn.
    #[inline]
    pub fn tries_to_move(&self, id: BodyId) -> bool {
        self.can_move(id)
            && (self.get_effective_step(id) != DVec3::ZERO
                || self.get_velocity(id) != DVec3::ZERO
                || self.get_mover(id).support.needs_vertical_move)
    }

    /// Gives a mover a turn.
    pub fn wake(&mut self, id: BodyId) {
        self.activate(id, BodyChange::Motion);
    }

    fn activate(&mut self, id: BodyId, change: BodyChange) {
        let activity = &mut self.get_mover_mut(id).activity;
        if *activity == Activity::Idle {
            *activity = Activity::Woken;
        }
        self.changes.bodies.push((id, change));
    }

    /// Sets a script's step. Only its recording moves a replayed body.
    pub fn set_step(&mut self, id: BodyId, step: DVec3) {
        if self.get_mover(id).replay.is_none() {
            self.set_replay_step(id, step);
        }
    }

    pub fn set_replay_step(&mut self, id: BodyId, step: DVec3) {
        if std::mem::replace(&mut self.get_mover_mut(id).step, step) != step {
            self.activate(id, BodyChange::Step);
        }
    }

    /// Predicts that its step stays the same for `frame_count` moves, from this frame's on.
    pub fn predict_step_duration(&mut self, id: BodyId, frame_count: u64) {
        self.changes.bodies.push((id, BodyChange::StepDuration(frame_count.min(i16::MAX as u64) as u16)));
    }

    /// Like [`set_step`](Self::set_step), for one frame's move along several segments.
    pub fn set_bent_step(&mut self, id: BodyId, segments: Vec<DVec2>) {
        let first = segments.first().copied().unwrap_or_default();
        self.set_step(id, DVec3::new(first.x, 0.0, first.y));
        if segments.len() > 1 {
            self.bent_steps.insert(id, segments);
            self.wake(id);
        }
    }

    pub fn take_bent_step(&mut self, id: BodyId) -> Option<Vec<DVec2>> {
        if self.bent_steps.is_empty() { None } else { self.bent_steps.remove(&id) }
    }

    /// Sets the next move of a replayed body: through each of `positions`.
    pub fn set_replay_path(&mut self, id: BodyId, positions: Vec<DVec3>) {
        self.set_replay_step(id, DVec3::ZERO);
        self.replay_paths.insert(id, positions);
        self.wake(id);
    }

    /// A mover's free velocity.
    pub fn get_velocity(&self, id: BodyId) -> DVec3 {
        self.velocities.get(self.get(id).mover_index as usize).copied().unwrap_or_default()
    }

    /// Its scripted step and its free velocity together.
    pub fn get_motion(&self, id: BodyId) -> DVec3 {
        self.find_mover(id).map_or(DVec3::ZERO, |mover| mover.step + self.get_velocity(id))
    }

    /// Stores the velocity that the mover's own move left it.
    pub fn store_velocity(&mut self, id: BodyId, velocity: DVec3) {
        let index = self.get(id).mover_index as usize;
        if self.velocities.len() <= index {
            // A negative zero is stored, like any other value.
            if velocity.to_array().map(f64::to_bits) == [0; 3] {
                return;
            }
            self.velocities.resize(index + 1, DVec3::ZERO);
        }
        self.velocities[index] = velocity;
    }

    /// Only its recording moves a replayed body.
    pub fn set_velocity(&mut self, id: BodyId, velocity: DVec3) {
        if self.get_mover(id).replay.is_none() {
            self.store_velocity(id, velocity);
            self.get_mover_mut(id).support.is_standing &= velocity.y <= 0.0;
            self.wake(id);
        }
    }

    /// From units a second to units a frame.
    pub fn convert_velocity(&self, velocity: DVec3) -> DVec3 {
        velocity / f64::from(self.fps)
    }

    /// A mover's free velocity after `added`, in units a second, is added to `current`.
    pub fn add_velocity(&self, id: BodyId, current: DVec3, added: DVec3) -> DVec3 {
        let (added, falls) = (self.convert_velocity(added), self.gravity > 0.0 && self.obeys_gravity(id));
        let sum = current + added;
        if falls && added.y != 0.0 { sum.with_y(add_vertical_speed(current.y, added.y, self.gravity)) } else { sum }
    }
}
