//! Statements and body declarations.

use super::attribute::{Attribute, SharedAttributes};
use super::claim::Claim;
use super::condition::CounterReference;
use super::game::{GameStatement, IncludeOptions};
use super::log_options::LogOptions;
use super::rule::{Expectation, Rule};
use super::selector::{BodySelector, Identifier, PositionExpression};
use super::step::Block;
use super::time::TimeLiteral;
use crate::parser::interner::Name;
use glam::{DVec2, DVec3};

/// How a body takes part in collisions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyRole {
    /// Bodies pass through it.
    Trigger,
    /// It blocks movement.
    Solid,
    /// A solid that is a mover from the start.
    Actor,
}

#[derive(Clone, Debug)]
pub enum ShapeDeclaration {
    /// A `height` of `None` is unbounded.
    Cylinder {
        position: PositionExpression,
        radius: f64,
        height: Option<f64>,
    },
    /// A cylinder whose size comes from a model file. Only OBJ files are read; voxel files are not.
    Model {
        position: PositionExpression,
        file: Identifier,
        is_obj_file: bool,
    },
    /// An axis-aligned box, centered on the position.
    Box {
        center: PositionExpression,
        half_extents: DVec3,
    },
    /// Two opposite corners of a box, or the corners of a polygon.
    Polygon(Vec<PositionExpression>),
    Fence(Vec<PositionExpression>),
}

/// A statement that declares a body.
#[derive(Clone, Debug)]
pub struct BodyDeclaration {
    pub identifier: Identifier,
    /// The 2 of a name written `coin#2`.
    pub instance_number: Option<u32>,
    pub role: BodyRole,
    pub shape: ShapeDeclaration,
    pub attributes: SharedAttributes,
}

#[derive(Clone, Debug)]
pub enum RoomStatement {
    Room(Option<Name>),
    Floor(f64),
    Ceiling(f64),
    Wall(DVec2, Option<(f64, f64)>),
    /// `usemtl`; false for `null`.
    Material(bool),
}

/// What `sim test` stores of a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SnapshotKind {
    /// The whole text trace.
    #[default]
    Exact,
    /// The events and their order, without frames or positions.
    Order,
    /// Nothing.
    None,
}

/// A statement, with its block if it has one. `v` and the rendering statements produce none.
#[derive(Clone, Debug)]
pub enum Statement {
    Body(BodyDeclaration),
    Player(PositionExpression, Vec<Attribute>),
    Room(RoomStatement),
    Point(Identifier, Option<u32>, PositionExpression),
    /// The radius and height, or `None` for scenery.
    Model(Identifier, Option<(f64, f64)>),
    BoundsBox(PositionExpression, PositionExpression),
    BoundsRooms,
    Fps(u32),
    Frames(TimeLiteral),
    Gravity(f64),
    Ground(Option<f64>),
    Include {
        file: Identifier,
        options: Box<IncludeOptions>,
    },
    Replay(Identifier, Box<LogOptions>),
    Change(BodySelector, Vec<Attribute>),
    Counter(CounterReference, i64),
    Script(BodySelector, Block),
    Routine(Identifier, Block),
    Rule(Box<Rule>),
    Expect(Box<Expectation>),
    Claim(Box<Claim>),
    Input(Identifier),
    Snapshot(SnapshotKind),
    Game(Box<GameStatement>),
}
