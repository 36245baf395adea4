//! A directory of snapshots: each map's text trace or event order, in the `.snap` format of the `insta` crate.

use super::diff::{Difference, Trace, diff};
use super::event_order::{EventOrder, OrderDifference};
use super::line_reader::LineReader;
use crate::parser::syntax::SnapshotKind;
use crate::parser::{Error, create_read_error};
use crate::print::Text;
use crate::runner::{Filter, Sink};
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Component, Path, PathBuf};
use tempfile::SpooledTempFile;

/// The line above and below a snapshot's header.
const HEADER_DELIMITER: &[u8] = b"---";

/// The header line of the snapshots that `sim` writes. Other tools may store snapshots in the same directory.
const SOURCE_LINE: &str = "source: sim test";

/// The header line that marks an order snapshot.
const ORDER_LINE: &str = "description: snapshot order";

/// The header's field for the map's path.
const MAP_FIELD: &str = "input_file: ";

/// A directory of snapshots.
///
/// Each file is named after its map's path relative to the parent of this directory. The name therefore depends neither
/// on how the path is written nor on the project's location, and two maps never share a snapshot.
#[derive(Debug)]
pub struct Snapshots {
    directory: PathBuf,
    root: PathBuf,
}

/// The text trace of one run. Above 1 MiB it is stored in a temporary file.
#[derive(Debug)]
pub struct Recording(SpooledTempFile);

/// The result of comparing a run with its snapshot.
#[derive(Debug)]
pub enum Comparison<D = Difference> {
    /// The run matches the snapshot.
    Same,
    /// There is no snapshot.
    Missing,
    /// The run and the snapshot have different events.
    Differs(D),
    /// The snapshot is truncated, malformed or unreadable.
    Damaged(Error),
}

/// The header of a snapshot file.
struct SnapshotHeader {
    kind: SnapshotKind,
    /// `None` unless `sim` wrote the snapshot.
    map_path: Option<String>,
}

impl Default for Recording {
    fn default() -> Self {
        Self(SpooledTempFile::new(1 << 20))
    }
}

impl Recording {
    /// Returns the sink that records the run. The world must emit the default event kinds.
    pub fn sink(&mut self) -> impl Sink {
        Text::new(&mut self.0, Filter::default(), false)
    }

    fn create_line_reader(&mut self) -> Result<LineReader<'_>, Error> {
        const NAME: &str = "this run's trace";
        self.0.rewind().map_err(|cause| create_read_error(NAME, cause))?;
        LineReader::new(NAME, &mut self.0)
    }
}

impl Snapshots {
    /// `directory` does not have to exist.
    pub fn new(directory: impl Into<PathBuf>) -> Self {
        let directory = directory.into();
        let mut root = resolve_path(&directory);
        root.pop();
        Self { directory, root }
    }

    /// Returns the path of the snapshot of `map`: `snapshots/maps__door.txt.snap` for `maps/door.txt`.
    pub fn path(&self, map: &Path) -> PathBuf {
        /// File systems limit a name to 255 bytes.
        const MAX_NAME_LENGTH: usize = 200;
        let mut name = self
            .get_relative_components(map)
            .iter()
            .map(|component| escape_component(component))
            .collect::<Vec<_>>()
            .join("__");
        if name.len() > MAX_NAME_LENGTH {
            let mut checksum = flate2::Crc::new();
            checksum.update(name.as_bytes());
            name = format!("%{:08x}{}", checksum.sum(), &name[name.ceil_char_boundary(name.len() - MAX_NAME_LENGTH)..]);
        }
        self.directory.join(name + ".snap")
    }

    /// Returns the components of the path from `root` to `map`.
    fn get_relative_components(&self, map: &Path) -> Vec<Vec<u8>> {
        let map = resolve_path(map);
        let common_count = self.root.iter().zip(&map).take_while(|(left, right)| left == right).count();
        let parent_components = self.root.iter().skip(common_count).map(|_| b"..".to_vec());
        parent_components
            .chain(map.iter().skip(common_count).map(|component| component.as_encoded_bytes().to_vec()))
            .collect()
    }

