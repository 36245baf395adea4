//! Groups the free cells of a level into connected regions.

use super::context::GameContext;
use crate::geometry::Aabb;
use crate::map::to_world_position;
use crate::parser::LevelId;
use glam::{DVec2, DVec3, Vec3Swizzles};

const MAX_CELL_COUNT: f64 = 16_000_000.0;

/// The values of a cell that is in no area.
const BLOCKED: u32 = u32::MAX;
const UNVISITED: u32 = u32::MAX - 1;

#[derive(Clone, Copy)]
pub struct OpenArea {
    /// The center of its first cell.
    pub position: DVec3,
    pub cell_count: usize,
}

#[derive(Default)]
pub struct AreaGrid {
    /// The minimum corner of cell (0, 0), in world coordinates.
    pub origin: DVec2,
    pub cell_size: DVec2,
    /// The number of columns and of rows.
    pub cell_counts: [u32; 2],
    pub areas: Vec<OpenArea>,
    /// The index of each cell's area, in row-major order.
    cells: Vec<u32>,
}

/// `None` if the level has too many cells.
pub fn list_open_areas(context: &GameContext, level: LevelId) -> Option<Vec<OpenArea>> {
    AreaGrid::build(context, level).map(|grid| grid.areas)
}

impl AreaGrid {
    /// An infinite level is taken to end at the bounds of its bodies. `None` if it has too many cells.
    pub fn build(context: &GameContext, level: LevelId) -> Option<Self> {
        let (map, game) = (context.map, &context.map.game);
        let aabbs = context.bodies[level.index()].iter().map(|id| map.bodies[id.index()].get_aabb());
        let Some(bounds) = game.levels[level.index()].bounds.or_else(|| aabbs.reduce(Aabb::union)) else {
            return Some(Self::default());
        };
        let (cell_size, level_origin) = (game.table.get_cell_size(level)?, game.table.get_origin(level).xz());
        let first_cell = ((bounds.min - level_origin) / cell_size).floor();
        let counts = ((bounds.max - level_origin) / cell_size).ceil() - first_cell;
        if counts.element_product() > MAX_CELL_COUNT {
            return None;
        }
        let (origin, cell_counts) =
            (level_origin + first_cell * cell_size, counts.to_array().map(|count| count as u32));
        let mut grid = Self { origin, cell_size, cell_counts, ..Self::default() };
        grid.fill_areas(|position| context.clearance.is_free(level, position));
        Some(grid)
    }

    /// The index of the area that contains a cell.
    pub fn find_area(&self, column: u32, row: u32) -> Option<usize> {
        Some(self.cells[(row * self.cell_counts[0] + column) as usize])
            .filter(|&index| index != BLOCKED)
            .map(|index| index as usize)
    }

    fn fill_areas(&mut self, is_free: impl Fn(DVec3) -> bool) {
        let ([width, height], origin, cell_size) =
            (self.cell_counts.map(|count| count as usize), self.origin, self.cell_size);
        let get_center = |index: usize| {
            to_world_position(origin + (DVec2::new((index % width) as f64, (index / width) as f64) + 0.5) * cell_size)
        };
        self.cells =
            (0..width * height).map(|index| if is_free(get_center(index)) { UNVISITED } else { BLOCKED }).collect();
        for first_index in 0..width * height {
            if self.cells[first_index] != UNVISITED {
                continue;
            }
            let mut area = OpenArea { position: get_center(first_index), cell_count: 0 };
            let (area_index, mut stack) = (self.areas.len() as u32, vec![first_index]);
            self.cells[first_index] = area_index;
            while let Some(index) = stack.pop() {
                area.cell_count += 1;
                let (column, row) = (index % width, index / width);
                let neighbors = [
                    (column > 0).then(|| index - 1),
                    (column + 1 < width).then_some(index + 1),
                    (row > 0).then(|| index - width),
                    (row + 1 < height).then_some(index + width),
                ];
                for neighbor in neighbors.into_iter().flatten() {
                    if self.cells[neighbor] == UNVISITED && is_free(get_center(index).midpoint(get_center(neighbor))) {
                        self.cells[neighbor] = area_index;
                        stack.push(neighbor);
                    }
                }
            }
            self.areas.push(area);
        }
    }
}
