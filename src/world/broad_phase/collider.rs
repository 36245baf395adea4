//! The things that a mover can collide with.

use crate::map::{BodyId, RoomId};

/// The order breaks ties.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ColliderId {
    Body(BodyId),
    /// An index into the map's walls.
    Wall(u32),
    Room(RoomId),
}

impl ColliderId {
    pub fn get_body(self) -> Option<BodyId> {
        if let Self::Body(id) = self { Some(id) } else { None }
    }

    /// No map within the limits has 2^30 of anything.
    pub fn pack(self) -> u32 {
        match self {
            Self::Body(BodyId(index)) => index,
            Self::Wall(index) => index | 1 << 30,
            Self::Room(RoomId(index)) => index | 2 << 30,
        }
    }

    pub fn unpack(word: u32) -> Self {
        let index = word & !(3 << 30);
        match word >> 30 {
            0 => Self::Body(BodyId(index)),
            1 => Self::Wall(index),
            _ => Self::Room(RoomId(index)),
        }
    }
}
