//! The frame and the bodies of each failed check, for a picture.

use super::Expectations;
use super::event_matcher::{EventMatcher, ObservedEvent};
use crate::map::BodyId;
use crate::parser::syntax::Assertion;
use crate::print::{Overlay, OverlayItem, OverlaySource, list_pattern_bodies};
use crate::world::{ObservedValue, World};
use rustc_hash::FxHashMap;

impl OverlaySource for Expectations {
    fn create_overlay(&self, world: &World) -> Overlay {
        let mut overlay = Overlay::from_failures(&self.failures);
        let failures: FxHashMap<_, _> = world
            .get_assertion_failures()
            .iter()
            .chain(&self.invariants.failures)
            .map(|failure| (failure.span, failure))
            .collect();
        let line_indices: FxHashMap<_, _> = world.map().expectations.iter().map(|line| line.span).zip(0..).collect();
        for (item, span) in overlay.items.iter_mut().zip(&self.failure_spans) {
            item.frame = Some(failures.get(span).map_or(world.frame(), |failure| failure.frame));
            if let Some(failure) = failures.get(span) {
                mark_values(item, world, &failure.values);
            } else if let Some(&line_index) = line_indices.get(span) {
                self.mark_line(item, world, line_index);
            }
            item.level = item.position.map(|position| world.map().game.table.locate_position(position));
        }
        overlay
    }
}

impl Expectations {
    /// `line_index` is an index of the map's `expect` lines.
    fn mark_line(&self, item: &mut OverlayItem, world: &World, line_index: usize) {
        let matchers = &self.matchers[self.matcher_ranges[line_index].clone()];
        if let Assertion::AtEnd(condition) = &world.map().expectations[line_index].assertion {
            mark_values(item, world, &world.check_condition(condition).err().unwrap_or_default());
        } else if let Some(matcher) = matchers.iter().find(|matcher| !matcher.is_satisfied()) {
            mark_matcher(item, world, matcher);
        }
    }
}

fn mark_values(item: &mut OverlayItem, world: &World, values: &[ObservedValue]) {
    let get_body = |value: &ObservedValue| match *value {
        ObservedValue::Counter { owner, .. } => owner,
        ObservedValue::Body { id, .. }
        | ObservedValue::Distance { id, .. }
        | ObservedValue::MissingCounter { id, .. } => Some(id),
    };
    let get_position =
        |value: &ObservedValue| if let ObservedValue::Body { position, .. } = *value { Some(position) } else { None };
    item.bodies = values.iter().filter_map(get_body).collect();
    item.position = values.iter().find_map(get_position);
    if item.frame == Some(world.frame()) {
        item.position = item.position.or(find_last_position(world, &item.bodies));
    }
}

fn find_last_position(world: &World, bodies: &[BodyId]) -> Option<glam::DVec3> {
    bodies.last().map(|&id| world.position(id))
}

/// Marks the event that was one too many, too early or too late, or else the bodies of the event that is missing.
fn mark_matcher(item: &mut OverlayItem, world: &World, matcher: &EventMatcher) {
    let required_count = matcher.get_required_count();
    let observed = match matcher.match_count.cmp(&required_count) {
        _ if matcher.has_expected_count() => matcher.late_pair.map(|pair| pair[1]).or(matcher.out_of_order_event),
        std::cmp::Ordering::Greater => {
            matcher.examples.get(required_count as usize).or(matcher.examples.last()).copied()
        }
        _ => matcher.nearest_event,
    };
    if let Some(ObservedEvent { frame, event, .. }) = observed {
        (item.frame, item.position) = (Some(frame), event.pos());
        item.bodies = event.actor().into_iter().chain(event.other()).collect();
    } else {
        item.bodies = list_pattern_bodies(world.map(), &matcher.expected.pattern);
        item.position = find_last_position(world, &item.bodies);
    }
}
