//! A generated LDtk project: a grid of adjoining rooms, in which auto-layer tiles are most of the bytes.

use serde_json::{Value, json};
use std::path::Path;

const SIDE_LENGTH: usize = 24;
const GRID_SIZE: usize = 16;

fn generate_level(index: usize, column_count: usize) -> Value {
    let is_wall = |cell: usize| {
        let [x, y] = [cell % SIDE_LENGTH, cell / SIDE_LENGTH];
        (x == 0 || y == 0) && x != 12 && y != 12 || x % 8 > 5 && y % 8 > 5
    };
    let get_pixel = |cell: usize| [cell % SIDE_LENGTH * GRID_SIZE, cell / SIDE_LENGTH * GRID_SIZE];
    let create_tile = |cell| json!({"px": get_pixel(cell), "src": [32, 48], "f": 0, "t": 38, "d": [7, cell], "a": 1});
    let create_entity = |number: usize| {
        let name = if index + number == 0 { "Player" } else { "Coin" };
        json!({
            "__identifier": name, "iid": format!("{index}-{number}"), "__pivot": [0, 0], "__tags": ["item"],
            "px": get_pixel(2 * SIDE_LENGTH + 2 + 2 * number), "width": GRID_SIZE, "height": GRID_SIZE,
            "fieldInstances": [{"__identifier": "value", "__type": "Int", "__value": number}],
        })
    };
    let cells = 0..SIDE_LENGTH * SIDE_LENGTH;
    let layer = json!({
        "__identifier": "Walls", "__type": "IntGrid", "__cWid": SIDE_LENGTH, "__cHei": SIDE_LENGTH,
        "__gridSize": GRID_SIZE, "__pxTotalOffsetX": 0, "__pxTotalOffsetY": 0, "layerDefUid": 1,
    });
    let (mut walls, mut entities) = (layer.clone(), layer);
    walls["intGridCsv"] = cells.clone().map(|cell| u8::from(is_wall(cell))).collect();
    walls["autoLayerTiles"] = cells.map(create_tile).collect();
    (entities["__identifier"], entities["__type"]) = ("Entities".into(), "Entities".into());
    entities["entityInstances"] = (0..8).map(create_entity).collect();
    let size = SIDE_LENGTH * GRID_SIZE;
    json!({
        "identifier": format!("Level_{index}"), "iid": index.to_string(), "pxWid": size, "pxHei": size,
        "worldX": index % column_count * size, "worldY": index / column_count * size,
        "layerInstances": [entities, walls],
    })
}

pub fn generate_project(level_count: usize) -> String {
    let levels: Vec<_> = (0..level_count).map(|index| generate_level(index, level_count.isqrt()).to_string()).collect();
    let header = r#""jsonVersion": "1.5.3", "worldLayout": "GridVania", "defs": {"layers": [{"uid": 1}]}"#;
    format!(r#"{{{header}, "levels": [{}]}}"#, levels.join(",\n"))
}

/// The baseline for loading a project.
pub fn parse_as_value(path: &Path) {
    let text = std::fs::read_to_string(path).unwrap();
    std::hint::black_box(serde_json::from_str::<Value>(&text).unwrap());
}
