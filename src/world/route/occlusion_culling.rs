//! Which waypoints may be visible from a node. The search goes outwards until every direction is occluded, so its
//! cost depends on what is visible and not on the size of the level.

use super::margins::CLEARANCE;
use super::walkability::{AgentPosition, WalkabilityTester};
use super::waypoints::{Waypoint, WaypointSet};
use crate::geometry::{Aabb, Bvh, Edge, Footprint, SpatialQuery, fast_max, fast_min};
use crate::map::Ground;
use crate::world::state::Obstacle;
use glam::{DVec2, Vec3Swizzles};
use smallvec::SmallVec;

/// Directions in a cone, as slopes: the lateral offset for each unit along its axis.
#[derive(Clone, Copy)]
struct SlopeRange {
    min: f64,
    max: f64,
}

struct ViewCone {
    apex: DVec2,
    axis: DVec2,
    /// Not known to be occluded.
    open_ranges: SmallVec<SlopeRange, 8>,
    /// Occluded beyond a distance.
    shadows: SmallVec<(SlopeRange, f64), 16>,
}

pub struct WaypointIndex<'a> {
    pub set: &'a WaypointSet,
    pub bvh: &'a Bvh,
    pub aabb: Aabb,
}

impl SlopeRange {
    fn subtract(self, other: Self) -> impl Iterator<Item = Self> {
        [Self { max: fast_min(self.max, other.min), ..self }, Self { min: fast_max(self.min, other.max), ..self }]
            .into_iter()
            .filter(|part| part.max > part.min)
    }

    fn contains(self, slope: f64) -> bool {
        self.min <= slope && slope <= self.max
    }
}

impl ViewCone {
    fn get_slope(&self, offset: DVec2) -> f64 {
        let (depth, lateral) = (offset.dot(self.axis), self.axis.perp_dot(offset));
        if depth > 0.0 { lateral / depth } else { f64::INFINITY.copysign(lateral) }
    }

    fn get_point(&self, slope: f64, depth: f64) -> DVec2 {
        self.apex + (self.axis + self.axis.perp() * slope) * depth
    }

    /// The slopes of the two tangents to a disc at `offset` from the apex.
    fn get_tangent_slopes(&self, offset: DVec2, radius: f64) -> SlopeRange {
        let sine = fast_min(radius * (1.0 - 1e-6) / offset.length(), 1.0);
        let [min, max] =
            [-sine, sine].map(|side| self.get_slope(offset * (1.0 - sine * sine).sqrt() + offset.perp() * side));
        SlopeRange { min, max }
    }

    /// Widens the `shadow` of one `point` of a shape to that of its disc or edge, as far as that is within `depth`.
    fn widen_shadow(
        &self,
        shape: Footprint,
        point: DVec2,
        radius: f64,
        depth: f64,
        shadow: SlopeRange,
    ) -> (SlopeRange, f64) {
        let (mut widened, point_depth) = ((shadow, point.length()), point.dot(self.axis));
        let mut add_disc = |offset: DVec2, radius: f64| {
            let SlopeRange { min, max } = self.get_tangent_slopes(offset, radius);
            if radius < offset.dot(self.axis) && offset.dot(self.axis) <= depth {
                widened = (
                    SlopeRange { min: fast_min(widened.0.min, min), max: fast_max(widened.0.max, max) },
                    fast_max(widened.1, offset.length()),
                );
            }
        };
        match shape {
            Footprint::Disc { center, radius: disc_radius } => add_disc(center - self.apex, radius + disc_radius),
            _ => shape.for_each_edge_within(Aabb::from_circle(self.apex + point, radius), |edge: &Edge| {
                if !edge.overlaps(self.apex + point, CLEARANCE * radius) {
                    return;
                }
                for end in [edge.start, edge.end] {
                    let direction = end - self.apex - point;
                    let max_advance =
                        if direction.dot(self.axis) > 0.0 { depth - radius } else { 2.0 * radius } - point_depth;
                    add_disc(
                        point + direction * fast_max(fast_min(max_advance / direction.dot(self.axis), 1.0), 0.0),
                        radius,
                    );
                }
            }),
        }
        widened
    }

    /// Tests up to `ray_count` segments as far as `depth`. One that is blocked gives a point that nothing can pass near.
    fn cast_rays(&mut self, tester: &mut WalkabilityTester, agent: AgentPosition, depth: f64, mut ray_count: usize) {
        let (mut untested, radius) = (std::mem::take(&mut self.open_ranges), tester.size.radius);
        while ray_count > 0 && !untested.is_empty() {
            ray_count -= 1;
            let range = untested.remove(0);
            let middle = 0.5 * (range.min + range.max);
            let result = tester.test_segment(agent, self.get_point(middle, depth));
            let Some((obstacle, normal)) = result.blocker.filter(|blocker| casts_shadow(tester, blocker.0)) else {
                self.open_ranges.push(range);
                continue;
            };
            let point = result.end.position.xz() - normal * radius - self.apex;
            let SlopeRange { min, max } = self.get_tangent_slopes(point, radius);
            // The disc's far side may be behind the apex.
            let is_left = self.axis.perp_dot(point) > middle * point.dot(self.axis);
            let shadow = match min <= max {
                true => SlopeRange { min: fast_min(min, middle), max: fast_max(max, middle) },
                false if is_left => SlopeRange { min: middle, max: f64::INFINITY },
                false => SlopeRange { min: f64::NEG_INFINITY, max: middle },
            };
            self.shadows.push((shadow, point.length()));
            let widened =
                find_occluder(tester, obstacle).map(|shape| self.widen_shadow(shape, point, radius, depth, shadow));
            self.shadows.extend(widened);
            let shadow = widened.map_or(shadow, |widened| widened.0);
            untested.push(range);
            untested = untested.into_iter().flat_map(|range| range.subtract(shadow)).collect();
        }
        self.open_ranges.extend(untested);
    }

