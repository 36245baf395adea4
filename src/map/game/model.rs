//! The levels, objects and links of a map.

use crate::geometry::Aabb;
use crate::map::level::{ImportedObject, ObjectId, Property, PropertyKind, PropertySubject, TileGrid};
use crate::map::symbol_table::create_glob_matcher;
use crate::map::{BodyId, InstanceName};
use crate::parser::syntax::{AllowStatement, FlagList, SelectorKey};
use crate::parser::{Diagnostic, Interner, LevelId, LevelTable, Name, Span, SpannedError};
use glam::{DVec2, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

/// It is empty in a map that has none of the statements of a game.
#[derive(Debug, Default)]
pub struct Game {
    pub table: LevelTable,
    /// By [`LevelId`].
    pub levels: Vec<GameLevel>,
    /// What each `include` of a level, project or world has added, in the order of the map's level summaries.
    pub included_spaces: Vec<IncludedSpace>,
    /// The levels of those projects that the options of `include` leave out.
    pub excluded_levels: FxHashSet<String>,
    pub objects: Vec<GameObject>,
    /// The indices of `objects`, by name with and without the level.
    pub objects_by_name: FxHashMap<Name, Vec<usize>>,
    /// The indices of `objects`, by the name of their level and their id in the editor.
    objects_by_id: FxHashMap<(Arc<str>, ObjectId), usize>,
    pub objects_by_body: FxHashMap<BodyId, usize>,
    /// In the order of their objects.
    pub links: Vec<Link>,
    pub links_by_body: FxHashMap<BodyId, usize>,
    pub link_bodies_by_level: FxHashMap<LevelId, Vec<BodyId>>,
    /// The spans of the steps that the links of a game's levels are compiled to.
    pub link_step_spans: FxHashSet<Span>,
    /// The error that each rule of a broken link raises, by rule index.
    pub errors_by_rule: FxHashMap<u32, SpannedError>,
    pub allow_statements: Vec<AllowStatement>,
    pub reports_unreachable_areas: bool,
    /// The pattern of the first `levels` statement.
    pub span: Span,
    /// The player exists only to give its size, since nothing places it.
    pub lacks_start: bool,
    /// The levels that cannot be read, and the objects that a `for` statement cannot be expanded for.
    pub load_errors: Vec<(Diagnostic, LevelId, Option<usize>)>,
}

#[derive(Debug, Default)]
pub struct GameLevel {
    pub path: PathBuf,
    /// `None` if the level cannot be read.
    pub span: Option<Span>,
    /// In world coordinates. `None` if the level is infinite.
    pub bounds: Option<Aabb>,
    /// Indices of [`Game::objects`].
    pub objects: Range<usize>,
    /// Empty unless the levels were loaded for a survey.
    pub tile_grids: Vec<TileGrid>,
    /// For a level of a project, the values of its fields, in which any link names its destination.
    pub field_text: Option<String>,
    /// For a level of a project: a number that the levels of one space share, and its rectangle in that space.
    pub space_bounds: Option<(usize, Aabb)>,
}

#[derive(Debug)]
pub struct IncludedSpace {
    /// That of its `edge`.
    pub span: Span,
    /// The arguments of an `include` statement that reads it.
    pub include_arguments: String,
    /// The rectangles of its levels. It is empty if one is infinite.
    pub bounds: Vec<Aabb>,
    /// The first layer that would give a body if it were solid.
    pub first_content_layer: Option<String>,
}

/// The level in the editor that an object is from.
#[derive(Debug, Default)]
pub struct SourceLevel {
    /// Its name, and that with its extension or its world.
    pub names: [Arc<str>; 2],
    /// What precedes the name that its project gives it, if a game has several projects.
    pub project_prefix: String,
    /// The position of its top left corner and its cell size, if `include` reads it as part of a project or world.
    pub placement: Option<(DVec2, DVec2)>,
}

/// An object of a level, or a declared body that is a link.
#[derive(Debug)]
pub struct GameObject {
    pub level: LevelId,
    pub source_level: Arc<SourceLevel>,
    /// With the level, if the map has a `levels` statement.
    pub instance_name: InstanceName,
    pub local_name: Name,
    pub flags: FlagList,
    /// In world coordinates.
    pub position: DVec3,
    pub is_point: bool,
    /// `None` for a point, and until the symbol table is built.
    pub body: Option<BodyId>,
    /// Its `shape` has been moved to the body.
    pub source: ImportedObject,
}

#[derive(Debug)]
pub struct Link {
    /// An index of [`Game::objects`].
    pub object_index: usize,
    /// The `link` statement.
    pub span: Span,
    /// `None` if the level does not exist.
    pub destination_level: Option<LevelId>,
    pub arrival: Result<Arrival, LinkFault>,
}

#[derive(Clone, Copy, Debug)]
pub struct Arrival {
    /// In world coordinates. It may be outside the range of the destination level.
    pub position: DVec3,
    /// Whether the link names an object, as opposed to coordinates.
    pub is_named: bool,
}

#[derive(Clone, Debug)]
pub enum LinkFault {
    /// The rest of a sentence that starts with the link's name, and a suggestion.
    Broken(String, Option<String>),
    /// The destination is, or may be, in a level that cannot be read or that `include` leaves out.
    Unloaded,
}

impl GameObject {
    pub fn get_subject(&self) -> PropertySubject<'_> {
        self.source.get_subject([&self.source_level.names[0], &self.source_level.names[1]])
    }

    pub fn get_level_name(&self) -> &str {
        &self.source_level.names[0]
    }

    /// The name of the level that a reference in a property of this object leads to. `level` is as in its kind.
    pub fn resolve_level_name(&self, level: Option<&str>) -> Arc<str> {
        let SourceLevel { names, project_prefix, .. } = &*self.source_level;
        level.map_or_else(|| Arc::clone(&names[0]), |name| format!("{project_prefix}{name}").into())
    }

    pub fn get_key(&self) -> SelectorKey {
        SelectorKey::Numbered(self.instance_name.name, self.instance_name.number)
    }
}

