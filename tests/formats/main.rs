//! Tiled levels, LDtk projects, models and recordings.

#[path = "../common/mod.rs"]
mod common;

mod encodings;
mod fixtures;
mod ldtk;
mod ldtk_checks;
mod ldtk_fixtures;
mod level_errors;
mod level_geometry;
mod level_names;
mod level_properties;
mod models;
mod objects;
mod pictures;
mod replay;
mod replay_files;
mod replay_keys;
mod tile_payloads;
mod tiles;
mod worlds;
