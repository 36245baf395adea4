//! The parts of one map that coverage counts, with their counts in one run.

use crate::check::expect::quote_source;
use crate::map::{BodyId, Map};
use crate::parser::Span;
use crate::parser::syntax::{BodyRole, Operation, RuleActivation};
use crate::print::format_level_position;
use crate::world::World;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SiteKind {
    Rule,
    /// A rule with `if`, which is a rule and two branches.
    ConditionalRule,
    IfStep,
    Trigger,
    Link,
}

pub struct CoverageSite {
    pub kind: SiteKind,
    pub span: Span,
    /// Distinguishes the bodies that share a span, such as the tiles of one layer.
    pub ordinal: u32,
    /// The body of a trigger or link.
    pub body: Option<BodyId>,
    /// How many times it was exercised or its condition was true, and how many times its condition was false.
    pub counts: [u64; 2],
}

impl CoverageSite {
    pub fn format_label(&self, map: &Map) -> String {
        match self.body.map(|id| &map.bodies[id.index()]) {
            Some(body) => {
                let name = body.instance_name.format_name(&map.names);
                format!("`{name}` at {}", format_level_position(map, body.position))
            }
            None => format!("`{}`", quote_source(map, self.span)),
        }
    }
}

/// `touch_counts` is by declared body. An `if` step has one site for each copy that a `call` has made.
pub fn list_sites(world: &World, touch_counts: &[u64]) -> impl Iterator<Item = CoverageSite> {
    let (map, execution_counts) = (world.map(), world.get_execution_counts());
    let create_site = |kind, span, counts| CoverageSite { kind, span, ordinal: 0, body: None, counts };
    let rules = map.rules.iter().enumerate().filter(|(_, rule)| !map.game.link_step_spans.contains(&rule.span));
    let rule_sites = rules.map(move |(index, rule)| {
        let has_guard = rule.condition.is_some() && !matches!(rule.activation, RuleActivation::When);
        let kind = if has_guard { SiteKind::ConditionalRule } else { SiteKind::Rule };
        create_site(kind, rule.span, execution_counts.rules.get_counts(index))
    });
    let if_steps = map.steps.iter().enumerate().filter(|(_, step)| matches!(step.operation, Operation::If { .. }));
    let if_sites = if_steps.map(move |(index, step)| {
        create_site(SiteKind::IfStep, step.span, execution_counts.if_steps.get_counts(index))
    });
    rule_sites.chain(if_sites).chain(list_body_sites(world, touch_counts))
}

/// The body of a link is a site as that link, and not as a trigger too.
fn list_body_sites(world: &World, touch_counts: &[u64]) -> Vec<CoverageSite> {
    let (map, link_counts) = (world.map(), &world.get_execution_counts().links);
    let mut sites = Vec::new();
    for (id, body) in (0..).map(BodyId).zip(&map.bodies) {
        let (kind, span, count) = match map.game.links_by_body.get(&id).map(|&index| map.game.links[index].span) {
            Some(statement_span) => {
                // One `for` line can make all the links of a game, so the object locates such a link better.
                let is_generated = map.sources.get_file_header(statement_span).is_generated();
                let span = if is_generated { body.span } else { statement_span };
                (SiteKind::Link, span, link_counts.get(&id).copied().unwrap_or(0))
            }
            None if body.role == BodyRole::Trigger => (SiteKind::Trigger, body.span, touch_counts[id.index()]),
            None => continue,
        };
        sites.push(CoverageSite { kind, span, ordinal: 0, body: Some(id), counts: [count, 0] });
    }
    sites.sort_by_key(|site| site.span);
    for group in sites.chunk_by_mut(|left, right| left.span == right.span) {
        group.iter_mut().zip(0..).for_each(|(site, ordinal)| site.ordinal = ordinal);
    }
    sites
}
