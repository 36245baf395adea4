//! Steers replayed bodies along their tracks, and repeats their teleports and respawns.

use super::actions::{
    activate_copy, convert_to_mover, count_frames_until, end_script, get_keyframes, remove_body, repeat_jump,
    shift_subtree, update_contacts,
};
use super::context::LogicContext;
use super::rules::dispatch_events;
use crate::geometry::TOLERANCE;
use crate::map::{BodyId, Keyframe, KeyframeKind};
use crate::parser::{Error, EventKind};
use crate::world::state::{BodySet, ReplayCursor};
use glam::DVec3;

/// The replayed bodies. From the second frame after the recordings end, only those that jumps have delayed: a body makes
/// one move in a frame, so the rows after a jump in its middle are left for the next.
fn list_replayed(context: &LogicContext) -> Vec<BodyId> {
    let (bodies, cursors) = (&context.state.bodies, &context.state.replay_cursors);
    let is_over = cursors.is_empty() || context.get_frame() > context.state.get_last_replayed_frame() + 1;
    cursors.iter().filter(|(_, cursor)| !is_over || !is_finished(bodies, cursor)).map(|(&id, _)| id).collect()
}

fn is_finished(bodies: &BodySet, cursor: &ReplayCursor) -> bool {
    cursor.next_index == get_keyframes(bodies, cursor).len()
}

/// Spawns the copies of templates whose first rows are in this frame: before its moves, unless a row is at its very end.
/// Returns whether there were any.
fn spawn_template_copies(context: &mut LogicContext, is_before_moves: bool) -> bool {
    let (replay, bodies) = (&context.get_map().replay, &context.state.bodies);
    let count_copies = |is_past: fn(f64) -> bool| {
        let count_frames = |track_index: usize| count_frames_until(bodies, &replay.tracks[track_index].keyframes[0]);
        replay.template_copies.partition_point(|&(_, track_index)| is_past(count_frames(track_index)))
    };
    let range = match is_before_moves {
        true => count_copies(|remaining| remaining <= -1.0)..count_copies(|remaining| remaining < 0.0),
        false => count_copies(|remaining| remaining < 0.0)..count_copies(|remaining| remaining <= 0.0),
    };
    for &(id, track_index) in &replay.template_copies[range.clone()] {
        context.state.replay_cursors.insert(id, ReplayCursor { track_index, next_index: 1, unswept: None });
        activate_copy(context, id, Some(replay.tracks[track_index].keyframes[0].position));
    }
    !range.is_empty()
}

/// Makes the jumps that are due at a body's cursor. Returns whether there were any.
fn repeat_due_jumps(context: &mut LogicContext, id: BodyId, is_before_moves: bool) -> bool {
    let first_index = context.state.replay_cursors[&id].next_index;
    loop {
        let (cursor, bodies) = (context.state.replay_cursors[&id], &context.state.bodies);
        let Some(keyframe) = get_keyframes(bodies, &cursor).get(cursor.next_index) else { break };
        let remaining = count_frames_until(bodies, keyframe);
        let unswept = cursor.unswept.filter(|step| step.keyframe_index == cursor.next_index);
        match (unswept, keyframe.kind) {
            (Some(step), _) if remaining <= 0.0 => make_unswept_step(context, id, keyframe.position, step.action),
            (None, KeyframeKind::Jump { action, precedes_moves })
                if remaining < 0.0 || remaining == 0.0 && is_before_moves == precedes_moves =>
            {
                repeat_jump(context, id, action, keyframe.position)
            }
            _ => break,
        }
        let cursor = ReplayCursor {
            next_index: cursor.next_index + 1,
            unswept: cursor.unswept.filter(|_| unswept.is_none()),
            ..cursor
        };
        context.state.replay_cursors.insert(id, cursor);
    }
    context.state.replay_cursors[&id].next_index != first_index
}

/// The rule's `action` has emitted its event already.
fn make_unswept_step(context: &mut LogicContext, id: BodyId, position: DVec3, action: EventKind) {
    let subtree = context.state.bodies.hierarchy.collect_subtree(id);
    shift_subtree(context, id, position);
    for &member in &subtree {
        if context.log.emits_moves && context.state.bodies.get(member).is_present() {
            context.emit_event(EventKind::Move, member);
        }
    }
    let first_index = context.log.events.len();
    update_contacts(context, &subtree, action, true);
    context.queue.record_replayed_arrival(id, first_index..context.log.events.len());
}

/// Sets each replayed body's move for this frame.
pub fn steer_replayed_bodies(context: &mut LogicContext) {
    spawn_template_copies(context, true);
    for id in list_replayed(context) {
        repeat_due_jumps(context, id, true);
        let (bodies, cursor) =
            (&mut context.state.bodies, context.state.replay_cursors.get_mut(&id).expect("it is replayed"));
        let (positions, step) = advance_cursor(bodies, id, cursor);
        let end = positions.last().copied().unwrap_or(bodies.get_position(id)) + step;
        if bodies.hierarchy.get_leader(id).is_some() {
            bodies.set_replay_step(id, DVec3::ZERO);
        } else if bodies.get(id).is_present() {
            set_replayed_move(context, id, positions, step, end);
        } else if end != bodies.get_position(id) {
            shift_subtree(context, id, end);
        }
    }
}

