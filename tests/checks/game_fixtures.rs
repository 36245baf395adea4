//! Builds small games: levels of 10-pixel tiles, drawn as text.

use crate::common::{TestDirectory, parse_jsonl};

pub const ROOM: &str = "####### #.....# #.....# #.....# #######";

/// Makes a link of each object that [`format_door`] formats.
pub const GAME: &str = "levels *.tmx\nfor @door where to=\"{map} {x},{y}\": link {self} to tile {x} {y} in {map}\n";

/// In `rows`, which spaces separate, `#` is tile 0 and `~` is tile 1, which has the property `depth`.
pub fn format_level(rows: &str, objects: &[String]) -> String {
    let (width, height) = (rows.find(' ').unwrap_or(rows.len()), rows.split(' ').count());
    let get_id = |cell| ".#~".find(cell).map(|id| id.to_string());
    let (data, objects) = (rows.chars().filter_map(get_id).collect::<Vec<_>>().join(","), objects.join("\n"));
    format!(
        r#"<map orientation="orthogonal" width="{width}" height="{height}" tilewidth="10" tileheight="10">
<tileset firstgid="1" name="stone"><tile id="1" type="water"><properties><property name="depth" value="2"/></properties></tile></tileset>
<layer name="Walls"><data encoding="csv">{data}</data></layer><objectgroup name="Things">
{objects}
</objectgroup></map>"#
    )
}

/// An object that covers the cell at `[column, row]`. Property values are XML text.
pub fn format_object(id: u32, name: &str, class: &str, [column, row]: [u32; 2], properties: &[(&str, &str)]) -> String {
    let format_property = |(key, value): &(&str, &str)| format!(r#"<property name="{key}" value="{value}"/>"#);
    let (x, y, properties) = (column * 10, row * 10, properties.iter().map(format_property).collect::<String>());
    format!(
        r#"<object id="{id}" name="{name}" type="{class}" x="{x}" y="{y}" width="10" height="10"><properties>{properties}</properties></object>"#
    )
}

pub fn format_door(id: u32, cell: [u32; 2], destination: &str) -> String {
    format_object(id, "door", "door", cell, &[("to", destination)])
}

/// Two rooms, `a` and `b`, with a pair of doors and `objects` in `a`. `lines` are appended to `game.txt`.
pub fn create_game(objects: &[String], lines: &str) -> TestDirectory {
    TestDirectory::with_files(&[
        ("game.txt", &format!("{GAME}{lines}")),
        ("a.tmx", &format_level(ROOM, &[&[format_door(1, [5, 1], "b 2,1")], objects].concat())),
        ("b.tmx", &format_level(ROOM, &[format_door(1, [1, 1], "a 4,1"), format_object(2, "coin", "", [5, 3], &[])])),
    ])
}

/// Each finding of `game.txt` as its name and its body or level.
pub fn list_findings(directory: &TestDirectory) -> Vec<String> {
    let findings = parse_jsonl(&directory.run_sim(&["check", "game.txt", "--format", "jsonl"]).stdout);
    let format_finding = |finding: &serde_json::Value| {
        let subject = finding["body"].as_str().or(finding["level"].as_str()).unwrap_or("-");
        format!("{} {subject}", finding["name"].as_str().unwrap())
    };
    findings.iter().map(format_finding).collect()
}

/// Runs `game.txt` with `lines`, and returns its events of `kinds` as `KIND OTHER LEVEL`.
#[track_caller]
pub fn run_scenario(directory: &TestDirectory, lines: &str, kinds: &str) -> Vec<String> {
    directory.write_file("scenario.map", format!("include game.txt\n{lines}"));
    let output = directory.run_sim(&["scenario.map", "--events", kinds]);
    assert_eq!(output.exit_code, 0, "{}", output.stderr);
    let events = parse_jsonl(&output.stdout).into_iter().filter(|event| event.get("pos").is_some());
    let format_event = |event: serde_json::Value| {
        ["event", "other", "level"].iter().filter_map(|key| event[key].as_str()).collect::<Vec<_>>().join(" ")
    };
    events.map(format_event).collect()
}
