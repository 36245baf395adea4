//! The order of a frame: run scripts, move platforms, compute paths, find contacts and emit their events, run rules.

mod contact_phase;
mod movement_phase;
mod platform_phase;
mod pusher;

use super::broad_phase::Space;
use super::cache::MoveCaches;
use super::contact::{FramePaths, find_initial_contacts};
use super::event::EventKinds;
use super::frame_log::FrameLog;
use super::logic::{self, EventQueue, LogicContext, PatternIndex, RunReport};
use super::route::VisibilityGraphCache;
use super::state::{Activity, WorldState};
use crate::map::{Frame, Map};
use crate::parser::Error;
use contact_phase::{ContactPhaseBuffers, review_idle_movers, run_contact_phase};
use fixedbitset::FixedBitSet;
use movement_phase::{MAX_PENETRATED_COUNT, MovementBuffers, MovementPhase};
use platform_phase::run_platform_phase;
use std::sync::Arc;

/// What a frame keeps only to save time. A clone is empty.
#[derive(Default)]
struct Caches {
    moves: MoveCaches,
    routes: VisibilityGraphCache,
    paths: FramePaths,
    movement_buffers: MovementBuffers,
    contact_buffers: ContactPhaseBuffers,
}

impl Clone for Caches {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// A state, what is derived from it, and what its frames have given.
#[derive(Clone)]
pub struct Simulation<'m> {
    pub state: WorldState<'m>,
    pub space: Space<'m>,
    pub log: FrameLog,
    pub queue: EventQueue,
    pub report: RunReport,
    rule_patterns: Arc<PatternIndex>,
    caches: Box<Caches>,
}

impl<'m> Simulation<'m> {
    /// Runs frame 0.
    pub fn new(map: &'m Map, fps: u32, enabled_events: EventKinds, is_exhaustive: bool) -> Result<Self, Error> {
        let (mut state, mut log) = (WorldState::new(map, fps), FrameLog::new(enabled_events));
        let mut space = Space::new(map, &state.bodies, is_exhaustive);
        find_initial_contacts(&mut state.bodies, &mut space, &mut state.contacts, &mut log);
        if map.has_touching_condition {
            state.contacts.build_reverse_index();
        }
        let (queue, report, caches) = Default::default();
        let mut simulation =
            Self { state, space, log, queue, report, rule_patterns: Arc::new(logic::index_rule_patterns(map)), caches };
        let context = &mut simulation.get_context();
        context.validate_limits().map_err(Error::new)?;
        logic::fire_timed_rules(context)?;
        logic::dispatch_events_and_recorded_jumps(context)?;
        Ok(simulation)
    }

    pub fn get_context(&mut self) -> LogicContext<'_, 'm> {
        self.split().0
    }

    fn split(&mut self) -> (LogicContext<'_, 'm>, &mut Caches) {
        let Self { state, space, log, queue, report, rule_patterns, caches } = self;
        (LogicContext { state, space, log, queue, report, rule_patterns }, caches)
    }

    pub fn step(&mut self) -> Result<(), Error> {
        self.begin_frame(self.state.bodies.frame + 1);

        let (mut context, caches) = self.split();
        logic::run_due_tasks(&mut context)?;
        logic::fire_timed_rules(&mut context)?;
        logic::steer_bodies(&mut context, &mut caches.routes);
        logic::steer_replayed_bodies(&mut context);

        let (WorldState { bodies, contacts, .. }, Caches { moves, paths, movement_buffers, contact_buffers, .. }) =
            (&mut *context.state, caches);
        let forced_moves = run_platform_phase(bodies, context.space);
        let frozen = MovementPhase::new(bodies, contacts, context.space, context.log, moves, paths, movement_buffers)
            .run(forced_moves);
        if let Some(id) = paths.overcrowded_mover {
            let (name, frame) = (context.get_body_name(id), context.get_frame());
            let message = format!(
                "`{name}` moves inside other solids, and they are past the limit of {MAX_PENETRATED_COUNT} (frame {frame})"
            );
            return Err(context.build_error(context.state.bodies.get_declaration(id).span, message));
        }
        run_contact_phase(bodies, context.space, contacts, context.log, moves, paths, contact_buffers);
        review_idle_movers(bodies, context.space, contacts, context.log, moves);
        context.validate_limits().map_err(Error::new)?;

        logic::finish_moves(&mut context, &frozen);
        logic::dispatch_events_and_recorded_jumps(&mut context)
    }

    fn begin_frame(&mut self, frame: Frame) {
        self.state.bodies.frame = frame;
        self.log.clear();
        self.queue.clear();
    }

    /// Passes over the empty frames of a world at rest.
    pub fn skip_to_frame(&mut self, frame: Frame) {
        self.begin_frame(frame);
        self.state.tasks.postpone_past(frame);
    }

    /// Whether later frames would all be empty.
    pub fn is_at_rest(&self) -> bool {
        let bodies = &self.state.bodies;
        let is_moving = |id| {
            bodies.find_mover(id).is_some_and(|mover| {
                mover.activity == Activity::Moving
                    || bodies.tries_to_move(id) && bodies.hierarchy.get_leader(id).is_none()
            })
        };
        let has_moving_body = || match self.caches.moves.iter_active(bodies) {
            Some(mut active) => active.any(is_moving),
            None => bodies.iter_ids().any(is_moving),
        };
        self.log.events.is_empty()
            && !has_moving_body()
            && bodies.frame >= self.state.get_last_replayed_frame()
            && !logic::has_pending_work(&self.state, &self.space, &self.log)
    }

    /// False only if none of the bodies in `ids` has had a turn in this frame.
    pub fn may_have_moved(&self, ids: &FixedBitSet) -> bool {
        self.caches.moves.may_be_active(ids)
    }

    pub fn drop_caches(&mut self) {
        let bodies = &mut self.state.bodies;
        self.space = Space::new(bodies.map, bodies, self.space.is_exhaustive);
        for id in bodies.iter_ids() {
            if bodies.get(id).is_mover() {
                self.space.prepare_queries(bodies, id);
            }
        }
        bodies.changes.clear();
        *self.caches = Caches::default();
    }
}