    /// Compares `recording` with the snapshot of `map`, ignoring line endings and trailing whitespace.
    pub fn compare(&self, map: &Path, recording: &mut Recording) -> Comparison {
        self.compare_file(map, |path| {
            if has_same_lines(open_snapshot(path)?.0, recording.create_line_reader()?)? {
                return Ok(None);
            }
            let difference = diff(
                Trace::from_text_lines(open_snapshot(path)?.0),
                Trace::from_text_lines(recording.create_line_reader()?),
            )?;
            let create_formatting_error =
                || Error::new(format!("`{}` has the same events as the run, but different lines", path.display()));
            difference.map(Some).ok_or_else(create_formatting_error)
        })
    }

    /// Compares `order` with the order snapshot of `map`.
    pub fn compare_order(&self, map: &Path, order: &EventOrder) -> Comparison<OrderDifference> {
        self.compare_file(map, |path| match open_snapshot(path)? {
            (lines, SnapshotHeader { kind: SnapshotKind::Order, .. }) => {
                Ok(EventOrder::from_order_lines(lines)?.find_difference(order))
            }
            _ => Err(Error::new(format!("the header of `{}` has no line `{ORDER_LINE}`", path.display()))),
        })
    }

    fn compare_file<D>(
        &self,
        map: &Path,
        find_difference: impl FnOnce(&Path) -> Result<Option<D>, Error>,
    ) -> Comparison<D> {
        let path = self.path(map);
        match path.exists().then(|| find_difference(&path)) {
            None => Comparison::Missing,
            Some(Ok(None)) => Comparison::Same,
            Some(Ok(Some(difference))) => Comparison::Differs(difference),
            Some(Err(error)) => Comparison::Damaged(error),
        }
    }

    /// Whether `recording` and the snapshot of `map` have the same events in an [equivalent order](EventOrder), so
    /// that at most frames and positions differ.
    pub fn has_same_events(&self, map: &Path, recording: &mut Recording) -> Result<bool, Error> {
        let old_order = EventOrder::from_trace_lines(open_snapshot(&self.path(map))?.0)?;
        Ok(old_order.find_difference(&EventOrder::from_trace_lines(recording.create_line_reader()?)?).is_none())
    }

    /// The kind of the snapshot of `map`, or `None` if there is no file with a valid header.
    pub fn read_kind(&self, map: &Path) -> Option<SnapshotKind> {
        open_snapshot(&self.path(map)).ok().map(|(_, header)| header.kind)
    }

    /// Writes the contents of the snapshot file of `map` to `writer`.
    pub fn write(&self, map: &Path, recording: &mut Recording, mut writer: impl Write) -> io::Result<()> {
        writer.write_all(self.format_header(map, &[SOURCE_LINE]).as_bytes())?;
        recording.0.rewind()?;
        io::copy(&mut recording.0, &mut writer).map(drop)
    }

    /// Writes the contents of the order snapshot file of `map` to `writer`.
    pub fn write_order(&self, map: &Path, order: &EventOrder, mut writer: impl Write) -> io::Result<()> {
        writer.write_all(self.format_header(map, &[SOURCE_LINE, ORDER_LINE]).as_bytes())?;
        order.write_lines(writer)
    }

    fn format_header(&self, map: &Path, leading_lines: &[&str]) -> String {
        // A JSON string is a YAML string too.
        let relative_path =
            serde_json::Value::from(String::from_utf8_lossy(&self.get_relative_components(map).join(&b'/')));
        format!("---\n{}\n{MAP_FIELD}{relative_path}\n---\n", leading_lines.join("\n"))
    }

    /// Lists the `.snap` files in the directory, sorted by name.
    pub fn list_files(&self) -> Vec<PathBuf> {
        let paths = list_directory(&self.directory);
        let mut files: Vec<_> =
            paths.filter(|path| path.extension().is_some_and(|extension| extension == "snap")).collect();
        files.sort();
        files
    }

