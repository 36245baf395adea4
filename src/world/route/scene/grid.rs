//! A uniform grid, and immutable lists of items by cell.

use crate::geometry::{Aabb, fast_max, fast_min};
use glam::DVec2;
use std::ops::{ControlFlow, Range};

#[derive(Clone, Copy)]
pub struct GridLayout {
    pub aabb: Aabb,
    pub cell_size: f64,
    inverse_cell_size: f64,
    /// Along x and z.
    pub cell_counts: [usize; 2],
}

impl GridLayout {
    /// It has at most about `max_cell_count` cells, of at least `min_cell_size`.
    pub fn new(aabb: Aabb, max_cell_count: usize, min_cell_size: f64) -> Self {
        let (size, count) = (aabb.get_size(), max_cell_count as f64);
        let cell_size = (size.x * size.y / count).sqrt().max(size.max_element() / count).max(min_cell_size);
        let cell_counts = size.to_array().map(|length| (length / cell_size) as usize + 1);
        Self { aabb, cell_size, inverse_cell_size: 1.0 / cell_size, cell_counts }
    }

    pub fn count_cells(&self) -> usize {
        self.cell_counts[0] * self.cell_counts[1]
    }

    /// The index along `axis` of the cell that is nearest to `offset` from the minimum of the grid.
    #[inline(always)]
    pub fn locate_offset(&self, axis: usize, offset: f64) -> usize {
        (fast_max(offset * self.inverse_cell_size, 0.0) as u32 as usize).min(self.cell_counts[axis] - 1)
    }

    #[inline]
    pub fn locate_point(&self, point: DVec2) -> usize {
        let offset = point - self.aabb.min;
        self.locate_offset(1, offset.y) * self.cell_counts[0] + self.locate_offset(0, offset.x)
    }

    /// Visits, row by row from `start`, ranges that have at least the cells within `radius` of a segment.
    #[inline]
    pub fn try_for_each_row(
        &self,
        [start, end]: [DVec2; 2],
        radius: f64,
        mut visit: impl FnMut(Range<usize>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (start, end) = (start - self.aabb.min, end - self.aabb.min);
        let (min, max) = (start.min(end), start.max(end));
        let [first_row, last_row] = [min.y - radius, max.y + radius].map(|z| self.locate_offset(1, z));
        let is_diagonal = (max - min).min_element() > self.cell_size;
        for index in first_row..last_row + 1 {
            let row = if start.y <= end.y { index } else { first_row + last_row - index };
            let (mut min_x, mut max_x) = (min.x, max.x);
            if is_diagonal {
                let [a, b] = [row as f64 * self.cell_size - radius, (row + 1) as f64 * self.cell_size + radius]
                    .map(|z| start.x + (end.x - start.x) * ((z - start.y) / (end.y - start.y)).clamp(0.0, 1.0));
                (min_x, max_x) = (fast_min(a, b), fast_max(a, b));
            }
            let get_cell = |x: f64| row * self.cell_counts[0] + self.locate_offset(0, x);
            visit(get_cell(min_x - radius)..get_cell(max_x + radius) + 1)?;
        }
        ControlFlow::Continue(())
    }
}

pub struct CellLists {
    /// By cell, the index in `items` of its first one. The last is the length of `items`.
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl CellLists {
    /// Each of `entries` is a cell and an item.
    pub fn new(cell_count: usize, entries: &[(u32, u32)]) -> Self {
        let (mut starts, mut items, mut total) = (vec![0; cell_count + 1], vec![0; entries.len()], 0);
        entries.iter().for_each(|&(cell, _)| starts[cell as usize] += 1);
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        for &(cell, item) in entries.iter().rev() {
            starts[cell as usize] -= 1;
            items[starts[cell as usize] as usize] = item;
        }
        Self { starts, items }
    }

    #[inline(always)]
    pub fn get_items(&self, cells: Range<usize>) -> &[u32] {
        &self.items[self.starts[cells.start] as usize..self.starts[cells.end] as usize]
    }

    /// The mean, over the items, of the item count of their cell.
    pub fn compute_mean_load(&self) -> usize {
        let square_sum: usize = self.starts.array_windows().map(|[start, end]| ((end - start) as usize).pow(2)).sum();
        square_sum / self.items.len().max(1)
    }
}
