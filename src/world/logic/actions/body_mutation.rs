//! Changes a body without a move, and keeps the broad phase, the change log, its contacts and its support in step.

use super::script_control::update_pause;
use crate::map::{BodyAttributes, BodyId, BodySize};
use crate::parser::EventKind;
use crate::world::broad_phase::SpaceView;
use crate::world::contact::{reconcile_contacts, rests_on};
use crate::world::logic::context::LogicContext;
use crate::world::motion::{ShapeCaster, compute_support};
use crate::world::state::{BodyChange, BodyIds, BodySet, State};
use glam::DVec3;

/// The movers that stand on some bodies, and so may have to fall once those have been mutated.
pub fn list_riders(context: &LogicContext, ids: &[BodyId]) -> BodyIds {
    let (view, mut riders) = (context.get_view(), BodyIds::new());
    for &id in ids.iter().filter(|&&id| view.bodies.get(id).is_solid && view.bodies.get(id).is_present()) {
        let neighbors = view.list_resting_neighbors(id);
        context.log.record_tests(neighbors.len());
        let is_rider = |&other: &BodyId| {
            view.bodies.find_mover(other).is_some_and(|mover| mover.support.is_on_solid)
                && rests_on(view.bodies, other, id)
        };
        riders.extend(neighbors.into_iter().filter(is_rider));
    }
    riders
}

/// Every mutation goes through here.
fn mutate_body(context: &mut LogicContext, id: BodyId, mutate: impl FnOnce(&mut BodySet)) {
    let (bodies, space) = (&mut context.state.bodies, &mut *context.space);
    let (aabb, body) = (bodies.get_aabb(id), *bodies.get(id));
    if body.is_present() {
        space.prepare_queries(bodies, id);
        bodies.changes.record_region(aabb, bodies.get_filter(id));
    }
    let is_stationary =
        bodies.find_mover(id).is_none_or(|mover| mover.step == DVec3::ZERO && bodies.get_velocity(id) == DVec3::ZERO);
    bodies.mutation_count += 1;
    bodies.layout_version += u64::from(body.is_solid && is_stationary);
    mutate(bodies);
    space.update_body(bodies, id, bodies.get_aabb(id) != aabb);
    bodies.changes.bodies.push((id, BodyChange::Structure));
    if bodies.get(id).is_present() {
        space.prepare_queries(bodies, id);
        bodies.changes.record_region(bodies.get_aabb(id), bodies.get_filter(id));
    }
}

/// A mutation of what selectors look at: its state or its flags.
fn mutate_selected_body(context: &mut LogicContext, id: BodyId, mutate: impl FnOnce(&mut BodySet)) {
    context.state.selectors.remove_body(&context.state.bodies, id);
    mutate_body(context, id, mutate);
    context.state.selectors.insert_body(&context.state.bodies, id);
}

pub fn set_state(context: &mut LogicContext, id: BodyId, state: State) {
    if context.state.bodies.get(id).state != state {
        mutate_selected_body(context, id, |bodies| bodies.set_state(id, state));
    }
}

/// This also thaws a mover that is frozen.
pub fn place_body(context: &mut LogicContext, id: BodyId, position: DVec3) {
    mutate_body(context, id, |bodies| {
        bodies.set_position(id, position);
        if bodies.get(id).is_mover() {
            let bottom_y = bodies.get(id).get_bottom_y();
            let mover = bodies.get_mover_mut(id);
            (mover.is_frozen, mover.support.last_floor) = (false, bottom_y);
        }
    });
}

/// Places a body, and its followers at their offsets, with no event.
pub fn shift_subtree(context: &mut LogicContext, id: BodyId, position: DVec3) {
    let origin = context.state.bodies.get_position(id);
    for member in context.state.bodies.hierarchy.collect_subtree(id) {
        place_body(context, member, position + (context.state.bodies.get_position(member) - origin));
    }
}

