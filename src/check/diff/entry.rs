//! The unit of comparison between two traces.

use super::event_key::{DETAIL_NAMES, DiffKey, Token, decode_tokens};
use crate::map::Frame;
use crate::parser::{Interner, Name};
use glam::DVec3;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// An event, or a run of the same event on consecutive frames. `K` refers to an encoded string.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DiffEntry<K = Name> {
    /// An [`DiffKey`], such as `touch player door`.
    pub key: K,
    /// Whether the key has the actor and the other body in reverse order.
    pub is_swapped: bool,
    /// The values of [`DETAIL_NAMES`], if it has any.
    pub details: Option<K>,
    pub kind: EntryKind,
    pub first_frame: Frame,
    pub last_frame: Frame,
    /// The payload on `last_frame`.
    pub payload: DiffPayload,
    /// A hash of the payloads on the earlier frames of a run, if the trace has them.
    pub path_hash: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EntryKind {
    Single,
    /// One frame of an event that may be merged into a run.
    Repeatable,
    Run,
    /// A part of the `end` event. A change of its frame alone is not reported, since that only reflects the run's
    /// length.
    FinalState,
}

/// The data that can differ between two events with the same key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DiffPayload {
    None,
    Position(DVec3),
    Value(i64),
}

impl DiffEntry {
    pub fn get_frames(&self) -> (Frame, Frame) {
        (self.first_frame, self.last_frame)
    }

    pub fn decode_key<'a>(&self, keys: &'a Interner) -> DiffKey<'a> {
        DiffKey::decode(keys.resolve_name(self.key), self.is_swapped)
    }

    pub fn decode_details<'a>(&self, keys: &'a Interner) -> [Token<'a>; DETAIL_NAMES.len()] {
        decode_tokens(self.details.map_or("", |details| keys.resolve_name(details)))
    }

    /// A hash of everything but the frames.
    pub fn hash_contents(&self) -> u64 {
        self.payload.update_hash(FxBuildHasher.hash_one((self.key, self.is_swapped, self.details, self.path_hash)))
    }
}

impl DiffPayload {
    /// Mixes this payload into `hash`.
    pub fn update_hash(self, hash: u64) -> u64 {
        let words = match self {
            // The bits of NaN, which no position has.
            Self::None => [u64::MAX; 3],
            // Adding zero normalizes -0.0 to 0.0.
            Self::Position(position) => position.to_array().map(|coordinate| (coordinate + 0.0).to_bits()),
            Self::Value(value) => [value as u64, 0, 0],
        };
        words.iter().fold(hash, |hash, word| (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29) ^ 1)
    }
}
