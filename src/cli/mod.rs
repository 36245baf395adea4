//! The command-line interface: one module for each subcommand, and their shared modules.

mod args;
mod check;
mod diff;
mod display;
mod explore;
mod findings;
mod format;
mod init;
mod inputs;
mod outcome;
mod output;
mod parallel;
mod progress;
mod signals;
mod stderr;
mod temp_file;
mod test;
mod trace;

pub use outcome::{CommandError, Outcome};
pub use stderr::report_error;

use args::{Args, CliCommand};
use clap::{CommandFactory, Parser};
use output::IgnoreBrokenPipe;
use std::io::{self, Write};

pub fn run_command() -> Result<Outcome, CommandError> {
    let args = Args::parse();
    match args.command {
        None => trace::run_trace(&args.trace),
        Some(CliCommand::Check(args)) => check::run_check(&args),
        Some(CliCommand::Init(args)) => init::run_init(&args),
        Some(CliCommand::Test(args)) => test::run_tests(&args),
        Some(CliCommand::Explore(args)) => explore::run_explore(&args),
        Some(CliCommand::Diff(args)) => diff::run_diff(&args),
        Some(CliCommand::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "sim", &mut script);
            IgnoreBrokenPipe(io::stdout()).write_all(&script)?;
            Ok(Outcome::Success)
        }
    }
}
