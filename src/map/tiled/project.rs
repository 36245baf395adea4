//! The default values of `collides` that a Tiled project defines for its classes.

use super::element::{ChildKind, Element};
use super::{TiledResult, xml};
use crate::map::files::{FileLoader, get_canonical_path, resolve_relative_path};
use crate::map::json_error::parse_json;
use crate::map::level::{parse_collides, sanitize_name};
use crate::parser::{SourceFile, SourceMap, Span, SpannedError};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The kinds of element that a class may be assigned to.
#[derive(Clone, Copy, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "lowercase")]
pub enum ClassUsage {
    Object,
    Tile,
    Layer,
    #[serde(other)]
    Other,
}

#[derive(Default, PartialEq)]
pub struct ClassDefaults(FxHashMap<(ClassUsage, String), Option<bool>>);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a Tiled project")]
struct Project {
    property_types: Vec<Class>,
    /// Before Tiled 1.9, the classes of objects and tiles were in this file.
    object_types_file: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a class")]
struct Class {
    name: String,
    use_as: Vec<ClassUsage>,
    #[serde(alias = "properties")]
    members: Vec<Member>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a class member")]
struct Member {
    name: String,
    value: serde_json::Value,
}

const OBJECT_TYPE_USAGES: [ClassUsage; 2] = [ClassUsage::Object, ClassUsage::Tile];

impl ClassDefaults {
    pub fn get_collides(&self, usage: ClassUsage, class: &str) -> Option<bool> {
        self.0.get(&(usage, class.to_owned())).copied().flatten()
    }

    /// As in Tiled, the first definition for each usage applies.
    fn insert_class(&mut self, name: &str, usages: &[ClassUsage], collides: Option<bool>) {
        for &usage in usages {
            self.0.entry((usage, sanitize_name(name))).or_insert(collides);
        }
    }

    fn insert_json_class(&mut self, class: &Class, usages: &[ClassUsage], source: &SourceFile) -> TiledResult<()> {
        let member = class.members.iter().find(|member| member.name.eq_ignore_ascii_case("collides"));
        let value = member.map(|member| &member.value).filter(|value| !value.is_null());
        let text = value.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        self.insert_class(&class.name, usages, parse_collides(text.as_deref(), source.get_span(&source.text[..0]))?);
        Ok(())
    }

    fn insert_object_types(&mut self, source: &SourceFile) -> TiledResult<()> {
        if source.text.trim_start().starts_with('<') {
            return xml::visit_root(source, &mut |root| {
                root.for_each_child(ChildKind::ObjectType, &mut |class: &dyn Element| {
                    let name = class.read_name("name").unwrap_or_default();
                    self.insert_class(&name, &OBJECT_TYPE_USAGES, class.read_collides()?);
                    Ok(())
                })
            });
        }
        let classes: Vec<Class> = parse_json(source, &source.text)?;
        classes.iter().try_for_each(|class| self.insert_json_class(class, &OBJECT_TYPE_USAGES, source))
    }
}

/// The class defaults that apply in each directory searched so far.
#[derive(Default)]
pub struct ProjectCache(FxHashMap<PathBuf, Arc<ClassDefaults>>);

impl ProjectCache {
    /// Reads the nearest project in the directory of `level_path` or above it. Errors are reported at `span`.
    pub fn load_class_defaults(
        &mut self,
        level_path: &Path,
        span: Span,
        files: &mut FileLoader,
        sources: &mut SourceMap,
    ) -> TiledResult<Arc<ClassDefaults>> {
        let level_directory = get_canonical_path(&resolve_relative_path(Some(level_path), "."));
        let (mut defaults, mut searched_directories) = (Arc::default(), Vec::new());
        for directory in level_directory.ancestors() {
            if let Some(cached) = self.0.get(directory) {
                defaults = Arc::clone(cached);
                break;
            }
            searched_directories.push(directory.to_owned());
            if let Some(project_defaults) = read_projects_in(directory, span, files, sources)? {
                defaults = Arc::new(project_defaults);
                break;
            }
        }
        self.0.extend(searched_directories.into_iter().map(|directory| (directory, Arc::clone(&defaults))));
        Ok(defaults)
    }
}

/// `None` if `directory` has no project. Several projects must agree, since a level does not reference its project.
fn read_projects_in(
    directory: &Path,
    span: Span,
    files: &mut FileLoader,
    sources: &mut SourceMap,
) -> TiledResult<Option<ClassDefaults>> {
    // macOS stores the metadata of a file `NAME` in `._NAME` on some file systems.
    let is_project = |name: &[u8]| name.ends_with(b".tiled-project") && !name.starts_with(b"._");
    let entries = directory.read_dir().into_iter().flatten().flatten();
    let projects = entries.filter(|entry| is_project(entry.file_name().as_encoded_bytes()));
    let mut paths: Vec<_> = projects.map(|entry| entry.path()).filter(|path| !path.is_dir()).collect();
    paths.sort();
    let Some((first_path, other_paths)) = paths.split_first() else { return Ok(None) };
    let defaults = read_project(first_path, span, files, sources)?;
    for path in other_paths {
        if read_project(path, span, files, sources)? != defaults {
            let (first, second) = (first_path.display(), path.display());
            let message = format!("the projects `{first}` and `{second}` give different defaults for `collides`");
            return Err(SpannedError::new(span, message).with_help("keep one project in that directory".to_owned()));
        }
    }
    Ok(Some(defaults))
}

fn read_project(
    path: &Path,
    span: Span,
    files: &mut FileLoader,
    sources: &mut SourceMap,
) -> TiledResult<ClassDefaults> {
    let mut read_source = |path: &Path| {
        let name = path.display().to_string();
        let create_error =
            |error| SpannedError::new(span, format!("cannot read the class defaults in `{name}`: {error}"));
        files
            .read_regular_file(path)
            .map_err(create_error)
            .map(|text| sources.add_file(name.clone(), Some(path.to_owned()), text))
    };
    let source = read_source(path)?;
    let project: Project = parse_json(&source, &source.text)?;
    let mut defaults = ClassDefaults::default();
    project.property_types.iter().try_for_each(|class| defaults.insert_json_class(class, &class.use_as, &source))?;
    // Tiled writes this name even if the file was never created.
    let object_types_path = resolve_relative_path(Some(path), &project.object_types_file);
    if object_types_path.is_file() {
        let object_types = read_source(&object_types_path)?;
        defaults.insert_object_types(&object_types)?;
    }
    defaults.0.retain(|_, collides| collides.is_some());
    Ok(defaults)
}
