//! Encodes events as JSON, with a few copies and no allocation per event.

use super::name_cache::{EscapedNameCache, write_body_name, write_json_string};
use crate::map::{BodyId, Frame, InstanceName, Map};
use crate::parser::EventKind;
use crate::print::buffer::{InlineBytes, OutputBuffer};
use crate::print::{CHUNK_SIZE, TRACE_VERSION, format_counter_name, number};
use crate::runner::{Filter, Reason};
use crate::world::{Event, World};
use glam::DVec3;
use std::fmt::NumBuffer;
use std::io::{self, Write};
use std::sync::{Arc, OnceLock};

/// Names are prefetched this many events before they are written.
const PREFETCH_DISTANCE: usize = 8;

/// Reads only the map, never the world, so that it can run concurrently with the simulation.
#[derive(Clone)]
pub struct JsonEncoder {
    pub fps: u32,
    /// The names of spawned bodies, whose ids follow those of the declared bodies.
    pub spawned: Vec<InstanceName>,
    /// The bytes not yet flushed.
    pub buffer: OutputBuffer,
    is_document: bool,
    /// The frame of the last event. `event_prefix` is `{"frame":N,"event":"` for this frame.
    frame: Option<Frame>,
    event_prefix: InlineBytes<47>,
    /// The name of each event kind, with its closing quote.
    kind_names: Vec<InlineBytes<15>>,
    /// Shared between clones of the encoder.
    name_cache: Arc<OnceLock<EscapedNameCache>>,
}

/// A map and the cache of its body names.
#[derive(Clone, Copy)]
struct NameLookup<'a>(&'a Map, &'a EscapedNameCache);

impl JsonEncoder {
    pub fn new(is_document: bool) -> Self {
        let kind_names =
            EventKind::all().filter_map(|kind| InlineBytes::new(format!("{}\"", kind.word()).as_bytes())).collect();
        let (spawned, buffer, name_cache) = Default::default();
        Self {
            fps: 0,
            spawned,
            buffer,
            is_document,
            frame: None,
            event_prefix: InlineBytes::EMPTY,
            kind_names,
            name_cache,
        }
    }

    /// Builds the name cache for `map`, unless it is already built.
    pub fn build_name_cache(&mut self, map: &Map) {
        self.with_names(map, |_, _| ());
    }

    #[inline(always)]
    fn with_names<T>(&mut self, map: &Map, callback: impl FnOnce(&mut Self, NameLookup) -> T) -> T {
        let name_cache = self.name_cache.clone();
        callback(self, NameLookup(map, name_cache.get_or_init(|| EscapedNameCache::new(map))))
    }

