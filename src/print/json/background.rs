//! Encodes and writes a long trace on a worker thread. If its queue is full, the simulation thread encodes too.

use super::batch::{BATCH_SIZE, EventBatch};
use super::encoder::JsonEncoder;
use crate::map::Map;
use crate::runner::{Filter, Reason, Sink};
use crate::world::World;
use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, SyncSender, TrySendError};
use std::thread::{Scope, ScopedJoinHandle};

/// The maximum number of batches queued for the worker.
const QUEUE_CAPACITY: usize = 4;

pub struct BackgroundJsonSink<'s, 'e, W> {
    filter: Filter,
    batch: EventBatch,
    dispatcher: BatchDispatcher<'s, 'e, W>,
}

struct BatchDispatcher<'s, 'e, W> {
    scope: &'s Scope<'s, 'e>,
    map: &'s Map,
    encoder: JsonEncoder,
    /// `None` once the worker owns the output.
    output: Option<W>,
    worker: Option<EncoderThread<'s, W>>,
}

struct EncoderThread<'s, W> {
    batch_sender: SyncSender<EventBatch>,
    recycle_receiver: Receiver<EventBatch>,
    thread: ScopedJoinHandle<'s, io::Result<W>>,
}

impl<'s, 'e, W: Write + Send + 's> BackgroundJsonSink<'s, 'e, W> {
    pub fn new(
        output: W,
        filter: Filter,
        batch: EventBatch,
        encoder: JsonEncoder,
        scope: &'s Scope<'s, 'e>,
        map: &'s Map,
    ) -> Self {
        let mut dispatcher = BatchDispatcher { scope, map, encoder, output: Some(output), worker: None };
        if map.bodies.len() >= BATCH_SIZE {
            // The worker builds the name cache during world setup. If it cannot be spawned, the run fails later.
            let _ = dispatcher.start_worker();
        }
        Self { filter, batch, dispatcher }
    }
}

impl<'s, W: Write + Send + 's> BatchDispatcher<'s, '_, W> {
    fn start_worker(&mut self) -> io::Result<()> {
        let Some(mut output) = self.output.take() else { return Ok(()) };
        let ((batch_sender, batch_receiver), (recycle_sender, recycle_receiver)) =
            (mpsc::sync_channel::<EventBatch>(QUEUE_CAPACITY), mpsc::channel());
        let (mut encoder, map) = (self.encoder.clone(), self.map);
        self.encoder.buffer.truncate(0);
        let run_worker = move || {
            encoder.build_name_cache(map);
            for batch in batch_receiver {
                batch.write_events(&mut encoder, map, &mut output)?;
                // The receiver is dropped when the run ends.
                let _ = recycle_sender.send(batch);
            }
            encoder.flush_buffer(1, &mut output).map(|()| output)
        };
        let thread = std::thread::Builder::new().spawn_scoped(self.scope, run_worker)?;
        self.worker = Some(EncoderThread { batch_sender, recycle_receiver, thread });
        Ok(())
    }

    fn send_batch(&mut self, batch: &mut EventBatch) -> io::Result<()> {
        self.start_worker()?;
        batch.configure_encoder(&mut self.encoder);
        let is_sent = self.worker.as_ref().is_some_and(|worker| {
            let recycled_batch = worker.recycle_receiver.try_recv().unwrap_or_default();
            match worker.batch_sender.try_send(std::mem::replace(batch, recycled_batch)) {
                Err(TrySendError::Full(mut batch)) => {
                    batch.encode_prefix(&mut self.encoder, self.map);
                    worker.batch_sender.send(batch).is_ok()
                }
                result => result.is_ok(),
            }
        });
        if is_sent { Ok(()) } else { self.join_worker().map(drop) }
    }

    /// Joins the worker, and returns the output or the worker's error.
    fn join_worker(&mut self) -> io::Result<W> {
        match self.worker.take() {
            Some(EncoderThread { batch_sender, thread, .. }) => {
                drop(batch_sender);
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            }
            None => self.output.take().ok_or_else(|| io::Error::other("cannot write to a trace that has ended")),
        }
    }
}

impl<'s, W: Write + Send + 's> Sink for BackgroundJsonSink<'s, '_, W> {
    fn frame(&mut self, world: &World) -> io::Result<()> {
        self.batch.collect_events(world, &self.filter, |batch| self.dispatcher.send_batch(batch))
    }

    fn end(&mut self, world: &World, reason: Reason) -> io::Result<()> {
        let mut output = self.dispatcher.join_worker()?;
        self.batch.write_events(&mut self.dispatcher.encoder, self.dispatcher.map, &mut output)?;
        self.dispatcher.encoder.write_end(world, reason, &self.filter, &mut output)
    }
}
