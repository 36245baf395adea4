//! Whether a polygon touches or crosses itself.

use super::{Outline, RingOrigin};
use crate::geometry::{Aabb, Edge, TOLERANCE};
use glam::DVec2;
use std::cmp::Ordering;

/// The maximum number of boundary chains through one point that are tested pairwise.
const MAX_CHAIN_COUNT: usize = 32;

/// Up to this many vertices, testing every pair of edges is cheaper than the sweep line.
const MAX_PAIRWISE_VERTEX_COUNT: usize = 64;

pub struct SelfIntersection {
    /// True if edges intersect only at the vertices between consecutive edges.
    pub is_simple: bool,
    /// A point where the boundary crosses itself. `None` if it only touches itself, as in a keyhole polygon.
    pub crossing: Option<DVec2>,
}

impl Outline {
    /// `vertices` is a closed ring, which may repeat a vertex.
    pub fn find_self_intersection(vertices: impl Iterator<Item = DVec2>) -> SelfIntersection {
        // Adding zero converts negative zero to positive zero, so that equal vertices sort together.
        let mut vertices: Vec<_> = vertices.map(|vertex| vertex + 0.0).collect();
        vertices.dedup();
        if vertices.first() == vertices.last() {
            vertices.pop();
        }
        if vertices.len() <= 3 || vertices.len() <= MAX_PAIRWISE_VERTEX_COUNT && are_edges_separated(&vertices) {
            return SelfIntersection { is_simple: true, crossing: None };
        }
        run_sweep_line(&vertices)
    }

    /// A point where one of the user-defined polygons crosses itself.
    pub fn find_self_crossing(&self) -> Option<DVec2> {
        match &self.origin {
            RingOrigin::UserDefined => {
                Self::find_self_intersection(self.get_ring_edges().iter().map(|edge| edge.start)).crossing
            }
            RingOrigin::Derived { source_crossing } => source_crossing.as_deref().copied(),
        }
    }
}

/// Whether every two non-consecutive edges have disjoint bounding boxes, or one lies strictly to one side of the other.
fn are_edges_separated(vertices: &[DVec2]) -> bool {
    let edge_count = vertices.len();
    (2..edge_count).all(|index| {
        let (start, end) = (vertices[index], vertices[(index + 1) % edge_count]);
        let bounds = Aabb::from_corners(start, end).expand_by_margin(4.0 * TOLERANCE);
        let earlier_vertices = &vertices[usize::from(index + 1 == edge_count)..index];
        earlier_vertices.array_windows().all(|&[other_start, other_end]| {
            other_start.min(other_end).cmpgt(bounds.max).any()
                || other_start.max(other_end).cmplt(bounds.min).any()
                || get_orientation(start, end, other_start) * get_orientation(start, end, other_end) > 0
                || get_orientation(other_start, other_end, start) * get_orientation(other_start, other_end, end) > 0
        })
    })
}

pub(super) fn compare_points(a: DVec2, b: DVec2) -> Ordering {
    a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y))
}

/// The orientation of `point` relative to the line from `start` to `end`: 1 left, -1 right, 0 collinear.
fn get_orientation(start: DVec2, end: DVec2, point: DVec2) -> i32 {
    let (area, tolerance) = ((end - start).perp_dot(point - start), TOLERANCE * start.distance(end));
    i32::from(area > tolerance) - i32::from(area < -tolerance)
}