    /// Sets the `frame` of the previous event, which another encoder may have written.
    pub fn set_previous_frame(&mut self, frame: Option<Frame>) {
        self.frame = frame;
        if let Some(frame) = frame {
            let start = self.buffer.len();
            self.append(r#"{"frame":"#);
            self.append(frame.0.format_into(&mut NumBuffer::new()));
            self.append(r#","event":""#);
            self.event_prefix = InlineBytes::new(&self.buffer[start..]).expect("a frame has at most 20 digits");
            self.buffer.truncate(start);
        }
    }

    /// Encodes events from `first_index` until the buffer is full, and returns the index of the next.
    pub fn encode_events(
        &mut self,
        map: &Map,
        events: &[(Frame, Event)],
        first_index: usize,
        corners: &[(usize, DVec3)],
    ) -> usize {
        let mut corners = &corners[corners.partition_point(|corner| corner.0 < first_index)..];
        let get_contact = |index: usize| events.get(index).and_then(|(_, event)| event.contact());
        self.with_names(map, |encoder, names| {
            for (index, (frame, event)) in events.iter().enumerate().skip(first_index) {
                if encoder.buffer.len() >= CHUNK_SIZE {
                    return index;
                }
                if let (Some(near), Some(far)) =
                    (get_contact(index + PREFETCH_DISTANCE), get_contact(index + 2 * PREFETCH_DISTANCE))
                {
                    names.1.prefetch_names(near.actor, far.actor);
                    names.1.prefetch_names(near.other, far.other);
                }
                encoder.write_event(names, *frame, event);
                if corners.first().is_some_and(|corner| corner.0 == index) {
                    let count = corners.iter().take_while(|corner| corner.0 == index).count();
                    encoder.write_corners(map, corners.split_off(..count).unwrap_or_default());
                }
                encoder.write_event_suffix();
            }
            events.len()
        })
    }

    /// Flushes the buffer to `output` if it has at least `min_length` bytes.
    pub fn flush_buffer(&mut self, min_length: usize, output: &mut impl Write) -> io::Result<()> {
        if self.buffer.len() >= min_length {
            output.write_all(&self.buffer)?;
            self.buffer.truncate(0);
        }
        Ok(())
    }

    #[inline(always)]
    fn append(&mut self, text: &str) {
        self.buffer.append(text);
    }

    fn write_integer(&mut self, value: i64) {
        self.append(value.format_into(&mut NumBuffer::new()));
    }

    #[inline(always)]
    fn write_event_prefix(&mut self, frame: Frame, kind: EventKind) {
        if self.frame != Some(frame) {
            self.begin_frame(frame);
        } else if self.is_document {
            self.append(",\n");
        }
        self.buffer.append_with_cursor(|cursor| {
            cursor.append_inline(self.event_prefix);
            cursor.append_inline(self.kind_names[kind as usize]);
        });
    }

    #[inline(never)]
    fn begin_frame(&mut self, frame: Frame) {
        if self.is_document {
            self.append(if self.frame.is_some() { "\n]},\n{\"frame\":" } else { "{\"frames\":[\n{\"frame\":" });
            self.append(frame.0.format_into(&mut NumBuffer::new()));
            self.append(",\"events\":[\n");
        }
        self.set_previous_frame(Some(frame));
    }

    #[inline(always)]
    fn write_event_suffix(&mut self) {
        if self.is_document { self.append("}") } else { self.append("}\n") }
    }

    #[inline(always)]
    fn write_body_field(&mut self, NameLookup(map, name_cache): NameLookup, prefix: &str, id: BodyId) {
        self.append(prefix);
        if !name_cache.try_write_name(&mut self.buffer, id) {
            let declared_label = map.bodies.get(id.index()).map(|body| body.instance_name);
            write_body_name(
                &mut self.buffer,
                map,
                declared_label.unwrap_or_else(|| self.spawned[id.index() - map.bodies.len()]),
            );
        }
    }

    #[inline(always)]
    fn write_position(&mut self, position: DVec3) {
        self.append(r#","pos":["#);
        number::write_vector(&mut self.buffer, position.to_array());
        self.append("]");
    }

    fn write_string_field(&mut self, key: &str, text: &str) {
        self.append(key);
        write_json_string(&mut self.buffer, text);
    }

    #[inline(always)]
    fn write_event(&mut self, names @ NameLookup(map, _): NameLookup, frame: Frame, event: &Event) {
        self.write_event_prefix(frame, event.kind());
        if let Some(name) = event.name() {
            self.write_string_field(r#","name":"#, map.spell(name));
        }
        match *event {
            Event::Start => self.append(&format!(r#","version":{TRACE_VERSION},"fps":{}"#, self.fps)),
            Event::Counter { value, .. } => {
                self.append(r#","value":"#);
                self.write_integer(value);
            }
            _ => {}
        }
        if let Some(id) = event.actor() {
            self.write_body_field(names, r#","actor":"#, id);
        }
        if let Some(id) = event.other() {
            self.write_body_field(names, r#","other":"#, id);
        }
        if let Some(position) = event.pos() {
            let (level, position) = map.localize_position(position);
            self.write_position(position);
            if let Some(level) = level {
                self.write_string_field(r#","level":"#, level);
            }
        }
        if let Some(cause) = event.contact().and_then(|contact| contact.cause) {
            [r#","cause":""#, cause.word(), "\""].into_iter().for_each(|part| self.append(part));
        }
        if let Some(room) = event.bump().and_then(|bump| map.get_room(bump.room?).name) {
            self.write_string_field(r#","room":"#, map.spell(room));
        }
    }

    #[inline(never)]
    fn write_corners(&mut self, map: &Map, corners: &[(usize, DVec3)]) {
        for (index, (_, corner)) in corners.iter().enumerate() {
            self.append(if index == 0 { r#","via":[["# } else { "],[" });
            number::write_vector(&mut self.buffer, map.localize_position(*corner).1.to_array());
        }
        self.append("]]");
    }

    pub fn write_end(
        &mut self,
        world: &World,
        reason: Reason,
        filter: &Filter,
        output: &mut impl Write,
    ) -> io::Result<()> {
        self.write_event_prefix(world.frame(), EventKind::End);
        self.write_string_field(r#","reason":"#, reason.word());
        self.append(r#","counters":{"#);
        for (index, (owner, name, value)) in world.counters().enumerate() {
            self.write_string_field(if index == 0 { "" } else { "," }, &format_counter_name(world, owner, name));
            self.append(":");
            self.write_integer(value);
            self.flush_buffer(CHUNK_SIZE, output)?;
        }
        self.append(r#"},"touching":["#);
        let mut pairs = Vec::new();
        filter.iter_open_contacts(world).for_each(|pair| pairs.push(pair));
        self.with_names(world.map(), |encoder, names| {
            pairs.iter().enumerate().try_for_each(|(index, &(actor, other))| {
                if let Some(far) = pairs.get(index + 2 * PREFETCH_DISTANCE) {
                    names.1.prefetch_names(pairs[index + PREFETCH_DISTANCE].1, far.1);
                }
                encoder.append(if index == 0 { "" } else { "," });
                encoder.write_body_field(names, "[", actor);
                encoder.write_body_field(names, ",", other);
                encoder.append("]");
                encoder.flush_buffer(CHUNK_SIZE, output)
            })
        })?;
        self.append("]");
        self.write_event_suffix();
        if self.is_document {
            self.append("\n]}\n]}\n");
        }
        self.flush_buffer(0, output)?;
        output.flush()
    }
}
