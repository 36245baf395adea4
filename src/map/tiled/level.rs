//! The format-independent model of a Tiled level. Lengths are in pixels, and y points down.

use super::TiledResult;
use crate::map::level::{Chunk, PlanarShape, Properties};
use crate::parser::{Span, SpannedError};
use glam::DVec2;
use rustc_hash::FxHashMap;
use std::sync::Arc;

pub struct TiledLevel {
    pub span: Span,
    /// The size of one cell of the grid.
    pub cell_size: DVec2,
    /// `None` if the level is infinite.
    pub size: Option<DVec2>,
    pub tilesets: TilesetTable,
    /// In file order, with each group before its children.
    pub layers: Vec<TiledLayer>,
}

pub struct TiledLayer {
    pub span: Span,
    pub name: String,
    pub class: String,
    /// By its name, its class, its `collides` property or that of its class, or its parent group.
    pub is_solid: bool,
    /// The sum of the offsets of the layer and its ancestor groups.
    pub offset: DVec2,
    pub content: LayerContent,
}

pub enum LayerContent {
    Tiles(Vec<Chunk>),
    /// A tile layer that is valid and can give no body, so it was not decoded.
    Scenery {
        has_tiles: bool,
    },
    Objects(Vec<TiledObject>),
    Image,
    Group,
}

/// An object, merged with its template if it has one.
#[derive(Clone, Default)]
pub struct TiledObject {
    pub span: Span,
    pub id: Option<u32>,
    pub name: String,
    /// The class of the object, else that of its template if it has a template, else that of its tile.
    pub class: String,
    pub position: DVec2,
    pub size: DVec2,
    /// Degrees clockwise about `position`.
    pub rotation: f64,
    pub geometry: ObjectGeometry,
    /// Its own, then those of its template and its tile.
    pub properties: Properties,
    /// The `collides` property of the object or its template.
    pub explicit_collides: Option<bool>,
    /// The first `collides` value defined by the object, its template, its tile or its class; false if there is none.
    pub collides: bool,
}

#[derive(Clone, Default)]
pub enum ObjectGeometry {
    #[default]
    Rectangle,
    Ellipse,
    Capsule,
    Point,
    Text,
    Polygon(Arc<[DVec2]>),
    Polyline(Arc<[DVec2]>),
    Tile(TileInstance),
}

#[derive(Default)]
pub struct Tileset {
    pub name: Arc<str>,
    /// Zero if the file omits it.
    pub tile_size: DVec2,
    /// The drawing offset of the tiles.
    pub offset: DVec2,
    /// The origin of a tile object, as fractions of its size from the top left.
    pub anchor: DVec2,
    /// Whether a layer draws tiles at the cell size instead of the image size.
    pub fits_grid: bool,
    /// Whether a resized tile keeps its aspect ratio.
    pub keeps_aspect: bool,
    pub tiles: FxHashMap<u32, Tile>,
    /// Whether one of `tiles` collides or has a collision shape.
    pub has_solid_tile: bool,
}

#[derive(Default)]
pub struct Tile {
    pub class: String,
    pub properties: Properties,
    /// The image size, if the tileset is an image collection.
    pub size: Option<DVec2>,
    /// The error to report if `size` is needed: the tile has its own image, and the file omits the size of that.
    pub size_error: Option<SpannedError>,
    /// The `collides` property of the tile or its collision group.
    pub explicit_collides: Option<bool>,
    /// Whether `explicit_collides`, or else the default of the tile's class, is true.
    pub collides: bool,
    /// The collision shapes, relative to the top left corner of the tile.
    pub shape: PlanarShape,
}

/// A reference to a tile, with its flip flags.
#[derive(Clone)]
pub struct TileInstance {
    pub tileset: Arc<Tileset>,
    pub id: u32,
    /// Swaps x and y, before the other flips.
    pub flip_diagonal: bool,
    pub flip_x: bool,
    pub flip_y: bool,
}

impl TileInstance {
    pub fn get_tile(&self) -> Option<&Tile> {
        self.tileset.tiles.get(&self.id)
    }

    /// Fails if only the tile's image file has its size.
    pub fn require_size(&self) -> TiledResult<()> {
        self.get_tile().and_then(|tile| tile.size_error.clone()).map_or(Ok(()), Err)
    }
}

/// The tilesets of a level or template, by their first global id. A missing one is an error only once it is used.
#[derive(Default)]
pub struct TilesetTable(pub std::collections::BTreeMap<u32, std::result::Result<Arc<Tileset>, SpannedError>>);

impl TilesetTable {
    /// Whether every global id resolves to a tile that is not solid by itself.
    pub fn has_only_scenery(&self) -> bool {
        self.0.contains_key(&1)
            && self.0.values().all(|tileset| tileset.as_ref().is_ok_and(|tileset| !tileset.has_solid_tile))
    }

    /// `None` for an empty cell. `span` is the layer or object that uses `global_id`.
    pub fn resolve_tile(&self, global_id: u32, span: Span) -> TiledResult<Option<TileInstance>> {
        // The fourth flag rotates hexagonal tiles, and may remain set in a level of any orientation.
        let (id, is_bit_set) = (global_id & 0x0fff_ffff, |bit: u32| global_id >> bit & 1 == 1);
        if id == 0 {
            return Ok(None);
        }
        let Some((first_id, tileset)) = self.0.range(..=id).next_back() else {
            let message = format!("tile {id} is in no tileset; expected a tileset with a `firstgid` of {id} or less");
            return Err(SpannedError::new(span, message));
        };
        let tileset = tileset.clone()?;
        Ok(Some(TileInstance {
            tileset,
            id: id - first_id,
            flip_x: is_bit_set(31),
            flip_y: is_bit_set(30),
            flip_diagonal: is_bit_set(29),
        }))
    }
}
