//! The files that a command reads, which no output may replace.

use file_id::{FileId, get_file_id};
use mapsim::Error;
use rustc_hash::FxHashMap;
use same_file::Handle;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Equal for all paths, hard links and symbolic links that resolve to one file.
#[derive(Clone, PartialEq, Eq, Hash)]
enum FileKey {
    Existing(FileId),
    /// The absolute path at which it would be created.
    Missing(PathBuf),
}

impl FileKey {
    /// `None` for a device, a pipe or a directory: writing does not replace those.
    fn from_path(path: &Path) -> Option<Self> {
        if path.exists() {
            return get_file_id(path).ok().filter(|_| path.is_file()).map(Self::Existing);
        }
        let target = std::path::absolute(resolve_symlinks(path)).ok()?;
        let canonical = target.parent()?.canonicalize().ok().zip(target.file_name());
        Some(Self::Missing(canonical.map(|(directory, name)| directory.join(name)).unwrap_or(target)))
    }
}

/// Returns the final target of the symbolic links at `path`. The target does not have to exist.
pub fn resolve_symlinks(path: &Path) -> PathBuf {
    /// The limit of Linux.
    const MAX_LINK_COUNT: usize = 40;
    let read_link_target = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), read_link_target).take(MAX_LINK_COUNT + 1).last().unwrap_or_default()
}

/// Whether `path` resolves to the regular file that a standard `stream` is redirected to or from.
pub fn is_redirected_file(path: &Path, stream: fn() -> io::Result<Handle>) -> bool {
    path.is_file() && Handle::from_path(path).is_ok_and(|file| stream().is_ok_and(|stream| stream == file))
}

#[derive(Clone, Default)]
pub struct InputFiles {
    paths: FxHashMap<FileKey, PathBuf>,
    pub includes_stdin: bool,
}

impl InputFiles {
    pub fn add_paths(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) {
        for path in paths {
            if let Some(key) = FileKey::from_path(path.as_ref()) {
                self.paths.entry(key).or_insert_with(|| path.as_ref().to_owned());
            }
        }
    }

    /// Fails if `output` is one of the inputs. `None` is standard output, which the shell may have redirected to one.
    pub fn validate_output(&self, output: Option<&Path>) -> Result<(), Error> {
        let input = match output {
            Some(path) if self.includes_stdin && is_redirected_file(path, Handle::stdin) => Some(path),
            Some(path) => FileKey::from_path(path).filter(|key| self.paths.contains_key(key)).map(|_| path),
            None if self.includes_stdin && is_stdout_same_file_as_stdin() => Some(Path::new("<stdin>")),
            None => self.paths.values().map(PathBuf::as_path).find(|path| is_redirected_file(path, Handle::stdout)),
        };
        input.map_or(Ok(()), |path| {
            Err(Error::new(format!("will not write over `{}`: this run reads it", path.display())))
        })
    }
}

fn is_stdout_same_file_as_stdin() -> bool {
    let (Ok(stdin), Ok(stdout)) = (Handle::stdin(), Handle::stdout()) else { return false };
    stdin == stdout && stdin.as_file().metadata().is_ok_and(|metadata| metadata.is_file())
}
