//! Decides one claim. That a goal is unreachable is proved by the model, and that it is reachable by a run.

use super::goal::GoalMonitor;
use super::limits::UnknownReason;
use super::model::{GOAL_INDEX, Model, ModelLocation, MoveDependencies, PlayerState};
use super::report::SoftlockSurvey;
use super::search::{
    ForwardSearch, PlanStep, SearchState, StateSet, Transition, TransitionKind, TransitionSystem, extend_backward,
    find_greedy_plan, find_timed_plan, shorten_plan,
};
use super::softlock_survey::survey_softlock;
use super::termination::validate_termination;
use super::witness::{Realization, ScriptRunner, realize_plan};
use crate::geometry::Edge;
use crate::map::Map;
use glam::{DVec2, Vec3Swizzles};

/// A plan that needs all of a `wait` may be too tight to play, and so one is also sought that needs this fraction.
const SAFE_TIME_FRACTION: f64 = 0.96;

/// The limit on the timed passages, jumps and falls that are played to prove one `can always`.
const MAX_PLAY_COUNT: usize = 2000;

const UNCONFIRMED_REASON: &str = "it depends on timing, a jump, a respawn or several things within a single frame";

pub struct Softlock {
    pub realization: Realization,
    /// The goal is out of reach before the player has done anything.
    pub is_initial: bool,
}

/// The result of looking for a play that leads into a set of states.
enum PlayResult<T> {
    Played(T),
    /// It is proved that there is none.
    Impossible,
    /// The model has such a play, and no run confirmed it.
    Unconfirmed,
}

pub struct Prover<'a> {
    system: TransitionSystem<'a>,
    runner: ScriptRunner<'a>,
    start: SearchState,
    start_position: DVec2,
    search: ForwardSearch,
}

impl<'a> Prover<'a> {
    /// `map` is instrumented, and `borders` are the edges of its `bounds` box.
    pub fn new(map: &'a Map, borders: &'a [Edge], runner: ScriptRunner<'a>) -> Result<Self, UnknownReason> {
        let world = GoalMonitor::new(map, runner.claim_index)
            .create_world()
            .map_err(|error| error.diagnostics[0].message.clone())?;
        let model = Model::build(&world, runner.player, runner.claim_index, borders, runner.meter)?;
        let mut system = TransitionSystem::new(model, world.clone())?;
        let start = system.read_state(&world)?;
        let start_position = world.position(runner.player).xz();
        Ok(Self { search: ForwardSearch::new(&start), system, runner, start, start_position })
    }

    pub fn count_states(&self) -> u64 {
        self.search.count_states()
    }

    /// Every valuation of the locations that satisfy `is_included`.
    fn select_locations(&self, is_included: impl Fn(usize, &ModelLocation) -> bool) -> StateSet {
        let locations = self
            .system
            .model
            .locations
            .values
            .iter()
            .enumerate()
            .filter(|&(index, location)| is_included(index, location));
        StateSet(locations.map(|(index, _)| (index, self.system.layout.bits.mk_true())).collect())
    }

    fn select_unmodeled(&self) -> StateSet {
        self.select_locations(|_, location| matches!(location, ModelLocation::Unmodeled(_)))
    }

    /// The reached states from which some transitions lead into `targets`.
    fn compute_predecessors(&self, mut targets: StateSet) -> Result<StateSet, UnknownReason> {
        extend_backward(&self.system, &self.search.reached, &mut targets, |_| true)?;
        Ok(targets)
    }

    /// As [`find_timed_plan`]. The forward search must be complete.
    fn find_timed_plan(
        &self,
        start: &SearchState,
        targets: &StateSet,
        time_fraction: f64,
    ) -> Result<Option<Vec<PlanStep>>, UnknownReason> {
        let useful = self.compute_predecessors(targets.clone())?;
        // Only the map's own start has a `wait` under way, so that the position matters.
        find_timed_plan(&self.system, (start, self.start_position), [&useful, targets], time_fraction)
    }

    /// Fails if a play can leave what the model covers.
    fn validate_coverage(&self) -> Result<(), UnknownReason> {
        let (system, unmodeled) = (&self.system, self.select_unmodeled());
        let mut end = self.search.find_first_state(&unmodeled);
        if end.is_some() && !system.model.timer_indices.is_empty() {
            let plan = self.find_timed_plan(&self.start, &unmodeled, 1.0)?;
            end = plan.map(|plan| plan.last().map_or(&self.start, |step| &step.target).clone());
        }
        match end.map(|state| &system.model.locations.values[state.location_index]) {
            Some(ModelLocation::Unmodeled(reason)) => Err(reason.clone()),
            _ => Ok(()),
        }
    }

