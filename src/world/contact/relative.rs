//! The contacts of movers that pass through each other and both had a turn. Each pair is swept once, by its relative
//! motion, so the result does not depend on which is declared first.

use super::overlap::{ContactTarget, TRACE_ROUNDING};
use super::sweep::{ContactGap, ContactInterval};
use super::trajectories::Trajectories;
use crate::geometry::SpatialQuery;
use crate::map::BodyId;
use crate::world::broad_phase::SpaceView;
use crate::world::event::Event;
use crate::world::motion::PathSegment;
use std::ops::Range;

/// What one mover has with another. Its distances are fractions of the frame.
pub struct RelativeContact {
    id: BodyId,
    pub other: BodyId,
    /// `None` if the two only came near, which matters where a trace's rounding could decide.
    interval: Option<ContactInterval>,
    gaps: Range<usize>,
}

#[derive(Default)]
pub struct RelativeContacts {
    /// Sorted by mover, then by the other body.
    contacts: Vec<RelativeContact>,
    gaps: Vec<ContactGap>,
    segments: Vec<PathSegment>,
}

/// All that the narrow phase of one move needs to know of the other moves.
#[derive(Clone, Copy)]
pub struct RelativeMotion<'a> {
    pub trajectories: &'a Trajectories,
    pub contacts: &'a RelativeContacts,
}

impl RelativeContacts {
    /// Stops once there are more than `max_count`.
    pub fn find_all(&mut self, view: SpaceView, trajectories: &Trajectories, max_count: usize) {
        let bodies = view.bodies;
        let is_passable = |id| !bodies.get(id).is_solid || bodies.get_mover(id).replay.is_some();
        self.contacts.clear();
        self.gaps.clear();
        for &id in trajectories.get_movers().iter().filter(|&&id| is_passable(id)) {
            if self.contacts.len() > max_count {
                break;
            }
            let get_swept_aabb = |id| trajectories.get_path(bodies, id).sweep_aabb(bodies.get_aabb(id));
            let aabb = get_swept_aabb(id).expand_by_margin(2.0 * TRACE_ROUNDING);

            // Each mover's region covers its whole path.
            view.space.query_movers(view.space.get_layer_mask(id), &SpatialQuery::from_aabb(aabb), |other| {
                if trajectories.contains(other)
                    && (id < other || !is_passable(other))
                    && view.can_collide(id, other)
                    && aabb.intersects(get_swept_aabb(other))
                {
                    self.add_pair(view, trajectories, [id, other]);
                }
            });
        }
        self.contacts.sort_unstable_by_key(|contact| (contact.id, contact.other));
    }

    fn add_pair(&mut self, SpaceView { bodies, .. }: SpaceView, trajectories: &Trajectories, [a, b]: [BodyId; 2]) {
        let (path, first_gap) =
            (trajectories.build_relative_path(bodies, [a, b], 1.0, &mut self.segments), self.gaps.len());
        let interval = path.sweep(&ContactTarget::new(bodies, a, b, bodies.get_position(b)), |gap| self.gaps.push(gap));
        for (id, other) in [(a, b), (b, a)] {
            if (interval.is_some() || bodies.is_traced(id))
                && bodies.passes_through(id, other)
                && trajectories.is_relative_pair(bodies, id, other)
            {
                self.contacts.push(RelativeContact { id, other, interval, gaps: first_gap..self.gaps.len() });
            }
        }
    }

    pub fn count(&self) -> usize {
        self.contacts.len()
    }

    #[inline]
    pub fn get_contacts(&self, id: BodyId) -> &[RelativeContact] {
        let contacts = &self.contacts[self.contacts.partition_point(|contact| contact.id < id)..];
        &contacts[..contacts.iter().take_while(|contact| contact.id == id).count()]
    }

    /// The interval of `contact` along a path of this `length`. Its gaps are appended to `gaps`.
    pub fn scale_contact(
        &self,
        contact: &RelativeContact,
        length: f64,
        gaps: &mut Vec<ContactGap>,
    ) -> Option<ContactInterval> {
        gaps.extend(
            self.gaps[contact.gaps.clone()]
                .iter()
                .map(|gap| ContactGap { start: gap.start * length, end: gap.end * length }),
        );
        let ContactInterval { first, last, persists, .. } = contact.interval?;
        Some(ContactInterval { other: contact.other, first: first * length, last: last * length, persists })
    }

    /// Where both movers report more than one change of their contact in this frame, what each holds cannot tell which
    /// reports are echoes. Then all of the first mover's count, except the `touch` of a meeting that was open already.
    pub fn assign_echoes(&self, events: &mut [Event]) {
        if self.contacts.is_empty() {
            return;
        }
        let get_key = |(index, event): (usize, &Event)| match *event {
            Event::Touch(contact) | Event::Release(contact) => {
                Some(((contact.actor.min(contact.other), contact.actor.max(contact.other)), index, contact.actor))
            }
            _ => None,
        };
        let is_relative = |&((a, b), ..): &(_, _, _)| {
            self.contacts.binary_search_by_key(&(a, b), |contact| (contact.id, contact.other)).is_ok()
        };
        let mut reports: Vec<_> = events.iter().enumerate().filter_map(get_key).filter(is_relative).collect();
        reports.sort_unstable();
        for reports in reports.chunk_by(|a, b| a.0 == b.0).filter(|reports| reports.len() > 2) {
            let first_count = reports.iter().take_while(|report| report.2 == reports[0].2).count();
            let Some(second) = reports.get(first_count) else { continue };
            let was_open = matches!((events[reports[0].1], events[second.1]), (Event::Touch(_), Event::Release(_)));
            for (position, &(_, index, _)) in reports.iter().enumerate() {
                if let Event::Touch(contact) | Event::Release(contact) = &mut events[index] {
                    contact.echo = position >= first_count || position == 0 && was_open;
                }
            }
        }
    }
}
