//! The actions that set a body moving: `push`, `jump`, `run`, and a program's own steering.

use super::body_mutation::{convert_to_mover, update_contacts};
use super::script_control::end_script;
use crate::map::BodyId;
use crate::parser::syntax::{Operation, Step};
use crate::parser::{EventKind, Name};
use crate::world::logic::context::{ActionError, LogicContext};
use crate::world::state::{ReplaySource, State, compute_launch_speed};
use glam::DVec3;

/// A body that becomes a mover touches what it is in or on, as after a `change`.
fn convert_and_update_contacts(context: &mut LogicContext, id: BodyId) {
    if convert_to_mover(context, id) {
        update_contacts(context, &[id], EventKind::Change, false);
    }
}

/// `velocity` is in units a second.
pub fn push_body(context: &mut LogicContext, id: BodyId, velocity: DVec3) {
    let bodies = &context.state.bodies;
    if velocity == DVec3::ZERO || bodies.get(id).state == State::Removed || bodies.hierarchy.get_leader(id).is_some() {
        return;
    }
    let is_new_mover = convert_to_mover(context, id);
    let bodies = &mut context.state.bodies;
    bodies.set_velocity(id, bodies.add_velocity(id, bodies.get_velocity(id), velocity));
    if bodies.get_mover(id).replay != Some(ReplaySource::Log) {
        context.emit_event(EventKind::Push, id);
    }
    if is_new_mover {
        update_contacts(context, &[id], EventKind::Change, false);
    }
}

pub fn jump_body(context: &mut LogicContext, id: BodyId, height: f64) {
    let bodies = &mut context.state.bodies;
    if bodies.can_move(id)
        && bodies.obeys_gravity(id)
        && bodies.get_mover(id).support.is_standing
        && bodies.gravity > 0.0
    {
        bodies.set_velocity(id, bodies.get_velocity(id).with_y(compute_launch_speed(height, bodies.gravity)));
        context.emit_event(EventKind::Jump, id);
    }
}

pub fn run_routine(context: &mut LogicContext, name: Name, id: BodyId) -> Result<(), ActionError> {
    let (map, body) = (context.get_map(), *context.state.bodies.get(id));
    let &block = map.routines.get(&name).ok_or_else(|| format!("no routine is named `{}`", map.spell(name)))?;
    let steps = map.get_block_steps(block);
    if body.has_outline()
        && steps.iter().any(|step| matches!(&step.operation, Operation::Navigate(command) if command.uses_route))
    {
        return Err(format!(
            "`{}` cannot do this: a box or polygon cannot `walk`; use `goto`",
            context.get_body_name(id)
        ));
    }
    if body.state != State::Removed {
        if !body.has_outline() || steps.iter().any(Step::requires_body) {
            convert_and_update_contacts(context, id);
        }
        context.state.tasks.queue_script(id, Some(block));
    }
    Ok(())
}

/// Replaces the body's script with a constant `velocity`, in units a second.
pub fn steer_body(context: &mut LogicContext, id: BodyId, velocity: DVec3) {
    convert_and_update_contacts(context, id);
    let state = &mut *context.state;
    end_script(state, id);
    state.tasks.queue_script(id, None);
    state.bodies.set_step(id, state.bodies.convert_velocity(velocity));
}
