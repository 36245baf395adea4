//! Loads recordings, matches their actors with bodies, and converts their rows to tracks.

use super::builder::MapBuilder;
use super::files::get_canonical_path;
use super::game_log::prefix_row_number;
use super::replay::{
    BodyRef, Keyframe, KeyframeKind, RecordedEvent, ReplayLog, ReplayRow, ReplayTrack, TraceData, TraceEvent,
    assign_trace_row_times, read_recording, sort_log_rows,
};
use super::{BodyAttributes, BodyId};
use crate::parser::syntax::{
    BodyCommand, BodySelector, Command, Identifier, LogOptions, Operation, SelectorKey, SelectorKind, Step,
    TrackOptions,
};
use crate::parser::{EventKind, LevelTable, Span, SpannedError, split_instance_number};
use glam::DVec3;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// One body's rows from all files.
#[derive(Default)]
struct TrackRows {
    rows: Vec<ReplayRow>,
    is_trace: bool,
    /// Whether a file has `time=`, so that several rows may have the same time.
    has_clock: bool,
    options: TrackOptions,
}

type RowsByBody = BTreeMap<BodyRef, TrackRows>;

impl MapBuilder {
    pub(super) fn read_recording(&mut self, file: Identifier, options: LogOptions) -> Result<(), SpannedError> {
        let path = self.resolve_path(file);
        let (name, canonical_path) = (path.display().to_string(), get_canonical_path(&path).into_os_string());
        if self.recordings.iter().any(|loaded| loaded.canonical_path == canonical_path && loaded.options == options) {
            return Ok(());
        }
        let text = self.files.read_regular_file(&path);
        let text = text.map_err(|error| SpannedError::new(file.span, format!("cannot read `{name}`: {error}")))?;
        let source = self.map.sources.add_file(name, Some(path), text);
        let no_levels = LevelTable::default();
        let mut recording = match source.text.trim() {
            "" => ReplayLog::default(),
            _ => read_recording(&source, &options, self.program.levels.as_ref().unwrap_or(&no_levels))?,
        };
        if (recording.rows_by_actor.is_empty() || recording.trace.is_some() && !recording.has_move_events)
            && recording.errors.is_empty()
        {
            let help = "a trace has positions if it is made with `--events all` or `--events move`";
            return Err(SpannedError::new(file.span, format!("`{}` has no rows of positions", source.name))
                .with_help(recording.trace.is_some().then(|| help.to_owned())));
        }
        self.program.errors.extend(recording.errors.drain(..).map(|error| prefix_row_number(error, &self.map.sources)));
        self.recordings.push(ReplayLog { canonical_path, statement_span: file.span, ..recording });
        Ok(())
    }

