//! Chooses the patterns of the `levels` statements.

use super::destination::iter_values;
use super::links::list_name_candidates;
use super::syntax::{is_literal, quote_token};
use crate::map::{
    FileLoader, Map, find_matching_files, format_relative_path, get_canonical_path, is_project_file, list_level_files,
    list_referenced_levels,
};
use crate::parser::{Error, create_read_error, format_count};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub struct LevelSet {
    /// From the game file to the directory that level names are relative to. It is empty or ends with `/`.
    root: String,
    /// Relative to `root`.
    file_names: Vec<String>,
    omitted_count: usize,
    /// If levels of several directories are named without those, the directories, relative to `root`.
    flat_directories: Vec<String>,
    /// Whether `file_names` are LDtk projects.
    are_projects: bool,
    /// Each Tiled world, by its path from the game file, with the number of its levels.
    worlds: Vec<(String, usize)>,
}

fn split_extension(file_name: &str) -> (&str, &str) {
    file_name.rsplit_once('.').unwrap_or((file_name, ""))
}

/// Each directory that contains `name`, with its trailing `/`, outermost first.
fn iter_directories(name: &str) -> impl Iterator<Item = &str> {
    [""].into_iter().chain(name.match_indices('/').map(|(offset, _)| &name[..=offset]))
}

impl LevelSet {
    /// The levels under `directory`, for a game file at `path`.
    pub fn find(directory: &Path, path: &Path) -> Result<Self, Error> {
        directory.read_dir().map_err(|cause| create_read_error(directory.display(), cause))?;
        let mut files = list_level_files(Some(&directory.join("game.txt")), "**/*", &mut FileLoader::default())
            .map_err(|_| {
                let kinds = "Tiled levels (.tmx, .tmj, .json) or LDtk projects (.ldtk)";
                Error::new(format!("there are no {kinds} in `{}`", directory.display()))
            })?;
        // LDtk can export its levels for Tiled, so a project takes precedence.
        let (file_count, are_projects) = (files.len(), files.iter().any(|file| is_project_file(&file.path)));
        files.retain(|file| !are_projects || is_project_file(&file.path));
        let output_directory = get_canonical_path(&Path::new(".").join(path.parent().unwrap_or(Path::new(""))));
        let root = format_relative_path(&get_canonical_path(directory), &output_directory);
        // A level that is also exported in another format is read once, preferably as it is edited.
        let mut extensions: Vec<_> = files.iter().map(|file| split_extension(&file.file_name).1).collect();
        extensions.sort_unstable_by(|left, right| right.cmp(left));
        extensions.dedup();
        let (mut file_names, mut stems) = (Vec::new(), FxHashSet::default());
        for extension in extensions {
            let names = files.iter().map(|file| &file.file_name).filter(|name| split_extension(name).1 == extension);
            if !names.clone().any(|name| stems.contains(split_extension(name).0)) {
                stems.extend(names.clone().map(|name| split_extension(name).0));
                file_names.extend(names.cloned());
            }
        }
        let root = if root.is_empty() { root } else { root + "/" };
        let worlds = find_matching_files(directory, "**/*.world").unwrap_or_default().into_iter();
        let worlds = worlds
            .map(|file| (format!("{root}{}", file.file_name), list_referenced_levels(&file.path).len()))
            .collect();
        let mut levels = Self {
            root,
            omitted_count: file_count - file_names.len(),
            file_names,
            flat_directories: Vec::new(),
            are_projects,
            worlds,
        };
        let first_name = levels.file_names[0].clone();
        let is_common = |directory: &&str| levels.file_names.iter().all(|name| name.starts_with(directory));
        levels.narrow_to(iter_directories(&first_name).filter(is_common).last().unwrap_or_default(), true);
        match is_literal(&levels.root) {
            true => Ok(levels),
            false => Err(Error::new(format!("the directory `{}` cannot be named in a `levels` pattern", levels.root))),
        }
    }

    fn narrow_to(&mut self, directory: &str, is_recursive: bool) {
        let names = self.file_names.iter().filter_map(|name| name.strip_prefix(directory));
        let names: Vec<_> = names.filter(|name| is_recursive || !name.contains('/')).map(str::to_owned).collect();
        self.omitted_count += self.file_names.len() - names.len();
        (self.file_names, self.root) = (names, format!("{}{directory}", self.root));
    }

