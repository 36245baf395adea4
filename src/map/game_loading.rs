//! Loads the levels that a map's `levels` statements name, on all cores.

use super::builder::MapBuilder;
use super::files::{FileLoader, get_canonical_path};
use super::game::{GameLevel, LevelFile, SourceLevel, list_level_files};
use super::ldtk::{LdtkProject, ProjectLevelSet, is_project_file};
use super::level::{Budget, LevelSpace, LoadedLevel, ReadOptions};
use super::tiled::{self, LinkedFiles};
use crate::geometry::Aabb;
use crate::parser::syntax::{FlagList, Identifier};
use crate::parser::{Diagnostic, SourceFile, Span, SpannedError, create_read_error};
use glam::DVec2;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::sync::atomic::{AtomicU64, Ordering};

/// The text of this many Tiled levels is in memory at a time.
const BATCH_SIZE: usize = 64;

/// Keeps world coordinates small enough for the tolerance of the geometry.
pub const MAX_LEVEL_COORDINATE: f64 = 1_000_000.0;

const MAX_GAME_VERTEX_COUNT: u64 = 40_000_000;

/// The arguments of a `levels` statement.
pub type LevelsStatement = (Identifier, Option<FlagList>);

pub struct ListedLevel {
    pub source_level: SourceLevel,
    /// It has only what is known from its file's name or its project.
    pub level: GameLevel,
    pub space: Result<LevelSpace, Diagnostic>,
    /// The pattern that names it.
    pattern_span: Span,
}

/// A file, with the pattern and the `solid=` list of the statement that names it.
struct ListedFile<'a> {
    file: LevelFile,
    pattern_span: Span,
    solid_names: Option<&'a [&'a str]>,
}

/// The corners of all levels so far.
#[derive(Default)]
struct GameBudget(AtomicU64);

pub fn get_max_coordinate(aabb: Aabb) -> f64 {
    aabb.min.abs().max(aabb.max.abs()).max_element()
}

impl GameBudget {
    /// Makes a space of the level that `load_level` returns, within a budget of its own.
    fn load_space(
        &self,
        options: ReadOptions,
        load_level: impl FnOnce(&mut Budget) -> Result<LoadedLevel, SpannedError>,
    ) -> Result<LevelSpace, SpannedError> {
        let mut budget = Budget::default();
        let level = load_level(&mut budget)?;
        self.0.fetch_add(budget.get_vertex_count(), Ordering::Relaxed);
        let span = level.span;
        let space = LevelSpace::from_levels(vec![(level, DVec2::ZERO)], span, options.rules, &mut budget)?;
        let message = "this extends past the limit of ±1,000,000 pixels for a level of a game";
        match space
            .objects
            .iter()
            .find(|(object, _)| get_max_coordinate(object.shape.get_aabb()) > MAX_LEVEL_COORDINATE)
        {
            Some((object, _)) => Err(SpannedError::new(object.span, message)),
            None => Ok(space),
        }
    }

    fn validate_total(&self, span: Span) -> Result<(), SpannedError> {
        match self.0.load(Ordering::Relaxed) > MAX_GAME_VERTEX_COUNT {
            true => Err(SpannedError::new(span, "these levels are past the limit of 40 million corners in all shapes")),
            false => Ok(()),
        }
    }
}

impl MapBuilder {
    /// Sorted by name. `solid_lists` has the `solid=` list of each of `statements`.
    pub(super) fn load_levels(
        &mut self,
        statements: &[LevelsStatement],
        solid_lists: &[Option<Vec<&str>>],
    ) -> Result<Vec<ListedLevel>, SpannedError> {
        let (projects, mut files): (Vec<_>, Vec<_>) = self
            .list_files(statements, solid_lists)?
            .into_par_iter()
            .partition(|listed| is_project_file(&listed.file.path));
        files.sort_by(|a, b| a.file.get_name().cmp(b.file.get_name()));
        let (mut levels, budget) = (Vec::new(), GameBudget::default());
        for batch in files.chunks(BATCH_SIZE) {
            self.load_tiled_levels(batch, &budget, &mut levels)?;
        }
        for listed in &projects {
            let prefix = if projects.len() > 1 { format!("{}/", listed.file.get_name()) } else { String::new() };
            self.load_project_levels(listed, &prefix, &budget, &mut levels)?;
        }
        levels.sort_by(|a, b| a.source_level.names[0].cmp(&b.source_level.names[0]));
        match levels.array_windows().find(|[a, b]| a.source_level.names[0] == b.source_level.names[0]) {
            Some([first, second]) => {
                let ([first_path, second_path], name) =
                    ([first, second].map(|listed| listed.level.path.display()), &first.source_level.names[0]);
                let message = format!("`{first_path}` and `{second_path}` would both be the level `{name}`");
                Err(SpannedError::new(second.pattern_span, message))
            }
            None => Ok(levels),
        }
    }

