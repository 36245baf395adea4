//! Equal solids at one position do not hold each other where they are, so one query serves all that are blocked there.

use super::neighbor_query::MoveCandidates;
use crate::map::BodyId;
use crate::world::broad_phase::ColliderId;
use crate::world::state::BodySet;
use rustc_hash::FxHashMap;

/// Fewer obstacles than this are quick to find again.
pub const MIN_OBSTACLE_COUNT: usize = 32;

/// The candidates of a mover that was blocked on this frame, without the solids that are equal to it.
struct SharedCandidates {
    owner: BodyId,
    obstacles: Vec<ColliderId>,
    non_blocking: Vec<BodyId>,
}

/// By the bits of the position.
#[derive(Default)]
pub struct CoincidentMovers(FxHashMap<[u64; 3], SharedCandidates>);

fn get_key(bodies: &BodySet, id: BodyId) -> [u64; 3] {
    bodies.get_position(id).to_array().map(f64::to_bits)
}

/// Whether two bodies are solid cylinders that differ only in their names and scripts.
fn are_coincident(bodies: &BodySet, a: BodyId, b: BodyId) -> bool {
    let is_plain = |id| {
        let body = bodies.get(id);
        body.is_mover() && !bodies.is_unblockable(id) && !body.is_oneway && !bodies.hierarchy.has_followers(id)
    };
    get_key(bodies, a) == get_key(bodies, b)
        && bodies.get(a).size == bodies.get(b).size
        && bodies.get_attributes(a) == bodies.get_attributes(b)
        && is_plain(a)
        && is_plain(b)
}

impl CoincidentMovers {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn insert(&mut self, bodies: &BodySet, owner: BodyId, candidates: &MoveCandidates) {
        let is_kept =
            |collider: &ColliderId| collider.get_body().is_none_or(|other| !are_coincident(bodies, owner, other));
        let obstacles: Vec<_> = candidates.obstacles.iter().copied().filter(is_kept).collect();
        if 2 * obstacles.len() < candidates.obstacles.len() {
            self.0.insert(
                get_key(bodies, owner),
                SharedCandidates { owner, obstacles, non_blocking: candidates.non_blocking.clone() },
            );
        }
    }

    /// Gives `id` all that it touches, if an equal mover at its position `is_blocked` still.
    #[inline(never)]
    pub fn copy_candidates(
        &self,
        bodies: &BodySet,
        id: BodyId,
        is_blocked: impl Fn(BodyId) -> bool,
        candidates: &mut MoveCandidates,
    ) -> bool {
        let shared = self
            .0
            .get(&get_key(bodies, id))
            .filter(|shared| is_blocked(shared.owner) && are_coincident(bodies, shared.owner, id));
        if let Some(shared) = shared {
            candidates.obstacles.clone_from(&shared.obstacles);
            candidates.non_blocking.clone_from(&shared.non_blocking);
        }
        shared.is_some()
    }
}