    pub(super) fn build_tracks(&mut self) {
        let (mut recordings, first_copy_index) = (std::mem::take(&mut self.recordings), self.map.bodies.len());
        recordings.retain_mut(|recording| {
            let result = recording
                .convert_times(self.map.settings.fps)
                .map_err(|error| prefix_row_number(error, &self.map.sources));
            let result = result.and_then(|()| self.instantiate_template(recording));
            result.map_err(|error| self.program.errors.push(error)).is_ok()
        });
        let mut rows_by_body = RowsByBody::new();
        recordings.into_iter().for_each(|recording| self.assign_rows_to_bodies(recording, &mut rows_by_body));
        let mut translations = Vec::new();
        for (body, TrackRows { mut rows, is_trace, has_clock, options }) in rows_by_body {
            if !is_trace {
                let conflicts = sort_log_rows(&mut rows, has_clock, options.teleport_distance);
                conflicts.into_iter().for_each(|(row, earlier_span)| self.report_conflict(row, earlier_span));
            }
            let keyframes: Vec<_> = rows.into_iter().map(|row| row.keyframe).collect();
            let is_template_copy = matches!(body, BodyRef::Declared(id) if id.index() >= first_copy_index);
            let replay = &mut self.map.replay;
            replay.end_time =
                keyframes.last().map_or(replay.end_time, |last: &Keyframe| last.time.max(replay.end_time));
            replay.has_collider_options |= options.box_size.is_some() || options.penetration_tolerance.is_some();
            let track = ReplayTrack { body, keyframes, is_trace, is_template_copy, options };
            if let BodyRef::Declared(id) = body {
                replay.template_copies.extend(is_template_copy.then_some((id, replay.tracks.len())));
                if let Some(position) = track.find_initial_position() {
                    let declaration = &mut self.map.bodies[id.index()];
                    translations.push((id, position - declaration.position));
                    // An outline is in the coordinates of its declared position.
                    if declaration.outline.is_none() {
                        declaration.position = position;
                    }
                }
                self.disable_scripted_motion(id, is_trace);
            }
            self.map.replay.tracks.push(track);
        }
        let replay = &mut self.map.replay;
        let get_spawn_time = |track_index: usize| replay.tracks[track_index].keyframes[0].time;
        replay.template_copies.sort_by(|a, b| get_spawn_time(a.1).total_cmp(&get_spawn_time(b.1)));
        self.translate_followers(translations);
    }

    fn instantiate_template(&mut self, recording: &ReplayLog) -> Result<(), SpannedError> {
        let Some(template) = &recording.options.template else { return Ok(()) };
        match self.find_actor(template) {
            Some((BodyRef::Declared(id), _)) => self.declare_template_copies(recording, id),
            _ => return self.create_unknown_actor_error(template, recording.statement_span).map_or(Ok(()), Err),
        }
        Ok(())
    }

    fn report_row_error(&mut self, error: SpannedError) {
        if !self.program.exceeds_error_limit() {
            self.program.errors.push(prefix_row_number(error, &self.map.sources));
        }
    }

    fn assign_rows_to_bodies(&mut self, mut recording: ReplayLog, rows_by_body: &mut RowsByBody) {
        let time_scale = recording
            .trace
            .as_ref()
            .and_then(|trace| trace.fps)
            .map_or(1.0, |fps| f64::from(self.map.settings.fps) / fps);
        for (actor, events) in recording.trace.iter().flat_map(|trace| &trace.events) {
            // An actor whose moves were all blocked has no rows.
            if !recording.rows_by_actor.contains_key(actor) && self.is_stationary(actor, events) {
                recording.rows_by_actor.insert(actor.clone(), Vec::new());
            }
        }
        let get_trace_events = |actor: &str| recording.trace.as_ref().and_then(|trace| trace.events.get(actor));
        let get_first_span = |actor: &str, rows: &[ReplayRow]| {
            rows.first()
                .or_else(|| Some(&get_trace_events(actor)?.first()?.row))
                .map(|row| row.span)
                .unwrap_or_default()
        };
        let mut actors = Vec::from_iter(recording.rows_by_actor);
        actors.sort_by_key(|(actor, rows)| get_first_span(actor, rows));
        for (actor, mut rows) in actors {
            let span = get_first_span(&actor, &rows);
            let spawn =
                get_trace_events(&actor).and_then(|events| events.iter().find(|event| event.kind == EventKind::Spawn));
            let has_moves = rows.iter().any(|row| row.keyframe.kind == KeyframeKind::Sweep);
            // A body that `push` has made a mover may be blocked on every turn.
            let is_turn = |event: &TraceEvent| event.cause.is_none() && event.kind == EventKind::Touch;
            let has_turns = get_trace_events(&actor).is_some_and(|events| events.iter().any(is_turn));
            let (body, id) = match self.find_actor(&actor) {
                Some(matched_body) => matched_body,
                // A trace can be replayed on a level that no longer spawns or declares this actor.
                None if spawn.is_some() || recording.trace.is_some() && !has_moves => continue,
                None => {
                    let error = self.create_unknown_actor_error(&actor, span);
                    let help =
                        || Some("declare it, or add `template=NAME` to replay it as a copy of a body".to_owned());
                    error.into_iter().for_each(|error| {
                        self.report_row_error(SpannedError { help: error.help.or_else(help), ..error })
                    });
                    continue;
                }
            };
            let declaration = &self.map.bodies[id.index()];
            let is_trace = recording.trace.is_some();
            let earlier_options = rows_by_body.get(&body).map(|earlier| earlier.options).unwrap_or_default();
            let Some(options) = earlier_options.merge_options(recording.options.track) else {
                let message = format!(
                    "`{actor}` is in another recording, with a different `box=`, `tolerance=` or `teleport_distance=`"
                );
                self.report_row_error(SpannedError::new(span, message));
                continue;
            };
            let reason = match self.map.get_attributes(id).leader {
                _ if is_trace && !has_moves && !has_turns && !declaration.is_mover() => continue,
                Some(_) if recording.has_move_events => continue,
                Some(_) => "a follower moves only with its leader",
                None if rows_by_body.get(&body).is_some_and(|earlier| earlier.is_trace || is_trace) => {
                    "the actor is in both a trace and another recording"
                }
                None => {
                    if is_trace {
                        rows = assign_trace_row_times(declaration.position, spawn.map(|event| event.row), &rows);
                        rows.iter_mut().for_each(|row| row.keyframe.time *= time_scale);
                    }
                    let track = rows_by_body.entry(body).or_default();
                    (track.is_trace, track.options) = (is_trace, options);
                    track.has_clock |= recording.clock.is_some();
                    track.rows.extend(rows);
                    let result = self.validate_collider(body, id, options, recording.statement_span);
                    self.record_error(result);
                    continue;
                }
            };
            self.report_row_error(SpannedError::new(span, format!("`{actor}` cannot be replayed: {reason}")));
        }
        if let Some(trace) = recording.trace {
            self.add_recorded_events(trace, time_scale);
        }
    }

