//! Merges adjacent shapes into their common outline.
//!
//! Two rings traverse a shared horizontal or vertical segment in opposite directions, so the segment cancels.
//! This preserves every winding number, so it is valid for any rings, including overlapping ones.

use crate::geometry::Aabb;
use glam::{DVec2, Vec2Swizzles};
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// An endpoint of a segment on an axis-aligned line.
#[derive(Clone, Copy)]
struct SegmentEndpoint {
    line_coordinate: f64,
    axis_coordinate: f64,
    /// 1 at a start and -1 at an end, so the prefix sum is the count of forward minus backward segments.
    winding_delta: i32,
}

impl SegmentEndpoint {
    fn get_position(&self) -> (f64, f64) {
        (self.line_coordinate, self.axis_coordinate)
    }
}

type DirectedSegment = (DVec2, DVec2);

#[derive(Default)]
pub struct RingMerger {
    horizontal_endpoints: Vec<SegmentEndpoint>,
    vertical_endpoints: Vec<SegmentEndpoint>,
    diagonal_segments: Vec<DirectedSegment>,
}

impl RingMerger {
    pub fn add_ring(&mut self, ring: &[DVec2], offset: DVec2) {
        // Adding zero removes negative zeros, so equal positions have equal bits.
        let iter_vertices = || ring.iter().map(|&vertex| vertex + offset + 0.0);
        let get_endpoints = |start: DVec2, end: DVec2| {
            [(start, 1), (end, -1)].map(|(position, winding_delta)| SegmentEndpoint {
                line_coordinate: position.y,
                axis_coordinate: position.x,
                winding_delta,
            })
        };
        for (start, end) in iter_vertices().zip(iter_vertices().cycle().skip(1)) {
            if start.y == end.y {
                self.horizontal_endpoints.extend(get_endpoints(start, end));
            } else if start.x == end.x {
                self.vertical_endpoints.extend(get_endpoints(start.yx(), end.yx()));
            } else {
                self.diagonal_segments.push((start, end));
            }
        }
    }

    /// Equivalent to [`Self::add_ring`] for each of `rectangles`. If those are the spans of a grid in row-major order,
    /// it leaves the endpoints sorted, at a fraction of the cost of sorting them.
    pub fn add_rectangles(&mut self, rectangles: Vec<Aabb>) {
        let create_endpoint = |x: f64, y: f64, winding_delta| SegmentEndpoint {
            line_coordinate: y + 0.0,
            axis_coordinate: x + 0.0,
            winding_delta,
        };
        let top_endpoints = (rectangles.iter())
            .flat_map(|Aabb { min, max }| [create_endpoint(min.x, min.y, 1), create_endpoint(max.x, min.y, -1)]);
        let bottom_endpoints = (rectangles.iter())
            .flat_map(|Aabb { min, max }| [create_endpoint(min.x, max.y, -1), create_endpoint(max.x, max.y, 1)]);
        let mut corners: Vec<_> = top_endpoints
            .merge_by(bottom_endpoints, |top, bottom| top.get_position() <= bottom.get_position())
            .coalesce(|first, second| match first.get_position() == second.get_position() {
                true => Ok(SegmentEndpoint { winding_delta: first.winding_delta + second.winding_delta, ..first }),
                false => Err((first, second)),
            })
            .filter(|corner| corner.winding_delta != 0)
            .collect();
        self.horizontal_endpoints.extend_from_slice(&corners);
        // A vertical segment ends where a horizontal one starts.
        corners.sort_by(|a, b| a.axis_coordinate.total_cmp(&b.axis_coordinate));
        self.vertical_endpoints.extend(
            corners
                .iter()
                .map(|corner| create_endpoint(corner.line_coordinate, corner.axis_coordinate, -corner.winding_delta)),
        );
    }

    pub fn into_rings(self) -> Vec<Vec<DVec2>> {
        let mut segments = self.diagonal_segments;
        merge_collinear_segments(self.horizontal_endpoints, |start, end| segments.push((start, end)));
        merge_collinear_segments(self.vertical_endpoints, |start, end| segments.push((start.yx(), end.yx())));
        link_segments(&segments)
    }
}

/// Calls `emit_segment` for each maximal segment that does not cancel.
fn merge_collinear_segments(mut endpoints: Vec<SegmentEndpoint>, mut emit_segment: impl FnMut(DVec2, DVec2)) {
    endpoints.sort_unstable_by(|a, b| {
        a.line_coordinate.total_cmp(&b.line_coordinate).then_with(|| a.axis_coordinate.total_cmp(&b.axis_coordinate))
    });
    let (mut open_endpoints, mut winding_sum) = (Vec::new(), 0);
    for coincident_endpoints in endpoints.chunk_by(|a, b| a.get_position() == b.get_position()) {
        let point = DVec2::new(coincident_endpoints[0].axis_coordinate, coincident_endpoints[0].line_coordinate);
        let winding_delta: i32 = coincident_endpoints.iter().map(|endpoint| endpoint.winding_delta).sum();
        for _ in 0..winding_delta.abs() {
            match open_endpoints.pop_if(|_| winding_sum * winding_delta.signum() < 0) {
                Some(start) if winding_sum > 0 => emit_segment(start, point),
                Some(end) => emit_segment(point, end),
                None => open_endpoints.push(point),
            }
            winding_sum += winding_delta.signum();
        }
    }
}

/// The in-degree of each vertex equals its out-degree, so every traversal ends at its start vertex.
fn link_segments(segments: &[DirectedSegment]) -> Vec<Vec<DVec2>> {
    // Round numbers differ only in their high bits, which this hash mixes poorly.
    let get_key = |vertex: DVec2| vertex.to_array().map(|position| position.to_bits().rotate_left(32));
    let mut unused_by_start = FxHashMap::with_capacity_and_hasher(segments.len(), Default::default());
    let next_indices: Vec<_> = segments
        .iter()
        .zip(0u32..)
        .map(|(segment, index)| unused_by_start.insert(get_key(segment.0), Some(index)).flatten())
        .collect();
    let mut take_segment_end = |vertex: DVec2| {
        let slot = unused_by_start.get_mut(&get_key(vertex))?;
        let index = (*slot)? as usize;
        *slot = next_indices[index];
        Some(segments[index].1)
    };
    let mut rings = Vec::new();
    for &(start, _) in segments {
        let ring: Vec<_> = std::iter::successors(take_segment_end(start), |&position| {
            (position != start).then(|| take_segment_end(position))?
        })
        .collect();
        rings.extend((!ring.is_empty()).then_some(ring));
    }
    rings
}
