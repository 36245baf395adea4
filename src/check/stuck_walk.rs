//! Formats the diagnostic for a `walk` that failed to reach its destination.

use crate::geometry::TOLERANCE;
use crate::parser::{Diagnostic, Severity, SpannedError};
use crate::print::{format_distance, format_level_position};
use crate::world::{Obstacle, StuckWalk, World};

/// Returns a clause such as ``, with `door` in the way``, or an empty string if `obstacle` is `None`.
pub(super) fn format_obstacle(world: &World, obstacle: Option<Obstacle>) -> String {
    let description = match obstacle {
        None => return String::new(),
        Some(Obstacle::Solid(id)) => format!("`{}`", world.name(id)),
        Some(Obstacle::Avoided(id)) => format!("`{}`, which it avoids,", world.name(id)),
        Some(Obstacle::Room(id)) => {
            world.room_name(id).map_or("a room's wall".into(), |name| format!("a wall of `{name}`"))
        }
        Some(Obstacle::PlanningLimit) => return ", where the search for a route exceeded the planning limit".into(),
        Some(Obstacle::Edge) => "the edge of the world".into(),
    };
    format!(", with {description} in the way")
}

pub(super) fn describe_stuck_walk(
    world: &World,
    &StuckWalk { actor, frame, position, gap, obstacle, .. }: &StuckWalk,
) -> String {
    let remaining_distance = match obstacle {
        _ if gap > world.map().game.table.get_max_coordinate() => "with no chain of links to its destination".into(),
        _ if gap > TOLERANCE => format!("{} short", format_distance(gap)),
        Some(_) => "at the boundary of its destination".into(),
        None => "under or over where it was going".into(),
    };
    format!(
        "{} got stuck on frame {frame} at {}, {remaining_distance}{}",
        world.name(actor),
        format_level_position(world.map(), position),
        format_obstacle(world, obstacle)
    )
}

/// Returns a warning for each body's most recent failed `walk`, with the remaining distance and the obstacle.
pub fn stuck_walks<'w>(world: &'w World) -> impl Iterator<Item = Diagnostic> + 'w {
    world.iter_stuck_walks().map(|walk| Diagnostic {
        severity: Severity::Warning,
        ..world.map().create_diagnostic(SpannedError::new(walk.span, describe_stuck_walk(world, walk)))
    })
}
