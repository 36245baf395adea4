//! `sim diff`: explains how a trace differs from another, or from a game's log.

use super::outcome::{CommandError, Outcome};
use super::output::IgnoreBrokenPipe;
use super::stderr::print_message;
use clap::{ValueEnum, ValueHint};
use mapsim::Error;
use mapsim::check::{DiffTolerance, Difference, GameLog, Trace, diff_log, diff_within};
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

const KEY_HELP: &str = "\
Keys:
  frame=COLUMN                 The column or JSON path of the frame [default: frame]
  time=COLUMN unit=s|ms        Time in place of frames, counted from the first row
  actor=COLUMN other=COLUMN    The two bodies of a contact [default: actor, other]
  body=NAME                    All rows are this body's
  event=COLUMN                 The kind of each row [default: event]
  touch=VALUE release=VALUE    The kinds that mean these events [default: touch, release]
  x= y= z= scale=              As for `replay`, to compare positions too

Example:
  sim diff expected.jsonl game.csv frame=tick touch=enter release=exit --within 1f";

#[derive(clap::Args)]
#[command(after_help = KEY_HELP)]
pub struct DiffArgs {
    /// The earlier or expected trace; - reads standard input
    #[arg(value_name = "A", value_hint = ValueHint::FilePath)]
    old: PathBuf,

    /// The later trace or, with any KEY, a game's CSV or JSON Lines log; - reads standard input
    #[arg(value_name = "B", value_hint = ValueHint::FilePath)]
    new: PathBuf,

    /// How to read the log
    #[arg(value_name = "KEY=VALUE")]
    keys: Vec<String>,

    /// Accept events that moved by at most this, such as 2f or 50ms,0.5; with no DISTANCE, ignore positions
    #[arg(long, value_name = "TIME[,DISTANCE]")]
    within: Option<DiffTolerance>,

    /// The output format
    #[arg(long, value_enum, default_value_t = DiffFormat::Text)]
    format: DiffFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum DiffFormat {
    /// The first differences of each kind
    Text,
    /// Every difference, as one JSON object on each line
    Jsonl,
}

pub fn run_diff(args: &DiffArgs) -> Result<Outcome, CommandError> {
    let Some(difference) = find_difference(args)? else { return Ok(Outcome::Success) };
    let mut output = IgnoreBrokenPipe(io::stdout().lock());
    match args.format {
        DiffFormat::Text => writeln!(output, "{difference}")?,
        DiffFormat::Jsonl => difference.write_json_lines(output)?,
    }
    Ok(Outcome::ChecksFailed)
}

fn find_difference(args: &DiffArgs) -> Result<Option<Difference>, Error> {
    if args.old == Path::new("-") && args.new == args.old {
        return Err(Error::new("only one of the two files can be standard input"));
    }
    let ((old_name, old_input), (new_name, new_input)) = (open_input(&args.old)?, open_input(&args.new)?);
    let old = Trace::json_lines(&old_name, old_input)?;
    if args.keys.is_empty() {
        return diff_within(old, Trace::json_lines(&new_name, new_input)?, args.within);
    }
    let comparison = diff_log(old, &GameLog::read(&new_name, new_input, &args.keys)?, args.within)?;
    // A value that the user named and that no row has may be misspelled.
    if let Some(kind) = comparison.uncompared_kind.map(|kind| kind.word())
        && let Some(key) = args.keys.iter().find(|key| key.to_ascii_lowercase().starts_with(kind))
    {
        print_message(&format!(
            "warning: no row matches `{}`, so `{kind}` events were not compared",
            mapsim::printable(key)
        ));
    }
    Ok(comparison.difference)
}

/// The name for messages, and the contents.
fn open_input(path: &Path) -> Result<(String, Box<dyn Read + Send>), Error> {
    if path == Path::new("-") {
        return Ok(("<stdin>".to_owned(), Box::new(io::stdin())));
    }
    let name = path.display().to_string();
    let file = File::open(path).map_err(|cause| Error::new(format!("cannot read `{name}`: {cause}")))?;
    Ok((name, Box::new(file)))
}
