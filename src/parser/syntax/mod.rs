//! The syntax tree of a map. The interpreter executes scripts and rules in this form.

mod attribute;
mod claim;
mod condition;
mod game;
mod log_options;
mod rule;
mod selector;
mod statement;
mod step;
mod time;

pub use attribute::*;
pub use claim::*;
pub use condition::*;
pub use game::*;
pub use log_options::*;
pub use rule::*;
pub use selector::*;
pub use statement::*;
pub use step::*;
pub use time::*;
