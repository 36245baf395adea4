//! A progress bar on standard error, shown once a run exceeds `DISPLAY_DELAY`.

use super::output::Output;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use mapsim::{Reason, Sink, World};
use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

const DISPLAY_DELAY: Duration = Duration::from_secs(1);

pub struct Progress {
    /// `None` if the bar is disabled: standard error is not a terminal, or the trace is written to the terminal.
    start_time: Option<Instant>,
    /// The value of `--frames`.
    frame_count: Option<u64>,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new(frame_count: Option<u64>, output: &Output) -> Self {
        Self {
            start_time: (io::stderr().is_terminal() && !output.is_terminal()).then(Instant::now),
            frame_count,
            bar: None,
        }
    }

    fn create_bar(&self, world: &World) -> ProgressBar {
        let (bar, template) = match self.frame_count.or(world.last_frame().map(|frame| frame.0)) {
            Some(frame_count) => {
                (ProgressBar::new(frame_count), "{wide_bar} frame {human_pos} of {human_len}, {eta} left")
            }
            None => (ProgressBar::no_length(), "{spinner} frame {human_pos}, running until rest"),
        };
        bar.with_style(ProgressStyle::with_template(template).expect("a valid template"))
            .with_finish(ProgressFinish::AndClear)
    }
}

impl Sink for Progress {
    fn frame(&mut self, world: &World) -> io::Result<()> {
        match &self.bar {
            Some(bar) => bar.set_position(world.frame().0),
            None if self.start_time.is_some_and(|start_time| start_time.elapsed() > DISPLAY_DELAY) => {
                self.bar = Some(self.create_bar(world))
            }
            None => {}
        }
        Ok(())
    }

    fn end(&mut self, _: &World, _: Reason) -> io::Result<()> {
        Ok(())
    }
}
