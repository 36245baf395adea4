//! The result for one claim.

use crate::map::BodyId;
use crate::parser::Location;
use crate::print::GroundMask;

/// What was proved about a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClaimVerdict {
    /// It is true of the map.
    Holds,
    /// It is false.
    Fails,
    /// Neither was proved.
    Unknown,
}

impl ClaimVerdict {
    /// The word as reports spell it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::Fails => "fails",
            Self::Unknown => "unknown",
        }
    }
}

/// A script that has been played, and that meets a goal or ends in a softlock.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Witness {
    /// A whole `script player:` block.
    pub script: String,
    /// The frame on which its run met the goal, or came to rest in the softlock.
    pub frame_count: u64,
}

/// What the player could reach in some play, and cannot reach in a softlock.
#[derive(Clone, Debug, PartialEq)]
pub struct SoftlockSurvey {
    pub ground: Vec<GroundMask>,
    /// Of the triggers that can affect the claim. In ascending order.
    pub lost_triggers: Vec<BodyId>,
}

/// No coordinate is NaN.
impl Eq for SoftlockSurvey {}

/// The verdict on one claim, with its evidence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClaimReport {
    /// The claim as written, from `expect` on.
    pub claim: String,
    /// Where it is written.
    pub location: Option<Location>,
    /// What was proved.
    pub verdict: ClaimVerdict,
    /// How many states of the model were reached. It saturates at `u64::MAX`.
    pub state_count: u64,
    /// For a `can` that holds, and a `cannot` or `can always` that fails.
    pub witness: Option<Witness>,
    /// Why it fails or is unknown.
    pub reason: Option<String>,
    /// For a softlock, the index of the witness's step after which the goal is unreachable.
    pub irreversible_step_index: Option<usize>,
    pub(crate) softlock_survey: Option<SoftlockSurvey>,
}
