//! What a world reports.

use crate::map::{BodyId, RoomId};
use crate::parser::{EventKind, Name};
use enumset::EnumSet;
use glam::DVec3;

/// One thing that happened in a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// The first event of frame 0.
    Start,
    /// A mover came into contact with a body.
    Touch(Contact),
    /// A mover that tried to move is in contact with a body.
    Collision(Contact),
    /// A contact ended.
    Release(Contact),
    /// A room's wall stopped or turned a mover.
    Wall(Bump),
    /// A mover landed on a floor.
    Floor(Bump),
    /// A mover hit a ceiling.
    Ceiling(Bump),
    /// Something happened to one body: `move`, `bounds`, `stuck` or an action.
    Body {
        /// Which of them.
        kind: EventKind,
        /// The body concerned.
        actor: BodyId,
        /// Where it is afterwards.
        pos: DVec3,
    },
    /// A counter changed.
    Counter {
        /// The counter.
        name: Name,
        /// Its new value.
        value: i64,
        /// The body whose own it is.
        actor: Option<BodyId>,
    },
    /// A signal was sent.
    Signal {
        /// The signal.
        name: Name,
        /// Its recipient.
        actor: Option<BodyId>,
        /// The body that travels with it, unless that has been removed.
        other: Option<BodyId>,
    },
}

/// The fields of a `touch`, `collision` or `release`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The mover that holds the contact.
    pub actor: BodyId,
    /// The body that it holds.
    pub other: BodyId,
    /// Where the actor is once its move, or the action, is done.
    pub pos: DVec3,
    /// `None` if the actor's own move caused it.
    pub cause: Option<Cause>,
    /// Both bodies report this meeting, and the other's report is the one that rules and checks count.
    pub echo: bool,
}

/// The fields of a `wall`, `floor` or `ceiling`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bump {
    /// The mover.
    pub actor: BodyId,
    /// Where it is once its move is done.
    pub pos: DVec3,
    /// `None` for the ground outside every room.
    pub room: Option<RoomId>,
}

/// Why a contact began or ended without a move of the actor's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// They overlapped on frame 0.
    Start,
    /// The other body moved away.
    Left,
    /// An action, such as [`EventKind::Teleport`].
    Action(EventKind),
}

impl Cause {
    /// The word as traces spell it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Start => EventKind::Start.word(),
            Self::Left => "left",
            Self::Action(kind) => kind.word(),
        }
    }
}

impl Event {
    /// Its kind.
    pub fn kind(&self) -> EventKind {
        match *self {
            Self::Start => EventKind::Start,
            Self::Touch(_) => EventKind::Touch,
            Self::Collision(_) => EventKind::Collision,
            Self::Release(_) => EventKind::Release,
            Self::Wall(_) => EventKind::Wall,
            Self::Floor(_) => EventKind::Floor,
            Self::Ceiling(_) => EventKind::Ceiling,
            Self::Body { kind, .. } => kind,
            Self::Counter { .. } => EventKind::Counter,
            Self::Signal { .. } => EventKind::Signal,
        }
    }

    /// The fields of a `touch`, `collision` or `release`.
    pub fn contact(&self) -> Option<&Contact> {
        if let Self::Touch(contact) | Self::Collision(contact) | Self::Release(contact) = self {
            Some(contact)
        } else {
            None
        }
    }

    /// The fields of a `wall`, `floor` or `ceiling`.
    pub fn bump(&self) -> Option<&Bump> {
        if let Self::Wall(bump) | Self::Floor(bump) | Self::Ceiling(bump) = self { Some(bump) } else { None }
    }

    /// The body that it happened to.
    pub fn actor(&self) -> Option<BodyId> {
        match *self {
            Self::Counter { actor, .. } | Self::Signal { actor, .. } => actor,
            _ => self.get_actor_position().map(|(actor, _)| actor),
        }
    }

    /// The second body of a contact or signal.
    pub fn other(&self) -> Option<BodyId> {
        match *self {
            Self::Signal { other, .. } => other,
            _ => self.contact().map(|contact| contact.other),
        }
    }

    /// Where the actor is afterwards.
    pub fn pos(&self) -> Option<DVec3> {
        self.get_actor_position().map(|(_, pos)| pos)
    }

    /// The name of a counter or signal.
    pub fn name(&self) -> Option<Name> {
        if let Self::Counter { name, .. } | Self::Signal { name, .. } = *self { Some(name) } else { None }
    }

    fn get_actor_position(&self) -> Option<(BodyId, DVec3)> {
        match *self {
            Self::Touch(contact) | Self::Collision(contact) | Self::Release(contact) => {
                Some((contact.actor, contact.pos))
            }
            Self::Wall(bump) | Self::Floor(bump) | Self::Ceiling(bump) => Some((bump.actor, bump.pos)),
            Self::Body { actor, pos, .. } => Some((actor, pos)),
            Self::Start | Self::Counter { .. } | Self::Signal { .. } => None,
        }
    }
}

/// A set of event kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EventKinds(EnumSet<EventKind>);

impl EventKinds {
    /// Every kind.
    pub const ALL: Self = Self(EnumSet::all());

    /// Whether `kind` is in the set.
    pub fn contains(self, kind: EventKind) -> bool {
        self.0.contains(kind)
    }

    /// The kinds of both sets.
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Every kind but `move`.
impl Default for EventKinds {
    fn default() -> Self {
        EventKind::all().filter(|&kind| kind != EventKind::Move).collect()
    }
}

impl FromIterator<EventKind> for EventKinds {
    fn from_iter<I: IntoIterator<Item = EventKind>>(kinds: I) -> Self {
        Self(kinds.into_iter().collect())
    }
}
