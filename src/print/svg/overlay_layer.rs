//! Draws an overlay on a plan: its ground under the bodies, and its items over them.

use super::canvas::{format_pixels, format_point};
use super::labels::{Label, LabelAnchor};
use super::legend::LegendEntry;
use super::plan::PlanRenderer;
use crate::geometry::Aabb;
use crate::print::markup::isolate_words;
use crate::print::overlay::{GroundMask, GroundSpan, OverlayItem};
use glam::Vec3Swizzles;

/// In pixels.
const RING_RADIUS: f64 = 10.0;

/// An item, and its number in the list.
pub type NumberedItem<'a> = (&'a OverlayItem, usize);

pub fn draw_ground(renderer: &mut PlanRenderer, mask: &GroundMask) {
    for (is_reachable, class) in [(true, "reachable"), (false, "unreachable")] {
        let format_span = |&span: &GroundSpan| {
            let Aabb { min, max } = mask.get_span_aabb(span);
            let [min, max] = [min, max].map(|corner| renderer.canvas.project(corner));
            let [left, right, bottom] = [min.x, max.x, max.y].map(format_pixels);
            format!("M{}H{right}V{bottom}H{left}Z", format_point(min))
        };
        let data: String =
            mask.spans.iter().filter(|span| span.is_reachable == is_reachable).map(format_span).collect();
        if !data.is_empty() {
            renderer.legend.add_entry(LegendEntry::Area(class), class);
            renderer.canvas.draw_path(class, &data, class);
        }
    }
}

/// Outlines the bodies of `item` that are in the level, each where it is on the item's frame.
fn draw_marked_bodies(renderer: &mut PlanRenderer, item: &OverlayItem) {
    let (scene, history, frame) = (renderer.scene, renderer.history, item.frame.unwrap_or_default());
    for body in item.bodies.iter().filter_map(|&id| Some(&history.bodies[history.find_body_index(id)?])) {
        let position = body.track.sample_position(frame);
        if scene.contains_position(position) && body.appearances[0].frame <= frame {
            let classes = ["marked"; 2].map(String::from);
            renderer.draw_shape(body, classes, position.xz(), body.get_last_appearance().radius, &body.name);
        }
    }
}

/// Returns a label for each of `items` that has a position in the level.
pub fn draw_items(renderer: &mut PlanRenderer, items: &[NumberedItem]) -> Vec<Label> {
    let mut labels = Vec::new();
    for &(item, number) in items {
        if item.is_error {
            draw_marked_bodies(renderer, item);
        }
        let Some(position) = item.position.filter(|_| item.level == Some(renderer.scene.level)) else { continue };
        let center = renderer.canvas.project(position.xz());
        let [ring_class, label_class] =
            if item.is_error { ["item-ring error", "error-label"] } else { ["item-ring", "solid-label"] };
        renderer.canvas.draw_circle(ring_class, center, RING_RADIUS, &format!("{number}. {}", item.message));
        renderer.labels.reserve_rect(Aabb::from_circle(center, RING_RADIUS * 0.7));
        labels.push(Label {
            text: isolate_words(&format!("{number}. {}", if item.tag.is_empty() { &item.message } else { item.tag })),
            class: format!("item {label_class}"),
            anchor: LabelAnchor::Disc { center, radius: RING_RADIUS + 2.0 },
            is_minor: false,
        });
    }
    labels
}
