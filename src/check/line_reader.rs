//! Reads a trace or a snapshot line by line, with any line ending and in UTF-8 or UTF-16.

use crate::parser::{Diagnostic, Error, Location, Severity, create_read_error, decode_text};
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::ops::Range;

/// The maximum size in bytes of a line, and of a file that must be decoded in memory.
const MAX_BUFFER_SIZE: u64 = 1 << 30;

pub struct LineReader<'a> {
    name: String,
    input: BufReader<Box<dyn Read + Send + 'a>>,
    /// The bytes up to the next LF. They contain several lines if the line ending is CR.
    buffer: Vec<u8>,
    next_offset: usize,
    /// The range in `buffer` of the most recent non-blank line.
    line_range: Range<usize>,
    line_number: usize,
    line_count: usize,
}

impl<'a> LineReader<'a> {
    /// `name` identifies `input` in error messages.
    pub fn new(name: &str, input: impl Read + Send + 'a) -> Result<Self, Error> {
        let input = BufReader::with_capacity(
            1 << 16,
            transcode_to_utf8(input).map_err(|cause| create_read_error(name, cause))?,
        );
        Ok(Self {
            name: name.to_owned(),
            input,
            buffer: Vec::new(),
            next_offset: 0,
            line_range: 0..0,
            line_number: 1,
            line_count: 0,
        })
    }

    /// Advances to the next non-blank line. Returns false at the end of the input.
    pub fn read_next_line(&mut self) -> Result<bool, Error> {
        loop {
            if self.next_offset >= self.buffer.len() && !self.refill_buffer()? {
                return Ok(false);
            }
            let (start, remainder) = (self.next_offset, &self.buffer[self.next_offset..]);
            let length = memchr::memchr(b'\r', remainder).unwrap_or(remainder.len());
            self.next_offset += length + if remainder[length..].starts_with(b"\r\n") { 2 } else { 1 };
            self.line_count += 1;
            let length = remainder[..length].trim_ascii_end().len();
            if length > 0 {
                (self.line_range, self.line_number) = (start..start + length, self.line_count);
                return Ok(true);
            }
        }
    }

    fn refill_buffer(&mut self) -> Result<bool, Error> {
        if self.input.fill_buf().map_err(|cause| create_read_error(&self.name, cause))?.is_empty() {
            return Ok(false);
        }
        self.buffer.clear();
        (self.next_offset, self.line_range) = (0, 0..0);
        match self.input.by_ref().take(MAX_BUFFER_SIZE).read_until(b'\n', &mut self.buffer) {
            Ok(byte_count) if byte_count as u64 == MAX_BUFFER_SIZE => {
                Err(create_read_error(&self.name, "a line exceeds the limit of 1 GiB"))
            }
            Ok(_) => Ok(true),
            Err(cause) => Err(create_read_error(&self.name, cause)),
        }
    }

    /// Returns the current line without trailing whitespace.
    pub fn get_bytes(&self) -> &[u8] {
        &self.buffer[self.line_range.clone()]
    }

    pub fn get_text(&self) -> Result<&str, Error> {
        str::from_utf8(self.get_bytes())
            .map_err(|error| self.create_error(error.valid_up_to(), "this line is not UTF-8 text"))
    }

    /// Creates an error at byte `offset` of the current line.
    pub fn create_error(&self, offset: usize, message: &str) -> Error {
        let text = String::from_utf8_lossy(self.get_bytes());
        let offset = text.floor_char_boundary(offset);
        let location =
            Some(Location::new(&self.name, self.line_number, &text, offset..text.ceil_char_boundary(offset + 1)));
        Diagnostic { severity: Severity::Error, message: message.to_owned(), location, help: Vec::new() }.into()
    }
}

/// Strips the byte-order mark. Only UTF-16, which PowerShell's `>` writes, is decoded in memory instead of streamed.
fn transcode_to_utf8<'a>(mut input: impl Read + Send + 'a) -> io::Result<Box<dyn Read + Send + 'a>> {
    let mut bytes = Vec::new();
    input.by_ref().take(3).read_to_end(&mut bytes)?;
    match encoding_rs::Encoding::for_bom(&bytes) {
        None => Ok(Box::new(Cursor::new(bytes).chain(input))),
        Some((encoding, _)) if encoding == encoding_rs::UTF_8 => Ok(Box::new(input)),
        Some(_) if input.take(MAX_BUFFER_SIZE).read_to_end(&mut bytes)? as u64 == MAX_BUFFER_SIZE => {
            Err(io::Error::other("the file exceeds the limit of 1 GiB for UTF-16; save it as UTF-8"))
        }
        Some(_) => Ok(Box::new(Cursor::new(decode_text(bytes)))),
    }
}
