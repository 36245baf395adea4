//! Draws findings on the plans of their levels, as SVG or as an HTML page.

use super::lint::{Finding, survey_ground};
use crate::map::{BodyId, Map, get_canonical_path};
use crate::parser::{LevelId, Location, printable};
use crate::print::{Overlay, OverlayItem, ReportPicture};
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;
use std::path::PathBuf;

/// The levels of the maps that were checked, with their findings, their links and the ground that can be reached.
#[derive(Default)]
pub struct FindingsPicture {
    picture: ReportPicture,
    level_paths: FxHashSet<PathBuf>,
}

/// Finds the object or the body that a finding is about.
struct FindingLocator<'a> {
    map: &'a Map,
    objects_by_name: FxHashMap<Cow<'a, str>, usize>,
    /// By file, line and column. It has only the bodies of a map with no `levels` statement.
    bodies_by_location: FxHashMap<(String, usize, usize), BodyId>,
}

fn get_location_key(location: &Location) -> (String, usize, usize) {
    (location.file.clone(), location.line, location.column)
}

/// A prefix that is shorter than the limit on a location's highlighted text.
fn get_text_prefix(text: &str) -> String {
    let line = text[..text.floor_char_boundary(256)].lines().next().unwrap_or_default();
    printable(line).chars().take(64).collect()
}

fn get_location(finding: &Finding) -> Option<&Location> {
    finding.diagnostic.location.as_ref()
}

impl<'a> FindingLocator<'a> {
    /// `prefixes` has the [prefix](get_text_prefix) of the highlighted text of each finding.
    fn new(map: &'a Map, prefixes: &FxHashSet<String>) -> Self {
        let names = map.game.objects.iter().map(|object| object.instance_name.format_name(&map.names));
        // A location takes time in proportion to its line, which may be a whole file, so the text is compared first.
        let bodies = map.bodies.iter().zip((0..).map(BodyId)).filter(|(body, _)| {
            map.game.levels.is_empty() && prefixes.contains(&get_text_prefix(map.sources.get_text(body.span)))
        });
        let bodies =
            bodies.filter_map(|(body, id)| Some((get_location_key(&map.sources.get_location(body.span)?), id)));
        Self { map, objects_by_name: names.zip(0..).collect(), bodies_by_location: bodies.collect() }
    }

    /// Sets the level, the position and the body of `item`. Returns the index of its object, if it has one.
    fn locate_item(&self, item: &mut OverlayItem, location: &Location) -> Option<usize> {
        let game = &self.map.game;
        item.level = game.levels.is_empty().then(LevelId::default);
        let Some(site) = &location.level else {
            let &id = self.bodies_by_location.get(&get_location_key(location))?;
            (item.position, item.bodies) = (Some(self.map.bodies[id.index()].position), vec![id]);
            return game.objects_by_body.get(&id).copied();
        };
        // The levels of an included project or world are not in the table.
        if let Some(level) = game.table.find_level(&site.level) {
            (item.level, item.position) =
                (Some(level), site.position.map(|position| position + game.table.get_origin(level)));
        }
        let &object_index = self.objects_by_name.get(site.body.as_deref()?)?;
        item.position = Some(game.objects[object_index].position);
        item.bodies.extend(game.objects[object_index].body);
        Some(object_index)
    }

    fn create_overlay(&self, findings: &[&Finding]) -> Overlay {
        let mut overlay = Overlay { ground: survey_ground(self.map), ..list_findings(findings) };
        let faulty_objects: FxHashSet<_> = (overlay.items.iter_mut().zip(findings))
            .filter_map(|(item, finding)| self.locate_item(item, get_location(finding)?))
            .collect();
        let links = &self.map.game.links;
        overlay
            .faulty_links
            .extend((0..links.len()).filter(|&index| faulty_objects.contains(&links[index].object_index)));
        overlay
    }
}

/// Groups `findings` by the index of the locator whose map has their level or body. The key is `None` if none has.
fn group_findings<'f>(
    locators: &[FindingLocator],
    findings: &'f [Finding],
) -> FxHashMap<Option<usize>, Vec<&'f Finding>> {
    let (mut indices_by_level, mut indices_by_location) = (FxHashMap::default(), FxHashMap::default());
    for (index, locator) in locators.iter().enumerate() {
        indices_by_level.extend(locator.map.game.objects.iter().map(|object| (object.get_level_name(), index)));
        indices_by_location.extend(locator.bodies_by_location.keys().map(|key| (key, index)));
    }
    let find_index = |location: &Location| match &location.level {
        Some(site) => indices_by_level.get(site.level.as_str()).copied(),
        None => indices_by_location.get(&get_location_key(location)).copied(),
    };
    let mut groups = FxHashMap::<_, Vec<_>>::default();
    for finding in findings {
        let index = if locators.len() == 1 { Some(0) } else { get_location(finding).and_then(find_index) };
        groups.entry(index).or_default().push(finding);
    }
    groups
}

/// An overlay whose items have no level, position or body yet.
fn list_findings(findings: &[&Finding]) -> Overlay {
    let create_item = |finding: &&Finding| OverlayItem {
        tag: finding.lint.name(),
        ..OverlayItem::from_diagnostic(&finding.diagnostic)
    };
    Overlay { items: findings.iter().map(create_item).collect(), ..Overlay::default() }
}

impl FindingsPicture {
    /// Adds the `findings` of one file. `maps` are those of its [spaces](Map::load_each_space) that loaded. A file with
    /// no finding is drawn only if it is the first, or a game with a level that has not been drawn.
    pub fn add_findings<'m>(&mut self, maps: impl IntoIterator<Item = &'m Map>, findings: &[Finding]) {
        let maps = Vec::from_iter(maps);
        let (drawn_count, levels) = (self.level_paths.len(), maps.iter().flat_map(|map| &map.game.levels));
        self.level_paths.extend(levels.map(|level| get_canonical_path(&level.path)));
        if findings.is_empty() && self.level_paths.len() == drawn_count && self.picture.has_map() {
            return;
        }
        let locations = findings.iter().filter_map(get_location);
        let prefixes = locations.map(|location| get_text_prefix(location.get_highlighted_text())).collect();
        let locators: Vec<_> = maps.iter().map(|map| FindingLocator::new(map, &prefixes)).collect();
        let mut groups = group_findings(&locators, findings);
        if let Some(findings) = groups.remove(&None) {
            self.picture.add_items(&list_findings(&findings));
        }
        for (index, locator) in locators.iter().enumerate() {
            let findings = groups.remove(&Some(index)).unwrap_or_default();
            self.picture.add_map(locator.map, &locator.create_overlay(&findings));
        }
    }

    /// A page that shows the lines of `summary` above the findings.
    pub fn render_html(&self, summary: &str) -> String {
        self.picture.render_html(summary)
    }

    /// One picture that starts with the lines of `summary`.
    pub fn render_svg(&self, summary: &str) -> String {
        self.picture.render_svg(summary)
    }
}
