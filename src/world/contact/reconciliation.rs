//! The contacts that begin or end without a move of the mover that holds them.

use super::emitter::ContactEmitter;
use super::overlap::{is_against, is_inside_oneway, overlaps_non_blocking, rests_on};
use super::traced::has_traced_contact;
use crate::map::BodyId;
use crate::parser::EventKind;
use crate::world::broad_phase::{Space, SpaceView};
use crate::world::event::Cause;
use crate::world::frame_log::FrameLog;
use crate::world::state::{BodyChange, BodySet, ContactSet};
use smallvec::SmallVec;

/// (mover, body)
type Pairs = SmallVec<(BodyId, BodyId), 8>;

/// Whether a mover that has not moved there is in contact with a body.
#[inline]
pub fn begins_contact(bodies: &BodySet, id: BodyId, other: BodyId, cause: Cause) -> bool {
    if bodies.is_traced(id) || bodies.is_traced(other) {
        return has_traced_contact(bodies, id, other, false, cause);
    }
    overlaps_non_blocking(bodies, id, other) || rests_on(bodies, id, other) || is_inside_oneway(bodies, id, other)
}

/// Whether a contact that a mover holds is still true of where the two are. If not, it ends with `cause`.
pub fn is_contact_valid(bodies: &BodySet, id: BodyId, other: BodyId, cause: Cause) -> bool {
    match bodies.passes_through(id, other) {
        _ if bodies.is_traced(id) || bodies.is_traced(other) => has_traced_contact(bodies, id, other, true, cause),
        true => overlaps_non_blocking(bodies, id, other),
        false => is_against(bodies, id, other),
    }
}

/// Ends the contacts of the `changed` bodies that are no longer valid, then begins their new ones. Unless `is_displaced`,
/// none has a new position or size, so only presence and filters can end a contact. A respawn that displaces ends them
/// all; one that does not, as a recording has it elsewhere later, begins none.
pub fn reconcile_contacts(
    bodies: &mut BodySet,
    space: &Space,
    contacts: &mut ContactSet,
    log: &mut FrameLog,
    changed: &[BodyId],
    action: EventKind,
    is_displaced: bool,
) {
    contacts.build_reverse_index();
    let (view, cause, is_respawn) =
        (SpaceView::new(bodies, space), Cause::Action(action), action == EventKind::Respawn);
    let (mut ended, mut begun) = (Pairs::new(), Pairs::new());
    for &id in changed {
        ended.extend(contacts.iter_pairs(id));
        if bodies.get(id).is_present() && (is_displaced || !is_respawn) {
            begun.extend(view.list_resting_neighbors(id).into_iter().flat_map(|other| [(id, other), (other, id)]));
        }
    }
    log.record_tests(begun.len());
    ended.retain(|&(id, other)| {
        !bodies.get(id).is_present()
            || !view.is_collidable(id, other)
            || is_displaced && (is_respawn || !is_contact_valid(bodies, id, other, cause))
    });
    begun.retain(|&(id, other)| {
        bodies.get(id).is_mover()
            && (is_respawn || !contacts.has_contact(id, other))
            && begins_contact(bodies, id, other, cause)
    });
    for pairs in [&mut ended, &mut begun] {
        pairs.sort_unstable_by_key(|&(id, other)| (bodies.get_turn_order(id), other));
        pairs.dedup();
    }
    for (id, other) in ended.into_iter().chain(begun) {
        ContactEmitter { bodies, contacts, log }.toggle_contact(id, other, cause);
        bodies.changes.bodies.push((id, BodyChange::Contacts));
    }
}

/// For a mover that had no turn in this frame: releases the movers that have left it since its last turn.
pub fn release_departed(bodies: &mut BodySet, contacts: &mut ContactSet, log: &mut FrameLog, id: BodyId) {
    // A follower moves straight after its leader.
    let get_order = |id: BodyId| {
        let root = bodies.hierarchy.get_root(id);
        (bodies.get_turn_order(root), root != id)
    };
    let has_departed = |&other: &BodyId| {
        let has_moved = bodies
            .find_mover(other)
            .is_some_and(|mover| (mover.last_move_frame + 1, get_order(other)) > (bodies.frame, get_order(id)));
        has_moved && !is_contact_valid(bodies, id, other, Cause::Left)
    };
    for other in contacts.get_contacts(id).iter().copied().filter(has_departed).collect::<SmallVec<_, 4>>() {
        ContactEmitter { bodies, contacts, log }.toggle_contact(id, other, Cause::Left);
        bodies.changes.bodies.push((id, BodyChange::Contacts));
    }
}
