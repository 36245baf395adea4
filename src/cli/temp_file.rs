//! Temporary files, which are deleted on an error and on a termination signal.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use tempfile::TempPath;

/// The files being written. Dropping an element deletes its file.
static TEMP_PATHS: Mutex<Vec<TempPath>> = Mutex::new(Vec::new());

fn lock_temp_paths() -> MutexGuard<'static, Vec<TempPath>> {
    TEMP_PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Deletes every temporary file and exits. The lock is held to the end, so that no thread creates another.
pub fn delete_all_and_exit(exit_code: i32) -> ! {
    let mut temp_paths = lock_temp_paths();
    temp_paths.clear();
    std::process::exit(exit_code)
}

/// Deletes its file when it is dropped, unless the file has been persisted.
pub struct TempFileGuard(PathBuf);

impl TempFileGuard {
    /// Creates a temporary file in the directory of `target`.
    pub fn create_sibling(target: &Path) -> io::Result<(File, Self)> {
        let mut temp_paths = lock_temp_paths();
        // `File::create_new` applies the default permissions; `tempfile` would restrict the file to its owner.
        let (file, path) = tempfile::Builder::new()
            .prefix(".sim-")
            .make_in(target.parent().unwrap_or(Path::new("")), |path| File::create_new(path))?
            .into_parts();
        let guard = Self(path.to_path_buf());
        temp_paths.push(path);
        Ok((file, guard))
    }

    /// Renames the file to `target`.
    pub fn persist(self, target: &Path) -> io::Result<()> {
        self.release_path(|path| Ok(path.persist(target)?))
    }

    /// Passes the path to `consume` under the lock, so that the signal handler cannot run in between.
    fn release_path(&self, consume: impl FnOnce(TempPath) -> io::Result<()>) -> io::Result<()> {
        let mut temp_paths = lock_temp_paths();
        let index = temp_paths.iter().position(|path| **path == *self.0);
        index.map_or(Ok(()), |index| consume(temp_paths.swap_remove(index)))
    }
}

impl Drop for TempFileGuard {
    fn drop(&mut self) {
        let _ = self.release_path(TempPath::close);
    }
}
