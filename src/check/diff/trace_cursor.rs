//! Reads one trace frame by frame, and merges repeated events into runs as the text format does.

use super::entry::{DiffEntry, EntryKind};
use super::reader::DiffEntryBatch;
use crate::map::Frame;
use crate::parser::{Error, Interner, Name};
use rustc_hash::FxHashMap;
use std::sync::mpsc::Receiver;

pub struct TraceCursor {
    batches: Receiver<Result<DiffEntryBatch, Error>>,
    batch: DiffEntryBatch,
    next_index: usize,
    /// The entries of the current frame.
    entries: Vec<DiffEntry>,
    /// The runs that include the previous frame.
    open_runs: FxHashMap<(Name, bool, Option<Name>), DiffEntry>,
    completed: Vec<DiffEntry>,
    pub fps: Option<u32>,
}

impl TraceCursor {
    pub fn new(batches: Receiver<Result<DiffEntryBatch, Error>>) -> Self {
        Self {
            batches,
            batch: DiffEntryBatch::default(),
            next_index: 0,
            entries: vec![],
            open_runs: FxHashMap::default(),
            completed: vec![],
            fps: None,
        }
    }

    /// Returns the next frame that has an event or ends a run.
    pub fn peek_next_frame(&mut self) -> Result<Option<Frame>, Error> {
        Ok(self.peek_entry_frame()?.or_else(|| (!self.open_runs.is_empty()).then_some(Frame(u64::MAX))))
    }

    fn peek_entry_frame(&mut self) -> Result<Option<Frame>, Error> {
        if self.next_index == self.batch.entries.len()
            && let Ok(batch) = self.batches.recv()
        {
            (self.batch, self.next_index) = (batch?, 0);
            self.fps = self.fps.or(self.batch.fps);
        }
        Ok(self.batch.entries.get(self.next_index).map(|entry| entry.last_frame))
    }

    /// Returns the entries of `frame`, in trace order.
    pub fn read_frame(&mut self, frame: Frame, keys: &mut Interner) -> Result<&[DiffEntry], Error> {
        self.entries.clear();
        while self.peek_entry_frame()? == Some(frame) {
            self.entries.push(self.batch.intern_entry(self.next_index, keys));
            self.next_index += 1;
        }
        Ok(&self.entries)
    }

    /// Returns the entries that are complete after `frame`: its single events, and the runs that ended before it.
    pub fn merge_runs(&mut self, frame: Frame) -> &mut [DiffEntry] {
        self.completed.clear();
        for &entry in &self.entries {
            let run_key = (entry.key, entry.is_swapped, entry.details);
            if entry.kind != EntryKind::Repeatable {
                self.completed.push(entry);
            } else if let Some(run) = self.open_runs.get_mut(&run_key).filter(|run| run.last_frame + 1 >= frame) {
                (run.path_hash, run.last_frame, run.payload) =
                    (run.payload.update_hash(run.path_hash), frame, entry.payload);
            } else {
                self.completed.extend(self.open_runs.insert(run_key, DiffEntry { kind: EntryKind::Run, ..entry }));
            }
        }
        if !self.open_runs.is_empty() {
            let ended_runs = self.open_runs.extract_if(|_, run| run.last_frame < frame || frame.0 == u64::MAX);
            self.completed.extend(ended_runs.map(|(_, run)| run));
            // `extract_if` is linear in the capacity, so one frame with many runs must not slow the later frames.
            self.open_runs.shrink_to(4 * self.open_runs.len() + 64);
        }
        &mut self.completed
    }
}
