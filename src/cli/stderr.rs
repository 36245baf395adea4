//! Messages and diagnostics on standard error.

use mapsim::{Diagnostic, Error};
use std::io::Write;

/// Writes `message` to standard error, in color if that is a terminal. A write error is ignored, since it cannot be
/// reported.
pub fn print_message(message: &str) {
    let _ = writeln!(anstream::stderr(), "{message}");
}

pub fn report_error(error: &Error) {
    print_message(&error.render(true));
}

pub fn report_diagnostics(diagnostics: &[Diagnostic]) {
    diagnostics.iter().for_each(|diagnostic| print_message(&format!("{}\n", diagnostic.render(true))));
}
