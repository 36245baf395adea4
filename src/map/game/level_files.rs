//! Lists the level files that the pattern of a `levels` statement names.

use crate::map::files::{FileLoader, resolve_relative_path};
use crate::map::ldtk::{is_backup_path, is_project_file};
use crate::map::symbol_table::create_glob_matcher;
use crate::map::tiled::{is_world_path, may_be_level_file, read_world};
use crate::parser::SourceMap;
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

pub struct LevelFile {
    pub path: PathBuf,
    /// The level's name with its extension, with `/` between directories.
    pub file_name: String,
}

impl LevelFile {
    pub fn get_name(&self) -> &str {
        self.file_name
            .rsplit_once('.')
            .filter(|(_, extension)| !extension.contains('/'))
            .map_or(&self.file_name, |(name, _)| name)
    }

    /// Without and with the extension.
    pub fn get_names(&self) -> [String; 2] {
        [self.get_name().to_owned(), self.file_name.clone()]
    }
}

/// Whether a search of directories takes `path` for a Tiled level or an LDtk project.
pub fn is_level_file(path: &Path) -> bool {
    may_be_level_file(path) || is_project_file(path) && !is_backup_path(path)
}

/// `pattern` is relative to the file `referrer_path`. The error is a message. A `.world` file is read through `files`.
pub fn list_level_files(
    referrer_path: Option<&Path>,
    pattern: &str,
    files: &mut FileLoader,
) -> Result<Vec<LevelFile>, String> {
    let pattern = pattern.replace('\\', "/");
    let directory_length =
        pattern[..pattern.find('*').unwrap_or(pattern.len())].rfind('/').map_or(0, |offset| offset + 1);
    let (directory, glob) = pattern.split_at(directory_length);
    let directory = resolve_relative_path(referrer_path, directory);
    let matches = match glob.contains('*') {
        true => find_matching_files(&directory, glob)?,
        false => Vec::from_iter(
            directory
                .join(glob)
                .is_file()
                .then(|| LevelFile { path: directory.join(glob), file_name: glob.to_owned() }),
        ),
    };
    // Only its content tells whether a `.json` file is a level.
    let may_be_level = |file: &LevelFile| !glob.contains('*') || is_world_path(&file.path) || is_level_file(&file.path);
    let mut levels = Vec::new();
    for file in matches.into_par_iter().filter(may_be_level).collect::<Vec<_>>() {
        if is_world_path(&file.path) {
            // A wildcard such as `maps/*` finds the world's levels by itself.
            if glob.to_ascii_lowercase().ends_with(".world") {
                levels.extend(read_world_file(&file.path, files)?);
            }
        } else {
            levels.push(file);
        }
    }
    if levels.is_empty() {
        return Err(format!("no Tiled level or LDtk project matches `{}`", directory.join(glob).display()));
    }
    Ok(levels)
}

/// Skips hidden files and directories.
pub fn find_matching_files(directory: &Path, glob: &str) -> Result<Vec<LevelFile>, String> {
    let root = if directory.as_os_str().is_empty() { Path::new(".") } else { directory };
    // `**.tmx` is `**/*.tmx`.
    let segments: Vec<_> = glob
        .split('/')
        .flat_map(|segment| [segment.contains("**").then_some("**"), Some(segment).filter(|&segment| segment != "**")])
        .flatten()
        .chain(glob.ends_with("**").then_some("*"))
        .collect();
    let max_depth = if segments.contains(&"**") { usize::MAX } else { segments.len() };
    let entries = WalkDir::new(root).follow_links(true).min_depth(1).max_depth(max_depth).sort_by_file_name();
    let mut matches = Vec::new();
    for entry in entries.into_iter().filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
        let path = match &entry {
            Ok(entry) if entry.file_type().is_dir() => continue,
            Ok(entry) => entry.path(),
            Err(error) => match (error.path(), error.io_error()) {
                (Some(path), Some(cause)) if path.is_dir() => {
                    return Err(format!("cannot read `{}`: {cause}", path.display()));
                }
                // A dangling link is listed, so that it is reported as a level that cannot be read.
                (Some(path), Some(_)) if path != root => path,
                _ => continue,
            },
        };
        let relative_path = path.strip_prefix(root).unwrap_or(path);
        let components: Vec<_> = relative_path.iter().map(|component| component.to_string_lossy()).collect();
        if match_segments(&segments, &components) {
            matches.push(LevelFile { path: directory.join(relative_path), file_name: components.join("/") });
        }
    }
    Ok(matches)
}

fn match_segments(segments: &[&str], components: &[impl AsRef<str>]) -> bool {
    // Whether the segments so far match each number of leading components.
    let mut is_matched: Vec<_> = (0..=components.len()).map(|count| count == 0).collect();
    for &segment in segments {
        let is_match = create_glob_matcher(segment);
        is_matched = (0..=components.len())
            .map(|count| match segment {
                "**" => is_matched[..=count].contains(&true),
                _ => count > 0 && is_matched[count - 1] && is_match(components[count - 1].as_ref()),
            })
            .collect();
    }
    is_matched[components.len()]
}

fn read_world_file(path: &Path, files: &mut FileLoader) -> Result<Vec<LevelFile>, String> {
    let describe_error = |cause: &dyn std::fmt::Display| format!("cannot read `{}`: {cause}", path.display());
    let text = files.read_regular_file(path).map_err(|error| describe_error(&error))?;
    let source = SourceMap::default().add_file(String::new(), Some(path.to_owned()), text);
    let levels = read_world(&source).map_err(|error| describe_error(&error.message))?;
    Ok(levels.into_iter().map(|level| LevelFile { path: level.path, file_name: level.file_name }).collect())
}

/// The level files that the Tiled world at `path` names. It is empty for any other file.
pub fn list_referenced_levels(path: &Path) -> Vec<PathBuf> {
    let levels = is_world_path(path).then(|| read_world_file(path, &mut FileLoader::default()).ok());
    levels.into_iter().flatten().flatten().map(|level| level.path).collect()
}
