//! The fields of LDtk's JSON that are read. The parser skips the rest, which is mostly tiles, without allocating.

use crate::map::level::sanitize_name;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

/// A string, and its slice of the file, which gives it a span.
pub struct LocatedName<'a> {
    /// [Sanitized](sanitize_name).
    pub text: String,
    pub slice: &'a str,
}

impl<'de: 'a, 'a> Deserialize<'de> for LocatedName<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let slice = <&RawValue>::deserialize(deserializer)?.get();
        let text: String = serde_json::from_str(slice).map_err(|_| D::Error::custom("expected a string"))?;
        Ok(Self { text: sanitize_name(&text), slice })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an LDtk project")]
pub struct VersionJson<'a> {
    #[serde(borrow)]
    pub json_version: LocatedName<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an LDtk project")]
pub struct ProjectJson<'a> {
    #[serde(borrow)]
    pub json_version: LocatedName<'a>,
    pub defs: DefinitionsJson,
    pub default_grid_size: Option<u32>,
    pub world_layout: Option<WorldLayout>,
    #[serde(default)]
    pub levels: Vec<LevelJson<'a>>,
    /// Empty unless the project has the option for several worlds.
    #[serde(default)]
    pub worlds: Vec<WorldJson<'a>>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
pub enum WorldLayout {
    Free,
    GridVania,
    LinearHorizontal,
    LinearVertical,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a world")]
pub struct WorldJson<'a> {
    pub identifier: String,
    pub world_layout: Option<WorldLayout>,
    #[serde(borrow)]
    pub levels: Vec<LevelJson<'a>>,
}

#[derive(Deserialize)]
#[serde(expecting = "the definitions")]
pub struct DefinitionsJson {
    pub layers: Vec<LayerDefinitionJson>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a layer definition")]
pub struct LayerDefinitionJson {
    pub uid: i64,
    #[serde(default)]
    pub int_grid_values: Vec<IntGridValueJson>,
}

#[derive(Deserialize)]
#[serde(expecting = "an IntGrid value")]
pub struct IntGridValueJson {
    pub value: u32,
    pub identifier: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an LDtk level")]
pub struct LevelJson<'a> {
    #[serde(borrow)]
    pub identifier: LocatedName<'a>,
    pub iid: String,
    pub world_x: i32,
    pub world_y: i32,
    #[serde(default)]
    pub world_depth: i64,
    pub px_wid: u32,
    pub px_hei: u32,
    pub external_rel_path: Option<&'a RawValue>,
    /// `None` if the level has a file of its own.
    pub layer_instances: Option<Vec<LayerJson<'a>>>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
pub enum LayerType {
    IntGrid,
    Entities,
    Tiles,
    AutoLayer,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a layer")]
pub struct LayerJson<'a> {
    #[serde(rename = "__identifier", borrow)]
    pub identifier: LocatedName<'a>,
    #[serde(rename = "__type")]
    pub layer_type: LayerType,
    #[serde(rename = "__cWid")]
    pub column_count: u32,
    #[serde(rename = "__cHei")]
    pub row_count: u32,
    #[serde(rename = "__gridSize")]
    pub grid_size: u32,
    #[serde(rename = "__pxTotalOffsetX")]
    pub offset_x: i32,
    #[serde(rename = "__pxTotalOffsetY")]
    pub offset_y: i32,
    pub layer_def_uid: i64,
    /// It is decoded only for the levels that are used, after its length is counted against the limit.
    pub int_grid_csv: Option<&'a RawValue>,
    #[serde(default)]
    pub entity_instances: Vec<EntityJson<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an entity")]
pub struct EntityJson<'a> {
    #[serde(rename = "__identifier", borrow)]
    pub identifier: LocatedName<'a>,
    pub iid: String,
    #[serde(rename = "__pivot")]
    pub pivot: [f64; 2],
    #[serde(rename = "__tags", default)]
    pub tags: Vec<String>,
    /// The position of the pivot, without the layer's offset.
    pub px: [f64; 2],
    pub width: f64,
    pub height: f64,
    #[serde(default)]
    pub field_instances: Vec<FieldJson<'a>>,
}

#[derive(Deserialize)]
#[serde(expecting = "a field")]
pub struct FieldJson<'a> {
    #[serde(rename = "__identifier")]
    pub identifier: String,
    #[serde(rename = "__type")]
    pub field_type: String,
    #[serde(rename = "__value", borrow)]
    pub value: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an entity reference")]
pub struct ReferenceJson {
    pub entity_iid: String,
    pub level_iid: String,
}

#[derive(Deserialize)]
#[serde(expecting = "a grid point")]
pub struct GridPointJson {
    pub cx: i32,
    pub cy: i32,
}

#[derive(Deserialize)]
#[serde(expecting = "a rectangle of a tileset")]
pub struct TileRectangleJson {
    pub x: i32,
    pub y: i32,
    pub w: i32,
    pub h: i32,
}
