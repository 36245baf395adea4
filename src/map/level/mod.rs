//! The model of a level that knows no editor: its objects, their shapes and properties, and its layers of cells.
//!
//! An editor's reader passes each layer and object to a [`LevelBuilder`]. [`LevelSpace`] joins the resulting levels.

mod budget;
mod builder;
mod cells;
mod inset;
mod merge;
mod model;
mod naming;
mod properties;
mod shape;
mod space;
mod summary;

pub use budget::Budget;
pub use builder::{LevelBuilder, ObjectForm, is_start_name};
pub use cells::{CellLayer, Chunk, LayerTile, TileCoverage, TileDescription};
pub use model::{ImportedObject, ImportedShape, LoadedLevel, ReadOptions, TileGrid, normalize_name, to_world_position};
pub use naming::{MAX_NAME_LENGTH, assign_instance_names, sanitize_name};
pub use properties::{
    Captures, ObjectId, Properties, Property, PropertyKind, PropertySubject, get_literal, parse_collides,
};
pub use shape::{PlanarShape, count_quadrant_segments, get_unit_vector};
pub use space::{LevelSpace, find_smallest_cell_size};
pub use summary::{LayerKind, LayerSummary, LevelSummary, Tally};
