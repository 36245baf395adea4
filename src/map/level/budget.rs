//! Resource limits. Compression, templates and repeated tiles let a small file expand greatly, so the output is
//! counted.

use crate::parser::{Span, SpannedError};

const MILLION: u64 = 1_000_000;
const MAX_TILE_COUNT: u64 = 64 * MILLION;
const MAX_VERTEX_COUNT: u64 = 10 * MILLION;
const MAX_EDGE_PAIR_COUNT: u64 = 4 * MILLION;

/// The resources consumed by all the levels that a map includes, or by one level of a game.
#[derive(Default)]
pub struct Budget {
    tile_count: u64,
    vertex_count: u64,
    edge_pair_count: u64,
}

impl Budget {
    pub fn get_vertex_count(&self) -> u64 {
        self.vertex_count
    }

    pub fn consume_tiles(&mut self, count: u64, span: Span) -> Result<(), SpannedError> {
        consume_budget(&mut self.tile_count, count, MAX_TILE_COUNT, "tiles in all layers", span)
    }

    pub fn consume_vertices(&mut self, count: usize, span: Span) -> Result<(), SpannedError> {
        consume_budget(&mut self.vertex_count, count as u64, MAX_VERTEX_COUNT, "corners in all shapes", span)
    }

    pub fn consume_edge_pairs(&mut self, count: usize, span: Span) -> Result<(), SpannedError> {
        let description = "pairs of nearby edges in polygons that touch or cross themselves";
        consume_budget(&mut self.edge_pair_count, count as u64, MAX_EDGE_PAIR_COUNT, description, span)
    }
}

fn consume_budget(
    used_count: &mut u64,
    count: u64,
    limit: u64,
    description: &str,
    span: Span,
) -> Result<(), SpannedError> {
    *used_count = used_count.saturating_add(count);
    if *used_count > limit {
        return Err(SpannedError::new(
            span,
            format!("this level is past the limit of {} million {description}", limit / MILLION),
        ));
    }
    Ok(())
}
