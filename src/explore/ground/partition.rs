//! A vertical decomposition of the arrangement of the shapes' borders. Each slab between two critical values of x is
//! divided into cells, and adjacent cells that are in the same shapes form a region.

use super::capsule::{Capsule, EPSILON, interpolate_z, list_critical_xs};
use super::shapes::ShapeSet;
use crate::explore::interner::ValueTable;
use crate::explore::limits::{ResourceMeter, UnknownReason};
use crate::geometry::{Aabb, Footprint, TOLERANCE};
use glam::DVec2;
use std::collections::BTreeMap;
use std::ops::Range;

/// Beyond this, rounding errors can exceed [`EPSILON`].
const MAX_COORDINATE: f64 = 1e7;

/// The greatest distance between the middle of a curved border and the chord that stands for it.
const MAX_CHORD_ERROR: f64 = 0.05;

/// How far from a border a piece's points are, where the cells have room.
const CROSSING_MARGIN: f64 = 1.0;

/// The lower or upper border of a cell: a capsule's index, and the sign of its side.
type Border = (usize, f64);

pub struct GroundCell {
    pub slab_index: usize,
    borders: [Border; 2],
    signature_index: usize,
    pub region_index: usize,
}

pub struct Region {
    /// The indices of the shapes that contain it, in ascending order.
    pub shape_indices: Vec<usize>,
    /// A point in its interior.
    pub point: DVec2,
    pub portal_indices: Vec<usize>,
}

/// A short, nearly straight part of the border between two regions.
#[derive(Clone, Copy)]
pub struct BorderPiece {
    pub segment: [DVec2; 2],
    /// A point on each side of its middle: in the source region, then in the target.
    pub points: [DVec2; 2],
}

/// The whole border between two regions, in one direction.
pub struct Portal {
    pub source: usize,
    pub target: usize,
    pub pieces: Vec<BorderPiece>,
    pub aabb: Aabb,
}

#[derive(Default)]
pub struct Partition {
    capsules: Vec<Capsule>,
    xs: Vec<f64>,
    /// The index of the first cell of each slab, and the number of cells.
    slab_starts: Vec<usize>,
    pub cells: Vec<GroundCell>,
    pub regions: Vec<Region>,
    /// In ascending order of source and target.
    pub portals: Vec<Portal>,
}

fn list_capsules(set: &ShapeSet) -> Vec<Capsule> {
    let mut capsules = Vec::new();
    for (index, shape) in set.shapes.iter().enumerate() {
        let radius = shape.radius - TOLERANCE;
        match shape.footprint {
            Footprint::Disc { center, radius: own_radius } => {
                capsules.push(Capsule::new([center; 2], own_radius + radius, index, false))
            }
            Footprint::Edge(edge) => capsules.push(Capsule::new([edge.start, edge.end], radius, index, false)),
            Footprint::Outline(outline) | Footprint::Translated(outline, _) => {
                for (edge_index, edge) in outline.get_edges().iter().enumerate() {
                    capsules.push(Capsule::new(
                        [edge.start, edge.end],
                        radius,
                        index,
                        edge_index < outline.get_ring_edges().len(),
                    ));
                }
            }
        }
    }
    capsules
}

fn find_root(parents: &mut [usize], mut index: usize) -> usize {
    while parents[index] != index {
        parents[index] = parents[parents[index]];
        index = parents[index];
    }
    index
}

