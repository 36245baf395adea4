//! The state of one body, and what it gains once it can move.

use crate::map::{BodySize, Frame};
use glam::DVec3;

/// Whether a body is in the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// Enabled, and not removed.
    Present,
    /// Out of the world, in place.
    Disabled,
    /// Out of play until it is respawned.
    Removed,
}

/// Marks an index that a body does not have.
pub const NO_INDEX: u32 = u32::MAX;

/// Its x and z are stored apart, since most frames change nothing else.
#[derive(Clone, Copy, Debug)]
pub struct BodyState {
    pub y: f64,
    pub size: BodySize,
    pub(super) mover_index: u32,
    pub(super) outline_index: u32,
    pub state: State,
    pub is_solid: bool,
    /// It is solid, and does not replay a game's log.
    pub is_blocking: bool,
    /// It is a solid mover that carries and pushes others: a box, a polygon, or a `kinematic` cylinder.
    pub is_platform: bool,
    pub is_oneway: bool,
}

impl BodyState {
    pub fn is_present(&self) -> bool {
        self.state == State::Present
    }

    pub fn is_mover(&self) -> bool {
        self.mover_index != NO_INDEX
    }

    pub fn has_outline(&self) -> bool {
        self.outline_index != NO_INDEX
    }

    pub fn get_bottom_y(&self) -> f64 {
        self.y + self.size.bottom_offset
    }

    pub fn get_top_y(&self) -> f64 {
        self.y + self.size.top_offset
    }
}

/// Whether a mover has a turn in the next frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Activity {
    #[default]
    Idle,
    /// It was idle, and has been given a step or a velocity since.
    Woken,
    /// It tried to move on its latest turn.
    Moving,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ReplaySource {
    /// A game's log.
    Log,
    /// A trace: its positions are rounded, and it has the contacts of its run.
    Trace,
}

/// What is under a mover.
#[derive(Clone, Copy, Debug, Default)]
pub struct Support {
    /// The floor that it keeps outside every room.
    pub last_floor: f64,
    pub is_standing: bool,
    pub is_on_solid: bool,
    /// It must rise or fall to its floor.
    pub needs_vertical_move: bool,
}

impl Support {
    /// Whether it is at rest on a floor.
    pub fn is_grounded(&self) -> bool {
        self.is_standing & !self.is_on_solid & !self.needs_vertical_move
    }
}

#[derive(Clone, Debug, Default)]
pub struct Mover {
    /// The scripted displacement of the next move.
    pub step: DVec3,
    pub support: Support,
    /// The latest frame on which its position changed. Only the movers that hold it read this, so it is not kept up
    /// while no other mover is near.
    pub last_move_frame: Frame,
    pub activity: Activity,
    /// It has left the bounds.
    pub is_frozen: bool,
    /// Nothing blocks a mover that follows a recording.
    pub replay: Option<ReplaySource>,
}