    /// Lists the snapshots that `sim` wrote and whose map no longer exists, sorted by name. The snapshots of the
    /// `known` maps are not opened.
    pub fn orphans<'a>(&self, known: impl IntoIterator<Item = &'a Path>) -> Vec<PathBuf> {
        let known: rustc_hash::FxHashSet<_> = known.into_iter().map(|map| self.path(map)).collect();
        let is_orphan = |snapshot: &PathBuf| {
            let Ok((_, SnapshotHeader { map_path: Some(relative_path), .. })) = open_snapshot(snapshot) else {
                return false;
            };
            // A map whose directory cannot be read may exist.
            let may_be_source =
                |map: &PathBuf| map.try_exists().map_or(true, |exists| exists && self.path(map) == *snapshot);
            !self.expand_relative_path(&relative_path).iter().any(may_be_source)
        };
        self.list_files().into_iter().filter(|path| !known.contains(path) && is_orphan(path)).collect()
    }

    /// Lists the paths that match a header's `relative_path`, in which U+FFFD replaces bytes that are not UTF-8.
    fn expand_relative_path(&self, relative_path: &str) -> Vec<PathBuf> {
        relative_path.split('/').fold(vec![self.root.clone()], |directories, name| {
            if !name.contains(char::REPLACEMENT_CHARACTER) {
                return directories.iter().map(|directory| directory.join(name)).collect();
            }
            let paths = directories.iter().flat_map(|directory| list_directory(directory));
            paths.filter(|path| path.file_name().is_some_and(|file_name| file_name.to_string_lossy() == name)).collect()
        })
    }
}

fn list_directory(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Returns a reader positioned after the header, and the header.
fn open_snapshot(path: &Path) -> Result<(LineReader<'static>, SnapshotHeader), Error> {
    let name = path.display().to_string();
    let file = if path.is_file() { File::open(path) } else { Err(io::Error::other("it is not a regular file")) };
    let (mut lines, mut map_path) =
        (LineReader::new(&name, file.map_err(|cause| create_read_error(&name, cause))?)?, None);
    let (mut is_from_sim, mut kind) = (false, SnapshotKind::Exact);
    if lines.read_next_line()? && lines.get_bytes() == HEADER_DELIMITER {
        while lines.read_next_line()? {
            if lines.get_bytes() == HEADER_DELIMITER {
                return Ok((lines, SnapshotHeader { kind, map_path: map_path.filter(|_| is_from_sim) }));
            }
            is_from_sim |= lines.get_bytes() == SOURCE_LINE.as_bytes();
            if lines.get_bytes() == ORDER_LINE.as_bytes() {
                kind = SnapshotKind::Order;
            }
            if let Some(value) = lines.get_text()?.strip_prefix(MAP_FIELD) {
                map_path = Some(serde_json::from_str(value).unwrap_or_else(|_| value.to_owned()));
            }
        }
    }
    Err(lines.create_error(0, "a snapshot must start with a header between two `---` lines"))
}

fn has_same_lines(mut left: LineReader, mut right: LineReader) -> Result<bool, Error> {
    loop {
        match (left.read_next_line()?, right.read_next_line()?) {
            (true, true) if left.get_bytes() == right.get_bytes() => {}
            has_line => return Ok(has_line == (false, false)),
        }
    }
}

/// Returns the absolute form of `path`, with symbolic links resolved in its ancestors. `path` does not have to exist.
fn resolve_path(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let mut ancestors = path.ancestors().skip(1);
    let canonical_split =
        ancestors.find_map(|directory| Some((fs::canonicalize(directory).ok()?, path.strip_prefix(directory).ok()?)));
    let (mut resolved, suffix) = canonical_split.unwrap_or((PathBuf::new(), &path));
    for component in suffix.components() {
        match component {
            Component::ParentDir => _ = resolved.pop(),
            component => resolved.push(component),
        }
    }
    resolved
}

/// Escapes a path component so that it is valid on every file system and `__` can only be a separator.
fn escape_component(component: &[u8]) -> String {
    if component == b".." {
        return "^".to_owned();
    }
    let mut name = String::new();
    for chunk in component.utf8_chunks() {
        let text = chunk.valid();
        for (offset, character) in text.char_indices() {
            let is_ambiguous_underscore =
                character == '_' && (offset == 0 || offset + 1 == text.len() || text[offset + 1..].starts_with('_'));
            match is_ambiguous_underscore || character.is_ascii_control() || "%^\\/:*?\"<>|".contains(character) {
                true => name.push_str(&format!("%{:02X}", character as u32)),
                false => name.push(character),
            }
        }
        name.extend(chunk.invalid().iter().map(|byte| format!("%{byte:02X}")));
    }
    name
}
