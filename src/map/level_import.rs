//! Adds a loaded level to the map, as the bodies and points that statements would declare.

use super::builder::{LevelImportState, MapBuilder};
use super::game::{GameObject, SourceLevel};
use super::level::{ImportedObject, ImportedShape, assign_instance_names, normalize_name, to_world_position};
use super::{BodySize, InstanceName};
use crate::geometry::Outline;
use crate::parser::syntax::{Attribute, AttributeValue, FlagList, PositionExpression};
use crate::parser::{LevelId, Span, SpannedError, suggest_similar_name};
use glam::{DAffine2, DVec2, Vec3Swizzles};
use std::collections::BTreeSet;
use std::sync::Arc;

/// In tiles, so that the player fits a corridor one tile wide.
const PLAYER_RADIUS: f64 = 3.0 / 8.0;

/// In tiles per second.
const PLAYER_SPEED: f64 = 4.0;

impl LevelImportState {
    /// The player's radius and speed, if the map has a level.
    pub fn get_player_defaults(&self) -> Option<[AttributeValue; 2]> {
        self.cell_size.map(DVec2::min_element).map(|tile_size| {
            [AttributeValue::Radius(tile_size * PLAYER_RADIUS), AttributeValue::Speed(tile_size * PLAYER_SPEED)]
        })
    }
}

/// An object in world coordinates, with the outline that its vertices were moved to.
pub struct PlacedObject {
    source: ImportedObject,
    source_level: Arc<SourceLevel>,
    outline: Option<Outline>,
}

impl PlacedObject {
    pub fn new(mut object: ImportedObject, source_level: Arc<SourceLevel>, origin: DVec2) -> Self {
        let outline = match &mut object.shape {
            ImportedShape::Outline(_, shape) => {
                let shape = std::mem::take(shape).apply_transform(DAffine2::from_translation(origin));
                Some(Outline::from_derived_rings(&shape.rings, &shape.lines, shape.crossing))
            }
            ImportedShape::Cylinder(_, position, _) | ImportedShape::Point(position) => {
                *position += origin;
                None
            }
        };
        Self { source: object, source_level, outline }
    }
}

/// The `solid=` names that are not in `used_names`. One list may serve many levels, so such a name is an error, at
/// `span`, only if a similar name exists.
pub fn list_unmatched_names(
    solid_names: &[&str],
    used_names: &BTreeSet<String>,
    span: Span,
) -> Result<Vec<String>, SpannedError> {
    /// Each search iterates over every name in the level.
    const MAX_SEARCH_COUNT: usize = 20;
    let listed: BTreeSet<_> = solid_names.iter().copied().map(normalize_name).collect();
    let used: BTreeSet<_> = used_names.iter().map(|name| normalize_name(name)).collect();
    let unmatched: Vec<_> = solid_names.iter().filter(|name| !used.contains(&normalize_name(name))).collect();
    for name in unmatched.iter().take(MAX_SEARCH_COUNT) {
        let candidates =
            used_names.iter().filter(|other| !other.is_empty() && !listed.contains(&normalize_name(other)));
        if let Some(help) = suggest_similar_name(name, candidates.map(String::as_str)) {
            return Err(SpannedError::new(span, format!("no layer or class is named `{name}`")).with_help(help));
        }
    }
    Ok(unmatched.into_iter().map(ToString::to_string).collect())
}

impl MapBuilder {
    /// Each name starts with `prefix`. If `keeps_objects`, the objects are added to the game too.
    pub(super) fn add_level_objects(
        &mut self,
        objects: Vec<PlacedObject>,
        level: LevelId,
        prefix: &str,
        keeps_objects: bool,
    ) -> Result<(), SpannedError> {
        let sources: Vec<_> = objects.iter().map(|object| &object.source).collect();
        // `for` and `link` refer to each object by its number, before the symbol table would assign one.
        let instance_names =
            assign_instance_names(&sources, prefix, keeps_objects, &mut self.program.names, &mut self.reserved_numbers);
        for (PlacedObject { source, source_level, outline }, instance_name) in objects.into_iter().zip(instance_names) {
            let flags = self.intern_flags(&source);
            let position = self.add_imported_object(&source, outline, instance_name, flags.clone())?;
            if keeps_objects {
                let names = &mut self.program.names;
                let local_name = names.resolve_name(instance_name.name).trim_prefix(prefix).to_owned();
                self.map.game.add_object(GameObject {
                    level,
                    source_level,
                    instance_name,
                    local_name: names.intern_name(&local_name),
                    flags,
                    position,
                    is_point: source.shape.get_role().is_none(),
                    body: None,
                    source,
                });
            }
        }
        Ok(())
    }

    /// Returns the position of the new body or point.
    fn add_imported_object(
        &mut self,
        object: &ImportedObject,
        outline: Option<Outline>,
        instance_name: InstanceName,
        flags: FlagList,
    ) -> Result<glam::DVec3, SpannedError> {
        let Some(role) = object.shape.get_role() else {
            let position = to_world_position(object.shape.get_aabb().min);
            self.points.push((instance_name, PositionExpression::Coordinates(position)));
            return Ok(position);
        };
        let index = self.reserve_body(instance_name, object.span)?;
        let body = &mut self.map.bodies[index];
        body.role = role;
        if let Some(outline) = outline {
            body.set_outline(outline, 0.0, None);
        } else if let ImportedShape::Cylinder(_, position, radius) = object.shape {
            (body.position, body.size) = (to_world_position(position), BodySize::new(radius, None));
        }
        let position = to_world_position(body.position.xz());
        let mut attributes =
            object.rule_index.map(|index| self.read_rules[index].attributes.clone()).unwrap_or_default();
        attributes.push(Attribute { value: AttributeValue::Flags(flags), span: object.span });
        self.apply_attributes(index, &attributes).map(|()| position)
    }

    /// The class, the layer and the tags, each verbatim and in lower case so that `@events` selects the layer `Events`, and the
    /// flags of the `read` statement.
    fn intern_flags(&mut self, object: &ImportedObject) -> FlagList {
        let mut flags = FlagList::new();
        for text in [&object.class, &object.layer].into_iter().chain(&object.tags).filter(|text| !text.is_empty()) {
            for flag in [text, &normalize_name(text)].map(|text| self.program.names.intern_name(text)) {
                flags.extend((!flags.contains(&flag)).then_some(flag));
            }
        }
        for attribute in object.rule_index.iter().flat_map(|&index| &self.read_rules[index].attributes) {
            if let AttributeValue::Flags(added_flags) = &attribute.value {
                flags.extend(added_flags.iter().copied());
            }
        }
        flags
    }
}