/// `None` restores the declared attributes.
pub fn reshape_body(context: &mut LogicContext, id: BodyId, size: BodySize, attributes: Option<BodyAttributes>) {
    let bodies = &context.state.bodies;
    let flags = &bodies.get_attributes(id).flags;
    if attributes.as_ref().unwrap_or(bodies.get_declared_attributes(id)).flags != *flags {
        context.queue.record_former_flags(id, context.log.events.len(), flags.clone());
    }
    mutate_selected_body(context, id, |bodies| {
        bodies.set_size(id, size);
        bodies.set_attributes(id, attributes);
    });
}

/// Makes a mover of a body, and says whether it was none. Its contacts must then be [updated](update_contacts).
pub fn convert_to_mover(context: &mut LogicContext, id: BodyId) -> bool {
    if context.state.bodies.get(id).is_mover() {
        return false;
    }
    let riders = list_riders(context, &[id]);
    mutate_body(context, id, |bodies| bodies.convert_to_mover(id));
    let state = &mut *context.state;
    state.contacts.build_reverse_index();
    state.bodies.changes.bodies.extend(state.contacts.iter_holders(id).map(|holder| (holder, BodyChange::Contacts)));
    update_support(context, id, true);
    riders.into_iter().for_each(|rider| update_support(context, rider, false));
    true
}

/// Works out what a mover stands on, and wakes it if it will move. `is_placed` if it was just put there.
fn update_support(context: &mut LogicContext, id: BodyId, is_placed: bool) {
    let bodies = &mut context.state.bodies;
    if !bodies.get(id).is_present() || !bodies.get(id).is_mover() {
        return;
    }
    if bodies.get(id).is_platform {
        bodies.get_mover_mut(id).support.needs_vertical_move = false;
    } else if !bodies.is_unblockable(id) {
        let (view, mut candidates) = (SpaceView::new(bodies, context.space), Vec::new());
        view.collect_resting_candidates(id, &mut candidates);
        view.retain_collidable(id, &mut candidates);
        let support = compute_support(&mut ShapeCaster::new(view, id, &mut candidates, true), is_placed);
        bodies.get_mover_mut(id).support = support;
        bodies.changes.bodies.push((id, BodyChange::Contacts));
    }
    if bodies.tries_to_move(id) {
        bodies.wake(id);
    }
}

/// Ends and begins the contacts of the mutated bodies `ids`, with `action` as the cause.
pub fn update_contacts(context: &mut LogicContext, ids: &[BodyId], action: EventKind, is_displaced: bool) {
    let state = &mut *context.state;
    reconcile_contacts(&mut state.bodies, context.space, &mut state.contacts, context.log, ids, action, is_displaced);
}

/// After `action` has been done to `ids`, on which `riders` stood: updates contacts, supports and scripts.
pub fn finish_action(
    context: &mut LogicContext,
    ids: &[BodyId],
    riders: &[BodyId],
    action: EventKind,
    is_displaced: bool,
) {
    update_contacts(context, ids, action, is_displaced);
    for &id in ids {
        update_support(context, id, matches!(action, EventKind::Teleport | EventKind::Respawn | EventKind::Spawn));
        update_pause(context.state, id);
    }
    riders.iter().for_each(|&rider| update_support(context, rider, false));
}

/// Does `action` to a body, and to its followers, for which `applies_to` is true.
pub fn apply_to_subtree(
    context: &mut LogicContext,
    id: BodyId,
    action: EventKind,
    applies_to: impl Fn(State) -> bool,
    mut apply: impl FnMut(&mut LogicContext, BodyId),
) {
    let bodies = &context.state.bodies;
    if !applies_to(bodies.get(id).state) {
        return;
    }
    let mut ids = bodies.hierarchy.collect_subtree(id);
    ids.retain(|&id| applies_to(bodies.get(id).state));
    let riders = list_riders(context, &ids);
    for &id in &ids {
        context.queue.record_mutation(id, action, context.log.events.len());
        apply(context, id);
        context.emit_event(action, id);
    }
    finish_action(context, &ids, &riders, action, true);
}
