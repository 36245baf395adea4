//! An abstract state: a location, which is enumerated, and a code for each variable, which is searched symbolically.

use crate::map::BodyId;
use crate::world::{State, SuspendedRule};

/// A y coordinate that can be hashed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HeightKey(u64);

impl HeightKey {
    pub fn new(y: f64) -> Self {
        Self((y + 0.0).to_bits())
    }

    pub fn get_y(self) -> f64 {
        f64::from_bits(self.0)
    }
}

/// A fall or a jump.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Flight {
    pub origin: Anchor,
    pub takeoff_y: HeightKey,
    pub is_jump: bool,
    pub is_rising: bool,
    /// A teleport has kept a vertical velocity, so `takeoff_y` does not bound the speed of the fall.
    pub is_inherited: bool,
    /// The anchor and the frame count of the `wait` at whose end it began.
    pub ended_wait: Option<(Anchor, u64)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PlayerState {
    pub region_index: usize,
    pub y: HeightKey,
    pub last_floor: HeightKey,
    pub flight: Option<Flight>,
    /// It has left the bounds.
    pub is_frozen: bool,
    /// The solids that it has moved against and still holds.
    pub pushed_solids: Vec<BodyId>,
    /// The solids that are enabled once it has left them.
    pub pending_solids: Vec<BodyId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ModelLocation {
    Goal,
    /// The play has stopped, or has met the goal after `before`.
    Excluded,
    /// The player has been removed, and nothing else will happen.
    Removed,
    /// The model does not cover what follows, for this reason.
    Unmodeled(String),
    Active(PlayerState),
}

/// The index of [`ModelLocation::Goal`].
pub const GOAL_INDEX: usize = 0;
/// The index of [`ModelLocation::Excluded`].
pub const EXCLUDED_INDEX: usize = 1;

/// Where the player was when a `wait` or a flight began.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Anchor {
    Portal(usize),
    Region(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum WaitStatus {
    /// The remaining time is not tracked: it may end at any moment, and must end before the player is farther from
    /// `anchor` than it can travel in `frame_count` frames. `anchor` is `None` until the frame's move is known.
    Timed { anchor: Option<Anchor>, frame_count: u64 },
    /// A `wait until` whose condition is false.
    Blocked,
    /// A `wait until` whose condition is true, and which is tried on the next frame.
    Ready,
}

impl WaitStatus {
    pub fn from_condition(is_true: bool) -> Self {
        if is_true { Self::Ready } else { Self::Blocked }
    }
}

/// All runs of a rule that are in one `wait` with the same bindings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timer {
    pub rule: SuspendedRule,
    /// That of the run that began last.
    pub status: WaitStatus,
    /// 1; 2 for any even number; 3 for any other.
    pub run_count: u8,
    /// Two runs have begun in one frame, and so can end in one.
    pub has_simultaneous_runs: bool,
}

impl Timer {
    pub fn is_timed(self) -> bool {
        matches!(self.status, WaitStatus::Timed { .. })
    }

    /// The values that `run_count` can have once one run has ended.
    pub fn list_remaining_counts(self) -> &'static [u8] {
        [&[0][..], &[1, 3], &[2]][usize::from(self.run_count) - 1]
    }

    /// Adds its runs to `timers`, which stay in ascending order.
    pub fn merge_into(self, timers: &mut Vec<Self>, is_same_frame: bool) {
        match timers.binary_search_by_key(&self.rule, |timer| timer.rule) {
            Ok(index) => {
                let old = timers[index];
                timers[index] = Self {
                    run_count: 2 + (old.run_count + self.run_count) % 2,
                    has_simultaneous_runs: self.is_timed()
                        && (is_same_frame || old.has_simultaneous_runs || self.has_simultaneous_runs),
                    ..self
                };
            }
            Err(index) => timers.insert(index, self),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum VariableValue {
    Body {
        is_present: bool,
        is_removed: bool,
    },
    Spent(bool),
    Counter(i64),
    /// In ascending order.
    Timers(Vec<Timer>),
}

impl From<State> for VariableValue {
    fn from(state: State) -> Self {
        Self::Body { is_present: state == State::Present, is_removed: state == State::Removed }
    }
}
