//! Puts the rows of one body in playback order.

use super::{Keyframe, KeyframeKind, ReplayRow};
use crate::parser::{EventKind, MAX_ERROR_COUNT, Span};
use glam::DVec3;

/// Sorts a log's `rows` by time, drops repeats, and marks each step longer than `teleport_distance` as a jump. Unless
/// `has_clock`, only a jump can give a body a second position in one frame. Returns the first rows that violate that,
/// each with the span of the earlier row.
pub fn sort_log_rows(
    rows: &mut Vec<ReplayRow>,
    has_clock: bool,
    teleport_distance: Option<f64>,
) -> Vec<(ReplayRow, Span)> {
    rows.sort_by(|a, b| a.keyframe.time.total_cmp(&b.keyframe.time));
    // Whether the row before `earlier` is a sweep at the same time.
    let (mut conflicts, mut follows_sweep) = (Vec::new(), false);
    rows.dedup_by(|row, earlier| {
        let (keyframe, previous) = (&mut row.keyframe, &mut earlier.keyframe);
        let is_leap = teleport_distance.is_some_and(|limit| keyframe.position.distance(previous.position) > limit);
        if is_leap && keyframe.kind == KeyframeKind::Sweep {
            keyframe.kind = KeyframeKind::Jump { action: EventKind::Teleport, precedes_moves: false };
        }
        let is_simultaneous = keyframe.time == previous.time;
        if is_simultaneous && keyframe.kind == KeyframeKind::Sweep {
            match &mut previous.kind {
                _ if keyframe.position == previous.position => return true,
                KeyframeKind::Jump { precedes_moves, .. } => *precedes_moves = !follows_sweep,
                KeyframeKind::Sweep if has_clock => {}
                KeyframeKind::Sweep => {
                    conflicts.extend((conflicts.len() <= MAX_ERROR_COUNT).then_some((*row, earlier.span)));
                    return true;
                }
            }
        }
        follows_sweep = is_simultaneous && (follows_sweep || previous.kind == KeyframeKind::Sweep);
        false
    });
    conflicts
}

/// Distributes the vertices of each move over its frame, and keeps the position constant during frames that have no
/// move.
pub fn assign_trace_row_times(
    declared_position: DVec3,
    spawn: Option<ReplayRow>,
    rows: &[ReplayRow],
) -> Vec<ReplayRow> {
    let spawn =
        spawn.map(|row| ReplayRow { keyframe: Keyframe { time: row.keyframe.time - 1.0, ..row.keyframe }, ..row });
    let mut timed_rows = Vec::from_iter(spawn);
    let (mut time, mut position) =
        spawn.map_or((0.0, declared_position), |row| (row.keyframe.time, row.keyframe.position));
    for group in rows.chunk_by(|a, b| a.span == b.span) {
        let last = group[group.len() - 1];
        let frame = last.keyframe.time;
        if last.keyframe.kind != KeyframeKind::Sweep {
            timed_rows.push(last);
            (time, position) = (frame - 1.0, last.keyframe.position);
            continue;
        }
        let create_sweep_row = |time: f64, position: DVec3| ReplayRow {
            keyframe: Keyframe { time, position, kind: KeyframeKind::Sweep },
            ..last
        };
        timed_rows.extend((time < frame - 1.0).then(|| create_sweep_row(frame - 1.0, position)));
        let distances: Vec<f64> = group
            .iter()
            .scan(0.0, |distance, row| {
                *distance += std::mem::replace(&mut position, row.keyframe.position).distance(row.keyframe.position);
                Some(*distance)
            })
            .collect();
        let length = distances[group.len() - 1];
        for (row, distance) in group[..group.len() - 1].iter().zip(distances).filter(|_| length > 0.0) {
            // Clamped inside the frame, so that a vertex is not interpreted as the end of a move.
            timed_rows.push(create_sweep_row(
                frame - 1.0 + (distance / length).clamp(1e-5, 1.0 - 1e-5),
                row.keyframe.position,
            ));
        }
        timed_rows.push(last);
        time = frame;
    }
    timed_rows
}
