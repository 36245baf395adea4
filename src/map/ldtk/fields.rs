//! Converts the fields of an entity to properties.

use super::LdtkResult;
use super::level_set::ProjectLevelSet;
use super::schema::{EntityJson, FieldJson, GridPointJson, LayerJson, ReferenceJson, TileRectangleJson};
use crate::map::json_error::parse_json;
use crate::map::level::{Properties, Property, PropertyKind, sanitize_name};
use crate::parser::{SourceFile, SpannedError};
use glam::DVec2;
use serde_json::value::RawValue;

pub struct FieldReader<'a> {
    pub levels: &'a ProjectLevelSet<'a>,
    pub source: &'a SourceFile,
    pub layer: &'a LayerJson<'a>,
}

impl FieldReader<'_> {
    /// An array gives a property for each element. A null or empty value gives none.
    pub fn read_properties(&self, entity: &EntityJson) -> LdtkResult<Properties> {
        let mut list = Vec::new();
        for field in &entity.field_instances {
            let Some(value) = field.value else { continue };
            let is_element = value.get().starts_with('[');
            let values: Vec<Option<&RawValue>> =
                if is_element { parse_json(self.source, value.get())? } else { vec![Some(value)] };
            for value in values.into_iter().flatten() {
                let (value, kind) = self.read_value(field, value.get()).map_err(|error| {
                    let (field, entity) = (sanitize_name(&field.identifier), &entity.identifier.text);
                    SpannedError {
                        message: format!("in the field `{field}` of `{entity}`, {}", error.message),
                        ..error
                    }
                })?;
                let name = field.identifier.to_lowercase();
                list.extend((!value.is_empty()).then_some(Property { name, value, kind, is_element }));
            }
        }
        Ok(Properties::new(list))
    }

    /// `text` is the JSON of the value of `field`, or of one element of it.
    fn read_value(&self, field: &FieldJson, text: &str) -> LdtkResult<(String, PropertyKind)> {
        Ok(match field.field_type.strip_circumfix("Array<", '>').unwrap_or(&field.field_type) {
            "EntityRef" => self.resolve_reference(text)?,
            "Point" => {
                let GridPointJson { cx, cy } = parse_json(self.source, text)?;
                let center = (DVec2::new(cx.into(), cy.into()) + 0.5) * f64::from(self.layer.grid_size);
                (format!("{cx},{cy}"), PropertyKind::Position(center + self.layer.get_offset()))
            }
            "Tile" => {
                let TileRectangleJson { x, y, w, h } = parse_json(self.source, text)?;
                (format!("{x},{y},{w},{h}"), PropertyKind::Text)
            }
            _ if text.starts_with(['"', '{', '[']) => (parse_json(self.source, text)?, PropertyKind::Text),
            _ => (text.to_owned(), PropertyKind::Text),
        })
    }

    /// An entity of a level that is not in the set is taken to exist.
    fn resolve_reference(&self, text: &str) -> LdtkResult<(String, PropertyKind)> {
        let (ReferenceJson { entity_iid, level_iid }, project) = (parse_json(self.source, text)?, self.levels.project);
        let unread_level = project.level_indices_by_iid.get(&level_iid).filter(|&&index| !self.levels.has_level(index));
        let Some(&index) = self.levels.levels_by_entity.get(&entity_iid).or(unread_level) else {
            let message = format!("the `entityIid` `{entity_iid:.80}` is that of no entity in this project");
            let help = "set or clear the field in LDtk".to_owned();
            return Err(SpannedError::new(self.source.get_span(text), message).with_help(help));
        };
        Ok((entity_iid, PropertyKind::Reference(Some(project.choices.get_names(index)[0].as_str().into()))))
    }
}

impl LayerJson<'_> {
    pub(super) fn get_offset(&self) -> DVec2 {
        DVec2::new(self.offset_x.into(), self.offset_y.into())
    }
}
