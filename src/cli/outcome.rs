//! The results of a command, which `main` maps to exit codes.

use mapsim::{Error, RunError};
use std::io;

/// The result of a command that ran to completion.
pub enum Outcome {
    Success,
    /// A check produced a finding, a test failed, or two traces differ.
    ChecksFailed,
    /// An input was invalid. It has been reported, and the other inputs were processed.
    InvalidInput,
}

impl Outcome {
    /// `failure_count` is the number of findings or failures in the valid inputs.
    pub fn from_counts(invalid_input_count: usize, failure_count: usize) -> Self {
        match (invalid_input_count, failure_count) {
            (1.., _) => Self::InvalidInput,
            (0, 1..) => Self::ChecksFailed,
            (0, 0) => Self::Success,
        }
    }
}

/// The reason that a command terminated early.
pub enum CommandError {
    Error(Error),
    /// The reader closed the pipe. Commands that have a verdict write through `IgnoreBrokenPipe` and never return this.
    BrokenPipe,
}

impl From<Error> for CommandError {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

/// Converts a write error.
impl From<io::Error> for CommandError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::BrokenPipe,
            // An error raised by a printer, whose message is complete.
            io::ErrorKind::Other => Self::Error(Error::new(error.to_string())),
            _ => Self::Error(Error::new(format!("cannot write the output: {error}"))),
        }
    }
}

impl From<RunError> for CommandError {
    fn from(error: RunError) -> Self {
        match error {
            RunError::Map(error) => error.into(),
            RunError::Sink(error) => error.into(),
        }
    }
}
