//! The bodies of a world: where each is, its attributes, and how it is about to move.

mod motion;

use super::body::{BodyState, Mover, NO_INDEX, ReplaySource, State, Support};
use super::change_log::{BodyChange, ChangeLog};
use super::collision_filter::CollisionFilter;
use super::follower_hierarchy::FollowerHierarchy;
use crate::geometry::{Aabb, Edge, Footprint, Outline, TOLERANCE};
use crate::map::{
    AttributesId, BodyAttributes, BodyDefinition, BodyId, BodyRef, BodySize, Frame, InstanceName, Map, RecordedEvent,
};
use crate::world::prefetch::prefetch;
use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::collections::BTreeSet;

pub type BodyIds = SmallVec<BodyId, 4>;

/// An outline where it is declared. A lone edge is copied, which saves its readers two cache misses.
#[derive(Clone)]
struct ColliderShape<'m> {
    outline: &'m Outline,
    edge: Option<Edge>,
    origin: DVec2,
}

/// Every speed here is in units a frame.
#[derive(Clone)]
pub struct BodySet<'m> {
    pub map: &'m Map,
    pub frame: Frame,
    pub fps: u32,
    /// Units a frame squared.
    pub gravity: f64,
    bodies: Vec<BodyState>,
    /// By body, its x and z.
    pub ground_positions: Vec<DVec2>,
    /// By body, its attributes while they are as declared.
    attribute_ids: Vec<AttributesId>,
    changed_attributes: FxHashMap<BodyId, BodyAttributes>,
    shapes: Vec<ColliderShape<'m>>,
    /// For each spawned body, the one that it is a copy of, and its number among those of its name.
    spawns: Vec<(BodyId, u32)>,
    /// How many of those are movers, and how many of these are removed.
    pub spawned_mover_count: usize,
    pub removed_spawned_mover_count: usize,
    movers: Vec<Mover>,
    /// By mover, as far as the last that has had a free velocity.
    velocities: Vec<DVec3>,
    /// For walkers whose next move has bends, the displacements of its segments.
    pub bent_steps: FxHashMap<BodyId, Vec<DVec2>>,
    /// For replayed bodies whose next move is not one plain step, the positions that it passes through.
    pub replay_paths: FxHashMap<BodyId, Vec<DVec3>>,
    pub hierarchy: FollowerHierarchy,
    /// Whether any body has ever had a `mass=`, or a `step=`. If not, no move reads the attributes for them.
    has_any_mass: bool,
    has_any_step_height: bool,
    pub has_any_oneway: bool,
    pub has_any_platform: bool,
    /// Whether any trigger or replayed body has ever been a mover. If not, no two movers pass through each other.
    pub has_any_passable_mover: bool,
    /// The lowest top and the highest bottom that any solid has ever had.
    min_solid_top_y: f64,
    max_solid_bottom_y: f64,
    /// Those that no recording moves.
    pub platforms: BTreeSet<BodyId>,
    /// They count mutations: of any body, and of a solid that is not moving. Only their equality matters.
    pub mutation_count: u64,
    pub layout_version: u64,
    pub changes: ChangeLog,
}

impl<'m> BodySet<'m> {
    pub fn new(map: &'m Map, fps: u32) -> Self {
        let body_count = map.bodies.len();
        let mut bodies = Self {
            map,
            frame: Frame(0),
            fps,
            gravity: map.settings.gravity / (f64::from(fps) * f64::from(fps)),
            bodies: Vec::with_capacity(body_count),
            ground_positions: Vec::with_capacity(body_count),
            attribute_ids: Vec::with_capacity(body_count),
            changed_attributes: FxHashMap::default(),
            shapes: Vec::new(),
            spawns: Vec::new(),
            spawned_mover_count: 0,
            removed_spawned_mover_count: 0,
            movers: Vec::with_capacity(map.bodies.iter().filter(|body| body.is_mover()).count()),
            velocities: Vec::new(),
            bent_steps: FxHashMap::default(),
            replay_paths: FxHashMap::default(),
            hierarchy: FollowerHierarchy::default(),
            has_any_mass: false,
            has_any_step_height: false,
            has_any_oneway: false,
            has_any_platform: false,
            has_any_passable_mover: false,
            min_solid_top_y: f64::INFINITY,
            max_solid_bottom_y: f64::NEG_INFINITY,
            platforms: BTreeSet::new(),
            mutation_count: 0,
            layout_version: 0,
            changes: ChangeLog::default(),
        };
        let mut disabled = Vec::new();
        for id in (0..body_count as u32).map(BodyId) {
            bodies.insert_body(id, State::Present);
            disabled.extend(map.get_attributes(id).is_disabled.then_some(id));
            if let Some(leader) = map.find_leader(id) {
                bodies.hierarchy.set_leader(id, Some(leader));
            }
        }
        // The followers of a body that is declared `off` start disabled too.
        for id in disabled {
            for member in bodies.hierarchy.collect_subtree(id) {
                bodies.get_mut(member).state = State::Disabled;
            }
        }
        bodies
    }

