//! Writes the steps for the moves of a plan from one effect to the next.

use super::steps::{format_body, format_input, format_point, format_position, format_wait, format_walk};
use crate::explore::ground::{BorderPiece, find_region_path};
use crate::explore::model::{FrameSummary, Model, Motion};
use crate::geometry::Edge;
use crate::map::BodyId;
use glam::DVec2;

/// How a leg is written, from the most readable to the most exact.
#[derive(Clone, Copy, PartialEq)]
pub enum LegStyle {
    WalkToBody,
    WalkToPoint,
    Waypoints,
}

pub struct Leg {
    /// Each with whether the player is in the air before it.
    pub motions: Vec<(Motion, bool)>,
    /// The player's height before each.
    pub heights: Vec<f64>,
    /// Of its last move.
    pub summary: FrameSummary,
    /// The inputs and the `wait` of `summary` come after the motions, and not before them.
    pub ends_at_rest: bool,
    /// Its last move crosses a border and crosses back within one frame.
    pub is_graze: bool,
    /// The solids that the player holds at the start.
    pub pushed_solids: Vec<BodyId>,
    pub start: DVec2,
    /// The index of the region in which it ends, and the height, unless a rule teleports the player.
    pub end: (usize, f64),
    /// The point of a border at which it loses the least time.
    pub waypoint: Option<DVec2>,
    /// No `wait` is under way, so that a detour costs nothing.
    pub is_untimed: bool,
    /// The frames until the `wait` that ends in it is over.
    pub wait_frame_count: u64,
    pub avoided: Vec<BodyId>,
    pub style: LegStyle,
}

/// Goes from `point` along `direction` by up to half the player's radius, and stays in the region of `point`.
fn move_within_region(model: &Model, point: DVec2, direction: DVec2) -> DVec2 {
    let offset = direction.normalize_or_zero() * model.map.bodies[model.player.index()].size.radius;
    let mut candidates = [0.5, 0.25, 0.1, 0.01].map(|fraction| point + offset * fraction).into_iter();
    candidates.find(|&candidate| model.find_region(candidate) == model.find_region(point)).unwrap_or(point)
}

/// The points on either side of `piece` that are opposite to `target`.
fn slide_points(model: &Model, piece: &BorderPiece, target: DVec2) -> [DVec2; 2] {
    let [start, end] = piece.segment;
    let middle = start.midpoint(end);
    let nearest = (target - Edge::new(start, end).get_separation(target)).move_towards(middle, 1.0);
    let points = piece.points.map(|point| point + nearest - middle);
    let is_valid = points.map(|point| model.find_region(point)) == piece.points.map(|point| model.find_region(point));
    if is_valid { points } else { piece.points }
}

/// The ends of a move of one frame that goes through the portal at `portal_index` and comes out again.
fn find_chord(model: &Model, portal_index: usize) -> Option<[DVec2; 2]> {
    let portal = &model.partition.portals[portal_index];
    portal.pieces.iter().find_map(|&BorderPiece { segment: [start, end], .. }| {
        let (middle, offset) = (start.midpoint(end), (end - start).normalize_or_zero() * 0.49 * model.frame_distance);
        let ends = [middle - offset, middle + offset].map(|point| (point * 1e4).round() / 1e4);
        let regions = [ends[0], ends[0].midpoint(ends[1]), ends[1]].map(|point| model.find_region(point));
        (regions == [portal.source, portal.target, portal.source].map(Some)).then_some(ends)
    })
}

impl Leg {
    /// Its steps, and how many of them come before its inputs and its `wait`.
    pub fn format_steps(&self, model: &Model) -> (Vec<String>, usize) {
        let (FrameSummary { inputs, ended_waits, .. }, mut prelude) = (&self.summary, Vec::new());
        // A move in the frame in which a `wait` ends begins beside its border, one frame earlier.
        let portal_index = self.motions.iter().find_map(|motion| motion.0.get_portal());
        let points = portal_index
            .filter(|_| !self.ends_at_rest && !ended_waits.is_empty() && self.waypoint.is_some())
            .map(|index| {
                self.choose_points(model, index, self.start, None).map(|point| format_point(model, point, self.end.1))
            });
        let wait_frame_count = self.wait_frame_count.saturating_sub(points.is_some().into());
        if !ended_waits.is_empty() && wait_frame_count > 0 {
            prelude.push(format_wait(model.map, wait_frame_count, self.waypoint.is_some()));
        }
        prelude.extend(inputs.iter().map(|&name| format_input(model.map, name)));
        let (before, after) = match points {
            Some([outside, inside]) => {
                (vec![format_walk(model.map, &outside, &self.avoided)], vec![format!("goto {inside}")])
            }
            // The rules see a signal after the frame's move, so the player stands still for that frame.
            None if self.ends_at_rest => {
                (self.format_travel(model), Vec::from_iter(inputs.first().map(|_| "wait 1f".into())))
            }
            None => (Vec::new(), self.format_travel(model)),
        };
        let before_count = before.len();
        ([before, prelude, after].concat(), before_count)
    }

