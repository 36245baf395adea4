//! The lints and their identifiers.

use crate::parser::Diagnostic;

macro_rules! lints {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// A kind of finding.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Lint {
            $($(#[$doc])* $variant,)*
        }

        impl Lint {
            /// All lints.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Returns the lint's identifier. It is stable, because maps and tools refer to it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

lints! {
    /// A solid mover starts inside a solid, a pillar or a room's wall.
    StartsInSolid = "starts-in-solid",
    /// A mover starts outside the bounds, or outside a finite Tiled level.
    StartsOutOfBounds = "starts-out-of-bounds",
    /// A solid mover starts outside every room, in a map that has no ground there.
    StartsOutsideRooms = "starts-outside-rooms",
    /// A `teleport`, `respawn` or `spawn` puts a solid inside a permanent solid, or inside a room's wall.
    ArrivesInSolid = "arrives-in-solid",
    /// A rule or an `expect no` matches an event that its bodies cannot emit.
    RuleNeverFires = "rule-never-fires",
    /// A rule or an `expect` line matches a signal that no step sends.
    SignalNeverSent = "signal-never-sent",
    /// A step sends a signal that no rule or `expect` line matches.
    SignalNeverAnswered = "signal-never-answered",
    /// `only=` or `ignores=` names a flag that no body has.
    UnknownFlag = "unknown-flag",
    /// The outline of an area, block or room crosses itself.
    PolygonCrossesItself = "polygon-crosses-itself",
    /// The player cannot walk to a trigger that its filters accept.
    UnreachableTrigger = "unreachable-trigger",
    /// The player can walk from inside the rooms to outside them all.
    Leak = "leak",
    /// A `teleport`, `respawn` or `spawn` puts a mover outside the bounds, or outside a finite Tiled level.
    ArrivesOutOfBounds = "arrives-out-of-bounds",
    /// A `teleport`, `respawn` or `spawn` puts a solid mover outside every room, in a map that has no ground there.
    ArrivesOutsideRooms = "arrives-outside-rooms",
    /// A `respawn` begins a contact whose rule respawns the same body again.
    RespawnLoop = "respawn-loop",
    /// Reachability cannot be determined, or a Tiled level produced no body to check.
    NotChecked = "not-checked",
    /// A link names a level or an object that does not exist.
    BrokenLink = "broken-link",
    /// A link arrives, by coordinates, inside another link.
    ArrivesOnLink = "arrives-on-link",
    /// No link can be reached from a link's arrival.
    DeadEnd = "dead-end",
    /// A link looks like the way back from somewhere, and leads elsewhere.
    MismatchedReturnLink = "mismatched-return-link",
    /// No chain of links leads from a link's arrival back to it.
    NoReturnPath = "no-return-path",
    /// No link from another level leads to a level, and the player does not start there.
    UnreachableLevel = "unreachable-level",
    /// A link or a solid rectangle is off the tile grid, in a game where nine in ten are on it.
    OffGrid = "off-grid",
    /// The player cannot reach a connected region of free cells. It needs the line `report unreachable-area`.
    UnreachableArea = "unreachable-area",
    /// An `allow` line waives no finding.
    UnusedAllow = "unused-allow",
    /// A file, or an object of a level, cannot be read.
    LoadError = "load-error",
}

impl Lint {
    /// Returns the lint whose identifier is `name`, ignoring case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|lint| lint.name().eq_ignore_ascii_case(name))
    }
}

/// One defect in a map.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// The lint that produced the finding.
    pub lint: Lint,
    /// The message and the source location.
    pub diagnostic: Diagnostic,
}
