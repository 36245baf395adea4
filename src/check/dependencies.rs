//! Finds the files that a map references without loading it, which is fast and works on an invalid map.

use crate::map::{
    FileLoader, MAX_TOTAL_TEXT_BYTES, get_canonical_path, list_level_files, list_referenced_levels,
    resolve_relative_path,
};
use crate::parser::syntax::{BodyDeclaration, GameStatement, ShapeDeclaration, Statement};
use crate::parser::{SourceMap, decode_text, parse_source};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Maps each file to the files that it references. Every path is an [entry path](get_entry_path).
pub struct DependencyGraph(FxHashMap<PathBuf, Vec<PathBuf>>);

impl DependencyGraph {
    /// Follows the `include`, `replay` and `levels` lines from `roots`, and the maps of Tiled worlds.
    pub fn from_includes(roots: Vec<PathBuf>) -> Self {
        Self::build(roots, |path| {
            let is_level = path
                .extension()
                .is_some_and(|extension| ["tmx", "tmj", "ldtk"].iter().any(|known| extension == *known));
            let text = if is_level { String::new() } else { read_text(path).unwrap_or_default() };
            parse_file_names(path, &text, &["include", "replay", "levels"])
        })
    }

    /// Also follows models, the tilesets and templates of Tiled files, and the level files of LDtk projects.
    pub fn from_all_references(roots: Vec<PathBuf>) -> Self {
        Self::build(roots, |path| match read_text(path).unwrap_or_default() {
            text if text.trim_start().starts_with(['<', '{']) => scan_editor_references(&text),
            // An `obj` line may refer to a `v` line.
            text => parse_file_names(path, &text, &["include", "replay", "levels", "obj", "v"]),
        })
    }

    fn build(mut pending_files: Vec<PathBuf>, list_file_names: impl Fn(&Path) -> Vec<String> + Sync) -> Self {
        let list_dependencies = |path: PathBuf| {
            let files = list_file_names(&path).into_iter().map(|name| resolve_relative_path(Some(&path), &name));
            let files: Vec<_> = files.chain(list_referenced_levels(&path)).map(|file| get_entry_path(&file)).collect();
            (path, files)
        };
        let mut edges = FxHashMap::default();
        while !pending_files.is_empty() {
            let new_edges: Vec<_> = pending_files.into_par_iter().map(list_dependencies).collect();
            let referenced_files: FxHashSet<_> = new_edges.iter().flat_map(|(_, files)| files).cloned().collect();
            edges.extend(new_edges);
            pending_files = referenced_files.into_iter().filter(|file| !edges.contains_key(file)).collect();
        }
        Self(edges)
    }

    pub fn get_dependencies(&self, file: &Path) -> &[PathBuf] {
        self.0.get(file).map_or(&[], Vec::as_slice)
    }

    pub fn into_files(self) -> impl Iterator<Item = PathBuf> {
        self.0.into_keys()
    }

    /// Returns the canonical paths of the files reachable from those `roots` that no file includes. An isolated cycle
    /// is not reachable, so its error is reported.
    pub fn find_included_files<'a>(&'a self, roots: impl Iterator<Item = &'a PathBuf>) -> FxHashSet<PathBuf> {
        let referenced_files: FxHashSet<_> = self.0.values().flatten().collect();
        let referenced_files: FxHashSet<_> =
            referenced_files.into_iter().map(|file| get_canonical_path(file)).collect();
        let mut stack: Vec<_> = roots.filter(|root| !referenced_files.contains(&get_canonical_path(root))).collect();
        let mut visited = FxHashSet::default();
        while let Some(file) = stack.pop() {
            stack.extend(self.get_dependencies(file).iter().filter(|&dependency| visited.insert(dependency)));
        }
        visited.into_iter().map(|file| get_canonical_path(file)).collect()
    }
}

/// Returns `path` with its directory canonicalized. A symbolic link to a file is not resolved, because the paths in a
/// file are relative to the link.
pub fn get_entry_path(path: &Path) -> PathBuf {
    let directory = path.parent().map(|parent| get_canonical_path(&Path::new(".").join(parent)));
    directory.zip(path.file_name()).map_or_else(|| get_canonical_path(path), |(directory, name)| directory.join(name))
}

/// Reads a regular file that is within the size limit of a map.
pub fn read_text(path: &Path) -> io::Result<String> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() || metadata.len() > MAX_TOTAL_TEXT_BYTES {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    fs::read(path).map(decode_text)
}

/// Parses only the lines that start with one of `keywords`.
fn parse_file_names(path: &Path, text: &str, keywords: &[&str]) -> Vec<String> {
    let has_keyword = |line: &&str| {
        keywords
            .iter()
            .any(|keyword| line.get(..keyword.len()).is_some_and(|prefix| prefix.eq_ignore_ascii_case(keyword)))
    };
    let lines: Vec<_> = text.split(['\n', '\r']).map(str::trim_start).filter(has_keyword).collect();
    let source = SourceMap::default().add_file(String::new(), None, lines.join("\n"));
    let (mut files, mut patterns) = (Vec::new(), Vec::new());
    let program = parse_source(&source, |line| {
        if let Statement::Game(statement) = &line
            && let GameStatement::Levels { pattern, .. } = **statement
        {
            patterns.push(pattern.name);
        }
        if let Statement::Include { file, .. }
        | Statement::Replay(file, _)
        | Statement::Body(BodyDeclaration { shape: ShapeDeclaration::Model { file, .. }, .. }) = line
        {
            files.push(file.name);
        }
    });
    let list_levels =
        |pattern| list_level_files(Some(path), program.names.resolve_name(pattern), &mut FileLoader::default());
    let levels = patterns.into_iter().flat_map(list_levels).flatten().map(|level| level.path.display().to_string());
    files.into_iter().map(|file| program.names.resolve_name(file).to_owned()).chain(levels).collect()
}

/// Returns the quoted value after each `source`, `template` or `externalRelPath` key, in XML or JSON that may be malformed.
fn scan_editor_references(text: &str) -> Vec<String> {
    let keys = ["source", "template", "externalRelPath"].into_iter().flat_map(|key| text.match_indices(key));
    let values = keys.filter_map(|(offset, key)| {
        let value = text[offset + key.len()..].trim_prefix('"').trim_start().strip_prefix(['=', ':'])?;
        value.trim_start().strip_prefix('"')?.split('"').next()
    });
    values.map(str::to_owned).collect()
}
