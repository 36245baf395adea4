//! Some of the levels of a project, with the files of those that are saved separately.

use super::LdtkResult;
use super::project::LdtkProject;
use super::schema::{LayerJson, LevelJson};
use crate::map::files::{FileLoader, resolve_relative_path};
use crate::map::json_error::parse_json;
use crate::parser::{SourceFile, SourceMap, SpannedError};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The file of a level, or `None` if the level is embedded in the project. It has the level's index in the project.
pub type LevelSource = (usize, LdtkResult<Option<Arc<SourceFile>>>);

pub struct ProjectLevelSet<'a> {
    pub(super) project: &'a LdtkProject<'a>,
    /// By index in the project. A level's parsed file, or `None` if it is embedded.
    files: FxHashMap<usize, LdtkResult<Option<(&'a SourceFile, LevelJson<'a>)>>>,
    /// The index in the project of the level of each entity, by iid.
    pub(super) levels_by_entity: FxHashMap<String, usize>,
}

impl LdtkProject<'_> {
    /// Reads the files of the levels at `indices`, and adds them to `sources`.
    pub fn read_level_files(
        &self,
        indices: &[usize],
        files: &mut FileLoader,
        sources: &mut SourceMap,
    ) -> Vec<LevelSource> {
        let mut read_file = |index: usize| {
            let Some((relative_path, span)) = self.find_level_file(index)? else { return Ok(None) };
            let path = resolve_relative_path(self.source.path.as_deref(), &relative_path);
            let (name, level) = (path.display().to_string(), &self.levels[index].identifier.text);
            let text = files.read_regular_file(&path).map_err(|cause| {
                SpannedError::new(
                    span,
                    format!("cannot read `{name}`, the `externalRelPath` of level `{level}`: {cause}"),
                )
            })?;
            Ok(Some(sources.add_file(name, Some(path), text)))
        };
        indices.iter().map(|&index| (index, read_file(index))).collect()
    }
}

impl<'a> ProjectLevelSet<'a> {
    pub fn new(project: &'a LdtkProject<'a>, sources: &'a [LevelSource]) -> Self {
        let parse_file = |(index, source): &'a LevelSource| {
            let source = source.as_ref().map(Option::as_deref).map_err(Clone::clone);
            let parse_source = |source: &'a SourceFile| Ok((source, parse_json(source, &source.text)?));
            (*index, source.and_then(|source| source.map(parse_source).transpose()))
        };
        let files = match sources.iter().any(|(_, source)| matches!(source, Ok(Some(_)))) {
            true => sources.par_iter().map(parse_file).collect(),
            false => sources.iter().map(parse_file).collect(),
        };
        let mut levels = Self { project, files, levels_by_entity: FxHashMap::default() };
        let iter_entities = |&(index, _): &LevelSource| {
            let layers = levels.get_layers(index).map_or(&[][..], |(_, layers)| layers);
            layers.iter().flat_map(|layer| &layer.entity_instances).map(move |entity| (entity.iid.clone(), index))
        };
        levels.levels_by_entity = sources.iter().flat_map(iter_entities).collect();
        levels
    }

    /// Whether the level at `index` is in the set, and can be read.
    pub(super) fn has_level(&self, index: usize) -> bool {
        self.files.contains_key(&index) && self.get_layers(index).is_ok()
    }

    /// The layers of the level at `index`, which is in the set, and the file that has them.
    pub(super) fn get_layers(&self, index: usize) -> LdtkResult<(&SourceFile, &[LayerJson<'a>])> {
        let (source, level) = match self.files[&index].as_ref().map_err(Clone::clone)? {
            Some((source, level)) => (*source, level),
            None => (self.project.source, &self.project.levels[index]),
        };
        let layers = level.layer_instances.as_deref().ok_or_else(|| {
            let message = format!("level `{}` has no `layerInstances` and no `externalRelPath`", level.identifier.text);
            SpannedError::new(source.get_span(level.identifier.slice), message)
        })?;
        Ok((source, layers))
    }
}
