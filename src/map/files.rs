//! Reads a map's files, within one total size limit.

use encoding_rs::Encoding;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// The limit on the total size of a map and all files that it references.
pub const MAX_TOTAL_TEXT_BYTES: u64 = 1 << 30;

#[derive(Default)]
pub struct FileLoader {
    used_byte_count: u64,
    /// Every file opened, in order.
    pub opened_paths: Vec<PathBuf>,
}

fn create_size_limit_error() -> io::Error {
    io::Error::other("a map and the files that it names are past the limit of 1 GiB of text")
}

/// Resolves `file` relative to the directory of `referrer_path`. Maps written on Windows use backslashes.
pub fn resolve_relative_path(referrer_path: Option<&Path>, file: &str) -> PathBuf {
    referrer_path.and_then(Path::parent).unwrap_or(Path::new("")).join(file.replace('\\', "/"))
}

/// The canonical form of `path`, or `path` itself if canonicalization fails.
pub fn get_canonical_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// The path from `directory` to `path`, which are both canonical, with `/` between its components.
pub fn format_relative_path(path: &Path, directory: &Path) -> String {
    let common_count = path.iter().zip(directory).take_while(|(left, right)| left == right).count();
    let parents = directory.iter().skip(common_count).filter(|_| common_count > 0).map(|_| "..".into());
    let components: Vec<_> = parents.chain(path.iter().skip(common_count).map(|name| name.to_string_lossy())).collect();
    components.join("/")
}

/// The value of `encoding` in the XML declaration that `bytes` starts with, if there is one.
fn find_xml_encoding_label(bytes: &[u8]) -> Option<&str> {
    let declaration = bytes.trim_ascii_start().strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
    str::from_utf8(declaration).ok()?.split_once("encoding")?.1.split(['"', '\'']).nth(1)
}

/// Decodes an XML file as its declaration specifies, and any other file as UTF-8 or UTF-16.
fn decode_file(bytes: Vec<u8>) -> io::Result<String> {
    let Some(label) = find_xml_encoding_label(&bytes).filter(|_| !bytes.is_ascii()) else {
        return Ok(crate::parser::decode_text(bytes));
    };
    let encoding = Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or_else(|| io::Error::other(format!("its encoding `{label:.40}` is not supported; save it as UTF-8")))?;
    // The declaration was read as ASCII, so a label of UTF-16 is false. `output_encoding` maps that to UTF-8.
    Ok(encoding.output_encoding().decode(&bytes).0.into_owned())
}

impl FileLoader {
    /// Reads a file that a map references. A pipe or device could block indefinitely, so it is rejected before opening.
    pub fn read_regular_file(&mut self, path: &Path) -> io::Result<String> {
        if !fs::metadata(path)?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        self.read_input_file(path)
    }

    /// Reads the file that the user specified, which may be a pipe.
    pub fn read_input_file(&mut self, path: &Path) -> io::Result<String> {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        self.opened_paths.push(path.to_owned());
        self.read_stream(file, size)
    }

    pub fn read_stream(&mut self, reader: impl Read, expected_size: u64) -> io::Result<String> {
        let remaining_bytes = MAX_TOTAL_TEXT_BYTES - self.used_byte_count;
        if expected_size > remaining_bytes {
            return Err(create_size_limit_error());
        }
        let mut bytes = Vec::with_capacity(expected_size as usize + 1);
        let read_byte_count = reader.take(remaining_bytes + 1).read_to_end(&mut bytes)? as u64;
        if read_byte_count > remaining_bytes {
            return Err(create_size_limit_error());
        }
        let text = decode_file(bytes)?;
        self.consume_budget(read_byte_count.max(text.len() as u64))?;
        Ok(text)
    }

    /// Counts `added_byte_count` against the size limit.
    pub fn consume_budget(&mut self, added_byte_count: u64) -> io::Result<()> {
        self.used_byte_count = Some(self.used_byte_count.saturating_add(added_byte_count))
            .filter(|&byte_count| byte_count <= MAX_TOTAL_TEXT_BYTES)
            .ok_or_else(create_size_limit_error)?;
        Ok(())
    }
}
