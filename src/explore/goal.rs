//! Turns each goal into an event pattern, and detects it in a frame.

use crate::map::Map;
use crate::parser::syntax::{
    Block, Claim, ClaimGoal, Command, EventPattern, Identifier, Operation, Rule, RuleActivation, Step, StepIndex,
};
use crate::parser::{Error, EventKind};
use crate::world::{Options, PatternIndex, World};

/// The map under exploration: the user's, followed by the claims from the command line.
#[derive(Clone, Copy)]
pub struct MapSource<'a> {
    pub map: &'a Map,
    pub extra_claims: &'a str,
}

impl MapSource<'_> {
    /// The map with `script` appended.
    pub fn load_plain(self, script: &str) -> Result<Map, Error> {
        self.map.reload_with(&[("--goal", self.extra_claims), ("<witness>", script)])
    }

    /// Also replaces each goal that is a condition with a signal that a new `when` rule sends.
    pub fn load_instrumented(self, script: &str) -> Result<Map, Error> {
        let mut map = self.load_plain(script)?;
        let mut claims = std::mem::take(&mut map.claims);
        for claim in &mut claims {
            let span = claim.span;
            for goal in claim.iter_goals_mut() {
                let ClaimGoal::Condition(condition) = goal.clone() else { continue };
                // No map can spell a name with a line break.
                let identifier = Identifier { name: map.names.intern_name(&format!("\n{}", map.rules.len())), span };
                let block = Block::new(map.steps.len() as StepIndex, map.steps.len() as StepIndex + 1);
                let command = Command::Signal { identifier, recipient: None, argument: None };
                map.steps.push(Step { operation: Operation::Execute(command.into()), span });
                let activation = RuleActivation::When;
                map.rules.push(Rule { activation, condition: Some(condition), fires_once: false, block, span });
                let signal = Some(identifier);
                *goal =
                    ClaimGoal::Event(EventPattern { kind: EventKind::Signal, signal, first: None, second: None, span });
            }
        }
        map.claims = claims;
        Ok(map)
    }
}

/// The goal of an instrumented `claim`, then its goal after `before`.
pub fn iter_goal_patterns(claim: &Claim) -> impl Iterator<Item = &EventPattern> {
    claim.iter_goals().filter_map(|goal| if let ClaimGoal::Event(pattern) = goal { Some(pattern) } else { None })
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum GoalStatus {
    Pending,
    Met,
    /// The play has stopped, or has met the goal after `before`.
    Excluded,
}

pub struct GoalMonitor<'m> {
    map: &'m Map,
    patterns: Vec<&'m EventPattern>,
    index: PatternIndex,
}

impl<'m> GoalMonitor<'m> {
    pub fn new(map: &'m Map, claim_index: usize) -> Self {
        let patterns: Vec<_> = iter_goal_patterns(&map.claims[claim_index]).collect();
        Self { map, index: PatternIndex::new(map, (0..).zip(patterns.iter().copied())), patterns }
    }

    /// A world that emits the events that the goals need.
    pub fn create_world(&self) -> Result<World<'m>, Error> {
        let events = self.patterns.iter().map(|pattern| pattern.kind).collect();
        World::with_options(self.map, Options { events, ..Options::default() })
    }

    /// Judges the frame last run.
    pub fn get_status(&self, world: &World) -> GoalStatus {
        let find_pattern = |event_index| {
            world
                .list_matching_patterns(event_index, &self.index, |index| self.patterns[index as usize])
                .first()
                .copied()
        };
        match (0..world.events().len()).find_map(find_pattern) {
            Some(0) => GoalStatus::Met,
            None if !world.is_stopped() => GoalStatus::Pending,
            _ => GoalStatus::Excluded,
        }
    }
}
