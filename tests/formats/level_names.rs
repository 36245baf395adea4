//! Every body of a level gets a unique name.

use crate::fixtures::*;
use proptest::prelude::*;
use std::collections::BTreeSet;

/// An object layer with one object for each entry of `attributes`, all at the same position.
fn format_overlapping_objects(attributes: &[&str]) -> String {
    format_object_layer(
        "Things",
        &attributes
            .iter()
            .map(|object_attributes| format!(r#"<object {object_attributes} width="9" height="9"/>"#))
            .collect::<String>(),
    )
}

fn list_names(layers: &str) -> String {
    find_bodies(&format_infinite_tmx(layers), &[(4.0, 4.0)]).concat()
}

#[test]
fn name_falls_back_to_class_then_layer() {
    assert_eq!(
        list_names(&format_overlapping_objects(&[r#"name="a b" type="c""#, r#"type="c""#, r#"name=" ""#])),
        "a b+c+Things"
    );
}

#[test]
fn duplicate_names_are_numbered_by_stable_object_id() {
    let coins = [r#"id="17" name="coin""#, r#"id="1" name="coin""#, r#"id="4" name="coin""#];
    assert_eq!(list_names(&format_overlapping_objects(&coins)), "coin#17+coin#1+coin#4");
    assert_eq!(list_names(&format_overlapping_objects(&coins[1..])), "coin#1+coin#4");
    assert_eq!(list_names(&format_overlapping_objects(&[r#"name="coin""#; 2])), "coin+coin#2");
}

#[test]
fn id_suffix_selects_uniquely_named_object() {
    let point = format_object_layer("o", r#"<object id="8" name="exit" x="40" y="4"/>"#);
    let level = format_infinite_tmx(&(format_overlapping_objects(&[r#"id="17" name="coin""#]) + &point));
    let map =
        load_scenario(&level, "player (4 0 4)\non touch player coin#17: remove coin#17\nscript player: goto exit#8");
    assert_eq!(list_contacts(&map), ["0 touch player coin start", "0 release player coin remove"]);
    let map = load_scenario(&level, "player (4 0 4)\ntrigger coin (4 0 4) 1");
    assert_eq!(list_contacts(&map), ["0 touch player coin#17 start", "0 touch player coin start"]);
}

#[test]
fn special_characters_in_names_are_preserved_where_possible() {
    let attributes = [r#"name="Guard#2""#, r#"name="a&#10;b""#, r#"id="5" name="x#1""#, r#"id="6" name="x#1""#];
    assert_eq!(list_names(&format_overlapping_objects(&attributes)), "Guard#2+a b+x#1#5+x#1#6");
    assert_eq!(list_names(&format_object_layer("player", r#"<object width="9" height="9"/>"#)), "player_");
}

#[test]
fn scenario_bodies_are_numbered_after_level_ids() {
    let level = format_infinite_tmx(&format_overlapping_objects(&[r#"id="1" name="coin""#, r#"id="2" name="coin""#]));
    let map = load_map("trigger coin (99 0 0) 1\ninclude l.tmx\nplayer (99 0 0)", &[("l.tmx", &level)]);
    assert_eq!(list_contacts(&map), ["0 touch player coin#3 start"]);
}

#[test]
fn class_and_layer_are_flags_in_original_and_lowercase() {
    let level = format_infinite_tmx(&format_overlapping_objects(&[r#"name="a" type="Hot""#, r#"name="b""#]));
    for (flag, expected_count) in [("Hot", 1), ("hot", 1), ("Things", 2), ("things", 2)] {
        let events = list_contacts(&load_scenario(&level, &format!("player (4 0 4)\nat 1f: remove @{flag}")));
        assert_eq!(events.iter().filter(|event| event.contains("release")).count(), expected_count);
    }
}

proptest! {
    #![proptest_config(create_proptest_config(64))]

    #[test]
    fn body_names_are_unique(objects in prop::collection::vec(("(a|edge|wall|)(#[012]|_1){0,2}", 0..4u32), 1..9)) {
        let attributes: Vec<_> = objects.iter().map(|(name, id)| format!(r#"id="{id}" name="{name}""#)).collect();
        let object_layer = format_overlapping_objects(&attributes.iter().map(String::as_str).collect::<Vec<_>>());
        let level = format_tmx(&[format_tile_layer("wall", 1, &[1]), object_layer, format_tile_layer("wall", 1, &[1])].concat());
        let files = [("a.tmx", &*level), ("b.tmx", &*level)];
        let names = find_bodies_in_files("a.tmx\ninclude b.tmx", &files, &[(0.0, 4.0)]).concat();
        prop_assert_eq!(names.split('+').collect::<BTreeSet<_>>().len(), 2 * (objects.len() + 3), "{}", names);
    }
}
