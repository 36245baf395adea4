//! Resolved recordings. Times are in frames at the map's frame rate, and may be fractional.

use crate::map::BodyId;
use crate::parser::syntax::TrackOptions;
use crate::parser::{EventKind, Name};
use glam::DVec3;
use rustc_hash::FxHashMap;

/// A body that a recording names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum BodyRef {
    Declared(BodyId),
    /// The copy that a `spawn` step creates with this name and number.
    Spawned(Name, u32),
}

/// How a body moves to a keyframe.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KeyframeKind {
    /// In a straight line, at constant speed.
    Sweep,
    /// By a `teleport` or `respawn`, before or after the moves of its frame.
    Jump { action: EventKind, precedes_moves: bool },
}

#[derive(Clone, Copy, Debug)]
pub struct Keyframe {
    pub time: f64,
    pub position: DVec3,
    pub kind: KeyframeKind,
}

/// The recorded keyframes of one body.
#[derive(Clone, Debug)]
pub struct ReplayTrack {
    pub body: BodyRef,
    /// In playback order.
    pub keyframes: Vec<Keyframe>,
    pub is_trace: bool,
    /// Whether the body is in play only from its first keyframe to its last.
    pub is_template_copy: bool,
    pub options: TrackOptions,
}

impl ReplayTrack {
    /// The position that a row for frame 0 gives a body that is in play from the start.
    pub fn find_initial_position(&self) -> Option<DVec3> {
        let first = self.keyframes.first().filter(|_| !self.is_template_copy)?;
        (first.time == 0.0 && first.kind == KeyframeKind::Sweep).then_some(first.position)
    }
}

/// An event of a trace that is not a keyframe, or a marker for a frame that has a `move`.
#[derive(Clone, Copy, Debug)]
pub struct RecordedEvent {
    pub time: f64,
    pub kind: EventKind,
    pub other: Option<BodyRef>,
    pub cause: Option<Name>,
    pub room: Option<Name>,
}

/// All the recordings of a map.
#[derive(Debug, Default)]
pub struct Replay {
    /// Sorted by body.
    pub tracks: Vec<ReplayTrack>,
    /// By actor, in the order of the trace.
    pub events: FxHashMap<BodyRef, Vec<RecordedEvent>>,
    pub end_time: f64,
    /// The bodies that `template=` names.
    pub templates: Vec<BodyId>,
    /// The copies of templates and the indices of their tracks, in order of first keyframe.
    pub template_copies: Vec<(BodyId, usize)>,
    /// Whether any track has a `box=` or a `tolerance=`.
    pub has_collider_options: bool,
}

impl Replay {
    /// The index of a body's track.
    pub fn find_track(&self, body: BodyRef) -> Option<usize> {
        self.tracks.binary_search_by_key(&body, |track| track.body).ok()
    }

    pub fn list_template_copies(&self) -> impl Iterator<Item = BodyId> {
        self.template_copies.iter().map(|&(id, _)| id)
    }

    pub fn list_declared_bodies(&self) -> impl Iterator<Item = BodyId> {
        self.tracks.iter().filter_map(|track| if let BodyRef::Declared(id) = track.body { Some(id) } else { None })
    }
}
