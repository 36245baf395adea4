//! What a picture shows besides the level and the run: failed checks, findings, or the steps of a witness.

use super::markup::{format_quantity, get_file_name};
use crate::geometry::Aabb;
use crate::map::{BodyId, Frame, Map};
use crate::parser::syntax::EventPattern;
use crate::parser::{Diagnostic, LevelId};
use crate::runner::Sink;
use crate::world::World;
use glam::{DVec2, DVec3};
use rustc_hash::FxHashSet;

/// A list of items that a picture marks on its plan. An [`OverlaySource`] creates one.
#[derive(Clone, Debug, Default)]
pub struct Overlay {
    pub(crate) heading: String,
    /// Lines of text under the heading.
    pub(crate) summary: Vec<String>,
    pub(crate) items: Vec<OverlayItem>,
    /// The index of the item that the page opens on.
    pub(crate) initial_index: Option<usize>,
    pub(crate) ground: Vec<GroundMask>,
    /// The first frame to which `ground` applies.
    pub(crate) ground_frame: Frame,
    /// The indices of the game's links that have a finding.
    pub(crate) faulty_links: FxHashSet<usize>,
}

/// A reader of a run whose results a picture can show.
pub trait OverlaySource: Sink {
    /// Call it after [`Sink::end`], with the same `world`.
    fn create_overlay(&self, world: &World) -> Overlay;
}

#[derive(Clone, Debug, Default)]
pub struct OverlayItem {
    /// A short classification, such as the name of a lint. May be empty.
    pub tag: &'static str,
    pub message: String,
    /// `FILE:LINE`
    pub source: Option<String>,
    pub details: Vec<String>,
    pub is_error: bool,
    pub frame: Option<Frame>,
    /// If present, the path of the first body from this frame to `frame` belongs to the item.
    pub start_frame: Option<Frame>,
    pub level: Option<LevelId>,
    /// In world coordinates.
    pub position: Option<DVec3>,
    pub bodies: Vec<BodyId>,
}

impl OverlayItem {
    pub fn from_diagnostic(diagnostic: &Diagnostic) -> Self {
        let location = diagnostic.location.as_ref();
        Self {
            message: diagnostic.message.clone(),
            source: location.map(|location| format!("{}:{}", get_file_name(&location.file), location.line)),
            details: diagnostic.help.clone(),
            is_error: true,
            ..Self::default()
        }
    }
}

impl Overlay {
    /// An overlay with one item for each of `failures`. The items have no frame, position or bodies yet.
    pub(crate) fn from_failures(failures: &[Diagnostic]) -> Self {
        let heading =
            (!failures.is_empty()).then(|| format!("{} failed", format_quantity(failures.len() as u64, "check")));
        let items = failures.iter().map(OverlayItem::from_diagnostic).collect();
        Self { heading: heading.unwrap_or_default(), items, ..Self::default() }
    }
}

/// Consecutive cells of one row of a [`GroundMask`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GroundSpan {
    pub row: u32,
    pub column: u32,
    pub cell_count: u32,
    pub is_reachable: bool,
}

/// The cells of one level that the player can and cannot reach. A cell in no span is not classified.
#[derive(Clone, Debug, PartialEq)]
pub struct GroundMask {
    pub level: LevelId,
    /// The minimum corner of cell (0, 0), in world coordinates.
    pub origin: DVec2,
    pub cell_size: DVec2,
    /// In row-major order.
    pub spans: Vec<GroundSpan>,
}

impl GroundMask {
    /// `classify_cell` takes a column and a row, and returns whether that cell is reachable.
    pub fn from_cells(
        level: LevelId,
        origin: DVec2,
        cell_size: DVec2,
        [column_count, row_count]: [u32; 2],
        classify_cell: impl Fn(u32, u32) -> Option<bool>,
    ) -> Self {
        let mut spans = Vec::<GroundSpan>::new();
        for (row, column) in (0..row_count).flat_map(|row| (0..column_count).map(move |column| (row, column))) {
            let Some(is_reachable) = classify_cell(column, row) else { continue };
            match spans.last_mut() {
                Some(span)
                    if (span.row, span.column + span.cell_count, span.is_reachable) == (row, column, is_reachable) =>
                {
                    span.cell_count += 1
                }
                _ => spans.push(GroundSpan { row, column, cell_count: 1, is_reachable }),
            }
        }
        Self { level, origin, cell_size, spans }
    }

    /// In world coordinates.
    pub fn get_span_aabb(&self, span: GroundSpan) -> Aabb {
        let min = self.origin + DVec2::new(span.column.into(), span.row.into()) * self.cell_size;
        Aabb { min, max: min + DVec2::new(span.cell_count.into(), 1.0) * self.cell_size }
    }
}

/// The first bodies that each selector of `pattern` selects.
pub fn list_pattern_bodies(map: &Map, pattern: &EventPattern) -> Vec<BodyId> {
    const MAX_SELECTED_BODY_COUNT: usize = 16;
    let keys = pattern.first.iter().chain(&pattern.second).filter_map(|selector| selector.get_key());
    let iter_bodies = |key| map.symbol_table.get_selected_bodies(key, &map.bodies).iter().take(MAX_SELECTED_BODY_COUNT);
    keys.flat_map(iter_bodies).copied().collect()
}
