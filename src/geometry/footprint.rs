//! A common interface to the kinds of 2D shape.

use super::{Aabb, Edge, Outline, Sweep, SweepHit, disc, get_overlap_threshold_squared};
use glam::DVec2;
use smallvec::SmallVec;

/// The projection of a collider onto the ground plane.
#[derive(Clone, Copy, Debug)]
pub enum Footprint<'a> {
    Disc {
        center: DVec2,
        radius: f64,
    },
    Edge(&'a Edge),
    Outline(&'a Outline),
    /// An outline, and its offset from where it is declared.
    Translated(&'a Outline, DVec2),
}

impl<'a> Footprint<'a> {
    #[inline(always)]
    pub fn overlaps(self, point: DVec2, radius: f64) -> bool {
        match self {
            Self::Disc { center, radius: disc_radius } => {
                point.distance_squared(center) < get_overlap_threshold_squared(radius + disc_radius)
            }
            Self::Edge(edge) => edge.overlaps(point, radius),
            Self::Outline(outline) => outline.overlaps(point, radius),
            Self::Translated(outline, offset) => outline.overlaps(point - offset, radius),
        }
    }

    /// The point of the shape that is closest to `point`, or `point` if it is inside.
    pub fn find_closest_point(self, point: DVec2) -> DVec2 {
        match self {
            Self::Disc { center, radius } => center.move_towards(point, radius),
            Self::Edge(edge) => point - edge.get_separation(point),
            Self::Translated(outline, offset) => Self::Outline(outline).find_closest_point(point - offset) + offset,
            Self::Outline(outline) if outline.contains(point) => point,
            Self::Outline(outline) => {
                let offsets = outline.get_edges().iter().map(|edge| edge.get_separation(point));
                point - offsets.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default()
            }
        }
    }

    /// Whether a disc overlaps the shape or is tangent to it.
    pub fn overlaps_or_touches(self, point: DVec2, radius: f64) -> bool {
        self.overlaps(point, radius + 2.0 * super::TOLERANCE)
    }

    /// The first blocking hit of `sweep`. A sweep that is only tangent to the shape has none.
    #[inline(always)]
    pub fn find_hit(self, sweep: &Sweep) -> Option<SweepHit> {
        match self {
            Self::Outline(outline) if outline.contains(sweep.origin) => outline.find_hit_from_inside(sweep),
            Self::Translated(outline, offset) if outline.contains(sweep.origin - offset) => {
                outline.find_hit_from_inside(&sweep.translate(-offset))
            }
            _ => self.find_hit_from_outside(sweep),
        }
    }

    /// The first blocking hit of a `sweep` whose origin is known to be outside the polygon.
    #[inline(always)]
    pub fn find_hit_from_outside(self, sweep: &Sweep) -> Option<SweepHit> {
        match self {
            Self::Disc { center, radius } => {
                disc::find_hit(sweep.origin - center, sweep.displacement, sweep.radius + radius)
            }
            Self::Edge(edge) => edge.find_hit(sweep),
            Self::Outline(outline) => outline.find_edge_hit(sweep),
            Self::Translated(outline, offset) => outline.find_edge_hit(&sweep.translate(-offset)),
        }
    }

    /// Visits the fraction intervals in which `sweep` overlaps the shape, in order. A concave shape may have several.
    #[inline(always)]
    pub fn for_each_overlap_interval(self, sweep: &Sweep, mut visit: impl FnMut(f64, f64)) {
        let Some((mut interval_start, interval_end)) = self.find_overlap_interval(sweep) else { return };
        if let Some((outline, offset)) = self.get_outline() {
            let sweep = &sweep.translate(-offset);
            let mut edge_intervals = SmallVec::<(f64, f64), 8>::new();
            outline.for_each_edge_near(sweep, |_, edge| edge_intervals.extend(edge.find_overlap_interval(sweep)));
            edge_intervals.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let mut covered_fraction = interval_start;
            for (entry_fraction, exit_fraction) in edge_intervals {
                if entry_fraction > covered_fraction
                    && !outline.contains(sweep.get_position(covered_fraction.midpoint(entry_fraction)))
                {
                    visit(interval_start, covered_fraction);
                    interval_start = entry_fraction;
                }
                covered_fraction = covered_fraction.max(exit_fraction);
            }
        }
        visit(interval_start, interval_end);
    }

    /// The first and last fractions at which `sweep` overlaps the shape.
    #[inline(always)]
    pub fn find_overlap_interval(self, sweep: &Sweep) -> Option<(f64, f64)> {
        match self {
            Self::Disc { center, radius } => {
                disc::find_overlap_interval(sweep.origin - center, sweep.displacement, sweep.radius + radius)
            }
            Self::Edge(edge) => edge.find_overlap_interval(sweep),
            Self::Outline(outline) => outline.find_overlap_interval(sweep),
            Self::Translated(outline, offset) => outline.find_overlap_interval(&sweep.translate(-offset)),
        }
    }

    /// Its outline, if it has one, and the offset of that.
    #[inline]
    fn get_outline(self) -> Option<(&'a Outline, DVec2)> {
        match self {
            Self::Outline(outline) => Some((outline, DVec2::ZERO)),
            Self::Translated(outline, offset) => Some((outline, offset)),
            _ => None,
        }
    }

    /// Whether it has an interior that its edges enclose.
    pub fn is_polygon(self) -> bool {
        self.get_outline().is_some_and(|(outline, _)| !outline.get_ring_edges().is_empty())
    }

    #[inline]
    pub fn get_aabb(self) -> Aabb {
        match self {
            Self::Disc { center, radius } => Aabb::from_circle(center, radius),
            Self::Edge(edge) => edge.get_aabb(),
            Self::Outline(outline) => outline.get_aabb(),
            Self::Translated(outline, offset) => outline.get_aabb().translate(offset),
        }
    }

    /// Visits at least the edges that intersect `aabb`. A disc has none.
    pub fn for_each_edge_within(self, aabb: Aabb, mut visit: impl FnMut(&Edge)) {
        match self {
            Self::Disc { .. } => {}
            Self::Edge(edge) => visit(edge),
            Self::Outline(outline) => outline.for_each_edge_in_aabb(aabb, visit),
            Self::Translated(outline, offset) => outline.for_each_edge_in_aabb(aabb.translate(-offset), |edge| {
                visit(&Edge::new(edge.start + offset, edge.end + offset))
            }),
        }
    }

    /// Visits at least the edges that `sweep` touches. A disc has none.
    pub fn for_each_edge_near(self, sweep: &Sweep, mut visit: impl FnMut(&Edge)) {
        match self {
            Self::Outline(outline) => outline.for_each_edge_near(sweep, |_, edge| visit(edge)),
            _ => self.for_each_edge_within(sweep.get_aabb(), visit),
        }
    }
}
