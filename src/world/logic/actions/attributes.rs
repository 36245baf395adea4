//! `change`.

use super::body_mutation::{convert_to_mover, finish_action, list_riders, reshape_body};
use super::lifecycle::disable_body;
use super::script_control::restart_steering;
use crate::map::BodyId;
use crate::parser::syntax::{AttributeValue, BodySelector, SelectorKey, SelectorKind};
use crate::parser::{EventKind, MAX_NESTING_DEPTH, Span};
use crate::world::logic::context::{ActionError, LogicContext};
use crate::world::query::has_clearance_for_size;
use crate::world::state::{Bindings, State};
use glam::DVec3;
use std::mem::discriminant;

pub fn change_attributes<'a>(
    context: &mut LogicContext,
    id: BodyId,
    settings: impl Iterator<Item = &'a AttributeValue> + Clone,
) -> Result<(), ActionError> {
    let bodies = &context.state.bodies;
    if bodies.get(id).state == State::Removed {
        return Ok(());
    }
    let (previous_size, previous_leader) = (bodies.get(id).size, bodies.hierarchy.get_leader(id));
    let (mut size, mut attributes) = (previous_size, bodies.get_attributes(id).clone());
    let (mut velocity, mut leader, mut disables) = (None, previous_leader, false);
    for setting in settings.clone() {
        if let Some(reason) = bodies.get_declaration(id).find_attribute_error(setting) {
            return Err(format!("`{}` cannot do this: {reason}", context.get_body_name(id)));
        }
        match *setting {
            AttributeValue::Off => disables = true,
            AttributeValue::Velocity(requested) => velocity = Some(requested),
            AttributeValue::Follows(key) => leader = resolve_leader(context, id, key)?,
            _ => attributes.apply_attribute(&mut size, setting),
        }
    }
    let velocity = velocity.filter(|&requested| {
        !bodies.get(id).is_mover() || bodies.get_velocity(id) != bodies.add_velocity(id, DVec3::ZERO, requested)
    });
    let is_different = size != previous_size
        || attributes != *bodies.get_attributes(id)
        || velocity.is_some()
        || leader != previous_leader;
    if let Some(pending) = context.state.lifecycle.pending_changes.get_mut(&id) {
        pending.retain(|earlier| settings.clone().all(|later| discriminant(later) != discriminant(earlier)));
    }
    context.space.prepare_queries(&mut context.state.bodies, id);
    if size != previous_size && !disables && !has_clearance_for_size(context.get_view(), id, size) {
        context.state.lifecycle.pending_changes.entry(id).or_default().extend(settings.cloned());
        return Ok(());
    }
    if is_different {
        let (riders, needs_mover) =
            (list_riders(context, &[id]), attributes.implies_mover() || velocity.is_some() || leader.is_some());
        reshape_body(context, id, size, Some(attributes));
        if needs_mover {
            convert_to_mover(context, id);
        }
        let bodies = &mut context.state.bodies;
        bodies.set_leader(id, leader);
        if let Some(velocity) = velocity {
            bodies.set_velocity(id, bodies.add_velocity(id, DVec3::ZERO, velocity));
        }
        let subtree = bodies.hierarchy.collect_subtree(id);
        restart_steering(context.state, id);
        context.emit_event(EventKind::Change, id);
        finish_action(context, &subtree, &riders, EventKind::Change, size != previous_size);
    }
    if disables {
        disable_body(context, id);
    }
    Ok(())
}

fn resolve_leader(context: &LogicContext, id: BodyId, key: SelectorKey) -> Result<Option<BodyId>, ActionError> {
    let hierarchy = &context.state.bodies.hierarchy;
    let get_depth = |id| hierarchy.iter_ancestors(id).count();
    match context
        .get_resolver(Bindings::default())
        .select_first_body(BodySelector { kind: SelectorKind::Key(key), span: Span::default() })
    {
        Some(leader) if leader == id || hierarchy.is_following(leader, id) => {
            Err(format!("`{}` would follow itself", context.get_body_name(id)))
        }
        Some(leader)
            if hierarchy
                .collect_subtree(id)
                .iter()
                .any(|&member| get_depth(member) + get_depth(leader) >= MAX_NESTING_DEPTH) =>
        {
            Err(format!("this chain of followers is past the limit of {MAX_NESTING_DEPTH}"))
        }
        leader => Ok(leader),
    }
}
