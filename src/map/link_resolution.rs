//! Resolves `link` statements, and compiles each link to the rule `on touch player LINK: teleport player ARRIVAL`.

use super::builder::MapBuilder;
use super::clearance::ClearanceQuery;
use super::game::{Arrival, GameObject, Link, LinkFault};
use super::level::{ImportedObject, get_literal};
use super::{BodyId, InstanceName};
use crate::parser::syntax::{
    Block, BodyCommand, BodySelector, Command, EventPattern, LinkStatement, LinkTarget, LocalPosition, Operation,
    PositionExpression, PropertyTest, Rule, RuleActivation, SelectorKey, SelectorKind, Step, StepIndex,
};
use crate::parser::{EventKind, LevelId, MISSING_LEVEL_MESSAGE, SpannedError, suggest_similar_name};
use glam::DVec3;
use std::collections::BTreeMap;

/// Where a link leads, before a trigger is replaced by a free position in it.
#[derive(Clone)]
struct LinkDestination {
    level: Option<LevelId>,
    arrival: Result<Arrival, LinkFault>,
    body: Option<BodyId>,
}

impl LinkDestination {
    fn from_fault(level: Option<LevelId>, fault: LinkFault) -> Self {
        Self { level, arrival: Err(fault), body: None }
    }

    fn from_named_position(level: LevelId, position: DVec3, body: Option<BodyId>) -> Self {
        Self { level: Some(level), arrival: Ok(Arrival { position, is_named: true }), body }
    }
}

impl MapBuilder {
    pub(super) fn bind_objects_to_bodies(&mut self) {
        let game = &mut self.map.game;
        for (index, object) in game.objects.iter_mut().enumerate().filter(|(_, object)| !object.is_point) {
            object.body =
                self.map.symbol_table.get_selected_bodies(object.get_key(), &self.map.bodies).first().copied();
            game.objects_by_body.extend(object.body.map(|id| (id, index)));
            if !game.levels.is_empty() {
                self.map.symbol_table.bodies_by_local_name.entry(object.local_name).or_default().extend(object.body);
            }
        }
        // A point can be named without its level.
        for object in game.objects.iter().filter(|object| object.is_point) {
            self.map.named_positions.entry(SelectorKey::Name(object.local_name)).or_insert(object.position);
        }
    }

    /// A later statement for the same object replaces an earlier one.
    pub(super) fn resolve_links(&mut self) {
        let (mut destinations, level_object_count) = (BTreeMap::new(), self.map.game.objects.len());
        for (statement, default_level) in std::mem::take(&mut self.link_statements) {
            let result = self.list_link_sources(statement.selector, level_object_count).and_then(|sources| {
                sources.into_iter().try_for_each(|index| {
                    let destination = self.resolve_target(&statement, default_level, index, level_object_count)?;
                    destinations.insert(index, (statement.span, destination));
                    Ok(())
                })
            });
            self.record_error(result);
        }
        let map = &self.map;
        let clearance =
            map.player.filter(|_| !destinations.is_empty()).map(|id| ClearanceQuery::new(map, id, |_| true));
        let create_link = |(object_index, (span, LinkDestination { level, mut arrival, body }))| {
            if let (Ok(arrival), Some(id), Some(level), Some(clearance)) = (&mut arrival, body, level, &clearance)
                && !map.bodies[id.index()].is_solid()
            {
                arrival.position = clearance.find_free_position(level, id).unwrap_or(arrival.position);
            }
            Link { object_index, span, destination_level: level, arrival }
        };
        self.map.game.links = destinations.into_iter().map(create_link).collect();
        (0..self.map.game.links.len()).for_each(|index| self.add_link_rule(index));
    }

