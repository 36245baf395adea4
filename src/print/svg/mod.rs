//! The plan: a top-down view of a level and a whole run, as one SVG.

mod canvas;
mod document;
mod labels;
mod legend;
mod markers;
mod movers;
mod overlay_layer;
mod plan;

pub use document::SvgDocument;

use super::history::RunHistory;
use super::markup::{format_duration, format_quantity};
use super::overlay::Overlay;
use super::scene::{Scene, get_map_title, list_scenes};
use crate::map::Map;
use crate::parser::LevelId;
use crate::runner::{Filter, Reason, Sink};
use crate::world::World;
use rustc_hash::FxHashSet;
use std::io::{self, Write};

/// The limit on the levels of a game that are drawn for one run.
const MAX_PLAN_COUNT: usize = 24;

/// Draws a run on a plan of its level. Paths are drawn only if the world emits `move` events.
///
/// ```
/// use mapsim::{EventKinds, Filter, Map, Options, World, print::Svg};
///
/// let map = Map::parse("trigger gate (0 0 200) 50 \n player (0 0 0) \n script player: goto gate")?;
/// let mut world = World::with_options(&map, Options { events: EventKinds::ALL, ..Options::default() })?;
/// let mut plan = Vec::new();
/// mapsim::run(&mut world, None, Svg::new(&mut plan, Filter::default()))?;
/// assert!(String::from_utf8(plan)?.contains("touch gate 15f"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Svg<W> {
    output: W,
    history: RunHistory,
    overlay: Overlay,
}

impl<W: Write> Svg<W> {
    /// Nothing is written until the run ends.
    pub fn new(output: W, filter: Filter) -> Self {
        Self { output, history: RunHistory::new(filter), overlay: Overlay::default() }
    }

    /// Lists the items of `overlay` above the plan, and marks them on it. Call it before [`end`](Sink::end).
    pub fn show_overlay(&mut self, overlay: Overlay) {
        self.overlay = overlay;
    }

    /// The levels that the player visits, in order, then those of the overlay's items, then those of the other movers.
    fn select_scenes<'s>(&self, map: &Map, scenes: &'s [Scene]) -> Vec<&'s Scene<'s>> {
        let (bodies, table) = (&self.history.bodies, &map.game.table);
        let iter_levels = |index: usize| {
            let keyframes = if bodies[index].is_selected { bodies[index].track.get_keyframes() } else { &[] };
            keyframes
                .iter()
                .filter(|keyframe| keyframe.is_teleport)
                .map(|keyframe| table.locate_position(keyframe.position))
        };
        let player_index = map.player.and_then(|id| self.history.find_body_index(id));
        let levels = (player_index.into_iter().flat_map(iter_levels))
            .chain(self.overlay.items.iter().filter_map(|item| item.level))
            .chain((0..bodies.len()).filter(|&index| bodies[index].is_mover).flat_map(iter_levels));
        let mut seen_levels = FxHashSet::default();
        let find_scene = |level: LevelId| Some(&scenes[scenes.binary_search_by_key(&level, |scene| scene.level).ok()?]);
        let selected: Vec<_> = levels.filter(|&level| seen_levels.insert(level)).filter_map(find_scene).collect();
        if selected.is_empty() { scenes.iter().collect() } else { selected }
    }
}

impl<W: Write> Sink for Svg<W> {
    fn frame(&mut self, world: &World) -> io::Result<()> {
        self.history.record_frame(world)
    }

    fn end(&mut self, world: &World, _: Reason) -> io::Result<()> {
        self.history.record_overlay_bodies(world, &self.overlay)?;
        let (map, overlay, mut document) = (world.map(), &self.overlay, SvgDocument::default());
        if !overlay.heading.is_empty() {
            document.add_text_block(&overlay.heading, overlay.summary.iter().map(String::as_str));
            document.add_item_list(overlay.items.iter().zip(1..));
        }
        let (scenes, title) = (list_scenes(map, &self.history), get_map_title(map));
        let (scenes, items) = (self.select_scenes(map, &scenes), Vec::from_iter(overlay.items.iter().zip(1..)));
        let mut caption = if map.has_mover() { format_duration(world) } else { String::new() };
        for scene in scenes.iter().take(MAX_PLAN_COUNT) {
            let heading = if map.game.levels.is_empty() { title.clone() } else { scene.get_name() };
            document.add_plan([&heading, &std::mem::take(&mut caption)], scene, &self.history, overlay, &items);
        }
        if let omitted_count @ 1.. = scenes.len().saturating_sub(MAX_PLAN_COUNT) {
            let heading = format!("{} not drawn", format_quantity(omitted_count as u64, "more level"));
            document.add_text_block(&heading, ["Narrow the run with --only or --frames, or use --format html."]);
        }
        self.output.write_all(document.format_svg(&title).as_bytes())?;
        self.output.flush()
    }
}
