//! The positions at which a route may bend.

use super::limits::MAX_WAYPOINT_COUNT;
use super::margins::{CLEARANCE, GAP_MARGIN};
use super::navigation_profile::{NavigationProfile, compute_jump_range};
use super::obstacle_set::ObstacleSet;
use crate::geometry::{Aabb, Bvh, Footprint, Outline, SpatialQuery, fast_max};
use crate::map::{BodyId, RoomId, Wall};
use crate::world::broad_phase::SpaceView;
use fixedbitset::FixedBitSet;
use glam::DVec2;
use rustc_hash::FxHashMap;
use std::f64::consts::PI;
use std::ops::Range;

/// Enough for the ring around a sharp corner to stay within [`GAP_MARGIN`].
const CORNER_SIDE_COUNT: usize = 16;

/// The rings around discs share this many sides, where that leaves each more than 64.
const TOTAL_DISC_SIDE_COUNT: usize = 40_000;

/// In a level with no rooms, the waypoints of an outline with more edges are not tested for duplicates.
const MAX_SHARING_EDGE_COUNT: usize = 32;

/// Along one ledge or doorway.
const MAX_CROSSING_COUNT: f64 = 8.0;

/// A ring's own sides are exactly at the limit of tangency, and rounding must not exclude them.
const TANGENT_TOLERANCE_FACTOR: f64 = 1.01;

#[derive(Clone, Copy)]
pub struct Waypoint {
    pub position: DVec2,
    /// In a ring, the direction from its center; zero for a waypoint that may be left in any direction.
    pub normal: DVec2,
    /// The sine of the angle within which a segment is tangent to the ring here.
    pub tangent_sine: f64,
}

impl Waypoint {
    pub fn new_unconstrained(position: DVec2) -> Self {
        Self { position, normal: DVec2::ZERO, tangent_sine: 1.0 }
    }

    /// The tangent of the angle of `tangent_sine`.
    pub fn get_max_slope(&self) -> f64 {
        self.tangent_sine / (1.0 - self.tangent_sine * self.tangent_sine).sqrt()
    }

    /// Whether a shortest route could leave it by `offset`, for an agent of this `radius`. The far end may be tangent
    /// to a wall, which is a little inside the rings.
    #[inline]
    pub fn is_tangent(&self, offset: DVec2, radius: f64) -> bool {
        let lateral = fast_max(offset.dot(self.normal).abs() - radius * GAP_MARGIN, 0.0);
        lateral * lateral <= self.tangent_sine * self.tangent_sine * offset.length_squared()
    }
}

/// The waypoints of one graph. Those of an absent solid are disabled.
#[derive(Default)]
pub struct WaypointSet {
    pub waypoints: Vec<Waypoint>,
    /// For each solid of the [`ObstacleSet`].
    solid_ranges: Vec<Range<usize>>,
    /// Those that several shapes have, which are always enabled.
    shared: FixedBitSet,
    disabled: FixedBitSet,
}

impl WaypointSet {
    #[inline]
    pub fn is_enabled(&self, index: u32) -> bool {
        !self.disabled.contains(index as usize)
    }

    pub fn set_solid_enabled(&mut self, solid_index: usize, is_enabled: bool) {
        let range = self.solid_ranges[solid_index].clone();
        self.disabled.grow(range.end);
        range.for_each(|index| self.disabled.set(index, !is_enabled && !self.shared.contains(index)));
    }
}

/// A regular polygon, with the sine and cosine of half the angle between its vertices.
struct WaypointRing {
    normals: Vec<DVec2>,
    sine: f64,
    cosine: f64,
}

impl WaypointRing {
    /// Its sides, not its vertices, face the axes, as most walls do.
    fn new(side_count: usize) -> Self {
        let half_angle = PI / side_count as f64;
        let normals = (0..side_count)
            .map(|index| libm::sincos((2 * index + 1) as f64 * half_angle))
            .map(|(z, x)| DVec2::new(x, z))
            .collect();
        Self { normals, sine: libm::sin(half_angle), cosine: libm::cos(half_angle) }
    }

