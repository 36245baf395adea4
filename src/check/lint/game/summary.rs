//! What the check of a game covered, and what it did not.

use crate::map::Map;
use crate::parser::{LevelId, format_count, printable};
use std::collections::BTreeMap;
use std::fmt;

/// The text names this many levels for each reason.
const MAX_LISTED_LEVEL_COUNT: usize = 5;

/// What was checked in a game. It displays as several lines.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GameSummary {
    /// The levels that the `levels` lines name.
    pub level_count: usize,
    /// The links whose destinations were checked.
    pub link_count: usize,
    /// The levels in which reachability was checked.
    pub searched_level_count: usize,
    /// The triggers and links of those levels.
    pub trigger_count: usize,
    /// The names of the other levels, by the reason.
    pub skipped_levels: BTreeMap<&'static str, Vec<String>>,
    /// The names of the levels that have no solid besides their `edge`.
    pub levels_without_solids: Vec<String>,
    /// Whether the game has the line `report unreachable-area`.
    pub checks_areas: bool,
}

impl GameSummary {
    pub(super) fn from_map(map: &Map) -> Self {
        let game = &map.game;
        let mut summary = Self {
            level_count: game.levels.len(),
            link_count: game
                .links
                .iter()
                .filter(|link| !matches!(link.arrival, Err(crate::map::LinkFault::Unloaded)))
                .count(),
            checks_areas: game.reports_unreachable_areas,
            ..Self::default()
        };
        for (level, id) in game.levels.iter().zip(game.table.iter_ids()) {
            let mut bodies = game.objects[level.objects.clone()]
                .iter()
                .filter_map(|object| object.body)
                .map(|id| &map.bodies[id.index()]);
            if level.span.is_none() {
                summary.skip_level(map, id, "the file cannot be read");
            } else if !bodies.any(|body| body.is_solid() && Some(body.span) != level.span) {
                summary.levels_without_solids.push(game.table.get_name(id).to_owned());
            }
        }
        summary
    }

    pub(super) fn skip_level(&mut self, map: &Map, level: LevelId, reason: &'static str) {
        self.skipped_levels.entry(reason).or_default().push(map.game.table.get_name(level).to_owned());
    }
}

fn format_levels(names: &[String]) -> String {
    let listed: Vec<_> = names.iter().take(MAX_LISTED_LEVEL_COUNT).map(|name| printable(name)).collect();
    let ellipsis = if names.len() > listed.len() { ", ..." } else { "" };
    format!("{} ({}{ellipsis})", format_count(names.len() as u64, "level"), listed.join(", "))
}

impl fmt::Display for GameSummary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [links, levels, triggers, searched_levels] = [
            (self.link_count, "link"),
            (self.level_count, "level"),
            (self.trigger_count, "trigger"),
            (self.searched_level_count, "level"),
        ]
        .map(|(count, noun)| format_count(count as u64, noun));
        write!(
            formatter,
            "checked: the destinations of {links} in {levels}; the way to {triggers} in {searched_levels}"
        )?;
        for (reason, names) in &self.skipped_levels {
            write!(formatter, "\nnot checked: reachability in {}: {reason}", format_levels(names))?;
        }
        if !self.levels_without_solids.is_empty() {
            let levels = format_levels(&self.levels_without_solids);
            write!(formatter, "\nnot checked: walls in {levels}: nothing is solid; see `solid=` and `read`")?;
        }
        if !self.checks_areas {
            write!(formatter, "\nnot checked: unreachable ground; add the line `report unreachable-area`")?;
        }
        Ok(())
    }
}
