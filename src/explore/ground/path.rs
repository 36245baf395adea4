//! Straight-line waypoints inside one region, for witnesses that `walk` cannot give.

use super::partition::Partition;
use super::shapes::ShapeSet;
use crate::geometry::Sweep;
use glam::DVec2;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// The waypoints in each cell, whose borders may be curved.
const SAMPLE_FRACTIONS: [f64; 5] = [0.02, 0.25, 0.5, 0.75, 0.98];

fn is_within_region(set: &ShapeSet, shape_indices: &[usize], segment @ [start, end]: [DVec2; 2]) -> bool {
    let (mut is_inside, mut covering_count) = (true, 0);
    set.for_each_shape_near(segment, 0.0, |index, shape| {
        if shape_indices.contains(&index) {
            let sweep = Sweep { origin: start, displacement: end - start, radius: shape.radius };
            shape.footprint.for_each_overlap_interval(&sweep, |entry, exit| {
                covering_count += usize::from(entry <= 0.0 && exit >= 1.0)
            });
        } else {
            is_inside = is_inside && !shape.intersects_segment(segment, 0.0);
        }
    });
    is_inside && covering_count == shape_indices.len()
}

/// The waypoints after `start`, up to and including `end`. Only `end` if the two are not in one region.
pub fn find_region_path(set: &ShapeSet, partition: &Partition, start: DVec2, end: DVec2) -> Vec<DVec2> {
    let (Some(start_cell), Some(end_cell)) = (partition.find_cell(start), partition.find_cell(end)) else {
        return vec![end];
    };
    let region_index = partition.cells[start_cell].region_index;
    let is_clear = |from, to| is_within_region(set, &partition.regions[region_index].shape_indices, [from, to]);
    if is_clear(start, end) {
        return vec![end];
    }
    let mut neighbors = FxHashMap::<usize, Vec<_>>::default();
    for ([left, right], [lower, upper]) in partition.list_side_contacts() {
        if [left, right].iter().all(|&index| partition.cells[index].region_index == region_index) {
            neighbors.entry(left).or_default().push((right, lower.midpoint(upper)));
            neighbors.entry(right).or_default().push((left, lower.midpoint(upper)));
        }
    }
    let (mut successors, mut queue) = (FxHashMap::default(), VecDeque::from([end_cell]));
    while let Some(cell) = queue.pop_front() {
        for &(neighbor, point) in neighbors.get(&cell).into_iter().flatten() {
            if neighbor != end_cell && !successors.contains_key(&neighbor) {
                successors.insert(neighbor, (cell, point));
                queue.push_back(neighbor);
            }
        }
    }
    let (mut points, mut cell) = (vec![start], start_cell);
    loop {
        let (entry, successor) = (points[points.len() - 1], successors.get(&cell).copied());
        let exit = successor.map_or(end, |(_, point)| point);
        points.extend(
            SAMPLE_FRACTIONS.map(|fraction| partition.compute_middle(cell, entry.x + (exit.x - entry.x) * fraction)),
        );
        points.push(exit);
        let Some((next_cell, _)) = successor else { break };
        cell = next_cell;
    }
    let (mut waypoints, mut index) = (Vec::new(), 0);
    while index + 1 < points.len() {
        index = (index + 2..points.len()).rfind(|&next| is_clear(points[index], points[next])).unwrap_or(index + 1);
        waypoints.push(points[index]);
    }
    waypoints
}
