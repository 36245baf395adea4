//! The bulk of the page's data: columns of integers as zigzag varints, deflated and Base64-encoded.
//!
//! A column contains values of one field, mostly small deltas, so it compresses well.

use crate::print::history::MIN_TOLERANCE;
use base64::Engine;
use flate2::{Compression, write::DeflateEncoder};
use std::collections::BTreeMap;
use std::io::{self, Write};

/// The largest delta, twice this value, is still a safe integer in JavaScript.
const MAX_QUANTIZED_VALUE: f64 = 2e15;

/// Returns `value` as a rounded multiple of `step_size`.
pub fn quantize(value: f64, step_size: f64) -> i64 {
    (value / step_size).round().clamp(-MAX_QUANTIZED_VALUE, MAX_QUANTIZED_VALUE) as i64
}

#[derive(Default)]
pub struct ColumnSet(BTreeMap<&'static str, Vec<u8>>);

impl ColumnSet {
    pub fn push(&mut self, column: &'static str, value: i64) {
        let bytes = self.0.entry(column).or_default();
        let mut remaining_bits = ((value << 1) ^ (value >> 63)) as u64;
        while remaining_bits >= 0x80 {
            bytes.push(remaining_bits as u8 | 0x80);
            remaining_bits >>= 7;
        }
        bytes.push(remaining_bits as u8);
    }

    /// Pushes `value - previous`, and sets `previous` to `value`.
    pub fn push_delta(&mut self, column: &'static str, previous: &mut i64, value: i64) {
        self.push(column, value - std::mem::replace(previous, value));
    }

    /// Pushes `length` as a multiple of [`MIN_TOLERANCE`].
    pub fn push_length(&mut self, column: &'static str, length: f64) {
        self.push(column, quantize(length, MIN_TOLERANCE));
    }

    pub fn count_bytes(&self, column: &str) -> usize {
        self.0.get(column).map_or(0, Vec::len)
    }

    pub fn compress(&self) -> io::Result<BTreeMap<&'static str, String>> {
        let compress_column = |(&name, bytes): (_, &Vec<u8>)| {
            let mut deflater = DeflateEncoder::new(Vec::new(), Compression::default());
            deflater.write_all(bytes)?;
            Ok((name, base64::engine::general_purpose::STANDARD.encode(deflater.finish()?)))
        };
        self.0.iter().map(compress_column).collect()
    }
}
