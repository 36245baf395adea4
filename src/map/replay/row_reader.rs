//! Interprets the rows of a game's log, or of the trace of a run, as a recording.

use super::{Keyframe, KeyframeKind, ReplayLog, ReplayRow, TraceData, TraceEvent};
use crate::map::game_log::{LogField, LogReader, LogRow, validate_position};
use crate::parser::syntax::LogOptions;
use crate::parser::{EventKind, LevelTable, MAX_FPS, SourceFile, Span, SpannedError, TRACE_VERSION};
use glam::DVec3;
use serde::Deserialize;
use serde_json::value::RawValue;

struct RecordingBuilder<'a> {
    recording: ReplayLog,
    levels: &'a LevelTable,
    /// Whether the `end` event of a trace has been read.
    has_ended: bool,
    /// The actors and row indices of the latest jumps, which precede the moves of their frame if a move follows.
    recent_jumps: Vec<(String, usize)>,
}

/// In a game, each position is relative to the one of `levels` that its row names. Invalid rows are listed in the
/// result, and the error is one of the whole file.
pub fn read_recording(
    source: &SourceFile,
    options: &LogOptions,
    levels: &LevelTable,
) -> Result<ReplayLog, SpannedError> {
    use LogField::{Actor, Event, Level, Time, X, Y, Z};
    let mut required_fields = vec![Time, Actor, X, Y, Z];
    required_fields.extend((levels.count_levels() > 1).then_some(Level));
    let mut reader = LogReader::new(source, options, &required_fields, &[Event])?;
    let recording = ReplayLog { options: options.clone(), ..ReplayLog::default() };
    let mut builder = RecordingBuilder { recording, levels, has_ended: false, recent_jumps: Vec::new() };
    let mut last_span = Span::default();
    let mut errors = reader.read_rows(|row| {
        last_span = row.span;
        builder.add_row(row)
    });
    if builder.recording.trace.is_none() {
        reader.validate_columns(&[])?;
    } else if !builder.has_ended && errors.is_empty() {
        errors.push(SpannedError::new(last_span, "the trace is truncated: it stops at this line, with no `end` event"));
    }
    Ok(ReplayLog { errors, clock: reader.get_clock(), ..builder.recording })
}

/// A game's log may use the names of a trace's fields for values of any type, so they are read only in a trace.
fn parse_trace_field<'a, T: Deserialize<'a>>(row: &LogRow<'a>, name: &str) -> Result<Option<T>, SpannedError> {
    let parse_value = |value: &'a RawValue| {
        serde_json::from_str(value.get())
            .map_err(|_| row.create_error(format!("its `{name}` is not as a trace writes it")))
    };
    row.get_json_field(name).map(parse_value).transpose()
}

fn find_level_origin(row: &LogRow, levels: &LevelTable) -> Result<DVec3, SpannedError> {
    if levels.count_levels() < 2 {
        return Ok(DVec3::ZERO);
    }
    let name = row.get_text(LogField::Level).ok_or_else(|| row.create_error("the row has no `level`"))?;
    let create_error = || row.create_error(format!("no level is named `{name}`")).with_help(levels.suggest_level(name));
    levels.find_level(name).map(|id| levels.get_origin(id)).ok_or_else(create_error)
}

