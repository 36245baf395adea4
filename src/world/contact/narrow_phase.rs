//! Compares what a move was in contact with against what the mover held.

use super::frame_paths::MoveView;
use super::overlap::ContactTarget;
use super::relative::RelativeMotion;
use super::sweep::{ContactChange, ContactGap, ContactInterval};
use super::volatile::{VolatileContacts, is_volatile_contact};
use crate::map::BodyId;
use crate::world::state::BodySet;

/// The result of one move's narrow phase, and the buffers that every move reuses.
#[derive(Default)]
pub struct ContactBuffers {
    /// In path order.
    pub changes: Vec<ContactChange>,
    /// The bodies that it held and no longer does, or the reverse, in the order declared.
    pub toggled: Vec<BodyId>,
    found: Vec<BodyId>,
    gaps: Vec<ContactGap>,
}

/// Fills `buffers` for a mover that `held` these bodies, of which `volatile` are movers or solids. Returns the volatile
/// contacts that it has afterwards.
#[inline]
pub fn find_contact_changes(
    bodies: &BodySet,
    record: &MoveView,
    relative: RelativeMotion,
    held: &[BodyId],
    volatile: VolatileContacts,
    buffers: &mut ContactBuffers,
) -> VolatileContacts {
    let (ContactBuffers { changes, toggled, found, gaps }, id, path) = (buffers, record.summary.id, record.path);
    changes.clear();
    toggled.clear();
    found.clear();
    let (mut found_volatile_count, mut kept_volatile) = (0, VolatileContacts::default());
    let mut compare = |interval: ContactInterval, gaps: &[ContactGap], is_volatile: bool| {
        let was_held = held.binary_search(&interval.other).is_ok();
        found.push(interval.other);
        found_volatile_count += usize::from(is_volatile & was_held);
        if is_volatile && interval.persists {
            kept_volatile.insert(interval.other);
        }
        path.append_changes(interval, gaps, was_held, changes);
        if was_held != interval.persists {
            toggled.push(interval.other);
        }
    };
    record.blocking_contacts.iter().for_each(|&interval| compare(interval, &[], true));
    for &(other, position) in
        record.candidates.iter().filter(|candidate| !relative.trajectories.is_relative_pair(bodies, id, candidate.0))
    {
        gaps.clear();
        if let Some(interval) = path.sweep(&ContactTarget::new(bodies, id, other, position), |gap| gaps.push(gap)) {
            compare(interval, gaps, bodies.get(other).is_mover());
        }
    }
    for contact in relative.contacts.get_contacts(id) {
        gaps.clear();
        if let Some(interval) = relative.contacts.scale_contact(contact, path.get_time_scale(), gaps) {
            compare(interval, gaps, true);
        }
    }
    let keeps_still_contacts = record.summary.has_only_nearby_boundaries;
    if !keeps_still_contacts || volatile.get_count() != Some(found_volatile_count) {
        found.sort_unstable();
        for &other in held.iter().filter(|other| found.binary_search(other).is_err()) {
            if !keeps_still_contacts || is_volatile_contact(bodies, id, other) {
                changes.push(ContactChange { distance: 0.0, is_touch: false, other });
                toggled.push(other);
            }
        }
    }
    if changes.len() > 1 {
        path.sort_changes(changes);
        toggled.sort_unstable();
    }
    kept_volatile
}