/// The Shamos-Hoey algorithm: the first two edges to cross are adjacent among those that intersect the sweep line.
fn run_sweep_line(vertices: &[DVec2]) -> SelfIntersection {
    let vertex_count = vertices.len();
    let (get_previous_index, get_next_index) =
        (|index: usize| (index + vertex_count - 1) % vertex_count, |index: usize| (index + 1) % vertex_count);
    // Edge n joins vertices n and n + 1. Its endpoints are returned in sweep order.
    let get_edge = |index: u32| match [vertices[index as usize], vertices[get_next_index(index as usize)]] {
        [a, b] if compare_points(a, b).is_le() => [a, b],
        [a, b] => [b, a],
    };
    let mut order: Vec<_> = (0..vertex_count).collect();
    order.sort_by(|&a, &b| compare_points(vertices[a], vertices[b]));
    let (mut active_edges, mut is_simple) = (Vec::<u32>::new(), true);
    for coincident_indices in order.chunk_by(|&a, &b| vertices[a] == vertices[b]) {
        let point = vertices[coincident_indices[0]];
        let get_point_orientation = |&index: &u32| get_orientation(get_edge(index)[0], get_edge(index)[1], point);
        let range_start = active_edges.partition_point(|index| get_point_orientation(index) > 0);
        let range_end = range_start
            + active_edges[range_start..].iter().take_while(|index| get_point_orientation(index) == 0).count();
        let extends_past_point = |&index: &u32| compare_points(get_edge(index)[1], point).is_gt();
        let mut continuing_edges: Vec<_> =
            active_edges[range_start..range_end].iter().copied().filter(extends_past_point).collect();

        let edge_chains = continuing_edges
            .iter()
            .map(|&index| get_edge(index))
            .filter(|&[a, b]| Edge::new(a, b).overlaps(point, 4.0 * TOLERANCE));
        let vertex_chains = coincident_indices
            .iter()
            .map(|&index| [vertices[get_previous_index(index)], vertices[get_next_index(index)]]);
        let chains: Vec<_> = edge_chains.chain(vertex_chains).take(MAX_CHAIN_COUNT).collect();
        if (1..chains.len())
            .any(|index| chains[..index].iter().any(|&other| are_chains_crossing(point, chains[index], other)))
        {
            return SelfIntersection { is_simple: false, crossing: Some(point) };
        }
        is_simple &= chains.len() == 1;

        continuing_edges.extend(
            coincident_indices
                .iter()
                .flat_map(|&index| [get_previous_index(index) as u32, index as u32])
                .filter(extends_past_point),
        );
        let get_slope = |&index: &u32| (get_edge(index)[1].y - point.y) / (get_edge(index)[1].x - point.x);
        continuing_edges.sort_by(|a, b| get_slope(a).total_cmp(&get_slope(b)));
        let boundary_indices = [range_start, range_start + continuing_edges.len()];
        active_edges.splice(range_start..range_end, continuing_edges);
        for upper_index in
            boundary_indices.into_iter().filter(|&upper_index| upper_index > 0 && upper_index < active_edges.len())
        {
            if let Some(position) =
                find_edge_crossing(get_edge(active_edges[upper_index - 1]), get_edge(active_edges[upper_index]))
            {
                return SelfIntersection { is_simple: false, crossing: Some(position) };
            }
        }
    }
    SelfIntersection { is_simple, crossing: None }
}

/// The intersection of two edges, if it is interior to both.
pub(super) fn find_edge_crossing([a, b]: [DVec2; 2], [c, d]: [DVec2; 2]) -> Option<DVec2> {
    (get_orientation(a, b, c) * get_orientation(a, b, d) < 0 && get_orientation(c, d, a) * get_orientation(c, d, b) < 0)
        .then(|| a + (b - a) * ((d - c).perp_dot(c - a) / (d - c).perp_dot(b - a)))
}

/// Whether two boundary chains through `point`, each given by its previous and next vertex, cross there.
fn are_chains_crossing(point: DVec2, [start, end]: [DVec2; 2], other_chain: [DVec2; 2]) -> bool {
    let is_on_ray = |ray: DVec2, endpoint: DVec2| {
        get_orientation(point, ray, endpoint) == 0 && (ray - point).dot(endpoint - point) > 0.0
    };
    let is_left = |endpoint: DVec2| {
        let is_left_of_edge = [get_orientation(start, point, endpoint) > 0, get_orientation(point, end, endpoint) > 0];
        if get_orientation(start, point, end) > 0 {
            is_left_of_edge[0] && is_left_of_edge[1]
        } else {
            is_left_of_edge[0] || is_left_of_edge[1]
        }
    };
    let overlaps = is_on_ray(start, end)
        || other_chain.iter().any(|&endpoint| is_on_ray(start, endpoint) || is_on_ray(end, endpoint));
    !overlaps && is_left(other_chain[0]) != is_left(other_chain[1])
}
