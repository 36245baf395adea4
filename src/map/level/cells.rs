//! Layers of cells, and the outline of the cells that have certain tiles.

use super::budget::Budget;
use super::merge::RingMerger;
use super::properties::Properties;
use super::shape::PlanarShape;
use crate::geometry::Aabb;
use crate::parser::{Span, SpannedError};
use glam::DVec2;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// A rectangle of cells. A finite layer is one chunk.
pub struct Chunk {
    /// The column and row of its top left cell.
    pub origin: DVec2,
    /// Greater than 0.
    pub width: usize,
    /// The keys of the tiles, row by row; 0 is an empty cell.
    pub keys: Vec<u32>,
}

pub struct CellLayer<'a> {
    pub span: Span,
    pub name: &'a str,
    pub class: &'a str,
    pub offset: DVec2,
    pub cell_size: DVec2,
    pub chunks: &'a [Chunk],
}

/// A tile, as a `read` statement sees it.
#[derive(Debug, Default)]
pub struct TileDescription {
    pub tileset: Arc<str>,
    /// Within its tileset.
    pub id: u32,
    pub class: String,
    pub properties: Properties,
}

/// The region of its cell that a tile covers.
pub enum TileCoverage {
    Empty,
    Cell,
    /// Relative to the top left of the cell.
    Shape(PlanarShape),
}

/// The content of a cell in one editor's format.
pub trait LayerTile {
    fn describe_tile(&self) -> TileDescription;
    /// The solid region, if no `read` statement applies. `is_solid_layer` is whether `layer` is on the solid list.
    fn compute_coverage(
        &self,
        layer: &CellLayer,
        is_solid_layer: bool,
        budget: &mut Budget,
    ) -> Result<TileCoverage, SpannedError>;
}

/// Horizontally adjacent cells that are entirely covered, or one cell with a `shape`.
struct TileSpan<'a> {
    start: DVec2,
    length: usize,
    shape: Option<&'a PlanarShape>,
}

impl CellLayer<'_> {
    /// The keys other than 0, in order of first use.
    pub fn list_distinct_keys(&self) -> Vec<u32> {
        const RECENT_KEY_COUNT: usize = 1024;
        let (mut recent_keys, mut seen_keys, mut keys) = ([0; RECENT_KEY_COUNT], FxHashSet::default(), Vec::new());
        for chunk in self.chunks {
            for &key in &chunk.keys {
                let recent_key = &mut recent_keys[key as usize % RECENT_KEY_COUNT];
                if *recent_key != key {
                    *recent_key = key;
                    keys.extend((key != 0 && seen_keys.insert(key)).then_some(key));
                }
            }
        }
        keys
    }

    /// The joined shape of the cells whose keys are in `coverage_by_key`. Excludes the layer's offset.
    pub(super) fn build_shape(
        &self,
        mut coverage_by_key: FxHashMap<u32, TileCoverage>,
        budget: &mut Budget,
    ) -> Result<PlanarShape, SpannedError> {
        coverage_by_key.retain(|_, coverage| !matches!(coverage, TileCoverage::Empty));
        if coverage_by_key.is_empty() {
            return Ok(PlanarShape::default());
        }
        // Vertices are counted before any shape is built, so that a level over the limit is rejected quickly.
        self.for_each_span(&coverage_by_key, |TileSpan { shape, .. }| {
            budget.consume_vertices(shape.map_or(4, |shape| shape.iter_vertices().count()), self.span)
        })?;
        let (mut merger, mut lines, mut crossing) = (RingMerger::default(), Vec::new(), None);
        let mut rectangles = Vec::new();
        self.for_each_span(&coverage_by_key, |TileSpan { start, length, shape }| {
            let origin = start * self.cell_size;
            if let Some(shape) = shape {
                shape.rings.iter().for_each(|ring| merger.add_ring(ring, origin));
                crossing = crossing.or(shape.crossing.map(|point| point + origin));
                lines.extend(shape.lines.iter().map(|line| line.iter().map(|&vertex| vertex + origin).collect()));
            } else {
                let max = origin + self.cell_size * DVec2::new(length as f64, 1.0);
                rectangles.push(Aabb { min: origin, max });
            }
            Ok(())
        })?;
        merger.add_rectangles(rectangles);
        Ok(PlanarShape { rings: merger.into_rings(), lines, crossing })
    }

    fn for_each_span(
        &self,
        coverage_by_key: &FxHashMap<u32, TileCoverage>,
        mut visit: impl FnMut(TileSpan) -> Result<(), SpannedError>,
    ) -> Result<(), SpannedError> {
        let covers_cell = |key: &u32| matches!(coverage_by_key.get(key), Some(TileCoverage::Cell));
        for chunk in self.chunks {
            for (keys, y) in chunk.keys.chunks(chunk.width).zip(0..) {
                let mut x = 0;
                while let Some(key) = keys.get(x) {
                    let (coverage, mut end) = (coverage_by_key.get(key), x + 1);
                    let shape = if let Some(TileCoverage::Shape(shape)) = coverage { Some(shape) } else { None };
                    while shape.is_none()
                        && end < keys.len()
                        && (keys[end] == keys[end - 1] || coverage.is_some() && covers_cell(&keys[end]))
                    {
                        end += 1;
                    }
                    if coverage.is_some() {
                        let start = chunk.origin + DVec2::new(x as f64, f64::from(y));
                        visit(TileSpan { start, length: end - x, shape })?;
                    }
                    x = end;
                }
            }
        }
        Ok(())
    }
}

impl TileCoverage {
    /// `shape` is relative to the top left of a cell of `cell_size`.
    pub fn from_shape(shape: PlanarShape, cell_size: DVec2) -> Self {
        let shape = shape.merge_rings();
        let cell_corners = Aabb::from_corners(DVec2::ZERO, cell_size).get_corners();
        let is_cell = |ring: &[DVec2]| ring.len() == 4 && cell_corners.iter().all(|corner| ring.contains(corner));
        let fills_cell = matches!(&shape.rings[..], [ring] if is_cell(ring));
        if fills_cell && shape.lines.is_empty() { Self::Cell } else { Self::Shape(shape) }
    }
}