    fn create_waypoint(&self, center: DVec2, normal: DVec2, inradius: f64) -> Waypoint {
        Waypoint {
            position: center + normal * (inradius / self.cosine),
            normal,
            tangent_sine: self.sine * TANGENT_TOLERANCE_FACTOR,
        }
    }
}

struct WaypointBuilder {
    agent_radius: f64,
    max_side_count: usize,
    window: Option<Aabb>,
    can_jump: bool,
    has_rooms: bool,
    corner_ring: WaypointRing,
    /// That of the latest disc, which the next one often has too.
    disc_ring: Option<WaypointRing>,
    waypoints: Vec<Waypoint>,
    /// Walls and rooms share corners, and copies share a position.
    indices_by_position: FxHashMap<[u64; 2], usize>,
    shared: FixedBitSet,
}

/// `None` if there are more than [`MAX_WAYPOINT_COUNT`].
pub fn build_waypoints(
    SpaceView { bodies, space }: SpaceView,
    id: BodyId,
    profile: &NavigationProfile,
    obstacles: &ObstacleSet,
    window: Option<Aabb>,
) -> Option<WaypointSet> {
    let solids = obstacles.solids.iter().map(|solid| solid.id);
    let disc_count = solids.clone().filter(|&solid| !bodies.get(solid).has_outline()).count() + profile.avoided.len();
    let mut builder = WaypointBuilder {
        agent_radius: bodies.get(id).size.radius,
        max_side_count: (TOTAL_DISC_SIDE_COUNT / disc_count.max(1)).max(4 * CORNER_SIDE_COUNT),
        window,
        can_jump: profile.jump.is_some(),
        has_rooms: !space.rooms.is_empty(),
        corner_ring: WaypointRing::new(CORNER_SIDE_COUNT),
        disc_ring: None,
        waypoints: Vec::new(),
        indices_by_position: FxHashMap::default(),
        shared: FixedBitSet::new(),
    };
    // The shapes that a jump can start on, end on or clear.
    let (mut jump_shapes, mut solid_ranges) = (Vec::new(), Vec::new());
    for (other, clearance) in
        solids.map(|solid| (solid, 0.0)).chain(profile.avoided.iter().map(|body| (body.id, body.clearance)))
    {
        let (shape, first_index) = (bodies.get_footprint(other), builder.waypoints.len());
        builder.add_rings(shape, clearance);
        let body = bodies.get(other);
        if (body.is_solid || profile.jump.is_some()) && body.get_top_y() <= obstacles.max_cleared_y {
            builder.add_solid_crossings(shape);
            jump_shapes.push(shape);
        } else if bodies.get_attributes(other).oneway_direction.is_some() {
            builder.add_solid_crossings(shape);
        }
        solid_ranges.push(first_index..builder.waypoints.len());
        if builder.waypoints.len() > MAX_WAYPOINT_COUNT {
            return None;
        }
    }
    if !profile.is_unblockable {
        space.walls.iter().for_each(|wall| builder.add_rings(Footprint::Edge(&wall.edge), 0.0));
        for (room, id) in space.rooms.iter().zip((0..).map(RoomId)) {
            let is_full_height =
                |wall: &&Wall| wall.bottom_y <= room.floor_y && wall.top_y >= room.ceiling_y && !room.is_raised_block();
            let mut full_walls = bodies.map.get_room_walls(id).iter().filter(is_full_height).peekable();
            builder.add_outline_rings(&room.outline, DVec2::ZERO, 0.0);
            builder.add_unconstrained(room.outline.get_center());
            jump_shapes.push(Footprint::Outline(&room.outline));
            for edge in
                room.outline.get_edges().iter().filter(|edge| full_walls.next_if(|wall| wall.edge == **edge).is_none())
            {
                builder.add_edge_crossings(edge.start, edge.end);
            }
        }
    }
    if let Some(jump) = profile.jump {
        builder.add_nearest_crossings(&jump_shapes, compute_jump_range(jump, bodies.gravity, f64::INFINITY));
    }
    let WaypointBuilder { waypoints, shared, .. } = builder;
    (waypoints.len() <= MAX_WAYPOINT_COUNT).then_some(WaypointSet {
        waypoints,
        solid_ranges,
        shared,
        disabled: FixedBitSet::new(),
    })
}

