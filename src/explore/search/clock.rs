//! Lower bounds on how long each `wait` has run. A time is measured as the distance that the player can travel in it.

use crate::explore::model::{FrameSummary, Model};
use crate::world::SuspendedRule;

/// The oldest run in a timed `wait`; or else the newest, whose bounds hold for all.
#[derive(Clone)]
pub struct Clock {
    pub rule: SuspendedRule,
    pub duration: f64,
    /// No larger bound is needed, even by the later `wait` steps of the rule.
    pub horizon: f64,
    /// For each sample of the border that the player was last at, a bound on the time elapsed when it is there.
    pub sample_times: Vec<f64>,
    /// A bound on the time elapsed, wherever the player is.
    pub min_time: f64,
    /// For the only or oldest run in another `wait`, a bound on how much later that began.
    leads: Vec<(SuspendedRule, f64)>,
}

impl Clock {
    /// `None` for a `wait until`.
    fn start(model: &Model, rule: SuspendedRule, sample_count: usize) -> Option<Self> {
        let duration = model.find_wait_distance(rule.step_index)?;
        let total: f64 = (rule.step_index..rule.end_index).filter_map(|index| model.find_wait_distance(index)).sum();
        let horizon = 1.1 * total + 4.0 * model.frame_distance;
        Some(Self { rule, duration, horizon, sample_times: vec![0.0; sample_count], min_time: 0.0, leads: Vec::new() })
    }

    pub fn raise_min_time(&mut self, time: f64) {
        self.min_time = self.min_time.max(time);
        self.sample_times.iter_mut().for_each(|sample_time| *sample_time = sample_time.max(self.min_time));
    }

    fn find_lead(&self, rule: SuspendedRule) -> Option<f64> {
        self.leads.iter().find(|lead| lead.0 == rule).map(|lead| lead.1)
    }

    /// Whether it allows every play that `other` does.
    pub fn dominates(&self, other: &Self) -> bool {
        self.rule == other.rule
            && self.min_time <= other.min_time
            && self.sample_times.iter().zip(&other.sample_times).all(|(own, other)| own <= other)
            && self.leads.iter().all(|&(rule, lead)| other.find_lead(rule).is_some_and(|other_lead| lead <= other_lead))
    }
}

/// Applies the `wait` steps that end and begin in a frame to `clocks`, which are in ascending order of rule. `None` if
/// a `wait` cannot end before another.
pub fn update_clocks(
    model: &Model,
    clocks: &mut Vec<Clock>,
    summary: &FrameSummary,
    sample_count: usize,
) -> Option<()> {
    let mut ended = Vec::<Clock>::new();
    for &(rule, has_other_runs) in &summary.ended_waits {
        let Some(index) = clocks.iter().position(|clock| clock.rule == rule) else { continue };
        ended.push(clocks[index].clone());
        if !has_other_runs {
            clocks.retain(|clock| clock.rule != rule);
        } else if clocks.get(index + 1).is_some_and(|next| next.rule == rule) {
            clocks.remove(index);
        }
    }
    for &Clock { rule, duration, .. } in &ended {
        let find_time = |clock: &Clock| clock.find_lead(rule).map(|lead| lead + duration);
        let margin = model.frame_distance / 2.0;
        if ended.iter().any(|clock| find_time(clock).is_some_and(|time| time > clock.duration + margin)) {
            return None;
        }
        for clock in clocks.iter_mut() {
            let Some(time) = find_time(clock) else { continue };
            (time < clock.duration - margin).then_some(())?;
            clock.raise_min_time(time);
            clock.leads.retain(|lead| lead.0 != rule);
        }
    }

    let mut started: Vec<_> =
        summary.started_waits.iter().filter_map(|&rule| Clock::start(model, rule, sample_count)).collect();
    let is_first_run = |rule: &SuspendedRule| clocks.iter().all(|clock| clock.rule != *rule);
    let first_runs: Vec<_> = started.iter().map(|clock| clock.rule).filter(is_first_run).collect();
    for clock in &mut started {
        clock.leads.extend(first_runs.iter().filter(|&&rule| rule != clock.rule).map(|&rule| (rule, 0.0)));
        // It began when the first of `ended` was over.
        let Some(earlier) = ended.first() else { continue };
        for (time, earlier_time) in clock.sample_times.iter_mut().zip(&earlier.sample_times) {
            *time = (earlier_time - earlier.duration).max(0.0);
        }
        let is_pending = |lead: &&(SuspendedRule, f64)| ended.iter().all(|clock| clock.rule != lead.0);
        clock
            .leads
            .extend(earlier.leads.iter().filter(is_pending).map(|&(rule, lead)| (rule, lead - earlier.duration)));
    }
    for clock in clocks.iter_mut() {
        // A `wait` is counted from the start of a frame.
        let lead = (clock.min_time / model.frame_distance - 1e-6).ceil() - 1.0;
        clock.leads.extend(first_runs.iter().map(|&rule| (rule, lead.max(1.0) * model.frame_distance)));
    }
    for clock in started {
        let end = clocks.partition_point(|other| other.rule <= clock.rule);
        let has_two_runs = end >= 2 && clocks[end - 2].rule == clock.rule;
        clocks.splice(end - usize::from(has_two_runs)..end, [clock]);
    }
    Some(())
}
