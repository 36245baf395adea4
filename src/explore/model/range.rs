//! Which borders the player can reach within a frame, a flight or a `wait`. Each test errs towards reachable.

use super::abstraction::Model;
use super::moves::Motion;
use super::state::{Anchor, Flight, PlayerState, Timer, WaitStatus};
use crate::explore::ground::{
    BorderPiece, BorderSamples, DistanceField, GroundShape, Partition, measure_segment_distance,
};
use crate::explore::limits::UnknownReason;
use crate::geometry::{Aabb, Footprint, TOLERANCE};
use glam::DVec2;
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

/// Covers the frames in which a flight begins and ends, and the rounding of its duration.
const FLIGHT_MARGIN_FRAMES: f64 = 3.0;

fn get_anchor_portals<'a>(partition: &'a Partition, anchor: &'a Anchor) -> &'a [usize] {
    match anchor {
        Anchor::Portal(index) => std::slice::from_ref(index),
        Anchor::Region(index) => &partition.regions[*index].portal_indices,
    }
}

fn is_convex(footprint: Footprint) -> bool {
    let (Footprint::Outline(outline) | Footprint::Translated(outline, _)) = footprint else { return true };
    let edges = outline.get_edges();
    let has_side = |sign: f64| {
        edges.iter().all(|edge| {
            let is_beside = |point: DVec2| sign * (edge.end - edge.start).perp_dot(point - edge.start) >= 0.0;
            edges.iter().all(|other| is_beside(other.start))
        })
    };
    edges.len() == 1 || outline.get_ring_edges().len() == edges.len() && (has_side(1.0) || has_side(-1.0))
}

