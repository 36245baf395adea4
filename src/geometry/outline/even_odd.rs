//! Converts a polygon that is filled by the even-odd rule to rings that fill the same area by the non-zero rule.

use super::Outline;
use super::self_intersection::{compare_points, find_edge_crossing};
use crate::geometry::{Sweep, TOLERANCE};
use glam::DVec2;

/// Vertices are rounded to multiples of `1 / SNAP_SCALE`, so that a crossing computed from different edges is one
/// vertex.
const SNAP_SCALE: f64 = (1 << 24) as f64;

/// Two endpoints, in lexicographic order.
type Segment = [DVec2; 2];

pub struct EvenOddFill {
    /// Their winding number is 1 in the filled area and 0 elsewhere.
    pub rings: Vec<Vec<DVec2>>,
    /// The parts of the boundary that have no filled area on either side.
    pub lines: Vec<Vec<DVec2>>,
}

impl Outline {
    /// Calls `count_edge_pairs` with the number of intersection tests for each edge, and stops at its first error.
    pub fn fill_even_odd<E>(
        vertices: &[DVec2],
        count_edge_pairs: impl FnMut(usize) -> Result<(), E>,
    ) -> Result<EvenOddFill, E> {
        let polygon = Self::from_polygon(vertices);
        let is_filled = |point: DVec2| polygon.compute_winding_number(point) % 2 != 0;
        let mut segments = polygon.split_edges(count_edge_pairs)?;
        segments.sort_unstable_by(|a, b| compare_points(a[0], b[0]).then(compare_points(a[1], b[1])));
        let (mut boundary, mut lines) = (Vec::new(), Vec::new());
        for duplicates in segments.chunk_by(|a, b| a == b) {
            if duplicates.len() % 2 == 1 {
                boundary.push(duplicates[0]);
            } else if !is_filled(get_left_probe(duplicates[0])) {
                lines.push(duplicates[0].to_vec());
            }
        }
        let mut rings = link_rings(&boundary);
        for ring in &mut rings {
            let edges = ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&start, &end)| [start, end]);
            let longest_edge = edges.max_by(|a, b| a[0].distance_squared(a[1]).total_cmp(&b[0].distance_squared(b[1])));
            if longest_edge.is_some_and(|edge| !is_filled(get_left_probe(edge))) {
                ring.reverse();
            }
        }
        Ok(EvenOddFill { rings, lines })
    }

    /// Splits every edge where another edge crosses it or ends on it.
    fn split_edges<E>(&self, mut count_edge_pairs: impl FnMut(usize) -> Result<(), E>) -> Result<Vec<Segment>, E> {
        let mut segments = Vec::new();
        for edge in self.get_edges().iter().filter(|edge| edge.start != edge.end) {
            let segment = sort_endpoints([edge.start, edge.end]);
            let direction = segment[1] - segment[0];
            let (mut vertices, mut pair_count) = (segment.to_vec(), 0);
            self.for_each_edge_near(
                &Sweep { origin: segment[0], displacement: direction, radius: TOLERANCE },
                |_, other| {
                    pair_count += 1;
                    vertices.extend(edge.overlaps(other.start, TOLERANCE).then_some(other.start));
                    // The operands are sorted so that both edges compute the same bits.
                    let mut pair = [segment, sort_endpoints([other.start, other.end])];
                    pair.sort_by(|a, b| compare_points(a[0], b[0]));
                    vertices.extend(find_edge_crossing(pair[0], pair[1]));
                },
            );
            count_edge_pairs(pair_count)?;
            vertices.sort_by(|a, b| direction.dot(*a - segment[0]).total_cmp(&direction.dot(*b - segment[0])));
            vertices.iter_mut().for_each(|vertex| *vertex = (*vertex * SNAP_SCALE).round() / SNAP_SCALE + 0.0);
            vertices.dedup();
            segments.extend(vertices.array_windows().copied().map(sort_endpoints));
        }
        Ok(segments)
    }
}

fn sort_endpoints([start, end]: [DVec2; 2]) -> Segment {
    if compare_points(start, end).is_le() { [start, end] } else { [end, start] }
}

/// A point just left of the midpoint of an edge, beyond the rounding of its endpoints.
fn get_left_probe([start, end]: [DVec2; 2]) -> DVec2 {
    start.midpoint(end) + (end - start).perp().normalize_or_zero() * (16.0 / SNAP_SCALE)
}

/// Every vertex has an even degree. Joining segments that are adjacent by angle gives rings that do not cross, so each
/// ring has the filled area on one side throughout.
fn link_rings(segments: &[Segment]) -> Vec<Vec<DVec2>> {
    // The endpoints of segment n have the indices 2n and 2n + 1.
    let endpoints = segments.as_flattened();
    let get_angle = |index: usize| {
        let direction = endpoints[index ^ 1] - endpoints[index];
        libm::atan2(direction.y, direction.x)
    };
    let mut order: Vec<_> = (0..endpoints.len()).collect();
    order.sort_by(|&a, &b| {
        compare_points(endpoints[a], endpoints[b]).then_with(|| get_angle(a).total_cmp(&get_angle(b)))
    });
    let mut paired_indices = vec![0; endpoints.len()];
    for &[first, second] in order.as_chunks().0 {
        (paired_indices[first], paired_indices[second]) = (second, first);
    }
    let (mut rings, mut is_linked) = (Vec::new(), vec![false; segments.len()]);
    for mut index in (0..endpoints.len()).step_by(2) {
        let mut ring = Vec::new();
        while !std::mem::replace(&mut is_linked[index / 2], true) {
            ring.push(endpoints[index]);
            index = paired_indices[index ^ 1];
        }
        rings.extend((!ring.is_empty()).then_some(ring));
    }
    rings
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 1000, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]
        #[test]
        fn winding_number_of_result_is_parity_of_input(
            vertices in prop::collection::vec((0..6, 0..6), 4..16),
            scale in prop::sample::select(vec![1.0, 0.1, 33.333]),
        ) {
            let vertices: Vec<_> = vertices.iter().map(|&(x, z)| DVec2::new(f64::from(x), f64::from(z)) * scale).collect();
            let fill = Outline::fill_even_odd(&vertices, |_| Ok::<_, ()>(())).unwrap();
            prop_assume!(!fill.rings.is_empty());
            let (input, result) = (Outline::from_polygon(&vertices), Outline::new(&fill.rings, &[]));
            let is_simple = Outline::find_self_intersection(vertices.iter().copied()).is_simple;
            for index in 0..400 {
                let point = DVec2::new(f64::from(index % 20) + 0.3137, f64::from(index / 20) + 0.7193) * scale / 4.0;
                let winding_number = input.compute_winding_number(point);
                prop_assert_eq!(result.compute_winding_number(point), winding_number & 1);
                prop_assert!(!is_simple || winding_number.abs() <= 1);
            }
        }
    }
}
