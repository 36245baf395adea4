//! Finds the properties that are links: those whose values name other levels.

use super::destination::{LinkSample, infer_destination, iter_values, select_tile_syntax};
use super::syntax::{DraftSection, is_literal, quote_token};
use crate::map::{GameObject, Map};
use crate::parser::{LevelId, format_count};
use glam::DVec2;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

/// A value with more words than this is prose.
const MAX_WORD_COUNT: usize = 12;

/// A number is taken for part of a level's name only under a key that has one of these.
const LEVEL_KEY_STEMS: [&str; 5] = ["map", "level", "room", "zone", "scene"];

const ALIAS_COMMENT: &str = "Each line that names one level is for a value in another letter case than the level's name. \
    If the game does not ignore case, delete those lines, and `sim check` reports the links as broken.";

/// What follows the level's name in a value.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum ValueSuffix<'a> {
    /// The separators before x and before y.
    Coordinates(&'a str, &'a str),
    /// Nothing follows, and x and y precede it. These are the separators after each.
    LeadingCoordinates(&'a str, &'a str),
    /// The separator before the name of an object.
    ObjectName(&'a str),
    Literal(&'a str),
}

/// The form that the values of one kind of link share.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct LinkConvention<'a> {
    /// With `*` in place of trailing digits.
    key: String,
    /// A name by itself says little, so for that key, the class of the objects too.
    class: Option<&'a str>,
    prefix: &'a str,
    /// The start of the level's name that the value omits, as `3` does of `map3`.
    omitted_stem: &'a str,
    suffix: ValueSuffix<'a>,
}

#[derive(Default)]
struct LinkEvidence<'a> {
    samples: Vec<LinkSample<'a>>,
    coordinates: Vec<(LevelId, DVec2)>,
    /// The separator before a value that follows y, if there is one.
    tail_separator: Option<char>,
    /// The level that each name in another letter case stands for.
    levels_by_alias: BTreeMap<&'a str, LevelId>,
}

fn is_separator(character: char) -> bool {
    !character.is_alphanumeric() && !matches!(character, '_' | '-')
}

/// The runs of whole words in `value`, longest first.
pub fn list_name_candidates(value: &str) -> Vec<Range<usize>> {
    let words = value.split(is_separator).filter(|word| !word.is_empty()).filter_map(|word| value.substr_range(word));
    let words: Vec<_> = words.take(MAX_WORD_COUNT + 1).collect();
    if words.len() > MAX_WORD_COUNT {
        return Vec::new();
    }
    let runs =
        words.iter().enumerate().flat_map(|(index, first)| words[index..].iter().map(|last| first.start..last.end));
    let mut ranges: Vec<_> = runs.chain(std::iter::once(0..value.len())).collect();
    ranges.sort_by_key(|range| std::cmp::Reverse(range.len()));
    ranges
}

/// Splits `text` into a separator, a number and the rest.
fn split_number(text: &str) -> Option<(&str, f64, &str)> {
    let number_text = text.trim_start_matches(is_separator);
    let rest = number_text
        .trim_prefix('-')
        .trim_start_matches(|character: char| character.is_ascii_digit() || character == '.');
    let separator = text.strip_suffix(number_text).filter(|separator| !separator.is_empty())?;
    Some((separator, number_text.strip_suffix(rest)?.parse().ok()?, rest))
}

/// Splits `text` into a prefix, two numbers and the separator after each.
fn split_trailing_numbers(text: &str) -> Option<(&str, DVec2, [&str; 2])> {
    let split_last = |text| {
        let head = str::trim_end_matches(text, is_separator);
        let prefix = head.trim_end_matches(|character: char| character.is_ascii_digit());
        let separator = text.strip_prefix(head).filter(|separator| !separator.is_empty())?;
        Some((prefix, head.strip_prefix(prefix)?.parse::<f64>().ok()?, separator))
    };
    let (rest, y, second) = split_last(text)?;
    let (prefix, x, first) = split_last(rest)?;
    Some((prefix, DVec2::new(x, y), [first, second]))
}

