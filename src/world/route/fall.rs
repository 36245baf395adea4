//! What a body can touch or land on while it falls. Routes treat a drop as instant and vertical, so they miss that.

use super::flood_fill::FloodFill;
use super::margins::CLEARANCE;
use super::visibility_graph::VisibilityGraph;
use super::walkability::{AgentPosition, WalkabilityTester};
use crate::geometry::{Footprint, TOLERANCE};
use crate::map::BodyId;
use crate::world::broad_phase::SpaceView;
use glam::{DVec2, DVec3, Vec3Swizzles};

/// How far from a node, in radii, drops are sampled in each of eight directions. Every ledge has a waypoint within
/// one radius of its edge, so the second distance clears the ledge.
const SAMPLE_DISTANCES: [f64; 5] = [0.25, 3.0, 12.0, 48.0, 192.0];

/// A node is not tested if it is farther than this many radii beyond the range of the fall.
const MAX_TAKEOFF_DISTANCE: f64 = 64.0;

/// A shape, and the values of a falling body's y at which it touches that shape.
#[derive(Clone, Copy)]
struct FallTarget<'a> {
    shape: Footprint<'a>,
    min_y: f64,
    max_y: f64,
}

/// Everywhere that a body can get to by walking and falling.
pub struct ReachableSet {
    nodes: Vec<AgentPosition>,
}

impl ReachableSet {
    /// Completes `flood`, and continues it from each floor or solid's top that a fall can be steered onto.
    pub fn new(graph: &mut VisibilityGraph, view: SpaceView, id: BodyId, flood: &mut FloodFill) -> Self {
        let (bodies, size, context) = (view.bodies, view.bodies.get(id).size, &graph.context);
        let is_platform = |&other: &BodyId| {
            bodies.get(other).get_top_y() <= context.obstacles.max_top_y
                && context.profile.is_obstacle(bodies, other)
                && view.can_collide(id, other)
        };
        let tops = bodies
            .iter_ids()
            .filter(is_platform)
            .map(|solid| (bodies.get_footprint(solid), bodies.get(solid).get_top_y()));
        let floors = view.space.rooms.iter().map(|room| (Footprint::Outline(&room.outline), room.floor_y));
        let to_target = |(shape, y): (_, f64)| FallTarget {
            shape,
            min_y: y - size.bottom_offset,
            max_y: y - size.bottom_offset + TOLERANCE,
        };
        let mut platforms: Vec<_> = tops.chain(floors).map(to_target).collect();
        let mut set = Self { nodes: Vec::new() };
        set.extend_from(graph, view, id, flood);
        let mut tested_count = 0;
        while tested_count < set.nodes.len() {
            let takeoffs = tested_count..set.nodes.len();
            tested_count = takeoffs.end;
            let highest_y = set.nodes[takeoffs.clone()].iter().map(|node| node.position.y).fold(f64::MIN, f64::max);
            platforms.retain(|&platform| {
                let is_on_platform = |agent: &AgentPosition| {
                    (agent.position.y - platform.min_y).abs() <= TOLERANCE
                        && platform.shape.overlaps(agent.position.xz(), size.radius)
                };
                if platform.max_y >= highest_y {
                    return true;
                }
                if set.nodes.iter().any(is_on_platform) {
                    return false;
                }
                let Some(landing) =
                    find_fall(graph, view, id, &set.nodes[takeoffs.clone()], platform).filter(is_on_platform)
                else {
                    return true;
                };
                flood.add_start(graph, view, id, landing);
                set.extend_from(graph, view, id, flood);
                false
            });
        }
        set
    }

    /// Completes `flood`, and adds its new positions.
    fn extend_from(&mut self, graph: &mut VisibilityGraph, view: SpaceView, id: BodyId, flood: &mut FloodFill) {
        flood.complete(graph, view, id);
        self.nodes.extend_from_slice(&flood.positions[self.nodes.len()..]);
    }