fn set_replayed_move(context: &mut LogicContext, id: BodyId, mut positions: Vec<DVec3>, step: DVec3, end: DVec3) {
    let bodies = &context.state.bodies;
    let mut events =
        bodies.hierarchy.collect_subtree(id).into_iter().flat_map(|member| bodies.get_recorded_events(member));
    let has_recorded_turn =
        events.any(|event| event.cause.is_none() && !matches!(event.kind, EventKind::Jump | EventKind::Stuck));
    if bodies.get_recorded_events(id).iter().any(|event| event.kind == EventKind::Jump) {
        context.emit_event(EventKind::Jump, id);
    }
    let is_still = positions.is_empty() && step == DVec3::ZERO && !has_recorded_turn;
    if is_still && !context.state.bodies.get(id).is_mover() {
        return;
    }
    if convert_to_mover(context, id) {
        update_contacts(context, &[id], EventKind::Change, false);
    }
    let bodies = &mut context.state.bodies;
    // The caches of a plain step assume that contacts change at the body's radius.
    let has_tolerance =
        bodies.map.replay.has_collider_options && bodies.get_track_options(id).penetration_tolerance.is_some();
    if is_still || positions.is_empty() && !bodies.is_traced(id) && !bodies.get_mover(id).is_frozen && !has_tolerance {
        bodies.set_replay_step(id, step);
    } else {
        positions.push(end);
        bodies.set_replay_path(id, positions);
    }
}

/// This frame's path: the keyframes that it passes through, and the step from the last of them.
fn advance_cursor(bodies: &BodySet, id: BodyId, cursor: &mut ReplayCursor) -> (Vec<DVec3>, DVec3) {
    let (keyframes, unswept) = (get_keyframes(bodies, cursor), cursor.unswept);
    let is_log = !bodies.is_traced(id);
    let get_swept_keyframe = |index: usize| {
        let is_swept = unswept.is_none_or(|step| step.keyframe_index != index);
        keyframes.get(index).filter(|keyframe| is_swept && keyframe.kind == KeyframeKind::Sweep)
    };
    // The move starts late if the body has just jumped or spawned in the middle of the frame.
    let start_time = cursor.next_index.checked_sub(1).map(|index| count_frames_until(bodies, &keyframes[index]));
    let mut time = start_time.filter(|time| is_log && (-1.0..0.0).contains(time)).unwrap_or(-1.0);
    let (mut positions, mut from) = (Vec::new(), bodies.get_position(id));
    while let Some(keyframe) = get_swept_keyframe(cursor.next_index) {
        let (remaining, offset) = (count_frames_until(bodies, keyframe), keyframe.position - from);
        // What is left of the last step's rounding is no move.
        let is_there = offset.abs().max_element() < TOLERANCE * 0.1;
        let is_simultaneous = |next: &Keyframe| is_log && count_frames_until(bodies, next) == 0.0;
        if remaining > 0.0
            || remaining == 0.0 && !get_swept_keyframe(cursor.next_index + 1).is_some_and(is_simultaneous)
        {
            cursor.next_index += usize::from(remaining == 0.0);
            return (positions, if is_there { DVec3::ZERO } else { offset / ((remaining - time) / -time) });
        }
        positions.extend((!is_there).then_some(keyframe.position));
        time = if remaining < 0.0 { remaining.max(time) } else { time };
        (from, cursor.next_index) = (keyframe.position, cursor.next_index + 1);
    }
    (positions, DVec3::ZERO)
}

/// Dispatches the frame's events. The recorded jumps that no rule has made come next, and are dispatched too.
pub fn dispatch_events_and_recorded_jumps(context: &mut LogicContext) -> Result<(), Error> {
    dispatch_events(context)?;
    if spawn_template_copies(context, false) {
        dispatch_events(context)?;
    }
    for id in list_replayed(context) {
        let cursor = context.state.replay_cursors.get_mut(&id).expect("it is replayed");
        // Frame 0's row has placed the body already.
        let track = &context.state.bodies.map.replay.tracks[cursor.track_index];
        cursor.next_index += usize::from(cursor.next_index == 0 && track.find_initial_position().is_some());
        if repeat_due_jumps(context, id, false) {
            dispatch_events(context)?;
        }
        if context.state.bodies.is_traced(id) && context.get_frame() >= context.state.get_last_replayed_frame() {
            end_script(context.state, id);
        }
        let cursor = context.state.replay_cursors[&id];
        if track.is_template_copy && is_finished(&context.state.bodies, &cursor) {
            context.state.replay_cursors.remove(&id);
            context.state.bodies.set_replay_step(id, DVec3::ZERO);
            remove_body(context, id);
            dispatch_events(context)?;
        }
    }
    Ok(())
}
