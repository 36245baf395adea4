//! The levels of a project, and the spaces that they form.

use super::LdtkResult;
use super::schema::{LevelJson, LocatedName, ProjectJson, VersionJson, WorldJson, WorldLayout};
use crate::map::json_error::parse_json;
use crate::map::level::sanitize_name;
use crate::map::level_selection::{LevelAddress, LevelChoices};
use crate::parser::{SourceFile, Span, SpannedError};
use glam::DVec2;
use rustc_hash::FxHashMap;

/// The editor's name for the world of a project that has only one.
const DEFAULT_WORLD_NAME: &str = "World";

const DEFAULT_GRID_SIZE: u32 = 16;

pub struct LdtkProject<'a> {
    pub source: &'a SourceFile,
    /// In file order, like `levels`.
    pub choices: LevelChoices,
    pub(super) levels: Vec<LevelJson<'a>>,
    pub(super) level_indices_by_iid: FxHashMap<String, usize>,
    /// The identifiers of IntGrid values, by the uid of their layer's definition and by value.
    pub(super) value_names: FxHashMap<i64, FxHashMap<u32, String>>,
    pub(super) default_grid_size: u32,
}

fn validate_version(source: &SourceFile, version: &LocatedName) -> LdtkResult<()> {
    let major = version.text.split('.').next().and_then(|major| major.parse::<u32>().ok());
    if major.is_some_and(|major| major >= 1) {
        return Ok(());
    }
    let message = format!("the `jsonVersion` of this project is `{}`; expected 1.0 or later", version.text);
    let help = "open it in a current version of LDtk, and save it again".to_owned();
    Err(SpannedError::new(source.get_span(version.slice), message).with_help(help))
}

impl<'a> LdtkProject<'a> {
    pub fn parse_source(source: &'a SourceFile) -> LdtkResult<Self> {
        let start_span = source.get_span(&source.text[..0]);
        if source.path.as_deref().is_some_and(|path| super::has_extension(path, "ldtkl")) {
            let message = "this is one level of an LDtk project, and only the project has its definitions";
            let help = "name the project: `include PROJECT.ldtk level=NAME`".to_owned();
            return Err(SpannedError::new(start_span, message).with_help(help));
        }
        // An old project lacks fields, and its version is the better explanation.
        let json: ProjectJson = parse_json(source, &source.text).or_else(|error| {
            if let Ok(VersionJson { json_version }) = parse_json(source, &source.text) {
                validate_version(source, &json_version)?;
            }
            Err(error)
        })?;
        validate_version(source, &json.json_version)?;
        let default_world = WorldJson {
            identifier: DEFAULT_WORLD_NAME.to_owned(),
            world_layout: json.world_layout,
            levels: json.levels,
        };
        let (mut levels, mut addresses) = (Vec::new(), Vec::new());
        for world in [default_world].into_iter().chain(json.worlds) {
            let is_linear =
                matches!(world.world_layout, Some(WorldLayout::LinearHorizontal | WorldLayout::LinearVertical));
            let world_name = sanitize_name(&world.identifier);
            addresses.extend(world.levels.iter().map(|level| LevelAddress {
                names: [level.identifier.text.clone(), format!("{world_name}/{}", level.identifier.text)],
                world: Some(world_name.clone()),
                depth: Some(level.world_depth),
                position: (!is_linear).then(|| DVec2::new(level.world_x.into(), level.world_y.into())),
            }));
            levels.extend(world.levels);
        }
        if levels.is_empty() {
            return Err(SpannedError::new(start_span, "this project has no level in `levels` or `worlds`"));
        }
        let list_value_names = |layer: super::schema::LayerDefinitionJson| {
            let values = layer.int_grid_values.into_iter();
            (
                layer.uid,
                values.map(|value| (value.value, sanitize_name(&value.identifier.unwrap_or_default()))).collect(),
            )
        };
        Ok(Self {
            source,
            choices: LevelChoices::new(addresses),
            level_indices_by_iid: levels.iter().map(|level| level.iid.clone()).zip(0..).collect(),
            levels,
            value_names: json.defs.layers.into_iter().map(list_value_names).collect(),
            default_grid_size: json.default_grid_size.filter(|&size| size > 0).unwrap_or(DEFAULT_GRID_SIZE),
        })
    }

    /// The span of the identifier of the level at `index`.
    pub fn get_level_span(&self, index: usize) -> Span {
        self.source.get_span(self.levels[index].identifier.slice)
    }

    pub fn get_level_size(&self, index: usize) -> DVec2 {
        DVec2::new(self.levels[index].px_wid.into(), self.levels[index].px_hei.into())
    }

    /// The `externalRelPath` of the level at `index`, with its span.
    pub fn find_level_file(&self, index: usize) -> LdtkResult<Option<(String, Span)>> {
        let level = &self.levels[index];
        let Some(path) = level.external_rel_path.filter(|_| level.layer_instances.is_none()) else { return Ok(None) };
        Ok(Some((parse_json(self.source, path.get())?, self.source.get_span(path.get()))))
    }
}