impl Game {
    pub fn add_object(&mut self, object: GameObject) {
        let qualified_name = Some(object.instance_name.name).filter(|&name| name != object.local_name);
        for name in qualified_name.into_iter().chain([object.local_name]) {
            self.objects_by_name.entry(name).or_default().push(self.objects.len());
        }
        if let Some(id) = &object.source.id {
            self.objects_by_id
                .entry((Arc::clone(&object.source_level.names[0]), id.clone()))
                .or_insert(self.objects.len());
        }
        self.objects.push(object);
    }

    /// The object that `property` of `object` refers to, if it is a reference and the map has that object.
    pub fn find_referenced_object(&self, object: &GameObject, property: &Property) -> Option<&GameObject> {
        let PropertyKind::Reference(level) = &property.kind else { return None };
        let id = match level {
            Some(_) => ObjectId::Iid(property.value.as_str().into()),
            None => ObjectId::Number(property.value.parse().ok()?),
        };
        Some(&self.objects[*self.objects_by_id.get(&(object.resolve_level_name(level.as_deref()), id))?])
    }

    pub fn has_unloaded_level(&self) -> bool {
        self.load_errors.iter().any(|(_, _, object_index)| object_index.is_none())
    }

    pub fn is_link_step(&self, span: Span) -> bool {
        !self.levels.is_empty() && self.link_step_spans.contains(&span)
    }

    pub fn is_unloaded(&self, id: LevelId) -> bool {
        self.levels.get(id.index()).is_some_and(|level| level.span.is_none())
    }

    /// Splits a world position into the name of its level, if the map has a `levels` statement, and the position in it.
    #[inline]
    pub fn localize_position(&self, position: DVec3) -> (Option<&str>, DVec3) {
        if self.levels.is_empty() {
            return (None, position);
        }
        let id = self.table.locate_position(position);
        (Some(self.table.get_name(id)), position - self.table.get_origin(id))
    }

    /// Whether the world position `position` is outside the level `id`.
    pub fn is_outside_level(&self, id: LevelId, position: DVec3) -> bool {
        let is_outside =
            |Aabb { min, max }| !((min.x..max.x).contains(&position.x) && (min.y..max.y).contains(&position.z));
        self.levels.get(id.index()).and_then(|level| level.bounds).is_some_and(is_outside)
            || !self.table.is_in_range(id, position)
    }

    /// The level that `name` means in a property of `object`. With its extension, it may also be relative to the level
    /// of `object`, as an editor saves a file property.
    pub fn find_level_from(&self, object: &GameObject, name: &str) -> Option<LevelId> {
        let prefix = &object.source_level.project_prefix;
        let sibling = if prefix.is_empty() { None } else { self.table.find_level(&format!("{prefix}{name}")) };
        sibling.or_else(|| self.table.find_level(name)).or_else(|| {
            let mut components: Vec<_> = object.get_level_name().split('/').collect();
            components.pop();
            for component in name.split(['/', '\\']).filter(|&component| component != ".") {
                if component == ".." { _ = components.pop()? } else { components.push(component) }
            }
            let path = components.join("/");
            self.table.find_level(&path).filter(|&id| self.table.get_name(id) != path)
        })
    }

    /// The arrival of `link`, if touching it teleports the player.
    pub fn get_usable_arrival(&self, link: &Link) -> Option<DVec3> {
        let position = link.arrival.as_ref().ok()?.position;
        self.table.is_in_range(link.destination_level?, position).then_some(position)
    }

    /// The indices of the objects in `range` that `key` selects, ascending.
    pub fn select_objects(&self, key: SelectorKey, range: Range<usize>, names: &Interner) -> Vec<usize> {
        let iter_named = |name: Name| {
            let indices = self.objects_by_name.get(&name).map_or(&[][..], Vec::as_slice);
            let [start, end] = [range.start, range.end].map(|bound| indices.partition_point(|&index| index < bound));
            indices[start..end].iter().copied()
        };
        match key {
            SelectorKey::Glob(glob) if names.resolve_name(glob).contains('*') => {
                let glob = names.resolve_name(glob);
                let (is_match, is_qualified) = (create_glob_matcher(glob), glob.contains('/'));
                let get_name =
                    |object: &GameObject| if is_qualified { object.instance_name.name } else { object.local_name };
                range.filter(|&index| is_match(names.resolve_name(get_name(&self.objects[index])))).collect()
            }
            SelectorKey::Name(name) | SelectorKey::Glob(name) => iter_named(name).collect(),
            SelectorKey::Numbered(name, number) => {
                iter_named(name).filter(|&index| self.objects[index].instance_name.number == number).collect()
            }
            SelectorKey::Flag(flag) => range.filter(|&index| self.objects[index].flags.contains(&flag)).collect(),
        }
    }
}
