//! Decodes the tiles of a layer or chunk.

use super::element::{TileData, parse_tile_id};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use flate2::read::{GzDecoder, ZlibDecoder};
use ruzstd::decoding::StreamingDecoder;
use std::io::{self, Read};

/// Returns exactly `expected_count` tile ids, or none if `tile_data` is blank, or an error message.
pub fn decode_tile_ids(tile_data: TileData, compression: &str, expected_count: usize) -> Result<Vec<u32>, String> {
    let ids = match tile_data {
        TileData::Numbers(ids) => ids,
        TileData::Csv(text) => decode_csv(&text, expected_count)?,
        TileData::Base64(text) if text.trim().is_empty() => Vec::new(),
        TileData::Base64(text) => decode_base64(&text, compression, expected_count)?,
    };
    match ids.len() {
        actual_count if actual_count == 0 || actual_count == expected_count => Ok(ids),
        actual_count if actual_count < expected_count => {
            Err(format!("it has {actual_count} tiles, and its width and height require {expected_count}"))
        }
        _ => Err(format!("it runs past the limit of {expected_count} tiles that its width and height set")),
    }
}

/// Whether any cell has a tile, if a scan shows that [`decode_tile_ids`] would return `expected_count` ids with no flip
/// flag. `None` if the scan is inconclusive. No loop has an early exit, so that each is vectorized.
pub fn scan_for_tiles(tile_data: &TileData, expected_count: usize) -> Option<bool> {
    /// A number with fewer digits than this is below the flag bits.
    const FLAG_DIGIT_COUNT: usize = 9;
    /// The count of ids in a block of this length fits a `u8`.
    const BLOCK_LENGTH: usize = 256;
    let TileData::Csv(text) = tile_data else { return None };
    let (bytes, mut is_plain, mut max_byte) = (text.as_bytes(), true, 0);
    for &byte in bytes {
        let is_separator = (byte == b',') | (byte == b' ') | (byte == b'\n') | (byte == b'\r') | (byte == b'\t');
        is_plain &= is_separator | (byte.wrapping_sub(b'0') < 10);
        max_byte = max_byte.max(byte);
    }
    // Every separator is less than `0`.
    let mut max_window_minimum = 0;
    for &[a, b, c, d, e, f, g, h, i] in bytes.array_windows::<FLAG_DIGIT_COUNT>() {
        max_window_minimum = max_window_minimum.max(a.min(b).min(c).min(d).min(e).min(f).min(g).min(h).min(i));
    }
    let mut id_count = usize::from(*bytes.first()? >= b'0');
    for (previous_block, block) in bytes.chunks(BLOCK_LENGTH).zip(bytes[1..].chunks(BLOCK_LENGTH)) {
        let mut block_count = 0u8;
        for index in 0..block.len().min(previous_block.len()) {
            block_count = block_count.wrapping_add(u8::from((previous_block[index] < b'0') & (block[index] >= b'0')));
        }
        id_count += usize::from(block_count);
    }
    (is_plain && max_window_minimum < b'0' && id_count == expected_count).then_some(max_byte > b'0')
}

fn decode_csv(text: &str, expected_count: usize) -> Result<Vec<u32>, String> {
    if let Some(ids) = decode_plain_csv(text.as_bytes(), expected_count) {
        return Ok(ids);
    }
    let tokens =
        text.split(|character: char| character == ',' || character.is_whitespace()).filter(|token| !token.is_empty());
    let parse_id = |token: &str| parse_tile_id(token).ok_or_else(|| format!("`{token:.40}` is not a tile id"));
    tokens.take(expected_count + 1).map(parse_id).collect()
}

/// The fast path, for unsigned ids and ASCII separators.
fn decode_plain_csv(bytes: &[u8], expected_count: usize) -> Option<Vec<u32>> {
    let (mut ids, mut index) = (Vec::with_capacity(expected_count.min(bytes.len() / 2 + 1)), 0);
    while let Some(&byte) = bytes.get(index).filter(|_| ids.len() <= expected_count) {
        // Most cells of most layers are empty.
        if byte == b'0' && bytes[index..].starts_with(b"0,0,0,0,0,0,0,0,") {
            ids.extend([0; 8]);
            index += 16;
            continue;
        }
        index += 1;
        if byte.is_ascii_digit() {
            let mut id = u32::from(byte - b'0');
            while let Some(digit @ 0..=9) = bytes.get(index).map(|byte| byte.wrapping_sub(b'0')) {
                id = id.checked_mul(10)?.checked_add(digit.into())?;
                index += 1;
            }
            ids.push(id);
            index += usize::from(bytes.get(index) == Some(&b','));
        } else if byte != b',' && !byte.is_ascii_whitespace() {
            return None;
        }
    }
    Some(ids)
}

fn decode_base64(text: &str, compression: &str, expected_count: usize) -> Result<Vec<u32>, String> {
    let encoded_text: String = text.split_whitespace().collect();
    let bytes = STANDARD_PAD_INDIFFERENT.decode(encoded_text).map_err(|error| format!("it is not base64: {error}"))?;
    let bytes = bytes.as_slice();
    let ids = match compression {
        "" => return read_ids(bytes, expected_count).map_err(|error| error.to_string()),
        "zlib" => read_ids(ZlibDecoder::new(bytes), expected_count),
        "gzip" => read_ids(GzDecoder::new(bytes), expected_count),
        "zstd" => read_zstd(bytes, expected_count),
        _ => return Err(format!("its compression is `{compression:.40}`, not `zlib`, `gzip` or `zstd`")),
    };
    ids.map_err(|error| format!("it is not valid {compression} data: {error}"))
}

/// The decoder fills its window before it outputs a byte, so a window far larger than the layer is rejected.
fn read_zstd(bytes: &[u8], expected_count: usize) -> io::Result<Vec<u32>> {
    const DEFAULT_WINDOW_SIZE: u64 = 8 << 20;
    let window_size = DEFAULT_WINDOW_SIZE.max(expected_count as u64 * 8);
    read_ids(StreamingDecoder::new_with_max_window_size(bytes, window_size).map_err(io::Error::other)?, expected_count)
}

/// Reads at most `expected_count + 1` ids, regardless of the decompressed size of `stream`.
fn read_ids(stream: impl Read, expected_count: usize) -> io::Result<Vec<u32>> {
    const BLOCK_SIZE: u64 = 1 << 16;
    let mut stream = stream.take((expected_count as u64 + 1) * 4);
    let (mut ids, mut block) = (Vec::new(), Vec::new());
    while stream.by_ref().take(BLOCK_SIZE).read_to_end(&mut block)? > 0 {
        let (id_bytes, []) = block.as_chunks() else { return Err(io::Error::other("the data ends inside a tile id")) };
        ids.extend(id_bytes.iter().copied().map(u32::from_le_bytes));
        block.clear();
    }
    Ok(ids)
}