/// What precedes the number in the names of most levels, if most are numbered.
fn find_numbered_stem(survey: &Map) -> Option<&str> {
    let (table, mut counts) = (&survey.game.table, BTreeMap::<&str, usize>::new());
    for name in table.iter_ids().map(|id| table.get_name(id)) {
        *counts.entry(name.trim_end_matches(|character: char| character.is_ascii_digit())).or_default() += 1;
    }
    counts
        .into_iter()
        .find(|&(stem, count)| 2 * count > table.count_levels() && quote_token(stem) == stem && is_literal(stem))
        .map(|(stem, _)| stem)
}

fn generalize_key(key: &str) -> String {
    let stem = key.trim_end_matches(|character: char| character.is_ascii_digit());
    if stem.len() < key.len() && !stem.is_empty() { format!("{stem}*") } else { key.to_owned() }
}

fn collect_evidence(survey: &Map, ignores_case: bool) -> BTreeMap<LinkConvention<'_>, LinkEvidence<'_>> {
    let (game, mut conventions) = (&survey.game, BTreeMap::<_, LinkEvidence>::new());
    let numbered_stem = find_numbered_stem(survey);
    let frames = game.table.iter_ids().filter_map(|id| Some((game.table.get_frame(id)?, id))).filter(|_| ignores_case);
    let ids_by_lowercase_name: HashMap<_, _> = frames
        .flat_map(|(frame, id)| [&frame.name, &frame.file_name].map(|name| (name.to_lowercase(), id)))
        .into_group_map();
    let find_alias =
        |name: &str| ids_by_lowercase_name.get(&name.to_lowercase())?.iter().copied().dedup().exactly_one().ok();
    for (object, (key, value)) in
        game.objects.iter().flat_map(|object| iter_values(object).map(move |value| (object, value)))
    {
        let whole_value = game.find_level_from(object, value).map(|level| (0..value.len(), level));
        let mut candidates = list_name_candidates(value).into_iter();
        let name = whole_value
            .or_else(|| candidates.find_map(|range| Some((range.clone(), game.table.find_level(&value[range])?))));
        let alias = (ignores_case && name.is_none())
            .then(|| {
                list_name_candidates(value)
                    .into_iter()
                    .find_map(|range| Some((range.clone(), find_alias(&value[range])?)))
            })
            .flatten();
        let name = name.or(alias.clone());
        let stem = numbered_stem.filter(|_| name.is_none() && LEVEL_KEY_STEMS.iter().any(|stem| key.contains(stem)));
        let name = name.or_else(|| Some((0..value.len(), game.table.find_level(&format!("{}{value}", stem?))?)));
        let Some((range, level)) = name.filter(|_| is_literal(key) && is_literal(value)) else { continue };
        let leading_pair = split_trailing_numbers(&value[..range.start]).filter(|_| range.end == value.len());
        let rest = &value[range.end..];
        let pair = split_number(rest).and_then(|first| Some((first, split_number(first.2)?)));
        let object_name = rest.trim_start_matches(is_separator);
        let is_object_name = || {
            game.objects[game.levels[level.index()].objects.clone()]
                .iter()
                .any(|other| other.source.name == object_name)
        };
        let suffix = match pair {
            Some((x, y)) => ValueSuffix::Coordinates(x.0, y.0),
            None if let Some((_, _, [first, second])) = leading_pair => ValueSuffix::LeadingCoordinates(first, second),
            None if !object_name.is_empty() && is_object_name() => {
                ValueSuffix::ObjectName(rest.trim_suffix(object_name))
            }
            None => ValueSuffix::Literal(rest),
        };
        let (class, omitted_stem) = ((key == "name").then_some(&*object.source.class), stem.unwrap_or_default());
        let prefix = leading_pair.map_or(&value[..range.start], |(prefix, ..)| prefix);
        let evidence = conventions
            .entry(LinkConvention { key: generalize_key(key), class, prefix, omitted_stem, suffix })
            .or_default();
        evidence.coordinates.extend(leading_pair.map(|(_, pair, _)| (level, pair)));
        evidence.levels_by_alias.extend(alias.map(|(range, level)| (&value[range], level)));
        evidence.samples.push(LinkSample { object, level });
        evidence.coordinates.extend(pair.map(|(x, y)| (level, DVec2::new(x.1, y.1))));
        evidence.tail_separator = evidence.tail_separator.or(pair.and_then(|(_, y)| y.2.chars().next()));
    }
    conventions
}

