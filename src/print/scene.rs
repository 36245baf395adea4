//! The static geometry of the SVG and HTML output: rooms, walls, points and bounds, and the visible extent.

use super::history::{BodyHistory, RunHistory};
use super::markup::get_file_name;
use super::palette::FLOOR_SHADE_COUNT;
use crate::geometry::{Aabb, Edge, Outline};
use crate::map::{Bounds, Map, Room, RoomId, Wall, to_world_position};
use crate::parser::{DEFAULT_HEIGHT, LevelId, printable};
use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

/// Paths are cropped if they make the extent this many times the level's size, so that the level stays legible.
const MAX_EXTENT_RATIO: f64 = 6.0;

/// If more bodies than this share a base name, only some are labeled.
const MAX_LABELED_INSTANCE_COUNT: usize = 8;

/// The class of a wall, relative to a body of default height on the floor of its room.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WallKind {
    /// Its top is below the top of the body: a step or a ledge.
    Low,
    /// Its bottom is above the top of the body: a lintel.
    Overhead,
    Full,
}

impl WallKind {
    /// In drawing order.
    pub const ALL: [Self; 3] = [Self::Low, Self::Overhead, Self::Full];

    fn classify_wall(wall: &Wall, room: &Room) -> Self {
        let top_y = room.floor_y.min(room.ceiling_y) + DEFAULT_HEIGHT;
        if wall.bottom_y >= top_y {
            Self::Overhead
        } else if wall.top_y < top_y && (room.is_raised_block() || wall.top_y < room.ceiling_y) {
            Self::Low
        } else {
            Self::Full
        }
    }

    pub fn to_str(self) -> &'static str {
        match self {
            Self::Low => "ledge",
            Self::Overhead => "lintel",
            Self::Full => "wall",
        }
    }
}

/// Vertices connected by line segments.
pub struct Polyline {
    pub vertices: Vec<DVec2>,
    /// Whether it ends at its first vertex and encloses an area.
    pub is_closed: bool,
}

/// Joins consecutive `edges` that share an endpoint into polylines.
fn join_edges<'a>(edges: impl IntoIterator<Item = &'a Edge>, is_closed: bool) -> Vec<Polyline> {
    let mut lines: Vec<Polyline> = Vec::new();
    for edge in edges {
        match lines.last_mut() {
            Some(line) if line.vertices.last() == Some(&edge.start) => line.vertices.push(edge.end),
            _ => lines.push(Polyline { vertices: vec![edge.start, edge.end], is_closed }),
        }
    }
    lines
}

/// Returns the rings of `outline`, followed by its open polylines.
pub fn to_polylines(outline: &Outline) -> Vec<Polyline> {
    let (ring_edges, open_edges) = outline.get_edges().split_at(outline.get_ring_edges().len());
    join_edges(ring_edges, true).into_iter().chain(join_edges(open_edges, false)).collect()
}

pub fn get_map_title(map: &Map) -> String {
    map.sources.get_root_name().map(get_file_name).unwrap_or_default()
}

pub struct SceneRoom<'m> {
    pub id: RoomId,
    pub room: &'m Room,
    pub shade: usize,
}

/// One level of a game, or the whole of any other map. Positions are in world coordinates.
pub struct Scene<'m> {
    pub level: LevelId,
    /// The position of the level's (0, 0).
    pub origin: DVec2,
    /// Largest first, so that none occludes a nested room.
    pub rooms: Vec<SceneRoom<'m>>,
    pub points: Vec<(String, DVec3)>,
    pub bounds: Vec<Polyline>,
    /// The indices in the history of the bodies that are in the level on any frame, ascending.
    pub body_indices: Vec<usize>,
    /// The visible region.
    pub extent: Aabb,
    /// Whether a path extends beyond `extent`.
    pub is_cropped: bool,
    pub map: &'m Map,
}

