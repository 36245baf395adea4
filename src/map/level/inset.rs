//! `inset=`: moves every side of a shape inward.

use super::model::ImportedShape;
use super::shape::PlanarShape;
use crate::geometry::TOLERANCE;
use crate::parser::syntax::BodyRole;
use glam::DVec2;

/// A corner moves at most about three times as far as its sides.
const MIN_MITER_DIVISOR: f64 = 0.2;

impl ImportedShape {
    /// A negative `inset` grows the shape, and gives a point or a line an area with `role`. A shape that shrinks to
    /// nothing becomes a point.
    pub fn apply_inset(self, inset: f64, role: BodyRole) -> Self {
        match self {
            _ if inset == 0.0 => self,
            Self::Point(center) => Self::Cylinder(role, center, 0.0).apply_inset(inset, role),
            Self::Cylinder(_, center, radius) if radius - inset > TOLERANCE => {
                Self::Cylinder(role, center, radius - inset)
            }
            Self::Cylinder(_, center, _) => Self::Point(center),
            Self::Outline(_, ref shape) => {
                let mut rings: Vec<_> = shape.rings.iter().filter_map(|ring| inset_ring(ring, inset)).collect();
                let segments = shape.lines.iter().flat_map(|line| line.windows(2)).filter(|_| inset < 0.0);
                rings.extend(segments.map(|pair| grow_segment(pair[0], pair[1], -inset)));
                match rings.is_empty() {
                    true => Self::Point(self.get_aabb().get_center()),
                    false => Self::Outline(role, PlanarShape { rings, lines: Vec::new(), crossing: shape.crossing }),
                }
            }
        }
    }
}

/// The filled side of a ring is on the left of its edges. `None` if the ring collapses.
fn inset_ring(ring: &[DVec2], inset: f64) -> Option<Vec<DVec2>> {
    let get_edge = |ring: &[DVec2], index: usize| ring[(index + 1) % ring.len()] - ring[index];
    let move_vertex = |index: usize| {
        let [incoming, outgoing] = [(index + ring.len() - 1) % ring.len(), index]
            .map(|index| get_edge(ring, index).normalize_or_zero().perp());
        ring[index] + (incoming + outgoing) * inset / (1.0 + incoming.dot(outgoing)).max(MIN_MITER_DIVISOR)
    };
    let moved: Vec<_> = (0..ring.len()).map(move_vertex).collect();
    let is_reversed = |&index: &usize| get_edge(&moved, index).dot(get_edge(ring, index)) <= 0.0;
    (2 * (0..ring.len()).filter(is_reversed).count() < ring.len()).then_some(moved)
}

fn grow_segment(start: DVec2, end: DVec2, distance: f64) -> Vec<DVec2> {
    let along = (end - start).normalize_or(DVec2::X) * distance;
    vec![
        start - along - along.perp(),
        end + along - along.perp(),
        end + along + along.perp(),
        start - along + along.perp(),
    ]
}
