//! Parses a trace into entries, and rejects one that is truncated or malformed.

use super::entry::{DiffEntry, DiffPayload, EntryKind};
use super::event_key::{DETAIL_NAMES, DiffKey, encode_tokens};
use super::fields::{BorrowedString, TraceFields};
use crate::check::line_reader::LineReader;
use crate::map::Frame;
use crate::parser::{Error, EventKind, Interner};
use crate::print::TRACE_VERSION;
use std::borrow::Cow;
use std::io::Read;
use std::ops::Range;

/// The number of entries in one channel message.
const BATCH_SIZE: usize = 2048;

/// A trace that can be read once.
pub struct Trace<'a> {
    lines: LineReader<'a>,
    pub(super) is_text: bool,
    /// The frame of the most recent line.
    frame: Option<Frame>,
    has_ended: bool,
}

/// Entries in the trace's order, whose keys and details are ranges of `keys`.
#[derive(Default)]
pub(super) struct DiffEntryBatch {
    pub entries: Vec<DiffEntry<Range<usize>>>,
    keys: String,
    /// The frame rate, if the batch has the `start` event.
    pub fps: Option<u32>,
}

impl<'a> Trace<'a> {
    /// Opens a JSON Lines trace. `name` identifies `input` in error messages.
    pub fn json_lines(name: &str, input: impl Read + Send + 'a) -> Result<Self, Error> {
        Ok(Self { lines: LineReader::new(name, input)?, is_text: false, frame: None, has_ended: false })
    }

    /// Reads the remaining `lines` as a text trace.
    pub(in crate::check) fn from_text_lines(lines: LineReader<'a>) -> Self {
        Self { lines, is_text: true, frame: None, has_ended: false }
    }

    pub(super) fn into_batches(mut self) -> impl Iterator<Item = Result<DiffEntryBatch, Error>> {
        std::iter::from_fn(move || self.read_batch().transpose())
    }

    fn read_batch(&mut self) -> Result<Option<DiffEntryBatch>, Error> {
        let mut batch = DiffEntryBatch { entries: Vec::with_capacity(BATCH_SIZE), ..DiffEntryBatch::default() };
        while batch.entries.len() < BATCH_SIZE {
            if self.lines.read_next_line()? {
                self.parse_line(&mut batch)?;
            } else if self.has_ended {
                break;
            } else if self.frame.is_some() {
                return Err(self.lines.create_error(0, "the trace is cut: it stops at this line, with no `end` event"));
            } else {
                return Err(self.lines.create_error(0, "the trace is empty"));
            }
        }
        Ok((!batch.entries.is_empty()).then_some(batch))
    }

    fn parse_line(&mut self, batch: &mut DiffEntryBatch) -> Result<(), Error> {
        let line = self.lines.get_text()?;
        let fields = if self.is_text { TraceFields::from_text(line) } else { TraceFields::from_json(line) };
        let fields = fields.map_err(|(offset, message)| self.create_error(offset, &message))?;
        let kind = self.validate_event(&fields).map_err(|message| self.create_error(0, &message))?;
        // A text trace has several `end` lines, and the reason comes last.
        self.has_ended = kind == EventKind::End && (!self.is_text || fields.reason.is_some());
        self.frame = Some(Frame(fields.frame));
        if kind == EventKind::End {
            batch.add_final_state(&fields);
        }
        if kind != EventKind::End || self.has_ended {
            batch.add_event(kind, &fields);
        }
        Ok(())
    }

    /// A file whose first line is invalid may be a game's log.
    fn create_error(&self, offset: usize, message: &str) -> Error {
        let mut error = self.lines.create_error(offset, message);
        let help = "if B is a game's log, give `sim diff A B` at least one key, such as `event=event`";
        error.diagnostics[0].help.extend((self.frame.is_none() && !self.is_text).then(|| help.to_owned()));
        error
    }

