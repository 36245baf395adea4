//! Searches one level from each position at which the player can enter it.

use super::areas::{OpenArea, list_open_areas};
use super::context::GameContext;
use crate::map::BodyId;
use crate::parser::LevelId;
use crate::world::{Obstacle, PartialRoute, World};
use glam::DVec3;
use std::sync::Arc;

/// Each list of bodies is sorted.
pub struct LevelSearch {
    pub level: LevelId,
    pub starts: Vec<DVec3>,
    /// The solids that always block.
    pub solids: Vec<BodyId>,
    pub links: Vec<BodyId>,
    /// Those that are not links.
    pub triggers: Vec<BodyId>,
}

#[derive(Default)]
pub struct LevelSearchResult {
    /// For each start, an index of `links_by_region`.
    pub region_indices: Vec<usize>,
    /// The links that can be reached from each set of equivalent starts.
    pub links_by_region: Vec<Vec<BodyId>>,
    /// The links and triggers that no start reaches, each with the closest approach to it.
    pub unreached: Vec<(BodyId, PartialRoute)>,
    pub unreached_areas: Vec<OpenArea>,
}

impl LevelSearch {
    /// Whether every route can be walked backward too, so that starts that reach each other are equivalent.
    fn is_symmetric(&self, context: &GameContext) -> bool {
        self.solids.iter().all(|&id| {
            context.map.bodies[id.index()].size.top_offset.is_infinite()
                && context.map.get_attributes(id).oneway_direction.is_none()
        }) && self.starts.iter().all(|start| start.y == self.starts[0].y)
    }

    /// The error is the reason that the result would be inconclusive.
    pub fn run_search(&self, context: &GameContext) -> Result<LevelSearchResult, &'static str> {
        let mut areas = match context.checks_areas {
            true => list_open_areas(context, self.level).ok_or("it has more than 16 million cells")?,
            false => Vec::new(),
        };
        // The copy has the links, the triggers and the solids, and then a probe for each start and each area.
        let other_solids = self.solids.iter().filter(|id| self.links.binary_search(id).is_err());
        let ids: Vec<_> = self.links.iter().chain(&self.triggers).chain(other_solids).copied().collect();
        let probes: Vec<_> = self.starts.iter().copied().chain(areas.iter().map(|area| area.position)).collect();
        let map = context.map.extract_bodies(&ids, &probes, context.player, self.starts[0]);
        let (world, player) =
            (World::new(&map).map_err(|_| "its first frame fails")?, map.player.ok_or("it has no player")?);
        let get_id = |index: usize| BodyId(index as u32);
        let is_optional =
            |&index: &usize| map.bodies[index].is_solid() && self.solids.binary_search(&ids[index]).is_err();
        let ignored_solids: Arc<[_]> = (0..self.links.len()).filter(is_optional).map(get_id).collect();

        let (mut result, is_symmetric) = (LevelSearchResult::default(), self.is_symmetric(context));
        let mut region_indices = vec![None; self.starts.len()];
        let mut is_reached = vec![false; self.links.len() + self.triggers.len()];
        let mut unreached_areas: Vec<_> = (ids.len() + self.starts.len()..).zip(areas.drain(..)).collect();
        let (mut query, mut region_starts) =
            (world.query_reachability(player, self.starts[0], ignored_solids.clone(), false), Vec::new());
        for (start_index, &start) in self.starts.iter().enumerate() {
            if region_indices[start_index].is_some() {
                continue;
            }
            if start_index > 0 {
                query.restart_search(start, ignored_solids.clone());
            }
            region_indices[start_index] = Some(region_starts.len());
            for other_index in (start_index + 1..self.starts.len()).filter(|_| is_symmetric) {
                if region_indices[other_index].is_none() && query.can_reach(get_id(ids.len() + other_index)) {
                    region_indices[other_index] = Some(region_starts.len());
                }
            }
            let mut links = Vec::new();
            for (index, is_reached) in is_reached.iter_mut().enumerate() {
                if (!*is_reached || index < self.links.len()) && query.can_reach(get_id(index)) {
                    links.extend(self.links.get(index));
                    *is_reached = true;
                }
            }
            unreached_areas.retain(|&(index, _)| !query.can_reach(get_id(index)));
            if query.exceeds_limit() {
                return Err("the search exceeded the planning limit");
            }
            result.links_by_region.push(links);
            region_starts.push(start);
        }
        result.region_indices = region_indices.into_iter().flatten().collect();
        result.unreached_areas = unreached_areas.into_iter().map(|(_, area)| area).collect();

        // Only what no region reaches needs a closest approach.
        let mut approaches: Vec<_> =
            (0..is_reached.len()).filter(|&index| !is_reached[index]).map(|index| (index, None)).collect();
        for &start in &region_starts {
            if region_starts.len() > 1 && !approaches.is_empty() {
                query.restart_search(start, ignored_solids.clone());
            }
            approaches.retain_mut(|(index, closest): &mut (usize, Option<PartialRoute>)| {
                let Some(route) = query.find_partial_route(get_id(*index)) else { return false };
                *closest = closest.filter(|closest| closest.gap <= route.gap).or(Some(route));
                true
            });
        }
        for (index, mut route) in approaches.into_iter().filter_map(|(index, closest)| Some((index, closest?))) {
            if let Some(Obstacle::Solid(solid)) = &mut route.obstacle {
                *solid = ids[solid.index()];
            }
            result.unreached.push((ids[index], route));
        }
        Ok(result)
    }
}
