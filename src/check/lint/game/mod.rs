//! The findings of a whole game: where its links lead, and what the player can reach from each arrival.

mod areas;
mod arrivals;
mod context;
mod grid;
mod ground;
mod level_search;
mod link_graph;
mod reachability;
mod summary;

pub use ground::survey_ground;
pub use summary::GameSummary;

use super::linter::Linter;
use super::site::PendingFinding;
use context::GameContext;

/// The summary is `None` if the map has no `levels` statement. Then only what its links name is checked here, and the
/// other passes treat them as the rules that they are compiled to.
pub fn check_game(linter: &Linter) -> (Vec<PendingFinding>, Option<GameSummary>) {
    let (map, mut findings) = (linter.map, Vec::new());
    arrivals::check_link_definitions(map, &mut findings);
    let Some(player) = map.player.filter(|_| !map.game.levels.is_empty()) else { return (findings, None) };
    let (context, mut summary) = (GameContext::new(linter, player), GameSummary::from_map(map));
    let arrivals = arrivals::check_arrivals(&context, &mut findings);
    grid::check_alignment(map, &mut findings);
    if let Some(reachability) =
        reachability::check_reachability(linter, &context, &arrivals, &mut findings, &mut summary)
    {
        link_graph::check_link_graph(map, &arrivals, &reachability, &mut findings);
    }
    (findings, Some(summary))
}
