//! A common interface to an XML element and a JSON object, since Tiled's two formats use the same keys.

use super::TiledResult;
use crate::map::level::{Properties, Property, PropertyKind, parse_collides, sanitize_name};
use crate::parser::{MAX_NUMBER, Span, SpannedError};
use glam::DVec2;
use std::borrow::Cow;

/// A kind of child, of which an element may have any number.
#[derive(Clone, Copy)]
pub enum ChildKind {
    Tileset,
    /// A tileset's description of one tile.
    Tile,
    TileOffset,
    /// The grid that a tileset's collision shapes are drawn on.
    Grid,
    /// The group that contains a tile's collision shapes.
    Collision,
    /// A layer of any kind, including a group.
    Layer,
    Chunk,
    Object,
    /// A class in an XML file of object types.
    ObjectType,
}

/// The child elements or fields that specify an object's shape. In JSON, the first of these that is present applies.
pub const SHAPE_KINDS: [&str; 6] = ["text", "point", "capsule", "ellipse", "polyline", "polygon"];

/// An XML attribute, or a JSON field that is not an array or object.
pub struct ScalarValue<'a> {
    pub text: Cow<'a, str>,
    pub span: Span,
}

/// The encoded tiles of a layer or chunk.
pub enum TileData<'a> {
    Numbers(Vec<u32>),
    Csv(Cow<'a, str>),
    Base64(Cow<'a, str>),
}

pub type ElementVisitor<'a> = &'a mut dyn FnMut(&dyn Element) -> TiledResult<()>;

pub trait Element {
    /// The location of the start of the element.
    fn get_span(&self) -> Span;
    /// The tag of an element, or the `type` of an object.
    fn get_kind(&self) -> Cow<'_, str>;
    fn get_value(&self, key: &str) -> Option<ScalarValue<'_>>;
    fn for_each_child(&self, kind: ChildKind, visit: ElementVisitor) -> TiledResult<()>;
    /// The location of the value of `key`, if it is a JSON `null`. [`Self::get_value`] treats that as absent.
    fn find_null(&self, _key: &str) -> Option<Span> {
        None
    }
    /// One of [`SHAPE_KINDS`], or `None` if the object does not specify its shape.
    fn get_shape_kind(&self) -> Option<&'static str>;
    /// The vertices of a `polygon` or `polyline`.
    fn read_vertices(&self, shape: &str) -> TiledResult<Option<Vec<DVec2>>>;
    /// The custom property `name`, matched case-insensitively.
    fn read_property(&self, name: &str) -> TiledResult<Option<String>>;
    /// Appends the custom properties to `list`, with `prefix` before each name. A member of a class value is named
    /// `PROPERTY.MEMBER`.
    fn collect_properties(&self, prefix: &str, list: &mut Vec<Property>) -> TiledResult<()>;
    /// `None` if there are no tiles, or they are in chunks.
    fn read_tile_data(&self) -> TiledResult<Option<TileData<'_>>>;
}

impl ScalarValue<'_> {
    pub fn create_error(&self, expected: &str) -> SpannedError {
        SpannedError::new(self.span, format!("expected {expected}"))
    }
}

pub fn parse_number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.abs() <= MAX_NUMBER)
}

/// Some exporters write ids as signed, which makes those of flipped tiles negative.
pub fn parse_tile_id(text: &str) -> Option<u32> {
    text.parse().ok().or_else(|| text.parse().ok().map(i32::cast_unsigned))
}

pub fn is_true(text: &str) -> bool {
    text.trim().eq_ignore_ascii_case("true") || text.trim() == "1"
}

impl dyn Element + '_ {
    fn parse_value<T>(&self, key: &str, expected: &str, parse: impl Fn(&str) -> Option<T>) -> TiledResult<Option<T>> {
        // Scripts serialize NaN as `null`, so it is an invalid number. A null `gid` or `id` means that there is none.
        if let Some(span) = self.find_null(key).filter(|_| !matches!(key, "gid" | "id")) {
            return Err(SpannedError::new(span, format!("`{key}` is null; expected {expected}")));
        }
        let parse = |value: ScalarValue| {
            parse(&value.text).ok_or_else(|| value.create_error(&format!("{expected} for `{key}`")))
        };
        self.get_value(key).filter(|value| !value.text.is_empty()).map(parse).transpose()
    }

    pub fn read_number(&self, key: &str) -> TiledResult<Option<f64>> {
        self.parse_value(key, "a number within the limit of ±10^9", parse_number)
    }

    pub fn read_count(&self, key: &str) -> TiledResult<Option<u32>> {
        let parse_count = |text: &str| parse_number(text).filter(|number| *number >= 0.0 && number.fract() == 0.0);
        self.parse_value(key, "a whole number from 0 to the limit of 10^9", |text| {
            parse_count(text).map(|number| number as u32)
        })
    }

    pub fn read_tile_id(&self, key: &str) -> TiledResult<Option<u32>> {
        self.parse_value(key, "a tile id", parse_tile_id)
    }

    /// Reads `x_key` and `y_key`. An absent component is taken from `default`.
    pub fn read_vector(&self, x_key: &str, y_key: &str, default: DVec2) -> TiledResult<DVec2> {
        Ok(DVec2::new(self.read_number(x_key)?.unwrap_or(default.x), self.read_number(y_key)?.unwrap_or(default.y)))
    }

    pub fn has_value(&self, key: &str, expected: &str) -> bool {
        self.get_value(key).is_some_and(|value| value.text == expected)
    }

    /// The sanitized value of `key`. Blank text becomes empty.
    pub fn read_name(&self, key: &str) -> Option<String> {
        self.get_value(key).map(|value| sanitize_name(&value.text))
    }

    pub fn read_properties(&self) -> TiledResult<Properties> {
        let mut list = Vec::new();
        self.collect_properties("", &mut list)?;
        // The editor saves a reference to no object as the id 0.
        list.retain(|property| property.kind == PropertyKind::Text || !matches!(&*property.value, "" | "0"));
        Ok(Properties::new(list))
    }

    pub fn read_collides(&self) -> TiledResult<Option<bool>> {
        parse_collides(self.read_property("collides")?.as_deref(), self.get_span())
    }

    /// The class of an object or tile. Tiled 1.9 wrote `class`, and other versions write `type`.
    pub fn read_class(&self) -> Option<String> {
        ["class", "type"].iter().filter_map(|key| self.read_name(key)).find(|class| !class.is_empty())
    }
}
