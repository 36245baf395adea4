//! The state that the lint passes share.

use super::effect_analysis::EffectAnalysis;
use super::finding::Lint;
use crate::map::{BodyId, Map};
use crate::parser::SpannedError;
use crate::world::World;

/// The input and the accumulated findings of the lint passes.
pub struct Linter<'a> {
    pub map: &'a Map,
    /// The world after frame 0. No script has run.
    pub world: World<'a>,
    pub effects: &'a EffectAnalysis<'a>,
    pub findings: Vec<(Lint, SpannedError)>,
}

impl Linter<'_> {
    pub fn report_finding(&mut self, lint: Lint, error: SpannedError) {
        self.findings.push((lint, error));
    }

    /// Returns the name of body `id`, in backticks.
    pub fn format_name(&self, id: BodyId) -> String {
        format!("`{}`", self.world.name(id))
    }
}
