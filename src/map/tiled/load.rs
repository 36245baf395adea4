//! Loads a level file as a plain value, which refers to no map and no other level.

use super::TiledResult;
use super::classifier::add_layers;
use super::linked_files::LinkedFiles;
use super::reader::TiledReader;
use crate::map::level::{Budget, LevelBuilder, LoadedLevel, ReadOptions};
use crate::parser::SourceFile;

/// Tilesets, templates and projects are read through `files`.
pub fn load_level(
    source: &SourceFile,
    options: ReadOptions,
    files: &LinkedFiles,
    budget: &mut Budget,
) -> TiledResult<LoadedLevel> {
    let level = TiledReader::new(files, options, budget).read_level(source)?;
    let mut builder = LevelBuilder::new(level.span, level.cell_size, level.size, options, budget);
    add_layers(&level, &mut builder)?;
    Ok(builder.finish_level())
}
