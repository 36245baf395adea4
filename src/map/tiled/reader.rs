//! Reads a level, and the tilesets and templates that it references. Images are never opened.

use super::element::{ChildKind, Element, ScalarValue, is_true};
use super::level::{LayerContent, ObjectGeometry, TiledLayer, TiledLevel, TiledObject, TilesetTable};
use super::linked_files::{LevelResources, LinkedFileCache, LinkedFiles};
use super::project::{ClassDefaults, ClassUsage};
use super::{TiledResult, json, tile_decoder, xml};
use crate::map::level::{Budget, Chunk, ReadOptions, normalize_name};
use crate::parser::{MAX_NESTING_DEPTH, SourceFile, Span, SpannedError};
use glam::DVec2;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

pub struct TiledReader<'a, 'f> {
    files: &'a LinkedFiles<'f>,
    pub(super) budget: &'a mut Budget,
    solid_names: BTreeSet<String>,
    /// Whether a tile layer that is not solid can give no body, so that it need not be decoded.
    skips_scenery: bool,
    level_path: Option<PathBuf>,
    /// Loaded when a class is first looked up.
    class_defaults: Option<Arc<ClassDefaults>>,
    /// The tilesets and templates being read, outermost first.
    file_stack: Vec<PathBuf>,
}

/// Reads a document of type `kind`. The format is detected from the content, not the file extension.
fn read_document<T>(
    source: &SourceFile,
    kind: &str,
    mut read: impl FnMut(&dyn Element) -> TiledResult<T>,
) -> TiledResult<T> {
    let create_kind_error =
        |span: Span, reason: &str| SpannedError::new(span, format!("this is not a Tiled {kind}: {reason}"));
    let mut result = None;
    let mut visit = |root: &dyn Element| match &*root.get_kind() {
        actual_kind if actual_kind == kind || actual_kind.is_empty() => read(root).map(|read| result = Some(read)),
        actual_kind => Err(create_kind_error(root.get_span(), &format!("it is a `{actual_kind:.40}`"))),
    };
    match source.text.trim_start().chars().next() {
        Some('<') => xml::visit_root(source, &mut visit)?,
        Some('{') => json::visit_root(source, &mut visit)?,
        _ => {}
    }
    result.ok_or_else(|| create_kind_error(source.get_span(&source.text[..0]), "expected XML or a JSON object"))
}

impl<'a, 'f> TiledReader<'a, 'f> {
    pub fn new(files: &'a LinkedFiles<'f>, options: ReadOptions, budget: &'a mut Budget) -> Self {
        let (solid_names, skips_scenery) = (options.normalize_solid_names(), !options.needs_all_cells());
        Self {
            files,
            budget,
            solid_names,
            skips_scenery,
            level_path: None,
            class_defaults: None,
            file_stack: Vec::new(),
        }
    }

    pub fn read_level(&mut self, source: &SourceFile) -> TiledResult<TiledLevel> {
        self.level_path.clone_from(&source.path);
        read_document(source, "map", |map| self.read_map_element(map))
    }

    fn read_map_element(&mut self, map: &dyn Element) -> TiledResult<TiledLevel> {
        if map.get_kind().is_empty()
            && ["orientation", "tilewidth", "tileheight"].iter().all(|key| map.get_value(key).is_none())
        {
            let message =
                "this JSON format is not supported; expected a Tiled map, which has an `orientation` and a `tilewidth`";
            return Err(SpannedError::new(map.get_span(), message));
        }
        if let Some(orientation) = map.get_value("orientation").filter(|orientation| orientation.text != "orthogonal") {
            let message = format!("this level is {:.40}, and only orthogonal levels can be read", orientation.text);
            return Err(SpannedError::new(orientation.span, message));
        }
        let read_required_count = |key: &str, minimum: u32| {
            map.read_count(key)?.filter(|&count| count >= minimum).map(f64::from).ok_or_else(|| {
                let span = map.get_value(key).map_or(map.get_span(), |value| value.span);
                SpannedError::new(span, format!("a Tiled map needs a `{key}` of {minimum} or more"))
            })
        };
        let cell_size = DVec2::new(read_required_count("tilewidth", 1)?, read_required_count("tileheight", 1)?);
        let is_infinite = map.get_value("infinite").is_some_and(|is_infinite| is_true(&is_infinite.text));
        let size = if is_infinite {
            None
        } else {
            Some(DVec2::new(read_required_count("width", 0)?, read_required_count("height", 0)?) * cell_size)
        };
        let mut level = TiledLevel {
            span: map.get_span(),
            cell_size,
            size,
            tilesets: self.read_tileset_table(map)?,
            layers: Vec::new(),
        };
        self.skips_scenery &= level.tilesets.has_only_scenery();
        map.for_each_child(ChildKind::Layer, &mut |layer| self.read_layer(layer, &mut level, None, 0))?;
        Ok(level)
    }

