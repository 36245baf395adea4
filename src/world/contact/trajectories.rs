//! The path of every mover that had a turn in this frame, so that two can be compared moment by moment.

use super::sweep::PathView;
use crate::map::BodyId;
use crate::world::motion::PathSegment;
use crate::world::state::BodySet;
use glam::DVec3;
use std::ops::Range;

/// They are recorded only while some mover can pass through another.
#[derive(Default)]
pub struct Trajectories {
    movers: Vec<BodyId>,
    /// By body.
    ranges: Vec<Option<Range<u32>>>,
    segments: Vec<PathSegment>,
}

impl Trajectories {
    pub fn clear(&mut self) {
        self.movers.drain(..).for_each(|id| self.ranges[id.index()] = None);
        self.segments.clear();
    }

    pub fn record(&mut self, id: BodyId, segments: &[PathSegment]) {
        let start = self.segments.len() as u32;
        self.segments.extend_from_slice(segments);
        self.ranges.resize(self.ranges.len().max(id.index() + 1), None);
        self.ranges[id.index()] = Some(start..self.segments.len() as u32);
        self.movers.push(id);
    }

    /// For a mover that has gone straight to `end`.
    pub fn record_straight(&mut self, id: BodyId, end: DVec3, displacement: DVec3) {
        let segment =
            PathSegment { from: end - displacement, displacement, start_distance: 0.0, length: displacement.length() };
        self.record(id, Some(segment).filter(|segment| segment.length > 0.0).as_slice());
    }

    pub fn get_movers(&self) -> &[BodyId] {
        &self.movers
    }

    #[inline]
    pub fn contains(&self, id: BodyId) -> bool {
        self.ranges.get(id.index()).is_some_and(Option::is_some)
    }

    /// It is empty for a body that had no turn.
    pub fn get_path(&self, bodies: &BodySet, id: BodyId) -> PathView<'_> {
        let range = self.ranges.get(id.index()).cloned().flatten().unwrap_or_default();
        let segments = &self.segments[range.start as usize..range.end as usize];
        PathView {
            segments,
            length: segments.last().map_or(0.0, |last| last.start_distance + last.length),
            end: bodies.get_position(id),
        }
    }

    /// Whether the mover `id`, which passes through `other`, meets it by their relative motion. Two solids of a trace
    /// blocked each other when it was recorded, and so took turns, unless one is a platform.
    #[inline]
    pub fn is_relative_pair(&self, bodies: &BodySet, id: BodyId, other: BodyId) -> bool {
        self.contains(other) && {
            let (a, b) = (bodies.get(id), bodies.get(other));
            !(a.is_blocking && b.is_blocking) || a.is_platform != b.is_platform
        }
    }

    /// The path of `id` in the frame of reference in which `other` stands at its end position, when each goes evenly
    /// along its path. Its distances run from 0 to `length`.
    pub fn build_relative_path<'a>(
        &self,
        bodies: &BodySet,
        [id, other]: [BodyId; 2],
        length: f64,
        segments: &'a mut Vec<PathSegment>,
    ) -> PathView<'a> {
        let paths = [id, other].map(|id| self.get_path(bodies, id));
        // It is built from the end, since only the end positions and the displacements are exact.
        let (mut remaining, mut time, mut position) = (paths.map(|path| path.segments), 1.0, paths[0].end);
        segments.clear();
        while time > 0.0 {
            let get_phase = |index: usize| {
                remaining[index].last().map_or((0.0, DVec3::ZERO), |segment| {
                    (
                        segment.start_distance / paths[index].length,
                        segment.displacement * (paths[index].length / segment.length),
                    )
                })
            };
            let [(own_start, own_velocity), (other_start, other_velocity)] = [0, 1].map(get_phase);
            let start = f64::max(own_start, other_start);
            let displacement = (own_velocity - other_velocity) * (time - start);
            position -= displacement;
            segments.push(PathSegment {
                from: position,
                displacement,
                start_distance: start * length,
                length: (time - start) * length,
            });
            for (segments, segment_start) in remaining.iter_mut().zip([own_start, other_start]) {
                if segment_start == start {
                    segments.split_off_last();
                }
            }
            time = start;
        }
        segments.reverse();
        PathView { segments, length, end: paths[0].end }
    }
}