    /// Adds a copy of `original` as declared. It is disabled, to be enabled once it is in position.
    pub fn insert_copy(&mut self, original: BodyId, number: u32) -> BodyId {
        self.spawns.push((original, number));

        self.insert_body(original, State::Disabled)
    }

    fn insert_body(&mut self, declared_id: BodyId, state: State) -> BodyId {
        let (id, declaration) = (BodyId(self.bodies.len() as u32), &self.map.bodies[declared_id.index()]);
        let outline_index = declaration.outline.as_deref().map_or(NO_INDEX, |outline| {
            let edge = if let [edge] = outline.get_edges() { Some(*edge) } else { None };
            self.shapes.push(ColliderShape { outline, edge, origin: declaration.position.xz() });
            self.shapes.len() as u32 - 1
        });
        self.bodies.push(BodyState {
            y: declaration.position.y,
            size: declaration.size,
            mover_index: NO_INDEX,
            outline_index,
            state,
            is_solid: declaration.is_solid(),
            is_blocking: declaration.is_solid(),
            is_platform: false,
            is_oneway: false,
        });
        self.ground_positions.push(declaration.position.xz());
        self.attribute_ids.push(declaration.attributes_id);
        self.record_heights(id);
        let attributes = &self.map.attributes[declaration.attributes_id];
        self.update_derived_flags(id);
        // In a trace, a still body becomes a mover at some later step.
        if declaration.is_mover() || self.find_replay_source(id) == Some(ReplaySource::Log) {
            self.convert_to_mover(id);
            if let Some(velocity) = attributes.velocity
                && self.get_mover(id).replay.is_none()
            {
                self.store_velocity(id, self.add_velocity(id, DVec3::ZERO, velocity));
            }
        }
        id
    }

    /// After a change of the body's attributes, or its conversion to a mover.
    fn update_derived_flags(&mut self, id: BodyId) {
        let (body, replay) = (*self.get(id), self.find_mover(id).and_then(|mover| mover.replay));
        let attributes @ &BodyAttributes { mass, step_height, oneway_direction, .. } = self.get_attributes(id);
        let is_blocking = body.is_solid && replay != Some(ReplaySource::Log);
        let is_platform = is_blocking && body.is_mover() && self.get_declaration(id).can_be_platform(attributes);
        *self.get_mut(id) = BodyState { is_blocking, is_platform, is_oneway: oneway_direction.is_some(), ..body };
        if is_platform != body.is_platform && replay.is_none() {
            _ = self.platforms.remove(&id) || self.platforms.insert(id);
        }
        self.has_any_platform |= is_platform;
        self.has_any_mass |= mass.is_some();
        self.has_any_step_height |= step_height.is_some();
        self.has_any_oneway |= oneway_direction.is_some();
        self.has_any_passable_mover |= body.is_mover() && (!body.is_solid || replay.is_some());
    }

    fn find_replay_source(&self, id: BodyId) -> Option<ReplaySource> {
        let tracks = Some(&self.map.replay.tracks).filter(|tracks| !tracks.is_empty())?;
        let track = &tracks[self.map.replay.find_track(self.get_body_ref(id))?];
        Some(if track.is_trace { ReplaySource::Trace } else { ReplaySource::Log })
    }

    pub fn convert_to_mover(&mut self, id: BodyId) {
        let support = Support { last_floor: self.get(id).get_bottom_y(), ..Support::default() };
        if self.find_spawn(id).is_some() {
            self.spawned_mover_count += 1;
            self.removed_spawned_mover_count += usize::from(self.get(id).state == State::Removed);
        }
        self.get_mut(id).mover_index = self.movers.len() as u32;
        self.movers.push(Mover { support, replay: self.find_replay_source(id), ..Mover::default() });
        self.update_derived_flags(id);
    }

    pub fn count(&self) -> usize {
        self.bodies.len()
    }

    pub fn iter_ids(&self) -> impl Iterator<Item = BodyId> + Clone + use<> {
        (0..self.bodies.len() as u32).map(BodyId)
    }

    /// The player, then the rest as declared.
    pub fn iter_ids_in_turn_order(&self) -> impl Iterator<Item = BodyId> + use<> {
        let player = self.map.player;
        player.into_iter().chain(self.iter_ids().filter(move |&id| Some(id) != player))
    }

    /// The sort key of [`iter_ids_in_turn_order`](Self::iter_ids_in_turn_order).
    pub fn get_turn_order(&self, id: BodyId) -> (bool, BodyId) {
        (Some(id) != self.map.player, id)
    }

    pub fn get(&self, id: BodyId) -> &BodyState {
        &self.bodies[id.index()]
    }

