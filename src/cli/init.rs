//! `sim init`: writes a game file for a directory of levels.

use super::args::InitArgs;
use super::display::{format_path, quote_path};
use super::inputs::InputFiles;
use super::outcome::{CommandError, Outcome};
use super::output::{IgnoreBrokenPipe, Output, create_write_error, parse_output_path};
use mapsim::Error;
use mapsim::check::infer_game_file;
use std::io::{self, Write};

pub fn run_init(args: &InitArgs) -> Result<Outcome, CommandError> {
    let path = parse_output_path(&args.output);
    if let Some(path) = path.filter(|path| path.symlink_metadata().is_ok()) {
        let mut error = Error::new(format!("will not write over `{}`: it exists already", path.display()));
        error.diagnostics[0].help.push("choose another file with `-o FILE`, or print the text with `-o -`".to_owned());
        return Err(error.into());
    }
    let mut output = Output::open(path, &InputFiles::default())?;
    let text = infer_game_file(&args.directory, &args.output)?;
    let mut stdout = IgnoreBrokenPipe(io::stdout());
    if let Some(path) = path {
        output
            .write_all(text.as_bytes())
            .and_then(|()| output.finish())
            .map_err(|cause| create_write_error(path, cause))?;
        writeln!(stdout, "{text}\nwrote {}; review it, then run `sim check {}`", format_path(path), quote_path(path))?;
    } else {
        stdout.write_all(text.as_bytes())?;
    }
    Ok(Outcome::Success)
}
