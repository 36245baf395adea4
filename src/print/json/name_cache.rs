//! Caches body names as JSON strings, so that each is escaped once and then costs one copy.

use crate::map::{BodyId, InstanceName, Map};
use crate::print::buffer::OutputBuffer;
use crate::world::prefetch;
use std::fmt::NumBuffer;

/// In bytes. A longer name is escaped each time that it is written.
const MAX_CACHED_NAME_LENGTH: usize = 32;

/// The escaped names of the declared bodies.
pub struct EscapedNameCache {
    /// The concatenated names, followed by padding.
    text: Vec<u8>,
    /// The start offset in `text` for each body, followed by the end offset of the last name.
    offsets: Vec<u32>,
}

pub fn write_json_string(output: &mut OutputBuffer, text: &str) {
    serde_json::to_writer(output, text).expect("writing to memory cannot fail");
}

#[inline(never)]
pub fn write_body_name(output: &mut OutputBuffer, map: &Map, label: InstanceName) {
    write_json_string(output, map.spell(label.name));
    if let Some(number) = label.get_displayed_number() {
        output.truncate(output.len() - 1);
        ["#", number.format_into(&mut NumBuffer::new()), "\""].into_iter().for_each(|part| output.append(part));
    }
}

impl EscapedNameCache {
    pub fn new(map: &Map) -> Self {
        let (mut text, mut offsets, mut name) =
            (Vec::new(), Vec::with_capacity(map.bodies.len() + 1), OutputBuffer::default());
        for body in &map.bodies {
            offsets.push(text.len() as u32);
            if map.spell(body.instance_name.name).len() < MAX_CACHED_NAME_LENGTH {
                name.truncate(0);
                write_body_name(&mut name, map, body.instance_name);
                text.extend_from_slice(if name.len() <= MAX_CACHED_NAME_LENGTH { &name } else { &[] });
            }
        }
        offsets.push(text.len() as u32);
        text.extend([0; MAX_CACHED_NAME_LENGTH]);
        Self { text, offsets }
    }

    /// Writes the name of body `id`. Returns false if it is not cached.
    #[inline(always)]
    pub fn try_write_name(&self, output: &mut OutputBuffer, id: BodyId) -> bool {
        let Some(&[start, end]) = self.offsets.get(id.index()..id.index() + 2) else { return false };
        let padded = self.text[start as usize..].first_chunk::<MAX_CACHED_NAME_LENGTH>().expect("the text is padded");
        output.append_with_cursor(|cursor| cursor.append_prefix(padded, (end - start) as u8));
        start != end
    }

    /// Prefetches the offset of the name of `far_id`, and the name of `near_id`, which is written sooner.
    #[inline(always)]
    pub fn prefetch_names(&self, near_id: BodyId, far_id: BodyId) {
        prefetch(&self.offsets, far_id.index());
        prefetch(&self.text, self.offsets.get(near_id.index()).map_or(0, |&start| start as usize));
    }
}