    /// Whether `events` show that `actor`, which has no `move`, attempted to move from its initial position.
    fn is_stationary(&mut self, actor: &str, events: &[TraceEvent]) -> bool {
        let Some((body, id)) = self.find_actor(actor) else { return false };
        let start = if body == BodyRef::Declared(id) {
            self.map.bodies[id.index()].position
        } else {
            events[0].row.keyframe.position
        };
        events.iter().any(|event| event.cause.is_none() && event.kind != EventKind::Spawn)
            && events.iter().all(|event| event.row.keyframe.position.abs_diff_eq(start, 0.001))
    }

    fn add_recorded_events(&mut self, trace: TraceData, time_scale: f64) {
        self.map.replay.end_time = self.map.replay.end_time.max(trace.end_frame * time_scale);
        let mut actors = Vec::from_iter(trace.events);
        actors.sort_by_key(|(_, events)| events[0].row.span);
        for (actor, events) in actors {
            let Some((body, _)) = self.find_actor(&actor) else { continue };
            let convert_event = |event: TraceEvent| RecordedEvent {
                time: event.row.keyframe.time * time_scale,
                kind: event.kind,
                other: event.other.and_then(|other| self.find_actor(&other)).map(|(other, _)| other),
                cause: event.cause.map(|cause| self.program.names.intern_name(&cause)),
                room: event.room.map(|room| self.program.names.intern_name(&room)),
            };
            let mut events: Vec<_> =
                events.into_iter().filter(|event| event.kind != EventKind::Spawn).map(convert_event).collect();
            events.sort_by(|a, b| a.time.total_cmp(&b.time));
            self.map.replay.events.insert(body, events);
        }
    }

