//! Finds the waypoints that are visible in a cone, by shadow casting over the columns of the grid.
//!
//! Local coordinates are relative to the apex: x is the depth along the grid axis that is nearest to the cone's
//! direction, and y is along the other axis. A direction is a slope, y over x.

use super::obstacles::PlanarScene;
use crate::geometry::{TOLERANCE, fast_max, fast_min};
use crate::world::route::waypoints::{Waypoint, WaypointSet};
use glam::DVec2;

/// The tangent of half the angle of each of the four cones around a point. They overlap a little.
const QUADRANT_TANGENT: f64 = 1.001;

#[derive(Clone, Copy)]
struct SlopeInterval {
    min: f64,
    max: f64,
}

/// A capsule that the scan has reached and not passed, in local coordinates. `near` has the lesser depth.
#[derive(Clone, Copy)]
struct ActiveCapsule {
    index: u32,
    near: DVec2,
    far: DVec2,
    radius: f64,
}

/// The buffers of a scan, which are reused by the next.
#[derive(Default)]
pub struct ConeScanner {
    /// The directions that no passed capsule blocks, in ascending order.
    open_intervals: Vec<SlopeInterval>,
    active_capsules: Vec<ActiveCapsule>,
    candidates: Vec<u32>,
    /// The result: the waypoints that can be walked to, and that the segment is tangent at.
    pub visible: Vec<u32>,
    /// The columns that were scanned.
    pub column_count: u32,
}

/// Maps positions to local coordinates.
#[derive(Clone, Copy)]
struct ConeFrame {
    apex: DVec2,
    axis: usize,
    sign: f64,
    /// The images of the unit vectors along x and z.
    basis: [DVec2; 2],
}

impl ConeFrame {
    fn new(apex: DVec2, direction: DVec2) -> Self {
        let axis = usize::from(direction.y.abs() > direction.x.abs());
        let sign = direction[axis].signum();
        let basis = if axis == 0 { [DVec2::X * sign, DVec2::Y] } else { [DVec2::Y, DVec2::X * sign] };
        Self { apex, axis, sign, basis }
    }

    #[inline(always)]
    fn transform_vector(&self, vector: DVec2) -> DVec2 {
        self.basis[0] * vector.x + self.basis[1] * vector.y
    }
}

impl SlopeInterval {
    #[inline(always)]
    fn contains_point(self, point: DVec2) -> bool {
        (self.min * point.x <= point.y) & (point.y <= self.max * point.x)
    }
}

/// The wedge around all the open intervals, as the inward unit normals of its sides. They are not in local coordinates,
/// so that what is outside it need not be transformed.
struct Wedge([DVec2; 2]);

impl Wedge {
    fn new(slopes: SlopeInterval, frame: &ConeFrame) -> Self {
        let normals = [DVec2::new(-slopes.min, 1.0), DVec2::new(slopes.max, -1.0)].map(DVec2::normalize);
        Self(normals.map(|normal| DVec2::new(frame.basis[0].dot(normal), frame.basis[1].dot(normal))))
    }

    /// The signed distances of `offset` from the two sides.
    #[inline(always)]
    fn measure_depths(&self, offset: DVec2) -> DVec2 {
        DVec2::new(self.0[0].dot(offset), self.0[1].dot(offset))
    }

    #[inline(always)]
    fn contains_offset(&self, offset: DVec2) -> bool {
        self.measure_depths(offset).min_element() >= -TOLERANCE
    }

    /// False only if the capsule between the offsets `a` and `b` is outside it.
    #[inline(always)]
    fn may_intersect(&self, a: DVec2, b: DVec2, radius: f64) -> bool {
        self.measure_depths(a).max(self.measure_depths(b)).min_element() > -radius
    }
}

/// The directions that the capsule from `a` to `b` blocks. The interval is empty if it is behind the apex.
#[inline(always)]
fn compute_shadow(a: DVec2, b: DVec2, radius: f64) -> SlopeInterval {
    let get_tangents = |center: DVec2| {
        let along = center * fast_max(center.length_squared() - radius * radius, 0.0).sqrt();
        (along - center.perp() * radius, along + center.perp() * radius)
    };
    let ((min_a, max_a), (min_b, max_b)) = (get_tangents(a), get_tangents(b));
    let min = if min_a.perp_dot(min_b) > 0.0 { min_a } else { min_b };
    let max = if max_a.perp_dot(max_b) > 0.0 { max_b } else { max_a };
    let get_slope = |tangent: DVec2, limit: f64| if tangent.x > 0.0 { tangent.y / tangent.x } else { limit };
    match min.x > 0.0 || max.x > 0.0 {
        true => SlopeInterval { min: get_slope(min, f64::NEG_INFINITY), max: get_slope(max, f64::INFINITY) },
        false => SlopeInterval { min: f64::INFINITY, max: f64::INFINITY },
    }
}