    fn read_layer(
        &mut self,
        layer: &dyn Element,
        level: &mut TiledLevel,
        group_index: Option<usize>,
        depth: usize,
    ) -> TiledResult<()> {
        let span = layer.get_span();
        if depth > MAX_NESTING_DEPTH {
            return Err(SpannedError::new(
                span,
                format!("groups are nested past the limit of {MAX_NESTING_DEPTH} deep"),
            ));
        }
        let [name, class] = ["name", "class"].map(|key| layer.read_name(key).unwrap_or_default());
        let collides =
            layer.read_collides().and_then(|value| self.resolve_collides(value, ClassUsage::Layer, &class, span));
        let is_solid = [&name, &class].iter().any(|name| self.solid_names.contains(&normalize_name(name)))
            || matches!(collides, Ok(true))
            || group_index.is_some_and(|group_index| level.layers[group_index].is_solid);
        let content = match &*layer.get_kind() {
            "layer" | "tilelayer" => self.read_tiles(layer, level, self.skips_scenery && !is_solid)?,
            "objectgroup" => LayerContent::Objects(self.read_objects(layer, &level.tilesets)?),
            "imagelayer" => LayerContent::Image,
            "group" => LayerContent::Group,
            _ => {
                let message = "expected a layer whose `type` is `tilelayer`, `objectgroup`, `imagelayer` or `group`";
                return Err(SpannedError::new(span, message));
            }
        };
        let inherited_offset = group_index.map_or(DVec2::ZERO, |group_index| level.layers[group_index].offset);
        let offset = inherited_offset + layer.read_vector("offsetx", "offsety", DVec2::ZERO)?;
        collides?;
        let index = level.layers.len();
        level.layers.push(TiledLayer { span, name, class, is_solid, offset, content });
        layer.for_each_child(ChildKind::Layer, &mut |child_layer| {
            self.read_layer(child_layer, level, Some(index), depth + 1)
        })
    }

    /// If `is_scenery`, the layer is decoded only where a scan cannot validate it.
    fn read_tiles(&mut self, layer: &dyn Element, level: &TiledLevel, is_scenery: bool) -> TiledResult<LayerContent> {
        let compression = layer.get_value("compression").map(|value| value.text).unwrap_or_default();
        let level_dimensions =
            (level.size.unwrap_or_default() / level.cell_size).to_array().map(|cell_count| cell_count as u32);
        let (mut chunks, mut scenery) = (Vec::new(), None);
        let layer_origin = layer.read_vector("x", "y", DVec2::ZERO)?;
        let mut read_chunk = |chunk: &dyn Element, [x_key, y_key]: [&str; 2], may_skip: bool| {
            let Some(payload) = chunk.read_tile_data()? else { return Ok(false) };
            let (width, height) = (
                chunk.read_count("width")?.unwrap_or(level_dimensions[0]),
                chunk.read_count("height")?.unwrap_or(level_dimensions[1]),
            );
            self.budget.consume_tiles(u64::from(width) * u64::from(height), chunk.get_span())?;
            let cell_count = width as usize * height as usize;
            scenery =
                (may_skip && cell_count > 0).then(|| tile_decoder::scan_for_tiles(&payload, cell_count)).flatten();
            let ids = match scenery {
                Some(_) => Vec::new(),
                None => tile_decoder::decode_tile_ids(payload, &compression, cell_count).map_err(|error| {
                    let name = layer.read_name("name").unwrap_or_default();
                    SpannedError::new(chunk.get_span(), format!("cannot read the tile data of layer `{name}`: {error}"))
                })?,
            };
            let origin = layer_origin + chunk.read_vector(x_key, y_key, DVec2::ZERO)?;
            chunks.extend((!ids.is_empty()).then_some(Chunk { origin, width: width as usize, keys: ids }));
            Ok(!chunks.is_empty() || scenery.is_some())
        };
        let has_data = read_chunk(layer, ["startx", "starty"], is_scenery)?;
        if !has_data {
            layer.for_each_child(ChildKind::Chunk, &mut |chunk| read_chunk(chunk, ["x", "y"], false).map(drop))?;
        }
        if has_overlapping_chunks(&chunks) {
            return Err(SpannedError::new(
                layer.get_span(),
                "two chunks of this layer overlap; expected each cell in one chunk",
            ));
        }
        Ok(scenery.map_or(LayerContent::Tiles(chunks), |has_tiles| LayerContent::Scenery { has_tiles }))
    }