    /// The body that a trace names `actor`, and the id of its declaration.
    fn find_actor(&mut self, actor: &str) -> Option<(BodyRef, BodyId)> {
        let (name, number) = split_instance_number(actor);
        let name = self.program.names.find_name(name)?;
        let named_bodies = self.map.symbol_table.get_bodies_by_name(name);
        match (
            self.map
                .symbol_table
                .get_selected_bodies(SelectorKey::Numbered(name, number.unwrap_or(1)), &self.map.bodies),
            named_bodies,
            number,
        ) {
            (&[id], ..) | (_, &[id], None) => Some((BodyRef::Declared(id), id)),
            (_, &[id, ..], Some(number)) => {
                let is_spawn = |step: &Step| matches!(&step.operation, Operation::Execute(command) if matches!(**command, Command::ForEachBody(BodyCommand::Spawn(_), _)));
                let has_spawns = *self.has_spawn_steps.get_or_insert_with(|| self.program.steps.iter().any(is_spawn));
                has_spawns.then_some((BodyRef::Spawned(name, number), id))
            }
            _ => None,
        }
    }

    fn create_unknown_actor_error(&mut self, actor: &str, span: Span) -> Option<SpannedError> {
        let (name, number) = split_instance_number(actor);
        let name = self.program.names.intern_name(name);
        match (self.map.symbol_table.get_bodies_by_name(name), number) {
            _ if actor.contains('\u{fffd}') => Some(
                SpannedError::new(span, "this name is not UTF-8 text").with_help("save the file as UTF-8".to_owned()),
            ),
            (named_bodies @ [first, ..], None) => {
                let example = self.map.bodies[first.index()].instance_name.format_name(&self.program.names);
                let help = format!("specify the instance, such as `{example}`");
                Some(
                    SpannedError::new(span, format!("{} bodies are named `{actor}`", named_bodies.len()))
                        .with_help(help),
                )
            }
            _ => {
                let selector_key = number.map_or(SelectorKey::Name(name), |number| SelectorKey::Numbered(name, number));
                self.create_unknown_body_error(
                    BodySelector { kind: SelectorKind::Key(selector_key), span },
                    selector_key,
                )
            }
        }
    }

    fn report_conflict(&mut self, row: ReplayRow, earlier_span: Span) {
        let error = SpannedError::new(row.span, format!("this actor is in two places on frame {}", row.keyframe.time));
        let help = self.map.sources.get_location(earlier_span).map(|location| {
            format!(
                "the other is row {} of `{}`; for a teleport, add `teleport_distance=N`",
                location.line, location.file
            )
        });
        self.report_row_error(error.with_help(help));
    }

    /// Only the recording moves the body `id`. If `is_trace`, its script is kept so that its other steps still run.
    fn disable_scripted_motion(&mut self, id: BodyId, is_trace: bool) {
        let (body, steps) = (&mut self.map.bodies[id.index()], &self.program.steps);
        body.script.take_if(|block| !is_trace && block.get_steps(steps).iter().any(Step::requires_body));
        if self.map.attributes[body.attributes_id].velocity.is_some() {
            (body.attributes_id, _) = self
                .map
                .attributes
                .add_row(BodyAttributes { velocity: None, ..self.map.attributes[body.attributes_id].clone() });
        }
    }

    /// Preserves the offsets of followers from the leaders that frame 0 of a recording has translated.
    fn translate_followers(&mut self, mut translations: Vec<(BodyId, DVec3)>) {
        if translations.is_empty() {
            return;
        }
        let mut followers = FxHashMap::<BodyId, Vec<BodyId>>::default();
        for id in (0..self.map.bodies.len() as u32).map(BodyId) {
            if let Some(&leader) =
                self.map.get_attributes(id).leader.and_then(|selector_key| self.select_bodies(selector_key).first())
            {
                followers.entry(leader).or_default().push(id);
            }
        }
        while let Some((leader, translation)) = translations.pop() {
            for follower in followers.remove(&leader).unwrap_or_default() {
                self.map.bodies[follower.index()].position += translation;
                translations.push((follower, translation));
            }
        }
    }
}
