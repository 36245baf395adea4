//! Finds how links that name a level give the position in it.

use super::syntax::{is_literal, quote_token};
use crate::map::{GameObject, Map, PropertyKind};
use crate::parser::LevelId;
use crate::parser::syntax::LocalPosition;
use glam::DVec2;
use std::collections::{BTreeMap, BTreeSet};

const START_NAMES: [&str; 4] = ["start", "player", "player-start", "spawn"];

/// An object, and the level that one of its values names.
#[derive(Clone, Copy)]
pub struct LinkSample<'a> {
    pub object: &'a GameObject,
    pub level: LevelId,
}

pub struct InferredDestination {
    /// The PLACE of the `link` statement.
    pub target: String,
    /// They capture the words that `target` uses, or skip the objects that lack a property that it uses.
    pub tests: Vec<String>,
    pub comment: String,
}

/// `tile` or `tile at`, whichever puts most of `coordinates` inside their levels, and the evidence.
pub fn select_tile_syntax(survey: &Map, coordinates: &[(LevelId, DVec2)]) -> Option<(&'static str, String)> {
    let count_inside = |create_position: fn(DVec2) -> LocalPosition| {
        let is_inside = |&&(level, pair): &&(LevelId, DVec2)| {
            let position = survey.game.table.resolve_position(create_position(pair), level);
            position.is_some_and(|position| !survey.game.is_outside_level(level, position))
        };
        coordinates.iter().filter(is_inside).count()
    };
    let candidates = [
        ("tile", "tiles", count_inside(LocalPosition::Tile)),
        ("tile at", "pixels", count_inside(LocalPosition::TileAtPixel)),
    ];
    let (syntax, unit, count) = candidates.into_iter().find(|&(.., count)| 2 * count > coordinates.len())?;
    Some((syntax, format!("Taken as {unit}, {count} of their {} positions are inside that level.", coordinates.len())))
}

/// The name and the custom properties of an object of the editor.
pub fn iter_values(object: &GameObject) -> impl Iterator<Item = (&str, &str)> {
    let properties =
        object.source.properties.iter().filter(|property| !matches!(property.kind, PropertyKind::Reference(_)));
    let values = properties.map(|property| (property.name.as_str(), property.value.as_str()));
    values.chain([("name", object.source.name.as_str())]).filter(|_| object.source.rule_index.is_some())
}

fn find_value<'a>(object: &'a GameObject, key: &str) -> Option<&'a str> {
    iter_values(object).find(|&(other, _)| other == key).map(|(_, value)| value)
}

/// `level_key` is the property that names the level, if that is its whole value. `level` is the placeholder for it.
pub fn infer_destination(
    survey: &Map,
    samples: &[LinkSample],
    level_key: Option<&String>,
    level: &str,
) -> Option<InferredDestination> {
    let mut key_counts = BTreeMap::<&str, usize>::new();
    for (key, _) in samples.iter().flat_map(|sample| iter_values(sample.object)) {
        *key_counts.entry(key).or_default() += 1;
    }
    let is_common = |&(key, count): &(&str, usize)| {
        2 * count > samples.len() && is_literal(key) && level_key.is_none_or(|other| key != other)
    };
    let keys: Vec<_> = key_counts.into_iter().filter(is_common).map(|(key, _)| key).collect();
    infer_coordinates(survey, samples, &keys, level)
        .or_else(|| keys.iter().find_map(|key| infer_coordinate_pair(survey, samples, key, level)))
        .or_else(|| infer_partner(survey, samples, &keys, level_key, level))
}