    /// Whether body `id` can leave the level of one of the nodes and fall through `trigger`.
    pub fn can_fall_through(&self, graph: &VisibilityGraph, view: SpaceView, id: BodyId, trigger: BodyId) -> bool {
        let (size, body, shape) =
            (view.bodies.get(id).size, view.bodies.get(trigger), view.bodies.get_footprint(trigger));
        let target = FallTarget {
            shape,
            min_y: body.get_bottom_y() - size.top_offset,
            max_y: body.get_top_y() - size.bottom_offset + TOLERANCE,
        };
        target.min_y.is_finite() && find_fall(graph, view, id, &self.nodes, target).is_some()
    }
}

/// The end of a fall that starts at the level of one of `nodes` and touches `target`, steered at the body's own speed.
fn find_fall(
    graph: &VisibilityGraph,
    view: SpaceView,
    id: BodyId,
    nodes: &[AgentPosition],
    target: FallTarget,
) -> Option<AgentPosition> {
    if !graph.context.profile.falls {
        return None;
    }
    let bodies = view.bodies;
    let (radius, speed) = (bodies.get(id).size.radius, bodies.get_attributes(id).speed);
    // A run leaves the ledge and touches the target on whole frames.
    let rounding_seconds = 2.0 / f64::from(bodies.fps);
    let compute_range = |height: f64| speed * ((2.0 * height / bodies.map.settings.gravity).sqrt() + rounding_seconds);
    let mut tester = WalkabilityTester::new(view, id, &graph.context);
    tester.falls = false;
    // The body goes level to `drop_position`, falls, and then goes level to `to`, which may be under its ledge.
    let mut test_fall = |from: AgentPosition, drop_position: DVec2, to: DVec2| {
        let landing_y = tester.find_landing_y(from, drop_position);
        if landing_y > target.max_y || landing_y >= from.position.y - TOLERANCE {
            return None;
        }
        let lowest_y = landing_y.max(target.min_y + TOLERANCE / 2.0);
        let range = compute_range(from.position.y - lowest_y) - drop_position.distance(to);
        let takeoff = drop_position.move_towards(from.position.xz(), range);
        let lowest = AgentPosition { position: DVec3::new(drop_position.x, lowest_y, drop_position.y), ..from };
        let is_possible = range >= 0.0
            && (takeoff == from.position.xz() || tester.find_landing_y(from, takeoff) >= from.position.y - TOLERANCE)
            && tester.test_segment(from, drop_position).blocker.is_none()
            && (drop_position == to || tester.test_segment(lowest, to).blocker.is_none());
        is_possible
            .then(|| AgentPosition { position: DVec3::new(to.x, tester.find_landing_y(lowest, to), to.y), ..from })
    };
    let is_candidate = |node: &&AgentPosition| {
        let height = node.position.y - target.min_y;
        height > TOLERANCE
            && target.shape.overlaps(node.position.xz(), compute_range(height) + MAX_TAKEOFF_DISTANCE * radius)
    };
    nodes.iter().filter(is_candidate).find_map(|&from| {
        sample_positions(from.position.xz(), radius).find_map(|position| {
            let to = move_into_contact(position, radius, target.shape);
            test_fall(from, to, to).or_else(|| test_fall(from, position, to))
        })
    })
}

fn sample_positions(center: DVec2, radius: f64) -> impl Iterator<Item = DVec2> {
    let directions = (0..9).map(|index| DVec2::new(f64::from(index % 3 - 1), f64::from(index / 3 - 1)));
    let directions = directions.filter_map(DVec2::try_normalize);
    let offsets = directions.flat_map(move |direction| SAMPLE_DISTANCES.map(|distance| direction * distance * radius));
    std::iter::once(center).chain(offsets.map(move |offset| center + offset))
}

/// The position nearest to `position` at which a disc of `radius` overlaps `shape`.
fn move_into_contact(position: DVec2, radius: f64, shape: Footprint) -> DVec2 {
    shape.find_closest_point(position).move_towards(position, radius * (1.0 - CLEARANCE))
}
