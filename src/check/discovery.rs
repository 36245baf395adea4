//! Finds the map files under a list of paths, and determines which are included by others.

use super::dependencies::{DependencyGraph, get_entry_path};
use crate::map::{Map, get_canonical_path, is_level_file};
use crate::parser::syntax::{Command, Operation, Step};
use crate::parser::{Error, create_read_error};
use rustc_hash::FxHashSet;
use std::io;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// The map files under a list of paths.
#[derive(Debug, Default)]
pub struct Suite {
    /// Without duplicates, in the order of the paths and, within a directory, sorted by name.
    pub maps: Vec<Found>,
    /// One error for each unreadable path and each path that contains no map.
    pub errors: Vec<Error>,
}

/// One file of a [`Suite`].
#[derive(Debug)]
pub struct Found {
    /// The path, prefixed with the search path that it was found under.
    pub path: PathBuf,
    /// Whether another map includes this file and it was not listed explicitly.
    pub only_included: bool,
}

/// A path that is unreadable or contains no map.
#[derive(Debug)]
pub struct PathError {
    /// The path, prefixed with the search path that it was found under.
    pub path: PathBuf,
    /// The cause.
    pub error: Error,
}

impl Suite {
    /// A file in `paths` is always accepted. A directory is searched recursively for non-hidden files with one of
    /// `extensions`; a `.json` file is accepted only if it is a Tiled level or an LDtk project. LDtk's backups are skipped.
    pub fn find(paths: &[PathBuf], extensions: &[&str]) -> Self {
        let mut suite = Self::default();
        for entry in Self::list_entries(paths, extensions) {
            match entry {
                Ok(map) => suite.maps.push(map),
                Err(PathError { error, .. }) => suite.errors.push(error),
            }
        }
        suite
    }

    /// Returns the maps and errors of [`find`](Self::find) in one list, each error with its path.
    pub fn list_entries(paths: &[PathBuf], extensions: &[&str]) -> Vec<Result<Found, PathError>> {
        let entries = paths.iter().flat_map(|path| walk_path(path, extensions));
        let entries: Vec<_> = entries.map(|entry| entry.map(|path| (get_entry_path(&path), path))).collect();
        let iter_roots = || entries.iter().flatten().map(|(entry_path, _)| entry_path);
        let graph = DependencyGraph::from_includes(iter_roots().cloned().collect());
        let included_files = graph.find_included_files(iter_roots());
        let explicit_files: FxHashSet<_> = paths.iter().map(|path| get_canonical_path(path)).collect();
        let (mut seen_maps, mut seen_errors) = (FxHashSet::default(), FxHashSet::default());
        let deduplicate_entry = |entry: Result<(PathBuf, PathBuf), PathError>| match entry {
            Ok((entry_path, path)) => {
                let file = get_canonical_path(&path);
                let only_included = included_files.contains(&file) && !explicit_files.contains(&file);
                // Links to one file are different maps if their `include` lines resolve to different files.
                let is_new = seen_maps.insert((file, graph.get_dependencies(&entry_path)));
                is_new.then_some(Ok(Found { path, only_included }))
            }
            Err(error) => seen_errors.insert(get_entry_path(&error.path)).then_some(Err(error)),
        };
        entries.into_iter().filter_map(deduplicate_entry).collect()
    }
}

impl Found {
    /// Whether the file is a standalone test: it is not [only included](Self::only_included), or it loads independently
    /// and has an `expect` and a script or recording.
    pub fn is_test(&self) -> bool {
        let is_scenario = |map: Map| {
            has_expectations(&map)
                && (!map.replay.tracks.is_empty() || map.bodies.iter().any(|body| body.script.is_some()))
        };
        !self.only_included || Map::load(&self.path).is_ok_and(is_scenario)
    }
}

/// Whether `map` has an `expect` line or step.
pub fn has_expectations(map: &Map) -> bool {
    let is_expect =
        |step: &Step| matches!(&step.operation, Operation::Execute(command) if matches!(**command, Command::Expect(_)));
    !map.expectations.is_empty() || map.steps.iter().any(is_expect)
}

/// Lists `path` and the files that it references transitively, for a map that fails to load and so has no
/// [`Map::files`]. Some of the files may not exist.
pub fn list_referenced_files(path: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> = DependencyGraph::from_all_references(vec![get_entry_path(path)]).into_files().collect();
    files.sort();
    files
}

/// The result is never empty: a `root` that contains no map yields an error.
fn walk_path(root: &Path, extensions: &[&str]) -> Vec<Result<PathBuf, PathError>> {
    let has_extension = |path: &Path, expected: &str| {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(expected))
    };
    let has_map_extension = |path: &Path| extensions.iter().any(|extension| has_extension(path, extension));
    let is_map = |path: &Path| {
        has_map_extension(path) && (!has_extension(path, "json") && !has_extension(path, "ldtk") || is_level_file(path))
    };
    let mut visited_directories = FxHashSet::default();
    let should_visit = |entry: &DirEntry| {
        (entry.depth() == 0 || !is_hidden(entry.path()))
            && (!entry.file_type().is_dir() || visited_directories.insert(get_canonical_path(entry.path())))
    };
    let mut entries = Vec::new();
    for entry in WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(should_visit) {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) if entry.depth() == 0 || entry.file_type().is_file() && is_map(entry.path()) => {
                entries.push(Ok(entry.into_path()));
            }
            Ok(_) => {}
            // A link to an ancestor adds no files, and a dangling link is an error only if it has a map's name.
            Err(error) => {
                let path = error.path().unwrap_or(root);
                let may_contain_map = || !is_hidden(path) && (has_map_extension(path) || get_entry_path(path).is_dir());
                if let Some(cause) = error.io_error().filter(|_| path == root || may_contain_map()) {
                    entries.push(Err(create_path_error(path, cause)));
                }
            }
        }
    }
    if entries.is_empty() {
        let message = format!("there are no maps (.{}) in `{}`", extensions.join(", ."), root.display());
        entries.push(Err(PathError { path: root.to_owned(), error: Error::new(message) }));
    }
    entries
}

fn create_path_error(path: &Path, cause: &io::Error) -> PathError {
    PathError { path: path.to_owned(), error: create_read_error(path.display(), cause) }
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}
