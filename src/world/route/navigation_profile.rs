//! All that decides where an agent can go. Agents with equal profiles share a visibility graph.

use crate::geometry::{fast_max, fast_min};
use crate::map::{BodyId, BodySize};
use crate::parser::LevelId;
use crate::world::state::{AvoidedBody, BodySet, CollisionFilter, PlacedBodies};
use std::sync::Arc;

/// A drop extends a jump's range only up to this many times its height.
const MAX_DROP_RATIO: f64 = 24.0;

/// What decides the trajectory of an agent's jumps.
#[derive(Clone, Copy, PartialEq)]
pub struct JumpProfile {
    pub height: f64,
    pub distance_per_frame: f64,
    bounce: f64,
}

/// An upper bound on the length of a jump that lands `drop` below its takeoff. `gravity` is in units a frame squared.
pub fn compute_jump_range(jump: JumpProfile, gravity: f64, drop: f64) -> f64 {
    let count_frames = |height: f64| (2.0 * height / gravity).sqrt() + 1.0;
    let drop = fast_min(fast_max(drop, 0.0), MAX_DROP_RATIO * jump.height);
    jump.distance_per_frame * (count_frames(jump.height) + count_frames(jump.height + drop))
}

#[derive(Clone, PartialEq)]
pub struct NavigationProfile {
    size: BodySize,
    step_height: Option<f64>,
    filter: CollisionFilter,
    /// The solids of a game's other levels are left out.
    level: LevelId,
    /// The agent itself if it has followers, since they block only other agents.
    leader: Option<BodyId>,
    pub(super) layout_version: u64,
    pub(super) is_unblockable: bool,
    pub(super) falls: bool,
    pub(super) jump: Option<JumpProfile>,
    /// Its own floor, on a map that has no rooms.
    pub(super) plane_y: Option<f64>,
    /// Its bottom, if it is on top of something that no floor accounts for.
    pub(super) platform_y: Option<f64>,
    /// The movers to go around. The rest are assumed to leave the route.
    pub(super) stationary_movers: PlacedBodies,
    pub(super) avoided: Arc<[AvoidedBody]>,
    /// The sizes of `avoided`. A trigger that is resized does not change `layout_version`.
    avoided_sizes: Vec<BodySize>,
    /// Solids that do not block, in the order declared.
    pub(super) ignored_solids: Arc<[BodyId]>,
    /// Neither the bounds nor a bottomless drop stops it.
    pub(super) is_unbounded: bool,
}

impl NavigationProfile {
    pub fn new(bodies: &BodySet, id: BodyId) -> Self {
        let (bottom_y, last_floor) = (bodies.get(id).get_bottom_y(), bodies.get_mover(id).support.last_floor);
        let falls = bodies.obeys_gravity(id) && bodies.gravity > 0.0;
        let attributes = bodies.get_attributes(id);
        let jump = (falls && attributes.jump_height > 0.0).then(|| JumpProfile {
            height: attributes.jump_height,
            distance_per_frame: attributes.speed / f64::from(bodies.fps),
            bounce: attributes.bounce,
        });
        Self {
            jump,
            size: bodies.get(id).size,
            step_height: bodies.get_attributes(id).step_height,
            filter: bodies.get_filter(id),
            level: bodies.map.game.table.locate_position(bodies.get_position(id)),
            leader: (bodies.hierarchy.collect_subtree(id).len() > 1).then_some(id),
            layout_version: bodies.layout_version,
            is_unblockable: bodies.is_unblockable(id),
            falls,
            plane_y: bodies.map.rooms.is_empty().then_some(if falls { last_floor } else { bottom_y }),
            platform_y: (bottom_y != last_floor).then_some(bottom_y),
            stationary_movers: PlacedBodies::default(),
            avoided: Arc::default(),
            avoided_sizes: Vec::new(),
            ignored_solids: Arc::default(),
            is_unbounded: false,
        }
    }

    /// A graph has its obstacles where they are now, so any positions that are out of date are replaced.
    pub fn with_obstacles(
        self,
        bodies: &BodySet,
        mut stationary_movers: PlacedBodies,
        mut avoided: Arc<[AvoidedBody]>,
    ) -> Self {
        let locate_mover = |&(id, _): &(BodyId, _)| bodies.get(id).is_present().then(|| (id, bodies.get_position(id)));
        if stationary_movers.iter().any(|placed| locate_mover(placed) != Some(*placed)) {
            stationary_movers = stationary_movers.iter().filter_map(locate_mover).collect();
        }
        let locate_avoided = |body: &AvoidedBody| AvoidedBody { position: bodies.get_position(body.id), ..*body };
        if avoided.iter().any(|body| locate_avoided(body) != *body) {
            avoided = avoided.iter().map(locate_avoided).collect();
        }
        let avoided_sizes = avoided.iter().map(|body| bodies.get(body.id).size).collect();
        Self { stationary_movers, avoided_sizes, avoided, ..self }
    }

    /// For a `walk` with a `speed=` of its own.
    pub fn with_speed(self, distance_per_frame: f64) -> Self {
        Self { jump: self.jump.map(|jump| JumpProfile { distance_per_frame, ..jump }), ..self }
    }

    /// For a route that starts in another level than the agent is in.
    pub fn with_level(self, level: LevelId) -> Self {
        Self { level, ..self }
    }

    /// Whether body `id` blocks the agent, given that the two can collide.
    pub(super) fn is_obstacle(&self, bodies: &BodySet, id: BodyId) -> bool {
        self.may_be_obstacle(bodies, id) && self.ignored_solids.binary_search(&id).is_err()
    }

    /// Whether it would if it were not ignored.
    pub(super) fn may_be_obstacle(&self, bodies: &BodySet, id: BodyId) -> bool {
        let body = bodies.get(id);
        let is_stationary =
            || !body.is_mover() || self.stationary_movers.binary_search_by_key(&id, |placed| placed.0).is_ok();
        !self.is_unblockable
            && body.is_solid
            && is_stationary()
            && bodies.map.game.table.locate_position(bodies.get_position(id)) == self.level
    }

    /// Whether the profiles differ at most in which solids are present.
    pub(super) fn differs_only_in_layout(&self, other: &Self) -> bool {
        *other
            == Self {
                layout_version: other.layout_version,
                ignored_solids: other.ignored_solids.clone(),
                ..self.clone()
            }
    }
}
