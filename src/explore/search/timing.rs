//! An explicit search that follows the time through any number of stops, for what the model's timers cannot decide.
//!
//! A stop is a move that changes a variable, a timer or the player's position. Between two stops the player is confined
//! to the regions that other moves reach, so all other shapes are obstacles, and the distance around them bounds the time.

use super::clock::{Clock, update_clocks};
use super::plan::{RouteTree, append_route, get_cost};
use super::reachability::{PlanStep, StateSet};
use super::site::{ArrivalTimes, PassableSet, Site, TravelCache};
use super::system::{SearchState, Transition, TransitionSystem};
use crate::explore::limits::UnknownReason;
use crate::explore::model::FrameSummary;
use glam::DVec2;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The clocks on arrival at a stop.
#[derive(Clone)]
struct StopClocks {
    clocks: Vec<Clock>,
    /// The times at two samples differ by no more than their distance around all shapes but these.
    passable: PassableSet,
    /// Those of the first clock.
    origins: ArrivalTimes,
}

struct TimedNode {
    state: SearchState,
    /// Where the stop left the player.
    site: Site,
    arrival: StopClocks,
    /// The index of the previous node, the indices of the transitions from it, and where the last of them is.
    parent: Option<(usize, Vec<usize>, Site)>,
}

struct TimedSearch<'a, 'm> {
    system: &'a TransitionSystem<'m>,
    /// The fraction of each `wait` that the player may use.
    time_fraction: f64,
    travel: TravelCache,
    nodes: Vec<TimedNode>,
}

/// A plan from `start`, where the player is at `position`, through `useful` to `targets`, that the lower bounds on time
/// allow within `time_fraction` of each `wait`. All transitions from `useful` must have been learned.
pub fn find_timed_plan(
    system: &TransitionSystem,
    (start, position): (&SearchState, DVec2),
    [useful, targets]: [&StateSet; 2],
    time_fraction: f64,
) -> Result<Option<Vec<PlanStep>>, UnknownReason> {
    let model = &system.model;
    let (mut clocks, started_waits) = (Vec::new(), system.list_timers(start).iter().map(|timer| timer.rule).collect());
    update_clocks(model, &mut clocks, &FrameSummary { started_waits, ..FrameSummary::default() }, 1);
    let arrival = StopClocks { clocks, passable: PassableSet::new(), origins: ArrivalTimes::default() };
    let nodes = vec![TimedNode { state: start.clone(), site: Site::from_point(position), arrival, parent: None }];
    TimedSearch { system, time_fraction, travel: TravelCache::new(model), nodes }.run(useful, targets)
}

impl TimedSearch<'_, '_> {
    fn is_stop(&self, transition: &Transition) -> bool {
        !transition.flips.is_empty()
            || transition.summary.affects_timing()
            || self.system.model.find_player_state(transition.target).is_none()
    }

    fn find_region(&self, location_index: usize) -> Option<usize> {
        self.system.model.find_player_state(location_index).map(|state| state.region_index)
    }

    fn run(&mut self, useful: &StateSet, targets: &StateSet) -> Result<Option<Vec<PlanStep>>, UnknownReason> {
        let (system, mut queue) = (self.system, BinaryHeap::from([Reverse((0, 0))]));
        let mut expanded = FxHashMap::<_, Vec<usize>>::default();
        while let Some(Reverse((cost, node_index))) = queue.pop() {
            system.model.meter.validate_usage()?;
            let TimedNode { state, site, arrival: StopClocks { clocks, passable, .. }, .. } = &self.nodes[node_index];
            let (state, timing) = (state.clone(), clocks.first().map(|_| (*site, passable.clone(), clocks.len())));
            let rivals = expanded.entry((state.clone(), timing)).or_default();
            let is_dominant = |&index: &usize| {
                self.nodes[index].arrival.clocks.iter().zip(clocks).all(|(old, new)| old.dominates(new))
            };
            if rivals.iter().any(is_dominant) {
                continue;
            }
            rivals.push(node_index);

            let is_target = |index| targets.0.get(&index).is_some_and(|set| set.eval_in(&state.valuation));
            let tree = RouteTree::compute(system, &state, |transition| !self.is_stop(transition), is_target);
            if let Some(&(end, _)) = tree.locations.last().filter(|location| is_target(location.0)) {
                return Ok(Some(self.trace_plan(node_index, &tree.trace_route(system, end))));
            }
            let iter_transitions = |&(location_index, cost): &(usize, u32)| {
                let transitions =
                    system.get_outgoing(location_index).iter().map(|&index| (index, &system.transitions[index]));
                transitions
                    .filter_map(move |(index, transition)| Some((index, transition, cost + get_cost(transition)?)))
            };
            let (stops, others): (Vec<_>, Vec<_>) = (tree.locations.iter().flat_map(iter_transitions))
                .filter(|entry| entry.1.guard.eval_in(&state.valuation))
                .partition(|entry| self.is_stop(entry.1));
            let regions = others.iter().flat_map(|entry| self.list_entered_regions(entry.1));
            let passable = self.collect_shapes(regions.chain(self.find_region(state.location_index)));
            for (index, transition, added_cost) in stops {
                if !useful.contains_state(&transition.get_successor(&state)) {
                    continue;
                }
                let (site, passable) = self.locate_stop(transition, &passable);
                let arrival = self.compute_arrival(node_index, (site, passable))?;
                let route = [tree.trace_route(system, transition.source), vec![index]].concat();
                if let Some(node) = self.apply_stop(node_index, route, site, arrival) {
                    let sample_count: usize = node.arrival.clocks.iter().map(|clock| clock.sample_times.len()).sum();
                    system
                        .model
                        .meter
                        .record_allocation(4 * size_of::<TimedNode>() + 2 * sample_count * size_of::<f64>());
                    queue.push(Reverse((cost + added_cost, self.nodes.len())));
                    self.nodes.push(node);
                }
            }
        }
        Ok(None)
    }

