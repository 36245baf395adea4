//! The passes that run after all statements are parsed, since names may be used before they are declared.

use super::builder::MapBuilder;
use super::symbol_table::SymbolTable;
use super::{BodyId, BodyRef, BodySize, Map, obj};
use crate::parser::syntax::{
    Attribute, AttributeValue, BodyRole, BodySelector, Identifier, SelectorKey, ShapeDeclaration, SnapshotKind, Step,
};
use crate::parser::{Error, MAX_ERROR_COUNT, Name, Span, SpannedError, split_instance_number, suggest_similar_name};
use rustc_hash::{FxHashMap, FxHashSet};
use std::mem::take;
use std::path::PathBuf;

/// Each statement may select every body, so without this limit the work could be quadratic in the text size.
const MAX_SELECTION_COUNT: usize = 50_000_000;

impl MapBuilder {
    pub fn build_map(mut self) -> Result<Map, Error> {
        self.map.game.table = self.program.levels.take().unwrap_or_default();
        if !self.program.exceeds_error_limit() {
            self.run_resolution_passes();
        }
        let Self { mut map, program, files, .. } = self;
        let mut errors = program.errors;
        if errors.is_empty() {
            (map.names, map.steps, map.files) = (program.names, program.steps, files.opened_paths);
            return Ok(map);
        }
        errors.sort_by_key(|error| error.span.start);
        errors.dedup();
        let has_more_errors = errors.len() > MAX_ERROR_COUNT;
        Err(Error {
            diagnostics: errors.into_iter().take(MAX_ERROR_COUNT).map(|error| map.create_diagnostic(error)).collect(),
            more: has_more_errors,
        })
    }

    fn run_resolution_passes(&mut self) {
        if let Some((index, mut declaration)) = self.player.clone() {
            let (defaults, span) =
                (self.imports.get_player_defaults().into_iter().flatten(), declaration.identifier.span);
            let attributes = defaults.map(|value| Attribute { value, span }).chain(declaration.attributes.to_vec());
            declaration.attributes = attributes.collect::<Vec<_>>().into();
            let result = self.define_body(index, &declaration);
            self.record_error(result);
            self.unresolved_bodies.sort_by_key(|unresolved_body| unresolved_body.index);
        }
        self.resolve_model_sizes();
        self.build_symbol_table();
        self.bind_objects_to_bodies();
        self.resolve_positions();
        self.apply_changes();
        self.inline_calls();
        self.assign_scripts();
        self.build_tracks();
        self.declare_counters();
        self.validate_counter_keys();
        self.validate_references();
        self.validate_for_statements();
        self.validate_game();
        self.validate_snapshot_kind();
        self.resolve_links();
        self.apply_replay_boxes();
        if self.selection_count > MAX_SELECTION_COUNT {
            let message = "the bodies that this map's lines select are past the limit of 50 million in all";
            self.program.errors.push(SpannedError::new(Span::default(), message));
        }
        let map = &self.map;
        if let (Some(span), true) = (self.room_bounds_span, map.rooms.is_empty() && !self.has_missing_file) {
            self.program.errors.push(SpannedError::new(span, "`bounds rooms` needs a room, and the map has none"));
        }
        let declaration_counts =
            [map.bodies.len(), map.rooms.len(), map.points.len(), map.rules.len(), map.counters.len()];
        if declaration_counts == [0; 5] && map.levels.is_empty() && self.program.errors.is_empty() {
            let help = "declare a body, such as `player (0 0 0)` or `trigger exit (0 0 500) 64`";
            self.program
                .errors
                .push(SpannedError::new(Span::default(), "this map has nothing in it").with_help(help.to_owned()));
        }
    }

    fn validate_snapshot_kind(&mut self) {
        let (map, program) = (&self.map, &mut self.program);
        // After another error, an `expect` may be in a statement or a file that was skipped.
        if let Some((SnapshotKind::None, span)) = map.settings.snapshot
            && program.errors.is_empty()
            && map.expectations.is_empty()
            && map.claims.is_empty()
            && !program.steps.iter().any(Step::is_assertion)
        {
            let error = SpannedError::new(span, "this map has no snapshot and no `expect`, so it checks nothing");
            program.errors.push(error.with_help("add an `expect` line, or write `snapshot order`".to_owned()));
        }
    }

