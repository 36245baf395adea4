//! What actions leave to be done later.

use crate::map::BodyId;
use crate::parser::syntax::AttributeValue;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Default)]
pub struct LifecycleState {
    pub respawn_counts: BTreeMap<BodyId, u32>,
    /// Solids that have been enabled, and wait for clearance.
    pub pending_enables: BTreeSet<BodyId>,
    /// The attributes of `change` steps that wait for clearance.
    pub pending_changes: BTreeMap<BodyId, Vec<AttributeValue>>,
}