    pub(super) fn read_objects(
        &mut self,
        parent: &dyn Element,
        tilesets: &TilesetTable,
    ) -> TiledResult<Vec<TiledObject>> {
        let mut objects = Vec::new();
        parent.for_each_child(ChildKind::Object, &mut |element| {
            let object = self.read_object(element, tilesets)?;
            self.budget.consume_vertices(object.get_max_vertex_count(), object.span)?;
            objects.push(object);
            Ok(())
        })?;
        Ok(objects)
    }

    fn read_object(&mut self, object: &dyn Element, tilesets: &TilesetTable) -> TiledResult<TiledObject> {
        let span = object.get_span();
        let template_file = object.get_value("template").filter(|file| !file.text.is_empty());
        let has_template = template_file.is_some();
        let template = template_file.map(|file| self.load_template(&file)).transpose()?.unwrap_or_default();
        let object_tile = tilesets.resolve_tile(object.read_tile_id("gid")?.unwrap_or(0), span)?;
        let geometry = match (object_tile, read_geometry(object)?, template.geometry) {
            (Some(tile_instance), ..) | (None, _, ObjectGeometry::Tile(tile_instance)) => {
                ObjectGeometry::Tile(tile_instance)
            }
            (None, Some(geometry), _) | (None, None, geometry) => geometry,
        };
        let tile = if let ObjectGeometry::Tile(tile_instance) = &geometry { tile_instance.get_tile() } else { None };
        let inherited_class = tile.filter(|_| !has_template).map_or(template.class, |tile| tile.class.clone());
        let class = object.read_class().unwrap_or(inherited_class);
        let object_collides = object.read_collides()?.or(template.explicit_collides);
        let explicit_collides = object_collides.or(tile.and_then(|tile| tile.explicit_collides));
        let collides = self.resolve_collides(explicit_collides, ClassUsage::Object, &class, span)?;
        let properties = object.read_properties()?.inherit_from(&template.properties);
        let properties = tile.iter().fold(properties, |properties, tile| properties.inherit_from(&tile.properties));
        let size = object.read_vector("width", "height", DVec2::ZERO)?;
        Ok(TiledObject {
            span,
            id: object.read_count("id")?.filter(|&id| id > 0),
            // As in Tiled, an empty name, or a size with a side of 0 or less, does not override the template's.
            name: object.read_name("name").filter(|name| !name.is_empty()).unwrap_or(template.name),
            size: if has_template && size.min_element() <= 0.0 { template.size } else { size },
            class,
            position: object.read_vector("x", "y", DVec2::ZERO)?,
            rotation: object.read_number("rotation")?.unwrap_or(template.rotation),
            geometry,
            properties,
            explicit_collides: object_collides,
            collides,
        })
    }

    fn load_template(&mut self, file: &ScalarValue) -> TiledResult<TiledObject> {
        self.load_linked_file(file, "template", |resources| &mut resources.templates, Self::read_template_object)
    }

    fn read_template_object(&mut self, template: &dyn Element) -> TiledResult<TiledObject> {
        let tilesets = self.read_tileset_table(template)?;
        let object = self.read_objects(template, &tilesets)?.into_iter().next();
        object.ok_or_else(|| SpannedError::new(template.get_span(), "this template has no object"))
    }

