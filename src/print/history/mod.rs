//! The history of a run in memory, for SVG and HTML, which unlike a trace cannot be written until the run ends.

mod body_history;
mod counters;
mod log;
mod track;

pub use body_history::{BodyHistory, MIN_TOLERANCE};
pub use log::{LogEntry, LogPayload};
pub use track::PositionKeyframe;

use super::overlay::Overlay;
use crate::geometry::Sweep;
use crate::map::{BodyId, Frame, Map};
use crate::parser::{EventKind, LevelId};
use crate::runner::Filter;
use crate::world::{Event, World};
use counters::CounterHistory;
use glam::{DVec2, DVec3, Vec3Swizzles};
use log::EventLog;
use rustc_hash::FxHashMap;
use std::io;

const MAX_BODY_COUNT: usize = 100_000;
/// The limit on the sum of events, appearance changes and counter values.
const MAX_EVENT_COUNT: usize = 3_000_000;
const MAX_KEYFRAME_COUNT: usize = 3_000_000;
/// The limit on outline vertices. Each spawned instance counts separately.
const MAX_VERTEX_COUNT: usize = 3_000_000;
/// The limit on the names of bodies and counters. Each spawned instance counts separately.
const MAX_NAME_BYTES: usize = 30_000_000;
/// Above this keyframe count, tracks are simplified with a larger tolerance.
const KEYFRAME_BUDGET: usize = 500_000;
/// The maximum tolerance of a track, as a fraction of the body's radius.
const MAX_RELATIVE_TOLERANCE: f64 = 1.0 / 8.0;

/// Unselected bodies may use only half of each limit, which reserves capacity for the selected ones.
fn has_capacity_for_unselected(body_count: usize, vertex_count: usize) -> bool {
    body_count <= MAX_BODY_COUNT / 2 && vertex_count <= MAX_VERTEX_COUNT / 2
}

#[derive(Default)]
pub struct RunHistory {
    pub filter: Filter,
    pub bodies: Vec<BodyHistory>,
    pub counters: CounterHistory,
    log: EventLog,
    body_indices: FxHashMap<BodyId, u32>,
    keyframe_count: usize,
    simplified_keyframe_count: usize,
    appearance_count: usize,
    vertex_count: usize,
    name_byte_count: usize,
    tolerance: f64,
    /// The start position of each body's last move.
    move_origins: Vec<DVec3>,
    /// The bodies registered in this frame. If no event gives a position, it is recorded at the end of the frame.
    new_body_ids: Vec<BodyId>,
    /// In a game that is too large to draw whole, the static bodies of each level in which nothing has happened yet.
    deferred_bodies: FxHashMap<LevelId, Vec<BodyId>>,
    /// Whether static bodies may be registered after frame 0, in which case they are backdated to it.
    is_deferring: bool,
    is_initialized: bool,
}

impl RunHistory {
    pub fn new(filter: Filter) -> Self {
        Self { filter, tolerance: MIN_TOLERANCE, ..Self::default() }
    }

    /// The bodies of `map` as it declares them, with no run.
    pub fn from_declarations(map: &Map) -> Self {
        let ids =
            (0..map.bodies.len() as u32).map(BodyId).filter(|&id| !map.game.lacks_start || map.player != Some(id));
        let bodies = ids.clone().map(|id| BodyHistory::from_declaration(map, id, true)).collect();
        Self { bodies, body_indices: ids.zip(0..).collect(), ..Self::default() }
    }

    pub fn find_body_index(&self, id: BodyId) -> Option<usize> {
        self.body_indices.get(&id).map(|&index| index as usize)
    }

    pub fn has_level(&self, level: LevelId) -> bool {
        !self.deferred_bodies.contains_key(&level)
    }

    /// Adds the bodies that `overlay` marks, even those that the filter excludes. Call it after the last frame.
    pub fn record_overlay_bodies(&mut self, world: &World, overlay: &Overlay) -> io::Result<()> {
        self.is_deferring = true;
        for item in &overlay.items {
            // An excluded mover has no recorded path, so only its last position is known.
            for &id in item.bodies.iter().filter(|&&id| !world.is_mover(id) || item.frame == Some(world.frame())) {
                self.register_body(world, id);
            }
        }
        self.record_new_bodies(world)
    }

    /// Returns the events that pass the filter and, if touches pass it, the corresponding releases.
    pub fn get_entries(&self) -> &[LogEntry] {
        &self.log.entries
    }

    /// Returns the position of `entry`, or `None` if it has no actor.
    pub fn get_event_position(&self, entry: &LogEntry) -> Option<DVec3> {
        Some(self.bodies[entry.actor? as usize].track.sample_position(entry.frame) + entry.offset)
    }

