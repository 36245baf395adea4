//! The result of a diff, and its JSON Lines form.

use super::change::{EntryComparator, TraceChange, find_first_differing_frame};
use super::entry::{DiffEntry, DiffPayload, EntryKind};
use super::event_key::DETAIL_NAMES;
use super::matching::{NEW, OLD};
use crate::map::Frame;
use serde::ser::{Serialize, SerializeMap, Serializer};
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::Arc;

/// The difference between two traces, or between a trace and a game's log. It displays as the first frame that differs,
/// then the events that appeared or vanished, then those that only moved or changed. Long lists are truncated.
#[derive(Clone, Debug)]
pub struct Difference {
    first_frame: Frame,
    pub(super) changes: Arc<ChangeSet>,
}

#[derive(Debug)]
pub(super) struct ChangeSet {
    pub comparator: EntryComparator,
    pub entries: [Vec<DiffEntry>; 2],
    /// By kind, and then by frame.
    pub list: Vec<TraceChange>,
}

impl ChangeSet {
    pub fn get_entries(&self, change: &TraceChange) -> [Option<&DiffEntry>; 2] {
        [OLD, NEW].map(|side| change.indices[side].map(|index| &self.entries[side][index]))
    }

    /// The entry under which `change` is listed.
    pub fn get_listed_entry(&self, change: &TraceChange) -> &DiffEntry {
        let [old, new] = self.get_entries(change);
        old.or(new).expect("a change has an entry")
    }
}

impl Difference {
    /// `None` if there are no `changes`. `first_line_frame` is the first frame whose lines differ, if that is known.
    pub(super) fn from_changes(mut changes: ChangeSet, first_line_frame: Option<Frame>) -> Option<Self> {
        let mut list = std::mem::take(&mut changes.list);
        let first_frame =
            list.iter().filter_map(|change| find_first_differing_frame(changes.get_entries(change))).min()?;
        list.sort_by_key(|change| {
            let entry = changes.get_listed_entry(change);
            (change.kind, entry.first_frame, entry.kind == EntryKind::Run, entry.key)
        });
        let first_frame = first_line_frame.map_or(first_frame, |frame| frame.min(first_frame));
        Some(Self { first_frame, changes: Arc::new(ChangeSet { list, ..changes }) })
    }

    /// The first frame that differs.
    pub fn first_frame(&self) -> Frame {
        self.first_frame
    }

    /// Writes one line for every change: an object with `difference`, the name of its list, and the events `expected` and
    /// `actual`, of which one may be `null`.
    pub fn write_json_lines(&self, writer: impl Write) -> io::Result<()> {
        let (changes, mut writer) = (&*self.changes, io::BufWriter::new(writer));
        for change in &changes.list {
            let [expected, actual] =
                changes.get_entries(change).map(|entry| entry.map(|entry| JsonEvent { entry, changes }));
            serde_json::to_writer(
                &mut writer,
                &JsonChange { difference: change.kind.get_heading(), expected, actual },
            )?;
            writer.write_all(b"\n")?;
        }
        writer.flush()
    }
}

#[derive(serde::Serialize)]
struct JsonChange<'a> {
    difference: &'static str,
    expected: Option<JsonEvent<'a>>,
    actual: Option<JsonEvent<'a>>,
}

/// An entry with the fields of a trace's event. A run also has `last_frame`.
struct JsonEvent<'a> {
    entry: &'a DiffEntry,
    changes: &'a ChangeSet,
}

impl Serialize for JsonEvent<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (entry, keys) = (self.entry, &self.changes.comparator.keys);
        let (key, mut object) = (entry.decode_key(keys), serializer.serialize_map(None)?);
        object.serialize_entry("frame", &entry.first_frame.0)?;
        object.serialize_entry("event", key.kind.word())?;
        if entry.first_frame < entry.last_frame {
            object.serialize_entry("last_frame", &entry.last_frame.0)?;
        }
        if entry.kind == EntryKind::FinalState {
            match (&key.name, entry.payload) {
                (Some(name), DiffPayload::Value(value)) => {
                    object.serialize_entry("counters", &BTreeMap::from([(name, value)]))?
                }
                _ => object.serialize_entry("touching", &[key.bodies])?,
            }
            return object.end();
        }
        let [actor, other] = key.bodies;
        let key_fields = [("name", key.name), ("actor", actor), ("other", other)];
        for (name, text) in key_fields.into_iter().chain(DETAIL_NAMES.into_iter().zip(entry.decode_details(keys))) {
            match (name, text) {
                (_, None) => {}
                ("fps", Some(fps)) => object.serialize_entry(name, &fps.parse::<u32>().ok())?,
                (_, Some(text)) => object.serialize_entry(name, &text)?,
            }
        }
        match entry.payload {
            DiffPayload::None => {}
            DiffPayload::Position(position) => object.serialize_entry("pos", &position.to_array())?,
            DiffPayload::Value(value) => object.serialize_entry("value", &value)?,
        }
        object.end()
    }
}
