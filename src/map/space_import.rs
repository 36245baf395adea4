//! Adds a Tiled level, a Tiled world or an LDtk project to the map as one space.

use super::Map;
use super::builder::MapBuilder;
use super::files::{FileLoader, get_canonical_path};
use super::game::{IncludedSpace, LevelFile, SourceLevel};
use super::ldtk::{self, LdtkProject, ProjectLevelSet};
use super::level::{LevelSpace, LoadedLevel, ReadOptions, to_world_position};
use super::level_import::{PlacedObject, list_unmatched_names};
use super::level_selection::{LevelAddress, LevelChoices, LevelSelection, SpaceLayout};
use super::tiled::{self, LinkedFiles};
use crate::parser::syntax::{Identifier, IncludeOptions, PositionExpression};
use crate::parser::{Error, LevelId, SourceFile, SourceMap, Span, SpannedError, create_read_error};
use glam::DVec2;
use std::path::Path;
use std::sync::Arc;

/// The options of an `include` statement, as text.
#[derive(Default)]
struct SpaceRequest {
    solid_names: Option<Vec<String>>,
    selection: LevelSelection,
    /// Errors about the options are reported here.
    span: Span,
}

/// A level that has been read, with its names and the position of its top left corner.
type PositionedLevel = (LoadedLevel, [String; 2], DVec2);

impl SpaceRequest {
    fn list_solid_names(&self) -> Option<Vec<&str>> {
        self.solid_names.as_ref().map(|names| names.iter().map(String::as_str).collect())
    }

    fn select_space(&self, choices: &LevelChoices, source: &SourceFile) -> Result<SpaceLayout, SpannedError> {
        choices.select_space(&self.selection).map_err(|(predicate, help)| {
            SpannedError::new(self.span, format!("`{}` {predicate}", source.name)).with_help(help)
        })
    }
}

impl Map {
    /// Like [`load_partial`](Self::load_partial), but an LDtk project gives a map for each of its spaces: each depth of
    /// each world, and each level of a linear layout.
    pub fn load_each_space(path: impl AsRef<Path>) -> Vec<Result<Self, Error>> {
        let path = path.as_ref();
        if ldtk::is_project_file(path) {
            load_project_spaces(path).unwrap_or_else(|error| vec![Err(error)])
        } else {
            vec![Self::load_partial(path)]
        }
    }
}

fn load_project_spaces(path: &Path) -> Result<Vec<Result<Map, Error>>, Error> {
    let (name, mut sources) = (path.display().to_string(), SourceMap::default());
    let text = FileLoader::default().read_input_file(path).map_err(|error| create_read_error(&name, error))?;
    let source = sources.add_file(name, Some(path.to_owned()), text);
    let project = LdtkProject::parse_source(&source).map_err(|error| sources.create_diagnostic(error))?;
    let load_space = |(selection, layout): (LevelSelection, SpaceLayout)| {
        let mut builder = MapBuilder::default();
        (builder.map.sources, builder.files.opened_paths) =
            (SourceMap::from_root(Arc::clone(&source)), vec![path.to_owned()]);
        let request = SpaceRequest { selection, ..SpaceRequest::default() };
        let result = builder.import_project_levels(&project, &layout, &request);
        builder.record_import_error(result);
        builder.build_map()
    };
    Ok(project.choices.list_spaces().into_iter().map(load_space).collect())
}

impl MapBuilder {
    /// Returns false, and adds nothing, if `source` is a map.
    pub(super) fn import_editor_file(&mut self, source: &SourceFile, options: &IncludeOptions) -> bool {
        let request = self.create_request(options, source.get_span(&source.text[..0]));
        let import = if ldtk::is_project(source) {
            Self::import_project
        } else if source.path.as_deref().is_some_and(tiled::is_world_path) {
            Self::import_world
        } else if tiled::is_level(source) {
            Self::import_tiled_level
        } else {
            let message = "`solid=` is for Tiled levels and LDtk projects, and this file is a map";
            self.record_error(options.solid.as_ref().map_or_else(
                || validate_no_selection(&request, "a map"),
                |_| Err(SpannedError::new(request.span, message)),
            ));
            return false;
        };
        let result = if self.map.game.levels.is_empty() {
            import(self, source, &request)
        } else {
            let message = "this map has a `levels` statement, so it cannot also `include` a level";
            Err(SpannedError::new(request.span, message).with_help("name this file in a `levels` statement".to_owned()))
        };
        self.record_import_error(result);
        true
    }

