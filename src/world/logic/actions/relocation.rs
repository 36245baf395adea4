//! `teleport`, `respawn` and `spawn`.

use super::body_mutation::{apply_to_subtree, finish_action, place_body, reshape_body, set_state, update_contacts};
use super::replay_cursors::{Relocation, begin_spawned_replay, match_relocation, skip_follower_jumps};
use super::script_control::{end_script, restart_steering};
use crate::map::{BodyId, MAX_BODY_COUNT};
use crate::parser::EventKind;
use crate::world::logic::context::{ActionError, LogicContext};
use crate::world::state::State;
use glam::DVec3;

pub fn teleport_body(context: &mut LogicContext, id: BodyId, destination: DVec3) {
    let bodies = &context.state.bodies;
    if bodies.get(id).state == State::Removed {
        return;
    }
    let is_there = bodies.get_position(id) == destination && bodies.find_mover(id).is_none_or(|mover| !mover.is_frozen);
    match match_relocation(context.state, id, EventKind::Teleport, destination) {
        None if !is_there => teleport_subtree(context, id, destination),
        Some(Relocation::Now(position)) => teleport_subtree(context, id, position),
        Some(Relocation::Later) => context.emit_event(EventKind::Teleport, id),
        None | Some(Relocation::Duplicate) => {}
    }
}

fn teleport_subtree(context: &mut LogicContext, id: BodyId, destination: DVec3) {
    skip_follower_jumps(context.state, id, EventKind::Teleport);
    let origin = context.state.bodies.get_position(id);
    apply_to_subtree(
        context,
        id,
        EventKind::Teleport,
        |state| state != State::Removed,
        |context, member| {
            place_body(context, member, destination + (context.state.bodies.get_position(member) - origin));
            restart_steering(context.state, member);
        },
    );
}

/// Does nothing once the body has respawned `max_count` times.
pub fn respawn_body(
    context: &mut LogicContext,
    id: BodyId,
    position: Option<DVec3>,
    max_count: Option<u32>,
) -> Result<(), ActionError> {
    let count = context.state.lifecycle.respawn_counts.get(&id).copied().unwrap_or(0);
    if max_count.is_some_and(|max_count| count >= max_count) {
        return Ok(());
    }
    match match_relocation(
        context.state,
        id,
        EventKind::Respawn,
        position.unwrap_or(context.state.bodies.get_declaration(id).position),
    ) {
        None => respawn_subtree(context, id, position),
        Some(Relocation::Now(position)) => respawn_subtree(context, id, Some(position)),
        Some(Relocation::Later) => {
            let ids = context.state.bodies.hierarchy.collect_subtree(id);
            for &member in &ids {
                reset_body(context, member, Some(context.state.bodies.get_position(member)));
                context.emit_event(EventKind::Respawn, member);
            }
            update_contacts(context, &ids, EventKind::Respawn, false);
        }
        Some(Relocation::Duplicate) => return Ok(()),
    }
    context.state.lifecycle.respawn_counts.insert(id, count.saturating_add(1));
    Ok(())
}

fn respawn_subtree(context: &mut LogicContext, id: BodyId, position: Option<DVec3>) {
    skip_follower_jumps(context.state, id, EventKind::Respawn);
    apply_to_subtree(
        context,
        id,
        EventKind::Respawn,
        |_| true,
        |context, member| reset_body(context, member, position.filter(|_| member == id)),
    );
}

/// A `teleport` or `respawn` that a recording has.
pub fn repeat_jump(context: &mut LogicContext, id: BodyId, action: EventKind, position: DVec3) {
    match action {
        EventKind::Respawn => respawn_subtree(context, id, Some(position)),
        _ => teleport_subtree(context, id, position),
    }
}

pub fn spawn_body(context: &mut LogicContext, original: BodyId, position: Option<DVec3>) -> Result<(), ActionError> {
    let state = &mut *context.state;
    let (bodies, declared_id) = (&state.bodies, state.bodies.get_declared_id(original));
    state.counters.spawned_count += bodies.map.body_counters.get(&declared_id).map_or(0, |counters| counters.len());
    // These keep the memory of a run under 4 GB.
    let limits = [
        (bodies.count() >= MAX_BODY_COUNT, "10 million bodies"),
        (bodies.spawned_mover_count >= 8_000_000, "8 million spawned movers"),
        (
            bodies.spawned_mover_count - bodies.removed_spawned_mover_count >= 2_000_000,
            "2 million spawned movers that are not removed",
        ),
        (state.counters.spawned_count > 10_000_000, "10 million counters of spawned bodies"),
    ];
    if let Some((_, limit)) = limits.iter().find(|(is_exceeded, _)| *is_exceeded) {
        return Err(format!("this `spawn` is past the limit of {limit}"));
    }
    let id = state.selectors.spawn_copy(&mut state.bodies, declared_id);
    let position = begin_spawned_replay(state, id).or(position);
    activate_copy(context, id, position);
    Ok(())
}

/// Makes present the copy `id` of a declared body.
pub fn activate_copy(context: &mut LogicContext, id: BodyId, position: Option<DVec3>) {
    reset_body(context, id, position);
    context.emit_event(EventKind::Spawn, id);
    finish_action(context, &[id], &[], EventKind::Spawn, true);
}

/// Makes a body as it was declared, and present. A follower with no `position` keeps its declared offset.
fn reset_body(context: &mut LogicContext, id: BodyId, position: Option<DVec3>) {
    let (map, state) = (context.get_map(), &mut *context.state);
    let (declared_id, declaration) = (state.bodies.get_declared_id(id), state.bodies.get_declaration(id));
    state.lifecycle.pending_enables.remove(&id);
    state.lifecycle.pending_changes.remove(&id);
    set_state(context, id, State::Disabled);
    reshape_body(context, id, context.state.bodies.get_initial_size(id), None);
    let bodies = &mut context.state.bodies;
    let leader = map.find_leader(declared_id).filter(|&leader| !bodies.hierarchy.is_following(leader, id));
    bodies.set_leader(id, leader);
    let offset = leader.map_or(DVec3::ZERO, |leader| bodies.get_position(leader) - map.bodies[leader.index()].position);
    place_body(context, id, position.unwrap_or(declaration.position + offset));
    let bodies = &mut context.state.bodies;
    if bodies.get(id).is_mover() {
        bodies.set_velocity(
            id,
            bodies.add_velocity(id, DVec3::ZERO, bodies.get_declared_attributes(id).velocity.unwrap_or_default()),
        );
    }
    set_state(context, id, State::Present);
    let state = &mut *context.state;
    state.counters.reset_body(map, id, declared_id);
    end_script(state, id);
    state.tasks.queue_script(id, declaration.script);
}
