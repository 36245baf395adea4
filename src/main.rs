//! The `sim` command: a thin wrapper around the `mapsim` library. Only this file chooses exit codes.

mod cli;

use cli::{CommandError, Outcome};
use std::process::ExitCode;

fn main() -> ExitCode {
    match cli::run_command() {
        Ok(Outcome::Success) | Err(CommandError::BrokenPipe) => ExitCode::SUCCESS,
        Ok(Outcome::ChecksFailed) => ExitCode::from(1),
        Ok(Outcome::InvalidInput) => ExitCode::from(2),
        Err(CommandError::Error(error)) => {
            cli::report_error(&error);
            ExitCode::from(2)
        }
    }
}
