//! The text of every file of a map, and the resolution of spans to locations.

use super::diagnostic::{Diagnostic, Location, Severity, SpannedError};
use super::span::Span;
use std::borrow::Cow;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// One source file.
#[derive(Debug)]
pub struct SourceFile {
    /// The name that diagnostics show.
    pub name: String,
    /// `None` for a string or a stream.
    pub path: Option<PathBuf>,
    pub text: String,
    /// The span offset of the first byte of `text`.
    base_offset: u32,
    line_starts: OnceLock<Vec<u32>>,
    /// If `text` is an expansion of a `for` statement, the line number of that statement.
    template_line: Option<usize>,
}

/// The minimum length, in bytes, of a text that is evicted from memory.
const MIN_EVICTED_LENGTH: usize = 4 << 20;

#[derive(Debug)]
struct SourceEntry {
    /// Its `text` is empty after eviction.
    source: Arc<SourceFile>,
    evicted: Option<EvictedText>,
}

#[derive(Debug)]
struct EvictedText {
    read: fn(&Path) -> Option<String>,
    hash: u64,
    /// `None` if the file is unreadable or its hash has changed.
    reloaded: OnceLock<Option<SourceFile>>,
}

/// All the source files of a map, in order of span offset.
#[derive(Debug, Default)]
pub struct SourceMap {
    entries: Vec<SourceEntry>,
    next_base_offset: u32,
}

fn hash_text(text: &str) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(text)
}

impl SourceEntry {
    fn evict_text(&mut self, read: fn(&Path) -> Option<String>) {
        self.evicted = Some(EvictedText { read, hash: hash_text(&self.source.text), reloaded: OnceLock::new() });
        self.source = Arc::new(self.source.clone_with_text(String::new()));
    }

    /// The source with its text, which is reloaded if it was evicted.
    fn load_source(&self) -> Option<&SourceFile> {
        let Some(evicted) = &self.evicted else { return Some(&self.source) };
        let read = || (evicted.read)(self.source.path.as_deref()?).filter(|text| hash_text(text) == evicted.hash);
        evicted.reloaded.get_or_init(|| read().map(|text| self.source.clone_with_text(text))).as_ref()
    }
}

/// Decodes UTF-8, or UTF-16 with a byte-order mark. Invalid bytes become U+FFFD, which is valid only in comments.
pub fn decode_text(bytes: Vec<u8>) -> String {
    match encoding_rs::UTF_8.decode(&bytes).0 {
        Cow::Borrowed(text) if text.len() == bytes.len() => String::from_utf8(bytes).expect("just validated"),
        text => text.into_owned(),
    }
}

impl SourceFile {
    /// The span of `slice`, which must be a slice of this file's text.
    #[inline]
    pub fn get_span(&self, slice: &str) -> Span {
        let range = self.text.substr_range(slice).expect("`slice` is a slice of this file's text");
        Span { start: self.base_offset + range.start as u32, end: self.base_offset + range.end as u32 }
    }

    /// Whether its text is an expansion of a `for` statement.
    #[inline]
    pub fn is_generated(&self) -> bool {
        self.template_line.is_some()
    }

    fn clone_with_text(&self, text: String) -> Self {
        Self {
            name: self.name.clone(),
            path: self.path.clone(),
            text,
            base_offset: self.base_offset,
            line_starts: OnceLock::new(),
            template_line: self.template_line,
        }
    }

    fn get_line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let line_breaks =
                memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&offset| !bytes[offset..].starts_with(b"\r\n"));
            std::iter::once(0).chain(line_breaks.map(|offset| offset as u32 + 1)).collect()
        })
    }

    /// The byte offset of `span` in this file's text.
    pub fn get_offset(&self, span: Span) -> u32 {
        span.start - self.base_offset
    }

    fn count_lines_through(&self, offset: u32) -> usize {
        self.get_line_starts().partition_point(|&start| start <= offset)
    }

    /// The 1-based line number that diagnostics show for `span`.
    pub fn get_line_number(&self, span: Span) -> usize {
        self.template_line.unwrap_or_else(|| self.count_lines_through(self.get_offset(span)))
    }

    fn get_location(&self, span: Span) -> Location {
        let (line_starts, offset) = (self.get_line_starts(), self.get_offset(span));
        let line = self.count_lines_through(offset);
        let end = line_starts.get(line).map_or(self.text.len(), |&next| next as usize);
        let text = self.text[line_starts[line - 1] as usize..end].trim_end_matches(['\n', '\r']);
        let highlight_start = ((offset - line_starts[line - 1]) as usize).min(text.len());
        let highlight_end = (highlight_start + (span.end - span.start) as usize).min(text.len());
        Location::new(&self.name, self.template_line.unwrap_or(line), text, highlight_start..highlight_end)
    }
}

