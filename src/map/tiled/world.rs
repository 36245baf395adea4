//! Reads a `.world` file, which gives each of its levels a position.

use super::TiledResult;
use crate::map::files::resolve_relative_path;
use crate::map::json_error::parse_json;
use crate::parser::{SourceFile, Span, SpannedError};
use glam::DVec2;
use regex_lite::Regex;
use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde_json::value::RawValue;
use std::path::{Path, PathBuf};

pub struct WorldLevel {
    /// The entry that names it.
    pub span: Span,
    pub path: PathBuf,
    /// Relative to the world file, with `/` between directories.
    pub file_name: String,
    /// Of its top left corner, in pixels.
    pub position: DVec2,
}

#[derive(Deserialize)]
#[serde(expecting = "a Tiled world")]
struct WorldFile<'a> {
    #[serde(default, borrow)]
    maps: Vec<&'a RawValue>,
    #[serde(default, borrow)]
    patterns: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a map of a Tiled world")]
struct WorldEntry {
    file_name: String,
    #[serde(default)]
    x: f64,
    #[serde(default)]
    y: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a pattern of a Tiled world")]
struct WorldPattern {
    regexp: String,
    multiplier_x: Option<f64>,
    multiplier_y: Option<f64>,
    #[serde(default)]
    offset_x: f64,
    #[serde(default)]
    offset_y: f64,
}

pub fn is_world_path(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("world"))
}

/// The levels of `maps` in their order, then those of `patterns`. A file that is named again is skipped.
pub fn read_world(source: &SourceFile) -> TiledResult<Vec<WorldLevel>> {
    let (world, mut levels): (WorldFile, _) = (parse_json(source, &source.text)?, Vec::new());
    let create_level = |entry: &RawValue, file_name: &str, position| WorldLevel {
        span: source.get_span(entry.get()),
        path: resolve_relative_path(source.path.as_deref(), file_name),
        file_name: file_name.replace('\\', "/").trim_prefix("./").to_owned(),
        position,
    };
    for entry in world.maps {
        let WorldEntry { file_name, x, y } = parse_json(source, entry.get())?;
        levels.push(create_level(entry, &file_name, DVec2::new(x, y)));
    }
    let file_names = if world.patterns.is_empty() { Vec::new() } else { list_sibling_files(source)? };
    for entry in world.patterns {
        let pattern: WorldPattern = parse_json(source, entry.get())?;
        let regex = pattern.compile_regex().map_err(|cause| {
            SpannedError::new(source.get_span(entry.get()), format!("the `regexp` of this pattern is invalid: {cause}"))
        })?;
        let create_match = |name: &String| Some(create_level(entry, name, pattern.find_position(&regex, name)?));
        levels.extend(file_names.iter().filter_map(create_match));
    }
    let mut seen_names = FxHashSet::default();
    levels.retain(|level| seen_names.insert(level.file_name.clone()));
    if levels.is_empty() {
        let message = "this world has no level; expected an entry in `maps`, or a file that one of `patterns` matches";
        return Err(SpannedError::new(source.get_span(&source.text[..0]), message));
    }
    Ok(levels)
}

/// The names of the non-hidden files in the directory of `source`, sorted.
fn list_sibling_files(source: &SourceFile) -> TiledResult<Vec<String>> {
    let directory = resolve_relative_path(source.path.as_deref(), ".");
    let entries = directory.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>).map_err(|cause| {
        SpannedError::new(source.get_span(&source.text[..0]), format!("cannot read `{}`: {cause}", directory.display()))
    })?;
    let files = entries.iter().filter(|entry| super::may_be_level_file(&entry.path()));
    let mut names: Vec<_> = files.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    Ok(names)
}

impl WorldPattern {
    fn compile_regex(&self) -> Result<Regex, String> {
        let regex = Regex::new(&self.regexp).map_err(|error| error.to_string())?;
        match regex.captures_len() - 1 {
            2 => Ok(regex),
            count => Err(format!("its number of groups is {count}; expected 2, for x and y")),
        }
    }

    /// `None` if `regex` does not match `file_name`. As in Tiled, a group that is not an integer is 0.
    fn find_position(&self, regex: &Regex, file_name: &str) -> Option<DVec2> {
        let captures = regex.captures(file_name)?;
        let parse_group = |index| captures.get(index).and_then(|group| group.as_str().parse().ok()).unwrap_or(0);
        let multiplier = DVec2::new(self.multiplier_x.unwrap_or(1.0), self.multiplier_y.unwrap_or(1.0));
        Some(
            DVec2::from([1, 2].map(parse_group).map(|index: i32| f64::from(index))) * multiplier
                + DVec2::new(self.offset_x, self.offset_y),
        )
    }
}
