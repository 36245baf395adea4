//! Frame 0: what each mover stands on, and which contacts it starts with.

use super::emitter::ContactEmitter;
use super::reconciliation::begins_contact;

use crate::map::BodyId;
use crate::world::broad_phase::{ColliderId, Space, SpaceView};
use crate::world::event::Cause;
use crate::world::frame_log::FrameLog;
use crate::world::motion::{ShapeCaster, compute_support};
use crate::world::state::{BodySet, ContactSet, Support};
use rayon::prelude::*;

/// The queries of a large map are shared among the cores, this many movers at a time.
const CHUNK_SIZE: usize = 1024;

/// A mover with more contacts than this is queried again in its turn, so that a pile needs no memory for each pair.
const MAX_STORED_CONTACTS: usize = 64;

/// The results for some movers, one mover after another.
#[derive(Default)]
struct InitialContacts {
    /// For each mover, its support and how many contacts it has; `None` if they were too many to store.
    movers: Vec<(Support, Option<u32>)>,
    contacts: Vec<BodyId>,
}

pub fn find_initial_contacts(bodies: &mut BodySet, space: &mut Space, contacts: &mut ContactSet, log: &mut FrameLog) {
    let movers: Vec<_> = bodies
        .iter_ids_in_turn_order()
        .filter(|&id| bodies.get(id).is_mover() && bodies.get(id).is_present())
        .collect();
    movers.iter().for_each(|&id| space.prepare_queries(bodies, id));
    let query = |movers: &[BodyId]| query_movers(SpaceView::new(bodies, space), movers, MAX_STORED_CONTACTS);
    let chunks: Vec<_> = match movers.len() > 4 * CHUNK_SIZE {
        true => movers.par_chunks(CHUNK_SIZE).map(query).collect(),
        false => movers.chunks(CHUNK_SIZE).map(query).collect(),
    };
    log.events.reserve(chunks.iter().map(|chunk| chunk.contacts.len()).sum());
    for (movers, chunk) in movers.chunks(CHUNK_SIZE).zip(&chunks) {
        let mut stored = chunk.contacts.as_slice();
        for (&id, &(support, count)) in movers.iter().zip(&chunk.movers) {
            if log.exceeds_event_limit(bodies.count()) {
                return;
            }
            bodies.get_mover_mut(id).support = support;
            if bodies.tries_to_move(id) {
                bodies.wake(id);
            }
            let unstored =
                count.is_none().then(|| query_movers(SpaceView::new(bodies, space), &[id], usize::MAX).contacts);
            let others =
                stored.split_off(..count.unwrap_or(0) as usize).into_iter().flatten().chain(unstored.iter().flatten());
            others.for_each(|&other| ContactEmitter { bodies, contacts, log }.toggle_contact(id, other, Cause::Start));
        }
    }
}

fn query_movers(view: SpaceView, movers: &[BodyId], max_contact_count: usize) -> InitialContacts {
    let (bodies, mut result) = (view.bodies, InitialContacts::default());
    let (mut candidates, mut next_candidates) = (Vec::new(), Vec::new());
    // Each mover's candidates are prefetched while the next one's are found.
    let collect = |id: Option<&BodyId>, candidates: &mut Vec<ColliderId>| {
        candidates.clear();
        if let Some(&id) = id {
            view.collect_resting_candidates(id, candidates);
        }
    };
    collect(movers.first(), &mut next_candidates);
    for (index, &id) in movers.iter().enumerate() {
        std::mem::swap(&mut candidates, &mut next_candidates);
        collect(movers.get(index + 1), &mut next_candidates);
        view.retain_collidable(id, &mut candidates);
        let start = result.contacts.len();
        result.contacts.extend(
            candidates
                .iter()
                .filter_map(|collider| collider.get_body())
                .filter(|&other| begins_contact(bodies, id, other, Cause::Start)),
        );
        let count = Some(result.contacts.len() - start).filter(|&count| count <= max_contact_count);
        result.contacts.truncate(start + count.unwrap_or(0));
        result.contacts[start..].sort_unstable();
        let support = match bodies.is_unblockable(id) {
            true => bodies.get_mover(id).support,
            false => compute_support(&mut ShapeCaster::new(view, id, &mut candidates, true), true),
        };
        result.movers.push((support, count.map(|count| count as u32)));
    }
    result
}