    /// The value of `collides`: `explicit_value`, else the default that the project defines for `class`, else false.
    pub(super) fn resolve_collides(
        &mut self,
        explicit_value: Option<bool>,
        usage: ClassUsage,
        class: &str,
        span: Span,
    ) -> TiledResult<bool> {
        if explicit_value.is_some() || class.is_empty() {
            return Ok(explicit_value == Some(true));
        }
        Ok(self.load_class_defaults(span)?.and_then(|defaults| defaults.get_collides(usage, class)) == Some(true))
    }

    fn load_class_defaults(&mut self, span: Span) -> TiledResult<Option<&Arc<ClassDefaults>>> {
        if let (None, Some(path)) = (&self.class_defaults, &self.level_path) {
            self.class_defaults = Some(self.files.load_class_defaults(path, span)?);
        }
        Ok(self.class_defaults.as_ref())
    }

    pub(super) fn resolve_path(&self, file: &ScalarValue) -> PathBuf {
        self.files.resolve_path(file.span, &file.text)
    }

    /// Reads a tileset or template once, and caches it by canonical path.
    pub(super) fn load_linked_file<T: Clone>(
        &mut self,
        file: &ScalarValue,
        kind: &str,
        get_cache: fn(&mut LevelResources) -> &mut LinkedFileCache<T>,
        read_root: fn(&mut Self, &dyn Element) -> TiledResult<T>,
    ) -> TiledResult<T> {
        let path = self.resolve_path(file);
        let (name, canonical_path) = (path.display().to_string(), self.files.canonicalize_path(&path));
        // An invalid project is an error only if the file has a class, which `resolve_collides` then reports.
        let defaults = self.load_class_defaults(file.span).ok().flatten();
        let cache_key = (canonical_path.clone(), defaults.map_or(0, |defaults| Arc::as_ptr(defaults).addr()));
        if let Some(loaded) = get_cache(self.files.lock_state().resources).get(&cache_key) {
            return Ok(loaded.clone());
        }
        let create_error = |message: String| SpannedError::new(file.span, message);
        if self.file_stack.contains(&canonical_path) {
            return Err(create_error(format!("{kind} cycle: `{name}` references itself")));
        }
        if self.file_stack.len() >= MAX_NESTING_DEPTH {
            return Err(create_error(format!(
                "templates and tilesets are nested past the limit of {MAX_NESTING_DEPTH} deep"
            )));
        }
        let source = self
            .files
            .read_source(path)
            .map_err(|error| create_error(format!("cannot read {kind} `{name}`: {error}")))?;
        self.file_stack.push(canonical_path);
        let loaded = read_document(&source, kind, |root| read_root(self, root));
        self.file_stack.pop();
        loaded.inspect(|loaded| _ = get_cache(self.files.lock_state().resources).insert(cache_key, loaded.clone()))
    }
}

/// Sweeps by column, with the row ranges of the chunks that the sweep line intersects.
fn has_overlapping_chunks(chunks: &[Chunk]) -> bool {
    let mut events = Vec::new();
    for chunk in chunks {
        let [left, top] = chunk.origin.to_array().map(|coordinate| coordinate as i64);
        let bottom = top + (chunk.keys.len() / chunk.width) as i64;
        events.extend([(left, true, top, bottom), (left + chunk.width as i64, false, top, bottom)]);
    }
    events.sort_unstable();
    let mut row_ranges = BTreeMap::new();
    for (_, is_start, top, bottom) in events {
        if !is_start {
            row_ranges.remove(&top);
        } else if row_ranges.range(..bottom).next_back().is_some_and(|(_, &other_bottom)| other_bottom > top) {
            return true;
        } else {
            row_ranges.insert(top, bottom);
        }
    }
    false
}

/// The shape that an object specifies, other than by a tile.
fn read_geometry(object: &dyn Element) -> TiledResult<Option<ObjectGeometry>> {
    Ok(match object.get_shape_kind() {
        Some("text") => Some(ObjectGeometry::Text),
        Some("point") => Some(ObjectGeometry::Point),
        Some("capsule") => Some(ObjectGeometry::Capsule),
        Some("ellipse") => Some(ObjectGeometry::Ellipse),
        Some(kind @ "polyline") => {
            object.read_vertices(kind)?.map(|vertices| ObjectGeometry::Polyline(vertices.into()))
        }
        Some(kind) => object.read_vertices(kind)?.map(|vertices| ObjectGeometry::Polygon(vertices.into())),
        None => None,
    })
}