    fn record_import_error(&mut self, result: Result<(), SpannedError>) {
        self.has_missing_file |= result.is_err();
        self.record_error(result);
    }

    fn create_request(&self, options: &IncludeOptions, default_span: Span) -> SpaceRequest {
        let resolve_name = |name| self.program.names.resolve_name(name).to_owned();
        let [level, world] =
            [options.level, options.world].map(|name: Option<Identifier>| Some(resolve_name(name?.name)));
        SpaceRequest {
            solid_names: options.solid.as_ref().map(|names| names.iter().copied().map(resolve_name).collect()),
            selection: LevelSelection { level, world, depth: options.depth },
            span: options.span.unwrap_or(default_span),
        }
    }

    /// A file is read once, so the `options` that a repeated `include` of `path` gives must equal those in effect.
    pub(super) fn validate_repeated_options(&self, path: &Path, options: &IncludeOptions) -> Result<(), SpannedError> {
        let request = self.create_request(options, Span::default());
        let (solid_names, in_effect) =
            (request.list_solid_names(), self.imports.options_by_path.get(&get_canonical_path(path)));
        let normalized_names =
            ReadOptions { solid_names: solid_names.as_deref(), ..Default::default() }.normalize_solid_names();
        let option = if self.has_missing_file {
            return Ok(());
        } else if solid_names.is_some() && in_effect.is_none_or(|(names, _)| *names != normalized_names) {
            "this `solid=` list".to_owned()
        } else if request.selection != LevelSelection::default()
            && in_effect.is_none_or(|(_, selection)| *selection != request.selection)
        {
            format!("`{}`", request.selection.to_string().trim_start())
        } else {
            return Ok(());
        };
        let message = format!("`{}` is already included without {option}", path.display());
        let help = "a file is read once; give its options on its first `include`".to_owned();
        Err(SpannedError::new(request.span, message).with_help(help))
    }

    fn import_tiled_level(&mut self, source: &SourceFile, request: &SpaceRequest) -> Result<(), SpannedError> {
        validate_no_selection(request, "one Tiled level")?;
        let path = source.path.clone().unwrap_or_default();
        let names =
            LevelFile { file_name: path.file_name().unwrap_or_default().to_string_lossy().into(), path }.get_names();
        let level = self.load_tiled_level(source, &names, request)?;
        self.add_space(source, level.span, vec![(level, names, DVec2::ZERO)], request, false)
    }

    fn load_tiled_level(
        &mut self,
        source: &SourceFile,
        names: &[String; 2],
        request: &SpaceRequest,
    ) -> Result<LoadedLevel, SpannedError> {
        let solid_names = request.list_solid_names();
        let options = ReadOptions::new(solid_names.as_deref(), &self.read_rules, names);
        let files = LinkedFiles::new(&mut self.files, &mut self.map.sources, &mut self.imports.resources);
        tiled::load_level(source, options, &files, &mut self.imports.budget)
    }

    fn import_world(&mut self, source: &SourceFile, request: &SpaceRequest) -> Result<(), SpannedError> {
        let entries = tiled::read_world(source)?;
        let addresses = entries.iter().map(|entry| {
            let names = LevelFile { path: entry.path.clone(), file_name: entry.file_name.clone() }.get_names();
            LevelAddress { names, world: None, depth: None, position: Some(entry.position) }
        });
        let (choices, mut levels) = (LevelChoices::new(addresses.collect()), Vec::new());
        for (index, position) in request.select_space(&choices, source)? {
            let (entry, name) = (&entries[index], entries[index].path.display().to_string());
            let text = self.files.read_regular_file(&entry.path).map_err(|cause| {
                SpannedError::new(entry.span, format!("cannot read `{name}`, the `fileName` of this map: {cause}"))
            })?;
            let level_source = self.map.sources.add_file(name, Some(entry.path.clone()), text);
            let names = choices.get_names(index);
            levels.push((self.load_tiled_level(&level_source, names, request)?, names.clone(), position));
        }
        self.add_space(source, get_first_character_span(source), levels, request, true)
    }

