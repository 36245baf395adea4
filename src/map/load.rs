//! The constructors of a map, and the processing of `include` statements.

use super::Map;
use super::builder::MapBuilder;
use super::files::{FileLoader, get_canonical_path, resolve_relative_path};
use super::room::RoomReader;
use crate::parser::syntax::{Identifier, IncludeOptions, Statement};
use crate::parser::{
    Error, Interner, LevelTable, MAX_ERROR_COUNT, MAX_NESTING_DEPTH, Program, SourceFile, Span, SpannedError,
    StatementSink, create_read_error, parse_statements,
};
use std::io::Read;
use std::path::{Path, PathBuf};

/// The approximate text size per body in a large map. Presizing the interner avoids rehashing every name.
const ESTIMATED_BYTES_PER_NAME: usize = 64;

impl Map {
    /// Reads the map, Tiled level, Tiled world or LDtk project at `path`, and the files that it references.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load_partial(path)?.require_all_levels()
    }

    /// Like [`load`](Self::load), but a level of a game that cannot be read is left empty, and an object that a `for`
    /// line fails on is skipped. [`lint`](crate::check::lint) reports each as a `load-error`.
    pub fn load_partial(path: impl AsRef<Path>) -> Result<Self, Error> {
        let (path, mut builder) = (path.as_ref(), MapBuilder::default());
        let name = path.display().to_string();
        let text = builder.files.read_input_file(path).map_err(|error| create_read_error(&name, error))?;
        builder.read_root(name, Some(path), text, &[])
    }

    /// Reads a map from `reader`. Diagnostics show `name`, and referenced files are relative to the current directory.
    pub fn read(name: &str, reader: impl Read) -> Result<Self, Error> {
        let mut builder = MapBuilder::default();
        let text = builder.files.read_stream(reader, 0).map_err(|error| create_read_error(name, error))?;
        builder.read_root(name.to_owned(), None, text, &[])?.require_all_levels()
    }

    /// [`load_partial`](Self::load_partial), as if `text` were saved at `path`. If `keeps_tiles`, the game's levels
    /// keep their tile grids.
    pub(crate) fn load_draft(path: &Path, text: String, keeps_tiles: bool) -> Result<Self, Error> {
        let mut builder = MapBuilder::default();
        builder.keeps_tiles = keeps_tiles;
        builder.read_root(path.display().to_string(), Some(path), text, &[])
    }

    fn require_all_levels(self) -> Result<Self, Error> {
        let errors = &self.game.load_errors;
        if errors.is_empty() {
            return Ok(self);
        }
        let diagnostics = errors.iter().take(MAX_ERROR_COUNT).map(|(diagnostic, ..)| diagnostic.clone()).collect();
        Err(Error { diagnostics, more: errors.len() > MAX_ERROR_COUNT })
    }

    /// Reads a map from its text.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::read("<text>", text.as_bytes())
    }

    /// Builds the map again from the text of its root file, followed by `appendices`, each a name and a text.
    pub(crate) fn reload_with(&self, appendices: &[(&str, &str)]) -> Result<Self, Error> {
        let builder = MapBuilder::default();
        let root = self.sources.iter().next().filter(|root| Some(&*root.name) == self.sources.get_root_name());
        let root = root.ok_or_else(|| Error::new("the map's file has changed since it was read"))?;
        builder.read_root(root.name.clone(), root.path.as_deref(), root.text.clone(), appendices)?.require_all_levels()
    }

    /// Frees the text of source files of 4 MiB or more, which can be a fifth of a run's memory. A diagnostic that
    /// quotes a line then reads the file again, and omits the line if the file has changed.
    pub fn shelve_text(&mut self) {
        self.sources.evict_large_texts(Path::is_file, |path| FileLoader::default().read_regular_file(path).ok());
    }
}

/// Receives the statements of one file. A room extends to the next `room` statement or the end of the file.
struct FileStatementSink<'a> {
    builder: &'a mut MapBuilder,
    room_reader: RoomReader,
}