    fn list_entered_regions(&self, transition: &Transition) -> Vec<usize> {
        let portal_indices = transition.player_move.motions.iter().filter_map(|motion| motion.get_crossed_portal());
        portal_indices.map(|index| self.system.model.partition.portals[index].target).collect()
    }

    fn collect_shapes(&self, region_indices: impl Iterator<Item = usize>) -> PassableSet {
        region_indices.flat_map(|index| &self.system.model.partition.regions[index].shape_indices).copied().collect()
    }

    /// The site of `transition`, and `passable` with the shapes that its move is in before it gets there.
    fn locate_stop(&self, transition: &Transition, passable: &PassableSet) -> (Site, PassableSet) {
        let portals = &self.system.model.partition.portals;
        let regions =
            transition.player_move.motions.iter().filter_map(|motion| Some(portals[motion.get_portal()?].source));
        let last_portal = transition.player_move.find_last_portal();
        let region_site = || Site::Region(self.find_region(transition.source).expect("a source has a player"));
        let site = last_portal
            .map_or_else(region_site, |index| Site::Portal(self.system.model.partition.find_undirected_portal(index)));
        (site, passable | &self.collect_shapes(regions))
    }

    fn compute_arrival(
        &mut self,
        node_index: usize,
        (site, mut passable): (Site, PassableSet),
    ) -> Result<StopClocks, UnknownReason> {
        let (model, node) = (&self.system.model, &self.nodes[node_index]);
        let (mut clocks, mut origins) = (node.arrival.clocks.clone(), ArrivalTimes::default());
        if site == node.site {
            // Each new bound loses the error of the samples, so one that still holds is kept.
            if passable.is_subset(&node.arrival.passable) {
                let origins =
                    clocks.iter().take(1).flat_map(|clock| clock.sample_times.iter().copied().zip(0..)).collect();
                return Ok(StopClocks { origins, ..node.arrival.clone() });
            }
            passable.extend(&node.arrival.passable);
        }
        let is_inside = self.find_region(node.state.location_index).map(Site::Region) == Some(site);
        // Rounding leaves finitely many bounds.
        let (unit, error) = (self.travel.spacing / 8.0, self.travel.get_samples(model, site).error);
        let round_down = |time: f64| (time / unit).floor() * unit;
        for clock in clocks.iter_mut().rev() {
            origins = self.travel.compute_arrival_times(model, clock, [node.site, site], &passable)?;
            clock.sample_times = origins.iter().map(|origin| round_down(origin.0)).collect();
            let min_time = clock.sample_times.iter().copied().fold(clock.horizon, f64::min) - error;
            clock.raise_min_time(if is_inside { 0.0 } else { round_down(min_time) });
        }
        Ok(StopClocks { clocks, passable, origins })
    }

    /// The node after the last transition of `route`, which is at `stop`. `None` if there is no time for it.
    fn apply_stop(
        &mut self,
        node_index: usize,
        route: Vec<usize>,
        stop: Site,
        mut arrival: StopClocks,
    ) -> Option<TimedNode> {
        let (model, transition) = (&self.system.model, &self.system.transitions[route[route.len() - 1]]);
        let is_in_time = |clock: &Clock| {
            // The frame in which a `wait` ends has a move too.
            let is_ending = transition.summary.ended_waits.iter().any(|ended| ended.0 == clock.rule);
            let margin = if is_ending && matches!(stop, Site::Portal(_)) { model.frame_distance } else { 0.0 };
            clock.min_time <= self.time_fraction * clock.duration + margin
        };
        arrival.clocks.iter().all(is_in_time).then_some(())?;
        update_clocks(
            model,
            &mut arrival.clocks,
            &transition.summary,
            self.travel.get_samples(model, stop).points.len(),
        )?;
        if transition.summary.arrival.is_some() {
            arrival.clocks.iter_mut().for_each(|clock| clock.sample_times = vec![clock.min_time]);
        }
        let site = transition.summary.arrival.map_or(stop, Site::from_point);
        let state = transition.get_successor(&self.nodes[node_index].state);
        Some(TimedNode { state, site, arrival, parent: Some((node_index, route, stop)) })
    }

    /// The steps to the node at `node_index`, and then along `last_route`.
    fn trace_plan(&mut self, mut node_index: usize, last_route: &[usize]) -> Vec<PlanStep> {
        let (mut segments, mut sample_index) = (vec![(last_route.to_vec(), None)], None);
        while let Some((parent_index, route, stop)) = self.nodes[node_index].parent.clone() {
            let (samples, node) = (self.travel.get_samples(&self.system.model, stop), &self.nodes[node_index]);
            let origins = &node.arrival.origins;
            let earliest = (0..origins.len()).min_by(|&a, &b| origins[a].0.total_cmp(&origins[b].0));
            let index = sample_index.filter(|_| node.site == stop).or(earliest);
            segments.push((route, index.and_then(|index| samples.points.get(index).copied())));
            (node_index, sample_index) = (parent_index, index.and_then(|index| Some(origins.get(index)?.1)));
        }
        let mut plan = Vec::<PlanStep>::new();
        for (route, waypoint) in segments.into_iter().rev() {
            let state = plan.last().map_or(&self.nodes[0].state, |step| &step.target).clone();
            append_route(self.system, &mut plan, state, &route);
            if let Some(step) = plan.last_mut().filter(|_| !route.is_empty()) {
                step.waypoint = waypoint;
            }
        }
        plan
    }
}
