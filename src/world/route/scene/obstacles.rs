//! The obstacles and waypoints of a flat level, in a uniform grid.

use super::grid::{CellLists, GridLayout};
use crate::geometry::{Aabb, Edge, Footprint, Sweep, SweepHit, TOLERANCE};
use crate::map::{BodyId, Bounds, Ground};
use crate::world::broad_phase::{ColliderId, SpaceView};
use crate::world::contact::get_shared_heights;
use crate::world::motion::ShapeCaster;
use crate::world::route::margins::CLEARANCE;
use crate::world::route::navigation_profile::NavigationProfile;
use crate::world::route::obstacle_set::ObstacleSet;
use crate::world::route::waypoints::Waypoint;
use crate::world::state::Obstacle;
use glam::{DVec2, DVec3};
use std::ops::{ControlFlow, Range};

const CELLS_PER_CAPSULE: usize = 6;

/// In radii of the agent.
const MIN_CELL_SIZE: f64 = 8.0;

/// Past either limit, the obstacles are too unequal in size or density for a uniform grid.
const MAX_CELLS_PER_CAPSULE: usize = 64;
const MAX_MEAN_LOAD: usize = 256;

/// An edge or a disc, grown by the agent's radius. The agent's center stays outside it.
pub struct ObstacleCapsule {
    pub edge: Edge,
    pub radius: f64,
    pub is_enabled: bool,
    obstacle: Obstacle,
}

impl ObstacleCapsule {
    #[inline(always)]
    pub fn find_hit(&self, origin: DVec2, displacement: DVec2) -> Option<SweepHit> {
        self.edge.find_hit(&Sweep { origin, displacement, radius: self.radius })
    }
}

pub struct PlanarScene {
    /// The agent's y on the floor.
    y: f64,
    pub agent_radius: f64,
    valid_aabb: Aabb,
    pub(super) layout: GridLayout,
    pub(super) capsules: Vec<ObstacleCapsule>,
    pub(super) capsules_by_cell: CellLists,
    pub(super) waypoints_by_cell: CellLists,
    /// For each solid of the [`ObstacleSet`].
    capsule_ranges: Vec<Range<usize>>,
}

/// The y of the agent `id` on the floor; `None` unless the level is flat for it.
fn find_plane_y(view: SpaceView, id: BodyId, profile: &NavigationProfile, obstacles: &ObstacleSet) -> Option<f64> {
    let bodies = view.bodies;
    let floor_y = match (bodies.map.settings.ground, profile.plane_y?) {
        _ if profile.is_unblockable || profile.jump.is_some() => return None,
        (Ground::Height(ground_y), y) if profile.falls || y < ground_y => ground_y,
        (Ground::LastFloor, y) if !bodies.get_attributes(id).is_flying => y,
        (_, y) if !profile.falls => y,
        _ => return None,
    };
    let (y, mut candidates) = (floor_y - bodies.get(id).size.bottom_offset, Vec::new());
    let caster = ShapeCaster::new(view, id, &mut candidates, true);
    let is_barrier = |solid: BodyId| {
        obstacles.is_impassable(bodies, solid)
            && matches!(caster.find_barrier(ColliderId::Body(solid), y), Some((_, None)))
    };
    obstacles.solids.iter().all(|solid| is_barrier(solid.id)).then_some(y)
}

