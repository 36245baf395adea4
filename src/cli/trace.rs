//! `sim MAP`: runs one map, prints its trace and evaluates its `expect` lines.

use super::args::TraceArgs;
use super::format::{Format, PrintJob};
use super::inputs::InputFiles;
use super::outcome::{CommandError, Outcome};
use super::output::{Output, parse_output_path};
use super::signals;
use super::stderr::{print_message, report_diagnostics};
use mapsim::check::{Expectations, stuck_walks};
use mapsim::explore::has_claims;
use mapsim::{EventKinds, Filter, Map, Options, Reason, World};
use std::io;
use std::mem::ManuallyDrop;
use std::path::Path;

const MAX_STUCK_WARNING_COUNT: usize = 20;

pub fn run_trace(args: &TraceArgs) -> Result<Outcome, CommandError> {
    let output_path = args.output.as_deref().and_then(parse_output_path);
    if output_path.is_some() {
        signals::install_handler();
    }
    let map_path = args.map.as_deref().filter(|path| *path != Path::new("-"));
    // The process exits after this command, and deallocating a large map would be a significant part of the run time.
    let mut map = ManuallyDrop::new(match map_path {
        Some(path) => Map::load(path)?,
        None => Map::read("<stdin>", io::stdin())?,
    });
    map.shelve_text();
    let kinds = args.events.iter().copied().reduce(EventKinds::union).unwrap_or_default();
    let filter = args.only.iter().try_fold(Filter::new(kinds), |filter, selector| filter.only(&map, selector))?;
    let mut inputs = InputFiles::default();
    inputs.includes_stdin = map_path.is_none();
    inputs.add_paths(map.files());
    let mut output = Output::open(output_path, &inputs)?;
    let format = args.format.unwrap_or_else(|| Format::infer_default(output_path, &output));
    if !map.has_mover() {
        print_message("hint: nothing in this map moves; add a `player` or an `actor`, and a `script` for it");
    }
    if has_claims(&map) {
        print_message("note: a run does not judge `expect can` and `expect cannot`; `sim explore` and `sim test` do");
    }
    let mut expectations = Expectations::new(&map);
    let options = Options { fps: args.fps, events: format.get_required_events(kinds), ..Options::default() };
    let job = PrintJob { map: &map, frames: args.frames, filter, output: &mut output, observer: &mut expectations };
    let (world, reason) = format.print_run(job, || World::with_options(&map, options))?;
    let world = ManuallyDrop::new(world);
    output.finish()?;
    if reason == Reason::Limit && expectations.failures().is_empty() {
        print_message(
            "hint: the map had not come to rest after ten minutes of game time, so the run was cut short; `--frames N` sets its length",
        );
    }
    report_diagnostics(&stuck_walks(&world).take(MAX_STUCK_WARNING_COUNT).collect::<Vec<_>>());
    report_diagnostics(expectations.failures());
    Ok(Outcome::from_counts(0, expectations.failures().len()))
}
