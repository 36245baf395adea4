//! The legend below a plan: an entry for each kind of element drawn, the floor heights and the scale bar.

use super::canvas::{MARGIN, SvgCanvas, WIDTH, format_pixels, format_point};
use super::labels::measure_text_width;
use super::markers::MarkerSymbol;
use crate::geometry::Aabb;
use crate::print::number::format_short;
use crate::print::scene::round_down_length;
use glam::DVec2;

const ROW_HEIGHT: f64 = 24.0;
const SWATCH_WIDTH: f64 = 18.0;
/// The offset from the center of a row to the baseline of its text.
const BASELINE_OFFSET: DVec2 = DVec2::new(0.0, 4.0);

/// The swatch of a plan element, with its CSS classes. Entries are listed in variant order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LegendEntry {
    Area(&'static str),
    Line(&'static str),
    Point,
    Disc(&'static str),
    Marker(MarkerSymbol),
}

#[derive(Default)]
pub struct Legend(Vec<(LegendEntry, &'static str)>);

/// Returns the length of the scale bar and of a grid cell, in world units.
pub fn get_scale_length(canvas: &SvgCanvas) -> f64 {
    round_down_length(130.0 / canvas.scale)
}

/// Returns the path data of the cross that marks a point at `position`.
pub fn format_cross_path(position: DVec2) -> String {
    format!("M{}h8m-4 -4v8", format_point(position - DVec2::new(4.0, 0.0)))
}

impl Legend {
    pub fn add_entry(&mut self, entry: LegendEntry, description: &'static str) {
        if self.0.iter().all(|existing| existing.0 != entry) {
            self.0.push((entry, description));
        }
    }

    /// Draws the legend, and returns the total height of `canvas`.
    pub fn render(mut self, canvas: &mut SvgCanvas, shades: &[(usize, f64)], note: &str) -> f64 {
        let mut position = DVec2::new(MARGIN, canvas.viewport.max.y + ROW_HEIGHT * 0.8);
        self.0.sort_by_key(|entry| entry.0);
        for (entry, description) in self.0 {
            if position.x + SWATCH_WIDTH + measure_text_width(description) > WIDTH - MARGIN {
                position = DVec2::new(MARGIN, position.y + ROW_HEIGHT);
            }
            let center = position + DVec2::X * SWATCH_WIDTH / 2.0;
            match entry {
                LegendEntry::Area(class) => canvas.draw_rect(class, Aabb::from_circle(center, 6.0), ""),
                LegendEntry::Line(class) => {
                    canvas.draw_path(class, &format!("M{}h{SWATCH_WIDTH}", format_point(position)), "")
                }
                LegendEntry::Point => canvas.draw_path("point", &format_cross_path(center), ""),
                LegendEntry::Disc(class) => canvas.draw_circle(class, center, 6.0, ""),
                LegendEntry::Marker(symbol) => symbol.render(canvas, center, 1.0, ""),
            }
            canvas.draw_text("note", position + DVec2::X * (SWATCH_WIDTH + 5.0) + BASELINE_OFFSET, description);
            position.x += SWATCH_WIDTH + measure_text_width(description) + 20.0;
        }
        position = DVec2::new(MARGIN, position.y + ROW_HEIGHT);
        draw_floor_shades(canvas, position, shades);
        draw_scale_bar(canvas, position.y);
        if !note.is_empty() {
            position.y += ROW_HEIGHT;
            canvas.draw_text("note", position + BASELINE_OFFSET, note);
        }
        (position.y + ROW_HEIGHT * 0.8).round()
    }
}

fn draw_floor_shades(canvas: &mut SvgCanvas, mut position: DVec2, shades: &[(usize, f64)]) {
    const CAPTION: &str = "floor height ";
    if !shades.is_empty() {
        canvas.draw_text("note", position + BASELINE_OFFSET, CAPTION);
        position.x += measure_text_width(CAPTION);
    }
    for &(shade, floor) in shades {
        let text = super::labels::truncate_text(&format_short(floor), 8);
        let size = DVec2::new(measure_text_width(&text) + 8.0, 16.0).max(DVec2::X * 34.0);
        let min = position - DVec2::Y * size.y / 2.0;
        canvas.draw_rect(&format!("room floor{shade}"), Aabb { min, max: min + size }, "");
        canvas.draw_text(
            "height",
            position + DVec2::X * (size.x - measure_text_width(&text)) / 2.0 + BASELINE_OFFSET,
            &text,
        );
        position.x += size.x;
    }
}

fn draw_scale_bar(canvas: &mut SvgCanvas, y: f64) {
    let length = get_scale_length(canvas);
    let (pixel_length, caption) = (length * canvas.scale, format!("x→ z↓  {} units ", format_short(length)));
    let left = DVec2::new(WIDTH - MARGIN - pixel_length, y);
    canvas.draw_path(
        "scale",
        &format!("M{}v6h{}v-6", format_point(left - DVec2::Y * 3.0), format_pixels(pixel_length)),
        "scale",
    );
    canvas.draw_text("note", left - DVec2::X * measure_text_width(&caption) + BASELINE_OFFSET, &caption);
}
