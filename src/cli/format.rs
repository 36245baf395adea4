//! The output formats, and the printer for each.

use super::output::Output;
use super::progress::Progress;
use clap::ValueEnum;
use mapsim::print::{Html, Json, Overlay, OverlaySource, Svg, Text};
use mapsim::{Error, EventKind, EventKinds, Filter, Map, Reason, RunError, Sink, World};
use std::io;
use std::path::Path;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    /// One JSON object per line
    Jsonl,
    /// One JSON document, grouped by frame
    Json,
    /// Human-readable aligned columns
    #[value(alias = "txt")]
    Text,
    /// A plan of the level, with the run drawn on it
    Svg,
    /// A page that plays the run back
    #[value(alias = "htm")]
    Html,
}

impl Format {
    /// Returns the format to use when `--format` is absent.
    pub fn infer_default(path: Option<&Path>, output: &Output) -> Self {
        let extension_format = path.and_then(|path| Self::from_str(path.extension()?.to_str()?, true).ok());
        extension_format.unwrap_or(if output.is_terminal() { Self::Text } else { Self::Jsonl })
    }

    /// Returns the event kinds that the printer needs in order to display `displayed_kinds`.
    pub fn get_required_events(self, displayed_kinds: EventKinds) -> EventKinds {
        match self {
            Self::Jsonl | Self::Json | Self::Text => displayed_kinds,
            Self::Svg | Self::Html => displayed_kinds.union([EventKind::Move].into_iter().collect()),
        }
    }

    /// Runs the world from `create_world`, sending each frame to this format's printer and to `job.observer`.
    pub fn print_run<'m>(
        self,
        job: PrintJob<'_, 'm>,
        create_world: impl FnOnce() -> Result<World<'m>, Error>,
    ) -> Result<(World<'m>, Reason), RunError> {
        let PrintJob { map, frames, filter, output, observer } = job;
        let (use_color, progress) = (output.supports_color(), Progress::new(frames, output));
        let run_with_sink = |sink: &mut dyn Sink| {
            let mut world = create_world().map_err(RunError::Map)?;
            mapsim::run(&mut world, frames, (sink, progress)).map(|reason| (world, reason))
        };
        std::thread::scope(|scope| match self {
            Self::Jsonl => run_with_sink(&mut (observer, Json::lines(output, filter).in_background(scope, map))),
            Self::Json => run_with_sink(&mut (observer, Json::document(output, filter).in_background(scope, map))),
            Self::Text => run_with_sink(&mut (observer, Text::new(output, filter, use_color))),
            Self::Svg => {
                let printer = Svg::new(output, filter);
                run_with_sink(&mut PictureSink { printer, show_overlay: Svg::show_overlay, observer })
            }
            Self::Html => {
                let printer = Html::new(output, filter);
                run_with_sink(&mut PictureSink { printer, show_overlay: Html::show_overlay, observer })
            }
        })
    }
}

/// The inputs and the destination of one printed run.
pub struct PrintJob<'a, 'm> {
    pub map: &'m Map,
    pub frames: Option<u64>,
    pub filter: Filter,
    pub output: &'a mut Output,
    /// Reads the run too. A picture shows its overlay.
    pub observer: &'a mut dyn OverlaySource,
}

/// The printer of a picture, which is given the overlay of `observer` when the run ends.
struct PictureSink<'a, P> {
    printer: P,
    show_overlay: fn(&mut P, Overlay),
    observer: &'a mut dyn OverlaySource,
}

impl<P: Sink> Sink for PictureSink<'_, P> {
    fn frame(&mut self, world: &World) -> io::Result<()> {
        self.observer.frame(world)?;
        self.printer.frame(world)
    }

    fn end(&mut self, world: &World, reason: Reason) -> io::Result<()> {
        self.observer.end(world, reason)?;
        (self.show_overlay)(&mut self.printer, self.observer.create_overlay(world));
        self.printer.end(world, reason)
    }
}
