//! What a reader of an editor's format returns for one level. Lengths are in pixels.

use super::cells::TileDescription;
use super::properties::{ObjectId, Properties, PropertySubject};
use super::shape::PlanarShape;
use super::summary::{LayerSummary, Tally};
use crate::geometry::Aabb;
use crate::parser::Span;
use crate::parser::syntax::{BodyRole, ReadKind, ReadRule, ReadSubject};
use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::sync::Arc;

const DEFAULT_SOLID_NAMES: [&str; 9] =
    ["collision", "collisions", "collision-line", "wall", "walls", "solid", "solids", "obstacle", "obstacles"];

/// How the statements of a map ask for a level to be read.
#[derive(Clone, Copy, Default)]
pub struct ReadOptions<'a> {
    /// The `solid=` list.
    pub solid_names: Option<&'a [&'a str]>,
    pub rules: &'a [ReadRule],
    /// The level's name, without and with its extension.
    pub level_names: [&'a str; 2],
    /// Whether to fill [`LoadedLevel::tile_grids`].
    pub keeps_tiles: bool,
}

impl<'a> ReadOptions<'a> {
    pub fn new(solid_names: Option<&'a [&'a str]>, rules: &'a [ReadRule], level_names: &'a [String; 2]) -> Self {
        Self { solid_names, rules, level_names: level_names.each_ref().map(String::as_str), keeps_tiles: false }
    }

    /// Whether the cells of a layer matter even if neither the layer nor any tile is solid.
    pub fn needs_all_cells(&self) -> bool {
        let gives_bodies = |rule: &ReadRule| matches!(rule.kind, ReadKind::Solid | ReadKind::Trigger);
        self.keeps_tiles || self.rules.iter().any(|rule| rule.subject != ReadSubject::Objects && gives_bodies(rule))
    }

    /// The [normalized](normalize_name) names that make a layer or class solid.
    pub fn normalize_solid_names(&self) -> BTreeSet<String> {
        self.solid_names.unwrap_or(&DEFAULT_SOLID_NAMES).iter().copied().map(normalize_name).collect()
    }
}

/// Everything that one level declares, in its own pixels.
#[derive(Default)]
pub struct LoadedLevel {
    pub span: Span,
    pub layers: Vec<LayerSummary>,
    pub objects: Vec<ImportedObject>,
    /// The first start position in the file, and the span of its object.
    pub start: Option<(DVec2, Span)>,
    pub cell_size: DVec2,
    /// `None` if the level is infinite.
    pub size: Option<DVec2>,
    /// The names of its layers and the classes of its layers and objects.
    pub used_names: BTreeSet<String>,
    /// The first layer that would give a body if it were solid.
    pub first_content_layer: Option<String>,
    pub tile_grids: Vec<TileGrid>,
}

/// A body or point that a level adds to the map.
#[derive(Clone, Debug, Default)]
pub struct ImportedObject {
    pub span: Span,
    /// The name in the editor, which may be empty.
    pub name: String,
    /// `None` unless the source is an object.
    pub id: Option<ObjectId>,
    /// The instance number that it takes, if that is free.
    pub number: Option<u32>,
    pub class: String,
    pub layer: String,
    pub tags: Vec<String>,
    pub properties: Properties,
    pub source: ObjectSource,
    /// The box that was drawn in the editor, if the source is an axis-aligned rectangle.
    pub rectangle: Option<Aabb>,
    /// The index of the `read` statement that decided its kind.
    pub rule_index: Option<usize>,
    pub shape: ImportedShape,
}

/// The part of a level that an [`ImportedObject`] is made from.
#[derive(Clone, Debug, Default)]
pub enum ObjectSource {
    #[default]
    Object,
    /// With the name of its tile's tileset, and the tile's id within that.
    Cell(Arc<str>, u32),
    /// The joined cells of a layer.
    Layer,
    Edge,
}

#[derive(Clone, Debug)]
pub enum ImportedShape {
    Outline(BodyRole, PlanarShape),
    Cylinder(BodyRole, DVec2, f64),
    Point(DVec2),
}

impl Default for ImportedShape {
    fn default() -> Self {
        Self::Point(DVec2::ZERO)
    }
}

impl ImportedShape {
    /// `None` for a point.
    pub fn get_role(&self) -> Option<BodyRole> {
        match *self {
            Self::Outline(role, _) | Self::Cylinder(role, ..) => Some(role),
            Self::Point(_) => None,
        }
    }

    /// The bounds of its vertices, or of its center.
    pub fn get_aabb(&self) -> Aabb {
        let get_point_aabb = |point: DVec2| Aabb::from_corners(point, point);
        match *self {
            Self::Outline(_, ref shape) => shape.iter_vertices().map(get_point_aabb).fold(Aabb::EMPTY, Aabb::union),
            Self::Cylinder(_, position, _) | Self::Point(position) => get_point_aabb(position),
        }
    }
}

impl ImportedObject {
    /// The name of its body or point, before repeats are numbered.
    pub fn get_base_name(&self) -> &str {
        [&self.name, &self.class, &self.layer].into_iter().find(|name| !name.is_empty()).map_or("object", |name| name)
    }

    pub fn get_subject<'a>(&'a self, level_names: [&'a str; 2]) -> PropertySubject<'a> {
        let (id, tileset) = match &self.source {
            ObjectSource::Cell(tileset, id) => (Some(ObjectId::Number(*id)), &**tileset),
            _ => (self.id.clone(), ""),
        };
        PropertySubject {
            properties: &self.properties,
            name: &self.name,
            class: &self.class,
            layer: &self.layer,
            level_names,
            id,
            tileset,
        }
    }
}

/// A rectangle of the cells of a layer.
#[derive(Debug)]
pub struct TileGrid {
    pub layer: String,
    /// The top left corner, in the pixels of its level.
    pub corner: DVec2,
    pub cell_size: DVec2,
    pub width: usize,
    /// Keys of `tiles`, row by row. A key that it lacks is an empty cell.
    pub cells: Vec<u32>,
    pub tiles: Arc<FxHashMap<u32, TileDescription>>,
}

impl TileGrid {
    /// The key of the cell that contains `pixel`, if the grid does.
    pub fn find_key(&self, pixel: DVec2) -> Option<u32> {
        let cell = (pixel - self.corner) / self.cell_size;
        let is_inside = cell.min_element() >= 0.0 && cell.x < self.width as f64;
        let index = (cell.y as usize).saturating_mul(self.width).saturating_add(cell.x as usize);
        self.cells.get(index).copied().filter(|_| is_inside)
    }
}

pub fn to_world_position(pixel: DVec2) -> DVec3 {
    DVec3::new(pixel.x, 0.0, pixel.y)
}

/// Removes the case and the surrounding whitespace of `name`.
pub fn normalize_name(name: &str) -> String {
    name.trim().to_lowercase()
}

pub fn count_objects<'a>(objects: impl IntoIterator<Item = &'a ImportedObject>) -> Tally {
    let mut tally = Tally::default();
    for object in objects {
        match object.shape.get_role() {
            None => tally.points += 1,
            Some(BodyRole::Trigger) => tally.triggers += 1,
            Some(_) => tally.solids += 1,
        }
    }
    tally
}
