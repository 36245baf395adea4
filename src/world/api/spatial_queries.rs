//! Read-only questions about space. None of them changes the world.

use super::world::World;
use crate::map::BodyId;
use crate::parser::{Error, MAX_NUMBER};
use crate::world::broad_phase::SpaceView;
use crate::world::logic::{list_stationary_movers, locate_movers};
use crate::world::query::{self, CastHit};
use crate::world::route::{self, NavigationProfile, VisibilityGraphCache};
use crate::world::state::{Goal, Route};
use glam::{DVec3, Vec3Swizzles};
use std::sync::Arc;

pub fn validate_range(parameter: &str, value: f64, min: f64, max: f64) -> Result<f64, Error> {
    let create_error = || Error::new(format!("`{parameter}` is {value}; expected a number from {min} to {max}"));
    (min..=max).contains(&value).then_some(value).ok_or_else(create_error)
}

pub fn validate_vector(parameter: &str, vector: DVec3) -> Result<DVec3, Error> {
    vector
        .to_array()
        .into_iter()
        .try_for_each(|value| validate_range(parameter, value, -MAX_NUMBER, MAX_NUMBER).map(drop))?;
    Ok(vector)
}

/// Each returns an error for a number that a map could not hold, such as NaN.
impl World<'_> {
    pub(super) fn get_view(&self) -> SpaceView<'_> {
        SpaceView::new(self.get_body_set(), &self.simulation.space)
    }

    pub(crate) fn get_oneway_direction(&self, body: BodyId) -> Option<glam::DVec2> {
        self.get_body_set().get_attributes(body).oneway_direction
    }

    pub(crate) fn would_penetrate(&self, id: BodyId, position: DVec3, other: BodyId) -> bool {
        query::would_penetrate(self.get_view(), id, position, other)
    }

    /// The present bodies, solid or not, that overlap a level disc at `center`, in the order declared. `radius` may be 0.
    pub fn list_overlapping_bodies(&self, center: DVec3, radius: f64) -> Result<Vec<BodyId>, Error> {
        let radius = validate_range("radius", radius, 0.0, MAX_NUMBER)?;
        Ok(query::list_overlapping_bodies(self.get_view(), validate_vector("center", center)?, radius))
    }

    /// What would first block the cylinder `body` if it went along the ground by the x and z of `displacement`, climbing
    /// the steps that it can. Nothing blocks a trigger.
    pub fn cast_shape(&self, body: BodyId, displacement: DVec3) -> Result<Option<CastHit>, Error> {
        let (state, displacement) = (self.get_body_set().get(body), validate_vector("displacement", displacement)?);
        if state.has_outline() {
            return Err(Error::new(format!("`{}` is a box or polygon; expected a cylinder", self.name(body))));
        }
        Ok(state
            .is_solid
            .then(|| query::cast_shape(self.get_view(), body, self.position(body), displacement.xz()))
            .flatten())
    }

    /// The first wall, raised block or solid on the line from `from` to `to`. The bodies in `ignored` do not stop it.
    pub fn cast_ray(&self, from: DVec3, to: DVec3, ignored: &[BodyId]) -> Result<Option<CastHit>, Error> {
        Ok(query::cast_ray(self.get_view(), validate_vector("from", from)?, validate_vector("to", to)?, |id| {
            !ignored.contains(&id)
        }))
    }

    /// The route that `walk` would plan now for a cylinder that moves, to `destination` or as near to it as possible.
    ///
    /// ```
    /// use mapsim::DVec3;
    ///
    /// let map = mapsim::Map::parse("solid pillar (100 0 0) 30 \n player (0 0 0)")?;
    /// let world = mapsim::World::new(&map)?;
    /// let (player, destination) = (world.find("player").unwrap(), DVec3::new(200.0, 0.0, 0.0));
    /// assert!(world.cast_shape(player, destination)?.is_some());
    /// let route = world.find_route(player, destination)?;
    /// assert_eq!((route.gap, route.waypoints.last()), (None, Some(&destination)));
    /// # Ok::<(), mapsim::Error>(())
    /// ```
    pub fn find_route(&self, body: BodyId, destination: DVec3) -> Result<Route, Error> {
        let (view, goal) =
            (self.get_view(), Goal { position: validate_vector("destination", destination)?, within: 0.0, body: None });
        if !self.is_mover(body) || view.bodies.get(body).has_outline() {
            return Err(Error::new(format!("`{}` cannot walk; expected a cylinder that moves", self.name(body))));
        }
        let movers = locate_movers(view, body, list_stationary_movers(&self.simulation.state, false).into_iter());
        let profile = NavigationProfile::new(view.bodies, body).with_obstacles(view.bodies, movers, Arc::default());
        Ok(route::find_route(view, &mut VisibilityGraphCache::default(), body, goal, profile))
    }
}
