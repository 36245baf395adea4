//! Accumulates statements into a map. Forward references are stored until [`MapBuilder::build_map`].

use super::files::FileLoader;
use super::level::Budget;
use super::level_selection::LevelSelection;
use super::replay::ReplayLog;
use super::room::{RoomOutput, RoomReader};
use super::symbol_table::ReservedNumbers;
use super::tiled::LevelResources;
use super::{AttributesId, BodyDefinition, BodySize, Bounds, Ground, InstanceName, MAX_BODY_COUNT, Map};
use crate::parser::syntax::{
    Attribute, Block, BodyDeclaration, BodyRole, BodySelector, CounterReference, FlagList, ForStatement, GameStatement,
    Identifier, LinkStatement, PositionExpression, ReadRule, ShapeDeclaration, SharedAttributes, Statement,
};
use crate::parser::{DEFAULT_HEIGHT, LevelId, Name, Program, Span, SpannedError};
use glam::{DVec2, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::path::PathBuf;

const PLAYER_RADIUS: f64 = 32.0;

/// Each flag named in `only=` or `ignores=` is one bit of a filter.
const MAX_FILTER_FLAG_COUNT: usize = 64;

/// A body whose shape depends on a model's size or a named position.
pub struct UnresolvedBody {
    pub index: usize,
    pub shape: ShapeDeclaration,
    pub attributes: Vec<Attribute>,
}

/// The state that results from all levels of one map.
#[derive(Default)]
pub struct LevelImportState {
    pub resources: LevelResources,
    pub budget: Budget,
    /// The normalized solid names and the selection that each level file was imported with, by canonical path.
    pub options_by_path: FxHashMap<PathBuf, (BTreeSet<String>, LevelSelection)>,
    /// The size of a cell in the most recently included level, or the smallest in a game.
    pub cell_size: Option<DVec2>,
}

#[derive(Default)]
pub struct MapBuilder {
    pub map: Map,
    pub program: Program,
    pub files: FileLoader,
    pub included_paths: FxHashSet<PathBuf>,
    /// The files being read, outermost first.
    pub include_stack: Vec<PathBuf>,
    /// A file failed to load, so errors for unknown names are suppressed.
    pub has_missing_file: bool,
    /// The index of the body that the first `player` statement created, and the last such statement.
    pub player: Option<(usize, BodyDeclaration)>,
    /// A `player` statement anywhere in the map overrides a level's start position.
    pub has_player_line: bool,
    pub imports: LevelImportState,
    pub levels_statements: Vec<(Identifier, Option<FlagList>)>,
    /// The `read` statements of the whole map. The first pass collects them, and the second applies them.
    pub read_rules: Vec<ReadRule>,
    pub pending_read_rules: Vec<ReadRule>,
    /// Whether the cells of a game's tile layers are kept.
    pub keeps_tiles: bool,
    pub for_statements: Vec<ForStatement>,
    /// The number of objects that `for` statements have selected so far.
    pub expansion_count: usize,
    /// Each with the level of the object that a `for` statement generated it for.
    pub link_statements: Vec<(LinkStatement, Option<LevelId>)>,
    pub reserved_numbers: ReservedNumbers,
    pub recordings: Vec<ReplayLog>,
    /// Computed when a recording first needs it.
    pub has_spawn_steps: Option<bool>,
    pub unresolved_bodies: Vec<UnresolvedBody>,
    pub points: Vec<(InstanceName, PositionExpression)>,
    pub model_sizes: FxHashMap<Name, Option<BodySize>>,
    pub bounds: Option<(PositionExpression, PositionExpression, Span)>,
    pub room_bounds_span: Option<Span>,
    pub changes: Vec<(BodySelector, Vec<Attribute>)>,
    pub counters: Vec<(CounterReference, i64)>,
    pub scripts: Vec<(BodySelector, Block)>,
    pub routines: Vec<Block>,
    /// The selector of each `follows=` attribute.
    pub leader_selectors: Vec<BodySelector>,
    /// The number of bodies selected or tested against globs so far.
    pub selection_count: usize,
    /// The attribute list of the most recent declaration, and its id in the attributes table.
    last_declared_attributes: (SharedAttributes, AttributesId),
}

impl MapBuilder {
    #[inline(always)]
    pub fn record_error(&mut self, result: Result<(), SpannedError>) {
        if let Err(error) = result {
            self.program.errors.push(error);
        }
    }

    pub fn get_room_output(&mut self) -> RoomOutput<'_> {
        RoomOutput { rooms: &mut self.map.rooms, walls: &mut self.map.walls }
    }

    #[inline(always)]
    pub fn add_statement(
        &mut self,
        statement: Statement,
        span: Span,
        room_reader: &mut RoomReader,
    ) -> Result<(), SpannedError> {
        let settings = &mut self.map.settings;
        match statement {
            Statement::Body(ref declaration) => {
                let (Identifier { name, span }, attributes_id) =
                    (declaration.identifier, self.find_cached_attributes(&declaration.attributes));
                let index = self.reserve_body_with_attributes(
                    InstanceName::new(name, declaration.instance_number),
                    span,
                    attributes_id.unwrap_or_default(),
                )?;
                self.define_body(index, declaration)?;
            }
            Statement::Player(position, attributes) => {
                (self.has_player_line, self.map.game.lacks_start) = (true, false);
                self.declare_player(position, attributes, span)?;
            }
            Statement::Point(identifier, number, position) => {
                self.points.push((InstanceName::new(identifier.name, number), position))
            }
            Statement::Model(file, size) => {
                self.model_sizes.insert(file.name, size.map(|(radius, height)| BodySize::new(radius, Some(height))));
            }
            Statement::BoundsBox(corner, opposite_corner) => {
                (self.bounds, self.room_bounds_span) = (Some((corner, opposite_corner, span)), None)
            }
            Statement::BoundsRooms => {
                (self.bounds, self.room_bounds_span, settings.bounds) = (None, Some(span), Bounds::Rooms)
            }
            Statement::Fps(fps) => settings.fps = fps,
            Statement::Frames(duration) => settings.duration = Some(duration),
            Statement::Gravity(gravity) => settings.gravity = gravity,
            Statement::Ground(height) => settings.ground = height.map_or(Ground::None, Ground::Height),
            Statement::Change(selector, attributes) => self.changes.push((selector, attributes)),
            Statement::Counter(counter, initial_value) => self.counters.push((counter, initial_value)),
            Statement::Script(selector, block) => self.scripts.push((selector, block)),
            Statement::Routine(identifier, block) => {
                self.routines.push(block);
                if self.map.routines.insert(identifier.name, block).is_some() {
                    return Err(SpannedError::new(identifier.span, "there is a routine of this name already"));
                }
            }
            Statement::Rule(rule) => self.map.rules.push(*rule),
            Statement::Expect(expectation) => self.map.expectations.push(*expectation),
            Statement::Claim(claim) => self.map.claims.push(*claim),
            Statement::Input(signal) => self.map.inputs.push(signal),
            Statement::Snapshot(kind) => settings.snapshot = Some((kind, span)),
            Statement::Room(statement) => room_reader.read_statement(statement, span, self.get_room_output())?,
            Statement::Include { file, options } => {
                self.include_file(file, &options).inspect_err(|_| self.has_missing_file = true)?
            }
            Statement::Replay(file, options) => self.read_recording(file, *options)?,
            Statement::Game(statement) => self.add_game_statement(*statement)?,
        }
        Ok(())
    }

    fn add_game_statement(&mut self, statement: GameStatement) -> Result<(), SpannedError> {
        self.program.needs_levels = true;
        match statement {
            GameStatement::Levels { pattern, solid } => self.levels_statements.push((pattern, solid)),
            GameStatement::Read(rule) => self.pending_read_rules.push(rule),
            GameStatement::For(statement) => {
                self.for_statements.push(statement.clone());
                self.expand_for_statement(&statement, 0)?;
            }
            GameStatement::Link(statement) => self.link_statements.push((statement, self.program.default_level)),
            GameStatement::Allow(statement) => self.map.game.allow_statements.push(statement),
            GameStatement::ReportUnreachableAreas => self.map.game.reports_unreachable_areas = true,
        }
        Ok(())
    }

    /// Appends a body that has no shape yet, and returns its index.
    pub fn reserve_body(&mut self, instance_name: InstanceName, span: Span) -> Result<usize, SpannedError> {
        self.reserve_body_with_attributes(instance_name, span, AttributesId::default())
    }

    /// The id for `attributes`, if the list is empty or is that of the most recent declaration.
    #[inline(always)]
    fn find_cached_attributes(&self, attributes: &SharedAttributes) -> Option<AttributesId> {
        match &self.last_declared_attributes {
            _ if attributes.ptr_eq(&SharedAttributes::default()) => Some(AttributesId::default()),
            (last_attributes, attributes_id) => attributes.ptr_eq(last_attributes).then_some(*attributes_id),
        }
    }

    #[inline(always)]
    fn reserve_body_with_attributes(
        &mut self,
        instance_name: InstanceName,
        span: Span,
        attributes_id: AttributesId,
    ) -> Result<usize, SpannedError> {
        if self.map.bodies.len() >= MAX_BODY_COUNT {
            return Err(SpannedError::new(span, "this body is past the limit of 10 million bodies"));
        }
        let size = BodySize::new(1.0, None);
        self.map.bodies.push(BodyDefinition {
            instance_name,
            role: BodyRole::Solid,
            position: DVec3::ZERO,
            size,
            outline: None,
            has_movement_steps: false,
            attributes_id,
            script: None,
            span,
        });
        Ok(self.map.bodies.len() - 1)
    }

    pub fn declare_player(
        &mut self,
        position: PositionExpression,
        attributes: Vec<Attribute>,
        span: Span,
    ) -> Result<(), SpannedError> {
        let identifier = Identifier { name: self.program.names.intern_name("player"), span };
        let index = match self.player {
            Some((index, _)) => index,
            None => self.reserve_body(InstanceName::new(identifier.name, None), span)?,
        };
        let shape = ShapeDeclaration::Cylinder { position, radius: PLAYER_RADIUS, height: Some(DEFAULT_HEIGHT) };
        self.player = Some((
            index,
            BodyDeclaration {
                identifier,
                instance_number: None,
                role: BodyRole::Actor,
                shape,
                attributes: attributes.into(),
            },
        ));
        Ok(())
    }

    #[inline(always)]
    pub fn define_body(&mut self, index: usize, declaration: &BodyDeclaration) -> Result<(), SpannedError> {
        let &BodyDeclaration { identifier, role, ref shape, ref attributes, .. } = declaration;
        let is_cached = self.find_cached_attributes(attributes) == Some(self.map.bodies[index].attributes_id);
        let body = &mut self.map.bodies[index];
        (body.role, body.span) = (role, identifier.span);
        if matches!(shape, ShapeDeclaration::Model { .. })
            || shape.get_positions().iter().any(|position| matches!(position, PositionExpression::Named(_)))
        {
            self.unresolved_bodies.push(UnresolvedBody {
                index,
                shape: shape.clone(),
                attributes: attributes.to_vec(),
            });
            return Ok(());
        }
        body.set_shape(shape)?;
        if is_cached && attributes.iter_values().all(|value| body.find_attribute_error(value).is_none()) {
            attributes.iter_values().for_each(|value| body.size.apply_attribute(value));
        } else {
            self.apply_attributes(index, &attributes.to_vec())?;
            self.last_declared_attributes = (attributes.clone(), self.map.bodies[index].attributes_id);
        }
        Ok(())
    }

    /// Applies `attributes`, from a declaration or a `change` statement, to the body at `index`.
    pub fn apply_attributes(&mut self, index: usize, attributes: &[Attribute]) -> Result<(), SpannedError> {
        if attributes.is_empty() {
            return Ok(());
        }
        let body = &mut self.map.bodies[index];
        let mut body_attributes = self.map.attributes[body.attributes_id].clone();
        for Attribute { value, span } in attributes {
            body_attributes.apply_attribute(&mut body.size, value);
            if let Some(reason) = body.find_attribute_error(value) {
                return Err(SpannedError::new(*span, reason));
            }
        }
        let is_new_row;
        (body.attributes_id, is_new_row) = self.map.attributes.add_row(body_attributes);
        if is_new_row { self.record_attribute_references(attributes) } else { Ok(()) }
    }

    /// Records the flags that filters name, and the leader selectors to validate later.
    pub fn record_attribute_references(&mut self, attributes: &[Attribute]) -> Result<(), SpannedError> {
        use crate::parser::syntax::{AttributeValue, SelectorKind};
        let filter_flags = &mut self.map.filter_flags;
        for &Attribute { ref value, span } in attributes {
            match value {
                AttributeValue::Only(flags) | AttributeValue::Ignores(flags) => {
                    for flag in flags {
                        if filter_flags.contains(flag) {
                            continue;
                        }
                        if filter_flags.len() == MAX_FILTER_FLAG_COUNT {
                            let message = format!(
                                "past the limit of {MAX_FILTER_FLAG_COUNT} distinct flags in `only=` and `ignores=`"
                            );
                            return Err(SpannedError::new(span, message));
                        }
                        filter_flags.push(*flag);
                    }
                }
                &AttributeValue::Follows(selector_key) => {
                    self.leader_selectors.push(BodySelector { kind: SelectorKind::Key(selector_key), span })
                }
                _ => {}
            }
        }
        Ok(())
    }
}
