//! Repeats the line of a `for` statement for each object that it selects.

use super::InstanceName;
use super::builder::MapBuilder;
use super::game::GameObject;
use super::level::{Captures, Property, PropertyKind};
use crate::parser::syntax::ForStatement;
use crate::parser::{
    LevelId, Location, SpannedError, TemplateValue, expand_template, suggest_similar_name, unescape_text,
};

/// The limit on the objects that all `for` statements of a map select, before their tests, and their elements.
const MAX_EXPANSION_COUNT: usize = 1_000_000;

/// Each word of a template, in lower case and in order of first use, with its values.
type WordValues = Vec<(String, Vec<TemplateValue>)>;

/// The line for the combination of `values` at `line_index`. The value of the last word changes fastest.
fn format_line(template: &str, values: &WordValues, line_index: usize) -> String {
    let Ok(line) = expand_template::<std::convert::Infallible>(template, |word| {
        let (key, mut index) = (word.to_lowercase(), line_index);
        let mut words = values.iter().rev().map(|(key, list)| {
            let value = &list[index % list.len()];
            index /= list.len();
            (key, value)
        });
        Ok(words.find(|(other, _)| **other == key).expect("`values` has each word of `template`").1.clone())
    });
    line
}

impl MapBuilder {
    /// Applies the `for` statements so far to the objects from `first_index` on, which an `include` has just added.
    pub(super) fn expand_earlier_for_statements(&mut self, first_index: usize) {
        for statement in self.for_statements.clone() {
            let result = self.expand_for_statement(&statement, first_index);
            self.record_error(result);
        }
    }

    pub(super) fn expand_for_statement(
        &mut self,
        statement: &ForStatement,
        first_index: usize,
    ) -> Result<(), SpannedError> {
        // The first pass only finds the statements that decide how levels are read.
        if self.program.levels.is_none() {
            return Ok(());
        }
        let (key, game) = (self.require_selector_key(statement.selector)?, &self.map.game);
        let indices = game.select_objects(key, first_index..game.objects.len(), &self.program.names);
        self.count_expansions(indices.len(), statement)?;
        let Some(location) = self.map.sources.get_location(statement.template_span) else { return Ok(()) };
        for index in indices {
            let object = &self.map.game.objects[index];
            let Some(captures) = object.get_subject().match_tests(&statement.tests) else { continue };
            let (level, span) = (object.level, object.source.span);
            let error = match self.collect_values(object, &captures, &statement.template) {
                Err(error) => Some(error),
                Ok(values) => {
                    let line_count = values.iter().fold(1, |count, (_, list)| list.len().saturating_mul(count));
                    self.count_expansions(line_count - 1, statement)?;
                    let mut lines = (0..line_count).map(|index| format_line(&statement.template, &values, index));
                    lines
                        .find_map(|line| self.parse_line(line, &location, level))
                        .map(|error| SpannedError { span, ..error })
                }
            };
            if let Some(error) = error {
                let mut diagnostic = self.map.create_diagnostic(error);
                diagnostic
                    .help
                    .push(format!("this object is selected by the `for` at {}:{}", location.file, location.line));
                self.map.game.load_errors.push((diagnostic, level, Some(index)));
            }
        }
        Ok(())
    }

    fn count_expansions(&mut self, count: usize, statement: &ForStatement) -> Result<(), SpannedError> {
        self.expansion_count = self.expansion_count.saturating_add(count);
        if self.expansion_count > MAX_EXPANSION_COUNT {
            let message =
                "the objects and array elements that `for` statements select are past the limit of 1 million in all";
            return Err(SpannedError::new(statement.selector.span, message));
        }
        Ok(())
    }

    /// Parses `line`, which the statement at `location` gave for an object of `level`. Returns its first error.
    fn parse_line(&mut self, line: String, location: &Location, level: LevelId) -> Option<SpannedError> {
        let (source, error_count) = (self.map.sources.add_generated_line(location, line), self.program.errors.len());
        self.program.default_level = Some(level);
        self.parse_file(&source);
        self.program.default_level = None;
        let error = self.program.errors.drain(error_count..).next()?;
        let message = unescape_text(&format!("{}, in `{}`", error.message, source.text)).into_owned();
        Some(SpannedError { message, ..error })
    }

