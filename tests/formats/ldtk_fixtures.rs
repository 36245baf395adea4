//! Builds small LDtk projects: levels of 10-pixel cells, drawn as text.

use serde_json::{Value, json};

/// In `rows`, which spaces separate, `#` is the value 1 (`wall`) and `~` is the value 2 (`water`).
pub fn create_level(name: &str, [x, y]: [i32; 2], rows: &str, entities: &[Value]) -> Value {
    let (width, height) = (rows.find(' ').unwrap_or(rows.len()), rows.split(' ').count());
    let create_layer = |name: &str, kind: &str, values: Vec<usize>, entities: &[Value]| {
        json!({
            "__identifier": name, "__type": kind, "__cWid": width, "__cHei": height, "__gridSize": 10,
            "__pxTotalOffsetX": 0, "__pxTotalOffsetY": 0, "layerDefUid": 1,
            "intGridCsv": values, "entityInstances": entities,
        })
    };
    let values = rows.chars().filter_map(|cell| ".#~".find(cell)).collect();
    json!({
        "identifier": name, "iid": format!("level-{name}"), "worldX": x, "worldY": y, "worldDepth": 0,
        "pxWid": width * 10, "pxHei": height * 10, "externalRelPath": null,
        "layerInstances": [
            create_layer("Things", "Entities", Vec::new(), entities),
            create_layer("Terrain", "IntGrid", values, &[]),
        ],
    })
}

/// An entity that covers the cell at `[column, row]`. Each of `fields` is a name, a type and a value.
pub fn create_entity(name: &str, iid: &str, [column, row]: [i32; 2], fields: &[(&str, &str, Value)]) -> Value {
    let create_field = |(name, kind, value): &_| json!({"__identifier": name, "__type": kind, "__value": value});
    json!({
        "__identifier": name, "iid": iid, "__pivot": [0, 0], "__tags": [], "px": [column * 10, row * 10],
        "width": 10, "height": 10, "fieldInstances": fields.iter().map(create_field).collect::<Vec<_>>(),
    })
}

pub fn create_reference(level: &str, iid: &str) -> Value {
    json!({"entityIid": iid, "layerIid": "", "levelIid": format!("level-{level}"), "worldIid": ""})
}

pub fn create_stairs(iid: &str, cell: [i32; 2], level: &str, target_iid: &str) -> Value {
    create_entity("Stairs", iid, cell, &[("to", "EntityRef", create_reference(level, target_iid))])
}

pub fn create_project(levels: &[Value]) -> Value {
    let values = json!([{"value": 2, "identifier": "water"}, {"value": 1, "identifier": "wall"}]);
    json!({
        "jsonVersion": "1.5.3", "worldLayout": "Free", "worlds": [], "levels": levels,
        "defs": {"layers": [{"uid": 1, "intGridValues": values}]},
    })
}

/// The files of `project` as `p.ldtk`, with each level in a file of its own if `is_external`.
pub fn format_files(mut project: Value, is_external: bool) -> Vec<(String, String)> {
    let mut files = Vec::new();
    for level in project["levels"].as_array_mut().unwrap().iter_mut().filter(|_| is_external) {
        let path = format!("p/{}.ldtkl", level["identifier"].as_str().unwrap());
        files.push((path.clone(), format!("{level:#}")));
        (level["layerInstances"], level["externalRelPath"]) = (Value::Null, path.into());
    }
    files.push(("p.ldtk".to_owned(), format!("{project:#}")));
    files
}

pub fn borrow_files(files: &[(String, String)]) -> Vec<(&str, &str)> {
    files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect()
}
