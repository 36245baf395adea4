//! Judges the claims of one map.

use super::goal::{GoalMonitor, MapSource};
use super::limits::{Limits, ResourceMeter, UnknownReason};
use super::prover::{Prover, Softlock};
use super::report::{ClaimReport, ClaimVerdict, Witness};
use super::search::ForwardSearch;
use super::witness::{ScriptRunner, format_script, search_scripts};
use crate::geometry::Edge;
use crate::map::{BodyId, Bounds, Map};
use crate::parser::syntax::ClaimKind;
use crate::parser::{Error, printable};
use std::time::{Duration, Instant};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

/// Whether `map` has an `expect can`, `expect cannot` or `expect can always` line.
pub fn has_claims(map: &Map) -> bool {
    !map.claims.is_empty()
}

/// Proves or refutes the claims of a map. The files that the map includes are read again for each witness.
pub struct Explorer<'m> {
    original: &'m Map,
    extra_claims: String,
    instrumented: Map,
    player: BodyId,
    borders: Vec<Edge>,
    surveys_softlocks: bool,
}

impl<'m> Explorer<'m> {
    /// Each of `goals` adds a `can` and a `can always` claim. It is an error if there is no claim or no player.
    pub fn new(map: &'m Map, goals: &[String]) -> Result<Self, Error> {
        let name = printable(map.sources.get_root_name().unwrap_or_default());
        if goals.iter().any(|goal| goal.contains(['\n', '\r', ';'])) {
            return Err(Error::new("a goal is one event or condition, and has no line break or `;`"));
        }
        if goals.is_empty() && !has_claims(map) {
            return Err(Error::new(format!(
                "`{name}` has no claim; add a line such as `expect can touch player exit`, or give `--goal`"
            )));
        }
        let player = map
            .player
            .ok_or_else(|| Error::new(format!("`{name}` has claims about the player, and no `player` line")))?;
        let extra_claims =
            String::from_iter(goals.iter().map(|goal| format!("expect can {goal}\nexpect can always {goal}\n")));
        let instrumented = MapSource { map, extra_claims: &extra_claims }.load_instrumented(&format_script(&[]))?;
        if instrumented.claims.len() != map.claims.len() + 2 * goals.len() {
            return Err(Error::new("a goal must be an event, such as `touch player exit`, or a condition"));
        }
        GoalMonitor::new(&instrumented, 0).create_world()?;
        let borders = match map.settings.bounds {
            Bounds::Box { aabb, .. } => {
                (0..4).map(|index| Edge::new(aabb.get_corners()[index], aabb.get_corners()[(index + 1) % 4])).collect()
            }
            _ => Vec::new(),
        };
        Ok(Self { original: map, extra_claims, instrumented, player, borders, surveys_softlocks: false })
    }

    /// If `is_enabled`, each softlock costs one more search, for what a [`WitnessTracker`](super::WitnessTracker) marks
    /// as unreachable.
    pub fn with_softlock_survey(self, is_enabled: bool) -> Self {
        Self { surveys_softlocks: is_enabled, ..self }
    }