impl Model<'_> {
    /// How often one frame's move can pass through a shape at a portal. A straight move passes through each convex part
    /// once, and a slide can turn it back into a curved border that meets a solid.
    pub(super) fn count_passes(&mut self, shape_index: usize, portal_index: usize) -> usize {
        let (shape, pieces) = (&self.shapes.shapes[shape_index], &self.partition.portals[portal_index].pieces);
        let is_solid = |shape: &GroundShape| {
            shape.collider.is_some() && shape.get_body().is_none_or(|id| self.map.bodies[id.index()].is_solid())
        };
        let count_edges = |&BorderPiece { segment: [start, end], .. }: &BorderPiece| {
            let (aabb, mut count) =
                (Aabb::from_corners(start, end).expand_by_margin(shape.radius + self.frame_distance), 0);
            shape.footprint.for_each_edge_within(aabb, |edge| count += usize::from(edge.get_aabb().intersects(aabb)));
            count
        };
        let count_solids = |&BorderPiece { segment, .. }: &BorderPiece| {
            let mut count = 0;
            if shape.compute_normal(segment[0]).distance(shape.compute_normal(segment[1])) > 1e-6 {
                self.shapes.for_each_shape_near(segment, 0.0, |index, other| {
                    let is_met = index != shape_index && other.intersects_segment(segment, TOLERANCE / 2.0);
                    count += usize::from(is_met && is_solid(other));
                });
            }
            count
        };
        let compute_count = || {
            let is_oneway = |id| self.map.get_attributes(id).oneway_direction.is_some();
            if is_solid(shape) && !shape.is_climbable && !shape.get_body().is_some_and(is_oneway) {
                return 1;
            }
            let part_count = if is_convex(shape.footprint) { None } else { pieces.iter().map(count_edges).max() };
            part_count.unwrap_or(1) + pieces.iter().map(count_solids).max().unwrap_or(0)
        };
        *self.ranges.pass_counts.entry((shape_index, portal_index)).or_insert_with(compute_count)
    }

    /// How many entries of `heights` the `vertical` motion of one frame can reach from `state`.
    pub(super) fn count_frame_heights(&self, state: &PlayerState, vertical: Motion) -> usize {
        let (heights, y, gravity) = (&self.shapes.heights, state.y.get_y(), self.map.settings.gravity);
        let (fps, jump_height) = (f64::from(self.map.settings.fps), self.map.get_attributes(self.player).jump_height);
        let compute_step = |drop: f64| ((2.0 * gravity * drop).sqrt() + 2.0 * gravity / fps) / fps;
        // The player can be anywhere between the neighbors of `y`, and can climb a step before it rises.
        let range = match (vertical, state.flight) {
            (Motion::Descend, Some(flight)) => {
                let lower_y = heights.iter().copied().rfind(|&height| height < y).unwrap_or(y);
                let drop =
                    if flight.is_inherited { f64::INFINITY } else { flight.takeoff_y.get_y() + jump_height - lower_y };
                lower_y - compute_step(drop)..lower_y
            }
            _ => {
                let upper_y = heights.iter().copied().find(|&height| height > y).unwrap_or(y);
                upper_y..upper_y + compute_step(jump_height) + self.shapes.max_step_height
            }
        };
        2 + heights.iter().filter(|height| range.contains(height)).count()
    }

    /// Whether the player can cross the portal at `portal_index` before it has fallen below the heights that `y` stands for.
    pub(super) fn is_in_flight_range(&mut self, flight: Flight, y: f64, portal_index: usize) -> bool {
        let Some(lower_y) = self.shapes.find_critical_height(y) else { return true };
        let rise = if flight.is_jump { self.map.get_attributes(self.player).jump_height } else { 0.0 };
        let compute_fall_time = |height: f64| (2.0 * height.max(0.0) / self.map.settings.gravity).sqrt();
        let seconds = compute_fall_time(rise) + compute_fall_time(flight.takeoff_y.get_y() + rise - lower_y);
        let frame_count = seconds * f64::from(self.map.settings.fps) + FLIGHT_MARGIN_FRAMES;
        flight.ended_wait.into_iter().chain([(flight.origin, 0)]).all(|(anchor, earlier_count)| {
            let distance = (frame_count + earlier_count as f64) * self.frame_distance;
            let exits = get_anchor_portals(&self.partition, &anchor);
            exits.iter().any(|&exit| self.ranges.are_portals_near(&self.partition, [exit, portal_index], distance))
        })
    }

    /// Whether the player can reach the portal at `portal_index` before `timer` has ended.
    pub(super) fn is_in_timer_range(&mut self, timer: Timer, portal_index: usize) -> Result<bool, UnknownReason> {
        let WaitStatus::Timed { anchor: Some(anchor), frame_count } = timer.status else { return Ok(true) };
        // The frame in which the `wait` ends has a move too.
        let distance = (frame_count + 1) as f64 * self.frame_distance;
        let sample_portals = |indices: &[usize]| BorderSamples::from_portals(&self.partition, indices, distance / 50.0);
        let (field, results) = match self.ranges.fields.entry((anchor, frame_count)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let sources = sample_portals(get_anchor_portals(&self.partition, &anchor));
                let starts = sources.points.iter().map(|&point| (point, -sources.error));
                let field = DistanceField::compute(&self.shapes, None, starts, 1.1 * distance + 1.0, self.meter)?;
                entry.insert((field, FxHashMap::default()))
            }
        };
        Ok(*results.entry(portal_index).or_insert_with(|| {
            let targets = sample_portals(std::slice::from_ref(&portal_index));
            targets
                .points
                .iter()
                .any(|&point| field.measure_distance(&self.shapes, point).0 - targets.error <= distance)
        }))
    }

    /// Whether one frame's move from `point`, in the region at `region_index`, can have an event.
    pub(super) fn can_change_contacts(&self, region_index: usize, point: DVec2, is_airborne: bool) -> bool {
        let portals = self.partition.regions[region_index].portal_indices.iter();
        let mut pieces = portals.flat_map(|&index| &self.partition.portals[index].pieces);
        is_airborne && self.has_observed_shape(region_index)
            || self.iter_region_bodies(region_index).any(|id| self.has_collision_rule(id))
            || pieces.any(|piece| measure_segment_distance([point; 2], piece.segment) <= self.frame_distance)
    }
}
