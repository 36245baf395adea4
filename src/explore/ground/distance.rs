//! Lower bounds on how far the player must travel.

use super::partition::Partition;
use super::shapes::{GroundShape, ShapeSet};
use crate::explore::limits::{ResourceMeter, UnknownReason};
use crate::geometry::{Aabb, Edge, Footprint};
use glam::DVec2;
use std::cell::Cell;
use std::collections::BTreeSet;
use std::f64::consts::PI;

/// The number of corners of the polygon that stands for a circle.
const CORNER_COUNT: u32 = 16;

/// The inradius of that polygon over its circumradius, rounded down.
const INRADIUS_RATIO: f64 = 0.98;

/// Twice the error of the chord of a piece of a border, for each of two pieces.
const CHORD_TOLERANCE: f64 = 0.2;

/// A lower bound on the distance between the borders that two pieces stand for.
pub fn measure_segment_distance(a: [DVec2; 2], b: [DVec2; 2]) -> f64 {
    let [edge_a, edge_b] = [a, b].map(|[start, end]| Edge::new(start, end));
    if edge_a.find_ray_intersection(b[0], b[1] - b[0]).is_some() {
        return 0.0;
    }
    let separations =
        a.map(|point| edge_b.get_separation(point)).into_iter().chain(b.map(|point| edge_a.get_separation(point)));
    separations.map(DVec2::length).fold(f64::INFINITY, f64::min) - CHORD_TOLERANCE
}

/// Points along some borders.
pub struct BorderSamples {
    pub points: Vec<DVec2>,
    /// Each point of the borders is within this distance of one of `points`.
    pub error: f64,
}

impl BorderSamples {
    /// They are at most `spacing` apart, unless that gives too many.
    pub fn from_portals(partition: &Partition, portal_indices: &[usize], spacing: f64) -> Self {
        const MAX_SAMPLE_COUNT: f64 = 1500.0;
        let pieces = portal_indices.iter().flat_map(|&index| &partition.portals[index].pieces);
        let length: f64 = pieces.clone().map(|piece| piece.segment[0].distance(piece.segment[1])).sum();
        let spacing = spacing.max(length / MAX_SAMPLE_COUNT);
        let points = pieces.flat_map(|piece| {
            let [start, end] = piece.segment;
            let count = (start.distance(end) / spacing).ceil().max(1.0);
            (0..count as u32).map(move |index| start.lerp(end, (f64::from(index) + 0.5) / count))
        });
        Self { points: points.collect(), error: spacing / 2.0 + CHORD_TOLERANCE }
    }
}

/// Shortest paths from some points around obstacles. Each circle is replaced by an inscribed polygon, so no real path
/// is shorter.
pub struct DistanceField {
    /// The sources and the corners within range, each with its distance and the index of its source.
    nodes: Vec<(DVec2, f64, usize)>,
    /// The indices of the shapes that are no obstacles. `None` for all that are not impassable.
    passable: Option<BTreeSet<usize>>,
    max_distance: f64,
    /// The index of the shape that hid the last hidden point, and that usually hides the next.
    last_blocker: Cell<Option<usize>>,
}

impl DistanceField {
    /// Each of `sources` has an initial distance. Paths longer than `max_distance` are not followed.
    pub fn compute(
        set: &ShapeSet,
        passable: Option<BTreeSet<usize>>,
        sources: impl Iterator<Item = (DVec2, f64)>,
        max_distance: f64,
        meter: &ResourceMeter,
    ) -> Result<Self, UnknownReason> {
        let sources = sources.zip(0..).map(|((point, distance), index)| (point, distance, index));
        let nodes: Vec<_> = sources.filter(|node| node.1 < max_distance).collect();
        let ranges = nodes.iter().map(|&(point, distance, _)| Aabb::from_circle(point, max_distance - distance));
        let range = ranges.fold(Aabb::EMPTY, Aabb::union);
        let mut field = Self { nodes, passable, max_distance, last_blocker: Cell::new(None) };
        let mut open: Vec<_> = (field.list_corners(set, range).into_iter())
            .map(|corner| (corner, field.measure_distance(set, corner)))
            .collect();
        while let Some(index) = (0..open.len()).min_by(|&a, &b| open[a].1.0.total_cmp(&open[b].1.0))
            && open[index].1.0 < max_distance
        {
            meter.validate_usage()?;
            let (point, (distance, source_index)) = open.swap_remove(index);
            field.nodes.push((point, distance, source_index));
            for (other, best) in &mut open {
                let candidate = distance + point.distance(*other);
                if candidate < best.0 && field.is_visible(set, [point, *other]) {
                    *best = (candidate, source_index);
                }
            }
        }
        Ok(field)
    }

