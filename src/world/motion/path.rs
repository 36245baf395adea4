//! Where a move went and what it hit.

use crate::map::{BodyId, RoomId};
use glam::{DVec2, DVec3};

/// A straight part of a path.
#[derive(Clone, Copy, Debug)]
pub struct PathSegment {
    pub from: DVec3,
    pub displacement: DVec3,
    /// The length of the path before it.
    pub start_distance: f64,
    pub length: f64,
}

/// The rooms whose surfaces a move hit.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct SurfaceHits {
    pub wall: Option<RoomId>,
    /// `Some(None)` for a landing outside every room.
    pub floor: Option<Option<RoomId>>,
    pub ceiling: Option<RoomId>,
}

impl SurfaceHits {
    pub fn is_empty(&self) -> bool {
        self.wall.is_none() & self.floor.is_none() & self.ceiling.is_none()
    }
}

#[derive(Clone, Default)]
pub struct Path {
    pub segments: Vec<PathSegment>,
    pub length: f64,
    /// The solids that stopped or turned it, and at what distance along it.
    pub blockers: Vec<(BodyId, f64)>,
    /// The new ground velocities of the bodies that it hit.
    pub velocity_updates: Vec<(BodyId, DVec2)>,
    pub surfaces: SurfaceHits,
    /// Anything at all changed its direction.
    pub is_deflected: bool,
    /// Some segment goes up or down.
    pub changes_height: bool,
    /// It kept to one floor, and no obstacle was over or under it.
    pub is_level: bool,
}

impl Path {
    #[inline]
    pub fn clear(&mut self) {
        self.segments.clear();
        self.blockers.clear();
        self.velocity_updates.clear();
        (self.length, self.surfaces) = (0.0, SurfaceHits::default());
        (self.is_deflected, self.changes_height, self.is_level) = (false, false, false);
    }

    /// Replaces its segments with one, from `start` to `end`.
    pub fn straighten(&mut self, start: DVec3, end: DVec3) {
        self.segments.clear();
        self.length = 0.0;
        self.push_segment(start, end - start, start.distance(end));
    }

    /// Whether solids stopped it where it stood, and nothing else came of it.
    pub fn is_fully_blocked(&self) -> bool {
        self.segments.is_empty() && !self.blockers.is_empty() && self.surfaces.wall.is_none()
    }

    #[inline]
    pub fn push_segment(&mut self, from: DVec3, displacement: DVec3, length: f64) {
        if length > 0.0 {
            self.segments.push(PathSegment { from, displacement, start_distance: self.length, length });
            self.length += length;
            self.changes_height |= displacement.y != 0.0;
        }
    }
}
