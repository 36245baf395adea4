//! The events of a run and their order, without frames or positions.
//!
//! Two events are ordered only if they share a subject: a body or a global counter. So two runs are equivalent exactly
//! if each subject has the same sequence of events in both, and those sequences are all that is stored.

mod difference;
mod line;

pub use difference::OrderDifference;

use super::line_reader::LineReader;
use crate::parser::{Error, Interner, Name};
use crate::runner::{Reason, Sink};
use crate::world::World;
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io::{self, BufWriter, Write};

/// Records the events of a run and their order, as `snapshot order` stores them.
///
/// ```
/// use mapsim::{Map, World, check::EventOrder};
///
/// let record_order = |speed: u32| -> Result<EventOrder, Box<dyn std::error::Error>> {
///     let text = format!("trigger exit (0 0 90) 9 \n player (0 0 0) speed={speed} \n script player: goto exit");
///     let mut order = EventOrder::default();
///     mapsim::run(&mut World::new(&Map::parse(&text)?)?, None, &mut order)?;
///     Ok(order)
/// };
/// assert!(record_order(100)?.find_difference(&record_order(300)?).is_none());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default)]
pub struct EventOrder {
    /// The text of each distinct event.
    lines: Interner,
    /// By the index of the line's name.
    line_records: Vec<LineRecord>,
    subjects: Interner,
    /// By the index of the subject's name: the subject, and its events in order.
    sequences: Vec<(Name, Vec<Name>)>,
}

#[derive(Debug)]
struct LineRecord {
    line: Name,
    /// Indices of `sequences`. There is at least one.
    subject_indices: SmallVec<usize, 2>,
    occurrence_count: u64,
}

impl EventOrder {
    /// Reads the remaining `lines` of an order snapshot.
    pub(super) fn from_order_lines(mut lines: LineReader) -> Result<Self, Error> {
        let mut order = Self::default();
        while lines.read_next_line()? {
            let text = line::normalize_order_line(lines.get_text()?);
            order.add_line(&text.ok_or_else(|| lines.create_error(0, "this is not an event of an order snapshot"))?);
        }
        Ok(order)
    }

    /// Reads the remaining `lines` of a text trace. Those of a kind that order snapshots omit are kept, but unordered.
    pub(super) fn from_trace_lines(mut lines: LineReader) -> Result<Self, Error> {
        let mut order = Self::default();
        while lines.read_next_line()? {
            order.add_line(&line::strip_frames_and_position(lines.get_text()?));
        }
        Ok(order)
    }

    fn add_line(&mut self, text: &str) {
        let line = self.lines.intern_name(text);
        if line.to_index() == self.line_records.len() {
            let subject_indices = line::list_subjects(text).into_iter().map(|text| self.intern_subject(text)).collect();
            self.line_records.push(LineRecord { line, subject_indices, occurrence_count: 0 });
        }
        let record = &mut self.line_records[line.to_index()];
        record.occurrence_count += 1;
        record.subject_indices.iter().for_each(|&index| self.sequences[index].1.push(line));
    }

    fn intern_subject(&mut self, text: &str) -> usize {
        let subject = self.subjects.intern_name(text);
        if subject.to_index() == self.sequences.len() {
            self.sequences.push((subject, Vec::new()));
        }
        subject.to_index()
    }

    /// Writes the lexicographically least of the equivalent orders, so that equivalent runs give the same bytes.
    pub(super) fn write_lines(&self, writer: impl Write) -> io::Result<()> {
        let mut writer = BufWriter::new(writer);
        let mut pending: Vec<&[Name]> = self.sequences.iter().map(|(_, lines)| lines.as_slice()).collect();
        let get_subjects = |line: Name| &self.line_records[line.to_index()].subject_indices;
        // An event is ready once it is first in the sequence of each of its subjects.
        let create_entry = |line: Name, pending: &[&[Name]]| {
            let is_ready = get_subjects(line).iter().all(|&index| pending[index].first() == Some(&line));
            is_ready.then(|| Reverse((self.lines.resolve_name(line), line)))
        };
        let mut ready: BinaryHeap<_> =
            self.line_records.iter().filter_map(|record| create_entry(record.line, &pending)).collect();
        while let Some(Reverse((text, line))) = ready.pop() {
            writeln!(writer, "{text}")?;
            let mut successors = SmallVec::<Name, 2>::new();
            for &index in get_subjects(line) {
                pending[index] = &pending[index][1..];
                successors.extend(pending[index].first().copied());
            }
            successors.dedup();
            ready.extend(successors.into_iter().filter_map(|successor| create_entry(successor, &pending)));
        }
        writer.flush()
    }
}

impl Sink for EventOrder {
    fn frame(&mut self, world: &World) -> io::Result<()> {
        let lines = world.events().iter().filter_map(|event| line::format_event(world, event));
        lines.for_each(|text| self.add_line(&text));
        Ok(())
    }

    fn end(&mut self, _: &World, _: Reason) -> io::Result<()> {
        Ok(())
    }
}
