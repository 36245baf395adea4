//! A whole game: the levels that a `levels` statement names, their objects, and the links between them.

mod level_files;
mod model;

pub use level_files::{LevelFile, find_matching_files, is_level_file, list_level_files, list_referenced_levels};
pub use model::{Arrival, Game, GameLevel, GameObject, IncludedSpace, Link, LinkFault, SourceLevel};
