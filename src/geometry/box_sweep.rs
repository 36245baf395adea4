//! An axis-aligned box that translates, against another shape. As with discs, tangent is not overlap.

use super::{Aabb, Edge, Footprint, Sweep, TOLERANCE, disc};
use glam::DVec2;
use smallvec::SmallVec;

/// The first and last fractions of a displacement.
type FractionInterval = (f64, f64);

/// A box whose center moves in a straight line.
#[derive(Clone, Copy)]
pub struct BoxSweep {
    pub origin: DVec2,
    pub displacement: DVec2,
    pub half_extents: DVec2,
    /// It overlaps a shape only if it penetrates deeper than this, which must be less than both half extents.
    pub min_depth: f64,
}

impl BoxSweep {
    /// Visits, in order, the fraction intervals in which the box overlaps `shape`.
    pub fn for_each_overlap_interval(&self, shape: Footprint, visit: &mut dyn FnMut(f64, f64)) {
        let mut intervals = SmallVec::<FractionInterval, 8>::new();
        match shape {
            Footprint::Disc { center, radius } => self.append_disc_intervals(center, radius, &mut intervals),
            Footprint::Translated(outline, offset) => {
                let translated = Self { origin: self.origin - offset, ..*self };
                return translated.for_each_overlap_interval(Footprint::Outline(outline), visit);
            }
            Footprint::Edge(_) | Footprint::Outline(_) => {
                let radius = self.half_extents.length();
                let bounding_sweep = Sweep { origin: self.origin, displacement: self.displacement, radius };
                shape.for_each_edge_near(&bounding_sweep, |edge| intervals.extend(self.find_edge_interval(edge)));
            }
        }
        intervals.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        // While the box overlaps no edge, it is either inside the polygon or outside it.
        let is_inside = |start: f64, end: f64| {
            let center = self.origin + self.displacement * start.midpoint(end);
            matches!(shape, Footprint::Outline(outline) if outline.contains(center))
        };
        let (mut open_start, mut covered_end) = (None, 0.0);
        for (start, end) in intervals {
            if start > covered_end && is_inside(covered_end, start) {
                open_start.get_or_insert(covered_end);
            } else if start > covered_end {
                open_start.take().inspect(|&first| visit(first, covered_end));
            }
            open_start.get_or_insert(start);
            covered_end = covered_end.max(end);
        }
        match open_start {
            _ if covered_end < 1.0 && is_inside(covered_end, 1.0) => visit(open_start.unwrap_or(covered_end), 1.0),
            Some(first) => visit(first, covered_end),
            None => {}
        }
    }

    /// Whether the box overlaps `shape` at any fraction.
    pub fn overlaps_shape(&self, shape: Footprint) -> bool {
        let mut has_overlap = false;
        self.for_each_overlap_interval(shape, &mut |_, _| has_overlap = true);
        has_overlap
    }

    /// By the separating axis theorem: the penetration depth is the least overlap on x, z and the edge's normal.
    fn find_edge_interval(&self, edge: &Edge) -> Option<FractionInterval> {
        let (aabb, normal): (Aabb, _) = (edge.get_aabb(), (edge.end - edge.start).perp().normalize_or(DVec2::X));
        let reach = self.half_extents + aabb.get_size() * 0.5 - self.min_depth;
        let interval = self.clip_to_rectangle(aabb.get_center(), reach)?;
        let normal_reach = self.half_extents.dot(normal.abs()) - self.min_depth;
        clip_to_slab(interval, (self.origin - edge.start).dot(normal), self.displacement.dot(normal), normal_reach)
    }

    /// The centers at which the box overlaps a disc form a rounded rectangle: two rectangles and four corner discs.
    fn append_disc_intervals(&self, center: DVec2, radius: f64, intervals: &mut SmallVec<FractionInterval, 8>) {
        let radius = radius - self.min_depth;
        if radius <= TOLERANCE {
            return intervals.extend(self.clip_to_rectangle(center, self.half_extents + radius));
        }
        for axis in DVec2::AXES {
            // The sides that face the corner discs are interior, so the tolerance does not apply to them.
            let reach = self.half_extents + axis * radius + (DVec2::ONE - axis) * TOLERANCE;
            intervals.extend(self.clip_to_rectangle(center, reach));
        }
        for corner in Aabb::from_corners(-self.half_extents, self.half_extents).get_corners() {
            intervals.extend(disc::find_overlap_interval(self.origin + corner - center, self.displacement, radius));
        }
    }

    /// The fractions at which the center of the box is within `reach` of `center` on both axes.
    fn clip_to_rectangle(&self, center: DVec2, reach: DVec2) -> Option<FractionInterval> {
        let offset = self.origin - center;
        let interval = clip_to_slab((0.0, 1.0), offset.x, self.displacement.x, reach.x)?;
        clip_to_slab(interval, offset.y, self.displacement.y, reach.y)
    }
}

/// The part of `interval` in which `|offset + displacement * fraction|` is less than `reach`, by more than the tolerance.
fn clip_to_slab(interval: FractionInterval, offset: f64, displacement: f64, reach: f64) -> Option<FractionInterval> {
    let reach = f64::max(reach - TOLERANCE, reach * 0.5);
    if displacement == 0.0 {
        return (offset.abs() < reach).then_some(interval);
    }
    let [entry, exit] = [-reach, reach].map(|limit| (limit * displacement.signum() - offset) / displacement);
    Some((interval.0.max(entry), interval.1.min(exit))).filter(|(first, last)| first < last)
}
