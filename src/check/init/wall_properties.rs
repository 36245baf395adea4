//! Finds the custom properties and tile classes that make a tile or an object a wall, such as `solid=true` and `walkable=false`.

use super::arrival_counts::{ArrivalCounts, Arrivals};
use super::syntax::{DraftSection, is_literal, quote_token};
use crate::map::{Map, normalize_name};
use std::collections::{BTreeMap, BTreeSet};

/// Without `is`, `can` or punctuation. `collides` needs no statement.
const BLOCKING_KEYS: [&str; 12] = [
    "solid",
    "block",
    "blocked",
    "blocking",
    "wall",
    "obstacle",
    "collide",
    "collidable",
    "collider",
    "collision",
    "impassable",
    "unwalkable",
];
const PASSAGE_STEMS: [&str; 4] = ["walk", "passa", "enter", "travers"];

/// Whether the property `key`, in lower case, says by its name and `value` that nothing can pass.
fn is_blocking(key: &str, value: &str) -> bool {
    let word: String = key.chars().filter(char::is_ascii_alphanumeric).collect();
    let word = word.trim_prefix("is").trim_prefix("can");
    match &*normalize_name(value) {
        "true" | "yes" | "1" => BLOCKING_KEYS.contains(&word),
        "false" | "no" | "0" | "none" | "" => PASSAGE_STEMS.iter().any(|stem| word.starts_with(stem)),
        _ => false,
    }
}

/// `wall_names` are the normalized names of the layers and classes that are solid already.
pub fn infer_wall_properties(survey: &Map, arrivals: &Arrivals, wall_names: &BTreeSet<&str>) -> Vec<DraftSection> {
    let is_wall = |name: &str| wall_names.contains(&*normalize_name(name));
    let (mut tile_tests, mut object_tests) =
        (BTreeMap::<_, ArrivalCounts>::new(), BTreeMap::<_, (usize, usize)>::new());
    arrivals.for_each_tile(survey, |_, grid, tile, counts| {
        let properties = tile.properties.iter().map(|property| (property.name.as_str(), property.value.as_str()));
        let class = is_blocking(&normalize_name(&tile.class), "true").then_some(("class", tile.class.as_str()));
        let tests = properties.filter(|(key, value)| is_blocking(key, value)).chain(class);
        for test in tests.filter(|_| !is_wall(&grid.layer) && !is_wall(&tile.class)) {
            tile_tests.entry(test).or_default().add_counts(counts);
        }
    });
    for object in
        survey.game.objects.iter().filter(|object| !is_wall(&object.source.class) && !is_wall(&object.source.layer))
    {
        for property in object.source.properties.iter().filter(|property| is_blocking(&property.name, &property.value))
        {
            let (object_count, arrival_count) = object_tests.entry((&*property.name, &*property.value)).or_default();
            (*object_count, *arrival_count) =
                (*object_count + 1, *arrival_count + arrivals.count_in_object(survey, object));
        }
    }
    let create_section = |subject: &str, (key, value): (&str, &str), comment: String| {
        let statement = format!("read {subject} as solid where {}={}", quote_token(key), quote_token(value));
        (is_literal(key) && is_literal(value)).then(|| DraftSection::new(comment, statement))
    };
    let tile_sections = tile_tests.into_iter().filter_map(|(test, ArrivalCounts { actual, expected })| {
        let comment = format!("This is named like a wall. Arrivals on such tiles: {actual}; by chance: {expected:.0}.");
        create_section("tiles", test, comment).filter(|_| arrivals.are_named || 4.0 * actual as f64 <= expected + 4.0)
    });
    let object_sections = object_tests.into_iter().filter_map(|(test, (object_count, arrival_count))| {
        let comment =
            format!("This is named like a wall. Such objects: {object_count}; arrivals in those: {arrival_count}.");
        create_section("objects", test, comment).filter(|_| arrivals.are_named || 4 * arrival_count <= object_count + 4)
    });
    tile_sections.chain(object_sections).collect()
}
