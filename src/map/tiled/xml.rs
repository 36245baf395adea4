//! Tiled's XML files: `.tmx` levels, `.tsx` tilesets and `.tx` templates.

use super::TiledResult;
use super::element::{ChildKind, Element, ElementVisitor, SHAPE_KINDS, ScalarValue, TileData, parse_number};
use super::xml_markup::XmlMarkup;
use crate::map::level::{MAX_NAME_LENGTH, Property};
use crate::parser::{SourceFile, Span, SpannedError};
use glam::DVec2;
use roxmltree::{Document, Node, ParsingOptions};
use std::borrow::Cow;

#[derive(Clone, Copy)]
struct XmlElement<'a> {
    node: Node<'a, 'a>,
    source: &'a SourceFile,
    /// The text that `node` was parsed from.
    markup: &'a XmlMarkup<'a>,
}

pub fn visit_root(source: &SourceFile, visit: ElementVisitor) -> TiledResult<()> {
    let text = source.text.trim_start();
    let markup = XmlMarkup::new(text);
    // Old levels declare a document type, so that is allowed, but an entity can expand without bound.
    if markup.text.contains("<!DOCTYPE")
        && let Some(entity) = text.matches("<!ENTITY").next()
    {
        let message = "XML entities are rejected, since there is no limit to how far they expand; Tiled writes none";
        return Err(SpannedError::new(source.get_span(entity), message));
    }
    // The whole text is parsed only for the position of an error.
    let document = parse_document(&markup.text)
        .map_err(|error| convert_xml_error(source, text, &parse_document(text).err().unwrap_or(error)))?;
    visit(&XmlElement { node: document.root_element(), source, markup: &markup })
}

fn parse_document(text: &str) -> Result<Document<'_>, roxmltree::Error> {
    Document::parse_with_options(text, ParsingOptions { allow_dtd: true, ..ParsingOptions::default() })
}

fn convert_xml_error(source: &SourceFile, text: &str, error: &roxmltree::Error) -> SpannedError {
    use roxmltree::Error::{UnclosedRootNode, UnexpectedEndOfStream};
    let position = error.pos();
    let remaining_text = if matches!(error, UnclosedRootNode | UnexpectedEndOfStream) {
        &text[text.trim_end().len()..]
    } else {
        let line = text.split('\n').nth(position.row as usize - 1).unwrap_or(text);
        &line[line.char_indices().nth(position.col as usize - 1).map_or(line.len(), |(offset, _)| offset)..]
    };
    let error = error.to_string().replace(&format!(" at {position}"), "");
    SpannedError::new(source.get_span(&remaining_text[..0]), format!("this is not well-formed XML: {error}"))
}

impl<'a> XmlElement<'a> {
    fn iter_children(self, tags: &[&str]) -> impl Iterator<Item = Self> {
        let nodes = self.node.children().filter(|node| node.is_element() && tags.contains(&node.tag_name().name()));
        nodes.map(move |node| Self { node, ..self })
    }

    fn find_child(self, tag: &str) -> Option<Self> {
        self.iter_children(&[tag]).next()
    }

    /// The element that specifies the tile encoding of a layer or chunk.
    fn find_data_element(self) -> Option<Self> {
        match self.node.has_tag_name("chunk") {
            true => self.node.parent().map(|node| Self { node, ..self }),
            false => self.find_child("data"),
        }
    }

    /// Concatenates the text nodes, which comments may separate.
    fn get_text(self) -> Cow<'a, str> {
        let fragments = self.node.children().filter(Node::is_text).filter_map(|node| node.text());
        let payload = self.markup.get_payload(self.node.range().start);
        fragments.fold(Cow::Borrowed(payload), |text, fragment| text + fragment)
    }

    fn get_attribute(self, key: &str) -> Option<ScalarValue<'a>> {
        let attribute = self.node.attribute_node(key)?;
        Some(ScalarValue { text: attribute.value().into(), span: self.get_range_span(attribute.range()) })
    }

    fn get_range_span(self, range: std::ops::Range<usize>) -> Span {
        self.source.get_span(self.markup.get_source_slice(range))
    }
}

