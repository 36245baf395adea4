//! Projects made in the LDtk editor.
//!
//! `schema` has the parts of the format that are read, `project` lists and selects the levels, `level_set` reads their
//! files, and `level` passes each to the builder that Tiled's levels use too.

mod fields;
mod level;
mod level_set;
mod project;
mod schema;

pub use level_set::ProjectLevelSet;
pub use project::LdtkProject;

use super::files::FileLoader;
use crate::parser::{SourceFile, SpannedError};
use regex_lite::Regex;
use std::path::Path;
use std::sync::LazyLock;

type LdtkResult<T> = Result<T, SpannedError>;

fn has_extension(path: &Path, expected: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(expected))
}

/// The editor can also save a project as `.json`.
fn is_project_json(text: &str) -> bool {
    text.trim_start().starts_with('{') && text.contains("\"jsonVersion\"") && !text.contains("\"tilewidth\"")
}

/// Whether `source` is a project, or one of the level files that only a project can give a meaning.
pub fn is_project(source: &SourceFile) -> bool {
    let path = source.path.as_deref().unwrap_or(Path::new(""));
    has_extension(path, "ldtk") || has_extension(path, "ldtkl") || is_project_json(&source.text)
}

/// Whether `path` is a project, by its extension or, for `.json`, its content.
pub fn is_project_file(path: &Path) -> bool {
    has_extension(path, "ldtk")
        || has_extension(path, "json")
            && FileLoader::default().read_regular_file(path).is_ok_and(|text| is_project_json(&text))
}

/// Whether `path` is in a directory that the editor names for the time of a backup.
pub fn is_backup_path(path: &Path) -> bool {
    static BACKUP_NAME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"_\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d").expect("the pattern is valid"));
    path.parent().and_then(Path::file_name).is_some_and(|name| BACKUP_NAME.is_match(&name.to_string_lossy()))
}
