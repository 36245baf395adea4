//! Finds constructs that are valid in a map but clearly unintended. A finding that a run could disprove is not
//! reported.

mod allow;
mod allow_statement;
mod effect_analysis;
mod finding;
mod flags;
mod game;
mod leaks;
mod levels;
mod linter;
mod placement;
mod platforms;
mod polygons;
mod reachability;
mod respawn;
mod rules;
mod signals;
mod site;
mod suite_findings;
mod teleports;

pub use finding::{Finding, Lint};
pub use game::{GameSummary, survey_ground};
pub use suite_findings::SuiteFindings;

use crate::map::Map;
use crate::parser::Error;
use crate::world::World;
use effect_analysis::EffectAnalysis;
use linter::Linter;
use rustc_hash::FxHashMap;
use site::{FindingSubject, PendingFinding};

/// Each pass detects some of the lints and reports them to the `Linter`.
const PASSES: &[fn(&mut Linter)] = &[
    placement::check_starts,
    placement::check_arrivals,
    rules::check_rules,
    signals::check_signals,
    flags::check_flags,
    polygons::check_polygons,
    reachability::check_reachability,
    levels::check_levels,
];

/// Returns the findings of `map` in source order, except those that a comment or an `allow` line suppresses.
/// Fails if frame 0 of the map fails.
///
/// ```
/// use mapsim::{Map, check::{Lint, lint}};
///
/// let findings = lint(&Map::parse("solid rock (0 0 10) 20 \n player (0 0 0)")?)?;
/// assert_eq!(findings[0].lint, Lint::StartsInSolid);
/// # Ok::<(), mapsim::Error>(())
/// ```
pub fn lint(map: &Map) -> Result<Vec<Finding>, Error> {
    check_map(map).map(|report| report.findings)
}

/// The result of [`check_map`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CheckReport {
    /// As [`lint`] returns them.
    pub findings: Vec<Finding>,
    /// What was checked, if the map has a `levels` line.
    pub game: Option<GameSummary>,
}

/// [`lint`], with a summary of what was checked in a game.
pub fn check_map(map: &Map) -> Result<CheckReport, Error> {
    let (effects, mut game_findings, mut game) = (&EffectAnalysis::new(map), Vec::new(), None);
    let mut findings = respawn::find_loops(map, effects);
    match World::new(map) {
        Ok(world) => {
            let mut linter = Linter { map, world, effects, findings };
            PASSES.iter().for_each(|pass| pass(&mut linter));
            (game_findings, game) = game::check_game(&linter);
            findings = linter.findings;
        }
        // A body that starts in a respawn loop never finishes frame 0. The error may have another cause, so
        // the help quotes it.
        Err(error) if findings.iter().any(|(lint, finding)| !allow::is_allowed(map, finding.span, *lint)) => {
            let cause = error.diagnostics.first().map_or("", |diagnostic| &diagnostic.message);
            let help = format!("nothing else was checked, because frame 0 fails: {cause}");
            findings.iter_mut().for_each(|(_, finding)| finding.help = Some(help.clone()));
        }
        Err(error) => return Err(error),
    }
    findings.sort_by_key(|(lint, error)| (error.span, *lint));
    findings.dedup();
    let objects_by_span: FxHashMap<_, _> = map.game.objects.iter().map(|object| object.source.span).zip(0..).collect();
    let locate_finding = |(lint, error): (Lint, crate::parser::SpannedError)| {
        let object_index = objects_by_span.get(&error.span).copied();
        PendingFinding::from_error(map, lint, error, object_index)
    };
    let mut findings: Vec<_> = findings.into_iter().map(locate_finding).chain(game_findings).collect();
    allow_statement::apply_allow_statements(map, &mut findings, map.game.load_errors.is_empty())?;
    findings.retain(|finding| !allow::is_allowed(map, finding.error.span, finding.lint));
    findings.sort_by_key(|finding| (finding.error.span, finding.lint));
    let load_errors = map.game.load_errors.iter().map(|(diagnostic, level, object_index)| {
        let subject = object_index.map_or(FindingSubject::Level(*level), FindingSubject::Object);
        subject.create_finding(map, Lint::LoadError, diagnostic.clone())
    });
    Ok(CheckReport {
        findings: load_errors.chain(findings.into_iter().map(|finding| finding.into_finding(map))).collect(),
        game,
    })
}
