//! Levels made in the Tiled editor.
//!
//! `xml` and `json` expose both formats as `element`s, `reader` builds a `level` from those, and `classifier` passes
//! that to the builder that all editors share. `world` reads the positions of levels.

mod classifier;
mod element;
mod json;
mod level;
mod linked_files;
mod load;
mod placement;
mod project;
mod reader;
mod tile_decoder;
mod tileset;
mod world;
mod xml;
mod xml_markup;

pub use linked_files::{LevelResources, LinkedFiles};
pub use load::load_level;
pub use world::{is_world_path, read_world};

use super::files::FileLoader;
use crate::parser::{SourceFile, SpannedError};
use rustc_hash::FxHashMap;
use serde_json::value::RawValue;
use std::path::Path;

type TiledResult<T> = std::result::Result<T, SpannedError>;

/// Whether `source` is a Tiled level, by extension or prefix. No map statement starts like XML or JSON.
pub fn is_level(source: &SourceFile) -> bool {
    let extension = source.path.as_deref().and_then(std::path::Path::extension).unwrap_or_default();
    ["tmx", "tmj", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known))
        || ["<?xml", "<map", "{"].iter().any(|start| source.text.trim_start().starts_with(start))
}

/// Whether `path` is a Tiled level, by its extension or, for `.json`, its content. Also true for an unreadable or malformed level,
/// so that its error is reported.
pub fn may_be_level_file(path: &Path) -> bool {
    const TILED_TOKENS: [&str; 4] = ["\"tilewidth\"", "\"tiledversion\"", "\"tilelayer\"", "\"objectgroup\""];
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    if extension != "json" {
        return extension == "tmx" || extension == "tmj";
    }
    let Ok(text) = FileLoader::default().read_regular_file(path) else { return true };
    // Levels from before Tiled 1.0 have no `type`.
    let is_level = |fields: FxHashMap<String, &RawValue>| {
        fields.get("type").is_some_and(|kind| kind.get() == "\"map\"")
            || fields.contains_key("layers") && fields.contains_key("tilewidth")
    };
    !text.trim_start().starts_with('[')
        && TILED_TOKENS.iter().any(|token| text.contains(token))
        && serde_json::from_str(&text).ok().is_none_or(is_level)
}
