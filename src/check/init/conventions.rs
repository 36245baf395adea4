//! Finds what a game does on purpose: a finding that applies to much of it is a convention, not a bug.

use super::syntax::{DraftSection, is_literal, quote_token};
use crate::check::lint::{Finding, Lint};
use crate::map::Map;
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};

const MIN_FINDING_COUNT: usize = 3;

/// Each link passes one of `link_tests`.
pub fn infer_conventions(draft: &Map, findings: &[Finding], link_tests: &[String]) -> Vec<DraftSection> {
    let (game, mut sections) = (&draft.game, Vec::new());
    let is_common =
        |count: usize, total_count: usize, divisor: usize| count >= MIN_FINDING_COUNT && divisor * count >= total_count;
    let in_solid_count = findings.iter().filter(|finding| finding.lint == Lint::ArrivesInSolid).count();
    let are_named = game.links.iter().flat_map(|link| &link.arrival).all(|arrival| arrival.is_named);
    let cell_size = game.links.first().and_then(|link| game.table.get_cell_size(game.objects[link.object_index].level));
    if let Some(cell_size) = cell_size.filter(|_| are_named && is_common(in_solid_count, game.links.len(), 2)) {
        let (link_count, inset) = (game.links.len(), cell_size.min_element() / 2.0);
        sections.push(DraftSection {
            comments: vec![format!("{in_solid_count} of the {link_count} links lead to a door that is drawn in a wall, so each is grown by half a tile.")],
            statements: link_tests.iter().map(|test| format!("read objects as trigger inset=-{inset} where {test}")).collect(),
        });
    }
    let on_link_count = findings.iter().filter(|finding| finding.lint == Lint::ArrivesOnLink).count();
    if is_common(on_link_count, game.links.len(), 5) {
        let comment = format!(
            "{on_link_count} of the {} links arrive on another link, so that is taken as intended.",
            game.links.len()
        );
        sections.push(DraftSection::new(comment, "allow arrives-on-link".to_owned()));
    }
    let unreachable = findings.iter().filter(|finding| finding.lint == Lint::UnreachableTrigger);
    let unreachable: FxHashSet<_> = unreachable
        .filter_map(|finding| finding.diagnostic.location.as_ref()?.level.as_ref()?.body.as_deref())
        .collect();
    // For each class, or layer of objects with no class: the unreachable triggers, all triggers, and the layers of its solids.
    let mut groups = BTreeMap::<(&str, &str), (usize, usize, BTreeSet<&str>)>::new();
    for (object, id) in game.objects.iter().filter_map(|object| Some((object, object.body?))) {
        let key =
            if object.source.class.is_empty() { ("", &*object.source.layer) } else { (&*object.source.class, "") };
        let (unreachable_count, total_count, solid_layers) = groups.entry(key).or_default();
        if draft.bodies[id.index()].is_solid() {
            solid_layers.insert(&object.source.layer);
        } else if !game.links_by_body.contains_key(&id) {
            *total_count += 1;
            *unreachable_count += usize::from(unreachable.contains(&*object.instance_name.format_name(&draft.names)));
        }
    }
    for ((class, layer), (unreachable_count, total_count, solid_layers)) in groups {
        if solid_layers.iter().any(|layer| class.is_empty() || !is_literal(layer))
            || !is_common(unreachable_count, total_count, 10)
            || !is_literal(class)
            || !is_literal(layer)
        {
            continue;
        }
        let tests = match class {
            "" => format!("layer={} not class", quote_token(layer)),
            _ => format!("class={}", quote_token(class)),
        };
        let comment = format!(
            "{unreachable_count} of these {total_count} triggers cannot be reached, so they are taken as not meant to be touched."
        );
        let exclusions: String = solid_layers
            .iter()
            .map(|layer| format!("layer={}", quote_token(layer)))
            .chain(link_tests.iter().cloned())
            .map(|test| format!(" not {test}"))
            .collect();
        sections.push(DraftSection::new(comment, format!("read objects as point where {tests}{exclusions}")));
    }
    sections
}
