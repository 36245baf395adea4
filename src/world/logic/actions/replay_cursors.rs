//! What a recording makes of the actions that would put its body somewhere.

use crate::map::{BodyId, Keyframe, KeyframeKind};
use crate::parser::EventKind;
use crate::world::contact::TRACE_ROUNDING;
use crate::world::state::{BodySet, ReplayCursor, UnsweptStep, WorldState};
use glam::DVec3;

/// When a `teleport` or `respawn` that a step asks for happens.
pub enum Relocation {
    /// Now, to this position.
    Now(DVec3),
    /// The recording has it later, so the position and the contacts stay as they are for now.
    Later,
    /// It has been asked for already.
    Duplicate,
}

pub fn get_keyframes<'m>(bodies: &BodySet<'m>, cursor: &ReplayCursor) -> &'m [Keyframe] {
    &bodies.map.replay.tracks[cursor.track_index].keyframes
}

/// The frames from the end of the current one to the keyframe.
pub fn count_frames_until(bodies: &BodySet, keyframe: &Keyframe) -> f64 {
    bodies.map.scale_time(keyframe.time, bodies.fps) - bodies.frame.0 as f64
}

/// The destination of the jump at the cursor, if that is due and is of this `action`.
fn find_due_jump(bodies: &BodySet, cursor: &ReplayCursor, action: EventKind) -> Option<DVec3> {
    let next = get_keyframes(bodies, cursor).get(cursor.next_index)?;
    let is_due = matches!(next.kind, KeyframeKind::Jump { action: recorded, .. } if recorded == action)
        && count_frames_until(bodies, next) <= 0.0;
    is_due.then_some(next.position)
}

/// Starts the replay of a body that has just been spawned, if it has a track, and returns where that has it.
pub fn begin_spawned_replay(state: &mut WorldState, id: BodyId) -> Option<DVec3> {
    let bodies = &state.bodies;
    let track_index = bodies.map.replay.find_track(bodies.get_body_ref(id))?;
    let keyframes = &bodies.map.replay.tracks[track_index].keyframes;
    let time = if state.tasks.next_move_frame > bodies.frame { 0.0 } else { -1.0 };
    let is_past = |keyframe: &&Keyframe| {
        count_frames_until(bodies, keyframe) <= if keyframe.kind == KeyframeKind::Sweep { time } else { -1.0 }
    };
    let next_index = keyframes.iter().take_while(is_past).count().max(1);
    state.replay_cursors.insert(id, ReplayCursor { track_index, next_index, unswept: None });
    let previous = &keyframes[next_index - 1];
    let Some(next) = keyframes.get(next_index).filter(|next| next.kind == KeyframeKind::Sweep) else {
        return Some(previous.position);
    };
    let [start, end] = [previous, next].map(|keyframe| count_frames_until(bodies, keyframe));
    Some(if start < time {
        previous.position.lerp(next.position, (time - start) / (end - start))
    } else {
        previous.position
    })
}

/// `None` if the body is not replayed.
pub fn match_relocation(
    state: &mut WorldState,
    id: BodyId,
    action: EventKind,
    destination: DVec3,
) -> Option<Relocation> {
    let (bodies, cursor) = (&state.bodies, state.replay_cursors.get_mut(&id)?);
    let (keyframes, position) = (get_keyframes(bodies, cursor), bodies.get_position(id));
    let is_there = position.distance(destination) <= TRACE_ROUNDING;
    Some(match find_due_jump(bodies, cursor, action) {
        Some(recorded) if !is_there || recorded.distance(position) <= TRACE_ROUNDING => {
            cursor.next_index += 1;
            Relocation::Now(recorded)
        }
        _ if is_there && action == EventKind::Teleport => Relocation::Duplicate,
        _ if is_there => Relocation::Now(position),
        _ if cursor.unswept.is_some_and(|step| (step.action, step.destination) == (action, destination)) => {
            Relocation::Duplicate
        }
        _ => {
            let next_second = (cursor.next_index..keyframes.len())
                .take_while(|&index| count_frames_until(bodies, &keyframes[index]) <= f64::from(bodies.fps));
            let get_distance = |&index: &usize| keyframes[index].position.distance_squared(destination);
            let nearest = next_second.min_by(|a, b| get_distance(a).total_cmp(&get_distance(b)));
            cursor.unswept = nearest.map(|keyframe_index| UnsweptStep { keyframe_index, action, destination });
            Relocation::Later
        }
    })
}

/// Passes over the recorded jumps of the followers that their leader's `action` takes along.
pub fn skip_follower_jumps(state: &mut WorldState, leader: BodyId, action: EventKind) {
    for follower in state.bodies.hierarchy.collect_subtree(leader).into_iter().skip(1) {
        if let Some(cursor) = state.replay_cursors.get_mut(&follower) {
            cursor.next_index += usize::from(find_due_jump(&state.bodies, cursor, action).is_some());
        }
    }
}
