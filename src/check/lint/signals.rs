//! Signals that are never sent, and signals that are never handled.

use super::effect_analysis::{BodyList, get_list_id, iter_commands};
use super::finding::Lint;
use super::linter::Linter;
use crate::map::BodyId;
use crate::parser::syntax::{Command, Identifier};
use crate::parser::{Name, SpannedError, suggest_similar_name};
use rustc_hash::{FxHashMap, FxHashSet};

/// A longer recipient list is treated as all bodies, which keeps the cost linear in the map's size.
const MAX_RECIPIENT_COUNT: usize = 256;

/// Each suggestion scans all signal names.
const MAX_SUGGESTION_COUNT: usize = 100;

/// One step that sends a signal, or one pattern that matches it.
struct SignalReference {
    identifier: Identifier,
    recipients: Option<BodyList>,
}

/// The merged recipients of all senders of one signal, or of all its receivers.
#[derive(Default)]
struct SignalEndpoints {
    /// Whether any reference has no recipient.
    has_unaddressed_reference: bool,
    includes_all_bodies: bool,
    recipients: FxHashSet<BodyId>,
    seen_lists: FxHashSet<usize>,
}

impl SignalEndpoints {
    fn group_by_name(references: &[SignalReference]) -> FxHashMap<Name, Self> {
        let mut endpoints_by_name = FxHashMap::<Name, Self>::default();
        for SignalReference { identifier, recipients } in references {
            let endpoints = endpoints_by_name.entry(identifier.name).or_default();
            match recipients {
                None => endpoints.has_unaddressed_reference = true,
                Some(recipients) if recipients.len() > MAX_RECIPIENT_COUNT => endpoints.includes_all_bodies = true,
                Some(recipients) if endpoints.seen_lists.insert(get_list_id(recipients)) => {
                    endpoints.recipients.extend(recipients.iter())
                }
                Some(_) => {}
            }
        }
        endpoints_by_name
    }

    fn may_include_any(&self, bodies: &BodyList) -> bool {
        match bodies.len() {
            _ if self.includes_all_bodies => true,
            0 => true,
            1..=MAX_RECIPIENT_COUNT => bodies.iter().any(|id| self.recipients.contains(id)),
            _ => !self.recipients.is_empty(),
        }
    }
}

pub fn check_signals(linter: &mut Linter) {
    let (map, effects) = (linter.map, linter.effects);
    let mut sends = Vec::new();
    for site in &effects.command_sites {
        if let Command::Signal { identifier, recipient, .. } = *site.command {
            sends.push(SignalReference {
                identifier,
                recipients: recipient.map(|selector| effects.resolve_step_selector(selector, site)),
            });
        }
    }
    let receives = map.iter_event_patterns().filter_map(|pattern| {
        Some(SignalReference {
            identifier: pattern.signal?,
            recipients: pattern.first.map(|selector| effects.resolve_pattern_selector(Some(selector))),
        })
    });
    let receives: Vec<_> = receives.collect();
    let (mut senders, receivers) = (SignalEndpoints::group_by_name(&sends), SignalEndpoints::group_by_name(&receives));
    // A scenario that replaces a level's script gets no finding for the rules that only that script fired.
    for command in iter_commands(map) {
        if let Command::Signal { identifier, .. } = command {
            senders
                .entry(identifier.name)
                .or_insert_with(|| SignalEndpoints { includes_all_bodies: true, ..SignalEndpoints::default() });
        }
    }
    for SignalReference { identifier, recipients } in &receives {
        let message = match (senders.get(&identifier.name), recipients) {
            (None, _) => "nobody sends the signal",
            (Some(senders), Some(recipients)) if !senders.may_include_any(recipients) => {
                "nobody sends this recipient the signal"
            }
            _ => continue,
        };
        report_signal(linter, Lint::SignalNeverSent, *identifier, message, &senders);
    }
    for SignalReference { identifier, recipients } in &sends {
        let message = match (receivers.get(&identifier.name), recipients) {
            (None, _) => "nobody answers the signal",
            (Some(receivers), _) if receivers.has_unaddressed_reference => continue,
            (Some(_), None) => "it has no recipient, and so nobody answers the signal",
            (Some(receivers), Some(recipients)) if !receivers.may_include_any(recipients) => {
                "for this recipient, nobody answers the signal"
            }
            _ => continue,
        };
        report_signal(linter, Lint::SignalNeverAnswered, *identifier, message, &receivers);
    }
}

/// `counterparts` are the signals on the opposite side, which are the candidates for a suggestion.
fn report_signal(
    linter: &mut Linter,
    lint: Lint,
    identifier: Identifier,
    message: &str,
    counterparts: &FxHashMap<Name, SignalEndpoints>,
) {
    let (map, name) = (linter.map, linter.map.spell(identifier.name));
    let should_suggest = !counterparts.contains_key(&identifier.name) && linter.findings.len() < MAX_SUGGESTION_COUNT;
    let help = should_suggest
        .then(|| suggest_similar_name(name, counterparts.keys().map(|&other| map.spell(other))))
        .flatten();
    linter.report_finding(lint, SpannedError::new(identifier.span, format!("{message} `{name}`")).with_help(help));
}
