//! The 2D shapes of objects and tiles.

use super::merge::RingMerger;
use crate::geometry::{Aabb, Outline, TOLERANCE};
use crate::parser::SpannedError;
use glam::{DAffine2, DVec2};
use std::f64::consts::PI;

/// The maximum distance, in pixels, between a curve and the segments that approximate it.
const MAX_CHORD_ERROR: f64 = 0.05;

/// The minimum and maximum number of segments in a quadrant of an ellipse.
const QUADRANT_SEGMENT_COUNT_RANGE: (u32, u32) = (4, 64);

/// Polylines, and closed rings with a common orientation, so that overlapping rings form their union.
#[derive(Clone, Debug, Default)]
pub struct PlanarShape {
    pub rings: Vec<Vec<DVec2>>,
    pub lines: Vec<Vec<DVec2>>,
    /// A point where a source polygon crosses itself.
    pub crossing: Option<DVec2>,
}

impl PlanarShape {
    pub fn from_rectangle(size: DVec2) -> Self {
        Self::from_polygon(Aabb::from_corners(DVec2::ZERO, size).get_corners().into())
    }

    /// A polygon with zero area becomes a polyline.
    pub fn from_polygon(mut vertices: Vec<DVec2>) -> Self {
        vertices.dedup();
        let Some(&first) = vertices.first() else { return Self::default() };
        let iter_offsets = || vertices.iter().map(|&vertex| vertex - first);
        let longest_offset =
            iter_offsets().max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default();
        if iter_offsets().all(|offset| longest_offset.perp_dot(offset).abs() <= TOLERANCE * longest_offset.length()) {
            return Self::from_polyline(vertices);
        }
        if iter_offsets().zip(iter_offsets().skip(1)).map(|(a, b)| a.perp_dot(b)).sum::<f64>() < 0.0 {
            vertices.reverse();
        }
        if vertices.first() == vertices.last() {
            vertices.pop();
        }
        Self { rings: vec![vertices], ..Self::default() }
    }

    /// Tiled fills a polygon by the even-odd rule, which differs from the non-zero rule only if it intersects itself.
    pub fn fill_even_odd(
        self,
        count_edge_pairs: impl FnMut(usize) -> Result<(), SpannedError>,
    ) -> Result<Self, SpannedError> {
        let [ring] = &self.rings[..] else { return Ok(self) };
        let intersection = Outline::find_self_intersection(ring.iter().copied());
        if intersection.is_simple {
            return Ok(self);
        }
        let fill = Outline::fill_even_odd(ring, count_edge_pairs)?;
        Ok(Self { rings: fill.rings, lines: fill.lines, crossing: intersection.crossing })
    }

    /// A polyline with zero length becomes an empty shape.
    pub fn from_polyline(mut vertices: Vec<DVec2>) -> Self {
        vertices.dedup_by(|a, b| a.distance(*b) <= TOLERANCE);
        Self { lines: Vec::from_iter((vertices.len() > 1).then_some(vertices)), ..Self::default() }
    }

    /// A rectangle whose corners are quadrants of an ellipse with `radii`.
    pub fn from_rounded_rectangle(size: DVec2, radii: DVec2) -> Self {
        if radii.min_element() <= TOLERANCE {
            return Self::from_rectangle(size);
        }
        let segment_count = count_quadrant_segments(radii);
        let [a, b, c, d] =
            Aabb { min: size.min(DVec2::ZERO) + radii, max: size.max(DVec2::ZERO) - radii }.get_corners();
        let arcs = [(c, 0.0), (d, 90.0), (a, 180.0), (b, 270.0)].into_iter().flat_map(|(center, start_degrees)| {
            (0..=segment_count).map(move |index| {
                center + radii * get_unit_vector(start_degrees + 90.0 * f64::from(index) / f64::from(segment_count))
            })
        });
        Self::from_polygon(arcs.collect())
    }

    pub fn is_empty(&self) -> bool {
        self.rings.is_empty() && self.lines.is_empty()
    }

    pub fn iter_vertices(&self) -> impl Iterator<Item = DVec2> {
        self.rings.iter().chain(&self.lines).flatten().copied()
    }

    pub fn append_shape(&mut self, other: Self) {
        self.rings.extend(other.rings);
        self.lines.extend(other.lines);
        self.crossing = self.crossing.or(other.crossing);
    }

    /// Removes the sides that adjacent rings share.
    pub fn merge_rings(self) -> Self {
        let mut merger = RingMerger::default();
        self.rings.iter().for_each(|ring| merger.add_ring(ring, DVec2::ZERO));
        Self { rings: merger.into_rings(), ..self }
    }

    pub fn apply_transform(mut self, transform: DAffine2) -> Self {
        for vertex in self.rings.iter_mut().chain(&mut self.lines).flatten().chain(&mut self.crossing) {
            *vertex = transform.transform_point2(*vertex);
        }
        if transform.matrix2.determinant() < 0.0 {
            self.rings.iter_mut().for_each(|ring| ring.reverse());
        }
        self
    }
}

pub fn count_quadrant_segments(radii: DVec2) -> u32 {
    let segment_count = (PI / 4.0 * (radii.max_element() / (2.0 * MAX_CHORD_ERROR)).sqrt()).ceil() as u32;
    segment_count.clamp(QUADRANT_SEGMENT_COUNT_RANGE.0, QUADRANT_SEGMENT_COUNT_RANGE.1)
}

/// The unit vector at the angle `degrees`, exact at multiples of 90 and identical on every platform.
pub fn get_unit_vector(degrees: f64) -> DVec2 {
    let quadrant_count = (degrees / 90.0).floor();
    let (sin, cos) = libm::sincos((degrees - quadrant_count * 90.0) * (PI / 180.0));
    (0..(quadrant_count as i64).rem_euclid(4)).fold(DVec2::new(cos, sin), |direction, _| direction.perp())
}
