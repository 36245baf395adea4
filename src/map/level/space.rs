//! Joins levels into one space: their cells into common outlines, and their borders into one fence.

use super::budget::Budget;
use super::model::{
    ImportedObject, ImportedShape, LoadedLevel, ObjectSource, TileGrid, count_objects, to_world_position,
};
use super::shape::PlanarShape;
use super::summary::{LayerKind, LayerSummary, LevelSummary};
use crate::geometry::{Aabb, Bvh, SpatialQuery};
use crate::parser::syntax::{BodyRole, ReadKind, ReadRule};
use crate::parser::{MAX_NUMBER, Span, SpannedError};
use glam::{DAffine2, DVec2};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::collections::hash_map::Entry;

/// One level, or several that a mover can cross between.
#[derive(Default)]
pub struct LevelSpace {
    /// That of the `edge`.
    pub span: Span,
    /// Each with the index of its level. The `edge` is last, and has none.
    pub objects: Vec<(ImportedObject, Option<usize>)>,
    pub start: Option<(DVec2, Span)>,
    /// The rectangles of the levels. It is empty if one is infinite.
    pub bounds: Vec<Aabb>,
    /// The smallest of the levels.
    pub cell_size: DVec2,
    pub used_names: BTreeSet<String>,
    pub first_content_layer: Option<String>,
    /// Each in the pixels of its level.
    pub tile_grids: Vec<TileGrid>,
    layers: Vec<LayerSummary>,
}

impl LevelSpace {
    /// Each of `levels` has the position of its top left corner. `span` becomes that of the `edge`.
    pub fn from_levels(
        levels: Vec<(LoadedLevel, DVec2)>,
        span: Span,
        rules: &[ReadRule],
        budget: &mut Budget,
    ) -> Result<Self, SpannedError> {
        let iter_bounds =
            levels.iter().map(|(level, origin)| level.size.map(|size| Aabb::from_corners(*origin, origin + size)));
        let mut bounds: Vec<_> = iter_bounds.collect::<Option<_>>().unwrap_or_default();
        bounds.retain(|bounds| bounds.get_size().min_element() > 0.0);
        let cell_size = find_smallest_cell_size(levels.iter().map(|(level, _)| level.cell_size)).unwrap_or(DVec2::ONE);
        let mut space = Self { span, bounds, cell_size, ..Self::default() };
        space.add_levels(levels);
        if !space.bounds.is_empty() {
            let shape = ImportedShape::Outline(BodyRole::Solid, build_fence(&space.bounds, span, budget)?);
            let source = ObjectSource::Edge;
            space
                .objects
                .push((ImportedObject { span, name: "edge".to_owned(), source, shape, ..Default::default() }, None));
        }
        for (object, _) in &mut space.objects {
            if let Some(rule) = object.rule_index.map(|index| &rules[index]).filter(|rule| rule.kind != ReadKind::Point)
            {
                let role = if rule.kind == ReadKind::Solid { BodyRole::Solid } else { BodyRole::Trigger };
                object.shape = std::mem::take(&mut object.shape).apply_inset(rule.inset, role);
            }
            if !Aabb::from_circle(DVec2::ZERO, MAX_NUMBER).contains(object.shape.get_aabb()) {
                return Err(SpannedError::new(object.span, "this object extends past the limit of ±10^9 pixels"));
            }
        }
        Ok(space)
    }

    /// The cells of layers with one name become one object, at the first of them.
    fn add_levels(&mut self, levels: Vec<(LoadedLevel, DVec2)>) {
        let (mut object_indices, mut seen_layers) = (FxHashMap::default(), FxHashSet::default());
        let (is_single, mut joined_indices) = (levels.len() == 1, BTreeSet::new());
        for (level_index, (level, origin)) in levels.into_iter().enumerate() {
            self.start = self.start.or(level.start.map(|(position, span)| (position + origin, span)));
            self.first_content_layer = self.first_content_layer.take().or(level.first_content_layer);
            self.tile_grids.extend(level.tile_grids);
            self.used_names.extend(level.used_names);
            for mut object in level.objects {
                object.shape = object.shape.translate_shape(origin);
                object.rectangle = object.rectangle.map(|rectangle| rectangle.translate(origin));
                if !is_single && matches!(object.source, ObjectSource::Layer) {
                    match object_indices.entry((object.layer.clone(), object.class.clone(), object.rule_index)) {
                        Entry::Vacant(entry) => _ = entry.insert(self.objects.len()),
                        Entry::Occupied(entry) => {
                            if let (ImportedShape::Outline(_, joined), ImportedShape::Outline(_, shape)) =
                                (&mut self.objects[*entry.get()].0.shape, object.shape)
                            {
                                joined.append_shape(shape);
                            }
                            joined_indices.insert(*entry.get());
                            continue;
                        }
                    }
                }
                self.objects.push((object, Some(level_index)));
            }
            let is_new = |layer: &LayerSummary| is_single || seen_layers.insert((layer.name.clone(), layer.kind));
            self.layers.extend(level.layers.into_iter().filter(is_new));
        }
        for index in joined_indices {
            if let ImportedShape::Outline(_, shape) = &mut self.objects[index].0.shape {
                *shape = std::mem::take(shape).merge_rings();
            }
        }
        if !is_single {
            self.recount_layers();
        }
    }

