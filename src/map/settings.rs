//! The settings that apply to a whole map.

use crate::geometry::Aabb;
use crate::parser::Span;
use crate::parser::syntax::{SnapshotKind, TimeLiteral};

/// The global settings of a map.
#[derive(Clone, Copy, Debug)]
pub struct MapSettings {
    pub fps: u32,
    pub duration: Option<TimeLiteral>,
    /// In units per second squared.
    pub gravity: f64,
    pub ground: Ground,
    pub bounds: Bounds,
    /// The last `snapshot` statement.
    pub snapshot: Option<(SnapshotKind, Span)>,
}

impl Default for MapSettings {
    fn default() -> Self {
        Self {
            fps: 60,
            duration: None,
            gravity: 2000.0,
            ground: Ground::LastFloor,
            bounds: Bounds::Unbounded,
            snapshot: None,
        }
    }
}

/// The floor outside every room.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ground {
    /// Each body keeps its most recent floor height.
    LastFloor,
    Height(f64),
    None,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bounds {
    Unbounded,
    Box { aabb: Aabb, bottom_y: f64, top_y: f64 },
    Rooms,
}