impl RecordingBuilder<'_> {
    fn add_row(&mut self, log_row: &LogRow) -> Result<(), SpannedError> {
        // In CSV, a column that happens to be named `event` has no effect without the key.
        let has_event_column = log_row.is_json() || self.recording.options.event_column.is_some();
        let event = log_row.get_text(LogField::Event).filter(|_| has_event_column);
        let (kind, span) = (event.and_then(EventKind::named), log_row.span);
        if self.has_ended {
            return Err(log_row.create_error("this line comes after the trace's `end` event"));
        }
        if kind == Some(EventKind::Start)
            && !log_row.has_position()
            && let Some(version) = log_row.get_json_field("version")
        {
            return self.begin_trace(version, log_row);
        }
        if let (Some(trace), Some(EventKind::End)) = (&mut self.recording.trace, kind) {
            (trace.end_frame, self.has_ended) = (log_row.parse_time()?, true);
            return Ok(());
        }
        let is_only_event = match event {
            Some(_) => !log_row.has_position() || log_row.get_text(LogField::Actor).is_none(),
            None => !log_row.has_position() && log_row.has_other_values(),
        };
        if is_only_event && kind != Some(EventKind::Move) {
            return Ok(());
        }
        let (time, actor) = (log_row.parse_time()?, log_row.require_text(LogField::Actor)?);
        let origin = find_level_origin(log_row, self.levels)?;
        let row = ReplayRow::new(time, validate_position(log_row.parse_position()? + origin, span)?, span);
        self.recording.has_move_events |= kind == Some(EventKind::Move);
        if let Some(action @ (EventKind::Teleport | EventKind::Respawn)) = kind {
            let kind = KeyframeKind::Jump { action, precedes_moves: false };
            self.recording.add_row(actor, ReplayRow { keyframe: Keyframe { kind, ..row.keyframe }, span });
            self.recent_jumps.push((actor.to_owned(), self.recording.rows_by_actor[actor].len() - 1));
            return Ok(());
        }
        if self.recording.trace.is_none() {
            self.recording.add_row(actor, row);
            return Ok(());
        }
        let Some(kind) = kind.or(event.is_none().then_some(EventKind::Move)) else { return Ok(()) };
        let event = TraceEvent {
            row,
            kind,
            other: parse_trace_field(log_row, "other")?,
            cause: parse_trace_field(log_row, "cause")?,
            room: parse_trace_field(log_row, "room")?,
        };
        self.add_trace_event(actor, event, origin, parse_trace_field(log_row, "via")?.unwrap_or_default())
    }

    fn begin_trace(&mut self, version: &RawValue, row: &LogRow) -> Result<(), SpannedError> {
        const LOG_HELP: &str = "if it is a game's own log, remove this line";
        let span = row.span;
        if self.recording.trace.is_some() || !self.recording.rows_by_actor.is_empty() {
            return Err(SpannedError::new(span, "a trace starts here, after other rows; a file contains one trace"));
        }
        self.recording.trace = Some(TraceData::default());
        if version.get().parse() != Ok(TRACE_VERSION) {
            let message =
                format!("this trace is of version {:.40}, and only version {TRACE_VERSION} can be read", version.get());
            return Err(SpannedError::new(span, message).with_help(LOG_HELP.to_owned()));
        }
        if self.recording.options != LogOptions::default() {
            let message = "this line marks the file as a trace, and `replay` takes no keys for a trace";
            return Err(SpannedError::new(span, message).with_help(LOG_HELP.to_owned()));
        }
        let fps = parse_trace_field::<u32>(row, "fps")?;
        if let Some(fps) = fps.filter(|fps| !(1..=MAX_FPS).contains(fps)) {
            return Err(SpannedError::new(span, format!("`fps` is {fps}; expected a number from 1 to {MAX_FPS}")));
        }
        self.recording.trace = Some(TraceData { fps: fps.map(f64::from), ..TraceData::default() });
        Ok(())
    }

    fn add_trace_event(
        &mut self,
        actor: &str,
        event: TraceEvent,
        origin: DVec3,
        vertices: Vec<[f64; 3]>,
    ) -> Result<(), SpannedError> {
        use EventKind::{Ceiling, Collision, Floor, Jump, Move, Release, Spawn, Stuck, Touch, Wall};
        let row = event.row;
        if matches!(event.kind, Move | Touch | Collision | Release | Wall | Floor | Ceiling) && event.cause.is_none() {
            for (actor, index) in self.recent_jumps.drain(..) {
                let jump = &mut self.recording.rows_by_actor.get_mut(&actor).expect("each recent jump has a row")
                    [index]
                    .keyframe;
                if let KeyframeKind::Jump { precedes_moves, .. } = &mut jump.kind {
                    *precedes_moves = jump.time == row.keyframe.time;
                }
            }
        }
        match event.kind {
            Move => {
                for vertex in vertices {
                    let position = validate_position(DVec3::from(vertex) + origin, row.span)?;
                    self.recording.add_row(actor, ReplayRow::new(row.keyframe.time, position, row.span));
                }
                self.recording.add_row(actor, row);
            }
            Spawn | Touch | Collision | Release | Wall | Floor | Ceiling | Stuck | Jump => {}
            _ => return Ok(()),
        }
        let events = &mut self.recording.trace.as_mut().expect("`begin_trace` precedes trace events").events;
        match events.get_mut(actor) {
            Some(events) => events.push(event),
            None => _ = events.insert(actor.to_owned(), vec![event]),
        }
        Ok(())
    }
}