    pub fn get_mut(&mut self, id: BodyId) -> &mut BodyState {
        &mut self.bodies[id.index()]
    }

    pub fn get_ground_position(&self, id: BodyId) -> DVec2 {
        self.ground_positions[id.index()]
    }

    pub fn get_position(&self, id: BodyId) -> DVec3 {
        let ground = self.get_ground_position(id);
        DVec3::new(ground.x, self.get(id).y, ground.y)
    }

    pub fn set_position(&mut self, id: BodyId, position: DVec3) {
        self.ground_positions[id.index()] = position.xz();
        if std::mem::replace(&mut self.get_mut(id).y, position.y) != position.y {
            self.record_heights(id);
        }
    }

    pub fn set_state(&mut self, id: BodyId, state: State) {
        let previous = std::mem::replace(&mut self.get_mut(id).state, state);
        if self.find_spawn(id).is_some() && self.get(id).is_mover() {
            self.removed_spawned_mover_count += usize::from(state == State::Removed);
            self.removed_spawned_mover_count -= usize::from(previous == State::Removed);
        }
    }

    pub fn set_size(&mut self, id: BodyId, size: BodySize) {
        self.get_mut(id).size = size;
        self.record_heights(id);
    }

    fn record_heights(&mut self, id: BodyId) {
        let body = *self.get(id);
        if body.is_solid {
            self.min_solid_top_y = self.min_solid_top_y.min(body.get_top_y());
            self.max_solid_bottom_y = self.max_solid_bottom_y.max(body.get_bottom_y());
        }
    }

    /// True only if this is a solid that can meet the other solids in no other way than by a move into their sides.
    pub fn is_beside_all_solids(&self, id: BodyId) -> bool {
        let body = self.get(id);
        body.is_solid
            && !self.has_any_oneway
            && self.map.replay.tracks.is_empty()
            && self.min_solid_top_y > body.get_bottom_y() + 2.0 * TOLERANCE
            && self.max_solid_bottom_y < body.get_top_y() - 2.0 * TOLERANCE
    }

    pub fn get_attributes(&self, id: BodyId) -> &BodyAttributes {
        self.map.attributes.get(self.attribute_ids[id.index()]).unwrap_or_else(|| &self.changed_attributes[&id])
    }

    /// `None` restores the declared attributes.
    pub fn set_attributes(&mut self, id: BodyId, attributes: Option<BodyAttributes>) {
        (self.attribute_ids[id.index()], _) = match attributes {
            None => (self.get_declaration(id).attributes_id, self.changed_attributes.remove(&id)),
            Some(changed) => (AttributesId::NONE, self.changed_attributes.insert(id, changed)),
        };
        self.update_derived_flags(id);
    }

    /// Equal for bodies that have the same declared attributes; `None` if a `change` has replaced them.
    pub fn get_attributes_id(&self, id: BodyId) -> Option<AttributesId> {
        Some(self.attribute_ids[id.index()]).filter(|&id| id != AttributesId::NONE)
    }

    pub fn get_filter(&self, id: BodyId) -> CollisionFilter {
        CollisionFilter::new(self.get(id).is_solid, self.get_attributes(id), &self.map.filter_flags)
    }

    pub fn has_mass(&self, id: BodyId) -> bool {
        self.has_any_mass && self.get_attributes(id).mass.is_some() && !self.get(id).is_platform
    }

    pub fn has_any_mass(&self) -> bool {
        self.has_any_mass
    }

    pub fn get_step_height(&self, id: BodyId) -> Option<f64> {
        if self.has_any_step_height { self.get_attributes(id).step_height } else { None }
    }

    /// Itself, or the body that it was spawned from.
    pub fn get_declared_id(&self, id: BodyId) -> BodyId {
        self.find_spawn(id).map_or(id, |(original, _)| original)
    }

    fn find_spawn(&self, id: BodyId) -> Option<(BodyId, u32)> {
        id.index().checked_sub(self.map.bodies.len()).map(|index| self.spawns[index])
    }

