//! The history of one body: its shape, and the changes of its position and state.

use super::track::KeyframeTrack;
use crate::geometry::{Aabb, Footprint, Outline};
use crate::map::{BodyId, BodySize, Frame, Map};
use crate::parser::Name;
use crate::world::{State, World};
use glam::{DVec2, DVec3, Vec3Swizzles};
use std::sync::Arc;

/// The precision of a trace, and the tolerance of a track until the keyframe budget is exceeded.
pub const MIN_TOLERANCE: f64 = 0.001;

/// The state and radius of a body from `frame` on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Appearance {
    pub frame: Frame,
    pub state: State,
    pub radius: f64,
}

pub struct BodyHistory {
    pub name: String,
    /// The name without its instance number.
    pub base_name: Name,
    pub is_solid: bool,
    pub is_link: bool,
    /// Whether it is the `other` body of a logged event.
    pub has_interaction: bool,
    /// `None` for a cylinder.
    pub outline: Option<Arc<Outline>>,
    /// The position at which `outline` is declared.
    pub outline_origin: DVec2,
    /// As declared.
    pub size: BodySize,
    /// Its latest `oneway=`, as a unit vector.
    pub oneway_direction: Option<DVec2>,
    /// Whether it was a mover on any frame.
    pub is_mover: bool,
    /// Whether the filter selects it. An unselected body is static context, or shares an event with a selected one.
    pub is_selected: bool,
    pub track: KeyframeTrack,
    /// Never empty. The body is not drawn before the frame of the first element.
    pub appearances: Vec<Appearance>,
}

impl Appearance {
    fn from_world(world: &World, id: BodyId) -> Self {
        Self { frame: world.frame(), state: world.state(id), radius: world.get_size(id).radius }
    }
}

impl BodyHistory {
    /// The body `id` as `map` declares it, from frame 0 on.
    pub fn from_declaration(map: &Map, id: BodyId, is_selected: bool) -> Self {
        let (definition, attributes) = (&map.bodies[id.index()], map.get_attributes(id));
        let mut track = KeyframeTrack::new(MIN_TOLERANCE);
        track.record_position(Frame(0), definition.position);
        let state = if attributes.is_disabled { State::Disabled } else { State::Present };
        Self {
            name: definition.instance_name.format_name(&map.names).into_owned(),
            base_name: definition.instance_name.name,
            has_interaction: false,
            is_solid: definition.is_solid(),
            is_link: map.game.links_by_body.contains_key(&id),
            outline: definition.outline.clone(),
            outline_origin: definition.position.xz(),
            size: definition.size,
            oneway_direction: attributes.oneway_direction.map(DVec2::normalize),
            is_mover: definition.is_mover(),
            is_selected,
            track,
            appearances: vec![Appearance { frame: Frame(0), state, radius: definition.size.radius }],
        }
    }

    /// The body `id` from the current frame on. Its track is empty.
    pub fn from_world(world: &World, id: BodyId, is_selected: bool) -> Self {
        Self {
            name: world.name(id).into_owned(),
            oneway_direction: world.get_oneway_direction(id).map(DVec2::normalize),
            is_mover: world.is_mover(id),
            track: KeyframeTrack::new(MIN_TOLERANCE),
            appearances: vec![Appearance::from_world(world, id)],
            ..Self::from_declaration(world.map(), world.get_declared_id(id), is_selected)
        }
    }

    /// Records the appearance of body `id` at the end of the current frame, and returns whether it changed.
    pub fn update_appearance(&mut self, world: &World, id: BodyId) -> bool {
        let (current, previous) = (Appearance::from_world(world, id), self.get_last_appearance());
        let is_changed = (current.state, current.radius) != (previous.state, previous.radius);
        self.oneway_direction = world.get_oneway_direction(id).map(DVec2::normalize);
        self.appearances.extend(is_changed.then_some(current));
        is_changed
    }

    pub fn get_last_appearance(&self) -> Appearance {
        self.appearances[self.appearances.len() - 1]
    }

    /// Its shape at `position`. A cylinder has the given `radius`.
    pub fn get_footprint(&self, position: DVec2, radius: f64) -> Footprint<'_> {
        self.outline.as_deref().map_or(Footprint::Disc { center: position, radius }, |outline| {
            Footprint::Translated(outline, position - self.outline_origin)
        })
    }

    /// Returns its AABB at the first position that satisfies `is_included`.
    pub fn compute_initial_aabb(&self, is_included: impl Fn(DVec3) -> bool) -> Option<Aabb> {
        let keyframe = self.track.get_keyframes().iter().find(|keyframe| is_included(keyframe.position))?;
        Some(self.get_footprint(keyframe.position.xz(), self.appearances[0].radius).get_aabb())
    }

    /// Returns the union of its AABBs at the positions that satisfy `is_included`.
    pub fn compute_swept_aabb(&self, is_included: impl Fn(DVec3) -> bool) -> Aabb {
        let radius = self.appearances.iter().map(|appearance| appearance.radius).fold(0.0, f64::max);
        let keyframes = self.track.get_keyframes().iter().filter(|keyframe| is_included(keyframe.position));
        let aabbs = keyframes.map(|keyframe| self.get_footprint(keyframe.position.xz(), radius).get_aabb());
        aabbs.fold(Aabb::EMPTY, Aabb::union)
    }
}
