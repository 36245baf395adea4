//! An outline that translates, against another shape. As with discs, tangent is not overlap.

use super::{Aabb, Edge, Footprint, Outline, Sweep, TOLERANCE, fast_max};
use glam::DVec2;

/// How far inside its outline an edge is tested, so that coincident edges do not overlap.
const EDGE_INSET: f64 = 4.0 * TOLERANCE;

impl Outline {
    /// Whether it overlaps `other` when translated by `offset` and grown by `margin`, which may be negative.
    pub fn overlaps_shape(&self, offset: DVec2, margin: f64, other: Footprint) -> bool {
        let shape = Footprint::Translated(self, offset);
        match other {
            Footprint::Disc { center, radius } => shape.overlaps(center, fast_max(radius + margin, radius * 0.5)),
            _ => has_edge_inside(shape, other, margin) || has_edge_inside(other, shape, margin),
        }
    }

    /// Visits, in order, the fraction intervals in which it overlaps `other`. The `sweep` is of its offset, and has the
    /// margin as its radius.
    pub fn for_each_shape_overlap(&self, sweep: &Sweep, other: Footprint, visit: &mut dyn FnMut(f64, f64)) {
        let (shape, displacement, margin) =
            (Footprint::Translated(self, sweep.origin), sweep.displacement, sweep.radius);
        if let Footprint::Disc { center, radius } = other {
            return shape.for_each_overlap_interval(
                &Sweep { origin: center, displacement: -displacement, radius: fast_max(radius + margin, radius * 0.5) },
                visit,
            );
        }
        // Overlap can begin or end only where a vertex of one shape meets an edge of the other.
        let mut fractions = vec![0.0, 1.0];
        append_vertex_crossings(shape, other, displacement, margin, &mut fractions);
        append_vertex_crossings(other, shape, -displacement, margin, &mut fractions);
        fractions.sort_unstable_by(f64::total_cmp);
        fractions.dedup();
        let overlaps =
            |[start, end]: &[f64; 2]| self.overlaps_shape(sweep.get_position(start.midpoint(*end)), margin, other);
        let mut intervals: Vec<[f64; 2]> = fractions.array_windows().copied().filter(overlaps).collect();
        intervals.dedup_by(|next, previous| {
            let is_adjacent = previous[1] == next[0];
            previous[1] = if is_adjacent { next[1] } else { previous[1] };
            is_adjacent
        });
        intervals.into_iter().for_each(|[start, end]| visit(start, end));
    }
}

/// Appends the fractions of `displacement` at which the vertices of `shape` reach and leave the edges of `other`.
fn append_vertex_crossings(
    shape: Footprint,
    other: Footprint,
    displacement: DVec2,
    margin: f64,
    fractions: &mut Vec<f64>,
) {
    let (aabb, radius): (Aabb, _) = (other.get_aabb(), 2.0 * EDGE_INSET + margin.abs());
    shape.for_each_edge_within(aabb.union(aabb.translate(-displacement)).expand_by_margin(radius), |edge| {
        for origin in [edge.start, edge.end] {
            let sweep = Sweep { origin, displacement, radius };
            other.for_each_edge_near(&sweep, |edge| {
                fractions.extend(edge.find_overlap_interval(&sweep).into_iter().flat_map(<[f64; 2]>::from))
            });
        }
    });
}

/// Whether the inner side of an edge of `shape` is inside `other`, or an edge with no inner side is.
fn has_edge_inside(shape: Footprint, other: Footprint, margin: f64) -> bool {
    let (inset, radius) =
        if margin > 0.0 { (EDGE_INSET, EDGE_INSET + margin) } else { (EDGE_INSET - margin, TOLERANCE) };
    let is_inside = |&Edge { start, end, .. }: &Edge| {
        let (middle, direction) = (start.midpoint(end), (end - start).normalize_or_zero());
        let crosses = |offset: DVec2| {
            let sweep = Sweep {
                origin: start + direction * inset + offset,
                displacement: end - start - direction * 2.0 * inset,
                radius,
            };
            other.find_overlap_interval(&sweep).is_some()
        };
        let sides = [direction.perp() * inset, direction.perp() * -inset];
        match sides.map(|side| shape.overlaps(middle + side, TOLERANCE)) {
            [false, false] => sides.into_iter().all(crosses),
            is_inner => (0..2).any(|index| is_inner[index] && crosses(sides[index])),
        }
    };
    let mut has_edge = false;
    shape
        .for_each_edge_within(other.get_aabb().expand_by_margin(radius), |edge| has_edge = has_edge || is_inside(edge));
    has_edge
}
