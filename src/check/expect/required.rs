//! The `expect` steps that a run must reach.

use crate::map::Map;
use crate::parser::Span;
use crate::parser::syntax::{Block, Operation, RuleActivation, Step};
use rustc_hash::FxHashSet;

/// Lists the assertions in `at` rules without a condition, and in initial scripts that no recording overrides. Those of
/// a routine that such a block calls are included once.
pub fn list_required_assertions(map: &Map) -> FxHashSet<Span> {
    let mut blocks = FxHashSet::default();
    if map.steps.iter().any(Step::is_assertion) {
        let replayed: FxHashSet<_> = map.replay.list_declared_bodies().map(|id| id.index()).collect();
        for (index, body) in map.bodies.iter().enumerate() {
            blocks.extend(body.script.filter(|&block| {
                !(replayed.contains(&index) && map.get_block_steps(block).iter().any(Step::requires_body))
            }));
        }
        let is_unconditional = |rule: &&crate::parser::syntax::Rule| {
            matches!(rule.activation, RuleActivation::At(_)) && rule.condition.is_none()
        };
        blocks.extend(map.rules.iter().filter(is_unconditional).map(|rule| rule.block));
    }
    blocks
        .into_iter()
        .flat_map(|block| list_unconditional_steps(map, block))
        .filter(|step| step.is_assertion())
        .map(|step| step.span)
        .collect()
}

/// Lists the steps of `block` that are outside every `if`.
fn list_unconditional_steps(map: &Map, block: Block) -> impl Iterator<Item = &Step> {
    let mut branch_end = block.start;
    (block.start..).zip(map.get_block_steps(block)).filter_map(move |(index, step)| {
        let is_unconditional = index >= branch_end;
        // A forward `Branch` skips an `else` block.
        if let Operation::If { else_index: end, .. } | Operation::Branch(end) = step.operation {
            branch_end = branch_end.max(end);
        }
        is_unconditional.then_some(step)
    })
}