impl WaypointBuilder {
    fn is_in_window(&self, position: DVec2) -> bool {
        self.window.is_none_or(|window| window.contains(Aabb::from_circle(position, 0.0)))
    }

    fn add_unique(&mut self, waypoint: Waypoint) {
        if !self.is_in_window(waypoint.position) {
            return;
        }
        // Round numbers differ only in their high bits, which this hash mixes poorly.
        let key = waypoint.position.to_array().map(|coordinate| coordinate.to_bits().rotate_left(32));
        match *self.indices_by_position.entry(key).or_insert(self.waypoints.len()) {
            index if index < self.waypoints.len() => self.shared.grow_and_insert(index),
            _ => self.waypoints.push(waypoint),
        }
    }

    fn add_unconstrained(&mut self, position: DVec2) {
        self.add_unique(Waypoint::new_unconstrained(position));
    }

    fn add_rings(&mut self, shape: Footprint, clearance: f64) {
        match shape {
            Footprint::Disc { center, radius } => {
                let [inradius, max_radius] =
                    [CLEARANCE, GAP_MARGIN * 0.9].map(|margin| radius + clearance + self.agent_radius * (1.0 + margin));
                let side_count = (PI / libm::acos(inradius / max_radius)).min(self.max_side_count as f64) as usize;
                let side_count = (side_count + 1).next_multiple_of(4);
                let ring = self
                    .disc_ring
                    .take()
                    .filter(|ring| ring.normals.len() == side_count)
                    .unwrap_or_else(|| WaypointRing::new(side_count));
                ring.normals.iter().for_each(|&normal| self.add_unique(ring.create_waypoint(center, normal, inradius)));
                self.disc_ring = Some(ring);
            }
            Footprint::Edge(edge) => {
                self.add_corner_ring(edge.start, [edge.end - edge.start; 2], clearance, true);
                self.add_corner_ring(edge.end, [edge.start - edge.end; 2], clearance, true);
            }
            Footprint::Outline(outline) => self.add_outline_rings(outline, DVec2::ZERO, clearance),
            Footprint::Translated(outline, translation) => self.add_outline_rings(outline, translation, clearance),
        }
    }

    /// An outline lists each ring or line as a run of edges that join end to end.
    fn add_outline_rings(&mut self, outline: &Outline, translation: DVec2, clearance: f64) {
        let may_be_shared = self.has_rooms || outline.get_edges().len() <= MAX_SHARING_EDGE_COUNT;
        let mut add_corner = |corner: DVec2, neighbors: [DVec2; 2]| {
            self.add_corner_ring(
                corner + translation,
                neighbors.map(|neighbor| neighbor - corner),
                clearance,
                may_be_shared,
            )
        };
        for run in outline.get_edges().chunk_by(|a, b| a.end == b.start) {
            let (first, last) = (run[0], run[run.len() - 1]);
            run.windows(2).for_each(|pair| add_corner(pair[0].end, [pair[0].start, pair[1].end]));
            if first.start == last.end {
                add_corner(first.start, [last.start, first.end]);
            } else {
                add_corner(first.start, [first.end; 2]);
                add_corner(last.end, [last.start; 2]);
            }
        }
    }

