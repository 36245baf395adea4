//! The shapes and transforms of objects and tile instances.

use super::TiledResult;
use super::level::{ObjectGeometry, TileInstance, TiledObject};
use crate::geometry::{Aabb, TOLERANCE};
use crate::map::level::{Budget, PlanarShape, count_quadrant_segments, get_unit_vector};
use glam::{DAffine2, DMat2, DVec2};

impl TiledObject {
    /// The transform from object to level coordinates, in a layer with `offset`.
    pub fn get_transform(&self, offset: DVec2) -> DAffine2 {
        let x_axis = get_unit_vector(self.rotation);
        DAffine2::from_cols(x_axis, x_axis.perp(), self.position + offset)
    }

    /// The shape in object coordinates. It is empty for a point, a text and a tile.
    pub fn build_shape(&self, budget: &mut Budget) -> TiledResult<PlanarShape> {
        let half_extents = self.size.abs() / 2.0;
        Ok(match &self.geometry {
            ObjectGeometry::Rectangle => PlanarShape::from_rectangle(self.size),
            ObjectGeometry::Ellipse => PlanarShape::from_rounded_rectangle(self.size, half_extents),
            ObjectGeometry::Capsule => {
                PlanarShape::from_rounded_rectangle(self.size, DVec2::splat(half_extents.min_element()))
            }
            ObjectGeometry::Polygon(vertices) => PlanarShape::from_polygon(vertices.to_vec())
                .fill_even_odd(|count| budget.consume_edge_pairs(count, self.span))?,
            ObjectGeometry::Polyline(vertices) => PlanarShape::from_polyline(vertices.to_vec()),
            ObjectGeometry::Point | ObjectGeometry::Text | ObjectGeometry::Tile(_) => PlanarShape::default(),
        })
    }

    /// An upper bound on the vertex count of the shape, computed without building it.
    pub fn get_max_vertex_count(&self) -> usize {
        match &self.geometry {
            ObjectGeometry::Point | ObjectGeometry::Text => 0,
            ObjectGeometry::Rectangle => 4,
            ObjectGeometry::Ellipse | ObjectGeometry::Capsule => {
                4 * (count_quadrant_segments(self.size.abs() / 2.0) as usize + 1)
            }
            ObjectGeometry::Polygon(vertices) | ObjectGeometry::Polyline(vertices) => vertices.len(),
            ObjectGeometry::Tile(tile_instance) => {
                tile_instance.get_collision_shape().map_or(4, |shape| shape.iter_vertices().count())
            }
        }
    }

    /// The radius, if the object is a circle.
    pub fn get_circle_radius(&self) -> Option<f64> {
        let half_extents = self.size.abs() / 2.0;
        (matches!(self.geometry, ObjectGeometry::Ellipse | ObjectGeometry::Capsule)
            && half_extents.x == half_extents.y
            && half_extents.x > TOLERANCE)
            .then_some(half_extents.x)
    }

    /// The placement of a tile object, in object coordinates.
    pub fn compute_tile_placement(&self, tile_instance: &TileInstance, cell_size: DVec2) -> TilePlacement {
        let size = DVec2::select(self.size.cmpeq(DVec2::ZERO), tile_instance.get_image_size(cell_size), self.size);
        tile_instance.compute_box_placement(-tile_instance.tileset.anchor * size, size, cell_size)
    }

    /// The position when used as a point, in object coordinates: the center of an area, or the start of a polyline.
    pub fn get_reference_point(&self, cell_size: DVec2) -> DVec2 {
        match &self.geometry {
            ObjectGeometry::Tile(tile_instance) => {
                let bounds = self.compute_tile_placement(tile_instance, cell_size).bounds;
                bounds.min.midpoint(bounds.max)
            }
            ObjectGeometry::Polygon(vertices) => vertices.iter().sum::<DVec2>() / vertices.len().max(1) as f64,
            ObjectGeometry::Polyline(vertices) => vertices.first().copied().unwrap_or_default(),
            ObjectGeometry::Point => DVec2::ZERO,
            ObjectGeometry::Rectangle | ObjectGeometry::Ellipse | ObjectGeometry::Capsule | ObjectGeometry::Text => {
                self.size / 2.0
            }
        }
    }
}

pub struct TilePlacement {
    /// The box that the tile is fitted into, after its offset and flips.
    pub bounds: Aabb,
    /// From the coordinates of the tile's image to those of `bounds`.
    pub transform: DAffine2,
}

impl TileInstance {
    /// The size of the tile's image.
    fn get_image_size(&self, cell_size: DVec2) -> DVec2 {
        let size = self.get_tile().and_then(|tile| tile.size).unwrap_or(self.tileset.tile_size);
        if size.min_element() >= 1.0 { size } else { cell_size }
    }

    pub fn get_collision_shape(&self) -> Option<&PlanarShape> {
        self.get_tile().map(|tile| &tile.shape).filter(|shape| !shape.is_empty())
    }

    /// The placement in a tile layer, relative to the top left of the cell. A large tile extends up and to the right.
    pub fn compute_cell_placement(&self, cell_size: DVec2) -> TilePlacement {
        let size = if self.tileset.fits_grid { cell_size } else { self.get_image_size(cell_size) };
        self.compute_box_placement(DVec2::new(0.0, cell_size.y - size.y), size, cell_size)
    }

    /// Scales, offsets and flips the tile as Tiled's `CellRenderer` does. A negative `box_size` mirrors it.
    fn compute_box_placement(&self, top_left: DVec2, box_size: DVec2, cell_size: DVec2) -> TilePlacement {
        let image_size = self.get_image_size(cell_size);
        let scale = box_size / image_size;
        let scale = if self.tileset.keeps_aspect { DVec2::splat(scale.min_element()) } else { scale };
        let transpose = if self.flip_diagonal { DMat2::from_cols(DVec2::Y, DVec2::X) } else { DMat2::IDENTITY };
        // A diagonal flip swaps the sides of the box and keeps its bottom left corner.
        let size = transpose * box_size;
        let origin = top_left + self.tileset.offset * scale + DVec2::new(0.0, box_size.y - size.y);
        let get_sign = |is_flipped: bool| if is_flipped { -1.0 } else { 1.0 };
        let mirror = DMat2::from_diagonal(DVec2::new(get_sign(self.flip_x), get_sign(self.flip_y)));
        let matrix = mirror * transpose * DMat2::from_diagonal(scale);
        let translation = origin.midpoint(origin + size) - matrix * image_size / 2.0;
        TilePlacement {
            bounds: Aabb::from_corners(origin, origin + size),
            transform: DAffine2::from_mat2_translation(matrix, translation),
        }
    }
}
