//! One HTML file that plays a run back, or shows findings. Its markup, style and scripts are in `page/`.

mod columns;
mod data;
mod level_data;
mod run_data;

pub use data::PageData;

use super::history::RunHistory;
use super::markup::{escape_markup, format_duration};
use super::overlay::Overlay;
use super::palette::Theme;
use super::scene::{get_map_title, list_scenes};
use crate::parser::Diagnostic;
use crate::runner::{Filter, Reason, Sink};
use crate::world::World;
use std::io::{self, Write};

/// In dependency order: each module follows the modules that it imports.
const MODULES: &[&str] = &[
    include_str!("page/dom.js"),
    include_str!("page/emitter.js"),
    include_str!("page/text.js"),
    include_str!("page/geometry.js"),
    include_str!("page/model.js"),
    include_str!("page/floors.js"),
    include_str!("page/run_history.js"),
    include_str!("page/column_reader.js"),
    include_str!("page/decode.js"),
    include_str!("page/playback_state.js"),
    include_str!("page/view_state.js"),
    include_str!("page/query.js"),
    include_str!("page/virtual_list.js"),
    include_str!("page/camera.js"),
    include_str!("page/painter.js"),
    include_str!("page/visibility.js"),
    include_str!("page/labels.js"),
    include_str!("page/plan_labels.js"),
    include_str!("page/level_renderer.js"),
    include_str!("page/path_renderer.js"),
    include_str!("page/renderer.js"),
    include_str!("page/plan.js"),
    include_str!("page/graph_layout.js"),
    include_str!("page/graph.js"),
    include_str!("page/toolbar.js"),
    include_str!("page/inspector.js"),
    include_str!("page/search.js"),
    include_str!("page/items.js"),
    include_str!("page/events.js"),
    include_str!("page/counters.js"),
    include_str!("page/time_axis.js"),
    include_str!("page/timeline.js"),
    include_str!("page/playback_controls.js"),
    include_str!("page/keyboard.js"),
    include_str!("page/main.js"),
];

/// Writes a page that plays a run back. Like [`Svg`](super::Svg), it requires a world that emits `move` events.
pub struct Html<W> {
    output: W,
    history: RunHistory,
    overlay: Overlay,
}

impl<W: Write> Html<W> {
    /// Nothing is written until the run ends.
    pub fn new(output: W, filter: Filter) -> Self {
        Self { output, history: RunHistory::new(filter), overlay: Overlay::default() }
    }

    /// Lists `failures` on the page. Unlike [`show_overlay`](Self::show_overlay), it does not mark their bodies.
    pub fn show_failures(&mut self, failures: &[Diagnostic]) {
        self.show_overlay(Overlay::from_failures(failures));
    }

    /// Lists the items of `overlay` on the page, and marks them on the plan. Call it before [`end`](Sink::end).
    pub fn show_overlay(&mut self, overlay: Overlay) {
        self.overlay = overlay;
    }
}

/// Concatenates the modules into one script, without their `import` statements.
fn bundle_scripts() -> String {
    let mut is_in_import = false;
    let lines = MODULES.iter().flat_map(|module| module.lines()).filter(|line| {
        let is_import = is_in_import || line.starts_with("import ");
        is_in_import = is_import && !line.ends_with(';');
        !is_import
    });
    lines.flat_map(|line| [line, "\n"]).collect()
}

fn build_style_sheet() -> String {
    let [light, dark] = [Theme::Light, Theme::Dark]
        .map(|theme| theme.iter_colors().map(|(name, value)| format!("--{name}: {value}; ")).collect::<String>());
    let rules = concat!(
        include_str!("page/base.css"),
        include_str!("page/plan.css"),
        include_str!("page/lists.css"),
        include_str!("page/timeline.css"),
        include_str!("page/help.css"),
    );
    format!(":root {{ {light}}}\n@media (prefers-color-scheme: dark) {{ :root {{ {dark}}} }}\n{rules}")
}

/// Only the heading and the summary of `overlay` are used. Its items must be in `data`.
pub fn format_page(title: &str, caption: &str, overlay: &Overlay, data: &PageData) -> io::Result<String> {
    let summary = overlay.summary.iter().map(|line| format!("<p>{}</p>", escape_markup(line)));
    Ok(format!(
        include_str!("page/index.html"),
        title = escape_markup(title),
        caption = escape_markup(caption),
        mode = if data.run.is_some() { "run" } else { "report" },
        heading = escape_markup(&overlay.heading),
        summary = summary.collect::<String>(),
        style = build_style_sheet(),
        data = data.format_json()?,
        script = bundle_scripts(),
    ))
}

impl<W: Write> Sink for Html<W> {
    fn frame(&mut self, world: &World) -> io::Result<()> {
        self.history.record_frame(world)
    }

    fn end(&mut self, world: &World, reason: Reason) -> io::Result<()> {
        self.history.record_overlay_bodies(world, &self.overlay)?;
        let (map, history, mut data) = (world.map(), &self.history, PageData::default());
        let levels = data.add_map(map, &list_scenes(map, history), history, &self.overlay);
        data.run = Some(run_data::encode_run(world, history, &levels, &mut data.columns));
        let reason_suffix = match reason {
            Reason::Frames => "",
            Reason::Rest => ", until rest",
            Reason::Stop => ", until a stop",
            Reason::Limit => ", cut short",
        };
        let page = format_page(&get_map_title(map), &(format_duration(world) + reason_suffix), &self.overlay, &data)?;
        self.output.write_all(page.as_bytes())?;
        self.output.flush()
    }
}
