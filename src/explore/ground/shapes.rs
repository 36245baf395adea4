//! The shapes that matter to a claim, and the heights at which the player's relation to one of them changes.

use crate::explore::slice::{Slice, Variable, Zone};
use crate::geometry::{Aabb, Bvh, Footprint, SpatialQuery, Sweep, TOLERANCE};
use crate::map::{BodyId, Bounds, Ground, RoomId};
use crate::world::{ColliderId, State, World};
use glam::{DVec2, Vec3Swizzles};
use rustc_hash::FxHashSet;

/// The positions of the player's center at which a disc of `radius` overlaps `footprint`.
pub struct GroundShape<'m> {
    pub footprint: Footprint<'m>,
    pub radius: f64,
    /// `None` for a zone or a border of the world.
    pub collider: Option<ColliderId>,
    pub zone: Option<Zone>,
    /// It blocks the player in every state and at every height.
    pub is_barrier: bool,
    /// It is a barrier in which the partition needs no regions.
    pub is_impassable: bool,
    /// A relevant rule or a goal can detect that the player enters or leaves it.
    pub is_observed: bool,
    /// The player may be able to stand on it.
    pub is_climbable: bool,
}

impl GroundShape<'_> {
    pub fn get_body(&self) -> Option<BodyId> {
        self.collider?.get_body()
    }

    pub fn get_aabb(&self) -> Aabb {
        self.footprint.get_aabb().expand_by_margin(self.radius)
    }

    /// The unit vector that points out of the shape at `point`, which is on its border.
    pub fn compute_normal(&self, point: DVec2) -> DVec2 {
        (point - self.footprint.find_closest_point(point)).normalize_or_zero()
    }

    /// Whether a point of the segment is in the shape, once that is grown by `margin`.
    pub fn intersects_segment(&self, [start, end]: [DVec2; 2], margin: f64) -> bool {
        let radius = self.radius + margin;
        self.footprint.overlaps(start, radius)
            || self
                .footprint
                .find_overlap_interval(&Sweep { origin: start, displacement: end - start, radius })
                .is_some()
    }
}

pub struct ShapeSet<'m> {
    pub shapes: Vec<GroundShape<'m>>,
    /// In ascending order: each critical y of the player, and one value in each interval that they delimit.
    pub heights: Vec<f64>,
    /// The highest step that the player climbs.
    pub max_step_height: f64,
    /// The bodies of the shapes that are observed.
    pub observed_bodies: FxHashSet<BodyId>,
    index: Bvh,
}

/// The y range of a collider, and how high the player climbs onto it.
fn get_extent(world: &World, collider: ColliderId, [room_step, body_step]: [f64; 2]) -> (f64, f64, f64) {
    let map = world.map();
    match collider {
        ColliderId::Body(id) => {
            let body = &map.bodies[id.index()];
            (body.position.y + body.size.bottom_offset, body.position.y + body.size.top_offset, body_step)
        }
        ColliderId::Wall(index) => (map.walls[index as usize].bottom_y, map.walls[index as usize].top_y, room_step),
        ColliderId::Room(id) => (map.get_room(id).ceiling_y, map.get_room(id).floor_y, room_step),
    }
}

impl<'m> ShapeSet<'m> {
    /// `borders` are the edges of the map's `bounds` box.
    pub fn collect(
        world: &World<'m>,
        player: BodyId,
        slice: &Slice,
        borders: impl Iterator<Item = Footprint<'m>>,
    ) -> Self {
        let (map, radius) = (world.map(), world.get_size(player).radius);
        let written: FxHashSet<_> = slice.iter_effects().flat_map(|effects| &effects.writes).collect();
        let tested: FxHashSet<_> = slice.iter_effects().flat_map(|effects| &effects.tested_contacts).collect();
        let create_shape = |footprint, collider, is_observed, is_barrier| GroundShape {
            footprint,
            radius,
            collider: Some(collider),
            zone: None,
            is_barrier,
            is_impassable: false,
            is_observed,
            is_climbable: false,
        };
        let mut shapes = Vec::new();
        for id in slice.iter_collidable_bodies() {
            let (body, is_constant) = (&map.bodies[id.index()], !written.contains(&Variable::Body(id)));
            let is_oneway = map.get_attributes(id).oneway_direction.is_some();
            let is_observed = slice.is_contact_observed(id) || tested.contains(&id);
            if (body.is_solid() || is_observed) && (!is_constant || world.state(id) == State::Present) {
                let disc = Footprint::Disc { center: body.position.xz(), radius: body.size.radius };
                let footprint = body.outline.as_deref().map_or(disc, Footprint::Outline);
                let is_barrier = is_constant && body.is_solid() && !is_oneway;
                shapes.push(create_shape(footprint, ColliderId::Body(id), is_observed, is_barrier));
            }
        }
        for (index, wall) in (0..).zip(&map.walls) {
            shapes.push(create_shape(Footprint::Edge(&wall.edge), ColliderId::Wall(index), false, true));
        }
        for (index, room) in (0..).zip(&map.rooms) {
            shapes.push(create_shape(Footprint::Outline(&room.outline), ColliderId::Room(RoomId(index)), false, false));
        }
        let bounding_rooms = map.rooms.iter().filter(|_| map.settings.bounds == Bounds::Rooms);
        let mut zones = Vec::new();
        for &zone in slice.iter_effects().flat_map(|effects| &effects.zones) {
            if !zones.contains(&zone) {
                zones.push(zone);
            }
        }
        let zones = zones.into_iter().map(|zone| match zone {
            Zone::Disc(center, radius) => (Footprint::Disc { center, radius }, Some(zone)),
            Zone::Room(id) => (Footprint::Outline(&map.get_room(id).outline), Some(zone)),
        });
        let borders = borders.chain(bounding_rooms.map(|room| Footprint::Outline(&room.outline)));
        for (footprint, zone) in zones.chain(borders.map(|border| (border, None))) {
            shapes.push(GroundShape {
                footprint,
                radius: 2.0 * TOLERANCE,
                collider: None,
                zone,
                is_barrier: false,
                is_impassable: false,
                is_observed: true,
                is_climbable: false,
            });
        }
        let index = Bvh::new(shapes.iter().map(GroundShape::get_aabb).zip(0..));
        let observed_bodies =
            shapes.iter().filter(|shape| shape.is_observed).filter_map(GroundShape::get_body).collect();
        let max_step_height = world.get_step_heights(player).into_iter().fold(0.0, f64::max);
        let mut set = Self { shapes, heights: Vec::new(), max_step_height, observed_bodies, index };
        set.classify_heights(world, player, slice);
        set
    }

