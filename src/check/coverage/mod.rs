//! Counts the rules, `if` branches, triggers and links that runs exercise.

mod lcov;
mod report;
mod site;
mod table;

pub use report::CoverageReport;

use crate::map::BodyId;
use crate::runner::{Reason, Sink};
use crate::world::{Event, World};
use std::io;
use std::sync::{Mutex, PoisonError};
use table::CoverageTable;

/// The combined coverage of any number of runs, which may be of different maps and on different threads. What several
/// maps include is counted once.
///
/// ```
/// use mapsim::{Map, World, check::Coverage};
///
/// let map = Map::parse("trigger exit (0 0 90) 9 \n trigger pit (90 0 0) 9 \n player (0 0 0) \n script player: goto exit")?;
/// let coverage = Coverage::default();
/// mapsim::run(&mut World::new(&map)?, None, coverage.create_sink())?;
/// assert_eq!(coverage.into_report().get_percentage(), Some(50.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
pub struct Coverage(Mutex<CoverageTable>);

struct CoverageSink<'a> {
    coverage: &'a Coverage,
    /// By declared body. A spawned copy counts for its original.
    touch_counts: Vec<u64>,
}

impl Coverage {
    /// Returns a sink for one run, which adds that run when it ends.
    pub fn create_sink(&self) -> impl Sink {
        CoverageSink { coverage: self, touch_counts: Vec::new() }
    }

    /// Returns the totals of the runs that have ended.
    pub fn into_report(self) -> CoverageReport {
        CoverageReport::new(self.0.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}

impl CoverageSink<'_> {
    fn record_touch(&mut self, world: &World, id: BodyId) {
        self.touch_counts[world.get_declared_id(id).index()] += 1;
    }
}

impl Sink for CoverageSink<'_> {
    fn frame(&mut self, world: &World) -> io::Result<()> {
        self.touch_counts.resize(world.map().bodies.len(), 0);
        for event in world.events() {
            if let Event::Touch(contact) = event
                && !contact.echo
            {
                self.record_touch(world, contact.actor);
                self.record_touch(world, contact.other);
            }
        }
        Ok(())
    }

    fn end(&mut self, world: &World, _: Reason) -> io::Result<()> {
        let sites = site::list_sites(world, &self.touch_counts);
        self.coverage.0.lock().unwrap_or_else(PoisonError::into_inner).add_sites(world.map(), sites);
        Ok(())
    }
}
