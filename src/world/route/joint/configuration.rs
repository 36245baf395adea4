//! A group of agents, and their positions after some moves.

use crate::geometry::{Footprint, Sweep, SweepHit};
use crate::map::{BodyId, BodySize};
use crate::world::broad_phase::SpaceView;
use crate::world::route::graph_cache::VisibilityGraphCache;
use crate::world::route::navigation_profile::NavigationProfile;
use crate::world::route::walkability::{AgentPosition, WalkabilityTester};
use glam::{DVec2, DVec3, Vec3Swizzles};
use std::rc::Rc;

/// Agents pass each other with this many radii to spare.
pub const AGENT_MARGIN: f64 = 0.01;

pub struct GroupMember {
    pub id: BodyId,
    pub profile: NavigationProfile,
    /// `None` if it only makes way for the others.
    pub target: Option<DVec3>,
    /// Whether it must end at `target`. Otherwise reaching that is enough.
    pub is_final: bool,
    /// No other agent can pass it when it is at its goal.
    pub has_narrow_goal: bool,
}

/// The steps of one agent while the others stand still.
pub struct Move {
    pub member: usize,
    /// The first is where it starts.
    pub path: Vec<AgentPosition>,
}

#[derive(Clone)]
pub struct Configuration {
    /// By member.
    pub agents: Vec<AgentPosition>,
    /// By member, the waypoints from its position to its target, once they have been searched.
    pub routes: Vec<Option<Rc<[DVec3]>>>,
    /// By member, whether it may end anywhere.
    pub is_released: Vec<bool>,
    pub moves: Vec<Rc<Move>>,
    /// The sum of the lengths of `moves`.
    pub cost: f64,
}

impl Configuration {
    pub fn apply_move(&mut self, member: usize, path: Vec<AgentPosition>) {
        let [_, .., end] = path[..] else { return };
        self.cost += path.array_windows().map(|[a, b]| a.position.xz().distance(b.position.xz())).sum::<f64>();
        (self.agents[member], self.routes[member]) = (end, None);
        self.moves.push(Rc::new(Move { member, path }));
    }
}

/// What decides whether two members block each other.
pub struct GroupGeometry {
    sizes: Vec<BodySize>,
    /// By pair of members.
    can_collide: Vec<bool>,
}

impl GroupGeometry {
    pub fn new(view: SpaceView, members: &[GroupMember]) -> Self {
        let pairs = members.iter().flat_map(|a| members.iter().map(|b| (a.id, b.id)));
        Self {
            sizes: members.iter().map(|member| view.bodies.get(member.id).size).collect(),
            can_collide: pairs.map(|(a, b)| view.can_collide(a, b)).collect(),
        }
    }

    pub fn get_radius(&self, member: usize) -> f64 {
        self.sizes[member].radius
    }

    /// Whether two members, each with its y, would block each other at one position on the ground plane.
    pub fn can_block(&self, (a, a_y): (usize, f64), (b, b_y): (usize, f64)) -> bool {
        let (a_size, b_size) = (self.sizes[a], self.sizes[b]);
        self.can_collide[a * self.sizes.len() + b]
            && a_y + a_size.bottom_offset < b_y + b_size.top_offset
            && b_y + b_size.bottom_offset < a_y + a_size.top_offset
    }

    /// Where a move of `member` from `start` hits `other`, which is at `position`.
    #[inline]
    pub fn find_hit(
        &self,
        member: usize,
        start: DVec3,
        displacement: DVec2,
        other: usize,
        position: DVec3,
    ) -> Option<SweepHit> {
        let sweep = Sweep { origin: start.xz(), displacement, radius: self.get_radius(member) * (1.0 + AGENT_MARGIN) };
        let hit = Footprint::Disc { center: position.xz(), radius: self.get_radius(other) }.find_hit(&sweep);
        hit.filter(|_| self.can_block((member, start.y), (other, position.y)))
    }

    /// The first member on the `path` of `member`, and the index of the step's start.
    pub fn find_blocker(
        &self,
        agents: &[AgentPosition],
        member: usize,
        path: &[AgentPosition],
    ) -> Option<(usize, usize)> {
        path.array_windows().enumerate().find_map(|(index, [start, end])| {
            let displacement = (end.position - start.position).xz();
            let is_hit = |&other: &usize| {
                self.find_hit(member, start.position, displacement, other, agents[other].position).is_some()
            };
            Some(((0..agents.len()).find(is_hit)?, index))
        })
    }
}

pub struct GroupContext<'a> {
    pub view: SpaceView<'a>,
    pub graphs: &'a mut VisibilityGraphCache,
    pub members: &'a [GroupMember],
    pub geometry: &'a GroupGeometry,
    /// The positions that the search may still expand.
    pub budget: usize,
}

impl GroupContext<'_> {
    /// A tester of the segments of `member` from `start` on. It knows nothing of the other members.
    pub fn create_tester(&mut self, member: usize, start: AgentPosition) -> WalkabilityTester<'_> {
        let GroupMember { id, ref profile, .. } = self.members[member];
        let mut tester =
            WalkabilityTester::new(self.view, id, &self.graphs.get_or_build(self.view, id, profile.clone()).context);
        tester.is_in_scene = tester.is_free_in_scene(start);
        tester
    }
}
