//! A `respawn` restarts all of a body's contacts. This pass finds contacts whose rule respawns the body again.
//!
//! It uses no `World`, because a respawned body has its declared attributes and a loop may prevent frame 0 from ending.

use super::effect_analysis::{BodyList, CommandSite, Effect, EffectAnalysis, get_list_id};
use super::finding::Lint;
use super::placement::resolve_constant_position;
use crate::geometry::{Bvh, Footprint, SpatialQuery, Sweep, TOLERANCE};
use crate::map::{BodyDefinition, BodyId, Map};
use crate::parser::syntax::{
    Block, BodyCommand, BodySelector, Command, EventPattern, Operation, PositionExpression, Rule, RuleActivation,
    SelectorKind,
};
use crate::parser::{EventKind, Span, SpannedError};
use crate::world::World;
use glam::{DVec3, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};

/// The maximum number of selected bodies tested for one step.
const MAX_BODY_COUNT: usize = 64;

/// An `on touch` or `on collision` rule with a step that respawns a body or cancels its contacts.
struct ContactRule<'a> {
    rule: &'a Rule,
    pattern: &'a EventPattern,
    /// The bodies that each selector of `pattern` may match.
    operands: [BodyList; 2],
}

struct RespawnAnalysis<'a> {
    map: &'a Map,
    effects: &'a EffectAnalysis<'a>,
    sites_by_block: FxHashMap<Block, Vec<&'a CommandSite<'a>>>,
    contact_rules: Vec<ContactRule<'a>>,
    /// The keys of `rules_by_trigger`, at their declared positions.
    trigger_bvh: Bvh,
    /// For each trigger, the indices of the `contact_rules` that name it.
    rules_by_trigger: FxHashMap<BodyId, Vec<usize>>,
    /// The bodies whose contacts a rule for another event kind may cancel before a `touch` runs its rules, and the
    /// bodies whose position comes from a recording.
    exempt_bodies: FxHashSet<BodyId>,
}

pub fn find_loops(map: &Map, effects: &EffectAnalysis) -> Vec<(Lint, SpannedError)> {
    let mut respawns =
        effects.command_sites.iter().filter_map(|site| Some((site, parse_respawn(site.command, 1)?))).peekable();
    if respawns.peek().is_none() {
        return Vec::new();
    }
    let analysis = RespawnAnalysis::new(map, effects);
    let errors =
        respawns.filter_map(|(site, (selector, destination))| analysis.check_destination(site, selector, destination));
    let help = "a `respawn` ends a body's contacts and begins them anew, so it is touched again where it arrives";
    errors.map(|error| (Lint::RespawnLoop, error.with_help(help.to_owned()))).collect()
}

/// Returns the operands of a `respawn` whose `max=` allows at least `min_count` executions.
fn parse_respawn(command: &Command, min_count: u32) -> Option<(BodySelector, Option<PositionExpression>)> {
    let Command::ForEachBody(BodyCommand::Respawn { position: destination, max_count }, selector) = *command else {
        return None;
    };
    max_count.is_none_or(|max_count| max_count >= min_count).then_some((selector, destination))
}

/// Returns the selector of a `command` after which a pending `touch` of its bodies may run no rule.
fn parse_cancellation(command: &Command) -> Option<BodySelector> {
    match *command {
        Command::ForEachBody(
            BodyCommand::Teleport(_)
            | BodyCommand::Disable
            | BodyCommand::Toggle
            | BodyCommand::Remove
            | BodyCommand::Change(_),
            selector,
        ) => Some(selector),
        _ => None,
    }
}