    /// A lower bound on the distance to `target`, of at most `max_distance`, and the index of the source that gives it.
    pub fn measure_distance(&self, set: &ShapeSet, target: DVec2) -> (f64, usize) {
        let candidates =
            self.nodes.iter().map(|&(point, distance, index)| (distance + point.distance(target), point, index));
        let mut candidates: Vec<_> = candidates.filter(|candidate| candidate.0 < self.max_distance).collect();
        let is_visible = |candidate: &&(f64, DVec2, usize)| self.is_visible(set, [candidate.1, target]);
        // The nearest is usually visible, which saves the sort.
        if let Some(nearest) = candidates.iter().min_by(|a, b| a.0.total_cmp(&b.0)).filter(is_visible) {
            return (nearest.0, nearest.2);
        }
        candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
        candidates.iter().find(is_visible).map_or((self.max_distance, 0), |candidate| (candidate.0, candidate.2))
    }

    fn is_obstacle(&self, index: usize, shape: &GroundShape) -> bool {
        self.passable.as_ref().map_or(shape.is_impassable, |passable| !passable.contains(&index))
    }

    fn is_visible(&self, set: &ShapeSet, segment: [DVec2; 2]) -> bool {
        let blocks_segment = |shape: &GroundShape| {
            let own_radius = if let Footprint::Disc { radius, .. } = shape.footprint { radius } else { 0.0 };
            let margin = (shape.radius + own_radius) * (INRADIUS_RATIO - 1.0) - CHORD_TOLERANCE;
            shape.radius + margin > 0.0 && shape.intersects_segment(segment, margin)
        };
        let mut is_blocked = self.last_blocker.get().is_some_and(|index| blocks_segment(&set.shapes[index]));
        if !is_blocked {
            set.for_each_shape_near(segment, 0.0, |index, shape| {
                if !is_blocked && self.is_obstacle(index, shape) && blocks_segment(shape) {
                    is_blocked = true;
                    self.last_blocker.set(Some(index));
                }
            });
        }
        !is_blocked
    }

    fn list_corners(&self, set: &ShapeSet, range: Aabb) -> Vec<DVec2> {
        let mut circles = Vec::new();
        for (index, shape) in set.shapes.iter().enumerate() {
            if !self.is_obstacle(index, shape) || !shape.get_aabb().intersects(range) {
                continue;
            }
            if let Footprint::Disc { center, radius } = shape.footprint {
                circles.push((center, radius + shape.radius));
            }
            shape.footprint.for_each_edge_within(range.expand_by_margin(shape.radius), |edge| {
                circles.extend([edge.start, edge.end].map(|end| (end, shape.radius)))
            });
        }
        circles.sort_by(|a, b| (a.0.x, a.0.y, a.1).partial_cmp(&(b.0.x, b.0.y, b.1)).expect("coordinates are finite"));
        circles.dedup();
        let directions =
            (0..CORNER_COUNT).map(|index| DVec2::from_angle(2.0 * PI * f64::from(index) / f64::from(CORNER_COUNT)));
        let corners = circles
            .iter()
            .flat_map(|&(center, radius)| directions.clone().map(move |direction| center + direction * radius));
        corners.filter(|&corner| self.is_visible(set, [corner; 2])).collect()
    }
}