/// One scene for each level whose bodies `history` has, in ascending order of level.
pub fn list_scenes<'m>(map: &'m Map, history: &RunHistory) -> Vec<Scene<'m>> {
    let table = &map.game.table;
    let mut scenes: Vec<_> =
        (0..table.count_levels().max(1) as u32).map(|index| Scene::new(map, LevelId(index))).collect();
    let get_index = |position: DVec2| table.locate_position(to_world_position(position)).index();
    for point in &map.points {
        let name = point.instance_name.format_name(&map.names).into_owned();
        scenes[get_index(point.position.xz())].points.push((name, point.position));
    }
    let bounds = match map.settings.bounds {
        Bounds::Unbounded => Vec::new(),
        Bounds::Box { aabb, .. } => to_polylines(&Outline::from_polygon(&aabb.get_corners())),
        Bounds::Rooms => map.rooms.iter().flat_map(|room| to_polylines(&room.outline)).collect(),
    };
    bounds.into_iter().for_each(|line| scenes[get_index(line.vertices[0])].bounds.push(line));
    for room in assign_shades(&map.rooms) {
        scenes[get_index(room.room.outline.get_center())].rooms.push(room);
    }
    for (index, body) in history.bodies.iter().enumerate() {
        for keyframe in body.track.get_keyframes() {
            let indices = &mut scenes[get_index(keyframe.position.xz())].body_indices;
            indices.extend((indices.last() != Some(&index)).then_some(index));
        }
    }
    scenes.retain(|scene| history.has_level(scene.level));
    scenes.iter_mut().for_each(|scene| scene.fit_extent(&history.bodies));
    scenes
}

impl<'m> Scene<'m> {
    fn new(map: &'m Map, level: LevelId) -> Self {
        Self {
            level,
            origin: map.game.table.get_origin(level).xz(),
            rooms: Vec::new(),
            points: Vec::new(),
            bounds: Vec::new(),
            body_indices: Vec::new(),
            extent: Aabb::EMPTY,
            is_cropped: false,
            map,
        }
    }

    fn fit_extent(&mut self, all_bodies: &[BodyHistory]) {
        let bodies = self.body_indices.iter().map(|&index| &all_bodies[index]);
        let vertices = self.bounds.iter().flat_map(|line| line.vertices.iter().copied());
        let positions = self.points.iter().map(|point| point.1.xz()).chain(vertices);
        let contains_position = |position| self.contains_position(position);
        let level_aabb = (positions.map(|position| Aabb::from_circle(position, 0.0)))
            .chain(self.rooms.iter().map(|room| room.room.outline.get_aabb()))
            .chain(bodies.clone().filter_map(|body| body.compute_initial_aabb(contains_position)))
            .reduce(Aabb::union)
            .unwrap_or(Aabb::from_circle(self.origin, 0.0));
        let level_aabb =
            if level_aabb.get_size() == DVec2::ZERO { level_aabb.expand_by_margin(DEFAULT_HEIGHT) } else { level_aabb };
        let swept_aabbs = bodies.clone().map(|body| body.compute_swept_aabb(contains_position));
        let (swept_aabb, level_size) = (swept_aabbs.fold(level_aabb, Aabb::union), level_aabb.get_size().max_element());
        let has_layout = !self.rooms.is_empty() || bodies.filter(|body| !body.is_mover).count() > 1;
        let crop_aabb = level_aabb.expand_by_margin(level_size / 2.0);
        self.is_cropped = has_layout && swept_aabb.get_size().max_element() > MAX_EXTENT_RATIO * level_size;
        self.extent = match self.is_cropped {
            true => Aabb { min: swept_aabb.min.max(crop_aabb.min), max: swept_aabb.max.min(crop_aabb.max) },
            false => swept_aabb,
        };
    }

    pub fn contains_position(&self, position: DVec3) -> bool {
        self.map.game.table.locate_position(position) == self.level
    }

