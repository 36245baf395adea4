//! Finds links that name no level: each has a value that singles out its partner in the whole game.

use super::destination::iter_values;
use super::syntax::{DraftSection, is_literal, quote_token};
use crate::map::Map;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// Fewer could be chance.
const MIN_MUTUAL_COUNT: usize = 4;

/// A value that more properties than this have is not an identifier.
const MAX_OCCURRENCE_COUNT: usize = 8;

const SHARED_KEY_STEMS: [&str; 7] = ["pair", "link", "door", "portal", "warp", "teleport", "channel"];

/// The section has the test that selects its objects.
pub fn infer_paired_links(survey: &Map) -> Option<(DraftSection, String)> {
    let objects = &survey.game.objects;
    let (mut occurrences, mut key_counts) = (FxHashMap::<&str, Vec<_>>::default(), FxHashMap::<&str, usize>::default());
    for (index, object) in objects.iter().enumerate() {
        for (key, value) in iter_values(object).filter(|&(key, value)| !value.is_empty() && is_literal(key)) {
            occurrences.entry(value).or_default().push((key, index));
            *key_counts.entry(key).or_default() += 1;
        }
    }
    // By the link's key and the partner's, the links with exactly one partner, which is in another level.
    let mut pairs_by_keys = BTreeMap::<(&str, &str), FxHashSet<(usize, usize)>>::new();
    for list in occurrences.values().filter(|list| list.len() <= MAX_OCCURRENCE_COUNT) {
        for (&(key, index), &(partner_key, partner)) in
            list.iter().flat_map(|link| list.iter().map(move |other| (link, other)))
        {
            let match_count = list.iter().filter(|&&(key, other)| key == partner_key && other != index).count();
            // Many properties have a value in common by chance, so one that pairs by itself must be named for that.
            let may_be_link =
                key != "name" && (key != partner_key || SHARED_KEY_STEMS.iter().any(|stem| key.contains(stem)));
            if may_be_link && match_count == 1 && objects[index].level != objects[partner].level {
                pairs_by_keys.entry((key, partner_key)).or_default().insert((index, partner));
            }
        }
    }
    let candidates = pairs_by_keys.into_iter().map(|(keys, pairs)| {
        (pairs.iter().filter(|&&(index, partner)| pairs.contains(&(partner, index))).count(), pairs.len(), keys)
    });
    // Two doors that refer to each other fit either way round, so the name of the key decides.
    let is_destination_key = |key: &str| ["target", "dest", "to", "link"].iter().any(|stem| key.starts_with(stem));
    let (mutual_count, count, (key, partner_key)) = candidates
        .filter(|&(mutual_count, _, (key, _))| mutual_count >= MIN_MUTUAL_COUNT && 2 * mutual_count > key_counts[key])
        .max_by_key(|&(mutual_count, _, (key, _))| (mutual_count, is_destination_key(key)))?;
    let comment = format!(
        "In {count} objects, `{key}` is the `{partner_key}` of one object in another level. For {mutual_count}, that leads back."
    );
    let test = quote_token(key);
    let statement = format!("for * where {test}: link {{self}} to * where {}={{{key}}}", quote_token(partner_key));
    Some((DraftSection::new(comment, statement), test))
}
