//! JSON Lines, or one JSON document.

mod background;
mod batch;
mod encoder;
mod name_cache;

use crate::map::Map;
use crate::runner::{Filter, Reason, Sink};
use crate::world::World;
use background::BackgroundJsonSink;
use batch::EventBatch;
use encoder::JsonEncoder;
use std::io::{self, Write};
use std::thread::Scope;

/// Writes a run as JSON.
pub struct Json<W> {
    output: W,
    filter: Filter,
    batch: EventBatch,
    encoder: JsonEncoder,
}

impl<W: Write> Json<W> {
    /// Writes one event per line.
    pub fn lines(output: W, filter: Filter) -> Self {
        Self { output, filter, batch: EventBatch::default(), encoder: JsonEncoder::new(false) }
    }

    /// Writes one document, with the events grouped by frame.
    pub fn document(output: W, filter: Filter) -> Self {
        Self { encoder: JsonEncoder::new(true), ..Self::lines(output, filter) }
    }

    /// Writes the same bytes, but encodes a long trace on a thread of `scope`, concurrently with the simulation. `map`
    /// must be the map of the simulated world.
    pub fn in_background<'s>(self, scope: &'s Scope<'s, '_>, map: &'s Map) -> impl Sink + 's
    where
        W: Send + 's,
    {
        BackgroundJsonSink::new(self.output, self.filter, self.batch, self.encoder, scope, map)
    }
}

impl<W: Write> Sink for Json<W> {
    fn frame(&mut self, world: &World) -> io::Result<()> {
        self.batch.collect_events(world, &self.filter, |batch| {
            batch.write_events(&mut self.encoder, world.map(), &mut self.output)
        })
    }

    fn end(&mut self, world: &World, reason: Reason) -> io::Result<()> {
        self.batch.write_events(&mut self.encoder, world.map(), &mut self.output)?;
        self.encoder.write_end(world, reason, &self.filter, &mut self.output)
    }
}
