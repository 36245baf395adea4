//! Turns a sequence of moves into an action dependency graph: a step waits only for the earlier steps that come near it.

use super::configuration::{AGENT_MARGIN, Configuration, GroupGeometry, GroupMember};
use super::lattice::STEP_LENGTH;
use crate::geometry::{Edge, Sweep, TOLERANCE};
use crate::world::state::ScheduledStep;
use glam::{DVec3, Vec3Swizzles};

/// For each member, its steps. The first is its start, and a member that does not move has none.
pub fn build_schedules(
    geometry: &GroupGeometry,
    members: &[GroupMember],
    plan: &Configuration,
) -> Vec<Vec<ScheduledStep>> {
    let mut schedules = vec![Vec::<ScheduledStep>::new(); members.len()];
    // By pair of members, how many steps of the second the first already waits for.
    let mut awaited_counts = vec![0; members.len() * members.len()];
    for next_move in &plan.moves {
        let member = next_move.member;
        if schedules[member].is_empty() {
            schedules[member].push(ScheduledStep { position: next_move.path[0].position, dependencies: Vec::new() });
        }
        for [start, end] in next_move.path.array_windows().map(|agents| agents.map(|agent| agent.position)) {
            let mut dependencies = Vec::new();
            for other in (0..members.len()).filter(|&other| other != member) {
                let awaited_count = &mut awaited_counts[member * members.len() + other];
                if let Some(index) =
                    find_last_conflict(geometry, member, [start, end], other, &schedules[other], *awaited_count)
                {
                    *awaited_count = index + 1;
                    dependencies.push((members[other].id, index));
                }
            }
            schedules[member].push(ScheduledStep { position: end, dependencies });
        }
    }
    // One that ends short of its target would go back into the way of the others, so it waits for them all.
    let last_steps: Vec<_> = members
        .iter()
        .zip(&schedules)
        .filter_map(|(member, steps)| Some((member.id, steps.len().checked_sub(1)?)))
        .collect();
    for (member, steps) in members.iter().zip(&mut schedules) {
        let is_target = |step: &ScheduledStep| {
            member.target.is_some_and(|target| target.xz().distance(step.position.xz()) <= TOLERANCE)
        };
        if let Some(&ScheduledStep { position, .. }) = steps.last().filter(|step| !is_target(step)) {
            steps.push(ScheduledStep { position, dependencies: last_steps.clone() });
        }
    }
    schedules
}

/// The index of the last of the `steps` of `other`, from `min_index` on, that comes near a step of `member`.
fn find_last_conflict(
    geometry: &GroupGeometry,
    member: usize,
    [start, end]: [DVec3; 2],
    other: usize,
    steps: &[ScheduledStep],
    min_index: usize,
) -> Option<usize> {
    let radius = geometry.get_radius(member) * (1.0 + AGENT_MARGIN / 2.0) + geometry.get_radius(other);
    let (sweep, step_length) = (
        Sweep { origin: start.xz(), displacement: (end - start).xz(), radius },
        STEP_LENGTH * geometry.get_radius(other),
    );
    let mut index = steps.len().checked_sub(1)?;
    while index >= min_index.max(1) {
        let [from, to] = [index - 1, index].map(|index| steps[index].position);
        let shares_height = [(start.y, from.y), (end.y, to.y)]
            .iter()
            .any(|&(y, other_y)| geometry.can_block((member, y), (other, other_y)));
        if shares_height && Edge::new(from.xz(), to.xz()).find_overlap_interval(&sweep).is_some() {
            return Some(index);
        }
        // No step is longer than `step_length`, so those that cannot close the gap are skipped.
        let gap = to.xz().distance(start.xz()) - sweep.displacement.length() - radius;
        index = index.saturating_sub(((gap / step_length) as usize).max(1));
    }
    None
}
