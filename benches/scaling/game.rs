//! A generated game: a ring of towns, each with a door to the next and a door back.

use crate::maps::generate_town;

const TILE_COUNT: usize = 10_000;

/// `game.txt`, a scenario `walk.map` that visits two levels, and `level_count` levels.
pub fn generate_game(level_count: usize) -> Vec<(String, String)> {
    let town = generate_town(TILE_COUNT);
    let format_door = |id: usize, cell: usize, destination: usize, arrival_cell: usize| {
        let properties = format!(r#"<property name="to" value="{destination},{arrival_cell}"/>"#);
        let position = cell * 32;
        format!(
            r#"<object id="{id}" type="door" x="{position}" y="{position}" width="32" height="32"><properties>{properties}</properties></object>"#
        )
    };
    let format_level = |index: usize| {
        let [next, previous] = [index + 1, index + level_count - 1].map(|index| index % level_count);
        let doors = format_door(1, 97, next, 1) + &format_door(2, 0, previous, 96);
        (format!("{index}.tmx"), town.replace("</map>", &format!("<objectgroup>{doors}</objectgroup></map>")))
    };
    let game = "levels *.tmx\nfor @door where to={map},{cell}: link {self} to tile {cell} {cell} in {map}";
    let scenario = "include game.txt\nplayer tile 88 88 in 0\nscript player: walk tile 9 9 in 1\nexpect player in 1";
    let files = [("game.txt", game), ("walk.map", scenario)].map(|(name, text)| (name.to_owned(), text.to_owned()));
    (0..level_count).map(format_level).chain(files).collect()
}
