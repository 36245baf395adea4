//! Tests a straight segment with the character controller, which decides what blocks and what is climbed. A drop takes no time.

use super::margins::CLEARANCE;
use super::navigation_profile::NavigationProfile;
use super::obstacle_set::ObstacleSet;
use super::scene::PlanarScene;
use crate::geometry::{Bvh, Footprint, SpatialQuery, Sweep, SweepHit, TOLERANCE, fast_max, fast_min};
use crate::map::{BodyId, BodySize, Bounds, Ground};
use crate::world::broad_phase::{ColliderId, SpaceView};
use crate::world::contact::get_shared_heights;
use crate::world::motion::{CharacterController, Path, ShapeCaster, get_first_chunk_fraction};
use crate::world::query::get_obstacle;
use crate::world::state::{AvoidedBody, BodySet, Obstacle};
use glam::{DVec2, DVec3, Vec3Swizzles};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AgentPosition {
    pub position: DVec3,
    pub last_floor: f64,
}

impl AgentPosition {
    pub fn from_body(bodies: &BodySet, id: BodyId) -> Self {
        Self { position: bodies.get_position(id), last_floor: bodies.get_mover(id).support.last_floor }
    }
}

/// How far a segment can be walked.
#[derive(Clone, Copy)]
pub struct WalkabilityResult {
    pub end: AgentPosition,
    /// What stopped the agent before the segment's end, and the normal there.
    pub blocker: Option<(Obstacle, DVec2)>,
}

/// A profile, and what is derived from it for every test.
pub struct NavigationContext {
    pub profile: NavigationProfile,
    pub avoided_bvh: Bvh,
    pub obstacles: ObstacleSet,
    /// `None` unless the level is flat for the agent.
    pub scene: Option<PlanarScene>,
}

pub struct WalkabilityTester<'a> {
    pub view: SpaceView<'a>,
    pub id: BodyId,
    pub size: BodySize,
    pub context: &'a NavigationContext,
    /// If false, the agent keeps its height over a drop.
    pub falls: bool,
    /// Every segment to test starts in the planar scene, outside every obstacle.
    pub is_in_scene: bool,
    pub(super) candidates: Vec<ColliderId>,
    support_changes: Vec<f64>,
    pub(super) path: Path,
}

impl<'a> WalkabilityTester<'a> {
    pub fn new(view: SpaceView<'a>, id: BodyId, context: &'a NavigationContext) -> Self {
        Self {
            view,
            id,
            size: view.bodies.get(id).size,
            context,
            falls: context.profile.falls,
            is_in_scene: false,
            candidates: Vec::new(),
            support_changes: Vec::new(),
            path: Path::default(),
        }
    }