    /// Only the part of the ring that the corner's two `edges` leave free.
    fn add_corner_ring(&mut self, corner: DVec2, edges: [DVec2; 2], clearance: f64, may_be_shared: bool) {
        if !self.is_in_window(corner) {
            return;
        }
        let directions = edges.map(DVec2::normalize_or_zero);
        for index in 0..CORNER_SIDE_COUNT {
            let (ring, normal) = (&self.corner_ring, self.corner_ring.normals[index]);
            if directions.iter().all(|direction| direction.dot(normal) < ring.sine - 1e-9) {
                let waypoint = ring.create_waypoint(corner, normal, self.agent_radius * (1.0 + CLEARANCE) + clearance);
                if may_be_shared { self.add_unique(waypoint) } else { self.waypoints.push(waypoint) }
            }
        }
    }

    /// A route may turn back just after a step up or a drop, where there is no corner to bend around.
    fn add_edge_crossings(&mut self, from: DVec2, to: DVec2) {
        let direction = to - from;
        let count = (direction.length() / (8.0 * self.agent_radius)).clamp(1.0, MAX_CROSSING_COUNT) as u32;
        for middle in (0..count).map(|index| from + direction * ((f64::from(index) + 0.5) / f64::from(count))) {
            self.add_crossing(middle, direction.perp().normalize_or_zero());
        }
        [from, to].into_iter().for_each(|end| self.add_unconstrained(end));
    }

    /// Just clear of a boundary `point` on each side and, for the longest jumps, just overhanging it.
    fn add_crossing(&mut self, point: DVec2, normal: DVec2) {
        let overhang = self.can_jump.then_some(1.0 - 2.0 * CLEARANCE);
        for distance in [1.0 + 2.0 * CLEARANCE].into_iter().chain(overhang) {
            let offset = normal * (distance * self.agent_radius);
            [point - offset, point + offset].into_iter().for_each(|position| self.add_unconstrained(position));
        }
    }

    /// Where two shapes within `range` of each other are nearest, which is where the shortest jump between them is.
    fn add_nearest_crossings(&mut self, shapes: &[Footprint], range: f64) {
        const MAX_NEIGHBOR_COUNT: usize = 8;
        let bvh = Bvh::new(shapes.iter().map(|shape| shape.get_aabb()).zip(0..));
        for shape in shapes {
            let mut gaps = Vec::new();
            let aabb = shape.get_aabb().expand_by_margin(range + 2.0 * self.agent_radius);
            bvh.for_each_match(&SpatialQuery::from_aabb(aabb), |index| {
                // Alternating projections converge on the nearest points of two convex shapes.
                let project = |(from, _): (DVec2, DVec2), _| {
                    let to = shapes[index as usize].find_closest_point(from);
                    (shape.find_closest_point(to), to)
                };
                let (from, to) = (0..4).fold((aabb.get_center(), DVec2::ZERO), project);
                gaps.extend((from.distance(to) > 2.0 * self.agent_radius).then_some((index, from, to)));
            });
            gaps.sort_by(|a, b| a.1.distance(a.2).total_cmp(&b.1.distance(b.2)).then(a.0.cmp(&b.0)));
            for &(_, from, to) in gaps.iter().take(MAX_NEIGHBOR_COUNT) {
                [from, to].into_iter().for_each(|point| self.add_crossing(point, (to - from).normalize()));
            }
        }
    }

    fn add_solid_crossings(&mut self, shape: Footprint) {
        let (outline, translation) = match shape {
            Footprint::Disc { center, radius } => {
                let distance = radius + self.agent_radius * (1.0 + 2.0 * CLEARANCE);
                return [DVec2::ZERO, DVec2::X, DVec2::Y, -DVec2::X, -DVec2::Y]
                    .into_iter()
                    .for_each(|side| self.add_unconstrained(center + side * distance));
            }
            Footprint::Edge(edge) => return self.add_edge_crossings(edge.start, edge.end),
            Footprint::Outline(outline) => (outline, DVec2::ZERO),
            Footprint::Translated(outline, translation) => (outline, translation),
        };
        self.add_unconstrained(outline.get_center() + translation);
        outline
            .get_edges()
            .iter()
            .for_each(|edge| self.add_edge_crossings(edge.start + translation, edge.end + translation));
    }
}
