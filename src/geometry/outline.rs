//! Polygons and polylines with any number of vertices.

mod even_odd;
mod self_intersection;

use super::winding::WindingIndex;
use super::{
    Aabb, Bvh, Edge, PackedAabb, SpatialQuery, Sweep, SweepHit, TOLERANCE, fast_max, fast_min, is_moving_into,
};
use glam::DVec2;
use std::sync::OnceLock;

/// Up to this many edges, a linear scan is cheaper than a BVH.
const MAX_LINEAR_SCAN_EDGE_COUNT: usize = 8;

/// The ground shape of a box, polygon, fence, room or tile layer.
#[derive(Debug)]
pub struct Outline {
    edges: Box<[Edge]>,
    /// The number of leading edges that form closed rings; the rest form polylines.
    ring_edge_count: usize,
    aabb: Aabb,
    center: DVec2,
    spatial_index: Option<Box<(Bvh, OnceLock<WindingIndex>)>>,
    origin: RingOrigin,
}

#[derive(Debug)]
enum RingOrigin {
    /// At most one ring, with the vertices that the user specified.
    UserDefined,
    /// Rings that were computed from other polygons. A ring that merges several of them may cross itself although none
    /// of them does, so only `source_crossing` counts as a crossing.
    Derived { source_crossing: Option<Box<DVec2>> },
}

impl Outline {
    /// `rings` are filled by the non-zero rule, so a hole winds opposite to its outer ring. Requires at least one
    /// vertex. `source_crossing` is a point where a polygon that `rings` were computed from crosses itself.
    pub fn from_derived_rings<C: AsRef<[DVec2]>>(rings: &[C], lines: &[C], source_crossing: Option<DVec2>) -> Self {
        let origin = RingOrigin::Derived { source_crossing: source_crossing.map(Box::new) };
        Self { origin, ..Self::new(rings, lines) }
    }

