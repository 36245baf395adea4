//! Routes a `walk` across links: chooses the link that the player heads for next.

use super::planning::create_profile;
use crate::map::{BodyId, Game};
use crate::parser::syntax::NavigateCommand;
use crate::world::logic::context::LogicContext;
use crate::world::logic::links::{iter_level_links, uses_links};
use crate::world::route::{VisibilityGraphCache, find_route_from};
use crate::world::state::{AvoidedBody, Bindings, Goal, PlacedBodies, RouteFollower};
use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A route from the walker's position, or from the arrival of a link, to a link or to the destination.
type ChainSegment = (Option<BodyId>, Option<BodyId>);

fn get_arrival(game: &Game, link: BodyId) -> Option<DVec3> {
    game.get_usable_arrival(&game.links[*game.links_by_body.get(&link)?])
}

/// What the walker `id` heads for on its way to `destination`: that itself, the next link, or a position outside the
/// link that it must enter again. `follower` is the route that it is on.
pub fn select_next_goal(
    context: &LogicContext,
    graphs: &mut VisibilityGraphCache,
    id: BodyId,
    command: &NavigateCommand,
    destination: Goal,
    follower: Option<&RouteFollower>,
) -> Goal {
    let (map, bodies, contacts) = (context.get_map(), &context.state.bodies, &context.state.contacts);
    if !uses_links(map, id) {
        return destination;
    }
    let is_link = |body: &BodyId| map.game.links_by_body.contains_key(body);
    if let Some(follower) = follower.filter(|follower| follower.layout_version == bodies.layout_version) {
        let (goal, locate) = (follower.goal, |goal: Goal| map.game.table.locate_position(goal.position));
        if goal == destination
            || goal.body.is_some() && goal.body == destination.body && locate(goal) == locate(destination)
        {
            return destination;
        }
        let is_current = match goal.body {
            Some(body) => {
                is_link(&body) && context.get_view().is_collidable(id, body) && !contacts.are_in_contact(id, body)
            }
            None => !follower.is_finished() && contacts.get_contacts(id).iter().any(is_link),
        };
        if is_current {
            return goal;
        }
    }
    let resolver = context.get_resolver(Bindings::for_script(id));
    let avoided = command.avoided_selectors.iter().flat_map(|&selector| resolver.select_present(selector)).collect();
    let mut search = ChainSearch { context, graphs, id, destination, avoided, passable_segments: FxHashMap::default() };
    match search.find_first_link() {
        None => destination,
        Some(link) if contacts.are_in_contact(id, link) => {
            search.find_exit(link).unwrap_or(search.create_goal(Some(link)))
        }
        link => search.create_goal(link),
    }
}

/// Finds the chain with the fewest links, and of those the one whose first link is nearest. A route is searched only for a
/// segment of the best chain so far, so the cost depends on the levels that the chain visits.
struct ChainSearch<'a, 'c, 'm> {
    context: &'a LogicContext<'c, 'm>,
    graphs: &'a mut VisibilityGraphCache,
    id: BodyId,
    destination: Goal,
    /// The bodies of `avoid=`.
    avoided: FxHashSet<BodyId>,
    passable_segments: FxHashMap<ChainSegment, bool>,
}

