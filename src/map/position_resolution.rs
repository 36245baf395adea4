//! Resolves named positions in dependency order, and builds the shapes that use them.

use super::builder::{MapBuilder, UnresolvedBody};
use super::symbol_table::{InstanceNumbering, ReservedNumbers};
use super::{BodyDefinition, BodySize, Bounds, NamedPoint};
use crate::geometry::{Aabb, Outline};
use crate::parser::syntax::{BodyRole, BodySelector, PositionExpression, SelectorKey, ShapeDeclaration};
use crate::parser::{DEFAULT_HEIGHT, Span, SpannedError};
use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;
use std::sync::Arc;

impl ShapeDeclaration {
    pub(super) fn get_positions(&self) -> &[PositionExpression] {
        match self {
            Self::Cylinder { position, .. } | Self::Model { position, .. } | Self::Box { center: position, .. } => {
                std::slice::from_ref(position)
            }
            Self::Polygon(positions) | Self::Fence(positions) => positions,
        }
    }

    fn get_positions_mut(&mut self) -> &mut [PositionExpression] {
        match self {
            Self::Cylinder { position, .. } | Self::Model { position, .. } | Self::Box { center: position, .. } => {
                std::slice::from_mut(position)
            }
            Self::Polygon(positions) | Self::Fence(positions) => positions,
        }
    }
}

/// An unresolved name has already been reported as an error, so its coordinates are arbitrary.
fn get_coordinates(position: &PositionExpression) -> DVec3 {
    if let PositionExpression::Coordinates(coordinates) = *position { coordinates } else { DVec3::ZERO }
}

impl BodyDefinition {
    /// Sets the position and shape. The size of a model is already set.
    #[inline(always)]
    pub(super) fn set_shape(&mut self, shape: &ShapeDeclaration) -> Result<(), SpannedError> {
        let &ShapeDeclaration::Cylinder { ref position, radius, height } = shape else {
            return self.set_non_cylinder_shape(shape);
        };
        (self.position, self.size) = (get_coordinates(position), BodySize::new(radius, height));
        Ok(())
    }

    fn set_non_cylinder_shape(&mut self, shape: &ShapeDeclaration) -> Result<(), SpannedError> {
        let default_height = (self.role != BodyRole::Trigger).then_some(DEFAULT_HEIGHT);
        let get_base_y = |positions: &[PositionExpression]| {
            positions.iter().map(|position| get_coordinates(position).y).fold(f64::INFINITY, f64::min)
        };
        let get_vertices = |positions: &[PositionExpression]| {
            positions.iter().map(|position| get_coordinates(position).xz()).collect::<Vec<DVec2>>()
        };
        let create_box = |a: DVec3, b: DVec3| Outline::from_polygon(&Aabb::from_corners(a.xz(), b.xz()).get_corners());
        match shape {
            ShapeDeclaration::Cylinder { position, .. } | ShapeDeclaration::Model { position, .. } => {
                self.position = get_coordinates(position)
            }
            ShapeDeclaration::Box { center: position, half_extents } => {
                self.set_outline(
                    create_box(get_coordinates(position) - *half_extents, get_coordinates(position) + *half_extents),
                    get_coordinates(position).y - half_extents.y,
                    Some(2.0 * half_extents.y),
                );
            }
            ShapeDeclaration::Polygon(positions) if positions.len() == 2 => {
                let (a, b) = (get_coordinates(&positions[0]), get_coordinates(&positions[1]));
                self.set_outline(
                    create_box(a, b),
                    get_base_y(positions),
                    if a.y == b.y { default_height } else { Some((a.y - b.y).abs()) },
                );
            }
            ShapeDeclaration::Polygon(positions) => {
                self.set_outline(Outline::from_polygon(&get_vertices(positions)), get_base_y(positions), default_height)
            }
            ShapeDeclaration::Fence(positions) => self.set_outline(
                Outline::from_polyline(&get_vertices(positions)),
                get_base_y(positions),
                default_height,
            ),
        }
        if self.size.radius > 0.0 {
            return Ok(());
        }
        Err(SpannedError::new(self.span, "this shape has no size: seen from above, its places are all the same"))
    }

