//! An SVG document: a column of plans and blocks of text.

use super::canvas::{MARGIN, SvgCanvas, WIDTH, format_pixels};
use super::labels::{measure_text_width, truncate_text, wrap_text};
use super::movers::draw_movers;
use super::overlay_layer::{NumberedItem, draw_ground, draw_items};
use super::plan::{LabelGroups, PlanRenderer};
use crate::print::history::RunHistory;
use crate::print::markup::{escape_markup, format_quantity, isolate_words};
use crate::print::overlay::Overlay;
use crate::print::palette::{FLOOR_SHADE_COUNT, MOVER_COLOR_COUNT, Theme};
use crate::print::scene::Scene;
use glam::DVec2;
use std::collections::BTreeMap;

const HEADING_BASELINE: f64 = 27.0;
const MAX_HEADING_WIDTH: usize = 56;
const TEXT_LINE_HEIGHT: f64 = 16.0;
/// The indentation of an item's details, in pixels.
const DETAIL_INDENT: f64 = 20.0;
const MAX_LISTED_ITEM_COUNT: usize = 100;

#[derive(Default)]
pub struct SvgDocument {
    markup: String,
    height: f64,
}

/// Colors are substituted for each theme, since many SVG renderers do not support `var()`.
fn build_style_sheet() -> String {
    let mut rules = include_str!("colors.css").to_owned();
    rules.extend((0..FLOOR_SHADE_COUNT).map(|index| format!(".sim .floor{index} {{ fill: var(--floor{index}); }}\n")));
    rules.extend((0..MOVER_COLOR_COUNT).map(|index| format!(".sim .mover{index} {{ color: var(--mover{index}); }}\n")));
    let [light, dark] = [Theme::Light, Theme::Dark].map(|theme| {
        theme.iter_colors().fold(rules.clone(), |rules, (name, value)| rules.replace(&format!("var(--{name})"), value))
    });
    format!("{light}@media (prefers-color-scheme: dark) {{\n{dark}}}\n{}", include_str!("shapes.css"))
}

/// Draws `text` on the lines below `y`, and advances `y` past them.
fn draw_paragraph(canvas: &mut SvgCanvas, y: &mut f64, class: &str, indent: f64, text: &str) {
    for line in wrap_text(text, WIDTH - 2.0 * MARGIN - indent) {
        *y += TEXT_LINE_HEIGHT;
        canvas.draw_text(class, DVec2::new(MARGIN + indent, *y), &isolate_words(&line));
    }
}

impl SvgDocument {
    fn add_section(&mut self, markup: &str, height: f64) {
        let y = format_pixels(self.height);
        self.markup += &format!("<g transform=\"translate(0 {y})\">\n{markup}</g>\n");
        self.height += height;
    }

    pub fn append_document(&mut self, other: &Self) {
        self.add_section(&other.markup, other.height);
    }