/// The number of `samples` that lead to another level, and of those whose level has one that leads back.
pub fn count_crossings(samples: &[LinkSample]) -> (usize, usize) {
    let edges: FxHashSet<_> = samples.iter().map(|sample| (sample.object.level, sample.level)).collect();
    let crossings = samples.iter().filter(|sample| sample.object.level != sample.level);
    (crossings.clone().count(), crossings.filter(|sample| edges.contains(&(sample.level, sample.object.level))).count())
}

/// Each section has the test that selects its objects. If `ignores_case`, a value may name a level in another letter
/// case. A link needs the exact name, so each such spelling gets a statement of its own.
pub fn infer_links(survey: &Map, ignores_case: bool) -> Vec<(DraftSection, String)> {
    let mut conventions: Vec<_> = collect_evidence(survey, ignores_case).into_iter().collect();
    conventions
        .sort_by_key(|(convention, evidence)| (convention.key == "name", std::cmp::Reverse(evidence.samples.len())));
    let (mut sections, mut linked_spans) = (Vec::new(), FxHashSet::default());
    for (convention, evidence) in conventions {
        let (crossing_count, return_count) = count_crossings(&evidence.samples);
        let new_count =
            evidence.samples.iter().filter(|sample| !linked_spans.contains(&sample.object.source.span)).count();
        // Other properties name levels too, such as where to revive. Doors differ in that they have doors back.
        let is_plausible = 3 * return_count >= crossing_count
            || sections.is_empty() && convention.key != "name"
            || matches!(convention.suffix, ValueSuffix::ObjectName(_));
        // A point that is named for a level is where the player arrives from that level.
        let is_spawn_point = convention.key == "name"
            && matches!(convention.suffix, ValueSuffix::Literal(_))
            && (!sections.is_empty() || evidence.samples.iter().all(|sample| sample.object.is_point));
        if crossing_count == 0 || is_spawn_point || !is_plausible || 2 * new_count < evidence.samples.len() {
            continue;
        }
        let Some((mut section, test)) = create_section(survey, &convention, &evidence) else { continue };
        let count = format_count(evidence.samples.len() as u64, "object");
        let comment = format!(
            "In {count}, `{}` names a level. For {return_count}, that level has one that leads back.",
            convention.key
        );
        section.comments.insert(0, comment);
        sections.push((section, test));
        linked_spans.extend(evidence.samples.iter().map(|sample| sample.object.source.span));
    }
    sections
}