    /// Returns the event's kind, if it has its required fields and is in a valid order.
    fn validate_event(&self, fields: &TraceFields) -> Result<EventKind, String> {
        let kind_name = &*fields.event.0;
        let kind = EventKind::named(kind_name).ok_or_else(|| format!("`{kind_name:.60}` is not an event kind"))?;
        let missing_field = match kind {
            EventKind::Start | EventKind::End => None,
            EventKind::Counter | EventKind::Signal if fields.name.is_none() => Some("name"),
            EventKind::Counter => fields.value.is_none().then_some("value"),
            EventKind::Signal => None,
            _ if fields.actor.is_none() => Some("actor"),
            _ => (kind.is_contact() && fields.other.is_none()).then_some("other"),
        };
        Err(match (self.frame, missing_field, fields.version) {
            _ if self.has_ended => "this line comes after the trace's `end`".into(),
            (None, ..) if kind != EventKind::Start => "the trace is cut: it does not start with a `start` event".into(),
            (Some(_), ..) if kind == EventKind::Start => {
                "the trace is cut: another starts here, before its `end`".into()
            }
            (Some(frame), ..) if frame.0 > fields.frame => format!("frame {} comes after frame {frame}", fields.frame),
            (_, Some(field), _) => format!("this `{kind_name}` event has no `{field}`"),
            (None, _, Some(version)) if version != TRACE_VERSION => {
                format!("this trace is of version {version}, and only version {TRACE_VERSION} can be read")
            }
            _ => return Ok(kind),
        })
    }
}

impl DiffEntryBatch {
    pub fn add_event(&mut self, kind: EventKind, fields: &TraceFields) {
        let entry_kind = match kind {
            EventKind::Collision | EventKind::Wall if fields.run_start_frame.is_some() => EntryKind::Run,
            EventKind::Collision | EventKind::Wall | EventKind::Move => EntryKind::Repeatable,
            _ => EntryKind::Single,
        };
        let payload =
            fields.pos.map(|position| DiffPayload::Position(position.into())).or(fields.value.map(DiffPayload::Value));
        let [name, actor, other] =
            [&fields.name, &fields.actor, &fields.other].map(|token| get_text(token).map(Cow::from));
        self.add_entry(
            DiffKey { kind, name, bodies: [actor, other] },
            entry_kind,
            payload.unwrap_or(DiffPayload::None),
            fields,
        );
        self.fps = self.fps.or(fields.fps);
    }

    fn add_final_state(&mut self, fields: &TraceFields) {
        for (name, &value) in fields.counters.iter().flatten() {
            let key = DiffKey { kind: EventKind::End, name: Some(name.into()), bodies: [None, None] };
            self.add_entry(key, EntryKind::FinalState, DiffPayload::Value(value), fields);
        }
        for pair in fields.touching.iter().flatten() {
            let bodies = pair.each_ref().map(|body| Some(Cow::from(&*body.0)));
            self.add_entry(
                DiffKey { kind: EventKind::End, name: None, bodies },
                EntryKind::FinalState,
                DiffPayload::None,
                fields,
            );
        }
    }

    fn add_entry(&mut self, key: DiffKey, kind: EntryKind, payload: DiffPayload, fields: &TraceFields) {
        let key_start = self.keys.len();
        let is_swapped = key.encode_into(&mut self.keys);
        let (key_end, last_frame, fps) = (self.keys.len(), Frame(fields.frame), fields.fps.map(|fps| fps.to_string()));
        let [cause, room, reason, level] = [&fields.cause, &fields.room, &fields.reason, &fields.level].map(get_text);
        let details: [_; DETAIL_NAMES.len()] = [cause, room, reason, fps.as_deref(), level];
        let details = (kind != EntryKind::FinalState && details.iter().any(Option::is_some)).then(|| {
            encode_tokens(&details, &mut self.keys);
            key_end..self.keys.len()
        });
        self.entries.push(DiffEntry {
            key: key_start..key_end,
            is_swapped,
            details,
            kind,
            first_frame: fields.run_start_frame.unwrap_or(last_frame),
            last_frame,
            payload,
            path_hash: 0,
        });
    }

    pub fn decode_key(&self, index: usize) -> DiffKey<'_> {
        let entry = &self.entries[index];
        DiffKey::decode(&self.keys[entry.key.clone()], entry.is_swapped)
    }

    pub fn intern_entry(&self, index: usize, keys: &mut Interner) -> DiffEntry {
        let DiffEntry { key, is_swapped, details, kind, first_frame, last_frame, payload, path_hash } =
            self.entries[index].clone();
        let mut intern_range = |range: Range<usize>| keys.intern_name(&self.keys[range]);
        let (key, details) = (intern_range(key), details.map(intern_range));
        DiffEntry { key, is_swapped, details, kind, first_frame, last_frame, payload, path_hash }
    }
}

fn get_text<'a>(token: &'a Option<BorrowedString>) -> Option<&'a str> {
    token.as_ref().map(|token| &*token.0)
}