    /// The name of the level, or else of the map's file, with the options that select this space if that is a project.
    pub fn get_name(&self) -> String {
        let frame = self.map.game.table.get_frame(self.level);
        let selection =
            self.map.levels().first().and_then(|level| level.file.strip_prefix(self.map.sources.get_root_name()?));
        let format_title =
            || get_map_title(self.map) + &printable(selection.filter(|text| text.starts_with(' ')).unwrap_or_default());
        frame.map_or_else(format_title, |frame| printable(&frame.name).into_owned())
    }

    /// Removes the `LEVEL/` of this level from `name`.
    pub fn strip_level_prefix<'a>(&self, name: &'a str) -> &'a str {
        let frame = self.map.game.table.get_frame(self.level);
        frame.and_then(|frame| name.strip_prefix(&frame.name)?.strip_prefix('/')).unwrap_or(name)
    }

    pub fn list_walls(&self, rooms: impl IntoIterator<Item = RoomId>, kind: WallKind) -> Vec<Polyline> {
        let matches_kind = |wall: &&Wall| WallKind::classify_wall(wall, self.map.get_room(wall.room)) == kind;
        let walls = rooms.into_iter().flat_map(|id| self.map.get_room_walls(id));
        join_edges(walls.filter(matches_kind).map(|wall| &wall.edge), false)
    }

    /// Room bounds coincide with the walls, so they need a wider stroke to be visible.
    pub fn is_bounded_by_rooms(&self) -> bool {
        self.map.settings.bounds == Bounds::Rooms
    }

    pub fn get_room_name(&self, room: &Room) -> Option<&'m str> {
        room.name.map(|name| self.map.spell(name))
    }

    /// Returns each shade index in use, with its lowest floor height.
    pub fn list_shades(&self) -> Vec<(usize, f64)> {
        let iter_floors =
            |shade| self.rooms.iter().filter(move |room| room.shade == shade).map(|room| room.room.floor_y);
        (0..FLOOR_SHADE_COUNT).filter_map(|shade| Some((shade, iter_floors(shade).reduce(f64::min)?))).collect()
    }
}

/// Among many instances of one name, labels only the first, the movers and those that are the `other` of an event.
pub fn select_labeled_bodies<'a>(bodies: impl IntoIterator<Item = &'a BodyHistory> + Clone) -> Vec<bool> {
    let mut instance_groups = FxHashMap::default();
    for (index, body) in bodies.clone().into_iter().enumerate() {
        instance_groups.entry(body.base_name).or_insert((index, 0)).1 += 1;
    }
    let should_label = |(index, body): (usize, &BodyHistory)| {
        let (first_index, instance_count) = instance_groups[&body.base_name];
        body.is_mover || body.has_interaction || index == first_index || instance_count <= MAX_LABELED_INSTANCE_COUNT
    };
    bodies.into_iter().enumerate().map(should_label).collect()
}

/// Shades depend on the rank of the floor height, not its value, so that one outlier does not compress the range.
fn assign_shades(rooms: &[Room]) -> Vec<SceneRoom<'_>> {
    let mut floors: Vec<f64> = rooms.iter().map(|room| room.floor_y).collect();
    floors.sort_by(f64::total_cmp);
    floors.dedup();
    let get_shade = |room: &Room| {
        floors.partition_point(|&floor| floor < room.floor_y) * (FLOOR_SHADE_COUNT - 1) / (floors.len() - 1).max(2)
    };
    let compute_area = |room: &Room| room.outline.get_aabb().get_size().element_product();
    let mut rooms: Vec<_> =
        rooms.iter().zip((0..).map(RoomId)).map(|(room, id)| SceneRoom { id, room, shade: get_shade(room) }).collect();
    rooms.sort_by(|a, b| compute_area(b.room).total_cmp(&compute_area(a.room)));
    rooms
}

/// Returns the largest of 1, 2 or 5 times a power of ten that is at most `max_length`, which must be positive.
pub fn round_down_length(max_length: f64) -> f64 {
    let power = libm::exp10(libm::floor(libm::log10(max_length)));
    [5.0, 2.0].into_iter().map(|factor| factor * power).find(|&length| length <= max_length).unwrap_or(power)
}
