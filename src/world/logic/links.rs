//! The links between the levels of a game, as a run sees them.

use super::context::LogicContext;
use crate::map::{BodyId, Map};
use crate::parser::{Error, LevelId};

/// The positions of the movers of a game are validated this many times a second.
const RANGE_CHECK_FREQUENCY: u32 = 4;

pub fn uses_links(map: &Map, id: BodyId) -> bool {
    !map.game.links_by_body.is_empty() && map.player == Some(id)
}

/// The present links of `level` that the player `id` can touch.
pub fn iter_level_links<'a>(
    context: &'a LogicContext,
    id: BodyId,
    level: LevelId,
) -> impl Iterator<Item = BodyId> + 'a {
    let links = context.get_map().game.link_bodies_by_level.get(&level).into_iter().flatten().copied();
    links.filter(move |&link| context.get_view().is_collidable(id, link))
}

/// The links that a `walk` by `id` keeps out of, since crossing one would teleport it.
pub fn iter_avoided_links<'a>(context: &'a LogicContext, id: BodyId) -> impl Iterator<Item = BodyId> + 'a {
    let map = context.get_map();
    let level = uses_links(map, id).then(|| map.game.table.locate_position(context.state.bodies.get_position(id)));
    level.into_iter().flat_map(move |level| iter_level_links(context, id, level))
}

/// Fails if a mover is so far from its level that it could come into another.
pub fn validate_level_ranges(context: &LogicContext) -> Result<(), Error> {
    let (bodies, table) = (&context.state.bodies, &context.get_map().game.table);
    if table.count_levels() < 2 || !bodies.frame.0.is_multiple_of((bodies.fps / RANGE_CHECK_FREQUENCY).max(1).into()) {
        return Ok(());
    }
    let is_out_of_range = |&id: &BodyId| {
        let is_in_range = |position| table.is_in_range(table.locate_position(position), position);
        bodies.get(id).is_mover() && !is_in_range(bodies.get_position(id))
    };
    let Some(id) = bodies.iter_ids().find(is_out_of_range) else { return Ok(()) };
    let (name, limit) = (context.get_body_name(id), table.get_max_coordinate());
    let message =
        format!("`{name}` is past the limit of ±{limit} pixels for this game's levels (frame {})", bodies.frame);
    Err(context.build_error(bodies.get_declaration(id).span, message))
}