impl<'a> RespawnAnalysis<'a> {
    fn new(map: &'a Map, effects: &'a EffectAnalysis<'a>) -> Self {
        let mut sites_by_block = FxHashMap::<_, Vec<_>>::default();
        effects.command_sites.iter().for_each(|site| sites_by_block.entry(site.block).or_default().push(site));
        let (mut contact_rules, mut exempt_bodies, mut seen_lists) =
            (Vec::new(), FxHashSet::default(), FxHashSet::default());
        for rule in &map.rules {
            let (RuleActivation::On(pattern), Some(command_sites)) =
                (&rule.activation, sites_by_block.get(&rule.block))
            else {
                continue;
            };
            let canceled_lists = command_sites
                .iter()
                .filter_map(|site| Some(effects.resolve_step_selector(parse_cancellation(site.command)?, site)));
            if !matches!(pattern.kind, EventKind::Touch | EventKind::Collision) {
                canceled_lists
                    .filter(|list| seen_lists.insert(get_list_id(list)))
                    .for_each(|list| exempt_bodies.extend(list.iter()));
            } else if canceled_lists.count() > 0
                || command_sites.iter().any(|site| parse_respawn(site.command, 1).is_some())
            {
                let operands =
                    [pattern.first, pattern.second].map(|selector| effects.resolve_pattern_selector(selector));
                contact_rules.push(ContactRule { rule, pattern, operands });
            }
        }
        exempt_bodies.extend(map.replay.list_declared_bodies());
        let mut rules_by_trigger = FxHashMap::<_, Vec<_>>::default();
        for (index, rule) in contact_rules.iter().enumerate() {
            // A rule with one selector that matches only triggers applies to those; otherwise both operands count.
            let is_trigger = |id: &&BodyId| !map.bodies[id.index()].is_solid();
            let names_only_triggers =
                rule.pattern.second.is_none() && rule.operands[0].iter().all(|id| is_trigger(&id));
            let operands = &rule.operands[..if names_only_triggers { 1 } else { 2 }];
            for &trigger in operands.iter().flat_map(|bodies| bodies.iter()).filter(is_trigger) {
                rules_by_trigger.entry(trigger).or_default().push(index);
            }
        }
        let trigger_bvh =
            Bvh::new(rules_by_trigger.keys().map(|id: &BodyId| (map.bodies[id.index()].get_aabb(), id.0)));
        Self { map, effects, sites_by_block, contact_rules, trigger_bvh, rules_by_trigger, exempt_bodies }
    }

    /// Returns the finding for `site`, if a rule is certain to respawn one of its bodies again at `destination`.
    fn check_destination(
        &self,
        site: &CommandSite,
        selector: BodySelector,
        destination: Option<PositionExpression>,
    ) -> Option<SpannedError> {
        let (map, effects) = (self.map, self.effects);
        let destination =
            destination.map_or(Some(None), |expression| self.resolve_destination(site, expression).map(Some))?;
        let is_candidate = |&id: &BodyId| {
            let body = &map.bodies[id.index()];
            body.is_mover()
                && body.is_solid()
                && map.get_attributes(id).leader.is_none()
                && !self.exempt_bodies.contains(&id)
        };
        let bodies = effects.resolve_step_selector(selector, site);
        let mut candidates = bodies.iter().copied().filter(is_candidate).take(MAX_BODY_COUNT);
        candidates.find_map(|id| {
            let position = destination.unwrap_or(map.bodies[id.index()].position);
            let (trigger, step_span) = self.find_next_respawn(site, id, position)?;
            let [body_name, trigger_name] =
                [id, trigger].map(|id| map.bodies[id.index()].instance_name.format_name(&map.names));
            let message = format!(
                "this `respawn` puts `{body_name}` inside `{trigger_name}`, at {}, where line {} respawns it again",
                crate::print::format_level_position(self.map, position),
                map.sources.get_location(step_span)?.line
            );
            Some(SpannedError::new(site.span, message))
        })
    }

    /// Returns the position of `expression`, if it is the same on every execution of `site`.
    fn resolve_destination(&self, site: &CommandSite, expression: PositionExpression) -> Option<DVec3> {
        let PositionExpression::Named(
            selector @ BodySelector { kind: SelectorKind::FirstBinding | SelectorKind::SecondBinding, .. },
        ) = expression
        else {
            return resolve_constant_position(self.map, self.effects, expression);
        };
        let &[id] = &*self.effects.resolve_step_selector(selector, site) else { return None };
        let is_fixed = self.effects.is_constant(id) && !self.effects.may_have_effect(id, Effect::Spawned);
        is_fixed.then(|| self.map.bodies[id.index()].position)
    }

