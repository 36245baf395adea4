//! Output destinations. [`Output::open`] is the only way to write a file, and the write is atomic.

use super::inputs::{InputFiles, is_redirected_file, resolve_symlinks};
use super::temp_file::TempFileGuard;
use mapsim::Error;
use same_file::Handle;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

pub enum Output {
    Stdout(io::Stdout),
    Stderr(io::Stderr),
    /// A device or a pipe, which cannot be replaced, only written.
    Stream(File),
    Temporary {
        file: File,
        guard: TempFileGuard,
        target: PathBuf,
    },
}

/// `None` if `path` is `-`, which means standard output.
pub fn parse_output_path(path: &Path) -> Option<&Path> {
    (path != Path::new("-")).then_some(path)
}

pub fn create_write_error(path: &Path, cause: io::Error) -> Error {
    Error::new(format!("cannot write `{}`: {cause}", path.display()))
}

impl Output {
    /// Opens `path`, or standard output for `None`. It is an error if that is one of `inputs`, or is read-only.
    pub fn open(path: Option<&Path>, inputs: &InputFiles) -> Result<Self, Error> {
        inputs.validate_output(path)?;
        match path {
            None => Ok(Self::Stdout(io::stdout())),
            // `/dev/stdout` and `/dev/stderr` may resolve to a log that the shell is appending to.
            Some(path) if is_redirected_file(path, Handle::stdout) => Ok(Self::Stdout(io::stdout())),
            Some(path) if is_redirected_file(path, Handle::stderr) => Ok(Self::Stderr(io::stderr())),
            Some(path) => Self::open_file(path).map_err(|cause| create_write_error(path, cause)),
        }
    }

    fn open_file(path: &Path) -> io::Result<Self> {
        // A rename needs no permission on the file that it replaces, so opening the file is what checks that.
        let existing = match File::options().write(true).open(path) {
            Ok(file) if !file.metadata()?.is_file() => return Ok(Self::Stream(file)),
            Ok(file) => Some(file.metadata()?),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        // The superuser can open any file.
        if existing.as_ref().is_some_and(|metadata| metadata.permissions().readonly()) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        let target = resolve_symlinks(path);
        let (file, guard) = TempFileGuard::create_sibling(&target)?;
        existing.map(|metadata| copy_access_rights(&metadata, &file)).transpose()?;
        Ok(Self::Temporary { file, guard, target })
    }

    /// Whether writes to this output would be interleaved with standard output.
    pub fn is_stdout(&self) -> bool {
        match self {
            Self::Stdout(_) => true,
            Self::Stream(file) => {
                let stream = file.try_clone().and_then(Handle::from_file);
                stream.is_ok_and(|stream| Handle::stdout().is_ok_and(|stdout| stdout == stream))
            }
            Self::Stderr(_) | Self::Temporary { .. } => false,
        }
    }

    pub fn is_terminal(&self) -> bool {
        matches!(self, Self::Stdout(stream) if stream.is_terminal())
    }

    /// Follows `NO_COLOR` and `CLICOLOR_FORCE`.
    pub fn supports_color(&self) -> bool {
        matches!(self, Self::Stdout(stream) if anstream::AutoStream::choice(stream) != anstream::ColorChoice::Never)
    }

    /// Flushes, and renames a temporary file to its target. An output that is dropped instead leaves no file.
    pub fn finish(mut self) -> io::Result<()> {
        self.flush()?;
        match self {
            Self::Temporary { guard, target, .. } => guard.persist(&target),
            _ => Ok(()),
        }
    }

    fn get_writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Stdout(stream) => stream,
            Self::Stderr(stream) => stream,
            Self::Stream(file) | Self::Temporary { file, .. } => file,
        }
    }
}

/// Copies the permissions in `metadata` to `file` and, if the process is permitted to, the group and the owner.
fn copy_access_rights(metadata: &fs::Metadata, file: &File) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(file, None, Some(metadata.gid()));
        let _ = fchown(file, Some(metadata.uid()), None);
    }
    file.set_permissions(metadata.permissions())
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.get_writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.get_writer().flush()
    }
}

/// Discards writes after the reader has closed the pipe, so that a command still computes its exit code.
pub struct IgnoreBrokenPipe<W>(pub W);

/// Replaces a `BrokenPipe` error by `value`.
pub fn ignore_broken_pipe<T>(result: io::Result<T>, value: T) -> io::Result<T> {
    result.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(value) } else { Err(error) })
}

impl<W: Write> Write for IgnoreBrokenPipe<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        ignore_broken_pipe(self.0.write(bytes), bytes.len())
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        ignore_broken_pipe(self.0.write_all(bytes), ())
    }

    fn flush(&mut self) -> io::Result<()> {
        ignore_broken_pipe(self.0.flush(), ())
    }
}
