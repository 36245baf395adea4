//! Where along a path a mover is in contact with a body, and the `touch` and `release` changes that this gives.

use super::overlap::{ContactTarget, HeightInterval};
use crate::geometry::{Aabb, Sweep, TOLERANCE, fast_max, fast_min};
use crate::map::BodyId;
use crate::world::motion::PathSegment;
use glam::{DVec3, Vec3Swizzles};

/// A path, and the position at which it ends.
#[derive(Clone, Copy)]
pub struct PathView<'a> {
    pub segments: &'a [PathSegment],
    pub length: f64,
    pub end: DVec3,
}

/// The first and last distances along a path at which it is in contact with a body.
#[derive(Clone, Copy)]
pub struct ContactInterval {
    pub other: BodyId,
    pub first: f64,
    pub last: f64,
    /// The contact outlasts the move.
    pub persists: bool,
}

impl ContactInterval {
    pub fn at_distance(other: BodyId, distance: f64, persists: bool) -> Self {
        Self { other, first: distance, last: distance, persists }
    }
}

/// The distances between which the mover had left a body that it then entered again.
#[derive(Clone, Copy)]
pub struct ContactGap {
    pub start: f64,
    pub end: f64,
}

/// A `touch` or `release`, and its distance along the path.
#[derive(Clone, Copy)]
pub struct ContactChange {
    pub distance: f64,
    pub is_touch: bool,
    pub other: BodyId,
}

/// The fractions of a segment that lie within `heights`.
#[inline(always)]
fn clip_to_heights(segment: &PathSegment, heights: HeightInterval) -> Option<(f64, f64)> {
    let (y, rise) = (segment.from.y, segment.displacement.y);
    if rise == 0.0 {
        return heights.contains(y).then_some((0.0, 1.0));
    }
    let (a, b) = ((heights.min - y) / rise, (heights.max - y) / rise);
    Some((fast_max(fast_min(a, b), 0.0), fast_min(fast_max(a, b), 1.0))).filter(|(first, last)| first <= last)
}

impl PathView<'_> {
    /// Covers a mover all along the path, given its `aabb` at the end.
    pub fn sweep_aabb(&self, aabb: Aabb) -> Aabb {
        self.segments.iter().fold(aabb, |swept, segment| swept.union(aabb.translate((segment.from - self.end).xz())))
    }

    /// The length that times within the frame are scaled to. A mover that got nowhere has them in order too.
    pub fn get_time_scale(&self) -> f64 {
        if self.length > 0.0 { self.length } else { 1.0 }
    }

    /// Changes this near each other along it are tied.
    pub fn get_tie_distance(&self) -> f64 {
        fast_max(TOLERANCE, self.length * 1e-12)
    }

    #[inline(always)]
    pub fn sweep(&self, target: &ContactTarget, mut visit_gap: impl FnMut(ContactGap)) -> Option<ContactInterval> {
        let mut span: Option<(f64, f64)> = None;
        for segment in self.segments {
            let Some((from, to)) = clip_to_heights(segment, target.heights) else { continue };
            let get_distance =
                |fraction: f64| segment.start_distance + segment.length * (from + fraction * (to - from));
            let sweep =
                Sweep { origin: segment.from.xz(), displacement: segment.displacement.xz(), radius: target.radius }
                    .get_subsweep(from, to);
            target.for_each_overlap_interval(&sweep, |first, last| {
                let (first, last) = (get_distance(first), get_distance(last));
                if let Some((_, start)) = span
                    && first - start > 4.0 * self.get_tie_distance()
                {
                    visit_gap(ContactGap { start, end: first });
                }
                span = Some((span.map_or(first, |(first, _)| first), last));
            });
        }
        let persists = target.overlaps(self.end);
        span.or(persists.then_some((self.length, self.length))).map(|(first, last)| ContactInterval {
            other: target.other,
            first,
            last,
            persists,
        })
    }

    /// Appends the changes of one contact, in path order.
    #[inline(always)]
    pub fn append_changes(
        &self,
        interval: ContactInterval,
        gaps: &[ContactGap],
        was_held: bool,
        changes: &mut Vec<ContactChange>,
    ) {
        // A release is never tied with its own touch, which it would then come before.
        let mut min_distance = f64::NEG_INFINITY;
        let mut append = |distance: f64, is_touch: bool| {
            let distance = fast_max(distance, min_distance);
            min_distance = if is_touch { distance + 3.0 * self.get_tie_distance() } else { distance };
            changes.push(ContactChange { distance, is_touch, other: interval.other });
        };
        if !was_held {
            append(interval.first, true);
        }
        for gap in gaps {
            append(gap.start, false);
            append(gap.end, true);
        }
        if !interval.persists {
            append(interval.last, false);
        }
    }

    /// At a tie releases come first, then the order declared.
    pub fn sort_changes(&self, mut changes: &mut [ContactChange]) {
        changes.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance));
        while changes.len() > 1 {
            let end = changes[0].distance + self.get_tie_distance();
            let tied;
            (tied, changes) = changes.split_at_mut(changes.partition_point(|change| change.distance <= end).max(1));
            tied.sort_unstable_by_key(|change| (change.is_touch, change.other));
        }
    }
}
