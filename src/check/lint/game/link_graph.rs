//! Links that the player cannot come back from, or whose way back leads elsewhere.

use super::arrivals::{CheckedArrival, describe_destination};
use super::context::create_link_finding;
use super::reachability::LinkReachability;
use crate::check::lint::finding::Lint;
use crate::check::lint::site::{PendingFinding, describe_object};
use crate::map::{LinkFault, Map};
use glam::Vec3Swizzles;
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

/// In tiles, from an arrival to the nearest point of the link back.
const MAX_PAIR_DISTANCE: f64 = 4.0;

struct LinkGraph<'a> {
    map: &'a Map,
    arrivals: &'a [Option<CheckedArrival>],
    reachability: &'a LinkReachability,
    /// For each link, the others that arrive within [`MAX_PAIR_DISTANCE`] of it, ascending.
    nearby_arrivals: Vec<Vec<usize>>,
}

pub fn check_link_graph(
    map: &Map,
    arrivals: &[Option<CheckedArrival>],
    reachability: &LinkReachability,
    findings: &mut Vec<PendingFinding>,
) {
    let graph = LinkGraph { map, arrivals, reachability, nearby_arrivals: list_nearby_arrivals(map, arrivals) };
    let reached_links: FxHashSet<_> = reachability.links_by_region.iter().flatten().copied().collect();
    for (index, link) in map.game.links.iter().enumerate().filter(|(index, _)| reached_links.contains(index)) {
        let (Some(arrival), Some(region)) = (graph.get_sound_arrival(index), reachability.region_by_link[index]) else {
            continue;
        };
        let has_failed_object = map.game.load_errors.iter().any(|&(_, level, _)| level == arrival.level);
        let has_other_exit = reachability.levels_with_other_exits.contains(&arrival.level);
        let (lint, detail) = if has_failed_object {
            continue;
        } else if reachability.links_by_region[region].is_empty() && !has_other_exit {
            (Lint::DeadEnd, "from where no link can be reached".to_owned())
        } else if let Some(other) = graph.find_mismatched_link(index).map(|other| map.game.links[other].object_index) {
            let other = describe_object(map, other);
            (
                Lint::MismatchedReturnLink,
                format!("although it looks like the way back to {other}, which arrives beside it"),
            )
        } else if !has_other_exit && !graph.has_unreached_partner(index) && !graph.may_return(index, region) {
            (Lint::NoReturnPath, "from where no chain of links leads back to it".to_owned())
        } else {
            continue;
        };
        let predicate = format!("leads to {}, {detail}", describe_destination(map, arrival.level, arrival.position));
        findings.push(create_link_finding(map, link, lint, &predicate, None));
    }
}

fn list_nearby_arrivals(map: &Map, arrivals: &[Option<CheckedArrival>]) -> Vec<Vec<usize>> {
    let game = &map.game;
    let mut arrivals_by_level = vec![Vec::new(); game.levels.len()];
    for (index, (link, arrival)) in game.links.iter().zip(arrivals).enumerate() {
        if let (Some(arrival), Ok(declared)) = (arrival, &link.arrival) {
            arrivals_by_level[arrival.level.index()].push((index, declared.position.xz()));
        }
    }
    let list_nearby = |(index, link): (usize, &crate::map::Link)| {
        let object = &game.objects[link.object_index];
        let (body, cell_size) = (&map.bodies[object.body?.index()], game.table.get_cell_size(object.level)?);
        let is_near = |&&(other, position): &&(usize, _)| {
            let offset: glam::DVec2 = position - body.get_footprint().find_closest_point(position);
            other != index && (offset / cell_size).length() <= MAX_PAIR_DISTANCE
        };
        Some(arrivals_by_level[object.level.index()].iter().filter(is_near).map(|&(other, _)| other).collect())
    };
    game.links.iter().enumerate().map(|link| list_nearby(link).unwrap_or_default()).collect()
}

impl LinkGraph<'_> {
    fn get_sound_arrival(&self, index: usize) -> Option<CheckedArrival> {
        self.arrivals[index].filter(|arrival| arrival.is_sound)
    }

    /// The links that the one at `index` forms a pair with.
    fn iter_partners(&self, index: usize) -> impl Iterator<Item = &usize> {
        self.nearby_arrivals[index]
            .iter()
            .filter(move |&&other| self.nearby_arrivals[other].binary_search(&index).is_ok())
    }

    fn is_paired(&self, index: usize) -> bool {
        self.iter_partners(index).next().is_some()
    }

    /// Whether the way back is there, and has a finding of its own.
    fn has_unreached_partner(&self, index: usize) -> bool {
        self.iter_partners(index).any(|other| self.reachability.unreached_links.contains(other))
    }

    /// If the link at `index` is in no pair, another that is in none and arrives beside it.
    fn find_mismatched_link(&self, index: usize) -> Option<usize> {
        let game = &self.map.game;
        // The partner of a link may be one that cannot be read.
        let level = game.objects[game.links[index].object_index].level;
        if self.is_paired(index) || game.load_errors.iter().any(|&(_, failed_level, _)| failed_level == level) {
            return None;
        }
        let is_candidate = |&other: &usize| {
            self.get_sound_arrival(other).is_some()
                && game.objects[game.links[other].object_index].body.is_some()
                && !self.is_paired(other)
        };
        self.nearby_arrivals[index].iter().copied().find(is_candidate)
    }

    /// Whether a chain of links leads from `first_region` to the link at `index`. It is also true if one might, once a
    /// link that has a finding of its own is repaired.
    fn may_return(&self, index: usize, first_region: usize) -> bool {
        let (game, LinkReachability { region_by_link, links_by_region, levels_with_other_exits, .. }) =
            (&self.map.game, self.reachability);
        let source_level = game.objects[game.links[index].object_index].level;
        let (mut queue, mut visited) = (VecDeque::from([first_region]), FxHashSet::from_iter([first_region]));
        while let Some(region) = queue.pop_front() {
            for &other in &links_by_region[region] {
                let link = &game.links[other];
                let is_inconclusive = match link.arrival {
                    Err(LinkFault::Unloaded) => true,
                    Err(LinkFault::Broken(..)) => {
                        region == first_region || link.destination_level == Some(source_level)
                    }
                    Ok(_) if self.get_sound_arrival(other).is_none() => link.destination_level == Some(source_level),
                    Ok(_) => region_by_link[other].is_none(),
                };
                let has_other_exit =
                    link.destination_level.is_some_and(|level| levels_with_other_exits.contains(&level));
                if other == index || is_inconclusive || has_other_exit {
                    return true;
                }
                queue.extend(region_by_link[other].filter(|&next_region| visited.insert(next_region)));
            }
        }
        false
    }
}
