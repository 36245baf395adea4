//! Compares a trace with another, or with a game's log, event by event. Two traces are streamed, and the events of a key
//! are kept in memory only from its first difference on.

mod alignment;
mod change;
mod change_text;
mod difference;
mod echoes;
mod entry;
mod event_key;
mod fields;
mod log_diff;
mod matching;
mod reader;
mod report;
mod tolerance;
mod trace_cursor;
mod unmatched;

pub use difference::Difference;
pub use log_diff::{GameLog, LogComparison, diff_log};
pub use reader::Trace;
pub use tolerance::DiffTolerance;

use crate::parser::{Error, Interner};
use change::{ChangeKind, ComparedFormats, EntryComparator, TraceChange};
use difference::ChangeSet;
use matching::{EntryMatcher, NEW, OLD};
use std::sync::mpsc;
use std::thread;
use trace_cursor::TraceCursor;
use unmatched::UnmatchedEntries;

/// Returns how `new` differs from `old`, or `None` if they have the same events. Fails if a trace is truncated or
/// malformed.
///
/// ```
/// use mapsim::check::{Trace, diff};
///
/// let trace = |frame| format!(
///     r#"{{"frame":0,"event":"start","version":1,"fps":60}}
///        {{"frame":{frame},"event":"touch","actor":"player","other":"exit","pos":[0.0,0.0,9.0]}}
///        {{"frame":30,"event":"end","reason":"frames","counters":{{}},"touching":[]}}"#
/// );
/// let (old, new) = (trace(17), trace(22));
/// let difference = diff(Trace::json_lines("old", old.as_bytes())?, Trace::json_lines("new", new.as_bytes())?)?;
/// assert!(difference.unwrap().to_string().contains("touch player exit: frame 17, now 22"));
/// # Ok::<(), mapsim::Error>(())
/// ```
pub fn diff<'a>(old: Trace<'a>, new: Trace<'a>) -> Result<Option<Difference>, Error> {
    diff_within(old, new, None)
}

/// Like [`diff`], but an event that moved within `tolerance` is no difference, and nor is the order within a frame.
pub fn diff_within<'a>(
    old: Trace<'a>,
    new: Trace<'a>,
    tolerance: Option<DiffTolerance>,
) -> Result<Option<Difference>, Error> {
    let formats = if old.is_text { ComparedFormats::TextTraces } else { ComparedFormats::JsonTraces };
    let mut keys = Interner::default();
    let (UnmatchedEntries { mut entries, reorderings, first_frame, .. }, fps) =
        find_unmatched_entries([old, new], formats, tolerance.is_none(), &mut keys)?;
    for entries in &mut entries {
        entries.sort_by_cached_key(|entry| (entry.key, entry.first_frame, entry.is_swapped));
    }
    let max_shift = tolerance.map_or(Ok(0), |tolerance| tolerance.get_max_shift(fps))?;
    let mut matcher = EntryMatcher::new(&entries, max_shift);
    matcher.pair_traces(&keys);
    let comparator = EntryComparator { keys, formats, tolerance, max_shift };
    let mut list = comparator.list_changes(&entries, &matcher.partners);
    for pair in reorderings {
        list.push(TraceChange {
            kind: ChangeKind::Reordered,
            indices: [OLD, NEW].map(|side| Some(entries[side].len())),
        });
        entries.iter_mut().zip(pair).for_each(|(entries, entry)| entries.push(entry));
    }
    Ok(Difference::from_changes(ChangeSet { comparator, entries, list }, first_frame))
}

/// Also returns the frame rate of the old trace.
fn find_unmatched_entries(
    traces: [Trace; 2],
    formats: ComparedFormats,
    compares_order: bool,
    keys: &mut Interner,
) -> Result<(UnmatchedEntries, Option<u32>), Error> {
    thread::scope(|scope| {
        // Parsing dominates the cost, so each trace is parsed on a separate thread.
        let [mut old, mut new] = traces.map(|trace| {
            let (sender, receiver) = mpsc::sync_channel(4);
            scope.spawn(move || trace.into_batches().try_for_each(|batch| sender.send(batch).ok()));
            TraceCursor::new(receiver)
        });
        let mut unmatched = UnmatchedEntries::default();
        while let Some(frame) = [old.peek_next_frame()?, new.peek_next_frame()?].into_iter().flatten().min() {
            let (old_entries, new_entries) = (old.read_frame(frame, keys)?, new.read_frame(frame, keys)?);
            if compares_order {
                unmatched.compare_order(frame, old_entries, new_entries, formats);
            }
            unmatched.add_entries(old.merge_runs(frame), new.merge_runs(frame));
        }
        Ok((unmatched, old.fps))
    })
}
