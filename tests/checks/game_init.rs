//! `sim init` on games with different conventions.

use crate::common::TestDirectory;
use crate::game_fixtures::*;

const LEVEL_NAMES: [&str; 4] = ["map1", "map2", "map3", "map4"];

/// Writes a ring of levels, each with a door to the next, a door back, and an object beside each door. In `properties`
/// and `spawn_name`, `HERE` is the level and `THERE` the door's destination, `NUMBER` the number of that, `SIDE` the
/// door's side and `BACK` the other.
fn create_ring(properties: &str, spawn_name: &str, get_path: fn(usize) -> String) -> TestDirectory {
    let directory = TestDirectory::with_files(&[]);
    for (index, here) in LEVEL_NAMES.into_iter().enumerate() {
        let doors = [(1, [5, 1], index + 1, "east", "west"), (3, [1, 1], index + 3, "west", "east")];
        let format_objects = |(id, [column, row], destination, side, back): (u32, [u32; 2], usize, _, _)| {
            let there = LEVEL_NAMES[destination % 4];
            let words = [("THERE", there), ("HERE", here), ("NUMBER", &there[3..]), ("SIDE", side), ("BACK", back)];
            let expand =
                |text: &str| words.iter().fold(text.to_owned(), |text, (word, value)| text.replace(word, value));
            let properties = expand(properties);
            let properties: Vec<_> = properties.split(';').filter_map(|property| property.split_once('=')).collect();
            [
                format_object(id, "", "door", [column, row], &properties),
                format_object(id + 1, &expand(spawn_name), "", [column, 2], &[]),
            ]
        };
        let objects = doors.map(format_objects).concat();
        directory.write_file(&get_path(index), format_level(ROOM, &objects).replace("Walls", "Blocked"));
    }
    directory
}

fn get_flat_path(index: usize) -> String {
    format!("data/maps/{}.tmx", LEVEL_NAMES[index])
}

/// Returns the game file, which has every link and no finding.
#[track_caller]
fn infer_game(directory: &TestDirectory) -> String {
    assert_eq!(directory.run_sim(&["init", "data"]).exit_code, 0);
    let (text, output) = (directory.read_file("game.txt"), directory.run_sim(&["check", "game.txt"]));
    assert!(output.exit_code == 0 && output.stdout.contains("8 links in 4 levels"), "{text}{output:?}");
    text
}

#[test]
fn level_name_in_another_letter_case_gets_a_link_statement() {
    let conventions = [
        ("dest=THERE;destX=3;destY=2", "", "dest=map2: link {self} to tile {destx} {desty} in MAP2"),
        ("action=warp THERE,3,2", "", "\"warp map2,{x},{y}\": link {self} to tile {x} {y} in MAP2"),
        ("dest=THERE;spawn=BACK", "SIDE", "dest=map2: link {self} to MAP2/{spawn}"),
    ];
    for (properties, spawn_name, expected_text) in conventions {
        let directory = create_ring(properties, spawn_name, |index| format!("data/MAP{}.tmx", index + 1));
        let text = infer_game(&directory);
        assert!(text.contains(expected_text) && text.contains("another letter case"), "{text}");
        let lines: Vec<_> = text.lines().filter(|line| !line.contains("MAP2")).collect();
        directory.write_file("game.txt", lines.join("\n"));
        let report = directory.run_sim(&["check", "game.txt"]).stdout;
        assert!(report.contains("[broken-link]") && report.contains("did you mean `MAP2`?"), "{report}");
    }
}

#[test]
fn init_infers_each_link_convention() {
    let conventions = [
        ("dest=THERE;destX=3;destY=2", "", "tile {destx} {desty} in {dest}"),
        ("dest=THERE.tmx;px=35;py=25", "", "tile at {px} {py} in {dest}"),
        ("dest=THERE;at=3,2", "", "tile {x} {y} in {dest}"),
        ("mapId=NUMBER;x=3;y=2", "", "tile {x} {y} in map{mapid}"),
        ("action1=warp THERE,3,2,fade", "", "tile {x} {y} in {map}"),
        ("action=Warp 3 2 THERE", "", "tile {x} {y} in {map}"),
        ("target=THERE:BACK", "SIDE", "{map}/{place}"),
        ("dest=THERE;spawn=BACK", "SIDE", "{dest}/{spawn}"),
        ("dest=THERE", "from_THERE", "{dest}/from_{level}"),
        ("dest=THERE", "", "* where level={dest} dest={level}"),
        ("uid=HERE_SIDE;target=THERE_BACK", "", "* where uid={target}"),
    ];
    for (properties, spawn_name, expected_target) in conventions {
        let text = infer_game(&create_ring(properties, spawn_name, get_flat_path));
        assert!(text.contains("\nlevels data/maps/*.tmx solid=Blocked\n"), "{text}");
        assert!(text.contains(&format!("link {{self}} to {expected_target}\n")), "{text}");
    }
}

#[test]
fn init_names_levels_as_links_do() {
    let directory = create_ring("dest=THERE;x=3;y=2", "", |index| {
        format!("data/{}/{}.tmx", ["in", "out"][index / 3], LEVEL_NAMES[index])
    });
    assert!(
        infer_game(&directory).contains("\nlevels data/in/*.tmx solid=Blocked\nlevels data/out/*.tmx solid=Blocked\n")
    );
}

#[test]
fn init_infers_walls_from_tile_properties() {
    let cases = [
        (r#"><properties><property name="isWalkable" value="false"/></properties>"#, "iswalkable=false"),
        (r#"><properties><property name="solid" value="1"/></properties>"#, "solid=1"),
        (r#" type="Wall">"#, "class=Wall"),
    ];
    for (tile, expected_test) in cases {
        let directory = create_ring("dest=THERE;x=3;y=2", "", get_flat_path);
        for path in (0..4).map(get_flat_path) {
            let text = directory.read_file(&path).replace("Blocked", "Layer 2");
            directory.write_file(&path, text.replace("</tileset>", &format!(r#"<tile id="0"{tile}</tile></tileset>"#)));
        }
        assert!(infer_game(&directory).contains(&format!("\nread tiles as solid where {expected_test}\n")));
    }
}

#[test]
fn check_of_a_directory_suggests_init() {
    let directory = create_ring("", "", get_flat_path);
    assert!(directory.run_sim(&["check", "data"]).stdout.contains("`sim init ./data`"));
}

#[test]
fn init_never_replaces_a_file() {
    let directory = create_game(&[], "");
    assert_eq!((directory.run_sim(&["init", "."]).exit_code, directory.read_file("game.txt")), (2, GAME.to_owned()));
}
