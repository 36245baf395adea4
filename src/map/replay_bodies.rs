//! The effects of `template=`, `box=` and `tolerance=` on the declarations of replayed bodies.

use super::builder::MapBuilder;
use super::replay::{BodyRef, ReplayLog};
use super::{BodyAttributes, BodyDefinition, BodyId, InstanceName, MAX_BODY_COUNT, SymbolTable};
use crate::geometry::{Aabb, Outline};
use crate::parser::syntax::{BodySelector, CounterReference, SelectorKey, SelectorKind, TrackOptions};
use crate::parser::{Span, SpannedError, split_instance_number};
use glam::Vec3Swizzles;
use rustc_hash::FxHashSet;
use std::mem::take;
use std::ops::Range;
use std::sync::Arc;

impl MapBuilder {
    /// Declares a copy of its template for each actor of `recording` that the map does not declare.
    pub(super) fn declare_template_copies(&mut self, recording: &ReplayLog, template: BodyId) {
        self.map.replay.templates.push(template);
        let first_id = self.map.bodies.len() as u32;
        let mut actors: Vec<_> = recording.rows_by_actor.iter().map(|(actor, rows)| (rows[0], actor)).collect();
        actors.sort_unstable_by_key(|(row, _)| row.span);
        let attributes = BodyAttributes { is_disabled: false, ..self.map.get_attributes(template).clone() };
        let (attributes_id, _) = self.map.attributes.add_row(attributes);
        let mut copy_names = FxHashSet::default();
        for (row, actor) in actors.into_iter().filter(|(_, actor)| !actor.contains(char::REPLACEMENT_CHARACTER)) {
            let (name, number) = split_instance_number(actor);
            let name = self.program.names.intern_name(name);
            let key = number.map_or(SelectorKey::Name(name), |number| SelectorKey::Numbered(name, number));
            if !self.select_bodies(key).is_empty() || !copy_names.insert((name, number.unwrap_or(1))) {
                continue;
            }
            if self.map.bodies.len() >= MAX_BODY_COUNT {
                let message = "this actor is past the limit of 10 million bodies";
                return self.program.errors.push(SpannedError::new(row.span, message));
            }
            let (instance_name, template) = (InstanceName::new(name, number), &self.map.bodies[template.index()]);
            self.map.bodies.push(BodyDefinition { instance_name, attributes_id, span: row.span, ..template.clone() });
        }
        self.rebuild_symbol_table();
        self.copy_counter_statements(template, first_id..self.map.bodies.len() as u32);
    }

    fn rebuild_symbol_table(&mut self) {
        let mut old_table = take(&mut self.map.symbol_table);
        (self.map.symbol_table, _) =
            SymbolTable::new(&mut self.map.bodies, &self.program.names, &self.reserved_numbers);
        self.map.symbol_table.bodies_by_local_name = take(&mut old_table.bodies_by_local_name);
        old_table.iter_globs().for_each(|(glob, _)| _ = self.select_bodies(SelectorKey::Glob(glob)));
    }

    /// Repeats for the `copies` each `counter` statement that selects the `template`.
    fn copy_counter_statements(&mut self, template: BodyId, copies: Range<u32>) {
        for (counter, initial_value) in take(&mut self.counters) {
            self.counters.push((counter, initial_value));
            let Some(owner) = counter.owner else { continue };
            if owner.get_key().is_some_and(|key| self.select_bodies(key).contains(&template)) {
                self.counters.extend(copies.clone().map(|id| {
                    let InstanceName { name, number, .. } = self.map.bodies[id as usize].instance_name;
                    let kind = SelectorKind::Key(SelectorKey::Numbered(name, number));
                    (CounterReference { owner: Some(BodySelector { kind, ..owner }), ..counter }, initial_value)
                }));
            }
        }
    }

    /// Rejects a `box=` or `tolerance=` that cannot apply to `body`, whose declaration is `id`.
    pub(super) fn validate_collider(
        &self,
        body: BodyRef,
        id: BodyId,
        options: TrackOptions,
        span: Span,
    ) -> Result<(), SpannedError> {
        let declaration = &self.map.bodies[id.index()];
        if options.box_size.is_some() && body != BodyRef::Declared(id) {
            let help = "add `template=NAME`, so that the recording spawns it".to_owned();
            return Err(SpannedError::new(span, "`box=` cannot apply to a body that a step spawns").with_help(help));
        }
        let max_depth = options.box_size.unwrap_or(declaration.get_aabb().get_size()).min_element() * 0.5;
        match options.penetration_tolerance {
            Some(tolerance) if tolerance >= max_depth => {
                let name = declaration.instance_name.format_name(&self.program.names);
                let message = format!("`tolerance=` is {tolerance}; expected less than half the width of `{name}`");
                let help = format!("from {max_depth} on, it could cross a thin wall with no `touch`");
                Err(SpannedError::new(span, message).with_help(help))
            }
            _ => Ok(()),
        }
    }

    /// Gives bodies the outlines of `box=`. This follows validation, so that the scripts that a recording replaces stay
    /// valid. The declared radius is that of the inscribed disc, which findings assume.
    pub(super) fn apply_replay_boxes(&mut self) {
        for track in &self.map.replay.tracks {
            if let (BodyRef::Declared(id), Some(size)) = (track.body, track.options.box_size) {
                let body = &mut self.map.bodies[id.index()];
                let aabb = Aabb::from_corners(-size * 0.5, size * 0.5).translate(body.position.xz());
                body.outline = Some(Arc::new(Outline::from_polygon(&aabb.get_corners())));
                body.size.radius = size.min_element() * 0.5;
            }
        }
    }
}