    fn get_source(&self) -> MapSource<'_> {
        MapSource { map: self.original, extra_claims: &self.extra_claims }
    }

    /// The map with the script of `witness` added, for a plain run.
    pub fn load_witness_map(&self, witness: &Witness) -> Result<Map, Error> {
        self.get_source().load_plain(&witness.script)
    }

    /// One report for each claim, in order. During a long search, `report_progress` is called a few times a second with
    /// the claim and the number of states reached.
    pub fn judge_claims(&self, limits: Limits, mut report_progress: impl FnMut(&str, u64)) -> Vec<ClaimReport> {
        let (meter, claim_count) = (ResourceMeter::new(limits), self.instrumented.claims.len());
        let (mut reports, mut timeouts) = (Vec::new(), Vec::new());
        // A claim that takes too long must leave time for the others. It is tried again if they leave more.
        for claim_index in 0..claim_count {
            let share = meter.allot_time(claim_count - claim_index);
            reports.push(self.judge_claim(claim_index, &meter, &mut report_progress));
            let has_timed_out = reports[claim_index].verdict == ClaimVerdict::Unknown && meter.is_past_deadline();
            timeouts.extend(has_timed_out.then_some((claim_index, share)));
        }
        for (claim_index, share) in timeouts {
            if meter.allot_time(1) > share {
                reports[claim_index] = self.judge_claim(claim_index, &meter, &mut report_progress);
            }
        }
        reports
    }

    fn judge_claim(
        &self,
        claim_index: usize,
        meter: &ResourceMeter,
        report_progress: &mut dyn FnMut(&str, u64),
    ) -> ClaimReport {
        let (sources, claim) = (&self.instrumented.sources, &self.instrumented.claims[claim_index]);
        let (text, mut report_time) = (sources.get_text(claim.span).trim().to_owned(), Instant::now());
        let mut report = ClaimReport {
            claim: text.clone(),
            location: sources.get_location(claim.span),
            verdict: ClaimVerdict::Unknown,
            state_count: 0,
            witness: None,
            reason: None,
            irreversible_step_index: None,
            softlock_survey: None,
        };
        let mut observe_search = |search: &ForwardSearch| {
            if report_time.elapsed() >= PROGRESS_INTERVAL {
                report_progress(&text, search.count_states());
                report_time = Instant::now();
            }
        };
        meter.reset_memory();
        let (source, player) = (self.get_source(), self.player);
        let runner = ScriptRunner { source, claim_index, player, meter, continues_after_respawn: false };
        let result = match claim.kind {
            ClaimKind::CanAlways => self.judge_can_always(runner, &mut report, &mut observe_search),
            _ => self.judge_reachability(runner, &mut report, &mut observe_search),
        };
        report.reason = result.err().or(report.reason);
        report
    }

    fn judge_reachability(
        &self,
        runner: ScriptRunner,
        report: &mut ClaimReport,
        observe_search: &mut dyn FnMut(&ForwardSearch),
    ) -> Result<(), UnknownReason> {
        let proof = Prover::new(&self.instrumented, &self.borders, runner).and_then(|mut prover| {
            let result = prover.find_goal(observe_search);
            report.state_count = prover.count_states();
            result
        });
        let script = match proof {
            Ok(realization) => realization.map(|realization| (realization.steps, realization.frame_count)),
            Err(reason) => {
                runner.meter.reset_memory();
                Some(search_scripts(&self.instrumented, runner).ok().flatten().ok_or(reason)?)
            }
        };
        report.witness = script.map(|(steps, frame_count)| Witness { script: format_script(&steps), frame_count });
        let is_can = matches!(self.instrumented.claims[runner.claim_index].kind, ClaimKind::Can);
        (report.verdict, report.reason) = match (is_can, report.witness.is_some()) {
            (true, false) => (ClaimVerdict::Fails, Some("no play meets the goal".into())),
            (false, true) => (ClaimVerdict::Fails, Some("this play meets the goal".into())),
            _ => (ClaimVerdict::Holds, None),
        };
        Ok(())
    }

    fn judge_can_always(
        &self,
        runner: ScriptRunner,
        report: &mut ClaimReport,
        observe_search: &mut dyn FnMut(&ForwardSearch),
    ) -> Result<(), UnknownReason> {
        let mut prover = Prover::new(&self.instrumented, &self.borders, runner)?;
        let result = prover.find_softlock(observe_search);
        report.state_count = prover.count_states();
        let Some(Softlock { realization, is_initial }) = result? else {
            report.verdict = ClaimVerdict::Holds;
            return Ok(());
        };
        let goal = report.claim.split_whitespace().skip(3).collect::<Vec<_>>().join(" ");
        let last_action = realization.steps.iter().enumerate().rfind(|(_, step)| !step.starts_with("wait"));
        report.irreversible_step_index = last_action.filter(|_| !is_initial).map(|(index, _)| index);
        report.softlock_survey =
            self.surveys_softlocks.then(|| prover.survey_softlock(&realization.end).ok()).flatten();
        report.reason = Some(match last_action.filter(|_| !is_initial) {
            Some((index, step)) => format!("after step {}, `{step}`, `{goal}` is permanently out of reach", index + 1),
            None if is_initial => format!("`{goal}` is out of reach from the start"),
            None => format!("once the player has waited, `{goal}` is permanently out of reach"),
        });
        report.verdict = ClaimVerdict::Fails;
        report.witness =
            Some(Witness { script: format_script(&realization.steps), frame_count: realization.frame_count });
        Ok(())
    }
}
