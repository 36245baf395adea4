//! The resolved, immutable map.

use super::game::Game;
use super::settings::MapSettings;
use super::{
    AttributesTable, BodyAttributes, BodyDefinition, BodyId, BodyRef, Frame, InstanceName, LevelSummary, RecordedEvent,
    Replay, Room, RoomId, SymbolTable, Wall,
};
use crate::parser::syntax::{
    Block, BodyCommand, Claim, Command, EventPattern, Expectation, Identifier, Operation, Rule, RuleActivation,
    SelectorKey, SnapshotKind, Step, TimeLiteral,
};
use crate::parser::{Diagnostic, Error, Interner, Name, SourceMap, SpannedError};
use glam::DVec3;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// A parsed and validated level and its scenario. It is immutable, so any number of worlds can run it.
#[derive(Debug, Default)]
pub struct Map {
    pub(crate) names: Interner,
    pub(crate) sources: SourceMap,
    pub(crate) bodies: Vec<BodyDefinition>,
    pub(crate) attributes: AttributesTable,
    pub(crate) symbol_table: SymbolTable,
    pub(crate) player: Option<BodyId>,
    pub(crate) rooms: Vec<Room>,
    pub(crate) walls: Vec<Wall>,
    pub(crate) points: Vec<NamedPoint>,
    /// The position of each named point or room.
    pub(crate) named_positions: FxHashMap<SelectorKey, DVec3>,
    pub(crate) settings: MapSettings,
    /// The global counters and their initial values, in declaration order.
    pub(crate) counters: Vec<(Name, i64)>,
    pub(crate) body_counters: BTreeMap<BodyId, SmallVec<(Name, i64), 2>>,
    pub(crate) steps: Vec<Step>,
    pub(crate) routines: FxHashMap<Name, Block>,
    pub(crate) rules: Vec<Rule>,
    pub(crate) expectations: Vec<Expectation>,
    pub(crate) claims: Vec<Claim>,
    /// The signals that the player may send itself in a play.
    pub(crate) inputs: Vec<Identifier>,
    pub(crate) replay: Replay,
    /// The flags named in `only=` and `ignores=`; the index of each is its bit.
    pub(crate) filter_flags: Vec<Name>,
    /// The multi-body selectors that a step or condition enumerates at run time.
    pub(crate) enumerated_selectors: BTreeSet<SelectorKey>,
    /// Whether any condition uses `touching`.
    pub(crate) has_touching_condition: bool,
    pub(crate) levels: Vec<LevelSummary>,
    pub(crate) game: Game,
    /// Every file that was read, including models.
    pub(crate) files: Vec<std::path::PathBuf>,
}

/// A named position.
#[derive(Clone, Copy, Debug)]
pub struct NamedPoint {
    pub instance_name: InstanceName,
    pub position: DVec3,
}

impl Map {
    /// The text of a name.
    pub fn spell(&self, name: Name) -> &str {
        self.names.resolve_name(name)
    }

    /// The frame count of the map's `frames` statement, at the map's frame rate.
    pub fn frames(&self) -> Option<u64> {
        self.get_frame_count(self.settings.fps)
    }

    /// The duration of the `frames` statement in frames at `fps`. The duration in seconds is the same at every rate.
    pub(crate) fn get_frame_count(&self, fps: u32) -> Option<u64> {
        self.settings.duration.map(|time| match time {
            TimeLiteral::Frames(count) if fps != self.settings.fps => {
                TimeLiteral::Seconds(count / f64::from(self.settings.fps)).to_frames(fps)
            }
            time => time.to_frames(fps),
        })
    }

    /// The kind that the map's last `snapshot` statement names, or the default.
    pub fn get_snapshot_kind(&self) -> SnapshotKind {
        self.settings.snapshot.map(|(kind, _)| kind).unwrap_or_default()
    }

    /// Every file that was read to build the map, the root file first.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(AsRef::as_ref)
    }

    /// A summary of each Tiled level that the map includes, with its skipped layers.
    pub fn levels(&self) -> &[LevelSummary] {
        &self.levels
    }

    /// Splits a position of a [`World`](crate::World) or an [`Event`](crate::Event) into the name of its level and the
    /// position in that level's pixels. In a map with no `levels` line, that is `None` and `position`.
    #[inline]
    pub fn localize_position(&self, position: DVec3) -> (Option<&str>, DVec3) {
        self.game.localize_position(position)
    }

    /// Whether any body is a mover or can become one.
    pub fn has_mover(&self) -> bool {
        let can_start_motion = |step: &Step| matches!(&step.operation, Operation::Execute(command) if matches!(**command, Command::ForEachBody(BodyCommand::Push(_) | BodyCommand::Run(_) | BodyCommand::Change(_), _)));
        !self.replay.tracks.is_empty()
            || self.steps.iter().any(can_start_motion)
            || self.bodies.iter().any(BodyDefinition::is_mover)
    }

    pub(crate) fn create_diagnostic(&self, error: SpannedError) -> Diagnostic {
        self.sources.create_diagnostic(error)
    }

    pub(crate) fn create_error(&self, error: SpannedError) -> Error {
        self.create_diagnostic(error).into()
    }

    /// The event patterns of all rules and `expect` statements.
    pub(crate) fn iter_event_patterns(&self) -> impl Iterator<Item = &EventPattern> {
        let rule_patterns = self
            .rules
            .iter()
            .filter_map(|rule| if let RuleActivation::On(pattern) = &rule.activation { Some(pattern) } else { None });
        let expected_events = self.expectations.iter().flat_map(|expectation| expectation.assertion.get_events());
        rule_patterns.chain(expected_events.map(|event| &event.pattern))
    }

    pub(crate) fn get_attributes(&self, id: BodyId) -> &BodyAttributes {
        &self.attributes[self.bodies[id.index()].attributes_id]
    }

    /// The declared leader of the body `id`.
    pub(crate) fn find_leader(&self, id: BodyId) -> Option<BodyId> {
        self.symbol_table.get_selected_bodies(self.get_attributes(id).leader?, &self.bodies).first().copied()
    }

    pub(crate) fn get_room(&self, id: RoomId) -> &Room {
        &self.rooms[id.0 as usize]
    }

    /// In the order of the room's edges.
    pub(crate) fn get_room_walls(&self, room: RoomId) -> &[Wall] {
        let walls = &self.walls[self.walls.partition_point(|wall| wall.room < room)..];
        &walls[..walls.partition_point(|wall| wall.room == room)]
    }

    pub(crate) fn get_block_steps(&self, block: Block) -> &[Step] {
        block.get_steps(&self.steps)
    }
}

impl Map {
    /// Converts a recording's `time` to frames at `fps`. A result within 1e-6 of an integer is rounded to it.
    pub(crate) fn scale_time(&self, time: f64, fps: u32) -> f64 {
        let scaled = if fps == self.settings.fps { time } else { time * f64::from(fps) / f64::from(self.settings.fps) };
        if (scaled - scaled.round()).abs() < 1e-6 { scaled.round() } else { scaled }
    }

    /// The recorded events of `actor` that occur in `frame` at `fps`.
    pub(crate) fn get_recorded_events(&self, actor: BodyRef, frame: Frame, fps: u32) -> &[RecordedEvent] {
        let events = self.replay.events.get(&actor).map_or(&[][..], Vec::as_slice);
        let count_until = |time: f64| events.partition_point(|event| self.scale_time(event.time, fps) <= time);
        &events[count_until(frame.0 as f64 - 1.0)..count_until(frame.0 as f64)]
    }
}
