//! Tiled's JSON files: `.tmj` levels, `.tsj` tilesets and `.tj` templates.
//!
//! Values remain slices of the file until they are read, so each has a span, even in a single-line file.

use super::TiledResult;
use super::element::{ChildKind, Element, ElementVisitor, SHAPE_KINDS, ScalarValue, TileData};
use crate::map::json_error::parse_json;
use crate::map::level::{MAX_NAME_LENGTH, Property};
use crate::parser::{MAX_NUMBER, SourceFile, Span, SpannedError};
use glam::DVec2;
use serde::Deserialize;
use serde_json::value::RawValue;
use std::borrow::Cow;
use std::collections::BTreeMap;

struct JsonElement<'a> {
    source: &'a SourceFile,
    text: &'a str,
    fields: BTreeMap<String, &'a RawValue>,
    /// Before Tiled 1.2, a tile's id was its key.
    key: Option<String>,
}

pub fn visit_root(source: &SourceFile, visit: ElementVisitor) -> TiledResult<()> {
    visit(&JsonElement::new(source, source.text.trim())?)
}

impl<'a> JsonElement<'a> {
    fn new(source: &'a SourceFile, text: &'a str) -> TiledResult<Self> {
        Ok(Self { source, text, fields: parse_json(source, text)?, key: None })
    }

    fn get_field(&self, key: &str) -> Option<&'a str> {
        self.fields.get(key).map(|value| value.get()).filter(|&text| text != "null")
    }

    /// Visits the objects of the array at `key`, or its value if that is a single object.
    fn for_each_in_field(&self, key: &str, visit: ElementVisitor) -> TiledResult<()> {
        match self.get_field(key) {
            Some(object_text) if object_text.starts_with('{') => visit(&Self::new(self.source, object_text)?),
            Some(list) => parse_json::<Vec<&RawValue>>(self.source, list)?
                .iter()
                .try_for_each(|item| visit(&Self::new(self.source, item.get())?)),
            None => Ok(()),
        }
    }

    /// Appends each field as a property.
    fn collect_members(&self, prefix: &str, list: &mut Vec<Property>) -> TiledResult<()> {
        let mut values = self.fields.keys().filter_map(|key| Some((key, self.get_value(key)?)));
        values.try_for_each(|(key, value)| self.add_property(format!("{prefix}{key}"), value, false, list))
    }

    fn add_property(
        &self,
        name: String,
        value: ScalarValue,
        is_reference: bool,
        list: &mut Vec<Property>,
    ) -> TiledResult<()> {
        let value = match value.text {
            // A string is unquoted into an owned value, so a borrowed one is a slice of the file.
            Cow::Borrowed(text) if text.starts_with('{') => {
                if name.len() < MAX_NAME_LENGTH {
                    JsonElement::new(self.source, text)?.collect_members(&format!("{name}."), list)?;
                }
                String::new()
            }
            text => text.into_owned(),
        };
        list.push(Property::new(name.to_lowercase(), value, is_reference));
        Ok(())
    }

    /// Before Tiled 1.2, tiles and their properties were two objects with ids for keys.
    fn for_each_keyed_tile(&self, visit: ElementVisitor) -> TiledResult<()> {
        let parse_id_map =
            |key| parse_json::<BTreeMap<String, &RawValue>>(self.source, self.get_field(key).unwrap_or("{}"));
        for (id, tile) in parse_id_map("tiles")? {
            visit(&Self { key: Some(id), ..Self::new(self.source, tile.get())? })?;
        }
        parse_id_map("tileproperties")?.into_iter().try_for_each(|(id, properties)| {
            let fields = BTreeMap::from([("properties".to_owned(), properties)]);
            visit(&Self { source: self.source, text: properties.get(), fields, key: Some(id) })
        })
    }
}

