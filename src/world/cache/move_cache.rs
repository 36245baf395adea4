//! What a mover's last move showed that its next one need not work out again.

use super::move_range::BoundingCircle;
use glam::DVec2;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum MoveCacheState {
    #[default]
    Invalid,
    /// It is walking, and something was in its way.
    Obstructed,
    /// Nothing deflected it. Until an obstacle is in range, its moves are the same straight line.
    Steady,
}

#[derive(Clone, Copy, Default)]
pub struct MoveCache {
    /// The level move that it will try again.
    pub displacement: DVec2,
    pub length: f64,
    range_radius: f32,
    pub state: MoveCacheState,
    /// It has free velocity, so its range is all around it.
    may_bounce: bool,
    /// It stands on a floor, only its script drives it, and it is inside no solid polygon.
    pub is_walking: bool,
}

impl MoveCache {
    /// After a level move that left the mover's velocity as it was.
    pub fn new(displacement: DVec2, length: f64, range: BoundingCircle, is_walking: bool) -> Self {
        let state = if is_walking { MoveCacheState::Obstructed } else { MoveCacheState::Invalid };
        Self {
            displacement,
            length,
            range_radius: range.radius,
            state,
            may_bounce: range.center == DVec2::ZERO,
            is_walking,
        }
    }

    pub fn get_range(&self) -> BoundingCircle {
        BoundingCircle {
            center: if self.may_bounce { DVec2::ZERO } else { self.displacement * 0.5 },
            radius: self.range_radius,
        }
    }
}

/// Where the candidates of a move come from.
#[derive(Clone, Copy, PartialEq)]
pub enum CandidateSource {
    /// It has none yet, or finds them as it goes.
    BroadPhase,
    NeighborList,
    /// They are those of an equal mover at its position, and are complete only if it stays there.
    CoincidentMover,
}

/// The work that a mover's turn can skip.
#[derive(Clone, Copy)]
pub enum MoveShortcut {
    /// At most the query for candidates.
    Full(CandidateSource),
    /// It is walking, so among plain obstacles it only has to slide by this displacement, of this length.
    Walking(DVec2, f64),
    /// No obstacle is in range, so it goes by this displacement again.
    Straight(DVec2),
}
