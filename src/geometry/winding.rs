//! Shortens the ray of the point-in-polygon test for an outline with many edges.
//!
//! The winding number contribution of the edges entirely beyond an x coordinate depends only on the point's z. In
//! closed rings most terms cancel, so it is stored at many checkpoints, and a ray extends only to the next checkpoint.

use super::Edge;
use std::collections::BTreeMap;

/// The minimum number of edges between checkpoints.
const MIN_CHECKPOINT_SPACING: usize = 32;

#[derive(Debug)]
pub struct WindingCheckpoint {
    pub x: f64,
    /// By ascending z: the winding number, from that z upward, of the edges entirely beyond `x`.
    breakpoints: Box<[(f64, i32)]>,
}

/// Checkpoints by descending x. The first has no edges beyond it.
#[derive(Debug)]
pub struct WindingIndex(Vec<WindingCheckpoint>);

impl WindingIndex {
    pub fn new(edges: &[Edge]) -> Self {
        let mut edges: Vec<_> = edges
            .iter()
            .filter(|edge| edge.start.y != edge.end.y)
            .map(|edge| (edge.get_aabb().min.x, edge.start.y, edge.end.y))
            .collect();
        edges.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let (mut checkpoints, mut winding_deltas, mut edges_since_checkpoint) =
            (vec![WindingCheckpoint { x: f64::INFINITY, breakpoints: Box::default() }], BTreeMap::new(), 0);
        for edge_group in edges.chunk_by(|a, b| a.0 == b.0) {
            // Spacing checkpoints by their size keeps the total size linear in the edge count.
            if edges_since_checkpoint >= winding_deltas.len().max(MIN_CHECKPOINT_SPACING) {
                let accumulate_delta = |winding_number: &mut i32, &(z, delta): &(f64, i32)| {
                    *winding_number += delta;
                    Some((z, *winding_number))
                };
                checkpoints.push(WindingCheckpoint {
                    x: edge_group[0].0,
                    breakpoints: winding_deltas.values().scan(0, accumulate_delta).collect(),
                });
                edges_since_checkpoint = 0;
            }
            for (z, delta) in edge_group.iter().flat_map(|&(_, start_z, end_z)| [(start_z, 1), (end_z, -1)]) {
                let total = &mut winding_deltas.entry(to_sort_key(z)).or_insert((z, 0)).1;
                *total += delta;
                if *total == 0 {
                    winding_deltas.remove(&to_sort_key(z));
                }
            }
            edges_since_checkpoint += edge_group.len();
        }
        Self(checkpoints)
    }

    /// The nearest checkpoint at or beyond `x`.
    pub fn find_next_checkpoint(&self, x: f64) -> &WindingCheckpoint {
        &self.0[self.0.partition_point(|checkpoint| checkpoint.x >= x).max(1) - 1]
    }
}

impl WindingCheckpoint {
    pub fn get_winding_number(&self, z: f64) -> i32 {
        self.breakpoints
            .partition_point(|breakpoint| breakpoint.0 <= z)
            .checked_sub(1)
            .map_or(0, |last_index| self.breakpoints[last_index].1)
    }
}

/// An integer with the same ordering as `value`.
fn to_sort_key(value: f64) -> i64 {
    let bits = (value + 0.0).to_bits() as i64;
    if bits < 0 { bits ^ i64::MAX } else { bits }
}
