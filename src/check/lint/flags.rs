//! Filters that name a flag which no body has.

use super::finding::Lint;
use super::linter::Linter;
use crate::parser::syntax::{Attribute, AttributeValue, BodyCommand, Command, Operation, Statement};
use crate::parser::{Program, SourceFile, SpannedError, parse_source, suggest_similar_name};
use rustc_hash::{FxHashMap, FxHashSet};

pub fn check_flags(linter: &mut Linter) {
    let map = linter.map;
    if map.filter_flags.is_empty() {
        return;
    }
    let declared_flags = map.bodies.iter().flat_map(|body| &map.attributes[body.attributes_id].flags);
    let known_flags: FxHashSet<_> = declared_flags.chain(&linter.effects.dynamic_flags).copied().collect();
    let suggest_flag = |flag| suggest_similar_name(flag, known_flags.iter().map(|&candidate| map.spell(candidate)));
    let unknown_flags = map.filter_flags.iter().filter(|flag| !known_flags.contains(flag)).map(|&flag| map.spell(flag));
    let unknown_flags: FxHashMap<_, _> = unknown_flags.map(|flag| (flag, suggest_flag(flag))).collect();
    if unknown_flags.is_empty() {
        return;
    }
    for source in map.sources.iter() {
        let (program, attributes) = parse_attributes(source);
        for Attribute { value, span } in attributes {
            let (AttributeValue::Only(flags) | AttributeValue::Ignores(flags)) = value else { continue };
            for (flag, help) in
                flags.iter().filter_map(|&flag| unknown_flags.get_key_value(program.names.resolve_name(flag)))
            {
                let error = SpannedError::new(span, format!("no body has the flag `{flag}`")).with_help(help.clone());
                linter.report_finding(Lint::UnknownFlag, error);
            }
        }
    }
}

/// Returns every attribute in `source`. A `Map` does not store attribute spans, so the file is parsed again.
fn parse_attributes(source: &SourceFile) -> (Program, Vec<Attribute>) {
    let mut all_attributes = Vec::new();
    let program = parse_source(source, |line| match line {
        Statement::Body(declaration) => all_attributes.extend(declaration.attributes.to_vec()),
        Statement::Player(_, attributes) | Statement::Change(_, attributes) => all_attributes.extend(attributes),
        _ => {}
    });
    for step in &program.steps {
        if let Operation::Execute(command) = &step.operation
            && let Command::ForEachBody(BodyCommand::Change(attributes), _) = &**command
        {
            all_attributes.extend_from_slice(attributes);
        }
    }
    (program, all_attributes)
}