#[inline(always)]
fn subtract_shadow(intervals: &mut Vec<SlopeInterval>, shadow: SlopeInterval) {
    let mut index = 0;
    while let Some(&SlopeInterval { min, max }) = intervals.get(index).filter(|interval| interval.min < shadow.max) {
        match (min < shadow.min, shadow.max < max) {
            (true, true) => {
                intervals[index].max = shadow.min;
                return intervals.insert(index + 1, SlopeInterval { min: shadow.max, max });
            }
            (false, true) => {
                intervals[index].min = shadow.max;
                return;
            }
            (true, false) => {
                intervals[index].max = fast_min(max, shadow.min);
                index += 1;
            }
            (false, false) => _ = intervals.remove(index),
        }
    }
}

impl ConeScanner {
    /// Scans every direction in which a shortest route could leave `origin`. Returns an upper bound on the length of a
    /// walkable segment in those directions.
    pub fn scan_around(&mut self, scene: &PlanarScene, waypoints: &WaypointSet, origin: &Waypoint) -> f64 {
        self.clear_result();
        let (directions, tangent) = match origin.normal {
            DVec2::ZERO => (&[DVec2::X, DVec2::Y, -DVec2::X, -DVec2::Y][..], QUADRANT_TANGENT),
            normal => (&[normal.perp(), -normal.perp()][..], origin.get_max_slope()),
        };
        let scan = |&direction| self.scan_cone(scene, waypoints, origin.position, direction, tangent);
        directions.iter().map(scan).fold(0.0, fast_max)
    }

    /// Like [`scan_around`](Self::scan_around), for one `direction` along the ring of `origin`.
    pub fn scan_along(
        &mut self,
        scene: &PlanarScene,
        waypoints: &WaypointSet,
        origin: &Waypoint,
        direction: DVec2,
    ) -> f64 {
        self.clear_result();
        self.scan_cone(scene, waypoints, origin.position, direction, origin.get_max_slope())
    }

    fn clear_result(&mut self) {
        self.visible.clear();
        self.column_count = 0;
    }

    /// `tangent` is that of half the cone's angle.
    fn scan_cone(
        &mut self,
        scene: &PlanarScene,
        waypoints: &WaypointSet,
        apex: DVec2,
        direction: DVec2,
        tangent: f64,
    ) -> f64 {
        let (layout, frame) = (&scene.layout, ConeFrame::new(apex, direction));
        let (axis, row_axis, origin) = (frame.axis, 1 - frame.axis, apex - layout.aabb.min);
        let local_direction = frame.transform_vector(direction);
        let slope = local_direction.y / local_direction.x;
        let cone = SlopeInterval {
            min: (slope - tangent) / (1.0 + slope * tangent),
            max: (slope + tangent) / (1.0 - slope * tangent),
        };
        self.active_capsules.clear();
        self.open_intervals.clear();
        self.open_intervals.push(cone);
        let strides = [1, layout.cell_counts[0]];
        let (min_y, max_y) = (-origin[row_axis], layout.aabb.max[row_axis] - apex[row_axis]);
        let (mut column, mut leaves_grid) = (layout.locate_offset(axis, origin[axis]), false);
        loop {
            self.column_count += 1;
            let far = ((column + usize::from(frame.sign > 0.0)) as f64 * layout.cell_size - origin[axis]) * frame.sign;
            if far <= 0.0 && (frame.sign > 0.0 || column == 0) {
                return f64::INFINITY;
            }
            let near = fast_max(far - layout.cell_size, 0.0);
            let hull = SlopeInterval {
                min: self.open_intervals[0].min,
                max: self.open_intervals[self.open_intervals.len() - 1].max,
            };
            let (wedge, mut next_row) = (Wedge::new(hull, &frame), 0);
            for index in 0..self.open_intervals.len() {
                let SlopeInterval { min, max } = self.open_intervals[index];
                let first_row = layout.locate_offset(row_axis, fast_min(min * near, min * far) - min_y);
                let end_row = layout.locate_offset(row_axis, fast_max(max * near, max * far) - min_y) + 1;
                for row in first_row.max(next_row)..end_row {
                    let cell = column * strides[axis] + row * strides[row_axis];
                    self.activate_capsules(scene, &frame, &wedge, cell);
                    self.collect_candidates(scene, waypoints, &frame, &wedge, cell);
                }
                next_row = next_row.max(end_row);
            }
            self.test_candidates(scene, waypoints, &frame);
            self.cast_shadows(far);
            // The directions that leave the grid sideways find no more waypoints.
            if far > 0.0 && (hull.min * far < min_y || hull.max * far > max_y) && !self.open_intervals.is_empty() {
                let (min, max) = (fast_min(min_y / far, 0.0), fast_max(max_y / far, 0.0));
                leaves_grid |= self.open_intervals.iter().any(|interval| interval.min < min || interval.max > max);
                subtract_shadow(&mut self.open_intervals, SlopeInterval { min: f64::NEG_INFINITY, max: min });
                subtract_shadow(&mut self.open_intervals, SlopeInterval { min: max, max: f64::INFINITY });
            }
            if self.open_intervals.is_empty() && !leaves_grid {
                return far * (1.0 + fast_max(cone.min * cone.min, cone.max * cone.max)).sqrt();
            }
            column = column.wrapping_add_signed(frame.sign as isize);
            if self.open_intervals.is_empty() || column >= layout.cell_counts[axis] {
                return f64::INFINITY;
            }
        }
    }

