//! Compares the contacts of a trace with those that a game logged.

use super::change::{ComparedFormats, EntryComparator};
use super::difference::{ChangeSet, Difference};
use super::echoes::extract_echoes;
use super::entry::DiffEntry;
use super::event_key::{DiffKey, is_log_alias, list_log_aliases};
use super::fields::{BorrowedString, TraceFields};
use super::matching::{EntryMatcher, NEW, OLD};
use super::reader::{DiffEntryBatch, Trace};
use super::tolerance::{DiffTolerance, require_fps};
use crate::map::game_log::{AXIS_FIELDS, LogField, LogReader, LogRow, prefix_row_number};
use crate::map::{FileLoader, Frame};
use crate::parser::syntax::{LogOptions, LogPurpose};
use crate::parser::{
    Error, EventKind, Interner, MAX_ERROR_COUNT, SourceFile, SourceMap, Span, SpannedError, create_read_error,
};
use std::collections::BTreeSet;
use std::io::Read;
use std::sync::Arc;

const CONTACT_KINDS: [EventKind; 2] = [EventKind::Touch, EventKind::Release];

/// The limit on the values of the event column that an error lists.
const MAX_LISTED_VALUE_COUNT: usize = 20;

/// A game's own log of events, in CSV or JSON Lines.
pub struct GameLog {
    sources: SourceMap,
    source: Arc<SourceFile>,
    options: LogOptions,
}

/// The result of [`diff_log`].
#[derive(Debug)]
#[non_exhaustive]
pub struct LogComparison {
    /// `None` if the log has the events of the trace.
    pub difference: Option<Difference>,
    /// `touch` or `release`, if the log has no such row and the trace's were therefore not compared.
    pub uncompared_kind: Option<EventKind>,
}

/// The rows of a log that are contacts.
#[derive(Default)]
struct LogEvents {
    batch: DiffEntryBatch,
    /// By entry, the frame or time of its row.
    times: Vec<(f64, Span)>,
    /// By index in [`CONTACT_KINDS`].
    has_kind: [bool; 2],
    /// The values of the event column in other rows.
    skipped_values: BTreeSet<String>,
}

impl GameLog {
    /// `name` identifies `input` in error messages. Each of `keys` is `KEY=VALUE`, as for `sim diff`.
    pub fn read(name: &str, input: impl Read, keys: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        let mut options = LogOptions::default();
        for argument in keys {
            let argument = argument.as_ref();
            let create_error = || Error::new(format!("expected `KEY=VALUE`, found `{argument:.60}`"));
            let (key, value) = argument.split_once('=').ok_or_else(create_error)?;
            options.set_key(key, value, LogPurpose::Diff).map_err(Error::new)?;
        }
        options.validate_combination().map_err(Error::new)?;
        let text = FileLoader::default().read_stream(input, 0).map_err(|cause| create_read_error(name, cause))?;
        let mut sources = SourceMap::default();
        Ok(Self { source: sources.add_file(name.to_owned(), None, text), sources, options })
    }

