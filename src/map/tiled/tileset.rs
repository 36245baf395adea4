//! Reads tilesets and the collision shapes of their tiles.

use super::TiledResult;
use super::element::{ChildKind, Element};
use super::level::{Tile, TiledObject, Tileset, TilesetTable};
use super::project::ClassUsage;
use super::reader::TiledReader;
use crate::parser::SpannedError;
use glam::{DAffine2, DVec2};
use std::sync::Arc;

impl TiledReader<'_, '_> {
    pub(super) fn read_tileset_table(&mut self, parent: &dyn Element) -> TiledResult<TilesetTable> {
        let mut tilesets = TilesetTable::default();
        parent.for_each_child(ChildKind::Tileset, &mut |entry| {
            let tileset = self.read_tileset(entry);
            let is_missing = || entry.get_value("source").is_some_and(|file| !self.resolve_path(&file).exists());
            let tileset = if tileset.is_err() && is_missing() { tileset } else { Ok(tileset?) };
            let first_id = entry.read_count("firstgid")?.or(tilesets.0.is_empty().then_some(1)).filter(|&id| id > 0);
            let first_id = first_id
                .ok_or_else(|| SpannedError::new(entry.get_span(), "a tileset needs a `firstgid` of 1 or more"))?;
            tilesets.0.insert(first_id, tileset);
            Ok(())
        })?;
        Ok(tilesets)
    }

    fn read_tileset(&mut self, element: &dyn Element) -> TiledResult<Arc<Tileset>> {
        // `:/` names a tileset inside the editor, such as that of automapping rules. None has a solid tile.
        if let Some(file) =
            element.get_value("source").filter(|file| !file.text.is_empty() && !file.text.starts_with(":/"))
        {
            return self.load_linked_file(&file, "tileset", |resources| &mut resources.tilesets, Self::read_tileset);
        }
        let mut tileset = Tileset {
            name: element.read_name("name").unwrap_or_default().into(),
            tile_size: element.read_vector("tilewidth", "tileheight", DVec2::ZERO)?,
            anchor: parse_anchor(&element.read_name("objectalignment").unwrap_or_default()),
            fits_grid: element.has_value("tilerendersize", "grid"),
            keeps_aspect: element.has_value("fillmode", "preserve-aspect-fit"),
            ..Tileset::default()
        };
        element.for_each_child(ChildKind::TileOffset, &mut |offset| {
            offset.read_vector("x", "y", DVec2::ZERO).map(|offset| tileset.offset = offset)
        })?;
        let isometric_grid = read_isometric_grid(element, tileset.tile_size)?;
        element.for_each_child(ChildKind::Tile, &mut |entry| {
            let id = entry.read_count("id")?.unwrap_or(0);
            let tile = tileset.tiles.entry(id).or_default();
            read_tile_size(entry, id, tile)?;
            let tile_height = tile.size.unwrap_or(tileset.tile_size).y;
            self.read_tile(entry, tile, |object| get_collision_transform(object, isometric_grid, tile_height))
        })?;
        tileset.has_solid_tile = tileset.tiles.values().any(|tile| tile.collides || !tile.shape.is_empty());
        Ok(Arc::new(tileset))
    }

    /// Old JSON describes a tile in two entries, so this merges `element` into `tile`.
    fn read_tile(
        &mut self,
        element: &dyn Element,
        tile: &mut Tile,
        get_transform: impl Fn(&TiledObject) -> DAffine2,
    ) -> TiledResult<()> {
        tile.explicit_collides = element.read_collides()?.or(tile.explicit_collides);
        tile.properties = element.read_properties()?.inherit_from(&tile.properties);
        if let Some(class) = element.read_class() {
            tile.class = class;
        }
        // Tiled ignores the offset of this group. Before Tiled 1.1, the group could contain the tile's properties.
        element.for_each_child(ChildKind::Collision, &mut |group| {
            tile.explicit_collides = tile.explicit_collides.or(group.read_collides()?);
            for object in self.read_objects(group, &TilesetTable::default())? {
                tile.shape.append_shape(object.build_shape(self.budget)?.apply_transform(get_transform(&object)));
            }
            Ok(())
        })?;
        tile.collides =
            self.resolve_collides(tile.explicit_collides, ClassUsage::Tile, &tile.class, element.get_span())?;
        Ok(())
    }
}

fn read_tile_size(element: &dyn Element, id: u32, tile: &mut Tile) -> TiledResult<()> {
    let size =
        element.read_vector("width", "height", element.read_vector("imagewidth", "imageheight", DVec2::ZERO)?)?;
    if size.min_element() > 0.0 {
        tile.size = Some(size);
    } else if let Some(image) = element.get_value("image") {
        let message = format!("the image of tile {id} has no width and height, and image files are not opened");
        let help = "save the tileset in Tiled with its images present, which records their sizes";
        tile.size_error = Some(SpannedError::new(image.span, message).with_help(help.to_owned()));
    }
    Ok(())
}

/// The size of a cell of the tileset's grid, if that is isometric.
fn read_isometric_grid(tileset: &dyn Element, tile_size: DVec2) -> TiledResult<Option<DVec2>> {
    let mut grid_size = None;
    tileset.for_each_child(ChildKind::Grid, &mut |grid| {
        if grid.has_value("orientation", "isometric") {
            let size = [grid.read_vector("width", "height", DVec2::ZERO)?, tile_size]
                .into_iter()
                .find(|size| size.min_element() >= 1.0);
            let create_error =
                || SpannedError::new(grid.get_span(), "an isometric grid needs a `width` and a `height` of 1 or more");
            grid_size = Some(size.ok_or_else(create_error)?);
        }
        Ok(())
    })?;
    Ok(grid_size)
}

/// From the coordinates of a collision object to those of its tile's image. An isometric grid is aligned with the
/// bottom of the image, and the object is rotated after it is projected.
fn get_collision_transform(object: &TiledObject, isometric_grid: Option<DVec2>, tile_height: f64) -> DAffine2 {
    let transform = object.get_transform(DVec2::ZERO);
    let Some(grid_size) = isometric_grid else { return transform };
    let x_scale = grid_size.x / grid_size.y / 2.0;
    let origin = DVec2::new((grid_size.x / 2.0).floor(), tile_height - grid_size.y);
    let projection = DAffine2::from_cols(DVec2::new(x_scale, 0.5), DVec2::new(-x_scale, 0.5), origin);
    DAffine2::from_mat2_translation(
        transform.matrix2 * projection.matrix2,
        projection.transform_point2(object.position),
    )
}

fn parse_anchor(alignment: &str) -> DVec2 {
    DVec2::from(match alignment {
        "topleft" => (0.0, 0.0),
        "top" => (0.5, 0.0),
        "topright" => (1.0, 0.0),
        "left" => (0.0, 0.5),
        "center" => (0.5, 0.5),
        "right" => (1.0, 0.5),
        "bottom" => (0.5, 1.0),
        "bottomright" => (1.0, 1.0),
        _ => (0.0, 1.0),
    })
}