fn create_section(
    survey: &Map,
    convention: &LinkConvention,
    evidence: &LinkEvidence,
) -> Option<(DraftSection, String)> {
    let LinkConvention { key, class, prefix, omitted_stem, suffix } = convention;
    let format_test = |pattern: &str| format!("{}={}", quote_token(key), quote_token(&format!("{prefix}{pattern}")));
    let mut level_key = None;
    let (comment, selection, mut branches): (_, _, Vec<_>) = match *suffix {
        ValueSuffix::Coordinates(first, second) => {
            let (syntax, comment) = select_tile_syntax(survey, &evidence.coordinates)?;
            let (pattern, target) =
                (format!("{{map}}{first}{{x}}{second}{{y}}"), format!("{syntax} {{x}} {{y}} in {{map}}"));
            let tests = match evidence.tail_separator {
                None => vec![format_test(&pattern)],
                Some(third) => {
                    let long_test = format_test(&format!("*{first}*{second}*{third}*"));
                    vec![
                        format_test(&format!("{pattern}{third}*")),
                        format!("{} not {long_test}", format_test(&pattern)),
                    ]
                }
            };
            (
                comment,
                format_test(&format!("*{first}*{second}*")),
                tests.into_iter().map(|test| (test, target.clone())).collect(),
            )
        }
        ValueSuffix::LeadingCoordinates(first, second) => {
            let (syntax, comment) = select_tile_syntax(survey, &evidence.coordinates)?;
            let branch =
                (format_test(&format!("{{x}}{first}{{y}}{second}{{map}}")), format!("{syntax} {{x}} {{y}} in {{map}}"));
            (comment, format_test(&format!("*{first}*{second}*")), vec![branch])
        }
        ValueSuffix::ObjectName(separator) => {
            let (test, selection) =
                (format_test(&format!("{{map}}{separator}{{place}}")), format_test(&format!("*{separator}*")));
            (
                "The rest of the value names an object there.".to_owned(),
                selection,
                vec![(test, "{map}/{place}".to_owned())],
            )
        }
        ValueSuffix::Literal(rest) => {
            let has_key = |object: &&GameObject| {
                class.is_none_or(|class| object.source.class == class)
                    && iter_values(object).any(|(other, value)| {
                        generalize_key(other) == *key && value.starts_with(prefix) && value.ends_with(rest)
                    })
            };
            if 2 * evidence.samples.len() < survey.game.objects.iter().filter(has_key).count() {
                return None;
            }
            let is_whole_value = prefix.is_empty() && rest.is_empty() && !key.ends_with('*');
            let (test, level) = match is_whole_value {
                true if class.is_some_and(|class| class.is_empty() || !is_literal(class)) => return None,
                true if let Some(class) = class => (format!("class={}", quote_token(class)), "{name}".to_owned()),
                true => (quote_token(key), format!("{omitted_stem}{{{key}}}")),
                false => (format_test(&format!("{{map}}{rest}")), format!("{omitted_stem}{{map}}")),
            };
            level_key = is_whole_value.then_some(key);
            let destination = infer_destination(survey, &evidence.samples, is_whole_value.then_some(key), &level)?;
            let tests: Vec<_> = [test.clone()].into_iter().chain(destination.tests).collect();
            (destination.comment, test, vec![(tests.join(" "), destination.target)])
        }
    };
    let mut section = DraftSection { comments: vec![comment], statements: Vec::new() };
    let is_plain = |name: &str| is_literal(name) && quote_token(name) == name;
    let aliases = evidence.levels_by_alias.iter().map(|(&alias, &id)| (alias, survey.game.table.get_name(id)));
    let aliases: Vec<_> = aliases.filter(|&(alias, name)| is_plain(alias) && is_plain(name)).collect();
    if !aliases.is_empty() {
        section.comments.push(ALIAS_COMMENT.to_owned());
    }
    for ((alias, name), (tests, target)) in aliases.into_iter().cartesian_product(branches.clone()) {
        branches.push(match level_key {
            Some(key) => (format!("{tests} {}", format_test(alias)), target.replace(&format!("{{{key}}}"), name)),
            None => (tests.replace("{map}", alias), target.replace("{map}", name)),
        });
    }
    let count =
        |predicate: fn(&GameObject) -> bool| evidence.samples.iter().filter(|sample| predicate(sample.object)).count();
    let (point_count, other_count) =
        (count(|object| object.is_point), count(|object| !object.is_point && object.source.rectangle.is_none()));
    if 2 * point_count > evidence.samples.len() {
        let radius = survey.game.table.get_cell_size(evidence.samples[0].object.level)?.min_element() / 2.0;
        section.comments.push(format!("{point_count} are points, so each is given the size of a tile."));
        section.statements.push(format!("read objects as trigger inset=-{radius} where {selection}"));
    } else if other_count > 0 {
        section
            .comments
            .push(format!("Not all are plain rectangles ({other_count} of them), so they are made triggers."));
        section.statements.push(format!("read objects as trigger where {selection}"));
    }
    section
        .statements
        .extend(branches.iter().map(|(tests, target)| format!("for * where {tests}: link {{self}} to {target}")));
    Some((section, selection))
}