/// [`select_tile_syntax`] for the x and y that `find_texts` gives, if most of `samples` have numbers; and how many do.
fn judge_coordinates<'a>(
    survey: &Map,
    samples: &[LinkSample<'a>],
    find_texts: impl Fn(&'a GameObject) -> Option<(&'a str, &'a str)>,
) -> Option<(&'static str, String, usize)> {
    let parse_sample = |sample: &LinkSample<'a>| {
        let (x, y) = find_texts(sample.object)?;
        Some((sample.level, DVec2::new(x.trim().parse().ok()?, y.trim().parse().ok()?)))
    };
    let coordinates: Vec<_> = samples.iter().filter_map(parse_sample).collect();
    // Numbers that stay within ±1 are a direction.
    let are_positions = coordinates.iter().any(|(_, pair)| pair.abs().max_element() > 1.0);
    let (syntax, comment) =
        select_tile_syntax(survey, &coordinates).filter(|_| are_positions && 2 * coordinates.len() > samples.len())?;
    Some((syntax, comment, coordinates.len()))
}

/// A property `key` whose value is two numbers.
fn infer_coordinate_pair(survey: &Map, samples: &[LinkSample], key: &str, level: &str) -> Option<InferredDestination> {
    [",", ";", " ", ":"].into_iter().find_map(|separator| {
        let (syntax, comment, _) =
            judge_coordinates(survey, samples, |object| find_value(object, key)?.split_once(separator))?;
        Some(InferredDestination {
            target: format!("{syntax} {{x}} {{y}} in {level}"),
            comment: format!("`{key}` is two numbers. {comment}"),
            tests: vec![format!("{}=\"{{x}}{separator}{{y}}\"", quote_token(key))],
        })
    })
}

/// Two numeric properties whose names differ as `x` and `y` do.
fn infer_coordinates(survey: &Map, samples: &[LinkSample], keys: &[&str], level: &str) -> Option<InferredDestination> {
    let axis_names = [("x", "y"), ("x", "z"), ("column", "row"), ("col", "row")];
    let mut pairs = keys.iter().flat_map(|&key| {
        axis_names.iter().flat_map(move |(x, y)| {
            key.match_indices(x)
                .map(move |(offset, _)| (key, format!("{}{y}{}", &key[..offset], &key[offset + x.len()..])))
        })
    });
    pairs.find_map(|(x_key, y_key)| {
        let (syntax, comment, count) =
            judge_coordinates(survey, samples, |object| find_value(object, x_key).zip(find_value(object, &y_key)))?;
        Some(InferredDestination {
            target: format!("{syntax} {{{x_key}}} {{{y_key}}} in {level}"),
            comment: format!("`{x_key}` and `{y_key}` are numbers. {comment}"),
            tests: if count < samples.len() { [x_key, &y_key].map(quote_token).into() } else { Vec::new() },
        })
    })
}

/// How a link identifies an object of its destination level.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum PartnerTest<'a> {
    /// A property of the link equals a property of the object.
    Equal {
        link_key: &'a str,
        partner_key: &'a str,
        leads_back: bool,
    },
    /// The object's name is that of the link's level, between this prefix and suffix.
    NamedForSource(&'a str, &'a str),
    LeadsBack,
    Named(&'a str),
}