    #[inline(always)]
    fn activate_capsules(&mut self, scene: &PlanarScene, frame: &ConeFrame, wedge: &Wedge, cell: usize) {
        for &index in scene.capsules_by_cell.get_items(cell..cell + 1) {
            let capsule = &scene.capsules[index as usize];
            let (a, b) = (capsule.edge.start - frame.apex, capsule.edge.end - frame.apex);
            if !wedge.may_intersect(a, b, capsule.radius) || !capsule.is_enabled {
                continue;
            }
            let (a, b) = (frame.transform_vector(a), frame.transform_vector(b));
            let (near, far) = if a.x <= b.x { (a, b) } else { (b, a) };
            if far.x > -capsule.radius && self.active_capsules.iter().all(|active| active.index != index) {
                self.active_capsules.push(ActiveCapsule { index, near, far, radius: capsule.radius - TOLERANCE });
            }
        }
    }

    #[inline(always)]
    fn collect_candidates(
        &mut self,
        scene: &PlanarScene,
        waypoints: &WaypointSet,
        frame: &ConeFrame,
        wedge: &Wedge,
        cell: usize,
    ) {
        for &index in scene.waypoints_by_cell.get_items(cell..cell + 1) {
            let waypoint = &waypoints.waypoints[index as usize];
            let offset = waypoint.position - frame.apex;
            if wedge.contains_offset(offset) && waypoint.is_tangent(offset, scene.agent_radius) {
                self.candidates.push(index);
            }
        }
    }

    #[inline(always)]
    fn test_candidates(&mut self, scene: &PlanarScene, waypoints: &WaypointSet, frame: &ConeFrame) {
        for index in self.candidates.drain(..) {
            let offset = waypoints.waypoints[index as usize].position - frame.apex;
            let point = frame.transform_vector(offset);
            let blocks_move = |active: &ActiveCapsule| {
                active.near.x - active.radius < point.x
                    && scene.capsules[active.index as usize].find_hit(frame.apex, offset).is_some()
            };
            if point.x > 0.0
                && self.open_intervals.iter().any(|interval| interval.contains_point(point))
                && waypoints.is_enabled(index)
                && !self.active_capsules.iter().any(blocks_move)
            {
                self.visible.push(index);
            }
        }
    }

    /// Closes the directions that the active capsules block within `depth`, and drops those that end within it.
    #[inline(always)]
    fn cast_shadows(&mut self, depth: f64) {
        let intervals = &mut self.open_intervals;
        self.active_capsules.retain(|&ActiveCapsule { near, far, radius, .. }| {
            let max_x = depth - radius;
            if near.x <= max_x && !intervals.is_empty() {
                let end = if far.x <= max_x { far } else { near.lerp(far, (max_x - near.x) / (far.x - near.x)) };
                subtract_shadow(intervals, compute_shadow(near, end, radius));
            }
            far.x > max_x
        });
    }
}
