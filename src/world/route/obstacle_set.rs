//! The solids that a visibility graph is built from.

use super::navigation_profile::NavigationProfile;
use crate::geometry::{Aabb, TOLERANCE, fast_max, fast_min};
use crate::map::{BodyId, BodySize, Ground};
use crate::world::broad_phase::SpaceView;
use crate::world::motion::ShapeCaster;
use crate::world::state::BodySet;
use glam::{DVec2, DVec3};

/// All that a graph depends on of one solid.
#[derive(Clone, Copy, PartialEq)]
pub struct PlacedSolid {
    pub id: BodyId,
    position: DVec3,
    size: BodySize,
    is_blocking: bool,
    oneway_direction: Option<DVec2>,
}

/// It includes the absent solids that would only block, such as open doors, so that a graph stays valid when one comes
/// or goes.
pub struct ObstacleSet {
    pub solids: Vec<PlacedSolid>,
    /// For each of `solids`.
    pub is_enabled: Vec<bool>,
    /// The lowest surface that may be stood on.
    pub min_floor_y: f64,
    /// The highest top of a solid that the agent could get onto by steps, jumps or drops.
    pub max_top_y: f64,
    /// The highest top of a solid that it could jump over.
    pub max_cleared_y: f64,
}

impl ObstacleSet {
    /// With a `window`, it has only the present solids within the agent's radius of that.
    pub fn new(view: SpaceView, id: BodyId, profile: &NavigationProfile, window: Option<Aabb>) -> Self {
        let (bodies, window) =
            (view.bodies, window.map(|window| window.expand_by_margin(view.bodies.get(id).size.radius)));
        let is_candidate = |&other: &BodyId| {
            profile.may_be_obstacle(bodies, other)
                && view.can_collide(id, other)
                && window
                    .is_none_or(|window| bodies.get(other).is_present() && window.intersects(bodies.get_aabb(other)))
        };
        let is_enabled = |other: BodyId| bodies.get(other).is_present() && profile.is_obstacle(bodies, other);
        let mut ids: Vec<_> = bodies.iter_ids().filter(is_candidate).collect();
        let tops = ids.iter().filter(|&&other| is_enabled(other)).map(|&other| bodies.get(other).get_top_y());
        let (min_floor_y, max_top_y) = find_floor_range(view, id, profile, tops.collect());
        let max_cleared_y = max_top_y + profile.jump.map_or(0.0, |jump| jump.height);
        let mut set = Self { solids: Vec::new(), is_enabled: Vec::new(), min_floor_y, max_top_y, max_cleared_y };
        ids.retain(|&other| {
            is_enabled(other) || other.index() < bodies.map.bodies.len() && set.is_impassable(bodies, other)
        });
        let create_solid = |&id: &BodyId| {
            let (body, oneway_direction) = (bodies.get(id), bodies.get_attributes(id).oneway_direction);
            PlacedSolid {
                id,
                position: bodies.get_position(id),
                size: body.size,
                is_blocking: body.is_blocking,
                oneway_direction,
            }
        };
        (set.solids, set.is_enabled) =
            (ids.iter().map(create_solid).collect(), ids.into_iter().map(is_enabled).collect());
        set
    }

    /// Whether `solid` can be neither stood on, nor jumped over, nor passed in one direction.
    pub fn is_impassable(&self, bodies: &BodySet, solid: BodyId) -> bool {
        bodies.get(solid).get_top_y() > self.max_cleared_y && !bodies.get(solid).is_oneway
    }

    /// The indices of the solids that are enabled in only one of the sets. `None` if the sets differ in anything but
    /// the presence of impassable solids.
    pub fn list_toggled(&self, other: &Self) -> Option<Vec<usize>> {
        let is_same =
            self.solids == other.solids && (self.min_floor_y, self.max_top_y) == (other.min_floor_y, other.max_top_y);
        let indices = (0..self.solids.len()).filter(|&index| self.is_enabled[index] != other.is_enabled[index]);
        is_same.then(|| indices.collect())
    }
}

/// The lowest surface and the highest reachable one, where `tops` are those of the solids.
fn find_floor_range(view: SpaceView, id: BodyId, profile: &NavigationProfile, mut tops: Vec<f64>) -> (f64, f64) {
    let ground_y = if let Ground::Height(y) = view.bodies.map.settings.ground { Some(y) } else { None };
    let room_floors = view.space.rooms.iter().map(|room| room.floor_y);
    let floors = room_floors.chain(ground_y).chain(profile.plane_y).chain(profile.platform_y);
    let step_height = ShapeCaster::new(view, id, &mut Vec::new(), true).body_step_height
        + profile.jump.map_or(0.0, |jump| jump.height);
    tops.sort_unstable_by(f64::total_cmp);
    let climb = |reached_y: f64, top_y: f64| {
        if top_y <= reached_y + step_height { fast_max(reached_y, top_y) } else { reached_y }
    };
    let min_floor_y = floors.clone().chain(tops.first().copied()).fold(f64::INFINITY, fast_min);
    (min_floor_y, tops.into_iter().fold(floors.fold(f64::NEG_INFINITY, fast_max), climb) + TOLERANCE)
}