/// The test that singles out exactly one object of the destination for the most links.
fn infer_partner(
    survey: &Map,
    samples: &[LinkSample],
    keys: &[&str],
    level_key: Option<&String>,
    level: &str,
) -> Option<InferredDestination> {
    let (game, mut unique_counts) = (&survey.game, BTreeMap::<PartnerTest, usize>::new());
    let mut extensions = BTreeSet::new();
    for sample in samples {
        let mut match_counts = BTreeMap::<PartnerTest, usize>::new();
        let partners = game.objects[game.levels[sample.level.index()].objects.clone()].iter();
        for partner in partners.filter(|&partner| !std::ptr::eq(partner, sample.object)) {
            let back_value = level_key.and_then(|key| find_value(partner, key));
            let extension = back_value.filter(|value| game.table.find_level(value) == Some(sample.object.level));
            extensions.extend(extension.map(|value| value.trim_prefix(sample.object.get_level_name())));
            let mut tests = Vec::from_iter(extension.map(|_| PartnerTest::LeadsBack));
            tests.extend(
                START_NAMES
                    .into_iter()
                    .filter(|&name| survey.spell(partner.local_name) == name)
                    .map(PartnerTest::Named),
            );
            let affixes = partner.source.name.split_once(sample.object.get_level_name());
            let is_spawn_point = extension.is_none() && is_literal(&partner.source.name);
            tests.extend(
                affixes.filter(|_| is_spawn_point).map(|(prefix, suffix)| PartnerTest::NamedForSource(prefix, suffix)),
            );
            let id = partner.source.id.as_ref().map(ToString::to_string);
            for (&link_key, value) in keys.iter().filter_map(|key| Some((key, find_value(sample.object, key)?))) {
                let equal_keys =
                    iter_values(partner).filter(|&(key, other)| other == value && !value.is_empty() && is_literal(key));
                for partner_key in equal_keys.map(|(key, _)| key).chain((id.as_deref() == Some(value)).then_some("id"))
                {
                    let directions = [Some(false), extension.map(|_| true)].into_iter().flatten();
                    tests.extend(directions.map(|leads_back| PartnerTest::Equal { link_key, partner_key, leads_back }));
                }
            }
            tests.into_iter().for_each(|test| *match_counts.entry(test).or_default() += 1);
        }
        match_counts
            .into_iter()
            .filter(|&(_, count)| count == 1)
            .for_each(|(test, _)| *unique_counts.entry(test).or_default() += 1);
    }
    // Of equally good tests, a name that a property gives is the most deliberate, and a shared name or id the least.
    let get_rank = |test: &PartnerTest| match *test {
        PartnerTest::Equal { link_key: "name", .. } | PartnerTest::Equal { partner_key: "id", .. } => 2,
        PartnerTest::Equal { partner_key: "name", .. } => 0,
        PartnerTest::Equal { .. } | PartnerTest::NamedForSource(..) => 1,
        PartnerTest::LeadsBack | PartnerTest::Named(_) => 3,
    };
    // The links that a deliberate test fails for are the bugs to be found, so it need not fit the most.
    let max_count = unique_counts.values().copied().max()?;
    let best = unique_counts.into_iter().min_by_key(|(test, count)| {
        let priority = if 4 * count >= 3 * max_count { get_rank(test).min(2) } else { 2 };
        (priority, std::cmp::Reverse(*count), get_rank(test))
    });
    let (test, count) = best.filter(|&(_, count)| 2 * count > samples.len())?;
    let back_test = level_key
        .map(|key| format!(" {}={{level}}{}", quote_token(key), extensions.first().unwrap_or(&"")))
        .unwrap_or_default();
    let (target, description, required_key) = match test {
        PartnerTest::Named(name) => (format!("{level}/{name}"), format!("is named `{name}`"), None),
        PartnerTest::NamedForSource(prefix, suffix) => {
            let target = quote_token(&format!("{level}/{prefix}{{level}}{suffix}"));
            (target, "is named for the level that the link is in".to_owned(), None)
        }
        PartnerTest::LeadsBack => (format!("* where level={level}{back_test}"), "leads back".to_owned(), None),
        PartnerTest::Equal { link_key, partner_key: "name", leads_back: false } => {
            (format!("{level}/{{{link_key}}}"), format!("has the name that `{link_key}` gives"), Some(link_key))
        }
        PartnerTest::Equal { link_key, partner_key, leads_back } => {
            let (back_test, conjunct) = if leads_back { (&*back_test, " and leads back") } else { ("", "") };
            let target = format!("* where level={level} {}={{{link_key}}}{back_test}", quote_token(partner_key));
            (target, format!("has their `{link_key}` as its `{partner_key}`{conjunct}"), Some(link_key))
        }
    };
    let is_missing = |key: &&str| samples.iter().any(|sample| find_value(sample.object, key).is_none());
    let tests = Vec::from_iter(required_key.filter(is_missing).map(quote_token));
    Some(InferredDestination {
        target,
        tests,
        comment: format!("For {count}, exactly one object there {description}."),
    })
}
