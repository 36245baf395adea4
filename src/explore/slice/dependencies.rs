//! What the rules can read and write in one frame, and whether their order in it can matter.

use super::effects::{Effects, EventKey, Proximity, Variable};
use super::relevance::Slice;
use std::collections::BTreeSet;

/// Each may list a variable more than once.
pub struct Dependencies {
    pub read: Vec<Variable>,
    pub written: Vec<Variable>,
}

/// All that can make a rule run in one frame.
#[derive(Default)]
pub struct FrameCauses {
    /// The events that the player's move can emit.
    pub move_events: Vec<EventKey>,
    pub input_events: Vec<EventKey>,
    /// The indices of the rules whose `wait` can end.
    pub resumed_rules: Vec<usize>,
    /// What the move changes for a `when` rule.
    pub changed: Vec<Variable>,
    /// The shapes that the player can be at, unless it is teleported. `None` for all.
    pub proximities: Option<Vec<Proximity>>,
}

/// Indices of rule instances.
type InstanceSet = BTreeSet<usize>;

impl Slice<'_> {
    fn get_effects(&self, instance_index: usize) -> &Effects {
        &self.graph.instances[instance_index].effects
    }

    fn collect_listeners<'a>(&self, events: impl IntoIterator<Item = &'a EventKey>) -> InstanceSet {
        events.into_iter().flat_map(|event| self.iter_listeners(event)).collect()
    }

    fn collect_resumed_instances(&self, rule_indices: &[usize]) -> InstanceSet {
        let is_resumed = |&index: &usize| {
            self.is_relevant[index]
                && self.graph.instances[index].rule_index.is_some_and(|rule_index| rule_indices.contains(&rule_index))
        };
        (0..self.is_relevant.len()).take_while(|_| !rule_indices.is_empty()).filter(is_resumed).collect()
    }

    /// The instances that can run in a frame, if the player stays at `proximities`.
    fn collect_frame_instances(&self, causes: &FrameCauses, proximities: Option<&[Proximity]>) -> InstanceSet {
        let iter_watchers = |variable| self.watchers.get(variable).into_iter().flatten().copied();
        let mut candidates = self.collect_listeners(causes.move_events.iter().chain(&causes.input_events));
        candidates.extend(causes.changed.iter().flat_map(iter_watchers));
        let (mut stack, mut instances) =
            (Vec::from_iter(self.collect_resumed_instances(&causes.resumed_rules)), InstanceSet::new());
        let can_run = |&index: &usize| {
            let precondition = self.get_effects(index).precondition.as_ref();
            precondition.zip(proximities).is_none_or(|(required, near)| required.iter().any(|one| near.contains(one)))
        };
        stack.extend(candidates.into_iter().filter(can_run));
        while let Some(index) = stack.pop() {
            if instances.insert(index) {
                let effects = self.get_effects(index);
                if proximities.is_some() && !effects.destinations.is_empty() {
                    return self.collect_frame_instances(causes, None);
                }
                stack.extend(effects.writes.iter().flat_map(iter_watchers).filter(can_run));
                stack.extend(effects.events.iter().flat_map(|event| self.iter_listeners(event)).filter(can_run));
            }
        }
        instances
    }

    pub fn list_dependencies(&self, causes: &FrameCauses) -> Dependencies {
        let mut dependencies = Dependencies { read: causes.changed.clone(), written: Vec::new() };
        for index in self.collect_frame_instances(causes, causes.proximities.as_deref()) {
            let effects = self.get_effects(index);
            dependencies.read.extend(&effects.reads);
            dependencies.written.extend(&effects.writes);
            if !effects.destinations.is_empty() {
                dependencies.read.extend(effects.events.iter().filter_map(|event| event.bodies[1].map(Variable::Body)));
            }
        }
        dependencies
    }

    /// Whether an instance of `first` and one of `second` can give another result in the other order.
    fn has_conflict(&self, first: &InstanceSet, second: &InstanceSet) -> bool {
        let is_written_by = |reader: usize, writer: usize| {
            let (effects, writes) = (self.get_effects(reader), &self.get_effects(writer).writes);
            effects.reads[effects.event_read_count..].iter().chain(&effects.writes).any(|used| writes.contains(used))
        };
        first.iter().any(|&a| second.iter().any(|&b| is_written_by(a, b) || is_written_by(b, a)))
    }

    /// The sets of `on` rules that `instances` set off through one event, through two, and so on. `None` if that can
    /// go on without end. Only the instances in `possible` are listed.
    fn list_generations(&self, instances: &InstanceSet, possible: &InstanceSet) -> Option<Vec<InstanceSet>> {
        let mut generations = Vec::<InstanceSet>::new();
        loop {
            let parents = generations.last().unwrap_or(instances);
            let children =
                &self.collect_listeners(parents.iter().flat_map(|&index| &self.get_effects(index).events)) & possible;
            if children.is_empty() {
                return Some(generations);
            }
            if generations.len() == possible.len() {
                return None;
            }
            generations.push(children);
        }
    }

    /// Whether the `on` rules that are set off by the rules for inputs, or else by the resumed rules, commute with all
    /// other `on` rules of the frame. Their result then does not depend on how long the event queue is.
    pub fn are_chains_independent(&self, causes: &FrameCauses, is_for_inputs: bool) -> bool {
        let possible = self.collect_frame_instances(causes, causes.proximities.as_deref());
        let [moved, inputs] =
            [&causes.move_events, &causes.input_events].map(|events| &self.collect_listeners(events) & &possible);
        let resumed = self.collect_resumed_instances(&causes.resumed_rules);
        // The resumed rules have run before any input is answered.
        let (roots, other_roots) =
            if is_for_inputs { (&inputs, &moved | &resumed) } else { (&resumed, &moved | &inputs) };
        let (Some(generations), Some(other_generations)) =
            (self.list_generations(roots, &possible), self.list_generations(&other_roots, &possible))
        else {
            return false;
        };
        let mut others: InstanceSet =
            other_generations.iter().chain([roots, &moved, &inputs]).flatten().copied().collect();
        let has_goal = |set: &InstanceSet| set.iter().any(|&index| self.graph.instances[index].rule_index.is_none());
        generations.iter().skip(1).filter(|generation| has_goal(generation)).count() <= 1
            && generations.iter().all(|generation| {
                let is_independent = !self.has_conflict(generation, &others);
                others.extend(generation);
                is_independent
            })
    }
}