    pub(super) fn new<C: AsRef<[DVec2]>>(rings: &[C], lines: &[C]) -> Self {
        let mut edges = Vec::new();
        for ring in rings.iter().map(C::as_ref) {
            edges.extend(ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&start, &end)| Edge::new(start, end)));
        }
        let ring_edge_count = edges.len();
        for line in lines {
            edges.extend(line.as_ref().windows(2).map(|pair| Edge::new(pair[0], pair[1])));
        }
        let iter_vertices = || rings.iter().chain(lines).flat_map(C::as_ref).copied();
        let aabb = iter_vertices().fold(Aabb::EMPTY, |aabb, vertex| aabb.union(Aabb::from_corners(vertex, vertex)));
        let center =
            iter_vertices().map(|vertex| vertex - aabb.min).sum::<DVec2>() / iter_vertices().count() as f64 + aabb.min;
        let spatial_index = (edges.len() > MAX_LINEAR_SCAN_EDGE_COUNT)
            .then(|| Box::new((Bvh::new(edges.iter().map(Edge::get_aabb).zip(0..)), OnceLock::new())));
        Self { edges: edges.into(), ring_edge_count, aabb, center, spatial_index, origin: RingOrigin::UserDefined }
    }

    pub fn from_polygon(vertices: &[DVec2]) -> Self {
        Self::new(&[vertices], &[])
    }

    pub fn from_polyline(vertices: &[DVec2]) -> Self {
        Self::new(&[], &[vertices])
    }

    /// Every edge, those of rings first, each ring and line in order.
    pub fn get_edges(&self) -> &[Edge] {
        &self.edges
    }

    /// The edges of the closed rings.
    pub fn get_ring_edges(&self) -> &[Edge] {
        &self.edges[..self.ring_edge_count]
    }

    pub fn get_aabb(&self) -> Aabb {
        self.aabb
    }

    /// The mean of the vertices.
    pub fn get_center(&self) -> DVec2 {
        self.center
    }

    /// The distance from the center to the farthest vertex.
    pub fn compute_bounding_radius(&self) -> f64 {
        let vertices = self.edges.iter().flat_map(|edge| [edge.start, edge.end]);
        vertices.map(|vertex| vertex.distance_squared(self.center)).fold(0.0, fast_max).sqrt()
    }

    /// Visits a superset of the edges that `sweep` touches, with their indices.
    #[inline]
    pub fn for_each_edge_near(&self, sweep: &Sweep, mut visit: impl FnMut(usize, &Edge)) {
        match &self.spatial_index {
            Some(spatial_index) => spatial_index.0.for_each_match(&SpatialQuery::from_sweep(sweep), |edge_index| {
                visit(edge_index as usize, &self.edges[edge_index as usize])
            }),
            None => self.edges.iter().enumerate().for_each(|(edge_index, edge)| visit(edge_index, edge)),
        }
    }

    /// Visits a superset of the edges that intersect `aabb`.
    pub fn for_each_edge_in_aabb(&self, aabb: Aabb, mut visit: impl FnMut(&Edge)) {
        let query = SpatialQuery::from_aabb(aabb);
        match &self.spatial_index {
            Some(spatial_index) => {
                spatial_index.0.for_each_match(&query, |edge_index| visit(&self.edges[edge_index as usize]))
            }
            None => self.edges.iter().filter(|edge| query.intersects(PackedAabb::new(edge.get_aabb()))).for_each(visit),
        }
    }

    pub fn contains(&self, point: DVec2) -> bool {
        self.compute_winding_number(point) != 0
    }

    #[inline]
    fn compute_winding_number(&self, point: DVec2) -> i32 {
        if self.ring_edge_count == 0 || !self.aabb.contains(Aabb::from_corners(point, point)) {
            return 0;
        }
        let checkpoint = self.spatial_index.as_ref().map(|spatial_index| {
            spatial_index.1.get_or_init(|| WindingIndex::new(self.get_ring_edges())).find_next_checkpoint(point.x)
        });
        let (ray_end_x, mut winding_number) = checkpoint.map_or((self.aabb.max.x, 0), |checkpoint| {
            (fast_min(checkpoint.x, self.aabb.max.x), checkpoint.get_winding_number(point.y))
        });
        self.for_each_edge_near(
            &Sweep { origin: point, displacement: DVec2::new(ray_end_x - point.x, 0.0), radius: 0.0 },
            |edge_index, edge| {
                let is_upward = edge.end.y > point.y;
                let is_crossing = edge_index < self.ring_edge_count
                    && is_upward != (edge.start.y > point.y)
                    && fast_min(edge.start.x, edge.end.x) <= ray_end_x;
                let cross_product = (edge.end - edge.start).perp_dot(point - edge.start);
                if is_crossing && if is_upward { cross_product > 0.0 } else { cross_product < 0.0 } {
                    winding_number += if is_upward { 1 } else { -1 };
                }
            },
        );
        winding_number
    }

    #[inline(never)]
    pub fn overlaps(&self, point: DVec2, radius: f64) -> bool {
        self.aabb.expand_by_margin(radius).contains(Aabb::from_circle(point, 0.0))
            && (self.contains(point) || self.overlaps_edge(point, radius))
    }

    fn overlaps_edge(&self, point: DVec2, radius: f64) -> bool {
        let mut has_overlap = false;
        self.for_each_edge_near(&Sweep::new_stationary(point, radius), |_, edge| {
            has_overlap = has_overlap || edge.overlaps(point, radius)
        });
        has_overlap
    }

    pub(super) fn find_edge_hit(&self, sweep: &Sweep) -> Option<SweepHit> {
        let mut earliest: Option<(usize, SweepHit)> = None;
        self.for_each_edge_near(sweep, |edge_index, edge| {
            let is_earlier = |hit: &SweepHit| {
                earliest.is_none_or(|(earliest_index, earliest)| {
                    (hit.fraction, edge_index) < (earliest.fraction, earliest_index)
                })
            };
            earliest = edge.find_hit(sweep).filter(is_earlier).map(|hit| (edge_index, hit)).or(earliest);
        });
        earliest.map(|(_, hit)| hit)
    }

    /// A disc whose center is inside may move toward or parallel to a closest edge, and is not blocked until it exits.
    #[cold]
    pub(super) fn find_hit_from_inside(&self, sweep: &Sweep) -> Option<SweepHit> {
        let exit_directions = self.list_exit_directions(sweep.origin, sweep.radius);
        if exit_directions.iter().all(|&direction| is_moving_into(sweep.displacement, direction)) {
            return exit_directions.first().map(|&normal| SweepHit { fraction: 0.0, normal });
        }
        let mut exit_fractions = Vec::new();
        self.for_each_edge_near(sweep, |_, edge| {
            exit_fractions.extend(edge.find_ray_intersection(sweep.origin, sweep.displacement))
        });
        exit_fractions.sort_by(f64::total_cmp);
        let fraction_offset = TOLERANCE / sweep.displacement.length();
        let outside_fraction = exit_fractions
            .iter()
            .map(|exit| exit + fraction_offset)
            .find(|&outside_fraction| outside_fraction < 1.0 && !self.contains(sweep.get_position(outside_fraction)))?;
        self.find_edge_hit(&sweep.get_subsweep(outside_fraction, 1.0))
            .map(|hit| SweepHit { fraction: outside_fraction + hit.fraction * (1.0 - outside_fraction), ..hit })
    }

    /// The directions from the interior `point` to its closest edges.
    fn list_exit_directions(&self, point: DVec2, mut search_radius: f64) -> Vec<DVec2> {
        loop {
            let mut nearby_edges = Vec::new();
            self.for_each_edge_near(&Sweep::new_stationary(point, search_radius + TOLERANCE), |_, edge| {
                nearby_edges.push((edge.get_separation(point), *edge))
            });
            let depth = nearby_edges.iter().map(|(separation, _)| separation.length()).fold(f64::INFINITY, fast_min);
            if depth <= search_radius {
                let get_outward_normal = |(separation, edge): &(DVec2, Edge)| {
                    let normal = (edge.end - edge.start).perp().normalize_or(DVec2::X);
                    let normal = if self.contains(point + normal * 2.0 * TOLERANCE) { -normal } else { normal };
                    if separation.length() > TOLERANCE { -separation.normalize() } else { normal }
                };
                return nearby_edges
                    .iter()
                    .filter(|(separation, _)| separation.length() <= depth + TOLERANCE)
                    .map(get_outward_normal)
                    .collect();
            }
            search_radius = fast_max(search_radius * 4.0, TOLERANCE);
        }
    }

    pub fn find_overlap_interval(&self, sweep: &Sweep) -> Option<(f64, f64)> {
        let (mut min_fraction, mut max_fraction) = (f64::INFINITY, f64::NEG_INFINITY);
        self.for_each_edge_near(sweep, |_, edge| {
            if let Some((entry_fraction, exit_fraction)) = edge.find_overlap_interval(sweep) {
                (min_fraction, max_fraction) =
                    (fast_min(min_fraction, entry_fraction), fast_max(max_fraction, exit_fraction));
            }
        });
        if min_fraction > max_fraction {
            return self.contains(sweep.origin).then_some((0.0, 1.0));
        }
        let min_fraction = if min_fraction > 0.0 && self.contains(sweep.origin) { 0.0 } else { min_fraction };
        Some((
            min_fraction,
            if max_fraction < 1.0 && self.contains(sweep.get_position(1.0)) { 1.0 } else { max_fraction },
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::Outline;
    use glam::DVec2;
    use proptest::prelude::*;

    fn generate_lattice_point() -> impl Strategy<Value = DVec2> {
        (-20..20, -20..20).prop_map(|(x, z)| DVec2::new(f64::from(x), f64::from(z)))
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn multi_ring_outline_contains_union_of_its_rings(
            triangles in prop::collection::vec((generate_lattice_point(), 1..5), 1..200),
            points in prop::collection::vec(generate_lattice_point(), 50),
        ) {
            let create_ring = |&(position, size): &(DVec2, i32)| [position, position + DVec2::X * f64::from(size), position + DVec2::new(1.0, 3.0)];
            let rings: Vec<_> = triangles.iter().map(create_ring).collect();
            let combined_outline = Outline::new(&rings, &[]);
            for point in points {
                prop_assert_eq!(combined_outline.contains(point), rings.iter().any(|ring| Outline::from_polygon(ring).contains(point)));
            }
        }
    }
}