    fn validate_game(&mut self) {
        let (map, errors) = (&self.map, &mut self.program.errors);
        let unsupported_spans =
            map.rooms.first().map(|room| room.span).into_iter().chain(self.bounds.map(|bounds| bounds.2));
        for span in unsupported_spans.filter(|_| !map.game.levels.is_empty()) {
            errors.push(SpannedError::new(span, "a map with a `levels` statement cannot have rooms or `bounds`"));
        }
        let Some(player) = map.player.filter(|_| map.game.lacks_start && !map.game.has_unloaded_level()) else {
            return;
        };
        let is_replayed = map.replay.find_track(BodyRef::Declared(player)).is_some();
        let is_played =
            map.bodies[player.index()].script.is_some() || !map.expectations.is_empty() || !map.claims.is_empty();
        if is_played && !is_replayed {
            let help = "add a line such as `player tile 1 1 in LEVEL`, or name an object of a level `start`".to_owned();
            errors.push(SpannedError::new(map.game.span, "the player has no start in these levels").with_help(help));
        }
    }

    /// Bodies whose model is `none` are removed and become named points.
    fn resolve_model_sizes(&mut self) {
        let (mut size_cache, mut scenery_indices) = (FxHashMap::<PathBuf, BodySize>::default(), Vec::new());
        for mut unresolved_body in take(&mut self.unresolved_bodies) {
            if let ShapeDeclaration::Model { position, file, is_obj_file } = unresolved_body.shape {
                let size = self
                    .model_sizes
                    .get(&file.name)
                    .copied()
                    .unwrap_or_else(|| Some(self.load_model_size(file, is_obj_file, &mut size_cache)));
                let body = &mut self.map.bodies[unresolved_body.index];
                let Some(size) = size else {
                    self.points.push((body.instance_name, position));
                    scenery_indices.push(unresolved_body.index);
                    continue;
                };
                body.size = size;
            }
            unresolved_body.index -= scenery_indices.len();
            self.unresolved_bodies.push(unresolved_body);
        }
        if !scenery_indices.is_empty() {
            let mut indices = 0..;
            self.map
                .bodies
                .retain(|_| indices.next().is_some_and(|index| scenery_indices.binary_search(&index).is_err()));
        }
        self.map.player = self.player.as_ref().map(|&(index, _)| {
            BodyId((index - scenery_indices.partition_point(|&scenery_index| scenery_index < index)) as u32)
        });
    }

    /// Each file is read once, so its error is reported once.
    fn load_model_size(
        &mut self,
        file: Identifier,
        is_obj_file: bool,
        size_cache: &mut FxHashMap<PathBuf, BodySize>,
    ) -> BodySize {
        let path = self.resolve_path(file);
        *size_cache.entry(path.clone()).or_insert_with(|| {
            let size = match is_obj_file {
                true => self
                    .files
                    .read_regular_file(&path)
                    .map_err(|error| error.to_string())
                    .and_then(|text| obj::measure_model(&text)),
                false => Err("voxel files are not read".into()),
            };
            size.unwrap_or_else(|error| {
                let file_text = self.map.sources.get_text(file.span);
                let help = format!(
                    "add `model {file_text} RADIUS HEIGHT` to give its size, \
                     or `model {file_text} none` to make it scenery"
                );
                self.program.errors.push(
                    SpannedError::new(file.span, format!("cannot size `{}`: {error}", path.display())).with_help(help),
                );
                BodySize::new(1.0, None)
            })
        })
    }

    fn build_symbol_table(&mut self) {
        let duplicates;
        (self.map.symbol_table, duplicates) =
            SymbolTable::new(&mut self.map.bodies, &self.program.names, &self.reserved_numbers);
        for body in duplicates.iter().take(MAX_ERROR_COUNT + 1).map(|id| &self.map.bodies[id.index()]) {
            let name = self.program.names.resolve_name(body.instance_name.name);
            let error = SpannedError::new(
                body.span,
                format!("two bodies would both be `{name}#{}`", { body.instance_name.number }),
            );
            self.program
                .errors
                .push(error.with_help("repeated names are numbered automatically; omit the `#`".to_owned()));
        }
        let named_bodies = self
            .program
            .names
            .find_name("player")
            .map_or(&[][..], |name| self.map.symbol_table.get_bodies_by_name(name));
        self.map.player = self
            .map
            .player
            .or(named_bodies.iter().copied().find(|id| self.map.bodies[id.index()].role == BodyRole::Actor));
    }

