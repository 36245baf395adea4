//! Rules and `expect no` lines whose pattern names an event that its bodies cannot emit.

use super::effect_analysis::{BodyList, Effect, get_list_id};
use super::finding::Lint;
use super::linter::Linter;
use crate::map::{BodyId, Bounds};
use crate::parser::syntax::{Command, EventPattern, RuleActivation};
use crate::parser::{EventKind, SpannedError};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// A rule with more pairs of sampled bodies than this is assumed to be able to fire.
const MAX_PAIR_COUNT: usize = 100_000;

/// The first condition that prevents a contact between two bodies. A rule is explained by the maximum over its pairs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum PairFeasibility {
    SameBody,
    BothTriggers,
    NeitherMoves,
    Filtered,
    Follows,
    Feasible,
}

/// A representative sample of each body list, keyed by list id.
#[derive(Default)]
struct SampleCache(FxHashMap<usize, BodyList>);

impl SampleCache {
    /// Samples two bodies of each equivalence class, so that a contact within a class is represented.
    fn get_or_build(&mut self, linter: &Linter, bodies: &BodyList) -> BodyList {
        let build_sample = || {
            let mut counts = FxHashMap::<_, u32>::default();
            let is_sampled = |&id: &BodyId| {
                let effects = [Effect::Moves, Effect::FilterChanged, Effect::Spawned]
                    .map(|effect| linter.effects.may_have_effect(id, effect));
                let count = counts.entry((linter.world.get_collision_filter(id), effects)).or_default();
                *count += 1;
                *count <= 2
            };
            bodies.iter().copied().filter(is_sampled).collect()
        };
        Rc::clone(self.0.entry(get_list_id(bodies)).or_insert_with(build_sample))
    }
}

pub fn check_rules(linter: &mut Linter) {
    let (map, mut samples) = (linter.map, SampleCache::default());
    let rules = map.rules.iter().filter_map(|rule| match &rule.activation {
        RuleActivation::On(pattern) => Some((pattern, "this rule can never fire")),
        _ => None,
    });
    let forbidden_events =
        map.expectations.iter().flat_map(|expectation| expectation.assertion.list_forbidden_events());
    for (pattern, summary) in rules.chain(forbidden_events.map(|event| (&event.pattern, "this check can never fail"))) {
        let reason = match pattern.kind.is_contact() {
            true => explain_impossible_contact(linter, pattern, &mut samples),
            false => explain_impossible_event(linter, pattern, &mut samples),
        };
        if let Some((reason, help)) = reason {
            let error = SpannedError::new(pattern.span, format!("{summary}: {reason}"));
            linter.report_finding(Lint::RuleNeverFires, error.with_help(help.map(str::to_owned)));
        }
    }
}

type InfeasibilityReason = (&'static str, Option<&'static str>);

const MOVER_HELP: &str = "only actors, and cylinders with a script, a velocity, a mass or `follows=`, send events";

fn explain_impossible_event(
    linter: &Linter,
    pattern: &EventPattern,
    samples: &mut SampleCache,
) -> Option<InfeasibilityReason> {
    use EventKind::{Bounds as OutOfBounds, Ceiling, Floor, Jump, Move, Stuck, Wall};
    let (map, effects) = (linter.map, linter.effects);
    match pattern.kind {
        OutOfBounds if map.settings.bounds == Bounds::Unbounded => Some(("the map has no `bounds` line", None)),
        Wall if map.walls.is_empty() => Some(("no room has a wall", Some("a `fence` or `block` sends `touch`"))),
        Ceiling if map.rooms.is_empty() => Some(("the map has no rooms", None)),
        OutOfBounds | Wall | Ceiling | Floor | Move | Stuck | Jump => {
            let bodies = samples.get_or_build(linter, &effects.resolve_pattern_selector(pattern.first));
            let can_move = bodies.iter().any(|&id| effects.may_have_effect(id, Effect::Moves));
            (!can_move).then_some(("its body cannot move", Some(MOVER_HELP)))
        }
        _ => None,
    }
}

fn explain_impossible_contact(
    linter: &Linter,
    pattern: &EventPattern,
    samples: &mut SampleCache,
) -> Option<InfeasibilityReason> {
    let lists = [pattern.first, pattern.second].map(|selector| linter.effects.resolve_pattern_selector(selector));
    if lists.iter().any(|bodies| matches!(**bodies, [id] if is_unused_template(linter, id))) {
        let help = "its copies have the log's names: select them by those, or by a flag";
        return Some(("a replay's template is never enabled", Some(help)));
    }
    let [first_sample, second_sample] = lists.each_ref().map(|bodies| samples.get_or_build(linter, bodies));
    if first_sample.len().saturating_mul(second_sample.len()) > MAX_PAIR_COUNT {
        return None;
    }
    // Bodies in one equivalence class may have different leaders.
    let is_exhaustive = first_sample.len() == lists[0].len() && second_sample.len() == lists[1].len();
    let mut max_feasibility = PairFeasibility::SameBody;
    for (&first_id, &second_id) in
        first_sample.iter().flat_map(|first_id| second_sample.iter().map(move |second_id| (first_id, second_id)))
    {
        max_feasibility = max_feasibility.max(classify_pair(linter, first_id, second_id));
        if max_feasibility == PairFeasibility::Feasible || max_feasibility == PairFeasibility::Follows && !is_exhaustive
        {
            return None;
        }
    }
    Some(match max_feasibility {
        PairFeasibility::SameBody => ("there is no other body to meet", None),
        PairFeasibility::BothTriggers => ("two triggers never meet", None),
        PairFeasibility::NeitherMoves => ("neither body can move", Some(MOVER_HELP)),
        PairFeasibility::Filtered => ("the filters `only=` and `ignores=` keep the pair apart", None),
        PairFeasibility::Follows | PairFeasibility::Feasible => {
            ("a trigger never meets the body that it follows", None)
        }
    })
}

/// Whether `id` only describes the copies that a recording makes.
fn is_unused_template(linter: &Linter, id: BodyId) -> bool {
    let (map, effects) = (linter.map, linter.effects);
    let is_target = || {
        effects.command_sites.iter().any(|site| {
matches!(site.command, Command::ForEachBody(_, selector) if effects.resolve_step_selector(*selector, site).contains(&id))
})
    };
    map.replay.templates.contains(&id) && map.get_attributes(id).is_disabled && !is_target()
}

fn classify_pair(linter: &Linter, first_id: BodyId, second_id: BodyId) -> PairFeasibility {
    let either_may_have =
        |effect| linter.effects.may_have_effect(first_id, effect) || linter.effects.may_have_effect(second_id, effect);
    let is_solid = |id: BodyId| linter.map.bodies[id.index()].is_solid();
    // Only the direct leader counts: in a chain of followers, a change to an intermediate body could separate the pair.
    let is_leader_of = |id, other| linter.map.find_leader(other) == Some(id);
    if first_id == second_id && !either_may_have(Effect::Spawned) {
        PairFeasibility::SameBody
    } else if !is_solid(first_id) && !is_solid(second_id) {
        PairFeasibility::BothTriggers
    } else if !either_may_have(Effect::Moves) {
        PairFeasibility::NeitherMoves
    } else if either_may_have(Effect::FilterChanged) {
        PairFeasibility::Feasible
    } else if !linter.world.filters_accept(first_id, second_id) {
        PairFeasibility::Filtered
    } else if (is_leader_of(first_id, second_id) || is_leader_of(second_id, first_id))
        && !either_may_have(Effect::Spawned)
    {
        PairFeasibility::Follows
    } else {
        PairFeasibility::Feasible
    }
}
