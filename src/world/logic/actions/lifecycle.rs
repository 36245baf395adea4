//! `enable`, `disable`, `toggle` and `remove`.

use super::body_mutation::{apply_to_subtree, set_state};
use super::script_control::end_script;
use crate::map::BodyId;
use crate::parser::EventKind;
use crate::world::contact::interpenetrate;
use crate::world::logic::context::LogicContext;
use crate::world::state::State;

/// Whether a solid mover stands where this body is.
fn is_occupied(context: &mut LogicContext, id: BodyId) -> bool {
    if !context.state.bodies.get(id).is_solid {
        return false;
    }
    context.space.prepare_queries(&mut context.state.bodies, id);
    let (bodies, neighbors) = (&context.state.bodies, context.get_view().list_neighbors(id));
    context.log.record_tests(neighbors.len());
    neighbors.into_iter().any(|other| {
        bodies.get(other).is_mover() && !bodies.get(other).is_platform && interpenetrate(bodies, other, id)
    })
}

pub fn enable_body(context: &mut LogicContext, id: BodyId) {
    if context.state.bodies.get(id).state == State::Disabled && is_occupied(context, id) {
        context.state.lifecycle.pending_enables.insert(id);
        return;
    }
    context.state.lifecycle.pending_enables.remove(&id);
    apply_to_subtree(
        context,
        id,
        EventKind::Enable,
        |state| state == State::Disabled,
        |context, id| set_state(context, id, State::Present),
    );
}

pub fn disable_body(context: &mut LogicContext, id: BodyId) {
    context.state.lifecycle.pending_enables.remove(&id);
    apply_to_subtree(
        context,
        id,
        EventKind::Disable,
        |state| state == State::Present,
        |context, id| set_state(context, id, State::Disabled),
    );
}

pub fn toggle_body(context: &mut LogicContext, id: BodyId) {
    let is_enabled = context.state.bodies.get(id).is_present() || context.state.lifecycle.pending_enables.contains(&id);
    if is_enabled { disable_body(context, id) } else { enable_body(context, id) }
}

pub fn remove_body(context: &mut LogicContext, id: BodyId) {
    apply_to_subtree(
        context,
        id,
        EventKind::Remove,
        |state| state != State::Removed,
        |context, id| {
            context.state.lifecycle.pending_enables.remove(&id);
            set_state(context, id, State::Removed);
            end_script(context.state, id);
            context.state.tasks.queue_script(id, None);
        },
    );
}