    fn recount_layers(&mut self) {
        let mut objects_by_layer = FxHashMap::<_, Vec<_>>::default();
        for (object, _) in &self.objects {
            let is_object_layer = matches!(object.source, ObjectSource::Object);
            objects_by_layer.entry((object.layer.as_str(), is_object_layer)).or_default().push(object);
        }
        for layer in self.layers.iter_mut().filter(|layer| layer.kind != LayerKind::Image) {
            let objects = objects_by_layer.get(&(layer.name.as_str(), layer.kind == LayerKind::Objects));
            layer.gave = count_objects(objects.into_iter().flatten().copied());
        }
    }

    pub fn create_summary(&self, file: String, unmatched: Vec<String>) -> LevelSummary {
        let gave = count_objects(self.objects.iter().map(|(object, _)| object));
        let player = self.start.map(|(position, _)| to_world_position(position));
        LevelSummary { file, gave, player, layers: self.layers.clone(), unmatched }
    }
}

/// The first of `sizes` with the shortest side.
pub fn find_smallest_cell_size(sizes: impl Iterator<Item = DVec2>) -> Option<DVec2> {
    sizes.min_by(|a, b| a.min_element().total_cmp(&b.min_element()))
}

/// The outline of the union of `rectangles`, as closed polylines.
fn build_fence(rectangles: &[Aabb], span: Span, budget: &mut Budget) -> Result<PlanarShape, SpannedError> {
    let mut rings = vec![rectangles[0].get_corners().to_vec()];
    if rectangles.len() > 1 {
        // Shared sides cancel only between rectangles that do not overlap, so each loses what earlier ones cover.
        let bvh = Bvh::new(rectangles.iter().copied().zip(0..));
        for (index, &rectangle) in rectangles.iter().enumerate().skip(1) {
            let (mut pieces, mut earlier_indices) = (vec![rectangle], Vec::new());
            bvh.for_each_match(&SpatialQuery::from_aabb(rectangle), |other| {
                earlier_indices.extend(Some(other as usize).filter(|&other| other < index))
            });
            earlier_indices.sort_unstable();
            for other in earlier_indices {
                budget.consume_edge_pairs(pieces.len().max(1), span)?;
                pieces = pieces.into_iter().flat_map(|piece| subtract_rectangle(piece, rectangles[other])).collect();
            }
            rings.extend(pieces.into_iter().map(|piece| piece.get_corners().to_vec()));
        }
        rings = PlanarShape { rings, ..PlanarShape::default() }.merge_rings().rings;
    }
    rings.iter_mut().for_each(|ring| ring.push(ring[0]));
    Ok(PlanarShape { lines: rings, ..PlanarShape::default() })
}

/// The part of `outer` that is outside `hole`, as up to four rectangles.
fn subtract_rectangle(outer: Aabb, hole: Aabb) -> Vec<Aabb> {
    let (min, max) = (hole.min.max(outer.min), hole.max.min(outer.max));
    if !min.cmplt(max).all() {
        return vec![outer];
    }
    let pieces = [
        Aabb { min: outer.min, max: outer.max.with_y(min.y) },
        Aabb { min: outer.min.with_y(max.y), max: outer.max },
        Aabb { min: min.with_x(outer.min.x), max: max.with_x(min.x) },
        Aabb { min: min.with_x(max.x), max: max.with_x(outer.max.x) },
    ];
    pieces.into_iter().filter(|piece| piece.min.cmplt(piece.max).all()).collect()
}

impl ImportedShape {
    fn translate_shape(self, offset: DVec2) -> Self {
        match self {
            _ if offset == DVec2::ZERO => self,
            Self::Outline(role, shape) => {
                Self::Outline(role, shape.apply_transform(DAffine2::from_translation(offset)))
            }
            Self::Cylinder(role, center, radius) => Self::Cylinder(role, center + offset, radius),
            Self::Point(position) => Self::Point(position + offset),
        }
    }
}