impl ChainSearch<'_, '_, '_> {
    fn create_goal(&self, link: Option<BodyId>) -> Goal {
        let get_position = |link| self.context.state.bodies.get_position(link);
        link.map_or(self.destination, |link| Goal { position: get_position(link), within: 0.0, body: Some(link) })
    }

    fn get_start(&self, link: Option<BodyId>) -> DVec3 {
        let arrival = link.and_then(|link| get_arrival(&self.context.get_map().game, link));
        arrival.unwrap_or(self.context.state.bodies.get_position(self.id))
    }

    /// If no chain is passable, it is the first link of the best one, so that the walker goes as far as it can.
    fn find_first_link(&mut self) -> Option<BodyId> {
        let mut chain = self.find_chain()?;
        let fallback = chain.last()?.1;
        while !chain.iter().all(|&segment| self.is_passable(segment)) {
            let Some(next_chain) = self.find_chain() else { return fallback };
            chain = next_chain;
        }
        chain.last()?.1
    }

    /// The segments of the best chain that is not known to be impassable, the last first.
    fn find_chain(&self) -> Option<Vec<ChainSegment>> {
        let game = &self.context.get_map().game;
        let destination_level = game.table.locate_position(self.destination.position);
        let (mut queue, mut predecessors) = (BinaryHeap::new(), FxHashMap::default());
        let (mut from, mut link_count, mut length) = (None, 0, 0.0);
        loop {
            let (start, level) = (self.get_start(from), game.table.locate_position(self.get_start(from)));
            let is_usable = |link: &BodyId| !self.avoided.contains(link) && get_arrival(game, *link).is_some();
            let links = iter_level_links(self.context, self.id, level).filter(is_usable).map(Some);
            for to in links.chain((level == destination_level).then_some(None)) {
                if !predecessors.contains_key(&to) && self.passable_segments.get(&(from, to)) != Some(&false) {
                    let first_length =
                        if from.is_none() { start.distance(self.create_goal(to).position) } else { length };
                    queue.push(Reverse((link_count + u32::from(to.is_some()), first_length.to_bits(), to, from)));
                }
            }
            let mut entries = std::iter::from_fn(|| queue.pop());
            let Reverse((count, length_bits, to, previous)) =
                entries.find(|entry| !predecessors.contains_key(&entry.0.2))?;
            predecessors.insert(to, previous);
            if to.is_none() {
                let get_previous = |&(from, _): &ChainSegment| from.map(|link| (predecessors[&Some(link)], Some(link)));
                return Some(std::iter::successors(Some((previous, None)), get_previous).collect());
            }
            (from, link_count, length) = (to, count, f64::from_bits(length_bits));
        }
    }

    fn is_passable(&mut self, segment @ (from, to): ChainSegment) -> bool {
        if !self.passable_segments.contains_key(&segment) {
            let has_route = self.has_route(self.get_start(from), self.create_goal(to));
            self.passable_segments.insert(segment, has_route);
        }
        self.passable_segments[&segment]
    }

    fn has_route(&mut self, start: DVec3, goal: Goal) -> bool {
        let (view, level) = (self.context.get_view(), self.context.get_map().game.table.locate_position(start));
        let mut ids: Vec<_> =
            iter_level_links(self.context, self.id, level).chain(self.avoided.iter().copied()).collect();
        ids.retain(|&id| Some(id) != goal.body && id != self.id);
        ids.sort_unstable();
        ids.dedup();
        let avoided =
            ids.into_iter().map(|id| AvoidedBody { id, position: view.bodies.get_position(id), clearance: 0.0 });
        let profile = create_profile(self.context.state, self.id, &PlacedBodies::default(), &avoided.collect());
        find_route_from(view, self.graphs, self.id, start, goal, profile.with_level(level)).gap.is_none()
    }

    /// The nearest reachable position beside `link`, which the walker is in.
    fn find_exit(&mut self, link: BodyId) -> Option<Goal> {
        let bodies = &self.context.state.bodies;
        let (position, aabb) = (bodies.get_position(self.id), bodies.get_aabb(link));
        let outer = aabb.expand_by_margin(bodies.get(self.id).size.radius * 9.0 / 8.0);
        let mut exits: Vec<_> = [position.xz(), aabb.get_center()]
            .into_iter()
            .flat_map(|DVec2 { x, y }| [(outer.min.x, y), (outer.max.x, y), (x, outer.min.y), (x, outer.max.y)])
            .map(|(x, z)| DVec3::new(x, position.y, z))
            .collect();
        exits.sort_by(|a, b| a.distance_squared(position).total_cmp(&b.distance_squared(position)));
        let mut goals = exits.into_iter().map(|position| Goal { position, within: 0.0, body: None });
        goals.find(|&goal| self.has_route(position, goal))
    }
}