    /// The indices of the objects that `selector` selects. A declared body is added to the objects.
    fn list_link_sources(
        &mut self,
        selector: BodySelector,
        level_object_count: usize,
    ) -> Result<Vec<usize>, SpannedError> {
        let key = self.require_selector_key(selector)?;
        let mut indices = self.map.game.select_objects(key, 0..level_object_count, &self.program.names);
        indices.retain(|&index| self.map.game.objects[index].is_point);
        for id in self.select_bodies(key).to_vec() {
            let (body, game) = (&self.map.bodies[id.index()], &mut self.map.game);
            indices.push(*game.objects_by_body.entry(id).or_insert_with(|| {
                game.objects.push(GameObject {
                    level: game.table.locate_position(body.position),
                    source_level: Default::default(),
                    instance_name: body.instance_name,
                    local_name: body.instance_name.name,
                    flags: self.map.attributes[body.attributes_id].flags.clone(),
                    position: body.position,
                    is_point: false,
                    body: Some(id),
                    source: ImportedObject { span: body.span, ..ImportedObject::default() },
                });
                game.objects.len() - 1
            }));
        }
        match indices.is_empty().then(|| self.create_unknown_body_error(selector, key)).flatten() {
            Some(error) => Err(error),
            None => Ok(indices),
        }
    }

    fn resolve_target(
        &mut self,
        statement: &LinkStatement,
        default_level: Option<LevelId>,
        source_index: usize,
        level_object_count: usize,
    ) -> Result<LinkDestination, SpannedError> {
        match statement.target {
            LinkTarget::Position(position, level_name) => {
                let level = match level_name {
                    Some(name) => self.find_destination_level(self.program.names.resolve_name(name.name), source_index),
                    None if self.map.game.levels.len() < 2 => Ok(LevelId::default()),
                    None => Ok(default_level.ok_or_else(|| SpannedError::new(statement.span, MISSING_LEVEL_MESSAGE))?),
                };
                Ok(level.map_or_else(|destination| destination, |level| self.resolve_coordinates(position, level)))
            }
            LinkTarget::Object(selector, ref tests) => {
                let key = self.require_selector_key(selector)?;
                let found = self.find_target_object(key, tests, source_index, level_object_count);
                Ok(found
                    .unwrap_or_else(|missing| self.find_declared_target(key, tests, source_index).unwrap_or(missing)))
            }
        }
    }

    fn resolve_coordinates(&self, position: LocalPosition, level: LevelId) -> LinkDestination {
        let position = self.map.game.table.resolve_position(position, level).unwrap_or_default();
        LinkDestination { level: Some(level), arrival: Ok(Arrival { position, is_named: false }), body: None }
    }

    fn find_destination_level(&self, name: &str, source_index: usize) -> Result<LevelId, LinkDestination> {
        let game = &self.map.game;
        let reason = match game.find_level_from(&game.objects[source_index], name) {
            Some(id) if game.is_unloaded(id) => return Err(LinkDestination::from_fault(Some(id), LinkFault::Unloaded)),
            Some(id) => return Ok(id),
            None if name.is_empty() => "names no level: the value is empty".to_owned(),
            None => format!("leads to the level `{name}`, which does not exist"),
        };
        Err(LinkDestination::from_fault(None, LinkFault::Broken(reason, game.table.suggest_level(name))))
    }

    /// The first object that fits, in the link's own level if there is one. `Err` describes why there is none.
    fn find_target_object(
        &self,
        key: SelectorKey,
        tests: &[PropertyTest],
        source_index: usize,
        level_object_count: usize,
    ) -> Result<LinkDestination, LinkDestination> {
        let (game, names) = (&self.map.game, &self.program.names);
        let (SelectorKey::Name(name)
        | SelectorKey::Numbered(name, _)
        | SelectorKey::Glob(name)
        | SelectorKey::Flag(name)) = key;
        let text = names.resolve_name(name);
        let qualified_name = game.table.split_qualified_name(text).map(|(id, name)| (game.table.get_name(id), name));
        let qualified_name = qualified_name.or(text.rsplit_once('/')).filter(|_| !matches!(key, SelectorKey::Flag(_)));
        let is_level_test = |test: &&PropertyTest| !test.is_negated && get_literal(&test.key) == Some("level");
        let tested_level = tests.iter().filter(is_level_test).find_map(|test| get_literal(test.value.as_ref()?));
        let level_name = tested_level.or(qualified_name.map(|(level, _)| level)).filter(|_| !game.levels.is_empty());
        let level = level_name.map(|name| self.find_destination_level(name, source_index));
        let find_in = |range| {
            let mut indices = game.select_objects(key, range, names).into_iter().filter(|&index| index != source_index);
            indices.find(|&index| game.objects[index].get_subject().match_tests(tests).is_some())
        };
        let first_level = if let Some(Ok(id)) = level { id } else { game.objects[source_index].level };
        let first_range = game.levels.get(first_level.index()).map_or(0..0, |level| level.objects.clone());
        if let Some(index) = find_in(first_range.clone()).or_else(|| find_in(0..level_object_count)) {
            let object = &game.objects[index];
            return Ok(LinkDestination::from_named_position(object.level, object.position, object.body));
        }
        let level = level.transpose()?;
        let is_excluded = qualified_name.is_some_and(|(level, _)| game.excluded_levels.contains(level));
        if level.is_none() && game.has_unloaded_level() || is_excluded {
            return Err(LinkDestination::from_fault(None, LinkFault::Unloaded));
        }
        let candidates = game.objects[if level.is_some() { first_range } else { 0..level_object_count }].iter();
        let local_name = qualified_name.map_or(text, |(_, name)| name);
        let fault = match tests {
            [] if local_name.is_empty() => LinkFault::Broken("names no object: the value is empty".into(), None),
            [] => LinkFault::Broken(
                format!("leads to `{text}`, which does not exist"),
                suggest_similar_name(
                    local_name,
                    candidates.map(|object| names.resolve_name(object.local_name)).filter(|&name| name != local_name),
                ),
            ),
            _ => {
                let scope = level.map_or(String::new(), |id| format!(" of `{}`", game.table.get_name(id)));
                LinkFault::Broken(format!("leads nowhere: no other object{scope} passes its tests"), None)
            }
        };
        Err(LinkDestination::from_fault(level, fault))
    }

