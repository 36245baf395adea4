//! Scripts that demonstrate a verdict. None is reported unless it has been played in a run.

mod fallback;
mod leg;
mod playback;
mod realization;
mod steps;
mod trial;

pub use fallback::search_scripts;
pub use playback::{ScriptRunner, format_script};
pub use realization::realize_plan;
pub use trial::Realization;