    /// Returns the trigger that body `id` touches when `site` respawns it at `position`, and the step that then
    /// respawns it again.
    fn find_next_respawn(&self, site: &CommandSite, id: BodyId, position: DVec3) -> Option<(BodyId, Span)> {
        let (map, body) = (self.map, &self.map.bodies[id.index()]);
        let mut contacts = Vec::new();
        self.trigger_bvh.for_each_match(
            &SpatialQuery::from_sweep(&Sweep::new_stationary(position.xz(), body.size.radius)),
            |index| {
                let trigger = BodyId(index);
                if overlaps_trigger(body, position, &map.bodies[trigger.index()])
                    && World::declared_filters_accept(map, id, trigger)
                {
                    contacts.extend(self.rules_by_trigger[&trigger].iter().map(|&rule_index| (rule_index, trigger)));
                }
            },
        );
        contacts.sort_unstable();
        let matches = contacts.into_iter().filter_map(|(rule_index, trigger)| {
            let rule = &self.contact_rules[rule_index];
            Some((rule, trigger, rule.bind_operands(id, trigger)?))
        });
        let matches: Vec<_> = matches.collect();
        let mut blocks = matches.iter().map(|(rule, ..)| rule.rule.block).chain([site.block]);
        if blocks.any(|block| self.may_cancel_contacts(block, id)) {
            return None;
        }
        matches.into_iter().find_map(|(rule, trigger, operands)| {
            let is_always_present = self.effects.is_constant(trigger) && !map.get_attributes(trigger).is_disabled;
            Some((trigger, self.find_unconditional_respawn(rule, operands, id).filter(|_| is_always_present)?))
        })
    }

    fn may_cancel_contacts(&self, block: Block, id: BodyId) -> bool {
        self.sites_by_block[&block].iter().any(|site| {
            parse_cancellation(site.command)
                .is_some_and(|selector| self.effects.resolve_step_selector(selector, site).binary_search(&id).is_ok())
        })
    }

    /// Returns the step of `rule` that always respawns body `id`, before any `if` or `wait`. `operands` are `$1` and
    /// `$2`.
    fn find_unconditional_respawn(&self, rule: &ContactRule, operands: [BodyId; 2], id: BodyId) -> Option<Span> {
        let ContactRule { rule, pattern, .. } = rule;
        let has_run_time_selector =
            pattern.first.into_iter().chain(pattern.second).any(|selector| self.effects.is_dynamic_selector(selector));
        if rule.fires_once || rule.condition.is_some() || has_run_time_selector {
            return None;
        }
        let selects_body = |selector: BodySelector| match selector.kind {
            SelectorKind::FirstBinding => operands[0] == id,
            SelectorKind::SecondBinding => operands[1] == id,
            SelectorKind::SelfBody => false,
            SelectorKind::Key(_) => {
                !self.effects.is_dynamic_selector(selector)
                    && self.effects.resolve_pattern_selector(Some(selector)).binary_search(&id).is_ok()
            }
        };
        let mut commands = self.map.get_block_steps(rule.block).iter().map_while(|step| match &step.operation {
            Operation::Execute(command) => Some((command, step.span)),
            _ => None,
        });
        let respawns_body = |command| parse_respawn(command, 2).is_some_and(|(selector, _)| selects_body(selector));
        commands.find_map(|(command, span)| respawns_body(command).then_some(span))
    }
}

impl ContactRule<'_> {
    /// Returns `$1` and `$2` for a contact of `mover` with `trigger`, if the rule may match it.
    fn bind_operands(&self, mover: BodyId, trigger: BodyId) -> Option<[BodyId; 2]> {
        let matches =
            |pair: &[BodyId; 2]| self.operands.iter().zip(pair).all(|(bodies, id)| bodies.binary_search(id).is_ok());
        [[mover, trigger], [trigger, mover]].into_iter().find(matches)
    }
}

/// Whether the cylinder `body` at `position` is inside `trigger` by more than the tolerance.
fn overlaps_trigger(body: &BodyDefinition, position: DVec3, trigger: &BodyDefinition) -> bool {
    let radius = body.size.radius - TOLERANCE;
    let overlaps_in_plan = match &trigger.outline {
        Some(outline) => Footprint::Outline(outline).overlaps(position.xz(), radius),
        None => trigger.position.xz().distance(position.xz()) < trigger.size.radius + radius,
    };
    overlaps_in_plan
        && position.y + body.size.bottom_offset + TOLERANCE < trigger.position.y + trigger.size.top_offset
        && trigger.position.y + trigger.size.bottom_offset + TOLERANCE < position.y + body.size.top_offset
}
