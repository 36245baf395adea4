//! The human-readable trace: aligned columns, with each run of identical `collision` or `wall` events on one line.
//!
//! The line of an event run is written when the run ends, so that only the open runs are kept in memory.

use super::buffer::OutputBuffer;
use super::{CHUNK_SIZE, TRACE_VERSION, format_counter_name, number};
use crate::map::{BodyId, Frame, RoomId};
use crate::parser::{EventKind, printable};
use crate::runner::{Filter, Reason, Sink};
use crate::world::{Event, World};
use anstyle::{AnsiColor, Style};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::fmt::NumBuffer;
use std::io::{self, Write};
use unicode_width::UnicodeWidthStr;

/// Column widths are fixed, so that one new or renamed body does not shift every line of a snapshot. A longer cell
/// shifts the rest of its line.
const FRAME_WIDTH: usize = 9;
const KIND_WIDTH: usize = 9;
const NAME_WIDTH: usize = 16;

/// Events on consecutive frames are merged if this key is equal.
type TextRunKey = (BodyId, Option<BodyId>, Option<RoomId>);

#[derive(Clone, Copy)]
struct EventRun {
    first_frame: Frame,
    last_frame: Frame,
    last_event: Event,
    /// Runs that end on the same frame are written in the order that they began.
    sequence_number: u64,
}

/// Writes a run as aligned text.
pub struct Text<W> {
    output: W,
    filter: Filter,
    use_color: bool,
    buffer: OutputBuffer,
    open_runs: FxHashMap<TextRunKey, EventRun>,
    sequence_counter: u64,
    ended_runs: Vec<EventRun>,
}

fn get_run_key(event: &Event) -> Option<TextRunKey> {
    match event {
        Event::Collision(contact) => Some((contact.actor, Some(contact.other), None)),
        Event::Wall(bump) => Some((bump.actor, None, bump.room)),
        _ => None,
    }
}

fn get_style(kind: EventKind) -> Style {
    match kind {
        EventKind::Touch => AnsiColor::Green.on_default().bold(),
        EventKind::Release => AnsiColor::Blue.on_default().bold(),
        EventKind::Collision | EventKind::Move => Style::new().dimmed(),
        EventKind::Wall | EventKind::Floor | EventKind::Ceiling => AnsiColor::Yellow.on_default(),
        EventKind::Stuck | EventKind::Bounds => AnsiColor::Red.on_default().bold(),
        EventKind::Counter | EventKind::Signal => AnsiColor::Cyan.on_default(),
        EventKind::Start | EventKind::End => Style::new().bold(),
        _ => AnsiColor::Magenta.on_default(),
    }
}

/// Quotes `name` as a JSON string if necessary, so that it parses as one token.
pub(crate) fn quote_name(name: &str) -> Cow<'_, str> {
    let is_unquoted =
        |character: char| character.is_ascii_graphic() && !"\"()=".contains(character) || character.is_alphanumeric();
    if name.chars().all(is_unquoted) {
        name.into()
    } else {
        printable(&serde_json::Value::from(name).to_string()).into_owned().into()
    }
}

impl<W: Write> Text<W> {
    /// Writes ANSI color codes if `use_color` is true.
    pub fn new(output: W, filter: Filter, use_color: bool) -> Self {
        Self {
            output,
            filter,
            use_color,
            buffer: OutputBuffer::default(),
            open_runs: FxHashMap::default(),
            sequence_counter: 0,
            ended_runs: Vec::new(),
        }
    }

    /// `space_count` must not exceed the width of the widest column.
    fn write_padding(&mut self, space_count: usize) {
        let end = self.buffer.len() + space_count;
        self.buffer.append([b' '; NAME_WIDTH + 2]);
        self.buffer.truncate(end);
    }

    /// Writes the frame and event columns.
    fn write_line_prefix(&mut self, first_frame: Frame, last_frame: Frame, kind: EventKind) -> io::Result<()> {
        let (mut first_digits, mut last_digits) = (NumBuffer::new(), NumBuffer::new());
        let frames = if first_frame == last_frame {
            ["", "", last_frame.0.format_into(&mut last_digits)]
        } else {
            [first_frame.0.format_into(&mut first_digits), "-", last_frame.0.format_into(&mut last_digits)]
        };
        self.write_padding(FRAME_WIDTH.saturating_sub(frames.iter().map(|part| part.len()).sum()));
        frames.iter().for_each(|part| self.buffer.append(part));
        self.write_padding(2);
        if self.use_color {
            write!(self.buffer, "{0}{1}{0:#}", get_style(kind), kind.word())?;
        } else {
            self.buffer.append(kind.word());
        }
        self.write_padding(KIND_WIDTH + 2 - kind.word().len());
        Ok(())
    }

