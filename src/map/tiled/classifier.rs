//! Passes the layers and objects of a Tiled level to a [`LevelBuilder`].

use super::TiledResult;
use super::level::{LayerContent, ObjectGeometry, TileInstance, TiledLayer, TiledLevel, TiledObject};
use super::placement::TilePlacement;
use crate::map::level::{
    Budget, CellLayer, Chunk, ImportedObject, LayerKind, LayerTile, LevelBuilder, ObjectForm, ObjectId, PlanarShape,
    TileCoverage, TileDescription, is_start_name,
};
use crate::parser::syntax::ReadKind;
use glam::{DAffine2, DVec2};

pub fn add_layers(level: &TiledLevel, builder: &mut LevelBuilder) -> TiledResult<()> {
    for layer @ &TiledLayer { is_solid, .. } in &level.layers {
        builder.record_name(&layer.name);
        builder.record_name(&layer.class);
        match &layer.content {
            LayerContent::Group => {}
            LayerContent::Image => builder.finish_layer(&layer.name, LayerKind::Image, false),
            &LayerContent::Scenery { has_tiles } => builder.finish_layer(&layer.name, LayerKind::Tiles, has_tiles),
            LayerContent::Objects(objects) => {
                objects.iter().try_for_each(|object| add_object(object, layer, level.cell_size, is_solid, builder))?;
                builder.finish_layer(&layer.name, LayerKind::Objects, objects.iter().any(TiledObject::has_extent));
            }
            LayerContent::Tiles(chunks) => add_tiles(level, layer, chunks, is_solid, builder)?,
        }
    }
    Ok(())
}

fn add_tiles(
    level: &TiledLevel,
    layer: &TiledLayer,
    chunks: &[Chunk],
    is_solid: bool,
    builder: &mut LevelBuilder,
) -> TiledResult<()> {
    let &TiledLayer { span, ref name, ref class, offset, .. } = layer;
    let (cells, mut tiles) = (CellLayer { span, name, class, offset, cell_size: level.cell_size, chunks }, Vec::new());
    for global_id in cells.list_distinct_keys() {
        tiles.extend(level.tilesets.resolve_tile(global_id, span)?.map(|tile| (global_id, tile)));
    }
    builder.add_cell_layer(&cells, &tiles, is_solid)
}

fn add_object(
    object: &TiledObject,
    layer: &TiledLayer,
    cell_size: DVec2,
    in_solid_layer: bool,
    builder: &mut LevelBuilder,
) -> TiledResult<()> {
    let imported = ImportedObject {
        span: object.span,
        name: object.name.clone(),
        id: object.id.map(ObjectId::Number),
        number: object.id,
        class: object.class.clone(),
        layer: layer.name.clone(),
        properties: object.properties.clone(),
        ..ImportedObject::default()
    };
    let transform = object.get_transform(layer.offset);
    let is_start = is_start_name(&object.name) || is_start_name(&object.class);
    let shape = builder.add_object(imported, in_solid_layer || object.collides, is_start, |kind, budget| {
        Ok(ObjectForm {
            reference_point: transform.transform_point2(object.get_reference_point(cell_size)),
            radius: object.get_circle_radius(),
            shape: build_shape(object, kind, cell_size, budget)?.apply_transform(transform),
            is_rectangle: matches!(object.geometry, ObjectGeometry::Rectangle) && object.rotation % 90.0 == 0.0,
            is_decoration: matches!(object.geometry, ObjectGeometry::Tile(_) | ObjectGeometry::Text),
        })
    })?;
    if let (ObjectGeometry::Tile(tile_instance), Some(shape)) = (&object.geometry, shape) {
        let is_image_scaled = tile_instance.tileset.offset != DVec2::ZERO
            || tile_instance.get_collision_shape().is_some() && shape.get_role().is_some();
        if is_image_scaled || object.size.cmpeq(DVec2::ZERO).any() {
            tile_instance.require_size()?;
        }
    }
    Ok(())
}

/// The shape in object coordinates. For a tile object, it is the solid part, or the whole box of a trigger.
fn build_shape(
    object: &TiledObject,
    kind: Option<ReadKind>,
    cell_size: DVec2,
    budget: &mut Budget,
) -> TiledResult<PlanarShape> {
    let ObjectGeometry::Tile(tile_instance) = &object.geometry else { return object.build_shape(budget) };
    let TilePlacement { bounds, transform } = object.compute_tile_placement(tile_instance, cell_size);
    Ok(match (tile_instance.get_collision_shape(), kind) {
        (Some(shape), Some(ReadKind::Solid)) => shape.clone().apply_transform(transform),
        (Some(shape), None) if object.explicit_collides != Some(false) => shape.clone().apply_transform(transform),
        (_, Some(_)) => {
            PlanarShape::from_rectangle(bounds.get_size()).apply_transform(DAffine2::from_translation(bounds.min))
        }
        (_, None) => PlanarShape::default(),
    })
}

impl TiledObject {
    /// Whether it would be a body in a solid layer.
    fn has_extent(&self) -> bool {
        match self.geometry {
            ObjectGeometry::Point | ObjectGeometry::Text => false,
            ObjectGeometry::Polygon(_) | ObjectGeometry::Polyline(_) | ObjectGeometry::Tile(_) => true,
            ObjectGeometry::Rectangle | ObjectGeometry::Ellipse | ObjectGeometry::Capsule => self.size != DVec2::ZERO,
        }
    }
}

impl LayerTile for TileInstance {
    fn describe_tile(&self) -> TileDescription {
        let (class, properties) =
            self.get_tile().map(|tile| (tile.class.clone(), tile.properties.clone())).unwrap_or_default();
        TileDescription { tileset: self.tileset.name.clone(), id: self.id, class, properties }
    }

    fn compute_coverage(
        &self,
        layer: &CellLayer,
        is_solid_layer: bool,
        budget: &mut Budget,
    ) -> TiledResult<TileCoverage> {
        let Some(shape) = self.get_collision_shape() else {
            let is_solid = is_solid_layer || self.get_tile().is_some_and(|tile| tile.collides);
            return Ok(if is_solid { TileCoverage::Cell } else { TileCoverage::Empty });
        };
        self.require_size()?;
        budget.consume_vertices(shape.iter_vertices().count(), layer.span)?;
        let shape = shape.clone().apply_transform(self.compute_cell_placement(layer.cell_size).transform);
        Ok(TileCoverage::from_shape(shape, layer.cell_size))
    }
}