    /// A file that several statements name belongs to the first.
    fn list_files<'a>(
        &mut self,
        statements: &[LevelsStatement],
        solid_lists: &'a [Option<Vec<&'a str>>],
    ) -> Result<Vec<ListedFile<'a>>, SpannedError> {
        let (mut listed_files, mut seen_paths) = (Vec::new(), FxHashSet::default());
        for (&(Identifier { name, span: pattern_span }, _), solid_names) in statements.iter().zip(solid_lists) {
            let (referrer_path, text) =
                (self.map.sources.get_path(pattern_span), self.program.names.resolve_name(name));
            let files = list_level_files(referrer_path, text, &mut self.files)
                .map_err(|message| SpannedError::new(pattern_span, message))?;
            let is_new = |file: &LevelFile| seen_paths.insert((get_canonical_path(&file.path), file.file_name.clone()));
            let solid_names = solid_names.as_deref();
            listed_files.extend(files.into_iter().filter(is_new).map(|file| ListedFile {
                file,
                pattern_span,
                solid_names,
            }));
        }
        Ok(listed_files)
    }

    fn load_tiled_levels(
        &mut self,
        batch: &[ListedFile],
        budget: &GameBudget,
        levels: &mut Vec<ListedLevel>,
    ) -> Result<(), SpannedError> {
        let texts: Vec<_> =
            batch.par_iter().map(|listed| FileLoader::default().read_regular_file(&listed.file.path)).collect();
        // Sources are added in order, so that spans do not depend on the threads.
        let mut sources = Vec::new();
        for (ListedFile { file, .. }, text) in batch.iter().zip(texts) {
            self.files.opened_paths.push(file.path.clone());
            self.files
                .consume_budget(text.as_ref().map_or(0, |text| text.len() as u64))
                .map_err(|error| SpannedError::new(self.map.game.span, error.to_string()))?;
            let name = file.path.display().to_string();
            sources.push(text.map(|text| self.map.sources.add_file(name, Some(file.path.clone()), text)));
        }
        let first_linked_index = self.files.opened_paths.len();
        let linked_files = LinkedFiles::new(&mut self.files, &mut self.map.sources, &mut self.imports.resources);
        let (rules, keeps_tiles) = (&self.read_rules[..], self.keeps_tiles);
        let load_file = |listed: &ListedFile, source: &SourceFile| {
            let names = listed.file.get_names();
            let options = ReadOptions { keeps_tiles, ..ReadOptions::new(listed.solid_names, rules, &names) };
            budget.load_space(options, |budget| tiled::load_level(source, options, &linked_files, budget))
        };
        let inputs = (batch, &sources).into_par_iter().with_max_len(1);
        let results: Vec<_> =
            inputs.map(|(listed, source)| source.as_ref().map(|source| load_file(listed, source))).collect();
        self.files.opened_paths[first_linked_index..].sort();
        for (&ListedFile { ref file, pattern_span, .. }, result) in batch.iter().zip(results) {
            let space = match result {
                Ok(space) => space.map_err(|error| self.map.create_diagnostic(error)),
                Err(error) => Err(create_read_error(file.path.display(), error).diagnostics.remove(0)),
            };
            let source_level = SourceLevel { names: file.get_names().map(Into::into), ..SourceLevel::default() };
            let level = GameLevel { path: file.path.clone(), ..GameLevel::default() };
            levels.push(ListedLevel { source_level, level, space, pattern_span });
        }
        sources.iter().flatten().for_each(|source| self.evict_source(source));
        budget.validate_total(self.map.game.span)
    }

    /// The name of each level starts with `prefix`. If the project itself cannot be read, no name is known, so that
    /// fails the map.
    fn load_project_levels(
        &mut self,
        &ListedFile { ref file, pattern_span, solid_names }: &ListedFile,
        prefix: &str,
        budget: &GameBudget,
        levels: &mut Vec<ListedLevel>,
    ) -> Result<(), SpannedError> {
        let name = file.path.display().to_string();
        let text = self.files.read_regular_file(&file.path);
        let text = text.map_err(|cause| SpannedError::new(pattern_span, format!("cannot read `{name}`: {cause}")))?;
        let source = self.map.sources.add_file(name, Some(file.path.clone()), text);
        let project = LdtkProject::parse_source(&source)?;
        let indices: Vec<_> = (0..project.choices.count_levels()).collect();
        let sources = project.read_level_files(&indices, &mut self.files, &mut self.map.sources);
        let level_set = ProjectLevelSet::new(&project, &sources);
        let mut bounds_by_level = vec![None; indices.len()];
        for (_, layout) in project.choices.list_spaces() {
            let space_number = levels.len() + layout[0].0;
            for (index, position) in layout {
                let bounds = Aabb::from_corners(position, position + project.get_level_size(index));
                bounds_by_level[index] = Some((space_number, bounds));
            }
        }
        for batch in indices.chunks(BATCH_SIZE) {
            let load_level = |&index: &usize| {
                let names = project.choices.get_names(index).each_ref().map(|name| format!("{prefix}{name}"));
                let options = ReadOptions::new(solid_names, &self.read_rules, &names);
                let options = ReadOptions { keeps_tiles: self.keeps_tiles, ..options };
                let load_level = |budget: &mut _| level_set.load_level(index, options, &mut Default::default(), budget);
                let space = budget.load_space(options, load_level);
                let (field_text, space_bounds) = (level_set.collect_field_text(index), bounds_by_level[index]);
                let level = GameLevel {
                    path: file.path.clone(),
                    field_text: Some(field_text),
                    space_bounds,
                    ..Default::default()
                };
                let source_level =
                    SourceLevel { names: names.map(Into::into), project_prefix: prefix.to_owned(), placement: None };
                (source_level, level, space)
            };
            for (source_level, level, space) in batch.par_iter().map(load_level).collect::<Vec<_>>() {
                let space = space.map_err(|error| self.map.create_diagnostic(error));
                levels.push(ListedLevel { source_level, level, space, pattern_span });
            }
            budget.validate_total(self.map.game.span)?;
        }
        let level_sources = sources.iter().flat_map(|(_, source)| source.iter().flatten());
        level_sources.chain([&source]).for_each(|source| self.evict_source(source));
        Ok(())
    }

    fn evict_source(&mut self, source: &SourceFile) {
        self.map.sources.evict_file(source, |path| FileLoader::default().read_regular_file(path).ok());
    }
}