    /// A directory that no link names is kept too, if that makes no name ambiguous.
    fn flatten_directories(&mut self, named_directories: Vec<String>) {
        let split_name = |name: &str| {
            let (directory, base_name) = name.split_at(name.rfind('/').map_or(0, |offset| offset + 1));
            (directory.to_owned(), split_extension(base_name).0.to_owned())
        };
        let (mut directories, base_names): (BTreeSet<_>, BTreeSet<_>) =
            self.file_names.iter().map(|name| split_name(name)).unzip();
        let is_unique = base_names.len() == self.file_names.len();
        directories.retain(|directory| is_unique && is_literal(directory) || named_directories.contains(directory));
        self.omitted_count += self.file_names.extract_if(.., |name| !directories.contains(&split_name(name).0)).count();
        self.flat_directories = directories.into_iter().collect();
    }

    /// Keeps the directory that most properties name levels relative to, and its subdirectories only if a level in one
    /// is named. Returns whether that changes the levels or their names.
    pub fn narrow_to_linked_directory(&mut self, survey: &Map) -> bool {
        if self.are_projects {
            return false;
        }
        let mut directories_by_name = FxHashMap::<&str, Vec<&str>>::default();
        for name in self.file_names.iter().map(|name| split_extension(name).0) {
            for directory in iter_directories(name).filter(|directory| is_literal(directory)) {
                directories_by_name.entry(&name[directory.len()..]).or_default().push(directory);
            }
        }
        // The number of values that name a level, and whether one is in a subdirectory.
        let mut evidence = BTreeMap::<&str, (usize, bool)>::new();
        for (_, value) in survey.game.objects.iter().flat_map(iter_values) {
            let mut names = list_name_candidates(value).into_iter().map(|range| &value[range]);
            let Some((name, directories)) = names.find_map(|name| directories_by_name.get_key_value(name)) else {
                continue;
            };
            for directory in directories {
                let (count, is_recursive) = evidence.entry(directory).or_default();
                (*count, *is_recursive) = (*count + 1, *is_recursive || name.contains('/'));
            }
        }
        let flat_directories = evidence.iter().filter(|(_, (_, is_recursive))| !is_recursive);
        let flat_directories: Vec<_> = flat_directories.map(|(&directory, _)| directory.to_owned()).collect();
        let is_ambiguous =
            |directories: &Vec<&str>| directories.iter().filter(|other| evidence.contains_key(*other)).count() > 1;
        if flat_directories.len() > 1
            && flat_directories.len() == evidence.len()
            && !directories_by_name.values().any(is_ambiguous)
        {
            self.flatten_directories(flat_directories);
            return true;
        }
        let total_count: usize = evidence.values().map(|&(count, _)| count).sum();
        let best = evidence.into_iter().find(|&(_, (count, _))| 4 * count > 3 * total_count);
        let (best, previous_count) =
            (best.map(|(directory, (_, is_recursive))| (directory.to_owned(), is_recursive)), self.file_names.len());
        if let Some((directory, is_recursive)) = best {
            self.narrow_to(&directory, is_recursive);
        }
        self.file_names.len() < previous_count
    }

    /// The path of the only file, as a token.
    pub fn format_single_file(&self) -> Option<String> {
        let [name] = &self.file_names[..] else { return None };
        is_literal(name).then(|| quote_token(&format!("{}{name}", self.root)))
    }

    /// The path of a world that has as many levels as there are, as a token.
    pub fn find_whole_world(&self) -> Option<String> {
        let mut worlds = self.worlds.iter().filter(|(path, count)| *count == self.file_names.len() && is_literal(path));
        worlds.next().map(|(path, _)| quote_token(path))
    }

    /// One statement for each extension and flat directory, each followed by `options`.
    pub fn format_statements(&self, options: &str) -> String {
        if let Some(file) = self.format_single_file().filter(|_| self.are_projects) {
            return format!("levels {file}{options}");
        }
        let is_recursive = self.file_names.iter().any(|name| name.contains('/'));
        let format_pattern = |name: &String| {
            let directory = self.flat_directories.iter().rfind(|&directory| name.starts_with(directory));
            let directory = directory.map_or(if is_recursive { "**/" } else { "" }, String::as_str);
            format!("{}{directory}*.{}", self.root, split_extension(name).1)
        };
        let patterns: BTreeSet<_> = self.file_names.iter().map(format_pattern).collect();
        patterns
            .iter()
            .map(|pattern| format!("levels {}{options}", quote_token(pattern)))
            .collect::<Vec<_>>()
            .join("\n")
    }

    pub fn describe_evidence(&self, level_count: usize) -> String {
        let mut text = format!("{}.", format_count(level_count as u64, "level"));
        if self.omitted_count > 0 {
            text += &format!(
                " Left out: {}, as copies in another format or in directories that no link names.",
                format_count(self.omitted_count as u64, "file")
            );
        }
        text
    }
}
