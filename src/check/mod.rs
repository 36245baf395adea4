//! Static checks of a map, and assertions on its run.
//!
//! - [`Expectations`] evaluates a map's `expect` lines against a run.
//! - [`Snapshots`] compares a run with its stored trace, and [`diff`] describes how two traces differ.
//! - [`EventOrder`] is a run without its frames and positions, which [`Snapshots`] can store instead.
//! - [`Coverage`] counts the rules, branches, triggers and links that runs exercise.
//! - [`lint`] finds constructs that are valid in a map but clearly unintended, and a [`Baseline`] suppresses known ones.
//! - [`infer_game_file`] writes a game file for a directory of levels.
//! - [`Suite`] finds the map files under a list of paths.

mod baseline;
mod coverage;
mod dependencies;
mod diff;
mod discovery;
mod event_order;
mod expect;
mod findings_picture;
mod init;
mod line_reader;
mod lint;
mod snapshot;
mod stuck_walk;

pub use crate::parser::LevelLocation;
pub use crate::parser::syntax::SnapshotKind;
pub use baseline::Baseline;
pub use coverage::{Coverage, CoverageReport};

pub use diff::{DiffTolerance, Difference, GameLog, LogComparison, Trace, diff, diff_log, diff_within};
pub use discovery::{Found, PathError, Suite, has_expectations, list_referenced_files};
pub use event_order::{EventOrder, OrderDifference};
pub use expect::Expectations;
pub use findings_picture::FindingsPicture;
pub use init::infer_game_file;
pub use lint::{CheckReport, Finding, GameSummary, Lint, SuiteFindings, check_map, lint};
pub use snapshot::{Comparison, Recording, Snapshots};
pub use stuck_walk::stuck_walks;