    /// Clears `is_barrier` where the player could pass over or under a shape, sets `is_impassable`, and lists the `heights`.
    fn classify_heights(&mut self, world: &World, player: BodyId, slice: &Slice) {
        let (map, size, steps) = (world.map(), world.get_size(player), world.get_step_heights(player));
        let placements =
            slice.iter_destinations().chain([world.position(player)]).map(|position| position.y + size.bottom_offset);
        let mut floors: Vec<_> = placements.chain([world.get_last_floor(player)]).collect();
        floors.extend(map.rooms.iter().filter(|room| !room.is_raised_block()).map(|room| room.floor_y));
        floors.extend(if let Ground::Height(y) = map.settings.ground { Some(y) } else { None });
        let is_solid = |collider: &ColliderId| collider.get_body().is_none_or(|id| map.bodies[id.index()].is_solid());
        let solids = self.shapes.iter().filter_map(|shape| shape.collider).filter(is_solid);
        let mut extents: Vec<_> = solids.map(|collider| get_extent(world, collider, steps)).collect();
        extents.sort_by(|a, b| a.1.total_cmp(&b.1));

        // The range of the player's feet. A jump overshoots its height by less than the step of one frame.
        let jump_height = map.get_attributes(player).jump_height;
        let max_rise = self.max_step_height + 1.1 * jump_height + 4.0 * TOLERANCE;
        let mut max_y = floors.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let mut min_y = floors.iter().copied().fold(f64::INFINITY, f64::min);
        for &(bottom, top, _) in &extents {
            if top <= max_y + max_rise {
                (min_y, max_y) = (min_y.min(bottom).min(top), max_y.max(top));
            }
        }
        if map.settings.ground == Ground::None {
            min_y = f64::NEG_INFINITY;
        }

        // An observed solid can be touched where it is flush with a wall, which needs a region behind that surface.
        let observed_solids: Vec<_> = (self.shapes.iter())
            .filter(|shape| shape.is_observed && shape.collider.as_ref().is_some_and(is_solid))
            .map(GroundShape::get_aabb)
            .collect();
        let mut levels = floors;
        for shape in &mut self.shapes {
            let Some(collider) = shape.collider else { continue };
            let ((bottom, top, step), aabb) = (get_extent(world, collider, steps), shape.get_aabb());
            shape.is_climbable =
                is_solid(&collider) && (top <= max_y + max_rise || matches!(collider, ColliderId::Room(_)));
            shape.is_barrier &= top > max_y + max_rise && bottom < min_y + size.get_height() - 4.0 * TOLERANCE;
            shape.is_impassable =
                shape.is_barrier && !shape.is_observed && !observed_solids.iter().any(|solid| solid.intersects(aabb));
            if !shape.is_impassable {
                levels.extend([top, top - step, bottom - size.get_height()]);
                if let ColliderId::Room(_) = collider {
                    levels.extend([bottom, bottom - step, top - size.get_height()]);
                }
            }
        }
        if let Bounds::Box { bottom_y, top_y, .. } = map.settings.bounds {
            levels.extend([bottom_y, top_y].map(|y| y + size.bottom_offset));
        }
        levels.retain(|y| y.is_finite());
        levels.iter_mut().for_each(|y| *y -= size.bottom_offset);
        levels.sort_by(f64::total_cmp);
        levels.dedup();
        self.heights = vec![levels[0] - 1.0, levels[0]];
        self.heights.extend(levels.array_windows().flat_map(|&[lower, upper]| [lower.midpoint(upper), upper]));
        self.heights.push(levels[levels.len() - 1] + 1.0);
    }

    /// Whether the entry of `heights` at `index` is a critical y, and does not stand for an interval.
    fn is_critical_height(index: usize) -> bool {
        index % 2 == 1
    }

    /// The greatest critical height that is not above `y`.
    pub fn find_critical_height(&self, y: f64) -> Option<f64> {
        let mut heights = self.heights.iter().copied().enumerate();
        heights.rfind(|&(index, height)| Self::is_critical_height(index) && height <= y).map(|entry| entry.1)
    }

    /// The entry of `heights` that stands for `y`.
    pub fn round_height(&self, y: f64) -> f64 {
        let index = self.heights.partition_point(|&height| height < y).min(self.heights.len() - 1);
        self.heights[index - usize::from(Self::is_critical_height(index) && self.heights[index] != y)]
    }

    /// Visits at least the shapes within `margin` of `segment`, with their indices.
    pub fn for_each_shape_near(
        &self,
        [start, end]: [DVec2; 2],
        margin: f64,
        mut visit: impl FnMut(usize, &GroundShape),
    ) {
        let query =
            SpatialQuery::from_sweep(&Sweep { origin: start, displacement: end - start, radius: margin + TOLERANCE });
        self.index.for_each_match(&query, |index| visit(index as usize, &self.shapes[index as usize]));
    }
}
