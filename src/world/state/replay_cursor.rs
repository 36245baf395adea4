//! How far a replayed body has got along its track, and what its recording sets about its state.

use super::body::{NO_INDEX, State};
use super::body_set::BodySet;
use super::selector_index::SelectorIndex;
use super::task_set::TaskSet;
use crate::map::{BodyId, BodyRef, BodySize};
use crate::parser::EventKind;
use crate::parser::syntax::TrackOptions;
use glam::DVec3;
use std::collections::BTreeMap;

/// A keyframe that a rule's `teleport` or `respawn` is taken to explain.
#[derive(Clone, Copy)]
pub struct UnsweptStep {
    pub keyframe_index: usize,
    pub action: EventKind,
    /// The rule's destination.
    pub destination: DVec3,
}

#[derive(Clone, Copy)]
pub struct ReplayCursor {
    pub track_index: usize,
    /// The first keyframe that it has not reached.
    pub next_index: usize,
    pub unswept: Option<UnsweptStep>,
}

/// Returns the initial cursors. The copies of a template have none, and are out of play, until their first rows.
pub fn begin_replay(
    bodies: &mut BodySet,
    selectors: &mut SelectorIndex,
    tasks: &mut TaskSet,
) -> BTreeMap<BodyId, ReplayCursor> {
    let mut cursors = BTreeMap::new();
    for (track_index, track) in bodies.map.replay.tracks.iter().enumerate() {
        if let BodyRef::Declared(id) = track.body {
            bodies.set_size(id, bodies.get_initial_size(id));
            track.find_initial_position().inspect(|&position| bodies.set_position(id, position));
        }
        match track.body {
            BodyRef::Declared(id) if track.is_template_copy => {
                selectors.remove_body(bodies, id);
                bodies.set_state(id, State::Removed);
                selectors.insert_body(bodies, id);
                tasks.queue_script(id, None);
            }
            BodyRef::Declared(id) => _ = cursors.insert(id, ReplayCursor { track_index, next_index: 0, unswept: None }),
            BodyRef::Spawned(..) => {}
        }
    }
    cursors
}

impl BodySet<'_> {
    /// They are all `None` for a body that is not replayed.
    pub fn get_track_options(&self, id: BodyId) -> TrackOptions {
        let replay = &self.map.replay;
        replay.find_track(self.get_body_ref(id)).map(|index| replay.tracks[index].options).unwrap_or_default()
    }

    /// The declared size, but with the bounding radius of a `box=`.
    pub fn get_initial_size(&self, id: BodyId) -> BodySize {
        let (size, box_size) =
            (self.get_declaration(id).size, self.get_track_options(self.get_declared_id(id)).box_size);
        BodySize { radius: box_size.map_or(size.radius, |box_size| box_size.length() * 0.5), ..size }
    }

    /// Only a disc can be routed, so a body with a `box=` becomes the disc that is inscribed in that.
    pub fn replace_replay_box_with_disc(&mut self, id: BodyId) {
        if self.get_track_options(id).box_size.is_some() {
            let size = self.get_declaration(id).size;
            (self.get_mut(id).outline_index, self.get_mut(id).size) = (NO_INDEX, size);
        }
    }
}