    /// If `height` is `None`, the body is vertically unbounded.
    pub(super) fn set_outline(&mut self, outline: Outline, base_y: f64, height: Option<f64>) {
        self.position = DVec3::new(outline.get_center().x, base_y, outline.get_center().y);
        self.size = BodySize::new(outline.compute_bounding_radius(), height);
        self.outline = Some(Arc::new(outline));
    }
}

/// A body or point whose position may be a name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum PendingItem {
    /// An index into the unresolved bodies.
    Body(usize),
    Point(usize),
}

#[derive(Clone, Copy, PartialEq)]
enum VisitState {
    InProgress,
    Resolved,
}

struct PositionResolver {
    unresolved_bodies: Vec<UnresolvedBody>,
    point_indices: FxHashMap<SelectorKey, usize>,
    visit_states: FxHashMap<PendingItem, VisitState>,
}

enum PositionLookup {
    Resolved(DVec3),
    DependsOn(PendingItem),
}

impl MapBuilder {
    /// Uses an explicit stack, because forward references can form long dependency chains.
    pub(super) fn resolve_positions(&mut self) {
        let mut resolver = PositionResolver {
            unresolved_bodies: std::mem::take(&mut self.unresolved_bodies),
            point_indices: self.index_named_positions(),
            visit_states: FxHashMap::default(),
        };
        let pending_items = (0..resolver.unresolved_bodies.len())
            .map(PendingItem::Body)
            .chain((0..self.points.len()).map(PendingItem::Point));
        let mut stack: Vec<_> = pending_items.rev().map(|item| (item, 0)).collect();
        while let Some((item, position_index)) = stack.pop() {
            if position_index == 0
                && *resolver.visit_states.entry(item).or_insert(VisitState::InProgress) == VisitState::Resolved
            {
                continue;
            }
            let Some(&mut position) = self.get_pending_positions(&mut resolver, item).get_mut(position_index) else {
                self.finish_pending_item(&resolver, item);
                resolver.visit_states.insert(item, VisitState::Resolved);
                continue;
            };
            match self.look_up_position(&resolver, position) {
                Ok(PositionLookup::DependsOn(dependency)) => stack.extend([(item, position_index), (dependency, 0)]),
                Ok(PositionLookup::Resolved(coordinates)) => {
                    self.get_pending_positions(&mut resolver, item)[position_index] =
                        PositionExpression::Coordinates(coordinates);
                    stack.push((item, position_index + 1));
                }
                Err(error) => {
                    self.program.errors.extend(error);
                    self.get_pending_positions(&mut resolver, item)[position_index] =
                        PositionExpression::Coordinates(DVec3::splat(position_index as f64 + 0.5));
                    stack.push((item, position_index + 1));
                }
            }
        }
        for (&selector_key, &index) in &resolver.point_indices {
            self.map.named_positions.insert(selector_key, get_coordinates(&self.points[index].1));
        }
        self.map.points = self
            .points
            .iter()
            .map(|&(instance_name, ref position)| NamedPoint { instance_name, position: get_coordinates(position) })
            .collect();
        if let Some((corner, opposite_corner, span)) = self.bounds {
            let lookups = [corner, opposite_corner].map(|position| self.look_up_position(&resolver, position));
            match lookups {
                [Ok(PositionLookup::Resolved(a)), Ok(PositionLookup::Resolved(b))] => self.set_box_bounds(a, b, span),
                lookups => self.program.errors.extend(lookups.into_iter().filter_map(Result::err).flatten()),
            }
        }
    }

    /// Records the positions of rooms, and returns the point index for each selector key.
    fn index_named_positions(&mut self) -> FxHashMap<SelectorKey, usize> {
        for room in &self.map.rooms {
            let center = room.outline.get_center();
            if let Some(name) = room.name {
                self.map.named_positions.entry(SelectorKey::Name(name)).or_insert(DVec3::new(
                    center.x,
                    room.floor_y,
                    center.y,
                ));
            }
        }
        let (mut points, mut numbering) = (FxHashMap::default(), InstanceNumbering::default());
        let explicit_points = self.points.iter().filter(|(instance_name, _)| !instance_name.is_counted());
        let reserved_numbers: ReservedNumbers =
            explicit_points.map(|(instance_name, _)| (instance_name.name, instance_name.number)).collect();
        for (index, (instance_name, _)) in self.points.iter_mut().enumerate() {
            numbering.assign_number(instance_name, &reserved_numbers);
            points.entry(SelectorKey::Name(instance_name.name)).or_insert(index);
            points.entry(SelectorKey::Numbered(instance_name.name, instance_name.number)).or_insert(index);
        }
        points
    }

