//! Markers at the positions of events. Events of one kind at the same position share a marker.

use super::canvas::{SvgCanvas, format_point};
use crate::geometry::Aabb;
use crate::map::Frame;
use crate::parser::EventKind;
use crate::print::history::{LogEntry, RunHistory};
use crate::print::markup::isolate_name;
use crate::print::scene::Scene;
use glam::{DVec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

/// Markers within about this many pixels are merged.
const MERGE_DISTANCE: f64 = 6.0;
/// Above this count, markers are drawn small and are merged regardless of their bodies.
const MAX_LABELED_MARKER_COUNT: usize = 600;
const MAX_NAME_WIDTH: usize = 22;
const MAX_LISTED_FRAME_COUNT: usize = 3;

/// The symbol of a marker. Variants are in label priority order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MarkerSymbol {
    Error,
    Touch,
    Release,
    Action,
    RoomHit,
}

impl MarkerSymbol {
    fn from_event_kind(kind: EventKind) -> Option<Self> {
        match kind {
            EventKind::Touch => Some(Self::Touch),
            EventKind::Release => Some(Self::Release),
            EventKind::Stuck | EventKind::Bounds => Some(Self::Error),
            EventKind::Wall | EventKind::Floor | EventKind::Ceiling => Some(Self::RoomHit),
            EventKind::Move | EventKind::Collision | EventKind::Counter | EventKind::Signal => None,
            _ => Some(Self::Action),
        }
    }

    pub fn get_css_class(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Touch => "touch",
            Self::Release => "release",
            Self::Action => "action",
            Self::RoomHit => "room-hit",
        }
    }

    pub fn get_description(self) -> &'static str {
        match self {
            Self::Error => "stuck, out of bounds",
            Self::RoomHit => "hit a room",
            _ => self.get_css_class(),
        }
    }

    /// A release is a ring larger than a touch's disc, since the two often have the same position.
    pub fn render(self, canvas: &mut SvgCanvas, position: DVec2, scale: f64, title: &str) {
        let class = format!("marker {}{}", self.get_css_class(), if scale < 1.0 { " small" } else { "" });
        let format_vertices = |vertices: &[(f64, f64)]| {
            vertices
                .iter()
                .map(|&vertex| format_point(position + DVec2::from(vertex) * scale))
                .collect::<Vec<_>>()
                .join(" ")
        };
        let data = match self {
            Self::Touch => return canvas.draw_circle(&class, position, 4.0 * scale, title),
            Self::Release => return canvas.draw_circle(&class, position, 5.5 * scale, title),
            Self::Error => {
                format!("M{}M{}", format_vertices(&[(-4., -4.), (4., 4.)]), format_vertices(&[(-4., 4.), (4., -4.)]))
            }
            Self::Action => format!("M{}Z", format_vertices(&[(0., -5.), (5., 0.), (0., 5.), (-5., 0.)])),
            Self::RoomHit => format!("M{}Z", format_vertices(&[(-3., -3.), (3., -3.), (3., 3.), (-3., 3.)])),
        };
        canvas.draw_path(&class, &data, title);
    }
}

pub struct Marker<'r> {
    pub symbol: MarkerSymbol,
    /// In pixels.
    pub position: DVec2,
    first_entry: &'r LogEntry,
    frames: Vec<Frame>,
    unlisted_count: usize,
}

pub struct MarkerSet<'r> {
    pub markers: Vec<Marker<'r>>,
    /// Whether there are too many markers to label.
    pub is_crowded: bool,
}

impl<'r> MarkerSet<'r> {
    pub fn new(history: &'r RunHistory, scene: &Scene, canvas: &SvgCanvas) -> Self {
        let visible_entries = history.get_entries().iter().filter(|entry| history.filter.kinds().contains(entry.kind));
        let marked_entries = visible_entries.filter_map(|entry| {
            Some((entry, MarkerSymbol::from_event_kind(entry.kind)?, history.get_event_position(entry)?))
        });
        let merge_markers = |group_by_body: bool, max_count: usize| {
            let (mut markers, mut marker_indices) = (Vec::new(), FxHashMap::default());
            for (entry, symbol, world_position) in marked_entries.clone() {
                let position = canvas.project(world_position.xz());
                if !scene.contains_position(world_position)
                    || !canvas.viewport.contains(Aabb::from_circle(position, 0.0))
                {
                    continue;
                }
                let cell = (position / MERGE_DISTANCE).to_array().map(|coordinate| coordinate as u32);
                let merge_key = (cell, entry.kind, group_by_body.then_some((entry.actor, entry.other)));
                let index = *marker_indices.entry(merge_key).or_insert(markers.len());
                if index == max_count {
                    return None;
                } else if index == markers.len() {
                    markers.push(Marker {
                        symbol,
                        position,
                        first_entry: entry,
                        frames: Vec::new(),
                        unlisted_count: 0,
                    });
                }
                markers[index].add_frame(entry.frame);
            }
            markers.sort_by_key(|marker| marker.symbol);
            Some(markers)
        };
        match merge_markers(true, MAX_LABELED_MARKER_COUNT) {
            Some(markers) => Self { markers, is_crowded: false },
            None => Self { markers: merge_markers(false, usize::MAX).unwrap_or_default(), is_crowded: true },
        }
    }
}

impl Marker<'_> {
    fn add_frame(&mut self, frame: Frame) {
        if self.frames.len() < MAX_LISTED_FRAME_COUNT { self.frames.push(frame) } else { self.unlisted_count += 1 }
    }

    fn format_frames(&self) -> String {
        let mut frames: Vec<_> = self.frames.iter().map(|frame| format!("{frame}f")).collect();
        frames.extend((self.unlisted_count > 0).then(|| format!("+{}", self.unlisted_count)));
        frames.join(" ")
    }

    fn format_description(&self, names: impl Iterator<Item = String>) -> String {
        let names: String = names.map(|name| isolate_name(&name) + " ").collect();
        format!("{} {names}{}", self.first_entry.kind.word(), self.format_frames())
    }

    /// Formats the tooltip: `touch player door 20f`.
    pub fn format_title(&self, history: &RunHistory) -> String {
        let indices = self.first_entry.actor.into_iter().chain(self.first_entry.other);
        self.format_description(indices.map(|index| history.bodies[index as usize].name.clone()))
    }

    /// Formats the label: `touch door 20f`. The actor is omitted if the marker is on its path, and a release next to
    /// its touch omits both bodies.
    pub fn format_label(&self, history: &RunHistory, scene: &Scene, markers: &[Marker]) -> String {
        let get_body_pair = |marker: &Marker| (marker.first_entry.actor, marker.first_entry.other);
        let is_matching_touch =
            |marker: &Marker| marker.symbol == MarkerSymbol::Touch && get_body_pair(marker) == get_body_pair(self);
        if self.symbol == MarkerSymbol::Release
            && markers.iter().any(|marker| {
                is_matching_touch(marker) && marker.position.distance(self.position) < 3.0 * MERGE_DISTANCE
            })
        {
            return self.format_description(std::iter::empty());
        }
        let is_on_path = self.first_entry.actor.is_some_and(|actor| {
            let actor = &history.bodies[actor as usize];
            actor.is_mover && actor.is_selected
        });
        let indices = self.first_entry.actor.filter(|_| !is_on_path).into_iter().chain(self.first_entry.other);
        let names = indices.map(|index| scene.strip_level_prefix(&history.bodies[index as usize].name));
        self.format_description(names.map(|name| super::labels::truncate_text(name, MAX_NAME_WIDTH)))
    }
}