    pub(super) fn select_bodies(&mut self, selector_key: SelectorKey) -> &[BodyId] {
        if self.selection_count <= MAX_SELECTION_COUNT {
            self.selection_count += self.map.symbol_table.index_selector(
                selector_key,
                &self.map.bodies,
                &self.map.attributes,
                &self.program.names,
            );
        }
        self.map.symbol_table.get_selected_bodies(selector_key, &self.map.bodies)
    }

    /// Calls `visit` for each body that `selector` selects, and reports an error if there is none.
    fn for_each_selected_body(
        &mut self,
        selector: BodySelector,
        mut visit: impl FnMut(&mut Self, BodyId) -> Result<(), SpannedError>,
    ) {
        if self.selection_count > MAX_SELECTION_COUNT {
            return;
        }
        let result = self.require_selector_key(selector).and_then(|selector_key| {
            let selected = smallvec::SmallVec::<BodyId, 4>::from(self.select_bodies(selector_key));
            self.selection_count += selected.len();
            if selected.is_empty() {
                return self.create_unknown_body_error(selector, selector_key).map_or(Ok(()), Err);
            }
            selected.into_iter().try_for_each(|id| visit(self, id))
        });
        self.record_error(result);
    }

    fn apply_changes(&mut self) {
        self.map.symbol_table.invalidate_flag_index();
        for (selector, attributes) in take(&mut self.changes) {
            self.for_each_selected_body(selector, |builder, id| builder.apply_attributes(id.index(), &attributes));
            self.map.attributes.compact_rows(self.map.bodies.iter_mut().map(|body| &mut body.attributes_id));
            if attributes.iter().any(|attribute| matches!(attribute.value, AttributeValue::Flags(_))) {
                self.map.symbol_table.invalidate_flag_index();
            }
        }
    }

    fn assign_scripts(&mut self) {
        let scripts = take(&mut self.scripts);
        for &(selector, block) in &scripts {
            let has_movement_steps = block.get_steps(&self.program.steps).iter().any(Step::requires_body);
            self.for_each_selected_body(selector, |builder, id| {
                let body = &mut builder.map.bodies[id.index()];
                (body.script, body.has_movement_steps) = (Some(block), has_movement_steps);
                Ok(())
            });
        }
        self.scripts = scripts;
    }

    /// A later statement for the same counter overrides its initial value, so that a scenario can adjust a level.
    fn declare_counters(&mut self) {
        let mut indices = FxHashMap::default();
        for (counter, initial_value) in self.counters.clone() {
            let name = counter.identifier.name;
            let Some(owner) = counter.owner else {
                let index = *indices.entry(name).or_insert(self.map.counters.len());
                self.map.counters.resize(self.map.counters.len().max(index + 1), (name, initial_value));
                self.map.counters[index].1 = initial_value;
                continue;
            };
            self.for_each_selected_body(owner, |builder, id| {
                let counters = builder.map.body_counters.entry(id).or_default();
                // Body counters are found by linear search, here and at run time.
                builder.selection_count += counters.len() / 8;
                counters.retain(|counter| counter.0 != name);
                counters.push((name, initial_value));
                Ok(())
            });
        }
    }

    /// The `end` event uses the key `BODY.NAME` for a body counter, which a quoted name with a dot could duplicate.
    fn validate_counter_keys(&mut self) {
        let names = &self.program.names;
        let has_counter = |body: &str, counter: &str| {
            let (bodies, counter) = (
                names
                    .find_name(split_instance_number(body).0)
                    .map_or(&[][..], |name| self.map.symbol_table.get_bodies_by_name(name)),
                names.find_name(counter),
            );
            bodies
                .iter()
                .filter_map(|id| self.map.body_counters.get(id))
                .flatten()
                .any(|body_counter| Some(body_counter.0) == counter)
        };
        for (counter, _) in
            self.counters.iter().filter(|(counter, _)| names.resolve_name(counter.identifier.name).contains('.'))
        {
            let name = names.resolve_name(counter.identifier.name);
            let owners = counter
                .owner
                .and_then(|selector| selector.get_key())
                .map(|selector_key| self.map.symbol_table.get_selected_bodies(selector_key, &self.map.bodies));
            let prefixes: FxHashSet<_> = match owners {
                Some(owners) => owners
                    .iter()
                    .map(|id| format!("{}.", names.resolve_name(self.map.bodies[id.index()].instance_name.name)))
                    .collect(),
                None => [String::new()].into_iter().collect(),
            };
            let has_conflict = |prefix: &String| {
                name.match_indices('.')
                    .any(|(index, _)| has_counter(&format!("{prefix}{}", &name[..index]), &name[index + 1..]))
            };
            if let Some(prefix) = prefixes.into_iter().filter(has_conflict).min() {
                let message = format!("a trace would call both this counter and a body's own `{prefix}{name}`");
                self.program.errors.push(
                    SpannedError::new(counter.identifier.span, message).with_help("rename one of them".to_owned()),
                );
            }
        }
    }