    fn get_pending_positions<'a>(
        &'a mut self,
        resolver: &'a mut PositionResolver,
        item: PendingItem,
    ) -> &'a mut [PositionExpression] {
        match item {
            PendingItem::Body(item_index) => resolver.unresolved_bodies[item_index].shape.get_positions_mut(),
            PendingItem::Point(item_index) => std::slice::from_mut(&mut self.points[item_index].1),
        }
    }

    fn finish_pending_item(&mut self, resolver: &PositionResolver, item: PendingItem) {
        if let PendingItem::Body(item_index) = item {
            let UnresolvedBody { index, shape, attributes } = &resolver.unresolved_bodies[item_index];
            let result =
                self.map.bodies[*index].set_shape(shape).and_then(|()| self.apply_attributes(*index, attributes));
            self.record_error(result);
        }
    }

    /// A body shadows a point of the same name, and a point shadows a room. In a body's own position, its name
    /// (`trigger exit exit 10`) refers to the point or room.
    fn look_up_position(
        &mut self,
        resolver: &PositionResolver,
        position: PositionExpression,
    ) -> Result<PositionLookup, Option<SpannedError>> {
        let selector = match position {
            PositionExpression::Coordinates(coordinates) => return Ok(PositionLookup::Resolved(coordinates)),
            PositionExpression::Named(selector) => selector,
        };
        let selector_key = self.require_selector_key(selector)?;
        let look_up_item = |item: PendingItem, coordinates: DVec3| match resolver.visit_states.get(&item) {
            None => Some(PositionLookup::DependsOn(item)),
            Some(VisitState::Resolved) => Some(PositionLookup::Resolved(coordinates)),
            Some(VisitState::InProgress) => None,
        };
        let body = self.select_bodies(selector_key).first().map(|id| id.index()).map(|index| {
            let position = self.map.bodies[index].position;
            let unresolved_body =
                resolver.unresolved_bodies.binary_search_by_key(&index, |unresolved_body| unresolved_body.index);
            unresolved_body.map_or(Some(PositionLookup::Resolved(position)), |item_index| {
                look_up_item(PendingItem::Body(item_index), position)
            })
        });
        let point = resolver.point_indices.get(&selector_key).map(|&item_index| {
            look_up_item(PendingItem::Point(item_index), get_coordinates(&self.points[item_index].1))
        });
        let room =
            self.map.named_positions.get(&selector_key).map(|&coordinates| PositionLookup::Resolved(coordinates));
        let is_circular = body.is_some() || point.is_some();
        body.flatten().or(point.flatten()).or(room).ok_or_else(|| match is_circular {
            true => Some(SpannedError::new(selector.span, "this position depends on itself")),
            false => self.create_unknown_position_error(selector, selector_key),
        })
    }

    pub(super) fn require_selector_key(&self, selector: BodySelector) -> Result<SelectorKey, SpannedError> {
        selector.get_key().ok_or_else(|| {
            SpannedError::new(selector.span, "`self`, `$1` and `$2` mean something only in a block's steps")
        })
    }

    fn set_box_bounds(&mut self, a: DVec3, b: DVec3, span: Span) {
        if a.x == b.x || a.z == b.z {
            self.program
                .errors
                .push(SpannedError::new(span, "these bounds have zero area: the corners must differ in x and z"));
        }
        let (bottom, top) = if a.y == b.y { (f64::NEG_INFINITY, f64::INFINITY) } else { (a.y.min(b.y), a.y.max(b.y)) };
        self.map.settings.bounds =
            Bounds::Box { aabb: Aabb::from_corners(a.xz(), b.xz()), bottom_y: bottom, top_y: top };
    }
}
