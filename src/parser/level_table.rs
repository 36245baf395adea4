//! The coordinate frames and names of a game's levels.
//!
//! All levels share one world. Each has a square slot of its own, far wider than the level, so a world position
//! identifies its level. Slot origins are multiples of a power of two, so that adding one to a pixel is exact.

use super::syntax::LocalPosition;
use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

pub const MISSING_LEVEL_MESSAGE: &str = "this position needs `in LEVEL`, since the game has several levels";

const SLOT_COLUMN_COUNT: u32 = 64;
const MIN_SLOT_SIZE: f64 = 65536.0;

/// The index of a level, in order of name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LevelId(pub u32);

impl LevelId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug)]
pub struct LevelFrame {
    pub name: String,
    /// `name` with the extension of the level's file.
    pub file_name: String,
    pub cell_size: DVec2,
}

/// A body or point of a level, listed under its name without the level.
#[derive(Clone, Copy, Debug)]
pub struct LevelInstance {
    pub level: LevelId,
    pub number: u32,
    pub is_body: bool,
}

/// It has no frames if the map has no `levels` statement. [`LevelId::default`] is then the map's only space.
#[derive(Debug, Default)]
pub struct LevelTable {
    frames: Vec<LevelFrame>,
    ids_by_name: FxHashMap<String, LevelId>,
    slot_size: f64,
    /// The cell size of the last level that an `include` statement reads.
    pub included_cell_size: Option<DVec2>,
    pub instances_by_name: FxHashMap<String, Vec<LevelInstance>>,
}

impl LevelTable {
    /// `max_coordinate` is the greatest absolute coordinate in any level.
    pub fn new(frames: Vec<LevelFrame>, max_coordinate: f64) -> Self {
        let iter_frames = || frames.iter().zip((0..).map(LevelId));
        let file_names = iter_frames().map(|(frame, id)| (frame.file_name.clone(), id));
        let ids_by_name = file_names.chain(iter_frames().map(|(frame, id)| (frame.name.clone(), id))).collect();
        let slot_size = MIN_SLOT_SIZE.max((((4.0 * max_coordinate) as u64).next_power_of_two()) as f64);
        Self { frames, ids_by_name, slot_size, ..Self::default() }
    }

    pub fn count_levels(&self) -> usize {
        self.frames.len()
    }

    pub fn iter_ids(&self) -> impl Iterator<Item = LevelId> + use<> {
        (0..self.frames.len() as u32).map(LevelId)
    }

    pub fn get_frame(&self, id: LevelId) -> Option<&LevelFrame> {
        self.frames.get(id.index())
    }

    /// Empty if the map has no `levels` statement.
    pub fn get_name(&self, id: LevelId) -> &str {
        self.get_frame(id).map_or("", |frame| &frame.name)
    }

    /// `name` may include the extension.
    pub fn find_level(&self, name: &str) -> Option<LevelId> {
        self.ids_by_name.get(name).copied()
    }

    pub fn suggest_level(&self, name: &str) -> Option<String> {
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let iter_names = || self.frames.iter().map(|frame| frame.name.as_str());
        let same_stem = iter_names().find(|other| other.rsplit('/').next() == stem.rsplit('/').next());
        same_stem
            .map(|name| format!("did you mean `{name}`?"))
            .or_else(|| super::suggest_similar_name(stem, iter_names()))
    }

    /// Splits `LEVEL/NAME` after the longest prefix that names a level.
    pub fn split_qualified_name<'a>(&self, name: &'a str) -> Option<(LevelId, &'a str)> {
        name.rmatch_indices('/').find_map(|(offset, _)| Some((self.find_level(&name[..offset])?, &name[offset + 1..])))
    }

    pub fn get_cell_size(&self, id: LevelId) -> Option<DVec2> {
        self.get_frame(id).map(|frame| frame.cell_size).or(self.included_cell_size)
    }

    /// The world position of the level's pixel (0, 0).
    pub fn get_origin(&self, id: LevelId) -> DVec3 {
        DVec3::new(f64::from(id.0 % SLOT_COLUMN_COUNT), 0.0, f64::from(id.0 / SLOT_COLUMN_COUNT)) * self.slot_size
    }

    /// The distance from a level's origin, on each axis, within which positions belong to that level.
    pub fn get_max_coordinate(&self) -> f64 {
        if self.frames.len() > 1 { self.slot_size * 3.0 / 8.0 } else { f64::INFINITY }
    }

    /// Whether the world position `position` is within the range of the level `id`.
    pub fn is_in_range(&self, id: LevelId, position: DVec3) -> bool {
        (position - self.get_origin(id)).xz().abs().max_element() <= self.get_max_coordinate()
    }

    /// The level whose slot is nearest to the world position `position`.
    #[inline]
    pub fn locate_position(&self, position: DVec3) -> LevelId {
        if self.frames.len() < 2 {
            return LevelId::default();
        }
        let [column, row] = (position.xz() / self.slot_size).round().to_array().map(|index| index as u32);
        let index = row.saturating_mul(SLOT_COLUMN_COUNT).saturating_add(column.min(SLOT_COLUMN_COUNT - 1));
        LevelId(index.min(self.frames.len() as u32 - 1))
    }

    /// The world position of `position` in the level `id`. `None` for a tile if the map has no level.
    pub fn resolve_position(&self, position: LocalPosition, id: LevelId) -> Option<DVec3> {
        let cell = match position {
            LocalPosition::Coordinates(coordinates) => return Some(coordinates + self.get_origin(id)),
            LocalPosition::Tile(cell) => cell,
            LocalPosition::TileAtPixel(pixel) => (pixel / self.get_cell_size(id)?).floor(),
        };
        let center = (cell + 0.5) * self.get_cell_size(id)?;
        Some(DVec3::new(center.x, 0.0, center.y) + self.get_origin(id))
    }

    /// The column and row of the cell of the level `id` that contains the world position `position`.
    pub fn get_cell(&self, id: LevelId, position: DVec3) -> Option<DVec2> {
        Some(((position - self.get_origin(id)).xz() / self.get_cell_size(id)?).floor() + 0.0)
    }
}
