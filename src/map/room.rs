//! Classic rooms, built from `room`, `floor`, `ceil`, `wall` and `usemtl` lines.

use crate::geometry::{Edge, Outline};
use crate::parser::syntax::RoomStatement;
use crate::parser::{Name, Span, SpannedError};
use glam::DVec2;

/// Identifies a room, in declaration order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RoomId(pub(crate) u32);

#[derive(Debug)]
pub struct Room {
    pub name: Option<Name>,
    pub outline: Outline,
    pub floor_y: f64,
    pub ceiling_y: f64,
    pub span: Span,
}

impl Room {
    /// A stair or a pillar.
    pub fn is_raised_block(&self) -> bool {
        self.floor_y >= self.ceiling_y
    }
}

#[derive(Debug)]
pub struct Wall {
    pub edge: Edge,
    pub bottom_y: f64,
    pub top_y: f64,
    pub room: RoomId,
}

struct RoomVertex {
    position: DVec2,
    height_range: Option<(f64, f64)>,
    has_wall: bool,
}

struct PendingRoom {
    name: Option<Name>,
    floor_y: f64,
    ceiling_y: f64,
    vertices: Vec<RoomVertex>,
    span: Span,
}

/// The parser state of one file: the unfinished room and the current material.
#[derive(Default)]
pub struct RoomReader {
    pending_room: Option<PendingRoom>,
    is_null_material: bool,
}

/// The lists that finished rooms and their walls are appended to.
pub struct RoomOutput<'a> {
    pub rooms: &'a mut Vec<Room>,
    pub walls: &'a mut Vec<Wall>,
}

impl RoomReader {
    pub fn read_statement(
        &mut self,
        statement: RoomStatement,
        span: Span,
        output: RoomOutput,
    ) -> Result<(), SpannedError> {
        match (statement, &mut self.pending_room) {
            (RoomStatement::Material(is_solid), _) => self.is_null_material = !is_solid,
            (RoomStatement::Room(name), _) => {
                let result = self.finish_room(output);
                self.pending_room =
                    Some(PendingRoom { name, floor_y: 0.0, ceiling_y: f64::INFINITY, vertices: Vec::new(), span });
                result?;
            }
            (RoomStatement::Floor(y), Some(room)) => room.floor_y = y,
            (RoomStatement::Ceiling(y), Some(room)) => room.ceiling_y = y,
            (RoomStatement::Wall(position, span), Some(room)) => {
                room.vertices.push(RoomVertex { position, height_range: span, has_wall: !self.is_null_material })
            }
            (_, None) => {
                let help = "put a `room` line first; outside rooms, use `fence` for a wall and `ground` for a floor";
                return Err(SpannedError::new(span, "this line is in no room").with_help(help.to_owned()));
            }
        }
        Ok(())
    }

    pub fn finish_room(&mut self, output: RoomOutput) -> Result<(), SpannedError> {
        let Some(PendingRoom { name, floor_y, ceiling_y, vertices, span }) = self.pending_room.take() else {
            return Ok(());
        };
        if vertices.len() < 3 {
            return Err(SpannedError::new(
                span,
                format!("a room needs three or more `wall` lines, and this has {}", vertices.len()),
            ));
        }
        let points: Vec<_> = vertices.iter().map(|vertex| vertex.position).collect();
        let room = Room { name, outline: Outline::from_polygon(&points), floor_y, ceiling_y, span };
        for (index, &edge) in room.outline.get_edges().iter().enumerate() {
            let vertex = &vertices[(index + usize::from(room.is_raised_block())) % vertices.len()];
            let (a, b) = vertex.height_range.unwrap_or((floor_y, ceiling_y));
            if vertex.has_wall && a != b && edge.start != edge.end {
                output.walls.push(Wall {
                    edge,
                    bottom_y: a.min(b),
                    top_y: a.max(b),
                    room: RoomId(output.rooms.len() as u32),
                });
            }
        }
        output.rooms.push(room);
        Ok(())
    }
}
