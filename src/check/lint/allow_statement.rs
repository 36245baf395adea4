//! `allow FINDING,... [WHO|LEVEL]`: a statement that suppresses findings anywhere in a map.

use super::finding::Lint;
use super::site::{FindingSubject, PendingFinding};
use crate::map::{Map, create_glob_matcher};
use crate::parser::syntax::{AllowStatement, Identifier, SelectorKey};
use crate::parser::{Error, Name, SpannedError, suggest_similar_name};
use rustc_hash::FxHashMap;

fn resolve_lint(map: &Map, identifier: &Identifier) -> Result<Lint, Error> {
    let name = map.spell(identifier.name);
    let error = match Lint::named(name) {
        Some(Lint::LoadError) => SpannedError::new(identifier.span, "a `load-error` cannot be allowed"),
        Some(lint) => return Ok(lint),
        None => SpannedError::new(identifier.span, format!("no finding is named `{name}`"))
            .with_help(suggest_similar_name(name, Lint::ALL.iter().map(|lint| lint.name()))),
    };
    Err(map.create_error(error))
}

/// The body or point that a finding is at.
struct NamedSubject<'m> {
    /// With and without the level.
    names: [Name; 2],
    number: u32,
    flags: &'m [Name],
}

fn is_in_scope(
    map: &Map,
    statement: &AllowStatement,
    finding: &PendingFinding,
    subject: Option<&NamedSubject>,
) -> bool {
    let Some(scope) = statement.scope else { return true };
    let level_names = finding.subject.get_level_names(map).into_iter().flatten();
    match scope.get_key() {
        None => false,
        Some(SelectorKey::Flag(flag)) => subject.is_some_and(|subject| subject.flags.contains(&flag)),
        Some(SelectorKey::Numbered(name, number)) => {
            subject.is_some_and(|subject| subject.names.contains(&name) && subject.number == number)
        }
        Some(SelectorKey::Name(name)) => {
            subject.is_some_and(|subject| subject.names.contains(&name))
                || level_names.into_iter().any(|level_name| level_name == map.spell(name))
        }
        Some(SelectorKey::Glob(glob)) => {
            let (is_match, is_qualified) = (create_glob_matcher(map.spell(glob)), map.spell(glob).contains('/'));
            // `LEVEL/*` covers the findings about the level itself too.
            subject.is_some_and(|subject| is_match(map.spell(subject.names[usize::from(!is_qualified)])))
                || level_names.into_iter().any(|name| is_match(name) || is_qualified && is_match(&format!("{name}/")))
        }
    }
}

/// Removes the `findings` that the map's statements allow. If `is_complete`, adds one for each statement that allows
/// none.
pub fn apply_allow_statements(map: &Map, findings: &mut Vec<PendingFinding>, is_complete: bool) -> Result<(), Error> {
    let statements = &map.game.allow_statements;
    if statements.is_empty() {
        return Ok(());
    }
    let resolve_lints =
        |statement: &AllowStatement| statement.findings.iter().map(|name| resolve_lint(map, name)).collect();
    let lint_lists: Vec<Vec<Lint>> = statements.iter().map(resolve_lints).collect::<Result<_, _>>()?;
    let bodies_by_span: FxHashMap<_, _> = map.bodies.iter().map(|body| (body.span, body)).collect();
    let find_subject = |finding: &PendingFinding| match finding.subject {
        FindingSubject::Object(index) => Some(&map.game.objects[index]).map(|object| NamedSubject {
            names: [object.instance_name.name, object.local_name],
            number: object.instance_name.number,
            flags: &object.flags,
        }),
        FindingSubject::Statement => bodies_by_span.get(&finding.error.span).map(|body| NamedSubject {
            names: [body.instance_name.name; 2],
            number: body.instance_name.number,
            flags: &map.attributes[body.attributes_id].flags,
        }),
        FindingSubject::Level(_) | FindingSubject::Region(..) => None,
    };
    let mut is_used = vec![false; statements.len()];
    findings.retain(|finding| {
        let (subject, mut is_allowed) = (find_subject(finding), false);
        for ((statement, lints), is_used) in statements.iter().zip(&lint_lists).zip(&mut is_used) {
            if lints.contains(&finding.lint) && is_in_scope(map, statement, finding, subject.as_ref()) {
                (*is_used, is_allowed) = (true, true);
            }
        }
        !is_allowed
    });
    if is_complete && !lint_lists.iter().flatten().any(|&lint| lint == Lint::UnusedAllow) {
        findings.extend(statements.iter().zip(is_used).filter(|(_, is_used)| !is_used).map(|(statement, _)| {
            let error = SpannedError::new(statement.span, "this `allow` waives no finding");
            let help = "remove it, so that it cannot hide a later one".to_owned();
            PendingFinding::new(Lint::UnusedAllow, FindingSubject::Statement, error.with_help(help))
        }));
    }
    Ok(())
}