impl Element for XmlElement<'_> {
    fn get_span(&self) -> Span {
        let start = self.node.range().start;
        self.get_range_span(start..self.node.attributes().next_back().map_or(start + 1, |last| last.range().end))
    }

    fn get_kind(&self) -> Cow<'_, str> {
        self.node.tag_name().name().into()
    }

    fn get_value(&self, key: &str) -> Option<ScalarValue<'_>> {
        match key {
            "image" => self.find_child("image").map(|image| ScalarValue { text: "".into(), span: image.get_span() }),
            "imagewidth" => self.find_child("image")?.get_attribute("width"),
            "imageheight" => self.find_child("image")?.get_attribute("height"),
            "compression" => self.find_data_element()?.get_attribute(key),
            _ => self.get_attribute(key),
        }
    }

    fn for_each_child(&self, kind: ChildKind, visit: ElementVisitor) -> TiledResult<()> {
        let (parent, tags): (_, &[&str]) = match kind {
            ChildKind::Tileset => (Some(*self), &["tileset"]),
            ChildKind::Tile => (Some(*self), &["tile"]),
            ChildKind::TileOffset => (Some(*self), &["tileoffset"]),
            ChildKind::Grid => (Some(*self), &["grid"]),
            ChildKind::ObjectType => (Some(*self), &["objecttype"]),
            ChildKind::Collision => (Some(*self), &["objectgroup"]),
            ChildKind::Layer => (Some(*self), &["layer", "objectgroup", "imagelayer", "group"]),
            ChildKind::Chunk => (self.find_data_element(), &["chunk"]),
            ChildKind::Object => (Some(*self), &["object"]),
        };
        parent.into_iter().flat_map(|parent| parent.iter_children(tags)).try_for_each(|child| visit(&child))
    }

    fn get_shape_kind(&self) -> Option<&'static str> {
        let last_shape = self.iter_children(&SHAPE_KINDS).last()?;
        SHAPE_KINDS.into_iter().find(|&kind| last_shape.node.has_tag_name(kind))
    }

    fn read_vertices(&self, shape: &str) -> TiledResult<Option<Vec<DVec2>>> {
        let Some(element) = self.iter_children(&[shape]).last() else { return Ok(None) };
        let Some(points) = element.get_attribute("points") else { return Ok(Some(Vec::new())) };
        let parse_vertex =
            |pair: &str| pair.split_once(',').and_then(|(x, y)| Some(DVec2::new(parse_number(x)?, parse_number(y)?)));
        let vertices: Option<_> = points.text.split_whitespace().map(parse_vertex).collect();
        vertices.map(Some).ok_or_else(|| points.create_error("points such as `0,0 16,8`, within the limit of ±10^9"))
    }

    fn read_property(&self, name: &str) -> TiledResult<Option<String>> {
        // An object type contains its properties directly, with `default` in place of `value`.
        let lists = self.iter_children(&["properties"]).chain(self.node.has_tag_name("objecttype").then_some(*self));
        let properties = lists.flat_map(|list| list.iter_children(&["property"]));
        let has_name = |property: &Self| {
            property.node.attribute("name").is_some_and(|property_name| property_name.eq_ignore_ascii_case(name))
        };
        Ok(properties.filter(has_name).last().map(|property| {
            let value = property.node.attribute("value").or(property.node.attribute("default"));
            value.map_or_else(|| property.get_text().into_owned(), str::to_owned)
        }))
    }

    fn collect_properties(&self, prefix: &str, list: &mut Vec<Property>) -> TiledResult<()> {
        for property in self.iter_children(&["properties"]).flat_map(|parent| parent.iter_children(&["property"])) {
            let (name, kind) = (property.node.attribute("name").unwrap_or_default(), property.node.attribute("type"));
            let name = format!("{prefix}{}", name.to_lowercase());
            if kind == Some("class") && name.len() < MAX_NAME_LENGTH {
                property.collect_properties(&format!("{name}."), list)?;
            }
            let value = property.node.attribute("value").map_or_else(|| property.get_text(), Cow::Borrowed);
            let value = if kind == Some("class") { String::new() } else { value.into_owned() };
            list.push(Property::new(name, value, kind == Some("object")));
        }
        Ok(())
    }

    fn read_tile_data(&self) -> TiledResult<Option<TileData<'_>>> {
        let Some(data) = self.find_data_element() else { return Ok(None) };
        let container = if self.node.has_tag_name("chunk") { *self } else { data };
        if container.find_child("chunk").is_some() {
            return Ok(None);
        }
        Ok(Some(match data.get_attribute("encoding").filter(|encoding| !encoding.text.is_empty()) {
            None => {
                let read_id = |tile: Self| Ok(<dyn Element>::read_tile_id(&tile, "gid")?.unwrap_or(0));
                TileData::Numbers(container.iter_children(&["tile"]).map(read_id).collect::<TiledResult<_>>()?)
            }
            Some(encoding) if encoding.text == "csv" => TileData::Csv(container.get_text()),
            Some(encoding) if encoding.text == "base64" => TileData::Base64(container.get_text()),
            Some(encoding) => return Err(encoding.create_error("`csv` or `base64` as the encoding")),
        }))
    }
}