    /// Passes plans from `start` into `targets` to `play_plan` until that succeeds: first `plan`, which has only the
    /// model's bounds on time, and then those that the search by stops finds.
    fn play_plans<T>(
        &mut self,
        (start, plan): (&SearchState, Vec<PlanStep>),
        targets: &StateSet,
        mut play_plan: impl FnMut(&mut Self, &[PlanStep]) -> Result<Option<T>, UnknownReason>,
    ) -> Result<PlayResult<T>, UnknownReason> {
        let plan = shorten_plan(&self.system, start, plan, targets)?;
        if let Some(result) = play_plan(self, &plan)? {
            return Ok(PlayResult::Played(result));
        }
        if self.system.model.timer_indices.is_empty() {
            return Ok(PlayResult::Unconfirmed);
        }
        self.search.run(&mut self.system, &StateSet::default(), &mut |_| {})?;
        for time_fraction in [1.0, SAFE_TIME_FRACTION] {
            let Some(plan) = self.find_timed_plan(start, targets, time_fraction)? else {
                return Ok(if time_fraction == 1.0 { PlayResult::Impossible } else { PlayResult::Unconfirmed });
            };
            if let Some(result) = play_plan(self, &plan)? {
                return Ok(PlayResult::Played(result));
            }
        }
        Ok(PlayResult::Unconfirmed)
    }

    /// Looks for a run from the map's start into `targets`, among the states that have been reached.
    fn find_witness(&mut self, targets: &StateSet) -> Result<PlayResult<Realization>, UnknownReason> {
        let Some(end) = self.search.find_first_state(targets) else { return Ok(PlayResult::Impossible) };
        let (start, plan) = (self.start.clone(), self.search.trace_plan(&self.system, end));
        self.play_plans((&start, plan), targets, |prover, plan| {
            realize_plan(&mut prover.system, prover.runner, (&start, false), plan, targets)
        })
    }

    /// A run that meets the goal, or `None` if it is proved that there is none.
    pub fn find_goal(
        &mut self,
        report_progress: &mut dyn FnMut(&ForwardSearch),
    ) -> Result<Option<Realization>, UnknownReason> {
        let targets = self.select_locations(|index, _| index == GOAL_INDEX);
        self.search.run_while(&mut self.system, &targets, report_progress, |search| !search.is_large())?;
        if self.search.is_large()
            && self.search.find_first_state(&targets).is_none()
            && let Some(plan) = find_greedy_plan(&mut self.system, &self.start, &targets)?
        {
            let plan = shorten_plan(&self.system, &self.start, plan, &targets)?;
            if let Some(realization) =
                realize_plan(&mut self.system, self.runner, (&self.start, false), &plan, &targets)?
            {
                return Ok(Some(realization));
            }
        }
        self.search.run(&mut self.system, &targets, report_progress)?;
        match self.find_witness(&targets)? {
            PlayResult::Played(realization) => Ok(Some(realization)),
            PlayResult::Impossible => self.validate_coverage().map(|()| None),
            PlayResult::Unconfirmed => {
                Err(format!("a way to the goal was neither ruled out nor played: {UNCONFIRMED_REASON}"))
            }
        }
    }

    /// A run after which the goal is out of reach, or `None` if it is proved that there is none.
    ///
    /// Only settled states are judged. Any other leads to a settled one, the goal or a `stop` if the player waits.
    pub fn find_softlock(
        &mut self,
        report_progress: &mut dyn FnMut(&ForwardSearch),
    ) -> Result<Option<Softlock>, UnknownReason> {
        self.search.run(&mut self.system, &StateSet::default(), report_progress)?;
        let reached = self.search.reached.clone();
        let mut undecided = reached.select_settled(&self.system);
        let mut winning = StateSet::default();
        self.extend_winning(&mut winning)?;

        let mut possible = self.select_unmodeled();
        possible.insert_all(&winning);
        let possible = self.compute_predecessors(possible)?;
        let (mut traps, mut is_initial) = (undecided.subtract_set(&possible), !possible.contains_state(&self.start));
        let mut reason = None;
        for play_count in 0.. {
            match self.find_witness(&traps)? {
                PlayResult::Played(realization) => return Ok(Some(Softlock { realization, is_initial })),
                PlayResult::Impossible => {}
                PlayResult::Unconfirmed => reason = reason.or(Some("a softlock")),
            }
            if play_count == 0 {
                self.validate_coverage()?;
            }
            undecided = undecided.subtract_set(&std::mem::take(&mut traps)).subtract_set(&winning);
            let Some(state) = self.search.find_first_state(&undecided) else { break };
            let result = match play_count < MAX_PLAY_COUNT {
                true => self.play_towards(&state, &winning)?,
                false => PlayResult::Unconfirmed,
            };
            match result {
                PlayResult::Played(()) => self.extend_winning(&mut winning)?,
                PlayResult::Impossible => (traps, is_initial) = (StateSet::from_state(&state), state == self.start),
                PlayResult::Unconfirmed if self.extend_by_waiting(&mut winning, &state)? => {}
                PlayResult::Unconfirmed if self.is_unreachable_in_time(&state)? => {
                    undecided = undecided.subtract_set(&StateSet::from_state(&state))
                }
                PlayResult::Unconfirmed => {
                    reason = reason.or(Some("from some state, a way to the goal"));
                    break;
                }
            }
        }
        if let Some(subject) = reason {
            return Err(format!("{subject} was neither ruled out nor played: {UNCONFIRMED_REASON}"));
        }
        validate_termination(&self.system, &reached, &winning).map(|()| None)
    }

