//! Passes the layers and entities of an LDtk level to a [`LevelBuilder`].

use super::LdtkResult;
use super::fields::FieldReader;
use super::level_set::ProjectLevelSet;
use super::schema::{EntityJson, LayerJson, LayerType};
use crate::map::json_error::parse_json;
use crate::map::level::{
    Budget, CellLayer, Chunk, ImportedObject, LayerKind, LayerTile, LevelBuilder, LoadedLevel, ObjectForm, ObjectId,
    PlanarShape, ReadOptions, TileCoverage, TileDescription, is_start_name, parse_collides, sanitize_name,
};
use crate::parser::{SourceFile, SpannedError};
use glam::{DAffine2, DVec2};
use rustc_hash::FxHashMap;

/// An identifier cannot have a hyphen, so these stand for `player-start`.
const START_IDENTIFIERS: [&str; 2] = ["PlayerStart", "Player_start"];

/// The number of entities so far with each identifier.
pub type EntityCounts = FxHashMap<String, u32>;

struct IntGridTile<'a> {
    value: u32,
    identifier: &'a str,
    /// Whether `identifier` is on the solid list.
    is_solid: bool,
}

impl LayerTile for IntGridTile<'_> {
    fn describe_tile(&self) -> TileDescription {
        TileDescription { id: self.value, class: self.identifier.to_owned(), ..TileDescription::default() }
    }

    fn compute_coverage(&self, _: &CellLayer, is_solid_layer: bool, _: &mut Budget) -> LdtkResult<TileCoverage> {
        Ok(if self.is_solid || is_solid_layer { TileCoverage::Cell } else { TileCoverage::Empty })
    }
}

impl ProjectLevelSet<'_> {
    /// Loads the level at `index` in the project. Its entities are numbered on from `entity_counts`.
    pub fn load_level(
        &self,
        index: usize,
        options: ReadOptions,
        entity_counts: &mut EntityCounts,
        budget: &mut Budget,
    ) -> LdtkResult<LoadedLevel> {
        let (source, layers) = self.get_layers(index)?;
        for layer in layers {
            consume_layer_budget(layer, source, budget)?;
        }
        let find_grid_size = |layer_type| {
            layers.iter().filter(|layer| layer.layer_type == layer_type).map(|layer| layer.grid_size).min()
        };
        let grid_size = [LayerType::IntGrid, LayerType::Entities].into_iter().find_map(find_grid_size);
        let cell_size = DVec2::splat(grid_size.unwrap_or(self.project.default_grid_size).into());
        let size = self.project.get_level_size(index);
        let mut builder = LevelBuilder::new(self.project.get_level_span(index), cell_size, Some(size), options, budget);
        for layer in layers {
            let name = &layer.identifier.text;
            match layer.layer_type {
                LayerType::IntGrid => self.add_int_grid(layer, source, &mut builder)?,
                LayerType::Entities => {
                    let (is_solid, fields) =
                        (builder.match_solid_name(name), FieldReader { levels: self, source, layer });
                    for entity in &layer.entity_instances {
                        let count = entity_counts.entry(entity.identifier.text.clone()).or_default();
                        *count += 1;
                        add_entity(entity, *count, &fields, is_solid, &mut builder)?;
                    }
                    builder.finish_layer(name, LayerKind::Objects, !layer.entity_instances.is_empty());
                }
                LayerType::Tiles | LayerType::AutoLayer => builder.finish_layer(name, LayerKind::Image, false),
            }
        }
        Ok(builder.finish_level())
    }

    /// The values of the fields of the level at `index` as JSON, with the name of each level that one refers to.
    pub fn collect_field_text(&self, index: usize) -> String {
        let entities = self
            .get_layers(index)
            .map_or(&[][..], |(_, layers)| layers)
            .iter()
            .flat_map(|layer| &layer.entity_instances);
        let values = entities.flat_map(|entity| &entity.field_instances).filter_map(|field| field.value);
        let find_level_name =
            |iid: &str| Some(self.project.choices.get_names(*self.project.level_indices_by_iid.get(iid)?)[0].as_str());
        let iter_texts = |text| [text].into_iter().chain(str::split(text, '"').filter_map(find_level_name));
        values.flat_map(|value| iter_texts(value.get())).collect::<Vec<_>>().join(" ")
    }

    fn add_int_grid(&self, layer: &LayerJson, source: &SourceFile, builder: &mut LevelBuilder) -> LdtkResult<()> {
        let (name, span) = (&layer.identifier.text, source.get_span(layer.identifier.slice));
        let value_names = self.project.value_names.get(&layer.layer_def_uid).ok_or_else(|| {
            let message =
                format!("the `layerDefUid` of layer `{name}` is {}, which is not in `defs`", layer.layer_def_uid);
            SpannedError::new(span, message)
        })?;
        let keys = decode_int_grid(layer, source)?;
        let chunk = Chunk { origin: DVec2::ZERO, width: layer.column_count.max(1) as usize, keys };
        let (offset, cell_size) = (layer.get_offset(), DVec2::splat(layer.grid_size.into()));
        let cells = CellLayer { span, name, class: "", offset, cell_size, chunks: &[chunk] };
        let solid_value_count = value_names.values().filter(|identifier| builder.match_solid_name(identifier)).count();
        let is_solid_layer = builder.match_solid_name(name) && solid_value_count == 0;
        let create_tile = |value| {
            let identifier = value_names.get(&value).map_or("", String::as_str);
            (value, IntGridTile { value, identifier, is_solid: builder.match_solid_name(identifier) })
        };
        let tiles: Vec<_> = cells.list_distinct_keys().into_iter().map(create_tile).collect();
        builder.add_cell_layer(&cells, &tiles, is_solid_layer)
    }
}

