//! The files of `--junit` and `--coverage`. They are opened before the first run, so that a bad path fails early.

use crate::cli::args::TestArgs;
use crate::cli::inputs::InputFiles;
use crate::cli::output::{Output, create_write_error, ignore_broken_pipe, parse_output_path};
use mapsim::Error;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub struct ReportFile<'a> {
    path: &'a Path,
    output: Output,
}

pub struct ReportFiles<'a> {
    pub junit: Option<ReportFile<'a>>,
    pub lcov: Option<ReportFile<'a>>,
}

impl<'a> ReportFile<'a> {
    fn open(path: &'a Path, inputs: &InputFiles) -> Result<Self, Error> {
        Ok(Self { path, output: Output::open(parse_output_path(path), inputs)? })
    }

    /// `inputs` is validated again, because the files that the maps reference are known only once all are loaded.
    pub fn write_report(
        mut self,
        inputs: &InputFiles,
        write_contents: impl FnOnce(&mut Output) -> io::Result<()>,
    ) -> Result<(), Error> {
        inputs.validate_output(parse_output_path(self.path))?;
        let result = write_contents(&mut self.output).and_then(|()| self.output.finish());
        ignore_broken_pipe(result, ()).map_err(|cause| create_write_error(self.path, cause))
    }
}

impl<'a> ReportFiles<'a> {
    /// `map_extensions` are those of the files that `sim test` runs.
    pub fn open(args: &'a TestArgs, inputs: &InputFiles, map_extensions: &[&str]) -> Result<Self, Error> {
        let open_file = |path: Option<&'a Path>| path.map(|path| ReportFile::open(path, inputs)).transpose();
        let files = Self { junit: open_file(args.junit.as_deref())?, lcov: open_file(args.get_lcov_path())? };
        let Some(lcov) = &files.lcov else { return Ok(files) };
        if may_be_map(lcov.path, map_extensions) {
            return Err(Error::new(format!(
                "will not write coverage over `{}`, which may be a map; to test it, put it before `--coverage`",
                lcov.path.display()
            )));
        }
        if files.junit.as_ref().is_some_and(|junit| is_same_destination(junit, lcov)) {
            return Err(Error::new(format!("`--junit` and `--coverage` both write to `{}`", lcov.path.display())));
        }
        Ok(files)
    }

    pub fn uses_stdout(&self) -> bool {
        self.junit.iter().chain(&self.lcov).any(|file| file.output.is_stdout())
    }
}

/// The FILE of `--coverage` is optional, so a map that was meant as a PATH can be parsed as that FILE.
fn may_be_map(path: &Path, map_extensions: &[&str]) -> bool {
    const LCOV_PREFIX: [u8; 3] = *b"TN:";
    let has_other_contents = || {
        let mut prefix = [0; LCOV_PREFIX.len()];
        File::open(path).and_then(|mut file| file.read_exact(&mut prefix)).is_ok() && prefix != LCOV_PREFIX
    };
    let extension = path.extension().unwrap_or_default();
    map_extensions.iter().any(|expected| extension.eq_ignore_ascii_case(expected))
        && path.is_file()
        && has_other_contents()
}

fn is_same_destination(first: &ReportFile, second: &ReportFile) -> bool {
    let mut first_paths = InputFiles::default();
    first_paths.add_paths(parse_output_path(first.path));
    first.output.is_stdout() && second.output.is_stdout()
        || first_paths.validate_output(parse_output_path(second.path)).is_err()
}