    fn format_travel(&self, model: &Model) -> Vec<String> {
        let format_walk_to = |point, avoided| format_walk(model.map, &format_point(model, point, self.end.1), avoided);
        let last_motion = self.motions.iter().map(|motion| motion.0).rfind(|motion| motion.get_portal().is_some());
        let last_crossing = self.motions.iter().rev().find_map(|motion| motion.0.get_crossed_portal());
        let mut steps = Vec::new();
        match (self.style, self.summary.touched_body, self.find_rest_point(model), last_crossing) {
            (LegStyle::WalkToBody, Some(id), ..) => {
                steps.push(format_walk(model.map, &format_body(model.map, id), &self.avoided))
            }
            (LegStyle::Waypoints, ..) => self.append_waypoints(model, &mut steps),
            (_, _, Some(point), _) => steps.push(format_walk_to(point, &self.avoided)),
            _ if let Some((motion, portal_index)) =
                last_motion.and_then(|motion| Some((motion, motion.get_portal()?)))
                && self.waypoint.is_some() =>
            {
                let [outside, inside] = self.choose_points(model, portal_index, self.start, None);
                // The way to the far side of a body must not touch it.
                let avoided = Vec::from_iter(self.avoided.iter().copied().chain(self.summary.touched_body));
                let is_push = matches!(motion, Motion::Push(_));
                if self.is_untimed {
                    let approach = move_within_region(model, outside, outside - inside);
                    steps.push(format_walk_to(approach, if is_push { &self.avoided } else { &avoided }));
                }
                match self.summary.touched_body.filter(|_| is_push) {
                    Some(id) => steps.push(format_walk(model.map, &format_body(model.map, id), &self.avoided)),
                    None => steps.push(format_walk_to(inside, &self.avoided)),
                }
            }
            (_, _, _, Some(portal_index)) => {
                let [outside, inside] = self.choose_points(model, portal_index, self.start, None);
                steps.push(format_walk_to(move_within_region(model, inside, inside - outside), &self.avoided));
            }
            _ => self.append_waypoints(model, &mut steps),
        }
        if self.motions.last().is_some_and(|motion| motion.0 == Motion::Descend) {
            steps.push("wait 1s".into());
        }
        steps
    }

    /// The point at which to send the inputs or to wait, if that matters.
    fn find_rest_point(&self, model: &Model) -> Option<DVec2> {
        let waypoint = self.waypoint.filter(|_| self.ends_at_rest)?;
        let portal_indices = model.partition.regions[self.end.0].portal_indices.iter();
        let points = portal_indices.map(|&index| self.choose_points(model, index, self.start, Some(waypoint))[0]);
        points.min_by(|a, b| a.distance(waypoint).total_cmp(&b.distance(waypoint)))
    }

    /// The end of one frame's move from `start`: towards the point of its region, or away if it is there.
    fn find_shift_end(&self, model: &Model, start: DVec2) -> DVec2 {
        let (center, distance) = (model.partition.regions[self.end.0].point, model.frame_distance / 2.0);
        let end = if start.distance(center) > distance / 2.0 { center } else { center + DVec2::X * distance };
        start.move_towards(end, distance)
    }

    /// About where it ends, unless a rule teleports the player.
    pub fn estimate_end(&self, model: &Model) -> DVec2 {
        if let [(Motion::Shift, _)] = self.motions[..] {
            return self.find_shift_end(model, self.start);
        }
        let mut portals = self.motions.iter().rev().filter_map(|&(motion, _)| Some((motion, motion.get_portal()?)));
        portals.next().map_or(self.start, |(motion, index)| {
            self.choose_points(model, index, self.start, None)[usize::from(motion.get_crossed_portal().is_some())]
        })
    }

    /// A point on each side of a portal, on the way from `start` to `next`, or else to the leg's end.
    fn choose_points(&self, model: &Model, portal_index: usize, start: DVec2, next: Option<DVec2>) -> [DVec2; 2] {
        let portal = &model.partition.portals[portal_index];
        let waypoint = self.waypoint.filter(|&waypoint| next.is_none_or(|next| next == waypoint));
        let target = waypoint.or(next.filter(|_| self.motions.iter().any(|motion| motion.1))).unwrap_or(start);
        let measure_cost = |piece: &&BorderPiece| {
            let ([outside, inside], [a, b]) = (piece.points, piece.segment);
            let point = target - Edge::new(a, b).get_separation(target);
            let distance = match waypoint {
                Some(waypoint) => point.distance(waypoint),
                None => start.distance(point) + next.map_or(0.0, |next| point.distance(next)),
            };
            let shapes =
                model.iter_entered_shapes(portal.source, portal.target).map(|index| &model.shapes.shapes[index]);
            let is_blocked =
                shapes.filter_map(|shape| model.measure_oneway_alignment(shape, piece)).any(|cosine| cosine > -0.1);
            // A sliver leaves no room for rounding.
            distance + 1.0 / outside.distance(inside).min(a.distance(b)) + if is_blocked { 1e6 } else { 0.0 }
        };
        let piece = portal.pieces.iter().min_by(|a, b| measure_cost(a).total_cmp(&measure_cost(b)));
        slide_points(model, piece.expect("a portal has a piece"), target)
    }

