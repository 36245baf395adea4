//! A batch of consecutive events, with all the state that an encoder needs to write them.

use super::encoder::JsonEncoder;
use crate::map::{Frame, InstanceName, Map};
use crate::parser::EventKind;
use crate::print::CHUNK_SIZE;
use crate::print::buffer::OutputBuffer;
use crate::runner::Filter;
use crate::world::{Event, World};
use glam::DVec3;
use std::io::{self, Write};

/// The number of events in a full batch.
pub const BATCH_SIZE: usize = 2048;

/// The state of the trace between two batches.
#[derive(Clone, Copy, Default)]
struct BatchBoundary {
    spawned_count: usize,
    last_frame: Option<Frame>,
}

#[derive(Default)]
pub struct EventBatch {
    start_boundary: BatchBoundary,
    fps: u32,
    spawned: Vec<InstanceName>,
    events: Vec<(Frame, Event)>,
    /// The corners of the `move` events, each with its event's index.
    corners: Vec<(usize, DVec3)>,
    /// The number of events already encoded into `encoded_prefix`.
    encoded_count: usize,
    encoded_prefix: OutputBuffer,
}

impl EventBatch {
    /// Appends the frame's events that pass `filter`. Whenever the batch is full, `flush_batch` writes or replaces it.
    #[inline(always)]
    pub fn collect_events(
        &mut self,
        world: &World,
        filter: &Filter,
        mut flush_batch: impl FnMut(&mut Self) -> io::Result<()>,
    ) -> io::Result<()> {
        self.fps = world.fps();
        self.spawned
            .extend(world.iter_instance_names(world.map().bodies.len() + self.get_end_boundary().spawned_count));
        for (index, event) in world.events().iter().enumerate() {
            if filter.shows(world, event) {
                if event.kind() == EventKind::Move {
                    self.corners.extend(world.get_move_corners(index).map(|corner| (self.events.len(), corner)));
                }
                self.events.push((world.frame(), *event));
                if self.events.len() == BATCH_SIZE {
                    let end_boundary = self.get_end_boundary();
                    flush_batch(self)?;
                    (self.start_boundary, self.fps, self.encoded_count) = (end_boundary, world.fps(), 0);
                    self.spawned.clear();
                    self.events.clear();
                    self.corners.clear();
                }
            }
        }
        Ok(())
    }

    fn get_end_boundary(&self) -> BatchBoundary {
        BatchBoundary {
            spawned_count: self.start_boundary.spawned_count + self.spawned.len(),
            last_frame: self.get_previous_frame(self.events.len()),
        }
    }

    fn get_previous_frame(&self, event_index: usize) -> Option<Frame> {
        self.events[..event_index].last().map_or(self.start_boundary.last_frame, |event| Some(event.0))
    }

    /// Configures `encoder` for the events not yet encoded. It must have been configured for every earlier batch.
    pub fn configure_encoder(&self, encoder: &mut JsonEncoder) {
        encoder.fps = self.fps;
        encoder.spawned.truncate(self.start_boundary.spawned_count);
        encoder.spawned.extend(&self.spawned);
        encoder.set_previous_frame(self.get_previous_frame(self.encoded_count));
    }

    /// Encodes the first events, to reduce the worker's load. The buffer of `encoder` must be empty.
    pub fn encode_prefix(&mut self, encoder: &mut JsonEncoder, map: &Map) {
        self.encoded_prefix.truncate(0);
        self.encoded_count = encoder.encode_events(map, &self.events, 0, &self.corners);
        std::mem::swap(&mut self.encoded_prefix, &mut encoder.buffer);
    }

    pub fn write_events(&self, encoder: &mut JsonEncoder, map: &Map, output: &mut impl Write) -> io::Result<()> {
        self.configure_encoder(encoder);
        if self.encoded_count > 0 {
            encoder.flush_buffer(1, output)?;
            output.write_all(&self.encoded_prefix)?;
        }
        let mut next_index = self.encoded_count;
        while next_index < self.events.len() {
            next_index = encoder.encode_events(map, &self.events, next_index, &self.corners);
            encoder.flush_buffer(CHUNK_SIZE, output)?;
        }
        Ok(())
    }
}