impl SourceMap {
    /// Shares `root`, which is the first file of another source map.
    pub fn from_root(root: Arc<SourceFile>) -> Self {
        Self {
            next_base_offset: root.text.len() as u32 + 1,
            entries: vec![SourceEntry { source: root, evicted: None }],
        }
    }

    pub fn add_file(&mut self, name: String, path: Option<PathBuf>, text: String) -> Arc<SourceFile> {
        self.add_source(name, path, text, None)
    }

    /// Adds `text`, an expansion of the `for` statement at `template`. Diagnostics show it in place of that line.
    pub fn add_generated_line(&mut self, template: &Location, text: String) -> Arc<SourceFile> {
        self.add_source(template.file.clone(), None, text, Some(template.line))
    }

    fn add_source(
        &mut self,
        name: String,
        path: Option<PathBuf>,
        text: String,
        template_line: Option<usize>,
    ) -> Arc<SourceFile> {
        let base_offset = self.next_base_offset;
        self.next_base_offset += text.len() as u32 + 1;
        let source =
            Arc::new(SourceFile { name, path, text, base_offset, line_starts: OnceLock::new(), template_line });
        self.entries.push(SourceEntry { source: source.clone(), evicted: None });
        source
    }

    /// Frees the text of each large file whose path satisfies `can_read`. `read` reloads it if a diagnostic quotes it.
    pub fn evict_large_texts(&mut self, can_read: fn(&Path) -> bool, read: fn(&Path) -> Option<String>) {
        for entry in &mut self.entries {
            if entry.source.text.len() >= MIN_EVICTED_LENGTH && entry.source.path.as_deref().is_some_and(can_read) {
                entry.evict_text(read);
            }
        }
    }

    /// Frees the text of `source`, whatever its size.
    pub fn evict_file(&mut self, source: &SourceFile, read: fn(&Path) -> Option<String>) {
        let index = self.entries.partition_point(|entry| entry.source.base_offset < source.base_offset);
        self.entries[index].evict_text(read);
    }

    pub fn get_root_name(&self) -> Option<&str> {
        self.entries.first().map(|entry| entry.source.name.as_str())
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &SourceFile> {
        self.entries.iter().filter_map(SourceEntry::load_source)
    }

    fn find_entry(&self, span: Span) -> &SourceEntry {
        &self.entries[self.entries.partition_point(|entry| entry.source.base_offset <= span.start) - 1]
    }

    pub fn get_path(&self, span: Span) -> Option<&Path> {
        self.find_entry(span).source.path.as_deref()
    }

    /// The file that contains `span`. Its `text` is empty if that was evicted.
    pub fn get_file_header(&self, span: Span) -> &SourceFile {
        &self.find_entry(span).source
    }

    /// The file that contains `span`, or `None` if its text was evicted and the file has since changed.
    pub fn find_file(&self, span: Span) -> Option<&SourceFile> {
        self.find_entry(span).load_source()
    }

    pub fn get_text(&self, span: Span) -> &str {
        let range =
            |source: &SourceFile| (span.start - source.base_offset) as usize..(span.end - source.base_offset) as usize;
        self.find_file(span).map_or("...", |source| &source.text[range(source)])
    }

    pub fn get_location(&self, span: Span) -> Option<Location> {
        self.find_file(span).map(|source| source.get_location(span))
    }

    pub fn create_diagnostic(&self, SpannedError { span, message, help }: SpannedError) -> Diagnostic {
        let (location, name) = (self.get_location(span), &self.find_entry(span).source.name);
        let stale_note =
            location.is_none().then(|| format!("`{name}` has changed since it was read, so the line cannot be shown"));
        Diagnostic { severity: Severity::Error, message, location, help: help.into_iter().chain(stale_note).collect() }
    }
}
