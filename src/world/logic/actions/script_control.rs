//! What happens to a body's script when something else happens to the body.

use crate::map::{BodyId, Frame};
use crate::parser::syntax::Operation;
use crate::world::state::{Wait, WorldState};
use glam::DVec3;

/// Stops a body's script at once. One that is running ends at its next step that takes time.
pub fn end_script(state: &mut WorldState, id: BodyId) {
    state.tasks.remove(state.get_script_id(id));
    state.tasks.running_body.take_if(|running| *running == id);
    state.steering.remove(&id);
    if state.bodies.get(id).is_mover() {
        state.bodies.set_step(id, DVec3::ZERO);
    }
}

/// A `move` uses up its frames only while its body can move.
pub fn update_pause(state: &mut WorldState, id: BodyId) {
    let Some(task) = state.tasks.get_script(id) else { return };
    let (next_frame, can_move) = (state.tasks.next_move_frame.max(Frame(1)), state.bodies.can_move(id));
    let is_move = state
        .bodies
        .map
        .steps
        .get(task.step_index as usize)
        .is_some_and(|step| matches!(step.operation, Operation::Move(..)));
    let wait = match task.wait {
        Wait::Until(end) if is_move && end > next_frame && !can_move => Wait::Paused(end - next_frame),
        Wait::Paused(frame_count) if can_move => Wait::Until(next_frame + frame_count),
        _ => return,
    };
    state.tasks.set_wait(state.get_script_id(id), wait);
}

/// After a teleport, which is no measure of progress, or a change of attributes.
pub fn restart_steering(state: &mut WorldState, id: BodyId) {
    if let Some(steering) = state.steering.get_mut(&id) {
        steering.window = None;
        if let Some(walk) = &mut steering.walk {
            (walk.follower, walk.min_remaining_distance) = (None, None);
        }
    }
}