    /// The frames that the jump at `index` takes to rise to the height at which it meets its first border.
    fn count_rise_frames(&self, model: &Model, index: usize) -> f64 {
        let rise_count = self.motions[index + 1..].iter().take_while(|motion| motion.0 == Motion::Ascend).count();
        let Some(&y) = self.heights.get(index + 1 + rise_count).filter(|_| rise_count > 0) else { return 0.0 };
        let (jump_height, settings) = (model.map.get_attributes(model.player).jump_height, &model.map.settings);
        let rise = (model.shapes.find_critical_height(y).unwrap_or(y) - self.heights[index]).clamp(0.0, jump_height);
        let compute_fall_time = |height: f64| (2.0 * height / settings.gravity).sqrt();
        ((compute_fall_time(jump_height) - compute_fall_time(jump_height - rise)) * f64::from(settings.fps)).floor()
            + 1.0
    }

    fn append_waypoints(&self, model: &Model, steps: &mut Vec<String>) {
        let mut position = self.start;
        let format_goto = |point| format!("goto {}", format_point(model, point, self.end.1));
        let append_path = |steps: &mut Vec<String>, start, end| {
            steps.extend(find_region_path(&model.shapes, &model.partition, start, end).into_iter().map(format_goto))
        };
        for (index, &(motion, is_airborne)) in self.motions.iter().enumerate() {
            let mut portals = self.motions[index..].iter().filter_map(|motion| motion.0.get_portal());
            let (portal_index, next_index) = (portals.next(), portals.next());
            let next = next_index
                .map(|index| model.partition.portals[index].aabb)
                .map(|aabb| position.clamp(aabb.min, aabb.max));
            if let Some([start, end]) = portal_index
                .filter(|_| self.is_graze && index + 2 == self.motions.len())
                .and_then(|index| find_chord(model, index))
            {
                append_path(steps, position, start);
                steps.extend(
                    [start, end].map(|point| format!("goto {}", format_position(model.map, point, self.end.1))),
                );
                return;
            }
            let points = portal_index.map(|index| self.choose_points(model, index, position, next));
            // A `jump` does nothing in the air.
            if motion == Motion::Jump && self.motions[..index].iter().any(|motion| motion.1) {
                steps.push("wait 1s".into());
            }
            let mut rise_frame_count = 0.0;
            if let Some([mut outside, inside]) =
                points.filter(|_| !is_airborne && (motion == Motion::Jump || motion.get_portal().is_some()))
            {
                if motion == Motion::Jump {
                    // The player rises on the way to the border if there is room for that, and else on the spot.
                    rise_frame_count = self.count_rise_frames(model, index);
                    let direction = (outside - inside).normalize_or_zero();
                    let takeoff = outside + direction * rise_frame_count * model.frame_distance;
                    if model.find_region(takeoff) == model.find_region(outside) {
                        (outside, rise_frame_count) = (takeoff, 0.0);
                    }
                }
                append_path(steps, position, outside);
                position = outside;
            }
            match (motion, points) {
                (Motion::Cross(_) | Motion::Climb(_), Some([outside, inside])) => {
                    position = inside;
                    // Each `goto` ends with a short move, and a flight has no time for that.
                    let mut flight = self.motions[index + 1..].iter().take_while(|motion| motion.1);
                    if !flight.any(|motion| motion.0.get_portal().is_some()) {
                        if is_airborne {
                            position = move_within_region(model, inside, inside - outside);
                        }
                        steps.push(format_goto(position));
                    }
                }
                (Motion::Push(_), _) => {
                    steps.extend(self.summary.touched_body.map(|id| format!("goto {}", format_body(model.map, id))))
                }
                (Motion::Shift, _) if self.pushed_solids.is_empty() => {
                    position = self.find_shift_end(model, position);
                    steps.push(format_goto(position));
                }
                (Motion::Retreat | Motion::Release(_) | Motion::Shift, _) => {
                    let shapes = model.shapes.shapes.iter();
                    let pushed =
                        shapes.filter(|shape| shape.get_body().is_some_and(|id| self.pushed_solids.contains(&id)));
                    let away: DVec2 = pushed.map(|shape| shape.compute_normal(position)).sum();
                    position = move_within_region(model, position, away.try_normalize().unwrap_or(DVec2::X));
                    steps.push(format_goto(position));
                }
                (Motion::Jump, _) => {
                    steps.push(format!("jump {}", model.map.get_attributes(model.player).jump_height));
                    steps.extend(
                        (rise_frame_count > 0.0).then(|| format_wait(model.map, rise_frame_count as u64, true)),
                    );
                }
                _ => {}
            }
        }
        if let Some(point) = self.find_rest_point(model) {
            append_path(steps, position, point);
        }
    }
}