    fn is_occluded(&self, offset: DVec2) -> bool {
        self.shadows.iter().any(|(shadow, distance)| {
            shadow.contains(self.get_slope(offset)) && offset.length_squared() > distance * distance
        })
    }
}

/// Whether an obstacle that blocks one ray also blocks the others that pass as near to it.
fn casts_shadow(tester: &WalkabilityTester, obstacle: Obstacle) -> bool {
    match obstacle {
        Obstacle::Solid(id) => tester.view.bodies.get_attributes(id).oneway_direction.is_none(),
        _ => obstacle != Obstacle::Edge,
    }
}

/// The shape of a solid that can be passed neither over nor under.
fn find_occluder<'a>(tester: &WalkabilityTester<'a>, obstacle: Obstacle) -> Option<Footprint<'a>> {
    let (bodies, context) = (tester.view.bodies, tester.context);
    let Obstacle::Solid(id) = obstacle else { return None };
    let ground_y = if let Ground::Height(y) = bodies.map.settings.ground { Some(y) } else { context.profile.plane_y };
    let is_on_ground =
        tester.view.space.rooms.is_empty() && ground_y.is_some_and(|y| bodies.get(id).get_bottom_y() <= y);
    (is_on_ground && bodies.get(id).get_top_y() > context.obstacles.max_top_y).then(|| bodies.get_footprint(id))
}

/// Appends the waypoints that a shortest route could go to from `origin`. They may still prove blocked. Returns an
/// upper bound on the length of such a segment to any position.
pub fn append_visible(
    index: &WaypointIndex,
    tester: &mut WalkabilityTester,
    origin: &Waypoint,
    agent: AgentPosition,
    visible: &mut Vec<u32>,
) -> f64 {
    let (axes, max_slope) = match origin.normal {
        DVec2::ZERO => (&[DVec2::X, DVec2::Y, -DVec2::X, -DVec2::Y][..], 1.0),
        normal => (&[normal.perp(), -normal.perp()][..], origin.get_max_slope()),
    };
    let mut max_depth = 0.0;
    for &axis in axes {
        let open_ranges = SmallVec::from([SlopeRange { min: -max_slope, max: max_slope }]);
        let depth = append_visible_in_cone(
            index,
            tester,
            agent,
            ViewCone { apex: origin.position, axis, open_ranges, shadows: SmallVec::new() },
            visible,
        );
        max_depth = fast_max(max_depth, depth);
    }

    max_depth * (1.0 + max_slope)
}

/// Returns the depth at which the whole cone is occluded.
fn append_visible_in_cone(
    index: &WaypointIndex,
    tester: &mut WalkabilityTester,
    agent: AgentPosition,
    mut cone: ViewCone,
    visible: &mut Vec<u32>,
) -> f64 {
    let max_depth =
        index.aabb.get_corners().into_iter().map(|corner| (corner - cone.apex).dot(cone.axis)).fold(0.0, fast_max);
    let radius = tester.size.radius;
    let (mut near, mut far, mut found_count) = (0.0, 16.0 * radius, 0);
    while near <= max_depth && !cone.open_ranges.is_empty() {
        let slopes = cone.open_ranges.iter().flat_map(|range| [range.min, range.max]);
        let aabb = slopes
            .map(|slope| Aabb::from_corners(cone.get_point(slope, near), cone.get_point(slope, far)))
            .fold(Aabb::EMPTY, Aabb::union);
        let first_index = visible.len();
        index.bvh.for_each_match(&SpatialQuery::from_aabb(aabb), |waypoint_index| {
            let waypoint = &index.set.waypoints[waypoint_index as usize];
            let offset = waypoint.position - cone.apex;
            let depth = offset.dot(cone.axis);
            if near < depth
                && depth <= far
                && index.set.is_enabled(waypoint_index)
                && waypoint.is_tangent(offset, radius)
                && cone.open_ranges.iter().any(|range| range.contains(cone.get_slope(offset)))
            {
                visible.push(waypoint_index);
            }
        });
        // A ray costs more than an edge, which may never be tested, so the ray count grows with the waypoints found.
        found_count += visible.len() - first_index;
        if found_count > 0 || near > 0.0 {
            cone.shadows.clear();
            cone.cast_rays(tester, agent, far, found_count / 4 + 2);
            let is_visible = |waypoint_index: &u32| {
                !cone.is_occluded(index.set.waypoints[*waypoint_index as usize].position - cone.apex)
            };
            let retained: SmallVec<u32, 32> = visible.drain(first_index..).filter(is_visible).collect();
            visible.extend(retained);
        }
        (near, far) = (far, far * 3.0);
    }
    if cone.open_ranges.is_empty() { near } else { f64::INFINITY }
}
