//! The contacts of bodies that replay a trace. It rounds positions, so where rounding could decide a contact, it does.

use super::frame_paths::MoveView;
use super::narrow_phase::ContactBuffers;
use super::overlap::{ContactTarget, TRACE_ROUNDING, overlaps_with_margin};
use super::relative::RelativeMotion;
use super::sweep::{ContactChange, ContactInterval, PathView};
use crate::geometry::Sweep;
use crate::map::{BodyId, BodyRef, Ground, RecordedEvent, RoomId};
use crate::parser::{EventKind, Name};
use crate::world::broad_phase::{ColliderId, SpaceView};
use crate::world::event::Cause;
use crate::world::motion::{Path, ShapeCaster, SurfaceHits};
use crate::world::state::BodySet;
use glam::Vec3Swizzles;

fn are_both_solid(bodies: &BodySet, a: BodyId, b: BodyId) -> bool {
    bodies.get(a).is_blocking && bodies.get(b).is_blocking
}

fn has_recorded_event(bodies: &BodySet, id: BodyId, other: BodyId, kind: EventKind, cause: Option<Cause>) -> bool {
    let (other, cause) = (Some(bodies.get_body_ref(other)), cause.map(Cause::word));
    bodies.get_recorded_events(id).iter().any(|event| {
        event.other == other && event.kind == kind && event.cause.map(|name| bodies.map.spell(name)) == cause
    })
}

/// Whether a mover that has not moved is in contact with `other` after something of this `cause`. `was_held` if it was before.
pub fn has_traced_contact(bodies: &BodySet, id: BodyId, other: BodyId, was_held: bool, cause: Cause) -> bool {
    let change = if was_held { EventKind::Release } else { EventKind::Touch };
    !are_both_solid(bodies, id, other) && overlaps_with_margin(bodies, id, other, -TRACE_ROUNDING)
        || overlaps_with_margin(bodies, id, other, TRACE_ROUNDING)
            && was_held != has_recorded_event(bodies, id, other, change, Some(cause))
}

/// Fills `buffers` for a traced move, whose candidates include all that the mover `held`.
pub fn find_traced_changes(
    view: SpaceView,
    record: &MoveView,
    relative: RelativeMotion,
    held: &[BodyId],
    buffers: &mut ContactBuffers,
) {
    let (bodies, id, ContactBuffers { changes, toggled, .. }) = (view.bodies, record.summary.id, buffers);
    changes.clear();
    toggled.clear();
    let is_change =
        |event: &&RecordedEvent| event.cause.is_none() && matches!(event.kind, EventKind::Touch | EventKind::Release);
    let recorded: Vec<_> = bodies
        .get_recorded_events(id)
        .iter()
        .filter(is_change)
        .map(|event| (event.other, event.kind == EventKind::Touch))
        .collect();
    let recorded_others = recorded
        .iter()
        .filter_map(|change| if let Some(BodyRef::Declared(other)) = change.0 { Some(other) } else { None });
    let recorded_others = recorded_others.filter(|&other| bodies.is_traced(other) && view.is_collidable(id, other));
    let passing = relative
        .contacts
        .get_contacts(id)
        .iter()
        .map(|contact| contact.other)
        .chain(recorded_others)
        .map(|other| (other, bodies.get_position(other)));
    let (mut candidates, mut segments): (Vec<_>, _) =
        (record.candidates.iter().copied().chain(passing).collect(), Vec::new());
    candidates.sort_by_key(|candidate| candidate.0);
    candidates.dedup_by_key(|candidate| candidate.0);
    for (other, position) in candidates {
        let (path, position) = match relative.trajectories.is_relative_pair(bodies, id, other) {
            true => (
                relative.trajectories.build_relative_path(
                    bodies,
                    [id, other],
                    record.path.get_time_scale(),
                    &mut segments,
                ),
                bodies.get_position(other),
            ),
            false => (record.path, position),
        };
        let (other_ref, first_index) = (Some(bodies.get_body_ref(other)), changes.len());
        let pair = TracedPair {
            view,
            id,
            path,
            target: ContactTarget::new(bodies, id, other, position),
            was_held: held.binary_search(&other).is_ok(),
            recorded: recorded.iter().filter(|change| change.0 == other_ref).map(|change| change.1).collect(),
        };
        pair.append_changes(changes);
        toggled.extend(((changes.len() - first_index) % 2 == 1).then_some(other));
    }
    toggled.sort_unstable();
    record.path.sort_changes(changes);
    // Rounding can swap two changes that are close together.
    let mut unmatched = changes.clone();
    let in_recorded_order = recorded
        .iter()
        .filter_map(|&(other, is_touch)| {
            let index = unmatched.iter().position(|change| Some(bodies.get_body_ref(change.other)) == other)?;
            (unmatched[index].is_touch == is_touch).then(|| unmatched.remove(index))
        })
        .collect();
    if unmatched.is_empty() {
        *changes = in_recorded_order;
    }
}

/// A traced move and one of its candidates.
struct TracedPair<'a> {
    view: SpaceView<'a>,
    id: BodyId,
    path: PathView<'a>,
    target: ContactTarget<'a>,
    was_held: bool,
    /// The trace's changes for the pair in this move: true for a `touch`.
    recorded: Vec<bool>,
}