    /// Records the last frame of `world`. If a limit is exceeded, the error names the flags that reduce the output.
    pub fn record_frame(&mut self, world: &World) -> io::Result<()> {
        self.log.begin_frame();
        if !std::mem::replace(&mut self.is_initialized, true) {
            self.record_initial_state(world)?;
        }
        for event in world.events() {
            self.update_state(world, event);
            self.log_event(world, event);
            self.check_limits(world.frame())?;
        }
        self.record_new_bodies(world)?;
        self.simplify_if_over_budget();
        Ok(())
    }

    fn record_new_bodies(&mut self, world: &World) -> io::Result<()> {
        while let Some(id) = self.new_body_ids.pop() {
            self.record_position(world, id, world.position(id), false);
        }
        self.check_limits(world.frame())
    }

    /// Registers the deferred bodies of the level that contains `position`.
    fn register_level(&mut self, world: &World, position: DVec3) {
        let level = world.map().game.table.locate_position(position);
        for id in self.deferred_bodies.remove(&level).unwrap_or_default() {
            if self.filter.shows_body(world, id) || has_capacity_for_unselected(self.bodies.len(), self.vertex_count) {
                self.register_body(world, id);
            }
        }
    }

    fn record_initial_state(&mut self, world: &World) -> io::Result<()> {
        world.map().counters.iter().for_each(|&(name, _)| self.counters.record_value(world, None, name));
        let bodies = &world.map().bodies;
        let vertex_count: usize = bodies.iter().filter_map(|body| Some(body.outline.as_ref()?.get_edges().len())).sum();
        let include_unselected = has_capacity_for_unselected(bodies.len(), vertex_count);
        let table = &world.map().game.table;
        self.is_deferring = !include_unselected && table.count_levels() > 1;
        for id in world.bodies() {
            if self.is_deferring && !world.is_mover(id) {
                self.deferred_bodies.entry(table.locate_position(world.position(id))).or_default().push(id);
            } else if self.filter.shows_body(world, id) || include_unselected && !world.is_mover(id) {
                self.register_body(world, id);
                self.check_limits(world.frame())?;
            }
        }
        Ok(())
    }

    fn register_body(&mut self, world: &World, id: BodyId) -> u32 {
        *self.body_indices.entry(id).or_insert_with(|| {
            let is_selected = self.filter.shows_body(world, id);
            if is_selected {
                self.counters.record_body_counters(world, id);
            }
            let body = if self.is_deferring && world.get_declared_id(id) == id && !world.is_mover(id) {
                let mut body = BodyHistory::from_declaration(world.map(), id, is_selected);
                body.update_appearance(world, id);
                body
            } else {
                BodyHistory::from_world(world, id, is_selected)
            };
            self.keyframe_count += body.track.get_keyframes().len();
            self.vertex_count += body.outline.as_ref().map_or(0, |outline| outline.get_edges().len());
            self.name_byte_count += body.name.len();
            self.bodies.push(body);
            self.move_origins.push(world.position(id));
            self.new_body_ids.push(id);
            self.bodies.len() as u32 - 1
        })
    }

    fn record_position(&mut self, world: &World, id: BodyId, position: DVec3, is_move: bool) {
        let Some(index) = self.find_body_index(id) else { return };
        if !self.deferred_bodies.is_empty() {
            self.register_level(world, position);
        }
        let body = &mut self.bodies[index];
        self.keyframe_count -= body.track.get_keyframes().len();
        if is_move {
            self.move_origins[index] = body.track.get_last_position().unwrap_or(position);
            body.is_mover = true;
            body.track.record_move(world.frame(), position);
        } else {
            body.track.record_position(world.frame(), position);
        }
        self.keyframe_count += body.track.get_keyframes().len();
    }

    /// Applies `event` to the body and counter histories, even if it does not pass the filter.
    fn update_state(&mut self, world: &World, event: &Event) {
        let (kind, actor) = (event.kind(), event.actor());
        let is_actor_selected = || actor.is_none_or(|id| self.filter.shows_body(world, id));
        match (*event, actor) {
            (Event::Counter { name, .. }, _) if is_actor_selected() => self.counters.record_value(world, actor, name),
            (_, Some(id)) if kind == EventKind::Respawn && is_actor_selected() => {
                self.counters.record_body_counters(world, id)
            }
            (_, Some(id))
                if kind == EventKind::Spawn
                    && (is_actor_selected()
                        || has_capacity_for_unselected(self.bodies.len(), self.vertex_count)
                            && !world.is_mover(id)) =>
            {
                self.register_body(world, id);
            }
            _ => {}
        }
        if let (Some(id), Some(position)) = (actor, event.pos()) {
            self.record_position(world, id, position, kind == EventKind::Move);
        }
        if let Event::Body { actor, .. } = *event
            && kind != EventKind::Move
            && let Some(&index) = self.body_indices.get(&actor)
        {
            self.appearance_count += usize::from(self.bodies[index as usize].update_appearance(world, actor));
        }
    }

