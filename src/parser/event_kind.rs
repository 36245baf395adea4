//! The kinds of event, and their keywords.

macro_rules! define_event_kinds {
    ($($variant:ident = $keyword:literal,)*) => {
        /// The kinds of event, as rules, checks, `--events` and traces name them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, enumset::EnumSetType)]
        #[enumset(no_ops, no_super_impls)]
        pub enum EventKind {
            $(#[doc = concat!("`", $keyword, "`")] $variant,)*
        }

        /// Indexed by discriminant.
        pub const EVENT_KEYWORDS: &[(&str, EventKind)] = &[$(($keyword, EventKind::$variant),)*];

        fn find_lowercase_kind(word: &str) -> Option<EventKind> {
            match word {
                $($keyword => Some(EventKind::$variant),)*
                _ => None,
            }
        }
    };
}

define_event_kinds! {
    Start = "start", Touch = "touch", Collision = "collision", Release = "release", Wall = "wall", Floor = "floor",
    Ceiling = "ceiling", Move = "move", Bounds = "bounds", Stuck = "stuck", Jump = "jump", Enable = "enable",
    Disable = "disable", Remove = "remove", Respawn = "respawn", Spawn = "spawn", Teleport = "teleport",
    Push = "push", Change = "change", Counter = "counter", Signal = "signal", End = "end",
}

impl EventKind {
    /// The keyword of this kind in maps and traces.
    pub fn word(self) -> &'static str {
        EVENT_KEYWORDS[self as usize].0
    }

    /// Every kind.
    pub fn all() -> impl Iterator<Item = Self> {
        EVENT_KEYWORDS.iter().map(|&(_, kind)| kind)
    }

    /// The kind whose keyword is `word`, in any letter case.
    pub fn named(word: &str) -> Option<Self> {
        find_lowercase_kind(word).or_else(|| Self::all().find(|kind| kind.word().eq_ignore_ascii_case(word)))
    }

    /// Whether it is a `touch`, `collision` or `release`.
    pub fn is_contact(self) -> bool {
        matches!(self, Self::Touch | Self::Collision | Self::Release)
    }
}