impl StatementSink for FileStatementSink<'_> {
    fn get_program(&mut self) -> &mut Program {
        &mut self.builder.program
    }

    #[inline(always)]
    fn accept_statement(&mut self, statement: Statement, span: Span) {
        let result = self.builder.add_statement(statement, span, &mut self.room_reader);
        self.builder.record_error(result);
    }
}

impl MapBuilder {
    /// `levels` and `read` affect the statements before them too, so a map that has the statements of a game is parsed
    /// twice: first to find those two, and again once its levels are loaded.
    fn read_root(
        mut self,
        name: String,
        path: Option<&Path>,
        text: String,
        appendices: &[(&str, &str)],
    ) -> Result<Map, Error> {
        let mut sources = vec![self.map.sources.add_file(name, path.map(Path::to_owned), text)];
        sources.extend(
            appendices.iter().map(|&(name, text)| self.map.sources.add_file(name.to_owned(), None, text.to_owned())),
        );
        path.inspect(|path| _ = self.push_include(path));
        sources.iter().for_each(|source| self.read_source(source, &IncludeOptions::default()));
        if !self.program.needs_levels {
            return self.build_map();
        }
        let mut builder = Self::default();
        (builder.map.sources, builder.program.names) = (self.map.sources, self.program.names);
        (builder.read_rules, builder.keeps_tiles) = (self.pending_read_rules, self.keeps_tiles);
        builder.files.opened_paths.extend(path.map(Path::to_owned));
        let mut levels = LevelTable::default();
        levels.included_cell_size = self.imports.cell_size;
        builder.program.levels = Some(levels);
        if let Err(error) = builder.import_game(&self.levels_statements) {
            return Err(builder.map.create_error(error));
        }
        path.inspect(|path| _ = builder.push_include(path));
        sources.iter().for_each(|source| builder.read_source(source, &IncludeOptions::default()));
        builder.build_map()
    }

    fn read_source(&mut self, source: &SourceFile, options: &IncludeOptions) {
        if self.import_editor_file(source, options) {
            return;
        }
        if self.program.names.count_names() == 0 {
            self.program.names = Interner::with_capacity(source.text.len() / ESTIMATED_BYTES_PER_NAME);
        }
        self.parse_file(source);
    }

    pub(super) fn parse_file(&mut self, source: &SourceFile) {
        let mut sink = FileStatementSink { builder: self, room_reader: RoomReader::default() };
        parse_statements(source, &mut sink);
        let room_result = sink.room_reader.finish_room(sink.builder.get_room_output());
        self.record_error(room_result);
    }

    /// Pushes `path` onto the include stack. Returns false, without pushing, if it was already included.
    fn push_include(&mut self, path: &Path) -> bool {
        let canonical_path = get_canonical_path(path);
        let is_new = self.included_paths.insert(canonical_path.clone());
        self.include_stack.extend(is_new.then_some(canonical_path));
        is_new
    }

    /// Resolves `file` relative to the source file that references it.
    pub(super) fn resolve_path(&self, file: Identifier) -> PathBuf {
        resolve_relative_path(self.map.sources.get_path(file.span), self.program.names.resolve_name(file.name))
    }

    pub(super) fn include_file(&mut self, file: Identifier, options: &IncludeOptions) -> Result<(), SpannedError> {
        let path = self.resolve_path(file);
        let name = path.display().to_string();
        if self.include_stack.contains(&get_canonical_path(&path)) {
            return Err(SpannedError::new(
                file.span,
                format!("include cycle: `{name}` is including this file already"),
            ));
        }
        if self.include_stack.len() > MAX_NESTING_DEPTH {
            return Err(SpannedError::new(
                file.span,
                format!("includes are nested past the limit of {MAX_NESTING_DEPTH} deep"),
            ));
        }
        if !self.push_include(&path) {
            return self.validate_repeated_options(&path, options);
        }
        let read_result = self.files.read_regular_file(&path).map(|text| {
            let source = self.map.sources.add_file(name.clone(), Some(path), text);
            self.read_source(&source, options);
        });
        self.include_stack.pop();
        read_result.map_err(|error| SpannedError::new(file.span, format!("cannot read `{name}`: {error}")))
    }
}
