//! Converts syntax to a map: processes includes, measures models, numbers repeated names and validates all references.

mod attributes;
mod body;
mod builder;
mod call_inlining;
mod clearance;
mod definition;
mod files;
mod for_expansion;
mod frame;
mod game;
mod game_import;
mod game_loading;
pub mod game_log;
mod json_error;
mod ldtk;
mod level;
mod level_extraction;
mod level_import;
mod level_selection;
mod link_resolution;
mod load;
mod obj;
mod open_borders;
mod position_resolution;
mod replay;
mod replay_bodies;
mod replay_import;
mod resolve;
mod room;
mod settings;
mod size;
mod space_import;
mod symbol_table;
mod tiled;
mod validate;

pub use attributes::{AttributesId, AttributesTable, BodyAttributes};
pub use body::{BodyDefinition, BodyId, InstanceName, MAX_BODY_COUNT};
pub use clearance::ClearanceQuery;
pub use definition::{Map, NamedPoint};
pub use files::{FileLoader, MAX_TOTAL_TEXT_BYTES, format_relative_path, get_canonical_path, resolve_relative_path};
pub use frame::Frame;
pub use game::{
    Game, GameObject, Link, LinkFault, SourceLevel, find_matching_files, is_level_file, list_level_files,
    list_referenced_levels,
};
pub use ldtk::is_project_file;
pub use level::{
    LayerKind, LayerSummary, LevelSummary, ObjectId, PropertyKind, Tally, TileDescription, TileGrid, normalize_name,
    to_world_position,
};
pub use open_borders::list_open_borders;
pub use replay::{BodyRef, Keyframe, KeyframeKind, RecordedEvent, Replay};
pub use room::{Room, RoomId, Wall};
pub use settings::{Bounds, Ground};
pub use size::BodySize;
pub use symbol_table::{SymbolTable, create_glob_matcher};
