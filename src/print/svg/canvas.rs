//! The canvas of a plan: projects world coordinates to pixels, and emits SVG elements.

use crate::geometry::Aabb;
use crate::print::markup::escape_markup;
use crate::print::number;
use crate::print::scene::Polyline;
use glam::DVec2;

pub const WIDTH: f64 = 900.0;
pub const MARGIN: f64 = 20.0;
const HEADER_HEIGHT: f64 = 44.0;
/// Space for labels around the level, in pixels.
const PADDING: DVec2 = DVec2::new(40.0, 36.0);
const MIN_HEIGHT: f64 = 120.0;
const MAX_HEIGHT: f64 = 700.0;
/// Renderers lose precision or fail beyond about this many pixels.
const MAX_PIXEL_DISTANCE: f64 = 1e6;

/// Formats `value`, in pixels, with at most one decimal.
pub fn format_pixels(value: f64) -> String {
    number::format_short((value * 10.0).round() / 10.0)
}

/// Formats `position` as `x y`, for path data.
pub fn format_point(position: DVec2) -> String {
    format!("{} {}", format_pixels(position.x), format_pixels(position.y))
}

pub struct SvgCanvas {
    /// The region that shows the level, in pixels.
    pub viewport: Aabb,
    /// Pixels per world unit.
    pub scale: f64,
    center: DVec2,
    pub markup: String,
}

impl Default for SvgCanvas {
    /// A canvas for text only.
    fn default() -> Self {
        Self::from_extent(Aabb::from_circle(DVec2::ZERO, 1.0))
    }
}

impl SvgCanvas {
    pub fn from_extent(extent: Aabb) -> Self {
        let size = extent.get_size().max(DVec2::splat(1e-3));
        let scale = (DVec2::new(WIDTH - 2.0 * PADDING.x, MAX_HEIGHT) / size).min_element();
        let height = ((size.y * scale).max(MIN_HEIGHT) + 2.0 * PADDING.y).round();
        let viewport = Aabb { min: DVec2::new(0.0, HEADER_HEIGHT), max: DVec2::new(WIDTH, HEADER_HEIGHT + height) };
        Self { viewport, scale, center: extent.min + extent.get_size() / 2.0, markup: String::new() }
    }

    /// Converts `world_position` to pixels. x increases to the right and z downward.
    pub fn project(&self, world_position: DVec2) -> DVec2 {
        ((world_position - self.center) * self.scale).clamp_length_max(MAX_PIXEL_DISTANCE)
            + (self.viewport.min + self.viewport.max) / 2.0
    }

    pub fn unproject(&self, pixel: DVec2) -> DVec2 {
        (pixel - (self.viewport.min + self.viewport.max) / 2.0) / self.scale + self.center
    }

    pub fn format_path_data<'a>(&self, lines: impl IntoIterator<Item = &'a Polyline>) -> String {
        let mut data = String::new();
        for line in lines {
            let vertices = &line.vertices[..line.vertices.len() - usize::from(line.is_closed)];
            let vertices: Vec<_> = vertices.iter().map(|&vertex| format_point(self.project(vertex))).collect();
            data.extend(["M", &vertices.join(" "), if line.is_closed { "Z" } else { "" }]);
        }
        data
    }

    pub fn append_line(&mut self, markup: &str) {
        self.markup.extend([markup, "\n"]);
    }

    /// A non-empty `title` becomes the element's tooltip.
    fn draw_element(&mut self, tag: &str, class: &str, attributes: &str, title: &str) {
        let suffix =
            if title.is_empty() { "/>".into() } else { format!("><title>{}</title></{tag}>", escape_markup(title)) };
        self.append_line(&format!(r#"<{tag} class="{class}" {attributes}{suffix}"#));
    }

    pub fn draw_path(&mut self, class: &str, data: &str, title: &str) {
        if !data.is_empty() {
            self.draw_element("path", class, &format!(r#"d="{data}""#), title);
        }
    }

    pub fn draw_circle(&mut self, class: &str, position: DVec2, radius: f64, title: &str) {
        self.draw_element(
            "circle",
            class,
            &format!(
                r#"cx="{}" cy="{}" r="{}""#,
                format_pixels(position.x),
                format_pixels(position.y),
                format_pixels(radius)
            ),
            title,
        );
    }

    pub fn draw_rect(&mut self, class: &str, rect: Aabb, title: &str) {
        let [x, y, width, height] = [rect.min.x, rect.min.y, rect.get_size().x, rect.get_size().y].map(format_pixels);
        self.draw_element("rect", class, &format!(r#"x="{x}" y="{y}" width="{width}" height="{height}""#), title);
    }

    /// `position` is the left end of the baseline.
    pub fn draw_text(&mut self, class: &str, position: DVec2, text: &str) {
        self.append_line(&format!(
            r#"<text class="{class}" x="{}" y="{}">{}</text>"#,
            format_pixels(position.x),
            format_pixels(position.y),
            escape_markup(text)
        ));
    }
}
