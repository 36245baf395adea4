//! Events to their readers: runs a world to its end and hands each frame to a [`Sink`]. Nothing is stored.

mod filter;

pub use filter::Filter;

use crate::map::Frame;
use crate::parser::Error;
use crate::world::World;
use std::{fmt, io};

/// With no frame count, a run lasts at most this many seconds of game time past the end of its recordings.
pub const MAX_RUN_SECONDS: u64 = 600;

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// It ran the frames asked for.
    Frames,
    /// Nothing more would happen.
    Rest,
    /// A `stop` step.
    Stop,
    /// It had not come to rest after ten minutes of game time.
    Limit,
}

impl Reason {
    /// The word as traces spell it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Frames => "frames",
            Self::Rest => "rest",
            Self::Stop => "stop",
            Self::Limit => "limit",
        }
    }
}

/// A reader of a run: a printer or a check.
pub trait Sink {
    /// Reads [`World::events`]. It is called for frame 0 and then each frame in turn, until the world is at rest.
    fn frame(&mut self, world: &World) -> io::Result<()>;

    /// Called before each [`frame`](Self::frame). It may [apply](World::apply) actions, whose events are then in that
    /// frame for every sink. [`Action::Stop`](crate::Action::Stop) ends the run.
    fn apply_actions(&mut self, _world: &mut World) -> Result<(), Error> {
        Ok(())
    }

    /// Called once, after the last frame.
    fn end(&mut self, world: &World, reason: Reason) -> io::Result<()>;
}

impl<S: Sink + ?Sized> Sink for &mut S {
    fn apply_actions(&mut self, world: &mut World) -> Result<(), Error> {
        (**self).apply_actions(world)
    }

    fn frame(&mut self, world: &World) -> io::Result<()> {
        (**self).frame(world)
    }

    fn end(&mut self, world: &World, reason: Reason) -> io::Result<()> {
        (**self).end(world, reason)
    }
}

/// `None` reads nothing.
impl<S: Sink> Sink for Option<S> {
    fn apply_actions(&mut self, world: &mut World) -> Result<(), Error> {
        self.as_mut().map_or(Ok(()), |sink| sink.apply_actions(world))
    }

    fn frame(&mut self, world: &World) -> io::Result<()> {
        self.as_mut().map_or(Ok(()), |sink| sink.frame(world))
    }

    fn end(&mut self, world: &World, reason: Reason) -> io::Result<()> {
        self.as_mut().map_or(Ok(()), |sink| sink.end(world, reason))
    }
}

/// Both read the same run.
impl<A: Sink, B: Sink> Sink for (A, B) {
    fn apply_actions(&mut self, world: &mut World) -> Result<(), Error> {
        self.0.apply_actions(world).and_then(|()| self.1.apply_actions(world))
    }

    fn frame(&mut self, world: &World) -> io::Result<()> {
        self.0.frame(world).and_then(|()| self.1.frame(world))
    }

    fn end(&mut self, world: &World, reason: Reason) -> io::Result<()> {
        self.0.end(world, reason).and_then(|()| self.1.end(world, reason))
    }
}

/// Why a run did not reach its end.
#[derive(Debug)]
pub enum RunError {
    /// The map's rules or scripts would never end, or asked for the impossible.
    Map(Error),
    /// The sink failed.
    Sink(io::Error),
}

impl fmt::Display for RunError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Map(error) => error.fmt(f),
            Self::Sink(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for RunError {}

/// Runs a world to frame `frames`, or else the map's own count, or else until rest.
pub fn run(world: &mut World, frames: Option<u64>, mut sink: impl Sink) -> Result<Reason, RunError> {
    let asked = frames.map(Frame).or(world.last_frame());
    let last = asked.unwrap_or(world.get_last_replayed_frame() + MAX_RUN_SECONDS * u64::from(world.fps()));
    let reason = loop {
        sink.apply_actions(world).map_err(RunError::Map)?;
        sink.frame(world).map_err(RunError::Sink)?;
        if world.is_stopped() {
            break Reason::Stop;
        }
        if world.is_at_rest() {
            let Some(last) = asked else { break Reason::Rest };
            world.skip_to_frame(last.max(world.frame()));
        }
        if world.frame() >= last {
            break if asked.is_some() { Reason::Frames } else { Reason::Limit };
        }
        world.step().map_err(RunError::Map)?;
    };
    sink.end(world, reason).map_err(RunError::Sink)?;
    Ok(reason)
}
