//! Custom properties, and the evaluation of a TEST against them.

use crate::parser::syntax::{PatternPart, PropertyTest, ReadRule};
use crate::parser::{Span, SpannedError};
use glam::DVec2;
use smallvec::SmallVec;
use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Property {
    /// In lower case.
    pub name: String,
    pub value: String,
    pub kind: PropertyKind,
    /// Whether it is an element of an array, which has one property of this name for each.
    pub is_element: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PropertyKind {
    Text,
    /// The value is the id of an object of the level with this name in its file, or else of the same level.
    Reference(Option<Arc<str>>),
    /// In the pixels of its level.
    Position(DVec2),
}

impl Property {
    /// A text, or if `is_reference`, a reference to an object of the same level.
    pub fn new(name: String, value: String, is_reference: bool) -> Self {
        let kind = if is_reference { PropertyKind::Reference(None) } else { PropertyKind::Text };
        Self { name, value, kind, is_element: false }
    }
}

/// An object's id in its editor.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ObjectId {
    Number(u32),
    Iid(Arc<str>),
}

impl fmt::Display for ObjectId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Iid(iid) => iid.fmt(formatter),
        }
    }
}

/// Parses the value of a `collides` property of the element at `span`. A blank value is absent.
pub fn parse_collides(text: Option<&str>, span: Span) -> Result<Option<bool>, SpannedError> {
    let text = text.unwrap_or_default().trim();
    match &*text.to_ascii_lowercase() {
        "" => Ok(None),
        "true" | "yes" => Ok(Some(true)),
        "false" | "no" => Ok(Some(false)),
        _ => {
            text.parse().ok().filter(|value: &f64| value.is_finite()).map(|value| Some(value != 0.0)).ok_or_else(|| {
                SpannedError::new(span, format!("the property `collides` is `{text:.40}`; expected `true` or `false`"))
            })
        }
    }
}

/// Lists of properties, each overriding those after it. Inherited lists are shared, not copied.
#[derive(Clone, Debug, Default)]
pub struct Properties(SmallVec<Arc<[Property]>, 1>);

impl Properties {
    pub fn new(list: Vec<Property>) -> Self {
        Self((!list.is_empty()).then(|| list.into()).into_iter().collect())
    }

    pub fn inherit_from(mut self, defaults: &Self) -> Self {
        self.0.extend(defaults.0.iter().cloned());
        self
    }

    /// In file order, an object's own first.
    pub fn iter(&self) -> impl Iterator<Item = &Property> {
        self.0.iter().enumerate().flat_map(move |(index, list)| {
            let iter_overrides = move || self.0[..index].iter().flat_map(|list| list.iter());
            list.iter().filter(move |property| iter_overrides().all(|other| other.name != property.name))
        })
    }

    /// `name` is in lower case.
    pub fn find_property(&self, name: &str) -> Option<&Property> {
        self.0.iter().flat_map(|list| list.iter()).find(|property| property.name == name)
    }

    /// The property `name`, or each of its elements. `name` is in lower case.
    pub fn iter_elements(&self, name: &str) -> impl Iterator<Item = &Property> {
        let properties = self.0.iter().flat_map(|list| list.iter()).skip_while(move |property| property.name != name);
        let is_element = move |property: &Property| property.is_element && property.name == name;
        properties
            .enumerate()
            .take_while(move |&(index, property)| index == 0 || is_element(property))
            .map(|item| item.1)
    }
}

/// Each `{word}` of a pattern, and the text that it matched.
pub type Captures = Vec<(String, String)>;

/// An object or a tile, as a test sees it.
pub struct PropertySubject<'a> {
    pub properties: &'a Properties,
    pub name: &'a str,
    pub class: &'a str,
    pub layer: &'a str,
    /// Without and with the extension.
    pub level_names: [&'a str; 2],
    pub id: Option<ObjectId>,
    pub tileset: &'a str,
}

impl<'a> PropertySubject<'a> {
    /// The value that `key` has if no custom property has that name.
    pub fn get_builtin_value(&self, key: &str) -> Option<Cow<'a, str>> {
        Some(match key {
            "name" => self.name.into(),
            "class" => self.class.into(),
            "layer" => self.layer.into(),
            "level" => self.level_names[0].into(),
            "tileset" => self.tileset.into(),
            "id" => self.id.as_ref()?.to_string().into(),
            _ => return None,
        })
    }

    /// `None` if one of `tests` fails.
    pub fn match_tests(&self, tests: &[PropertyTest]) -> Option<Captures> {
        let mut captures = Captures::new();
        for test in tests {
            match (self.match_test(test), test.is_negated) {
                (Some(new_captures), false) => captures.extend(new_captures),
                (None, true) => {}
                _ => return None,
            }
        }
        Some(captures)
    }

    /// Ignores the negation of `test`.
    fn match_test(&self, test: &PropertyTest) -> Option<Captures> {
        let match_value =
            |value: &str| test.value.as_ref().map_or(Some(Captures::new()), |pattern| match_pattern(pattern, value));
        let Some(key) = get_literal(&test.key) else {
            let mut properties =
                self.properties.iter().filter(|property| match_pattern(&test.key, &property.name).is_some());
            return properties.find_map(|property| match_value(&property.value));
        };
        if self.properties.find_property(key).is_some() {
            return self.properties.iter_elements(key).find_map(|property| match_value(&property.value));
        }
        let value = self.get_builtin_value(key).filter(|value| test.value.is_some() || !value.is_empty())?;
        match_value(&value).or_else(|| (key == "level").then(|| match_value(self.level_names[1]))?)
    }
}

/// The text of a `pattern` that has no wildcard.
pub fn get_literal(pattern: &[PatternPart]) -> Option<&str> {
    match pattern {
        [] => Some(""),
        [PatternPart::Literal(text)] => Some(text),
        _ => None,
    }
}

/// Each wildcard takes as little as it can. The earliest occurrence of each literal does that with no backtracking.
fn match_pattern(pattern: &[PatternPart], mut text: &str) -> Option<Captures> {
    let mut captures = Captures::new();
    for (index, part) in pattern.iter().enumerate() {
        match part {
            PatternPart::Literal(literal) => text = text.strip_prefix(literal)?,
            PatternPart::Wildcard(word) => {
                let length = match &pattern[index + 1..] {
                    [] => text.len(),
                    [PatternPart::Literal(suffix)] => text.strip_suffix(suffix)?.len(),
                    [PatternPart::Literal(literal), ..] => text.find(literal)?,
                    [PatternPart::Wildcard(_), ..] => 0,
                };
                captures.extend(word.clone().map(|word| (word, text[..length].to_owned())));
                text = &text[length..];
            }
        }
    }
    text.is_empty().then_some(captures)
}

/// The index of the last of `rules` that applies to `subject`, which is an object or, if `is_tile`, a tile.
pub fn find_read_rule(rules: &[ReadRule], subject: PropertySubject, is_tile: bool) -> Option<usize> {
    use crate::parser::syntax::ReadSubject::Objects;
    rules.iter().rposition(|rule| (rule.subject != Objects) == is_tile && subject.match_tests(&rule.tests).is_some())
}
