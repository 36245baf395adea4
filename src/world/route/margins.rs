//! The margins of routes, as fractions of the agent's radius.

/// Routes keep this clear of what they pass.
pub const CLEARANCE: f64 = 1.0 / 200.0;

/// A gap with this to spare on each side is always found.
pub const GAP_MARGIN: f64 = 1.0 / 32.0;