    pub fn add_text_block<'a>(&mut self, heading: &str, lines: impl IntoIterator<Item = &'a str>) {
        let (mut canvas, mut y) = (SvgCanvas::default(), HEADING_BASELINE + 4.0);
        let heading = isolate_words(&truncate_text(heading, 90));
        canvas.draw_text("heading", DVec2::new(MARGIN, HEADING_BASELINE), &heading);
        lines.into_iter().for_each(|line| draw_paragraph(&mut canvas, &mut y, "note", 0.0, line));
        self.add_section(&canvas.markup, y + 6.0);
    }

    pub fn add_item_list<'a>(&mut self, mut items: impl Iterator<Item = NumberedItem<'a>>) {
        let (mut canvas, mut y) = (SvgCanvas::default(), 0.0);
        for (item, number) in items.by_ref().take(MAX_LISTED_ITEM_COUNT) {
            let prefixes = item.source.as_deref().into_iter().chain(Some(item.tag).filter(|tag| !tag.is_empty()));
            let prefix: String = prefixes.map(|prefix| format!("{prefix}: ")).collect();
            let class = if item.is_error { "item error-label" } else { "item solid-label" };
            draw_paragraph(&mut canvas, &mut y, class, 0.0, &format!("{number}. {prefix}{}", item.message));
            item.details.iter().for_each(|line| draw_paragraph(&mut canvas, &mut y, "note", DETAIL_INDENT, line));
        }
        if let omitted_count @ 1.. = items.count() {
            let note = format!("and {omitted_count} more, which --format html lists");
            draw_paragraph(&mut canvas, &mut y, "note", 0.0, &note);
        }
        if y > 0.0 {
            self.add_section(&canvas.markup, y + 12.0);
        }
    }

    /// Adds the plan of `scene`, with the ground of `overlay` and those of `items` that are in its level.
    pub fn add_plan(
        &mut self,
        [heading, caption]: [&str; 2],
        scene: &Scene,
        history: &RunHistory,
        overlay: &Overlay,
        items: &[NumberedItem],
    ) {
        let (mut renderer, mut labels) = (PlanRenderer::new(scene, history), LabelGroups::default());
        renderer.draw_rooms(&mut labels);
        overlay
            .ground
            .iter()
            .filter(|mask| mask.level == scene.level)
            .for_each(|mask| draw_ground(&mut renderer, mask));
        renderer.draw_static_bodies(&mut labels);
        renderer.draw_points(&mut labels);
        labels.movers = draw_movers(&mut renderer);
        renderer.draw_markers(&mut labels);
        labels.overlay = draw_items(&mut renderer, &items[..items.len().min(MAX_LISTED_ITEM_COUNT)]);
        renderer.draw_labels(labels);

        let PlanRenderer { mut canvas, legend, labels, is_crowded, .. } = renderer;
        let plan = std::mem::take(&mut canvas.markup);
        canvas.draw_text("heading", DVec2::new(MARGIN, HEADING_BASELINE), &truncate_text(heading, MAX_HEADING_WIDTH));
        if !caption.is_empty() {
            let position = DVec2::new(WIDTH - MARGIN - measure_text_width(caption), HEADING_BASELINE);
            canvas.draw_text("note", position, caption);
        }
        let omitted_note = format!("No room for {}. ", format_quantity(labels.omitted_count as u64, "label"));
        let notes = [
            (is_crowded, "Too busy to label: narrow it with --only, --events or --frames. "),
            (!is_crowded && labels.omitted_count > 0, omitted_note.as_str()),
            (scene.is_cropped, "Paths go on beyond the edge. "),
        ];
        let note: String = notes.iter().filter(|note| note.0).map(|note| note.1).collect();
        let height = legend.render(&mut canvas, &scene.list_shades(), note.trim_end());
        let markup = format!(
            include_str!("plan.svg.in"),
            width = WIDTH,
            top = canvas.viewport.min.y,
            height = canvas.viewport.get_size().y,
            plan = plan,
            margins = canvas.markup,
        );
        let divider =
            if self.height > 0.0 { format!("<path class=\"frame\" d=\"M0 0h{WIDTH}\"/>\n") } else { "".into() };
        self.add_section(&(divider + &markup), height);
    }

    /// Lists the items of `overlay` that have no level, and adds each of `scenes` that has items with a list of them.
    pub fn add_report(&mut self, scenes: &[Scene], history: &RunHistory, overlay: &Overlay) {
        let mut items_by_level = BTreeMap::<_, Vec<_>>::new();
        overlay.items.iter().for_each(|item| items_by_level.entry(item.level).or_default().push(item));
        self.add_item_list(items_by_level.remove(&None).into_iter().flatten().zip(1..));
        for scene in scenes {
            let Some(items) = items_by_level.remove(&Some(scene.level)) else { continue };
            let items: Vec<_> = items.into_iter().zip(1..).collect();
            self.add_plan([&scene.get_name(), ""], scene, history, overlay, &items);
            self.add_item_list(items.into_iter());
        }
    }

    pub fn format_svg(&self, title: &str) -> String {
        format!(
            include_str!("document.svg.in"),
            title = escape_markup(title),
            style = build_style_sheet(),
            width = WIDTH,
            height = self.height,
            sections = self.markup,
        )
    }
}