    fn write_name_cell(&mut self, name: &str) {
        let name = quote_name(name);
        self.buffer.append(&*name);
        self.write_padding(NAME_WIDTH.saturating_sub(if name.is_ascii() { name.len() } else { name.width() }) + 2);
    }

    fn finish_line(&mut self) -> io::Result<()> {
        self.buffer.truncate(self.buffer.trim_ascii_end().len());
        self.buffer.append("\n");
        if self.buffer.len() >= CHUNK_SIZE {
            self.output.write_all(&self.buffer)?;
            self.buffer.truncate(0);
        }
        Ok(())
    }

    fn write_event_line(
        &mut self,
        world: &World,
        first_frame: Frame,
        last_frame: Frame,
        event: &Event,
    ) -> io::Result<()> {
        self.write_line_prefix(first_frame, last_frame, event.kind())?;
        for body in [event.actor(), event.other()] {
            self.write_name_cell(&body.map(|id| world.name(id)).unwrap_or_default());
        }
        if let Some((level, position)) = event.pos().map(|position| world.map().localize_position(position)) {
            for (separator, value) in [(b'(', position.x), (b' ', position.y), (b' ', position.z)] {
                self.buffer.append([separator]);
                number::write_short(&mut self.buffer, value);
            }
            self.buffer.append(b")  ");
            if let Some(level) = level {
                write!(self.buffer, "level={} ", quote_name(level))?;
            }
        }
        let name = quote_name(event.name().map_or("", |name| world.map().spell(name)));
        match *event {
            Event::Start => write!(self.buffer, "version={TRACE_VERSION} fps={}", world.fps())?,
            Event::Counter { value, .. } => write!(self.buffer, "name={name} value={value}")?,
            Event::Signal { .. } => write!(self.buffer, "name={name}")?,
            _ => {}
        }
        if let Some(cause) = event.contact().and_then(|contact| contact.cause) {
            write!(self.buffer, "cause={}", cause.word())?;
        }
        if let Some(room) = event.bump().and_then(|bump| world.room_name(bump.room?)) {
            write!(self.buffer, "room={}", quote_name(room))?;
        }
        self.finish_line()
    }

    /// Writes the runs that ended before `frame`.
    fn end_runs(&mut self, world: &World, frame: Frame) -> io::Result<()> {
        let mut ended_runs = std::mem::take(&mut self.ended_runs);
        ended_runs.extend(self.open_runs.extract_if(|_, run| run.last_frame < frame).map(|(_, run)| run));
        ended_runs.sort_unstable_by_key(|run| run.sequence_number);
        ended_runs
            .drain(..)
            .try_for_each(|run| self.write_event_line(world, run.first_frame, run.last_frame, &run.last_event))?;
        self.ended_runs = ended_runs;
        Ok(())
    }
}

impl<W: Write> Sink for Text<W> {
    fn frame(&mut self, world: &World) -> io::Result<()> {
        let frame = world.frame();
        // Extend the continuing runs first, so that the ended runs can be written before this frame's lines.
        for event in world.events().iter().filter(|event| self.filter.shows(world, event)) {
            if let Some(run_key) = get_run_key(event) {
                self.sequence_counter += 1;
                let run = self.open_runs.entry(run_key).or_insert(EventRun {
                    first_frame: frame,
                    last_frame: frame,
                    last_event: *event,
                    sequence_number: self.sequence_counter,
                });
                (run.last_frame, run.last_event) = (frame, *event);
            }
        }
        self.end_runs(world, frame)?;
        for event in world.events() {
            if let Event::Release(contact) = event
                && let Some(run) = self.open_runs.remove(&(contact.actor, Some(contact.other), None))
            {
                self.write_event_line(world, run.first_frame, run.last_frame, &run.last_event)?;
            }
            if get_run_key(event).is_none() && self.filter.shows(world, event) {
                self.write_event_line(world, frame, frame, event)?;
            }
        }
        Ok(())
    }

    /// Writes an `end` line for each counter, one for each open contact, and finally one for `reason`.
    fn end(&mut self, world: &World, reason: Reason) -> io::Result<()> {
        let frame = world.frame();
        self.end_runs(world, frame + 1)?;
        let counters = world.counters().map(|(owner, name, value)| {
            (None, format!("counter={} value={value}", quote_name(&format_counter_name(world, owner, name))))
        });
        let filter = self.filter.clone();
        let touching = filter.iter_open_contacts(world).map(|pair| (Some(pair), "touching".to_owned()));
        for (pair, text) in counters.chain(touching).chain([(None, format!("reason={}", reason.word()))]) {
            self.write_line_prefix(frame, frame, EventKind::End)?;
            for body in [pair.map(|pair| pair.0), pair.map(|pair| pair.1)] {
                self.write_name_cell(&body.map(|id| world.name(id)).unwrap_or_default());
            }
            self.buffer.append(text);
            self.finish_line()?;
        }
        self.output.write_all(&self.buffer)?;
        self.output.flush()
    }
}