impl Partition {
    /// It covers all shapes and `points`, with a margin in which the player can go around them.
    pub fn build(
        set: &ShapeSet,
        points: impl Iterator<Item = DVec2>,
        margin: f64,
        meter: &ResourceMeter,
    ) -> Result<Self, UnknownReason> {
        let aabbs =
            set.shapes.iter().map(|shape| shape.get_aabb()).chain(points.map(|point| Aabb::from_circle(point, 0.0)));
        let Aabb { min, max } = aabbs.fold(Aabb::EMPTY, Aabb::union).expand_by_margin(margin);
        if min.abs().max(max.abs()).max_element() > MAX_COORDINATE {
            return Err("proofs do not cover coordinates beyond 10 million".into());
        }
        let mut capsules = list_capsules(set);
        let mut xs = list_critical_xs(&capsules, |count| {
            meter.record_allocation(count * size_of::<f64>());
            meter.validate_usage()
        })?;
        xs.extend([min.x, max.x]);
        xs.sort_unstable_by(f64::total_cmp);
        xs.dedup_by(|next, kept| *next - *kept <= EPSILON);
        capsules.sort_by(|a, b| a.get_x_range()[0].total_cmp(&b.get_x_range()[0]));
        // The last two capsules are the frame.
        capsules.extend(
            [min.y, max.y].map(|z| {
                Capsule::new([DVec2::new(min.x - 1.0, z), DVec2::new(max.x + 1.0, z)], 0.0, usize::MAX, false)
            }),
        );
        let mut partition = Self { capsules, xs, ..Self::default() };
        let signatures = partition.divide_slabs(set, meter)?;
        partition.connect_cells(&signatures);
        Ok(partition)
    }

    /// Returns the sets of shapes that cells are in.
    fn divide_slabs(&mut self, set: &ShapeSet, meter: &ResourceMeter) -> Result<Vec<Vec<usize>>, UnknownReason> {
        let (frame_index, mut signatures) = (self.capsules.len() - 2, ValueTable::default());
        let (mut active, mut next_index, mut crossings) = (Vec::new(), 0, Vec::new());
        // For each shape, the number of its capsules that contain the sweep point, and its winding number.
        let mut depths = vec![[0; 2]; set.shapes.len()];
        for slab_index in 0..self.xs.len() - 1 {
            let x = self.xs[slab_index].midpoint(self.xs[slab_index + 1]);
            while next_index < frame_index && self.capsules[next_index].get_x_range()[0] < x {
                active.push(next_index);
                next_index += 1;
            }
            active.retain(|&index| self.capsules[index].get_x_range()[1] > x);
            crossings.clear();
            for &index in &active {
                let capsule = &self.capsules[index];
                crossings.push((capsule.compute_extreme_z(x, -1.0), (index, -1.0), [1, 0]));
                crossings.push((capsule.compute_extreme_z(x, 1.0), (index, 1.0), [-1, 0]));
                if capsule.is_ring_edge && (capsule.ends[0].x < x) != (capsule.ends[1].x < x) {
                    let winding = if capsule.ends[0].x < x { 1 } else { -1 };
                    crossings.push((interpolate_z(capsule.ends, x), (index, 0.0), [0, winding]));
                }
            }
            crossings.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));