    /// A body, point or room that a statement declares.
    fn find_declared_target(
        &mut self,
        key: SelectorKey,
        tests: &[PropertyTest],
        source_index: usize,
    ) -> Option<LinkDestination> {
        let source = self.map.game.objects[source_index].body;
        let is_source =
            |position: &DVec3| source.is_none() && *position == self.map.game.objects[source_index].position;
        let point = self.map.named_positions.get(&key).copied().filter(|position| !is_source(position));
        let body = self.select_bodies(key).iter().copied().find(|&id| Some(id) != source);
        let position = body.map(|id| self.map.bodies[id.index()].position).or(point).filter(|_| tests.is_empty())?;
        Some(LinkDestination::from_named_position(self.map.game.table.locate_position(position), position, body))
    }

    fn add_link_rule(&mut self, link_index: usize) {
        let (game, steps) = (&self.map.game, &mut self.program.steps);
        let (link, object) = (&game.links[link_index], &game.objects[game.links[link_index].object_index]);
        let (Some(body), Some(player), span) = (object.body, self.map.player, object.source.span) else { return };
        let create_selector = |id: BodyId| {
            let InstanceName { name, number, .. } = self.map.bodies[id.index()].instance_name;
            BodySelector { kind: SelectorKind::Key(SelectorKey::Numbered(name, number)), span }
        };
        let first_index = steps.len() as StepIndex;
        if let Some(position) = game.get_usable_arrival(link) {
            let teleport = BodyCommand::Teleport(PositionExpression::Coordinates(position));
            let command = Command::ForEachBody(teleport, create_selector(player));
            steps.push(Step { operation: Operation::Execute(command.into()), span });
        } else {
            let (reason, help) = match link.arrival.clone() {
                Err(LinkFault::Broken(reason, help)) => (reason, help),
                Err(LinkFault::Unloaded) => ("leads to a level that this map does not read".to_owned(), None),
                Ok(_) => ("leads outside its destination level".to_owned(), None),
            };
            let name = object.instance_name.format_name(&self.program.names);
            let error = SpannedError::new(span, format!("the player touched the link `{name}`, which {reason}"));
            self.map.game.errors_by_rule.insert(self.map.rules.len() as u32, error.with_help(help));
        }
        let (first, second) = (Some(create_selector(player)), Some(create_selector(body)));
        let activation = RuleActivation::On(EventPattern { kind: EventKind::Touch, signal: None, first, second, span });
        let block = Block::new(first_index, steps.len() as StepIndex);
        self.map.rules.push(Rule { activation, condition: None, fires_once: false, block, span });
        let game = &mut self.map.game;
        game.links_by_body.insert(body, link_index);
        game.link_step_spans.insert(span);
        game.link_bodies_by_level
            .entry(game.objects[game.links[link_index].object_index].level)
            .or_default()
            .push(body);
    }
}
