//! Writes a game file for a directory of levels, from the evidence in them.

mod arrival_counts;
mod conventions;
mod destination;
mod level_set;
mod links;
mod pairs;
mod references;
mod syntax;
mod wall_properties;
mod walls;

use crate::map::{ClearanceQuery, Map, list_open_borders};
use crate::parser::{Error, format_count};
use level_set::LevelSet;
use std::path::Path;
use syntax::DraftSection;

/// Keeps every object with its properties, whatever it would otherwise be.
const SURVEY_STATEMENT: &str = "read objects as trigger";

const NO_LINK_COMMENTS: [&str; 2] = [
    "No property was found that names another level and a position in it. If there are links, describe them:",
    "for @door: link {self} to tile {x} {y} in {map}",
];

/// Returns the text of a game file for the Tiled levels or LDtk projects under `directory`, to be saved at `path`. Each line has a
/// comment with its evidence.
pub fn infer_game_file(directory: &Path, path: &Path) -> Result<String, Error> {
    let load = |text: String, keeps_tiles| Map::load_draft(path, text, keeps_tiles);
    let load_survey = |levels: &LevelSet| load(format!("{}\n{SURVEY_STATEMENT}", levels.format_statements("")), false);
    let mut levels = LevelSet::find(directory, path)?;
    let mut survey = load_survey(&levels)?;
    if levels.narrow_to_linked_directory(&survey) {
        survey = load_survey(&levels)?;
    }
    let links = links::infer_links(&survey, false);
    let mut names_levels = !links.is_empty();
    let mut links: Vec<_> = references::infer_reference_links(&survey).into_iter().chain(links).collect();
    if links.is_empty() {
        links = links::infer_links(&survey, true);
        names_levels = !links.is_empty();
    }
    if links.is_empty() {
        links.extend(pairs::infer_paired_links(&survey));
    }
    let (mut link_sections, link_tests): (Vec<_>, Vec<_>) = links.into_iter().unzip();
    let link_text = DraftSection::format_all(&link_sections);
    if link_sections.is_empty() {
        link_sections
            .push(DraftSection { comments: NO_LINK_COMMENTS.map(str::to_owned).into(), statements: Vec::new() });
    }

    let linked = load(format!("{}\n{SURVEY_STATEMENT}\n{link_text}", levels.format_statements("")), true)?;
    let walls = walls::infer_walls(&linked);
    let level_count = linked.game.levels.len();
    drop((survey, linked));

    let mut comments = vec![levels.describe_evidence(level_count)];
    comments.extend(walls.comments);
    let levels_section = DraftSection { comments, statements: vec![levels.format_statements(&walls.solid_option)] };
    let mut sections: Vec<_> = [levels_section].into_iter().chain(walls.sections).chain(link_sections).collect();
    let mut draft = load(DraftSection::format_all(&sections), false)?;
    let unreadable_count = draft.game.load_errors.iter().filter(|(.., object)| object.is_none()).count();
    if unreadable_count > 0 {
        let count = format_count(unreadable_count as u64, "level");
        sections[0].comments.push(format!("{count} cannot be read, and gave no evidence. `sim check` says why."));
    }
    // A position in a named level needs `levels`.
    if let Some((file, comment)) =
        find_seamless_file(&levels, &draft).filter(|_| !names_levels && unreadable_count == 0)
    {
        sections[0].comments.push(comment);
        sections[0].statements = vec![format!("include {file}{}", walls.solid_option)];
        draft = load(DraftSection::format_all(&sections), false)?;
    }
    sections.extend(conventions::infer_conventions(&draft, &super::lint::lint(&draft)?, &link_tests));
    Ok(DraftSection::format_all(&sections))
}

/// The project or world that puts all the levels of `draft` in one space, if they are meant to be, and the evidence.
fn find_seamless_file(levels: &LevelSet, draft: &Map) -> Option<(String, String)> {
    let game = &draft.game;
    let Some((first_space, _)) = game.levels[0].space_bounds else {
        let comment = "This world gives each a position, so they are read as one space.".to_owned();
        return levels.find_whole_world().filter(|_| game.links.is_empty()).map(|file| (file, comment));
    };
    let clearance = ClearanceQuery::new(draft, draft.player?, |_| true);
    let open_count = list_open_borders(game, &clearance).iter().filter(|openings| !openings.is_empty()).count();
    let is_one_space =
        game.levels.iter().all(|level| level.space_bounds.is_some_and(|(space, _)| space == first_space));
    let comment = format!("{open_count} of them are open to an adjoining one, so they are read as one space.");
    levels.format_single_file().filter(|_| is_one_space && open_count > 0).map(|file| (file, comment))
}