    fn log_event(&mut self, world: &World, event: &Event) {
        let is_logged = match *event {
            Event::Start => false,
            Event::Release(contact) if self.filter.shows(world, &Event::Touch(contact)) => true,
            _ => self.filter.shows(world, event),
        };
        if !is_logged {
            return;
        }
        let [actor, other] = [event.actor(), event.other()].map(|id| id.map(|id| self.register_body(world, id)));
        other.into_iter().for_each(|other| self.bodies[other as usize].has_interaction = true);
        let offset = (event.actor().zip(event.pos())).map_or(DVec3::ZERO, |(id, position)| {
            self.find_crossing(event).map_or(position, |crossing| position.with_xz(crossing)) - world.position(id)
        });
        let (frame, kind, payload) = (world.frame(), event.kind(), LogPayload::from_event(event));
        self.log.add_entry(LogEntry { frame, repeat_count: 0, kind, actor, other, payload, offset });
    }

    /// Returns the position at which a fast mover entered or exited a static body, which may be far from the end of its
    /// move.
    fn find_crossing(&self, event: &Event) -> Option<DVec2> {
        let contact = event.contact().filter(|contact| contact.cause.is_none())?;
        let [actor, other] = [contact.actor, contact.other].map(|id| self.body_indices[&id] as usize);
        let (from, radius) = (self.move_origins[actor].xz(), self.bodies[actor].get_last_appearance().radius);
        let (sweep, other) =
            (Sweep { origin: from, displacement: contact.pos.xz() - from, radius }, &self.bodies[other]);
        if sweep.displacement.length() <= radius || other.is_mover || other.is_solid && self.bodies[actor].is_solid {
            return None;
        }
        let shape = other.get_footprint(other.track.get_last_position()?.xz(), other.get_last_appearance().radius);
        let (entry_fraction, exit_fraction) =
            shape.find_overlap_interval(&sweep).filter(|_| self.bodies[actor].outline.is_none())?;
        Some(sweep.get_position(if event.kind() == EventKind::Release { exit_fraction } else { entry_fraction }))
    }

    fn simplify_if_over_budget(&mut self) {
        let get_max_tolerance = |body: &BodyHistory| body.appearances[0].radius * MAX_RELATIVE_TOLERANCE;
        if self.keyframe_count > KEYFRAME_BUDGET.max(self.simplified_keyframe_count * 5 / 4) {
            self.tolerance *= 4.0;
            for body in self.bodies.iter_mut().filter(|body| body.is_mover) {
                body.track.simplify(self.tolerance.min(get_max_tolerance(body)));
            }
            self.keyframe_count = self.bodies.iter().map(|body| body.track.get_keyframes().len()).sum();
            self.simplified_keyframe_count = self.keyframe_count;
        }
    }

    fn check_limits(&self, frame: Frame) -> io::Result<()> {
        const ONLY_FLAG: &str = "`--only WHO`";
        let event_count = self.log.entries.len() + self.appearance_count + self.counters.value_count;
        let (exceeded_limit, suggested_flags) = if self.bodies.len() > MAX_BODY_COUNT {
            ("100,000 bodies", ONLY_FLAG)
        } else if self.vertex_count > MAX_VERTEX_COUNT {
            ("3 million corners", ONLY_FLAG)
        } else if self.name_byte_count + self.counters.name_byte_count > MAX_NAME_BYTES {
            ("30 MB of names", ONLY_FLAG)
        } else if self.keyframe_count > MAX_KEYFRAME_COUNT {
            ("3 million turns in its paths", ONLY_FLAG)
        } else if event_count > MAX_EVENT_COUNT {
            ("3 million events", "`--events KIND,...` or `--only WHO`")
        } else {
            return Ok(());
        };
        let frames_hint = match frame.0 {
            0 => String::new(),
            frame => format!(", or end it sooner with `--frames {}`", frame - 1),
        };
        Err(io::Error::other(format!(
            "this run is too large to draw: by frame {frame} it has more than {exceeded_limit}; narrow it with {suggested_flags}{frames_hint}"
        )))
    }
}