    fn import_project(&mut self, source: &SourceFile, request: &SpaceRequest) -> Result<(), SpannedError> {
        let project = LdtkProject::parse_source(source)?;
        let layout = request.select_space(&project.choices, source)?;
        let excluded_levels = &mut self.map.game.excluded_levels;
        let get_name = |index: usize| &project.choices.get_names(index)[0];
        excluded_levels.extend((0..project.choices.count_levels()).map(get_name).cloned());
        layout.iter().for_each(|&(index, _)| _ = excluded_levels.remove(get_name(index)));
        self.import_project_levels(&project, &layout, request)
    }

    fn import_project_levels(
        &mut self,
        project: &LdtkProject,
        layout: &SpaceLayout,
        request: &SpaceRequest,
    ) -> Result<(), SpannedError> {
        let indices: Vec<_> = layout.iter().map(|&(index, _)| index).collect();
        let sources = project.read_level_files(&indices, &mut self.files, &mut self.map.sources);
        let (level_set, solid_names) = (ProjectLevelSet::new(project, &sources), request.list_solid_names());
        let (mut levels, mut entity_counts) = (Vec::new(), Default::default());
        for &(index, position) in layout {
            let names = project.choices.get_names(index);
            let options = ReadOptions::new(solid_names.as_deref(), &self.read_rules, names);
            let level = level_set.load_level(index, options, &mut entity_counts, &mut self.imports.budget)?;
            levels.push((level, names.clone(), position));
        }
        self.add_space(project.source, project.get_level_span(indices[0]), levels, request, true)
    }

    /// `span` is that of the `edge`. If `names_levels`, findings name the level of each object.
    fn add_space(
        &mut self,
        source: &SourceFile,
        span: Span,
        levels: Vec<PositionedLevel>,
        request: &SpaceRequest,
        names_levels: bool,
    ) -> Result<(), SpannedError> {
        let describe_level = |(level, names, position): &PositionedLevel| {
            let placement = names_levels.then_some((*position, level.cell_size));
            Arc::new(SourceLevel { names: names.clone().map(Into::into), placement, ..SourceLevel::default() })
        };
        let source_levels: Vec<_> = levels.iter().map(describe_level).collect();
        let levels = levels.into_iter().map(|(level, _, position)| (level, position)).collect();
        let space = LevelSpace::from_levels(levels, span, &self.read_rules, &mut self.imports.budget)?;
        let solid_names = request.list_solid_names();
        let unmatched =
            list_unmatched_names(solid_names.as_deref().unwrap_or_default(), &space.used_names, request.span)?;
        self.map.levels.push(space.create_summary(format!("{}{}", source.name, request.selection), unmatched));
        let LevelSpace { objects, start, bounds, cell_size, first_content_layer, .. } = space;
        let include_arguments = format!("\"{}\"{}", source.name, request.selection);
        self.map.game.included_spaces.push(IncludedSpace { span, include_arguments, bounds, first_content_layer });
        if let Some(path) = &source.path {
            let names =
                ReadOptions { solid_names: solid_names.as_deref(), ..Default::default() }.normalize_solid_names();
            self.imports.options_by_path.insert(get_canonical_path(path), (names, request.selection.clone()));
        }
        self.imports.cell_size = Some(cell_size);
        if let Some((position, span)) = start.filter(|_| !self.has_player_line) {
            self.declare_player(PositionExpression::Coordinates(to_world_position(position)), Vec::new(), span)?;
        }
        let place_object = |(object, level_index): (_, Option<usize>)| {
            let level_index = level_index.or((!names_levels).then_some(0));
            PlacedObject::new(
                object,
                level_index.map(|index| Arc::clone(&source_levels[index])).unwrap_or_default(),
                DVec2::ZERO,
            )
        };
        let (first_index, keeps_objects) = (self.map.game.objects.len(), names_levels || self.program.levels.is_some());
        self.add_level_objects(objects.into_iter().map(place_object).collect(), LevelId::default(), "", keeps_objects)?;
        self.expand_earlier_for_statements(first_index);
        Ok(())
    }
}

fn get_first_character_span(source: &SourceFile) -> Span {
    source.get_span(&source.text[..source.text.ceil_char_boundary(1)])
}

/// `description` says what the included file is.
fn validate_no_selection(request: &SpaceRequest, description: &str) -> Result<(), SpannedError> {
    if request.selection == LevelSelection::default() {
        return Ok(());
    }
    let message = format!(
        "`level=`, `world=` and `depth=` are for LDtk projects and Tiled worlds, and this file is {description}"
    );
    Err(SpannedError::new(request.span, message))
}
