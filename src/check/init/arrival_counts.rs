//! Counts the links that arrive on each tile and in each object. A wall is something that they avoid.

use crate::map::{GameObject, Link, Map, TileDescription, TileGrid};
use crate::parser::LevelId;
use glam::{DVec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

pub struct Arrivals {
    /// By level, in world coordinates.
    positions: Vec<Vec<DVec2>>,
    /// Whether the arrivals are objects, and not coordinates. A door that is itself the arrival may be drawn in a
    /// wall, so it cannot show that something is open.
    pub are_named: bool,
}

/// The number of arrivals that are on something, and the number that would be if they were placed at random.
#[derive(Clone, Copy, Default)]
pub struct ArrivalCounts {
    pub actual: usize,
    pub expected: f64,
}

impl ArrivalCounts {
    pub fn add_counts(&mut self, other: Self) {
        (self.actual, self.expected) = (self.actual + other.actual, self.expected + other.expected);
    }
}

impl Arrivals {
    pub fn from_survey(survey: &Map) -> Self {
        let game = &survey.game;
        let has_coordinates = |link: &Link| link.arrival.as_ref().is_ok_and(|arrival| !arrival.is_named);
        let (mut positions, are_named) = (vec![Vec::new(); game.levels.len()], !game.links.iter().any(has_coordinates));
        for link in game.links.iter().filter(|link| are_named || has_coordinates(link)) {
            if let Some((level, position)) = link.destination_level.zip(game.get_usable_arrival(link)) {
                positions[level.index()].push(position.xz());
            }
        }
        Self { positions, are_named }
    }

    pub fn count_in_level(&self, level: LevelId) -> usize {
        self.positions[level.index()].len()
    }

    pub fn count_in_object(&self, survey: &Map, object: &GameObject) -> usize {
        let Some(body) = object.body.map(|id| &survey.bodies[id.index()]) else { return 0 };
        self.positions[object.level.index()]
            .iter()
            .filter(|&&position| body.get_footprint().overlaps(position, 1.0))
            .count()
    }

    /// Visits each distinct tile of each grid of each level.
    pub fn for_each_tile<'a>(
        &self,
        survey: &'a Map,
        mut visit: impl FnMut(LevelId, &'a TileGrid, &'a TileDescription, ArrivalCounts),
    ) {
        let game = &survey.game;
        for ((level, id), positions) in game.levels.iter().zip(game.table.iter_ids()).zip(&self.positions) {
            let origin = game.table.get_origin(id).xz();
            for grid in &level.tile_grids {
                let keys: Vec<_> = positions.iter().filter_map(|position| grid.find_key(position - origin)).collect();
                let mut cell_counts = FxHashMap::<u32, usize>::default();
                for run in grid.cells.chunk_by(|left, right| left == right) {
                    *cell_counts.entry(run[0]).or_default() += run.len();
                }
                for (key, cell_count) in cell_counts {
                    let actual = keys.iter().filter(|&&other| other == key).count();
                    let expected = (cell_count * keys.len()) as f64 / grid.cells.len() as f64;
                    grid.tiles.get(&key).inspect(|tile| visit(id, grid, tile, ArrivalCounts { actual, expected }));
                }
            }
        }
    }
}
