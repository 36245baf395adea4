//! Finds the links that are references to other objects, as LDtk's entity references and Tiled's `object` properties are.

use super::destination::LinkSample;
use super::links::count_crossings;
use super::syntax::{DraftSection, is_literal, quote_token};
use crate::map::{GameObject, Map, PropertyKind};
use crate::parser::format_count;
use std::collections::BTreeMap;

const LINK_STEMS: [&str; 7] = ["teleport", "warp", "portal", "stair", "ladder", "exit", "destination"];

/// The target of each reference of `object`, with the property's name and whether it is an element of an array.
pub fn iter_references<'a>(
    survey: &'a Map,
    object: &'a GameObject,
) -> impl Iterator<Item = (&'a str, bool, &'a GameObject)> {
    let references =
        object.source.properties.iter().filter(|property| matches!(property.kind, PropertyKind::Reference(_)));
    references.filter_map(move |property| {
        Some((property.name.as_str(), property.is_element, survey.game.find_referenced_object(object, property)?))
    })
}

/// Each section has the test that selects its objects.
pub fn infer_reference_links(survey: &Map) -> Vec<(DraftSection, String)> {
    let mut groups = BTreeMap::<(&str, &str), Vec<(&GameObject, &GameObject)>>::new();
    for object in &survey.game.objects {
        for (key, _, target) in iter_references(survey, object).filter(|&(_, is_element, _)| !is_element) {
            groups.entry((key, &object.source.class)).or_default().push((object, target));
        }
    }
    // A door may be paired with one of another class, as stairs up are with stairs down.
    let leads_back = |&&(object, target): &&(&GameObject, &GameObject)| {
        iter_references(survey, target).any(|(_, is_element, other)| !is_element && std::ptr::eq(other, object))
    };
    let infer_section = |((key, class), pairs): ((&str, &str), Vec<(&GameObject, &GameObject)>)| {
        let samples: Vec<_> =
            pairs.iter().map(|&(object, target)| LinkSample { object, level: target.level }).collect();
        let ((crossing_count, return_count), mutual_count) =
            (count_crossings(&samples), pairs.iter().filter(leads_back).count());
        let name = format!("{class} {key}").to_lowercase();
        // A switch refers to a door too, but that seldom refers back, or lies in another level with a switch back.
        let is_link = LINK_STEMS.iter().any(|stem| name.contains(stem))
            || 2 * mutual_count > pairs.len()
            || 2 * crossing_count > pairs.len() && (3 * return_count >= crossing_count || name.contains("door"));
        let comment = format!(
            "In {}, `{key}` refers to an object. For {crossing_count}, that is in another level. For {mutual_count}, it refers back.",
            format_count(pairs.len() as u64, "object")
        );
        let statement =
            format!("for * where class={} {}: link {{self}} to {{{key}}}", quote_token(class), quote_token(key));
        (is_link && is_literal(key) && is_literal(class))
            .then(|| (DraftSection::new(comment, statement), quote_token(key)))
    };
    groups.into_iter().filter_map(infer_section).collect()
}