    pub(super) fn get_caster(&mut self) -> ShapeCaster<'_> {
        ShapeCaster::new(self.view, self.id, &mut self.candidates, true)
    }

    pub(super) fn query_candidates(&mut self, sweep: &Sweep) {
        let (bodies, profile) = (self.view.bodies, &self.context.profile);
        ShapeCaster::new(self.view, self.id, &mut self.candidates, false).query_candidates(sweep);
        self.candidates.retain(|collider| {
            collider.get_body().map_or(!profile.is_unblockable, |id| profile.is_obstacle(bodies, id))
        });
    }

    /// Where an agent that is placed at `agent` comes to rest.
    pub fn drop_to_floor(&mut self, agent: AgentPosition) -> Option<AgentPosition> {
        self.query_candidates(&Sweep::new_stationary(agent.position.xz(), self.size.radius));
        self.find_rest_position(agent)
    }

    /// Where a search from `agent` starts: on the floor, and outside every obstacle. Sets `is_in_scene` for it.
    pub fn find_start(&mut self, agent: AgentPosition) -> AgentPosition {
        self.is_in_scene = self.is_free_in_scene(agent);
        if self.is_in_scene {
            return agent;
        }
        let agent = self.drop_to_floor(agent).unwrap_or(agent);
        let start = self.depenetrate(agent).unwrap_or(agent);
        self.is_in_scene = self.is_free_in_scene(start);
        start
    }

    /// Whether there is a planar scene, and `agent` is on its floor and outside every obstacle.
    pub fn is_free_in_scene(&mut self, agent: AgentPosition) -> bool {
        self.context.scene.as_ref().is_some_and(|scene| scene.contains_position(agent.position))
            && !self.overlaps_obstacle(agent.position)
    }

    /// The lowest and the highest y that the agent can move to vertically from `agent`.
    pub fn find_vertical_range(&mut self, agent: AgentPosition) -> (f64, f64) {
        self.query_candidates(&Sweep::new_stationary(agent.position.xz(), self.size.radius));
        let mut caster = self.get_caster();
        let limits = caster.find_vertical_limits(agent.position);
        (caster.get_resting_y(&limits, agent.last_floor), caster.get_highest_y(&limits, agent.position.y))
    }

    /// The y at which it lands if it drops at `position` from the height of `from`; -∞ if nothing is below.
    pub fn find_landing_y(&mut self, from: AgentPosition, position: DVec2) -> f64 {
        self.query_candidates(&Sweep::new_stationary(position, self.size.radius));
        let mut caster = self.get_caster();
        let limits = caster.find_vertical_limits(DVec3::new(position.x, from.position.y, position.y));
        caster.get_resting_y(&limits, from.last_floor)
    }

    fn find_rest_position(&mut self, AgentPosition { position, last_floor }: AgentPosition) -> Option<AgentPosition> {
        let (profile, falls, mut caster) = (&self.context.profile, self.falls, self.get_caster());
        let limits = caster.find_vertical_limits(position);
        let resting_y = caster.get_resting_y(&limits, last_floor);
        let keeps_height = profile.is_unblockable
            || (resting_y - position.y).abs() <= TOLERANCE
            || resting_y < position.y && (!falls || profile.is_unbounded && resting_y.is_infinite());
        let position = if keeps_height { position } else { position.with_y(resting_y) };
        let is_valid = position.y.is_finite() && (profile.is_unbounded || self.view.space.is_in_bounds(position));
        is_valid.then(|| AgentPosition { position, last_floor: limits.get_room_floor_or(last_floor) })
    }

    /// Queries ever longer chunks, since most segments are blocked early.
    pub fn test_segment(&mut self, from: AgentPosition, to: DVec2) -> WalkabilityResult {
        let sweep =
            Sweep { origin: from.position.xz(), displacement: to - from.position.xz(), radius: self.size.radius };
        let mut result = WalkabilityResult { end: from, blocker: None };
        let (mut start, mut chunk) = (0.0, get_first_chunk_fraction(16.0 * sweep.radius, sweep.displacement.length()));
        while start < 1.0 && result.blocker.is_none() {
            let end = if start + 1.5 * chunk < 1.0 { start + chunk } else { 1.0 };
            result = self.test_chunk(result.end, &sweep.get_subsweep(start, end));
            (start, chunk) = (end, chunk * 3.0);
        }
        result
    }

    fn test_chunk(&mut self, mut agent: AgentPosition, sweep: &Sweep) -> WalkabilityResult {
        if let Some(scene) =
            self.context.scene.as_ref().filter(|scene| self.is_in_scene && scene.is_valid(sweep.get_position(1.0)))
        {
            let hit = scene.find_first_hit(sweep.origin, sweep.get_position(1.0));
            let end = sweep.get_position(hit.map_or(1.0, |(_, hit)| hit.fraction));
            agent.position = DVec3::new(end.x, agent.position.y, end.y);
            return WalkabilityResult { end: agent, blocker: hit.map(|(obstacle, hit)| (obstacle, hit.normal)) };
        }
        self.query_candidates(&Sweep { radius: sweep.radius * (1.0 + CLEARANCE), ..*sweep });
        self.find_support_changes(sweep);
        for index in 0..=self.support_changes.len() {
            let to = sweep.get_position(self.support_changes.get(index).copied().unwrap_or(1.0));
            let result = self.test_level_move(agent, to - agent.position.xz());
            match self.find_rest_position(result.end) {
                Some(end) if result.blocker.is_none() => agent = end,
                Some(end) => return WalkabilityResult { end, ..result },
                None => {
                    return WalkabilityResult {
                        end: self.find_last_valid(agent, result.end),
                        blocker: Some((Obstacle::Edge, -sweep.displacement.normalize_or_zero())),
                    };
                }
            }
        }
        WalkabilityResult { end: agent, blocker: None }
    }

    /// Bisects for the last position before the bounds or a bottomless drop.
    fn find_last_valid(&mut self, valid: AgentPosition, invalid: AgentPosition) -> AgentPosition {
        let (mut inside, mut outside) = (valid.position, invalid.position.with_y(valid.position.y));
        for _ in 0..20 {
            let position = (inside + outside) * 0.5;
            *(if self.find_rest_position(AgentPosition { position, ..valid }).is_some() {
                &mut inside
            } else {
                &mut outside
            }) = position;
        }
        AgentPosition { position: inside.move_towards(valid.position, self.size.radius * CLEARANCE), ..valid }
    }

    /// The fractions of a sweep just after which the agent may stand on something else.
    fn find_support_changes(&mut self, sweep: &Sweep) {
        let margin = sweep.radius * CLEARANCE / 4.0;
        let [narrow, wide] = [-margin, margin].map(|margin| Sweep { radius: sweep.radius + margin, ..*sweep });
        let (fractions, is_bounded_by_rooms) = (&mut self.support_changes, self.view.space.bounds == Bounds::Rooms);
        fractions.clear();
        let mut record_crossing = |shape: Footprint| {
            if let Some((_, last)) = shape.find_overlap_interval(&wide) {
                fractions
                    .extend([last].into_iter().chain(shape.find_overlap_interval(&narrow).map(|(first, _)| first)));
            }
            if let (true, Footprint::Edge(edge)) = (is_bounded_by_rooms, shape) {
                fractions.extend(
                    edge.find_ray_intersection(sweep.origin, sweep.displacement)
                        .map(|fraction| fraction + margin / sweep.displacement.length()),
                );
            }
        };
        for &collider in &self.candidates {
            match (collider, self.view.get_footprint(collider)) {
                (ColliderId::Wall(_), _) => {}
                (ColliderId::Body(id), _)
                    if self.view.bodies.get(id).get_top_y() > self.context.obstacles.max_top_y => {}
                (_, shape @ Footprint::Disc { .. }) => record_crossing(shape),
                (_, shape) => shape.for_each_edge_near(&wide, |edge| record_crossing(Footprint::Edge(edge))),
            }
        }
        fractions.retain(|&fraction| 0.0 < fraction && fraction < 1.0);
        fractions.sort_unstable_by(f64::total_cmp);
        fractions.dedup();
    }

    fn test_level_move(&mut self, from: AgentPosition, displacement: DVec2) -> WalkabilityResult {
        let avoided = self.find_first_avoided(from.position, displacement);
        self.path.clear();
        let caster = ShapeCaster::new(self.view, self.id, &mut self.candidates, true);
        let mut controller = CharacterController::new(caster, &mut self.path, from.position, from.last_floor);
        let blocking = controller.move_until_blocked(displacement * avoided.map_or(1.0, |(_, hit)| hit.fraction));
        let blocker = blocking.map(|blocking| (get_obstacle(self.view, blocking.collider), blocking.hit.normal));
        WalkabilityResult {
            end: AgentPosition { position: controller.position, last_floor: controller.support.last_floor },
            blocker: blocker.or(avoided.map(|(id, hit)| (Obstacle::Avoided(id), hit.normal))),
        }
    }

    fn find_first_avoided(&self, from: DVec3, displacement: DVec2) -> Option<(BodyId, SweepHit)> {
        let sweep = Sweep { origin: from.xz(), displacement, radius: self.size.radius * (1.0 + CLEARANCE / 2.0) };
        let mut first: Option<(BodyId, SweepHit)> = None;
        self.context.avoided_bvh.for_each_match(&SpatialQuery::from_sweep(&sweep), |index| {
            let AvoidedBody { id, clearance, .. } = self.context.profile.avoided[index as usize];
            if self.shares_height(id, from.y) {
                let hit =
                    self.view.bodies.get_footprint(id).find_hit(&Sweep { radius: sweep.radius + clearance, ..sweep });
                first = hit
                    .filter(|hit| first.is_none_or(|(_, first)| hit.fraction < first.fraction))
                    .map(|hit| (id, hit))
                    .or(first);
            }
        });
        first
    }

    /// Whether the agent could not step back up from `end_y` to `start_y`.
    pub fn is_drop(&self, start_y: f64, end_y: f64) -> bool {
        start_y - end_y > self.view.bodies.get_step_height(self.id).unwrap_or(self.size.get_height() / 4.0) + TOLERANCE
    }

    /// Whether the agent at height `y` overlaps the height range of `other`.
    pub fn shares_height(&self, other: BodyId, y: f64) -> bool {
        get_shared_heights(self.view.bodies, self.id, other).contains(y)
    }

    /// The nearest free position, for an agent that starts inside an obstacle and can only move apart from it.
    pub fn depenetrate(&mut self, from: AgentPosition) -> Option<AgentPosition> {
        const DIRECTION_COUNT: u32 = 16;
        const DISTANCE_COUNT: usize = 30;
        if !self.overlaps_obstacle(from.position) {
            return None;
        }
        let directions = (0..DIRECTION_COUNT).map(|index| {
            DVec2::from(libm::sincos(f64::from(index) / f64::from(DIRECTION_COUNT) * std::f64::consts::TAU))
        });
        let distances =
            std::iter::successors(Some(self.size.radius / 8.0), |distance| Some(distance * 1.5)).take(DISTANCE_COUNT);
        distances.flat_map(|distance| directions.clone().map(move |direction| direction * distance)).find_map(
            |offset| {
                let result = self.test_segment(from, from.position.xz() + offset);
                (result.blocker.is_none() && !self.overlaps_obstacle(result.end.position)).then_some(result.end)
            },
        )
    }

    /// Whether it overlaps something that blocks it or that it avoids.
    fn overlaps_obstacle(&mut self, position: DVec3) -> bool {
        let (bodies, radius, mut avoided) = (self.view.bodies, self.size.radius, self.context.profile.avoided.iter());
        self.query_candidates(&Sweep::new_stationary(position.xz(), radius));
        let caster = self.get_caster();
        caster
            .candidates
            .iter()
            .filter_map(|&collider| caster.find_barrier(collider, position.y))
            .any(|(shape, _)| shape.overlaps(position.xz(), radius))
            || avoided.any(|body| bodies.get_footprint(body.id).overlaps(position.xz(), radius + body.clearance))
    }

    /// The values of its y at which the agent fits at `position`. It may list too many, never too few; NaN stands for a
    /// floor that depends on where the agent came from.
    pub fn list_levels(&mut self, position: DVec2) -> SmallVec<f64, 2> {
        let (SpaceView { bodies, space }, size, profile) = (self.view, self.size, &self.context.profile);
        if !self.falls && profile.plane_y.is_none() {
            return SmallVec::from([f64::NAN, f64::NAN]);
        }
        self.query_candidates(&Sweep::new_stationary(position, size.radius));
        let (mut floors, mut is_in_room) = (SmallVec::<f64, 2>::new(), false);
        for &collider in &self.candidates {
            let floor_y = match collider {
                ColliderId::Body(id) if bodies.get(id).get_top_y() <= self.context.obstacles.max_top_y => {
                    bodies.get(id).get_top_y()
                }
                ColliderId::Room(id) => space.get_room(id).floor_y,
                _ => continue,
            };
            if self.view.get_footprint(collider).overlaps(position, size.radius) {
                is_in_room |= matches!(collider, ColliderId::Room(id) if !space.get_room(id).is_raised_block());
                floors.push(floor_y);
            }
        }
        floors.extend(match (bodies.map.settings.ground, profile.plane_y) {
            _ if is_in_room => None,
            (_, Some(plane_y)) if !self.falls => Some(plane_y),
            (Ground::Height(y), _) | (Ground::LastFloor, Some(y)) => Some(y),
            (Ground::None, _) if !profile.is_unbounded => None,
            _ => Some(f64::NAN),
        });
        floors.sort_unstable_by(f64::total_cmp);
        floors.dedup();
        floors.retain(|floor_y| {
            floor_y.is_nan() || self.can_stand_at(DVec3::new(position.x, *floor_y - size.bottom_offset, position.y))
        });
        floors.into_iter().map(|floor_y| floor_y - size.bottom_offset).collect()
    }

    fn can_stand_at(&mut self, position: DVec3) -> bool {
        let (view, bottom_y, top_y) =
            (self.view, position.y + self.size.bottom_offset, position.y + self.size.top_offset);
        let is_at_rest = self
            .find_rest_position(AgentPosition { position, last_floor: bottom_y })
            .is_some_and(|rest| rest.position == position);
        let caster = self.get_caster();
        let is_blocking = |&collider: &ColliderId| match collider {
            ColliderId::Room(id) => {
                let room = view.space.get_room(id);
                let shares_height = fast_min(room.floor_y, top_y) > fast_max(room.ceiling_y, bottom_y) + TOLERANCE;
                room.is_raised_block()
                    && !view.bodies.map.get_room_walls(id).is_empty()
                    && shares_height
                    && room.outline.contains(position.xz())
            }
            _ => caster.is_penetrating(collider, position),
        };
        is_at_rest && !caster.candidates.iter().any(is_blocking)
    }
}