    /// The contacts in order of frame, and whether any is of each of [`CONTACT_KINDS`].
    fn read_entries(
        &self,
        fps: Option<u32>,
        has_distance: bool,
        keys: &mut Interner,
    ) -> Result<(Vec<DiffEntry>, [bool; 2]), Error> {
        use LogField::{Actor, Event, Level, Other, Time, X, Y, Z};
        if self.source.text.trim().is_empty() {
            return Err(Error::new(format!("`{}` is empty", self.source.name)));
        }
        let convert_error = |error| Error::from(self.sources.create_diagnostic(error));
        let options = &self.options;
        // Columns of coordinates may be in any unit, so they are read only on request.
        let reads_position = has_distance || options.has_position_keys();
        let optional_fields: &[_] =
            if reads_position { &[Actor, Other, Level, X, Y, Z] } else { &[Actor, Other, Level] };
        let mut reader =
            LogReader::new(&self.source, options, &[Time, Event], optional_fields).map_err(convert_error)?;
        let mut events = LogEvents::default();
        let errors = reader.read_rows(|row| events.add_row(row, options, reads_position));
        let mut extra_fields = Vec::from_iter(AXIS_FIELDS.into_iter().filter(|_| options.has_position_keys()));
        if !reader.has_field(Event) || !reader.has_field(Actor) && !reader.has_field(Other) {
            extra_fields.extend([Actor, Other]);
        }
        reader.validate_columns(&extra_fields).map_err(convert_error)?;
        self.report_row_errors(errors)?;
        if events.times.is_empty() {
            return Err(self.create_no_events_error(&events.skipped_values));
        }
        let mut entries = Vec::with_capacity(events.times.len());
        let clock = reader.get_clock().map(|clock| require_fps(fps).map(|fps| (clock, fps))).transpose()?;
        for (index, &(time, span)) in events.times.iter().enumerate() {
            let frame = clock.map_or(Ok(time), |(clock, fps)| clock.find_frame(time, fps));
            let frame = Frame(frame.map_err(|message| convert_error(SpannedError::new(span, message)))? as u64);
            entries.push(DiffEntry { first_frame: frame, last_frame: frame, ..events.batch.intern_entry(index, keys) });
        }
        entries.sort_by_key(|entry| entry.first_frame);
        Ok((entries, events.has_kind))
    }

    fn report_row_errors(&self, errors: Vec<SpannedError>) -> Result<(), Error> {
        let more = errors.len() > MAX_ERROR_COUNT;
        let errors = errors.into_iter().take(MAX_ERROR_COUNT).map(|error| prefix_row_number(error, &self.sources));
        let diagnostics: Vec<_> = errors.map(|error| self.sources.create_diagnostic(error)).collect();
        if diagnostics.is_empty() { Ok(()) } else { Err(Error { diagnostics, more }) }
    }

    fn create_no_events_error(&self, values: &BTreeSet<String>) -> Error {
        let ([touch_value, release_value], name) = (self.options.get_contact_values(), &self.source.name);
        let mut error = Error::new(format!("`{name}` has no row whose event is `{touch_value}` or `{release_value}`"));
        let values: Vec<_> = values.iter().map(|value| format!("`{value:.40}`")).collect();
        error.diagnostics[0].help.extend(
            (!values.is_empty()).then(|| {
                format!("its events are {}; name two with the keys `touch=` and `release=`", values.join(", "))
            }),
        );
        error
    }
}

impl LogEvents {
    fn add_row(&mut self, row: &LogRow, options: &LogOptions, reads_position: bool) -> Result<(), SpannedError> {
        let Some(value) = row.get_text(LogField::Event) else { return Ok(()) };
        let Some(kind_index) = options.get_contact_values().iter().position(|name| name.eq_ignore_ascii_case(value))
        else {
            if self.skipped_values.len() < MAX_LISTED_VALUE_COUNT && !self.skipped_values.contains(value) {
                self.skipped_values.insert(value.to_owned());
            }
            return Ok(());
        };
        let [actor, other, level] = [LogField::Actor, LogField::Other, LogField::Level]
            .map(|field| row.get_text(field).map(|text| BorrowedString(text.into())));
        if actor.is_none() && other.is_none() {
            return Err(row.create_error("the row names no body"));
        }
        let has_position = match options.has_position_keys() {
            true => row.has_position(),
            false => AXIS_FIELDS.iter().all(|&field| row.get_text(field).is_some()),
        };
        let pos = match has_position {
            true => Some(row.parse_position()?.into()),
            false => row
                .get_json_field("pos")
                .and_then(|pos| serde_json::from_str(pos.get()).ok())
                .filter(|_| !reads_position),
        };
        self.times.push((row.parse_time()?, row.span));
        self.has_kind[kind_index] = true;
        self.batch
            .add_event(CONTACT_KINDS[kind_index], &TraceFields { actor, other, level, pos, ..TraceFields::default() });
        Ok(())
    }
}

