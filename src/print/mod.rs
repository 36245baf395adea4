//! Printers: each converts a run's events to one format. Traces are streamed; SVG and HTML are written at the end.

mod buffer;
mod floors;
mod history;
mod html;
mod json;
mod markup;
mod number;
mod overlay;
mod palette;
mod report;
mod scene;
mod svg;
mod text;

pub use html::Html;
pub use json::Json;
pub(crate) use overlay::{GroundMask, OverlayItem, list_pattern_bodies};
pub use overlay::{Overlay, OverlaySource};
pub(crate) use report::ReportPicture;
pub use svg::Svg;
pub use text::Text;
pub(crate) use text::quote_name;

use crate::map::BodyId;
use crate::parser::Name;
use crate::world::World;

pub use crate::parser::TRACE_VERSION;

/// Printers flush their buffer once it has this many bytes.
const CHUNK_SIZE: usize = 128 * 1024;

/// Formats a counter's name: `score`, or `car.lap` if it has an `owner`.
pub(crate) fn format_counter_name(world: &World, owner: Option<BodyId>, name: Name) -> String {
    let name = world.map().spell(name);
    owner.map_or_else(|| name.to_owned(), |owner| format!("{}.{name}", world.name(owner)))
}

/// Formats `value` as `16.5`.
pub(crate) fn format_distance(value: f64) -> String {
    number::format_short(value)
}

/// Formats `position` in map syntax: `(0 0 16.5)`.
pub(crate) fn format_position(position: glam::DVec3) -> String {
    format!(
        "({} {} {})",
        number::format_short(position.x),
        number::format_short(position.y),
        number::format_short(position.z)
    )
}

/// [`format_position`] for a world position, followed by its level if `map` is a game.
pub(crate) fn format_level_position(map: &crate::map::Map, position: glam::DVec3) -> String {
    let (level, position) = map.localize_position(position);
    format_position(position) + &level.map_or(String::new(), |level| format!(" in `{level}`"))
}