            let first_cell_index = self.cells.len();
            self.slab_starts.push(first_cell_index);
            let (mut signature, mut impassable_count) = (Vec::new(), 0);
            let mut open_cell = Some(((frame_index, 1.0), signatures.intern_value(&signature)));
            for group in crossings.chunk_by(|a, b| b.0 - a.0 <= EPSILON) {
                let mut border = None;
                for &(_, candidate, [depth, winding]) in group {
                    let shape_index = self.capsules[candidate.0].shape_index;
                    let old = depths[shape_index];
                    depths[shape_index] = [old[0] + depth, old[1] + winding];
                    let is_inside = depths[shape_index] != [0, 0];
                    if is_inside == (old != [0, 0]) {
                        continue;
                    }
                    border = Some(candidate);
                    match signature.binary_search(&shape_index) {
                        _ if set.shapes[shape_index].is_impassable => {
                            impassable_count += if is_inside { 1 } else { -1 }
                        }
                        Ok(index) => _ = signature.remove(index),
                        Err(index) => signature.insert(index, shape_index),
                    }
                }
                let Some(border) = border else { continue };
                let next_signature = (impassable_count == 0).then(|| signatures.intern_value(&signature));
                if open_cell.map(|cell| cell.1) != next_signature {
                    self.close_cell(slab_index, open_cell, border);
                    open_cell = next_signature.map(|signature_index| (border, signature_index));
                }
            }
            self.close_cell(slab_index, open_cell, (frame_index + 1, -1.0));
            meter.record_allocation((self.cells.len() - first_cell_index) * 4 * size_of::<GroundCell>());
            meter.validate_usage()?;
        }
        self.slab_starts.push(self.cells.len());
        Ok(signatures.values)
    }

    fn close_cell(&mut self, slab_index: usize, open_cell: Option<(Border, usize)>, upper: Border) {
        if let Some((lower, signature_index)) = open_cell {
            self.cells.push(GroundCell { slab_index, borders: [lower, upper], signature_index, region_index: 0 });
        }
    }

    fn get_slab_cells(&self, slab_index: usize) -> Range<usize> {
        self.slab_starts[slab_index]..self.slab_starts[slab_index + 1]
    }

    pub fn get_x_range(&self, cell_index: usize) -> [f64; 2] {
        [0, 1].map(|side| self.xs[self.cells[cell_index].slab_index + side])
    }

    fn compute_z_range(&self, cell_index: usize, x: f64) -> [f64; 2] {
        self.cells[cell_index].borders.map(|(index, sign)| self.capsules[index].compute_extreme_z(x, sign))
    }

    /// The point halfway between the borders of a cell at `x`.
    pub fn compute_middle(&self, cell_index: usize, x: f64) -> DVec2 {
        let [lower, upper] = self.compute_z_range(cell_index, x);
        DVec2::new(x, lower.midpoint(upper))
    }

    /// Each pair of cells that meet at the side of a slab, left one first, with the side that they share.
    pub fn list_side_contacts(&self) -> Vec<([usize; 2], [DVec2; 2])> {
        let mut contacts = Vec::new();
        for slab_index in 1..self.xs.len() - 1 {
            let (x, mut lefts, mut rights) =
                (self.xs[slab_index], self.get_slab_cells(slab_index - 1), self.get_slab_cells(slab_index));
            while !lefts.is_empty() && !rights.is_empty() {
                let [left, right] = [lefts.start, rights.start].map(|index| self.compute_z_range(index, x));
                let (lower, upper) = (left[0].max(right[0]), left[1].min(right[1]));
                if upper - lower > EPSILON {
                    contacts.push(([lefts.start, rights.start], [DVec2::new(x, lower), DVec2::new(x, upper)]));
                }
                if left[1] < right[1] { lefts.start += 1 } else { rights.start += 1 }
            }
        }
        contacts
    }

    fn connect_cells(&mut self, signatures: &[Vec<usize>]) {
        let (contacts, mut parents) = (self.list_side_contacts(), Vec::from_iter(0..self.cells.len()));
        for &([left, right], _) in &contacts {
            if self.cells[left].signature_index == self.cells[right].signature_index {
                let roots = [find_root(&mut parents, left), find_root(&mut parents, right)];
                parents[roots[0].max(roots[1])] = roots[0].min(roots[1]);
            }
        }
        let mut best_sizes = Vec::new();
        for index in 0..self.cells.len() {
            let root = find_root(&mut parents, index);
            if root == index {
                self.cells[index].region_index = self.regions.len();
                let shape_indices = signatures[self.cells[index].signature_index].clone();
                self.regions.push(Region { shape_indices, point: DVec2::ZERO, portal_indices: Vec::new() });
                best_sizes.push(f64::NEG_INFINITY);
            }
            let (region_index, [left, right]) = (self.cells[root].region_index, self.get_x_range(index));
            self.cells[index].region_index = region_index;
            // The middle of a symmetric shape may be a destination, and a `teleport` to where a body is has no event.
            let x = left + (right - left) * std::f64::consts::FRAC_PI_6;
            let [lower, upper] = self.compute_z_range(index, x);
            let size = (right - left).min(upper - lower);
            if size > best_sizes[region_index] {
                (best_sizes[region_index], self.regions[region_index].point) =
                    (size, DVec2::new(x, lower.midpoint(upper)));
            }
        }
        self.add_portals(&contacts);
    }

    fn add_portals(&mut self, side_contacts: &[([usize; 2], [DVec2; 2])]) {
        let mut pieces = BTreeMap::<_, Vec<_>>::new();
        let mut add_piece = |cells: [usize; 2], piece: BorderPiece| {
            let [source, target] = cells.map(|index| self.cells[index].region_index);
            pieces.entry((source, target)).or_default().push(piece);
            pieces
                .entry((target, source))
                .or_default()
                .push(BorderPiece { points: [piece.points[1], piece.points[0]], ..piece });
        };
        for &(cells, segment) in
            side_contacts.iter().filter(|([a, b], _)| self.cells[*a].region_index != self.cells[*b].region_index)
        {
            let middle = segment[0].midpoint(segment[1]);
            let points = cells.map(|index| {
                let [left, right] = self.get_x_range(index);
                let x = middle.x + (left.midpoint(right) - middle.x).clamp(-CROSSING_MARGIN, CROSSING_MARGIN);
                let [lower, upper] = self.compute_z_range(index, x);
                if lower < middle.y && middle.y < upper { middle.with_x(x) } else { self.compute_middle(index, x) }
            });
            add_piece(cells, BorderPiece { segment, points });
        }
        for upper in 1..self.cells.len() {
            let (lower, border) = (upper - 1, self.cells[upper].borders[0]);
            if self.cells[lower].slab_index != self.cells[upper].slab_index || self.cells[lower].borders[1] != border {
                continue;
            }
            let compute_point = |x| DVec2::new(x, self.capsules[border.0].compute_extreme_z(x, border.1));
            let mut segments = vec![self.get_x_range(upper).map(compute_point)];
            while let Some(segment @ [start, end]) = segments.pop() {
                let middle = compute_point(start.x.midpoint(end.x));
                if (end - start).normalize_or_zero().perp_dot(middle - start).abs() > MAX_CHORD_ERROR {
                    segments.extend([[start, middle], [middle, end]]);
                    continue;
                }
                let points = [lower, upper]
                    .map(|index| middle.move_towards(self.compute_middle(index, middle.x), CROSSING_MARGIN));
                add_piece([lower, upper], BorderPiece { segment, points });
            }
        }
        for ((source, target), pieces) in pieces {
            let aabb = pieces
                .iter()
                .map(|piece| Aabb::from_corners(piece.segment[0], piece.segment[1]))
                .fold(Aabb::EMPTY, Aabb::union);
            self.regions[source].portal_indices.push(self.portals.len());
            self.portals.push(Portal { source, target, pieces, aabb });
        }
    }

    /// The index of the portal with the same border as the one at `index`, in the other direction.
    pub fn find_reverse_portal(&self, index: usize) -> usize {
        let key = (self.portals[index].target, self.portals[index].source);
        self.portals.partition_point(|portal| (portal.source, portal.target) < key)
    }

    /// The lesser of `index` and that of its reverse portal, which stands for the border in both directions.
    pub fn find_undirected_portal(&self, index: usize) -> usize {
        index.min(self.find_reverse_portal(index))
    }

    /// `None` in an impassable shape, or outside the frame.
    pub fn find_cell(&self, point: DVec2) -> Option<usize> {
        let slab_index =
            self.xs.partition_point(|&x| x <= point.x).checked_sub(1).filter(|index| index + 1 < self.xs.len())?;
        self.get_slab_cells(slab_index).find(|&index| {
            let [lower, upper] = self.compute_z_range(index, point.x);
            (lower..=upper).contains(&point.y)
        })
    }
}