impl PlanarScene {
    /// `None` unless the level is flat for the agent `id`, and suits a uniform grid. With a `window`, it has only the
    /// obstacles of moves within that.
    pub fn new(
        view: SpaceView,
        id: BodyId,
        profile: &NavigationProfile,
        obstacles: &ObstacleSet,
        waypoints: &[Waypoint],
        window: Option<Aabb>,
    ) -> Option<Self> {
        let (bodies, y) = (view.bodies, find_plane_y(view, id, profile, obstacles)?);
        let mut valid_aabb = window.unwrap_or(Aabb { min: DVec2::NEG_INFINITY, max: DVec2::INFINITY });
        match view.space.bounds {
            _ if waypoints.iter().any(|waypoint| waypoint.normal == DVec2::ZERO) => return None,
            Bounds::Box { aabb, bottom_y, top_y } if !profile.is_unbounded && (bottom_y..=top_y).contains(&y) => {
                let aabb = aabb.expand_by_margin(TOLERANCE);
                valid_aabb = Aabb { min: valid_aabb.min.max(aabb.min), max: valid_aabb.max.min(aabb.max) };
            }
            bounds if bounds == Bounds::Unbounded || profile.is_unbounded => {}
            _ => return None,
        }
        let (agent_radius, mut capsules) = (bodies.get(id).size.radius, Vec::new());
        let mut add_body = |body: BodyId, obstacle: Obstacle, radius: f64| {
            let first_index = capsules.len();
            append_capsules(bodies.get_footprint(body), obstacle, radius, window, &mut capsules);
            first_index..capsules.len()
        };
        let capsule_ranges =
            obstacles.solids.iter().map(|solid| add_body(solid.id, Obstacle::Solid(solid.id), agent_radius)).collect();
        for avoided in profile.avoided.iter().filter(|body| get_shared_heights(bodies, id, body.id).contains(y)) {
            add_body(
                avoided.id,
                Obstacle::Avoided(avoided.id),
                agent_radius * (1.0 + CLEARANCE / 2.0) + avoided.clearance,
            );
        }

        let capsule_aabbs =
            capsules.iter().map(|capsule| capsule.edge.get_aabb().expand_by_margin(capsule.radius * 1.1));
        let aabb = capsule_aabbs.reduce(Aabb::union).unwrap_or(Aabb::from_circle(DVec2::ZERO, agent_radius));
        let aabb = window.unwrap_or(aabb);
        let layout = GridLayout::new(aabb, CELLS_PER_CAPSULE * capsules.len() + 1, MIN_CELL_SIZE * agent_radius);
        let mut entries = Vec::with_capacity(waypoints.len().max(4 * capsules.len()));
        for (capsule, index) in capsules.iter().zip(0..) {
            let flow = layout.try_for_each_row([capsule.edge.start, capsule.edge.end], capsule.radius, |cells| {
                entries.extend(cells.map(|cell| (cell as u32, index)));
                match entries.len() > MAX_CELLS_PER_CAPSULE * capsules.len() {
                    true => ControlFlow::Break(()),
                    false => ControlFlow::Continue(()),
                }
            });
            flow.continue_value()?;
        }
        let capsules_by_cell = CellLists::new(layout.count_cells(), &entries);
        if capsules_by_cell.compute_mean_load() > MAX_MEAN_LOAD {
            return None;
        }
        entries.clear();
        let is_valid = |point| [valid_aabb, aabb].iter().all(|aabb| aabb.contains(Aabb::from_circle(point, 0.0)));
        let valid_waypoints = waypoints.iter().zip(0..).filter(|(waypoint, _)| is_valid(waypoint.position));
        entries.extend(valid_waypoints.map(|(waypoint, index)| (layout.locate_point(waypoint.position) as u32, index)));
        let waypoints_by_cell = CellLists::new(layout.count_cells(), &entries);
        Some(Self {
            y,
            agent_radius,
            valid_aabb,
            layout,
            capsules,
            capsules_by_cell,
            waypoints_by_cell,
            capsule_ranges,
        })
    }

    pub fn set_solid_enabled(&mut self, solid_index: usize, is_enabled: bool) {
        let capsules = &mut self.capsules[self.capsule_ranges[solid_index].clone()];
        capsules.iter_mut().for_each(|capsule| capsule.is_enabled = is_enabled);
    }

    /// Whether the agent may be at `point`, and the scene has all the obstacles there.
    pub fn is_valid(&self, point: DVec2) -> bool {
        self.valid_aabb.contains(Aabb::from_circle(point, 0.0))
    }

    /// Whether an agent at `position` is on the floor and within the bounds.
    pub fn contains_position(&self, position: DVec3) -> bool {
        (position.y - self.y).abs() <= TOLERANCE / 2.0 && self.is_valid(DVec2::new(position.x, position.z))
    }

    /// What first stops an agent that is outside every obstacle on its way between two [valid](Self::is_valid) points.
    pub fn find_first_hit(&self, start: DVec2, end: DVec2) -> Option<(Obstacle, SweepHit)> {
        let mut first = None::<(u32, SweepHit)>;
        _ = self.try_for_each_hit(start, end, |index, hit| {
            if first.is_none_or(|first| (hit.fraction, index) < (first.1.fraction, first.0)) {
                first = Some((index, hit));
            }
            ControlFlow::Continue(())
        });
        first.map(|(index, hit)| (self.capsules[index as usize].obstacle, hit))
    }

    /// Whether an agent that is outside every obstacle can go straight from `start` to `end`.
    pub fn is_segment_clear(&self, start: DVec2, end: DVec2) -> bool {
        self.is_valid(end) && self.try_for_each_hit(start, end, |_, _| ControlFlow::Break(())).is_continue()
    }

    /// Visits the index of each capsule that blocks a segment, some more than once.
    #[inline(always)]
    fn try_for_each_hit(
        &self,
        start: DVec2,
        end: DVec2,
        mut visit: impl FnMut(u32, SweepHit) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.layout.try_for_each_row([start, end], 0.0, |cells| {
            for &index in self.capsules_by_cell.get_items(cells) {
                let capsule = &self.capsules[index as usize];
                if let Some(hit) = capsule.find_hit(start, end - start).filter(|_| capsule.is_enabled) {
                    visit(index, hit)?;
                }
            }
            ControlFlow::Continue(())
        })
    }
}

fn append_capsules(
    shape: Footprint,
    obstacle: Obstacle,
    radius: f64,
    window: Option<Aabb>,
    capsules: &mut Vec<ObstacleCapsule>,
) {
    let mut add_capsule =
        |edge: Edge, radius: f64| capsules.push(ObstacleCapsule { edge, radius, is_enabled: true, obstacle });
    match (shape, window) {
        (Footprint::Disc { center, radius: disc_radius }, _) => {
            add_capsule(Edge::new(center, center), radius + disc_radius)
        }
        (Footprint::Outline(outline), None) => outline.get_edges().iter().for_each(|&edge| add_capsule(edge, radius)),
        _ => shape.for_each_edge_within(window.unwrap_or(shape.get_aabb()).expand_by_margin(radius), |&edge| {
            add_capsule(edge, radius)
        }),
    }
}
