//! Every move of one frame, in turn order: what the movement phase hands to the narrow phase.

use super::sweep::{ContactInterval, PathView};
use super::trajectories::Trajectories;
use crate::map::BodyId;
use crate::world::frame_log::MAX_EVENT_COUNT;
use crate::world::motion::{Path, PathSegment, SurfaceHits};
use glam::DVec3;
use std::ops::Range;

/// One mover's turn, with as little as the narrow phase needs.
#[derive(Clone, Copy)]
pub enum Turn {
    /// Its contacts are as they were, and it hit no surface.
    Unchanged { id: BodyId, has_moved: bool, may_hold_movers: bool },
    /// A straight move that crossed the boundary of this one still body, once, and came near nothing else.
    Crossing { id: BodyId, other: BodyId },
    /// An index for [`FramePaths::get_move`].
    Swept(u32),
}

#[derive(Clone, Copy)]
pub struct MoveSummary {
    pub id: BodyId,
    pub has_moved: bool,
    pub has_left_bounds: bool,
    /// The candidates leave out the still bodies whose boundaries were not near, so those contacts stay as they are.
    pub has_only_nearby_boundaries: bool,
}

struct MoveRecord {
    summary: MoveSummary,
    surfaces: SurfaceHits,
    length: f64,
    segments: Range<u32>,
    blocking_contacts: Range<u32>,
    candidates: Range<u32>,
}

#[derive(Clone, Copy)]
pub struct MoveView<'a> {
    pub summary: MoveSummary,
    pub surfaces: SurfaceHits,
    pub path: PathView<'a>,
    pub blocking_contacts: &'a [ContactInterval],
    /// The bodies that do not block it and may be on its path, and where each was at its turn.
    pub candidates: &'a [(BodyId, DVec3)],
}

#[derive(Default)]
pub struct FramePaths {
    pub turns: Vec<Turn>,
    pub trajectories: Trajectories,
    /// The first mover that was inside too many solids. The frame is left unfinished there.
    pub overcrowded_mover: Option<BodyId>,
    moves: Vec<MoveRecord>,
    segments: Vec<PathSegment>,
    blocking_contacts: Vec<ContactInterval>,
    candidates: Vec<(BodyId, DVec3)>,
}

#[inline(always)]
fn append<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) -> Range<u32> {
    let start = list.len() as u32;
    items.for_each(|item| list.push(item));
    start..list.len() as u32
}

fn get_slice<'a, T>(list: &'a [T], range: &Range<u32>) -> &'a [T] {
    &list[range.start as usize..range.end as usize]
}

impl FramePaths {
    pub fn clear(&mut self) {
        self.turns.clear();
        self.trajectories.clear();
        self.overcrowded_mover = None;
        self.moves.clear();
        self.segments.clear();
        self.blocking_contacts.clear();
        self.candidates.clear();
    }

    #[inline]
    pub fn push_move(
        &mut self,
        summary: MoveSummary,
        path: &Path,
        blocking_contacts: &[ContactInterval],
        candidates: impl Iterator<Item = (BodyId, DVec3)>,
    ) {
        self.turns.push(Turn::Swept(self.moves.len() as u32));
        self.moves.push(MoveRecord {
            summary,
            surfaces: path.surfaces,
            length: path.length,
            segments: append(&mut self.segments, path.segments.iter().copied()),
            blocking_contacts: append(&mut self.blocking_contacts, blocking_contacts.iter().copied()),
            candidates: append(&mut self.candidates, candidates),
        });
    }

    /// If so, the frame has far more contacts than the limit of events, and is left unfinished.
    pub fn exceeds_limit(&self) -> bool {
        self.candidates.len() > 2 * MAX_EVENT_COUNT
    }

    pub fn get_mover(&self, turn: Turn) -> BodyId {
        match turn {
            Turn::Unchanged { id, .. } | Turn::Crossing { id, .. } => id,
            Turn::Swept(index) => self.moves[index as usize].summary.id,
        }
    }

    /// `end` is the mover's position.
    #[inline(always)]
    pub fn get_move(&self, index: u32, end: DVec3) -> MoveView<'_> {
        let record = &self.moves[index as usize];
        MoveView {
            summary: record.summary,
            surfaces: record.surfaces,
            path: PathView { segments: get_slice(&self.segments, &record.segments), length: record.length, end },
            blocking_contacts: get_slice(&self.blocking_contacts, &record.blocking_contacts),
            candidates: get_slice(&self.candidates, &record.candidates),
        }
    }
}
