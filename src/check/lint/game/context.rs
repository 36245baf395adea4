//! What the checks of a game share. Unlike a [`Linter`], it can be used from several threads.

use crate::check::lint::finding::Lint;
use crate::check::lint::linter::Linter;
use crate::check::lint::site::PendingFinding;
use crate::map::{BodyId, ClearanceQuery, Link, Map};

pub struct GameContext<'m> {
    pub map: &'m Map,
    pub player: BodyId,
    /// Of the solids that no step changes.
    pub clearance: ClearanceQuery<'m>,
    /// By level.
    pub bodies: Vec<Vec<BodyId>>,
    pub checks_areas: bool,
}

impl<'m> GameContext<'m> {
    pub fn new(linter: &Linter<'m>, player: BodyId) -> Self {
        let map = linter.map;
        let mut bodies = vec![Vec::new(); map.game.levels.len()];
        for (body, id) in map.bodies.iter().zip((0..).map(BodyId)).filter(|&(_, id)| id != player) {
            bodies[map.game.table.locate_position(body.position).index()].push(id);
        }
        Self {
            map,
            player,
            clearance: ClearanceQuery::new(map, player, |id| linter.effects.is_constant(id)),
            bodies,
            checks_areas: map.game.reports_unreachable_areas,
        }
    }
}

/// A finding at the object of `link`, with its statement as a note.
pub fn create_link_finding(
    map: &Map,
    link: &Link,
    lint: Lint,
    predicate: &str,
    help: Option<String>,
) -> PendingFinding {
    let mut finding = PendingFinding::from_object(map, lint, link.object_index, predicate, help);
    finding.notes.extend(
        map.sources
            .get_location(link.span)
            .map(|location| format!("the link is made at {}:{}", location.file, location.line)),
    );
    finding
}
