//! Makes the solids, triggers and points of a level from the layers and objects that an editor's reader gives it.

use super::budget::Budget;
use super::cells::{CellLayer, LayerTile, TileCoverage, TileDescription};
use super::model::{
    ImportedObject, ImportedShape, LoadedLevel, ObjectSource, ReadOptions, TileGrid, count_objects, normalize_name,
};
use super::properties::find_read_rule;
use super::shape::PlanarShape;
use super::summary::{LayerKind, LayerSummary};
use crate::parser::syntax::{BodyRole, ReadKind, ReadSubject};
use crate::parser::{Span, SpannedError};
use glam::{DAffine2, DVec2};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

const START_NAMES: [&str; 3] = ["player", "start", "player-start"];

/// A body for one cell costs about as much memory as this many corners of an outline.
const CELL_BODY_VERTEX_COST: usize = 16;

/// The geometry of an object, in the coordinates of its level.
#[derive(Default)]
pub struct ObjectForm {
    /// Its position as a point.
    pub reference_point: DVec2,
    /// If it is a circle.
    pub radius: Option<f64>,
    pub shape: PlanarShape,
    /// Whether `shape` is an axis-aligned rectangle that was drawn in the editor.
    pub is_rectangle: bool,
    /// Whether it is a picture or a text. Without a `read` statement, that is a solid if it has a `shape`, and else nothing.
    pub is_decoration: bool,
}

pub struct LevelBuilder<'a> {
    options: ReadOptions<'a>,
    budget: &'a mut Budget,
    solid_names: BTreeSet<String>,
    level: LoadedLevel,
    /// The index of the first object of the current layer.
    layer_start_index: usize,
}

pub fn is_start_name(name: &str) -> bool {
    START_NAMES.contains(&&*normalize_name(name))
}

fn get_role(kind: ReadKind) -> Option<BodyRole> {
    match kind {
        ReadKind::Solid => Some(BodyRole::Solid),
        ReadKind::Trigger => Some(BodyRole::Trigger),
        ReadKind::Point | ReadKind::Nothing => None,
    }
}

/// An object with no shape yet, that stands for one cell of `layer`.
fn create_cell_object(tile: &impl LayerTile, layer: &CellLayer) -> ImportedObject {
    let TileDescription { tileset, id, class, properties } = tile.describe_tile();
    let source = ObjectSource::Cell(tileset, id);
    ImportedObject { span: layer.span, class, layer: layer.name.to_owned(), properties, source, ..Default::default() }
}

impl<'a> LevelBuilder<'a> {
    /// `size` is `None` if the level is infinite.
    pub fn new(
        span: Span,
        cell_size: DVec2,
        size: Option<DVec2>,
        options: ReadOptions<'a>,
        budget: &'a mut Budget,
    ) -> Self {
        let level = LoadedLevel { span, cell_size, size, ..LoadedLevel::default() };
        Self { options, budget, solid_names: options.normalize_solid_names(), level, layer_start_index: 0 }
    }

    /// Records that a layer or class of the level has `name`.
    pub fn record_name(&mut self, name: &str) {
        if !self.level.used_names.contains(name) {
            self.level.used_names.insert(name.to_owned());
        }
    }

    /// Records `name`, and returns whether it is on the solid list.
    pub fn match_solid_name(&mut self, name: &str) -> bool {
        self.record_name(name);
        self.solid_names.contains(&normalize_name(name))
    }

    /// Ends the layer that the objects since the previous call came from. `has_content` is whether it would give a
    /// body if it were solid.
    pub fn finish_layer(&mut self, name: &str, kind: LayerKind, has_content: bool) {
        let gave = count_objects(&self.level.objects[self.layer_start_index..]);
        self.layer_start_index = self.level.objects.len();
        self.level.layers.push(LayerSummary { name: name.to_owned(), kind, gave });
        if has_content {
            self.level.first_content_layer.get_or_insert_with(|| name.to_owned());
        }
    }

    /// `tiles` has the tile for each of the layer's keys.
    pub fn add_cell_layer(
        &mut self,
        layer: &CellLayer,
        tiles: &[(u32, impl LayerTile)],
        is_solid_layer: bool,
    ) -> Result<(), SpannedError> {
        let ReadOptions { rules, level_names, keeps_tiles, .. } = self.options;
        if keeps_tiles {
            self.keep_tile_grids(layer, tiles);
        }
        let has_tile_rule = rules.iter().any(|rule| rule.subject != ReadSubject::Objects);
        let mut tiles_by_rule = BTreeMap::<Option<usize>, Vec<_>>::new();
        for (key, tile) in tiles {
            let find_rule = || find_read_rule(rules, create_cell_object(tile, layer).get_subject(level_names), true);
            tiles_by_rule.entry(has_tile_rule.then(find_rule).flatten()).or_default().push((*key, tile));
        }
        for (rule_index, tiles) in tiles_by_rule {
            let rule = rule_index.map(|index| &rules[index]);
            let Some(role) = rule.map_or(Some(BodyRole::Solid), |rule| get_role(rule.kind)) else { continue };
            if rule.is_some_and(|rule| rule.subject == ReadSubject::EachTile) {
                let create_prototype = |tile| ImportedObject { rule_index, ..create_cell_object(tile, layer) };
                let prototypes = tiles.into_iter().map(|(key, tile)| (key, create_prototype(tile))).collect();
                self.add_cell_objects(layer, &prototypes, role)?;
                continue;
            }
            let mut coverage_by_key = FxHashMap::default();
            for (key, tile) in tiles {
                let coverage = match rule {
                    Some(_) => TileCoverage::Cell,
                    None => tile.compute_coverage(layer, is_solid_layer, self.budget)?,
                };
                coverage_by_key.insert(key, coverage);
            }
            let shape = layer.build_shape(coverage_by_key, self.budget)?;
            if !shape.is_empty() {
                let shape = shape.apply_transform(DAffine2::from_translation(layer.offset));
                self.level.objects.push(ImportedObject {
                    span: layer.span,
                    name: if layer.name.is_empty() { "tiles" } else { layer.name }.to_owned(),
                    class: layer.class.to_owned(),
                    layer: layer.name.to_owned(),
                    source: ObjectSource::Layer,
                    rule_index,
                    shape: ImportedShape::Outline(role, shape),
                    ..ImportedObject::default()
                });
            }
        }
        self.finish_layer(layer.name, LayerKind::Tiles, !tiles.is_empty());
        Ok(())
    }