    pub fn get_declaration(&self, id: BodyId) -> &'m BodyDefinition {
        &self.map.bodies[self.get_declared_id(id).index()]
    }

    pub fn get_declared_attributes(&self, id: BodyId) -> &'m BodyAttributes {
        self.map.get_attributes(self.get_declared_id(id))
    }

    pub fn get_label(&self, id: BodyId) -> InstanceName {
        let label = self.get_declaration(id).instance_name;
        self.find_spawn(id).map_or(label, |(_, number)| InstanceName { number, ..label })
    }

    pub fn get_body_ref(&self, id: BodyId) -> BodyRef {
        self.find_spawn(id)
            .map_or(BodyRef::Declared(id), |(_, number)| BodyRef::Spawned(self.get_label(id).name, number))
    }

    #[inline(always)]
    pub fn get_footprint(&self, id: BodyId) -> Footprint<'_> {
        self.get_footprint_at(id, self.get_ground_position(id))
    }

    /// The body's shape, translated to `position`.
    #[inline(always)]
    pub fn get_footprint_at(&self, id: BodyId, position: DVec2) -> Footprint<'_> {
        let body = self.get(id);
        match self.shapes.get(body.outline_index as usize) {
            None => Footprint::Disc { center: position, radius: body.size.radius },
            Some(shape) if position != shape.origin => Footprint::Translated(shape.outline, position - shape.origin),
            Some(ColliderShape { edge: Some(edge), .. }) => Footprint::Edge(edge),
            Some(shape) => Footprint::Outline(shape.outline),
        }
    }

    /// A box's or polygon's outline, and the position at which that is declared.
    #[inline(always)]
    pub fn get_outline(&self, id: BodyId) -> Option<(&'m Outline, DVec2)> {
        self.shapes.get(self.get(id).outline_index as usize).map(|shape| (shape.outline, shape.origin))
    }

    /// Covers the body and what is tangent to it.
    pub fn get_aabb(&self, id: BodyId) -> Aabb {
        self.get_footprint(id).get_aabb().expand_by_margin(TOLERANCE)
    }

    pub fn find_mover(&self, id: BodyId) -> Option<&Mover> {
        self.movers.get(self.get(id).mover_index as usize)
    }

    pub fn get_mover(&self, id: BodyId) -> &Mover {
        &self.movers[self.get(id).mover_index as usize]
    }

    pub fn get_mover_mut(&mut self, id: BodyId) -> &mut Mover {
        &mut self.movers[self.bodies[id.index()].mover_index as usize]
    }

    pub fn set_leader(&mut self, id: BodyId, leader: Option<BodyId>) {
        if self.hierarchy.get_leader(id) != leader {
            // Its subtree can now collide with its former leaders, and no longer with its new ones.
            let mut affected = self.hierarchy.collect_subtree(id);
            affected.extend(self.hierarchy.iter_ancestors(id));
            self.hierarchy.set_leader(id, leader);
            affected.extend(self.hierarchy.iter_ancestors(id));
            self.changes.bodies.extend(affected.into_iter().map(|id| (id, BodyChange::Structure)));
        }
    }

    /// Whether `solid` lets in a mover that meets it with this `displacement`.
    pub fn admits(&self, solid: BodyId, displacement: DVec2) -> bool {
        self.get(solid).is_oneway
            && self.get_attributes(solid).oneway_direction.is_some_and(|direction| direction.dot(displacement) > 0.0)
    }

    /// Whether it follows the y of its `goto` and `walk` steps.
    pub fn is_flying(&self, id: BodyId) -> bool {
        self.get(id).has_outline() || self.get_attributes(id).is_flying
    }

    /// Whether no room or still solid blocks this mover.
    pub fn is_unblockable(&self, id: BodyId) -> bool {
        !self.get(id).is_solid || self.get(id).is_platform || self.get_mover(id).replay.is_some()
    }

    /// Whether `other` can neither stop nor carry the mover `id`.
    #[inline(always)]
    pub fn passes_through(&self, id: BodyId, other: BodyId) -> bool {
        !self.get(other).is_blocking || !self.get(id).is_solid || self.get_mover(id).replay.is_some()
    }

    /// Whether floors and gravity, not its steps, decide the mover's y.
    pub fn obeys_gravity(&self, id: BodyId) -> bool {
        !self.is_unblockable(id) && !self.get_attributes(id).is_flying
    }

    /// Whether its position comes from a trace, directly or through its leaders.
    pub fn is_traced(&self, id: BodyId) -> bool {
        !self.map.replay.events.is_empty()
            && self
                .find_mover(self.hierarchy.get_root(id))
                .is_some_and(|mover| mover.replay == Some(ReplaySource::Trace))
    }

    /// The events of this frame whose actor is `id` in a replayed trace.
    pub fn get_recorded_events(&self, id: BodyId) -> &'m [RecordedEvent] {
        self.map.get_recorded_events(self.get_body_ref(id), self.frame, self.fps)
    }

    #[inline(always)]
    pub fn prefetch_body(&self, id: BodyId) {
        prefetch(&self.bodies, id.index());
        prefetch(&self.ground_positions, id.index());
    }

    #[inline(always)]
    pub fn prefetch_shape(&self, id: BodyId) {
        prefetch(&self.shapes, self.get(id).outline_index.cast_signed().max(0) as usize);
    }

    #[inline(always)]
    pub fn prefetch_mover(&self, id: BodyId) {
        let index = self.get(id).mover_index as usize;
        prefetch(&self.movers, index);
        if !self.velocities.is_empty() {
            prefetch(&self.velocities, index);
        }
    }
}
