//! A summary of an imported level, for diagnosing missing geometry.

use glam::DVec3;
use std::fmt;

/// What was imported from one level, or from the levels of one space, and what was skipped. It displays as several lines.
#[derive(Clone, Debug, PartialEq)]
pub struct LevelSummary {
    /// The file's name, as shown in diagnostics, followed by the options that select part of it.
    pub file: String,
    /// The counts of all imported objects, including the level's `edge`.
    pub gave: Tally,
    /// The player's start position.
    pub player: Option<DVec3>,
    /// Every layer except groups, in file order.
    pub layers: Vec<LayerSummary>,
    /// The names in `solid=` that no layer or class has.
    pub unmatched: Vec<String>,
}

/// What was imported from one layer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LayerSummary {
    /// The layer's name in the editor.
    pub name: String,
    /// The type of the layer's content.
    pub kind: LayerKind,
    /// The counts of imported objects; all zero if the layer was skipped.
    pub gave: Tally,
}

/// The type of a layer's content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LayerKind {
    /// A grid of tiles.
    Tiles,
    /// Objects at arbitrary positions.
    Objects,
    /// A picture: one image, or the tiles of an LDtk layer that has no IntGrid.
    Image,
}

/// The number of imported objects of each kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// The solid tiles of a layer count as one.
    pub solids: usize,
    /// Objects with an area that are not solid.
    pub triggers: usize,
    /// Named positions, including the player's start.
    pub points: usize,
}

impl LevelSummary {
    /// The layers from which nothing was imported.
    pub fn passed_over(&self) -> impl Iterator<Item = &LayerSummary> {
        self.layers.iter().filter(|layer| layer.gave == Tally::default())
    }
}

impl fmt::Display for LevelSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: read {}; ", crate::parser::printable(&self.file), self.gave)?;
        match self.player.map(|position| (position * 1e3).round() / 1e3 + 0.0) {
            Some(position) => write!(f, "the player starts at ({} 0 {})", position.x, position.z)?,
            None => write!(f, "no start for the player")?,
        }
        for layer in self.layers.iter().filter(|layer| layer.gave != Tally::default()) {
            write!(f, "\n  {layer}: {}", layer.gave)?;
        }
        let skipped_layers: Vec<_> = self.passed_over().map(ToString::to_string).collect();
        if !skipped_layers.is_empty() {
            write!(f, "\n  passed over: {}", skipped_layers.join(", "))?;
            write!(f, "\n  to make a layer solid, name it in a map: `include FILE solid=A,B`")?;
        }
        self.unmatched.iter().try_for_each(|name| write!(f, "\n  `solid=` names `{name}`, which is no layer or class"))
    }
}

impl fmt::Display for LayerSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind {
            LayerKind::Tiles => "tile",
            LayerKind::Objects => "object",
            LayerKind::Image => "image",
        };
        write!(f, "{kind} layer \"{}\"", self.name)
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [(self.solids, "solid"), (self.triggers, "trigger"), (self.points, "point")];
        f.write_str(&counts.map(|(count, noun)| crate::parser::format_count(count as u64, noun)).join(", "))
    }
}