    fn keep_tile_grids(&mut self, layer: &CellLayer, tiles: &[(u32, impl LayerTile)]) {
        let tiles = Arc::new(tiles.iter().map(|(key, tile)| (*key, tile.describe_tile())).collect());
        self.level.tile_grids.extend(layer.chunks.iter().map(|chunk| TileGrid {
            layer: layer.name.to_owned(),
            corner: chunk.origin * layer.cell_size + layer.offset,
            cell_size: layer.cell_size,
            width: chunk.width,
            cells: chunk.keys.clone(),
            tiles: Arc::clone(&tiles),
        }));
    }

    /// Adds a body for each cell whose key is in `prototypes`.
    fn add_cell_objects(
        &mut self,
        layer: &CellLayer,
        prototypes: &FxHashMap<u32, ImportedObject>,
        role: BodyRole,
    ) -> Result<(), SpannedError> {
        let iter_cells = || {
            let cells =
                layer.chunks.iter().flat_map(|chunk| chunk.keys.iter().enumerate().map(move |cell| (chunk, cell)));
            cells.filter_map(|(chunk, (index, key))| {
                let offset = DVec2::new((index % chunk.width) as f64, (index / chunk.width) as f64);
                Some((chunk.origin + offset, prototypes.get(key)?))
            })
        };
        self.budget.consume_vertices(iter_cells().count() * CELL_BODY_VERTEX_COST, layer.span)?;
        for (cell, prototype) in iter_cells() {
            let translation = DAffine2::from_translation(cell * layer.cell_size + layer.offset);
            let shape = PlanarShape::from_rectangle(layer.cell_size).apply_transform(translation);
            self.level.objects.push(ImportedObject { shape: ImportedShape::Outline(role, shape), ..prototype.clone() });
        }
        Ok(())
    }

    /// Gives `object` its shape, and returns that unless it is read as nothing. `is_solid` is whether its layer or a
    /// property makes it solid. `build_form` takes the kind that the object is to have, if that is decided.
    pub fn add_object(
        &mut self,
        mut object: ImportedObject,
        is_solid: bool,
        is_start: bool,
        build_form: impl FnOnce(Option<ReadKind>, &mut Budget) -> Result<ObjectForm, SpannedError>,
    ) -> Result<Option<&ImportedShape>, SpannedError> {
        let is_solid = self.match_solid_name(&object.class) || is_solid;
        object.rule_index = find_read_rule(self.options.rules, object.get_subject(self.options.level_names), false);
        let kind = object.rule_index.map(|index| self.options.rules[index].kind);
        let form = build_form(kind.or(is_solid.then_some(ReadKind::Solid)), self.budget)?;
        let default_role = if is_solid || form.is_decoration { BodyRole::Solid } else { BodyRole::Trigger };
        let role = kind.and_then(get_role).unwrap_or(default_role);
        object.shape = if kind == Some(ReadKind::Nothing) {
            return Ok(None);
        } else if kind.map_or(is_start, |kind| kind == ReadKind::Point) {
            self.level.start = self.level.start.or(is_start.then_some((form.reference_point, object.span)));
            ImportedShape::Point(form.reference_point)
        } else if let Some(radius) = form.radius {
            ImportedShape::Cylinder(role, form.reference_point, radius)
        } else if !form.shape.rings.is_empty() || (role == BodyRole::Solid || kind.is_some()) && !form.shape.is_empty()
        {
            ImportedShape::Outline(role, form.shape)
        } else if kind.is_none() && form.is_decoration {
            return Ok(None);
        } else {
            ImportedShape::Point(form.reference_point)
        };
        object.rectangle = (form.is_rectangle && object.shape.get_role().is_some()).then(|| object.shape.get_aabb());
        self.level.objects.push(object);
        Ok(self.level.objects.last().map(|object| &object.shape))
    }

    /// The level has no `edge` yet, and no `inset=` is applied, since it may first be joined to other levels.
    pub fn finish_level(self) -> LoadedLevel {
        self.level
    }
}