/// Finds the `touch` and `release` events of `trace` that the game missed, which have `vanished`, and those that it
/// doubled or invented, which have `appeared`.
///
/// ```
/// use mapsim::check::{GameLog, Trace, diff_log};
///
/// let trace = r#"{"frame":0,"event":"start","version":1,"fps":60}
///                {"frame":17,"event":"touch","actor":"player","other":"coin#2"}
///                {"frame":25,"event":"touch","actor":"player","other":"exit"}
///                {"frame":30,"event":"end","reason":"frames"}"#;
/// let log = GameLog::read("log", "tick,event,other\n18,enter,coin".as_bytes(), ["frame=tick", "touch=enter"])?;
/// let comparison = diff_log(Trace::json_lines("trace", trace.as_bytes())?, &log, "1f".parse().ok())?;
/// assert!(comparison.difference.unwrap().to_string().ends_with("vanished (1):\n  touch player exit: frame 25"));
/// # Ok::<(), mapsim::Error>(())
/// ```
pub fn diff_log(trace: Trace, log: &GameLog, tolerance: Option<DiffTolerance>) -> Result<LogComparison, Error> {
    let mut keys = Interner::default();
    let (mut expected, fps) = read_trace_contacts(trace, log.options.body.as_deref(), &mut keys)?;
    let has_distance = tolerance.is_some_and(|tolerance| tolerance.distance.is_some());
    let (mut actual, has_kind) = log.read_entries(fps, has_distance, &mut keys)?;
    extract_echoes(&mut actual, &keys);
    let mut echoes = extract_echoes(&mut expected, &keys);
    let absent_kind = has_kind.iter().position(|has_kind| !has_kind).map(|index| CONTACT_KINDS[index]);
    let total_count = expected.len();
    expected.retain(|entry| absent_kind.is_none_or(|kind| kind != entry.decode_key(&keys).kind));
    let required_count = expected.len();
    expected.append(&mut echoes);

    let (entries, max_shift) = ([expected, actual], tolerance.map_or(Ok(0), |tolerance| tolerance.get_max_shift(fps))?);
    let mut matcher = EntryMatcher::new(&entries, max_shift);
    let [groups, echo_groups] = [0..required_count, required_count..entries[OLD].len()]
        .map(|range| matcher.group_by_pattern(NEW, range, &keys, |key: DiffKey| key.list_patterns(list_log_aliases)));
    matcher.pair_groups(&groups, &echo_groups);
    let mut partners = matcher.partners;
    partners[OLD].truncate(required_count);
    let comparator = EntryComparator { keys, formats: ComparedFormats::TraceAndLog, tolerance, max_shift };
    let list = comparator.list_changes(&entries, &partners);
    Ok(LogComparison {
        difference: Difference::from_changes(ChangeSet { comparator, entries, list }, None),
        uncompared_kind: absent_kind.filter(|_| required_count < total_count),
    })
}

/// The `touch` and `release` events of `trace`, only those of `body` if it is given, and its frame rate.
fn read_trace_contacts(
    trace: Trace,
    body: Option<&str>,
    keys: &mut Interner,
) -> Result<(Vec<DiffEntry>, Option<u32>), Error> {
    let (mut entries, mut fps) = (Vec::new(), None);
    for batch in trace.into_batches() {
        let batch = batch?;
        fps = fps.or(batch.fps);
        let is_selected = |&index: &usize| {
            let key = batch.decode_key(index);
            let has_body = |alias| key.bodies.iter().flatten().any(|body| is_log_alias(alias, body));
            CONTACT_KINDS.contains(&key.kind) && body.is_none_or(has_body)
        };
        entries.extend((0..batch.entries.len()).filter(is_selected).map(|index| batch.intern_entry(index, keys)));
    }
    Ok((entries, fps))
}
