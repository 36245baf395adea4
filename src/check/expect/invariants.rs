//! Evaluates the `expect always` lines after each frame that can have changed them.

use crate::map::Map;
use crate::parser::syntax::{Assertion, Condition};
use crate::world::{AssertionFailure, ConditionWatch, World};

/// A condition that selects more declared bodies than this has its own watch, so that a change to another condition's
/// bodies does not cause it to be evaluated.
const MAX_SHARED_BODY_COUNT: usize = 32;

/// The conditions that are evaluated together.
#[derive(Default)]
struct InvariantGroup {
    watch: ConditionWatch,
    /// The indices in the map's expectations of those that have not failed.
    expectation_indices: Vec<usize>,
}

pub struct InvariantMonitor {
    groups: Vec<InvariantGroup>,
    /// The first failure of each line.
    pub failures: Vec<AssertionFailure>,
}

fn get_invariant(map: &Map, expectation_index: usize) -> Option<&Condition> {
    if let Assertion::Always(condition) = &map.expectations[expectation_index].assertion {
        Some(condition)
    } else {
        None
    }
}

fn is_expensive(map: &Map, condition: &Condition) -> bool {
    let mut is_expensive = false;
    condition.visit_predicates(&mut |predicate| {
        let selectors = predicate.get_subject().into_iter().chain(predicate.get_object());
        is_expensive |= (selectors.filter_map(|selector| selector.get_key()))
            .any(|key| map.symbol_table.get_selected_bodies(key, &map.bodies).len() > MAX_SHARED_BODY_COUNT);
    });
    is_expensive
}

impl InvariantMonitor {
    pub fn new(map: &Map) -> Self {
        let mut groups = vec![InvariantGroup::default()];
        for index in 0..map.expectations.len() {
            let Some(condition) = get_invariant(map, index) else { continue };
            let group =
                if is_expensive(map, condition) { groups.push_mut(InvariantGroup::default()) } else { &mut groups[0] };
            group.watch.add_condition(condition);
            group.expectation_indices.push(index);
        }
        Self { groups, failures: Vec::new() }
    }

    pub fn check_frame(&mut self, world: &World) {
        let map = world.map();
        for InvariantGroup { watch, expectation_indices } in &mut self.groups {
            if expectation_indices.is_empty() || !watch.detect_change(world) {
                continue;
            }
            expectation_indices.retain(|&index| {
                let Some(Err(values)) = get_invariant(map, index).map(|condition| world.check_condition(condition))
                else {
                    return true;
                };
                self.failures.push(AssertionFailure {
                    span: map.expectations[index].span,
                    frame: world.frame(),
                    values,
                });
                false
            });
        }
    }
}