impl TracedPair<'_> {
    /// The contact if the mover were larger by `margin`, and how many times it enters again.
    fn sweep_with_margin(&self, margin: f64) -> (Option<ContactInterval>, usize) {
        let mut gap_count = 0;
        (self.path.sweep(&self.target.with_margin(margin), |_| gap_count += 1), gap_count)
    }

    fn append_changes(&self, changes: &mut Vec<ContactChange>) {
        let (other, is_solid_pair) = (self.target.other, are_both_solid(self.view.bodies, self.id, self.target.other));
        let [certain, possible] = [-TRACE_ROUNDING, TRACE_ROUNDING].map(|margin| self.sweep_with_margin(margin));
        let summarize = |(interval, gap_count): (Option<ContactInterval>, usize)| {
            (interval.is_some() || self.was_held, interval.is_some_and(|interval| interval.persists), gap_count)
        };
        let alternates =
            self.recorded.iter().enumerate().all(|(index, &is_touch)| is_touch == (self.was_held == (index % 2 == 1)));
        if alternates
            && if is_solid_pair {
                self.is_solid_as_recorded(certain.0, possible.0)
            } else {
                summarize(certain) != summarize(possible)
            }
        {
            let (first, spacing) =
                (possible.0.map_or(0.0, |interval| interval.first), 3.0 * self.path.get_tie_distance());
            changes.extend(self.recorded.iter().zip(0..).map(|(&is_touch, index)| ContactChange {
                distance: first + f64::from(index) * spacing,
                is_touch,
                other,
            }));
            return;
        }
        let mut gaps = Vec::new();
        let interval = if is_solid_pair { certain.0 } else { self.path.sweep(&self.target, |gap| gaps.push(gap)) };
        if let Some(interval) = interval.or(self.was_held.then_some(ContactInterval::at_distance(other, 0.0, false))) {
            self.path.append_changes(interval, &gaps, self.was_held, changes);
        }
    }

    /// Whether the solid is still tangent, and the path crosses it no more than in the run.
    fn is_solid_as_recorded(&self, certain: Option<ContactInterval>, possible: Option<ContactInterval>) -> bool {
        let (bodies, other) = (self.view.bodies, self.target.other);
        let has_collision = has_recorded_event(bodies, self.id, other, EventKind::Collision, None);
        // A pushed crate stays in contact across a small gap, and a move that returns to its start has no path.
        let pushes = self.was_held
            && (bodies.has_mass(other) && bodies.is_traced(other) || has_collision && self.path.segments.is_empty());
        let is_crossed = self.recorded.is_empty()
            && certain.is_some_and(|certain| match self.was_held {
                true => !has_collision && !certain.persists && possible.is_some_and(|possible| !possible.persists),
                false => certain.first > 0.0 && !self.is_lifted_at(certain.first),
            });
        // Platforms push movers before their turns, in an order that no path in the trace shows.
        bodies.has_any_platform && bodies.is_traced(other) || (possible.is_some() || pushes) && !is_crossed
    }

    /// Whether a room's floor lifts the mover at this `distance` along its path. No solid stops that.
    fn is_lifted_at(&self, distance: f64) -> bool {
        self.path.segments.iter().rfind(|segment| segment.start_distance < distance).is_some_and(|segment| {
            let (end, mut candidates) = (segment.from + segment.displacement, Vec::new());
            let mut caster = ShapeCaster::new(self.view, self.id, &mut candidates, false);
            let floor = caster.find_vertical_limits(end).floor;
            segment.displacement.y > 0.0
                && floor.is_some_and(|(y, _)| (end.y + caster.size.bottom_offset - y).abs() <= TRACE_ROUNDING)
        })
    }
}

/// Each `wall`, `floor` and `ceiling` of the trace whose surface is still there, among the caster's candidates.
pub fn find_recorded_surfaces(mut caster: ShapeCaster, path: &Path) -> SurfaceHits {
    let (bodies, size) = (caster.view.bodies, caster.size);
    let position = bodies.get_position(caster.id);
    let (events, limits) = (bodies.get_recorded_events(caster.id), caster.find_vertical_limits(position));
    let find_event = |kind| events.iter().find(|event| event.kind == kind);
    let is_at = |y: f64, offset: f64| (position.y + offset - y).abs() <= TRACE_ROUNDING;
    SurfaceHits {
        wall: find_event(EventKind::Wall).and_then(|event| find_tangent_room(&caster, path, event.room)),
        floor: find_event(EventKind::Floor).and_then(|event| match (limits.floor, bodies.map.settings.ground) {
            (Some((y, room)), _) => is_at(y, size.bottom_offset).then_some(Some(room)),
            (None, Ground::Height(y)) => is_at(y, size.bottom_offset).then_some(None),
            (None, ground) => (ground == Ground::LastFloor && event.room.is_none()).then_some(None),
        }),
        ceiling: find_event(EventKind::Ceiling)
            .and(limits.ceiling)
            .filter(|&(y, _)| is_at(y, size.top_offset))
            .map(|(_, room)| room),
    }
}

/// The first room of this `name` that has a wall or a step tangent to the path.
fn find_tangent_room(caster: &ShapeCaster, path: &Path, name: Option<Name>) -> Option<RoomId> {
    let (SpaceView { bodies, space }, radius) = (caster.view, caster.size.radius + TRACE_ROUNDING);
    caster.candidates.iter().find_map(|&collider| {
        let room = match collider {
            ColliderId::Wall(index) => space.walls[index as usize].room,
            ColliderId::Room(room)
                if space.get_room(room).floor_y > bodies.get(caster.id).get_bottom_y() + TRACE_ROUNDING =>
            {
                room
            }
            _ => return None,
        };
        let shape = caster.view.get_footprint(collider);
        let is_crossed = path.segments.iter().any(|segment| {
            shape
                .find_overlap_interval(&Sweep {
                    origin: segment.from.xz(),
                    displacement: segment.displacement.xz(),
                    radius,
                })
                .is_some()
        });
        (space.get_room(room).name == name
            && (is_crossed || shape.overlaps(bodies.get_ground_position(caster.id), radius)))
        .then_some(room)
    })
}
