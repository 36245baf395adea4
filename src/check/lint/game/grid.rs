//! Links and solid rectangles that are off the tile grid, in a game that otherwise keeps to it.

use crate::check::lint::finding::Lint;
use crate::check::lint::site::PendingFinding;
use crate::map::Map;
use crate::print::format_distance;

/// In pixels. Editors save a snapped coordinate with a rounding error.
const MAX_ALIGNMENT_ERROR: f64 = 0.01;

pub fn check_alignment(map: &Map, findings: &mut Vec<PendingFinding>) {
    let game = &map.game;
    let measure_error = |(index, object): (usize, &crate::map::GameObject)| {
        let (rectangle, id) = (object.source.rectangle?, object.body?);
        let cell_size = game.table.get_cell_size(object.level)?;
        let errors =
            [rectangle.min, rectangle.max].map(|corner| (corner - (corner / cell_size).round() * cell_size).abs());
        let is_checked = map.bodies[id.index()].is_solid() || game.links_by_body.contains_key(&id);
        is_checked.then_some((index, errors[0].max(errors[1]).max_element()))
    };
    let mut errors: Vec<_> = game.objects.iter().enumerate().filter_map(measure_error).collect();
    let rectangle_count = errors.len();
    errors.retain(|&(_, error)| error > MAX_ALIGNMENT_ERROR);
    if errors.len() * 10 > rectangle_count {
        return;
    }
    let aligned_count = rectangle_count - errors.len();
    let help = format!("{aligned_count} of the game's {rectangle_count} link and solid rectangles are on the grid");
    findings.extend(errors.into_iter().map(|(index, error)| {
        let predicate = format!("is off the tile grid by {} pixels", format_distance(error));
        PendingFinding::from_object(map, Lint::OffGrid, index, &predicate, Some(help.clone()))
    }));
}