    fn collect_values(
        &self,
        object: &GameObject,
        captures: &Captures,
        template: &str,
    ) -> Result<WordValues, SpannedError> {
        let is_link = template.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("link"));
        let mut values = WordValues::new();
        expand_template(template, |word| {
            let key = word.to_lowercase();
            if values.iter().all(|(known_key, _)| *known_key != key) {
                values.push((key, self.list_values(object, captures, word, is_link)?));
            }
            Ok(TemplateValue::Text(String::new()))
        })?;
        Ok(values)
    }

    /// The value of `{word}` for `object`, or that of each element. The list is never empty.
    fn list_values(
        &self,
        object: &GameObject,
        captures: &Captures,
        word: &str,
        is_link: bool,
    ) -> Result<Vec<TemplateValue>, SpannedError> {
        let (names, key, properties) = (&self.program.names, word.to_lowercase(), &object.source.properties);
        if key == "self" {
            return Ok(vec![self.create_reference(object)]);
        }
        if let Some((_, value)) = captures.iter().find(|(captured_word, _)| *captured_word == key) {
            return Ok(vec![TemplateValue::Text(value.clone())]);
        }
        if properties.find_property(&key).is_some() {
            return properties
                .iter_elements(&key)
                .map(|property| self.convert_property(object, property, is_link))
                .collect();
        }
        let value = object.get_subject().get_builtin_value(&key).map(|value| vec![TemplateValue::Text(value.into())]);
        value.ok_or_else(|| {
            let name = object.instance_name.format_name(names);
            let known_names = properties.iter().map(|property| property.name.as_str());
            let suggestion = suggest_similar_name(&key, known_names).map_or(String::new(), |text| format!(" ({text})"));
            SpannedError::new(object.source.span, format!("`{name}` has no property `{word}`{suggestion}"))
                .with_help(format!("to skip such objects, add the test `where {word}`"))
        })
    }

    fn create_reference(&self, object: &GameObject) -> TemplateValue {
        let InstanceName { name, number, .. } = object.instance_name;
        TemplateValue::Reference(format!("{}#{number}", self.program.names.resolve_name(name)))
    }

    /// A link may lead to a level that the map leaves out, and no other line may refer to one.
    fn convert_property(
        &self,
        object: &GameObject,
        property: &Property,
        is_link: bool,
    ) -> Result<TemplateValue, SpannedError> {
        let (game, Property { name, value, kind, .. }) = (&self.map.game, property);
        Ok(match kind {
            PropertyKind::Text => TemplateValue::Text(value.clone()),
            PropertyKind::Position(position) => {
                TemplateValue::Position(position + object.source_level.placement.unwrap_or_default().0)
            }
            PropertyKind::Reference(_) if let Some(target) = game.find_referenced_object(object, property) => {
                self.create_reference(target)
            }
            PropertyKind::Reference(level) => {
                let level = object.resolve_level_name(level.as_deref());
                if !is_link && game.excluded_levels.contains(&*level) {
                    let message =
                        format!("`{name}` refers to an entity of the level `{level}`, which this map does not read");
                    let help = format!("to skip this object, add the test `where not {name}={value}`");
                    return Err(SpannedError::new(object.source.span, message).with_help(help));
                }
                TemplateValue::Reference(format!("{level}/object {value}"))
            }
        })
    }

    /// Reports each `for` statement whose WHO selects no object.
    pub(super) fn validate_for_statements(&mut self) {
        let (game, names) = (&self.map.game, &self.program.names);
        if self.has_missing_file || game.has_unloaded_level() {
            return;
        }
        for selector in self.for_statements.iter().map(|statement| statement.selector) {
            if selector.get_key().is_some_and(|key| game.select_objects(key, 0..game.objects.len(), names).is_empty()) {
                let text = self.map.sources.get_text(selector.span);
                let known_names =
                    game.objects.iter().flat_map(|object| object.flags.iter().chain([&object.local_name]));
                let known_names: rustc_hash::FxHashSet<_> = known_names.map(|&name| names.resolve_name(name)).collect();
                let error = SpannedError::new(selector.span, format!("`{text}` selects no object of a level"));
                self.program.errors.push(error.with_help(suggest_similar_name(text.trim_prefix('@'), known_names)));
            }
        }
    }
}