impl Element for JsonElement<'_> {
    fn get_span(&self) -> Span {
        let name = self.get_field("name").filter(|&name| name != "\"\"");
        self.source.get_span(name.unwrap_or(&self.text[..1]))
    }

    fn get_kind(&self) -> Cow<'_, str> {
        self.get_value("type").map(|value| value.text).unwrap_or_default()
    }

    fn get_value(&self, key: &str) -> Option<ScalarValue<'_>> {
        if let ("id", Some(id)) = (key, &self.key) {
            return Some(ScalarValue { text: id.into(), span: self.get_span() });
        }
        let raw = self.get_field(key)?;
        let unquoted = raw.starts_with('"').then(|| serde_json::from_str(raw).ok()).flatten();
        Some(ScalarValue { text: unquoted.map_or(raw.into(), Cow::Owned), span: self.source.get_span(raw) })
    }

    fn for_each_child(&self, kind: ChildKind, visit: ElementVisitor) -> TiledResult<()> {
        let keys: &[&str] = match kind {
            ChildKind::Tile if !self.get_field("tiles").is_some_and(|tiles| tiles.starts_with('[')) => {
                return self.for_each_keyed_tile(visit);
            }
            ChildKind::Tile => &["tiles"],
            ChildKind::Tileset => &["tilesets", "tileset"],
            ChildKind::TileOffset => &["tileoffset"],
            ChildKind::Grid => &["grid"],
            ChildKind::ObjectType => &[],
            ChildKind::Collision => &["objectgroup"],
            ChildKind::Layer => &["layers"],
            ChildKind::Chunk => &["chunks"],
            ChildKind::Object => &["objects", "object"],
        };
        keys.iter().try_for_each(|key| self.for_each_in_field(key, visit))
    }

    fn find_null(&self, key: &str) -> Option<Span> {
        self.fields
            .get(key)
            .map(|value| value.get())
            .filter(|&text| text == "null")
            .map(|text| self.source.get_span(text))
    }

    fn get_shape_kind(&self) -> Option<&'static str> {
        SHAPE_KINDS.into_iter().find(|&kind| {
            self.get_value(kind).is_some_and(|value| match kind {
                "text" => value.text.starts_with('{'),
                _ => !matches!(&*value.text, "" | "0" | "false"),
            })
        })
    }

    fn read_vertices(&self, shape: &str) -> TiledResult<Option<Vec<DVec2>>> {
        #[derive(Deserialize)]
        #[serde(expecting = "a point")]
        struct JsonPoint {
            x: f64,
            y: f64,
        }
        let Some(list) = self.get_field(shape) else { return Ok(None) };
        let vertices: Vec<_> =
            parse_json::<Vec<JsonPoint>>(self.source, list)?.iter().map(|point| DVec2::new(point.x, point.y)).collect();
        if vertices.iter().any(|vertex| vertex.abs().max_element() > MAX_NUMBER) {
            return Err(SpannedError::new(self.source.get_span(list), "expected points within the limit of ±10^9"));
        }
        Ok(Some(vertices))
    }

    fn read_property(&self, name: &str) -> TiledResult<Option<String>> {
        let to_text = |value: ScalarValue| value.text.into_owned();
        // Before Tiled 1.2, properties were one object with names for keys.
        if let Some(property_map) = self.get_field("properties").filter(|properties| properties.starts_with('{')) {
            let property_map = Self::new(self.source, property_map)?;
            let key = property_map.fields.keys().find(|key| key.eq_ignore_ascii_case(name));
            return Ok(key.and_then(|key| property_map.get_value(key)).map(to_text));
        }
        let mut property_value = None;
        self.for_each_in_field("properties", &mut |property| {
            if property_value.is_none()
                && property.get_value("name").is_some_and(|property_name| property_name.text.eq_ignore_ascii_case(name))
            {
                property_value = property.get_value("value").map(to_text);
            }
            Ok(())
        })?;
        Ok(property_value)
    }

    fn collect_properties(&self, prefix: &str, list: &mut Vec<Property>) -> TiledResult<()> {
        if let Some(property_map) = self.get_field("properties").filter(|properties| properties.starts_with('{')) {
            return Self::new(self.source, property_map)?.collect_members(prefix, list);
        }
        self.for_each_in_field("properties", &mut |property| {
            let name = format!("{prefix}{}", property.get_value("name").map(|name| name.text).unwrap_or_default());
            let (Some(value), kind) = (property.get_value("value"), property.get_kind()) else { return Ok(()) };
            self.add_property(name, value, kind == "object", list)
        })
    }

    fn read_tile_data(&self) -> TiledResult<Option<TileData<'_>>> {
        let Some(data) = self.get_field("data") else { return Ok(None) };
        Ok(Some(match data.strip_circumfix('[', ']') {
            Some(numbers) => TileData::Csv(numbers.into()),
            None => TileData::Base64(Cow::Owned(parse_json(self.source, data)?)),
        }))
    }
}
