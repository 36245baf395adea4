//! Self-intersecting outlines. An outline that only touches itself, such as a keyhole polygon, is not reported.

use super::finding::Lint;
use super::linter::Linter;
use crate::geometry::Outline;
use crate::map::BodyId;
use crate::parser::SpannedError;
use glam::DVec2;

pub fn check_polygons(linter: &mut Linter) {
    let map = linter.map;
    let report_crossing = |linter: &mut Linter, span, subject: String, crossing: DVec2| {
        let [x, z] = crossing.to_array().map(|coordinate| (coordinate * 1000.0).round() / 1000.0 + 0.0);
        let error = SpannedError::new(span, format!("the polygon of {subject} crosses itself, at x {x}, z {z}"));
        linter.report_finding(
            Lint::PolygonCrossesItself,
            error.with_help("list its corners in order round it".to_owned()),
        );
    };
    for (body, id) in map.bodies.iter().zip((0..).map(BodyId)) {
        if let Some(crossing) = body.outline.as_deref().and_then(Outline::find_self_crossing) {
            report_crossing(linter, body.span, linter.format_name(id), crossing);
        }
    }
    for room in &map.rooms {
        if let Some(crossing) = room.outline.find_self_crossing() {
            let name = room.name.map_or_else(|| "this room".into(), |name| format!("the room `{}`", map.spell(name)));
            report_crossing(linter, room.span, name, crossing);
        }
    }
}
