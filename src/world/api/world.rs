//! Creates, steps and compares worlds.

use crate::map::{BodyId, Frame, Map};
use crate::parser::Error;
use crate::world::contact::is_contact_valid;
use crate::world::event::{Cause, Event, EventKinds};
use crate::world::logic::actions::shift_subtree;
use crate::world::state::{KeyEncoder, StateKey};
use crate::world::step::Simulation;
use glam::DVec3;
use std::num::NonZeroU32;

/// How to run a map.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Frames a second, in place of the map's own.
    pub fps: Option<NonZeroU32>,
    /// The kinds that the caller will read. `move` and `collision` come every frame, so the world emits them only
    /// if they are listed here or one of the map's rules or checks needs them. It always emits the rest.
    pub events: EventKinds,
    /// Tests every pair of bodies on every move, with no index or cache. The events are the same, only slower:
    /// this exists to prove that.
    pub exhaustive: bool,
}

/// A running map. A clone has the same future, and shares nothing that changes.
#[derive(Clone)]
pub struct World<'m> {
    pub(super) simulation: Simulation<'m>,
    /// An error leaves a frame half done, so every later call returns it.
    failure: Option<Error>,
}

impl<'m> World<'m> {
    /// Places the map's bodies. [`events`](Self::events) then has frame 0's.
    pub fn new(map: &'m Map) -> Result<Self, Error> {
        Self::with_options(map, Options::default())
    }

    /// Like [`new`](Self::new), at another frame rate or with other events.
    pub fn with_options(map: &'m Map, options: Options) -> Result<Self, Error> {
        let fps = options.fps.map_or(map.settings.fps, NonZeroU32::get);
        let enabled_events = options.events.union(map.iter_event_patterns().map(|pattern| pattern.kind).collect());
        Ok(Self { simulation: Simulation::new(map, fps, enabled_events, options.exhaustive)?, failure: None })
    }

    /// Runs the next frame and returns its events. The error is a rule or script that would never end, or that asks
    /// for the impossible.
    pub fn step(&mut self) -> Result<&[Event], Error> {
        self.run_unless_failed(Simulation::step)?;
        Ok(&self.simulation.log.events)
    }

    pub(super) fn run_unless_failed(
        &mut self,
        operation: impl FnOnce(&mut Simulation<'m>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        operation(&mut self.simulation).inspect_err(|failure| self.failure = Some(failure.clone()))
    }

    /// Whether nothing moved or was emitted in this frame, and nothing is pending: later frames would all be empty.
    pub fn is_at_rest(&self) -> bool {
        self.simulation.is_at_rest()
    }

    /// Passes over the empty frames of a world at rest.
    pub(crate) fn skip_to_frame(&mut self, frame: Frame) {
        self.simulation.skip_to_frame(frame);
    }

    /// Places a body for a query, with no event.
    pub(crate) fn place_body(&mut self, id: BodyId, position: DVec3) {
        shift_subtree(&mut self.simulation.get_context(), id, position);
    }

    /// Frees all that the world keeps only to save time. Later frames have the same events.
    pub fn drop_caches(&mut self) {
        self.simulation.drop_caches();
    }

    /// The state in a form that can be compared and hashed, to detect a situation that has occurred before.
    ///
    /// ```
    /// let map = mapsim::Map::parse("solid door (0 0 0) 10 \n every 3f: toggle door")?;
    /// let mut world = mapsim::World::new(&map)?;
    /// world.step()?;
    /// let key = world.compute_state_key();
    /// for frame_count in 1..=6 {
    ///     world.step()?;
    ///     assert_eq!(world.compute_state_key() == key, frame_count == 6);
    /// }
    /// # Ok::<(), mapsim::Error>(())
    /// ```
    pub fn compute_state_key(&self) -> StateKey {
        let (state, mut encoder) = (&self.simulation.state, KeyEncoder::default());
        encoder.encode_state(state);
        // A contact with a mover that has just moved away is released on the next frame.
        let bodies = &state.bodies;
        for id in bodies.iter_ids() {
            for &other in state.contacts.get_contacts(id) {
                let has_just_moved =
                    bodies.find_mover(other).is_some_and(|mover| mover.last_move_frame == bodies.frame);
                encoder.encode(has_just_moved && !is_contact_valid(bodies, id, other, Cause::Left));
            }
        }
        encoder.into_key()
    }
}