    /// `end` is the state that [`find_softlock`](Self::find_softlock) found.
    pub fn survey_softlock(&mut self, end: &SearchState) -> Result<SoftlockSurvey, UnknownReason> {
        survey_softlock(&mut self.system, &self.search.reached, end)
    }

    /// Adds the goal to `winning`, and the states from which certain or played transitions lead into that.
    fn extend_winning(&self, winning: &mut StateSet) -> Result<(), UnknownReason> {
        // A played transition enters the goal with the valuation of its source, which need not be reached there.
        winning.insert_set(GOAL_INDEX, &self.system.layout.bits.mk_true());
        extend_backward(&self.system, &self.search.reached, winning, |transition| {
            matches!(transition.kind, TransitionKind::Certain | TransitionKind::Played)
        })
    }

    /// Adds the states from which waiting can only end in `winning`. Returns whether that then has `state`.
    fn extend_by_waiting(&self, winning: &mut StateSet, state: &SearchState) -> Result<bool, UnknownReason> {
        let others = self.search.reached.subtract_set(winning);
        let mut losing = others.select_resting(&self.system);
        extend_backward(&self.system, &others, &mut losing, Transition::is_idle)?;
        winning.insert_all(&others.subtract_set(&losing));
        self.extend_winning(winning)?;
        Ok(winning.contains_state(state))
    }

    fn is_unreachable_in_time(&self, state: &SearchState) -> Result<bool, UnknownReason> {
        let has_timers = !self.system.model.timer_indices.is_empty();
        Ok(has_timers && self.find_timed_plan(&self.start, &StateSet::from_state(state), 1.0)?.is_none())
    }

    /// Plays the last part of a way from `state` into `winning`, and adds it as a transition.
    fn play_towards(&mut self, state: &SearchState, winning: &StateSet) -> Result<PlayResult<()>, UnknownReason> {
        let mut targets = winning.select_settled(&self.system);
        targets.insert_set(GOAL_INDEX, &self.system.layout.bits.mk_true());
        let mut search = ForwardSearch::new(state);
        search.run(&mut self.system, &targets, &mut |_| {})?;
        let Some(end) = search.find_first_state(&targets) else { return Ok(PlayResult::Impossible) };
        let plan = search.trace_plan(&self.system, end);
        self.play_plans((state, plan), &targets, |prover, plan| prover.play_last_part(state, plan, &targets))
    }

    /// Whether a run that begins at the point of its region shows what is possible from everywhere in `state`.
    fn is_representative(&self, state: &SearchState) -> bool {
        let model = &self.system.model;
        // Where each frame of walking runs a rule, or a contact would end, the player is not free to go to that point.
        let is_free = |player: &PlayerState| {
            player.flight.is_none()
                && player.pushed_solids.is_empty()
                && !model.iter_region_bodies(player.region_index).any(|id| model.has_collision_rule(id))
        };
        self.system.is_settled(state) && model.find_player_state(state.location_index).is_some_and(is_free)
    }

    /// Plays `plan`, which begins in `state`, from the last state on it that a run can begin in.
    fn play_last_part(
        &mut self,
        state: &SearchState,
        plan: &[PlanStep],
        targets: &StateSet,
    ) -> Result<Option<()>, UnknownReason> {
        let get_source = |index: usize| index.checked_sub(1).map_or(state, |index| &plan[index].target);
        let Some(first_index) = (0..plan.len()).rfind(|&index| self.is_representative(get_source(index))) else {
            return Ok(None);
        };
        let start = get_source(first_index);
        let realization = realize_plan(&mut self.system, self.runner, (start, true), &plan[first_index..], targets)?;
        let Some(Realization { end, nearby_bodies, has_resumed_restored_run, .. }) = realization else {
            return Ok(None);
        };
        // A state does not say in which order several runs wait, nor exactly how many do.
        let run_count: u32 = self.system.list_timers(start).iter().map(|timer| u32::from(timer.run_count)).sum();
        if run_count > 1 && has_resumed_restored_run {
            return Ok(None);
        }
        let MoveDependencies { indices, tested_count } = self.system.model.list_play_dependencies(&nearby_bodies);
        let layout = &self.system.layout;
        let [old, new] = [start, &end].map(|state| layout.decode_codes(&state.valuation, &indices));
        // A run from one value of a counter says nothing about the others that its code stands for.
        if indices
            .iter()
            .zip(&old)
            .any(|(&index, &code)| self.system.model.variables[index].find_merged_value(code).is_some())
        {
            return Ok(None);
        }
        let (guard, flips) =
            (layout.create_guard(&indices[..tested_count], &old), layout.list_flips(&indices, &old, &new)?);
        self.system.add_summary(start.location_index, end.location_index, guard, flips, TransitionKind::Played);
        Ok(Some(()))
    }
}
