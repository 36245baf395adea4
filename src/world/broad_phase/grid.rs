//! An index of dynamic AABBs: one hashed grid for each size, so any mix of sizes costs the same.

use crate::geometry::{Aabb, PackedAabb, SpatialQuery};
use crate::map::BodyId;
use crate::world::prefetch::prefetch_bytes;
use glam::DVec2;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::collections::hash_map::Entry::Occupied;

type CellIndex = (i64, i64);

/// It is packed, as a query scans many for each that it finds.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
struct GridEntry(PackedAabb, BodyId);

/// AABBs no larger than a cell, each in the cell of its least corner.
#[derive(Clone)]
struct GridLevel {
    cell_size: f64,
    /// The largest AABB so far, which is how far back a query must look.
    max_size: DVec2,
    cells: FxHashMap<CellIndex, Vec<GridEntry>>,
}

#[derive(Clone, Default)]
pub struct Grid {
    levels: Vec<GridLevel>,
    /// The index of each body in its cell, so that leaving a crowded cell is as quick as leaving an empty one.
    slots: Vec<u32>,
    /// Emptied cells' lists, for the next new cell.
    free_lists: Vec<Vec<GridEntry>>,
}

/// The least power of four that holds `aabb`.
fn choose_cell_size(aabb: Aabb) -> f64 {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    f64::from_bits((((aabb.get_size().max_element().to_bits() >> FRACTION_BITS) + 1) | 1) << FRACTION_BITS)
}

impl GridLevel {
    #[inline]
    fn get_cell(&self, point: DVec2) -> CellIndex {
        let floor = |value: f64| value as i64 - i64::from(value < value as i64 as f64 && value > i64::MIN as f64);
        (floor(point.x / self.cell_size), floor(point.y / self.cell_size))
    }

    /// The first and last cell that can hold something in `rect`.
    #[inline]
    fn get_cell_range(&self, aabb: Aabb) -> (CellIndex, CellIndex) {
        (self.get_cell(aabb.min - self.max_size), self.get_cell(aabb.max))
    }

    #[inline]
    fn query(&self, query: &SpatialQuery, visit: &mut impl FnMut(BodyId)) {
        let mut scan = |entries: &[GridEntry]| {
            // The bits are gathered first, as that has no branch.
            for entries in entries.chunks(64) {
                let mut found =
                    entries.iter().rev().fold(0, |found, entry| found << 1 | u64::from(query.intersects_aabb(entry.0)));
                while found != 0 {
                    let GridEntry(region, id) = entries[found.trailing_zeros() as usize];
                    if query.intersects_sweep_line(region) {
                        visit(id);
                    }
                    found &= found - 1;
                }
            }
        };
        let (first, last) = self.get_cell_range(query.get_aabb());
        let (columns, rows) = (last.0.abs_diff(first.0) as f64 + 1.0, last.1.abs_diff(first.1) as f64 + 1.0);
        let cost = if query.sweep.is_some() { 4.0 * (columns + rows) } else { columns * rows };
        if cost > self.cells.len() as f64 + 8.0 {
            return self.cells.values().for_each(|entries| scan(entries));
        }
        let mut cells = SmallVec::<&[_], 16>::new();
        for column in first.0..=last.0 {
            let (low, high) = query.sweep.map_or((first.1, last.1), |sweep| {
                // Only the part of the sweep that passes the AABBs of this column matters.
                let left = column as f64 * self.cell_size - sweep.radius;
                let right = left + self.cell_size + self.max_size.x + 2.0 * sweep.radius;
                let get_fraction = |x: f64| ((x - sweep.origin.x) / sweep.displacement.x).clamp(0.0, 1.0);
                let (first, last) =
                    self.get_cell_range(sweep.get_subsweep(get_fraction(left), get_fraction(right)).get_aabb());
                (first.1, last.1)
            });
            for entries in (low..=high).filter_map(|row| self.cells.get(&(column, row))) {
                // All are prefetched before any is scanned, so that the cache misses overlap.
                prefetch_bytes(entries.as_ptr(), 192);
                cells.push(entries);
            }
        }
        cells.into_iter().for_each(scan);
    }
}

impl Grid {
    fn get_or_add_level(levels: &mut Vec<GridLevel>, aabb: Aabb) -> &mut GridLevel {
        let cell_size = choose_cell_size(aabb);
        let index = levels.iter().position(|level| level.cell_size == cell_size).unwrap_or_else(|| {
            levels.push(GridLevel { cell_size, max_size: DVec2::ZERO, cells: FxHashMap::default() });
            levels.len() - 1
        });
        &mut levels[index]
    }

    pub fn insert(&mut self, id: BodyId, region: PackedAabb) {
        let aabb = region.to_aabb();
        let level = Self::get_or_add_level(&mut self.levels, aabb);
        level.max_size = level.max_size.max(aabb.get_size());
        let entries =
            level.cells.entry(level.get_cell(aabb.min)).or_insert_with(|| self.free_lists.pop().unwrap_or_default());
        self.slots.resize(self.slots.len().max(id.index() + 1), 0);
        self.slots[id.index()] = entries.len() as u32;
        entries.push(GridEntry(region, id));
    }

    /// `region` must be the one that it was inserted with.
    pub fn remove(&mut self, id: BodyId, region: PackedAabb) {
        let aabb = region.to_aabb();
        let level = Self::get_or_add_level(&mut self.levels, aabb);
        let Occupied(mut cell) = level.cells.entry(level.get_cell(aabb.min)) else {
            unreachable!("the body is in the grid")
        };
        let slot = self.slots[id.index()];
        cell.get_mut().swap_remove(slot as usize);
        if let Some(&GridEntry(_, moved)) = cell.get().get(slot as usize) {
            self.slots[moved.index()] = slot;
        } else if slot == 0 {
            self.free_lists.push(cell.remove());
            // A query may scan the whole table, so it must not stay large once it has emptied.
            if level.cells.capacity() > 16 * level.cells.len() + 64 {
                level.cells.shrink_to_fit();
            }
        }
    }

    #[inline]
    pub fn query(&self, query: &SpatialQuery, visit: &mut impl FnMut(BodyId)) {
        self.levels.iter().filter(|level| !level.cells.is_empty()).for_each(|level| level.query(query, visit));
    }
}
