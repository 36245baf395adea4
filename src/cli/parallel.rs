//! Parallel processing with results in input order.

use super::outcome::CommandError;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::sync::mpsc;

/// Runs `process` on `items` in parallel, and passes each result to `consume` as soon as all earlier ones are consumed.
pub fn map_parallel_ordered<T: Sync, R: Send>(
    items: &[T],
    process: impl Fn(&T) -> R + Sync,
    mut consume: impl FnMut(&T, R) -> Result<(), CommandError>,
) -> Result<(), CommandError> {
    let process = &process;
    std::thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        let indexed_items = items.iter().enumerate().par_bridge();
        scope.spawn(move || indexed_items.try_for_each(|(index, item)| sender.send((index, process(item))).ok()));
        let (mut pending_results, mut next_index) = (BTreeMap::new(), 0);
        for (index, result) in receiver {
            pending_results.insert(index, result);
            while let Some(result) = pending_results.remove(&next_index) {
                consume(&items[next_index], result)?;
                next_index += 1;
            }
        }
        Ok(())
    })
}
