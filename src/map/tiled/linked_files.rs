//! The files that levels reference, shared by the threads that read a game's levels.

use super::TiledResult;
use super::level::{TiledObject, Tileset};
use super::project::{ClassDefaults, ProjectCache};
use crate::map::files::{FileLoader, get_canonical_path, resolve_relative_path};
use crate::parser::{SourceFile, SourceMap, Span};
use rustc_hash::FxHashMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The key is a canonical path and the address of the class defaults that the file was read with.
pub type LinkedFileCache<T> = FxHashMap<(PathBuf, usize), T>;

/// Each tileset, template and project that has been read. It does not change a loaded level.
#[derive(Default)]
pub struct LevelResources {
    projects: ProjectCache,
    canonical_paths: FxHashMap<OsString, PathBuf>,
    pub(super) tilesets: LinkedFileCache<Arc<Tileset>>,
    pub(super) templates: LinkedFileCache<TiledObject>,
}

pub struct LinkedFileState<'a> {
    pub files: &'a mut FileLoader,
    pub sources: &'a mut SourceMap,
    pub resources: &'a mut LevelResources,
}

pub struct LinkedFiles<'a>(Mutex<LinkedFileState<'a>>);

impl<'a> LinkedFiles<'a> {
    pub fn new(files: &'a mut FileLoader, sources: &'a mut SourceMap, resources: &'a mut LevelResources) -> Self {
        Self(Mutex::new(LinkedFileState { files, sources, resources }))
    }

    pub(super) fn lock_state(&self) -> MutexGuard<'_, LinkedFileState<'a>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Resolves `file` relative to the file that contains `span`.
    pub(super) fn resolve_path(&self, span: Span, file: &str) -> PathBuf {
        resolve_relative_path(self.lock_state().sources.get_path(span), file)
    }

    /// Cached, since it takes a system call for each component, and most levels name the same tilesets.
    pub(super) fn canonicalize_path(&self, path: &Path) -> PathBuf {
        let canonical_paths = &mut self.lock_state().resources.canonical_paths;
        canonical_paths.entry(path.into()).or_insert_with(|| get_canonical_path(path)).clone()
    }

    pub(super) fn read_source(&self, path: PathBuf) -> io::Result<Arc<SourceFile>> {
        let mut state = self.lock_state();
        let text = state.files.read_regular_file(&path)?;
        Ok(state.sources.add_file(path.display().to_string(), Some(path), text))
    }

    pub(super) fn load_class_defaults(&self, level_path: &Path, span: Span) -> TiledResult<Arc<ClassDefaults>> {
        let LinkedFileState { files, sources, resources } = &mut *self.lock_state();
        resources.projects.load_class_defaults(level_path, span, files, sources)
    }
}