    /// The error "no `kind` is named ...", or `None` if an earlier error may have caused it.
    pub(super) fn create_unknown_name_error(
        &self,
        identifier: Identifier,
        kind: &str,
        known_names: impl Iterator<Item = Name>,
    ) -> Option<SpannedError> {
        if self.has_missing_file
            || self.map.game.has_unloaded_level()
                && (kind == "flag" || kind.ends_with("body") || kind.starts_with("point"))
            || self.selection_count > MAX_SELECTION_COUNT
            || self.program.exceeds_error_limit()
            || self.program.suppressed_names.contains(&identifier.name)
        {
            return None;
        }
        let names = &self.program.names;
        let (name, known_names) = (names.resolve_name(identifier.name), known_names.collect::<FxHashSet<_>>());
        let help = suggest_similar_name(name, known_names.into_iter().map(|name| names.resolve_name(name)));
        Some(SpannedError::new(identifier.span, format!("no {kind} is named `{name}`")).with_help(help))
    }

    pub(super) fn create_unknown_routine_error(&self, routine: Identifier) -> Option<SpannedError> {
        self.create_unknown_name_error(routine, "routine", self.map.routines.keys().copied())
    }

    pub(super) fn create_unknown_body_error(
        &self,
        selector: BodySelector,
        selector_key: SelectorKey,
    ) -> Option<SpannedError> {
        let (span, bodies) = (selector.span, self.map.bodies.iter());
        match selector_key {
            SelectorKey::Flag(name) => self.create_unknown_name_error(
                Identifier { name, span },
                "flag",
                bodies.flat_map(|body| self.map.attributes[body.attributes_id].flags.iter().copied()),
            ),
            SelectorKey::Glob(name) => {
                let error = self.create_unknown_name_error(Identifier { name, span }, "body", std::iter::empty())?;
                Some(SpannedError {
                    message: format!("no body's name matches `{}`", self.program.names.resolve_name(name)),
                    ..error
                })
            }
            SelectorKey::Numbered(name, number) if !self.map.symbol_table.get_bodies_by_name(name).is_empty() => {
                let (count, name) =
                    (self.map.symbol_table.get_bodies_by_name(name).len(), self.program.names.resolve_name(name));
                Some(
                    SpannedError::new(span, format!("there is no `{name}#{number}`"))
                        .with_help(format!("bodies named `{name}`: {count}")),
                )
            }
            SelectorKey::Name(name) | SelectorKey::Numbered(name, _) => {
                let error = self.create_unknown_name_error(
                    Identifier { name, span },
                    "body",
                    bodies.map(|body| body.instance_name.name),
                )?;
                if self.counters.iter().any(|(counter, _)| counter.identifier.name == name) {
                    let name = self.program.names.resolve_name(name);
                    let help = format!("to act on its value, write a condition such as `when {name} <= 0:`");
                    return Some(
                        SpannedError::new(span, format!("`{name}` is a counter, and a body is expected here"))
                            .with_help(help),
                    );
                }
                let is_named_position = self.map.named_positions.contains_key(&selector_key);
                Some(if is_named_position {
                    error.with_help("that is a point or a room, which only names a position".to_owned())
                } else {
                    error
                })
            }
        }
    }

    pub(super) fn create_unknown_position_error(
        &self,
        selector: BodySelector,
        selector_key: SelectorKey,
    ) -> Option<SpannedError> {
        let SelectorKey::Name(name) = selector_key else {
            return self.create_unknown_body_error(selector, selector_key);
        };
        let bodies = self.map.bodies.iter().map(|body| body.instance_name.name);
        let other_names = self
            .points
            .iter()
            .map(|(instance_name, _)| instance_name.name)
            .chain(self.map.rooms.iter().filter_map(|room| room.name));
        self.create_unknown_name_error(
            Identifier { name, span: selector.span },
            "point, body or room",
            bodies.chain(other_names),
        )
    }
}
