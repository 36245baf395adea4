//! The moves that a platform, a recording or a leader decides.

use super::{MovementBuffers, MovementPhase};
use crate::map::BodyId;
use crate::world::broad_phase::SpaceView;
use crate::world::cache::BoundingCircle;
use crate::world::motion::{MoveRequest, ShapeCaster, SurfaceHits, compute_move};
use crate::world::state::Activity;
use crate::world::step::pusher::ForcedMove;
use glam::{DVec3, Vec3Swizzles};

impl MovementPhase<'_, '_> {
    /// For a platform, which has moved already, or a mover that one has carried or pushed, whose own move comes on top.
    #[inline(never)]
    pub(super) fn finish_forced_move(&mut self, id: BodyId, ForcedMove { origin, path, .. }: ForcedMove) {
        let mut end = self.bodies.get_position(id);
        self.buffers.path = path;
        if !self.bodies.get(id).is_platform {
            let (segments, MovementBuffers { candidates, path, .. }) =
                (self.bodies.take_bent_step(id), &mut *self.buffers);
            let caster =
                ShapeCaster::new(SpaceView::new(self.bodies, self.space), id, &mut candidates.obstacles, false);
            let result = compute_move(caster, &MoveRequest::new(self.bodies, id, segments.as_deref()), path);
            end = result.position;
            // The two motions are simultaneous, unless an obstacle or a corner gave them an order.
            if !path.is_deflected && segments.is_none() {
                path.straighten(origin, end);
            }
            self.apply_result(id, &result);
        }
        self.bodies.set_position(id, origin);
        self.commit_move(id, end, false);
        self.move_followers(id, origin);
    }

    pub(super) fn move_along_recording(&mut self, id: BodyId, positions: &[DVec3]) {
        let (from, path) = (self.bodies.get_position(id), &mut self.buffers.path);
        path.clear();
        let to = positions.iter().fold(from, |from, &to| {
            path.push_segment(from, to - from, from.distance(to));
            to
        });
        self.bodies.get_mover_mut(id).activity = Activity::Moving;
        // The recording goes on outside the bounds, and each exit is reported once.
        self.bodies.get_mover_mut(id).is_frozen = !self.commit_move(id, to, false);
        self.move_followers(id, from);
    }

    /// Each follower takes the leader's path, from its own position. The leader began at `origin`.
    #[inline(never)]
    pub(super) fn move_followers(&mut self, leader: BodyId, mut origin: DVec3) {
        let displacement = self.bodies.get_position(leader) - origin;
        self.buffers.path.blockers.clear();
        for id in self.bodies.hierarchy.collect_subtree(leader).into_iter().skip(1) {
            let from = self.bodies.get_position(id);
            if self.bodies.get(id).is_present() {
                let MovementBuffers { candidates, path, .. } = &mut *self.buffers;
                path.surfaces = SurfaceHits::default();
                path.segments.iter_mut().for_each(|segment| segment.from += from - origin);
                origin = from;
                let has_candidates = !self.bodies.is_traced(id)
                    && self.caches.select_candidates(
                        self.bodies,
                        self.space,
                        id,
                        displacement.xz(),
                        BoundingCircle::from_length(path.length),
                        candidates,
                    );
                self.record_move(id, from + displacement, has_candidates, false);
            } else {
                self.bodies.set_position(id, from + displacement);
            }
        }
    }
}
