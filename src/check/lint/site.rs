//! A finding whose location has not been resolved yet.

use super::finding::{Finding, Lint};
use crate::map::{GameObject, Map, ObjectId, SourceLevel, to_world_position};
use crate::parser::{Diagnostic, LevelId, LevelLocation, Location, Severity, SpannedError};
use glam::{DVec2, DVec3, Vec3Swizzles};

/// That of a UUID.
const MAX_IID_LENGTH: usize = 36;

/// What a finding in a game is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FindingSubject {
    /// A line of a map.
    Statement,
    Level(LevelId),
    /// With a world position in it.
    Region(LevelId, DVec3),
    /// An index of the game's objects.
    Object(usize),
}

pub struct PendingFinding {
    pub lint: Lint,
    pub subject: FindingSubject,
    pub error: SpannedError,
    /// Shown after the help of `error`.
    pub notes: Vec<String>,
}

/// Formats the cell of `level` that contains the world position `position`, as a PLACE.
pub fn format_tile(map: &Map, level: LevelId, position: DVec3) -> String {
    format_cell(map.game.table.get_cell(level, position), position)
}

fn format_cell(cell: Option<DVec2>, position: DVec3) -> String {
    cell.map_or_else(|| crate::print::format_position(position), |cell| format!("tile {} {}", cell.x, cell.y))
}

/// The position of `object` in the pixels of its level in the editor, and the cell size there.
fn localize_object(map: &Map, object: &GameObject) -> (DVec3, Option<DVec2>) {
    let table = &map.game.table;
    match object.source_level.placement {
        Some((origin, cell_size)) => (object.position - to_world_position(origin), Some(cell_size)),
        None => (object.position - table.get_origin(object.level), table.get_cell_size(object.level)),
    }
}

fn format_object_tile(map: &Map, object: &GameObject) -> String {
    let (position, cell_size) = localize_object(map, object);
    format_cell(cell_size.map(|size| (position.xz() / size).floor() + 0.0), position)
}

/// Formats the object at `index` with its id and its tile, which find it in the editor.
pub fn describe_object(map: &Map, index: usize) -> String {
    let object = &map.game.objects[index];
    let id = match &object.source.id {
        Some(ObjectId::Number(id)) => format!("object {id}, "),
        Some(ObjectId::Iid(iid)) => format!("entity {iid:.MAX_IID_LENGTH$}, "),
        None => String::new(),
    };
    // The name of a body of an included world does not have its level.
    let level = object.source_level.placement.map(|_| format!(" in `{}`", object.get_level_name()));
    let name = object.instance_name.format_name(&map.names);
    format!("`{name}` ({id}{}{})", format_object_tile(map, object), level.unwrap_or_default())
}

impl FindingSubject {
    pub fn get_level(self, map: &Map) -> Option<LevelId> {
        match self {
            Self::Statement => None,
            Self::Level(level) | Self::Region(level, _) => Some(level),
            Self::Object(index) => Some(map.game.objects[index].level),
        }
    }

    /// The name of its level and a longer form of that, if that is a level of a game, a project or a world.
    pub fn get_level_names(self, map: &Map) -> Option<[&str; 2]> {
        if let Self::Object(index) = self
            && let SourceLevel { names, placement: Some(_), .. } = &*map.game.objects[index].source_level
        {
            return Some([&names[0], &names[1]]);
        }
        map.game.table.get_frame(self.get_level(map)?).map(|frame| [frame.name.as_str(), &frame.file_name])
    }

    fn create_level_location(self, map: &Map) -> Option<LevelLocation> {
        let mut location =
            LevelLocation { level: self.get_level_names(map)?[0].to_owned(), ..LevelLocation::default() };
        match self {
            Self::Statement | Self::Level(_) => {}
            Self::Region(level, position) => {
                location.key = format_tile(map, level, position);
                location.position = Some(position - map.game.table.get_origin(level));
            }
            Self::Object(index) => {
                let (object, name) = (&map.game.objects[index], map.spell(map.game.objects[index].local_name));
                location.body = Some(object.instance_name.format_name(&map.names).into_owned());
                match &object.source.id {
                    Some(ObjectId::Number(id)) => location.id = Some(*id),
                    iid => location.iid = iid.as_ref().map(ToString::to_string),
                }
                location.key = match &object.source.id {
                    Some(id) => format!("{name}#{id}"),
                    None => format!("{name} at {}", format_object_tile(map, object)),
                };
                location.position = Some(localize_object(map, object).0);
            }
        }
        Some(location)
    }

    /// Adds this subject to the location of `diagnostic`.
    pub fn create_finding(self, map: &Map, lint: Lint, mut diagnostic: Diagnostic) -> Finding {
        if let Some(level_location) = self.create_level_location(map) {
            let level = self.get_level(map).and_then(|level| map.game.levels.get(level.index()));
            let file_location = || level.map(|level| Location::new(&level.path.display().to_string(), 1, "", 0..0));
            diagnostic.location = diagnostic.location.or_else(file_location);
            diagnostic.location.iter_mut().for_each(|location| location.level = Some(level_location.clone().into()));
        }
        Finding { lint, diagnostic }
    }
}

impl PendingFinding {
    pub fn new(lint: Lint, subject: FindingSubject, error: SpannedError) -> Self {
        Self { lint, subject, error, notes: Vec::new() }
    }

    /// A finding at the object at `index`. `predicate` continues a sentence that starts with that object.
    pub fn from_object(map: &Map, lint: Lint, index: usize, predicate: &str, help: Option<String>) -> Self {
        let message = format!("{} {predicate}", describe_object(map, index));
        let error = SpannedError::new(map.game.objects[index].source.span, message).with_help(help);
        Self::new(lint, FindingSubject::Object(index), error)
    }

    /// A finding of a pass that knows no levels. If `error` is at the object at `object_index` and that is in an included
    /// project or world, its message gains what finds the object in the editor.
    pub fn from_error(map: &Map, lint: Lint, mut error: SpannedError, object_index: Option<usize>) -> Self {
        let Some(index) = object_index else { return Self::new(lint, FindingSubject::Statement, error) };
        let object = &map.game.objects[index];
        if object.source_level.placement.is_some() {
            let (name, description) =
                (format!("`{}`", object.instance_name.format_name(&map.names)), describe_object(map, index));
            error.message = match error.message.contains(&name) {
                true => error.message.replacen(&name, &description, 1),
                false => format!("{}, at {description}", error.message),
            };
        }
        Self::new(lint, FindingSubject::Object(index), error)
    }

    pub fn into_finding(self, map: &Map) -> Finding {
        let mut diagnostic = Diagnostic { severity: Severity::Warning, ..map.create_diagnostic(self.error) };
        diagnostic.help.extend(self.notes);
        self.subject.create_finding(map, self.lint, diagnostic)
    }
}