/// Also validates the layer's grid.
fn consume_layer_budget(layer: &LayerJson, source: &SourceFile, budget: &mut Budget) -> LdtkResult<()> {
    let span = source.get_span(layer.identifier.slice);
    if layer.grid_size == 0 {
        let message = format!("the `__gridSize` of layer `{}` is 0; expected 1 or more", layer.identifier.text);
        return Err(SpannedError::new(span, message));
    }
    if layer.layer_type == LayerType::IntGrid {
        budget.consume_tiles(u64::from(layer.column_count) * u64::from(layer.row_count), span)?;
    }
    budget.consume_vertices(4 * layer.entity_instances.len(), span)
}

fn decode_int_grid(layer: &LayerJson, source: &SourceFile) -> LdtkResult<Vec<u32>> {
    let subject = format!("the `intGridCsv` of layer `{}`", layer.identifier.text);
    let text = layer.int_grid_csv.map(|csv| csv.get());
    let values: Option<Vec<u32>> = text
        .map(|text| parse_json(source, text))
        .transpose()
        .map_err(|error| SpannedError { message: format!("in {subject}, {}", error.message), ..error })?;
    let (values, LayerJson { column_count, row_count, .. }) = (values.unwrap_or_default(), layer);
    let expected_count = *column_count as usize * *row_count as usize;
    if values.len() != expected_count {
        let message = format!(
            "the length of {subject} is {}; expected {expected_count}, since `__cWid` is {column_count} and `__cHei` is {row_count}",
            values.len()
        );
        return Err(SpannedError::new(source.get_span(text.unwrap_or(layer.identifier.slice)), message));
    }
    Ok(values)
}

fn add_entity(
    entity: &EntityJson,
    number: u32,
    fields: &FieldReader,
    in_solid_layer: bool,
    builder: &mut LevelBuilder,
) -> LdtkResult<()> {
    let (name, span) = (&entity.identifier.text, fields.source.get_span(entity.identifier.slice));
    let properties = fields.read_properties(entity)?;
    let collides = parse_collides(properties.find_property("collides").map(|property| &*property.value), span)?;
    let object = ImportedObject {
        span,
        name: name.clone(),
        id: Some(ObjectId::Iid(entity.iid.as_str().into())),
        number: Some(number),
        class: name.clone(),
        layer: fields.layer.identifier.text.clone(),
        tags: entity.tags.iter().map(|tag| sanitize_name(tag)).collect(),
        properties,
        ..ImportedObject::default()
    };
    let size = DVec2::new(entity.width, entity.height);
    let corner = DVec2::from(entity.px) + fields.layer.get_offset() - DVec2::from(entity.pivot) * size;
    let form = ObjectForm {
        reference_point: corner + size / 2.0,
        shape: PlanarShape::from_rectangle(size).apply_transform(DAffine2::from_translation(corner)),
        is_rectangle: true,
        ..ObjectForm::default()
    };
    let is_start = is_start_name(name) || START_IDENTIFIERS.iter().any(|start| start.eq_ignore_ascii_case(name));
    builder.add_object(object, in_solid_layer || collides == Some(true), is_start, |_, _| Ok(form)).map(drop)
}
